//! The `date:` and `collection:` functions of Flowable's tables. `None` stands for an exception.

use super::stack::{is_big_integer, widened};
use runthrough_core::{Day, Period, Time, Value};
use runthrough_java::to_text;

const DAY_MILLIS: i64 = 86_400_000;

pub(crate) fn is_function(key: &str) -> bool {
    match key.split_once(':') {
        Some(("date", name)) => matches!(name, "toDate" | "addDate" | "subtractDate" | "now"),
        Some(("collection", name)) => quantifier(name).is_some(),
        _ => false,
    }
}

/// Whether all values or any must be in the collection, and whether the answer is turned round.
fn quantifier(name: &str) -> Option<(bool, bool)> {
    match name {
        "allOf" | "contains" => Some((true, false)),
        "notAllOf" | "notContainsAny" => Some((true, true)),
        "anyOf" | "containsAny" => Some((false, false)),
        "noneOf" | "notContains" => Some((false, true)),
        _ => None,
    }
}

pub(super) fn call(key: &str, args: &[Value], now: Time) -> Option<Value> {
    let midnight = |time: Time| Time(time.0 - time.0.rem_euclid(DAY_MILLIS));
    Some(match (key.split_once(':')?, args) {
        (("date", "now"), []) => midnight(now).into(),
        (("date", "toDate"), [value]) => date(value)?.into(),
        (("date", name @ ("addDate" | "subtractDate")), [start, amounts @ ..]) => {
            let sign = if name == "addDate" { 1 } else { -1 };
            let amounts: Vec<i32> = amounts
                .iter()
                .map(|amount| to_text(amount).parse::<i32>().ok()?.checked_mul(sign))
                .collect::<Option<_>>()?;
            let [years, months, days] = amounts[..] else { return None };
            let start = midnight(if start.is_null() { now } else { date(start)? });
            let steps = [(years.checked_mul(12)?, 0), (months, i64::from(days) * DAY_MILLIS)];
            steps.into_iter().try_fold(start, |time, (months, millis)| time.plus(Period { months, millis }))?.into()
        }
        (("collection", name), [collection, value]) => {
            let ((all, negated), (members, values)) = (quantifier(name)?, operands(collection, value)?);
            let mut found = values.iter().map(|value| members.contains(value));
            Value::Bool(negated != if all { found.all(|found| found) } else { found.any(|found| found) })
        }
        _ => return None,
    })
}

fn date(value: &Value) -> Option<Time> {
    match value.plain() {
        Value::Date(time) => Some(*time),
        Value::Text(text) => {
            let parts: Vec<i64> = text.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
            let [year, month, day] = parts[..] else { return None };
            Day::new(year, month, day)?.number().checked_mul(DAY_MILLIS).map(Time)
        }
        _ => None,
    }
}

/// The items between commas that stand outside quotes, without their quotes.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let items = text.split(move |letter| {
        quoted ^= letter == '"';
        letter == ',' && !quoted
    });
    items.map(|item| unquoted(item.trim()))
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// Both as lists. Text with commas is a list, and takes the Java class of the other side's first item.
fn operands(collection: &Value, value: &Value) -> Option<(Vec<Value>, Vec<Value>)> {
    if collection.is_null() || value.is_null() {
        return None;
    }
    let members = match (items(collection), listed(collection)) {
        (Some(members), _) => members,
        (_, Some(text)) => {
            let model = if let Value::List(values) = value { values.first() } else { Some(value) };
            split(text).map(|item| like(&item.into(), model)).collect::<Option<_>>()?
        }
        _ => vec![collection.clone()],
    };
    let values = match (items(value), listed(value)) {
        (Some(values), _) => values,
        (_, Some(text)) => split(text).map(|item| like(&item.into(), members.first())).collect::<Option<_>>()?,
        _ => vec![like(value, members.first())?],
    };
    Some((members, values))
}

fn items(value: &Value) -> Option<Vec<Value>> {
    let is_json = matches!(value, Value::Json(_));
    let item = |item: &Value| item.as_i64().filter(|_| is_json).map_or_else(|| item.clone(), Value::Long);
    Some(value.plain().as_list()?.iter().map(item).collect())
}

fn listed(value: &Value) -> Option<&str> {
    let text = value.as_str().filter(|text| text.contains(','))?;
    Some(text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text))
}

/// The value in the class of `model`; a number that does not parse is null.
fn like(value: &Value, model: Option<&Value>) -> Option<Value> {
    let value = value.as_str().map_or_else(|| value.clone(), |text| unquoted(text).into());
    let text = to_text(&value);
    Some(match model {
        Some(Value::Null) => return None,
        _ if value.as_str() == Some("") => Value::Null,
        Some(Value::Date(_)) => date(&value)?.into(),
        Some(Value::Int(_)) => text.parse::<i32>().ok().into(),
        Some(Value::Long(_)) => text.parse::<i64>().ok().into(),
        Some(Value::Double(_)) => text.parse::<f64>().ok().into(),
        Some(Value::Bool(_)) => text.eq_ignore_ascii_case("true").into(),
        Some(model) if is_big_integer(model) => text.parse::<i64>().map_or(Value::Null, |whole| widened(whole.into())),
        _ => value,
    })
}
