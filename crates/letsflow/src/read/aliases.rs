//! What YAML anchors do to a model. LetsFlow normalises in place, so a part that aliases share is
//! changed by its first use: it keeps that use's title, and has lost its `!required` for the others.

use super::normalise::title;
use super::{Document, Route, route};
use crate::js::Js;
use runthrough_core::{Name, Value};
use runthrough_source::yaml::{Node, Position};
use rustc_hash::FxHashMap;

/// A node as the object that JavaScript makes of it. A merge copies the maps that it brings, so
/// those are told apart by where they were merged; an alias, and any tagged scalar, is shared.
#[derive(Clone, Copy)]
struct Object<'a> {
    node: &'a Node,
    merged_at: Option<Position>,
}

type Identity = (Position, Option<Position>);

impl<'a> Object<'a> {
    fn identity(self) -> Identity {
        (self.node.start, self.merged_at.filter(|_| self.node.text().is_none()))
    }

    fn parts(self) -> Vec<(Name, Object<'a>)> {
        let entries = self.node.map().unwrap_or_default().iter().map(|it| (it.key.clone(), it.start, &it.value));
        let items = self.node.list().unwrap_or_default().iter().zip(0..);
        let items = items.map(|(item, index): (_, u32)| (index.to_string().into(), self.node.start, item));
        let part = |(key, written, node): (Name, Position, &'a Node)| {
            let merged_at = match written {
                _ if node.start < written => None,
                _ if written < self.node.start => self.merged_at.or(Some(self.node.start)),
                _ => self.merged_at,
            };
            (key, Object { node, merged_at })
        };
        entries.chain(items).map(part).collect()
    }

    fn part(self, key: &str) -> Option<Object<'a>> {
        self.parts().into_iter().find(|(own, _)| own == key).map(|(_, part)| part)
    }
}

#[derive(Default)]
struct Marks {
    /// The schema that took each `!required`.
    takers: FxHashMap<Identity, Identity>,
    lost: Vec<Vec<Name>>,
}

impl Marks {
    fn schema(&mut self, at: &Route, schema: Object) {
        for (keyword, value) in schema.parts() {
            let at = route(at, &keyword);
            match keyword.as_str() {
                "items" | "additionalProperties" => self.schema(&at, value),
                "properties" | "patternProperties" | "$defs" | "definitions" | "allOf" | "anyOf" | "oneOf" => {
                    for (key, part) in value.parts() {
                        let marked = keyword == "properties" && part.node.tag.as_deref() == Some("!required");
                        if marked
                            && *self.takers.entry(part.identity()).or_insert(schema.identity()) != schema.identity()
                        {
                            self.lost.push(route(&at, &key));
                        }
                        self.schema(&route(&at, key), part);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The document's value with these effects, and the properties that have lost their `!required`.
pub fn as_shared(document: &Document) -> (Value, Vec<Vec<Name>>) {
    let mut scenario = document.value.clone();
    let root = Object { node: &document.tree, merged_at: None };
    let mut marks = Marks::default();
    for section in ["actors", "actions", "states", "vars"] {
        let mut first_keys = FxHashMap::default();
        for (key, part) in root.part(section).map(Object::parts).unwrap_or_default() {
            let first = first_keys.entry(part.identity()).or_insert(key.clone());
            if *first != key && part.node.map().is_some() && part.node.get("title").is_none() {
                *scenario.at_mut(section).at_mut(&key).at_mut("title") = title(first);
            }
            let at = [section.into(), key];
            match section {
                "actions" => part.part("response").into_iter().for_each(|it| marks.schema(&route(&at, "response"), it)),
                "actors" | "vars" => marks.schema(&at, part),
                _ => {}
            }
        }
    }
    root.part("result").into_iter().for_each(|result| marks.schema(&["result".into()], result));
    for at in &marks.lost {
        let part = at.iter().fold(&mut scenario, |value, key| match key.parse::<usize>() {
            Ok(index) if index < value.items().len() => &mut value.list_mut()[index],
            _ => value.at_mut(key),
        });
        part.object_mut().remove("!required");
    }
    (scenario, marks.lost)
}

pub fn warn(document: &mut Document, unmarked: &[Vec<Name>]) {
    for at in unmarked {
        let message = format!(
            "`{}` is not required here, since an anchor's !required holds only for its first use",
            at[at.len() - 1]
        );
        document.warn(&at[..2], message, "list it under `required:` instead");
    }
}
