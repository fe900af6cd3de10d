//! A model's messages, and which of them an event may mean.

use crate::model::{Choreography, MessageIx, Notation, ParticipantIx, VariableIx};
use crate::xpath::Query;
use runthrough_core::{Direction, Exchange, Name, local_part};
use std::sync::Arc;

/// What a message looks like from outside.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Signature {
    pub from: Name,
    pub to: Name,
    pub operation: Name,
    /// Where the model has no operations: the task's and the message's other names.
    pub aliases: Vec<Name>,
    pub message_type: Option<Name>,
    /// The type is that of an element, which is the root of the content.
    pub names_root: bool,
    /// `None` where the model does not say.
    pub response: Option<bool>,
    pub fault: Option<Name>,
}

impl Signature {
    /// The event of sending or of receiving this message.
    pub fn event(&self, direction: Direction) -> Exchange {
        let (participant, peer) = match direction {
            Direction::Send => (&self.from, &self.to),
            Direction::Receive => (&self.to, &self.from),
        };
        Exchange {
            direction,
            participant: participant.clone(),
            peer: Some(peer.clone()),
            operation: self.operation.clone(),
            message_type: self.message_type.clone(),
            response: self.response,
            fault: self.fault.clone(),
            ..Exchange::default()
        }
    }

    pub fn is_named(&self, operation: &str) -> bool {
        self.operation == operation || self.aliases.iter().any(|alias| alias == operation)
    }

    /// Whether the two differ at most in their other names.
    pub fn looks_like(&self, other: &Signature) -> bool {
        self.event(Direction::Send) == other.event(Direction::Send)
    }

    /// Whether this is a response to that request.
    pub fn answers(&self, request: &Signature) -> bool {
        (self.response, request.response) == (Some(true), Some(false))
            && (&self.from, &self.to, &self.operation) == (&request.to, &request.from, &request.operation)
    }

    fn type_is(&self, local: &str) -> bool {
        self.message_type.as_deref().is_some_and(|name| local_part(name) == local)
    }
}

#[derive(Debug, Default)]
pub struct Message {
    pub signature: Signature,
    pub from: ParticipantIx,
    pub to: ParticipantIx,
    pub identities: Vec<Identity>,
    pub send_variable: Option<VariableIx>,
    pub receive_variable: Option<VariableIx>,
    pub node: u32,
    /// The first message that looks the same from outside.
    pub class: MessageIx,
}

impl Message {
    pub fn end(&self, direction: Direction) -> ParticipantIx {
        match direction {
            Direction::Send => self.from,
            Direction::Receive => self.to,
        }
    }

    pub fn involves(&self, participant: ParticipantIx) -> bool {
        self.from == participant || self.to == participant
    }

    /// Such as `send book(Booking) to Shop`.
    pub fn action(&self, direction: Direction) -> String {
        action(&self.signature.event(direction))
    }
}

/// The event as something to do, such as `send book(Booking) to Shop`.
pub fn action(event: &Exchange) -> String {
    let (verb, towards) = match event.direction {
        Direction::Send => ("send", "to"),
        Direction::Receive => ("receive", "from"),
    };
    let mut text = format!("{verb} {}", event.operation);
    text.extend(event.message_type.iter().map(|name| format!("({})", local_part(name))));
    text.extend(event.fault.iter().map(|fault| format!(" fault {}", local_part(fault))));
    text.extend(event.peer.iter().map(|peer| format!(" {towards} {peer}")));
    text
}

/// Tokens whose values, found in a message, name its session.
#[derive(Debug, Clone)]
pub struct Identity {
    pub usage: Usage,
    /// Sorted by name.
    pub tokens: Vec<(Name, Arc<Query>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// Names the channel instance.
    Primary,
    Alternate,
    /// Ties a new channel instance to a session.
    Association,
    /// Announces a key that later messages use.
    Derived,
}

/// Of the messages with the event's operation and direction, those that fit the rest of it.
/// `root` is the local name of the content's root element.
pub fn fitting(
    model: &Choreography,
    named: &[MessageIx],
    event: &Exchange,
    peer: Option<ParticipantIx>,
    root: Option<&str>,
) -> Vec<MessageIx> {
    let signature = |message: &MessageIx| &model.messages[*message].signature;
    // An event without a type has that of its content, if the model knows that one.
    let root = root.filter(|_| event.message_type.is_none());
    let typed_by_root = root.filter(|root| named.iter().any(|message| signature(message).type_is(root)));
    let told_apart = event.message_type.is_some()
        || typed_by_root.is_some()
        || named.iter().all(|message| signature(message).fault.is_some());
    let fits = |index: &MessageIx| {
        let (message, signature) = (&model.messages[*index], signature(index));
        let other_end = if event.direction == Direction::Send { message.to } else { message.from };
        let type_fits = match (&event.message_type, &signature.message_type) {
            (Some(given), Some(declared)) => same_type(given, declared),
            _ => match typed_by_root {
                Some(root) => signature.type_is(root),
                None => root.is_none() || !signature.names_root,
            },
        };
        let fault_fits = match (&event.fault, &signature.fault) {
            (Some(given), Some(declared)) => local_part(given) == local_part(declared),
            (None, Some(_)) => model.notation == Notation::Cdl && told_apart,
            (Some(given), None) => signature.aliases.iter().any(|alias| alias == local_part(given)),
            (None, None) => true,
        };
        type_fits
            && fault_fits
            && peer.is_none_or(|peer| peer == other_end)
            && event.response.zip(signature.response).is_none_or(|(given, declared)| given == declared)
    };
    named.iter().copied().filter(fits).collect()
}

/// Namespaces count where both sides have one.
fn same_type(given: &str, declared: &str) -> bool {
    match given.starts_with('{') && declared.starts_with('{') {
        true => given == declared,
        false => local_part(given) == local_part(declared),
    }
}
