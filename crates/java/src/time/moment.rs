//! One type for every class of dates and times; the kind says which parts of it count.

use super::zone::{Zone, offset_text};
use super::{invalid, out_of_range};
use crate::convert::Stored;
use crate::{Call, Native, Raise, Res, Val};
use jiff::civil::{self, DateTime};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};
use runthrough_core::{Time, Value};
use std::cmp::Ordering;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Instant,
    Date,
    Time,
    DateTime,
    YearMonth,
    Offset,
    Zoned,
    Joda,
    JodaDate,
    JodaDateTime,
}

const CLASSES: [(Kind, &str); 10] = [
    (Kind::Instant, "java.time.Instant"),
    (Kind::Date, "java.time.LocalDate"),
    (Kind::Time, "java.time.LocalTime"),
    (Kind::DateTime, "java.time.LocalDateTime"),
    (Kind::YearMonth, "java.time.YearMonth"),
    (Kind::Offset, "java.time.OffsetDateTime"),
    (Kind::Zoned, "java.time.ZonedDateTime"),
    (Kind::Joda, "org.joda.time.DateTime"),
    (Kind::JodaDate, "org.joda.time.LocalDate"),
    (Kind::JodaDateTime, "org.joda.time.LocalDateTime"),
];

impl Kind {
    pub(super) fn of_class(class: &str) -> Option<Kind> {
        CLASSES.iter().find(|(_, own)| *own == class).map(|(kind, _)| *kind)
    }

    pub(super) fn is_joda(self) -> bool {
        matches!(self, Kind::Joda | Kind::JodaDate | Kind::JodaDateTime)
    }

    pub(super) fn has_date(self) -> bool {
        !matches!(self, Kind::Instant | Kind::Time)
    }

    pub(super) fn has_time(self) -> bool {
        !matches!(self, Kind::Instant | Kind::Date | Kind::YearMonth | Kind::JodaDate)
    }

    /// Whether it is a point on the time line.
    pub(super) fn is_absolute(self) -> bool {
        matches!(self, Kind::Instant | Kind::Offset | Kind::Zoned | Kind::Joda)
    }
}

/// A unit of time: an exact length, or days or months of the calendar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Nanos(i64),
    Days(i64),
    Months(i64),
}

impl Unit {
    /// By its English plural, in any letter case.
    pub fn named(name: &str) -> Option<Unit> {
        Some(match name.to_ascii_lowercase().as_str() {
            "nanos" | "nanoseconds" => Unit::Nanos(1),
            "micros" | "microseconds" => Unit::Nanos(1000),
            "millis" | "milliseconds" => Unit::Nanos(1_000_000),
            "seconds" => Unit::Nanos(1_000_000_000),
            "minutes" => Unit::Nanos(60_000_000_000),
            "hours" => Unit::Nanos(3_600_000_000_000),
            "days" => Unit::Days(1),
            "weeks" => Unit::Days(7),
            "months" => Unit::Months(1),
            "years" => Unit::Months(12),
            _ => return None,
        })
    }

    /// Its length where a day has 24 hours.
    pub fn nanos(self) -> Res<i128> {
        match self {
            Unit::Nanos(nanos) => Ok(nanos.into()),
            Unit::Days(1) => Ok(86_400_000_000_000),
            _ => Err(unsupported_unit()),
        }
    }
}

pub(super) fn unsupported_unit() -> Raise {
    Raise::new("java.time.temporal.UnsupportedTemporalTypeException", "Unsupported unit or field")
}

#[derive(Clone)]
pub struct Moment {
    pub(super) kind: Kind,
    /// In UTC for the kinds that have no zone.
    pub(super) at: ZonedDateTime,
    pub(super) zone: Zone,
}

impl Moment {
    pub fn at_millis(kind: Kind, millis: i64) -> Res<Moment> {
        Moment::absolute(kind, Timestamp::from_millisecond(millis).map_err(out_of_range)?, Zone::utc())
    }

    pub(super) fn absolute(kind: Kind, instant: Timestamp, zone: Zone) -> Res<Moment> {
        let zone = match kind {
            Kind::Instant => Zone::utc(),
            Kind::Offset => Zone::fixed(zone.rules.to_offset(instant)),
            _ => zone,
        };
        let at = ZonedDateTime::new(instant, zone.rules.clone());
        if kind.is_absolute() { Ok(Moment { kind, at, zone }) } else { Moment::civil(kind, at.datetime(), zone) }
    }

    /// Drops the parts that the kind lacks.
    pub(super) fn civil(kind: Kind, civil: DateTime, zone: Zone) -> Res<Moment> {
        if kind.is_absolute() {
            return Moment::absolute(kind, zone.rules.to_timestamp(civil).map_err(out_of_range)?, zone);
        }
        let civil = match kind {
            Kind::Date | Kind::JodaDate => civil.start_of_day(),
            Kind::YearMonth => civil.first_of_month().start_of_day(),
            Kind::Time => civil::date(1970, 1, 1).to_datetime(civil.time()),
            _ => civil,
        };
        let instant = jiff::tz::TimeZone::UTC.to_timestamp(civil).map_err(out_of_range)?;
        Ok(Moment { kind, at: ZonedDateTime::new(instant, jiff::tz::TimeZone::UTC), zone: Zone::utc() })
    }

    /// Itself, if it has all that one of this kind is made of.
    pub(super) fn holding(&self, kind: Kind) -> Res<&Moment> {
        let holds = match (kind, self.kind) {
            (Kind::Offset | Kind::Zoned, Kind::Instant) | (Kind::Date, Kind::YearMonth) => false,
            _ if kind.is_absolute() => self.kind.is_absolute(),
            (wanted, own) => (!wanted.has_date() || own.has_date()) && (!wanted.has_time() || own.has_time()),
        };
        if holds {
            Ok(self)
        } else {
            Err(invalid(format_args!("unable to obtain {} from {}", CLASSES[kind as usize].1, self.text())))
        }
    }

    /// The same local date and time as another kind.
    pub fn to(&self, kind: Kind) -> Res<Moment> {
        match kind.is_absolute() {
            true => Moment::absolute(kind, self.at.timestamp(), self.zone.clone()),
            false => self.with(kind, self.at.datetime()),
        }
    }

    pub(super) fn with(&self, kind: Kind, civil: DateTime) -> Res<Moment> {
        Moment::civil(kind, civil, self.zone.clone())
    }

    pub fn millis(&self) -> i64 {
        self.at.timestamp().as_nanosecond().div_euclid(1_000_000) as i64
    }

    /// The week's year and number. In the United States a week starts on Sunday, and a year's first holds January 1.
    pub(super) fn american_week(&self) -> (i16, i16) {
        let saturday = self.at.date().saturating_add(Span::new().days(6 - self.at.weekday().to_sunday_zero_offset()));
        (saturday.year(), (saturday.day_of_year() - 1) / 7 + 1)
    }

    pub(super) fn plus_nanos(&self, nanos: i128) -> Res<Moment> {
        if !self.kind.has_time() && self.kind != Kind::Instant {
            return Err(unsupported_unit());
        }
        let seconds = i64::try_from(nanos / 1_000_000_000).map_err(out_of_range)?;
        let sum = self.at.timestamp().checked_add(SignedDuration::new(seconds, (nanos % 1_000_000_000) as i32));
        Moment::absolute(self.kind, sum.map_err(out_of_range)?, self.zone.clone())
    }

    pub(super) fn plus(&self, amount: i64, unit: Unit) -> Res<Moment> {
        let span = match (unit, self.kind) {
            (Unit::Nanos(_), _) | (_, Kind::Instant) => return self.plus_nanos(unit.nanos()? * i128::from(amount)),
            (_, Kind::Time) | (Unit::Days(_), Kind::YearMonth) => return Err(unsupported_unit()),
            (Unit::Days(days), _) => Span::new().try_days(amount.saturating_mul(days)),
            (Unit::Months(months), _) => Span::new().try_months(amount.saturating_mul(months)),
        };
        self.with(self.kind, span.and_then(|span| self.at.datetime().checked_add(span)).map_err(out_of_range)?)
    }

    /// The whole units from here to `end`.
    pub(super) fn until(&self, end: &Moment, unit: Unit) -> Res<i64> {
        let end = end.holding(self.kind)?;
        let end = if self.kind.is_absolute() {
            Moment::absolute(self.kind, end.at.timestamp(), self.zone.clone())
        } else {
            end.to(self.kind)
        }?;
        self.plus(0, unit)?;
        let (from, to) = (self.at.datetime(), end.at.datetime());
        Ok(match unit {
            Unit::Nanos(nanos) => (self.at.duration_until(&end.at).as_nanos() / i128::from(nanos)) as i64,
            Unit::Days(days) => from.duration_until(to).as_hours() / 24 / days,
            Unit::Months(months) => {
                let place = |civil: DateTime| i64::from(civil.year()) * 12 + i64::from(civil.month());
                let (whole, rest) = (place(to) - place(from), (to.day(), to.time()).cmp(&(from.day(), from.time())));
                (whole - if rest as i64 == -whole.signum() { whole.signum() } else { 0 }) / months
            }
        })
    }
}

/// The fraction of a second in groups of three digits, as few as hold it.
fn fraction(nanos: i32) -> String {
    format!(".{nanos:09}").trim_end_matches("000").trim_end_matches('.').to_owned()
}

impl Native for Moment {
    fn class(&self) -> &'static str {
        CLASSES[self.kind as usize].1
    }

    fn call(&self, call: &Call) -> Res<Val> {
        super::methods::call(self, call)
    }

    fn text(&self) -> String {
        let (date, clock, nanos) =
            (self.at.date(), self.at.strftime("%H:%M:%S").to_string(), self.at.subsec_nanosecond());
        let time = if self.at.second() == 0 && nanos == 0 {
            clock[..5].to_owned()
        } else {
            format!("{clock}{}", fraction(nanos))
        };
        let offset = offset_text(self.at.offset(), ":", "Z");
        match self.kind {
            Kind::Instant => format!("{date}T{clock}{}Z", fraction(nanos)),
            Kind::Date | Kind::JodaDate => date.to_string(),
            Kind::Time => time,
            Kind::DateTime => format!("{date}T{time}"),
            Kind::YearMonth => date.strftime("%Y-%m").to_string(),
            Kind::Zoned if !self.zone.is_offset() => format!("{date}T{time}{offset}[{}]", self.zone.id),
            Kind::Offset | Kind::Zoned => format!("{date}T{time}{offset}"),
            Kind::Joda => format!("{date}T{clock}.{:03}{offset}", self.at.millisecond()),
            Kind::JodaDateTime => format!("{date}T{clock}.{:03}", self.at.millisecond()),
        }
    }

    fn is_value(&self) -> bool {
        true
    }

    fn compare(&self, other: &Val) -> Option<Ordering> {
        // `java.time` orders one instant in two zones by the local time.
        let place = |it: &Moment| (it.at.timestamp(), (!it.kind.is_joda()).then(|| it.at.datetime()));
        other.as_native::<Moment>().filter(|other| other.kind == self.kind).map(|other| place(self).cmp(&place(other)))
    }

    fn freeze(&self) -> Option<Value> {
        Stored::copy(self, if self.kind.is_absolute() { Value::Date(Time(self.millis())) } else { self.text().into() })
    }
}
