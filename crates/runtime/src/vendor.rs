//! The vendors' XML namespaces.

use runthrough_core::Dialect;
use runthrough_source::xml::{self, Node};

const CAMUNDA: &[&str] = &[
    "http://camunda.org/schema/1.0/bpmn",
    "http://camunda.org/schema/1.0/cmmn",
    "http://operaton.org/schema/1.0/bpmn",
    "http://operaton.org/schema/1.0/cmmn",
];
const FLOWABLE: &[&str] = &["http://flowable.org/bpmn", "http://flowable.org/cmmn"];
const ACTIVITI: &str = "http://activiti.org/bpmn";
const ZEEBE: &str = "http://camunda.org/schema/zeebe/1.0";
const MODELER: &str = "http://camunda.org/schema/modeler/1.0";

fn owner(namespace: &str) -> Option<Dialect> {
    match namespace {
        ZEEBE => Some(Dialect::Camunda8),
        ACTIVITI => Some(Dialect::Flowable),
        _ if CAMUNDA.contains(&namespace) => Some(Dialect::Camunda7),
        _ => FLOWABLE.contains(&namespace).then_some(Dialect::Flowable),
    }
}

/// Whether this engine reads extensions in this namespace. Both descend from Activiti, and Flowable
/// also takes Camunda's.
pub fn reads(dialect: Dialect, namespace: Option<&str>) -> bool {
    namespace.is_some_and(|namespace| match dialect {
        Dialect::Camunda7 => namespace == ACTIVITI || CAMUNDA.contains(&namespace),
        Dialect::Flowable => owner(namespace).is_some_and(|owner| owner != Dialect::Camunda8),
        Dialect::Camunda8 => namespace == ZEEBE,
    })
}

/// The engine that a document is written for. Editors leave declarations behind, so what is used
/// counts before what is only declared, and Activiti's namespace, which both its heirs read, last.
pub fn dialect_of(root: Node<'_, '_>) -> Option<Dialect> {
    let mut used: Vec<&str> = Vec::new();
    for element in root.descendants().filter(Node::is_element) {
        let attributes = element.attributes().filter_map(|attribute| attribute.namespace());
        for namespace in element.tag_name().namespace().into_iter().chain(attributes) {
            if !used.contains(&namespace) {
                used.push(namespace);
            }
        }
    }
    if used.contains(&ZEEBE) || root.attribute((MODELER, "executionPlatform")) == Some("Camunda Cloud") {
        return Some(Dialect::Camunda8);
    }
    let named = used.into_iter().chain(root.namespaces().map(|namespace| namespace.uri()));
    let owners: Vec<_> = named.filter_map(|namespace| Some((namespace == ACTIVITI, owner(namespace)?))).collect();
    owners
        .into_iter()
        .min_by_key(|(shared, _)| *shared)
        .map(|(_, dialect)| dialect)
        .or_else(|| root.attribute("targetNamespace")?.contains("flowable.org").then_some(Dialect::Flowable))
}

/// A vendor's attribute, even if it is empty.
pub fn raw_attribute<'a>(dialect: Dialect, element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut attributes = element.attributes();
    attributes.find(|it| it.name() == name && reads(dialect, it.namespace())).map(|it| it.value())
}

/// The vendor's elements of this name among an element's extensions. Flowable goes by the name alone.
pub fn extensions<'a, 'input>(
    dialect: Dialect,
    element: Node<'a, 'input>,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    xml::children(element, "extensionElements")
        .flat_map(move |extensions| xml::children(extensions, name))
        .filter(move |child| dialect == Dialect::Flowable || reads(dialect, child.tag_name().namespace()))
}

/// A plain attribute that is not blank.
pub fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    element.attribute(name).filter(|value| !value.trim().is_empty())
}

/// An element's text, trimmed, if it is not blank.
pub fn content(element: Node<'_, '_>) -> Option<String> {
    Some(xml::text(element).trim().to_owned()).filter(|text| !text.is_empty())
}

/// Whether a plain attribute says `true`.
pub fn is_set(element: Node<'_, '_>, name: &str) -> bool {
    element.attribute(name).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
}
