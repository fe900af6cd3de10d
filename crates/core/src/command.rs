//! The things that can be done to an engine.

use crate::{Exchange, InstanceId, ModelId, Name, NodeId, Period, ScopeId, Time, Value, Vars, WaitId};

#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// Who acts: the initiator of a start. An answer to a user task claims it first.
    pub actor: Option<Name>,
    pub data: Vars,
    /// The data is submitted as a form, so that its fields' defaults, types and constraints apply.
    pub as_form: bool,
    pub verb: Verb,
}

impl Command {
    pub const fn with(verb: Verb, data: Vars) -> Command {
        Command { actor: None, data, as_form: false, verb }
    }
}

impl From<Verb> for Command {
    fn from(verb: Verb) -> Command {
        Command::with(verb, Vars::new())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verb {
    Start {
        model: ModelId,
        entry: Entry,
        business_key: Option<Name>,
    },
    /// Takes up an [`Offer`](crate::Offer).
    Answer(WaitId, Answer),
    /// Leaves it to the engine to find the receivers.
    Deliver(Delivery),
    /// Evaluates a decision; the outcome holds its result.
    Decide(ModelId),
    /// Sets the data as variables, each where this scope sees it, else on the instance.
    Set(ScopeId),
    /// Runs jobs and overdue timers until none is left. A live engine is polled instead.
    Settle,
    /// Moves the clock, firing in order what falls due and settling after each. Giving it again
    /// after a pause carries on where it stopped.
    AdvanceTo(Time),
    /// Asks a state machine to take its shortest timeout of at most so many seconds, if it has one.
    /// The clock stays, so that two such commands do not add up.
    TimeOut(InstanceId, u64),
    /// Finishes the transaction that a pause interrupted; `skip` leaves out the activity's logic.
    Resume {
        skip: bool,
    },
}

/// Where a new instance begins.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub enum Entry {
    #[default]
    Default,
    /// At this start event, as if its timer had fired.
    Event(NodeId),
    /// Just before these activities.
    Before(Vec<NodeId>),
    /// A state machine's usual start, where the data names the actors that a scenario will play.
    /// Those that the model has no way to create are added.
    Cast,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// The plain way to take an offer up: complete the task, fire the timer, run the job, deliver
    /// the message to this one subscription, activate the item.
    Complete,
    Claim,
    /// A worker gives up, with no retries left.
    Fail {
        reason: Name,
    },
    Throw {
        code: Name,
        reason: Option<Name>,
    },
    Escalate {
        code: Name,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Delivery {
    Message {
        name: Name,
        /// The root instance that is to receive it, itself or in an instance that it called;
        /// `None` asks for a message start event.
        to: Option<InstanceId>,
        business_key: Option<Name>,
        correlation_key: Option<Name>,
        /// How long Camunda 8 keeps it for a later receiver.
        ttl: Option<Period>,
    },
    /// Goes to all instances and start events that wait for it.
    Signal { name: Name },
    /// An event of Flowable's registry; the data is its payload.
    Event { key: Name },
    /// One end of a message, for the monitors of a started choreography.
    Exchange { within: InstanceId, event: Box<Exchange> },
    /// No more messages follow in this choreography. The outcome lists what was left open, as texts.
    Silence { within: InstanceId },
    /// A state machine's action, performed as the command's actor by a user with these properties.
    Action { to: InstanceId, name: Name, user: Vars, response: Option<Value> },
}
