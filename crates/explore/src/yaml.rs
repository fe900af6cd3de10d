//! Values as a suite spells them.

use runthrough_core::{Value, Vars};
use runthrough_source::yaml::scalar;

pub(crate) fn value(it: &Value) -> String {
    match it {
        Value::Text(text) | Value::Xml(text) => scalar(text),
        Value::Json(content) => format!("{{ $json: {} }}", value(content)),
        Value::Date(time) => format!("{{ $date: \"{time}\" }}"),
        Value::Temporal(temporal) => scalar(&temporal.to_string()),
        Value::List(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => map(entries),
        Value::Object(_) if it.plain() != it => value(it.plain()),
        _ => it.to_string(),
    }
}

pub(crate) fn map(entries: &Vars) -> String {
    let entries: Vec<_> = entries.iter().map(|(name, it)| format!("{}: {}", scalar(name), value(it))).collect();
    if entries.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", entries.join(", ")) }
}
