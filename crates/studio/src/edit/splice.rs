//! Which part of the text an edit replaces, and with what.

use super::data::Data;
use super::layout::{self, Collection, Member, line_start};
use super::{Operation, Part, at};
use std::ops::Range;

/// A part of the text, and what takes its place.
type Splice = (Range<usize>, String);

pub(super) struct Writer<'t> {
    pub(super) text: &'t str,
    pub(super) is_json: bool,
    /// The way to the edit has passed an anchor.
    pub(super) is_anchored: bool,
}

impl Writer<'_> {
    /// `expected` is the whole suite after the edit. What an alias or `<<` stands for is written out from that.
    pub(super) fn splice(&mut self, op: Operation, path: &[Part], value: &Data, expected: &Data) -> Option<Splice> {
        let (text, mut within) = (self.text, 0..self.text.len());
        for (depth, part) in path.iter().enumerate() {
            let mut written_out =
                |depth| self.splice(Operation::Set, &path[..depth], at(expected, &path[..depth])?, expected);
            let Some(holder) = layout::collection(text, within.clone()) else { return written_out(depth) };
            let index = match part {
                Part::Index(index) => Some(*index),
                Part::Key(key) => holder.members.iter().position(|member| member.key.as_ref() == Some(key)),
            };
            let (member, is_last) = (index.and_then(|index| holder.members.get(index)), depth + 1 == path.len());
            match (member, op) {
                (None, _) if !is_last => return written_out(depth + 1),
                _ if holder.members.len() == usize::from(op == Operation::Remove) && is_last => {
                    return written_out(depth);
                }
                (Some(member), _) if !is_last => {
                    within = member.value..member.span.end;
                    self.is_anchored |= layout::content(text, within.clone()).1;
                }
                (Some(member), Operation::Set) => return Some(self.replace(member, value)),
                (Some(_), Operation::Remove) => return Some(self.remove(&holder, index?)),
                (Some(_), Operation::Swap) => return self.swap(&holder, index?),
                (_, Operation::Set | Operation::Insert) => return self.add(&holder, part, value),
                (None, _) => return None,
            }
        }
        None
    }

    pub(super) fn replace(&mut self, member: &Member, value: &Data) -> Splice {
        let (span, new) = (layout::value_span(self.text, member), value.flow(self.is_json));
        self.is_anchored |= layout::content(self.text, member.value..member.span.end).1;
        // Brackets may not stand in the column of their key, as dashes may.
        let lead = &self.text[member.value..span.start];
        let is_on_own_line = lead.contains('\n') && !lead.contains('#');
        match (span.is_empty(), is_on_own_line) {
            (true, _) => (span, format!(" {new}")),
            (_, true) => (member.value + lead.trim_end().len()..span.end, format!(" {new}")),
            _ => (span, new),
        }
    }

    fn add(&self, Collection { column, members }: &Collection, part: &Part, value: &Data) -> Option<Splice> {
        let (index, new) = match (part, column) {
            (Part::Index(index), Some(column)) => (*index, value.block_item(*column)),
            (Part::Index(index), None) => (*index, value.flow(self.is_json)),
            (Part::Key(key), _) => {
                // Settings stand above the long lists.
                let long = members.iter().position(|it| matches!(it.key.as_deref(), Some("steps" | "scenarios")));
                let new = column.map_or_else(|| value.flow_entry(key, self.is_json), |at| value.block_entry(key, at));
                (long.filter(|index| *index > 0).unwrap_or(members.len()), new)
            }
        };
        let first = members.first()?.span.start;
        let indent = &self.text[line_start(self.text, first)..first];
        let separator = match (column, part) {
            // Scenarios have an empty line between them.
            (Some(column), Part::Index(_)) if new.starts_with("- name:") => format!("\n\n{}", " ".repeat(*column)),
            (Some(column), _) => format!("\n{}", " ".repeat(*column)),
            (None, _) if indent.trim().is_empty() => format!(",\n{indent}"),
            (None, _) => ", ".to_owned(),
        };
        Some(match index.checked_sub(1) {
            Some(before) => {
                let end = members.get(before)?.span.end;
                (end..end, separator + &new)
            }
            None if column.is_some() && indent.trim().is_empty() => {
                let start = layout::with_comments(self.text, &members[0]);
                (start..start, format!("{indent}{new}{}", separator.trim_end_matches(' ')))
            }
            None => (first..first, new + &separator),
        })
    }

    /// Of a collection that has other members too. Comments on lines of their own stay.
    pub(super) fn remove(&self, Collection { column, members }: &Collection, index: usize) -> Splice {
        let (text, span) = (self.text, &members[index].span);
        let start = line_start(text, span.start);
        let span = match members.get(index + 1) {
            _ if column.is_some() && text[start..span.start].trim().is_empty() => {
                let above = text[..start].trim_end();
                match index {
                    0 => start..text.len() - text[span.end..].trim_start_matches(['\r', '\n']).len(),
                    _ => layout::line_end(text, above.len())..span.end,
                }
            }
            Some(next) => span.start..next.span.start,
            None => members[index - 1].span.end..span.end,
        };
        (span, String::new())
    }

    /// In a block, each takes along the comments right above it.
    pub(super) fn swap(&self, Collection { column, members }: &Collection, index: usize) -> Option<Splice> {
        let span = |it: &Member| column.map_or(it.span.start, |_| layout::with_comments(self.text, it))..it.span.end;
        let (first, second) = (span(&members[index]), span(members.get(index + 1)?));
        let parts = [second.clone(), first.end..second.start, first.clone()].map(|part| self.text.get(part));
        Some((first.start..second.end, parts.into_iter().collect::<Option<String>>()?))
    }
}
