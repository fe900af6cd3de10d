//! Numbers, texts, lists, intervals and contexts as they are written.

use super::{Parsed, Parser, skip};
use crate::Number;
use crate::ast::{Expr, Interval};
use crate::names::{KEYWORDS, first_word, starts_word};
use runthrough_core::{Name, Value};

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Tells `list[1]` from the `[` that closes `[1..2[`, and `[]` from a list that begins with `]1..2]`.
pub(super) fn starts_value(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_digit() || "\"@(`{-[".contains(letter))
        || (text.starts_with(starts_word) && !KEYWORDS.contains(&first_word(text)))
}

/// The character that `\uXXXX`, a pair of those, or `\UXXXXXX` stands for, and the bytes that it takes.
fn code_point(text: &str) -> Option<(char, usize)> {
    let hex = |text: &str, prefix: &str, width: usize| {
        let digits = text.strip_prefix(prefix)?.get(..width).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    };
    if let Some(code) = hex(text, "\\U", 6) {
        return Some((char::from_u32(code)?, 8));
    }
    let first = hex(text, "\\u", 4)?;
    let units = [first as u16, hex(&text[6..], "\\u", 4).unwrap_or(0) as u16];
    let letter = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((letter, 6 * letter.len_utf16()))
}

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Parsed<Expr> {
        let rest = self.rest();
        let mut length = digits(rest);
        if let Some(fraction) = rest[length..].strip_prefix('.').map(digits).filter(|count| *count > 0) {
            length += 1 + fraction;
        }
        if let Some(power) = rest[length..].strip_prefix(['e', 'E']).filter(|_| !self.is_camunda()) {
            let unsigned = power.strip_prefix(['+', '-']).unwrap_or(power);
            if digits(unsigned) > 0 {
                length = rest.len() - unsigned.len() + digits(unsigned);
            }
        }
        let Some(number) = Number::parse(&rest[..length]) else {
            return self.fail("this number is too large for FEEL");
        };
        self.advance(length);
        Ok(Expr::Literal(number.into()))
    }

    pub(super) fn string(&mut self) -> Parsed<Name> {
        let Some(mut rest) = self.rest().strip_prefix('"') else { return self.expected("a text in double quotes") };
        let mut text = String::new();
        while let Some(stop) = rest.find(['"', '\\']) {
            text.push_str(&rest[..stop]);
            rest = &rest[stop..];
            let (letter, length) = match rest.as_bytes() {
                [b'"', ..] => {
                    self.advance(self.rest().len() - rest.len() + 1);
                    return Ok(text.into());
                }
                [_, b'n', ..] => ('\n', 2),
                [_, b'r', ..] => ('\r', 2),
                [_, b't', ..] => ('\t', 2),
                [_, b'b', ..] if self.is_camunda() => ('\u{8}', 2),
                [_, b'f', ..] if self.is_camunda() => ('\u{c}', 2),
                [_, quoted @ (b'"' | b'\'' | b'\\'), ..] => (char::from(*quoted), 2),
                // Any other backslash stays, for the sake of patterns.
                _ => code_point(rest).filter(|_| !self.is_camunda()).unwrap_or(('\\', 1)),
            };
            text.push(letter);
            rest = &rest[length..];
        }
        self.fail("this text has no closing quote")
    }

    /// After `[`.
    pub(super) fn list_or_interval(&mut self) -> Parsed<Expr> {
        let opens_interval =
            |text: &str| skip(text).starts_with(|letter: char| letter.is_ascii_digit() || letter == '"');
        if self.rest().strip_prefix(']').is_some_and(|after| !opens_interval(after)) {
            self.advance(1);
            return Ok(Expr::Literal(Value::list([])));
        }
        let mut items = vec![self.expression()?];
        if self.rest().starts_with("..") {
            return self.interval(items.remove(0), true);
        }
        while !self.eat("]") {
            if !self.eat(",") {
                return self.expected("`,` or `]`");
            }
            items.push(self.expression()?);
        }
        let literals: Option<Vec<Value>> = items.iter().map(|item| item.as_literal().cloned()).collect();
        Ok(literals.map_or(Expr::List(items), |values| Expr::Literal(values.into())))
    }

    /// After its start.
    pub(super) fn interval(&mut self, start: Expr, start_included: bool) -> Parsed<Expr> {
        self.expect("..")?;
        let end = self.expression()?;
        let end_included = self.eat("]");
        if !(end_included || self.eat(")") || self.eat("[")) {
            return self.expected("`]` or `)` to close the range");
        }
        Ok(Expr::Interval(Box::new(Interval { start, end, start_included, end_included })))
    }

    /// After `{`.
    pub(super) fn context(&mut self) -> Parsed<Expr> {
        let entries = self.separated("}", |parser| {
            let name = if parser.rest().starts_with('"') { parser.string()? } else { parser.free_name()? };
            parser.expect(":")?;
            // Only a function sees its own name; to another entry, `a+b: a+b` is a sum.
            if first_word(parser.rest()) == "function" {
                parser.declared.insert(&name);
            }
            let entry = parser.expression()?;
            parser.declared.insert(&name);
            Ok((name, entry))
        })?;
        Ok(Expr::Context(entries, None))
    }
}
