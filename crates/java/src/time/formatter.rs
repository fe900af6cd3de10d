//! `DateTimeFormatter`, in `java.time` and Joda-Time, and `SimpleDateFormat`.

use super::format::{self, Part, Syntax};
use super::moment::{Kind, Moment};
use super::parse;
use super::zone::Zone;
use crate::{Call, Native, Raise, Res, Val, lang};
use std::cell::{Cell, RefCell};

#[derive(Clone)]
pub struct Formatter {
    parts: Vec<Part>,
    syntax: Syntax,
    /// For one of the ISO formats, the kind whose text it reads.
    iso: Option<Kind>,
    /// The count of the letter `X` that follows if the value has an offset; 0 for none.
    offset: usize,
    zone: RefCell<Option<Zone>>,
    lenient: Cell<bool>,
}

impl Formatter {
    pub(super) fn new(pattern: &str, syntax: Syntax) -> Res<Formatter> {
        Ok(Formatter {
            parts: format::parts(pattern, syntax)?,
            syntax,
            iso: None,
            offset: 0,
            zone: RefCell::new(None),
            lenient: Cell::new(true),
        })
    }

    pub(super) fn format(&self, moment: &Moment) -> Res<String> {
        let zone = if self.iso == Some(Kind::Instant) { Some(Zone::utc()) } else { self.zone.borrow().clone() };
        let moment = match zone {
            Some(zone) if moment.kind.is_absolute() => Moment::absolute(Kind::Zoned, moment.at.timestamp(), zone)?,
            _ => moment.clone(),
        };
        Ok(match self.iso {
            Some(Kind::Instant) if moment.kind.is_absolute() => moment.to(Kind::Instant)?.text(),
            Some(Kind::Zoned) if moment.kind == Kind::DateTime => {
                format::format(&self.parts[..self.parts.len() - 1], self.syntax, &moment)?
            }
            Some(Kind::Zoned) if !moment.zone.is_offset() => {
                format!("{}[{}]", format::format(&self.parts, self.syntax, &moment)?, moment.zone.id)
            }
            _ if self.offset > 0 && moment.kind.is_absolute() => {
                format::format(&[&self.parts[..], &[Part::Field('X', self.offset)]].concat(), self.syntax, &moment)?
            }
            _ => format::format(&self.parts, self.syntax, &moment)?,
        })
    }

    pub(super) fn parse(&self, text: &str, kind: Kind) -> Res<Moment> {
        let parsed = match self.iso {
            Some(form) => parse::read_iso(text, form),
            None => parse::by_pattern(text, &self.parts, self.syntax)?,
        };
        let lenient = self.lenient.get() && self.iso.is_none();
        let moment = parsed.and_then(|parsed| parsed.resolve(kind, self.syntax, self.zone.borrow().clone(), lenient));
        moment.ok_or_else(|| parse::unparseable(text, self.syntax))
    }
}

impl Native for Formatter {
    fn class(&self) -> &'static str {
        match self.syntax {
            Syntax::Simple => "java.text.SimpleDateFormat",
            Syntax::Joda => "org.joda.time.format.DateTimeFormatter",
            Syntax::Time => "java.time.format.DateTimeFormatter",
        }
    }

    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match (self.syntax, call.name, call.args) {
            (Syntax::Simple, "format", [date]) => {
                let millis = if let Val::Date(millis) = date { Some(millis.get()) } else { date.long_value() };
                let millis = millis.ok_or_else(|| Raise::illegal_argument("Cannot format given Object as a Date"))?;
                self.format(&Moment::at_millis(Kind::Zoned, millis)?)?.into()
            }
            (Syntax::Simple, "parse", [text]) => Val::date(self.parse(&call.text(text)?, Kind::Instant)?.millis()),
            (Syntax::Simple, "setTimeZone", [zone]) => {
                call.native::<Zone>(zone).map(|zone| *self.zone.borrow_mut() = Some(zone.clone()))?.into()
            }
            (Syntax::Simple, "setLenient", [lenient]) => {
                call.bool(lenient).map(|lenient| self.lenient.set(lenient))?.into()
            }
            (Syntax::Simple, ..) => return Err(Raise::NoMethod),
            (_, "format" | "print", [moment]) => self.format(call.native(moment)?)?.into(),
            (_, "withZone", [zone]) => {
                Val::native(Formatter { zone: RefCell::new(Some(call.native::<Zone>(zone)?.clone())), ..self.clone() })
            }
            (_, "withLocale", [locale]) => lang::english(locale).map(|()| call.this.clone())?,
            (Syntax::Joda, "parseDateTime", [text]) => Val::native(self.parse(&call.text(text)?, Kind::Joda)?),
            (Syntax::Joda, "parseLocalDate", [text]) => Val::native(self.parse(&call.text(text)?, Kind::JodaDate)?),
            _ => return Err(Raise::NoMethod),
        })
    }
}

pub(super) fn call_static(call: &Call) -> Res<Val> {
    let (syntax, pattern, locale) = match call.shape() {
        ("ofPattern", [pattern, locale @ ..]) => (Syntax::Time, pattern, locale),
        ("forPattern", [pattern, locale @ ..]) => (Syntax::Joda, pattern, locale),
        ("new", [pattern, locale @ ..]) => (Syntax::Simple, pattern, locale),
        _ => return Err(Raise::NoMethod),
    };
    let formatter = Formatter::new(&call.text(pattern)?, syntax)?;
    // The locale shows only in names and weeks.
    if formatter
        .parts
        .iter()
        .any(|part| matches!(part, Part::Field('E' | 'a' | 'z' | 'w' | 'Y', _) | Part::Field('M' | 'L', 3..)))
    {
        locale.iter().try_for_each(lang::english)?;
    }
    Ok(Val::native(formatter))
}

pub(super) fn constant(name: &str) -> Option<Val> {
    let (pattern, iso) = match name {
        "ISO_LOCAL_DATE" | "ISO_DATE" => ("yyyy-MM-dd", Some(Kind::Date)),
        "ISO_LOCAL_TIME" | "ISO_TIME" => ("HH:mm:ssn", Some(Kind::Time)),
        "ISO_LOCAL_DATE_TIME" => ("yyyy-MM-dd'T'HH:mm:ssn", Some(Kind::DateTime)),
        "ISO_OFFSET_DATE_TIME" => ("yyyy-MM-dd'T'HH:mm:ssnXXX", Some(Kind::Offset)),
        "ISO_DATE_TIME" | "ISO_ZONED_DATE_TIME" => ("yyyy-MM-dd'T'HH:mm:ssnXXX", Some(Kind::Zoned)),
        "ISO_INSTANT" => ("X", Some(Kind::Instant)),
        "BASIC_ISO_DATE" => ("yyyyMMdd", None),
        _ => return None,
    };
    let offset = match name {
        "ISO_DATE" | "ISO_TIME" => 3,
        "BASIC_ISO_DATE" => 2,
        _ => 0,
    };
    let mut formatter = Formatter { iso, offset, ..Formatter::new(pattern, Syntax::Time).ok()? };
    for part in &mut formatter.parts {
        if let Part::Field(letter @ 'n', _) = part {
            *letter = 'f';
        }
    }
    Some(Val::native(formatter))
}
