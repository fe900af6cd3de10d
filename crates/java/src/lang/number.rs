//! The classes of numbers.

use super::Constant;
use crate::coerce::{bad_number, parse_big_integer, parse_double};
use crate::{BigDecimal, BigInt, Call, Language, Native, Raise, Res, Rounding, Val};

/// Significant digits, and how to round to them.
#[derive(Clone, Copy)]
pub(crate) struct MathContext(pub i32, pub Rounding);

impl Native for MathContext {
    fn class(&self) -> &'static str {
        "java.math.MathContext"
    }

    fn call(&self, _: &Call) -> Res<Val> {
        Err(Raise::NoMethod)
    }
}

/// A `RoundingMode`, or the number that stood for it before there were enums.
pub(crate) fn rounding(val: &Val) -> Res<Rounding> {
    use Rounding::*;
    let ordinal = val.int_value().map_or_else(|| Constant::of("RoundingMode", val).map(|mode| mode.ordinal), Ok)?;
    let modes = [Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, Unnecessary];
    modes.get(ordinal as usize).copied().ok_or_else(|| Raise::illegal_argument("Invalid rounding mode"))
}

pub(crate) fn call(call: &Call) -> Res<Val> {
    let this = call.this;
    let double = || this.double_value().unwrap_or_default();
    Ok(match (this, call.name, call.args) {
        (_, "intValue", []) => this.int_value().into(),
        (_, "longValue", []) => this.long_value().into(),
        (_, "shortValue", []) => this.int_value().map(|number| i32::from(number as i16)).into(),
        (_, "byteValue", []) => this.int_value().map(|number| i32::from(number as i8)).into(),
        (_, "doubleValue", []) => double().into(),
        (_, "floatValue", []) => Val::Float(double() as f32),
        (Val::Float(_) | Val::Double(_), "isNaN", []) => double().is_nan().into(),
        (Val::Float(_) | Val::Double(_), "isInfinite", []) => double().is_infinite().into(),
        // JUEL takes the overload for any object before it would coerce.
        (_, "compareTo", [other]) if call.env.language == Language::Juel => this.compare_to(other)?.into(),
        (Val::Int(number), "compareTo", [other]) => number.cmp(&call.int(other)?).into(),
        (Val::Long(number), "compareTo", [other]) => number.cmp(&call.long(other)?).into(),
        (Val::Double(_), "compareTo", [other]) => this.compare_to(&call.double(other)?.into())?.into(),
        (Val::BigDecimal(number), ..) => return decimal(number, call),
        (Val::BigInteger(number), "toString", [radix]) => in_radix(number, call.int(radix)?),
        (Val::BigInteger(number), "divide", [divisor]) => {
            BigDecimal::new((**number).clone(), 0).divide(&call.decimal(divisor)?, 0, Rounding::Down)?.unscaled.into()
        }
        (Val::BigInteger(number), ..) => match decimal(&BigDecimal::new((**number).clone(), 0), call)? {
            Val::BigDecimal(result) if result.scale == 0 => result.unscaled.clone().into(),
            result => result,
        },
        _ => return Err(Raise::NoMethod),
    })
}

fn decimal(number: &BigDecimal, call: &Call) -> Res<Val> {
    let other = |val: &Val| call.decimal(val);
    if let ([args @ .., Val::Native(_)], Some(&MathContext(digits, mode))) =
        (call.args, call.args.last().and_then(Val::as_native))
    {
        return Ok(match (call.name, args) {
            ("round", []) => number.with_precision(digits, mode)?,
            ("divide", [divisor]) => number.divide_to(&other(divisor)?, digits, mode)?,
            _ => other(&decimal(number, &Call { args, ..*call })?)?.with_precision(digits, mode)?,
        }
        .into());
    }
    call.env.bulk(number.unscaled.bits() as usize)?;
    let shifted = |places: i32| {
        let moved = BigDecimal::new(number.unscaled.clone(), number.scale.saturating_add(places)).checked()?;
        moved.with_scale(moved.scale.max(0), Rounding::Unnecessary)
    };
    let result = match call.shape() {
        ("add", [val]) => number + &other(val)?,
        ("subtract", [val]) => number - &other(val)?,
        ("multiply", [val]) => number * &other(val)?,
        ("divide", [val]) => number.divide_exactly(&other(val)?)?.ok_or_else(|| {
            Raise::arithmetic("Non-terminating decimal expansion; no exact representable decimal result.")
        })?,
        ("divide", [val, mode]) => number.divide(&other(val)?, number.scale, rounding(mode)?)?,
        ("divide", [val, scale, mode]) => number.divide(&other(val)?, call.int(scale)?, rounding(mode)?)?,
        ("remainder", [val]) => number.remainder(&other(val)?)?,
        ("pow", [exponent]) => {
            number.pow(call.int(exponent)?.try_into().map_err(|_| Raise::arithmetic("Invalid operation"))?)?
        }
        ("setScale", [scale]) => number.with_scale(call.int(scale)?, Rounding::Unnecessary)?,
        ("setScale", [scale, mode]) => number.with_scale(call.int(scale)?, rounding(mode)?)?,
        ("stripTrailingZeros", []) => number.stripped_to(i32::MIN),
        ("movePointLeft", [places]) => shifted(call.int(places)?)?,
        ("movePointRight", [places]) => shifted(call.int(places)?.saturating_neg())?,
        ("negate", []) => -number,
        ("abs", []) => number.abs(),
        ("max", [val]) => std::cmp::max_by(other(val)?, number.clone(), BigDecimal::compare),
        ("min", [val]) => std::cmp::min_by(number.clone(), other(val)?, BigDecimal::compare),
        ("compareTo", [val]) => return Ok(number.compare(&other(val)?).into()),
        ("signum", []) => return Ok(number.signum().into()),
        ("scale", []) => return Ok(number.scale.into()),
        ("precision", []) => return Ok(number.precision().into()),
        ("toPlainString", []) => return Ok(number.plain().into()),
        ("toBigInteger", []) => return Ok(number.to_integer().into()),
        ("unscaledValue", []) => return Ok(number.unscaled.clone().into()),
        ("intValueExact" | "longValueExact", []) => {
            return match (Val::integer(number.with_scale(0, Rounding::Unnecessary)?.unscaled), call.name) {
                (whole @ Val::Int(_), "intValueExact") => Ok(whole),
                (whole @ (Val::Int(_) | Val::Long(_)), "longValueExact") => Ok(whole.long_value().into()),
                _ => Err(Raise::arithmetic("Overflow")),
            };
        }
        _ => return Err(Raise::NoMethod),
    };
    result.checked().map(Val::from)
}

fn in_radix(number: &BigInt, radix: i32) -> Val {
    number.to_str_radix(if (2..=36).contains(&radix) { radix as u32 } else { 10 }).into()
}

fn parse(class: &str, text: &str, radix: i32) -> Res<Val> {
    let whole = || (2..=36).contains(&radix).then(|| i64::from_str_radix(text, radix as u32).ok()).flatten();
    let number = match class {
        "Integer" => whole().and_then(|number| i32::try_from(number).ok()).map(Val::Int),
        "Short" => whole().and_then(|number| i16::try_from(number).ok()).map(|number| Val::Int(number.into())),
        "Long" => whole().map(Val::Long),
        "Double" | "Float" if text.trim().is_empty() => {
            return Err(Raise::new("java.lang.NumberFormatException", "empty String"));
        }
        "Double" => parse_double(text).map(Val::Double),
        "Float" => parse_double(text).map(|number| Val::Float(number as f32)),
        "BigDecimal" => BigDecimal::parse(text).map(Val::from),
        "BigInteger" if radix == 10 => parse_big_integer(text).map(Val::from),
        _ => return Err(Raise::NoMethod),
    };
    number.ok_or_else(|| bad_number(text))
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let own = |val: &Val| match class {
        "Integer" => call.int(val).map(Val::Int),
        "Long" => call.long(val).map(Val::Long),
        "Double" => call.double(val).map(Val::Double),
        "Float" => call.double(val).map(|number| Val::Float(number as f32)),
        "BigInteger" => call.long(val).map(|number| BigInt::from(number).into()),
        _ => Err(Raise::NoMethod),
    };
    let parses = match call.name.strip_prefix("parse") {
        Some(parsed) => parsed == if class == "Integer" { "Int" } else { class },
        None => call.name == "new" || call.name == "valueOf" && !class.starts_with("Big"),
    };
    let bits = |val: &Val| {
        Ok::<_, Raise>(if class == "Long" { call.long(val)? as u64 } else { (call.int(val)? as u32).into() })
    };
    Ok(match (class, call.name, call.args) {
        ("RoundingMode", ..) => return Constant::call_static(class, call),
        ("MathContext", "new", [digits]) => Val::native(MathContext(call.int(digits)?, Rounding::HalfUp)),
        ("MathContext", "new", [digits, mode]) => Val::native(MathContext(call.int(digits)?, rounding(mode)?)),
        (_, _, [Val::Str(text) | Val::GString(text)]) if parses => parse(class, text, 10)?,
        (_, _, [Val::Str(text) | Val::GString(text), Val::Int(radix)]) if parses => parse(class, text, *radix)?,
        ("Integer" | "Long", "parseInt" | "parseLong", [Val::Null]) => {
            return Err(Raise::new("java.lang.NumberFormatException", "Cannot parse null string"));
        }
        ("BigDecimal", "new", [val])
            if matches!(val, Val::Double(_))
                || call.env.language == Language::Groovy && matches!(val, Val::BigDecimal(_)) =>
        {
            BigDecimal::exactly(call.double(val)?).ok_or_else(|| bad_number(&val.text()))?.into()
        }
        ("BigDecimal", "valueOf", [val @ Val::BigDecimal(_)]) => call.decimal(&call.double(val)?.into())?.into(),
        ("BigDecimal", "new" | "valueOf", [val]) => call.decimal(val)?.into(),
        ("BigDecimal", "valueOf", [unscaled, scale]) => {
            BigDecimal::new(call.long(unscaled)?.into(), call.int(scale)?).checked()?.into()
        }
        (_, "valueOf" | "new", [val]) => own(val)?,
        (_, _, [val]) if parses => parse(class, &call.text(val)?, 10)?,
        (_, "toString", [val]) => own(val)?.text().into(),
        ("Integer" | "Long", "toString", [val, radix]) => in_radix(&call.long(val)?.into(), call.int(radix)?),
        ("Integer" | "Long", "toHexString", [val]) => format!("{:x}", bits(val)?).into(),
        ("Integer" | "Long", "toBinaryString", [val]) => format!("{:b}", bits(val)?).into(),
        ("Integer" | "Long", "signum", [val]) => (call.long(val)?.signum() as i32).into(),
        ("Double", "isNaN", [val]) => call.double(val)?.is_nan().into(),
        ("Double", "isFinite", [val]) => call.double(val)?.is_finite().into(),
        ("Double", "isInfinite", [val]) => call.double(val)?.is_infinite().into(),
        (_, "compare", [left, right]) => own(left)?.compare_to(&own(right)?)?.into(),
        (_, "max" | "min", [left, right]) => {
            super::math::call_static(&Call { args: &[own(left)?, own(right)?], ..*call })?
        }
        ("Integer", "sum", [left, right]) => call.int(left)?.wrapping_add(call.int(right)?).into(),
        ("Long", "sum", [left, right]) => call.long(left)?.wrapping_add(call.long(right)?).into(),
        ("Double", "sum", [left, right]) => (call.double(left)? + call.double(right)?).into(),
        _ => return Err(Raise::NoMethod),
    })
}
