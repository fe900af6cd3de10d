//! The values of `format`, as strict as LetsFlow's validator has them.

use crate::js::regex;
use std::cmp::Ordering;
use std::net::{Ipv4Addr, Ipv6Addr};

/// Each format with a value that has it.
pub const FORMATS: [(&str, &str); 26] = [
    ("date", "2030-01-07"),
    ("time", "09:00:00Z"),
    ("date-time", "2030-01-07T09:00:00Z"),
    ("iso-time", "09:00:00"),
    ("iso-date-time", "2030-01-07T09:00:00"),
    ("duration", "P1D"),
    ("uri", "https://example.com/a"),
    ("uri-reference", "a/b"),
    ("uri-template", "a/{b}"),
    ("url", "https://example.com/a"),
    ("email", "a@example.com"),
    ("hostname", "example.com"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("regex", "a+"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
    ("json-pointer", "/a"),
    ("json-pointer-uri-fragment", "#/a"),
    ("relative-json-pointer", "0/a"),
    ("byte", "YQ=="),
    ("int32", "1"),
    ("int64", "1"),
    ("float", "1"),
    ("double", "1"),
    ("password", "a"),
    ("binary", "a"),
];

type Holds = fn(Ordering) -> bool;

/// The keywords that bound a date or time.
pub const BOUNDS: [(&str, &str, Holds); 4] = [
    ("formatMaximum", "<=", Ordering::is_le),
    ("formatMinimum", ">=", Ordering::is_ge),
    ("formatExclusiveMaximum", "<", Ordering::is_lt),
    ("formatExclusiveMinimum", ">", Ordering::is_gt),
];

pub fn compare(a: &str, b: &str) -> Ordering {
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok();
    instant(a).zip(instant(b)).map_or_else(|| a.cmp(b), |(a, b)| a.cmp(&b))
}

pub fn admits_number(format: &str, number: f64) -> bool {
    match format {
        "int32" => f64::from(number as i32) == number,
        "int64" => number.fract() == 0.0,
        _ => true,
    }
}

pub fn admits(format: &str, text: &str) -> bool {
    let date_time = |zoned| {
        let parts = text.split_once(|c: char| matches!(c, 't' | 'T') || c.is_whitespace());
        parts.is_some_and(|(day, clock)| date(day) && time(clock, zoned).is_some())
    };
    match format {
        "date" => date(text),
        "time" | "iso-time" => time(text, format == "time").is_some(),
        "date-time" | "iso-date-time" => date_time(format == "date-time"),
        "duration" => duration(text),
        "uri" => text.split_once(':').is_some_and(|(first, rest)| {
            scheme(first) && !rest.is_empty() && !rest.starts_with(['?', '#']) && reference(rest, "")
        }),
        "uri-reference" => reference(text, "\""),
        "uri-template" => template(text),
        "url" => url(text),
        "email" => text.split_once('@').is_some_and(|(local, host)| {
            let atom = |atom: &str| !atom.is_empty() && made_of(atom, "!#$%&'*+/=?^_`{|}~-");
            local.split('.').all(atom) && host.contains('.') && host.split('.').all(label)
        }),
        "hostname" => {
            let host = text.strip_suffix('.').unwrap_or(text);
            host.len() <= 253 && host.split('.').all(|part| part.len() <= 63 && label(part))
        }
        "ipv4" => text.parse::<Ipv4Addr>().is_ok(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "regex" => regex::compile(text, "").is_ok(),
        "uuid" => {
            let text = text.to_lowercase();
            let text = text.strip_prefix("urn:uuid:").unwrap_or(&text);
            text.len() == 36 && uuid::Uuid::try_parse(text).is_ok()
        }
        "json-pointer" => pointer(text),
        "json-pointer-uri-fragment" => text.strip_prefix('#').is_some_and(|rest| pointer(rest) && escaped(rest, "")),
        "relative-json-pointer" => {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            crate::js::index(&text[..text.len() - rest.len()]).is_some() && (rest == "#" || pointer(rest))
        }
        "byte" => {
            let data = text.trim_end_matches('=');
            text.len().is_multiple_of(4) && text.len() - data.len() <= 2 && made_of(data, "+/")
        }
        _ => true,
    }
}

fn made_of(text: &str, signs: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn label(text: &str) -> bool {
    !text.is_empty() && made_of(text, "-") && !text.starts_with('-') && !text.ends_with('-')
}

fn digits(text: &str, count: usize) -> Option<i32> {
    (text.len() == count && text.bytes().all(|c| c.is_ascii_digit())).then(|| text.parse().ok())?
}

fn date(text: &str) -> bool {
    let parts: Vec<_> = text.split('-').zip([4, 2, 2, 0]).map(|(part, count)| digits(part, count)).collect();
    matches!(parts[..], [Some(y), Some(m), Some(d)] if jiff::civil::Date::new(y as i16, m as i8, d as i8).is_ok())
}

fn time(text: &str, zoned: bool) -> Option<()> {
    let (clock, zone) = text.split_at(text.find(['z', 'Z', '+', '-']).unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let parts: Vec<_> = clock.split(':').map(|part| digits(part, 2)).collect::<Option<_>>()?;
    let [hour, minute, second] = parts[..] else { return None };
    let offset = match zone {
        "" if zoned => return None,
        "" | "z" | "Z" => 0,
        _ => {
            let (hours, rest) = zone.strip_prefix(['+', '-'])?.split_at_checked(2)?;
            let minutes = if rest.is_empty() { 0 } else { digits(rest.strip_prefix(':').unwrap_or(rest), 2)? };
            let hours = digits(hours, 2).filter(|hours| *hours < 24 && minutes < 60)?;
            (hours * 60 + minutes) * if zone.starts_with('-') { -1 } else { 1 }
        }
    };
    // A leap second can only be the last of a day in UTC.
    let leap = second == 60 && (hour * 60 + minute - offset + 1).rem_euclid(24 * 60) == 0;
    let fraction = !fraction.is_empty() && fraction.bytes().all(|c| c.is_ascii_digit());
    (fraction && hour < 24 && minute < 60 && (second < 60 || leap)).then_some(())
}

fn duration(text: &str) -> bool {
    /// Whether the text is numbers, each followed by one of these units, in this order.
    fn counts(text: &str, units: &str) -> bool {
        let take = |rest: &'_ str, unit| -> usize {
            let number = rest.bytes().take_while(u8::is_ascii_digit).count();
            if number > 0 && rest[number..].starts_with(unit) { number + 1 } else { 0 }
        };
        units.chars().fold(text, |rest, unit| &rest[take(rest, unit)..]).is_empty()
    }
    text.strip_prefix('P').is_some_and(|rest| match rest.split_once('T') {
        Some((days, clock)) => counts(days, "YMD") && !clock.is_empty() && counts(clock, "HMS"),
        None => !rest.is_empty() && (counts(rest, "YMD") || counts(rest, "W")),
    })
}

fn scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && made_of(text, "+-.")
}

fn percents(text: &str) -> bool {
    text.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
}

/// Whether the text has only what RFC 3986 allows in a path, and these further signs.
fn escaped(text: &str, more: &str) -> bool {
    percents(text) && made_of(text, &format!("-._~!$&'()*+,;=:@/%{more}"))
}

fn reference(text: &str, more: &str) -> bool {
    // Brackets may stand only around the address of a host.
    let address = text.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)));
    let text = match address {
        Some((before, (host, after))) if before.ends_with(['/', '@']) && host.parse::<Ipv6Addr>().is_ok() => {
            format!("{before}{after}")
        }
        _ => text.to_owned(),
    };
    text.splitn(2, '#').all(|part| escaped(part, &format!("?{more}")))
}

fn template(text: &str) -> bool {
    let literal = |text: &str| !text.contains(|c: char| c <= ' ' || "\"'<>\\^`{|}".contains(c));
    let variable = |text: &str| {
        let (name, length) = text.strip_suffix('*').map_or(text.split_once(':').unwrap_or((text, "1")), |n| (n, "1"));
        !name.is_empty() && made_of(name, "_%") && crate::js::index(length).is_some_and(|n| (1..10_000).contains(&n))
    };
    let expression = |piece: &str| {
        piece.split_once('}').is_some_and(|(inside, after)| {
            inside.strip_prefix(|c| "+#./;?&=,!@|".contains(c)).unwrap_or(inside).split(',').all(variable)
                && literal(after)
        })
    };
    let mut pieces = text.split('{');
    percents(text) && pieces.next().is_some_and(literal) && pieces.all(expression)
}

/// A web address with a public host.
fn url(text: &str) -> bool {
    let text = text.to_lowercase();
    let Some(("http" | "https" | "ftp", rest)) = text.split_once("://") else { return false };
    let authority = rest.split('/').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
    let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
    let public = match host.parse::<Ipv4Addr>() {
        Ok(ip) => {
            let [first, .., last] = ip.octets();
            (1..224).contains(&first)
                && (1..255).contains(&last)
                && !(ip.is_private() || ip.is_loopback() || ip.is_link_local())
        }
        Err(_) => host.replace(|c| c > '\u{a0}', "a").rsplit_once('.').is_some_and(|(name, top)| {
            let plain = name.split('.').all(|part| label(part) && !part.contains("--"));
            plain && top.len() >= 2 && top.bytes().all(|c| c.is_ascii_alphabetic())
        }),
    };
    public && (2..=5).any(|count| digits(port, count).is_some()) && !text.contains(char::is_whitespace)
}

fn pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/')) && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']))
}
