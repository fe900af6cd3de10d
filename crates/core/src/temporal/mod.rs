//! Dates, times and durations other than Java's `Date`, with the range and spelling that FEEL gives them.

mod parse;
mod print;

use crate::{Name, Period, Time};
use jiff::{Timestamp, civil, tz::TimeZone};

/// Nanoseconds, the unit of times and durations here.
pub const SECOND_NANOS: i64 = 1_000_000_000;
pub const DAY_NANOS: i64 = 86_400 * SECOND_NANOS;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Temporal {
    Date(Day),
    /// Nanoseconds since midnight.
    Time(i64, Zone),
    DateTime(Day, i64, Zone),
    /// A years and months duration.
    Months(i64),
    /// A days and time duration, in nanoseconds.
    Duration(i128),
}

/// A calendar day. Its year has up to nine digits, far more than jiff's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day {
    pub year: i32,
    pub month: i8,
    pub day: i8,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Zone {
    Local,
    /// Seconds ahead of UTC.
    Offset(i32),
    /// A name of the IANA database.
    Named(Name),
}

/// The calendar repeats after 400 years, which have this many days.
const CYCLE_DAYS: i64 = 146_097;
const EPOCH: civil::Date = civil::date(1970, 1, 1);

impl Day {
    pub fn new(year: i64, month: i64, day: i64) -> Option<Day> {
        let (month, day) = (i8::try_from(month).ok()?, i8::try_from(day).ok()?);
        civil::Date::new(year.rem_euclid(400) as i16, month, day).ok()?;
        (year.unsigned_abs() < 1_000_000_000).then_some(Day { year: year as i32, month, day })
    }

    /// A date with the same weekday, week and length of month.
    pub fn twin(self) -> civil::Date {
        civil::date(self.year.rem_euclid(400) as i16, self.month, self.day)
    }

    /// Days since 1970-01-01.
    pub fn number(self) -> i64 {
        i64::from(self.year.div_euclid(400)) * CYCLE_DAYS + self.twin().duration_since(EPOCH).as_hours() / 24
    }

    pub fn from_number(number: i64) -> Option<Day> {
        let twin = EPOCH.checked_add(jiff::SignedDuration::from_hours(number.rem_euclid(CYCLE_DAYS) * 24)).ok()?;
        let year = number.div_euclid(CYCLE_DAYS) * 400 + i64::from(twin.year());
        Day::new(year, twin.month().into(), twin.day().into())
    }

    /// Ends on the month's last day where that month is too short.
    pub fn plus_months(self, months: i64) -> Option<Day> {
        let total = (i64::from(self.year) * 12 + i64::from(self.month) - 1).checked_add(months)?;
        let first = Day::new(total.div_euclid(12), total.rem_euclid(12) + 1, 1)?;
        Some(Day { day: self.day.min(first.twin().days_in_month()), ..first })
    }

    /// Nanoseconds since 1970 on a clock that shows this day and time.
    pub fn at(self, time: i64) -> i128 {
        i128::from(self.number()) * i128::from(DAY_NANOS) + i128::from(time)
    }
}

impl Zone {
    pub const UTC: Zone = Zone::Offset(0);

    pub fn offset(seconds: i64) -> Option<Zone> {
        (seconds.unsigned_abs() <= 18 * 3600).then_some(Zone::Offset(seconds as i32))
    }

    /// Seconds ahead of UTC when clocks there show this; `None` for a local time.
    pub fn offset_on(&self, day: Day, time: i64) -> Option<i32> {
        match self {
            Zone::Local => None,
            Zone::Offset(seconds) => Some(*seconds),
            Zone::Named(name) => {
                let year = if day.year.abs() < 9000 { day.year } else { 2400 + day.year.rem_euclid(400) };
                let midnight = civil::date(year as i16, day.month, day.day).at(0, 0, 0, 0);
                let shown = midnight.checked_add(jiff::SignedDuration::from_nanos(time)).ok()?;
                let instant = TimeZone::get(name).ok()?.to_timestamp(shown).ok()?;
                Some((TimeZone::UTC.to_timestamp(shown).ok()?.as_second() - instant.as_second()) as i32)
            }
        }
    }

    /// What clocks there show so many nanoseconds after 1970 in UTC.
    pub fn shows(&self, instant: i128) -> Option<Temporal> {
        let offset = match self {
            Zone::Local => 0,
            Zone::Offset(seconds) => *seconds,
            Zone::Named(name) => {
                let cycle = i128::from(CYCLE_DAYS) * i128::from(DAY_NANOS);
                let near = if instant.abs() < 17 * cycle { instant } else { cycle + instant.rem_euclid(cycle) };
                TimeZone::get(name).ok()?.to_offset(Timestamp::from_nanosecond(near).ok()?).seconds()
            }
        };
        let shown = instant.checked_add(i128::from(offset) * i128::from(SECOND_NANOS))?;
        let day = Day::from_number(shown.div_euclid(DAY_NANOS.into()).try_into().ok()?)?;
        Some(Temporal::DateTime(day, shown.rem_euclid(DAY_NANOS.into()) as i64, self.clone()))
    }
}

impl Temporal {
    /// The instant as a date and time in this zone.
    pub fn of(time: Time, zone: &Zone) -> Option<Temporal> {
        zone.shows(i128::from(time.0) * 1_000_000)
    }

    /// Nanoseconds since 1970 of a date (its midnight) or a date and time; without a zone, in UTC.
    pub fn nanos(&self) -> Option<i128> {
        match self {
            Temporal::Date(day) => Some(day.at(0)),
            Temporal::DateTime(day, time, zone) => {
                Some(day.at(*time) - i128::from(zone.offset_on(*day, *time).unwrap_or(0)) * i128::from(SECOND_NANOS))
            }
            _ => None,
        }
    }

    /// The same as [`nanos`](Self::nanos), on the virtual clock.
    pub fn instant(&self) -> Option<Time> {
        self.nanos()?.div_euclid(1_000_000).try_into().ok().map(Time)
    }

    /// A duration of either kind, on the virtual clock.
    pub fn period(&self) -> Option<Period> {
        match self {
            Temporal::Months(months) => Some(Period { months: (*months).try_into().ok()?, millis: 0 }),
            Temporal::Duration(nanos) => (nanos / 1_000_000).try_into().ok().map(Period::millis),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_prints_as_it_was_read() {
        let texts = "-999999999-12-31 09:05:00.25+02:45 2030-01-07T09:00:00@Europe/Paris -P1Y2M P1DT2H0.5S PT0S";
        for text in texts.split(' ') {
            assert_eq!(text.parse::<Temporal>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_day_and_its_number_agree() {
        assert_eq!(Day::new(2030, 1, 7).unwrap().number(), Time::START.0 / 86_400_000);
        for number in (-400_000..400_000).step_by(997) {
            assert_eq!(Day::from_number(number).unwrap().number(), number);
        }
    }

    #[test]
    fn a_named_zone_follows_daylight_saving() {
        let summer: Temporal = "2030-07-01T12:00:00@Europe/Paris".parse().unwrap();
        assert_eq!(summer.instant(), "2030-07-01T10:00:00Z".parse().ok());
    }
}
