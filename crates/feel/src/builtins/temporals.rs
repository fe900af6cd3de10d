//! Functions that make and read dates, times and durations.

use super::{Arguments, Builtin, Outcome, builtin, exception, require, valid};
use crate::arithmetic::shift;
use crate::value::temporal;
use crate::{Flavour, Number};
use runthrough_core::Temporal::{self, Date, DateTime, Duration, Months, Time};
use runthrough_core::{Day, SECOND_NANOS, Value, Zone};

pub(super) static ALL: &[Builtin] = &[
    builtin("date", "from|year,month,day", |_, a| date(a)),
    builtin("time", "from|hour,minute,second|hour,minute,second,offset", |_, a| time(a)),
    builtin("date and time", "from|date,time|date,timezone", |_, a| date_and_time(a)),
    builtin("duration", "from", |_, a| valid(temporal_literal("duration", a.text(0)?, a.flavour))),
    builtin("years and months duration", "from,to", |_, a| {
        let (from, to) = (day(a, 0)?, day(a, 1)?);
        let months = (i64::from(to.year) - i64::from(from.year)) * 12 + i64::from(to.month - from.month);
        let unfinished = months.signum() == i64::from((from.day - to.day).signum());
        Ok(temporal(Months(if unfinished { months - months.signum() } else { months })))
    }),
    builtin("now", "", |m, _| valid(Temporal::of(m.context.now(), &Zone::UTC)).map(temporal)),
    builtin("today", "", |m, _| {
        valid(Day::from_number(m.context.now().0.div_euclid(86_400_000))).map(|day| temporal(Date(day)))
    }),
    builtin("day of year", "date", |_, a| Ok(Value::Int(day(a, 0)?.twin().day_of_year().into()))),
    builtin("day of week", "date", |_, a| Ok(day(a, 0)?.twin().strftime("%A").to_string().into())),
    builtin("month of year", "date", |_, a| Ok(day(a, 0)?.twin().strftime("%B").to_string().into())),
    builtin("week of year", "date", |_, a| Ok(Value::Int(day(a, 0)?.twin().iso_week_date().week().into()))),
    builtin("last day of month", "date", |_, a| {
        day(a, 0).map(|day| temporal(Date(Day { day: day.twin().days_in_month(), ..day })))
    }),
];

/// What this constructor, or `@`, makes of a text.
pub(crate) fn temporal_literal(function: &str, text: &str, flavour: Flavour) -> Option<Value> {
    if !matches!(function, "@" | "date" | "time" | "date and time" | "duration") {
        return None;
    }
    let text = text.strip_prefix('T').filter(|_| function == "time").unwrap_or(text);

    if text.ends_with(']') && flavour != Flavour::Camunda8 || text.contains("T24:") && flavour.is_camunda() {
        return None;
    }
    let parsed = text.parse().ok().or_else(|| as_java_reads(text).filter(|_| flavour.is_camunda()));
    Some(temporal(match (function, parsed?) {
        ("date and time", Date(day)) => DateTime(day, 0, Zone::Local),
        ("@", any)
        | ("date", any @ Date(_))
        | ("time", any @ Time(..))
        | ("date and time", any @ DateTime(..))
        | ("duration", any @ (Months(_) | Duration(_))) => any,
        _ => return None,
    }))
}

/// Camunda leaves the reading to Java, which needs no seconds, and allows a sign on each part of a duration.
fn as_java_reads(text: &str) -> Option<Temporal> {
    let upper = text.to_ascii_uppercase();
    let (sign, unsigned) = upper.strip_prefix('-').map_or(("", upper.as_str()), |rest| ("-", rest));
    let Some(parts) = unsigned.strip_prefix('P') else {
        let (minutes, rest) = text.split_at_checked(text.find(':')? + 3)?;
        return format!("{minutes}:00{rest}")
            .parse()
            .ok()
            .filter(|parsed| rest.is_empty() || matches!(parsed, DateTime(..)));
    };
    let (days, time) = parts.split_once('T').unwrap_or((parts, ""));
    let each = days.split_inclusive(['Y', 'M', 'D']).map(|part| ("P", part));
    let each = each.chain(time.split_inclusive(['H', 'M', 'S']).map(|part| ("PT", part)));
    let mut each = each.map(|(prefix, part)| {
        let negative = part.starts_with('-') == sign.is_empty();
        format!("{}{prefix}{}", if negative { "-" } else { "" }, part.strip_prefix('-').unwrap_or(part)).parse().ok()
    });
    let first = each.next()??;
    each.try_fold(first, |sum, part| shift(&sum, &part?))
}

fn day(a: Arguments<'_>, index: usize) -> Outcome<Day> {
    match a.temporal(index)? {
        Date(day) | DateTime(day, ..) => Ok(day),
        _ => valid(None),
    }
}

fn date(a: Arguments<'_>) -> Outcome {
    let day = match a.text(0) {
        _ if a.len() == 3 => valid(Day::new(a.integer(0)?, a.integer(1)?, a.integer(2)?))?,
        Ok(text) => return valid(temporal_literal("date", text, a.flavour)),
        Err(_) => day(a, 0)?,
    };
    Ok(temporal(Date(day)))
}

fn time(a: Arguments<'_>) -> Outcome {
    if a.len() == 1 {
        return match a.temporal(0) {
            Ok(Date(_)) => Ok(temporal(Time(0, Zone::UTC))),
            Ok(DateTime(_, time, zone)) => Ok(temporal(Time(time, zone))),
            Ok(time @ Time(..)) if !a.is_camunda() => Ok(temporal(time)),
            _ => valid(temporal_literal("time", a.text(0)?, a.flavour)),
        };
    }
    let (hour, minute) = (a.integer(0)?, a.integer(1)?);
    let nanos = valid(a.number(2)?.times(SECOND_NANOS.into()).and_then(Number::truncated))?;
    require(
        (0..24).contains(&hour) && (0..60).contains(&minute) && (0..60 * i128::from(SECOND_NANOS)).contains(&nanos),
    )?;
    let zone = match a.temporal(3) {
        Ok(Duration(offset)) => valid((offset / i128::from(SECOND_NANOS)).try_into().ok().and_then(Zone::offset))?,
        _ => require(a.value(3).is_null()).map(|()| Zone::Local)?,
    };
    Ok(temporal(Time((hour * 60 + minute) * 60 * SECOND_NANOS + nanos as i64, zone)))
}

fn date_and_time(a: Arguments<'_>) -> Outcome {
    match (a.temporal(0), a.temporal(1), a.text(1)) {
        (Ok(Date(day)), ..) if a.len() == 1 && !a.is_camunda() => Ok(temporal(DateTime(day, 0, Zone::UTC))),
        (Ok(given @ DateTime(..)), ..) if a.len() == 1 && !a.is_camunda() => Ok(temporal(given)),
        _ if a.len() == 1 => valid(temporal_literal("date and time", a.text(0)?, a.flavour)),
        (_, Ok(Time(time, zone)), _) => Ok(temporal(DateTime(day(a, 0)?, time, zone))),
        (Ok(ref given @ DateTime(day, time, ref from)), _, Ok(name)) if a.is_camunda() => {
            match Zone::parse(name).filter(|zone| *zone != Zone::Local).or_else(|| Zone::parse(&format!("@{name}"))) {
                Some(zone) if *from == Zone::Local => Ok(temporal(DateTime(day, time, zone))),
                Some(zone) => valid(given.nanos().and_then(|nanos| zone.shows(nanos))).map(temporal),
                None => exception(format!("Unknown time-zone ID: {name}")),
            }
        }
        _ => valid(None),
    }
}
