//! Dotted paths into values, as update instructions and test steps spell them.

use super::{Js, index, number, parse_number};
use crate::{Raised, limits};
use runthrough_core::{Name, Value, Vars};

/// `value[key]`, which for lists and texts includes positions and `length`.
pub fn property(value: &Value, key: &str) -> Option<Value> {
    match value {
        Value::List(items) if key == "length" => Some(number(items.len() as f64)),
        Value::List(items) => items.get(index(key)?).cloned(),
        Value::Text(text) if key == "length" => Some(number(text.encode_utf16().count() as f64)),
        Value::Text(text) => text.chars().nth(index(key)?).map(|c| c.to_string().into()),
        other => other.get(key).cloned(),
    }
}

/// What the path leads to. A key may itself hold dots, with or without a backslash before them.
pub fn get(root: &Value, path: &str) -> Option<Value> {
    let segments = segments(path);
    let mut rest = segments.iter();
    let mut value = root
        .get(path)
        .map_or(root, |whole| {
            rest = [].iter();
            whole
        })
        .clone();
    while let Some(first) = rest.next() {
        if !matches!(value, Value::List(_) | Value::Map(_)) {
            return None;
        }
        let mut key = first.clone();
        value = loop {
            match property(&value, &key) {
                Some(found) => break found,
                None => key = format!("{key}.{}", rest.next()?),
            }
        };
    }
    Some(value)
}

/// Stores a value, and puts objects and lists where the path needs them.
pub fn set(root: &mut Value, path: &str, value: Value) -> Raised<()> {
    // LetsFlow's library for this takes a path with a slash for a single key.
    let segments = if path.contains('/') { vec![path.to_owned()] } else { segments(path) };
    limits::depth(segments.len(), "the path")?;
    let mut place = root;
    for key in &segments {
        if ["__proto__", "constructor", "prototype"].contains(&key.as_str()) {
            return Err(format!("Cannot set unsafe key: \"{key}\""));
        }
        let position = parse_number(key).filter(|number| number.fract() == 0.0 && !key.trim().is_empty());
        place = match position {
            Some(position) if position >= 0.0 => {
                let position = position as usize;
                limits::size(position)?;
                let items = place.list_mut();
                items.resize(items.len().max(position + 1), Value::Null);
                &mut items[position]
            }
            // JavaScript hangs such a key on the list, where nothing that reads JSON sees it.
            _ if position.is_some() || place.as_list().is_some() => {
                place.list_mut();
                return Ok(());
            }
            _ => place.at_mut(key),
        };
    }
    *place = value;
    Ok(())
}

/// `{...value}`: a list gives its items by position and a text its characters; other scalars give nothing.
pub fn spread(value: &Value) -> Vars {
    match value {
        Value::Map(entries) => Vars::clone(entries),
        Value::Text(text) => spread(&Value::list(text.chars().map(|c| c.to_string().into()))),
        other => (0..).map(|at: usize| Name::from(at.to_string())).zip(other.items().iter().cloned()).collect(),
    }
}

fn segments(path: &str) -> Vec<String> {
    let mut segments = Vec::new();
    let mut segment = String::new();
    let mut chars = path.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => segment.extend(chars.next()),
            '.' => segments.push(std::mem::take(&mut segment)),
            c => segment.push(c),
        }
    }
    if !segment.is_empty() || segments.is_empty() {
        segments.push(segment);
    }
    segments
}
