//! Which element of a process stands for which message.

use runthrough_choreography::Signature;
use runthrough_core::{Name, Node, NodeKind, Trigger, local_part};

/// Names are compared without case, spaces or punctuation, so that the label `Check credit` is `checkCredit`.
fn squeezed(name: &str) -> String {
    local_part(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The names that a process may know a message by, the most telling first. A fault's operation would mean its plain response.
pub(super) fn names_of(signature: &Signature) -> impl Iterator<Item = &Name> {
    let operation = Some(&signature.operation).filter(|_| signature.fault.is_none());
    signature.fault.iter().chain(&signature.message_type).chain(operation).chain(&signature.aliases)
}

/// How well the node's message name, id or label names the message; lower is better.
pub(super) fn likeness(node: &Node, signature: &Signature) -> Option<(usize, usize)> {
    let message = match &node.trigger {
        Some(Trigger::Message(name)) => name.as_ref(),
        _ => None,
    };
    let mut own = message.into_iter().chain([&node.id]).chain(&node.label).map(|name| squeezed(name)).enumerate();
    own.find_map(|(rank, own)| Some((rank, names_of(signature).position(|name| squeezed(name) == own)?)))
}

pub(super) fn catches(node: &Node) -> bool {
    use NodeKind::{BoundaryEvent, CatchEvent, ReceiveTask, StartEvent};
    node.kind == ReceiveTask
        || matches!((node.kind, &node.trigger), (StartEvent | CatchEvent | BoundaryEvent, Some(Trigger::Message(_))))
}
