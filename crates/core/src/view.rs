//! The state of a root instance and all that it called.

use crate::{ModelId, Name, NodeId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u32);

/// A place in an instance's tree of variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId {
    pub instance: InstanceId,
    pub index: u32,
}

impl InstanceId {
    /// The instance's own variables; they can be read after its end.
    pub fn scope(self) -> ScopeId {
        ScopeId { instance: self, index: 0 }
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct View {
    /// The instance that was asked for, then those that it called, oldest first, ended ones too.
    pub instances: Vec<InstanceView>,
    /// One entry for each token that the suite format's `waiting_at` lists.
    pub waiting: Vec<(InstanceId, NodeId)>,
    pub incidents: Vec<Incident>,
    /// The life cycle states of a case's plan items.
    pub states: Vec<(InstanceId, NodeId, &'static str)>,
    /// Only with [`Detail::Explained`](crate::Detail): why plan items are in their states, for people.
    pub reasons: Vec<(InstanceId, NodeId, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InstanceView {
    pub id: InstanceId,
    pub model: ModelId,
    /// The calling instance and its call activity.
    pub parent: Option<(InstanceId, NodeId)>,
    pub business_key: Option<Name>,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    Running,
    /// With the end event or state that was reached last, if any.
    Ended(Option<NodeId>),
}

/// A job or worker task that has no retries left.
#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    pub instance: InstanceId,
    pub node: NodeId,
    pub reason: Name,
}
