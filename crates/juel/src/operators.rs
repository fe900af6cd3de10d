//! Comparison and arithmetic, with the type that each pair of operands is coerced to.

use crate::tree::{Binary, Node};
use runthrough_core::Value;
use runthrough_java::coerce::{EL_EXCEPTION, to_big_integer, to_bool, to_decimal, to_double, to_long, to_text};
use runthrough_java::{BigDecimal, Env, ListKind, Raise, Res, Rounding, Val, compare_text};
use std::cmp::Ordering;

/// The types that operands are coerced to; that of the greater rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Other,
    Text,
    Long,
    BigInteger,
    Double,
    BigDecimal,
}

fn rank(val: &Val) -> Rank {
    match val {
        Val::Int(_) | Val::Long(_) => Rank::Long,
        Val::Str(_) => Rank::Text,
        Val::Float(_) | Val::Double(_) => Rank::Double,
        Val::BigInteger(_) => Rank::BigInteger,
        Val::BigDecimal(_) => Rank::BigDecimal,
        _ => Rank::Other,
    }
}

/// In arithmetic, text counts as the number that it looks like.
fn numeric_rank(val: &Val) -> Rank {
    match val {
        Val::Str(text) if text.contains(['.', 'e', 'E']) => Rank::Double,
        _ => rank(val).max(Rank::Long),
    }
}

#[inline]
pub(crate) fn apply(operator: Binary, left: &Val, right: &Val, env: &Env) -> Res<Val> {
    Ok(Val::Bool(match operator {
        Binary::Or | Binary::And => to_bool(right)?,
        Binary::Equal => equal(left, right, env)?,
        Binary::NotEqual => !equal(left, right, env)?,
        Binary::Less => order(left, right)?.is_some_and(Ordering::is_lt),
        Binary::AtMost => order(left, right)?.is_some_and(Ordering::is_le),
        Binary::Greater => order(left, right)?.is_some_and(Ordering::is_gt),
        Binary::AtLeast => order(left, right)?.is_some_and(Ordering::is_ge),
        _ => return arithmetic(operator, left, right),
    }))
}

/// Compares a variable with a literal, where that needs no coercion.
#[inline]
pub(crate) fn test(operator: Binary, value: &Value, literal: &Node) -> Option<bool> {
    let order = match (value, literal) {
        (Value::Text(left), Node::String(right)) if matches!(operator, Binary::Equal | Binary::NotEqual) => {
            left.cmp(right)
        }
        (_, Node::Long(right)) => value.as_i64()?.cmp(right),
        _ => return None,
    };
    match operator {
        Binary::Equal => Some(order.is_eq()),
        Binary::NotEqual => Some(order.is_ne()),
        Binary::Less => Some(order.is_lt()),
        Binary::AtMost => Some(order.is_le()),
        Binary::Greater => Some(order.is_gt()),
        Binary::AtLeast => Some(order.is_ge()),
        _ => None,
    }
}

fn equal(left: &Val, right: &Val, env: &Env) -> Res<bool> {
    Ok(match (left, right) {
        (Val::Str(left), Val::Str(right)) => left == right,
        (Val::Null, _) | (_, Val::Null) => left.is_null() && right.is_null(),
        _ => match rank(left).max(rank(right)) {
            Rank::BigDecimal if env.is_flowable() => to_decimal(left)?.compare(&to_decimal(right)?).is_eq(),
            // Camunda's compares the scale too.
            Rank::BigDecimal => to_decimal(left)? == to_decimal(right)?,
            Rank::Double => Val::Double(to_double(left)?).equals(&to_double(right)?.into()),
            Rank::BigInteger => to_big_integer(left)? == to_big_integer(right)?,
            Rank::Long => to_long(left)? == to_long(right)?,
            _ if matches!(left, Val::Bool(_)) || matches!(right, Val::Bool(_)) => to_bool(left)? == to_bool(right)?,
            Rank::Text => to_text(left) == to_text(right),
            Rank::Other => left.equals(right),
        },
    })
}

/// `None` if just one is null. The engines take `<=` for "not `>`", so NaN counts as equal here.
#[inline]
fn order(left: &Val, right: &Val) -> Res<Option<Ordering>> {
    match (left, right) {
        (Val::Int(left), Val::Long(right)) => Ok(Some(i64::from(*left).cmp(right))),
        (Val::Null, Val::Null) => Ok(Some(Ordering::Equal)),
        (Val::Null, _) | (_, Val::Null) => Ok(None),
        _ => coerced_order(left, right).map(Some),
    }
}

fn coerced_order(left: &Val, right: &Val) -> Res<Ordering> {
    Ok(match rank(left).max(rank(right)) {
        Rank::BigDecimal => to_decimal(left)?.compare(&to_decimal(right)?),
        Rank::Double => to_double(left)?.partial_cmp(&to_double(right)?).unwrap_or(Ordering::Equal),
        Rank::BigInteger => to_big_integer(left)?.cmp(&to_big_integer(right)?),
        Rank::Long => to_long(left)?.cmp(&to_long(right)?),
        Rank::Text => compare_text(&to_text(left), &to_text(right)).cmp(&0),
        Rank::Other if left.is_same(right) => Ordering::Equal,
        Rank::Other if left.is_comparable() => left.compare_to(right)?,
        Rank::Other => {
            let message = format!("Cannot compare 'class {}' and 'class {}'", left.class(), right.class());
            return Err(Raise::new(EL_EXCEPTION, message));
        }
    })
}

fn arithmetic(operator: Binary, left: &Val, right: &Val) -> Res<Val> {
    if left.is_null() && right.is_null() {
        return Ok(Val::Long(0));
    }
    let ranks = [numeric_rank(left), numeric_rank(right)];
    let big = ranks.contains(&Rank::BigInteger) || ranks.contains(&Rank::BigDecimal);
    let highest = ranks[0].max(ranks[1]);
    Ok(match (operator, highest) {
        (Binary::Divide, _) if big => {
            let dividend = to_decimal(left)?;
            dividend.divide(&to_decimal(right)?, dividend.scale, Rounding::HalfUp)?.into()
        }
        (Binary::Divide, _) => (to_double(left)? / to_double(right)?).into(),
        (Binary::Modulo, Rank::Double | Rank::BigDecimal) => (to_double(left)? % to_double(right)?).into(),
        (Binary::Modulo, Rank::BigInteger) => {
            let [left, right] = [to_big_integer(left)?, to_big_integer(right)?].map(|whole| BigDecimal::new(whole, 0));
            left.remainder(&right)?.unscaled.into()
        }
        (Binary::Modulo, _) => match (to_long(left)?, to_long(right)?) {
            (_, 0) => return Err(Raise::arithmetic("/ by zero")),
            (left, right) => left.wrapping_rem(right).into(),
        },
        (_, Rank::BigInteger) => combine(operator, &to_big_integer(left)?, &to_big_integer(right)?).into(),
        _ if big => combine(operator, &to_decimal(left)?, &to_decimal(right)?).checked()?.into(),
        (_, Rank::Double) => combine(operator, to_double(left)?, to_double(right)?).into(),
        _ => combine(operator, std::num::Wrapping(to_long(left)?), std::num::Wrapping(to_long(right)?)).0.into(),
    })
}

fn combine<T, R>(operator: Binary, left: T, right: T) -> R
where
    T: std::ops::Add<Output = R> + std::ops::Sub<Output = R> + std::ops::Mul<Output = R>,
{
    match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        _ => left * right,
    }
}

pub(crate) fn negate(val: &Val) -> Res<Val> {
    Ok(match val {
        Val::Int(number) => number.wrapping_neg().into(),
        Val::Float(number) => Val::Float(-number),
        Val::BigInteger(number) => (-&**number).into(),
        Val::BigDecimal(number) => (-&**number).into(),
        _ if numeric_rank(val) == Rank::Double => (-to_double(val)?).into(),
        Val::Null | Val::Long(_) | Val::Str(_) => to_long(val)?.wrapping_neg().into(),
        _ => return Err(Raise::new(EL_EXCEPTION, format!("Cannot negate 'class {}'", val.class()))),
    })
}

pub(crate) fn is_empty(val: &Val) -> bool {
    match val {
        Val::Null => true,
        Val::Str(text) => text.is_empty(),
        // GraalJS hands an array over as a map without entries.
        Val::List(list) => list.is_empty() || list.kind == ListKind::Script,
        Val::Map(map) => map.is_empty(),
        _ => false,
    }
}
