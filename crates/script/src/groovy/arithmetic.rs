//! Groovy's arithmetic: operands widen to the wider one's type, and `/` never cuts.

use runthrough_java::{BigDecimal, BigInt, Env, Raise, Res, Rounding, Val};
use std::cmp::Ordering;

/// The digits that an endless quotient gets beyond its operands', and its least scale.
const DIVISION_DIGITS: i32 = 10;

enum Pair {
    /// Whether both were `Integer`s.
    Whole(i64, i64, bool),
    BigInteger(BigInt, BigInt),
    Decimal(BigDecimal, BigDecimal),
    Double(f64, f64),
}

fn widened(left: &Val, right: &Val) -> Option<Pair> {
    let either = |is: fn(&Val) -> bool| is(left) || is(right);
    Some(match (left, right) {
        (Val::Int(left), Val::Int(right)) => Pair::Whole((*left).into(), (*right).into(), true),
        (Val::Char(letter), _) => return widened(&Val::Int(*letter as i32), right),
        (_, Val::Char(letter)) => return widened(left, &Val::Int(*letter as i32)),
        _ if either(|val| matches!(val, Val::Double(_) | Val::Float(_))) => {
            Pair::Double(left.double_value()?, right.double_value()?)
        }
        _ if either(|val| matches!(val, Val::BigDecimal(_))) => {
            Pair::Decimal(left.decimal_value()?, right.decimal_value()?)
        }
        _ if either(|val| matches!(val, Val::BigInteger(_))) => {
            Pair::BigInteger(left.big_integer_value()?, right.big_integer_value()?)
        }
        _ => Pair::Whole(left.long_value()?, right.long_value()?, false),
    })
}

/// `None` unless both are numbers or characters.
pub(super) fn compare(left: &Val, right: &Val) -> Option<Ordering> {
    Some(match widened(left, right)? {
        Pair::Whole(left, right, _) => left.cmp(&right),
        Pair::BigInteger(left, right) => left.cmp(&right),
        Pair::Decimal(left, right) => left.compare(&right),
        Pair::Double(left, right) => Val::Double(left).compare_to(&right.into()).ok()?,
    })
}

/// Applies the method that an operator stands for; `NoMethod` unless both are numbers that have it.
pub(super) fn apply(method: &str, left: &Val, right: &Val, env: &Env) -> Res<Val> {
    let pair = widened(left, right).ok_or(Raise::NoMethod)?;
    Ok(match (method, pair) {
        ("power", _) => return power(left, right),
        (_, Pair::Double(left, right)) => Val::Double(match method {
            "plus" => left + right,
            "minus" => left - right,
            "multiply" => left * right,
            "div" => left / right,
            "mod" => left % right,
            _ => return Err(not_for_fractions(method)),
        }),
        ("div", _) => {
            divide(&left.decimal_value().ok_or(Raise::NoMethod)?, &right.decimal_value().ok_or(Raise::NoMethod)?)?
                .checked()?
                .into()
        }
        (_, Pair::Whole(a, b, narrow)) => {
            whole(method, a, b, if method.contains("Shift") { matches!(left, Val::Int(_)) } else { narrow })?
        }
        (_, Pair::BigInteger(left, right)) => {
            let (left, right) = (BigDecimal::new(left, 0), BigDecimal::new(right, 0));
            let result = if method == "intdiv" {
                left.divide(&right, 0, Rounding::Down)
            } else {
                decimal(method, &left, &right, env)
            };
            result?.unscaled.into()
        }
        (_, Pair::Decimal(left, right)) => decimal(method, &left, &right, env)?.into(),
    })
}

fn not_for_fractions(method: &str) -> Raise {
    Raise::new("java.lang.UnsupportedOperationException", format!("Cannot use {method}() on this number type"))
}

fn whole(method: &str, left: i64, right: i64, narrow: bool) -> Res<Val> {
    let shift = right as u32 & if narrow { 31 } else { 63 };
    let result = match method {
        "plus" => left.wrapping_add(right),
        "minus" => left.wrapping_sub(right),
        "multiply" => left.wrapping_mul(right),
        "mod" | "intdiv" if right == 0 => return Err(Raise::arithmetic("/ by zero")),
        "mod" => left.wrapping_rem(right),
        "intdiv" => left.wrapping_div(right),
        "and" => left & right,
        "or" => left | right,
        "xor" => left ^ right,
        "leftShift" => left << shift,
        "rightShift" => left >> shift,
        "rightShiftUnsigned" => (if narrow { u64::from(left as u32) } else { left as u64 } >> shift) as i64,
        _ => return Err(Raise::NoMethod),
    };
    Ok(if narrow { Val::Int(result as i32) } else { Val::Long(result) })
}

fn decimal(method: &str, left: &BigDecimal, right: &BigDecimal, env: &Env) -> Res<BigDecimal> {
    env.bulk((left.unscaled.bits() + right.unscaled.bits()) as usize)?;
    match method {
        "plus" => left + right,
        "minus" => left - right,
        "multiply" => left * right,
        "mod" => left.remainder(right)?,
        "intdiv" => return Err(not_for_fractions(method)),
        _ => return Err(Raise::NoMethod),
    }
    .checked()
}

fn divide(left: &BigDecimal, right: &BigDecimal) -> Res<BigDecimal> {
    if let Some(exact) = left.divide_exactly(right)? {
        return Ok(exact);
    }
    let quotient =
        left.divide_to(right, left.precision().max(right.precision()) + DIVISION_DIGITS, Rounding::HalfUp)?;
    quotient.with_scale(quotient.scale.min(left.scale.max(right.scale).max(DIVISION_DIGITS)), Rounding::HalfUp)
}

fn power(base: &Val, exponent: &Val) -> Res<Val> {
    if let (Val::Int(times @ 0..), Some(number), false) =
        (exponent, base.decimal_value(), matches!(base, Val::Double(_) | Val::Float(_)))
    {
        let result = number.pow(*times as u32)?;
        return Ok(match (base, Val::integer(result.unscaled.clone())) {
            (Val::BigDecimal(_), _) => result.into(),
            (Val::Int(_), narrow @ Val::Int(_)) => narrow,
            (Val::Long(_), narrow @ (Val::Int(_) | Val::Long(_))) => narrow.long_value().into(),
            _ => result.unscaled.into(),
        });
    }
    let result = base
        .double_value()
        .zip(exponent.double_value())
        .map(|(base, exponent)| base.powf(exponent))
        .ok_or(Raise::NoMethod)?;
    Ok(if result == result as i64 as f64 { Val::integer((result as i64).into()) } else { result.into() })
}

pub(super) fn negate(val: &Val) -> Option<Val> {
    Some(match val {
        Val::Int(number) => number.wrapping_neg().into(),
        Val::Long(number) => number.wrapping_neg().into(),
        Val::Float(number) => Val::Float(-number),
        Val::Double(number) => (-number).into(),
        Val::BigInteger(number) => (-&**number).into(),
        Val::BigDecimal(number) => (-&**number).into(),
        _ => return None,
    })
}
