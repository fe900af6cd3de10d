//! What only Camunda 8 refuses to deploy.

use crate::model::{Element, Gateway, Node, Process, Trigger, Work};
use crate::read::Reader;
use runthrough_runtime::{attribute, content};
use runthrough_source::xml::{self, Node as Xml};

pub fn node(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let (node, element) = (process.node(index), reader.element(index));
    let starts_process = matches!(node.element, Element::Start(_)) && node.parent == process.root();
    if let Some((problem, remedy)) = fault(node, element).filter(|_| !starts_process) {
        reader.refuse(index, problem, remedy);
    }
    let repetition = xml::child(element, "multiInstanceLoopCharacteristics");
    let Some(settings) = repetition.and_then(|it| reader.reading.extension(it, "loopCharacteristics")) else { return };
    if attribute(settings, "outputCollection").is_some() != attribute(settings, "outputElement").is_some() {
        reader.refuse(index, "its loop has only one of outputCollection and outputElement", "give both or neither");
    }
    if attribute(settings, "inputCollection").is_some_and(|text| !text.trim_start().starts_with('=')) {
        reader.refuse(index, "its inputCollection is no FEEL expression", "begin it with =");
    }
}

fn fault(node: &Node, element: Xml<'_, '_>) -> Option<(&'static str, &'static str)> {
    let cycle = xml::child(element, "timerEventDefinition").and_then(|timer| content(xml::child(timer, "timeCycle")?));
    let lacks_result = node
        .service()
        .is_some_and(|it| matches!(it.work, Work::Script { .. } | Work::Decision(_)) && it.result.is_none());
    Some(match node.trigger() {
        Some(Trigger::Message { correlation_key: None, .. }) => ("its message has no correlation key", "give it one"),
        Some(Trigger::Timer(_)) if cycle.is_some() && node.interrupts() => {
            ("only a timer that starts a process or does not interrupt may have a cycle", "use a duration or a date")
        }
        _ if lacks_result => ("it has no result variable", "name one"),
        _ if node.is_gateway(Gateway::EventBased) && node.outgoing.len() < 2 => {
            ("it has fewer than two outgoing flows", "add an event, or remove the gateway")
        }
        _ => return None,
    })
}
