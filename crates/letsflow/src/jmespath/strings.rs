//! The functions that work on text.

use crate::js::{Js, json};
use crate::{Raised, limits};
use runthrough_core::Value;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

/// The arguments have the types of the function's signature.
pub fn apply(name: &str, arguments: &[Value]) -> Raised<Value> {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str).unwrap_or_default();
    let count = |index: usize| arguments.get(index).map(|value| natural(name, value)).transpose();
    let subject = text(0);
    let trimmed = |c: char| if text(1).is_empty() { c.is_whitespace() || c == '\u{feff}' } else { text(1).contains(c) };
    Ok(match name {
        "starts_with" => subject.starts_with(text(1)).into(),
        "ends_with" => subject.ends_with(text(1)).into(),
        "lower" => subject.to_lowercase().into(),
        "upper" => subject.to_uppercase().into(),
        "trim" => subject.trim_matches(trimmed).into(),
        "trim_left" => subject.trim_start_matches(trimmed).into(),
        "trim_right" => subject.trim_end_matches(trimmed).into(),
        "find_first" | "find_last" => find(name, subject, text(1), &arguments[2..])?.map(Value::integer).into(),
        "join" => {
            let parts = arguments[1].items();
            limits::size(limits::weigh(&arguments[1])?.saturating_add(subject.len().saturating_mul(parts.len())))?;
            parts.iter().map(Js::to_text).collect::<Vec<_>>().join(subject).into()
        }
        "pad_left" | "pad_right" => pad(name, subject, count(1)?.unwrap_or(0), text(2))?.into(),
        "replace" => replace(subject, text(1), text(2), count(3)?)?.into(),
        "split" => Value::list(split(subject, text(1), count(2)?).into_iter().map(Value::from)),
        "json_parse" => json::parse(subject)?,
        "sha256" => json::hex(&Sha256::digest(subject)).into(),
        "sha512" => json::hex(&Sha512::digest(subject)).into(),
        "uuid" => {
            let space = arguments.get(1).map_or(Ok(Uuid::nil()), |_| Uuid::try_parse(text(1)));
            let space = space.map_err(|_| format!("the namespace `{}` is not a UUID", text(1)))?;
            Uuid::new_v5(&space, subject.as_bytes()).to_string().into()
        }
        _ => unreachable!("{name} has a signature but no body"),
    })
}

fn natural(name: &str, value: &Value) -> Raised<usize> {
    let natural = value.as_i64().and_then(|number| usize::try_from(number).ok());
    natural.ok_or_else(|| format!("{name}() expects a whole number from 0, but got {value}"))
}

/// Positions count UTF-16 units, and an end of 0 is no end.
fn find(name: &str, subject: &str, part: &str, bounds: &[Value]) -> Raised<Option<i64>> {
    if subject.is_empty() || part.is_empty() {
        return Ok(None);
    }
    let bound = |index: usize| bounds.get(index).map_or(Some(0), Value::as_i64).ok_or("a position must be whole");
    let units: Vec<u16> = subject.encode_utf16().collect();
    let length = units.len() as i64;
    let start = bound(0)?.clamp(0, length);
    let end = bound(1).map(|end| if end <= 0 { length + end } else { end })?.clamp(start, length);
    let within = String::from_utf16_lossy(&units[start as usize..end as usize]);
    let found = if name == "find_first" { within.find(part) } else { within.rfind(part) };
    Ok(found.map(|at| start + within[..at].encode_utf16().count() as i64))
}

fn pad(name: &str, subject: &str, width: usize, filler: &str) -> Raised<String> {
    if filler.encode_utf16().count() > 1 {
        return Err(format!("{name}() pads with a single character"));
    }
    limits::size(width)?;
    // LetsFlow leaves an empty text empty.
    let missing = if subject.is_empty() { 0 } else { width.saturating_sub(subject.encode_utf16().count()) };
    let padding = if filler.is_empty() { " " } else { filler }.repeat(missing);
    Ok(if name == "pad_left" { padding + subject } else { format!("{subject}{padding}") })
}

fn replace(subject: &str, old: &str, new: &str, count: Option<usize>) -> Raised<String> {
    let Some(count) = count else {
        let parts = split(subject, old, None);
        limits::size(parts.len().saturating_mul(new.len()))?;
        return Ok(parts.join(new));
    };
    // Each round starts from the beginning again, so it may find what the one before put in.
    let mut text = subject.to_owned();
    limits::size(new.len().saturating_mul(old.len()))?;
    let new = new.split("$$").map(|part| part.replace("$&", old)).collect::<Vec<_>>().join("$");
    let mut work = limits::Work::default();
    for _ in 0..count {
        let Some(at) = text.find(old) else { break };
        work.add(1 + at + new.len())?;
        text.replace_range(at..at + old.len(), &new);
    }
    Ok(text)
}

fn split(subject: &str, separator: &str, count: Option<usize>) -> Vec<String> {
    let mut parts: Vec<String> = match separator {
        "" => subject.chars().map(String::from).collect(),
        _ => subject.split(separator).map(String::from).collect(),
    };
    // With a count, the rest is always a part, even if nothing is left for it.
    if let Some(count) = count.filter(|_| !parts.is_empty()) {
        let rest = parts.split_off(count.min(parts.len())).join(separator);
        parts.push(rest);
    }
    parts
}
