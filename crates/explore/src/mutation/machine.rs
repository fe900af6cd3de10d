//! Mutations of a state machine, which is YAML or JSON.

use super::xml::NOBODY;
use super::{Mutation, code};
use runthrough_source::SourceFile;
use runthrough_source::yaml::{self, Kind, Node};

pub(super) fn mutations(file: &SourceFile) -> Vec<Mutation> {
    let mut all = Vec::new();
    yaml::parse(file)
        .into_iter()
        .filter(|tree| tree.get("states").is_some())
        .for_each(|tree| visit(file, "", &tree, &mut all));
    // An alias leads to its anchor's text again.
    all.sort_by(|one, other| (one.offset, &one.description).cmp(&(other.offset, &other.description)));
    all.dedup();
    all
}

fn visit(file: &SourceFile, key: &str, node: &Node, all: &mut Vec<Mutation>) {
    let text = match &node.kind {
        Kind::Scalar { text, .. } => text.as_str(),
        Kind::List(items) => return items.iter().for_each(|item| visit(file, key, item, all)),
        Kind::Map(entries) => {
            return entries
                .iter()
                .for_each(|it| visit(file, if it.key == "<ref>" { key } else { &it.key }, &it.value, all));
        }
    };
    let changes: Vec<_> = match key {
        "if" if !matches!(text, "true" | "false") => {
            let moved = code::boundaries(text, false).into_iter().map(|new| ("move-boundary", new));
            [("negate-condition", format!("(!({text}))"))].into_iter().chain(moved).collect()
        }
        "after" => code::later(text).map(|new| ("change-timer", new)).into_iter().collect(),
        "by" | "role" => vec![("change-assignee", NOBODY.to_owned())],
        "set" | "update" => vec![("drop-mapping", "vars.unused".to_owned())],
        _ => return,
    };
    let line: usize = file.text.split_inclusive('\n').take(node.start.line as usize - 1).map(str::len).sum();
    let column: usize = file.text[line..].chars().take(node.start.column as usize - 1).map(char::len_utf8).sum();
    // A text with escapes, or folded over lines, is not found as it reads, and is left alone.
    let Some(start) =
        file.text[line + column..].find(text).filter(|skipped| *skipped < 40).map(|it| line + column + it)
    else {
        return;
    };
    for (kind, new) in changes {
        let (description, edits) = (format!("{key}: {text} becomes {new}"), vec![(start..start + text.len(), new)]);
        all.push(Mutation { kind, description, element: None, gate: None, edits, offset: start });
    }
}
