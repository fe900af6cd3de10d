//! Sorting, extremes and duplicates. A closure of one parameter gives a key, one of two compares.

use super::elements::items;
use super::iteration::{applied, similar};
use crate::groovy::operators;
use runthrough_java::util::collection::sort;
use runthrough_java::util::function;
use runthrough_java::{Call, Env, List, ListKind, MapKind, Raise, Res, Val};
use std::cmp::Ordering;

/// The order of `sort` and `max`, which falls back on hash codes where values do not compare.
fn natural(left: &Val, right: &Val, env: &Env) -> Res<Ordering> {
    env.step()?;
    Ok(operators::compare(left, right).unwrap_or_else(|_| left.hash_code().cmp(&right.hash_code())))
}

/// A value under which those that Groovy takes for equal are equal for Java too.
pub(super) fn normal(val: &Val) -> Val {
    match (val, val.decimal_value()) {
        (Val::GString(text), _) => text.clone().into(),
        (_, Some(number)) => number.stripped_to(i32::MIN).into(),
        _ => val.clone(),
    }
}

pub(super) fn call(call: &Call) -> Res<Val> {
    let Call { env, this, name, .. } = *call;
    let (in_place, args) = match call.args {
        [Val::Bool(in_place), args @ ..] => (*in_place, args),
        args => (!name.starts_with("to"), args),
    };
    let comparator = match args {
        [function @ Val::Function(callable)] => Some(function).filter(|_| callable.arity() == 2),
        [] => None,
        _ => return Err(Raise::NoMethod),
    };
    let key = |item: &Val| match item {
        Val::Entry(entry) if args.is_empty() && name == "sort" => Ok(entry.key.clone()),
        Val::Entry(entry) if args.is_empty() && name == "toSorted" => Ok(entry.value()),
        _ if comparator.is_some() => Ok(item.clone()),
        _ => applied(call, item),
    };
    let keyed = items(this, env)?.into_iter().map(|item| Ok((key(&item)?, item))).collect::<Res<Vec<_>>>()?;
    let mut order = |(left, _): &(Val, Val), (right, _): &(Val, Val)| match comparator {
        Some(comparator) => function::compare(comparator, left, right, env),
        None => natural(left, right, env),
    };
    let result = match name {
        "max" | "min" => {
            let beats = if name == "max" { Ordering::Greater } else { Ordering::Less };
            let mut candidates = keyed.into_iter().filter(|(key, _)| !args.is_empty() || !key.is_null());
            let first = candidates.next();
            let best = first.map(|first| {
                candidates.try_fold(first, |best, next| {
                    Ok::<_, Raise>(if order(&next, &best)? == beats { next } else { best })
                })
            });
            return Ok(best.transpose()?.map(|(_, item)| item).into());
        }
        "sort" | "toSorted" => sort(keyed, &mut order)?,
        _ if comparator.is_some() => {
            let mut kept: Vec<(Val, Val)> = Vec::new();
            for item in keyed {
                if kept.iter().try_fold(true, |new, earlier| Ok::<_, Raise>(new && order(earlier, &item)?.is_ne()))? {
                    kept.push(item);
                }
            }
            kept
        }
        _ => {
            let seen = List::new(ListKind::Set(MapKind::Linked), Vec::new());
            keyed.into_iter().filter(|(key, _)| seen.push(normal(key)).unwrap_or(true)).collect()
        }
    };
    let result: Vec<Val> = result.into_iter().map(|(_, item)| item).collect();
    Ok(match this {
        Val::List(list) if in_place && (list.kind.is_list() || list.kind.is_array()) => {
            list.replace(result).map(|_| this.clone())?
        }
        Val::Map(_) if name == "sort" && args.is_empty() => {
            Val::map_of(MapKind::Tree, result.iter().map(super::iteration::pairs).collect::<Res<Vec<_>>>()?.concat())
        }
        Val::Map(_) => similar(&Val::map([]), result),
        _ if name.ends_with("nique") => similar(this, result),
        _ => result.into(),
    })
}
