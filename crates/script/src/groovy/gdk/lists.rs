//! What Groovy adds to lists, sets and arrays that takes no closure, or changes them.

use super::elements::items;
use super::iteration::{holds, similar};
use super::ordering::{self, normal};
use super::text;
use crate::groovy::operators;
use runthrough_java::util::collection::{index_in, retain};
use runthrough_java::util::encoding::{Base64, bytes_of};
use runthrough_java::{Call, Env, List, ListKind, MapKind, Raise, Res, Val};
use std::rc::Rc;

fn empty(action: &str) -> Raise {
    Raise::new("java.util.NoSuchElementException", format!("Cannot {action} an empty List"))
}

/// The methods that come before Java's of the same name, and those that change the collection.
pub(super) fn call(list: &Rc<List>, call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let last = list.len().saturating_sub(1);
    Ok(match call.shape() {
        ("push" | "pop" | "removeLast" | "removeAt" | "reverse" | "swap" | "shuffle", _)
            if !list.kind.is_list() && !list.kind.is_array() =>
        {
            return Err(env.no_such_method(&this.class(), call.name, call.args));
        }
        ("size", []) => Val::count(list.len()),
        ("contains", [val]) if list.kind == ListKind::Range => operators::is_case(this, val, env)?.into(),
        ("toString", []) if list.kind == ListKind::Range && !list.is_empty() => {
            format!("{}..{}", Val::from(list.get(0)), Val::from(list.get(last))).into()
        }
        ("toString" | "toListString", []) => text(this).into(),
        ("equals", [other]) => operators::equal(this, other).into(),
        ("leftShift", [_]) if list.kind.is_array() => {
            return Err(env.no_such_method(&this.class(), call.name, call.args));
        }
        ("leftShift", [item]) => list.push(item.clone()).map(|_| this.clone())?,
        ("push", [item]) => list.insert(0, vec![item.clone()]).and_then(|()| env.bulk(last)).map(|()| true)?.into(),
        ("pop" | "removeLast", []) if list.is_empty() => return Err(empty(&format!("{}()", call.name))),
        ("pop", []) => env.bulk(last).and_then(|()| list.remove(0))?,
        ("removeLast", []) => list.remove(last)?,
        ("removeAt", [index]) => env.bulk(last).and_then(|()| list.remove(index_in(call.int(index)?, list.len())?))?,
        ("removeElement", [item]) => {
            let found = items(this, env)?.iter().position(|own| own.equals(item));
            found.map(|index| list.remove(index)).transpose()?.is_some().into()
        }
        ("removeAll" | "retainAll", [Val::Function(_)]) => list
            .replace(retain(items(this, env)?, |item| Ok(holds(call, item)? == (call.name == "retainAll")))?)?
            .into(),
        ("addAll" | "removeAll" | "retainAll" | "containsAll", args)
            if !matches!((call.name, args), (_, [Val::List(_) | Val::Null]) | ("addAll", [Val::Int(_), _, ..])) =>
        {
            let others = if let [node @ Val::Jackson(_)] = args { items(node, env)? } else { args.to_vec() };
            env.try_call(this, call.name, &[others.into()])?
        }
        ("sort", _) => ordering::call(call)?,
        ("reverse", [Val::Bool(true)]) => {
            list.replace(items(this, env)?.into_iter().rev().collect()).map(|_| this.clone())?
        }
        ("shuffle", []) => list.replace(shuffled(items(this, env)?, env)).map(drop)?.into(),
        ("swap", [one, other]) => {
            let [one, other] = [one, other].map(|index| index_in(call.int(index)?, list.len()));
            let (one, other) = (one?, other?);
            list.set(other, list.set(one, list.get(other).into())?).map(|_| this.clone())?
        }
        ("first" | "head" | "last", []) if list.is_empty() => {
            return Err(empty(&format!("access {}() element from", call.name)));
        }
        ("first" | "head", []) => list.get(0).into(),
        ("last", []) => list.get(last).into(),
        ("step", [step, action @ ..]) if list.kind == ListKind::Range => {
            let step = call.int(step)?;
            let (mut all, stride) = (items(this, env)?, step.unsigned_abs().max(1) as usize);
            if step < 0 {
                all.reverse();
            }
            let picked = Val::list(all.into_iter().step_by(stride));
            if action.is_empty() {
                picked
            } else {
                super::iteration::call(&Call { this: &picked, name: "each", args: action, env }).map(drop)?.into()
            }
        }
        ("containsWithinBounds", [val]) if list.kind == ListKind::Range => {
            let sides =
                [list.get(0), list.get(last)].map(|end| operators::compare(val, &end.into()).map(|side| side as i32));
            let [first, last] = sides;
            (first? * last? <= 0).into()
        }
        ("encodeBase64", []) => Base64::STANDARD.encode(&bytes_of(this)?).into(),
        ("encodeBase64Url", []) => Base64 { url: true, padded: false }.encode(&bytes_of(this)?).into(),
        ("encodeHex", []) => bytes_of(this)?.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
        _ => return Err(Raise::NoMethod),
    })
}

fn shuffled(mut items: Vec<Val>, env: &Env) -> Vec<Val> {
    (1..items.len()).rev().for_each(|index| items.swap(index, (env.random() % (index as u64 + 1)) as usize));
    items
}

fn flatten(val: &Val, out: &mut Vec<Val>, env: &Env) -> Res<()> {
    match val {
        Val::List(_) => env.nest(|| items(val, env)?.iter().try_for_each(|item| flatten(item, out, env))),
        _ => env.step().map(|()| out.push(val.clone())),
    }
}

/// The methods that make something new of the elements of any iterable.
pub(super) fn call_on_items(call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let all = || items(this, env);
    let others = |other: &Val| if other.as_list().is_some() { items(other, env) } else { Ok(vec![other.clone()]) };
    let members = |other: &Val| {
        others(other).map(|items| List::new(ListKind::Set(MapKind::Linked), items.iter().map(normal).collect()))
    };
    let keeping = |keep: bool, other: &Val| {
        let other = members(other)?;
        retain(all()?, |item| Ok(other.contains(&normal(item)) == keep))
    };
    let count = |val: &Val| call.int(val).map(|count| count.max(0) as usize);
    let numbered =
        |from: &[Val]| Ok::<_, Raise>((from.first().map_or(Ok(0), |from| call.int(from))?..).map(Val::Int).zip(all()?));
    Ok(match call.shape() {
        ("asList", []) if matches!(this, Val::List(list) if list.kind.is_list()) => this.clone(),
        ("toList" | "asList", []) => all()?.into(),
        ("toSet", []) => Val::collection(ListKind::Set(MapKind::Hash), all()?),
        ("asImmutable", []) => Val::collection(ListKind::Immutable, all()?),
        ("asUnmodifiable", []) => Val::collection(ListKind::Immutable, all()?).view_of(this),
        ("size", []) => Val::count(all()?.len()),
        ("contains", [wanted]) => all()?.iter().any(|item| operators::equal(item, wanted)).into(),
        ("first" | "head", []) => all()?.into_iter().next().ok_or_else(|| empty("access first() element from"))?,
        ("last", []) => all()?.pop().ok_or_else(|| empty("access last() element from"))?,
        ("plus", [other]) => {
            let joined = [all()?, others(other)?].concat();
            env.bulk(joined.len()).map(|()| similar(this, joined))?
        }
        ("plus", [at, other]) => {
            let copy = Val::list(all()?);
            env.try_call(&copy, "addAll", &[at.clone(), others(other)?.into()]).map(|_| copy)?
        }
        ("minus", [other]) => similar(this, keeping(false, other)?),
        ("intersect", [other]) => similar(this, keeping(true, other)?),
        ("disjoint", [other]) => keeping(true, other)?.is_empty().into(),
        ("multiply", [times]) => {
            let (all, times) = (all()?, count(times)?);
            env.bulk(all.len() * times)?;
            Val::list(all.iter().cycle().take(all.len() * times).cloned())
        }
        ("reverse", [] | [Val::Bool(false)]) => Val::list(all()?.into_iter().rev()),
        ("asReversed", []) => Val::collection(ListKind::Immutable, all()?.into_iter().rev()).view_of(this),
        ("shuffled", []) => shuffled(all()?, env).into(),
        ("tail" | "init", []) => match (call.name, &all()?[..]) {
            ("tail", [_, rest @ ..]) | (_, [rest @ .., _]) => rest.to_vec().into(),
            _ => return Err(empty(&format!("access {}() for", call.name))),
        },
        ("takeRight" | "dropRight", [amount]) => {
            let mut front = all()?;
            let back = front.split_off(front.len().saturating_sub(count(amount)?));
            (if call.name == "takeRight" { back } else { front }).into()
        }
        ("flatten", []) => {
            let mut flat = Vec::new();
            all()?.iter().try_for_each(|item| flatten(item, &mut flat, env)).map(|()| similar(this, flat))?
        }
        ("collate", [size, rest @ ..]) if rest.len() < 3 && count(size)? > 0 => {
            let (all, size) = (all()?, count(size)?);
            let step = rest.first().and_then(Val::int_value).map_or(size, |step| step.max(1) as usize);
            env.bulk(all.len() / step * size.min(all.len()))?;
            let windows = (0..all.len()).step_by(step).map(|start| all[start..all.len().min(start + size)].to_vec());
            Val::list(
                windows
                    .filter(|window| window.len() == size || !matches!(rest.last(), Some(Val::Bool(false))))
                    .map(Val::from),
            )
        }
        ("withIndex", from) => Val::list(numbered(from)?.map(|(index, item)| Val::list([item, index]))),
        ("indexed", from) => Val::map(numbered(from)?),
        ("transpose", []) => {
            let rows = all()?.iter().map(|row| items(row, env)).collect::<Res<Vec<_>>>()?;
            Val::list(
                (0..rows.iter().map(Vec::len).min().unwrap_or(0))
                    .map(|column| Val::list(rows.iter().map(|row| row[column].clone()))),
            )
        }
        ("combinations", []) => {
            let mut combinations = vec![Vec::new()];
            for choices in all()? {
                let choices = others(&choices)?;
                env.steps((combinations.len() * choices.len()) as u64)?;
                combinations = choices
                    .iter()
                    .flat_map(|choice| {
                        combinations.iter().map(|so_far| [&so_far[..], std::slice::from_ref(choice)].concat())
                    })
                    .collect();
            }
            Val::list(combinations.into_iter().map(Val::from))
        }
        _ => return Err(Raise::NoMethod),
    })
}
