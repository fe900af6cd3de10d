//! Numbered rows whose changes can be undone.

use std::ops::{Index, IndexMut};

/// A transaction costs as much as the rows that it touches, however large the table is.
///
/// A removed row's number is not given out again before the commit, so work that was planned for
/// it finds nothing instead of a stranger.
#[derive(Debug, Clone)]
pub struct Table<T> {
    rows: Vec<Row<T>>,
    /// May also hold numbers that are in use again or past the end.
    free: Vec<u32>,
    undo: Vec<(u32, Option<T>)>,
    committed: u32,
}

#[derive(Debug, Clone)]
struct Row<T> {
    value: Option<T>,
    /// Whether this transaction needs no (further) copy of the row.
    touched: bool,
}

impl<T: Clone> Row<T> {
    #[inline(never)]
    fn save(&mut self, index: u32, undo: &mut Vec<(u32, Option<T>)>) {
        self.touched = true;
        if undo.capacity() == 0 {
            *undo = Vec::with_capacity(4);
        }
        // Unlike `push`, this makes the copy in its place.
        undo.extend(std::iter::once_with(|| (index, self.value.clone())));
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { rows: Vec::new(), free: Vec::new(), undo: Vec::new(), committed: 0 }
    }
}

impl<T: Clone> Table<T> {
    pub fn insert(&mut self, value: T) -> u32 {
        let row = Row { value: Some(value), touched: true };
        while let Some(index) = self.free.pop() {
            if let Some(slot @ Row { value: None, touched: false }) = self.rows.get_mut(index as usize) {
                *slot = row;
                self.undo.push((index, None));
                return index;
            }
        }
        // Most instances stay tiny, and there may be a million of them.
        if self.rows.capacity() == 0 {
            self.rows = Vec::with_capacity(2);
        }
        self.rows.push(row);
        self.rows.len() as u32 - 1
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.rows.get(index as usize)?.value.as_ref()
    }

    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        self.get(index).is_some()
    }

    pub fn remove(&mut self, index: u32) -> Option<T> {
        self.touch(index).take()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.rows).filter_map(|(index, row)| Some((index, row.value.as_ref()?)))
    }

    /// The rows that this transaction has added or changed, and not removed.
    pub fn touched(&self) -> impl Iterator<Item = &T> {
        let old_rows = self.undo.iter().map(|(index, _)| *index);
        old_rows.chain(self.committed..self.rows.len() as u32).filter_map(|index| self.get(index))
    }

    #[inline(always)]
    fn touch(&mut self, index: u32) -> &mut Option<T> {
        let row = &mut self.rows[index as usize];
        if !row.touched {
            row.save(index, &mut self.undo);
        }
        &mut row.value
    }

    pub fn commit(&mut self) {
        while self.rows.pop_if(|row| row.value.is_none()).is_some() {}
        let added = self.committed..self.rows.len() as u32;
        let mut settle = |index: u32| {
            let Some(row) = self.rows.get_mut(index as usize) else { return };
            row.touched = false;
            if row.value.is_none() {
                self.free.push(index);
            }
        };
        std::mem::take(&mut self.undo).iter().for_each(|(index, _)| settle(*index));
        added.for_each(settle);
        if self.rows.capacity() > 8 * self.rows.len() {
            self.rows.shrink_to_fit();
        }
        self.committed = self.rows.len() as u32;
    }

    pub fn roll_back(&mut self) {
        self.rows.truncate(self.committed as usize);
        for (index, value) in std::mem::take(&mut self.undo).into_iter().rev() {
            if value.is_none() {
                self.free.push(index);
            }
            self.rows[index as usize] = Row { value, touched: false };
        }
    }
}

impl<T: Clone> Index<u32> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        self.get(index).expect("a row that was not removed")
    }
}

impl<T: Clone> IndexMut<u32> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.touch(index).as_mut().expect("a row that was not removed")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn a_table_agrees_with_a_map_that_is_copied_for_each_transaction() {
        let mut dice = runthrough_core::Dice::new(7);
        let (mut table, mut map, mut saved) = (Table::default(), BTreeMap::new(), BTreeMap::new());
        let mut removed = Vec::new();
        for value in 0..20_000 {
            let some_row = map.keys().nth(dice.below(map.len().max(1))).copied();
            match (dice.below(12), some_row) {
                (0..=2, _) => {
                    let index = table.insert(value);
                    assert!(!removed.contains(&index));
                    assert_eq!(map.insert(index, value), None);
                }
                (3..=6, Some(index)) => {
                    assert_eq!(table.remove(index), map.remove(&index));
                    removed.push(index);
                }
                (7..=9, Some(index)) => {
                    table[index] = value;
                    map.insert(index, value);
                }
                (10, _) => {
                    table.commit();
                    (saved, removed) = (map.clone(), Vec::new());
                }
                (11, _) => {
                    table.roll_back();
                    (map, removed) = (saved.clone(), Vec::new());
                }
                _ => {}
            }
            assert!(table.iter().eq(map.iter().map(|(index, value)| (*index, value))));
        }
    }
}
