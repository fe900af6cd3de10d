//! What `value.name` gives.

use crate::compare::time_offset;
use crate::range::Range;
use crate::value::temporal;
use crate::{Flavour, Number};
use runthrough_core::{Day, SECOND_NANOS, Temporal, Value, Zone};

/// `None` if a value of this kind has no such property. Lists are the caller's business.
pub(crate) fn property(value: &Value, name: &str, flavour: Flavour) -> Option<Value> {
    if let Value::Map(entries) = value {
        return entries.get(name).map(|entry| entry.plain().clone());
    }
    if let Some(range) = value.as_object::<Range>() {
        return match name {
            "start" => Some(range.start.clone()),
            "end" => Some(range.end.clone()),
            "start included" => Some(range.start_included.into()),
            "end included" => Some(range.end_included.into()),
            _ => None,
        };
    }
    match (&*flavour.temporal(value)?, name) {
        (Temporal::Date(day), _) => of_day(*day, name),
        (Temporal::Time(time, zone), _) => of_time(*time, zone, time_offset(zone), name, flavour),
        (Temporal::DateTime(day, time, zone), _) => of_day(*day, name)
            .or_else(|| of_time(*time, zone, zone.offset_on(*day, *time).map(i64::from), name, flavour)),
        (Temporal::Months(months), "years") => Some((months / 12).into()),
        (Temporal::Months(months), "months") => Some((months % 12).into()),
        (Temporal::Duration(nanos), _) => {
            let whole = nanos / i128::from(SECOND_NANOS);
            let count = match name {
                "days" => whole / 86_400,
                "hours" => whole / 3600 % 24,
                "minutes" => whole / 60 % 60,
                "seconds" => return seconds(*nanos, flavour),
                _ => return None,
            };
            Number::scaled(count, 0).map(Value::from)
        }
        _ => None,
    }
}

fn seconds(nanos: i128, flavour: Flavour) -> Option<Value> {
    let nanos = nanos % i128::from(60 * SECOND_NANOS);
    let dropped = if flavour.is_camunda() { nanos % i128::from(SECOND_NANOS) } else { 0 };
    Some(Number::scaled(nanos - dropped, -9)?.trimmed().into())
}

fn of_day(day: Day, name: &str) -> Option<Value> {
    Some(Value::Int(match name {
        "year" => day.year,
        "month" => day.month.into(),
        "day" => day.day.into(),
        "weekday" => day.twin().weekday().to_monday_one_offset().into(),
        _ => return None,
    }))
}

fn of_time(time: i64, zone: &Zone, offset: Option<i64>, name: &str, flavour: Flavour) -> Option<Value> {
    Some(match (name, zone) {
        ("hour", _) => (time / SECOND_NANOS / 3600).into(),
        ("minute", _) => (time / SECOND_NANOS / 60 % 60).into(),
        ("second", _) => seconds(time.into(), flavour)?,
        ("time offset", _) => offset.map(|offset| temporal(Temporal::Duration((offset * SECOND_NANOS).into()))).into(),
        ("timezone", Zone::Named(zone)) => zone.clone().into(),
        ("timezone", _) => Value::Null,
        _ => return None,
    })
}
