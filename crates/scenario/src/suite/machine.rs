//! The steps of LetsFlow's features. They differ from a suite's own: a skipped action is no failure,
//! time does not add up, and comparisons tell an absent value from null.

use runthrough_core::{Name, Value, Vars};
use runthrough_letsflow::Data;
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Play {
    pub process: Name,
    /// A process is created by the first step that needs it: from this file, with these actors bound.
    pub creates: Option<(PathBuf, Vars)>,
    pub deed: Deed,
}

#[derive(Debug, Clone)]
pub enum Deed {
    /// The model in this file must be valid.
    Load(PathBuf),
    /// Gives a person a part, which the reader has already put into the later steps.
    Bind,
    Do {
        action: Name,
        party: Name,
        user: Vars,
        response: Option<Value>,
    },
    /// So many seconds pass for these processes.
    Pass(u64, Vec<Name>),
    Claim(Claim),
}

#[derive(Debug, Clone)]
pub enum Claim {
    In(Name),
    NotIn(Name),
    Running,
    Ended {
        state: Option<Name>,
        result: Option<Expected>,
    },
    Result(Expected),
    Variable(Name, Expected),
    /// Whether the process has this tag.
    Tagged(Name, bool),
    HasActor(Name),
    /// An actor's key and a path in it.
    Actor(Name, Name, Expected),
    Instructions(Name, Expected),
    /// A path in `current`.
    Current(Name, Expected),
    Notified(Name, Option<Expected>),
    NotNotified(Name),
    Skipped(Option<Expected>),
    NotSkipped,
    NothingSkipped,
    TimedOut,
    Predicted(Expected),
}

/// A value whose data functions are evaluated against the process.
#[derive(Debug, Clone)]
pub struct Expected {
    pub data: Data,
    /// What counts instead if `data` raises.
    pub otherwise: Option<Data>,
}

impl From<Data> for Expected {
    fn from(data: Data) -> Expected {
        Expected { data, otherwise: None }
    }
}
