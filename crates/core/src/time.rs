//! Instants and periods of the virtual clock, whose zone is UTC.

use jiff::{Timestamp, civil, tz::TimeZone};
use std::{fmt, str::FromStr};

/// Milliseconds since 1970-01-01T00:00:00Z.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// Where the virtual clock starts unless a suite says otherwise: Monday 2030-01-07, 09:00.
    pub const START: Time = Time(1_894_006_800_000);

    /// The system's clock, for an engine that has no virtual one.
    pub fn real() -> Time {
        Timestamp::now().into()
    }

    /// `None` outside the years -9999 to 9999.
    pub fn timestamp(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0).ok()
    }

    /// `None` outside the years -9999 to 9999.
    pub fn civil(self) -> Option<civil::DateTime> {
        Some(TimeZone::UTC.to_datetime(self.timestamp()?))
    }

    pub fn from_civil(civil: civil::DateTime) -> Option<Time> {
        TimeZone::UTC.to_timestamp(civil).ok().map(Time::from)
    }

    /// `None` outside the years -9999 to 9999.
    pub fn plus(self, period: Period) -> Option<Time> {
        let base = match period.months {
            0 => self,
            months => Time::from_civil(self.civil()?.checked_add(jiff::Span::new().try_months(months).ok()?).ok()?)?,
        };
        let sum = Time(base.0.checked_add(period.millis)?);
        sum.timestamp().map(|_| sum)
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Time {
        Time(timestamp.as_millisecond())
    }
}

/// ISO 8601. A missing time is midnight and a missing offset is UTC.
impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Time, String> {
        let text = text.trim();
        let instant = text.parse::<Timestamp>().map(Time::from).ok();
        instant
            .or_else(|| Time::from_civil(text.parse().ok()?))
            .ok_or_else(|| format!("`{text}` is not an ISO 8601 date such as 2030-01-07 or 2030-01-07T09:00:00Z"))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.timestamp() {
            Some(timestamp) => timestamp.fmt(f),
            None => write!(f, "{} ms after 1970", self.0),
        }
    }
}

/// A length of time. Months stand apart because they differ in length; in UTC, days do not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Period {
    pub months: i32,
    pub millis: i64,
}

impl Period {
    pub const fn millis(millis: i64) -> Period {
        Period { months: 0, millis }
    }

    pub fn is_negative(self) -> bool {
        self.months < 0 || self.millis < 0
    }
}

/// ISO 8601 (`PT2H`) or as people write it (`3d`, `2h 30m`, `1 week`).
impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Period, String> {
        let text = text.trim();
        let span: jiff::Span =
            text.parse().map_err(|_| format!("`{text}` is not a duration such as PT2H, 3d or 2h 30m"))?;
        let days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
        let hours = days * 24 + i64::from(span.get_hours());
        let seconds = (hours * 60 + span.get_minutes()) * 60 + span.get_seconds();
        Ok(Period {
            months: i32::from(span.get_years()) * 12 + span.get_months(),
            millis: seconds * 1000 + span.get_milliseconds(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_starts_on_the_documented_monday() {
        assert_eq!(Time::START.to_string(), "2030-01-07T09:00:00Z");
    }

    #[test]
    fn a_month_after_the_last_of_january_is_the_last_of_february() {
        let january: Time = "2030-01-31".parse().unwrap();
        assert_eq!(january.plus("P1MT1H".parse().unwrap()), "2030-02-28T01:00:00Z".parse().ok());
    }

    #[test]
    fn both_spellings_of_a_period_agree() {
        assert_eq!("1w 2d 3h".parse(), "P9DT3H".parse::<Period>());
        assert_eq!("PT1.5S".parse(), Ok(Period::millis(1500)));
    }
}
