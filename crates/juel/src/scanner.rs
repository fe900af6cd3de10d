//! Cuts an expression into text and tokens.

use crate::SyntaxError;
use runthrough_core::Name;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name or a keyword.
    Word(&'a str),
    Symbol(&'static str),
    Long(i64),
    Double(f64),
    String(Name),
    End,
}

const SYMBOLS: [&str; 23] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", "[", "]", "(", ")", ",", ".",
    "}",
];

#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    source: &'a str,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Scanner<'a> {
        Scanner { source, offset: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { offset: self.offset, message: message.into() }
    }

    /// Reads up to the next `${` or `#{` that no backslash escapes.
    pub fn text(&mut self) -> String {
        let mut text = String::new();
        while let Some(letter) = self.rest().chars().next() {
            if self.rest().starts_with("${") || self.rest().starts_with("#{") {
                if !text.ends_with('\\') {
                    break;
                }
                text.pop();
            }
            text.push(letter);
            self.offset += letter.len_utf8();
        }
        text
    }

    /// The next token inside braces, and where it starts.
    pub fn token(&mut self) -> Result<(Token<'a>, usize), SyntaxError> {
        let rest = self.rest().trim_start_matches(runthrough_java::lang::string::is_white);
        self.offset = self.source.len() - rest.len();
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
        let (token, length) = match rest.chars().next() {
            None => (Token::End, 0),
            Some(quote @ ('\'' | '"')) => self.string(quote)?,
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) => {
                self.number()?
            }
            Some(letter) if is_word(letter) => {
                let length = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            }
            Some(letter) => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => (Token::Symbol(symbol), symbol.len()),
                None if letter == '=' => return Err(self.error("`=` is no operator; to compare, write `==`")),
                None => return Err(self.error(format!("{letter:?} cannot stand in an expression"))),
            },
        };
        self.offset += length;
        Ok((token, self.offset - length))
    }

    fn string(&self, quote: char) -> Result<(Token<'a>, usize), SyntaxError> {
        let mut text = String::new();
        let mut letters = self.rest().char_indices().skip(1);
        while let Some((index, letter)) = letters.next() {
            match letter {
                '\\' => match letters.next() {
                    Some((_, escaped)) if escaped == quote || escaped == '\\' => text.push(escaped),
                    Some((_, other)) => {
                        return Err(self.error(format!("`\\{other}` is no escape; for a backslash, write `\\\\`")));
                    }
                    None => break,
                },
                _ if letter == quote => return Ok((Token::String(text.into()), index + 1)),
                _ => text.push(letter),
            }
        }
        Err(self.error(format!("the string lacks its closing {quote}")))
    }

    fn number(&self) -> Result<(Token<'a>, usize), SyntaxError> {
        let bytes = self.rest().as_bytes();
        let digits_from = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let whole = digits_from(0);
        let mut end = if bytes.get(whole) == Some(&b'.') { digits_from(whole + 1) } else { whole };
        if let Some(b'e' | b'E') = bytes.get(end) {
            let start = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
            if digits_from(start) > start {
                end = digits_from(start);
            }
        }
        let digits = &self.rest()[..end];
        let token =
            if end == whole { digits.parse().ok().map(Token::Long) } else { digits.parse().ok().map(Token::Double) };
        token.map(|token| (token, end)).ok_or_else(|| self.error(format!("{digits} is too large for a whole number")))
    }
}
