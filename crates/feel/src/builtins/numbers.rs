//! Functions of numbers.

use super::{Arguments, Builtin, Outcome, builtin, exception, require, valid};
use crate::arithmetic::reversed;
use crate::value::temporal;
use crate::{Machine, Number};
use runthrough_core::Temporal;
use runthrough_java::Rounding::{self, Ceiling, Down, Floor, HalfDown, HalfEven, HalfUp, Up};

pub(super) static ALL: &[Builtin] = &[
    builtin("decimal", "n,scale|!n,scale,mode", |_, a| decimal(a)),
    builtin("floor", "n|n,scale", |_, a| round(a, Floor)),
    builtin("ceiling", "n|n,scale", |_, a| round(a, Ceiling)),
    builtin("round up", "n,scale", |_, a| round(a, Up)),
    builtin("round down", "n,scale", |_, a| round(a, Down)),
    builtin("round half up", "n,scale", |_, a| round(a, HalfUp)),
    builtin("round half down", "n,scale", |_, a| round(a, HalfDown)),
    builtin("abs", "n|!number", |_, a| abs(a)),
    builtin("modulo", "dividend,divisor", |_, a| match a.number(0)?.modulo(a.number(1)?) {
        None if a.is_camunda() => exception("Division by zero"),
        rest => valid(rest).map(Into::into),
    }),
    builtin("sqrt", "number", |m, a| {
        require(!a.number(0)?.is_negative())?;
        transcendental(m, a, Number::sqrt, f64::sqrt)
    }),
    builtin("log", "number", |m, a| transcendental(m, a, Number::ln, f64::ln)),
    builtin("exp", "number", |m, a| transcendental(m, a, Number::exp, f64::exp)),
    builtin("odd", "number", |_, a| parity(a, Number::ONE)),
    builtin("even", "number", |_, a| parity(a, Number::ZERO)),
    builtin("random number", "", |m, _| Ok(((m.context.random() >> 11) as f64 / (1u64 << 53) as f64).into())),
];

fn round(a: Arguments<'_>, rounding: Rounding) -> Outcome {
    let scale = if a.len() > 1 { a.integer(1)? } else { 0 };
    require((-6111..=6176).contains(&scale))?;
    valid(a.number(0)?.round(scale as i32, rounding)).map(Into::into)
}

fn decimal(a: Arguments<'_>) -> Outcome {
    let rounding = match a.optional_text(2)?.map(str::to_uppercase).as_deref() {
        None | Some("HALF_EVEN") => HalfEven,
        Some("UP") => Up,
        Some("DOWN") => Down,
        Some("CEILING") => Ceiling,
        Some("FLOOR") => Floor,
        Some("HALF_UP") => HalfUp,
        Some("HALF_DOWN") => HalfDown,
        Some(other) => require(other == "UNNECESSARY" && round(a, Up)? == round(a, Down)?).map(|()| Down)?,
    };
    round(a, rounding)
}

fn abs(a: Arguments<'_>) -> Outcome {
    match a.temporal(0) {
        Ok(duration @ (Temporal::Months(0..) | Temporal::Duration(0..))) => Ok(temporal(duration)),
        Ok(other) => valid(reversed(&other)).map(temporal),
        Err(_) => Ok(a.number(0)?.abs().into()),
    }
}

/// Camunda computes these with doubles.
fn transcendental(
    m: &mut Machine<'_>,
    a: Arguments<'_>,
    exact: fn(Number) -> Option<Number>,
    double: fn(f64) -> f64,
) -> Outcome {
    let number = a.number(0)?;
    if !a.is_camunda() {
        m.spend(100)?;
        return valid(exact(number)).map(Into::into);
    }
    Number::from_f64(double(number.to_f64())).map_or_else(|| exception("Infinite or NaN"), |result| Ok(result.into()))
}

fn parity(a: Arguments<'_>, rest: Number) -> Outcome {
    Ok((a.number(0)?.modulo(2.into()) == Some(rest)).into())
}
