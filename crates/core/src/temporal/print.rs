//! Dates, times and durations as text.

use super::{Day, SECOND_NANOS, Temporal, Zone};
use std::fmt;

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:04}-{:02}-{:02}", minus(self.year < 0), self.year.abs(), self.month, self.day)
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Zone::Local => Ok(()),
            Zone::Offset(0) => f.write_str("Z"),
            Zone::Offset(offset) => {
                let (sign, seconds) = (if *offset < 0 { '-' } else { '+' }, offset.abs());
                write!(f, "{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
                if seconds % 60 == 0 { Ok(()) } else { write!(f, ":{:02}", seconds % 60) }
            }
            Zone::Named(name) => write!(f, "@{name}"),
        }
    }
}

impl fmt::Display for Temporal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |count: u128, unit: char| if count == 0 { String::new() } else { format!("{count}{unit}") };
        match self {
            Temporal::Date(day) => day.fmt(f),
            Temporal::Time(time, zone) => {
                let (seconds, decimals) = (time / SECOND_NANOS, decimals((time % SECOND_NANOS) as u128));
                write!(f, "{:02}:{:02}:{:02}{decimals}{zone}", seconds / 3600, seconds / 60 % 60, seconds % 60)
            }
            Temporal::DateTime(day, time, zone) => write!(f, "{day}T{}", Temporal::Time(*time, zone.clone())),
            Temporal::Months(0) => f.write_str("P0M"),
            Temporal::Months(months) => {
                let count = u128::from(months.unsigned_abs());
                write!(f, "{}P{}{}", minus(*months < 0), part(count / 12, 'Y'), part(count % 12, 'M'))
            }
            Temporal::Duration(0) => f.write_str("PT0S"),
            Temporal::Duration(nanos) => {
                let (seconds, rest) = (nanos.unsigned_abs() / 1_000_000_000, nanos.unsigned_abs() % 1_000_000_000);
                let mut time = part(seconds / 3600 % 24, 'H') + &part(seconds / 60 % 60, 'M');
                if seconds % 60 != 0 || rest != 0 {
                    time += &format!("{}{}S", seconds % 60, decimals(rest));
                }
                let separator = if time.is_empty() { "" } else { "T" };
                write!(f, "{}P{}{separator}{time}", minus(*nanos < 0), part(seconds / 86_400, 'D'))
            }
        }
    }
}

fn minus(negative: bool) -> &'static str {
    if negative { "-" } else { "" }
}

fn decimals(nanos: u128) -> String {
    format!(".{nanos:09}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
