//! Evaluates parts of one table on made-up inputs.

use super::grid::{Grid, Point};
use super::samples;
use crate::cell::{Cell, Code};
use crate::explain::quoted;
use crate::flowable::{self, Stack};
use crate::model::{Kind, Vendor};
use crate::table::{Input, Row, Table};
use crate::{Decisions, camunda7};
use runthrough_core::{Name, Time, Value, Vars};
use runthrough_feel::ast::Expr;
use runthrough_feel::{Machine, Number, Type, export};
use runthrough_java::{Thrown, Variables};

pub(super) struct Probe<'a> {
    pub decisions: &'a Decisions,
    pub table: &'a Table,
}

/// The variable and the entries within it, if the input reads no more than that.
fn path(input: &Input) -> Option<Vec<Name>> {
    fn of(expression: &Expr) -> Option<Vec<Name>> {
        match expression {
            Expr::Name(name) => Some(vec![name.clone()]),
            Expr::Path(base, name) => Some([of(base)?, vec![name.clone()]].concat()),
            _ => None,
        }
    }
    let text = input.expression.text.trim();
    match &input.expression.code {
        Code::Feel(expression) => of(expression),
        Code::Juel(_) if text.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter)) => {
            Some(text.split('.').map(Name::new).collect())
        }
        _ => None,
    }
}

fn put(variables: &mut Vars, path: &[Name], value: Value) {
    let Some((name, deeper)) = path.split_first() else { return };
    let mut inner = variables.get(name).and_then(Value::as_map).cloned().unwrap_or_default();
    put(&mut inner, deeper, value.clone());
    variables.insert(name.clone(), if deeper.is_empty() { value } else { inner.into() });
}

impl Probe<'_> {
    fn with<T>(&self, variables: Vars, work: impl FnOnce(&mut Machine<'_>) -> Result<T, Thrown>) -> Option<T> {
        work(&mut Machine::new(
            self.table.vendor.flavour(),
            &mut Variables(variables),
            self.decisions,
            false,
            &mut |_| {},
        ))
        .ok()
    }

    fn with_stack<T>(&self, variables: Vars, work: impl FnOnce(&mut Stack<'_>) -> Result<T, Thrown>) -> Option<T> {
        work(&mut Stack::new(self.table, &mut Vars::new(), &mut Variables(variables))).ok()
    }

    /// Whether this column's value can be chosen apart from the others'.
    pub fn is_free(&self, column: usize) -> bool {
        let input = &self.table.inputs[column];
        if path(input).is_some() {
            return true;
        }
        let read = input.expression.variables();
        let mut others =
            self.table.inputs.iter().filter(|other| other.expression.text.trim() != input.expression.text.trim());
        self.table.vendor != Vendor::Flowable
            && !read.is_empty()
            && !others.any(|other| other.expression.variables().iter().any(|name| read.contains(name)))
    }

    /// The types that the standard holds the column to: its own, and that of the input data that it reads.
    fn types(&self, input: &Input) -> Vec<Type> {
        let of_data = path(input).filter(|_| self.table.vendor == Vendor::Standard).and_then(|path| {
            let owner = &self.decisions.elements[self.decisions.element_of(self.table.model)];
            let mut required = owner.requirements.iter().map(|required| &self.decisions.elements[required.element]);
            let source = required
                .find(|source| source.variable == path[0] && matches!(source.kind, Kind::Given | Kind::Decision(_)))?;
            self.with(Vars::new(), |machine| {
                Ok(path[1..].iter().try_fold(source.declared.feel.clone(), |outer, name| {
                    match machine.resolve(&outer) {
                        Type::Context(components) => {
                            components.iter().find(|(own, _)| own == name).map(|(_, inner)| inner.clone())
                        }
                        _ => None,
                    }
                }))
            })?
        });
        [input.declared.feel.clone()].into_iter().chain(of_data).collect()
    }

    /// The values to try in a column whose cells name these, as a suite would give them; null last.
    pub fn samples(&self, column: usize, mut named: Vec<Value>, orders_text: bool) -> Vec<Value> {
        let input = &self.table.inputs[column];
        let types = self.types(input);
        let mut allowed: Vec<_> = input.allowed.iter().collect();
        let mut kind = Type::named(input.declared.text.trim_start_matches("feel:")).unwrap_or(Type::Any);
        for mut declared in &types {
            while let Type::Defined(index) = declared {
                let definition = &self.decisions.definitions[*index as usize];
                allowed.extend(&definition.allowed);
                declared = &definition.base;
            }
            kind = if *declared == Type::Any { kind } else { declared.clone() };
        }
        named.extend(allowed.iter().filter_map(|tests| samples::named_in(tests)).flatten());
        let is_of_kind = |value: &Value| match (&kind, value) {
            (Type::Number, _) => Number::of(value).is_some(),
            (Type::String, _) => value.as_str().is_some(),
            (Type::Boolean, _) => value.as_bool().is_some(),
            (Type::Date | Type::DateTime, _) => matches!(value, Value::Temporal(_) | Value::Date(_)),
            _ => true,
        };
        let mut samples = samples::around(&named);
        samples.extend(samples::between_texts(&named).filter(|_| orders_text));
        samples.retain(is_of_kind);
        if samples.is_empty() {
            samples = [0.into(), "other".into(), true.into(), Time::START.into()]
                .into_iter()
                .filter(is_of_kind)
                .take(1)
                .collect();
        }
        let admitted = |sample: Value| {
            self.with(Vars::new(), |machine| {
                let is_allowed = allowed
                    .iter()
                    .try_fold(true, |all, tests| Ok::<_, Thrown>(all && machine.satisfies(tests, &sample)?))?;
                let sample = match (&sample, self.table.vendor) {
                    // Camunda 7's `date` is Java's, which holds a time too.
                    (Value::Temporal(temporal), Vendor::Camunda7) if kind == Type::Date => temporal.instant().into(),
                    _ => export(sample, machine.flavour),
                };
                Ok(Some(sample).filter(|_| is_allowed))
            })?
        };
        let mut samples: Vec<Value> = samples.into_iter().filter_map(admitted).collect();
        if self.table.vendor == Vendor::Flowable && input.declared.text == "collection" {
            samples = samples.into_iter().map(|sample| Value::list([sample])).collect();
        }
        samples.push(Value::Null);
        samples
    }

    fn value(&self, column: usize, sample: &Value) -> Result<Value, Thrown> {
        let input = &self.table.inputs[column];
        match self.table.vendor {
            Vendor::Camunda7 => camunda7::typed(sample.clone(), &input.expression, &input.declared),
            _ => Ok(sample.clone()),
        }
    }

    /// What each of these cells says to the sample; `None` if the columns cannot hold it.
    pub fn verdicts(&self, columns: &[usize], sample: &Value, cells: &[(usize, &Cell)]) -> Option<Vec<bool>> {
        let mut variables = Vars::new();
        put(&mut variables, &path(&self.table.inputs[columns[0]]).unwrap_or_default(), sample.clone());
        if self.table.vendor == Vendor::Flowable {
            return self
                .with_stack(variables, |stack| cells.iter().map(|(_, cell)| flowable::accepts(cell, stack)).collect());
        }
        let values: Vec<Value> =
            columns.iter().map(|column| self.value(*column, sample).ok()).collect::<Option<_>>()?;
        let value = |column: &usize| &values[columns.partition_point(|earlier| earlier < column)];
        self.with(variables, |machine| {
            cells.iter().map(|(column, cell)| self.table.accepts(cell, *column, value(column), machine)).collect()
        })
    }

    /// The sample of each column at this point.
    fn chosen<'g>(&self, grid: &'g Grid, point: &Point) -> Vec<(&'g [usize], &'g Value)> {
        grid.dimensions
            .iter()
            .zip(point)
            .map(|(dimension, class)| (&dimension.columns[..], &dimension.classes[*class].sample))
            .collect()
    }

    fn variables(&self, grid: &Grid, point: &Point) -> Vars {
        let mut variables = Vars::new();
        for (columns, sample) in self.chosen(grid, point) {
            put(&mut variables, &path(&self.table.inputs[columns[0]]).unwrap_or_default(), sample.clone());
        }
        variables
    }

    /// All rules that match there, by the table's own evaluation. A rule that fails to evaluate does not match.
    pub fn matching(&self, grid: &Grid, point: &Point) -> Option<Vec<usize>> {
        let (table, variables) = (self.table, self.variables(grid, point));
        let rules = 0..table.rules.len();
        if table.vendor == Vendor::Flowable {
            return self.with_stack(variables, |stack| {
                Ok(rules
                    .filter(|rule| {
                        table.rules[*rule].conditions.iter().all(|cell| flowable::accepts(cell, stack) == Ok(true))
                    })
                    .collect())
            });
        }
        self.with(variables, |machine| {
            let mut inputs = vec![Value::Null; table.inputs.len()];
            for (columns, sample) in self.chosen(grid, point) {
                for column in columns {
                    let input = &table.inputs[*column];
                    inputs[*column] =
                        if path(input).is_some() { table.input(input, machine)? } else { self.value(*column, sample)? };
                }
            }
            Ok(rules.filter(|rule| table.matches(&table.rules[*rule], &inputs, machine) == Ok(true)).collect())
        })
    }

    /// A rule's outputs there, if they read nothing but the example.
    pub fn row(&self, grid: &Grid, point: &Point, rule: usize) -> Option<Row> {
        self.row_from(self.variables(grid, point), rule)
    }

    pub fn constant_row(&self, rule: usize) -> Option<Row> {
        self.row_from(Vars::new(), rule)
    }

    fn row_from(&self, variables: Vars, rule: usize) -> Option<Row> {
        let is_known = |cell: &Cell| match &cell.code {
            Code::Feel(expression) => {
                expression.uses().variables.iter().all(|name| variables.contains(name)) && cell.calls().is_empty()
            }
            Code::Juel(expression) => expression.names().iter().all(|name| variables.contains(name)),
            _ => cell.is_empty(),
        };
        match self.table.vendor {
            _ if !self.table.rules[rule].conclusions.iter().all(is_known) => None,
            Vendor::Flowable => self.with_stack(variables, |stack| flowable::conclude(self.table, rule, stack)),
            _ => self.with(variables, |machine| self.table.row(rule, machine)),
        }
    }

    /// The least wins under PRIORITY.
    pub fn rank(&self, row: &Row) -> Option<Vec<usize>> {
        match self.table.vendor {
            Vendor::Flowable => {
                Some(flowable::rank(self.table, row)?.into_iter().map(|at| at.map_or(0, |at| at + 1)).collect())
            }
            _ => self.with(Vars::new(), |machine| self.table.rank(row, machine)),
        }
    }

    /// The point as a step's `with`, and the values of inputs that are more than a variable.
    pub fn example(&self, grid: &Grid, point: &Point) -> String {
        let variables = self.variables(grid, point);
        let mut parts = if variables.is_empty() { Vec::new() } else { vec![Value::map(variables).to_string()] };
        for (columns, sample) in self.chosen(grid, point) {
            let input = &self.table.inputs[columns[0]];
            if path(input).is_none() && self.is_free(columns[0]) {
                parts.push(format!("{} = {sample}", quoted(&input.expression)));
            }
        }
        if parts.is_empty() { "any input".to_owned() } else { parts.join(" with ") }
    }
}
