//! What reaches an instance from outside, and the work that an instance plans.

use crate::Caller;
use runthrough_core::{Answer, Entry, InstanceId, ModelId, Name, Vars};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub enum Notice {
    /// Makes the instance that it is addressed to.
    Begin(Beginning),
    /// Takes up a wait. A timer or job gets `Answer::Complete` when it is due.
    Answer {
        serial: u32,
        answer: Answer,
        data: Vars,
        as_form: bool,
    },
    /// A signal or event that a job of the receiver is to deliver.
    Post {
        serial: u32,
        data: Arc<Vars>,
    },
    Set {
        scope: u32,
        data: Vars,
    },
    /// The instance that this token or plan item called has ended.
    Returned {
        owner: u32,
        callee: Callee,
    },
    /// The instance that this token or plan item called could not catch this itself.
    Raised {
        owner: u32,
        callee: Callee,
        raised: Raised,
    },
    /// The caller no longer wants the instance.
    Cancel,
    /// An instance that it called, at any depth, ends the whole family.
    TerminateAll,
}

#[derive(Debug, Clone)]
pub struct Beginning {
    pub model: ModelId,
    pub entry: Entry,
    pub caller: Option<Caller>,
    pub business_key: Option<Name>,
    pub data: Vars,
    pub as_form: bool,
    /// The first activity waits for a job.
    pub deferred: bool,
}

impl Beginning {
    pub fn new(model: ModelId, entry: Entry, data: Vars) -> Beginning {
        Beginning { model, entry, caller: None, business_key: None, data, as_form: false, deferred: false }
    }
}

/// A called instance, as its caller's mappings see it.
#[derive(Debug, Clone)]
pub struct Callee {
    pub instance: InstanceId,
    pub business_key: Option<Name>,
    pub vars: Arc<Vars>,
    /// It is a case that an exit criterion has ended.
    pub is_terminated: bool,
}

/// Something that looks for a catching event, outwards from where it happened.
#[derive(Debug, Clone, PartialEq)]
pub struct Raised {
    pub kind: RaisedKind,
    pub code: Option<Name>,
    pub message: Option<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RaisedKind {
    Error,
    /// A Java exception, which a model can catch by the name of its class.
    Exception,
    Escalation,
    /// Flowable's `terminateMultiInstance`, which the nearest loop catches.
    LoopEnd,
}

/// A signal on its way.
#[derive(Debug, Clone)]
pub struct Broadcast {
    pub name: Name,
    pub data: Vars,
    /// For the instances that it starts.
    pub business_key: Option<Name>,
    /// The only instance that may hear it.
    pub within: Option<InstanceId>,
    pub asynchronous: bool,
    pub is_from_outside: bool,
}

impl Broadcast {
    pub fn from_outside(name: Name, data: Vars) -> Broadcast {
        Broadcast { name, data, business_key: None, within: None, asynchronous: false, is_from_outside: true }
    }
}

/// One item of the agenda; `O` is the notation's own kind of operation.
#[derive(Debug, Clone)]
pub enum Work<O> {
    Own(O),
    Tell(InstanceId, Box<Notice>),
    Broadcast(Box<Broadcast>),
}

/// What an operation leaves to be done after it.
#[derive(Debug, Clone)]
pub struct Plan<O> {
    /// Done at once and in this order, as a real engine does by calling a method.
    pub next: SmallVec<[Work<O>; 2]>,
    /// Put on the agenda, where the dialect decides the order.
    pub later: SmallVec<[O; 2]>,
}

impl<O> Default for Plan<O> {
    fn default() -> Self {
        Plan { next: SmallVec::new(), later: SmallVec::new() }
    }
}

impl<O> Plan<O> {
    pub fn tell(&mut self, instance: InstanceId, notice: Notice) {
        self.next.push(Work::Tell(instance, Box::new(notice)));
    }
}
