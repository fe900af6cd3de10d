//! What only Camunda 7 refuses to deploy.

use crate::model::{Element, Process};
use crate::read::{NAMESPACE, Reader};
use runthrough_runtime::{Reading, attribute, content, is_set};
use runthrough_source::xml::{self, Node as Xml, SCHEMA_INSTANCE};
use rustc_hash::FxHashSet;

pub fn file(reading: &mut Reading<'_>, definitions: Xml<'_, '_>) {
    for import in xml::children(definitions, "import") {
        reading.refuse(import, "Camunda 7 cannot import anything", "remove the import");
    }
    let ids: FxHashSet<_> = definitions.descendants().filter_map(|element| element.attribute("id")).collect();
    let mut must_name = |element: Xml<'_, '_>, name| {
        let id = element.attribute(name).unwrap_or_default();
        if !ids.contains(id) {
            reading.refuse(
                element,
                format!("its {name} `{id}` is no element of the file"),
                "remove it, or mend the id",
            );
        }
    };
    let planes = xml::children(definitions, "BPMNDiagram").filter_map(|diagram| xml::child(diagram, "BPMNPlane"));
    for drawn in planes.flat_map(xml::elements).filter(|it| matches!(it.tag_name().name(), "BPMNShape" | "BPMNEdge")) {
        must_name(drawn, "bpmnElement");
    }
    let executable = xml::children(definitions, "process").filter(|process| is_set(*process, "isExecutable"));
    let content: Vec<_> = executable.flat_map(|process| process.descendants()).collect();
    for association in content.iter().filter(|element| element.has_tag_name((NAMESPACE, "association"))) {
        must_name(*association, "sourceRef");
        must_name(*association, "targetRef");
    }
    for condition in content.iter().filter(|it| matches!(it.tag_name().name(), "conditionExpression" | "condition")) {
        if condition.attribute((SCHEMA_INSTANCE, "type")).is_some_and(|kind| !kind.ends_with("tFormalExpression")) {
            reading.refuse(*condition, "its condition's xsi:type is not tFormalExpression", "change the type");
        }
    }
}

pub fn node(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let element = reader.element(index);
    extensions(reader, process, index);
    versions(reader.reading, element);
    if reader.reading.attribute(element, "class").or(reader.reading.attribute(element, "delegateExpression")).is_some()
    {
        reader.reading.extensions(element, "field").into_iter().for_each(|it| field(reader.reading, it));
    }
    let listeners = ["executionListener", "taskListener"].map(|tag| reader.reading.extensions(element, tag)).concat();
    for listener in
        listeners.into_iter().filter(|it| it.has_attribute("class") || it.has_attribute("delegateExpression"))
    {
        xml::children(listener, "field").for_each(|it| field(reader.reading, it));
    }
    let is_days = |text: &str| {
        text.strip_prefix('P').and_then(|rest| rest.strip_suffix('D')).unwrap_or(text).parse::<u32>().is_ok()
    };
    if let Some(text) = reader.reading.attribute(element, "historyTimeToLive").filter(|text| !is_days(text)) {
        reader.refuse(index, format!("its historyTimeToLive `{text}` is no number of days"), "write 30 or P30D");
    }
    let cardinality =
        xml::child(element, "multiInstanceLoopCharacteristics").and_then(|it| xml::child(it, "loopCardinality"));
    if cardinality.is_some_and(|cardinality| content(cardinality).is_none()) {
        reader.refuse(index, "its loopCardinality is empty", "fill it in, or remove it");
    }
    if element.attribute("scriptFormat") == Some("") {
        reader.refuse(index, "its scriptFormat is empty", "name the script's language");
    }
}

/// A suite has one version of each model, so a binding only needs to be complete.
fn versions(reading: &mut Reading<'_>, element: Xml<'_, '_>) {
    let callee = match element.tag_name().name() {
        "callActivity" if element.has_attribute("calledElement") => "calledElement",
        "callActivity" => "case",
        "businessRuleTask" if reading.attribute(element, "decisionRef").is_some() => "decisionRef",
        _ => return,
    };
    let needed = match reading.attribute(element, &format!("{callee}Binding")) {
        Some("version") => format!("{callee}Version"),
        Some("versionTag") => format!("{callee}VersionTag"),
        _ => return,
    };
    if reading.attribute(element, &needed).is_none() {
        reading.refuse(element, format!("its binding needs the attribute {needed}"), "add it, or bind to the latest");
    }
}

/// An injected field needs one value.
fn field(reading: &mut Reading<'_>, field: Xml<'_, '_>) {
    let is_twice = |(name, tag)| field.has_attribute(name) && xml::child(field, tag).is_some();
    let inline = field.attribute("stringValue").filter(|text| !text.is_empty()).or(attribute(field, "expression"));
    let name = field.attribute("name").unwrap_or_default();
    if [("stringValue", "string"), ("expression", "expression")].into_iter().any(is_twice) {
        reading.refuse(field, format!("its field `{name}` has two values"), "keep the attribute or the element");
    } else if inline.is_none() && xml::elements(field).find_map(content).is_none() {
        reading.refuse(field, format!("its field `{name}` has no value"), "give it one, or remove it");
    }
}

fn extensions(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let (node, element) = (process.node(index), reader.element(index));
    let holders = [element].into_iter().chain(xml::child(element, "messageEventDefinition"));
    for (holder, name) in holders.flat_map(|holder| ["jobPriority", "taskPriority"].map(|name| (holder, name))) {
        let is_wrong = |text: &&str| text.parse::<i32>().is_err() && !text.starts_with("${") && !text.starts_with("#{");
        if let Some(text) = reader.reading.attribute(holder, name).filter(is_wrong) {
            reader.refuse(index, format!("its {name} `{text}` is not a number"), "give a number or an expression");
        }
    }
    if reader.reading.extension(element, "inputOutput").is_none() || index == process.root() {
        return;
    }
    let takes_none = matches!(node.element, Element::Start(_) | Element::Boundary { .. } | Element::Gateway(_));
    if takes_none || node.is_event_sub_process() {
        reader.refuse(index, "this kind of element cannot have input or output parameters", "move them to an activity");
    } else if !node.outputs.is_empty() && (node.is_end() || node.repetition.is_some()) {
        let remedy = "set the variables in a listener";
        reader.refuse(index, "an end event or a multi-instance activity cannot have output parameters", remedy);
    }
}
