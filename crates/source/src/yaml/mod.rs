//! YAML 1.2 (and so JSON) as a tree with positions and tags. Aliases and `<<` are resolved.

mod parse;
mod write;

pub use parse::parse;
pub use write::{quoted, scalar};

use runthrough_core::{Name, Value};
use std::sync::Arc;

/// Line and column, both from 1; columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Cloning one copies no content.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub start: Position,
    pub end: Position,
    /// As written, with its `!`: `!ref`, `!!str`.
    pub tag: Option<Name>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A `plain` scalar has no quotes, so its text decides its type.
    Scalar {
        text: Name,
        plain: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub key: Name,
    /// The key has no quotes.
    pub is_plain: bool,
    /// Where the key stands.
    pub start: Position,
    pub value: Node,
}

impl Node {
    /// A scalar as it is spelt, whatever its type: `007` stays `007`.
    pub fn text(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Node]> {
        match &self.kind {
            Kind::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn map(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.map()?.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub fn is_null(&self) -> bool {
        self.text().is_some() && self.value().is_null()
    }

    /// The content by YAML's core schema. Tags other than `!!str` play no part.
    pub fn value(&self) -> Value {
        match &self.kind {
            Kind::Scalar { text, plain: true } if self.tag.as_deref() != Some("!!str") => plain_value(text),
            Kind::Scalar { text, .. } => Value::Text(text.clone()),
            Kind::List(items) => Value::list(items.iter().map(Node::value)),
            Kind::Map(entries) => {
                Value::map(entries.iter().map(|entry| (entry.key.clone(), entry.value.value())).collect())
            }
        }
    }
}

/// What a scalar without quotes means in YAML's core schema.
pub fn plain_value(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Double(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Double(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Double(f64::NEG_INFINITY),
        _ => number(text).unwrap_or_else(|| Value::text(text)),
    }
}

fn number(text: &str) -> Option<Value> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| !digits.starts_with(['+', '-'])) {
            return i64::from_str_radix(digits, radix).ok().map(Value::integer);
        }
    }
    // Rust would also read `inf` and `nan` as numbers.
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) {
        return None;
    }
    text.parse().map(Value::integer).ok().or_else(|| text.parse().map(Value::Double).ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Diagnostic, SourceFile};

    fn read(text: &str) -> Result<Node, Diagnostic> {
        parse(&SourceFile::new("a.yaml", text))
    }

    #[test]
    fn scalars_follow_the_core_schema() {
        let node = read("[on, 010, 1_000, ~, 1e3, '5', 0x1F, 3000000000, inf, !!str 7, 2024-01-01, -.5]").unwrap();
        let expected = r#"["on", 10, "1_000", null, 1000.0, "5", 31, 3000000000, "inf", "7", "2024-01-01", -0.5]"#;
        assert_eq!(node.value().to_string(), expected);
    }

    #[test]
    fn own_keys_win_over_merged_ones() {
        let node = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}").unwrap();
        assert_eq!(node.get("c").unwrap().value().to_string(), "{y: 1, z: 2, x: 3}");
    }

    #[test]
    fn nodes_know_their_tags_and_places() {
        let node = read("é: 1\r\nb:\r\n  - !ref vars.x\r\nc:\r\n").unwrap();
        let item = &node.get("b").unwrap().list().unwrap()[0];
        assert_eq!((item.tag.as_deref(), item.start.line), (Some("!ref"), 3));
        assert!(node.get("c").unwrap().is_null());
    }

    #[test]
    fn json_is_read_with_tabs_and_escapes() {
        let node = read("{\n\t\"a\":[1,\t2],\n\t\"b\":\t\"\\u00e9\\/\"\n}").unwrap();
        assert_eq!(node.value().to_string(), r#"{a: [1, 2], b: "é/"}"#);
    }

    #[test]
    fn what_would_lose_content_or_never_end_is_refused() {
        let laughs: String = (1..40).map(|i| format!("a{i}: &a{i} [*a{0}, *a{0}]\n", i - 1)).collect();
        let chain: String = (1..200).map(|i| format!("a{i}: &a{i} [*a{}]\n", i - 1)).collect();
        for (text, cause) in [
            ("a: 1\na: 2".to_owned(), "twice"),
            ("a: 1\n---\nb: 2".to_owned(), "second YAML document"),
            ("a: &a [*a]".to_owned(), "its own anchor"),
            (format!("a0: &a0 x\n{laughs}"), "aliases stand for more"),
            (format!("a0: &a0 x\n{chain}"), "nested more than"),
            ("a: [1, 2".to_owned(), "not valid YAML"),
        ] {
            let message = read(&text).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
        assert!(read(&"[".repeat(100_000)).is_err());
    }
}
