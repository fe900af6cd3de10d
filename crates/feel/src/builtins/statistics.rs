//! Functions that reduce a list to one answer.

use super::{Arguments, Builtin, Outcome, builtin, exception, require, valid};
use crate::{Machine, Number, order};
use runthrough_core::Value;
use std::cmp::Ordering;

pub(super) static ALL: &[Builtin] = &[
    builtin("min", "list*", |m, a| extreme(m, a, Ordering::Less)),
    builtin("max", "list*", |m, a| extreme(m, a, Ordering::Greater)),
    builtin("sum", "list*", |m, a| fold(&numbers(m, a)?, Number::plus).map(Into::into)),
    builtin("product", "list*", |m, a| fold(&numbers(m, a)?, Number::times).map(Into::into)),
    builtin("mean", "list*", |m, a| mean(&numbers(m, a)?).map(Into::into)),
    builtin("median", "list*", median),
    builtin("stddev", "list*", stddev),
    builtin("mode", "list*", mode),
    builtin("all", "list*", |m, a| junction(m, a, false)),
    builtin("and", "list*", |m, a| junction(m, a, false)),
    builtin("any", "list*", |m, a| junction(m, a, true)),
    builtin("or", "list*", |m, a| junction(m, a, true)),
];

fn numbers(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome<Vec<Number>> {
    m.spend(a.items().len())?;
    a.items().iter().map(|item| valid(Number::of(item))).collect()
}

fn fold(numbers: &[Number], join: fn(Number, Number) -> Option<Number>) -> Outcome<Number> {
    let (first, rest) = valid(numbers.split_first())?;
    valid(rest.iter().copied().try_fold(*first, join))
}

fn mean(numbers: &[Number]) -> Outcome<Number> {
    valid(fold(numbers, Number::plus)?.over((numbers.len() as i64).into()))
}

fn extreme(m: &mut Machine<'_>, a: Arguments<'_>, wanted: Ordering) -> Outcome {
    m.spend(a.items().len())?;
    let mut best = valid(a.items().first())?;
    for item in a.items() {
        if valid(order(item, best, a.flavour))? == wanted {
            best = item;
        }
    }
    Ok(best.clone())
}

fn median(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let mut numbers = numbers(m, a)?;
    require(!numbers.is_empty())?;
    numbers.sort();
    mean(&numbers[(numbers.len() - 1) / 2..=numbers.len() / 2]).map(Into::into)
}

/// Of a sample.
fn stddev(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let numbers = numbers(m, a)?;
    let mean = mean(&numbers)?;
    if numbers.len() == 1 && a.is_camunda() {
        return exception("Division undefined");
    }
    let square = |number: &Number| number.minus(mean).and_then(|distance| distance.times(distance));
    let squares: Vec<Number> = valid(numbers.iter().map(square).collect())?;
    let variance = valid(fold(&squares, Number::plus)?.over((numbers.len() as i64 - 1).into()))?;
    valid(if a.is_camunda() { Number::from_f64(variance.to_f64().sqrt()) } else { variance.sqrt() }).map(Into::into)
}

fn mode(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let mut numbers = numbers(m, a)?;
    numbers.sort();
    let runs = || numbers.chunk_by(|a, b| a == b);
    let longest = runs().map(<[Number]>::len).max();
    Ok(Value::list(runs().filter(|run| Some(run.len()) == longest).map(|run| run[0].into())))
}

fn junction(m: &mut Machine<'_>, a: Arguments<'_>, settles: bool) -> Outcome {
    m.spend(a.items().len())?;
    let truths = || a.items().iter().map(Value::as_bool);
    if truths().any(|truth| truth == Some(settles)) {
        return Ok(settles.into());
    }
    require(truths().all(|truth| truth.is_some())).map(|()| (!settles).into())
}
