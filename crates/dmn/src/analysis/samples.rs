//! The values worth trying in a column: those that its cells name, and one in each stretch around them.

use crate::cell::{Cell, Code};
use crate::flowable;
use crate::flowable::forms::{self, constant};
use runthrough_core::{DAY_NANOS, Day, SECOND_NANOS, Temporal, Time, Value, Zone};
use runthrough_feel::Number;
use runthrough_feel::ast::Tests;
use std::sync::Arc;

/// The values that a cell compares its input with; `None` if it does more than that.
pub(super) fn named_by(cell: &Cell, input: &str) -> Option<Vec<Value>> {
    match &cell.code {
        Code::Empty => Some(Vec::new()),
        Code::Tests(tests) => named_in(tests),
        Code::Juel(_) => named_in_juel(forms::body(cell)?, input),
        _ => None,
    }
}

pub(super) fn named_in(tests: &Tests) -> Option<Vec<Value>> {
    let values = tests.compared()?.into_iter().flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value)));
    values.map(|value| (!matches!(value, Value::List(_) | Value::Map(_))).then(|| value.clone())).collect()
}

/// The forms that Flowable's editor writes: `input > 5`, and `collection:anyOf('"a", "b"', input)`.
fn named_in_juel(text: &str, input: &str) -> Option<Vec<Value>> {
    if let Some((_, arguments)) =
        text.strip_prefix("collection:").and_then(|call| call.strip_suffix(')')?.split_once('('))
    {
        let list = arguments.strip_suffix(input).and_then(|list| list.trim_end().strip_suffix(','));
        let list = constant(list.or_else(|| arguments.strip_prefix(input)?.strip_prefix(','))?)?;
        let Some(items) = list.as_str() else { return Some(vec![list]) };
        return Some(
            flowable::split(items)
                .flat_map(|item| Number::parse(item).map(Value::from).into_iter().chain([item.into()]))
                .collect(),
        );
    }
    let (_, operand) = forms::comparison(text, input)?;
    match operand.strip_prefix("date:toDate(").and_then(|call| call.strip_suffix(')')) {
        Some(day) => Some(vec![constant(day)?.as_str()?.parse::<Time>().ok()?.into()]),
        None if operand == "null" => Some(Vec::new()),
        None => Some(vec![constant(operand)?]),
    }
}

/// The named values first, so that examples are familiar where they can be.
pub(super) fn around(named: &[Value]) -> Vec<Value> {
    let mut samples = Vec::new();
    let mut numbers: Vec<Number> = named.iter().filter_map(Number::of).collect();
    numbers.sort();
    numbers.dedup();
    samples.extend(numbers.iter().map(|number| Value::from(*number)));
    for (index, number) in numbers.iter().enumerate() {
        let above = Number::from_f64(number.to_f64().floor() + 1.0)
            .and_then(Number::to_i64)
            .map(Number::from)
            .or(number.times(2.into()));
        let between = match numbers.get(index + 1) {
            Some(next) if above.is_none_or(|above| above >= *next || above <= *number) => {
                number.plus(*next).and_then(|sum| sum.over(2.into()))
            }
            _ => above,
        };
        samples.extend(between.map(Value::from));
    }
    samples.extend(numbers.first().map(|least| Value::Long((least.to_f64().ceil() as i64).saturating_sub(1))));

    let mut texts: Vec<&str> = named.iter().filter_map(Value::as_str).collect();
    if !texts.is_empty() {
        samples.extend(texts.iter().map(|text| Value::from(*text)));
        texts.sort_unstable();
        texts.dedup();
        let other =
            (1..).map(|count| "other".repeat(count)).find(|other| texts.binary_search(&other.as_str()).is_err());
        samples.extend(other.map(Value::from));
    }
    if named.iter().any(|value| value.as_bool().is_some()) {
        samples.extend([true, false].map(Value::Bool));
    }
    for steps in [0, 1, -1] {
        samples.extend(named.iter().filter_map(|value| moved(value, steps)));
    }
    samples
}

/// What lies between texts, for columns that order them.
pub(super) fn between_texts(named: &[Value]) -> impl Iterator<Item = Value> {
    named.iter().filter_map(Value::as_str).map(|text| format!("{text} ").into()).chain(["".into()])
}

/// A temporal, moved by the unit that people write it in.
fn moved(value: &Value, steps: i64) -> Option<Value> {
    let temporal = match value {
        Value::Date(time) => return Some(Time(time.0 + steps * 1000).into()),
        Value::Temporal(temporal) => &**temporal,
        _ => return None,
    };
    let nanos = steps * SECOND_NANOS;
    Some(Value::Temporal(Arc::new(match temporal {
        Temporal::Date(day) => Temporal::Date(Day::from_number(day.number() + steps)?),
        Temporal::Time(time, zone) => {
            Temporal::Time(Some(time + nanos).filter(|time| (0..DAY_NANOS).contains(time))?, zone.clone())
        }
        Temporal::DateTime(_, _, zone) => Zone::shows(zone, temporal.nanos()? + i128::from(nanos))?,
        Temporal::Months(months) => Temporal::Months(months.checked_add(steps)?),
        Temporal::Duration(length) => Temporal::Duration(length + i128::from(nanos)),
    })))
}
