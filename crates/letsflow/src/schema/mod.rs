//! JSON Schema 2020-12 as LetsFlow applies it.
//!
//! Tests compare the messages word for word and in order, so they are those of Ajv, its validator.
//! Schemas are walked as they stand, which spares each start of the program a compilation.

mod check;
mod custom;
mod examples;
mod formats;
mod lint;
mod shorthand;

pub use examples::{default_value, sample};
pub use lint::lint;
pub use shorthand::{expand, expand_all, from_text};

use crate::Raised;
use crate::js::{Js, path};
use runthrough_core::{Name, Value};
use rustc_hash::FxHashMap;

pub const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

/// The project's schema files that a model names, by URI.
#[derive(Debug, Clone, Default)]
pub struct Library(pub FxHashMap<Name, Value>);

/// One way in which a value fails a schema.
#[derive(Debug, Clone, PartialEq)]
pub struct Violation {
    /// A JSON pointer into the value.
    pub pointer: String,
    pub message: String,
    pub keyword: &'static str,
    /// How many schemas deep the keyword stands.
    depth: usize,
    /// The property that `required` missed, or that `dependentRequired` started from.
    property: Option<Name>,
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "data{} {}", self.pointer, self.message)
    }
}

/// A schema, and why LetsFlow would raise on using it, if it would.
#[derive(Debug, Clone)]
pub struct Schema {
    pub value: Value,
    unusable: Option<String>,
}

impl Schema {
    pub fn new(value: Value, library: &Library) -> Schema {
        let unusable = lint(&value, library).into_iter().next().map(|flaw| flaw.message);
        Schema { value, unusable }
    }

    /// `None` is an absent value, which is of no type.
    pub fn check(&self, value: Option<&Value>, library: &Library) -> Raised<Vec<Violation>> {
        match &self.unusable {
            Some(cause) => Err(format!("the schema cannot be used: {cause}")),
            None => check::check(&self.value, value, library),
        }
    }
}

/// The URI of the file that a reference in this document names; empty for the document itself.
pub fn file_of(reference: &str, document: &Value) -> String {
    let file = reference.split('#').next().unwrap_or_default();
    let own = document.at("$id").as_str().unwrap_or_default();
    if file.is_empty() || file == own {
        return String::new();
    }
    if file.contains(':') {
        return file.to_owned();
    }
    let (mut folder, mut file) = (own, file.trim_start_matches("./"));
    loop {
        folder = folder.trim_end_matches('/');
        folder = &folder[..folder.rfind(['/', ':']).map_or(0, |at| at + 1)];
        match file.strip_prefix("../") {
            Some(rest) => file = rest,
            None => return format!("{folder}{file}"),
        }
    }
}

impl Library {
    /// The schema that a reference names, and the document that holds it.
    fn resolve(&self, reference: &str, document: &Value) -> Option<(Value, Value)> {
        let file = file_of(reference, document);
        let document = if file.is_empty() { document } else { self.0.get(file.as_str())? };
        let fragment = reference.split_once('#').map_or("", |(_, fragment)| fragment);
        let target = match fragment.strip_prefix('/') {
            _ if fragment.is_empty() => document.clone(),
            Some(pointer) => pointer.split('/').try_fold(document.clone(), |value, key| {
                path::property(&value, &key.replace("~1", "/").replace("~0", "~"))
            })?,
            None => anchored(document, fragment)?.clone(),
        };
        Some((target, document.clone()))
    }
}

fn anchored<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    if ["$anchor", "$dynamicAnchor"].iter().any(|key| schema.at(key).as_str() == Some(name)) {
        return Some(schema);
    }
    let members = schema.members().into_iter().map(|(_, member)| member);
    members.chain(schema.items()).find_map(|part| anchored(part, name))
}

/// Whether a value is of a JSON Schema type.
fn is_of(value: &Value, kind: &str) -> bool {
    match (kind, value.as_f64()) {
        ("integer", Some(number)) => number.fract() == 0.0,
        ("number", Some(number)) => number.is_finite(),
        _ => value.kind() == kind,
    }
}
