//! Clues in decision tables: what each input may be, and what each rule wishes it to be.

use super::code::scan;
use super::tokens::{Token, tokens};
use super::{Basis, Clues, Form, UnknownId};
use crate::shape::Document;
use runthrough_core::{NodeId, Time, Value};
use runthrough_source::xml::{self, Node};
use std::cmp::Ordering;

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub columns: Vec<UnknownId>,
    /// Each rule with a wish for each column.
    pub rules: Vec<(Option<NodeId>, Vec<Wish>)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Wish {
    Any,
    /// A value that lies so to this one.
    Near(Ordering, Value),
    /// None of the values that the table names.
    Other,
}

impl Clues {
    pub(super) fn read_decisions(&mut self, document: &Document<'_>) {
        let tagged = |tag: &'static str| document.elements().filter(move |it| it.tag_name().name() == tag);
        for input in tagged("inputData").filter_map(|input| xml::child(input, "variable")) {
            let unknown = self.variable_named(input.attribute("name").unwrap_or_default()).unknown;
            self.note_type(unknown, input);
        }
        let required: Vec<_> =
            tagged("requiredDecision").filter_map(|it| it.attribute("href")?.rsplit('#').next()).collect();
        for decision in tagged("decision") {
            let results = decision.descendants().filter(|it| matches!(it.tag_name().name(), "output" | "variable"));
            let is_required = decision.attribute("id").is_some_and(|id| required.contains(&id));
            for name in results.filter_map(|it| it.attribute("name")).chain(decision.attribute("id")) {
                let variable = self.variable_named(name);
                variable.is_internal |= is_required;
                let unknown = variable.unknown;
                self.computed.grow_and_insert(self.unknowns[unknown].class);
            }
        }
        tagged("decisionTable").for_each(|table| self.read_table(document, table));
    }

    fn note_type(&mut self, unknown: UnknownId, typed: Node<'_, '_>) {
        let unknown = &mut self.unknowns[unknown];
        match typed.attribute("typeRef").and_then(|it| it.rsplit(':').next()) {
            Some("boolean") => unknown.uses.flag = true,
            Some("integer" | "long" | "double" | "number") => unknown.hints.push(1.into()),
            Some("date" | "dateTime") => unknown.hints.push(Time::START.into()),
            _ => {}
        }
    }

    fn read_table(&mut self, document: &Document<'_>, table: Node<'_, '_>) {
        let text = |node: Node<'_, '_>| xml::child(node, "text").map(xml::text).unwrap_or_default();
        let rows: Vec<_> = xml::children(table, "rule").collect();
        let rules = rows.iter().map(|rule| (document.node(*rule), Vec::new())).collect();
        let mut read = Table { columns: Vec::new(), rules };
        let mut inputs = Vec::new();
        for (column, input) in xml::children(table, "input").enumerate() {
            let Some(expression) = xml::child(input, "inputExpression") else { continue };
            let mut code = text(expression);
            // Without an expression, Camunda 7's cells find the caller's variable that the column names.
            if let Some(variable) = input.attributes().find(|it| it.name() == "inputVariable" && code.trim().is_empty())
            {
                code = variable.value().into();
            }
            let found = scan(self, code.trim().trim_start_matches("${").trim_end_matches('}'), false);
            // An expression may give any of the values that it uses as they are, or else is computed from some.
            inputs.extend(found.bare.iter().map(|id| (column, expression, *id, true)));
            inputs.extend(
                found.read.first().filter(|_| found.bare.is_empty()).map(|id| (column, expression, *id, false)),
            );
        }
        for (column, expression, id, is_value) in inputs {
            if is_value {
                self.note_type(id, expression);
            }
            let is_date = expression.attribute("typeRef").is_some_and(|kind| kind.starts_with("date"));
            read.columns.push(id);
            for (row, (_, wishes)) in rows.iter().zip(&mut read.rules) {
                let cell = xml::children(*row, "inputEntry").nth(column).map(text).unwrap_or_default();
                let (cell, unknown) = (tokens(&cell, &[]), &mut self.unknowns[id]);
                let value = |token: &Token<'_>| match token {
                    Token::Literal(Value::Text(date)) if is_date => date.parse().ok().map(Value::Date),
                    Token::Literal(value) if is_value || value.as_f64().is_some() => Some(value.clone()),
                    _ => None,
                };
                cell.iter().filter_map(value).for_each(|value| unknown.compared_with(&value));
                unknown.uses.ordered |= cell.iter().any(|it| matches!(it, Token::Sign("<" | ">" | "<=" | ">=" | ".")));
                let is_range = cell.contains(&Token::Sign("."));
                let first = cell.iter().enumerate().find_map(|(at, token)| Some((&cell[..at], value(token)?)));
                wishes.push(match first {
                    None => Wish::Any,
                    Some((before, _))
                        if before.iter().any(|it| matches!(it, Token::Word("not") | Token::Sign("!="))) =>
                    {
                        Wish::Other
                    }
                    Some((before, value)) if before.contains(&Token::Sign("<")) => Wish::Near(Ordering::Less, value),
                    Some(([Token::Sign("(" | "]"), ..], value)) if is_range => Wish::Near(Ordering::Greater, value),
                    Some((before, value)) if before.contains(&Token::Sign(">")) => Wish::Near(Ordering::Greater, value),
                    Some((_, value)) => Wish::Near(Ordering::Equal, value),
                });
            }
        }
        self.tables.push(read);
    }

    /// The candidate that a rule would like an input to have. If it `dodges`, one that it leaves open avoids other rules.
    pub fn wished(&self, (table, rule): (usize, usize), unknown: UnknownId, dodges: bool) -> Option<usize> {
        let (table, (candidates, telling)) = (&self.tables[table], self.candidates(unknown));
        let wishes = table.columns.iter().zip(&table.rules[rule].1).filter(|(column, _)| **column == unknown);
        let wish = wishes.map(|(_, wish)| wish).min_by_key(|wish| matches!(wish, Wish::Any))?;
        let value = |at: usize| if let Form::Value(value) = &candidates[at].form { Some(value) } else { None };
        let size = |value: &Value| if let Value::Date(time) = value { Some(time.0 as f64) } else { value.as_f64() };
        match wish {
            Wish::Any if !dodges => None,
            Wish::Any | Wish::Other => {
                let is_other = |at: &usize| candidates[*at].basis != Basis::Evident && value(*at) != Some(&Value::Null);
                (0..telling).find(is_other).or(Some(telling - 1))
            }
            Wish::Near(Ordering::Equal, wanted) => (0..telling).find(|at| value(*at) == Some(wanted)),
            Wish::Near(side, bound) => {
                let distances = (0..telling).filter_map(|at| Some((at, size(value(at)?)? - size(bound)?)));
                let fitting = distances.filter(|(_, distance)| distance.partial_cmp(&0.0) == Some(*side));
                fitting.min_by(|one, other| one.1.abs().total_cmp(&other.1.abs())).map(|(at, _)| at)
            }
        }
    }
}
