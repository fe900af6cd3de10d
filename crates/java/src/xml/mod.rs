//! Spin's XML: a tree of elements that scripts can change, its text, and XPath on it.

mod element;
mod query;

use crate::{List, ListKind, Raise, Res, Val, nested, walk};
use runthrough_core::Name;
use std::cell::RefCell;
use std::fmt::Write;
use std::rc::{Rc, Weak};

const XMLNS: &str = "http://www.w3.org/2000/xmlns/";

fn error(class: &str, code: u8, message: String) -> Raise {
    crate::Throwable::new(
        format!("org.camunda.spin.xml.{class}Exception"),
        Some(format!("SPIN/DOM-XML-01{code:03} {message}").into()),
    )
    .into()
}

#[derive(Clone, PartialEq)]
struct QName {
    namespace: Option<Name>,
    prefix: Option<Name>,
    local: Name,
}

impl QName {
    fn new(namespace: Option<&str>, written: &str) -> QName {
        let (prefix, local) = written.split_once(':').map_or((None, written), |(prefix, local)| (Some(prefix), local));
        QName { namespace: namespace.map(Name::new), prefix: prefix.map(Name::new), local: local.into() }
    }

    fn written(&self) -> String {
        self.prefix.as_ref().map_or_else(|| self.local.to_string(), |prefix| format!("{prefix}:{}", self.local))
    }

    fn is(&self, namespace: Option<&str>, local: &str) -> bool {
        self.namespace.as_deref() == namespace && self.local == local
    }
}

struct Element {
    name: QName,
    /// With the declarations of namespaces, and ordered by name as in Java's DOM.
    attributes: RefCell<Vec<(QName, Name)>>,
    /// Elements, and strings for text.
    children: List,
    parent: RefCell<Weak<Element>>,
    own: Weak<Element>,
}

pub(crate) fn is_element(val: &Val) -> bool {
    val.as_native::<Element>().is_some()
}

pub(crate) fn parse(text: &str) -> Res<Val> {
    let malformed = |cause| error("SpinXmlDataFormat", 9, format!("Unable to parse input into DOM document: {cause}"));
    let document = roxmltree::Document::parse(text).map_err(malformed)?;
    build(document.root_element(), text, Weak::new(), 0)
}

fn build(node: roxmltree::Node, text: &str, parent: Weak<Element>, depth: u64) -> Res<Val> {
    if depth >= walk::DEPTH.get() {
        return Err(walk::too_deep().into());
    }
    let written =
        text[node.range().start + 1..].split(|letter: char| letter.is_whitespace() || "/>".contains(letter)).next();
    let name = QName::new(node.tag_name().namespace().filter(|uri| !uri.is_empty()), written.unwrap_or_default());
    let inherited = |namespace: &&roxmltree::Namespace| {
        node.parent_element().is_some_and(|parent| parent.namespaces().any(|own| own == *namespace))
    };
    let declarations = node.namespaces().filter(|namespace| !inherited(namespace)).map(|namespace| {
        (
            QName::new(Some(XMLNS), &namespace.name().map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"))),
            namespace.uri().into(),
        )
    });
    let attributes =
        node.attributes().map(|own| (QName::new(own.namespace(), &text[own.range_qname()]), own.value().into()));
    let mut attributes: Vec<(QName, Name)> = declarations.chain(attributes).collect();
    attributes.sort_by_cached_key(|(name, _)| name.written());
    let (attributes, children) = (RefCell::new(attributes), List::new(ListKind::ArrayList, Vec::new()));
    let element =
        Rc::new_cyclic(|own| Element { name, attributes, children, parent: RefCell::new(parent), own: own.clone() });
    for child in node.children() {
        if child.is_element() {
            element.children.push(build(child, text, element.own.clone(), depth + 1)?)?;
        } else if child.is_text() {
            element.children.push(child.text().into())?;
        }
    }
    Ok(Val::Native(element))
}

fn escaped(text: &str) -> String {
    walk::visit(text.len());
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Element {
    fn val(&self) -> Val {
        self.own.upgrade().map_or(Val::Null, |element| Val::Native(element))
    }

    fn content(&self, out: &mut String) {
        nested(self.children.len(), || {
            for child in self.children.items().iter() {
                match child.as_native::<Element>() {
                    Some(element) => element.content(out),
                    None => child.write_part(out),
                }
            }
        });
    }

    /// Indented, as Spin writes by default. `declared` has the prefixes in scope.
    fn write(&self, depth: usize, declared: &[(Option<Name>, Name)], out: &mut String) {
        let (attributes, mut declared) = (self.attributes.borrow(), declared.to_vec());
        _ = write!(out, "<{}", self.name.written());
        let (declarations, plain): (Vec<_>, Vec<_>) =
            attributes.iter().partition(|(name, _)| name.namespace.as_deref() == Some(XMLNS));
        let explicit =
            declarations.iter().map(|(name, uri)| (name.prefix.as_ref().map(|_| name.local.clone()), uri.clone()));
        let used = plain
            .iter()
            .map(|(name, _)| name)
            .filter(|name| name.prefix.as_ref().is_some_and(|prefix| prefix != "xml"))
            .chain([&self.name]);
        for (prefix, uri) in
            explicit.chain(used.map(|name| (name.prefix.clone(), name.namespace.clone().unwrap_or_default())))
        {
            if declared.iter().rfind(|(own, _)| *own == prefix).map_or("", |(_, uri)| uri) != uri {
                _ = write!(
                    out,
                    " xmlns{}=\"{}\"",
                    prefix.as_ref().map_or(String::new(), |prefix| format!(":{prefix}")),
                    escaped(&uri)
                );
                declared.push((prefix, uri));
            }
        }
        for (name, value) in plain {
            _ = write!(out, " {}=\"{}\"", name.written(), escaped(value).replace('"', "&quot;"));
        }
        let children: Vec<Val> = self
            .children
            .to_vec()
            .into_iter()
            .filter(|child| child.as_str().is_none_or(|text| !text.trim().is_empty()))
            .collect();
        if children.is_empty() {
            return out.push_str("/>");
        }
        out.push('>');
        let indent = |depth: usize, out: &mut String| {
            if children.iter().any(is_element) {
                _ = write!(out, "\n{:1$}", "", depth * 2);
            }
        };
        nested(children.len(), || {
            for child in &children {
                indent(depth + 1, out);
                match child.as_native::<Element>() {
                    Some(element) => element.write(depth + 1, &declared, out),
                    None => out.push_str(&escaped(&child.text())),
                }
            }
        });
        indent(depth, out);
        _ = write!(out, "</{}>", self.name.written());
    }
}
