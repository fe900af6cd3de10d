//! Functions that search and rearrange lists.

use super::{Arguments, Builtin, Outcome, builtin, require, valid};
use crate::compare::same;
use crate::{Flavour, Function, Machine, Number};
use runthrough_core::Value;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

pub(super) static ALL: &[Builtin] = &[
    builtin("count", "list", |_, a| Ok(Value::Long(a.list(0)?.len() as i64))),
    builtin("is empty", "list", |_, a| Ok(a.list(0)?.is_empty().into())),
    builtin("list contains", "list,element", |m, a| Ok(positions(m, a)?.next().is_some().into())),
    builtin("index of", "list,match", |m, a| Ok(Value::list(positions(m, a)?))),
    builtin("sublist", "list,start position|list,start position,length|!list,start|!list,start,length", |_, a| {
        sublist(a)
    }),
    builtin("append", "list,item*|!list,items*", |_, a| Ok([a.list(0)?, &a.values[1..]].concat().into())),
    builtin("concatenate", "list*|!lists*", |_, a| concatenated(a).map(Into::into)),
    builtin("insert before", "list,position,newItem", |_, a| {
        let list = a.list(0)?;
        let (before, after) = list.split_at(place(a, list.len(), list.len() + 1)?);
        Ok([before, &a.values[2..], after].concat().into())
    }),
    builtin("remove", "list,position", |_, a| remove(a)),
    builtin("list replace", "list,position,newItem|list,match,newItem", replace).standard_only(),
    builtin("reverse", "list", |_, a| Ok(Value::list(a.list(0)?.iter().rev().cloned()))),
    builtin("union", "list*|!lists*", |m, a| occurring(m, &concatenated(a)?, 1)),
    builtin("distinct values", "list", |m, a| occurring(m, a.list(0)?, 1)),
    builtin("duplicate values", "list", |m, a| occurring(m, a.list(0)?, 2)),
    builtin("flatten", "list", |m, a| {
        m.spend_on_value(a.value(0))?;
        let mut flat = Vec::new();
        flatten(a.list(0)?, &mut flat);
        Ok(flat.into())
    }),
    builtin("partition", "list,size", |_, a| {
        let size = valid(usize::try_from(a.integer(1)?).ok().filter(|size| *size > 0))?;
        Ok(Value::list(a.list(0)?.chunks(size).map(|part| part.to_vec().into())))
    }),
    builtin("sort", "list,precedes|list", |m, a| {
        require(a.len() == 2 || !a.is_camunda())?;
        sorted(m, a.list(0)?, a.value(1)).map(Into::into)
    }),
];

fn positions<'a>(m: &mut Machine<'_>, a: Arguments<'a>) -> Outcome<impl Iterator<Item = Value> + use<'a>> {
    m.spend_on_value(a.value(0))?;
    let found = (1..).zip(a.list(0)?).filter(move |(_, item)| same(item, a.value(1), a.flavour));
    Ok(found.map(|(position, _)| Value::Long(position)))
}

/// The index for the second argument. The standard wants it below `end`; Camunda takes the nearest.
fn place(a: Arguments<'_>, count: usize, end: usize) -> Outcome<usize> {
    let index = a.position(1, count)?;
    require(a.is_camunda() || (0..end as i64).contains(&index))?;
    Ok(index.clamp(0, count as i64) as usize)
}

fn sublist(a: Arguments<'_>) -> Outcome {
    let list = a.list(0)?;
    let (start, count) = (place(a, list.len(), list.len() + 1)?, list.len() as i64);
    let end = if a.len() > 2 { a.position(1, list.len())? + a.integer(2)? } else { count };
    require(a.is_camunda() || (start as i64..=count).contains(&end))?;
    Ok(list[start..end.clamp(start as i64, count) as usize].to_vec().into())
}

fn remove(a: Arguments<'_>) -> Outcome {
    let list = a.list(0)?;
    place(a, list.len(), list.len())?;
    let removed = a.position(1, list.len())?;
    Ok(Value::list((0..).zip(list).filter(|(index, _)| *index != removed).map(|(_, item)| item.clone())))
}

fn replace(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let (mut list, new) = (a.list(0)?.to_vec(), a.value(2));
    if a.value(1).as_object::<Function>().is_none() {
        let index = place(a, list.len(), list.len())?;
        list[index] = new.clone();
        return Ok(list.into());
    }
    for item in &mut list {
        if valid(m.apply(a.value(1), &[item.clone(), new.clone()], &[])?.as_bool())? {
            *item = new.clone();
        }
    }
    Ok(list.into())
}

fn concatenated(a: Arguments<'_>) -> Outcome<Vec<Value>> {
    // Camunda takes a lone list for the list of lists.
    let lists = if a.is_camunda() { a.items() } else { a.values };
    require(a.is_camunda() || !lists.iter().any(Value::is_null))?;
    Ok(lists.iter().flat_map(|list| list.plain().as_list().unwrap_or(std::slice::from_ref(list))).cloned().collect())
}

fn flatten(items: &[Value], flat: &mut Vec<Value>) {
    for item in items {
        match item.plain().as_list() {
            Some(inner) => flatten(inner, flat),
            None => flat.push(item.clone()),
        }
    }
}

/// Equal values have equal digests.
fn digest(value: &Value, flavour: Flavour) -> u64 {
    let mut hasher = FxHasher::default();
    match value.plain() {
        Value::Text(text) => text.hash(&mut hasher),
        Value::Bool(truth) => truth.hash(&mut hasher),
        Value::List(items) => items.iter().for_each(|item| digest(item, flavour).hash(&mut hasher)),
        Value::Map(entries) => {
            entries.values().fold(0u64, |sum, item| sum.wrapping_add(digest(item, flavour))).hash(&mut hasher)
        }
        other => {
            Number::of(other).map(|number| number.to_f64().to_bits()).hash(&mut hasher);
            flavour.temporal(other).map(|temporal| (temporal.instant(), temporal.period())).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Each value that occurs at least so often, once, in the order of first occurrence.
fn occurring(m: &mut Machine<'_>, items: &[Value], times: usize) -> Outcome {
    let mut counted: Vec<(&Value, usize)> = Vec::new();
    let mut by_digest: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for item in items {
        let alike = by_digest.entry(digest(item, m.flavour)).or_default();
        m.spend(1 + alike.len())?;
        m.spend_on_value(item)?;
        match alike.iter().find(|index| same(counted[**index].0, item, m.flavour)) {
            Some(index) => counted[*index].1 += 1,
            None => {
                alike.push(counted.len());
                counted.push((item, 1));
            }
        }
    }
    Ok(Value::list(counted.into_iter().filter(|(_, count)| *count >= times).map(|(item, _)| item.clone())))
}

/// A merge sort: the library's may panic if a user's function is not a total order.
fn sorted(m: &mut Machine<'_>, items: &[Value], precedes: &Value) -> Outcome<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let (left, right) = (sorted(m, left, precedes)?, sorted(m, right, precedes)?);
    let (mut left, mut right) = (left.into_iter().peekable(), right.into_iter().peekable());
    let mut merged = Vec::with_capacity(items.len());
    while let (Some(early), Some(late)) = (left.peek(), right.peek()) {
        m.spend(1)?;
        let overtakes = match precedes {
            Value::Null if !m.flavour.is_camunda() => crate::order(late, early, m.flavour).map(|order| order.is_lt()),
            _ => m.apply(precedes, &[late.clone(), early.clone()], &[])?.as_bool(),
        };
        merged.extend(if valid(overtakes)? { right.next() } else { left.next() });
    }
    merged.extend(left.chain(right));
    Ok(merged)
}
