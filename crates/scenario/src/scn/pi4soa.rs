//! pi4soa's scenarios, in Eclipse XMI. Only its guide describes the kinds other than messages, so their likely spellings
//! are all accepted.

use super::{Content, Dialect, Document, Event, Read, any_attribute};
use crate::Place;
use runthrough_core::{Direction, Exchange, Name};
use runthrough_source::xmi::{self, References};
use runthrough_source::xml::Node;
use rustc_hash::FxHashMap;

const KINDS: &[&str] = &["MessageEvent", "EventGroup", "Import", "TimeElapsedEvent", "AssertState", "RecordState"];
const EVENTS: &[&str] = &["scenarioObjects", "events"];

pub(super) struct Pi4soa<'a> {
    document: &'a Document<'a>,
    references: References<'a>,
    participants: FxHashMap<Node<'a, 'a>, Place>,
}

impl<'a> Pi4soa<'a> {
    pub fn new(document: &'a Document<'a>, root: Node<'a, 'a>) -> Read<Pi4soa<'a>> {
        let references = References::new(document.file, root);
        let named = |name: &'static str| root.descendants().filter(move |node| node.tag_name().name() == name);
        for link in named("messageLinks") {
            references.one(link, "source", EVENTS)?;
            references.one(link, "target", EVENTS)?;
        }
        let participants = named("participants").map(|node| (node, document.place(node))).collect();
        Ok(Pi4soa { document, references, participants })
    }

    fn message(&self, node: Node<'a, 'a>) -> Read<Event<'a>> {
        let (document, name) = (self.document, |attribute| xmi::attribute(node, attribute).map(Name::new));
        let participant = self.references.one(node, "participant", &["participants"])?;
        let direction = match name("direction").unwrap_or_default().to_ascii_lowercase().as_str() {
            "" | "send" => Direction::Send,
            "receive" => Direction::Receive,
            other => {
                return Err(document
                    .place(node)
                    .error(format!("`{other}` is not a direction"))
                    .remedy("write send or receive"));
            }
        };
        let content = match (xmi::attribute(node, "value"), xmi::attribute(node, "valueURL")) {
            (Some(_), Some(_)) => {
                return Err(document
                    .place(node)
                    .error("a message has `value` or `valueURL`, not both")
                    .remedy("remove one"));
            }
            (Some(text), None) => Content::Inline(text),
            (None, Some(location)) => Content::At(location, node),
            (None, None) => Content::None,
        };
        let event = Exchange {
            direction,
            participant: document.required(participant, &["type"])?.into(),
            instance: xmi::attribute(participant, "instance").map(Name::new),
            operation: document.required(node, &["operationName"])?.into(),
            message_type: name("messageType"),
            response: Some(!xmi::flag(document.file, node, "isRequest")?.unwrap_or(true)),
            fault: name("faultName"),
            session: name("sessionId"),
            channel: name("channelId"),
            ..Exchange::default()
        };
        Ok(Event::Message { event: event.into(), participant: self.participants[&participant].clone(), content })
    }
}

impl<'a> Dialect<'a> for Pi4soa<'a> {
    fn events(&self, parent: Node<'a, 'a>) -> Read<Vec<Node<'a, 'a>>> {
        let is_event = |child: Node<'_, '_>| EVENTS.contains(&child.tag_name().name());
        self.document.events(parent, is_event, &["participants", "messageLinks", "description"])
    }

    fn event(&self, node: Node<'a, 'a>) -> Read<Event<'a>> {
        let required = |names| self.document.required(node, names);
        Ok(match xmi::kind(node).unwrap_or_default() {
            "MessageEvent" => self.message(node)?,
            "EventGroup" | "Group" | "Region" => {
                Event::Group { name: any_attribute(node, &["name", "regionName"]), children: self.events(node)? }
            }
            "Import" | "ImportScenario" | "ScenarioImport" => Event::Import {
                location: required(&["scenarioURL", "url"])?,
                group: any_attribute(node, &["regionName", "region", "groupName", "group"]),
            },
            "TimeElapsedEvent" | "TimeElapsed" | "ElapsedTimeEvent" | "ElapsedTime" => {
                Event::Elapsed(required(&["elapsedTime", "duration", "timeElapsed"])?)
            }
            "AssertState" | "AssertStateEvent" => Event::Remark("assert state"),
            "RecordState" | "RecordStateEvent" => Event::Remark("record state"),
            _ => return Err(self.document.unknown_kind(node, KINDS)),
        })
    }
}
