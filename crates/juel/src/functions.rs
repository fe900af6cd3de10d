//! Each engine's built-in functions; any other is the application's, and needs a mock.

use crate::tree::Node;
use runthrough_core::Name;
use runthrough_java::{Env, Raise, Res, Val, coerce};
use std::cmp::Ordering;

/// Flowable's spellings of the prefix of its functions on variables.
pub(crate) const PREFIXES: [&str; 3] = ["variables", "vars", "var"];

const CAMUNDA: [&str; 7] = ["now", "dateTime", "currentUser", "currentUserGroups", "S", "JSON", "XML"];

fn on_variable(name: &str) -> Option<&str> {
    name.split_once(':').filter(|(prefix, _)| PREFIXES.contains(prefix)).map(|(_, local)| local)
}

pub(crate) fn is_built_in(name: &str) -> bool {
    CAMUNDA.contains(&name) || on_variable(name).is_some()
}

/// In `var:get(amount)` the name is not read: it stands for itself.
pub(crate) fn prepare(name: &str, mut args: Vec<Node>) -> Vec<Node> {
    if let (Some(_), Some(Node::Name(variable))) = (on_variable(name), args.first()) {
        args[0] = Node::String(variable.clone());
    }
    args
}

pub(crate) fn variable_read(name: &str, args: &[Node]) -> Option<Name> {
    match (on_variable(name)?, args.first()?) {
        (_, Node::String(variable)) => Some(variable.clone()),
        _ => None,
    }
}

pub(crate) fn call(name: &str, args: &[Val], env: &Env, used: bool) -> Res<Val> {
    let built_in = match (on_variable(name), args) {
        (Some(local), [variable, args @ ..]) if env.is_flowable() => {
            let variable = env.lookup(&coerce::to_text(variable))?.unwrap_or_default();
            variable_function(local, variable, args, env)
        }
        _ if env.is_flowable() => Err(Raise::NoMethod),
        _ => camunda_function(name, args, env),
    };
    match built_in {
        Err(Raise::NoMethod) => env.call_out(name, args, used),
        result => result,
    }
}

fn camunda_function(name: &str, args: &[Val], env: &Env) -> Res<Val> {
    let user = || env.lookup("authenticatedUserId").map(Option::unwrap_or_default);
    match (name, args) {
        ("now", []) => Ok(Val::date(env.now().0)),
        ("currentUser", []) => user(),
        ("currentUserGroups", []) if user()?.is_null() => Ok(Val::Null),
        ("dateTime", []) => env.call_static("org.joda.time.DateTime", "now", &[], true),
        ("S" | "JSON" | "XML", [_]) => env.call_static("org.camunda.spin.Spin", name, args, true),
        _ => Err(Raise::NoMethod),
    }
}

fn variable_function(name: &str, variable: Val, args: &[Val], env: &Env) -> Res<Val> {
    let ordered = |other, holds: fn(Ordering) -> bool| Ok::<_, Raise>(order(&variable, other)?.is_some_and(holds));
    Ok(Val::Bool(match (name, args) {
        ("get", []) => return Ok(variable),
        ("getOrDefault", [default]) => return Ok(if variable.is_null() { default.clone() } else { variable }),
        ("base64", []) if variable.is_null() => return Ok(variable),
        ("base64", []) => return env.base64(&variable),
        ("exists" | "exist", []) => !variable.is_null(),
        ("isEmpty" | "empty", []) => is_empty(&variable),
        ("isNotEmpty" | "notEmpty", []) => !is_empty(&variable),
        ("equals" | "eq", [other]) => equal(&variable, other),
        ("notEquals" | "ne", [other]) => !variable.is_null() && !equal(&variable, other),
        ("lowerThan" | "lessThan" | "lt", [other]) => ordered(other, Ordering::is_lt)?,
        ("lowerThanOrEquals" | "lessThanOrEquals" | "lte", [other]) => ordered(other, Ordering::is_le)?,
        ("greaterThan" | "gt", [other]) => ordered(other, Ordering::is_gt)?,
        ("greaterThanOrEquals" | "gte", [other]) => ordered(other, Ordering::is_ge)?,
        ("contains", _) => contained(&variable, args)?.is_some_and(|found| found == args.len()),
        ("containsAny", _) => contained(&variable, args)?.is_some_and(|found| found > 0),
        _ => return Err(Raise::NoMethod),
    }))
}

fn elements(variable: &Val) -> Option<Vec<Val>> {
    match variable {
        Val::List(list) if !list.kind.is_array() => Some(list.to_vec()),
        Val::Jackson(Some(content)) => elements(content),
        _ => None,
    }
}

fn is_empty(variable: &Val) -> bool {
    variable.is_null() || variable.as_str() == Some("") || elements(variable).is_some_and(|items| items.is_empty())
}

/// A number is compared in the variable's own type, so 249.5 is cut to 249 beside an `Integer`.
fn in_type_of(variable: &Val, other: &Val) -> Val {
    let converted = match variable {
        Val::Int(_) => other.int_value().map(Val::Int),
        Val::Long(_) => other.long_value().map(Val::Long),
        Val::Double(_) => other.double_value().map(Val::Double),
        _ => None,
    };
    converted.unwrap_or_else(|| other.clone())
}

fn equal(variable: &Val, other: &Val) -> bool {
    variable.equals(&in_type_of(variable, other))
}

fn order(variable: &Val, other: &Val) -> Res<Option<Ordering>> {
    let comparable = variable.is_comparable() && other.is_comparable();
    comparable.then(|| variable.compare_to(&in_type_of(variable, other))).transpose()
}

/// How many of the wanted values it contains; `None` if it can contain none.
fn contained(variable: &Val, wanted: &[Val]) -> Res<Option<usize>> {
    if let Val::Str(text) = variable {
        let has = |part: &Val| match part {
            Val::Str(part) => Ok(usize::from(text.contains(part.as_str()))),
            Val::Null => Ok(0),
            other => Err(Raise::cast(other, "java.lang.String")),
        };
        return wanted.iter().map(has).sum::<Res<usize>>().map(Some);
    }
    let count = |items: Vec<Val>| wanted.iter().filter(|value| items.iter().any(|item| equal(item, value))).count();
    Ok(elements(variable).map(count))
}
