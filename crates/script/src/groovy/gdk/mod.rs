//! The methods that Groovy adds to Java's classes.

mod dates;
mod elements;
mod iteration;
mod json;
mod lists;
mod maps;
mod numbers;
mod ordering;
mod patterns;
mod strings;

pub(super) use elements::{Elements, items, spread};
pub(super) use maps::lookup;

use super::closure::Closure;
use super::{access, casts, operators};
use runthrough_core::Name;
use runthrough_java::class::{self, simple_name};
use runthrough_java::util::regex::Matcher;
use runthrough_java::{Call, Env, ListKind, Raise, Res, Site, Val, lang, nested};

/// Groovy's truth, under which a matcher searches.
pub(super) fn truth(val: &Val) -> Res<bool> {
    val.as_native::<Matcher>().map_or_else(|| Ok(val.is_truthy()), |matcher| matcher.find_from(0))
}

/// Groovy's `toString`, which writes maps and arrays as literals.
pub(super) fn text(val: &Val) -> Name {
    if !matches!(val, Val::List(_) | Val::Map(_)) {
        return val.text();
    }
    let mut out = String::new();
    write(val, false, &mut out);
    out.into()
}

fn write(val: &Val, quoted: bool, out: &mut String) {
    let mut members = |members: Vec<(Option<Val>, Val)>| {
        out.push('[');
        nested(members.len(), || {
            for (index, (key, value)) in members.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                if let Some(key) = key {
                    write(key, quoted, out);
                    out.push(':');
                }
                write(value, quoted, out);
            }
        });
        out.push(']');
    };
    match val {
        Val::List(letters) if letters.kind == ListKind::CHARS => {
            letters.items().iter().for_each(|letter| letter.write_part(out))
        }
        Val::List(list) => members(list.to_vec().into_iter().map(|item| (None, item)).collect()),
        Val::Map(map) if map.is_empty() => out.push_str("[:]"),
        Val::Map(map) => members(map.pairs().into_iter().map(|(key, value)| (Some(key), value)).collect()),
        Val::Str(text) if quoted => {
            Val::from(format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))).write_part(out)
        }
        _ => val.write_part(out),
    }
}

/// Goes on to the next table where one lacks the method.
fn or_else(result: Res<Val>, next: impl FnOnce() -> Res<Val>) -> Res<Val> {
    if matches!(result, Err(Raise::NoMethod)) { next() } else { result }
}

pub(super) fn call(this: &Val, name: &str, args: &[Val], site: Site, env: &Env) -> Res<Val> {
    let call = Call { env, this, name, args };
    let java = || env.try_call(this, name, args);
    let result = match this {
        Val::Mock(_) | Val::Lent(_) if !matches!(name, "with" | "tap") => return env.call(this, name, args, site),
        Val::Lent(_) => Err(Raise::NoMethod),
        // A date has a `with` of its own, which would take the closure for an adjuster.
        Val::Native(_)
            if name == "with"
                && args.first().and_then(Closure::of).is_some()
                && env.has_method(this, name).is_some() =>
        {
            Err(Raise::NoMethod)
        }
        Val::Class(class) if !matches!(name, "getName" | "getSimpleName") => {
            return call_static(class, name, args, site.used, env);
        }
        Val::Null => on_null(&call),
        Val::Str(text) | Val::GString(text) => {
            or_else(or_else(patterns::call(text, &call), || strings::call(text, &call)), java)
        }
        Val::List(list) => or_else(lists::call(list, &call), java),
        Val::Map(map) => or_else(maps::call(map, &call), java),
        Val::Date(_) => or_else(java(), || dates::call(&call)),
        Val::Native(_) => or_else(java(), || or_else(patterns::call_on_matcher(&call), || dates::call(&call))),
        _ if this.is_number() || matches!(this, Val::Bool(_) | Val::Char(_)) => or_else(numbers::call(&call), java),
        _ => java(),
    };
    match or_else(or_else(result, || on_any(&call, site.used)), || iteration::call(&call)) {
        Err(Raise::NoMethod) if this.is_null() => {
            Err(Raise::new("java.lang.NullPointerException", format!("Cannot invoke method {name}() on null object")))
        }
        Err(missing @ (Raise::NoMethod | Raise::Mismatch)) => {
            env.missing(&call, site, matches!(missing, Raise::Mismatch))
        }
        result => env.made(result?),
    }
}

fn on_null(call: &Call) -> Res<Val> {
    match call.shape() {
        ("toString", []) => Ok("null".into()),
        ("equals", [other]) => Ok(other.is_null().into()),
        ("getClass", []) => Ok(Val::Class("org.codehaus.groovy.runtime.NullObject".into())),
        ("plus", [Val::Str(text) | Val::GString(text)]) => Ok(format!("null{text}").into()),
        ("plus", [other]) => {
            Err(Raise::new("java.lang.NullPointerException", format!("Cannot execute null+{}", text(other))))
        }
        _ => Err(Raise::NoMethod),
    }
}

/// The methods of every object that do not iterate.
fn on_any(call: &Call, used: bool) -> Res<Val> {
    let Call { env, this, .. } = *call;
    Ok(match call.shape() {
        ("with", [block]) => Closure::call_with(block, this, std::slice::from_ref(this), used, env)?,
        ("tap", [block]) => {
            Closure::call_with(block, this, std::slice::from_ref(this), false, env).map(|_| this.clone())?
        }
        ("is", [other]) => this.is_same(other).into(),
        ("asBoolean", []) => truth(this)?.into(),
        ("asType", [Val::Class(class)]) => casts::convert(this.clone(), class, env)?,
        ("isCase", [val]) => operators::is_case(this, val, env)?.into(),
        ("getAt", [index]) if matches!(this, Val::List(_) | Val::Map(_) | Val::Str(_)) => {
            access::index(this, index, env)?
        }
        ("putAt", [index, val]) if matches!(this, Val::List(_) | Val::Map(_)) => {
            access::set_index(this, index, val, env)?.into()
        }
        ("inspect", []) => {
            let mut out = String::new();
            write(this, true, &mut out);
            out.into()
        }
        ("leftShift", [_]) if this.as_native::<lang::StringBuilder>().is_some() => {
            env.try_call(this, "append", call.args)?
        }
        ("size", []) if this.as_native::<lang::StringBuilder>().is_some() => env.try_call(this, "length", &[])?,
        ("leftShift", [_]) if this.as_native::<runthrough_java::util::Silent>().is_some() => this.clone(),
        ("rightShift", [next]) if matches!(this, Val::Function(_)) => {
            env.try_call(this, "andThen", std::slice::from_ref(next))?
        }
        ("leftShift", [first @ Val::Function(_)]) if matches!(this, Val::Function(_)) => {
            env.try_call(first, "andThen", std::slice::from_ref(this))?
        }
        ("curry", first) if let Val::Function(function) = this => {
            let (first, this) = (first.to_vec(), this.clone());
            Val::function(function.arity().saturating_sub(first.len()), move |env, rest| {
                env.apply(&this, &[&first, rest].concat())
            })
        }
        _ => return Err(Raise::NoMethod),
    })
}

pub(super) fn call_static(class: &str, name: &str, args: &[Val], used: bool, env: &Env) -> Res<Val> {
    let call = Call { env, this: &Val::Null, name, args };
    let own = match class {
        "groovy.json.JsonOutput" => json::call_static(&call),
        "java.util.Date" => dates::call_static(&call),
        _ => Err(Raise::NoMethod),
    };
    or_else(own, || env.call_static(class, name, args, used))
}

pub(super) fn construct(class: &str, args: &[Val], env: &Env) -> Res<Val> {
    if let (Some(element), [Val::Int(len @ 0..)]) = (class.strip_suffix("[]"), args) {
        env.bulk(*len as usize)?;
        let blank = if simple_name(element).starts_with(char::is_uppercase) {
            Val::Null
        } else {
            casts::cast(Val::Int(0), element, env)?
        };
        return Ok(Val::collection(class::array_of(element), std::iter::repeat_n(blank, *len as usize)));
    }
    json::construct(class, args).map_or_else(|| env.construct(class, args), Ok)
}

/// Whether `Class::name` calls a method of its first argument, and no static one.
pub(super) fn is_instance_method(class: &str, name: &str, first: &Val) -> bool {
    let is_static = matches!(name, "valueOf" | "sum" | "compare")
        || name.starts_with("parse")
        || matches!(name, "max" | "min") && !class.contains("Big");
    !is_static && class::is_instance(first, class).unwrap_or(true)
}

pub(super) fn is_function(name: &str) -> bool {
    matches!(name, "print" | "println" | "printf" | "sprintf" | "sleep" | "S" | "JSON" | "XML")
}

/// What a script can call without a receiver. Its output goes nowhere.
pub(super) fn function(name: &str, args: &[Val], env: &Env) -> Res<Val> {
    match (name, args) {
        ("print" | "println" | "printf" | "sleep", _) => Ok(Val::Null),
        ("sprintf", [pattern, Val::List(args)]) => lang::format(&pattern.text(), &args.to_vec(), env).map(Val::from),
        ("sprintf", [pattern, args @ ..]) => lang::format(&pattern.text(), args, env).map(Val::from),
        // Camunda gives scripts only `S`; the other two need an import.
        ("JSON" | "XML", _) => Err(env.no_such_method("Script1", name, args)),
        ("S", _) if !env.is_flowable() => env.call_static("org.camunda.spin.Spin", name, args, true),
        _ => Err(Raise::NoMethod),
    }
}
