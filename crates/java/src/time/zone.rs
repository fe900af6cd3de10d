//! Time zones and offsets, in all three libraries.

use crate::{Call, Native, Raise, Res, Val};
use jiff::tz::{Offset, TimeZone};
use runthrough_core::Name;

#[derive(Clone)]
pub struct Zone {
    pub id: Name,
    pub rules: TimeZone,
}

/// `+01:00`, with this separator; `zero` stands for no offset if it is not empty.
pub(super) fn offset_text(offset: Offset, separator: &str, zero: &str) -> String {
    let minutes = offset.seconds().abs() / 60;
    match offset.seconds() {
        0 if !zero.is_empty() => zero.to_owned(),
        seconds => format!("{}{:02}{separator}{:02}", if seconds < 0 { '-' } else { '+' }, minutes / 60, minutes % 60),
    }
}

/// `Z`, `+1`, `+01`, `+0100` or `+01:00`.
pub(super) fn parse_offset(text: &str) -> Option<Offset> {
    if text == "Z" {
        return Some(Offset::UTC);
    }
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    let number: i32 = digits.parse::<u16>().ok()?.into();
    let minutes = if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
    Offset::from_seconds(minutes * if text.starts_with('-') { -60 } else { 60 }).ok()
}

impl Zone {
    pub fn utc() -> Zone {
        Zone { id: Name::new_static("UTC"), rules: TimeZone::UTC }
    }

    pub fn fixed(offset: Offset) -> Zone {
        Zone { id: offset_text(offset, ":", "Z").into(), rules: TimeZone::fixed(offset) }
    }

    pub fn named(id: &str) -> Option<Zone> {
        let rules = match id.strip_prefix("UTC").or(id.strip_prefix("GMT")) {
            Some("") => TimeZone::UTC,
            Some(offset) => TimeZone::fixed(parse_offset(offset)?),
            None if id.starts_with(['Z', '+', '-']) => return parse_offset(id).map(Zone::fixed),
            None => TimeZone::get(id).ok()?,
        };
        Some(Zone { id: id.into(), rules })
    }

    pub fn is_offset(&self) -> bool {
        self.id == "Z" || self.id.starts_with(['+', '-'])
    }
}

impl Native for Zone {
    fn class(&self) -> &'static str {
        if self.is_offset() { "java.time.ZoneOffset" } else { "java.time.ZoneId" }
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("getId" | "getID", []) => Ok(self.id.clone().into()),
            ("toZoneId", []) => Ok(call.this.clone()),
            ("getTotalSeconds", []) if self.is_offset() => {
                Ok(self.rules.to_offset(jiff::Timestamp::UNIX_EPOCH).seconds().into())
            }
            _ => Err(Raise::NoMethod),
        }
    }

    fn text(&self) -> String {
        self.id.to_string()
    }

    fn is_value(&self) -> bool {
        true
    }
}

pub(super) fn call_static(call: &Call) -> Res<Val> {
    Ok(Val::native(match call.shape() {
        ("systemDefault" | "getDefault", []) => Zone::utc(),
        ("ofHours" | "forOffsetHours", [hours]) => {
            Zone::fixed(Offset::from_seconds(call.int(hours)?.saturating_mul(3600)).map_err(super::invalid)?)
        }
        // `TimeZone` would take an unknown name for GMT, but it also knows more names than we do.
        ("getTimeZone", [id]) => {
            Zone::named(&id.text()).ok_or_else(|| Raise::unsupported(format_args!("the time zone `{id}`")))?
        }
        ("of" | "forID", [id]) => Zone::named(&call.text(id)?)
            .ok_or_else(|| Raise::new("java.time.zone.ZoneRulesException", format!("Unknown time-zone ID: {id}")))?,
        _ => return Err(Raise::NoMethod),
    }))
}
