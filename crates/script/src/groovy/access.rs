//! Properties and indexes.

use super::gdk;
use super::scope::Binding;
use runthrough_java::lang::string;
use runthrough_java::util::regex::Matcher;
use runthrough_java::{Env, List, ListKind, Raise, Res, Site, Val, accessor};

fn on_null(verb: &str, name: &str) -> Raise {
    Raise::new("java.lang.NullPointerException", format!("Cannot {verb} property '{name}' on null object"))
}

pub(super) fn property(target: &Val, name: &str, site: Site, env: &Env) -> Res<Val> {
    try_property(target, name, site, env)?.ok_or_else(|| env.no_such_property(target, name))
}

/// `None` if the real class has no such property.
pub(super) fn try_property(target: &Val, name: &str, site: Site, env: &Env) -> Res<Option<Val>> {
    Ok(Some(match (target, name) {
        (Val::Null, _) => return Err(on_null("get", name)),
        (Val::Map(map), _) => match (gdk::lookup(map, &name.into(), env)?, site.receiver) {
            (None, Some(bean)) => env.mocked_property(bean, name)?.into(),
            (value, _) => value.into(),
        },
        (Val::Class(_), "class") => target.clone(),
        (Val::Class(_), "name" | "simpleName" | "canonicalName" | "array") => {
            return env.try_property(target, name, site);
        }
        (Val::Class(class), _) => env.static_field(class, name)?,
        (Val::List(list), "length") if list.kind.is_array() => Val::count(list.len()),
        (Val::List(list), "from" | "to") if list.kind == ListKind::Range => {
            gdk::call(target, if name == "to" { "max" } else { "min" }, &[], site, env)?
        }
        (Val::List(list), "indices") => Val::List(List::range(0, 1, list.len()).into()),
        (Val::List(list), _) if !matches!(name, "class" | "empty") => {
            let present = list.to_vec().into_iter().filter(|item| !item.is_null());
            present.map(|item| env.nest(|| property(&item, name, Site::INNER, env))).collect::<Res<Vec<_>>>()?.into()
        }
        (Val::Native(_), "count") if target.as_native::<Matcher>().is_some() => {
            Val::count(gdk::items(target, env)?.len())
        }
        _ => match (env.try_property(target, name, site), target) {
            // Groovy falls back on a method `get(String)`.
            (Ok(None), Val::Jackson(_)) => env.try_call(target, "get", &[name.into()])?,
            (Ok(None), Val::Str(_) | Val::GString(_)) if matches!(name, "number" | "integer" | "long" | "double") => {
                gdk::call(target, &accessor("is", name), &[], site, env)?
            }
            (Err(Raise::Fault(_)), _) if target.as_native::<Binding>().is_some() => {
                env.try_call(target, "get", &[name.into()])?
            }
            (result, _) => return result,
        },
    }))
}

pub(super) fn set_property(target: &Val, name: &str, val: &Val, env: &Env) -> Res<()> {
    let setter = accessor("set", name);
    let val = &val.cast_for(target, &setter);
    match target {
        Val::Null => Err(on_null("set", name)),
        Val::Map(map) => map.put(name.into(), val.clone()).map(drop),
        _ if target.as_native::<Binding>().is_some() => {
            env.try_call(target, "setVariable", &[name.into(), val.clone()]).map(drop)
        }
        Val::Jackson(_) => Err(Raise::unsupported("assigning to a property of a JSON node")),
        _ if env.has_method(target, &setter) == Some(false) => Err(env.no_such_property(target, name)),
        _ => gdk::call(target, &setter, std::slice::from_ref(val), Site { receiver: None, used: false }, env).map(drop),
    }
}

fn length(target: &Val) -> usize {
    target.as_list().map(|list| list.len()).or(target.as_str().map(string::length)).unwrap_or(0)
}

/// An index that counts from the back, as one that counts from the start.
pub(super) fn from_start(index: Val, target: &Val) -> Val {
    match index {
        Val::Int(index @ ..0) => Val::Int(index + length(target) as i32),
        other => other,
    }
}

fn position(index: &Val, target: &Val) -> Res<usize> {
    let place = from_start(index.int_value().into(), target).int_value().ok_or(Raise::NoMethod)?;
    let message = || format!("Negative array index [{index}] too large for array size {}", length(target));
    place.try_into().map_err(|_| Raise::new("java.lang.ArrayIndexOutOfBoundsException", message()))
}

/// The part that a range names: where it starts and ends, and whether it runs backwards.
fn part(range: &List, target: &Val) -> Res<(usize, usize, bool)> {
    let Some((first, last)) = range.get(0).zip(range.get(range.len().saturating_sub(1))) else {
        return Ok((0, 0, false));
    };
    let (first, last) = (position(&first, target)?, position(&last, target)?);
    Ok((first.min(last), first.max(last) + 1, first > last))
}

fn beyond_array(index: usize, len: usize) -> Raise {
    Raise::new("java.lang.ArrayIndexOutOfBoundsException", format!("Index {index} out of bounds for length {len}"))
}

/// Groovy takes an interpolated string that is an index for a plain one.
fn key(index: &Val) -> Val {
    if let Val::GString(text) = index { text.clone().into() } else { index.clone() }
}

pub(super) fn index(target: &Val, index: &Val, env: &Env) -> Res<Val> {
    Ok(match (target, index) {
        (Val::Null, _) => {
            return Err(Raise::new("java.lang.NullPointerException", "Cannot invoke method getAt() on null object"));
        }
        (Val::Map(map), _) => gdk::lookup(map, &key(index), env)?.into(),
        (Val::Str(text) | Val::GString(text), Val::List(range)) if range.kind == ListKind::Range => {
            let (start, end, backwards) = part(range, target)?;
            let part = env.bulk(text.len()).and_then(|()| string::substring(text, start as i32, end as i32))?;
            if backwards { part.chars().rev().collect::<String>().into() } else { part.into() }
        }
        (Val::List(_), Val::List(range)) if range.kind == ListKind::Range => {
            let (start, end, backwards) = part(range, target)?;
            let whole = Val::list(gdk::items(target, env)?);
            let mut part = gdk::items(&env.try_call(&whole, "subList", &[Val::count(start), Val::count(end)])?, env)?;
            if backwards {
                part.reverse();
            }
            part.into()
        }
        (Val::List(_) | Val::Str(_) | Val::GString(_), Val::List(indexes)) => {
            let picked = indexes
                .to_vec()
                .iter()
                .map(|one| env.nest(|| self::index(target, one, env)))
                .collect::<Res<Vec<_>>>()?;
            if target.as_str().is_some() {
                gdk::call(&picked.into(), "join", &[], Site::INNER, env)?
            } else {
                picked.into()
            }
        }
        (Val::Jackson(_), _) if index.is_number() => {
            gdk::items(target, env)?.get(position(index, target)?).cloned().into()
        }
        (_, Val::Str(name) | Val::GString(name)) => property(target, name, Site::INNER, env)?,
        (Val::Str(text) | Val::GString(text), Val::Int(_)) => {
            let at = position(index, target)? as i32;
            env.bulk(text.len()).and_then(|()| string::substring(text, at, at.saturating_add(1)))?.into()
        }
        (Val::List(list), _) if index.is_number() => {
            let at = position(index, target)?;
            if list.kind.is_array() {
                list.get(at).ok_or_else(|| beyond_array(at, list.len()))?
            } else {
                list.get(at).into()
            }
        }
        (_, Val::Int(_)) if target.as_native::<Matcher>().is_some() => {
            let all = Val::list(gdk::items(target, env)?);
            env.try_call(&all, "get", &[from_start(index.clone(), &all)])?
        }
        (Val::Date(_), Val::Int(_)) => return Err(Raise::unsupported("an index on a date")),
        _ if index.is_number() && (target.is_number() || matches!(target, Val::Bool(_) | Val::Spin(_))) => {
            return Err(env.no_such_method(&target.class(), "getAt", std::slice::from_ref(index)));
        }
        _ => env.call(target, "getAt", std::slice::from_ref(index), Site::INNER)?,
    })
}

pub(super) fn set_index(target: &Val, index: &Val, val: &Val, env: &Env) -> Res<()> {
    match (target, index) {
        (Val::Null, _) => {
            Err(Raise::new("java.lang.NullPointerException", "Cannot invoke method putAt() on null object"))
        }
        (Val::Map(map), _) => map.put(key(index), val.clone()).map(drop),
        (_, Val::Str(name) | Val::GString(name)) => set_property(target, name, val, env),
        (Val::List(list), _) if index.is_number() => match (position(index, target)?, list.len()) {
            (at, len) if at < len => list.set(at, val.clone()).map(drop),
            (at, len) if list.kind.is_array() => Err(beyond_array(at, len)),
            (at, len) => {
                env.grown(len, at)?;
                list.insert(len, std::iter::repeat_n(Val::Null, at - len).chain([val.clone()]).collect())
            }
        },
        _ => env.call(target, "putAt", &[index.clone(), val.clone()], Site { receiver: None, used: false }).map(drop),
    }
}
