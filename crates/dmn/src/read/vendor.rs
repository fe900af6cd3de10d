//! Whose engine a file is for.

use crate::model::Vendor;
use runthrough_core::Dialect;
use runthrough_source::xml::Node;

pub(super) fn vendor(root: Node<'_, '_>, dialect: Option<Dialect>) -> Vendor {
    let names = |hosts: &[&str]| {
        let mut namespaces = root.namespaces().map(|namespace| namespace.uri()).chain(root.attribute("namespace"));
        namespaces.any(|uri| hosts.iter().any(|host| uri.contains(host)))
    };
    let platform = root.attributes().find(|attribute| attribute.name() == "executionPlatform");
    match dialect {
        Some(Dialect::Camunda7) => Vendor::Camunda7,
        Some(Dialect::Camunda8) => Vendor::Camunda8,
        Some(Dialect::Flowable) => Vendor::Flowable,
        None if platform.is_some_and(|platform| platform.value() == "Camunda Cloud") => Vendor::Camunda8,
        None if names(&["flowable.org", "activiti.org", "activiti.com"]) => Vendor::Flowable,
        None if names(&["camunda.org", "operaton.org"]) || has_camunda_habits(root) => Vendor::Camunda7,
        None => Vendor::Standard,
    }
}

/// What means nothing in the standard: Java's number types, JUEL, or required decisions that have no variable to be read by.
fn has_camunda_habits(root: Node<'_, '_>) -> bool {
    let has = |tag: &str| root.descendants().any(|node| node.tag_name().name() == tag);
    let is_habit = |node: Node<'_, '_>| {
        matches!(node.attribute("typeRef"), Some("integer" | "long" | "double"))
            || node.attribute("expressionLanguage").is_some_and(|language| language.eq_ignore_ascii_case("juel"))
    };
    let is_beyond_camunda = |node: Node<'_, '_>| {
        matches!(node.attribute("hitPolicy"), Some("PRIORITY" | "OUTPUT ORDER"))
            || matches!(
                node.tag_name().name(),
                "itemDefinition" | "encapsulatedLogic" | "context" | "defaultOutputEntry"
            )
    };
    (root.descendants().any(is_habit) || (has("requiredDecision") && has("decisionTable") && !has("variable")))
        && !root.descendants().any(is_beyond_camunda)
}

/// An attribute in a vendor's namespace.
pub(super) fn extension<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == name && attribute.namespace().is_some())
        .map(|attribute| attribute.value())
}
