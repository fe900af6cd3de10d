//! What a scenario expects of the state.

use crate::{NodeRef, Place};
use runthrough_core::{Matcher, Name};

#[derive(Debug, Clone)]
pub struct Expectation {
    pub place: Place,
    pub check: Check,
}

#[derive(Debug, Clone)]
pub enum Check {
    WaitingAt(Vec<NodeRef>),
    Ended(bool),
    EndedAt(NodeRef),
    Vars(Vec<Test>),
    /// An expression in the model's language that must be true.
    That(Name),
    /// These came in this order, with any between.
    Order(Passage, Vec<NodeRef>),
    Counts(Passage, Vec<(NodeRef, Matcher)>),
    Incident {
        at: Option<NodeRef>,
        reason: Option<Name>,
    },
    NoIncident,
    /// Some open offer of this sort matches.
    Offer(Sort, OfferTest),
    /// These are all open offers of this sort.
    Offers(Sort, Vec<OfferTest>),
    States(Vec<(NodeRef, Name)>),
    Called(CallTest),
    /// A state machine predicts exactly these states.
    Predicted(Vec<NodeRef>),
}

impl Check {
    /// Whether it asks what waits, which has an answer only once the engine has come to rest.
    pub fn needs_rest(&self) -> bool {
        matches!(self, Check::WaitingAt(_) | Check::Offer(..) | Check::Offers(..) | Check::Incident { .. })
    }
}

/// A matcher on a named value: a variable, a property, a decision's result.
#[derive(Debug, Clone)]
pub struct Test {
    pub name: Name,
    pub matcher: Matcher,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    Visited,
    Completed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Task,
    Job,
    Timer,
}

#[derive(Debug, Clone, Default)]
pub struct OfferTest {
    pub node: Option<NodeRef>,
    /// Such as `assignee`, `topic` or `due`.
    pub properties: Vec<Test>,
    pub vars: Vec<Test>,
}

#[derive(Debug, Clone)]
pub struct CallTest {
    /// A key of `mocks` or `beans`, or another name of what it stands for.
    pub key: Name,
    /// `None` asks for at least one call.
    pub times: Option<Matcher>,
    pub vars: Vec<Test>,
    pub args: Option<Matcher>,
}
