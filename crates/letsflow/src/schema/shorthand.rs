//! LetsFlow's short spellings of schemas, written out.

use crate::js::{Js, object};
use runthrough_core::{Name, Value};

/// The schema that a bare string stands for.
pub fn from_text(text: &Name) -> Value {
    let is_reference = ["http:", "https:", "#"].iter().any(|start| text.starts_with(start));
    object([(if is_reference { "$ref" } else { "type" }, text.clone().into())])
}

/// Expands each schema of a map, and gives the keys of those that were marked `!required`.
pub fn expand_all(schemas: &mut Value) -> Vec<Value> {
    let keys: Vec<Name> = schemas.members().into_iter().map(|(key, _)| key.clone()).collect();
    let mut required = Vec::new();
    for key in keys {
        let schema = schemas.at_mut(&key);
        if schema.at("!required").truthy() {
            required.push(key.into());
        }
        match schema {
            Value::Text(text) => *schema = from_text(text),
            _ => expand(schema),
        }
    }
    required
}

fn expand_or_type(schema: &mut Value) {
    match schema {
        Value::Text(_) => *schema = object([("type", schema.clone())]),
        _ => expand(schema),
    }
}

pub fn expand(schema: &mut Value) {
    if schema.as_map().is_none() {
        return;
    }
    let entries = schema.object_mut();
    entries.remove("!required");
    for keyword in ["allOf", "oneOf", "anyOf"] {
        if let Some(parts @ Value::List(_)) = entries.get_mut(keyword) {
            parts.list_mut().iter_mut().for_each(expand_or_type);
        }
    }
    if schema.has("$ref") {
        return;
    }
    if let Some(kind) = infer_type(schema) {
        *schema.at_mut("type") = kind;
    }
    let marked = schema.object_mut().get_mut("properties").map(expand_all).unwrap_or_default();
    for name in marked {
        let required = schema.at_mut("required").list_mut();
        if !required.contains(&name) {
            required.push(name);
        }
    }
    for keyword in ["definitions", "$defs", "patternProperties"] {
        schema.object_mut().get_mut(keyword).map(expand_all);
    }
    for keyword in ["items", "additionalProperties"] {
        schema.object_mut().get_mut(keyword).into_iter().for_each(expand_or_type);
    }
    if schema.at("type").as_str() == Some("object") && schema.at("additionalProperties").is_null() {
        *schema.at_mut("additionalProperties") = false.into();
    }
}

fn infer_type(schema: &Value) -> Option<Value> {
    // JavaScript's `typeof`.
    let type_of =
        |value: &Value| Value::from(if matches!(value.kind(), "null" | "array") { "object" } else { value.kind() });
    if schema.at("type").truthy() {
        return None;
    }
    if let Some(constant) = schema.get("const") {
        return Some(type_of(constant));
    }
    if schema.has("items") {
        return Some("array".into());
    }
    if ["properties", "patternProperties", "additionalProperties"].iter().any(|key| schema.has(key)) {
        return Some("object".into());
    }
    let mut kinds = Vec::new();
    for kind in schema.get("enum")?.items().iter().map(type_of) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    Some(if kinds.len() == 1 { kinds.remove(0) } else { kinds.into() })
}
