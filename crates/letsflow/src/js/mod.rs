//! Values as JavaScript sees them, since LetsFlow's behaviour rests on that.
//!
//! `undefined` is a missing member, or `None`.

pub mod json;
pub mod path;
pub mod regex;

use runthrough_core::{Name, Value, Vars};
use std::sync::Arc;

static NULL: Value = Value::Null;

pub trait Js {
    fn get(&self, key: &str) -> Option<&Value>;
    /// The member, or null.
    fn at(&self, key: &str) -> &Value;
    fn has(&self, key: &str) -> bool;
    /// A list's items; none for any other value.
    fn items(&self) -> &[Value];
    /// A list's items, or the value as the only item; none for null.
    fn one_or_many(&self) -> &[Value];
    /// An object's members in JavaScript's order: whole numbers ascending, then the rest as written.
    fn members(&self) -> Vec<(&Name, &Value)>;
    /// Any other value is replaced by an empty object first.
    fn object_mut(&mut self) -> &mut Vars;
    /// Any other value is replaced by an empty list first.
    fn list_mut(&mut self) -> &mut Vec<Value>;
    /// The member, which is added as null if it is missing.
    fn at_mut(&mut self, key: &str) -> &mut Value;
    fn truthy(&self) -> bool;
    /// Deep equality, in which all numbers are doubles.
    fn same(&self, other: &Value) -> bool;
    /// `String(value)`.
    fn to_text(&self) -> Name;
    /// The name of the JSON type.
    fn kind(&self) -> &'static str;
}

impl Js for Value {
    fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    fn at(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }

    fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn items(&self) -> &[Value] {
        self.as_list().unwrap_or_default()
    }

    fn one_or_many(&self) -> &[Value] {
        match self {
            Value::Null => &[],
            Value::List(items) => items,
            one => std::slice::from_ref(one),
        }
    }

    fn members(&self) -> Vec<(&Name, &Value)> {
        let mut members: Vec<_> = self.as_map().into_iter().flat_map(Vars::iter).collect();
        members.sort_by_key(|(key, _)| index(key).unwrap_or(usize::MAX));
        members
    }

    fn object_mut(&mut self) -> &mut Vars {
        match self {
            Value::Map(entries) => Arc::make_mut(entries),
            other => {
                *other = Vars::new().into();
                other.object_mut()
            }
        }
    }

    fn list_mut(&mut self) -> &mut Vec<Value> {
        match self {
            Value::List(items) => Arc::make_mut(items),
            other => {
                *other = Vec::new().into();
                other.list_mut()
            }
        }
    }

    fn at_mut(&mut self, key: &str) -> &mut Value {
        let entries = self.object_mut();
        if !entries.contains(key) {
            entries.insert(key.into(), Value::Null);
        }
        entries.get_mut(key).expect("the member was just added")
    }

    fn truthy(&self) -> bool {
        match self {
            Value::Null => false,
            Value::Bool(truth) => *truth,
            Value::Text(text) => !text.is_empty(),
            other => other.as_f64().is_none_or(|number| number != 0.0 && !number.is_nan()),
        }
    }

    fn same(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b)),
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| a.same(b)))
            }
            _ => self.as_f64().zip(other.as_f64()).map_or_else(|| self == other, |(a, b)| a == b),
        }
    }

    fn to_text(&self) -> Name {
        match self {
            Value::Text(text) => text.clone(),
            Value::List(items) => {
                let texts = items.iter().map(|item| if item.is_null() { Name::default() } else { item.to_text() });
                texts.collect::<Vec<_>>().join(",").into()
            }
            Value::Map(_) => "[object Object]".into(),
            Value::Date(time) => {
                let format = "%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)";
                time.civil().map_or("Invalid Date".into(), |civil| civil.strftime(format).to_string().into())
            }
            other => other.as_f64().map_or_else(|| other.to_string(), number_text).into(),
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Text(_) => "string",
            Value::List(_) => "array",
            Value::Int(_) | Value::Long(_) | Value::Double(_) | Value::Decimal(_) => "number",
            _ => "object",
        }
    }
}

pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    Value::map(members.into_iter().collect())
}

/// The position that a key spells, if it is a whole number without leading zeros.
pub fn index(key: &str) -> Option<usize> {
    let plain = key.starts_with(|c: char| c.is_ascii_digit()) && (key == "0" || !key.starts_with('0'));
    plain.then(|| key.parse::<u32>().ok()).flatten().map(|index| index as usize)
}

/// A whole number becomes an integer, so that it prints as one outside this crate too.
pub fn number(number: f64) -> Value {
    const EXACT: f64 = (1u64 << 53) as f64;
    if number.fract() == 0.0 && number.abs() <= EXACT { Value::integer(number as i64) } else { Value::Double(number) }
}

fn number_text(number: f64) -> String {
    if number.is_infinite() {
        return if number < 0.0 { "-Infinity" } else { "Infinity" }.into();
    }
    if number == 0.0 || number.is_nan() || (1e-6..1e21).contains(&number.abs()) {
        return (number + 0.0).to_string();
    }
    let text = format!("{number:e}");
    if text.contains("e-") { text } else { text.replace('e', "e+") }
}

/// `Number(text)`, with `None` for NaN.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if text.len() > 2 && text.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(prefix)) {
            let digit = |sum: f64, c: char| Some(sum * f64::from(radix) + f64::from(c.to_digit(radix)?));
            return text[2..].chars().try_fold(0.0, digit);
        }
    }
    match text.trim_start_matches(['+', '-']) {
        _ if text.is_empty() => Some(0.0),
        // Rust would also read "inf" and "nan".
        digits if digits == "Infinity" || !digits.starts_with(char::is_alphabetic) => text.parse().ok(),
        _ => None,
    }
}

/// A suite's value with only the types that JSON has.
pub fn plain(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(plain)),
        Value::Map(entries) => Value::map(entries.iter().map(|(key, item)| (key.clone(), plain(item))).collect()),
        other => other.as_f64().map_or_else(|| Value::from(&serde_json::Value::from(other)), number),
    }
}
