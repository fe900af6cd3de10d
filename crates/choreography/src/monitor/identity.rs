//! The keys by which a message finds its session.

use crate::message::{Message, Usage};
use crate::xpath::{Content, Datum};
use runthrough_core::{Exchange, Fault, FaultKind, Name, format_name};
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// The one session of events that name none.
    Implicit,
    Session(Name),
    Channel(Name),
    /// Tokens and their values. Equal tokens on different channels lead to the same session.
    Tokens(Vec<(Name, Name)>),
}

impl Key {
    /// Whether the two differ in their values at most.
    pub fn is_like(&self, other: &Key) -> bool {
        match (self, other) {
            (Key::Tokens(own), Key::Tokens(other)) => {
                own.iter().map(|pair| &pair.0).eq(other.iter().map(|pair| &pair.0))
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Implicit => f.write_str("no identity"),
            Key::Session(id) => write!(f, "the id {id}"),
            Key::Channel(id) => write!(f, "the channel {id}"),
            Key::Tokens(tokens) => {
                let pairs: Vec<_> = tokens.iter().map(|(name, value)| format_name!("{name} = {value}")).collect();
                f.write_str(&pairs.join(", "))
            }
        }
    }
}

/// In the order in which they are looked up.
pub type Keys = Vec<(Usage, Key)>;

/// The event's keys if it is this message, or why its content cannot be that message's.
/// `content` keeps the parsed content from one message to the next.
pub fn keys(message: &Message, event: &Exchange, content: &mut Option<Content>) -> Result<Result<Keys, String>, Fault> {
    let session = event.session.iter().map(|id| (Usage::Association, Key::Session(id.clone())));
    let mut keys: Keys =
        session.chain(event.channel.iter().map(|id| (Usage::Primary, Key::Channel(id.clone())))).collect();
    let needed = message.identities.iter().find(|identity| identity.usage != Usage::Derived);
    if !keys.is_empty() || message.identities.is_empty() || (needed.is_none() && event.content.is_null()) {
        return Ok(Ok(keys));
    }
    let (token, query) = &needed.unwrap_or(&message.identities[0]).tokens[0];
    if event.content.is_null() {
        let message = format!("the message has no content, but the model finds its {token} there, at {}", query.text);
        return Err(
            Fault::new(FaultKind::Misuse, message).remedy("give the event a value or a file, or name its session")
        );
    }
    let unreadable =
        |problem: String| Fault::new(FaultKind::Misuse, format!("cannot find the message's identity: {problem}"));
    // Plain values take the name of their root from the message's type.
    let content = match content.take().filter(|content| content.has_namespaces) {
        Some(parsed) => content.insert(parsed),
        None => content.insert(
            Datum::new(&event.content, message.signature.message_type.as_deref()).content().map_err(unreadable)?,
        ),
    };
    let mut missing = None;
    for identity in &message.identities {
        let mut tokens = Vec::new();
        for (token, query) in &identity.tokens {
            match query.locate(content).map_err(unreadable)? {
                Some(value) => tokens.push((token.clone(), value)),
                None if identity.usage == Usage::Primary => return Ok(Err(lacks(token, &query.text))),
                None => missing = Some(lacks(token, &query.text)),
            }
        }
        if tokens.len() == identity.tokens.len() {
            keys.push((identity.usage, Key::Tokens(tokens)));
        }
    }
    let is_named = needed.is_none() || keys.iter().any(|(usage, _)| *usage != Usage::Derived);
    Ok(missing.filter(|_| !is_named).map_or(Ok(keys), Err))
}

fn lacks(token: &str, query: &str) -> String {
    format!("its content has no {token} at {query}")
}
