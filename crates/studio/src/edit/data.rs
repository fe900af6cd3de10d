//! A suite's content apart from its layout, as the page holds it and as it is written.
//!
//! For the page a scalar is the text that a person would type, so that `300.0` and `"007"` stay what they are.

use runthrough_source::yaml::{self, Kind, Node, plain_value, quoted};
use runthrough_source::{Diagnostic, SourceFile};
use serde_json::Value as Json;
use std::path::Path;

/// The keys whose lists are written with a dash for each item.
const STEP_LISTS: [&str; 5] = ["scenarios", "steps", "before", "after", "setup"];

#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Text(String),
    /// A number, a truth value or null, as it is spelt.
    Literal(String),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

impl From<&Node> for Data {
    fn from(node: &Node) -> Data {
        match &node.kind {
            Kind::Scalar { text, .. } if node.value().as_str().is_some() => Data::Text(text.to_string()),
            Kind::Scalar { text, .. } => Data::Literal(if text.is_empty() { "null" } else { text }.to_owned()),
            Kind::List(items) => Data::List(items.iter().map(Data::from).collect()),
            Kind::Map(entries) => {
                Data::Map(entries.iter().map(|it| (it.key.to_string(), (&it.value).into())).collect())
            }
        }
    }
}

fn is_text(typed: &str) -> bool {
    !typed.starts_with(['[', '{', '"', '\'']) && plain_value(typed).as_str().is_some()
}

/// A text as it can stand in a block and between braces.
fn scalar(text: &str, is_json: bool) -> String {
    let is_safe = text.starts_with(|first: char| first.is_alphanumeric() || "_$<".contains(first))
        && !text.ends_with(' ')
        && text != "<<"
        && text.chars().all(|it| it.is_alphanumeric() || " _-./()$<>".contains(it));
    if is_safe && is_text(text) && !is_json { text.to_owned() } else { quoted(text) }
}

impl Data {
    pub fn from_page(json: &Json, file: &Path) -> Result<Data, Diagnostic> {
        Ok(match json {
            Json::Array(items) => {
                Data::List(items.iter().map(|it| Data::from_page(it, file)).collect::<Result<_, _>>()?)
            }
            Json::Object(entries) => {
                let entries = entries.iter().map(|(key, it)| Data::from_page(it, file).map(|it| (key.clone(), it)));
                Data::Map(entries.collect::<Result<_, _>>()?)
            }
            Json::String(typed) if is_text(typed.trim()) => Data::Text(typed.trim().to_owned()),
            Json::String(typed) => Data::from(&yaml::parse(&SourceFile::new(file, typed)).map_err(|error| {
                Diagnostic::error(file, format!("`{typed}` is not a value: {}", error.message))
                    .remedy("close its brackets, or put text that begins with one in quotes")
            })?),
            other => Data::Literal(other.to_string()),
        })
    }

    pub fn to_page(&self) -> Json {
        match self {
            Data::Text(text) if is_text(text) && text.trim() == text && !text.contains(char::is_control) => {
                text.as_str().into()
            }
            Data::Text(text) => quoted(text).into(),
            Data::Literal(spelling) => spelling.as_str().into(),
            Data::List(items) => items.iter().map(Data::to_page).collect(),
            Data::Map(entries) => entries.iter().map(|(key, it)| (key.as_str(), it.to_page())).collect(),
        }
    }

    /// Whether the two mean the same; the order of a map's keys is no part of that.
    pub fn means(&self, other: &Data) -> bool {
        match (self, other) {
            (Data::List(ours), Data::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(one, other)| one.means(other))
            }
            (Data::Map(ours), Data::Map(theirs)) => {
                let has =
                    |(key, one): &(String, Data)| theirs.iter().any(|(name, other)| name == key && one.means(other));
                ours.len() == theirs.len() && ours.iter().all(has)
            }
            _ => self == other,
        }
    }

    /// On one line.
    pub fn flow(&self, is_json: bool) -> String {
        match self {
            Data::Text(text) => scalar(text, is_json),
            Data::Literal(spelling) => spelling.clone(),
            Data::List(items) => {
                format!("[{}]", items.iter().map(|it| it.flow(is_json)).collect::<Vec<_>>().join(", "))
            }
            Data::Map(entries) if entries.is_empty() => "{}".to_owned(),
            Data::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(key, it)| it.flow_entry(key, is_json)).collect();
                format!("{{ {} }}", entries.join(", "))
            }
        }
    }

    pub fn flow_entry(&self, key: &str, is_json: bool) -> String {
        format!("{}: {}", scalar(key, is_json), self.flow(is_json))
    }

    /// As an entry of a block whose keys stand in this column; the first line has no indentation.
    pub fn block_entry(&self, key: &str, column: usize) -> String {
        match self {
            Data::List(items) if STEP_LISTS.contains(&key) && !items.is_empty() => {
                let indent = " ".repeat(column + 2);
                items
                    .iter()
                    .fold(format!("{key}:"), |text, it| format!("{text}\n{indent}{}", it.block_item(column + 2)))
            }
            _ => self.flow_entry(key, false),
        }
    }

    /// As an item of a block whose dashes stand in this column. A message's end reads best on one line.
    pub fn block_item(&self, column: usize) -> String {
        match self {
            Data::Map(entries) if entries.first().is_some_and(|(verb, _)| verb != "send" && verb != "receive") => {
                let entries: Vec<_> = entries.iter().map(|(key, it)| it.block_entry(key, column + 2)).collect();
                format!("- {}", entries.join(&format!("\n{}", " ".repeat(column + 2))))
            }
            _ => format!("- {}", self.flow(false)),
        }
    }
}
