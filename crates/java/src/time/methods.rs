//! The methods of the classes of dates and times, which `java.time` and Joda-Time name much alike.

use super::amount::{Duration, Period, unit_of};
use super::format::Syntax;
use super::moment::{Kind, Moment, Unit};
use super::zone::Zone;
use super::{Formatter, construct, invalid, out_of_range};
use crate::lang::Constant;
use crate::{Call, Native, Raise, Res, Val};
use jiff::civil::DateTime;

/// Year, month, day, hour, minute, second and nanosecond.
pub(super) type Fields = [i32; 7];

pub(super) fn fields(civil: DateTime) -> Fields {
    let [month, day, hour, minute, second] =
        [civil.month(), civil.day(), civil.hour(), civil.minute(), civil.second()].map(i32::from);
    [civil.year().into(), month, day, hour, minute, second, civil.subsec_nanosecond()]
}

pub(super) fn compose([year, month, day, hour, minute, second, nanos]: Fields) -> Res<DateTime> {
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|field| i8::try_from(field).unwrap_or(-1));
    DateTime::new(year.try_into().map_err(out_of_range)?, month, day, hour, minute, second, nanos).map_err(invalid)
}

/// The place among [`Fields`] of what a getter or `with` method names, and its unit there.
fn field(name: &str, kind: Kind) -> Option<(usize, i32)> {
    let (place, unit) = match (name, kind.is_joda()) {
        ("Year", _) => (0, 1),
        ("MonthValue" | "Month", false) | ("MonthOfYear", true) => (1, 1),
        ("DayOfMonth", _) => (2, 1),
        ("Hour", false) | ("HourOfDay", true) => (3, 1),
        ("Minute", false) | ("MinuteOfHour", true) => (4, 1),
        ("Second", false) | ("SecondOfMinute", true) => (5, 1),
        ("Nano", false) => (6, 1),
        ("MillisOfSecond", true) => (6, 1_000_000),
        _ => return None,
    };
    (if place < 3 { kind.has_date() } else { kind.has_time() }).then_some((place, unit))
}

impl Moment {
    /// Sets fields from a place on. A new year or month cuts the day to that month's length.
    pub(super) fn with_fields(&self, place: usize, values: &[i32]) -> Res<Moment> {
        let mut all = fields(self.at.datetime());
        all[place..][..values.len()].copy_from_slice(values);
        if place + values.len() < 3 {
            all[2] = all[2].min(compose([all[0], all[1], 1, 0, 0, 0, 0])?.days_in_month().into());
        }
        self.with(self.kind, compose(all)?)
    }

    fn weekday(&self) -> i32 {
        self.at.weekday().to_monday_one_offset().into()
    }

    fn plus_amount(&self, amount: &Val, sign: i64, call: &Call) -> Res<Moment> {
        match (amount.as_native::<Duration>(), amount.as_native::<Period>()) {
            (Some(duration), _) => self.plus_nanos(duration.0 * i128::from(sign)),
            (_, Some(period)) if period.total_months() == 0 => self.plus(sign * i64::from(period.days), Unit::Days(1)),
            (_, Some(period)) => self
                .plus(sign * period.total_months(), Unit::Months(1))?
                .plus(sign * i64::from(period.days), Unit::Days(1)),
            _ if self.kind == Kind::Joda => {
                self.plus_nanos(i128::from(sign) * i128::from(call.long(amount)?) * 1_000_000)
            }
            _ => Err(Raise::NoMethod),
        }
    }
}

/// Whole numbers, among which a month may stand as its constant.
pub(super) fn numbers(args: &[Val], call: &Call) -> Res<Vec<i32>> {
    args.iter()
        .map(|arg| arg.as_native::<Constant>().map_or_else(|| call.int(arg), |month| Ok(month.ordinal + 1)))
        .collect()
}

pub(super) fn zone(val: &Val, call: &Call) -> Res<Zone> {
    call.native(val).cloned()
}

/// A `ZoneOffset`, for which no other zone stands.
fn offset(val: &Val, call: &Call) -> Res<Zone> {
    Some(zone(val, call)?)
        .filter(Zone::is_offset)
        .ok_or_else(|| call.env.no_such_method(&call.this.class(), call.name, call.args))
}

pub(super) fn call(this: &Moment, call: &Call) -> Res<Val> {
    match derive(this, call) {
        Err(Raise::NoMethod) => read(this, call),
        derived => derived.map(Val::native),
    }
}

/// The methods that give another date or time.
fn derive(this: &Moment, call: &Call) -> Res<Moment> {
    let (kind, civil, joda) = (this.kind, this.at.datetime(), this.kind.is_joda());
    if let Some((sign, unit)) =
        [(1, "plus"), (-1, "minus")].into_iter().find_map(|(sign, verb)| Some((sign, call.name.strip_prefix(verb)?)))
    {
        return match (Unit::named(unit), call.args) {
            (Some(unit), [amount]) => this.plus(call.long(amount)?.saturating_mul(sign), unit),
            (None, [amount, unit]) => this.plus(call.long(amount)?.saturating_mul(sign), unit_of(unit)?),
            (None, [amount]) => this.plus_amount(amount, sign, call),
            _ => Err(Raise::NoMethod),
        };
    }
    if let (Some((place, unit)), [value]) =
        (call.name.strip_prefix("with").and_then(|name| field(name, kind)), call.args)
    {
        return this.with_fields(place, &[call.int(value)?.saturating_mul(unit)]);
    }
    match call.shape() {
        ("withDayOfWeek", [day]) if joda => match call.int(day)? {
            day @ 1..=7 => this.plus((day - this.weekday()).into(), Unit::Days(1)),
            day => Err(Raise::illegal_argument(format!("Value {day} for dayOfWeek must be in the range [1,7]"))),
        },
        ("withDate", args @ [_, _, _]) if joda => this.with_fields(0, &numbers(args, call)?),
        ("withTime", [clock @ .., millis]) if joda && clock.len() == 3 => {
            this.with_fields(3, &numbers(clock, call)?)?.with_fields(6, &[call.int(millis)?.saturating_mul(1_000_000)])
        }
        ("withMillis", [millis]) if joda => {
            Moment::absolute(kind, Moment::at_millis(kind, call.long(millis)?)?.at.timestamp(), this.zone.clone())
        }
        ("withTimeAtStartOfDay", []) => this.with(kind, civil.start_of_day()),
        ("with", [adjust @ Val::Function(_)]) => {
            call.native(&call.env.apply(adjust, std::slice::from_ref(call.this))?).cloned()
        }
        ("with", [Val::Native(_)]) => match call.args[0].as_native::<Moment>() {
            Some(time) if time.kind == Kind::Time => this.with(kind, civil.date().to_datetime(time.at.time())),
            Some(_) => Err(Raise::NoMethod),
            None => this
                .plus((Constant::of("DayOfWeek", &call.args[0])?.ordinal + 1 - this.weekday()).into(), Unit::Days(1)),
        },
        ("truncatedTo", [unit]) => {
            let since_midnight = civil.start_of_day().duration_until(civil).as_nanos();
            this.with(
                kind,
                civil.start_of_day()
                    + jiff::SignedDuration::from_nanos(
                        (since_midnight - since_midnight % unit_of(unit)?.nanos()?) as i64,
                    ),
            )
        }
        ("toLocalDate", []) if kind.has_date() => this.to(if joda { Kind::JodaDate } else { Kind::Date }),
        ("toLocalDateTime", []) if kind.has_date() => this.to(if joda { Kind::JodaDateTime } else { Kind::DateTime }),
        ("toLocalTime", []) if kind.has_time() && !joda => this.to(Kind::Time),
        ("toInstant", []) if kind.is_absolute() && !joda => this.to(Kind::Instant),
        ("toInstant", [id]) if kind == Kind::DateTime => Moment::civil(Kind::Instant, civil, offset(id, call)?),
        ("toOffsetDateTime", []) if kind.is_absolute() => this.to(Kind::Offset),
        ("toZonedDateTime", []) if kind.is_absolute() => this.to(Kind::Zoned),
        ("toDateTime" | "toDateTimeAtStartOfDay", []) if joda => this.to(Kind::Joda),
        ("atStartOfDay", []) => this.to(Kind::DateTime),
        ("atStartOfDay" | "withZoneSameLocal", [id]) => Moment::civil(Kind::Zoned, civil, zone(id, call)?),
        ("atZone" | "atOffset", [id]) => {
            let (target, zone) =
                if call.name == "atZone" { (Kind::Zoned, zone(id, call)?) } else { (Kind::Offset, offset(id, call)?) };
            match kind {
                Kind::Instant => Moment::absolute(target, this.at.timestamp(), zone),
                Kind::DateTime => Moment::civil(target, civil, zone),
                _ => Err(Raise::NoMethod),
            }
        }
        ("withZone" | "withZoneSameInstant" | "withOffsetSameInstant", [id]) => {
            Moment::absolute(kind, this.at.timestamp(), zone(id, call)?)
        }
        ("atZoneSameInstant", [id]) => Moment::absolute(Kind::Zoned, this.at.timestamp(), zone(id, call)?),
        ("atTime", [time]) => {
            this.with(Kind::DateTime, civil.date().to_datetime(call.native::<Moment>(time)?.at.time()))
        }
        ("atTime", clock) if clock.len() < 5 => this.to(Kind::DateTime)?.with_fields(3, &numbers(clock, call)?),
        ("atDay", [day]) => this.to(Kind::Date)?.with_fields(2, &[call.int(day)?]),
        ("atEndOfMonth", []) => this.with(Kind::Date, civil.last_of_month()),
        _ => Err(Raise::NoMethod),
    }
}

fn read(this: &Moment, call: &Call) -> Res<Val> {
    let (kind, at, joda) = (this.kind, &this.at, this.kind.is_joda());
    let constant = |class: &str, number: i32| Val::from(Constant::all(class).nth(number as usize - 1).map(Val::native));
    let order = |other: &Val| match (other.long_value(), other.as_native::<Moment>()) {
        (Some(millis), _) if joda => Ok(this.millis().cmp(&millis)),
        (_, Some(other)) if other.kind == kind => Ok(at.timestamp().cmp(&other.at.timestamp())),
        _ => call.this.compare_to(other),
    };
    Ok(match call.shape() {
        ("getMonth", []) if kind.has_date() && !joda => constant("Month", at.month().into()),
        ("getDayOfWeek", []) if joda => this.weekday().into(),
        ("getDayOfWeek", []) if kind.has_date() => constant("DayOfWeek", this.weekday()),
        ("getDayOfYear", []) if kind.has_date() => i32::from(at.day_of_year()).into(),
        ("getWeekOfWeekyear", []) if joda => i32::from(at.date().iso_week_date().week()).into(),
        ("getMinuteOfDay", []) if joda => (i32::from(at.hour()) * 60 + i32::from(at.minute())).into(),
        ("lengthOfMonth", []) => i32::from(at.days_in_month()).into(),
        ("lengthOfYear", []) => i32::from(at.days_in_year()).into(),
        ("isLeapYear", []) => at.in_leap_year().into(),
        ("getMillis" | "toEpochMilli", []) if kind.is_absolute() => this.millis().into(),
        ("getEpochSecond" | "toEpochSecond", []) if kind.is_absolute() => this.millis().div_euclid(1000).into(),
        ("toEpochSecond", [id]) if kind == Kind::DateTime => {
            Moment::civil(Kind::Instant, at.datetime(), offset(id, call)?)?.millis().div_euclid(1000).into()
        }
        ("toEpochDay", []) => this.millis().div_euclid(86_400_000).into(),
        ("getZone", []) if kind.is_absolute() => Val::native(this.zone.clone()),
        ("getOffset", []) if kind.is_absolute() => Val::native(Zone::fixed(at.offset())),
        ("toDate", []) if joda => Val::date(this.millis()),
        // Dates give the difference of the first field that has one.
        ("compareTo", [other]) if kind == Kind::Date && order(other).is_ok() => {
            let (own, other) = (fields(at.datetime()), fields(call.native::<Moment>(other)?.at.datetime()));
            own.iter()
                .zip(other)
                .map(|(own, other)| own - other)
                .find(|difference| *difference != 0)
                .unwrap_or(0)
                .into()
        }
        ("isBefore", [other]) => order(other)?.is_lt().into(),
        ("isAfter", [other]) => order(other)?.is_gt().into(),
        ("isEqual", [other]) => order(other)?.is_eq().into(),
        ("isBeforeNow", []) if joda => (this.millis() < call.env.now().0).into(),
        ("isAfterNow", []) if joda => (this.millis() > call.env.now().0).into(),
        ("until", [end, unit]) => this.until(call.native(end)?, unit_of(unit)?)?.into(),
        ("until", [end]) => Val::native(Period::between(this, call.native(end)?)?),
        ("format" | "toString", [formatter @ Val::Native(_)]) => {
            call.native::<Formatter>(formatter)?.format(this)?.into()
        }
        // JUEL has no way to a static method but through an instance.
        ("parse" | "now", _) => construct::call_static(kind, call)?,
        ("dayOfMonth", []) if joda => Val::native(DayOfMonth(this.clone())),
        ("toString", [pattern]) if joda => Formatter::new(&call.text(pattern)?, Syntax::Joda)?.format(this)?.into(),
        (name, []) => {
            let (place, unit) = name.strip_prefix("get").and_then(|name| field(name, kind)).ok_or(Raise::NoMethod)?;
            (fields(at.datetime())[place] / unit).into()
        }
        _ => return Err(Raise::NoMethod),
    })
}

/// Joda-Time's property of that name, which is its way to the end of a month.
struct DayOfMonth(Moment);

impl Native for DayOfMonth {
    fn class(&self) -> &'static str {
        "org.joda.time.DateTime$Property"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let last = i32::from(self.0.at.days_in_month());
        match call.shape() {
            ("get", []) => Ok(i32::from(self.0.at.day()).into()),
            ("getMaximumValue", []) => Ok(last.into()),
            ("withMinimumValue", []) => self.0.with_fields(2, &[1]).map(Val::native),
            ("withMaximumValue", []) => self.0.with_fields(2, &[last]).map(Val::native),
            _ => Err(Raise::NoMethod),
        }
    }
}

/// `TemporalAdjusters`.
pub(super) fn adjuster(call: &Call) -> Res<Val> {
    let name = call.name.to_owned();
    let weekday = call.args.first().map(|day| Constant::of("DayOfWeek", day)).transpose()?.map(|day| day.ordinal + 1);
    Ok(Val::function(1, move |_, args| {
        let this: &Moment = args[0].as_native().ok_or(Raise::NoMethod)?;
        let (kind, civil) = (this.kind, this.at.datetime());
        let ahead = weekday.map(|day| i64::from(day - this.weekday()));
        let adjusted = match (name.as_str(), ahead) {
            ("firstDayOfMonth", None) => this.with(kind, civil.first_of_month()),
            ("lastDayOfMonth", None) => this.with(kind, civil.last_of_month()),
            ("firstDayOfNextMonth", None) => this.with(kind, civil.first_of_month())?.plus(1, Unit::Months(1)),
            ("firstDayOfYear", None) => this.with(kind, civil.first_of_year()),
            ("lastDayOfYear", None) => this.with(kind, civil.last_of_year()),
            ("next", Some(ahead)) => this.plus((ahead - 1).rem_euclid(7) + 1, Unit::Days(1)),
            ("nextOrSame", Some(ahead)) => this.plus(ahead.rem_euclid(7), Unit::Days(1)),
            ("previous", Some(ahead)) => this.plus(ahead.rem_euclid(7) - 7, Unit::Days(1)),
            ("previousOrSame", Some(ahead)) => this.plus(-(-ahead).rem_euclid(7), Unit::Days(1)),
            _ => Err(Raise::unsupported(format_args!("TemporalAdjusters.{name}"))),
        };
        adjusted.map(Val::native)
    }))
}
