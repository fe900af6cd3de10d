//! What an engine waits for.

use crate::{Exchange, InstanceId, Name, NodeId, ScopeId, Time, Value};
use std::sync::Arc;

/// Within an instance, an older wait has a lower serial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaitId {
    pub instance: InstanceId,
    pub serial: u32,
}

/// Something that a command can answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    pub id: WaitId,
    pub node: NodeId,
    /// The variables that the waiting activity sees.
    pub scope: ScopeId,
    pub kind: OfferKind,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub enum OfferKind {
    UserTask(Arc<Task>),
    /// An external task or job that waits for its worker.
    Worker {
        topic: Name,
    },
    /// A receive task, or an activity whose mock says `wait`. A receive task that names a message
    /// offers that too.
    Receive,
    Timer {
        due: Time,
    },
    /// An asynchronous continuation, or a mock's delayed answer.
    Job {
        due: Time,
    },
    Message {
        name: Name,
        correlation_key: Option<Name>,
    },
    Signal {
        name: Name,
    },
    Event {
        key: Name,
    },
    /// A plan item, or an activity of an ad-hoc sub-process, that waits to be started.
    Activation,
    /// A case's user or generic event listener.
    Listener,
    /// A message that a choreography's participant may send, or that is on its way to it.
    Exchange(Arc<Exchange>),
    /// A state machine's action, for one actor.
    Action(Arc<Action>),
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Action {
    pub name: Name,
    pub actor: Name,
    /// A response made to fit the action's schema. An answer without data gives this one.
    pub response: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Task {
    pub name: Option<Name>,
    pub assignee: Option<Name>,
    pub candidate_users: Vec<Name>,
    pub candidate_groups: Vec<Name>,
    pub due: Option<Time>,
    /// The task's other properties (`description`, `priority`, `owner`, `formKey`, ...), where set.
    pub details: Vec<(Name, Name)>,
}

impl Task {
    /// Whether this user, a member of these groups, may work the task.
    pub fn admits(&self, user: &str, groups: &[Name]) -> bool {
        match &self.assignee {
            Some(assignee) => assignee == user,
            None if self.candidate_users.is_empty() && self.candidate_groups.is_empty() => true,
            None => {
                self.candidate_users.iter().any(|candidate| candidate == user)
                    || self.candidate_groups.iter().any(|group| groups.contains(group))
            }
        }
    }
}
