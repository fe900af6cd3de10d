//! The one seam between what drives models and what runs them.
//!
//! Callers ask an engine for abilities, never for its kind.

use crate::{
    Catalog, Command, Detail, Event, Fault, InstanceId, Mocks, Name, NodeId, Offer, Refusal, ScopeId, Time, Value,
    Vars, View,
};
use indexmap::IndexMap;

/// A set of models, made ready once, on which any number of independent engines can be opened.
pub trait Platform: Send + Sync {
    fn catalog(&self) -> &Catalog;

    /// An engine with no instances, for one scenario or simulation.
    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault>;

    /// Evaluates an expression in the models' language on recorded variables, with no instance behind them.
    fn evaluate_recorded(&self, _vars: &Vars, _now: Time, _expression: &str) -> Result<Value, Fault> {
        let fault = Fault::new(crate::FaultKind::Unsupported, "`that` needs more of these models than a record keeps");
        Err(fault.remedy("check `vars` instead"))
    }
}

/// Users and their groups.
pub type Users = IndexMap<Name, Vec<Name>>;

/// What an engine must know before its first command. It borrows, so that threads share no counter.
#[derive(Debug, Clone, Copy)]
pub struct Setup<'a> {
    pub clock: Time,
    pub mocks: &'a Mocks,
    pub users: &'a Users,
    /// Every stop that may be armed later; a live engine writes them into its copy of the models.
    pub stops: &'a [Stop],
    pub detail: Detail,
}

pub trait Engine {
    /// Carries out one command. New instances are known by their `Started` events.
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault>;

    /// What this instance and those that it called wait for, oldest first.
    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault>;

    /// Shows those in turn until one is taken, and says whether one was.
    fn pick_offer(&mut self, root: InstanceId, takes: &mut dyn FnMut(&Offer) -> bool) -> Result<bool, Fault> {
        Ok(self.offers(root)?.iter().any(takes))
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault>;

    /// All variables that are visible from this scope.
    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault>;

    /// Evaluates an expression in the model's own language, changing nothing.
    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault>;

    /// The states that a state machine expects to pass through from here; `None` for other models.
    fn predict(&mut self, _root: InstanceId) -> Result<Option<Vec<NodeId>>, Fault> {
        Ok(None)
    }

    /// Gives the instances that start from now on their seed, on which alone their mocks' draws depend.
    fn seed(&mut self, _seed: u64) {}

    /// Frees an ended instance and those that it called. Nothing may ask about them afterwards.
    fn forget(&mut self, _root: InstanceId) {}

    fn forking<'s>(&self) -> Option<&(dyn Fork + 's)>
    where
        Self: 's,
    {
        None
    }

    /// The first use turns it on.
    fn probing(&mut self) -> Option<&mut crate::Probe> {
        None
    }

    fn clock(&self) -> Option<&dyn Clock> {
        None
    }

    fn pausing(&mut self) -> Option<&mut dyn Pause> {
        None
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// With the result of a decision.
    Done(Option<Value>),
    /// The transaction is still open. Until `Resume`, only `Set`, `Decide` and queries are allowed.
    Paused(Paused),
    Refused(Refusal),
}

pub trait Fork {
    /// An independent engine in the same state.
    fn fork<'s>(&self) -> Box<dyn Engine + Send + 's>
    where
        Self: 's;

    /// Equal for states that behave alike: ids, history and the absolute time are left out.
    fn fingerprint(&self) -> u128;

    /// The same, but it may leave out the variables that do not matter.
    fn fingerprint_of(&self, _matters: &dyn Fn(&str) -> bool) -> u128 {
        self.fingerprint()
    }
}

/// A virtual clock.
pub trait Clock {
    fn now(&self) -> Time;
    fn next_due(&self) -> Option<Time>;

    /// False where real time passes beside it, in which workers and other systems may act.
    fn is_virtual(&self) -> bool {
        true
    }
}

pub trait Pause {
    /// Replaces the armed stops. The first that a token reaches pauses the engine and disarms all.
    fn arm(&mut self, stops: &[Stop]) -> Result<(), Fault>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stop {
    pub node: NodeId,
    pub moment: Moment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Moment {
    /// The node is entered and its inputs are mapped, but its logic has not run.
    Before,
    /// The node's logic is done and its outputs are mapped, but the token has not moved on.
    After,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Paused {
    pub stop: Stop,
    /// The variables that the activity sees.
    pub scope: ScopeId,
}
