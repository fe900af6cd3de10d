//! The trace: what an engine reports as it works.

use crate::{Answered, FlowId, InstanceId, ModelId, Name, NodeId, Offer, ScopeId, Time, Value, Vars, WaitId};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub time: Time,
    /// A decision that a command evaluates directly has an instance of its own.
    pub instance: InstanceId,
    pub what: What,
}

/// Tells the visits of one instance apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VisitId(pub u32);

#[derive(Debug, Clone, PartialEq)]
// A tag of its own is quicker to test than one that is packed into a field.
#[repr(u32)]
pub enum What {
    /// `parent` is the calling instance and its call activity.
    Started {
        model: ModelId,
        parent: Option<(InstanceId, NodeId)>,
    },
    /// Each instance of a multi-instance activity is a visit; their common body is none.
    Entered(NodeId, VisitId),
    Left(NodeId, VisitId, Exit),
    Took(FlowId),
    /// A decision table's rule took part in the result.
    Matched(NodeId),
    /// A mock or bean was called. This stands even if the transaction is rolled back.
    Called(Box<Call>),
    /// Follows each `Called` once the engine has a [seed](crate::Engine::seed), and stands like it.
    Answered(Box<Answered>),
    Incident(NodeId, Name),
    /// With the end event or state that was reached last, if any.
    Ended(Option<NodeId>),
    /// All events since the last `Committed` or `RolledBack` stand.
    Committed,
    /// All events since the last `Committed` or `RolledBack` are void.
    RolledBack,
    /// From [`Detail::Full`] up.
    Opened(Box<Offer>),
    /// From [`Detail::Full`] up.
    Closed(WaitId),
    /// From [`Detail::Full`] up.
    Wrote(ScopeId, Box<(Name, Value)>),
    /// Only with [`Detail::Explained`]: why the engine did as it did at this node, for people.
    Note(Option<NodeId>, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    Completed,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// The key of `mocks` or `beans` that answered.
    pub key: Name,
    /// The other keys that name what was called, such as its activity and its class.
    pub aliases: Vec<Name>,
    /// The variables that the caller saw.
    pub vars: Vars,
    pub args: Vec<Value>,
}

/// How much a trace tells. Embedded runs repeat exactly, so a failed one can be explained afterwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Detail {
    /// Enough for coverage and expectations.
    #[default]
    Path,
    Full,
    Explained,
}
