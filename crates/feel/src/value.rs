//! How FEEL sees the shared value type, and what it hands back.

use crate::{Flavour, Number};
use runthrough_core::{Temporal, Value, Zone};
use std::borrow::Cow;
use std::sync::Arc;

impl Flavour {
    /// A temporal value; Camunda takes Java's `Date` for a local date and time.
    pub(crate) fn temporal(self, value: &Value) -> Option<Cow<'_, Temporal>> {
        match value {
            Value::Temporal(temporal) => Some(Cow::Borrowed(temporal)),
            Value::Date(time) => {
                Temporal::of(*time, if self.is_camunda() { &Zone::Local } else { &Zone::UTC }).map(Cow::Owned)
            }
            _ => None,
        }
    }
}

pub(crate) fn temporal(temporal: Temporal) -> Value {
    Value::Temporal(Arc::new(temporal))
}

/// A result with the number types that the flavour's engine gives its caller.
pub fn export(value: Value, flavour: Flavour) -> Value {
    exported(&value, flavour).unwrap_or(value)
}

/// `None` where nothing changes, so that a large list is passed on as it is.
fn exported(value: &Value, flavour: Flavour) -> Option<Value> {
    let whole = |number: i64| if flavour == Flavour::Camunda7 { Value::Long(number) } else { Value::integer(number) };
    let changed = match value {
        Value::Int(_) | Value::Long(_) => whole(value.as_i64()?),
        Value::Double(number) if !number.is_finite() => Value::Null,
        Value::Double(number) if number.fract() != 0.0 => return None,
        Value::Double(_) | Value::Decimal(_) => {
            let number = Number::of(value)?;
            match number.to_i64() {
                Some(number) => whole(number),
                None if flavour.is_camunda() => Value::Double(number.to_f64()),
                None => number.trimmed().into(),
            }
        }
        Value::Date(_) if flavour == Flavour::Camunda7 => temporal(flavour.temporal(value)?.into_owned()),
        Value::Json(content) => return Some(export((**content).clone(), flavour)),
        Value::List(items) => {
            let (first, changed) =
                items.iter().enumerate().find_map(|(at, item)| Some((at, exported(item, flavour)?)))?;
            let rest = items[first + 1..].iter().map(|item| export(item.clone(), flavour));
            return Some(Value::list(items[..first].iter().cloned().chain([changed]).chain(rest)));
        }
        Value::Map(entries) => {
            let mut copy = None;
            for (name, changed) in entries.iter().filter_map(|(name, item)| Some((name, exported(item, flavour)?))) {
                copy.get_or_insert_with(|| (**entries).clone()).insert(name.clone(), changed);
            }
            return copy.map(Value::map);
        }
        _ => return None,
    };
    (std::mem::discriminant(&changed) != std::mem::discriminant(value) || matches!(changed, Value::Decimal(_)))
        .then_some(changed)
}

/// The value as FEEL would spell it, cut short for a message.
pub fn literal(value: &Value) -> String {
    const LONGEST: usize = 120;
    let mut text = String::new();
    write(value, Flavour::Standard, LONGEST, &mut text);
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    text
}

/// Appends what `string()` gives for a part of a list or context, and stops soon after `limit` bytes.
pub(crate) fn write(value: &Value, flavour: Flavour, limit: usize, text: &mut String) {
    match value.plain() {
        Value::Text(content) => text.extend(["\"", content, "\""]),
        Value::List(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                if text.len() > limit {
                    break;
                }
                text.push_str(if index == 0 { "" } else { ", " });
                write(item, flavour, limit, text);
            }
            text.push(']');
        }
        Value::Map(entries) => {
            text.push('{');
            for (index, (name, item)) in entries.iter().enumerate() {
                if text.len() > limit {
                    break;
                }
                text.extend([if index == 0 { "" } else { ", " }, name, if flavour.is_camunda() { ":" } else { ": " }]);
                write(item, flavour, limit, text);
            }
            text.push('}');
        }
        other => text.push_str(&match (Number::of(other), flavour.temporal(other).as_deref()) {
            (Some(number), _) if flavour.is_camunda() => number.java_text(),
            (Some(number), _) => number.trimmed().to_string(),
            (_, Some(Temporal::Months(0))) if flavour.is_camunda() => "P0Y".to_owned(),
            (_, Some(Temporal::Duration(nanos))) if flavour.is_camunda() => match nanos - nanos % 1_000_000_000 {
                0 => "P0D".to_owned(),
                whole => Temporal::Duration(whole).to_string(),
            },
            (_, Some(temporal)) => temporal.to_string(),
            _ => other.to_string(),
        }),
    }
}
