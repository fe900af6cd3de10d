//! Patterns such as `dd.MM.yyyy`, and writing by them.

use super::moment::{Kind, Moment, unsupported_unit};
use super::zone::offset_text;
use crate::{Raise, Res};

/// The three libraries differ in a few letters, and in how strictly they parse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Simple,
    Joda,
    Time,
}

#[derive(Clone)]
pub(super) enum Part {
    Literal(char),
    /// A letter, and how often it stands.
    Field(char, usize),
}

pub(super) fn parts(pattern: &str, syntax: Syntax) -> Res<Vec<Part>> {
    let known = match syntax {
        Syntax::Simple => "GyYMLwWDdFEuaHkKhmsSzZX",
        Syntax::Joda => "GCYxweEyDMdaKhHkmsSzZ",
        Syntax::Time => "GuyDMLdgQqYwWEecFaBhKkHmsSAnNVvzOXxZp",
    };
    let (mut parts, mut quoted, mut letters) = (Vec::new(), false, pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '\'' if letters.next_if_eq(&'\'').is_none() => quoted = !quoted,
            '[' | ']' if !quoted && syntax == Syntax::Time => {
                return Err(Raise::unsupported("an optional section in a date pattern"));
            }
            _ if quoted || !letter.is_ascii_alphabetic() => parts.push(Part::Literal(letter)),
            _ if !known.contains(letter) => {
                return Err(Raise::illegal_argument(format!("Illegal pattern character '{letter}'")));
            }
            _ => parts.push(Part::Field(letter, 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count())),
        }
    }
    Ok(parts)
}

pub(super) fn unsupported_field(letter: char, count: usize) -> Raise {
    Raise::unsupported(format_args!("`{}` in a date pattern", letter.to_string().repeat(count)))
}

pub(super) fn format(parts: &[Part], syntax: Syntax, moment: &Moment) -> Res<String> {
    parts
        .iter()
        .map(|part| match *part {
            Part::Literal(letter) => Ok(letter.to_string()),
            Part::Field(letter, count) => field(letter, count, syntax, moment),
        })
        .collect()
}

fn field(letter: char, count: usize, syntax: Syntax, moment: &Moment) -> Res<String> {
    let (kind, at) = (moment.kind, &moment.at);
    let present = match letter {
        'a' | 'H' | 'h' | 'k' | 'K' | 'm' | 's' | 'S' | 'f' => kind.has_time(),
        'z' | 'Z' | 'X' | 'x' | 'V' => kind.is_absolute() && kind != Kind::Instant,
        _ => kind.has_date(),
    };
    if !present {
        return Err(if syntax == Syntax::Joda { unsupported_field(letter, count) } else { unsupported_unit() });
    }
    let named = |conversion: &str| Ok(at.strftime(conversion).to_string());
    let year = |year: i16| if count == 2 { year % 100 } else { year };

    let hour = i16::from(at.hour());
    let number = match (letter, syntax) {
        ('y', _) | ('u', Syntax::Time) | ('Y', Syntax::Joda) => year(at.year()),
        ('Y', _) => year(moment.american_week().0),
        ('w', Syntax::Joda) => at.date().iso_week_date().week().into(),
        ('w', _) => moment.american_week().1,
        ('M' | 'L', _) if count > 2 => return named(if count == 3 { "%b" } else { "%B" }),
        ('M' | 'L', _) => at.month().into(),
        ('Q', _) if count < 3 => (i16::from(at.month()) + 2) / 3,
        ('d', _) => at.day().into(),
        ('D', _) => at.day_of_year(),
        ('E', _) => return named(if count < 4 { "%a" } else { "%A" }),
        ('u', _) | ('e', Syntax::Joda) => at.weekday().to_monday_one_offset().into(),
        ('a', _) => return named("%p"),
        ('H', _) => hour,
        ('k', _) => (hour + 23) % 24 + 1,
        ('K', _) => hour % 12,
        ('h', _) => (hour + 11) % 12 + 1,
        ('m', _) => at.minute().into(),
        ('s', _) => at.second().into(),
        ('S', Syntax::Simple) => at.millisecond(),
        ('S', _) => return Ok(format!("{:0<count$.count$}", format!("{:09}", at.subsec_nanosecond()))),
        // Our own letter for the ISO formats: as many digits of the fraction as it has.
        ('f', _) => return named("%.f"),
        ('V', _) => return Ok(moment.zone.id.to_string()),
        ('Z', Syntax::Joda) if count > 2 => return Ok(moment.zone.id.to_string()),
        ('z', _) if count < 4 && (moment.zone.is_offset() || moment.zone.id.starts_with("GMT")) => {
            return Ok(moment.zone.id.to_string());
        }
        ('z', _) if count < 4 => return named("%Z"),
        ('Z', Syntax::Joda) if count == 2 => return Ok(offset_text(at.offset(), ":", "")),
        ('Z', Syntax::Time) if count == 5 => return Ok(offset_text(at.offset(), ":", "Z")),
        ('Z', _) if count < 4 => return Ok(offset_text(at.offset(), "", "")),
        ('X', _) | ('x', Syntax::Time) => {
            let text = offset_text(
                at.offset(),
                if count > 2 && count != 4 { ":" } else { "" },
                if letter == 'X' { "Z" } else { "" },
            );
            return Ok(text.strip_suffix("00").filter(|_| count == 1).unwrap_or(&text).to_owned());
        }
        _ => return Err(unsupported_field(letter, count)),
    };
    Ok(format!("{number:0count$}"))
}
