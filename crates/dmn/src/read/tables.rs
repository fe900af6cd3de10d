//! Decision tables.

use super::cells::text;
use super::vendor::extension;
use super::{Reader, name};
use crate::cell::{Cell, Code};
use crate::flowable::forms::{self, Shortcut};
use crate::model::{Declared, Vendor};
use crate::sieve::Sieve;
use crate::table::{Aggregation, HitPolicy, Input, Output, Rule, Table};
use runthrough_core::{CodeKind, ModelId, NodeKind, Outline, format_name};
use runthrough_feel::Type;
use runthrough_feel::ast::Expr;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Severity, did_you_mean, nearest};
use std::sync::OnceLock;

const POLICIES: [(&str, HitPolicy); 7] = [
    ("UNIQUE", HitPolicy::Unique),
    ("FIRST", HitPolicy::First),
    ("PRIORITY", HitPolicy::Priority),
    ("ANY", HitPolicy::Any),
    ("RULE ORDER", HitPolicy::RuleOrder),
    ("OUTPUT ORDER", HitPolicy::OutputOrder),
    ("COLLECT", HitPolicy::Collect),
];

const AGGREGATIONS: [(&str, Aggregation); 4] =
    [("SUM", Aggregation::Sum), ("MIN", Aggregation::Min), ("MAX", Aggregation::Max), ("COUNT", Aggregation::Count)];

impl<'a> Reader<'a> {
    /// Its rules become nodes of the outline.
    pub(super) fn table(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Table {
        let policy = self.policy(node);
        let inputs: Vec<Input> = xml::children(node, "input").map(|input| self.input(input, outline)).collect();
        let outputs: Vec<Output> =
            xml::children(node, "output").map(|output| self.output(output, policy, outline)).collect();
        let mut table = Table {
            vendor: self.unit.vendor,
            owner: if self.unit.vendor == Vendor::Standard {
                outline.label.clone().unwrap_or(outline.key.clone())
            } else {
                outline.key.clone()
            },
            model: ModelId(self.decisions.first.0 + self.decisions.models.len() as u32),
            file: self.unit.path.clone(),
            line: self.line(node),
            policy,
            inputs,
            outputs,
            rules: Vec::new(),
            is_constant: false,
            sieve: None,
            aggregates_distinct: node.parent().and_then(|decision| extension(decision, "forceDMN11")) == Some("true"),
        };
        self.check_outputs(node, &table);
        for rule in xml::children(node, "rule") {
            let rule = self.rule(rule, &table, outline);
            table.rules.push(rule);
        }
        let lacks_id =
            |part: &Node| matches!(part.tag_name().name(), "input" | "output" | "rule") && !part.has_attribute("id");
        if let Some(part) = xml::elements(node).find(lacks_id).filter(|_| table.vendor == Vendor::Camunda7) {
            let message =
                format!("this `{}` has no id, so Camunda 7 will not deploy the model", part.tag_name().name());
            self.report(Severity::Warning, part, message, "give every input, output and rule an id");
        }
        let cells = || table.rules.iter().flat_map(|rule| rule.conditions.iter().chain(&rule.conclusions));
        table.is_constant = cells().all(Cell::is_constant) && table.rules.iter().all(|rule| fits_columns(rule, &table));
        table.sieve = Sieve::new(&table.rules, table.inputs.len());
        table
    }

    fn policy(&mut self, node: Node<'a, 'a>) -> HitPolicy {
        let default = if self.unit.vendor == Vendor::Flowable { HitPolicy::First } else { HitPolicy::Unique };
        let policy = self.choice(node, "hitPolicy", &POLICIES).unwrap_or(default);
        let aggregation = self.choice(node, "aggregation", &AGGREGATIONS);
        let is_camunda7 = self.unit.vendor == Vendor::Camunda7;
        if is_camunda7 && matches!(policy, HitPolicy::Priority | HitPolicy::OutputOrder) {
            let message =
                format!("Camunda 7 does not support the hit policy {}", node.attribute("hitPolicy").unwrap_or(""));
            self.error(node, message, "order the rules, and use FIRST or RULE ORDER");
        }
        match (policy, aggregation) {
            (HitPolicy::Collect, Some(aggregation)) => return HitPolicy::Aggregate(aggregation),
            (_, Some(_)) => {
                let severity = if is_camunda7 { Severity::Error } else { Severity::Warning };
                self.report(
                    severity,
                    node,
                    "only the hit policy COLLECT takes an aggregation",
                    "remove the aggregation",
                );
            }
            (_, None) => {}
        }
        policy
    }

    fn choice<T: Copy>(&mut self, node: Node<'a, 'a>, attribute: &str, known: &[(&str, T)]) -> Option<T> {
        let text = node.attribute(attribute).filter(|text| !text.is_empty())?;
        let found = known.iter().find(|(name, _)| *name == text).map(|(_, value)| *value);
        if found.is_none() {
            let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
            let remedy =
                nearest(text, names.clone()).map_or_else(|| format!("use one of {}", names.join(", ")), did_you_mean);
            self.error(node, format!("there is no {attribute} `{text}`"), remedy);
        }
        found
    }

    fn input(&mut self, node: Node<'a, 'a>, outline: &mut Outline) -> Input {
        let holder = xml::child(node, "inputExpression").unwrap_or(node);
        let expression = if self.unit.vendor == Vendor::Flowable {
            // Flowable only pastes this text into its cells, so that it need not parse by itself.
            let code =
                runthrough_juel::Expression::parse(&format!("#{{{}}}", text(holder))).map_or(Code::Empty, Code::Juel);
            Cell { code, text: text(holder).into(), line: self.line(holder) }
        } else {
            self.cell(holder, &|| format!("an input of {}", outline.key), false)
        };
        self.note_uses(&expression, None, outline);
        let variable = extension(node, "inputVariable").filter(|_| self.unit.vendor == Vendor::Camunda7);
        let (expression, declared) = match variable {
            // With no value to bind, the cells find the caller's variable of that name, as it is.
            Some(name) if expression.is_empty() => {
                (Cell { code: Code::Feel(Expr::Name(name.into())), text: name.into(), ..expression }, Declared::ANY)
            }
            _ => (expression, self.declared(holder)),
        };
        let allowed = xml::child(node, "inputValues").and_then(|values| self.tests(values));
        Input { expression, declared, variable: variable.unwrap_or("cellInput").into(), allowed }
    }

    fn output(&mut self, node: Node<'a, 'a>, policy: HitPolicy, outline: &Outline) -> Output {
        let mut declared = self.declared(node);
        // Some editors give the column the type of the whole list.
        if policy.is_multiple() && matches!(self.resolved(&declared.feel), Type::List(_)) {
            declared = Declared::ANY;
        }
        let values =
            xml::child(node, "outputValues").filter(|values| !text(*values).trim().is_empty()).map(|values| Cell {
                code: self.tests(values).map_or(Code::Empty, Code::Tests),
                text: text(values).into(),
                line: self.line(values),
            });
        let default = xml::child(node, "defaultOutputEntry").filter(|default| !text(*default).trim().is_empty());
        let default = default.and_then(|default| match self.unit.vendor {
            Vendor::Standard | Vendor::Camunda8 => {
                Some(self.cell(default, &|| format!("a default output of {}", outline.key), false))
            }
            Vendor::Camunda7 | Vendor::Flowable => {
                self.report(
                    Severity::Warning,
                    default,
                    "this engine ignores a default output",
                    "add a last rule in its place",
                );
                None
            }
        });
        Output { name: name(node).into(), declared, values, default }
    }

    fn check_outputs(&mut self, node: Node<'a, 'a>, table: &Table) {
        if table.outputs.is_empty() {
            self.error(node, format!("the table of {} has no output", table.owner), "add an output column");
        }
        if table.outputs.len() < 2 || table.vendor == Vendor::Flowable {
            return;
        }
        for (index, (output, element)) in table.outputs.iter().zip(xml::children(node, "output")).enumerate() {
            if output.name.is_empty() || table.outputs[..index].iter().any(|earlier| earlier.name == output.name) {
                let message = format!("output {} of {} has no name of its own", index + 1, table.owner);
                self.error(element, message, "give each output of a table with several a different name");
            }
        }
        if matches!(table.policy, HitPolicy::Aggregate(_)) && table.vendor != Vendor::Camunda7 {
            self.error(
                node,
                "a table with several outputs cannot aggregate",
                "keep one output, or remove the aggregation",
            );
        }
    }

    fn rule(&mut self, node: Node<'a, 'a>, table: &Table, outline: &mut Outline) -> Rule {
        let (number, index) = (table.rules.len() + 1, outline.nodes.len() as u32);
        self.check_entries(node, number, table);
        let what = |side: &str, column: usize| format!("rule {number}, {side} {column} of {}", table.owner);
        let entries = xml::children(node, "inputEntry").zip(&table.inputs).zip(1..);
        let conditions: Vec<Cell> =
            entries.map(|((entry, input), column)| self.condition(entry, input, &|| what("input", column))).collect();
        let entries = xml::children(node, "outputEntry").zip(1..=table.outputs.len());
        let conclusions: Vec<Cell> =
            entries.map(|(entry, column)| self.conclusion(entry, &|| what("output", column))).collect();
        conditions.iter().chain(&conclusions).for_each(|cell| self.note_uses(cell, Some(index), outline));
        outline.nodes.push(runthrough_core::Node {
            id: node.attribute("id").map_or_else(|| format_name!("{}-rule-{}", outline.key, index + 1), Into::into),
            alias: None,
            label: Some(format_name!("rule {number}")),
            kind: NodeKind::Rule,
            parent: None,
            trigger: None,
            line: self.line(node),
        });
        let columns = conditions.iter().zip(&table.inputs).filter(|_| table.vendor == Vendor::Flowable);
        let shortcuts = columns.map(|(cell, input)| Shortcut::of(cell, &input.expression.text)).collect();
        Rule { node: index, line: self.line(node), conditions, shortcuts, conclusions, fixed: OnceLock::new() }
    }

    /// Only Flowable takes a rule with fewer entries than the table has columns.
    fn check_entries(&mut self, rule: Node<'a, 'a>, number: usize, table: &Table) {
        for (tag, columns) in [("inputEntry", table.inputs.len()), ("outputEntry", table.outputs.len())] {
            let count = xml::children(rule, tag).count();
            if count > columns || (count < columns && table.vendor != Vendor::Flowable) {
                let message = format!(
                    "rule {number} of {} has {count} of `{tag}`, but the table has {columns} such columns",
                    table.owner
                );
                self.error(rule, message, "give it one for each column");
            }
        }
    }

    fn condition(&mut self, entry: Node<'a, 'a>, input: &Input, what: &dyn Fn() -> String) -> Cell {
        if self.unit.vendor != Vendor::Flowable {
            return self.cell(entry, what, true);
        }
        let is_date_or_number = matches!(input.declared.text.as_str(), "date" | "number");
        let source = Some(text(entry)).filter(|text| !matches!(text.as_str(), "" | "-"));
        let source = source.map(|text| forms::condition_text(&input.expression.text, is_date_or_number, &text));
        self.flowable_cell(entry, &what(), source)
    }

    fn conclusion(&mut self, entry: Node<'a, 'a>, what: &dyn Fn() -> String) -> Cell {
        if self.unit.vendor != Vendor::Flowable {
            return self.cell(entry, what, false);
        }
        let source = Some(text(entry)).filter(|text| !text.is_empty());
        let source = source.map(|text| if forms::is_wrapped(&text) { text } else { format!("#{{{text}}}") });
        self.flowable_cell(entry, &what(), source)
    }

    /// Lists the variables that a cell reads, and the application's code that it calls. In FEEL, only Camunda 7 can call any.
    pub(super) fn note_uses(&self, cell: &Cell, node: Option<u32>, outline: &mut Outline) {
        for name in cell.variables() {
            if !outline.vocabulary.contains(&name) {
                outline.vocabulary.push(name);
            }
        }
        if self.unit.vendor == Vendor::Camunda7 || !matches!(cell.code, Code::Feel(_) | Code::Tests(_)) {
            let code = |key| runthrough_core::Code { node, kind: CodeKind::Bean, keys: vec![key], needs_mock: true };
            outline.code.extend(cell.calls().into_iter().map(code));
        }
    }
}

/// A typed column of Camunda 7 may refuse even a constant.
fn fits_columns(rule: &Rule, table: &Table) -> bool {
    rule.conclusions.iter().zip(&table.outputs).all(|(cell, output)| match (&cell.code, table.vendor) {
        (Code::Feel(Expr::Literal(value)), Vendor::Camunda7) => {
            crate::camunda7::typed(value.clone(), cell, &output.declared).is_ok()
        }
        _ => true,
    })
}
