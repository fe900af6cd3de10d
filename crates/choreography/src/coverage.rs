//! Which nodes and flows a conversation has passed, as far as its monitors can be sure.

use crate::model::{Choreography, ParticipantIx};
use runthrough_core::{Exit, FlowId, ModelId, NodeId, VisitId, What};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A node of the outline or, counting on from the last node, a flow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mark(usize);

impl Mark {
    pub fn node(node: u32) -> Mark {
        Mark(node as usize)
    }

    pub fn flow(model: &Choreography, flow: u32) -> Mark {
        Mark(model.nodes + flow as usize)
    }
}

/// What was passed on the way to one of a monitor's possible states. It counts once all states agree on it.
#[derive(Debug, Clone, Default)]
pub struct Trail(SmallVec<[u64; 2]>);

impl Extend<Mark> for Trail {
    fn extend<I: IntoIterator<Item = Mark>>(&mut self, marks: I) {
        for Mark(bit) in marks {
            if self.0.len() <= bit / 64 {
                self.0.resize(bit / 64 + 1, 0);
            }
            self.0[bit / 64] |= 1 << (bit % 64);
        }
    }
}

impl Trail {
    pub fn common<'a>(mut trails: impl Iterator<Item = &'a Trail>) -> Trail {
        let mut common = trails.next().cloned().unwrap_or_default();
        trails.for_each(|trail| _ = common.intersect(trail));
        common
    }

    /// Says whether a mark was lost.
    pub fn intersect(&mut self, other: &Trail) -> bool {
        let mut changed = false;
        for (index, word) in self.0.iter_mut().enumerate() {
            let kept = *word & other.0.get(index).unwrap_or(&0);
            changed |= std::mem::replace(word, kept) != kept;
        }
        changed
    }

    pub fn remove(&mut self, other: &Trail) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, gone)| *word &= !gone);
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(index, word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| Mark(index * 64 + bit))
        })
    }
}

/// Several participants pass the same places. Each place is visited as often as the one who passed it most.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    passed: FxHashMap<(ParticipantIx, Mark), u32>,
    reported: FxHashMap<Mark, u32>,
    visits: u32,
}

impl Tally {
    pub fn count(
        &mut self,
        (id, model): (ModelId, &Choreography),
        participant: ParticipantIx,
        marks: impl Iterator<Item = Mark>,
        trace: &mut dyn FnMut(What),
    ) {
        for mark in marks {
            let passed = self.passed.entry((participant, mark)).or_default();
            let reported = self.reported.entry(mark).or_default();
            *passed += 1;
            if *passed <= *reported {
                continue;
            }
            *reported = *passed;
            match mark.0.checked_sub(model.nodes) {
                Some(flow) => trace(What::Took(FlowId { model: id, index: flow as u32 })),
                None => {
                    let (node, visit) = (NodeId { model: id, index: mark.0 as u32 }, VisitId(self.visits));
                    self.visits += 1;
                    trace(What::Entered(node, visit));
                    trace(What::Left(node, visit, Exit::Completed));
                }
            }
        }
    }
}
