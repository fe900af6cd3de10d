//! Equality and order. `None` stands for FEEL's null: the values cannot be compared.

use crate::ast::Comparison;
use crate::range::Range;
use crate::{Flavour, Function, Number};
use runthrough_core::{Day, SECOND_NANOS, Temporal, Value, Zone};
use std::cmp::Ordering;

#[inline]
pub(crate) fn compare(comparison: Comparison, left: &Value, right: &Value, flavour: Flavour) -> Option<bool> {
    match comparison {
        Comparison::Equal => equal(left, right, flavour),
        Comparison::NotEqual => equal(left, right, flavour).map(|same| !same),
        _ => order(left, right, flavour).map(|order| comparison.accepts(order)),
    }
}

#[inline]
pub fn equal(left: &Value, right: &Value, flavour: Flavour) -> Option<bool> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(left == right),
        (Value::Bool(left), Value::Bool(right)) => Some(left == right),
        _ => equal_otherwise(left.plain(), right.plain(), flavour),
    }
}

pub(crate) fn same(left: &Value, right: &Value, flavour: Flavour) -> bool {
    equal(left, right, flavour) == Some(true)
}

fn equal_otherwise(left: &Value, right: &Value, flavour: Flavour) -> Option<bool> {
    match (left, right) {
        (Value::Null, other) | (other, Value::Null) => Some(other.is_null()),
        (Value::Bool(left), Value::Bool(right)) => Some(left == right),
        (Value::List(left), Value::List(right)) => {
            Some(left.len() == right.len() && left.iter().zip(right.iter()).all(|(a, b)| same(a, b, flavour)))
        }
        (Value::Map(left), Value::Map(right)) => Some(
            left.len() == right.len()
                && left.iter().all(|(name, a)| right.get(name).is_some_and(|b| same(a, b, flavour))),
        ),
        (Value::Object(_), Value::Object(_)) => match (left.as_object::<Range>(), right.as_object::<Range>()) {
            (Some(left), Some(right)) => Some(left.equals(right, flavour)),
            _ => Some(std::ptr::eq(left.as_object::<Function>()?, right.as_object::<Function>()?)),
        },
        _ => order(left, right, flavour).map(Ordering::is_eq),
    }
}

#[inline]
pub fn order(left: &Value, right: &Value, flavour: Flavour) -> Option<Ordering> {
    match (left.as_i64(), right.as_i64()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => order_otherwise(left.plain(), right.plain(), flavour),
    }
}

fn order_otherwise(left: &Value, right: &Value, flavour: Flavour) -> Option<Ordering> {
    // A double stands for its shortest decimal, so that distinct doubles keep their order.
    let short = |value: &Value| match value {
        Value::Double(number) => number.is_finite().then_some(*number),
        _ => value.as_i64().filter(|number| number.unsigned_abs() < 1 << 53).map(|number| number as f64),
    };
    if let (Some(left), Some(right)) = (short(left), short(right)) {
        return left.partial_cmp(&right);
    }
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        (Value::Temporal(_) | Value::Date(_), _) => {
            order_temporals(&*flavour.temporal(left)?, &*flavour.temporal(right)?, flavour)
        }
        (Value::Double(near), exact) | (exact, Value::Double(near))
            if near.is_finite() && *near != Number::of(exact)?.to_f64() =>
        {
            let order = near.partial_cmp(&Number::of(exact)?.to_f64())?;
            Some(if std::ptr::eq(exact, right) { order } else { order.reverse() })
        }
        _ => Some(Number::of(left)?.cmp(&Number::of(right)?)),
    }
}

fn order_temporals(left: &Temporal, right: &Temporal, flavour: Flavour) -> Option<Ordering> {
    match (left, right) {
        (Temporal::Date(left), Temporal::Date(right)) => Some(left.cmp(right)),
        (Temporal::Months(left), Temporal::Months(right)) => Some(left.cmp(right)),
        (Temporal::Duration(left), Temporal::Duration(right)) => Some(left.cmp(right)),
        (Temporal::DateTime(day, time, zone), Temporal::DateTime(other_day, other_time, other_zone))
            if flavour.is_camunda() =>
        {
            // Java's ZonedDateTime: one instant in two zones is two values.
            let (left, right) = timeline(left, right, flavour)?;
            let zones = || zone.to_string().cmp(&other_zone.to_string());
            Some(left.cmp(&right).then((day, time).cmp(&(other_day, other_time))).then_with(zones))
        }
        _ => {
            let (left, right) = timeline(left, right, flavour)?;
            let unit = if flavour.is_camunda() { 1 } else { 1_000_000 };
            Some(left.div_euclid(unit).cmp(&right.div_euclid(unit)))
        }
    }
}

/// Two dates or times as nanoseconds on one line. A local one has no place beside one with a zone.
pub(crate) fn timeline(left: &Temporal, right: &Temporal, flavour: Flavour) -> Option<(i128, i128)> {
    let is_local = |temporal: &Temporal| {
        matches!(temporal, Temporal::Time(_, Zone::Local) | Temporal::DateTime(_, _, Zone::Local))
    };
    if is_local(left) != is_local(right) {
        return None;
    }
    match (left, right) {
        (Temporal::Time(left, left_zone), Temporal::Time(right, right_zone)) => {
            let place = |time: i64, zone| i128::from(time - time_offset(zone).unwrap_or(0) * SECOND_NANOS);
            Some((place(*left, left_zone), place(*right, right_zone)))
        }
        _ if flavour.is_camunda() && std::mem::discriminant(left) != std::mem::discriminant(right) => None,
        _ => Some((left.nanos()?, right.nanos()?)),
    }
}

/// A time has no date to settle a named zone's offset, so it takes that of the day the clock starts on.
pub(crate) fn time_offset(zone: &Zone) -> Option<i64> {
    zone.offset_on(Day { year: 2030, month: 1, day: 7 }, 0).map(i64::from)
}

/// Three-valued `and`.
pub(crate) fn both(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}
