//! An act, and what has been chosen for it so far.

use super::hash;
use crate::act::Act;
use crate::clues::Choices;
use crate::facts::{Fact, Moment};
use crate::trail::Trail;
use runthrough_core::Name;
use smallvec::SmallVec;
use std::hash::Hash;
use std::rc::Rc;

/// An act with the choices that have been made for it so far.
#[derive(Clone)]
pub(crate) struct Attempt<'a> {
    pub base: Rc<Trail<'a>>,
    pub act: Act,
    pub(super) facts: Rc<Vec<Fact>>,
    /// How many of its observations have been dealt with.
    pub(super) cursor: usize,
    /// The fact whose value is still to be put in its place.
    pub(super) unsupplied: Option<usize>,
    /// The table and rule that it aims at, and whether it dodges the others.
    pub(super) wish: Option<((usize, usize), bool)>,
    /// The tables whose rules have been aimed at.
    pub(super) tables: Vec<usize>,
    /// Candidates that were taken because those before them did not fit.
    pub(super) refits: Choices,
    pub doubt: Option<&'static str>,
    /// The read at which another value would be cause for doubt.
    pub(super) changes_doubtfully: Option<Moment>,
    /// What was chosen other than by default; the last is what made this attempt.
    pub departures: SmallVec<[u64; 2]>,
    /// The variables that were read although nothing could have set them.
    pub unset: Vec<Name>,
}

impl<'a> Attempt<'a> {
    pub fn new(base: &Rc<Trail<'a>>, act: Act) -> Attempt<'a> {
        Attempt {
            base: base.clone(),
            act,
            facts: base.facts.clone(),
            cursor: 0,
            unsupplied: None,
            wish: None,
            tables: Vec::new(),
            refits: Vec::new(),
            doubt: base.doubt,
            changes_doubtfully: None,
            departures: SmallVec::new(),
            unset: Vec::new(),
        }
    }

    /// Whether it tries a kind of value that nothing speaks for.
    pub fn is_refit(&self) -> bool {
        !self.refits.is_empty()
    }

    pub(super) fn now(&self) -> Moment {
        (self.base.depth + 1, self.cursor as u32 + 1)
    }

    pub(super) fn fact_mut(&mut self, at: usize) -> &mut Fact {
        &mut Rc::make_mut(&mut self.facts)[at]
    }

    /// Takes the place of any earlier fact of that name; gives its position.
    pub(super) fn learn(&mut self, fact: Fact) -> usize {
        let facts = Rc::make_mut(&mut self.facts);
        facts.retain(|known| (&known.name, known.unknown) != (&fact.name, fact.unknown));
        facts.push(fact);
        facts.len() - 1
    }

    pub(super) fn departing(&self, choice: impl Hash) -> Attempt<'a> {
        let mut other = self.clone();
        other.departures.push(hash(choice));
        other
    }
}
