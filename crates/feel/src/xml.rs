//! An XML variable as Camunda 7's FEEL sees it: a context of elements, `@attributes` and `$content`.

use roxmltree::{Document, Node};
use runthrough_core::{Name, Value, Vars, format_name};
use std::sync::Arc;

const DEEPEST: u32 = 200;

/// `None` if the text is not XML, or is nested too deep.
pub(crate) fn context(text: &str) -> Option<Value> {
    let document = Document::parse(text).ok()?;
    let root = document.root_element();
    Some(Value::map(Vars::from_iter([(element_name(root), element(root, DEEPEST)?)])))
}

fn qualified(node: Node<'_, '_>, namespace: Option<&str>, name: &str) -> Name {
    match namespace.and_then(|namespace| node.lookup_prefix(namespace)) {
        Some(prefix) => format_name!("{prefix}${name}"),
        None => name.into(),
    }
}

fn element_name(node: Node<'_, '_>) -> Name {
    qualified(node, node.tag_name().namespace(), node.tag_name().name())
}

fn element(node: Node<'_, '_>, depth: u32) -> Option<Value> {
    let mut entries = Vars::new();
    let content: String = node.descendants().filter(Node::is_text).filter_map(|part| part.text()).collect();
    if !content.trim().is_empty() {
        entries.insert("$content".into(), content.trim().into());
    }
    for attribute in node.attributes() {
        let name = qualified(node, attribute.namespace(), attribute.name());
        entries.insert(format_name!("@{name}"), attribute.value().into());
    }
    for child in node.children().filter(Node::is_element) {
        let (name, value) = (element_name(child), element(child, depth.checked_sub(1)?)?);
        match entries.get_mut(&name) {
            Some(Value::List(siblings)) => Arc::make_mut(siblings).push(value),
            Some(first) => *first = Value::list([first.clone(), value]),
            None => _ = entries.insert(name, value),
        }
    }
    Some(if entries.is_empty() { Value::Null } else { Value::map(entries) })
}
