//! The functions' signatures, and those that work on numbers, lists and objects.

use super::evaluate::Search;
use super::{Node, patterns, strings};
use crate::js::{Js, json, number, parse_number, path};
use crate::{Raised, limits};
use runthrough_core::{Name, Value, Vars};
use runthrough_source::nearest;
use std::cmp::Ordering;
use std::sync::Arc;

/// Parameters are separated by blanks and their types by bars. `?` marks an optional one, `...` a repeated one.
const SIGNATURES: [(&str, &str); 55] = [
    ("abs", "number"),
    ("avg", "numbers"),
    ("ceil", "number"),
    ("contains", "string|array any"),
    ("ends_with", "string string"),
    ("find_first", "string string number? number?"),
    ("find_last", "string string number? number?"),
    ("floor", "number"),
    ("from_items", "arrays"),
    ("get", "object string any?"),
    ("group_by", "array &expression"),
    ("if", "any any any?"),
    ("items", "object"),
    ("join", "string strings"),
    ("json_parse", "string"),
    ("json_serialize", "any"),
    ("keys", "object"),
    ("length", "string|array|object"),
    ("lower", "string"),
    ("map", "&expression array"),
    ("max", "numbers|strings"),
    ("max_by", "array &expression"),
    ("merge", "object..."),
    ("min", "numbers|strings"),
    ("min_by", "array &expression"),
    ("not_null", "any..."),
    ("pad_left", "string number string?"),
    ("pad_right", "string number string?"),
    ("range", "number number? string?"),
    ("regex_count", "string string"),
    ("regex_match", "string string"),
    ("regex_match_all", "string string"),
    ("regex_replace", "string string string"),
    ("regex_test", "string string"),
    ("replace", "string string string number?"),
    ("reverse", "string|array"),
    ("sha256", "string"),
    ("sha512", "string"),
    ("sort", "numbers|strings"),
    ("sort_by", "array &expression"),
    ("split", "string string number?"),
    ("starts_with", "string string"),
    ("sum", "numbers"),
    ("to_array", "any"),
    ("to_number", "any"),
    ("to_object", "array"),
    ("to_string", "any"),
    ("trim", "string string?"),
    ("trim_left", "string string?"),
    ("trim_right", "string string?"),
    ("type", "any"),
    ("upper", "string"),
    ("uuid", "string string?"),
    ("values", "object"),
    ("zip", "array..."),
];

fn signature(name: &str) -> Raised<&'static str> {
    SIGNATURES.into_iter().find(|(known, _)| *known == name).map(|(_, signature)| signature).ok_or_else(|| {
        let hint = nearest(name, SIGNATURES.map(|(known, _)| known)).map(|near| format!("; did you mean {near}()?"));
        format!("there is no function {name}(){}", hint.unwrap_or_default())
    })
}

fn fits(value: &Value, kind: &str) -> bool {
    match kind.strip_suffix('s') {
        Some(item) => value.as_list().is_some_and(|items| items.iter().all(|value| value.kind() == item)),
        None => kind == "any" || kind == value.kind(),
    }
}

impl Search<'_> {
    pub(super) fn call(&mut self, name: &str, arguments: &[Node], value: &Value) -> Raised<Value> {
        let signature = signature(name)?;
        let required = signature.split(' ').filter(|parameter| !parameter.ends_with('?')).count();
        let too_many = arguments.len() > signature.split(' ').count() && !signature.ends_with("...");
        if arguments.len() < required || too_many {
            let parameters = signature.replace(' ', ", ");
            return Err(format!("{name}({parameters}) is given {} arguments", arguments.len()));
        }
        let mut values = Vec::with_capacity(arguments.len());
        let mut reference = None;
        // Of a repeated parameter, LetsFlow checks only the first argument.
        for (argument, parameter) in arguments.iter().zip(signature.split(' ').chain(std::iter::repeat("any"))) {
            if let (Node::Reference(inner), "&expression") = (argument, parameter) {
                reference = Some(&**inner);
                continue;
            }
            let given = self.visit(argument, value)?;
            let kinds = parameter.trim_end_matches(['?', '.']);
            if !kinds.split('|').any(|kind| fits(&given, kind)) {
                return Err(format!("{name}() expects {}, but got {}", kinds.replace('|', " or "), given.kind()));
            }
            self.work.add(if name == "length" { 0 } else { given.items().len() })?;
            values.push(given);
        }
        let result = match reference {
            Some(reference) => by_key(name, values[0].items(), self.keys(reference, values[0].items())?),
            None => apply(name, &values),
        }?;
        self.work.add(result.items().len() + result.as_str().map_or(0, str::len))?;
        Ok(result)
    }
}

fn apply(name: &str, arguments: &[Value]) -> Raised<Value> {
    let first = &arguments[0];
    let optional = |index: usize| arguments.get(index).cloned().unwrap_or_default();
    let numbers = || first.items().iter().filter_map(Value::as_f64);
    Ok(match name {
        "abs" => first.as_f64().map(f64::abs).map(number).into(),
        "ceil" => first.as_f64().map(f64::ceil).map(number).into(),
        "floor" => first.as_f64().map(f64::floor).map(number).into(),
        "sum" => number(numbers().sum()),
        "avg" | "max" | "min" if first.items().is_empty() => Value::Null,
        "avg" => number(numbers().sum::<f64>() / first.items().len() as f64),
        "max" => first.items().iter().min_by(|a, b| collate(b, a)).cloned().into(),
        "min" => first.items().iter().min_by(|a, b| collate(a, b)).cloned().into(),
        "contains" => match first.as_str() {
            Some(text) => arguments[1].as_str().map(|part| text.contains(part)).into(),
            None => first.items().iter().any(|item| identical(item, &arguments[1])).into(),
        },
        "from_items" | "to_object" => from_pairs(name, first.items())?.into(),
        "get" => {
            Some(first.at(&arguments[1].to_text()).clone()).filter(|v| !v.is_null()).unwrap_or_else(|| optional(2))
        }
        "if" => optional(if first.truthy() { 1 } else { 2 }),
        "items" => Value::list(first.members().into_iter().map(|(k, v)| Value::list([k.clone().into(), v.clone()]))),
        "keys" => Value::list(first.members().into_iter().map(|(key, _)| key.clone().into())),
        "values" => Value::list(first.members().into_iter().map(|(_, value)| value.clone())),
        "length" => Value::integer(match first {
            Value::Text(text) => text.chars().count(),
            Value::Map(entries) => entries.len(),
            list => list.items().len(),
        } as i64),
        "merge" => Value::map(arguments.iter().map(path::spread).fold(Vars::new(), |mut merged, next| {
            merged.merge(&next);
            merged
        })),
        "not_null" => arguments.iter().find(|value| !value.is_null()).cloned().into(),
        "range" => range(arguments)?,
        "reverse" => match first.as_str() {
            Some(text) => text.chars().rev().collect::<String>().into(),
            None => Value::list(first.items().iter().rev().cloned()),
        },
        "sort" => {
            // LetsFlow sorts numbers by their text too: 1, 10, 9.
            let mut items = first.items().to_vec();
            items.sort_by_cached_key(Js::to_text);
            items.into()
        }
        "to_array" => first.as_list().map_or_else(|| Value::list([first.clone()]), |_| first.clone()),
        "to_number" => first.as_f64().or_else(|| parse_number(first.as_str()?)).map(number).into(),
        "to_string" if first.as_str().is_some() => first.clone(),
        "to_string" => limits::weigh(first).map(|_| json::compact(first))?.into(),
        "json_serialize" => limits::weigh(first).map(|_| json::canonical(first))?.into(),
        "type" if matches!(first, Value::Date(_)) => return Err("type() has no name for a timestamp".into()),
        "type" => first.kind().into(),
        "zip" if arguments.iter().any(|list| list.as_list().is_none()) => return Err("zip() expects arrays".into()),
        "zip" => {
            let length = arguments.iter().map(|list| list.items().len()).min().unwrap_or(0);
            Value::list((0..length).map(|at| Value::list(arguments.iter().map(|list| list.items()[at].clone()))))
        }
        _ if name.starts_with("regex_") => patterns::apply(name, arguments)?,
        _ => strings::apply(name, arguments)?,
    })
}

fn by_key(name: &str, items: &[Value], keys: Vec<Value>) -> Raised<Value> {
    let allowed = |key: &&Value| match name {
        "map" => true,
        "group_by" => key.kind() == "string",
        _ => matches!(key.kind(), "string" | "number") && (name != "sort_by" || key.kind() == keys[0].kind()),
    };
    if let Some(odd) = keys.iter().find(|key| !allowed(key)) {
        return Err(format!("{name}() cannot use a key of type {} here", odd.kind()));
    }
    let mut keyed: Vec<(&Value, &Value)> = keys.iter().zip(items).collect();
    Ok(match name {
        "map" => keys.into(),
        "group_by" => keyed.into_iter().fold(Vars::new().into(), |mut groups: Value, (key, item)| {
            groups.at_mut(&key.to_text()).list_mut().push(item.clone());
            groups
        }),
        "sort_by" => {
            // LetsFlow's comparison never finds two texts equal, which turns their items round.
            if keys.first().is_some_and(|key| key.as_str().is_some()) {
                keyed.reverse();
            }
            keyed.sort_by(|(a, _), (b, _)| a.as_str().zip(b.as_str()).map_or_else(|| collate(a, b), |(a, b)| a.cmp(b)));
            Value::list(keyed.into_iter().map(|(_, item)| item.clone()))
        }
        // LetsFlow starts from a number, which only a numeric text can beat, and gives null for a winner such as 0.
        _ => {
            let (wins, worst) =
                if name == "max_by" { (Ordering::Greater, f64::NEG_INFINITY) } else { (Ordering::Less, f64::INFINITY) };
            let numeric = |key: &Value| key.as_f64().or_else(|| parse_number(key.as_str()?));
            let order = |a: &Value, b: &Value| match a.as_str().zip(b.as_str()) {
                Some((a, b)) => Some(a.cmp(b)),
                None => numeric(a)?.partial_cmp(&numeric(b)?),
            };
            let none = (&Value::Double(worst), &Value::Null);
            let best = keyed
                .into_iter()
                .fold(none, |best, next| if order(next.0, best.0) == Some(wins) { next } else { best });
            Some(best.1.clone()).filter(Js::truthy).into()
        }
    })
}

/// Numbers by size; texts as an English dictionary has them, with small letters before capitals.
fn collate(a: &Value, b: &Value) -> Ordering {
    let rank = |text: Name| {
        let letters: Vec<_> = text.to_lowercase().chars().map(|c| (c.is_alphabetic(), c.is_numeric(), c)).collect();
        (letters, text.chars().map(char::is_uppercase).collect::<Vec<_>>())
    };
    a.as_f64().zip(b.as_f64()).map_or_else(|| rank(a.to_text()).cmp(&rank(b.to_text())), |(a, b)| a.total_cmp(&b))
}

/// JavaScript's `===`, for which two equal objects are still two.
fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
        (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
        _ => a.same(b),
    }
}

fn from_pairs(name: &str, pairs: &[Value]) -> Raised<Vars> {
    let member = |pair: &Value| match (pair.items(), name) {
        ([Value::Text(key), value], _) => Ok((key.clone(), value.clone())),
        ([key, rest @ ..], "to_object") if key.as_list().is_none() => Ok((key.to_text(), rest.first().cloned().into())),
        _ => Err(format!("{name}() expects pairs of a string and a value")),
    };
    pairs.iter().filter(|pair| name != "to_object" || pair.as_list() != Some(&[])).map(member).collect()
}

fn range(arguments: &[Value]) -> Raised<Value> {
    let bound = |index: usize| arguments.get(index).and_then(Value::as_f64);
    let (start, end) = bound(0).zip(bound(1)).unwrap_or((0.0, bound(0).unwrap_or(0.0)));
    let prefix = arguments.get(2).and_then(Value::as_str);
    let length = (end - start) as usize;
    limits::size(length.saturating_mul(1 + prefix.map_or(0, str::len)))?;
    let numbers = (0..length).map(|offset| number(start + offset as f64));
    Ok(Value::list(numbers.map(|n| prefix.map_or(n.clone(), |prefix| format!("{prefix}{}", n.to_text()).into()))))
}
