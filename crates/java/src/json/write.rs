//! Lists and maps to JSON text, laid out as Jackson or Groovy does it.

use crate::{Val, nested, walk};
use runthrough_core::Time;
use std::fmt::Write;

#[derive(Clone, Copy)]
pub struct Style {
    /// Groovy's ways: it escapes all but ASCII, writes dates as text, and indents by four.
    groovy: bool,
    pretty: bool,
}

impl Style {
    pub const JACKSON: Style = Style { groovy: false, pretty: false };
    pub const GROOVY: Style = Style { groovy: true, pretty: false };

    pub fn pretty(self) -> Style {
        Style { pretty: true, ..self }
    }

    pub fn write(self, val: &Val) -> String {
        let mut out = String::new();
        self.value(val, 0, &mut out);
        out
    }

    fn value(self, val: &Val, depth: usize, out: &mut String) {
        match val {
            Val::Spin(content) | Val::Jackson(Some(content)) => self.value(content, depth, out),
            Val::List(list) => self.container(&list.items(), ['[', ']'], depth, out, |item, depth, out| {
                self.value(item, depth, out);
            }),
            Val::Map(map) => self.container(&map.pairs(), ['{', '}'], depth, out, |(key, value), depth, out| {
                self.string(&key.text(), out);
                out.push_str([":", " : ", ":", ": "][usize::from(self.pretty) + 2 * usize::from(self.groovy)]);
                self.value(value, depth, out);
            }),
            Val::Date(millis) => match Time(millis.get()).civil().filter(|_| self.groovy) {
                Some(civil) => _ = write!(out, "\"{}\"", civil.strftime("%Y-%m-%dT%H:%M:%S+0000")),
                None => _ = write!(out, "{}", millis.get()),
            },
            Val::Jackson(None) => out.push_str("null"),
            Val::Null | Val::Bool(_) | Val::BigDecimal(_) | Val::BigInteger(_) => val.write_part(out),
            _ if val.double_value().is_some_and(f64::is_finite) => val.write_part(out),
            _ => self.string(&val.text(), out),
        }
    }

    fn container<T>(
        self,
        members: &[T],
        [open, close]: [char; 2],
        depth: usize,
        out: &mut String,
        member: impl Fn(&T, usize, &mut String),
    ) {
        // Jackson keeps an array on one line.
        let inline = !self.groovy && (open == '[' || members.is_empty());
        let gap = |depth: usize, out: &mut String| match (self.pretty, inline) {
            (false, _) => {}
            (true, true) => out.push(' '),
            (true, false) => _ = write!(out, "\n{:1$}", "", depth * if self.groovy { 4 } else { 2 }),
        };
        let inner = depth + usize::from(!inline);
        out.push(open);
        nested(members.len(), || {
            for (index, item) in members.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                gap(inner, out);
                member(item, inner, out);
            }
        });
        if members.is_empty() && self.groovy {
            gap(inner, out);
        }
        gap(depth, out);
        out.push(close);
    }

    fn string(self, text: &str, out: &mut String) {
        if !walk::visit(text.len()) {
            return;
        }
        out.push('"');
        for letter in text.chars() {
            match "\"\\\n\r\t\u{8}\u{c}".find(letter) {
                Some(index) => out.extend(['\\', b"\"\\nrtbf"[index].into()]),
                None if self.groovy && !(' '..='~').contains(&letter) => {
                    letter.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}"));
                }
                None if letter < ' ' => _ = write!(out, "\\u{:04X}", letter as u32),
                None => out.push(letter),
            }
        }
        out.push('"');
    }
}
