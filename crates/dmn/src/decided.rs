//! A decision's answer, in the shapes that suites and processes take it in.

use crate::model::Element;
use crate::table::{Row, Rows, Table};
use runthrough_core::{Name, Value, Vars};
use runthrough_java::Thrown;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Decided<'a> {
    pub(crate) element: &'a Element,
    pub(crate) answer: Answer<'a>,
}

#[derive(Debug, Clone)]
pub(crate) enum Answer<'a> {
    /// `is_list` is set where no rule matched under a hit policy that gives a list.
    Value {
        value: Value,
        is_empty: bool,
        is_list: bool,
    },
    Table(&'a Table, Rows),
    /// The output decisions of a Flowable decision service.
    Service(Vec<(&'a Table, Rows)>),
}

fn maps(rows: &[Row]) -> Value {
    Value::list(rows.iter().cloned().map(Value::Map))
}

/// The outputs that any of these rows has.
pub(crate) fn output_names(rows: &[Row]) -> BTreeSet<&Name> {
    rows.iter().flat_map(|row| row.keys()).collect()
}

impl Decided<'_> {
    /// What a suite's `result` matches.
    pub fn result(&self) -> Value {
        match &self.answer {
            Answer::Value { is_list: true, .. } => Value::list([]),
            Answer::Value { value, .. } => value.clone(),
            Answer::Table(table, rows) => table.result(rows),
            Answer::Service(outputs) => match &outputs[..] {
                [(table, rows)] => table.result(rows),
                _ => {
                    Value::map(outputs.iter().map(|(table, rows)| (table.owner.clone(), table.result(rows))).collect())
                }
            },
        }
    }

    /// Camunda 8's result variable. Unlike [`result`](Self::result), it is null whenever no rule matched.
    pub fn variable(&self) -> Value {
        if let Answer::Value { value, .. } = &self.answer { value.clone() } else { self.result() }
    }

    /// Whether no rule matched.
    pub fn is_empty(&self) -> bool {
        match &self.answer {
            Answer::Value { is_empty, .. } => *is_empty,
            Answer::Table(_, rows) => rows.is_empty(),
            Answer::Service(outputs) => outputs.iter().all(|(_, rows)| rows.is_empty()),
        }
    }

    pub(crate) fn rows(&self) -> Rows {
        match &self.answer {
            Answer::Value { is_empty: true, .. } => Rows::new(),
            Answer::Value { value, .. } => {
                [Arc::new(Vars::from_iter([(self.element.variable.clone(), value.clone())]))].into_iter().collect()
            }
            Answer::Table(_, rows) => rows.clone(),
            Answer::Service(outputs) => outputs.iter().flat_map(|(_, rows)| rows).cloned().collect(),
        }
    }

    /// Camunda 7's `mapDecisionResult`; without one, `resultList`.
    pub fn mapped(&self, mapper: Option<&str>) -> Result<Value, Thrown> {
        let (mapper, rows) = (mapper.unwrap_or("resultList"), self.rows());
        let names = output_names(&rows);
        let problem = match (mapper, &rows[..]) {
            ("resultList", _) => return Ok(maps(&rows)),
            ("singleResult" | "singleEntry", []) => return Ok(Value::Null),
            ("singleResult", [row]) => return Ok(Value::Map(row.clone())),
            ("singleEntry", [row]) if row.len() <= 1 => return Ok(row.values().next().cloned().into()),
            ("collectEntries", _) if names.len() == 1 || rows.is_empty() => {
                return Ok(Value::list(rows.iter().flat_map(|row| row.values()).cloned()));
            }
            ("collectEntries", _) | ("singleEntry", [_]) => format!("it has {} outputs", names.len()),
            ("singleResult" | "singleEntry", _) => format!("{} rules matched", rows.len()),
            _ => "there is no such mapper".to_owned(),
        };
        let result = maps(&rows);
        Err(Thrown::Exception(format!("The decision result mapper {mapper} failed to process '{result}': {problem}")))
    }

    /// What Flowable's decision task sets: each output by its name, or JSON under the decision's key
    /// for a hit policy that gives a list.
    pub fn variables(&self) -> Vars {
        let json = match &self.answer {
            Answer::Table(table, rows) if table.policy.is_multiple() => maps(rows),
            Answer::Service(outputs)
                if outputs.len() > 1 || outputs.iter().any(|(table, _)| table.policy.is_multiple()) =>
            {
                let answered = outputs.iter().filter(|(_, rows)| !rows.is_empty());
                Value::map(answered.map(|(table, rows)| (table.owner.clone(), maps(rows))).collect())
            }
            _ => {
                return self
                    .rows()
                    .iter()
                    .flat_map(|row| row.iter())
                    .map(|(name, value)| (name.clone(), value.clone()))
                    .collect();
            }
        };
        Vars::from_iter([(self.element.key.clone(), Value::Json(Arc::new(json)))])
    }
}
