//! Evaluates as Camunda 7 does: required decisions run first, and leave their outputs as variables.

mod types;

pub(crate) use types::typed;

use crate::Decisions;
use crate::decided::{Answer, Decided};
use crate::model::Kind;
use crate::table::{Aggregation, HitPolicy, Rows, Table};
use runthrough_core::{Value, Vars};
use runthrough_feel::{Machine, export};
use runthrough_java::{Thrown, to_text};
use std::sync::Arc;

pub(crate) fn decide<'a>(
    decisions: &'a Decisions,
    index: usize,
    machine: &mut Machine<'_>,
) -> Result<Decided<'a>, Thrown> {
    if !decisions.elements[index].requirements.is_empty() {
        for required in decisions.in_order(&[index], |_| false).into_iter().filter(|required| *required != index) {
            let rows = decide_alone(decisions, required, machine)?.rows();
            if decisions.table_of(required).is_some_and(|table| table.policy.is_multiple()) {
                for name in crate::decided::output_names(&rows) {
                    machine.bind(name.clone(), Value::list(rows.iter().filter_map(|row| row.get(name)).cloned()));
                }
            } else {
                rows.iter()
                    .flat_map(|row| row.iter())
                    .for_each(|(name, value)| machine.bind(name.clone(), value.clone()));
            }
        }
    }
    decide_alone(decisions, index, machine)
}

#[inline]
fn decide_alone<'a>(decisions: &'a Decisions, index: usize, machine: &mut Machine<'_>) -> Result<Decided<'a>, Thrown> {
    let element = &decisions.elements[index];
    let answer = match (decisions.table_of(index), &element.kind) {
        (Some(table), _) => Answer::Table(table, rows(table, machine)?),
        (_, Kind::Decision(logic)) => {
            let value = machine.evaluate(logic)?;
            let is_feel = !matches!(logic, runthrough_feel::ast::Expr::Hosted(_));
            let value = if is_feel { export(value, machine.flavour) } else { value };
            let value = types::transform(value, &element.declared.text).map_err(Thrown::Exception)?;
            Answer::Value { value, is_empty: false, is_list: false }
        }
        _ => Answer::Value { value: Value::Null, is_empty: true, is_list: false },
    };
    Ok(Decided { element, answer })
}

fn rows(table: &Table, machine: &mut Machine<'_>) -> Result<Rows, Thrown> {
    let inputs = table.input_values(machine)?;
    let mut hits = table.matching(&inputs, machine)?;
    let mut rows = Rows::new();
    for hit in &hits {
        rows.push(table.row(*hit, machine)?);
    }
    let violated = |words: &str| {
        Err(Thrown::Exception(format!("{words}: {} of {} match", Table::rules_named(&hits), table.owner)))
    };
    match table.policy {
        HitPolicy::Unique if rows.len() > 1 => {
            return violated("DMN-03001 Hit policy 'UNIQUE' only allows a single rule to match");
        }
        HitPolicy::Any if rows.iter().any(|row| *row != rows[0]) => {
            return violated("DMN-03002 Hit policy 'ANY' only allows multiple matching rules with equal output");
        }
        HitPolicy::Any => rows.truncate(1),
        HitPolicy::First => {
            hits.truncate(1);
            rows.truncate(1);
        }
        HitPolicy::Aggregate(aggregation) => rows = aggregate(table, aggregation, &rows)?,
        _ => {}
    }
    table.credit(&hits, machine);
    Ok(rows)
}

fn aggregate(table: &Table, aggregation: Aggregation, rows: &Rows) -> Result<Rows, Thrown> {
    if rows.iter().any(|row| row.len() > 1) {
        return Err(Thrown::Exception("DMN-03003 Unable to execute aggregation on compound decision output".into()));
    }
    let values: Vec<&Value> = rows.iter().flat_map(|row| row.values()).collect();
    let name = rows.iter().flat_map(|row| row.keys()).next().cloned().unwrap_or_default();
    let output = table.outputs.iter().find(|output| output.name == name);
    // Text that spells a number counts as one, unless the column says that it is text.
    let is_typed = output.is_some_and(|output| output.declared.text.eq_ignore_ascii_case("string"));
    let spelled = || values.iter().map(|value| to_text(value)).filter(|_| !is_typed);
    let longs: Vec<i64> = spelled().map_while(|text| text.parse().ok()).collect();
    let doubles: Vec<f64> = spelled().map_while(|text| runthrough_java::coerce::parse_double(&text)).collect();
    let total = match aggregation {
        Aggregation::Count => Value::Int(values.len() as i32),
        _ if values.is_empty() => return Ok(Rows::new()),
        _ if longs.len() == values.len() => {
            let join = [i64::wrapping_add, i64::min, i64::max][aggregation as usize];
            let total = longs.into_iter().reduce(join).unwrap_or(0);
            if values.iter().all(|value| matches!(value, Value::Int(_))) {
                Value::Int(total as i32)
            } else {
                Value::Long(total)
            }
        }
        _ if doubles.len() == values.len() => {
            doubles.into_iter().reduce([|a, b| a + b, f64::min, f64::max][aggregation as usize]).into()
        }
        _ => {
            let values = Value::list(values.into_iter().cloned());
            return Err(Thrown::Exception(format!(
                "DMN-03004 Unable to convert values '{values}' to aggregatable types"
            )));
        }
    };
    Ok([Arc::new(Vars::from_iter([(name, total)]))].into_iter().collect())
}
