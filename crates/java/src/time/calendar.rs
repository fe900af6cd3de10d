//! `Calendar`, which changes in place and counts months from 0.

use super::legacy::set_fields;
use super::methods::{Fields, fields};
use super::moment::{Kind, Moment, Unit};
use super::parse::rolled_over;
use super::zone::Zone;
use crate::lang::Constant;
use crate::{Call, Native, Raise, Res, Val};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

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

/// The fields that stand for one of [`Fields`] each.
const PLAIN_FIELDS: [&str; 7] = ["YEAR", "MONTH", "DAY_OF_MONTH", "HOUR_OF_DAY", "MINUTE", "SECOND", "MILLISECOND"];

pub(super) struct Calendar {
    moment: RefCell<Moment>,
    /// What a run of `set` calls has said. February 31 rolls over only when it is read, so the day can still be mended.
    pending: Cell<Option<Fields>>,
}

impl Calendar {
    pub fn val(moment: Moment) -> Val {
        Val::native(Calendar { moment: RefCell::new(moment), pending: Cell::new(None) })
    }
}

/// A field's present value, and the unit by which it moves.
fn calendar_field(moment: &Moment, field: i32) -> Res<(i32, Unit)> {
    let at = &moment.at;
    let (value, unit) = match CALENDAR_FIELDS.get(field as usize).copied().unwrap_or_default() {
        "YEAR" => (at.year(), "years"),
        "MONTH" => (i16::from(at.month()) - 1, "months"),
        "WEEK_OF_YEAR" => (moment.american_week().1, "weeks"),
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
        let now = self.moment.borrow().clone();
        let pending = self.pending.take().unwrap_or_else(|| fields(now.at.datetime()));
        let set = |place, values| {
            let all = set_fields(pending, place, values, 0, call)?;
            self.pending.set(Some(all));
            now.with(now.kind, rolled_over(all)?)
        };
        let plain =
            |field: &Val| PLAIN_FIELDS.iter().position(|name| constant(name).is_some_and(|own| own.equals(field)));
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
            ("equals", [other]) => return Ok(self.compare(other).is_some_and(Ordering::is_eq).into()),
            ("clone", []) => return Ok(Calendar::val(now)),
            ("setTime", [Val::Date(millis)]) => at_millis(millis.get())?,
            ("setTimeInMillis", [millis]) => at_millis(call.long(millis)?)?,
            ("setTimeZone", [zone]) => {
                Moment::absolute(Kind::Zoned, now.at.timestamp(), call.native::<Zone>(zone)?.clone())?
            }
            ("clear", []) => now.with(Kind::Zoned, jiff::civil::date(1970, 1, 1).into())?,
            ("add", [field, amount]) => {
                now.plus(call.int(amount)?.into(), calendar_field(&now, call.int(field)?)?.1)?
            }
            ("set", [field, _]) if let Some(place) = plain(field) => set(place, &call.args[1..])?,
            ("set", [field, value]) => {
                let (present, unit) = calendar_field(&now, call.int(field)?)?;
                now.plus(i64::from(call.int(value)?) - i64::from(present), unit)?
            }
            ("set", values) if values.len() > 2 => set(0, values)?,
            _ => return Err(Raise::NoMethod),
        };
        self.moment.replace(changed);
        Ok(Val::Null)
    }

    fn compare(&self, other: &Val) -> Option<Ordering> {
        other.as_native::<Calendar>().map(|other| self.moment.borrow().millis().cmp(&other.moment.borrow().millis()))
    }
}
