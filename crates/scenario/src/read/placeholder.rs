//! `<name>` in a suite: a column of the examples, or an argument of an `include`.
//!
//! In data, a column becomes a slot, so that all rows share one script. Anywhere else it is *fixed*: the
//! current row's cell is put in, and rows that differ there get scripts of their own.

use super::reader::{Read, Reader};
use runthrough_core::{Name, Slot, Wording};
use runthrough_source::nearest;
use runthrough_source::yaml::{Entry, Kind, Node, Position};
use std::ops::Range;

/// The tag of text that has been filled in, and in which angle brackets mean nothing.
const FILLED: &str = "!filled";

/// Each `<name>` in a text, with its range.
pub(super) fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('<').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(['<', '>']).filter(|at| *at > 0 && rest[*at..].starts_with('>'))?;
        Some((start..start + length + 2, &rest[..length]))
    })
}

/// The name of the placeholder that is this whole text.
pub(super) fn whole(text: &str) -> Option<&str> {
    placeholders(text).next().filter(|(range, _)| range.len() == text.len()).map(|(_, name)| name)
}

/// Calls `visit` with every key and scalar of a tree.
pub(super) fn each_text(node: &Node, visit: &mut dyn FnMut(&str)) {
    match &node.kind {
        Kind::Scalar { text, .. } => visit(text),
        Kind::List(items) => items.iter().for_each(|item| each_text(item, visit)),
        Kind::Map(entries) => entries.iter().for_each(|entry| {
            visit(&entry.key);
            each_text(&entry.value, visit);
        }),
    }
}

/// A copy of a tree that stands at a placeholder's position, so that errors point there.
pub(super) fn moved(node: &Node, to: Position, filled: bool) -> Node {
    let mut tag = node.tag.clone();
    let kind = match &node.kind {
        Kind::Scalar { text, .. } => {
            if filled && text.contains('<') {
                tag = Some(Name::new_static(FILLED));
            }
            node.kind.clone()
        }
        Kind::List(items) => Kind::List(items.iter().map(|item| moved(item, to, filled)).collect()),
        Kind::Map(entries) => Kind::Map(
            entries.iter().map(|it| Entry { start: to, value: moved(&it.value, to, filled), ..it.clone() }).collect(),
        ),
    };
    Node { start: to, end: to, tag, kind }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|it| it.is_alphanumeric() || "_-. ".contains(it))
}

impl Reader {
    /// The slot that a scalar stands for, if it has placeholders.
    pub(super) fn slot(&mut self, node: &Node) -> Read<Option<Slot>> {
        let Kind::Scalar { text, plain } = &node.kind else { return Ok(None) };
        if !text.contains('<') || node.tag.as_deref() == Some(FILLED) {
            return Ok(None);
        }
        let Some(table) = &mut self.table else {
            return match whole(text).filter(|name| *plain && is_word(name)) {
                Some(name) => Err(self.error(node, format!("nothing fills `<{name}>`")).remedy(
                    "give the scenario `examples`, or the `include` a `with`; if this is plain text, put it in quotes",
                )),
                None => Ok(None),
            };
        };
        let (mut wording, mut done) = (Wording::default(), 0);
        for (range, name) in placeholders(text) {
            if let Some(column) = table.use_column(name) {
                if range.len() == text.len() {
                    return Ok(Some(Slot::Whole(column)));
                }
                wording.parts.push((Name::new(&text[done..range.start]), column));
                done = range.end;
            } else if is_word(name) && !text.contains("</") {
                let columns = table.examples.columns.iter().map(Name::as_str);
                if range.len() == text.len() || nearest(name, columns.clone()).is_some() {
                    let remedy = crate::suggestion(name, columns, "columns");
                    return Err(self.error(node, format!("the examples have no column `{name}`")).remedy(remedy));
                }
            }
        }
        wording.tail = Name::new(&text[done..]);
        Ok((!wording.parts.is_empty()).then_some(Slot::Text(wording)))
    }

    /// The node itself or, for a scalar with placeholders, what the current row makes of it.
    pub(super) fn fixed(&mut self, node: &Node) -> Read<Node> {
        let slot = self.slot(node)?;
        if slot.is_some() {
            self.untagged(node)?;
        }
        Ok(match (slot, &mut self.table) {
            (Some(Slot::Whole(column)), Some(table)) => moved(&table.fix(column), node.start, true),
            (Some(Slot::Text(wording)), Some(table)) => {
                wording.parts.iter().for_each(|(_, column)| _ = table.fix(*column));
                let kind = Kind::Scalar { text: wording.filled(table.current_row()), plain: false };
                Node { kind, tag: Some(Name::new_static(FILLED)), ..*node }
            }
            _ => node.clone(),
        })
    }

    pub(super) fn fixed_key(&mut self, entry: &Entry) -> Read<Name> {
        if !entry.key.contains('<') {
            return Ok(entry.key.clone());
        }
        let kind = Kind::Scalar { text: entry.key.clone(), plain: false };
        self.text(&Node { start: entry.start, end: entry.start, tag: None, kind })
    }

    /// A text that keeps its placeholders as slots.
    pub(super) fn wording(&mut self, node: &Node) -> Read<Wording> {
        Ok(match self.slot(node)? {
            Some(Slot::Whole(column)) => Wording { parts: vec![(Name::default(), column)], tail: Name::default() },
            Some(Slot::Text(wording)) => wording,
            None => self.text(node)?.into(),
        })
    }
}
