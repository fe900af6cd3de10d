//! Eclipse XMI: elements refer to each other by paths such as `//@a.0/@b.2`.

use crate::xml::{self, Node, SCHEMA_INSTANCE};
use crate::{Diagnostic, SourceFile};
use std::collections::HashMap;

pub struct References<'a> {
    file: &'a SourceFile,
    root: Node<'a, 'a>,
    /// By parent and name.
    children: HashMap<(Node<'a, 'a>, &'a str), Vec<Node<'a, 'a>>>,
}

impl<'a> References<'a> {
    pub fn new(file: &'a SourceFile, root: Node<'a, 'a>) -> References<'a> {
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for parent in root.descendants() {
            for child in xml::elements(parent) {
                children.entry((parent, child.tag_name().name())).or_default().push(child);
            }
        }
        References { file, root, children }
    }

    /// The elements that an attribute refers to, each of which must have one of these names.
    pub fn all(&self, node: Node<'a, 'a>, attribute: &str, names: &[&str]) -> Result<Vec<Node<'a, 'a>>, Diagnostic> {
        let resolve = |path: &'a str| {
            self.follow(path).filter(|found| names.contains(&found.tag_name().name())).ok_or_else(|| {
                let message = format!("`{attribute}` refers to `{path}`, which is none of this file's `{}`", names[0]);
                let remedy = "positions count from 0 among elements of one name; mend the reference";
                self.file.error(start_of(node, attribute), message).remedy(remedy)
            })
        };
        node.attribute(attribute).unwrap_or_default().split_whitespace().map(resolve).collect()
    }

    pub fn optional(
        &self,
        node: Node<'a, 'a>,
        attribute: &str,
        names: &[&str],
    ) -> Result<Option<Node<'a, 'a>>, Diagnostic> {
        Ok(self.all(node, attribute, names)?.first().copied())
    }

    pub fn one(&self, node: Node<'a, 'a>, attribute: &str, names: &[&str]) -> Result<Node<'a, 'a>, Diagnostic> {
        self.optional(node, attribute, names)?.ok_or_else(|| missing(self.file, node, attribute))
    }

    fn follow(&self, path: &'a str) -> Option<Node<'a, 'a>> {
        path.trim_start_matches('#').strip_prefix("//")?.split('/').try_fold(self.root, |parent, step| {
            let step = step.strip_prefix('@')?;
            let (name, position) = step.split_once('.').unwrap_or((step, "0"));
            self.children.get(&(parent, name))?.get(position.parse::<usize>().ok()?).copied()
        })
    }
}

/// The local part of an element's `xsi:type`.
pub fn kind<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute((SCHEMA_INSTANCE, "type")).map(|name| name.rsplit(':').next().unwrap_or(name).trim())
}

/// An attribute, trimmed. An empty one is as good as none.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|found| found.name() == name && found.namespace().is_none())
        .map(|found| found.value().trim())
        .filter(|value| !value.is_empty())
}

pub fn required<'a>(file: &SourceFile, node: Node<'a, '_>, name: &str) -> Result<&'a str, Diagnostic> {
    attribute(node, name).ok_or_else(|| missing(file, node, name))
}

pub fn flag(file: &SourceFile, node: Node<'_, '_>, name: &str) -> Result<Option<bool>, Diagnostic> {
    let read = |text: &str| match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(file.error(start_of(node, name), format!("`{name}` is `{text}`")).remedy("write true or false")),
    };
    attribute(node, name).map(read).transpose()
}

/// The offset of an attribute, or else of its element.
pub fn start_of(node: Node<'_, '_>, attribute: &str) -> usize {
    node.attribute_node(attribute).map_or(node.range(), |found| found.range()).start
}

fn missing(file: &SourceFile, node: Node<'_, '_>, name: &str) -> Diagnostic {
    let element = kind(node).unwrap_or(node.tag_name().name());
    file.error(node.range().start, format!("this `{element}` has no `{name}`"))
        .remedy(format!("add the attribute `{name}`"))
}
