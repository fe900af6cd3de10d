//! Decisions, input data, knowledge models and services, and what each requires.

use super::boxed::expressions;
use super::{Reader, name};
use crate::model::{Declared, Element, Kind, Logic, Requirement, Service, Vendor};
use runthrough_core::{ModelKind, Name, Outline, format_name};
use runthrough_feel::ast::{Expr, Lambda};
use runthrough_feel::{Names, Type};
use runthrough_source::Severity;
use runthrough_source::xml::{self, Node};
use std::sync::Arc;

pub(super) fn is_element(node: Node<'_, '_>) -> bool {
    matches!(node.tag_name().name(), "decision" | "inputData" | "businessKnowledgeModel" | "decisionService")
}

/// The name by which others read an element's value.
fn variable<'a>(node: Node<'a, 'a>, vendor: Vendor) -> &'a str {
    let declared = xml::child(node, "variable").and_then(|variable| variable.attribute("name"));
    let id = node.attribute("id");
    let found = match vendor {
        Vendor::Standard => node.attribute("name").or(declared).or(id),
        _ if node.tag_name().name() == "decision" => declared.or(id),
        _ => node.attribute("name").or(id),
    };
    found.unwrap_or("")
}

impl<'a> Reader<'a> {
    pub(super) fn elements(&mut self) {
        for (index, (unit, node)) in self.nodes.iter().enumerate() {
            self.unit = &self.units[*unit];
            let is_imported = self.units.iter().flat_map(|other| &other.imports).any(|(_, imported)| imported == unit);
            let element = self.element(index, *node, is_imported);
            self.decisions.elements.push(element);
        }
        self.refuse_circles();
    }

    fn element(&mut self, index: usize, node: Node<'a, 'a>, is_imported: bool) -> Element {
        let (vendor, variable) = (self.unit.vendor, variable(node, self.unit.vendor));
        let requirements = self.requirements(node);
        let is_function = node.tag_name().name() == "businessKnowledgeModel";
        let required = requirements.iter().map(|required| self.variable_of(required.element));
        self.names = required.chain(is_function.then_some(variable)).collect::<Names>();
        let mut outline = self.outline(node, is_imported);
        let declared = xml::child(node, "variable").map_or(Declared::ANY, |variable| self.declared(variable));
        let kind = self.kind(index, node, &declared, &mut outline);
        let key = outline.key.clone();
        if !matches!(kind, Kind::Given) || (vendor == Vendor::Standard && node.tag_name().name() == "decision") {
            self.decisions.models.push((index, outline));
        }
        let qualified = is_imported.then(|| format_name!("{}#{variable}", self.unit.namespace()));
        Element { vendor, key, variable: variable.into(), qualified, declared, requirements, kind }
    }

    fn variable_of(&self, element: usize) -> &'a str {
        let (unit, node) = self.nodes[element];
        variable(node, self.units[unit].vendor)
    }

    /// What another file imports is named after its model, since ids and names are unique only within a file.
    fn outline(&mut self, node: Node<'a, 'a>, is_imported: bool) -> Outline {
        let label = node.attribute("name").filter(|name| !name.is_empty());
        let (mut key, mut label) = (Name::new(node.attribute("id").or(label).unwrap_or("")), label.map(Name::new));
        let is_alike = |(unit, other): &(usize, Node)| {
            let same = |attribute| {
                other.attribute(attribute).is_some() && other.attribute(attribute) == node.attribute(attribute)
            };
            !std::ptr::eq(&self.units[*unit], self.unit) && (same("id") || same("name"))
        };
        if is_imported && self.nodes.iter().any(is_alike) {
            (key, label) = (format_name!("{}.{}", name(self.unit.root), label.unwrap_or(key)), None);
        }
        let has_key = if self.unit.vendor == Vendor::Standard { !key.is_empty() } else { node.has_attribute("id") };
        if !has_key && node.tag_name().name() == "decision" {
            self.error(node, "this decision has no id", "give it one; suites and processes name it by that");
        }
        let (file, line) = (self.unit.file.path.clone(), self.line(node));
        Outline {
            key,
            label,
            kind: ModelKind::Decision,
            file,
            line,
            nodes: Vec::new(),
            flows: Vec::new(),
            code: Vec::new(),
            vocabulary: Vec::new(),
        }
    }

    fn kind(&mut self, index: usize, node: Node<'a, 'a>, declared: &Declared, outline: &mut Outline) -> Kind {
        let logic = expressions(node).next().map(|logic| logic.tag_name().name());
        match (node.tag_name().name(), self.unit.vendor, logic) {
            ("decision", Vendor::Camunda7, Some("literalExpression")) if xml::child(node, "variable").is_none() => {
                self.error(
                    node,
                    format!("the literal expression of {} has no variable", outline.key),
                    "give the decision a `variable` with a name",
                );
                Kind::Given
            }
            ("decision", Vendor::Standard | Vendor::Camunda8, Some(_))
            | ("decision", Vendor::Camunda7, Some("literalExpression"))
            | ("decision", _, Some("decisionTable")) => Kind::Decision(self.inner(node, outline)),
            ("decision", _, Some(other)) => {
                let message =
                    format!("this engine cannot evaluate a `{other}`, so there is no decision {}", outline.key);
                self.report(Severity::Warning, node, message, "use a decision table");
                Kind::Given
            }
            ("businessKnowledgeModel", Vendor::Standard | Vendor::Camunda8, _) => {
                match xml::child(node, "encapsulatedLogic") {
                    Some(logic) => {
                        let own = self.declared(logic).feel;
                        Kind::Knowledge(self.function(
                            logic,
                            if own == Type::Any { declared.feel.clone() } else { own },
                            outline,
                        ))
                    }
                    None => Kind::Given,
                }
            }
            ("decisionService", Vendor::Standard | Vendor::Flowable, _) => self.service(index, node, declared),
            _ => Kind::Given,
        }
    }

    fn service(&mut self, index: usize, node: Node<'a, 'a>, declared: &Declared) -> Kind {
        let mut members = |tag| -> Vec<usize> {
            xml::children(node, tag).filter_map(|reference| self.follow(reference)).map(|found| found.element).collect()
        };
        let inputs = [members("inputData"), members("inputDecision")].concat();
        let service =
            Service { inputs, encapsulated: members("encapsulatedDecision"), outputs: members("outputDecision") };
        if service.outputs.is_empty() {
            self.error(node, "this decision service has no output decision", "add the decision whose result it gives");
        }
        let own_unit = self.unit;
        let mut parameters = Vec::new();
        for input in &service.inputs {
            let (unit, node) = self.nodes[*input];
            self.unit = &self.units[unit];
            let wanted = xml::child(node, "variable").map_or(Type::Any, |variable| self.declared(variable).feel);
            parameters.push((self.variable_of(*input).into(), wanted));
        }
        self.unit = own_unit;
        let result = if let Type::Function(..) = self.resolved(&declared.feel) {
            self.result_type(&declared.feel)
        } else {
            declared.feel.clone()
        };
        let body = self.hosted(Logic::Service(index)).typed(result);
        Kind::Service(Expr::Function(Arc::new(Lambda { parameters, body })), service)
    }

    fn requirements(&mut self, node: Node<'a, 'a>) -> Vec<Requirement> {
        // The vendors take inputs from the variables, whatever the diagram says.
        let followed: &[&str] = match self.unit.vendor {
            Vendor::Standard => &["requiredDecision", "requiredKnowledge", "requiredInput"],
            Vendor::Camunda8 => &["requiredDecision", "requiredKnowledge"],
            Vendor::Camunda7 | Vendor::Flowable => &["requiredDecision"],
        };
        let edges = xml::children(node, "informationRequirement").chain(xml::children(node, "knowledgeRequirement"));
        let references =
            edges.flat_map(xml::elements).filter(|reference| followed.contains(&reference.tag_name().name()));
        let found: Vec<Requirement> = references.filter_map(|reference| self.follow(reference)).collect();
        // A knowledge model that requires itself is recursive, and knows its own name anyway.
        let is_function = node.tag_name().name() == "businessKnowledgeModel";
        found.into_iter().filter(|required| !is_function || self.nodes[required.element].1 != node).collect()
    }

    /// The element that an `href` names.
    fn follow(&mut self, reference: Node<'a, 'a>) -> Option<Requirement> {
        let href = reference.attribute("href").unwrap_or("");
        let (namespace, id) = href.rsplit_once('#').unwrap_or(("", href));
        let own = (namespace.is_empty() || namespace == self.unit.namespace()).then_some((None, self.unit));
        let imported = self
            .unit
            .imports
            .iter()
            .map(|(prefix, unit)| (Some(prefix).filter(|prefix| !prefix.is_empty()), &self.units[*unit]));
        let mut homes = own.into_iter().chain(imported.filter(|(_, unit)| unit.namespace() == namespace));
        let found = homes
            .find_map(|(prefix, unit)| Some(Requirement { element: *unit.elements.get(id)?, prefix: prefix.cloned() }));
        if found.is_none() {
            self.error(reference, format!("no element has the id `{href}`"), "mend the reference, or remove it");
        }
        found
    }

    fn refuse_circles(&mut self) {
        let order = self.decisions.in_order(&(0..self.nodes.len()).collect::<Vec<_>>(), |_| false);
        let mut is_placed = vec![false; order.len()];
        for index in order {
            let element = &self.decisions.elements[index];
            if let Some(later) = element.requirements.iter().find(|required| !is_placed[required.element]) {
                let (unit, node) = self.nodes[index];
                let message = format!(
                    "{} and {} require each other in a circle",
                    element.key, self.decisions.elements[later.element].key
                );
                self.unit = &self.units[unit];
                self.error(node, message, "remove one of the requirements");
            }
            is_placed[index] = true;
        }
    }
}
