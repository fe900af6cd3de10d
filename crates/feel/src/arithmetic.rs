//! The arithmetic operators on numbers, texts and temporals. `None` stands for null.

use crate::ast::Operator::{self, Add, Divide, Multiply, Power, Subtract};
use crate::compare::timeline;
use crate::value::temporal;
use crate::{Flavour, Number};
use runthrough_core::Temporal::{self, Date, DateTime, Duration, Months, Time};
use runthrough_core::{DAY_NANOS, Day, Value, Zone, format_name};

pub(crate) fn apply(operator: Operator, left: &Value, right: &Value, flavour: Flavour) -> Option<Value> {
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        let exact = match operator {
            Add => left.checked_add(right),
            Subtract => left.checked_sub(right),
            Multiply => left.checked_mul(right),
            Divide | Power => None,
        };
        if let Some(exact) = exact {
            return Some(Value::Long(exact));
        }
    }
    if let (Add, Value::Text(left), Value::Text(right)) = (operator, left, right) {
        return Some(Value::Text(format_name!("{left}{right}")));
    }
    match (Number::of(left), Number::of(right)) {
        (Some(left), Some(right)) => numbers(operator, left, right, flavour).map(Value::from),
        (Some(factor), None) if operator == Multiply => scale(operator, &*flavour.temporal(right)?, factor, flavour),
        (None, Some(factor)) => scale(operator, &*flavour.temporal(left)?, factor, flavour),
        _ => temporals(operator, &*flavour.temporal(left)?, &*flavour.temporal(right)?, flavour),
    }
}

pub(crate) fn negate(value: &Value, flavour: Flavour) -> Option<Value> {
    match value {
        Value::Temporal(duration) if !flavour.is_camunda() => reversed(duration).map(temporal),
        _ => Number::of(value).map(|number| number.negated().into()),
    }
}

fn numbers(operator: Operator, left: Number, right: Number, flavour: Flavour) -> Option<Number> {
    match operator {
        Add => left.plus(right),
        Subtract => left.minus(right),
        Multiply => left.times(right),
        Divide => left.over(right),
        Power if flavour.is_camunda() && !right.is_whole() => Number::from_f64(left.to_f64().powf(right.to_f64())),
        Power => left.power(right),
    }
}

pub(crate) fn reversed(duration: &Temporal) -> Option<Temporal> {
    match duration {
        Months(months) => months.checked_neg().map(Months),
        Duration(nanos) => nanos.checked_neg().map(Duration),
        _ => None,
    }
}

fn length(duration: &Temporal) -> Option<Number> {
    match duration {
        Months(months) => Some((*months).into()),
        Duration(nanos) => Number::scaled(*nanos, 0),
        _ => None,
    }
}

fn scale(operator: Operator, duration: &Temporal, factor: Number, flavour: Flavour) -> Option<Value> {
    let scaled = match operator {
        // Camunda multiplies by the whole part alone.
        Multiply if flavour.is_camunda() => length(duration)?.times(Number::scaled(factor.truncated()?, 0)?),
        Multiply => length(duration)?.times(factor),
        Divide => length(duration)?.over(factor),
        _ => None,
    };
    let scaled = scaled?.truncated()?;
    Some(temporal(match duration {
        Months(_) => Months(scaled.try_into().ok()?),
        // Camunda keeps the milliseconds in a Java int, which overflows at 25 days.
        _ if flavour.is_camunda() && operator == Divide => {
            Duration(i128::from((scaled / 1_000_000) as i32) * 1_000_000)
        }
        _ => Duration(scaled),
    }))
}

fn temporals(operator: Operator, left: &Temporal, right: &Temporal, flavour: Flavour) -> Option<Value> {
    let result = match (operator, left, right) {
        (Divide, Months(_), Months(_)) | (Divide, Duration(_), Duration(_)) => {
            let ratio = length(left)?.over(length(right)?)?;
            // Camunda divides two Java longs.
            return Some(if flavour.is_camunda() { Number::scaled(ratio.truncated()?, 0)? } else { ratio }.into());
        }
        (Add, _, Months(_) | Duration(_)) => shift(left, right)?,
        (Add, Months(_) | Duration(_), _) => shift(right, left)?,
        (Subtract, _, Months(_) | Duration(_)) => shift(left, &reversed(right)?)?,
        // Camunda loses the sign between two times with a zone.
        (Subtract, Time(_, zone), _) if flavour.is_camunda() && *zone != Zone::Local => {
            timeline(left, right, flavour).map(|(left, right)| Duration((left - right).abs()))?
        }
        (Subtract, _, _) => timeline(left, right, flavour).map(|(left, right)| Duration(left - right))?,
        _ => return None,
    };
    Some(temporal(result))
}

pub(crate) fn shift(base: &Temporal, duration: &Temporal) -> Option<Temporal> {
    let day_length = i128::from(DAY_NANOS);
    match (base, duration) {
        (Months(base), Months(months)) => base.checked_add(*months).map(Months),
        (Duration(base), Duration(nanos)) => base.checked_add(*nanos).map(Duration),
        (Date(day), Months(months)) => day.plus_months(*months).map(Date),
        (Date(day), Duration(nanos)) => {
            Day::from_number(day.number().checked_add(nanos.div_euclid(day_length).try_into().ok()?)?).map(Date)
        }
        (Time(time, zone), Duration(nanos)) => {
            Some(Time((time + nanos.rem_euclid(day_length) as i64) % DAY_NANOS, zone.clone()))
        }
        (DateTime(day, time, zone), Months(months)) => Some(DateTime(day.plus_months(*months)?, *time, zone.clone())),
        (DateTime(_, _, zone), Duration(nanos)) => zone.shows(base.nanos()?.checked_add(*nanos)?),
        _ => None,
    }
}
