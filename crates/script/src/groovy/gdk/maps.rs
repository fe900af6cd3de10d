//! What Groovy adds to maps alone.

use super::elements::items;
use super::iteration::{holds, pairs, similar};
use super::text;
use crate::groovy::operators;
use runthrough_java::util::collection::retain;
use runthrough_java::{Call, Map, MapKind, Raise, Res, Val};
use std::rc::Rc;

pub(super) fn call(map: &Rc<Map>, call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let added = |other: &Val| match other {
        Val::List(_) => Ok(items(other, env)?.iter().map(pairs).collect::<Res<Vec<_>>>()?.concat()),
        Val::Map(_) | Val::Entry(_) => pairs(other),
        _ => Err(Raise::Mismatch),
    };
    Ok(match call.shape() {
        ("toString", []) if map.kind == MapKind::Lazy => this.text().into(),
        ("toString" | "toMapString", []) => text(this).into(),
        ("equals", [other]) => operators::equal(this, other).into(),
        ("get", [key, default]) => match map.get(key) {
            Some(value) => value,
            None => map.put(key.clone(), default.clone()).map(|_| default.clone())?,
        },
        ("plus", [Val::Str(more) | Val::GString(more)]) => format!("{}{more}", text(this)).into(),
        ("plus", [other]) => {
            let joined = [map.pairs(), added(other)?].concat();
            env.steps(joined.len() as u64 / 8).map(|()| Val::map(joined))?
        }
        ("leftShift", [other]) | ("putAll", [other @ Val::List(_)]) => added(other)?
            .into_iter()
            .try_for_each(|(key, value)| env.step().and_then(|()| map.put(key, value)).map(drop))
            .map(|()| this.clone())?,
        ("minus" | "intersect", [other]) => {
            let other = call.map(other)?;
            let shared = |entry: &Val| {
                Ok(pairs(entry)?
                    .iter()
                    .all(|(key, value)| other.get(key).is_some_and(|own| operators::equal(&own, value))))
            };
            similar(
                this,
                retain(items(this, env)?, |entry| shared(entry).map(|shared| shared == (call.name == "intersect")))?,
            )
        }
        ("subMap", keys) => {
            let keys = if let [list @ Val::List(_)] = keys { items(list, env)? } else { keys.to_vec() };
            Val::map(keys.into_iter().filter_map(|key| map.get(&key).map(|value| (key, value))))
        }
        ("removeAll" | "retainAll", [_]) => {
            let doomed = retain(items(this, env)?, |entry| Ok(holds(call, entry)? == (call.name == "removeAll")))?;
            added(&Val::list(doomed.clone()))?.iter().try_for_each(|(key, _)| map.remove(key).map(drop))?;
            (!doomed.is_empty()).into()
        }
        ("asImmutable", []) => Val::map_of(MapKind::Immutable, map.pairs()),
        ("asUnmodifiable", []) => Val::map_of(MapKind::Immutable, map.pairs()).view_of(this),
        ("withDefault", [make @ Val::Function(_)]) => Val::Map(Rc::new(map.with_default(make.clone()))),
        ("get", [key]) => lookup(map, key, env)?.into(),
        (name, args) => match map.field(name) {
            Some(function @ Val::Function(_)) => env.apply(&function, args)?,
            _ => return Err(Raise::NoMethod),
        },
    })
}

/// A key's value; a map with a default gains the entry that it lacks.
pub(in crate::groovy) fn lookup(map: &Map, key: &Val, env: &runthrough_java::Env) -> Res<Option<Val>> {
    match map.get(key) {
        None if !map.default.is_null() => {
            let value = env.apply(&map.default, std::slice::from_ref(key))?;
            map.put(key.clone(), value.clone()).map(|_| Some(value))
        }
        value => Ok(value),
    }
}
