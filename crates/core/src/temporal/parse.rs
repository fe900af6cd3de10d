//! Reading dates, times and durations.

use super::{DAY_NANOS, Day, SECOND_NANOS, Temporal, Zone};
use jiff::tz::TimeZone;
use std::str::FromStr;

impl Day {
    pub(super) fn parse(text: &str) -> Option<Day> {
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (year, rest) = text.split_once('-')?;
        let (month, day) = rest.split_once('-')?;
        let width = if year.starts_with('0') { 4 } else { year.len().max(4) };
        Day::new(sign * digits(year, width)?, digits(month, 2)?, digits(day, 2)?)
    }
}

impl Zone {
    /// Nothing, `Z`, `+01:00`, `@Europe/Paris`, or Java's `+01:00[Europe/Paris]`.
    pub fn parse(text: &str) -> Option<Zone> {
        let bracketed = || Some(text.strip_suffix(']')?.split_once('[')?.1);
        if let Some(name) = text.strip_prefix('@').or_else(bracketed) {
            return TimeZone::get(name).ok().map(|_| Zone::Named(name.into()));
        }
        let sign = match text.as_bytes() {
            [] => return Some(Zone::Local),
            [b'Z' | b'z'] => return Some(Zone::UTC),
            [b'+', ..] => 1,
            [b'-', ..] => -1,
            _ => return None,
        };
        let offset = &text[1..];
        Zone::offset(sign * clock_seconds(offset).or_else(|| clock_seconds(&format!("{offset}:00")))?)
    }
}

/// XML Schema's forms of a date, time, date and time, or duration, and `@` with a zone's name.
impl FromStr for Temporal {
    type Err = String;

    fn from_str(text: &str) -> Result<Temporal, String> {
        let date_and_time = || {
            let (day, time) = text.split_once('T')?;
            let (day, (time, zone)) = (Day::parse(day)?, time_of_day(time)?);
            let day = if time == DAY_NANOS { Day::from_number(day.number() + 1)? } else { day };
            Some(Temporal::DateTime(day, time % DAY_NANOS, zone))
        };
        Day::parse(text)
            .map(Temporal::Date)
            .or_else(date_and_time)
            .or_else(|| time_of_day(text).map(|(time, zone)| Temporal::Time(time % DAY_NANOS, zone)))
            .or_else(|| duration(text))
            .ok_or_else(|| format!("`{text}` is not a date, time or duration such as 2030-01-07, 09:00:00 or P1D"))
    }
}

pub(super) fn digits(text: &str, width: usize) -> Option<i64> {
    (text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

fn clock_seconds(text: &str) -> Option<i64> {
    let (hour, rest) = text.split_once(':')?;
    let (minute, second) = rest.split_once(':')?;
    let (hour, minute, second) = (digits(hour, 2)?, digits(minute, 2)?, digits(second, 2)?);
    (minute < 60 && second < 60).then_some(hour * 3600 + minute * 60 + second)
}

/// The nanoseconds after a leading point, and the rest of the text.
fn fraction(text: &str) -> (i64, &str) {
    let Some(text) = text.strip_prefix('.') else { return (0, text) };
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let padded = text[..text.len() - rest.len()].bytes().chain([b'0'; 9]).take(9);
    (padded.fold(0, |nanos, digit| nanos * 10 + i64::from(digit - b'0')), rest)
}

fn time_of_day(text: &str) -> Option<(i64, Zone)> {
    let (clock, rest) = text.split_at_checked(8)?;
    let (nanos, zone) = fraction(rest);
    let time = clock_seconds(clock)? * SECOND_NANOS + nanos;
    (time <= DAY_NANOS).then_some((time, Zone::parse(zone)?))
}

pub(super) fn duration(text: &str) -> Option<Temporal> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let text = text.strip_prefix('P').filter(|rest| !rest.is_empty() && !rest.ends_with('T'))?;
    if let Some(months) = amount(text, &[('Y', 12), ('M', 1)]) {
        return (sign * months).try_into().ok().map(Temporal::Months);
    }
    let (days, time) = text.split_once('T').unwrap_or((text, ""));
    let time = amount(time, &[('H', 3600 * SECOND_NANOS), ('M', 60 * SECOND_NANOS), ('S', SECOND_NANOS)])?;
    Some(Temporal::Duration(sign * (amount(days, &[('D', DAY_NANOS)])? + time)))
}

/// Adds up counts of these units, which come in order and at most once.
fn amount(mut text: &str, units: &[(char, i64)]) -> Option<i128> {
    let mut total = 0;
    for (letter, size) in units {
        let Some((count, rest)) = text.split_once(*letter) else { continue };
        let (whole, part) = count.split_at(count.find('.').filter(|_| *letter == 'S').unwrap_or(count.len()));
        let (nanos, "") = fraction(part) else { return None };
        total += i128::from(digits(whole, whole.len())?) * i128::from(*size) + i128::from(nanos);
        text = rest;
    }
    text.is_empty().then_some(total)
}
