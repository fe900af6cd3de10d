//! Functions as Java's functional interfaces, and `Comparator`.

use super::collection::sort;
use crate::{Call, Env, Raise, Res, Val};
use std::cmp::Ordering;
use std::slice::from_ref;

/// Compares by a `Comparator`; null stands for the natural order.
pub fn compare(order: &Val, left: &Val, right: &Val, env: &Env) -> Res<Ordering> {
    if order.is_null() {
        return env.step().and_then(|()| left.compare_to(right));
    }
    let result = env.apply(order, &[left.clone(), right.clone()])?;
    result.int_value().map(|sign| sign.cmp(&0)).ok_or_else(|| Raise::cast(&result, "java.lang.Number"))
}

pub(crate) fn sorted(items: Vec<Val>, order: &Val, env: &Env) -> Res<Vec<Val>> {
    sort(items, &mut |left, right| compare(order, left, right, env))
}

/// The first of the greatest for a method named `max`, else of the least.
pub(crate) fn extreme(items: Vec<Val>, order: &Val, call: &Call) -> Res<Option<Val>> {
    let beats = if call.name == "max" { Ordering::Greater } else { Ordering::Less };
    items.into_iter().try_fold(None, |best: Option<Val>, item| match best {
        Some(best) if compare(order, &item, &best, call.env)? != beats => Ok(Some(best)),
        _ => Ok(Some(item)),
    })
}

fn comparator(order: impl Fn(&Val, &Val, &Env) -> Res<Ordering> + 'static) -> Val {
    Val::function(2, move |env, args| order(&args[0], &args[1], env).map(Val::from))
}

pub(crate) fn comparing(key: Val, order: Val) -> Val {
    comparator(move |left, right, env| {
        compare(&order, &env.apply(&key, from_ref(left))?, &env.apply(&key, from_ref(right))?, env)
    })
}

fn reversed(order: Val) -> Val {
    comparator(move |left, right, env| compare(&order, right, left, env))
}

pub(crate) fn call(call: &Call) -> Res<Val> {
    let this = call.this.clone();
    Ok(match call.shape() {
        ("call" | "apply" | "accept" | "get" | "run" | "test" | "compare", args) => call.env.apply(&this, args)?,
        ("reversed", []) => reversed(this),
        ("negate", []) => Val::function(1, move |env, args| Ok((!env.test(&this, args)?).into())),
        ("andThen", [next]) => then(this, next.clone()),
        ("compose", [first]) => then(first.clone(), this),
        ("thenComparing", [next @ Val::Function(function)]) => {
            let next = if function.arity() == 2 { next.clone() } else { comparing(next.clone(), Val::Null) };
            comparator(move |left, right, env| match compare(&this, left, right, env)? {
                Ordering::Equal => compare(&next, left, right, env),
                unequal => Ok(unequal),
            })
        }
        _ => return Err(Raise::NoMethod),
    })
}

/// One function, and then another on its result.
pub fn then(first: Val, next: Val) -> Val {
    Val::function(1, move |env, args| env.apply(&next, &[env.apply(&first, args)?]))
}

pub(crate) fn call_static(call: &Call) -> Res<Val> {
    Ok(match call.shape() {
        ("identity", []) => Val::function(1, |_, args| Ok(args[0].clone())),
        ("naturalOrder", []) => comparator(|left, right, _| left.compare_to(right)),
        ("reverseOrder", []) => reversed(Val::Null),
        ("comparing" | "comparingInt" | "comparingLong" | "comparingDouble", [key]) => {
            comparing(key.clone(), Val::Null)
        }
        ("comparing", [key, order]) => comparing(key.clone(), order.clone()),
        _ => return Err(Raise::NoMethod),
    })
}
