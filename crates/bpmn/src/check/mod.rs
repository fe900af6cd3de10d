//! Why a real engine would not deploy a model whose elements could each be read.

mod camunda7;
mod camunda8;
mod events;
mod flowable;
mod flows;
mod nodes;

use crate::model::Process;
use crate::read::{NAMESPACE, Reader};
use runthrough_core::Dialect;
use runthrough_runtime::Reading;
use runthrough_source::xml::Node as Xml;
use runthrough_source::{did_you_mean, nearest};
use rustc_hash::FxHashSet;

/// What the schema allows in a process or sub-process beside flow nodes and sequence flows.
const BYSTANDERS: [&str; 33] = [
    "association",
    "auditing",
    "categoryValueRef",
    "completionCondition",
    "correlationSubscription",
    "dataInputAssociation",
    "dataObject",
    "dataObjectReference",
    "dataOutputAssociation",
    "dataStoreReference",
    "documentation",
    "extensionElements",
    "group",
    "humanPerformer",
    "incoming",
    "ioBinding",
    "ioSpecification",
    "laneSet",
    "monitoring",
    "multiInstanceLoopCharacteristics",
    "outgoing",
    "performer",
    "potentialOwner",
    "property",
    "resourceRole",
    "standardLoopCharacteristics",
    "supportedInterfaceRef",
    "supports",
    "textAnnotation",
    "callChoreography",
    "choreographyTask",
    "implicitThrowEvent",
    "subChoreography",
];

pub fn process(reader: &mut Reader<'_, '_, '_>, process: &Process) {
    for index in 0..=process.root() {
        nodes::check(reader, process, index);
        events::check(reader, process, index);
        match process.dialect {
            Dialect::Camunda7 => camunda7::node(reader, process, index),
            Dialect::Flowable => flowable::node(reader, process, index),
            Dialect::Camunda8 => camunda8::node(reader, process, index),
        }
    }
    for index in 0..process.flows.len() {
        flows::check(reader, process, index);
    }
}

/// What stands around the processes.
pub fn file(reading: &mut Reading<'_>, definitions: Xml<'_, '_>) {
    identifiers(reading, definitions);
    match reading.dialect {
        Dialect::Camunda7 => camunda7::file(reading, definitions),
        Dialect::Flowable => flowable::file(reading, definitions),
        Dialect::Camunda8 => {}
    }
}

/// The schema wants every id once.
fn identifiers(reading: &mut Reading<'_>, definitions: Xml<'_, '_>) {
    let mut seen = FxHashSet::default();
    for element in definitions.descendants().filter(|element| element.tag_name().namespace() == Some(NAMESPACE)) {
        let is_extension = || element.ancestors().any(|ancestor| ancestor.has_tag_name("extensionElements"));
        if element.attribute("id").is_some_and(|id| !seen.insert(id)) && !is_extension() {
            reading.refuse(element, "another element has the same id", "give each element its own id");
        }
    }
}

/// A child of a scope that is neither a flow node nor a flow.
pub fn foreign_element(reading: &mut Reading<'_>, element: Xml<'_, '_>) {
    let tag = element.tag_name().name();
    if !BYSTANDERS.contains(&tag) {
        let known =
            ["userTask", "serviceTask", "sequenceFlow", "startEvent", "endEvent", "exclusiveGateway", "subProcess"];
        let remedy = nearest(tag, known).map_or("remove it".to_owned(), did_you_mean);
        reading.refuse(element, format!("BPMN has no element `{tag}` in a process"), remedy);
    }
}
