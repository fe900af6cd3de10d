//! Maps, in the order in which each of Java's kinds lists its keys.

use crate::convert::{is_mutable, thaw};
use crate::view::Tie;
use crate::{Key, Raise, Res, Val, walk};
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use runthrough_core::{Dialect, Vars};
use rustc_hash::FxBuildHasher;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    Linked,
    Hash,
    Tree,
    Immutable,
    /// What Groovy's `JsonSlurper` gives, which Java cannot serialize.
    Lazy,
    /// A JavaScript object that was handed to Java.
    Script,
}

impl MapKind {
    pub fn class(self) -> &'static str {
        match self {
            MapKind::Linked => "java.util.LinkedHashMap",
            MapKind::Hash => "java.util.HashMap",
            MapKind::Tree => "java.util.TreeMap",
            MapKind::Immutable => "java.util.ImmutableCollections$MapN",
            MapKind::Lazy => "org.apache.groovy.json.internal.LazyMap",
            MapKind::Script => "a JavaScript object",
        }
    }

    /// A tree takes only a key that it can compare with those that it has.
    pub(crate) fn admit(self, key: &Val, present: Option<&Val>) -> Res<()> {
        if self == MapKind::Tree { key.compare_to(present.unwrap_or(key)).map(drop) } else { Ok(()) }
    }

    /// Puts entries from the order of insertion into that of iteration.
    pub(crate) fn arrange<T>(self, entries: &mut Vec<T>, key: impl Fn(&T) -> &Val) {
        match self {
            MapKind::Hash => {
                let count = entries.len();
                entries.sort_by_cached_key(|entry| hash_bucket(key(entry), count));
            }
            MapKind::Tree => {
                let order = |a: &T, b: &T| {
                    key(a).compare_to(key(b)).unwrap_or_else(|_| key(a).class().cmp(&key(b).class())) == Ordering::Less
                };
                // Keys are unique, so an insertion by search keeps the order total whatever they are.
                for entry in std::mem::take(entries) {
                    let place = entries.partition_point(|placed| order(placed, &entry));
                    entries.insert(place, entry);
                }
            }
            _ => {}
        }
    }
}

/// Where a `HashMap` of so many entries keeps this key, which settles the order in which it lists them.
pub fn hash_bucket(key: &Val, entries: usize) -> u32 {
    let (hash, buckets) = (key.hash_code() as u32, (entries * 4).div_ceil(3).next_power_of_two().max(16) as u32);
    (hash ^ (hash >> 16)) % buckets
}

pub struct Map {
    pub kind: MapKind,
    /// The function of Groovy's `withDefault`, or null.
    pub default: Val,
    content: Rc<Content>,
}

/// What a map shares with those that `withDefault` makes of it.
struct Content {
    /// What `entries` is filled from on first need.
    source: RefCell<Option<(Arc<Vars>, Dialect)>>,
    entries: RefCell<Slots>,
    changes: Cell<u32>,
    tie: Tie,
}

/// Where a map keeps one value. Entries and views share it, and it outlasts its key.
pub(crate) type Slot = Rc<RefCell<Val>>;
type Slots = IndexMap<Key, Slot, FxBuildHasher>;

fn slot(value: Val) -> Slot {
    Rc::new(RefCell::new(value))
}

/// Takes the value out if nothing else shares it.
pub(crate) fn vacated(slot: &Slot) -> Val {
    if Rc::strong_count(slot) == 1 { slot.take() } else { Val::Null }
}

pub struct Entry {
    pub key: Val,
    value: Slot,
    /// The map that it was taken from.
    map: Option<Rc<Map>>,
}

impl Entry {
    /// An entry of no map.
    pub fn val(key: Val, value: Val) -> Val {
        Val::Entry(Rc::new(Entry { key, value: slot(value), map: None }))
    }

    pub fn value(&self) -> Val {
        self.map.iter().for_each(|map| map.tie().read());
        self.value.borrow().clone()
    }

    /// Gives the former value.
    pub(crate) fn set_value(&self, value: Val) -> Res<Val> {
        let map = self.map.as_ref().ok_or(Raise::NoMethod)?;
        map.allow()?;
        map.tie().write();
        Ok(self.value.replace(value))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        walk::release([std::mem::take(&mut self.key), vacated(&self.value)].into_iter());
    }
}

impl Map {
    pub fn new(kind: MapKind, entries: impl IntoIterator<Item = (Val, Val)>) -> Map {
        let entries = RefCell::new(entries.into_iter().map(|(key, value)| (Key::new(key), slot(value))).collect());
        let (source, changes, tie) = Default::default();
        Map { kind, default: Val::Null, content: Rc::new(Content { source, entries, changes, tie }) }
    }

    pub fn with_default(&self, default: Val) -> Map {
        Map { kind: self.kind, default, content: self.content.clone() }
    }

    pub(crate) fn tie(&self) -> &Tie {
        &self.content.tie
    }

    pub(crate) fn of_frozen(entries: Arc<Vars>, dialect: Dialect) -> Map {
        let map = Map::new(MapKind::Linked, []);
        map.content.source.replace(Some((entries, dialect)));
        map
    }

    /// The value that it was made from, while nothing can have changed it.
    pub(crate) fn frozen(&self) -> Option<Arc<Vars>> {
        self.content.source.borrow().as_ref().map(|(entries, _)| entries.clone())
    }

    fn thawed(&self) -> &RefCell<Slots> {
        self.content.tie.read();
        if let Some((entries, dialect)) = self.content.source.take() {
            let entry = |(name, value)| (Key::new(Val::Str(Clone::clone(name))), slot(thaw(value, dialect)));
            self.content.entries.replace(entries.iter().map(entry).collect());
        }
        &self.content.entries
    }

    pub fn len(&self) -> usize {
        self.content.tie.read();
        self.content
            .source
            .borrow()
            .as_ref()
            .map_or_else(|| self.content.entries.borrow().len(), |(entries, _)| entries.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Counts additions and removals, by which Java's iterators notice them.
    pub fn changes(&self) -> u32 {
        self.content.changes.get()
    }

    pub fn get(&self, key: &Val) -> Option<Val> {
        if let (Some((entries, dialect)), Val::Str(name)) = (&*self.content.source.borrow(), key) {
            let value = entries.get(name)?;
            if !is_mutable(value) {
                return Some(thaw(value, *dialect));
            }
        }
        self.thawed().borrow().get(&Key::new(key.clone())).map(|slot| slot.borrow().clone())
    }

    pub fn field(&self, name: &str) -> Option<Val> {
        self.get(&Val::str(name))
    }

    /// Sets a key and gives its former value.
    pub fn put(&self, key: Val, value: Val) -> Res<Option<Val>> {
        self.allow()?;
        self.admit(&key)?;
        self.tie().write();
        // Comparing keys may read this map, so the search comes before the borrow for writing.
        let key = Key::new(key);
        let index = self.thawed().borrow().get_index_of(&key);
        let mut entries = self.content.entries.borrow_mut();
        let former = match index {
            Some(index) => Some(entries[index].replace(value)),
            None => {
                let hash = entries.hasher().hash_one(&key);
                self.content.changes.set(self.content.changes.get().wrapping_add(1));
                entries.raw_entry_mut_v1().from_hash(hash, |_| false).or_insert(key, slot(value));
                None
            }
        };
        Ok(former)
    }

    pub fn remove(&self, key: &Val) -> Res<Option<Val>> {
        self.allow()?;
        self.admit(key)?;
        let key = Key::new(key.clone());
        let index = self.thawed().borrow().get_index_of(&key);
        let former = index
            .and_then(|index| self.content.entries.borrow_mut().shift_remove_index(index))
            .map(|(_, slot)| slot.borrow().clone());
        if former.is_some() {
            self.tie().write();
            self.content.changes.set(self.content.changes.get().wrapping_add(1));
        }
        Ok(former)
    }

    pub fn clear(&self) -> Res<()> {
        self.allow()?;
        self.tie().write();
        self.thawed().take();
        self.content.changes.set(self.content.changes.get().wrapping_add(1));
        Ok(())
    }

    fn allow(&self) -> Res<()> {
        crate::changes::note();
        if self.kind == MapKind::Immutable {
            return Err(Raise::bare("java.lang.UnsupportedOperationException"));
        }
        Ok(())
    }

    fn admit(&self, key: &Val) -> Res<()> {
        self.kind.admit(key, self.content.entries.borrow().first().map(|(first, _)| &first.val))
    }

    fn listed<T>(&self, take: impl Fn(&Slot) -> T) -> Vec<(Val, T)> {
        let mut pairs = self.thawed().borrow().iter().map(|(key, slot)| (key.val.clone(), take(slot))).collect();
        self.kind.arrange(&mut pairs, |(key, _)| key);
        pairs
    }

    pub fn pairs(&self) -> Vec<(Val, Val)> {
        self.listed(|slot| slot.borrow().clone())
    }

    pub(crate) fn slots(&self) -> Vec<(Val, Slot)> {
        self.listed(Rc::clone)
    }

    pub fn keys(&self) -> impl Iterator<Item = Val> + use<> {
        self.pairs().into_iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = Val> + use<> {
        self.pairs().into_iter().map(|(_, value)| value)
    }

    pub fn entries(self: &Rc<Self>) -> Vec<Val> {
        self.slots().into_iter().map(|pair| self.entry(pair)).collect()
    }

    pub(crate) fn entry(self: &Rc<Self>, (key, value): (Val, Slot)) -> Val {
        Val::Entry(Rc::new(Entry { key, value, map: Some(self.clone()) }))
    }
}

impl Drop for Content {
    fn drop(&mut self) {
        if !self.entries.get_mut().is_empty() {
            walk::release(self.entries.take().into_iter().flat_map(|(key, slot)| [key.val, vacated(&slot)]));
        }
    }
}
