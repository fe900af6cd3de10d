//! Java's iterators.

use super::collection::{concurrent_change, no_such_element};
use crate::{Call, Env, List, ListKind, Native, Raise, Res, Val};
use std::cell::Cell;
use std::rc::Rc;

/// It notices most changes made behind its back.
pub struct Cursor {
    list: Rc<List>,
    next: Cell<usize>,
    /// Where a set or a view of a map ends, whatever is changed behind its back. A list is asked each time.
    end: Cell<Option<usize>>,
    changes: Cell<u32>,
    removable: Cell<bool>,
}

impl Cursor {
    pub fn new(list: Rc<List>) -> Cursor {
        let end = Cell::new((!list.kind.is_list()).then(|| list.len()));
        Cursor { changes: Cell::new(list.changes()), list, end, next: Cell::new(0), removable: Cell::new(false) }
    }

    pub fn over(items: Vec<Val>) -> Val {
        Val::native(Cursor::new(Rc::new(List::new(ListKind::Values, items))))
    }

    fn has_next(&self) -> bool {
        self.next.get() != self.end.get().unwrap_or_else(|| self.list.len())
    }

    pub fn advance(&self) -> Res<Option<Val>> {
        if !self.has_next() {
            return Ok(None);
        }
        if self.changes.get() != self.list.changes() {
            return Err(concurrent_change());
        }
        self.removable.set(true);
        Ok(self.list.get(self.next.replace(self.next.get() + 1)))
    }
}

impl Native for Cursor {
    fn class(&self) -> &'static str {
        "java.util.Iterator"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("hasNext", []) => Ok(self.has_next().into()),
            ("next", []) => self.advance()?.ok_or_else(no_such_element),
            ("remove", []) if !self.removable.replace(false) => Err(Raise::bare("java.lang.IllegalStateException")),
            ("remove", []) if self.changes.get() != self.list.changes() => Err(concurrent_change()),
            ("remove", []) => {
                self.next.set(self.next.get() - 1);
                self.list.remove(self.next.get())?;
                self.end.set(self.end.get().map(|end| end - 1));
                self.changes.set(self.list.changes());
                Ok(Val::Null)
            }
            ("forEachRemaining", [action]) => for_each(self, action, call.env),
            _ => Err(Raise::NoMethod),
        }
    }

    fn is_truthy(&self) -> bool {
        self.has_next()
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

pub(super) fn for_each(cursor: &Cursor, action: &Val, env: &Env) -> Res<Val> {
    while let Some(item) = cursor.advance()? {
        env.apply(action, &[item])?;
    }
    if cursor.changes.get() == cursor.list.changes() { Ok(Val::Null) } else { Err(concurrent_change()) }
}
