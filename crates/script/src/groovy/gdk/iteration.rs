//! The methods that go through an object's elements, most of them with a closure.

use super::elements::{Elements, is_iterable, items};
use super::{lists, ordering, text, truth};
use crate::groovy::closure::Closure;
use crate::groovy::operators;
use runthrough_java::lang::string;
use runthrough_java::util::collection::retain;
use runthrough_java::util::stream;
use runthrough_java::{Call, ListKind, Map, MapKind, Raise, Res, Val};

/// A closure's arguments for an element: a map's entry comes apart for one that takes key and value.
fn arguments(function: &Val, before: &[Val], item: &Val, after: &[Val]) -> Vec<Val> {
    match (function, item) {
        (Val::Function(function), Val::Entry(entry)) if function.arity() == before.len() + 2 + after.len() => {
            [before, &[entry.key.clone(), entry.value()], after].concat()
        }
        _ => [before, std::slice::from_ref(item), after].concat(),
    }
}

/// What the method's closure gives for an element; the element itself where there is none.
pub(super) fn applied(call: &Call, item: &Val) -> Res<Val> {
    match call.args.last() {
        Some(function @ Val::Function(_)) => call.env.apply(function, &arguments(function, &[], item, &[])),
        _ => Ok(item.clone()),
    }
}

pub(super) fn holds(call: &Call, item: &Val) -> Res<bool> {
    truth(&applied(call, item)?)
}

/// Elements in the same kind of container as the one that they came from.
pub(super) fn similar(source: &Val, items: Vec<Val>) -> Val {
    match source {
        Val::Map(map) => {
            let pairs = items.into_iter().filter_map(|item| {
                if let Val::Entry(entry) = item { Some((entry.key.clone(), entry.value())) } else { None }
            });
            Val::map_of(if map.kind == MapKind::Tree { MapKind::Tree } else { MapKind::Linked }, pairs)
        }
        Val::List(list) if list.kind == ListKind::Set(MapKind::Tree) => Val::collection(list.kind, items),
        Val::List(list) if list.kind.is_set() => Val::collection(ListKind::Set(MapKind::Linked), items),
        _ => items.into(),
    }
}

fn position(call: &Call, items: &[Val], wanted: bool) -> Res<Option<usize>> {
    (0..items.len())
        .find_map(|index| holds(call, &items[index]).map(|holds| (holds == wanted).then_some(index)).transpose())
        .transpose()
}

/// The methods that every object has.
pub(super) fn call(call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let all = || items(this, env);
    Ok(match call.shape() {
        ("each" | "eachWithIndex", [action]) => {
            let (mut elements, mut index) = (Elements::of(this, env)?, 0);
            while let Some(item) = elements.next()? {
                let counted = if call.name == "each" { &[][..] } else { &[Val::Int(index)] };
                Closure::perform(action, &arguments(action, &[], &item, counted), env)?;
                index += 1;
            }
            this.clone()
        }
        ("collect", []) => all()?.into(),
        ("collect", [Val::Function(_)]) => Elements::of(this, env)?.map(|item| applied(call, &item))?.into(),
        ("collect", [target @ Val::List(list), _]) => {
            all()?.iter().try_for_each(|item| list.push(applied(call, item)?).map(drop)).map(|()| target.clone())?
        }
        ("findAll", [Val::Function(_)]) => {
            let kept = Elements::of(this, env)?.map(|item| Ok(holds(call, &item)?.then_some(item)))?;
            similar(this, kept.into_iter().flatten().collect())
        }
        ("findAll" | "grep", []) => similar(this, retain(all()?, truth)?),
        ("grep", [label]) => similar(this, retain(all()?, |item| operators::is_case(label, item, env))?),
        ("find", [] | [Val::Function(_)]) => {
            all().and_then(|all| Ok(position(call, &all, true)?.map(|index| all[index].clone())))?.into()
        }
        ("any", [] | [Val::Function(_)]) => position(call, &all()?, true)?.is_some().into(),
        ("every", [] | [Val::Function(_)]) => position(call, &all()?, false)?.is_none().into(),
        ("findIndexOf", [Val::Function(_)]) => Val::position(position(call, &all()?, true)?),
        ("findLastIndexOf" | "findIndexValues", [Val::Function(_)]) => {
            let all = all()?;
            let mut found = retain((0..all.len() as i64).map(Val::Long).collect(), |index| {
                holds(call, &all[index.long_value().unwrap_or(0) as usize])
            })?;
            if call.name == "findIndexValues" {
                found.into()
            } else {
                found.pop().and_then(|index| index.int_value()).unwrap_or(-1).into()
            }
        }
        ("findResult", [default @ .., Val::Function(_)]) => {
            let found = all()?.iter().map(|item| applied(call, item)).find(|result| !matches!(result, Ok(Val::Null)));
            found.transpose()?.or(default.first().cloned()).into()
        }
        ("inject", [first @ .., combine]) if first.len() < 2 => {
            let mut all = first.iter().cloned().chain(all()?);
            let empty = || {
                Raise::new(
                    "java.util.NoSuchElementException",
                    "Cannot call inject() on an empty collection without passing an initial value.",
                )
            };
            let start = all.next().ok_or_else(empty)?;
            all.try_fold(start, |so_far, item| env.apply(combine, &arguments(combine, &[so_far], &item, &[])))?
        }
        ("split", [Val::Function(_)]) => {
            let mut sides = [Vec::new(), Vec::new()];
            all()?
                .into_iter()
                .try_for_each(|item| holds(call, &item).map(|holds| sides[usize::from(!holds)].push(item)))?;
            Val::list(sides.map(|side| similar(this, side)))
        }
        ("iterator", []) => runthrough_java::util::Cursor::over(all()?),
        ("stream", []) if !matches!(this, Val::Map(_) | Val::Str(_)) => stream::of(all()?),
        _ if is_iterable(this) || matches!(this, Val::Map(_)) => return call_on_collection(call),
        _ => return Err(Raise::NoMethod),
    })
}

/// The methods that collections, iterators and maps share.
fn call_on_collection(call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let all = || items(this, env);
    let mapped = || all()?.iter().map(|item| applied(call, item)).collect::<Res<Vec<_>>>();
    let count = |val: &Val| call.int(val).map(|count| count.max(0) as usize);
    Ok(match call.shape() {
        ("reverseEach", [_]) => {
            all()?.iter().rev().try_for_each(|item| applied(call, item).map(drop)).map(|()| this.clone())?
        }
        ("collectMany", [_]) => mapped()?.iter().map(|part| items(part, env)).collect::<Res<Vec<_>>>()?.concat().into(),
        ("findResults", [_]) => Val::list(mapped()?.into_iter().filter(|result| !result.is_null())),
        ("collectEntries", [] | [Val::Function(_)]) => {
            Val::map(mapped()?.iter().map(pairs).collect::<Res<Vec<_>>>()?.concat())
        }
        ("count", [Val::Function(_)]) => Val::count(retain(all()?, |item| holds(call, item))?.len()),
        ("groupBy", [first, rest @ ..]) if !rest.is_empty() => {
            let groups = call_on_collection(&Call { args: std::slice::from_ref(first), ..*call })?;
            let regrouped = |(key, group): (Val, Val)| {
                Ok((key, env.nest(|| call_on_collection(&Call { this: &group, args: rest, ..*call }))?))
            };
            Val::map(pairs(&groups)?.into_iter().map(regrouped).collect::<Res<Vec<_>>>()?)
        }
        ("groupBy" | "countBy", [Val::Function(_)]) => {
            let groups = Map::new(MapKind::Linked, []);
            for item in all()? {
                let key = applied(call, &item)?;
                match groups.get(&key) {
                    Some(Val::List(group)) => _ = group.push(item)?,
                    _ => _ = groups.put(key, Val::list([item]))?,
                }
            }
            let finish = |group: Vec<Val>| {
                if call.name == "countBy" {
                    Val::count(group.len())
                } else if this.as_map().is_some() {
                    similar(this, group)
                } else {
                    group.into()
                }
            };
            Val::map(
                groups.pairs().into_iter().filter_map(|(key, group)| Some((key, finish(group.as_list()?.to_vec())))),
            )
        }
        ("take", [amount]) => similar(this, all()?.into_iter().take(count(amount)?).collect()),
        ("drop", [amount]) => similar(this, all()?.into_iter().skip(count(amount)?).collect()),
        ("takeWhile" | "dropWhile", [_]) => {
            let mut front = all()?;
            let back = front.split_off(position(call, &front, false)?.unwrap_or(front.len()));
            similar(this, if call.name == "takeWhile" { front } else { back })
        }
        ("max" | "min" | "sort" | "toSorted" | "unique" | "toUnique", _) => return ordering::call(call),
        _ if this.as_map().is_some() => return Err(Raise::NoMethod),
        ("count", [wanted]) => Val::count(all()?.iter().filter(|item| operators::equal(item, wanted)).count()),
        ("join", [] | [Val::Str(_) | Val::GString(_)]) => string::join(
            &all()?.iter().map(text).collect::<Vec<_>>(),
            call.args.first().and_then(Val::as_str).unwrap_or_default(),
            call,
        )?,
        ("sum" | "average", [] | [_] | [_, Val::Function(_)]) => {
            let start = call.args.first().filter(|start| !matches!(start, Val::Function(_))).cloned();
            let terms = mapped()?;
            let (count, mut terms) = (Val::count(terms.len()), start.into_iter().chain(terms));
            let sum = terms
                .next()
                .map(|first| terms.try_fold(first, |sum, term| operators::binary("+", &sum, &term, env)))
                .transpose()?
                .into();
            if call.name == "sum" { sum } else { operators::binary("/", &sum, &count, env)? }
        }
        _ => return lists::call_on_items(call),
    })
}

/// What a closure of `collectEntries` adds.
pub(super) fn pairs(val: &Val) -> Res<Vec<(Val, Val)>> {
    Ok(match val {
        Val::Map(map) => map.pairs(),
        Val::Entry(entry) => vec![(entry.key.clone(), entry.value())],
        Val::List(pair) => vec![(pair.get(0).into(), pair.get(1).into())],
        Val::Null => Vec::new(),
        other => return Err(Raise::cast(other, "java.util.Map$Entry")),
    })
}
