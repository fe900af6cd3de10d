//! Times as people and programs write them in logs. Without an offset, a time is taken to be UTC.

use jiff::civil::Date;
use runthrough_core::Time;
use std::str::FromStr;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<DateOrder, Self::Err> {
        match text.to_lowercase().as_str() {
            "dmy" => Ok(DateOrder::DayFirst),
            "mdy" => Ok(DateOrder::MonthFirst),
            _ => Err("write dmy or mdy"),
        }
    }
}

/// Milliseconds since 1970. `order` counts only where the spelling leaves it open.
pub(super) fn parse(text: &str, order: DateOrder) -> Option<i64> {
    let text = text.trim().to_lowercase();
    if let Ok(number) = text.replace(',', ".").parse::<f64>() {
        return counted(&text, number);
    }
    let clock_at =
        text.find(':').map_or(text.len(), |colon| text[..colon].trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let midnight = Time::from_civil(date(&text[..clock_at], order)?.at(0, 0, 0, 0))?;
    Some(midnight.0 + clock(&text[clock_at..])?)
}

/// A spreadsheet's days since 1900, `20300107`, or seconds or milliseconds since 1970.
fn counted(text: &str, number: f64) -> Option<i64> {
    match number {
        20_000.0..100_000.0 => Some(((number - 25_569.0) * 86_400.0).round() as i64 * 1000),
        1.9e7..2.2e7 => text.parse::<Time>().ok().map(|time| time.0),
        1e8..1e10 => Some((number * 1000.0).round() as i64),
        1e11..1e13 => Some(number as i64),
        _ => None,
    }
}

fn date(text: &str, order: DateOrder) -> Option<Date> {
    let (mut numbers, mut named) = (Vec::new(), None);
    for word in text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let digits = ["t", "st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        let is_prefix = |name: &&str| word.len() >= 3 && name.starts_with(word);
        match (digits.parse::<i16>(), MONTHS.iter().position(is_prefix)) {
            (Ok(number), _) => numbers.push(number),
            (_, Some(month)) => named = Some(month as i16 + 1),
            _ if word == "at" || crate::calendar::WEEKDAYS.iter().any(is_prefix) => {}
            _ => return None,
        }
    }
    let (year, month, day) = match (numbers.as_slice(), named) {
        (&[year @ 1000..=9999, day] | &[day, year], Some(month)) | (&[year @ 1000..=9999, month, day], None) => {
            (year, month, day)
        }
        // Nobody who writes dots puts the month first.
        (&[day, month, year], None) if order == DateOrder::DayFirst || text.contains('.') => (year, month, day),
        (&[month, day, year], None) => (year, month, day),
        _ => return None,
    };
    let year = match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// The milliseconds from midnight UTC.
fn clock(text: &str) -> Option<i64> {
    if text.is_empty() {
        return Some(0);
    }
    let (time, rest) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit() && !":.,".contains(it)).unwrap_or(text.len()));
    let mut fields = time.split(':');
    let (hours, minutes) = (fields.next()?.parse::<u8>().ok()?, fields.next()?.parse::<u8>().ok()?);
    let seconds: f64 = fields.next().unwrap_or("0").replace(',', ".").parse().ok()?;
    let rest = rest.replace('.', "");
    let (hours, zone) = match (rest.trim().strip_prefix("am"), rest.trim().strip_prefix("pm")) {
        (Some(zone), _) if hours <= 12 => (hours % 12, zone),
        (_, Some(zone)) if hours <= 12 => (hours % 12 + 12, zone),
        _ => (hours, rest.as_str()),
    };
    let zone = zone.trim().trim_start_matches("utc").trim_start_matches("gmt").trim_start_matches('z').replace(':', "");
    let offset = match (zone.parse::<i16>().map(i64::from), zone.len()) {
        (_, 0) => 0,
        (Ok(hours), 2..=3) if zone.starts_with(['+', '-']) => hours * 60,
        (Ok(both), 5) if zone.starts_with(['+', '-']) => both / 100 * 60 + both % 100,
        _ => return None,
    };
    let is_valid = hours <= 24 && minutes < 60 && seconds < 61.0 && fields.next().is_none();
    is_valid.then(|| (i64::from(hours) * 60 + i64::from(minutes) - offset) * 60_000 + (seconds * 1000.0).round() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_instant() {
        let expected = "2030-01-07T14:05:00Z".parse::<Time>().unwrap().0;
        for text in [
            "2030-01-07T14:05:00.000Z",
            "2030-01-07 15:05:00+01:00",
            "2030/01/07 14:05",
            "07.01.2030 14:05:00",
            "1/7/30 2:05 PM",
            "7-Jan-2030 14:05",
            "January 7th, 2030 at 2:05 p.m.",
            "Mon, 07 Jan 2030 09:05:00 -0500",
            "1894025100",
            "1894025100000",
            "47490,586805556",
        ] {
            assert_eq!(parse(text, DateOrder::MonthFirst), Some(expected), "{text}");
        }
        for text in ["", "soon", "13/13/2030", "2030-01-07 25:00", "2030-01-07 14:05 CET", "12"] {
            assert_eq!(parse(text, DateOrder::DayFirst), None, "{text}");
        }
    }
}
