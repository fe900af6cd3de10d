//! XML documents with positions.

use crate::{Diagnostic, SourceFile};
use runthrough_core::limits::Limit;

pub use roxmltree::{Document, Node};

/// The namespace of `xsi:type` and `xsi:nil`.
pub const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// Readers recurse over elements, so the depth bounds their stack.
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_XML_DEPTH", 200);

pub fn parse(file: &SourceFile) -> Result<Document<'_>, Diagnostic> {
    if file.text.trim().is_empty() {
        return Err(Diagnostic::error(&file.path, "the file is empty").remedy("save the model again, or remove it"));
    }
    crate::at_hand::note(&file.path);
    let document = Document::parse(&file.text).map_err(|error| malformed(file, &error))?;
    match too_deep(document.root_element(), DEPTH.get()) {
        Some(node) => {
            let message = format!("elements are nested more than {} deep", DEPTH.get());
            Err(file.error(node.range().start, message).remedy(DEPTH.how_to_raise()))
        }
        None => Ok(document),
    }
}

fn malformed(file: &SourceFile, error: &roxmltree::Error) -> Diagnostic {
    use roxmltree::Error::{DtdDetected, UnclosedRootNode, UnexpectedEndOfStream};
    match error {
        UnclosedRootNode | UnexpectedEndOfStream => file
            .error(file.text.len(), "the XML ends before its elements are closed")
            .remedy("the file looks cut off; save or copy it again"),
        DtdDetected => file
            .error(file.text.find("<!DOCTYPE").unwrap_or(0), "a DOCTYPE is not allowed in a model")
            .remedy("remove the DOCTYPE declaration"),
        _ => Diagnostic::error(&file.path, format!("this is not well-formed XML: {error}"))
            .at(error.pos().row, error.pos().col)
            .remedy("mend the XML, or save the model again from its editor"),
    }
}

fn too_deep<'a, 'input>(node: Node<'a, 'input>, left: u64) -> Option<Node<'a, 'input>> {
    match left {
        0 => Some(node),
        _ => elements(node).find_map(|child| too_deep(child, left - 1)),
    }
}

/// The child elements.
pub fn elements<'a, 'input>(node: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(Node::is_element)
}

/// The child elements of this local name, in any namespace.
pub fn children<'a, 'input>(node: Node<'a, 'input>, name: &str) -> impl Iterator<Item = Node<'a, 'input>> {
    elements(node).filter(move |child| child.tag_name().name() == name)
}

pub fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    children(node, name).next()
}

/// An element's own text, also where comments interrupt it.
pub fn text(node: Node<'_, '_>) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

/// Text that reads back the same from an element, or from an attribute between either kind of quotes.
pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '"' => out += "&quot;",
            '\'' => out += "&apos;",
            '\t' => out += "&#9;",
            '\n' => out += "&#10;",
            '\r' => out += "&#13;",
            _ => out.push(letter),
        }
    }
    out
}
