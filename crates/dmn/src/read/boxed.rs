//! Boxed expressions, which become trees of FEEL.

use super::{Reader, name};
use crate::cell::Code;
use crate::model::Logic;
use crate::table::HitPolicy;
use runthrough_core::{Name, Outline};
use runthrough_feel::Type;
use runthrough_feel::ast::{Expr, Iteration, Lambda, LoopKind};
use runthrough_source::Severity;
use runthrough_source::xml::{self, Node};
use std::sync::Arc;

const KINDS: [&str; 12] = [
    "literalExpression",
    "decisionTable",
    "context",
    "invocation",
    "functionDefinition",
    "relation",
    "list",
    "conditional",
    "filter",
    "for",
    "some",
    "every",
];

/// The expressions that an element holds.
pub(super) fn expressions<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    xml::elements(node).filter(|child| KINDS.contains(&child.tag_name().name()))
}

fn required(expression: Expr, wanted: Type) -> Expr {
    Expr::Required(Box::new(expression), Box::new(wanted))
}

impl<'a> Reader<'a> {
    /// The expression that this element holds, or null.
    pub(super) fn inner(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        expressions(node).next().map_or(Expr::NULL, |expression| self.boxed(expression, outline))
    }

    fn part(&mut self, node: Node<'a, 'a>, tag: &str, outline: &mut Outline) -> Expr {
        match xml::child(node, tag) {
            Some(part) => self.inner(part, outline),
            None => {
                self.error(node, format!("this `{}` has no `{tag}`", node.tag_name().name()), "fill in all its boxes");
                Expr::NULL
            }
        }
    }

    pub(super) fn hosted(&mut self, logic: Logic) -> Expr {
        self.decisions.logic.push(logic);
        Expr::Hosted(self.decisions.logic.len() as u32 - 1)
    }

    fn boxed(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        let declared = self.declared(node).feel;
        let expression = match node.tag_name().name() {
            "literalExpression" => self.literal(node, outline),
            "decisionTable" => {
                let table = self.table(node, outline);
                // Editors differ on whether a collecting table's type is the list's or an item's.
                let is_ambiguous = table.policy.is_multiple() || matches!(table.policy, HitPolicy::Aggregate(_));
                let is_decision = node.parent().is_some_and(|parent| parent.tag_name().name() == "decision");
                let hosted = self.hosted(Logic::Table(Box::new(table)));
                return if is_ambiguous || is_decision { hosted } else { hosted.typed(declared) };
            }
            "context" => self.context(node, outline),
            "invocation" => self.invocation(node, outline),
            "functionDefinition" => return self.function(node, declared, outline),
            "relation" => return self.relation(node, outline),
            "list" => Expr::List(expressions(node).map(|item| self.boxed(item, outline)).collect()),
            "conditional" => {
                let [condition, then, otherwise] = ["if", "then", "else"].map(|tag| self.part(node, tag, outline));
                Expr::If(Box::new([required(condition, Type::Boolean), then, otherwise]))
            }
            "filter" => {
                let [list, condition] = ["in", "match"].map(|tag| self.part(node, tag, outline));
                Expr::Filter(Box::new(list), Box::new(required(condition, Type::Boolean)))
            }
            "for" => self.iteration(node, LoopKind::For, outline),
            "some" => self.iteration(node, LoopKind::Some, outline),
            _ => self.iteration(node, LoopKind::Every, outline),
        };
        expression.typed(declared)
    }

    fn literal(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        let cell = self.cell(node, &|| outline.label.as_ref().unwrap_or(&outline.key).to_string(), false);
        self.note_uses(&cell, None, outline);
        match cell.code {
            Code::Empty => Expr::NULL,
            Code::Feel(expression) => {
                if expression.uses().is_unsupported {
                    self.external(node);
                }
                expression
            }
            _ => self.hosted(Logic::Cell(cell)),
        }
    }

    fn external(&mut self, node: Node<'a, 'a>) {
        self.report(Severity::Unsupported, node, "an external function cannot be run here", "write it in FEEL");
    }

    fn context(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        let (mut entries, mut result) = (Vec::new(), None);
        for entry in xml::children(node, "contextEntry") {
            // Only a function sees its own name; to another entry, `a+b` may be the sum that it is named after.
            let own = xml::child(entry, "variable").map_or("", name);
            if xml::child(entry, "functionDefinition").is_some() {
                self.names.insert(own);
            }
            let value = self.inner(entry, outline);
            self.names.insert(own);
            match xml::child(entry, "variable") {
                // Editors give a function's entry the type of the function or of its result.
                Some(variable) if matches!(value, Expr::Function(_)) => entries.push((name(variable).into(), value)),
                Some(variable) => entries.push((name(variable).into(), value.typed(self.declared(variable).feel))),
                None => result = Some(Box::new(value)),
            }
        }
        Expr::Context(entries, result)
    }

    fn invocation(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        // Some editors give the function's name the type of its result.
        let callee = match self.inner(node, outline) {
            Expr::Typed(callee, _) => *callee,
            callee => callee,
        };
        let (mut arguments, mut names) = (Vec::new(), Vec::new());
        for binding in xml::children(node, "binding") {
            names.push(xml::child(binding, "parameter").map_or("", name).into());
            arguments.push(self.inner(binding, outline));
        }
        Expr::call(callee, arguments, names)
    }

    /// `declared` is the type of the function or of its result.
    pub(super) fn function(&mut self, node: Node<'a, 'a>, declared: Type, outline: &mut Outline) -> Expr {
        let mut parameters: Vec<(Name, Type)> = Vec::new();
        for parameter in xml::children(node, "formalParameter") {
            self.names.insert(name(parameter));
            parameters.push((name(parameter).into(), self.declared(parameter).feel));
        }
        let kind = node.attributes().find(|attribute| attribute.name() == "kind").map_or("FEEL", |kind| kind.value());
        let body = if kind.starts_with(['F', 'f']) {
            self.inner(node, outline).typed(self.result_type(&declared))
        } else {
            self.external(node);
            Expr::Unsupported("an external function".into())
        };
        Expr::Function(Arc::new(Lambda { parameters, body }))
    }

    /// What a function of this type gives.
    pub(super) fn result_type(&self, declared: &Type) -> Type {
        if let Type::Function(_, result) = self.resolved(declared) { (**result).clone() } else { Type::Any }
    }

    fn relation(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Expr {
        let columns: Vec<_> =
            xml::children(node, "column").map(|column| (name(column), self.declared(column).feel)).collect();
        let mut rows = Vec::new();
        for row in xml::children(node, "row") {
            if expressions(row).count() != columns.len() {
                self.error(
                    row,
                    format!("this row does not have {} cells", columns.len()),
                    "give it one for each column",
                );
            }
            let cells = columns.iter().zip(expressions(row));
            let entries =
                cells.map(|((name, wanted), cell)| ((*name).into(), self.boxed(cell, outline).typed(wanted.clone())));
            rows.push(Expr::Row(entries.collect()));
        }
        Expr::List(rows)
    }

    fn iteration(&mut self, node: Node<'a, 'a>, kind: LoopKind, outline: &mut Outline) -> Expr {
        let name = node.attribute("iteratorVariable").unwrap_or("");
        self.names.insert(name);
        let from = self.part(node, "in", outline);
        let body = match kind {
            LoopKind::For => self.part(node, "return", outline),
            _ => required(self.part(node, "satisfies", outline), Type::Boolean),
        };
        Expr::Loop(kind, vec![Iteration { name: name.into(), from, to: None }], Box::new(body))
    }
}
