//! Functions of texts, other than those with patterns.

use super::{Arguments, Builtin, Outcome, builtin, exception, require, valid};
use crate::Machine;
use base64::prelude::{BASE64_STANDARD, Engine};
use runthrough_core::Value;

pub(super) static ALL: &[Builtin] = &[
    builtin("substring", "string,start position|string,start position,length", substring),
    builtin("string length", "string", |m, a| {
        let text = scanned(m, a)?;
        Ok(Value::Long(if a.is_camunda() { text.encode_utf16().count() } else { text.chars().count() } as i64))
    }),
    builtin("upper case", "string", |_, a| Ok(a.text(0)?.to_uppercase().into())),
    builtin("lower case", "string", |_, a| Ok(a.text(0)?.to_lowercase().into())),
    builtin("substring before", "string,match", |m, a| {
        Ok(scanned(m, a)?.split_once(a.text(1)?).unwrap_or_default().0.into())
    }),
    builtin("substring after", "string,match", |m, a| {
        Ok(scanned(m, a)?.split_once(a.text(1)?).unwrap_or_default().1.into())
    }),
    builtin("contains", "string,match", |m, a| Ok(scanned(m, a)?.contains(a.text(1)?).into())),
    builtin("starts with", "string,match", |_, a| Ok(a.text(0)?.starts_with(a.text(1)?).into())),
    builtin("ends with", "string,match", |_, a| Ok(a.text(0)?.ends_with(a.text(1)?).into())),
    builtin("string join", "list|list,delimiter|!list,delimiter,prefix,suffix", join),
    builtin("trim", "string", |_, a| Ok(a.text(0)?.trim_matches(|letter| letter <= ' ').into())),
    builtin("is blank", "string", |_, a| Ok(a.text(0)?.trim_start().is_empty().into())),
    builtin("to base64", "value", |_, a| Ok(BASE64_STANDARD.encode(a.text(0)?).into())),
    builtin("from base64", "value", |_, a| {
        Ok(Value::text(String::from_utf8_lossy(&valid(BASE64_STANDARD.decode(a.text(0)?).ok())?)))
    })
    .since_camunda8(),
    builtin("uuid", "", |m, _| {
        let (time, high, low) = (m.context.now().0, m.context.random(), m.context.random());
        let (first, second) = ((time >> 16) as u32, time as u16);
        let (version, variant) = (0x7000 | (high & 0xfff), 0x8000 | (high >> 50));
        Ok(format!("{first:08x}-{second:04x}-{version:04x}-{variant:04x}-{:012x}", low >> 16).into())
    }),
];

/// The first argument, paid for as read to its end.
pub(super) fn scanned<'a>(m: &mut Machine<'_>, a: Arguments<'a>) -> Outcome<&'a str> {
    let text = a.text(0)?;
    m.spend_on_text(text.len() / 4)?;
    Ok(text)
}

fn substring(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let text = scanned(m, a)?;
    let length = if a.len() > 2 && (a.is_camunda() || !a.value(2).is_null()) { Some(a.integer(2)?) } else { None };
    if a.is_camunda() {
        let units: Vec<u16> = text.encode_utf16().collect();
        let (count, position) = (units.len() as i64, a.integer(1)?);
        let start = if position > 0 { position - 1 } else { count + position };
        let end = length.map_or(count, |length| count.min(start + length));
        if start < 0 || start > end {
            return exception(format!("begin {start}, end {end}, length {count}"));
        }
        return Ok(String::from_utf16_lossy(&units[start as usize..end as usize]).into());
    }
    let count = text.chars().count();
    let start = a.position(1, count)?;
    require((0..=count as i64).contains(&start) && length.is_none_or(|length| length >= 0))?;
    Ok(Value::Text(text.chars().skip(start as usize).take(length.map_or(count, |length| length as usize)).collect()))
}

fn join(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let parts = a.list(0)?.iter().filter(|part| !part.is_null()).map(Value::as_str);
    let parts: Vec<&str> = valid(parts.collect())?;
    let [delimiter, prefix, suffix] = [1, 2, 3].map(|index| a.optional_text(index).map(Option::unwrap_or_default));
    let delimiter = delimiter?;
    m.spend(parts.len())?;
    m.spend_on_text(parts.len().saturating_mul(delimiter.len()))?;
    Ok([prefix?, &parts.join(delimiter), suffix?].concat().into())
}
