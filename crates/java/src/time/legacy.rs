//! `Date` and `Calendar`, which change in place and count months from 0.

use super::methods::fields;
use super::moment::{Kind, Moment, Unit};
use super::parse::rolled_over;
use super::zone::Zone;
use crate::lang::Constant;
use crate::{Call, Native, Raise, Res, Val};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

/// What `Date`'s accessors call the fields, and what they take off each.
const DATE_FIELDS: [(&str, i32); 6] =
    [("Year", 1900), ("Month", 1), ("Date", 0), ("Hours", 0), ("Minutes", 0), ("Seconds", 0)];

/// Sets fields from a place on, each given without its offset.
fn with_fields(moment: &Moment, place: usize, values: &[Val], year: i32, call: &Call) -> Res<Moment> {
    let mut all = fields(moment.at.datetime());
    for (place, value) in (place..7).zip(values) {
        let value = call.int(value)?;
        all[place] = match place {
            0 => value.saturating_add(year),
            1 => value.saturating_add(1),
            6 => value.saturating_mul(1_000_000),
            _ => value,
        };
    }
    moment.with(moment.kind, rolled_over(all)?)
}

pub(crate) fn call_date(millis: &Cell<i64>, call: &Call) -> Res<Val> {
    if call.name.starts_with("set") {
        crate::changes::note();
    }
    let moment = || Moment::at_millis(Kind::Zoned, millis.get());
    let place = |verb: &str| {
        DATE_FIELDS.iter().position(|(name, _)| call.name.strip_prefix(verb) == Some(name)).ok_or(Raise::NoMethod)
    };
    Ok(match call.shape() {
        ("getTime", []) => millis.get().into(),
        ("setTime", [new]) => call.long(new).map(|new| millis.set(new))?.into(),
        ("before", [other @ (Val::Date(_) | Val::Null)]) => call.this.compare_to(other)?.is_lt().into(),
        ("after", [other @ (Val::Date(_) | Val::Null)]) => call.this.compare_to(other)?.is_gt().into(),
        ("before" | "after", [_]) => return Err(Raise::Mismatch),
        ("clone", []) => Val::date(millis.get()),
        ("toInstant", []) => Val::native(moment()?.to(Kind::Instant)?),
        ("getDay", []) => i32::from(moment()?.at.weekday().to_sunday_zero_offset()).into(),
        ("getTimezoneOffset", []) => 0.into(),
        (_, []) => {
            place("get").and_then(|place| Ok(fields(moment()?.at.datetime())[place] - DATE_FIELDS[place].1))?.into()
        }
        (_, args @ [_]) => {
            let place = place("set")?;
            with_fields(&moment()?, place, args, 1900, call).map(|new| millis.set(new.millis()))?.into()
        }
        _ => return Err(Raise::NoMethod),
    })
}

const CALENDAR_FIELDS: [&str; 15] = [
    "ERA",
    "YEAR",
    "MONTH",
    "WEEK_OF_YEAR",
    "WEEK_OF_MONTH",
    "DAY_OF_MONTH",
    "DAY_OF_YEAR",
    "DAY_OF_WEEK",
    "DAY_OF_WEEK_IN_MONTH",
    "AM_PM",
    "HOUR",
    "HOUR_OF_DAY",
    "MINUTE",
    "SECOND",
    "MILLISECOND",
];

pub(super) fn constant(name: &str) -> Option<Val> {
    let field = CALENDAR_FIELDS.iter().position(|field| *field == if name == "DATE" { "DAY_OF_MONTH" } else { name });
    let month = || Constant::named("Month", name).map(|month| month.ordinal);
    let day = || Constant::named("DayOfWeek", name).map(|day| (day.ordinal + 1) % 7 + 1);
    field.map(|field| field as i32).or_else(month).or_else(day).map(Val::Int)
}

struct Calendar(RefCell<Moment>);

/// A field's present value, and the unit by which it moves.
fn calendar_field(moment: &Moment, field: i32) -> Res<(i32, Unit)> {
    let at = &moment.at;
    let (value, unit) = match CALENDAR_FIELDS.get(field as usize).copied().unwrap_or_default() {
        "YEAR" => (at.year(), "years"),
        "MONTH" => (i16::from(at.month()) - 1, "months"),
        "WEEK_OF_YEAR" => {
            let saturday = at.date().saturating_add(jiff::Span::new().days(6 - at.weekday().to_sunday_zero_offset()));
            ((saturday.day_of_year() - 1) / 7 + 1, "weeks")
        }
        "DAY_OF_MONTH" => (at.day().into(), "days"),
        "DAY_OF_YEAR" => (at.day_of_year(), "days"),
        "DAY_OF_WEEK" => (at.weekday().to_sunday_one_offset().into(), "days"),
        "HOUR" => (i16::from(at.hour()) % 12, "hours"),
        "HOUR_OF_DAY" => (at.hour().into(), "hours"),
        "MINUTE" => (at.minute().into(), "minutes"),
        "SECOND" => (at.second().into(), "seconds"),
        "MILLISECOND" => (at.millisecond(), "millis"),
        _ => return Err(Raise::NoMethod),
    };
    Ok((value.into(), Unit::named(unit).ok_or(Raise::NoMethod)?))
}

impl Native for Calendar {
    fn class(&self) -> &'static str {
        "java.util.GregorianCalendar"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let now = self.0.borrow().clone();
        let at_millis = |millis| {
            Moment::absolute(Kind::Zoned, Moment::at_millis(Kind::Instant, millis)?.at.timestamp(), now.zone.clone())
        };
        let changed = match call.shape() {
            ("getTime", []) => return Ok(Val::date(now.millis())),
            ("getTimeInMillis", []) => return Ok(now.millis().into()),
            ("toInstant", []) => return now.to(Kind::Instant).map(Val::native),
            ("get", [field]) => return Ok(calendar_field(&now, call.int(field)?)?.0.into()),
            ("getActualMaximum", [Val::Int(5)]) => return Ok(i32::from(now.at.days_in_month()).into()),
            ("before", [other]) => return Ok(self.compare(other).is_some_and(Ordering::is_lt).into()),
            ("after", [other]) => return Ok(self.compare(other).is_some_and(Ordering::is_gt).into()),
            ("clone", []) => return Ok(Val::native(Calendar(RefCell::new(now)))),
            ("setTime", [Val::Date(millis)]) => at_millis(millis.get())?,
            ("setTimeInMillis", [millis]) => at_millis(call.long(millis)?)?,
            ("setTimeZone", [zone]) => {
                Moment::absolute(Kind::Zoned, now.at.timestamp(), call.native::<Zone>(zone)?.clone())?
            }
            ("clear", []) => now.with(Kind::Zoned, jiff::civil::date(1970, 1, 1).into())?,
            ("add", [field, amount]) => {
                now.plus(call.int(amount)?.into(), calendar_field(&now, call.int(field)?)?.1)?
            }
            ("set", [field, value]) => {
                let (present, unit) = calendar_field(&now, call.int(field)?)?;
                now.plus(i64::from(call.int(value)?) - i64::from(present), unit)?
            }
            ("set", values) if values.len() > 2 => with_fields(&now, 0, values, 0, call)?,
            _ => return Err(Raise::NoMethod),
        };
        self.0.replace(changed);
        Ok(Val::Null)
    }

    fn compare(&self, other: &Val) -> Option<Ordering> {
        other.as_native::<Calendar>().map(|other| self.0.borrow().millis().cmp(&other.0.borrow().millis()))
    }
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let calendar = |moment| Val::native(Calendar(RefCell::new(moment)));
    let from_fields = |year| with_fields(&Moment::at_millis(Kind::Zoned, 0)?, 0, call.args, year, call);
    let now = || Moment::at_millis(Kind::Zoned, call.env.now().0);
    Ok(match (class, call.name, call.args) {
        ("TimeUnit", ..) => return Constant::call_static(class, call),
        ("TimeZone", ..) => return super::zone::call_static(call),
        ("SimpleDateFormat", ..) => return super::formatter::call_static(call),
        ("Date", "new", []) => Val::date(call.env.now().0),
        ("Date", "new", [Val::Str(_)]) => return Err(Raise::NoMethod),
        ("Date", "new", [millis]) => Val::date(call.long(millis)?),
        ("Date", "new", [_, _, _, ..]) => Val::date(from_fields(1900)?.millis()),
        ("Date", "from", [instant]) => match call.native::<Moment>(instant)? {
            instant if instant.kind == Kind::Instant => Val::date(instant.millis()),
            _ => return Err(call.env.no_such_method("java.util.Date", call.name, call.args)),
        },
        ("Date", ..) => return Err(Raise::NoMethod),
        (_, "getInstance" | "new", []) => calendar(now()?),
        (_, "getInstance" | "new", [zone]) => {
            calendar(Moment::absolute(Kind::Zoned, now()?.at.timestamp(), call.native::<Zone>(zone)?.clone())?)
        }
        (_, "new", [_, _, _, ..]) => calendar(from_fields(0)?),
        _ => return Err(Raise::NoMethod),
    })
}
