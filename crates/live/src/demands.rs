//! What a scenario will ask of the engine, as far as a live one must know it in advance.

use runthrough_core::{Name, NodeId};

#[derive(Debug, Clone, Default)]
pub struct Demands {
    /// The activities that steps complete, fail or end in an error. No real worker gets these.
    pub answered: Vec<NodeId>,
    /// Those of them that steps end in an error or escalation.
    pub thrown: Vec<NodeId>,
    /// The activities at which instances begin.
    pub entries: Vec<NodeId>,
    /// The activities whose logic is left out.
    pub skipped: Vec<NodeId>,
    /// The nodes and rules that are expected to be visited, or not to be.
    pub visited: Vec<NodeId>,
    /// The nodes that are expected to be completed or cancelled, or not to be.
    pub left: Vec<NodeId>,
    /// The keys that `called` names, and whether it looks at the variables of a call.
    pub called: Vec<(Name, bool)>,
    /// The users as whom steps act.
    pub actors: Vec<Name>,
    /// Nothing looks at who may work a task, which saves a request for each.
    pub ignores_candidates: bool,
    pub expects_refusal: bool,
    pub sends_events: bool,
    /// It keeps many instances open, so moving the clock looks only at those that have something due.
    pub is_crowded: bool,
    /// It moves the clock.
    pub waits: bool,
    /// It sends or expects variables that count from `$now`, so its clock must be the real one.
    pub uses_now: bool,
    /// It expects a variable to be exactly so far from `$now`.
    pub expects_now: bool,
    /// It says where its clock starts.
    pub sets_clock: bool,
    /// It expects a task or timer to be due at a given date.
    pub expects_due_date: bool,
}
