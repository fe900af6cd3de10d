//! A model as a page knows it: its outline and its pictures.

use runthrough_core::{Node, Outline, Trigger};
use runthrough_diagram::Sheet;
use serde_json::{Value as Json, json};
use std::path::Path;

/// The same in every suite that loads the model.
pub fn model_id(file: &Path, key: &str) -> String {
    format!("{}#{key}", file.display())
}

pub(crate) fn message(outline: &Outline, sheets: Vec<Sheet>) -> Json {
    let sheets: Json = sheets.into_iter().map(|sheet| json!({"title": sheet.title, "svg": sheet.svg})).collect();
    let mut nodes: Vec<_> = outline.nodes.iter().map(node).collect();
    for code in &outline.code {
        if let Some((node, callee)) = code.node.and_then(|index| nodes.get_mut(index as usize)).zip(code.callee()) {
            node["calls"] = callee.into();
        }
    }
    let id = |index: u32| outline.nodes[index as usize].id.as_str();
    let flows = outline.flows.iter().map(|flow| {
        json!({"id": flow.id.as_str(), "label": flow.label.as_deref(), "source": id(flow.source), "target": id(flow.target)})
    });
    let unmocked =
        outline.code.iter().filter(|code| code.needs_mock).filter_map(|code| {
            Some(json!({"key": outline.mock_key(code)?.as_str(), "kind": format!("{:?}", code.kind)}))
        });
    json!({
        "type": "model", "id": model_id(&outline.file, &outline.key), "key": outline.key.as_str(),
        "label": outline.label.as_deref(), "kind": format!("{:?}", outline.kind), "file": outline.file.to_string_lossy(),
        "nodes": nodes, "flows": flows.collect::<Json>(), "unmocked": unmocked.collect::<Json>(), "sheets": sheets,
    })
}

fn node(node: &Node) -> Json {
    let trigger = node.trigger.as_ref().map(|trigger| match trigger {
        Trigger::Timer => json!(["timer", null]),
        Trigger::Condition => json!(["condition", null]),
        Trigger::Message(name) => json!(["message", name.as_deref()]),
        Trigger::Signal(name) => json!(["signal", name.as_deref()]),
        Trigger::Event(key) => json!(["event", key.as_str()]),
    });
    json!({
        "id": node.id.as_str(), "alias": node.alias.as_deref(), "label": node.label.as_deref(),
        "kind": format!("{:?}", node.kind), "parent": node.parent, "trigger": trigger,
    })
}
