//! Reading dates and times, by a pattern or as ISO 8601.

use super::format::{Part, Syntax, unsupported_field};
use super::methods::{Fields, compose};
use super::moment::{Kind, Moment, Unit};
use super::zone::{Zone, parse_offset};
use crate::lang::Constant;
use crate::{Raise, Res};

pub(super) fn unparseable(text: &str, syntax: Syntax) -> Raise {
    match syntax {
        Syntax::Simple => Raise::new("java.text.ParseException", format!("Unparseable date: \"{text}\"")),
        Syntax::Joda => Raise::illegal_argument(format!("Invalid format: \"{text}\"")),
        Syntax::Time => {
            Raise::new("java.time.format.DateTimeParseException", format!("Text '{text}' could not be parsed"))
        }
    }
}

/// What a text has said of a date and time.
#[derive(Default)]
pub(super) struct Parsed {
    fields: [Option<i32>; 7],
    afternoon: Option<bool>,
    /// The hour was read on the clock of twelve.
    half_day: bool,
    weekday: Option<i32>,
    zone: Option<Zone>,
    /// The zone in brackets after an offset, which shows the instant that the offset has settled.
    region: Option<Zone>,
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, text: &str) -> Option<()> {
        self.0 = self.0.get(text.len()..).filter(|_| self.0[..text.len()].eq_ignore_ascii_case(text))?;
        Some(())
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<&str> {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take(most).take_while(u8::is_ascii_digit).count());
        (digits.len() >= least).then_some(digits)
    }

    fn number(&mut self, least: usize, most: usize) -> Option<i32> {
        self.digits(least, most)?.parse().ok()
    }

    fn nanos(&mut self, least: usize, most: usize) -> Option<i32> {
        format!("{:0<9.9}", self.digits(least, most)?).parse().ok()
    }

    /// The number of a month or day by its English name. `java.time` takes only the spelling that it writes for so many
    /// pattern letters; the others take the name or its first three letters, in any letter case.
    fn name(&mut self, class: &str, count: usize, syntax: Syntax) -> Option<i32> {
        let mut eat = |name: &str| match syntax {
            Syntax::Time => {
                let written = crate::accessor("", &name[..if count < 4 { 3 } else { name.len() }].to_lowercase());
                self.0.strip_prefix(written.as_str()).map(|rest| self.0 = rest)
            }
            _ => self.eat(name).or_else(|| self.eat(&name[..3])),
        };
        Constant::all(class).find(|one| eat(one.name).is_some()).map(|one| one.ordinal + 1)
    }

    fn offset_hours(&mut self) -> Option<&str> {
        let start = self.0;
        self.eat("+").or_else(|| self.eat("-"))?;
        self.digits(2, 2).map(|_| &start[..3])
    }

    /// `+01`, and then the minutes after this separator, which may be left out unless they are `needed`.
    fn offset(&mut self, separator: &str, needed: bool) -> Option<Zone> {
        let start = self.0;
        self.offset_hours()?;
        let mut minutes = Cursor(self.0);
        match minutes.eat(separator).and_then(|()| minutes.number(2, 2)) {
            Some(_) => self.0 = minutes.0,
            None if needed => return None,
            None => {}
        }
        parse_offset(&start[..start.len() - self.0.len()]).map(Zone::fixed)
    }

    /// A zone in the form that its pattern letters stand for.
    fn zone_as(&mut self, letter: char, count: usize, syntax: Syntax) -> Option<Zone> {
        match (syntax, letter, count) {
            (Syntax::Joda, ..) | (Syntax::Time, 'V' | 'z', _) | (Syntax::Time, 'Z', 4) => self.zone(),
            (_, 'X', _) | (Syntax::Time, 'Z', 5) if self.eat("Z").is_some() => Zone::named("Z"),
            (_, 'X' | 'x', 3 | 5) | (Syntax::Time, 'Z', 5) => self.offset(":", true),
            (Syntax::Simple, 'X', 1) => self.offset_hours().and_then(parse_offset).map(Zone::fixed),
            (_, 'X' | 'x', 1) => self.offset("", false),
            (Syntax::Simple, 'Z' | 'z', _) if !self.0.starts_with(['+', '-']) => {
                self.zone().filter(|it| !it.is_offset())
            }
            _ => self.offset("", true),
        }
    }

    fn zone(&mut self) -> Option<Zone> {
        let id;
        (id, self.0) = self.0.split_at(
            self.0
                .find(|letter: char| !letter.is_ascii_alphanumeric() && !"+-:/_".contains(letter))
                .unwrap_or(self.0.len()),
        );
        parse_offset(id).map(Zone::fixed).or_else(|| Zone::named(id))
    }
}

/// `None` if the text does not fit the pattern.
pub(super) fn by_pattern(text: &str, parts: &[Part], syntax: Syntax) -> Res<Option<Parsed>> {
    let (mut cursor, mut parsed) = (Cursor(text), Parsed::default());
    for (index, part) in parts.iter().enumerate() {
        let read = match *part {
            Part::Literal(letter) => cursor.0.strip_prefix(letter).map(|rest| cursor.0 = rest),
            Part::Field(letter, count)
                if "yuYMLdEaHkKhmsSzZXxV".contains(letter) && (syntax == Syntax::Joda || letter != 'Y') =>
            {
                let abuts =
                    matches!(parts.get(index + 1), Some(Part::Field(next, _)) if "yuYMdHkKhmsS".contains(*next));
                if syntax == Syntax::Simple {
                    cursor.0 = cursor.0.trim_start_matches([' ', '\t']);
                }
                parsed.read(&mut cursor, letter, count, abuts, syntax)
            }
            Part::Field(letter, count) => return Err(unsupported_field(letter, count)),
        };
        if read.is_none() {
            return Ok(None);
        }
    }
    // `SimpleDateFormat` ignores what follows.
    Ok((cursor.0.is_empty() || syntax == Syntax::Simple).then_some(parsed))
}

impl Parsed {
    fn read(&mut self, cursor: &mut Cursor, letter: char, count: usize, abuts: bool, syntax: Syntax) -> Option<()> {
        let (least, most) = match syntax {
            Syntax::Time if count > 1 => (count, count),
            _ if abuts => (1, count),
            _ => (1, 9),
        };
        let (place, value) = match letter {
            'y' | 'u' | 'Y' => {
                let digits = cursor.digits(least, most)?;
                let year: i32 = digits.parse().ok()?;
                let century = if syntax == Syntax::Time || year < 50 { 2000 } else { 1900 };
                let is_short = count == 2 || count == 1 && syntax == Syntax::Simple;
                (0, if is_short && digits.len() == 2 { century + year } else { year })
            }
            'M' | 'L' if count > 2 => (1, cursor.name("Month", count, syntax)?),
            'M' | 'L' => (1, cursor.number(least, most)?),
            'd' => (2, cursor.number(least, most)?),
            'H' | 'k' | 'K' | 'h' => {
                self.half_day = matches!(letter, 'K' | 'h');
                let hour = cursor
                    .number(least, most)
                    .filter(|hour| *hour <= 12 || !self.half_day || syntax == Syntax::Simple)?;
                (3, if matches!((letter, hour), ('k', 24) | ('h', 12)) { 0 } else { hour })
            }
            'm' => (4, cursor.number(least, most)?),
            's' => (5, cursor.number(least, most)?),
            'S' if syntax == Syntax::Simple => (6, cursor.number(least, most)?.checked_mul(1_000_000)?),
            'S' => (6, cursor.nanos(least, count)?),
            'E' => return cursor.name("DayOfWeek", count, syntax).map(|day| self.weekday = Some(day)),
            'a' => {
                self.afternoon = Some(cursor.eat("PM").is_some());
                return if self.afternoon? { Some(()) } else { cursor.eat("AM") };
            }
            _ => return cursor.zone_as(letter, count, syntax).map(|zone| self.zone = Some(zone)),
        };
        self.fields[place] = Some(value);
        Some(())
    }

    /// `None` if it does not name one of this kind.
    pub fn resolve(self, kind: Kind, syntax: Syntax, zone: Option<Zone>, lenient: bool) -> Option<Moment> {
        let defaults: Fields = [1970, 1, 1, 0, 0, 0, 0];
        let mut fields: Fields = std::array::from_fn(|place| self.fields[place].unwrap_or(defaults[place]));
        if self.half_day && self.afternoon == Some(true) {
            fields[3] += 12;
        }
        let zone = self.zone.or(zone);
        if syntax == Syntax::Time {
            let needed = match kind {
                Kind::Date => 0..3,
                Kind::YearMonth => 0..2,
                Kind::Time => 3..4,
                _ => 0..4,
            };
            let unsure = needed.contains(&3) && self.half_day && self.afternoon.is_none();
            if unsure || self.fields[needed].contains(&None) || kind.is_absolute() && zone.is_none() {
                return None;
            }
            // `ofPattern` takes February 30 for the month's last day.
            if lenient && fields[2] <= 31 {
                fields[2] = fields[2].min(compose([fields[0], fields[1], 1, 0, 0, 0, 0]).ok()?.days_in_month().into());
            }
        }
        let civil = if lenient && syntax == Syntax::Simple { rolled_over(fields) } else { compose(fields) };
        let civil = civil.ok()?;
        let has_day = syntax == Syntax::Time && !self.fields[..3].contains(&None);
        if has_day && self.weekday.is_some_and(|day| day != i32::from(civil.weekday().to_monday_one_offset())) {
            return None;
        }
        let zone = zone.unwrap_or_else(Zone::utc);
        match self.region {
            Some(region) => Moment::absolute(kind, zone.rules.to_timestamp(civil).ok()?, region).ok(),
            None => Moment::civil(kind, civil, zone).ok(),
        }
    }
}

/// The older classes' way with a field out of range: month 13 is January of the next year.
pub(super) fn rolled_over(fields: Fields) -> Res<jiff::civil::DateTime> {
    let mut moment = Moment::civil(Kind::DateTime, compose([fields[0], 1, 1, 0, 0, 0, 0])?, Zone::utc())?;
    for (place, unit) in (1..).zip(["months", "days", "hours", "minutes", "seconds", "nanos"]) {
        moment =
            moment.plus(i64::from(fields[place]) - i64::from(place < 3), Unit::named(unit).ok_or(Raise::NoMethod)?)?;
    }
    Ok(moment.at.datetime())
}

/// Reads the parts that `form` has.
pub(super) fn read_iso(text: &str, form: Kind) -> Option<Parsed> {
    let (mut cursor, mut parsed) = (Cursor(text), Parsed::default());
    let joda = form.is_joda();
    let (least, fields) = (if joda { 1 } else { 2 }, &mut parsed.fields);
    if form != Kind::Time {
        fields[0] = Some(cursor.number(4, 4)?);
        for field in &mut fields[1..if form == Kind::YearMonth { 2 } else { 3 }] {
            *field = Some(cursor.eat("-").and_then(|()| cursor.number(least, 2))?);
        }
    }
    let timed = form.has_time() || form == Kind::Instant;
    if form == Kind::Time || timed && cursor.eat("T").is_some() {
        fields[3] = Some(cursor.number(least, 2)?);
        fields[4] = Some(cursor.eat(":").and_then(|()| cursor.number(least, 2))?);
        if cursor.eat(":").is_some() {
            fields[5] = Some(cursor.number(least, 2)?);
            fields[6] = cursor.eat(".").and_then(|()| cursor.nanos(0, 9));
        } else if form == Kind::Instant {
            return None;
        }
    }
    if form.is_absolute() && !cursor.0.is_empty() {
        parsed.zone = Some(if joda || cursor.0.starts_with(['Z', 'z']) {
            cursor.zone().filter(Zone::is_offset)?
        } else {
            cursor.offset(":", form == Kind::Instant)?
        });
        if form == Kind::Zoned && cursor.eat("[").is_some() {
            parsed.region = Some(cursor.zone()?);
            cursor.eat("]")?;
        }
    }
    cursor.0.is_empty().then_some(parsed)
}

pub(super) fn iso(text: &str, kind: Kind) -> Res<Moment> {
    let syntax = if kind.is_joda() { Syntax::Joda } else { Syntax::Time };
    read_iso(text, kind)
        .and_then(|parsed| parsed.resolve(kind, syntax, None, false))
        .ok_or_else(|| unparseable(text, syntax))
}
