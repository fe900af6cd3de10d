//! JSON text exactly as JavaScript writes it, because hashes and ids are made from it.

use super::{Js, plain};
use crate::Raised;
use runthrough_core::Value;
use std::fmt::Write;

pub fn parse(text: &str) -> Raised<Value> {
    let json: serde_json::Value = serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"))?;
    Ok(plain(&Value::from(&json)))
}

/// `JSON.stringify`.
pub fn compact(value: &Value) -> String {
    let mut text = String::new();
    write(value, false, &mut text);
    text
}

/// With the keys of every object sorted.
pub fn canonical(value: &Value) -> String {
    let mut text = String::new();
    write(value, true, &mut text);
    text
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

fn write(value: &Value, sorted: bool, out: &mut String) {
    match value {
        Value::Text(text) => quote(text, out),
        Value::Date(time) => _ = write!(out, "\"{:.3}\"", time.timestamp().unwrap_or_default()),
        Value::Double(number) if !number.is_finite() => out.push_str("null"),
        Value::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, sorted, out);
            }
            out.push(']');
        }
        Value::Map(_) => {
            let mut members = value.members();
            if sorted {
                members.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
            }
            out.push('{');
            for (index, (key, item)) in members.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                quote(key, out);
                out.push(':');
                write(item, sorted, out);
            }
            out.push('}');
        }
        scalar => out.push_str(&scalar.to_text()),
    }
}

fn quote(text: &str, out: &mut String) {
    out.push_str(&serde_json::to_string(text).expect("any text is JSON"));
}
