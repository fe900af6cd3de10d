//! The one form of all notations: blocks of steps, joined by links along which tokens flow.

use crate::message::Message;
use crate::xpath::{Expression, Namespaces};
use runthrough_core::{Direction, Name, Period, Time};

pub type ParticipantIx = usize;
pub type MessageIx = usize;
pub type StepIx = usize;
pub type LinkIx = usize;
pub type BlockIx = usize;
pub type VariableIx = usize;

#[derive(Debug, Default)]
pub struct Choreography {
    pub participants: Vec<Name>,
    pub messages: Vec<Message>,
    pub steps: Vec<Step>,
    pub links: Vec<Link>,
    pub blocks: Vec<Block>,
    pub variables: Vec<Variable>,
    pub namespaces: Namespaces,
    pub root: BlockIx,
    pub notation: Notation,
    /// The number of nodes in the outline.
    pub nodes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Notation {
    #[default]
    Bpmn,
    Cdl,
}

/// A choreography's body, or a part of it that begins and ends as one.
#[derive(Debug, Default)]
pub struct Block {
    pub name: Name,
    pub entry: LinkIx,
    pub handlers: Vec<Handler>,
    /// Ends the block early.
    pub complete: Option<Expression>,
    /// A finalizer or a guard may ask later how its performance went.
    pub remembered: bool,
}

#[derive(Debug)]
pub struct Handler {
    /// All exceptions, if empty.
    pub catches: Vec<Name>,
    pub guard: Option<Expression>,
    pub entry: LinkIx,
}

impl Handler {
    pub fn catches(&self, exception: &str) -> bool {
        self.catches.is_empty() || self.catches.iter().any(|name| name == exception)
    }
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: Name,
    pub block: BlockIx,
}

#[derive(Debug)]
pub struct Step {
    pub kind: Kind,
    pub block: BlockIx,
    /// The node that passing this step covers.
    pub node: Option<u32>,
    pub inputs: Vec<LinkIx>,
    pub next: Vec<LinkIx>,
}

#[derive(Debug)]
pub enum Kind {
    /// Sends a token down each link: none is an end, several are a fork.
    Pass,
    /// Takes one link.
    Choice {
        decided: Decided,
    },
    Join,
    /// Waits for every token that can still arrive.
    InclusiveJoin,
    /// One end of a message.
    Message(MessageIx, Direction),
    /// Runs a block, then takes the first link, or the one that a `Leave` names.
    Call(Call),
    /// Abandons the block, whose call takes the link of this index.
    Leave(usize),
    Finalize {
        block: BlockIx,
        finalizer: LinkIx,
        instance: Option<Name>,
    },
    /// Holds the token until the expression is true.
    Wait(Box<Expression>),
    Timer(Delay),
    /// Something that no monitor sees, such as a signal.
    Unseen,
    /// Without a source, the variable gets a value that nobody can know.
    Assign {
        at: Vec<ParticipantIx>,
        target: VariableIx,
        source: Option<Box<Expression>>,
    },
    Raise(Raise),
}

/// How a choice is made, which says what it takes to realise it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decided {
    /// By whoever sends first.
    BySender,
    /// By whichever message arrives first.
    ByRace,
    /// By something outside the flow: a loop's data, a clock.
    Elsewhere,
}

#[derive(Debug, Default)]
pub struct Call {
    pub block: BlockIx,
    /// Each free variable of the block, and the caller's variable that it stands for.
    pub bindings: Vec<(VariableIx, VariableIx)>,
    pub instance: Option<Name>,
}

#[derive(Debug)]
pub enum Delay {
    After(Period),
    Until(Time),
    Computed(Box<Expression>),
}

impl Delay {
    /// A duration or a deadline.
    pub fn parse(text: &str) -> Option<Delay> {
        let period = text.parse().ok().filter(|period: &Period| !period.is_negative());
        period.map(Delay::After).or_else(|| text.parse().ok().map(Delay::Until))
    }
}

#[derive(Debug)]
pub struct Raise {
    /// The exception, for participants that do not raise one themselves.
    pub name: Name,
    /// Who raises what. If nobody does, the clock raises it for all.
    pub causes: Vec<(ParticipantIx, Name)>,
    /// The two ends of the message that causes it.
    pub witnesses: Vec<ParticipantIx>,
}

#[derive(Debug)]
pub struct Link {
    pub from: Option<StepIx>,
    pub to: StepIx,
    /// The flow that taking this link covers.
    pub flow: Option<u32>,
    pub guard: Guard,
}

#[derive(Debug, Default)]
pub enum Guard {
    #[default]
    Open,
    /// Open unless false; if true, it closes the links after it.
    If(Box<Expression>),
    /// Always open, since its branch waits for the expression; if true, it closes the links after it.
    Eventually(Box<Expression>),
    /// Open only if all links before it are closed.
    Otherwise,
}

impl Choreography {
    pub fn step_at(&self, link: LinkIx) -> &Step {
        &self.steps[self.links[link].to]
    }

    pub fn successors(&self, step: StepIx) -> impl Iterator<Item = StepIx> {
        self.steps[step].next.iter().map(|link| self.links[*link].to)
    }

    pub fn predecessors(&self, step: StepIx) -> impl Iterator<Item = StepIx> {
        self.steps[step].inputs.iter().filter_map(|link| self.links[*link].from)
    }

    pub fn call(&self, step: StepIx) -> Option<&Call> {
        match &self.steps[step].kind {
            Kind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The block that this step runs, and the link by which it enters.
    pub fn entered(&self, step: StepIx) -> Option<(BlockIx, LinkIx)> {
        match &self.steps[step].kind {
            Kind::Call(call) => Some((call.block, self.blocks[call.block].entry)),
            Kind::Finalize { block, finalizer, .. } => Some((*block, *finalizer)),
            _ => None,
        }
    }

    /// For each block, the steps that run it.
    pub fn callers(&self) -> Vec<Vec<StepIx>> {
        let mut callers = vec![Vec::new(); self.blocks.len()];
        for step in 0..self.steps.len() {
            if let Some((block, _)) = self.entered(step) {
                callers[block].push(step);
            }
        }
        callers
    }
}

/// All that is reached from the seeds by taking `onward` any number of times.
pub fn reach<I: IntoIterator<Item = usize>>(
    seeds: impl IntoIterator<Item = usize>,
    mut onward: impl FnMut(usize) -> I,
) -> indexmap::IndexSet<usize, rustc_hash::FxBuildHasher> {
    let mut found: indexmap::IndexSet<_, _> = seeds.into_iter().collect();
    let mut done = 0;
    while let Some(&item) = found.get_index(done) {
        found.extend(onward(item));
        done += 1;
    }
    found
}
