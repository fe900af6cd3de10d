//! Java's `toString`.

use crate::{Val, nested, walk};
use runthrough_core::{Name, format_name};
use std::fmt::{self, Write};

/// `Double.toString`.
pub fn double_text(number: f64) -> String {
    floating_text(number, format!("{number:e}"), format!("{number:?}"))
}

fn floating_text(number: f64, scientific: String, positional: String) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "Infinity" } else { "-Infinity" }.to_owned();
    }
    match scientific.split_once('e') {
        Some((digits, exponent)) if number != 0.0 && !(1e-3..1e7).contains(&number.abs()) => {
            format!("{digits}{}E{exponent}", if digits.contains('.') { "" } else { ".0" })
        }
        _ => positional,
    }
}

impl Val {
    /// `String.valueOf`.
    pub fn text(&self) -> Name {
        match self {
            Val::Str(text) | Val::GString(text) => text.clone(),
            other => format_name!("{other}"),
        }
    }

    /// Appends the text as a part of a container's, which counts towards the limit on size.
    pub fn write_part(&self, out: &mut String) {
        if self.as_str().is_none_or(|text| walk::visit(text.len())) {
            _ = write!(out, "{self}");
        }
    }
}

fn joined<T>(items: &[T], brackets: [char; 2], write: impl Fn(&T, &mut String)) -> String {
    nested(items.len(), || {
        let mut out = String::from(brackets[0]);
        for (index, item) in items.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            write(item, &mut out);
        }
        out.push(brackets[1]);
        out
    })
}

fn write_entry(key: &Val, value: &Val, out: &mut String) {
    key.write_part(out);
    out.push('=');
    value.write_part(out);
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Val::Null => f.write_str("null"),
            Val::Bool(truth) => truth.fmt(f),
            Val::Char(letter) => letter.fmt(f),
            Val::Int(number) => number.fmt(f),
            Val::Long(number) => number.fmt(f),
            Val::Float(number) => {
                f.write_str(&floating_text(f64::from(*number), format!("{number:e}"), format!("{number:?}")))
            }
            Val::Double(number) => f.write_str(&double_text(*number)),
            Val::BigInteger(number) => number.fmt(f),
            Val::BigDecimal(number) => number.fmt(f),
            Val::Str(text) | Val::GString(text) | Val::Mock(text) => f.write_str(text),
            Val::Date(millis) => match runthrough_core::Time(millis.get()).civil() {
                Some(civil) => civil.strftime("%a %b %d %H:%M:%S UTC %Y").fmt(f),
                None => runthrough_core::Time(millis.get()).fmt(f),
            },
            // Java gives an address that differs from run to run.
            Val::List(list) if list.kind.is_array() => write!(f, "{}@0", list.kind.class()),
            Val::List(list) => f.write_str(&joined(&list.items(), ['[', ']'], Val::write_part)),
            Val::Map(map) => {
                f.write_str(&joined(&map.pairs(), ['{', '}'], |(key, value), out| write_entry(key, value, out)))
            }
            Val::Entry(entry) => {
                let mut out = String::new();
                nested(2, || write_entry(&entry.key, &entry.value(), &mut out));
                f.write_str(&out)
            }
            Val::Spin(content) | Val::Jackson(Some(content)) => {
                f.write_str(&crate::json::Style::JACKSON.write(content))
            }
            Val::Jackson(None) => Ok(()),
            Val::Class(name) => write!(f, "class {name}"),
            Val::Throwable(throwable) => throwable.fmt(f),
            Val::Lent(_) | Val::Function(_) => f.write_str(&self.class()),
            Val::Native(native) => f.write_str(&native.text()),
        }
    }
}
