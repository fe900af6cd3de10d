//! A rough cut of a script into tokens: enough to tell code from strings and comments.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or a regular expression.
    Quoted,
    Symbol,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub line: u32,
}

const SYMBOLS: [&str; 11] = ["===", "!==", "...", "==", "!=", "<=", ">=", "=>", "?.", "??", "**"];

fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// The length of what starts with a quote or a slash, up to and with its end.
fn quoted(text: &str) -> usize {
    let (bytes, mut at, mut in_class) = (text.as_bytes(), 1, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if bytes[0] == b'/' => in_class = byte == b'[',
            _ if byte == bytes[0] && !in_class || byte == b'\n' => return at + 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// The text of a template is cut like code, so that the calls in its `${...}` are seen.
fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut line, mut in_template) = (Vec::<Token>::new(), 0, 1, false);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let until = |end: fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
        let divides = tokens.last().is_some_and(|last| match last.kind {
            Kind::Symbol => matches!(last.text, ")" | "]" | "}"),
            _ => !matches!(last.text, "return" | "case" | "typeof"),
        });
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '/' if !in_template && rest.starts_with("//") => (None, until(|letter| letter == '\n')),
            '/' if !in_template && rest.starts_with("/*") => (None, rest.find("*/").map_or(rest.len(), |end| end + 2)),
            '/' if !in_template && !divides => (Some(Kind::Quoted), quoted(rest)),
            '\'' | '"' if !in_template => (Some(Kind::Quoted), quoted(rest)),
            '0'..='9' => (Some(Kind::Number), until(|letter| !is_word_part(letter) && letter != '.')),
            _ if is_word_part(first) => (Some(Kind::Word), until(|letter| !is_word_part(letter))),
            _ => (
                Some(Kind::Symbol),
                SYMBOLS
                    .iter()
                    .find(|symbol| rest.starts_with(**symbol))
                    .map_or(first.len_utf8(), |symbol| symbol.len()),
            ),
        };
        in_template ^= first == '`';
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], start, line }));
        line += rest[..length].matches('\n').count() as u32;
        start += length;
    }
    tokens
}

pub(super) struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    /// For each opening parenthesis, the place of its closing one, and the other way round.
    pub partners: FxHashMap<usize, usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Tokens<'a> {
        let (all, mut open, mut partners) = (tokens(source), Vec::new(), FxHashMap::default());
        for (at, token) in all.iter().enumerate() {
            if token.text == "(" {
                open.push(at);
            } else if let Some(opening) = open.pop_if(|_| token.text == ")") {
                partners.extend([(opening, at), (at, opening)]);
            }
        }
        Tokens { all, partners }
    }

    /// Empty beyond either end.
    pub fn text(&self, at: usize, offset: isize) -> &'a str {
        at.checked_add_signed(offset).and_then(|at| self.all.get(at)).map_or("", |token| token.text)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.all.get(at).is_some_and(|token| token.kind == Kind::Word)
    }

    pub fn is_member(&self, at: usize) -> bool {
        matches!(self.text(at, -1), "." | "?.")
    }
}
