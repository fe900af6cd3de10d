//! Values as a suite spells them.

use runthrough_core::{Value, Vars};
use runthrough_source::yaml::plain_value;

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

/// A text as YAML reads it back, in a block or between braces.
pub fn scalar(text: &str) -> String {
    let is_safe = text.starts_with(|first: char| first.is_alphanumeric() || "_./".contains(first))
        && !text.ends_with(' ')
        && text.chars().all(|it| it.is_alphanumeric() || " _-./()".contains(it))
        && plain_value(text).as_str().is_some();
    if is_safe { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
