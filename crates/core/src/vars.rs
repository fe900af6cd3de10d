//! Named values in the order of their first writing.

use crate::{Name, Value};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::hash::{Hash, Hasher};

/// Up to this many names, comparing them in turn beats hashing.
const FEW: usize = 16;

/// An ordered map from names to values: a scope's variables, or a map value.
#[derive(Debug, Clone, Default)]
pub struct Vars(Entries);

#[derive(Debug, Clone)]
enum Entries {
    Few(Vec<(Name, Value)>),
    Many(Box<IndexMap<Name, Value, FxBuildHasher>>),
}

impl Default for Entries {
    fn default() -> Self {
        Entries::Few(Vec::new())
    }
}

impl Vars {
    pub const fn new() -> Self {
        Vars(Entries::Few(Vec::new()))
    }

    pub fn len(&self) -> usize {
        match &self.0 {
            Entries::Few(entries) => entries.len(),
            Entries::Many(entries) => entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Value> {
        match &self.0 {
            Entries::Few(entries) => entries.iter().find(|(key, _)| key == name).map(|(_, value)| value),
            Entries::Many(entries) => entries.get(name),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        match &mut self.0 {
            Entries::Few(entries) => entries.iter_mut().find(|(key, _)| key == name).map(|(_, value)| value),
            Entries::Many(entries) => entries.get_mut(name),
        }
    }

    #[inline]
    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Sets a value and returns the one that it replaces. A replaced name keeps its place.
    pub fn insert(&mut self, name: Name, value: Value) -> Option<Value> {
        if let Some(slot) = self.get_mut(&name) {
            return Some(std::mem::replace(slot, value));
        }
        match &mut self.0 {
            Entries::Few(entries) if entries.len() < FEW => {
                // A `Vec` would begin with room for four, which is much for a million small scopes.
                entries.reserve_exact(2_usize.saturating_sub(entries.len()));
                entries.push((name, value));
            }
            Entries::Few(entries) => {
                self.0 = Entries::Many(Box::new(entries.drain(..).chain([(name, value)]).collect()));
            }
            Entries::Many(entries) => _ = entries.insert(name, value),
        }
        None
    }

    pub fn remove(&mut self, name: &str) -> Option<Value> {
        match &mut self.0 {
            Entries::Few(entries) => {
                let index = entries.iter().position(|(key, _)| key == name)?;
                Some(entries.remove(index).1)
            }
            Entries::Many(entries) => entries.shift_remove(name),
        }
    }

    /// The entry at a position below [`len`](Self::len).
    pub fn at(&self, index: usize) -> (&Name, &Value) {
        match &self.0 {
            Entries::Few(entries) => (&entries[index].0, &entries[index].1),
            Entries::Many(entries) => entries.get_index(index).expect("an index below the length"),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Name, &Value)> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Name> + ExactSizeIterator + Clone {
        self.iter().map(|(name, _)| name)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// Copies every entry of `other` over this one's.
    pub fn merge(&mut self, other: &Vars) {
        self.extend(other.iter().map(|(name, value)| (name.clone(), value.clone())));
    }
}

/// Order does not count.
impl PartialEq for Vars {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl Hash for Vars {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_unstable_by_key(|(name, _)| *name);
        entries.hash(state);
    }
}

impl<N: Into<Name>> Extend<(N, Value)> for Vars {
    fn extend<I: IntoIterator<Item = (N, Value)>>(&mut self, entries: I) {
        for (name, value) in entries {
            self.insert(name.into(), value);
        }
    }
}

impl<N: Into<Name>> FromIterator<(N, Value)> for Vars {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(entries: I) -> Self {
        let mut vars = Vars::new();
        vars.extend(entries);
        vars
    }
}
