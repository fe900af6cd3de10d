//! String literals: quoted once or thrice, or between slashes.

use super::lexer::{Lexer, Token, is_name_part};
use super::tree::Literal;
use crate::Problem;

impl Lexer<'_> {
    pub(super) fn string(&mut self) -> Result<(), Problem> {
        let line = self.line;
        let quote = self.take(if self.rest.starts_with("'''") || self.rest.starts_with("\"\"\"") { 3 } else { 1 });
        let (slashy, mut template) = (quote == "/", false);
        let mut units: Vec<u16> = Vec::new();
        while !self.rest.starts_with(quote) {
            let letter = self.rest.chars().next().filter(|letter| *letter != '\n' || slashy || quote.len() == 3);
            let letter =
                letter.ok_or_else(|| Problem::syntax(line, format!("the string lacks its closing {quote}")))?;
            self.take(letter.len_utf8());
            let interpolates = self.rest.starts_with(|next: char| next == '{' || next == '_' || next.is_alphabetic());
            match letter {
                '\\' if !slashy => units.extend(self.escape()?),
                '\\' if self.rest.starts_with('/') => units.extend(self.take(1).encode_utf16()),
                '$' if interpolates && !quote.starts_with('\'') => {
                    if !std::mem::replace(&mut template, true) {
                        self.push(Token::TemplateStart);
                    }
                    self.push_text(&std::mem::take(&mut units));
                    self.interpolation()?;
                }
                '$' if quote.starts_with('"') => {
                    return Err(Problem::syntax(
                        self.line,
                        "a `$` in a string needs a name after it, or a backslash before it",
                    ));
                }
                _ => units.extend(&*letter.encode_utf16(&mut [0; 2])),
            }
        }
        self.take(quote.len());
        self.push_text(&units);
        if template {
            self.push(Token::TemplateEnd);
        }
        Ok(())
    }

    fn push_text(&mut self, units: &[u16]) {
        self.push(Token::Literal(Literal::Text(String::from_utf16_lossy(units).into())));
    }

    /// `${...}`, or `$a.b` as if it stood in braces.
    fn interpolation(&mut self) -> Result<(), Problem> {
        if self.rest.starts_with('{') {
            return self.braces();
        }
        self.push(Token::Symbol("{"));
        loop {
            let word = self.take_while(is_name_part);
            self.push(Token::Word(word.into()));
            if !self
                .rest
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(|next: char| next.is_alphabetic() || next == '_'))
            {
                self.push(Token::Symbol("}"));
                return Ok(());
            }
            self.take(1);
            self.push(Token::Symbol("."));
        }
    }

    /// What follows a backslash; nothing for the end of a line.
    fn escape(&mut self) -> Result<Option<u16>, Problem> {
        let letter = self.rest.chars().next().unwrap_or_default();
        let octal = self.rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (unit, length) = match letter {
            '\n' => (None, 1),
            '\\' | '\'' | '"' | '$' => (Some(letter as u16), 1),
            'u' if let Some(Ok(unit)) = self.rest.get(1..5).map(|hex| u16::from_str_radix(hex, 16)) => (Some(unit), 5),
            '0'..='7' => (u16::from_str_radix(&self.rest[..octal], 8).ok(), octal),
            _ => match "nrtbfs".find(letter) {
                Some(index) => (Some(b"\n\r\t\x08\x0c "[index].into()), 1),
                None => {
                    return Err(Problem::syntax(
                        self.line,
                        format!("`\\{letter}` is no escape; for a backslash, write `\\\\`"),
                    ));
                }
            },
        };
        self.take(length);
        Ok(unit)
    }
}
