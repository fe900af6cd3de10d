//! What the two kinds of implementation have in common.

use runthrough_choreography::Signature;
use runthrough_core::{Exchange, Fault, FaultKind, InstanceId, Name, Time, Value};
use std::time::Instant;

/// One session of one instance of a participant, as the scenario's monitor numbers it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Session {
    pub within: InstanceId,
    pub instance: Option<Name>,
    pub number: u64,
}

/// An event of the scenario that its monitor accepts.
pub struct Accepted<'a> {
    pub event: &'a Exchange,
    pub signature: &'a Signature,
    pub session: Session,
    /// The messages of the model.
    pub all: &'a [&'a Signature],
}

/// The conversation and the ids that an implementation's message is taken to have.
#[derive(Debug, Clone)]
pub struct Origin {
    pub within: InstanceId,
    pub instance: Option<Name>,
    pub session: Option<Name>,
    pub channel: Option<Name>,
}

/// What an implementation really sent.
pub struct Sent {
    /// The message of the model that it is, or else a description of it.
    pub signature: Result<Signature, String>,
    pub content: Value,
    pub origin: Origin,
    /// The scenario's session that it belongs to, where that is certain.
    pub session: Option<Session>,
    /// The explicit session id that it carries itself.
    pub session_id: Option<Name>,
    /// Names it to its implementation, which awaits an answer to it.
    pub ticket: Option<usize>,
}

pub trait Implementation {
    /// The ids under which the implementation sees this event.
    fn origin(&self, accepted: &Accepted<'_>) -> Origin;

    fn deliver(&mut self, accepted: &Accepted<'_>) -> Result<(), Fault>;

    /// The scenario is about to wait for this message.
    fn expect(&mut self, accepted: &Accepted<'_>) -> Result<(), Fault>;

    /// The next message that it sends, if it does by then.
    fn next(&mut self, all: &[&Signature], until: Instant) -> Result<Option<Sent>, Fault>;

    /// The scenario has taken this message as part of this session, and may answer it.
    fn adopt(&mut self, ticket: usize, session: &Session);

    fn advance(&mut self, until: Time) -> Result<(), Fault>;

    /// How long to wait for a message that is due.
    fn deadline(&self, is_patient: bool) -> Instant;

    /// Whether it owes a reply that it needs nothing more for.
    fn is_busy(&self) -> bool;
}

pub fn deviation(message: String) -> Fault {
    Fault::new(FaultKind::Deviation, message)
}
