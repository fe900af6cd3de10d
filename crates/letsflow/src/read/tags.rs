//! LetsFlow's YAML tags, which stand for what JSON spells at greater length.

use crate::js::{self, Js, object};
use runthrough_core::{Name, Value};
use runthrough_source::yaml::{Kind, Node, Position};

/// A tag that is unknown, or stands on the wrong kind of node, is dropped.
pub fn value(node: &Node) -> Value {
    let tag = node.tag.as_deref().unwrap_or_default();
    match &node.kind {
        Kind::Scalar { text, .. } => scalar(tag, text).unwrap_or_else(|| match node.value() {
            _ if tag.starts_with('!') && !tag.starts_with("!!") => text.clone().into(),
            Value::Double(number) => js::number(number),
            other => other,
        }),
        Kind::List(items) => {
            let list = Value::list(items.iter().map(value));
            if tag == "!enum" { object([("enum", list)]) } else { list }
        }
        Kind::Map(entries) => {
            let mut map = Value::map(entries.iter().map(|entry| (entry.key.clone(), value(&entry.value))).collect());
            match tag {
                "!tpl" => return object([("<tpl>", map)]),
                "!select" => return object([("<select>", map)]),
                "!required" => *map.at_mut("!required") = true.into(),
                _ => {}
            }
            map
        }
    }
}

/// The tags that [`value`] drops, with their places.
pub fn dropped<'n>(node: &'n Node, found: &mut Vec<(&'n Name, Position)>) {
    let has_effect = |tag: &str| match &node.kind {
        Kind::Scalar { text, .. } => scalar(tag, text).is_some(),
        Kind::List(_) => tag == "!enum",
        Kind::Map(_) => matches!(tag, "!tpl" | "!select" | "!required"),
    };
    found.extend(node.tag.iter().filter(|tag| !tag.starts_with("!!") && !has_effect(tag)).map(|tag| (tag, node.start)));
    let values = node.map().unwrap_or_default().iter().map(|entry| &entry.value);
    values.chain(node.list().unwrap_or_default()).for_each(|inner| dropped(inner, found));
}

fn scalar(tag: &str, text: &Name) -> Option<Value> {
    let given = Value::from(text.clone());
    Some(match tag {
        "!ref" => object([("<ref>", given)]),
        "!tpl" => object([("<tpl>", given)]),
        "!const" => object([("const", guess(text))]),
        "!default" => match guess(text) {
            Value::Null => object([("default", Value::Null)]),
            whole @ (Value::Int(_) | Value::Long(_)) => object([("default", whole), ("type", "integer".into())]),
            other => object([("default", other.clone()), ("type", other.kind().into())]),
        },
        "!format" | "!pattern" => object([("type", "string".into()), (&tag[1..], given)]),
        "!required" if text.is_empty() => object([("!required", true.into())]),
        "!required" => object([("type", given), ("!required", true.into())]),
        "!merge" | "!append" => object([("mode", tag[1..].into()), ("set", given)]),
        _ => return None,
    })
}

/// Quotes make no difference here: `!default "5"` is a number.
fn guess(text: &Name) -> Value {
    js::parse_number(text).map(js::number).unwrap_or_else(|| match text.as_str() {
        "true" | "false" => (text == "true").into(),
        "~" => Value::Null,
        _ => text.clone().into(),
    })
}
