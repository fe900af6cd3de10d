//! JSON text to lists and maps. Scripts see the digits of a number as they were written, which a
//! general JSON library does not keep.

use crate::{BigDecimal, MapKind, Raise, Res, Val, coerce, walk};

/// How one of Java's libraries reads JSON.
#[derive(Clone, Copy)]
pub struct Reader {
    pub maps: MapKind,
    /// Fractions become `BigDecimal`s, not `Double`s.
    pub decimals: bool,
    /// The class of the exception for malformed text.
    pub exception: &'static str,
}

impl Reader {
    pub const JACKSON: Reader =
        Reader { maps: MapKind::Linked, decimals: false, exception: "com.fasterxml.jackson.core.JsonParseException" };

    /// Reads the first value; like the libraries, it ignores what follows.
    pub fn read(self, text: &str) -> Res<Val> {
        Cursor { reader: self, text, rest: text }.value(0)
    }
}

struct Cursor<'a> {
    reader: Reader,
    text: &'a str,
    rest: &'a str,
}

impl Cursor<'_> {
    fn malformed(&self) -> Raise {
        let found = self.rest.chars().next().map_or("end-of-input".into(), |letter| format!("character ('{letter}')"));
        Raise::new(self.reader.exception, format!("Unexpected {found} at index {}", self.text.len() - self.rest.len()))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Res<()> {
        if self.eat(token) { Ok(()) } else { Err(self.malformed()) }
    }

    fn value(&mut self, depth: u64) -> Res<Val> {
        if depth >= walk::DEPTH.get() {
            return Err(walk::too_deep().into());
        }
        if self.eat("[") {
            return self.members("]", |cursor| cursor.value(depth + 1)).map(Val::list);
        }
        if self.eat("{") {
            let entries = self.members("}", |cursor| {
                let key = cursor.string()?;
                cursor.expect(":")?;
                Ok((key, cursor.value(depth + 1)?))
            })?;
            return Ok(Val::map_of(self.reader.maps, entries));
        }
        for (word, val) in [("true", true.into()), ("false", false.into()), ("null", Val::Null)] {
            if self.eat(word) {
                return Ok(val);
            }
        }
        if self.rest.starts_with('"') { self.string() } else { self.number() }
    }

    fn members<T>(&mut self, close: &str, member: impl Fn(&mut Self) -> Res<T>) -> Res<Vec<T>> {
        let mut members = Vec::new();
        while !self.eat(close) {
            if !members.is_empty() {
                self.expect(",")?;
                // Groovy's slurper takes a comma at the end of an object.
                if self.reader.maps == MapKind::Lazy && close == "}" && self.eat(close) {
                    break;
                }
            }
            members.push(member(self)?);
        }
        Ok(members)
    }

    fn string(&mut self) -> Res<Val> {
        self.eat("");
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else { return Err(self.malformed()) };
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(text.into())
    }

    fn number(&mut self) -> Res<Val> {
        let rest = self.rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || "+-.eE".contains(letter));
        let digits = &self.rest[..self.rest.len() - rest.len()];
        let number = match coerce::parse_big_integer(digits) {
            _ if serde_json::from_str::<serde_json::Number>(digits).is_err() => None,
            Some(whole) => Some(Val::integer(whole)),
            None if self.reader.decimals => BigDecimal::parse(digits).map(Val::from),
            None => digits.parse().ok().map(Val::Double),
        };
        let number = number.ok_or_else(|| self.malformed())?;
        self.rest = rest;
        Ok(number)
    }
}
