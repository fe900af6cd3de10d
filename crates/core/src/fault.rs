//! The two ways in which a command does not go through.

use crate::NodeId;
use std::fmt;

/// The model's own "no": the real engine would reject the command and leave its state unchanged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    /// The status that the real engine's REST interface answers with.
    pub status: u16,
    pub reason: String,
    pub at: Option<NodeId>,
}

/// We cannot tell what the model would do. No expectation accepts a fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// What the user can do about it; `ACTIVITY_ID` in it stands for the id of `at`.
    pub remedy: Option<String>,
    pub at: Option<NodeId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    /// Code that is neither in the model nor mocked.
    Unmocked,
    /// Something that this engine cannot run.
    Unsupported,
    /// A limit of steps, time or size was passed.
    Limit,
    /// A live engine did not answer properly.
    Unreachable,
    /// The command makes no sense in this state.
    Misuse,
    /// A participant's implementation did not do what the scenario or the model says.
    Deviation,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), remedy: None, at: None }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Fault {
        Fault { remedy: Some(remedy.into()), ..self }
    }

    /// Names the place, unless a more exact one is known already.
    pub fn at(self, node: NodeId) -> Fault {
        Fault { at: self.at.or(Some(node)), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

impl std::error::Error for Fault {}
