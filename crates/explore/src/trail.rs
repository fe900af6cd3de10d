//! A state of the search, with the acts that led to it.

use crate::act::Act;
use crate::facts::Fact;
use crate::shape::Item;
use runthrough_core::{Engine, Fault, FaultKind, InstanceId, NodeId, Observed, Offer, Value};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

pub(crate) struct Trail<'a> {
    /// The state before, and the act that led here.
    pub last: Option<(Rc<Trail<'a>>, Act)>,
    pub depth: u32,
    /// Dropped to save memory, and then made again from the acts.
    pub engine: RefCell<Option<Box<dyn Engine + 'a>>>,
    pub root: Option<InstanceId>,
    /// Instances that are not of the root's family.
    pub strangers: Vec<InstanceId>,
    pub offers: Vec<Offer>,
    /// The nodes that were entered and not left, sorted.
    pub tokens: SmallVec<[Item; 6]>,
    /// What the last act reached, in order, and what of that was rolled back.
    pub reached: SmallVec<[Item; 10]>,
    pub undone: Vec<Item>,
    pub observed: Vec<Observed>,
    /// Where each call without a cue was made, as far as the trace tells, and how much had been reached by then.
    pub callers: Vec<(Option<NodeId>, usize)>,
    pub standing: Standing,
    pub facts: Rc<Vec<Fact>>,
    /// Why this way might not be taken in earnest.
    pub doubt: Option<&'static str>,
    /// How many errors and triggers are on the way.
    pub detours: u32,
    /// For each property, whether the node that it looks back to was passed.
    pub history: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Standing {
    Waits,
    Ended(Option<NodeId>),
    Decided(Value),
    Incident(Box<Obstacle>),
    /// The act did not go through.
    Failed(Box<Obstacle>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Obstacle {
    pub at: Option<NodeId>,
    pub reason: String,
    /// `None` where it is the model that says no.
    pub fault: Option<FaultKind>,
}

impl From<Fault> for Box<Obstacle> {
    fn from(fault: Fault) -> Box<Obstacle> {
        Box::new(Obstacle { at: fault.at, reason: fault.message, fault: Some(fault.kind) })
    }
}

impl<'a> Trail<'a> {
    /// This state and those before it, back to the one before the start.
    pub fn back(&self) -> impl Iterator<Item = &Trail<'a>> {
        std::iter::successors(Some(self), |trail| trail.last.as_ref().map(|(before, _)| &**before))
    }

    pub fn act(&self) -> Option<&Act> {
        self.last.as_ref().map(|(_, act)| act)
    }

    pub fn acts(&self) -> Vec<Act> {
        let mut acts: Vec<_> = self.back().filter_map(Trail::act).cloned().collect();
        acts.reverse();
        acts
    }

    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Standing::Incident(obstacle) | Standing::Failed(obstacle) = &self.standing {
            Some(obstacle)
        } else {
            None
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.standing, Standing::Ended(_) | Standing::Decided(_))
    }

    pub fn unset_reads(&self) -> usize {
        let observed = self.back().flat_map(|trail| &trail.observed);
        observed.filter(|it| matches!(it, Observed::Read { is_set: false, .. })).count()
    }
}
