//! Evaluates as Flowable does: each cell is a JUEL condition of its own, over one set of variables
//! that outputs write to.

pub(crate) mod forms;
mod functions;
mod stack;

pub(crate) use functions::{is_function, split};
pub(crate) use stack::Stack;

use crate::cell::{Cell, Code};
use crate::decided::{Answer, Decided};
use crate::model::Kind;
use crate::table::{Aggregation, HitPolicy, Hits, Inputs, Row, Rows, Table};
use crate::{Decisions, explain};
use runthrough_core::{Day, Name, Temporal, Time, Value, Vars};
use runthrough_feel::{Machine, Number};
use runthrough_java::{Context, Thrown, to_text};
use runthrough_java::{Val, hash_bucket};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// The outputs of each rule that gave any, with its index.
type Results = SmallVec<[(usize, Row); 2]>;

fn failure<T>(message: impl Into<String>) -> Result<T, Thrown> {
    Err(Thrown::Exception(message.into()))
}

pub(crate) fn decide<'a>(
    decisions: &'a Decisions,
    index: usize,
    machine: &mut Machine<'_>,
) -> Result<Decided<'a>, Thrown> {
    let element = &decisions.elements[index];
    let table =
        |index: usize| decisions.table_of(index).map_or_else(|| failure("no decision table present in decision"), Ok);
    let mut variables = Vars::new();
    // Only a service runs required decisions.
    let Kind::Service(_, service) = &element.kind else {
        return Ok(Decided {
            element,
            answer: Answer::Table(table(index)?, rows(table(index)?, &mut variables, false, machine)?),
        });
    };
    let (mut members, later): (Vec<usize>, Vec<usize>) = service
        .encapsulated
        .iter()
        .chain(&service.outputs)
        .partition(|member| decisions.elements[**member].requirements.is_empty());
    members.reverse();
    members.extend(later);
    let mut results = Vec::new();
    for member in decisions.in_order(&members, |_| false) {
        if !members.contains(&member) {
            return failure(format!("Required decision {} is not available", decisions.elements[member].key));
        }
        results.push((member, rows(table(member)?, &mut variables, true, machine)?));
    }
    let of = |output: &usize| results.iter().find(|(member, _)| member == output).map(|(_, rows)| rows.clone());
    let outputs = service.outputs.iter().map(|output| Ok((table(*output)?, of(output).unwrap_or_default())));
    Ok(Decided { element, answer: Answer::Service(outputs.collect::<Result<_, Thrown>>()?) })
}

pub(crate) fn accepts(cell: &Cell, stack: &mut Stack<'_>) -> Result<bool, Thrown> {
    if cell.is_empty() {
        return Ok(true);
    }
    match evaluate(cell, stack)? {
        Value::Bool(truth) => Ok(truth),
        Value::Null => failure("condition expression returns null"),
        other => failure(format!("condition expression returns non-Boolean: {}", to_text(&other))),
    }
}

pub(crate) fn evaluate(cell: &Cell, stack: &mut Stack<'_>) -> Result<Value, Thrown> {
    match &cell.code {
        Code::Juel(expression) => expression.evaluate(stack),
        Code::Broken(message) => failure(message),
        _ => Ok(Value::Null),
    }
}

fn matching(table: &Table, stack: &mut Stack<'_>, hits: &mut Hits) -> Result<(), Thrown> {
    // Null where the input is more than a variable, which no shortcut takes.
    let mut given = Inputs::new();
    for input in &table.inputs {
        let name = &input.expression.text;
        let is_variable = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        given.push(if is_variable { stack.given(name)?.into() } else { Value::Null });
    }
    'rules: for (index, rule) in table.rules.iter().enumerate().filter(|(_, rule)| !rule.conditions.is_empty()) {
        for ((cell, shortcut), value) in rule.conditions.iter().zip(&rule.shortcuts).zip(&given) {
            let verdict = shortcut.as_ref().and_then(|shortcut| shortcut.verdict(value));
            if verdict == Some(false) || (verdict.is_none() && !accepts(cell, stack)?) {
                continue 'rules;
            }
        }
        hits.push(index);
        match table.policy {
            HitPolicy::First => break,
            HitPolicy::Unique if hits.len() > 1 => break,
            _ => {}
        }
    }
    Ok(())
}

fn rows(table: &Table, shared: &mut Vars, in_service: bool, machine: &mut Machine<'_>) -> Result<Rows, Thrown> {
    if table.rules.is_empty() {
        return failure("no rules present in table");
    }
    let is_one_number = matches!(&table.outputs[..], [only] if only.declared.text == "number");
    if matches!(table.policy, HitPolicy::Aggregate(_)) && !is_one_number {
        return failure("HitPolicy: COLLECT has aggregation and needs one output of type number");
    }
    let mut hits = Hits::new();
    let mut stack = Stack::new(table, shared, machine.context);
    matching(table, &mut stack, &mut hits)?;
    if machine.explain {
        let shown = |input: &Cell| input.calls().is_empty().then(|| evaluate(input, &mut stack).ok()).flatten().into();
        let inputs: Inputs = table.inputs.iter().map(|input| &input.expression).map(shown).collect();
        explain::table(table, &inputs, &hits, machine, &mut |machine, cell, _| {
            accepts(cell, &mut Stack::new(table, shared, machine.context))
        });
    }
    if table.policy == HitPolicy::Unique && hits.len() > 1 {
        return failure(format!("HitPolicy UNIQUE violated: {} of {} match", Table::rules_named(&hits), table.owner));
    }
    let mut stack = Stack::new(table, shared, machine.context);
    let mut results = Results::new();
    for hit in in_hash_order(&hits) {
        let row = conclude(table, hit, &mut stack)?;
        if hits.len() > 1 {
            row.iter().try_for_each(|(name, value)| stack.store(name, value.clone()))?;
        }
        results.extend((!row.is_empty()).then_some((hit, row)));
    }
    let last = results.last().map(|(_, row)| row.clone()).filter(|_| in_service && table.policy == HitPolicy::Priority);
    let rows = apply_policy(table, results, &mut hits)?;
    if in_service {
        stack.prepare()?;
        // Under PRIORITY, later tables see the last rule's outputs and not the winner's.
        rows.iter().chain(&last).for_each(|row| stack.share(row));
    }
    table.credit(&hits, machine);
    Ok(rows)
}

/// Flowable keeps the matching rules in a `HashMap` by their numbers, so that rule 17 comes before rule 2.
fn in_hash_order(hits: &Hits) -> Hits {
    let mut ordered = hits.clone();
    ordered.sort_by_key(|hit| hash_bucket(&Val::count(hit + 1), hits.len()));
    ordered
}

pub(crate) fn conclude(table: &Table, rule: usize, stack: &mut Stack<'_>) -> Result<Row, Thrown> {
    let rule = &table.rules[rule];
    if let Some(row) = rule.fixed.get() {
        return Ok(row.clone());
    }
    let mut row = Vars::new();
    for (output, cell) in table.outputs.iter().zip(&rule.conclusions).filter(|(_, cell)| !cell.is_empty()) {
        let value = evaluate(cell, stack)?;
        let Some(value) = typed(&value, &output.declared.text) else {
            let (name, wanted) = (&output.name, &output.declared.text);
            return failure(format!("could not create result variable {name} of type '{wanted}' from {value}"));
        };
        stack.store(&output.name, value.clone())?;
        row.insert(output.name.clone(), value);
    }
    let row = Arc::new(row);
    if rule.conclusions.iter().all(|cell| cell.is_empty() || forms::body(cell).and_then(forms::constant).is_some()) {
        _ = rule.fixed.set(row.clone());
    }
    Ok(row)
}

fn typed(value: &Value, wanted: &str) -> Option<Value> {
    Some(match (wanted, value.plain()) {
        (_, Value::Null) => return None,
        ("string", _) => to_text(value).into(),
        ("boolean", _) => to_text(value).eq_ignore_ascii_case("true").into(),
        ("number", whole)
            if stack::is_big_integer(value)
                && let Some(whole) = Number::of(whole).and_then(Number::to_i64) =>
        {
            Value::Long(whole)
        }
        ("number", number) => number.as_f64().or_else(|| to_text(value).trim().parse().ok())?.into(),
        ("date", Value::Date(time)) => (*time).into(),
        ("date", _) => iso_date(&to_text(value))?.into(),
        _ => return None,
    })
}

/// Joda's reading of ISO 8601, for which a year is enough.
fn iso_date(text: &str) -> Option<Time> {
    let parts: Option<Vec<i64>> = text.split('-').map(|part| part.parse().ok()).collect();
    match parts.as_deref() {
        Some([year, rest @ ..]) if rest.len() < 3 => {
            let [month, day] = [0, 1].map(|index| rest.get(index).copied().unwrap_or(1));
            Temporal::Date(Day::new(*year, month, day)?).instant()
        }
        _ => text.parse().ok(),
    }
}

/// Where each output stands in its column's list; one that is not listed comes first. `None` if no column has a list.
pub(crate) fn rank(table: &Table, row: &Row) -> Option<Vec<Option<usize>>> {
    let listed = table.outputs.iter().filter_map(|output| Some((output, output.values.as_ref()?)));
    let ranks = listed.map(|(output, values)| {
        let mut values = functions::split(&values.text).map(|text| typed(&text.into(), &output.declared.text));
        values.position(|value| value.as_ref() == row.get(&output.name))
    });
    Some(ranks.collect::<Vec<_>>()).filter(|ranks| !ranks.is_empty())
}

fn apply_policy(table: &Table, mut results: Results, hits: &mut Hits) -> Result<Rows, Thrown> {
    match table.policy {
        HitPolicy::Any if results.iter().any(|(_, row)| *row != results[0].1) => {
            return failure(format!("HitPolicy ANY violated: {} of {} match", Table::rules_named(hits), table.owner));
        }
        HitPolicy::Any => results.truncate(1),
        HitPolicy::Priority | HitPolicy::OutputOrder => {
            let must_sort = table.policy == HitPolicy::OutputOrder || results.len() > 1;
            if must_sort && table.outputs.iter().all(|output| output.values.is_none()) {
                return failure("HitPolicy violated; no output values present");
            }
            results.sort_by_cached_key(|(_, row)| rank(table, row));
            if table.policy == HitPolicy::Priority && !results.is_empty() {
                results.truncate(1);
                hits.retain(|hit| *hit == results[0].0);
            }
        }
        HitPolicy::Aggregate(aggregation) if !results.is_empty() => {
            let mut numbers = Vec::new();
            for value in results.iter().flat_map(|(_, row)| row.values()) {
                let Value::Double(number) = value else {
                    return failure("class java.lang.Long cannot be cast to class java.lang.Double");
                };
                numbers.extend((!table.aggregates_distinct || !numbers.contains(number)).then_some(*number));
            }
            let total = match aggregation {
                Aggregation::Count => Some(numbers.len() as f64),
                _ => numbers.into_iter().reduce([|a, b| a + b, f64::min, f64::max][aggregation as usize]),
            };
            let name: Name = table.outputs[0].name.clone();
            results = smallvec![(0, Arc::new(Vars::from_iter([(name, total.into())])))];
        }
        _ => {}
    }
    Ok(results.into_iter().map(|(_, row)| row).collect())
}
