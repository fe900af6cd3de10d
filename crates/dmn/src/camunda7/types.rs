//! Camunda 7's typed columns, which convert a value or fail. Types that it does not know change nothing.

use crate::cell::Cell;
use crate::explain::quoted;
use crate::model::Declared;
use runthrough_core::{Day, Temporal, Time, Value};
use runthrough_feel::{Flavour, export};
use runthrough_java::coerce::parse_double;
use runthrough_java::{Thrown, to_text};

#[inline]
pub(crate) fn typed(value: Value, cell: &Cell, declared: &Declared) -> Result<Value, Thrown> {
    transform(value, &declared.text)
        .map_err(|message| Thrown::Exception(format!("{message}, from {} on line {}", quoted(cell), cell.line)))
}

/// `wanted` is in lower case.
#[inline]
pub(super) fn transform(value: Value, wanted: &str) -> Result<Value, String> {
    match (&value, wanted) {
        (Value::Null, _)
        | (Value::Text(_), "string")
        | (Value::Int(_), "integer")
        | (Value::Long(_), "long")
        | (Value::Double(_), "double")
        | (Value::Bool(_), "boolean")
        | (Value::Date(_), "date") => Ok(value),
        (Value::Int(number), "double") => Ok(Value::Double((*number).into())),
        (Value::Int(number), "long") => Ok(Value::Long((*number).into())),
        (_, "string" | "integer" | "long" | "double" | "boolean" | "date") => convert(&value, wanted)
            .ok_or_else(|| format!("DMN-01005 Invalid value '{}' for clause with type '{wanted}'", to_text(&value))),
        _ => Ok(value),
    }
}

fn convert(value: &Value, wanted: &str) -> Option<Value> {
    let whole = || match value.plain() {
        Value::Text(text) => text.parse().ok(),
        number => number.as_i64().or_else(|| export(number.clone(), Flavour::Camunda7).as_i64()),
    };
    Some(match (wanted, value.plain()) {
        ("string", Value::Temporal(temporal)) => java_text(temporal).into(),
        ("string", _) => to_text(value).into(),
        ("integer", _) => Value::Int(whole()?.try_into().ok()?),
        ("long", _) => Value::Long(whole()?),
        ("double", Value::Text(text)) => parse_double(text)?.into(),
        ("double", number) => number.as_f64()?.into(),
        ("boolean", Value::Text(text)) => text.to_ascii_lowercase().parse::<bool>().ok()?.into(),
        ("boolean", truth) => truth.as_bool()?.into(),
        ("date", Value::Text(text)) => parse_date(text)?.into(),
        ("date", Value::Date(time)) => (*time).into(),
        ("date", Value::Temporal(temporal)) if matches!(**temporal, Temporal::DateTime(..)) => {
            temporal.instant()?.into()
        }
        _ => return None,
    })
}

/// Java leaves out seconds that are zero, and counts a duration in hours.
fn java_text(temporal: &Temporal) -> String {
    let text = temporal.to_string();
    match temporal {
        Temporal::Time(time, _) | Temporal::DateTime(_, time, _) if time % 60_000_000_000 == 0 => {
            let seconds = text.find(':').unwrap_or(0) + 3;
            format!("{}{}", &text[..seconds], &text[seconds + 3..])
        }
        Temporal::Duration(nanos) if *nanos >= 3_600_000_000_000 => {
            let (hours, rest) = (nanos / 3_600_000_000_000, nanos % 3_600_000_000_000);
            format!(
                "PT{hours}H{}",
                if rest == 0 { String::new() } else { Temporal::Duration(rest).to_string().split_off(2) }
            )
        }
        _ => text,
    }
}

/// A lenient `SimpleDateFormat` of `yyyy-MM-dd'T'HH:mm:ss`: fields overflow into the next, and what
/// follows the seconds, even an offset, is ignored.
fn parse_date(mut text: &str) -> Option<Time> {
    let mut fields = [0i64; 6];
    for (field, separator) in fields.iter_mut().zip(["-", "-", "T", ":", ":", ""]) {
        text = text.trim_start_matches(' ');
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        (*field, text) = (digits.parse::<i32>().ok()?.into(), rest.strip_prefix(separator)?);
    }
    let [year, month, day, hour, minute, second] = fields;
    let days = Day::new(year, 1, 1)?.plus_months(month - 1)?.number() + day - 1;
    (((days * 24 + hour) * 60 + minute) * 60 + second).checked_mul(1000).map(Time)
}
