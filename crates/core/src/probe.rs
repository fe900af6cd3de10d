//! What an explorer needs of an engine beyond the trace: to choose each answer of a mock, and to see what is read.

use crate::{Answered, Name, NodeId};

/// An engine fills it as it works; whoever drives the engine empties it between steps.
#[derive(Debug, Clone, Default)]
pub struct Probe {
    pub cues: Vec<Cue>,
    /// In order, and also of transactions that were rolled back.
    pub observed: Vec<Observed>,
    /// How many steps a command may take, where that is to be less than the engine's limit.
    pub most_steps: Option<u64>,
    /// How many of the observed are of transactions that are over.
    pub closed: usize,
}

/// The answer to one call, in the place of the one that the mock or bean has.
#[derive(Debug, Clone, PartialEq)]
pub struct Cue {
    pub key: Name,
    /// How many calls of this key come before it and stand.
    pub call: u32,
    pub answer: Answered,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Observed {
    Read {
        name: Name,
        at: Option<NodeId>,
        is_set: bool,
    },
    Called {
        key: Name,
        call: u32,
        is_bean: bool,
    },
    /// None of this node's flows could be taken.
    NoFlow(NodeId),
    /// Nothing caught the error with this code.
    Uncaught(NodeId, Name),
    /// All from this position on was undone. A job that is tried again gets the same cues.
    RolledBack(usize),
}

impl Probe {
    pub fn close_transaction(&mut self, stands: bool) {
        self.observed.extend((!stands).then_some(Observed::RolledBack(self.closed)));
        self.closed = self.observed.len();
    }

    /// Gives what was observed, and makes it ready for the next step.
    pub fn take(&mut self) -> Vec<Observed> {
        (self.cues, self.closed) = (Vec::new(), 0);
        std::mem::take(&mut self.observed)
    }

    /// Notes a call, and gives the position of its cue, if it has one.
    pub fn call(&mut self, key: &Name, is_bean: bool) -> Option<usize> {
        let mut end = self.observed.len();
        let call = loop {
            match self.observed[..end].last() {
                None => break 0,
                Some(Observed::Called { key: other, call, is_bean: bean }) if (other, *bean) == (key, is_bean) => {
                    break call + 1;
                }
                Some(Observed::RolledBack(from)) => end = *from,
                Some(_) => end -= 1,
            }
        };
        self.observed.push(Observed::Called { key: key.clone(), call, is_bean });
        let fits = |cue: &Cue| (&cue.key, cue.call, matches!(cue.answer, Answered::Bean(_))) == (key, call, is_bean);
        self.cues.iter().position(fits)
    }
}
