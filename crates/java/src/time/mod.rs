//! Dates and times: `java.time`, Joda-Time, and the older `Date` and `Calendar`. The default zone
//! is the virtual clock's, UTC.

mod amount;
mod calendar;
mod construct;
mod format;
mod formatter;
pub mod legacy;
mod methods;
mod moment;
mod parse;
mod zone;

pub(crate) use amount::call_unit;
pub use formatter::Formatter;
pub use moment::{Kind, Moment};

use crate::class::simple_name;
use crate::lang::Constant;
use crate::{Call, Raise, Res, Val};
use zone::Zone;

fn invalid(cause: impl std::fmt::Display) -> Raise {
    Raise::new("java.time.DateTimeException", format!("Invalid date or time: {cause}"))
}

/// Java reckons with years that our calendar does not have.
fn out_of_range<E>(_: E) -> Raise {
    Raise::unsupported("a date outside the years -9999 to 9999")
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    match simple_name(class) {
        simple @ ("DayOfWeek" | "Month" | "ChronoUnit") => Constant::call_static(simple, call),
        simple @ ("Duration" | "Period") => amount::call_static(simple, call),
        "ZoneId" | "ZoneOffset" | "DateTimeZone" => zone::call_static(call),
        "DateTimeFormatter" | "DateTimeFormat" => formatter::call_static(call),
        "TemporalAdjusters" => methods::adjuster(call),
        _ => construct::call_static(Kind::of_class(class).ok_or(Raise::NoMethod)?, call),
    }
}

pub(crate) fn constant(class: &str, name: &str) -> Option<Val> {
    match (class, name) {
        ("ZoneOffset" | "DateTimeZone", "UTC") => Some(Val::native(Zone::named("Z")?)),
        ("Duration", "ZERO") => Some(Val::native(amount::Duration::default())),
        ("Instant", "EPOCH") => Moment::at_millis(Kind::Instant, 0).ok().map(Val::native),
        ("LocalTime", "MIDNIGHT" | "MIN" | "NOON" | "MAX") => {
            let time = if name == "MAX" {
                jiff::civil::Time::MAX
            } else {
                jiff::civil::time(if name == "NOON" { 12 } else { 0 }, 0, 0, 0)
            };
            Moment::civil(Kind::Time, jiff::civil::DateTime::ZERO.date().to_datetime(time), Zone::utc())
                .ok()
                .map(Val::native)
        }
        ("DateTimeFormatter", _) => formatter::constant(name),
        ("Calendar" | "GregorianCalendar", _) => calendar::constant(name),
        _ => None,
    }
}
