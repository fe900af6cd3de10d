//! Faults of scopes, gateways and activities.

use crate::model::{Element, Gateway, Process, Scope, ScopeKind, Trigger};
use crate::read::Reader;
use runthrough_core::Dialect;

pub fn check(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let (node, element) = (process.node(index), reader.element(index));
    let is_there = match element.tag_name().name() {
        "complexGateway" => process.dialect == Dialect::Flowable,
        "adHocSubProcess" => process.dialect != Dialect::Camunda7,
        "transaction" => process.dialect != Dialect::Camunda8,
        _ => true,
    };
    // Camunda 7 passes over what it does not know, and misses it only when a flow leads there.
    if !is_there && (process.dialect == Dialect::Camunda8 || !node.incoming.is_empty() || !node.outgoing.is_empty()) {
        return reader.refuse(
            index,
            format!("{} cannot run this kind of element", process.dialect),
            "model it another way",
        );
    }
    match &node.element {
        Element::SubProcess(scope) => starts(reader, process, index, scope),
        Element::Gateway(Gateway::Exclusive) => exclusive_gateway(reader, process, index),
        Element::Gateway(Gateway::EventBased) => event_based_gateway(reader, process, index),
        _ => {}
    }
}

fn starts(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32, scope: &Scope) {
    let flowable = process.dialect == Dialect::Flowable;
    if scope.starts.is_empty() && !flowable && !matches!(scope.kind, ScopeKind::AdHoc(_)) {
        reader.refuse(index, "it has no start event", "add one");
    }
    if index != process.root() {
        if scope.starts.len() > 1 && !(flowable && matches!(scope.kind, ScopeKind::Event)) {
            reader.refuse(index, "a sub-process may have only one start event", "remove the others");
        }
        return;
    }
    let is_default = |start: &&u32| match process.node(**start).trigger() {
        Some(Trigger::Timer(_)) => process.dialect == Dialect::Camunda7,
        trigger => matches!(trigger, Some(Trigger::None)),
    };
    if let Some(second) = scope.starts.iter().filter(is_default).nth(1) {
        let kinds = if process.dialect == Dialect::Camunda7 {
            "without a trigger or with a timer"
        } else {
            "without a trigger"
        };
        reader.refuse(*second, format!("a process may have only one start event {kinds}"), "remove one of them");
    }
}

fn exclusive_gateway(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let node = process.node(index);
    let has_condition = |flow: &u32| process.flow(*flow).condition.is_some();
    let bare = node.outgoing.iter().filter(|flow| !has_condition(flow) && node.default != Some(**flow)).count();
    let (problem, remedy) = match (process.dialect, &node.outgoing[..]) {
        (Dialect::Camunda8, [_, _, ..]) if bare > 0 => {
            ("a flow that is not the default has no condition", "give it one")
        }
        (Dialect::Camunda8, _) => return,
        (_, []) => ("it has no outgoing flow", "add one"),
        (_, [only]) if has_condition(only) => ("its only outgoing flow has a condition", "remove it, or add a flow"),
        _ if node.default.as_ref().is_some_and(has_condition) => ("its default flow has a condition", "remove it"),
        (Dialect::Camunda7, [_, _, ..]) if bare > 1 || bare == 1 && reader.element(index).has_attribute("default") => {
            ("a flow that is not the default has no condition", "give it one, or make it the default")
        }
        _ => return,
    };
    reader.refuse(index, problem, remedy);
}

fn event_based_gateway(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let (node, camunda7) = (process.node(index), process.dialect == Dialect::Camunda7);
    if node.asynchronous.after && camunda7 {
        reader.refuse(index, "an event-based gateway cannot be asynchronous after", "remove asyncAfter");
    }
    for target in node.outgoing.iter().map(|flow| process.flow(*flow).target) {
        let event = process.node(target);
        if !matches!(&event.element, Element::Catch(trigger) if !matches!(trigger, Trigger::Link(_))) {
            let remedy = "lead only to message, signal, timer or conditional catch events";
            reader.refuse(index, format!("it leads to `{}`, for which it cannot wait", event.id), remedy);
        } else if event.incoming.len() > 1 && camunda7 {
            reader.refuse(
                target,
                "an event behind an event-based gateway has a second incoming flow",
                "remove that flow",
            );
        }
    }
}
