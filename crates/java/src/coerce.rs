//! Java's parsing of numbers, and the coercions of the expression language, which it also applies
//! to the arguments of methods.

use crate::{BigDecimal, BigInt, Raise, Res, Val};
use runthrough_core::Name;

pub const EL_EXCEPTION: &str = "jakarta.el.ELException";

pub fn bad_number(text: &str) -> Raise {
    Raise::new("java.lang.NumberFormatException", format!("For input string: \"{text}\""))
}

/// `String.trim`, which drops control characters too.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

/// `Double.parseDouble`.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = trim(text);
    if matches!(text.trim_start_matches(['+', '-']), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let digits = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    digits.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)).then(|| digits.parse().ok())?
}

pub(crate) fn parse_big_integer(text: &str) -> Option<BigInt> {
    BigDecimal::parse(text).filter(|_| !text.contains(['.', 'e', 'E'])).map(|number| number.unscaled)
}

fn wrong_type(val: &Val, class: &str) -> Raise {
    Raise::new(EL_EXCEPTION, format!("Cannot coerce from class {} to class {class}", val.class()))
}

fn number<T>(val: &Val, class: &str, parse: fn(&str) -> Option<T>, convert: fn(&Val) -> Option<T>) -> Res<T> {
    let converted = match val {
        Val::Null => convert(&Val::Int(0)),
        Val::Str(text) if text.is_empty() => convert(&Val::Int(0)),
        Val::Str(text) => {
            return parse(text)
                .ok_or_else(|| Raise::new(EL_EXCEPTION, format!("Cannot coerce '{text}' to class {class}")));
        }
        Val::Char(letter) => convert(&Val::Int(*letter as i32)),
        other => convert(other),
    };
    converted.ok_or_else(|| wrong_type(val, class))
}

pub(crate) fn to_int(val: &Val) -> Res<i32> {
    number(val, "java.lang.Integer", |text| text.parse().ok(), Val::int_value)
}

pub fn to_long(val: &Val) -> Res<i64> {
    number(val, "java.lang.Long", |text| text.parse().ok(), Val::long_value)
}

pub fn to_double(val: &Val) -> Res<f64> {
    number(val, "java.lang.Double", parse_double, Val::double_value)
}

pub fn to_big_integer(val: &Val) -> Res<BigInt> {
    number(val, "java.math.BigInteger", parse_big_integer, Val::big_integer_value)
}

pub fn to_decimal(val: &Val) -> Res<BigDecimal> {
    number(val, "java.math.BigDecimal", BigDecimal::parse, |val| match val {
        Val::BigDecimal(_) | Val::BigInteger(_) => val.decimal_value(),
        _ => BigDecimal::exactly(val.double_value()?),
    })
}

#[inline]
pub fn to_bool(val: &Val) -> Res<bool> {
    match val {
        Val::Bool(truth) => Ok(*truth),
        Val::Null => Ok(false),
        Val::Str(text) => Ok(text.eq_ignore_ascii_case("true")),
        _ => Err(wrong_type(val, "java.lang.Boolean")),
    }
}

pub fn to_text(val: &Val) -> Name {
    if val.is_null() { Name::default() } else { val.text() }
}
