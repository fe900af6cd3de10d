//! The packages `java.lang` and `java.math`.

mod builder;
mod constant;
mod format;
mod math;
pub(crate) mod number;
pub(crate) mod object;
pub mod string;

pub use builder::StringBuilder;
pub(crate) use constant::Constant;
pub use format::format;
pub(crate) use format::{DecimalFormat, english, format_in};
pub use math::round;

use crate::util::Silent;
use crate::{BigDecimal, Call, Raise, Res, Val};

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    Ok(match (class, call.name, call.args) {
        ("String" | "Character" | "Boolean", ..) => return string::call_static(class, call),
        ("Math", ..) => return math::call_static(call),
        ("StringBuilder" | "StringBuffer", "new", [] | [Val::Int(_)]) => StringBuilder::val(""),
        ("StringBuilder" | "StringBuffer", "new", [text]) => StringBuilder::val(&call.text(text)?),
        ("System", "currentTimeMillis", []) => call.env.now().0.into(),
        ("System", "nanoTime", []) => call.env.now().0.wrapping_mul(1_000_000).into(),
        ("System", "lineSeparator", []) => "\n".into(),
        // The virtual clock stands still while a script runs.
        ("Thread", "sleep", [_]) => Val::Null,
        ("Object", "new", []) => Val::Mock("Object".into()),
        ("System" | "Thread" | "Object" | "Class", ..) => return Err(Raise::NoMethod),
        _ => return number::call_static(class, call),
    })
}

pub(crate) fn constant(class: &str, name: &str) -> Option<Val> {
    Some(match (class, name) {
        ("Integer", "MAX_VALUE") => i32::MAX.into(),
        ("Integer", "MIN_VALUE") => i32::MIN.into(),
        ("Long", "MAX_VALUE") => i64::MAX.into(),
        ("Long", "MIN_VALUE") => i64::MIN.into(),
        ("Double", "MAX_VALUE") => f64::MAX.into(),
        ("Double", "MIN_VALUE") => f64::from_bits(1).into(),
        ("Double", "NaN") => f64::NAN.into(),
        ("Double", "POSITIVE_INFINITY") => f64::INFINITY.into(),
        ("Double", "NEGATIVE_INFINITY") => f64::NEG_INFINITY.into(),
        ("Boolean", "TRUE" | "FALSE") => (name == "TRUE").into(),
        ("Math", "PI") => std::f64::consts::PI.into(),
        ("Math", "E") => std::f64::consts::E.into(),
        ("System", "out" | "err") => Val::native(Silent),
        ("BigDecimal" | "BigInteger", "ZERO" | "ONE" | "TEN") => {
            let number = BigDecimal::from(if name == "TEN" { 10 } else { i64::from(name == "ONE") });
            if class == "BigDecimal" { number.into() } else { number.unscaled.into() }
        }
        ("BigDecimal", _) => Constant::named("RoundingMode", name.strip_prefix("ROUND_")?)?.ordinal.into(),
        ("MathContext", _) => {
            let (_, digits) = [("DECIMAL32", 7), ("DECIMAL64", 16), ("DECIMAL128", 34)]
                .into_iter()
                .find(|(known, _)| *known == name)?;
            Val::native(number::MathContext(digits, crate::Rounding::HalfEven))
        }
        ("Pattern", "CASE_INSENSITIVE") => 2.into(),
        ("Pattern", "MULTILINE") => 8.into(),
        ("Pattern", "DOTALL") => 32.into(),
        ("StandardCharsets", _) => name.replace('_', "-").into(),
        _ => Val::native(Constant::named(class, name)?),
    })
}
