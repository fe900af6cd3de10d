//! The methods of maps.

use super::collection::{concurrent_change, refuse_duplicates, without_null};
use crate::view::Aspect;
use crate::{Call, Entry, List, Map, MapKind, Raise, Res, Val};
use std::rc::Rc;

pub(crate) fn call(map: &Rc<Map>, call: &Call) -> Res<Val> {
    let env = call.env;
    let present = |key: &Val| map.get(key).filter(|value| !value.is_null());
    // The methods that compute a value take null for "no entry".
    let settle = |key: &Val, value: Val| {
        if value.is_null() { map.remove(key) } else { map.put(key.clone(), value.clone()) }.map(|_| value)
    };
    Ok(match call.shape() {
        ("size", []) => Val::count(map.len()),
        ("isEmpty", []) => map.is_empty().into(),
        ("get", [key]) => map.get(key).into(),
        ("getOrDefault", [key, default]) => map.get(key).unwrap_or_else(|| default.clone()),
        ("containsKey", [key]) => map.get(key).is_some().into(),
        ("put", [key, value]) => map.put(key.clone(), value.clone())?.into(),
        // Camunda's `VariableMap`.
        ("putValue" | "putValueTyped", [key, value]) => {
            map.put(key.clone(), value.clone()).map(|_| call.this.clone())?
        }
        ("putIfAbsent", [key, value]) => match present(key) {
            Some(former) => former,
            None => map.put(key.clone(), value.clone())?.into(),
        },
        ("replace", [key, value]) => map.get(key).map(|_| map.put(key.clone(), value.clone())).transpose()?.into(),
        ("computeIfAbsent", [key, make]) => match present(key) {
            Some(value) => value,
            None => settle(key, env.apply(make, std::slice::from_ref(key))?)?,
        },
        ("computeIfPresent", [key, _]) if present(key).is_none() => Val::Null,
        ("compute" | "computeIfPresent", [key, make]) => {
            settle(key, env.apply(make, &[key.clone(), map.get(key).into()])?)?
        }
        ("merge", [_, Val::Null, _]) => return Err(Raise::bare("java.lang.NullPointerException")),
        ("merge", [key, value, merge]) => match present(key) {
            Some(former) => settle(key, env.apply(merge, &[former, value.clone()])?)?,
            None => settle(key, value.clone())?,
        },
        _ => return env.steps(map.len() as u64 / 8).and_then(|()| call_on_all(map, call)),
    })
}

/// The methods whose work grows with the size.
fn call_on_all(map: &Rc<Map>, call: &Call) -> Res<Val> {
    Ok(match call.shape() {
        ("remove", [key]) => map.remove(key)?.into(),
        ("remove", [key, value]) => {
            (map.get(key).is_some_and(|own| own.equals(value)) && map.remove(key)?.is_some()).into()
        }
        ("containsValue", [wanted]) => map.values().any(|value| value.equals(wanted)).into(),
        ("keySet", []) => List::view(map, Aspect::Keys),
        ("values", []) => List::view(map, Aspect::Values),
        ("entrySet", []) => List::view(map, Aspect::Entries),
        ("putAll", [other]) => {
            let other = call.map(other)?;
            call.env.steps(other.len() as u64)?;
            other.pairs().into_iter().try_for_each(|(key, value)| map.put(key, value).map(drop))?.into()
        }
        ("clear", []) => map.clear()?.into(),
        ("clone", []) => Val::map_of(map.kind, map.pairs()),
        ("firstKey", []) if map.kind == MapKind::Tree => {
            map.keys().next().ok_or_else(super::collection::no_such_element)?
        }
        ("lastKey", []) if map.kind == MapKind::Tree => {
            map.keys().last().ok_or_else(super::collection::no_such_element)?
        }
        ("forEach" | "replaceAll", [action]) => {
            let changes = map.changes();
            for (key, value) in map.pairs() {
                let result = call.env.apply(action, &[key.clone(), value])?;
                if call.name == "replaceAll" {
                    map.put(key, result)?;
                }
            }
            return if changes == map.changes() { Ok(Val::Null) } else { Err(concurrent_change()) };
        }
        _ => return Err(Raise::NoMethod),
    })
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let kind = match class {
        "HashMap" => MapKind::Hash,
        "LinkedHashMap" => MapKind::Linked,
        "TreeMap" => MapKind::Tree,
        _ => MapKind::Immutable,
    };
    Ok(match (class, call.name, call.args) {
        ("Map", "of", args) if args.len().is_multiple_of(2) => {
            refuse_duplicates(without_null(args.to_vec())?.into_iter().step_by(2).collect())?;
            Val::map_of(kind, args.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))
        }
        ("Map", "entry", [key, value]) => {
            without_null(call.args.to_vec())?;
            Entry::val(key.clone(), value.clone())
        }
        ("Entry", "comparingByKey" | "comparingByValue", []) => {
            let getter = call.name.replace("comparingBy", "get");
            super::function::comparing(
                Val::function(1, move |env, args| env.try_call(&args[0], &getter, &[])),
                Val::Null,
            )
        }
        (_, "new", [] | [Val::Int(_)]) => Val::map_of(kind, []),
        (_, "new" | "copyOf", [other]) => {
            let other = call.map(other)?;
            call.env.steps(other.len() as u64)?;
            if call.name == "copyOf" {
                without_null(other.keys().chain(other.values()).collect())?;
            }
            let first = other.keys().next();
            other.keys().try_for_each(|key| kind.admit(&key, first.as_ref()))?;
            Val::map_of(kind, other.pairs())
        }
        _ => return Err(Raise::NoMethod),
    })
}
