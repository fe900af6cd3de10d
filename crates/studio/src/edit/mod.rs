//! Changing a suite's text in one place, so that its comments, order and all other lines stay as they are.

mod data;
mod layout;
#[cfg(test)]
mod tests;

use data::Data;
use layout::{Collection, Member, line_start};
use runthrough_source::yaml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::ops::Range;

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Part {
    Index(usize),
    Key(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    /// Replaces a value, or adds a key.
    Set,
    /// Adds an item to a list.
    Insert,
    Remove,
    /// Exchanges an item with the next.
    Swap,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Edit {
    op: Operation,
    path: Vec<Part>,
    #[serde(default)]
    value: Json,
}

/// The text after these edits, with its content and the places of its steps.
pub fn answer(mut file: SourceFile, edits: &[Edit]) -> Result<Json, Diagnostic> {
    let mut is_shared = false;
    for edit in edits {
        is_shared |= apply(&mut file, edit)?;
    }
    let (tree, mut places) = (yaml::parse(&file)?, Map::new());
    note_places(&tree, "", &mut places);
    Ok(json!({"text": file.text, "tree": Data::from(&tree).to_page(), "places": places, "shared": is_shared}))
}

/// For each map in a list, by its path, the `line:column` of its keys. A step's result has that of its verb.
fn note_places(node: &Node, path: &str, places: &mut Map<String, Json>) {
    for entry in node.map().unwrap_or_default() {
        for (index, item) in entry.value.list().unwrap_or_default().iter().enumerate() {
            let path = format!("{path}/{}/{index}", entry.key);
            let keys = item.map().unwrap_or_default().iter().map(|it| format!("{}:{}", it.start.line, it.start.column));
            places.insert(path.clone(), keys.collect());
            note_places(item, &path, places);
        }
    }
}

/// Says whether the edit has reached other places too, through an anchor.
fn apply(file: &mut SourceFile, edit: &Edit) -> Result<bool, Diagnostic> {
    let refusal = |cause: &str| Diagnostic::error(&file.path, cause).remedy("make this change in the suite's text");
    let value = Data::from_page(&edit.value, &file.path)?;
    let mut expected = Data::from(&yaml::parse(file)?);
    change(&mut expected, edit, &value).ok_or_else(|| refusal("the suite has no such place"))?;
    let is_json = file.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let mut writer = Writer { text: &file.text, is_json, is_anchored: false };
    let unwritable = || refusal("this part of the suite is written in a way that the studio cannot change safely");
    let (span, new) = writer.splice(edit.op, &edit.path, &value, &expected).ok_or_else(unwritable)?;
    let new = if file.text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new };
    let edited = SourceFile::new(&file.path, [&file.text[..span.start], &new, &file.text[span.end..]].concat());
    let found = yaml::parse(&edited).map_err(|error| match error.message.contains("anchor") {
        true => refusal("an alias further down needs an anchor that stands here"),
        false => unwritable(),
    });
    let found = Data::from(&found?);
    let holder = &edit.path[..edit.path.len() - 1];
    let is_exact = found.means(&expected);
    let is_as_meant = at(&found, holder).zip(at(&expected, holder)).is_some_and(|(found, meant)| found.means(meant));
    if !(is_exact || writer.is_anchored && is_as_meant) {
        return Err(unwritable());
    }
    *file = edited;
    Ok(!is_exact)
}

fn at<'d>(data: &'d Data, path: &[Part]) -> Option<&'d Data> {
    path.iter().try_fold(data, |data, part| match (data, part) {
        (Data::List(items), Part::Index(index)) => items.get(*index),
        (Data::Map(entries), Part::Key(key)) => entries.iter().find(|entry| entry.0 == *key).map(|entry| &entry.1),
        _ => None,
    })
}

/// What the edit means, apart from any layout.
fn change(data: &mut Data, edit: &Edit, value: &Data) -> Option<()> {
    let (last, above) = edit.path.split_last()?;
    let holder = above.iter().try_fold(data, |data, part| match (data, part) {
        (Data::List(items), Part::Index(index)) => items.get_mut(*index),
        (Data::Map(entries), Part::Key(key)) => {
            entries.iter_mut().find(|entry| entry.0 == *key).map(|entry| &mut entry.1)
        }
        _ => None,
    })?;
    match (holder, last) {
        (Data::List(items), &Part::Index(index)) => match edit.op {
            Operation::Set => *items.get_mut(index)? = value.clone(),
            Operation::Insert if index <= items.len() => items.insert(index, value.clone()),
            Operation::Remove if index < items.len() => _ = items.remove(index),
            Operation::Swap if index < items.len().saturating_sub(1) => items.swap(index, index + 1),
            _ => return None,
        },
        (Data::Map(entries), Part::Key(key)) => match (edit.op, entries.iter().position(|entry| entry.0 == *key)) {
            (Operation::Set, Some(index)) => entries[index].1 = value.clone(),
            (Operation::Set, None) => entries.push((key.clone(), value.clone())),
            (Operation::Remove, Some(index)) => _ = entries.remove(index),
            _ => return None,
        },
        _ => return None,
    }
    Some(())
}

/// A part of the text, and what takes its place.
type Splice = (Range<usize>, String);

struct Writer<'t> {
    text: &'t str,
    is_json: bool,
    /// The way to the edit has passed an anchor.
    is_anchored: bool,
}

impl Writer<'_> {
    /// `expected` is the whole suite after the edit. What an alias or `<<` stands for is written out from that.
    fn splice(&mut self, op: Operation, path: &[Part], value: &Data, expected: &Data) -> Option<Splice> {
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

    fn replace(&mut self, member: &Member, value: &Data) -> Splice {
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
    fn remove(&self, Collection { column, members }: &Collection, index: usize) -> Splice {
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
    fn swap(&self, Collection { column, members }: &Collection, index: usize) -> Option<Splice> {
        let span = |it: &Member| column.map_or(it.span.start, |_| layout::with_comments(self.text, it))..it.span.end;
        let (first, second) = (span(&members[index]), span(members.get(index + 1)?));
        let parts = [second.clone(), first.end..second.start, first.clone()].map(|part| self.text.get(part));
        Some((first.start..second.end, parts.into_iter().collect::<Option<String>>()?))
    }
}
