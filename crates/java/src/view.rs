//! Java's views: collections that show another one as it changes.
//!
//! A view of a map's keys, values or entries follows the map. Any other view is a copy that is tied to its source,
//! and reading one of the two after the other has changed stops the script.

use crate::map::{Slot, vacated};
use crate::{ListKind, Map, Res, Val, walk};
use runthrough_core::{Fault, FaultKind};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// The count of writes to a collection and to all that are tied to it, and that count as this one last had it.
#[derive(Default)]
pub(crate) struct Tie(OnceCell<(Rc<Cell<u32>>, Cell<u32>)>);

impl Tie {
    /// Ties a new copy to its source.
    pub fn join(&self, source: &Tie) {
        self.0.get_or_init(|| source.0.get_or_init(Default::default).clone());
    }

    /// Whether another has been written since this was last asked.
    pub fn catch_up(&self) -> bool {
        self.0.get().is_some_and(|(writes, seen)| seen.replace(writes.get()) != writes.get())
    }

    #[inline]
    pub fn read(&self) {
        if self.0.get().is_some_and(|(writes, seen)| seen.get() != writes.get()) {
            walk::stop(outdated);
        }
    }

    pub fn write(&self) {
        self.read();
        if let Some((writes, seen)) = self.0.get() {
            writes.set(writes.get().wrapping_add(1));
            seen.set(writes.get());
        }
    }
}

fn outdated() -> Fault {
    Fault::new(FaultKind::Unsupported, "using a collection and a view of it after one has changed is not supported")
        .remedy("take a copy in the place of the view, as with `new ArrayList(list.subList(0, 2))`")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    Keys,
    Values,
    Entries,
}

impl Aspect {
    pub fn kind(self) -> ListKind {
        if self == Aspect::Values { ListKind::Values } else { ListKind::Keys }
    }
}

/// What a list that shows a map knows of it.
pub(crate) struct MapView {
    pub map: Rc<Map>,
    aspect: Aspect,
    /// The key and the value of each element.
    slots: RefCell<Vec<(Val, Slot)>>,
    /// The map's count of additions and removals when they were listed.
    changes: Cell<u32>,
    /// How many elements it has listed in all, which no step of the script pays for.
    listed: Cell<u64>,
}

impl MapView {
    pub fn new(map: Rc<Map>, aspect: Aspect) -> MapView {
        MapView { map, aspect, slots: RefCell::default(), changes: Cell::new(0), listed: Cell::new(0) }
    }

    pub fn has_other_keys(&self) -> bool {
        self.changes.get() != self.map.changes()
    }

    pub fn shows_values(&self) -> bool {
        self.aspect == Aspect::Values
    }

    /// The elements as the map has them now.
    pub fn list(&self) -> Vec<Val> {
        self.listed.set(self.listed.get() + self.map.len() as u64);
        if self.listed.get() > walk::SIZE.get() {
            walk::stop(listed_too_often);
        }
        self.changes.set(self.map.changes());
        self.slots.replace(self.map.slots());
        let element = |pair @ (key, slot): &(Val, Slot)| match self.aspect {
            Aspect::Keys => key.clone(),
            Aspect::Values => slot.borrow().clone(),
            Aspect::Entries => self.map.entry(pair.clone()),
        };
        self.slots.borrow().iter().map(element).collect()
    }

    /// One value, so that a loop that writes to the map need not list them all each time round.
    pub fn value(&self, index: usize) -> Option<Val> {
        self.map.tie().read();
        let slots = self.slots.borrow();
        slots
            .get(index)
            .filter(|_| self.shows_values() && !self.has_other_keys())
            .map(|(_, slot)| slot.borrow().clone())
    }

    pub fn remove(&self, index: usize) -> Res<()> {
        let key = self.slots.borrow()[index].0.clone();
        self.map.remove(&key)?;
        self.slots.borrow_mut().remove(index);
        self.changes.set(self.map.changes());
        Ok(())
    }
}

impl Drop for MapView {
    fn drop(&mut self) {
        walk::release(self.slots.take().into_iter().flat_map(|(key, slot)| [key, vacated(&slot)]));
    }
}

fn listed_too_often() -> Fault {
    let message = format!("a view of a map that keeps changing has gone through over {} elements", walk::SIZE.get());
    Fault::new(FaultKind::Limit, message).remedy(walk::SIZE.how_to_raise())
}

impl Val {
    /// Makes this new copy stand for a view of `source`.
    pub fn view_of(self, source: &Val) -> Val {
        match (&self, source) {
            (Val::List(copy), Val::List(source)) => copy.tie.join(&source.tie),
            (Val::Map(copy), Val::Map(source)) => copy.tie().join(source.tie()),
            _ => {}
        }
        self
    }
}
