//! A decision table, and which of its rules match. Flowable matches in its own way.

use crate::cell::{Cell, Code};
use crate::flowable::forms::Shortcut;
use crate::model::{Declared, Vendor};
use crate::sieve::Sieve;
use crate::{camunda7, explain};
use runthrough_core::{ModelId, Name, NodeId, Value, Vars, What};
use runthrough_feel::ast::Tests;
use runthrough_feel::{Machine, export};
use runthrough_java::Thrown;
use smallvec::SmallVec;
use std::path::Path;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub(crate) struct Table {
    pub vendor: Vendor,
    /// The key of the decision or knowledge model that holds it.
    pub owner: Name,
    pub model: ModelId,
    pub file: Arc<Path>,
    pub line: u32,
    pub policy: HitPolicy,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub rules: Vec<Rule>,
    /// Whether no rule reads a variable or can fail, so that unneeded rules may be passed over.
    pub is_constant: bool,
    pub sieve: Option<Sieve>,
    /// Flowable's `forceDMN11`: an aggregation takes equal outputs once.
    pub aggregates_distinct: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HitPolicy {
    Unique,
    First,
    Priority,
    Any,
    RuleOrder,
    OutputOrder,
    Collect,
    Aggregate(Aggregation),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aggregation {
    Sum,
    Min,
    Max,
    Count,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub expression: Cell,
    pub declared: Declared,
    /// The name under which Camunda's cells see the value.
    pub variable: Name,
    pub allowed: Option<Tests>,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub name: Name,
    pub declared: Declared,
    /// The allowed values, the highest priority first.
    pub values: Option<Cell>,
    pub default: Option<Cell>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// Its index among the nodes of the owner's outline.
    pub node: u32,
    pub line: u32,
    pub conditions: Vec<Cell>,
    /// In a Flowable table, one for each condition.
    pub shortcuts: Vec<Option<Shortcut>>,
    pub conclusions: Vec<Cell>,
    /// Filled on first use if the conclusions are constant.
    pub fixed: OnceLock<Row>,
}

/// One rule's outputs by name. An empty cell is absent.
pub(crate) type Row = Arc<Vars>;
pub(crate) type Rows = SmallVec<[Row; 2]>;
pub(crate) type Inputs = SmallVec<[Value; 4]>;
/// Indexes of rules.
pub(crate) type Hits = SmallVec<[usize; 4]>;

impl HitPolicy {
    /// Whether the result is a list of rules.
    pub fn is_multiple(self) -> bool {
        matches!(self, HitPolicy::RuleOrder | HitPolicy::OutputOrder | HitPolicy::Collect)
    }
}

impl Table {
    pub fn node(&self, rule: usize) -> NodeId {
        NodeId { model: self.model, index: self.rules[rule].node }
    }

    /// Reports the rules that make up the result.
    pub fn credit(&self, hits: &[usize], machine: &mut Machine<'_>) {
        hits.iter().for_each(|hit| (machine.trace)(What::Matched(self.node(*hit))));
    }

    #[inline]
    pub fn input(&self, input: &Input, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
        let value = input.expression.evaluate(machine)?;
        if self.vendor == Vendor::Camunda7 {
            camunda7::typed(value, &input.expression, &input.declared)
        } else {
            Ok(value)
        }
    }

    pub fn input_values(&self, machine: &mut Machine<'_>) -> Result<Inputs, Thrown> {
        let mut values = Inputs::new();
        for input in &self.inputs {
            values.push(self.input(input, machine)?);
        }
        Ok(values)
    }

    #[inline]
    pub fn accepts(
        &self,
        cell: &Cell,
        column: usize,
        value: &Value,
        machine: &mut Machine<'_>,
    ) -> Result<bool, Thrown> {
        let input = &self.inputs[column];
        if self.is_constant || self.vendor == Vendor::Standard || cell.is_empty() || input.expression.is_empty() {
            return cell.accepts(value, machine);
        }
        machine.scoped(|machine| {
            if !matches!(cell.code, Code::Tests(_)) {
                machine.bind(Name::new_static("inputVariableName"), input.variable.clone().into());
            }
            machine.bind(input.variable.clone(), value.clone());
            cell.accepts(value, machine)
        })
    }

    pub fn matches(&self, rule: &Rule, inputs: &[Value], machine: &mut Machine<'_>) -> Result<bool, Thrown> {
        for (column, (cell, value)) in rule.conditions.iter().zip(inputs).enumerate() {
            if !self.accepts(cell, column, value, machine)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn matching(&self, inputs: &[Value], machine: &mut Machine<'_>) -> Result<Hits, Thrown> {
        // Camunda tries every rule even under FIRST, so that a later one can still make it fail.
        let one_will_do = self.policy == HitPolicy::First && (self.is_constant || self.vendor == Vendor::Standard);
        let mut hits = Hits::new();
        machine.spend(self.rules.len() / 8)?;
        let candidates = self.sieve.as_ref().map(|sieve| sieve.candidates(inputs));
        for position in 0..candidates.as_ref().map_or(self.rules.len(), SmallVec::len) {
            let index = candidates.as_ref().map_or(position, |candidates| candidates[position]);
            if self.matches(&self.rules[index], inputs, machine)? {
                hits.push(index);
                if one_will_do {
                    break;
                }
            }
        }
        if machine.explain {
            explain::table(self, inputs, &hits, machine, &mut |machine, cell, column| {
                self.accepts(cell, column, &inputs[column], machine)
            });
        }
        Ok(hits)
    }

    #[inline]
    pub fn row(&self, rule: usize, machine: &mut Machine<'_>) -> Result<Row, Thrown> {
        let rule = &self.rules[rule];
        if let Some(row) = rule.fixed.get().filter(|_| !machine.explain) {
            return Ok(row.clone());
        }
        let row = self.conclude(rule.conclusions.iter().map(Some), machine)?;
        if rule.conclusions.iter().all(Cell::is_constant) {
            _ = rule.fixed.set(row.clone());
        }
        Ok(row)
    }

    /// Evaluates one cell for each output.
    pub fn conclude<'c>(
        &self,
        cells: impl Iterator<Item = Option<&'c Cell>>,
        machine: &mut Machine<'_>,
    ) -> Result<Row, Thrown> {
        let mut row = Vars::new();
        for (output, cell) in self.outputs.iter().zip(cells) {
            let value = match (cell.filter(|cell| !cell.is_empty()), self.vendor) {
                (None, Vendor::Camunda7) => continue,
                (None, _) => Value::Null,
                (Some(cell), Vendor::Camunda7) => {
                    let value = cell.evaluate(machine)?;
                    let value = if let Code::Feel(_) = cell.code { export(value, machine.flavour) } else { value };
                    camunda7::typed(value, cell, &output.declared)?
                }
                (Some(cell), _) => {
                    cell.evaluate(machine).and_then(|value| machine.convert(value, &output.declared.feel))?
                }
            };
            row.insert(output.name.clone(), value);
        }
        Ok(Arc::new(row))
    }

    /// A row as a suite spells it: the value itself for one column, else a map.
    pub fn value_of(&self, row: &Row) -> Value {
        if self.outputs.len() == 1 { row.values().next().cloned().into() } else { Value::Map(row.clone()) }
    }

    /// The rows as a suite spells them.
    pub fn result(&self, rows: &[Row]) -> Value {
        let mut values = rows.iter().map(|row| self.value_of(row));
        if self.policy.is_multiple() { Value::list(values) } else { values.next().into() }
    }

    /// Names these rules for a message, by their numbers from 1.
    pub fn rules_named(hits: &[usize]) -> String {
        let mut numbers: Vec<String> = hits.iter().take(12).map(|hit| (hit + 1).to_string()).collect();
        numbers.extend((hits.len() > 12).then(|| format!("{} more", hits.len() - 12)));
        match numbers.split_last() {
            None => "no rule".to_owned(),
            Some((only, [])) => format!("rule {only}"),
            Some((last, others)) => format!("rules {} and {last}", others.join(", ")),
        }
    }
}
