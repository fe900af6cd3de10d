//! Changing a suite's text in one place, so that its comments, order and all other lines stay as they are.

mod data;
mod layout;
mod splice;
#[cfg(test)]
mod tests;

use data::Data;
use runthrough_source::yaml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use splice::Writer;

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
