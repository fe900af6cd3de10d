//! Lists, sets and arrays.

use crate::convert::thaw;
use crate::util::collection::concurrent_change;
use crate::view::{Aspect, MapView, Tie};
use crate::{Key, Map, MapKind, Raise, Res, Val, nested, walk};
use runthrough_core::{Dialect, Value};
use rustc_hash::FxHashSet;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    ArrayList,
    Linked,
    /// From `Arrays.asList`: elements can be replaced, but not added or removed.
    Fixed,
    Immutable,
    /// Groovy's `1..5`.
    Range,
    /// A copy in the place of a `subList`, which Java backs by the list.
    Part,
    /// An array, by its class's name.
    Array(&'static str),
    /// A set, ordered as the keys of this kind of map.
    Set(MapKind),
    /// A map's keys or entries.
    Keys,
    /// A map's values, or what an iterator goes through.
    Values,
    /// A JavaScript array that was handed to Java.
    Script,
}

impl ListKind {
    pub const STRINGS: ListKind = ListKind::Array("[Ljava.lang.String;");
    pub const OBJECTS: ListKind = ListKind::Array("[Ljava.lang.Object;");
    pub const BYTES: ListKind = ListKind::Array("[B");
    pub const CHARS: ListKind = ListKind::Array("[C");

    pub fn class(self) -> &'static str {
        match self {
            ListKind::ArrayList => "java.util.ArrayList",
            ListKind::Linked => "java.util.LinkedList",
            ListKind::Fixed => "java.util.Arrays$ArrayList",
            ListKind::Immutable => "java.util.ImmutableCollections$ListN",
            ListKind::Range => "groovy.lang.IntRange",
            ListKind::Part => "java.util.ArrayList$SubList",
            ListKind::Array(class) => class,
            ListKind::Set(MapKind::Hash) => "java.util.HashSet",
            ListKind::Set(MapKind::Tree) => "java.util.TreeSet",
            ListKind::Set(MapKind::Immutable) => "java.util.ImmutableCollections$SetN",
            ListKind::Set(_) => "java.util.LinkedHashSet",
            ListKind::Keys => "java.util.LinkedHashMap$LinkedKeySet",
            ListKind::Values => "java.util.LinkedHashMap$LinkedValues",
            ListKind::Script => "a JavaScript array",
        }
    }

    pub fn is_set(self) -> bool {
        matches!(self, ListKind::Set(_) | ListKind::Keys)
    }

    pub fn is_array(self) -> bool {
        matches!(self, ListKind::Array(_))
    }

    /// Whether it is a `java.util.List`.
    pub fn is_list(self) -> bool {
        !self.is_set() && !self.is_array() && self != ListKind::Values
    }
}

pub struct List {
    pub kind: ListKind,
    /// What `items` is filled from on first need, so that reading a little of a long list is cheap.
    source: RefCell<Option<Source>>,
    items: RefCell<Vec<Val>>,
    /// A set's elements again, to find one quickly.
    members: RefCell<FxHashSet<Key>>,
    /// A set has elements that are not yet in its order.
    unordered: Cell<bool>,
    changes: Cell<u32>,
    viewed: Option<Box<MapView>>,
    pub(crate) tie: Tie,
}

enum Source {
    Frozen(Arc<Vec<Value>>, Dialect),
    Counted { first: i64, step: i64, len: usize },
}

#[expect(clippy::mutable_key_type, reason = "a key keeps its first hash, as in Java")]
impl List {
    pub fn new(kind: ListKind, mut items: Vec<Val>) -> List {
        let mut members = FxHashSet::default();
        if let ListKind::Set(_) = kind {
            items.retain(|item| members.insert(Key::new(item.clone())));
        }
        let (items, members) = (RefCell::new(items), RefCell::new(members));
        List {
            kind,
            source: RefCell::new(None),
            items,
            members,
            unordered: Cell::new(true),
            changes: Cell::new(0),
            viewed: None,
            tie: Tie::default(),
        }
    }

    /// The range of `len` integers from `first` on, rising or falling.
    pub fn range(first: i32, step: i32, len: usize) -> List {
        List::lazy(ListKind::Range, Source::Counted { first: first.into(), step: step.into(), len })
    }

    /// A map's keys, values or entries; removing one removes its entry from the map.
    pub(crate) fn view(map: &Rc<Map>, aspect: Aspect) -> Val {
        let view = MapView::new(map.clone(), aspect);
        let mut list = List::new(aspect.kind(), view.list());
        list.viewed = Some(Box::new(view));
        list.tie.join(map.tie());
        Val::List(Rc::new(list))
    }

    pub(crate) fn of_frozen(items: Arc<Vec<Value>>, dialect: Dialect) -> List {
        List::lazy(ListKind::ArrayList, Source::Frozen(items, dialect))
    }

    fn lazy(kind: ListKind, source: Source) -> List {
        let list = List::new(kind, Vec::new());
        list.source.replace(Some(source));
        list
    }

    /// The value that it was made from, while nothing can have changed it.
    pub(crate) fn frozen(&self) -> Option<Arc<Vec<Value>>> {
        match &*self.source.borrow() {
            Some(Source::Frozen(items, _)) => Some(items.clone()),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        if let Some(view) = &self.viewed {
            return view.map.len();
        }
        self.tie.read();
        match &*self.source.borrow() {
            Some(Source::Frozen(items, _)) => items.len(),
            Some(Source::Counted { len, .. }) => *len,
            None => self.items.borrow().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<Val> {
        if let Some(value) = self.viewed.as_ref().and_then(|view| view.value(index)) {
            return Some(value);
        }
        match &*self.source.borrow() {
            Some(Source::Frozen(items, dialect)) if !crate::convert::is_mutable(items.get(index)?) => {
                return Some(thaw(&items[index], *dialect));
            }
            Some(Source::Counted { first, step, len }) => {
                return (index < *len).then(|| Val::Int((first + step * index as i64) as i32));
            }
            _ => {}
        }
        self.items().get(index).cloned()
    }

    /// The borrow must end before any of the script's code runs.
    pub fn items(&self) -> Ref<'_, Vec<Val>> {
        match &self.viewed {
            Some(view) if self.tie.catch_up() && (view.shows_values() || view.has_other_keys()) => {
                self.items.replace(view.list());
            }
            Some(view) => view.map.tie().read(),
            None => self.tie.read(),
        }
        if let Some(source) = self.source.take() {
            self.items.replace(match source {
                Source::Frozen(items, dialect) => items.iter().map(|item| thaw(item, dialect)).collect(),
                Source::Counted { first, step, len } => {
                    nested(len, || (0..len as i64).map(|index| Val::Int((first + step * index) as i32)).collect())
                }
            });
        }
        if let ListKind::Set(order) = self.kind
            && self.unordered.replace(false)
        {
            let mut items = self.items.take();
            order.arrange(&mut items, |item| item);
            self.items.replace(items);
        }
        self.items.borrow()
    }

    pub fn to_vec(&self) -> Vec<Val> {
        self.items().clone()
    }

    /// Counts additions and removals, by which Java's iterators notice them.
    pub fn changes(&self) -> u32 {
        self.viewed.as_ref().map_or(self.changes.get(), |view| view.map.changes())
    }

    pub fn contains(&self, wanted: &Val) -> bool {
        if let Some(Source::Counted { first, step, len }) = &*self.source.borrow() {
            return matches!(wanted, Val::Int(number) if (0..*len as i64).contains(&((i64::from(*number) - first) * step)));
        }
        match self.kind {
            ListKind::Set(_) => self.members.borrow().contains(&Key::new(wanted.clone())),
            _ => self.items().iter().any(|item| item.equals(wanted)),
        }
    }

    /// Java's `add`: false if a set has the element already.
    pub fn push(&self, item: Val) -> Res<bool> {
        if let ListKind::Set(order) = self.kind {
            order.admit(&item, self.items.borrow().first())?;
            // An element that is there already is no change that an iterator would notice.
            let is_new = !self.contains(&item);
            self.allow(is_new)?;
            if !is_new {
                return Ok(false);
            }
            let mut members = self.members.take();
            members.insert(Key::new(item.clone()));
            self.members.replace(members);
            self.unordered.set(true);
            self.tie.write();
            self.items.borrow_mut().push(item);
        } else {
            self.open(true)?.push(item);
        }
        Ok(true)
    }

    /// Replaces the element at an index below the length, and gives the former one.
    pub fn set(&self, index: usize, item: Val) -> Res<Val> {
        Ok(std::mem::replace(&mut self.open(false)?[index], item))
    }

    /// Inserts at an index up to the length.
    pub fn insert(&self, index: usize, items: Vec<Val>) -> Res<()> {
        self.open(true)?.splice(index..index, items);
        Ok(())
    }

    /// Removes the element at an index below the length.
    pub fn remove(&self, index: usize) -> Res<Val> {
        if let Some(view) = &self.viewed {
            view.remove(index)?;
            return Ok(self.items.borrow_mut().remove(index));
        }
        let item = self.open(true)?.remove(index);
        if let ListKind::Set(_) = self.kind {
            let mut members = self.members.take();
            members.remove(&Key::new(item.clone()));
            self.members.replace(members);
        }
        Ok(item)
    }

    /// Replaces the whole content; true if that changes the size.
    pub fn replace(&self, items: Vec<Val>) -> Res<bool> {
        let resizes = items.len() != self.len();
        if let Some(view) = &self.viewed {
            if view.has_other_keys() {
                return Err(concurrent_change());
            }
            // A view can only have been filtered, so those that stay come in its order.
            let (mut staying, shown) = (items.iter().rev().peekable(), self.items.borrow().clone());
            let leaves = |index: &usize| staying.next_if(|next| next.is_same(&shown[*index])).is_none();
            let leaving: Vec<_> = (0..shown.len()).rev().filter(leaves).collect();
            if staying.next().is_some() {
                return Err(Raise::unsupported("changing a map while a view of it is being filtered"));
            }
            leaving.into_iter().try_for_each(|index| self.remove(index).map(drop))?;
            return Ok(resizes);
        }
        if let ListKind::Set(_) = self.kind {
            self.members.replace(items.iter().cloned().map(Key::new).collect());
        }
        let former = std::mem::replace(&mut *self.open(resizes)?, items);
        drop(former);
        Ok(resizes)
    }

    pub(crate) fn clear(&self) -> Res<()> {
        self.viewed.as_ref().map_or_else(|| self.replace(Vec::new()).map(drop), |view| view.map.clear())
    }

    fn open(&self, resizes: bool) -> Res<RefMut<'_, Vec<Val>>> {
        self.allow(resizes)?;
        drop(self.items());
        self.tie.write();
        Ok(self.items.borrow_mut())
    }

    fn allow(&self, resizes: bool) -> Res<()> {
        crate::changes::note();
        match self.kind {
            ListKind::Fixed | ListKind::Array(_) if !resizes => {}
            ListKind::Fixed
            | ListKind::Array(_)
            | ListKind::Immutable
            | ListKind::Range
            | ListKind::Keys
            | ListKind::Set(MapKind::Immutable) => return Err(Raise::bare("java.lang.UnsupportedOperationException")),
            ListKind::Part | ListKind::Values => {
                return Err(Raise::unsupported("changing a list or JSON through a view of it"));
            }
            _ => self.changes.set(self.changes.get().wrapping_add(u32::from(resizes))),
        }
        Ok(())
    }
}

impl Drop for List {
    fn drop(&mut self) {
        if !self.items.get_mut().is_empty() {
            self.members.get_mut().clear();
            walk::release(self.items.take().into_iter());
        }
    }
}
