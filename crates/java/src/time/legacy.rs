//! `Date`, which changes in place and counts months from 0, and the static methods of the classes of its time.

use super::calendar::Calendar;
use super::methods::{Fields, fields};
use super::moment::{Kind, Moment};
use super::parse::rolled_over;
use super::zone::Zone;
use crate::lang::Constant;
use crate::{Call, Raise, Res, Val};
use std::cell::Cell;

/// What `Date`'s accessors call the fields, and what they take off each.
const DATE_FIELDS: [(&str, i32); 6] =
    [("Year", 1900), ("Month", 1), ("Date", 0), ("Hours", 0), ("Minutes", 0), ("Seconds", 0)];

/// Sets fields from a place on, each given without its offset.
pub(super) fn set_fields(mut all: Fields, place: usize, values: &[Val], year: i32, call: &Call) -> Res<Fields> {
    for (place, value) in (place..7).zip(values) {
        let value = call.int(value)?;
        all[place] = match place {
            0 => value.saturating_add(year),
            1 => value.saturating_add(1),
            6 => value.saturating_mul(1_000_000),
            _ => value,
        };
    }
    Ok(all)
}

fn with_fields(moment: &Moment, place: usize, values: &[Val], year: i32, call: &Call) -> Res<Moment> {
    moment.with(moment.kind, rolled_over(set_fields(fields(moment.at.datetime()), place, values, year, call)?)?)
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

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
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
        (_, "getInstance" | "new", []) => Calendar::val(now()?),
        (_, "getInstance" | "new", [zone]) => {
            Calendar::val(Moment::absolute(Kind::Zoned, now()?.at.timestamp(), call.native::<Zone>(zone)?.clone())?)
        }
        (_, "new", [_, _, _, ..]) => Calendar::val(from_fields(0)?),
        _ => return Err(Raise::NoMethod),
    })
}
