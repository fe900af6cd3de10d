//! Events in places where they may not stand, and events that would take the same trigger.

use crate::model::{Element, Node, Process, ScopeKind, Throw, Trigger};
use crate::read::Reader;
use runthrough_core::Dialect;

pub fn check(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let node = process.node(index);
    if let Some((problem, remedy)) = misplaced(process, node) {
        reader.refuse(index, problem, remedy);
    }
    for event in &node.boundaries {
        if let Some(problem) = wrong_host(process, node, process.node(*event)) {
            reader.refuse(*event, problem, "attach it elsewhere, or choose another kind of event");
        }
    }
    rivals(reader, process, index);
}

fn is_transaction(node: &Node) -> bool {
    node.scope().is_some_and(|scope| matches!(scope.kind, ScopeKind::Transaction))
}

fn misplaced(process: &Process, node: &Node) -> Option<(&'static str, &'static str)> {
    const OTHER_KIND: &str = "choose another kind of event";
    let (scope, flowable) = (process.node(node.parent), process.dialect == Dialect::Flowable);
    Some(match &node.element {
        Element::Start(start) if scope.is_event_sub_process() => match &start.trigger {
            Trigger::None if flowable => return None,
            Trigger::None | Trigger::Cancel | Trigger::Link(_) => {
                ("this cannot start an event sub-process", OTHER_KIND)
            }
            Trigger::Compensation if flowable => ("Flowable has no compensation event sub-process", OTHER_KIND),
            Trigger::Compensation if scope.parent == process.root() => {
                ("a compensation event sub-process must stand in a sub-process", "move it into one")
            }
            Trigger::Error(_) if !start.interrupting => ("an error start event must interrupt", "make it interrupting"),
            _ => return None,
        },
        Element::Start(start) if node.parent != process.root() && !matches!(start.trigger, Trigger::None) => {
            ("the start event of a sub-process cannot have a trigger", "remove it, or make this an event sub-process")
        }
        Element::Start(start) => match &start.trigger {
            Trigger::Message { name, .. } if name.literal().is_none() && process.dialect == Dialect::Camunda7 => {
                ("the name of a message that starts a process cannot be an expression", "spell the name out")
            }
            Trigger::Condition(_) if flowable => ("Flowable has no conditional start of a process", OTHER_KIND),
            Trigger::Error(_) | Trigger::Escalation(_) | Trigger::Compensation | Trigger::Link(_)
                if process.dialect != Dialect::Camunda7 =>
            {
                ("this cannot start a process", OTHER_KIND)
            }
            _ => return None,
        },
        Element::Catch(Trigger::None) | Element::Boundary { trigger: Trigger::None, .. } => {
            ("the event waits for nothing", "give it an event definition")
        }
        Element::Catch(Trigger::Error(_) | Trigger::Escalation(_) | Trigger::Compensation) => {
            ("an intermediate event cannot catch this", "use a boundary event")
        }
        Element::Catch(Trigger::Link(_)) if flowable => ("Flowable has no link events", "draw a sequence flow"),
        Element::Boundary { trigger: Trigger::Link(_), .. } => ("a boundary event cannot catch a link", OTHER_KIND),
        Element::Throw { result: Throw::Cancel, .. } if !is_transaction(scope) => {
            ("a cancel end event must stand in a transaction", OTHER_KIND)
        }
        Element::Throw { result: Throw::Compensation(Some(activity)), .. } if !flowable => {
            let home = process.node(*activity).parent;
            if home == node.parent || scope.is_event_sub_process() && home == scope.parent {
                return None;
            }
            ("the activity to compensate is in another scope", "name an activity of the event's own scope")
        }
        _ => return None,
    })
}

fn wrong_host(process: &Process, host: &Node, event: &Node) -> Option<&'static str> {
    let escalates = matches!(host.element, Element::SubProcess(_) | Element::Call(_) | Element::User(_));
    match event.trigger()? {
        Trigger::Cancel if !is_transaction(host) => Some("a cancel boundary event must be attached to a transaction"),
        Trigger::Escalation(_) if !escalates && process.dialect != Dialect::Flowable => {
            Some("an escalation boundary event must be attached to a sub-process, a call activity or a user task")
        }
        _ => None,
    }
}

/// The events that listen while a node is active must be told apart by their triggers.
fn rivals(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let node = process.node(index);
    let inner = node.scope().map(|scope| &scope.event_starts[..]).unwrap_or_default();
    let starts = if index == process.root() { &process.top().starts[..] } else { &[] };
    let raced = node.outgoing.iter().map(|flow| process.flow(*flow).target);
    let raced = raced.filter(|_| node.is_gateway(crate::model::Gateway::EventBased));
    let own = matches!(node.element, Element::Receive(_)).then_some(index);
    let listening: Vec<u32> =
        own.into_iter().chain(node.boundaries.iter().chain(inner).copied()).chain(raced).collect();
    for group in [&listening[..], starts] {
        for (position, event) in group.iter().enumerate() {
            let clash = group[..position].iter().find_map(|other| Some((clash(process, node, *other, *event)?, other)));
            if let Some((what, other)) = clash {
                let problem = format!("it and `{}` both catch {what}", process.node(*other).id);
                reader.refuse(*event, problem, "remove one of them, or change what it catches");
            }
        }
    }
}

fn clash(process: &Process, host: &Node, first: u32, second: u32) -> Option<String> {
    let (first, second) = (process.node(first), process.node(second));
    let same_place = std::mem::discriminant(&first.element) == std::mem::discriminant(&second.element);
    let starts_process = matches!(first.element, Element::Start(_)) && first.parent == process.root();
    // Camunda 7 puts the boundary events of a loop on a scope of their own, but for the one that compensates.
    if !same_place && host.repetition.is_some() && !matches!(first.trigger()?, Trigger::Compensation) {
        return None;
    }
    let flowable = process.dialect == Dialect::Flowable;
    let is_checked = !flowable || matches!(first.element, Element::Boundary { .. }) && same_place || starts_process;
    match (first.trigger()?, second.trigger()?) {
        (Trigger::Message { name: one, .. }, Trigger::Message { name: other, .. }) if is_checked => {
            (one.source == other.source).then(|| format!("the message `{}`", one.source))
        }
        (Trigger::Compensation, Trigger::Compensation) => Some("compensation".to_owned()),
        (Trigger::Cancel, Trigger::Cancel) => Some("the cancellation".to_owned()),
        _ if flowable => None,
        (Trigger::Signal { name: one, .. }, Trigger::Signal { name: other, .. }) => {
            (one.source == other.source).then(|| format!("the signal `{}`", one.source))
        }
        (Trigger::Condition(one), Trigger::Condition(other)) if starts_process => {
            let (one, other) = (one.expression.as_ref()?, other.expression.as_ref()?);
            (one.source == other.source).then(|| format!("the condition `{}`", one.source))
        }
        (Trigger::Error(one), Trigger::Error(other)) if same_place && process.dialect == Dialect::Camunda8 => {
            (one.code == other.code).then(|| "the same error".to_owned())
        }
        (Trigger::Escalation(one), Trigger::Escalation(other)) if same_place => {
            let any = process.dialect == Dialect::Camunda7 && (one.code.is_none() || other.code.is_none());
            (any || one.code == other.code).then(|| "the same escalation".to_owned())
        }
        _ => None,
    }
}
