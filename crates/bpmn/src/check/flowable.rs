//! What only Flowable refuses to deploy.

use crate::model::Process;
use crate::read::{Reader, local_name};
use runthrough_runtime::{Reading, attribute, content};
use runthrough_source::xml::{self, Node as Xml};

pub fn file(reading: &mut Reading<'_>, definitions: Xml<'_, '_>) {
    let is_declared = |tag, reference| {
        xml::children(definitions, tag).any(|it| it.attribute("id").map(local_name) == Some(local_name(reference)))
    };
    for message in xml::children(definitions, "message") {
        if let Some(item) = attribute(message, "itemRef").filter(|item| !is_declared("itemDefinition", item)) {
            reading.refuse(message, format!("the file declares no item `{item}`"), "declare it, or remove itemRef");
        }
    }
    for process in xml::children(definitions, "process") {
        let documentation = xml::child(process, "documentation").and_then(content);
        let texts = [("id", process.attribute("id"), 255), ("name", process.attribute("name"), 255)];
        for (what, text, most) in texts.into_iter().chain([("documentation", documentation.as_deref(), 2000)]) {
            if text.is_some_and(|text| text.encode_utf16().count() > most) {
                reading.refuse(process, format!("its {what} is longer than {most} characters"), "shorten it");
            }
        }
    }
}

pub fn node(reader: &mut Reader<'_, '_, '_>, process: &Process, index: u32) {
    let element = reader.element(index);
    if process.node(index).is_event_sub_process() && !element.has_attribute("id") {
        let problem = "without an id, an event sub-process can keep Flowable from ever ending its scope";
        reader.reading.warn(element, problem, "give it an id");
    }
    let has_channel =
        ["channelKey", "systemChannel"].iter().any(|tag| reader.reading.extension(element, tag).is_some());
    if reader.reading.attribute(element, "type") == Some("send-event") && !has_channel {
        let problem = "Flowable 7.2 refuses a send-event task that names no channel";
        reader.reading.warn(element, problem, "add a channelKey or a systemChannel before you upgrade");
    }
    if let Some((problem, remedy)) = fault_of_task(reader.reading, element) {
        reader.refuse(index, problem, remedy);
    }
}

fn fault_of_task(reading: &Reading<'_>, task: Xml<'_, '_>) -> Option<(&'static str, &'static str)> {
    let kind = reading.attribute(task, "type");
    let has = |name| reading.extension(task, name).and_then(content).is_some();
    let is_spelled_key = |field: &Xml<'_, '_>| {
        matches!(field.attribute("name"), Some("decisionTableReferenceKey" | "decisionServiceReferenceKey"))
            && (attribute(*field, "stringValue").is_some() || xml::child(*field, "string").is_some())
    };
    Some(match (task.tag_name().name(), kind) {
        ("sendTask", None) if task.has_attribute("operationRef") => return None,
        ("sendTask", _)
            if !kind.is_some_and(|kind| ["mail", "camel"].iter().any(|it| kind.eq_ignore_ascii_case(it))) =>
        {
            ("Flowable's send task sends only mail, Camel or web service messages", "make it a service task")
        }
        ("serviceTask", Some(kind)) if kind.contains(char::is_uppercase) => {
            ("Flowable knows types only in lower case", "write the type so")
        }
        ("serviceTask", Some("dmn")) if !reading.extensions(task, "field").iter().any(is_spelled_key) => {
            ("its decision's key is no `string` field", "move the key there; it may still hold an expression")
        }
        ("serviceTask", Some("send-event")) if !has("eventType") => ("it names no event to send", "add an eventType"),

        _ => return None,
    })
}
