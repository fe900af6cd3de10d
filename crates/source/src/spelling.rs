//! Slips in the names of XML elements and attributes, which a reader would pass over as extensions.

use crate::xml::{self, Node};
use crate::{Diagnostic, SourceFile, did_you_mean, slip};
use std::collections::HashSet;

/// Elements whose content is their author's own.
const FREE: [&str; 4] = ["description", "extensionElements", "CDLExtension", "semanticAnnotations"];

/// Refuses a name that is nearly one of the format's `words`. Other namespaces are left alone.
pub fn check_spelling(file: &SourceFile, root: Node<'_, '_>, words: &str) -> Result<(), Diagnostic> {
    let mut accepted: HashSet<&str> = words.split_whitespace().chain(FREE).collect();
    let is_own = |node: &Node| [None, root.tag_name().namespace()].contains(&node.tag_name().namespace());
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let attributes = node.attributes().filter(|it| it.namespace().is_none());
        let attributes = attributes.map(|it| (it.name(), "attribute", it.range().start));
        for (name, what, offset) in
            [(node.tag_name().name(), "element", node.range().start)].into_iter().chain(attributes)
        {
            if accepted.insert(name)
                && let Some(meant) = slip(name, words.split_whitespace())
            {
                let error = file.error(offset, format!("there is no {what} `{name}`, so it would have no effect"));
                return Err(error.remedy(did_you_mean(meant)));
            }
        }
        let first = pending.len();
        pending.extend(xml::elements(node).filter(|child| is_own(child) && !FREE.contains(&child.tag_name().name())));
        pending[first..].reverse();
    }
    Ok(())
}
