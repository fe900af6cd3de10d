//! The values of variables, and messages as trees that XPath can search.

use runthrough_core::{Name, Value, local_part};
use serde_json::Value as Json;
use xmloxide::tree::{Document, NodeId};

/// A value in a form that can be ordered, so that equal states of a monitor are found equal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Datum {
    /// There is a value, but the scenario does not give it.
    Unknown,
    Truth(bool),
    /// The bits of an `f64`.
    Number(u64),
    Text(Name),
    Xml(Name),
    /// JSON text, which stands for an element of this name.
    Json(Name, Name),
}

impl Datum {
    /// `element` names the root, should the value be a map or a list.
    pub fn new(value: &Value, element: Option<&str>) -> Datum {
        match value.plain() {
            Value::Null => Datum::Unknown,
            Value::Bool(truth) => Datum::Truth(*truth),
            Value::Xml(text) => Datum::Xml(text.clone()),
            Value::Text(text) => Datum::Text(text.clone()),
            other => match other.as_f64() {
                Some(number) => Datum::Number(number.to_bits()),
                None => Datum::Json(element.map_or("message", local_part).into(), Json::from(other).to_string().into()),
            },
        }
    }

    pub fn value(&self) -> Value {
        match self {
            Datum::Unknown => Value::Null,
            Datum::Truth(truth) => Value::Bool(*truth),
            Datum::Number(bits) => Value::Double(f64::from_bits(*bits)),
            Datum::Text(text) => Value::Text(text.clone()),
            Datum::Xml(text) => Value::Xml(text.clone()),
            Datum::Json(_, text) => serde_json::from_str(text).map_or(Value::Null, |json: Json| Value::from(&json)),
        }
    }

    /// A plain value is an element that holds its text.
    pub fn content(&self) -> Result<Content, String> {
        let (element, json) = match self {
            Datum::Xml(text) => {
                let document = Document::parse_str(text).map_err(|error| format!("the XML is malformed: {error}"))?;
                return Ok(Content { document, has_namespaces: true });
            }
            Datum::Json(element, text) => (element.as_str(), serde_json::from_str(text).map_err(|e| e.to_string())?),
            plain => ("value", Json::from(&plain.value())),
        };
        let mut document = Document::new();
        let (top, root) = (document.root(), document.create_element(element));
        document.append_child(top, root);
        fill(&mut document, root, &json);
        Ok(Content { document, has_namespaces: false })
    }
}

pub struct Content {
    pub document: Document,
    pub has_namespaces: bool,
}

/// JSON does not tell attributes from elements, so a scalar is both: `//@id` and `//id` find it.
fn fill(document: &mut Document, element: NodeId, json: &Json) {
    match json {
        Json::Object(entries) => {
            entries.iter().for_each(|(name, item)| add(document, element, name.trim_start_matches('@'), item))
        }
        Json::Array(_) => add(document, element, "item", json),
        scalar => {
            let text = document.create_text(&scalar_text(scalar));
            document.append_child(element, text);
        }
    }
}

fn add(document: &mut Document, parent: NodeId, name: &str, json: &Json) {
    match json {
        Json::Null => {}
        Json::Array(items) => items.iter().for_each(|item| add(document, parent, name, item)),
        _ => {
            if !json.is_object() {
                document.set_attribute(parent, name, &scalar_text(json));
            }
            let child = document.create_element(name);
            document.append_child(parent, child);
            fill(document, child, json);
        }
    }
}

fn scalar_text(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}
