//! Groovy's equality, order and ranges; the other operators are methods.

use super::{arithmetic, gdk};
use runthrough_java::util::regex::{Matcher, Pattern};
use runthrough_java::{Env, List, ListKind, Raise, Res, Site, Val, class, compare_text, nested};
use std::cmp::Ordering;

pub(super) fn binary(operator: &str, left: &Val, right: &Val, env: &Env) -> Res<Val> {
    let method = match operator {
        "+" => "plus",
        "-" => "minus",
        "*" => "multiply",
        "/" => "div",
        "%" => "mod",
        "**" => "power",
        "&" => "and",
        "|" => "or",
        "^" => "xor",
        "<<" => "leftShift",
        ">>" => "rightShift",
        ">>>" => "rightShiftUnsigned",
        _ => return relation(operator, left, right, env),
    };
    match arithmetic::apply(method, left, right, env) {
        Err(Raise::NoMethod) => gdk::call(left, method, std::slice::from_ref(right), Site::INNER, env),
        result => result,
    }
}

fn relation(operator: &str, left: &Val, right: &Val, env: &Env) -> Res<Val> {
    Ok(Val::Bool(match operator {
        "==" => equal(left, right),
        "!=" => !equal(left, right),
        "===" => left.is_same(right),
        "!==" => !left.is_same(right),
        "<" => compare(left, right)?.is_lt(),
        "<=" => compare(left, right)?.is_le(),
        ">" => compare(left, right)?.is_gt(),
        ">=" => compare(left, right)?.is_ge(),
        "<=>" => return compare(left, right).map(Val::from),
        "in" => is_case(right, left, env)?,
        "!in" => !is_case(right, left, env)?,
        "=~" => return Ok(Matcher::val(pattern(right, env)?, gdk::text(left))),
        _ => !left.is_null() && !right.is_null() && pattern(right, env)?.matches(&gdk::text(left))?.is_some(),
    }))
}

pub(super) fn pattern(val: &Val, env: &Env) -> Res<Pattern> {
    val.as_native().cloned().map_or_else(|| Pattern::compile(&val.text(), 0, env), Ok)
}

pub(super) fn unary(operator: &str, operand: &Val, env: &Env) -> Res<Val> {
    match (operator, operand) {
        ("~", Val::Str(_) | Val::GString(_)) => pattern(operand, env).map(Val::native),
        ("~", Val::Int(_) | Val::Long(_)) => arithmetic::apply("xor", operand, &Val::Int(-1), env),
        ("+", _) if operand.is_number() => Ok(operand.clone()),
        ("-", _) if let Some(negated) = arithmetic::negate(operand) => Ok(negated),
        ("-", _) => gdk::call(operand, "negative", &[], Site::INNER, env),
        _ => Err(Raise::unsupported(format_args!("`{operator}` before a {}", operand.class()))),
    }
}

/// A string of one character compares with numbers as that character.
fn as_char(val: &Val) -> Val {
    let mut letters = val.as_str().unwrap_or_default().chars();
    letters.next().filter(|_| letters.next().is_none()).map_or_else(|| val.clone(), Val::Char)
}

fn scalar_order(left: &Val, right: &Val) -> Option<Ordering> {
    match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => Some(compare_text(left, right).cmp(&0)),
        (None, None) => arithmetic::compare(left, right),
        _ => arithmetic::compare(&as_char(left), &as_char(right)),
    }
}

pub(super) fn equal(left: &Val, right: &Val) -> bool {
    match (left, right) {
        (Val::Str(left) | Val::GString(left), Val::Str(right) | Val::GString(right)) => left == right,
        _ if matches!(left, Val::List(_) | Val::Map(_)) && left.is_same(right) => true,
        (Val::List(left), Val::List(right)) => {
            let (left_set, right_set) = (left.kind.is_set(), right.kind.is_set());
            left.len() == right.len()
                && left_set == right_set
                && nested(left.len(), || match left_set {
                    true => left
                        .to_vec()
                        .iter()
                        .all(|own| right.contains(own) || right.to_vec().iter().any(|other| equal(own, other))),
                    false => left.to_vec().iter().zip(&right.to_vec()).all(|(own, other)| equal(own, other)),
                })
        }
        (Val::Map(left), Val::Map(right)) => {
            let shared = |(key, own): &(Val, Val)| right.get(key).is_some_and(|other| equal(own, &other));
            left.len() == right.len() && nested(left.len(), || left.pairs().iter().all(shared))
        }
        _ => scalar_order(left, right).map_or_else(|| left.equals(right), Ordering::is_eq),
    }
}

/// Null comes before all else.
pub(super) fn compare(left: &Val, right: &Val) -> Res<Ordering> {
    if left.is_null() || right.is_null() {
        return Ok(right.is_null().cmp(&left.is_null()));
    }
    match scalar_order(left, right) {
        Some(order) => Ok(order),
        None if left.is_comparable() => left.compare_to(right),
        None => Err(Raise::illegal_argument(format!(
            "Cannot compare {} with value '{left}' and {} with value '{right}'",
            left.class(),
            right.class()
        ))),
    }
}

/// Whether a `case` label, or the right side of `in`, takes the value.
pub(super) fn is_case(label: &Val, val: &Val, env: &Env) -> Res<bool> {
    Ok(match label {
        Val::Class(class) => class::is_instance(val, class)
            .ok_or_else(|| Raise::unsupported(format_args!("testing for the class {class}")))?,
        Val::Function(_) => gdk::truth(&env.apply(label, std::slice::from_ref(val))?)?,
        // Only a range of `Integer`s minds the class of a number.
        Val::List(list) if list.kind == ListKind::Range => match list.get(0) {
            Some(Val::Int(_)) => list.contains(val),
            _ => gdk::items(label, env)?.iter().any(|item| item.is_number() == val.is_number() && equal(item, val)),
        },
        Val::List(list) => env.bulk(list.len()).map(|()| list.contains(val))?,
        Val::Map(map) => map.get(val).is_some_and(|value| value.is_truthy()),
        Val::Str(text) | Val::GString(text) => !val.is_null() && *text == val.text(),
        _ if let Some(pattern) = label.as_native::<Pattern>() => {
            !val.is_null() && pattern.matches(&val.text())?.is_some()
        }
        _ if label.is_number() => val.is_number() && equal(label, val),
        _ => label.equals(val),
    })
}

/// `from..to`; `open` leaves out the first and the last.
pub(super) fn range(from: &Val, to: &Val, open: [bool; 2], env: &Env) -> Res<Val> {
    let [first_out, last_out] = open.map(usize::from);
    if from.is_null() || to.is_null() {
        return Err(Raise::illegal_argument("Must specify a non-null value for both ends of a Range"));
    }
    let direction = compare(from, to)?;
    if let (Val::Int(from), Val::Int(to)) = (from, to) {
        let step = if direction.is_gt() { -1 } else { 1 };
        let len = (from.abs_diff(*to) as usize + 1).saturating_sub(first_out + last_out);
        return Ok(Val::List(List::range(from.wrapping_add(step * first_out as i32), step, len).into()));
    }
    let (method, beyond) = if direction.is_gt() { ("previous", Ordering::Less) } else { ("next", Ordering::Greater) };
    let first = if let (Val::Int(from), Val::Long(_)) = (from, to) { Val::Long((*from).into()) } else { from.clone() };
    let (mut items, mut item) = (Vec::new(), first);
    while !matches!(compare(&item, to)?, order if order == beyond || order.is_eq() && open[1]) {
        let next = env.step().and_then(|()| gdk::call(&item, method, &[], Site::INNER, env))?;
        items.push(std::mem::replace(&mut item, next));
    }
    Ok(Val::collection(ListKind::Range, items.into_iter().skip(first_out)))
}
