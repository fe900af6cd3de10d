//! Savara's scenarios: roles, events and links that refer to each other by id.

use super::{Content, Dialect, Document, Event, Read};
use crate::Place;
use runthrough_core::{Direction, Exchange, Name};
use runthrough_source::xmi;
use runthrough_source::xml::{self, Node};
use rustc_hash::{FxHashMap, FxHashSet};

const KINDS: &[&str] = &["SendEvent", "ReceiveEvent", "Group", "Import", "TimeElapsedEvent"];
const PI4SOA_ONLY: &[&str] = &["direction", "isRequest", "messageType", "value", "valueURL", "sessionId", "channelId"];

pub(super) struct Savara<'a> {
    document: &'a Document<'a>,
    /// By id.
    roles: FxHashMap<&'a str, (Name, Place)>,
}

impl<'a> Savara<'a> {
    pub fn new(document: &'a Document<'a>, root: Node<'a, 'a>) -> Read<Savara<'a>> {
        let mut roles = FxHashMap::default();
        for role in xml::children(root, "role") {
            let (id, name) = (document.required(role, &["id"])?, document.required(role, &["name"])?);
            if roles.insert(id, (name.into(), document.place(role))).is_some() {
                return Err(document
                    .place(role)
                    .error(format!("two roles have the id `{id}`"))
                    .remedy("give each its own"));
            }
        }
        let events = root.descendants().filter(|node| node.tag_name().name() == "event");
        let ids: FxHashSet<_> = events.filter_map(|event| xmi::attribute(event, "id")).collect();
        for link in root.descendants().filter(|node| node.tag_name().name() == "link") {
            for end in ["source", "target"] {
                let id = document.required(link, &[end])?;
                if !ids.contains(id) {
                    let error =
                        document.place(link).error(format!("the link's {end} `{id}` is not the id of an event"));
                    return Err(error.remedy("mend or remove the link"));
                }
            }
        }
        Ok(Savara { document, roles })
    }

    fn message(&self, node: Node<'a, 'a>, direction: Direction) -> Read<Event<'a>> {
        let (document, role) = (self.document, self.document.required(node, &["role"])?);
        let (participant, place) = self.roles.get(role).cloned().ok_or_else(|| {
            let error = document.place(node).error(format!("there is no role with the id `{role}`"));
            match self.roles.iter().find(|(_, (name, _))| name == role) {
                Some((id, _)) => error.remedy(format!("an event names its role by id, which is `{id}`")),
                None => error.remedy("add the role, or mend the reference"),
            }
        })?;
        if let Some(name) = PI4SOA_ONLY.iter().find(|name| xmi::attribute(node, name).is_some()) {
            let error = document.place(node).error(format!("`{name}` has no effect in Savara's format"));
            return Err(error.remedy("give type and content in a `parameter`, or write the scenario in YAML"));
        }
        let parameters = document.events(node, |child| child.tag_name().name() == "parameter", &["description"])?;
        if let Some(second) = parameters.get(1) {
            return Err(document
                .place(*second)
                .error("a message has one parameter at most")
                .remedy("join them in one file"));
        }
        let of_parameter = |name| parameters.first().and_then(|parameter| xmi::attribute(*parameter, name));
        let message_type = of_parameter("type").map(Name::new);
        // Its type alone may name a message.
        let operation = match message_type {
            Some(_) => xmi::attribute(node, "operationName").unwrap_or_default(),
            None => document.required(node, &["operationName"])?,
        };
        let fault = xmi::attribute(node, "faultName").map(Name::new);
        let event = Exchange {
            direction,
            participant,
            operation: operation.into(),
            message_type,
            fault,
            ..Exchange::default()
        };
        let content = of_parameter("value").map_or(Content::None, |path| Content::At(path, parameters[0]));
        Ok(Event::Message { event: event.into(), participant: place, content })
    }
}

impl<'a> Dialect<'a> for Savara<'a> {
    fn events(&self, parent: Node<'a, 'a>) -> Read<Vec<Node<'a, 'a>>> {
        self.document.events(parent, |child| child.tag_name().name() == "event", &["description", "role", "link"])
    }

    fn event(&self, node: Node<'a, 'a>) -> Read<Event<'a>> {
        Ok(match xmi::kind(node).unwrap_or_default() {
            "SendEvent" => self.message(node, Direction::Send)?,
            "ReceiveEvent" => self.message(node, Direction::Receive)?,
            "Group" => Event::Group { name: xmi::attribute(node, "name"), children: self.events(node)? },
            "Import" => Event::Import {
                location: self.document.required(node, &["url"])?,
                group: xmi::attribute(node, "group"),
            },
            "TimeElapsedEvent" => Event::Elapsed(self.document.required(node, &["duration"])?),
            _ => return Err(self.document.unknown_kind(node, KINDS)),
        })
    }
}
