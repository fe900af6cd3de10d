//! One end of a choreography's message, as one participant sees it.

use crate::{Name, NodeKind, Outline, Value};
use std::fmt;

/// The key in a start's data that says whether a conversation evaluates variables and guards.
pub const EVALUATE_STATE: &str = "evaluate_state";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub enum Direction {
    #[default]
    Send,
    Receive,
}

/// What is `None` is left open: any message of the model fits it.
#[derive(Debug, Clone, PartialEq, Hash, Default)]
pub struct Exchange {
    pub direction: Direction,
    /// Who sends or receives.
    pub participant: Name,
    /// Tells participants of one type apart; each has a monitor of its own.
    pub instance: Option<Name>,
    /// The participant at the other end.
    pub peer: Option<Name>,
    pub operation: Name,
    /// `{namespace}local`, or a bare name.
    pub message_type: Option<Name>,
    pub response: Option<bool>,
    pub fault: Option<Name>,
    /// XML, or plain values; null if the scenario gives none.
    pub content: Value,
    pub session: Option<Name>,
    pub channel: Option<Name>,
}

impl fmt::Display for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, towards) = match self.direction {
            Direction::Send => ("sends", "to"),
            Direction::Receive => ("receives", "from"),
        };
        f.write_str(&self.participant)?;
        self.instance.iter().try_for_each(|instance| write!(f, "#{instance}"))?;
        write!(f, " {verb} {}", self.operation)?;
        self.message_type.iter().try_for_each(|name| write!(f, "({})", local_part(name)))?;
        self.fault.iter().try_for_each(|fault| write!(f, " fault {}", local_part(fault)))?;
        self.peer.iter().try_for_each(|peer| write!(f, " {towards} {peer}"))
    }
}

/// The namespace and the local part of `{namespace}local`.
pub fn expanded_name(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('{')?.split_once('}')
}

/// A name without its `{namespace}` or `prefix:`. A label such as `Step 1: order` has neither.
pub fn local_part(name: &str) -> &str {
    match expanded_name(name) {
        Some((_, local)) => local,
        None if name.contains(char::is_whitespace) => name,
        None => name.rsplit_once(':').map_or(name, |(_, local)| local),
    }
}

impl Outline {
    /// The index of the participant of this name, or else of the only one with this local part.
    pub fn participant(&self, name: &str) -> Option<u32> {
        let all = || (0..).zip(&self.nodes).filter(|(_, node)| node.kind == NodeKind::Participant);
        let exact = all().find(|(_, node)| node.id == name);
        let mut alike = all().filter(|(_, node)| local_part(&node.id) == local_part(name));
        exact.or_else(|| alike.next().filter(|_| alike.next().is_none())).map(|(index, _)| index)
    }
}
