//! One state that a session may be in: a tree of running blocks with their tokens and variables.

use crate::coverage::Trail;
use crate::model::{BlockIx, Choreography, LinkIx, StepIx, VariableIx};
use crate::xpath::{Datum, Status};
use runthrough_core::{Name, Time};
use smallvec::SmallVec;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct State {
    pub root: Frame,
    pub trail: Trail,
}

/// One performance of a block. Its lists are kept sorted, so that equal states compare equal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Frame {
    pub block: BlockIx,
    /// The step that goes on when this frame ends.
    pub caller: Option<StepIx>,
    /// The call whose bindings apply. For a finalizer, it is not the caller.
    pub binder: Option<StepIx>,
    /// The participant has sent or received within it.
    pub touched: bool,
    pub phase: Phase,
    /// When it began, if its completion condition asks.
    pub since: Option<Time>,
    pub tokens: SmallVec<[Token; 2]>,
    pub children: Vec<Frame>,
    pub variables: BTreeMap<VariableIx, Datum>,
    /// By call: how its last performance ended, and the variables that its finalizers see.
    pub performed: BTreeMap<StepIx, (Status, BTreeMap<VariableIx, Datum>)>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub enum Phase {
    #[default]
    Running,
    /// With the exception, if this participant can know it.
    Handling(Option<Name>),
    Finalizing,
}

/// A token waits on a link, before the step that the link leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token {
    pub link: LinkIx,
    /// Others have acted since the participant's last event, so the real token may not be here yet.
    pub assumed: bool,
    /// At a timer, when it is due; at a guard that counts time, when it arrived.
    pub time: Option<Time>,
}

/// The indexes of the children that lead from the root to a frame.
pub type Path = SmallVec<[usize; 4]>;

impl Frame {
    pub fn is_done(&self) -> bool {
        self.tokens.is_empty() && self.children.is_empty()
    }

    pub fn abandon(&mut self) {
        self.tokens.clear();
        self.children.clear();
    }

    pub fn at(&self, path: &[usize]) -> &Frame {
        path.iter().fold(self, |frame, child| &frame.children[*child])
    }

    pub fn at_mut(&mut self, path: &[usize]) -> &mut Frame {
        path.iter().fold(self, |frame, child| &mut frame.children[*child])
    }

    /// The frames from the root down to the one at this path.
    pub fn lineage(&self, path: &[usize]) -> SmallVec<[&Frame; 4]> {
        let mut frames: SmallVec<[&Frame; 4]> = smallvec::smallvec![self];
        path.iter().for_each(|child| frames.push(&frames[frames.len() - 1].children[*child]));
        frames
    }

    pub fn put(&mut self, token: Token) {
        self.tokens.insert(self.tokens.partition_point(|other| *other < token), token);
    }

    pub fn token_on(&self, link: LinkIx) -> Option<usize> {
        let index = self.tokens.partition_point(|token| token.link < link);
        self.tokens.get(index).is_some_and(|token| token.link == link).then_some(index)
    }

    pub fn sort(&mut self) {
        self.children.iter_mut().for_each(Frame::sort);
        self.children.sort();
    }

    /// Visits this frame and those below it, each of equal twins once, until `visit` finds something.
    pub fn find<T>(&self, path: &mut Path, visit: &mut impl FnMut(&Frame, &Path) -> Option<T>) -> Option<T> {
        visit(self, path).or_else(|| {
            self.children.iter().enumerate().find_map(|(index, child)| {
                if index > 0 && self.children[index - 1] == *child {
                    return None;
                }
                path.push(index);
                let found = child.find(path, visit);
                path.pop();
                found
            })
        })
    }

    pub fn each(&self, mut visit: impl FnMut(&Frame, &Path)) {
        self.find(&mut Path::new(), &mut |frame, path| {
            visit(frame, path);
            None::<()>
        });
    }

    /// The depth of the frame that holds a variable as seen from this path, and the variable that it is bound to there.
    pub fn home(&self, model: &Choreography, path: &[usize], mut variable: VariableIx) -> (usize, VariableIx) {
        for (depth, frame) in self.lineage(path).into_iter().enumerate().rev() {
            if model.variables[variable].block == frame.block {
                let bindings = frame.binder.and_then(|step| model.call(step)).map_or(&[][..], |call| &call.bindings);
                match bindings.iter().find(|(free, _)| *free == variable) {
                    Some((_, outer)) => variable = *outer,
                    None => return (depth, variable),
                }
            }
        }
        (0, variable)
    }

    pub fn write(&mut self, model: &Choreography, path: &[usize], variable: VariableIx, datum: Datum) {
        let (depth, variable) = self.home(model, path, variable);
        self.at_mut(&path[..depth]).variables.insert(variable, datum);
    }

    /// Makes its times count from `now`.
    pub fn make_relative(&mut self, now: Time) {
        for time in self.tokens.iter_mut().map(|token| &mut token.time).chain([&mut self.since]).flatten() {
            time.0 -= now.0;
        }
        self.children.iter_mut().for_each(|child| child.make_relative(now));
    }
}
