//! Cuts a query into tokens.

use crate::Raised;
use crate::js::json;
use runthrough_core::{Name, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    Word(Name),
    Quoted(Name),
    Variable(Name),
    Number(f64),
    /// A bare number with a decimal point.
    Fraction(f64),
    Literal(Value),
    Sign(&'static str),
    End,
}

/// Longer signs come before those that they start with.
const SIGNS: [&str; 32] = [
    "[?", "[]", "||", "&&", "==", "!=", "<=", ">=", "//", "(", ")", "[", "]", "{", "}", "*", ",", ".", ":", "@", "$",
    "+", "-", "%", "/", "×", "!", "<", ">", "=", "&", "|",
];

/// Each token with the text that spells it.
pub fn tokens(text: &str) -> Raised<Vec<(Token, &str)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches([' ', '\t', '\n', '\r']);
    while !rest.is_empty() {
        let (token, length) = token(rest)?;
        tokens.push((token, &rest[..length]));
        rest = rest[length..].trim_start_matches([' ', '\t', '\n', '\r']);
    }
    tokens.push((Token::End, ""));
    Ok(tokens)
}

fn token(text: &str) -> Raised<(Token, usize)> {
    let mut chars = text.chars();
    let (first, second) = (chars.next().unwrap_or(' '), chars.next().unwrap_or(' '));
    let starts_word = |c: char| c.is_ascii_alphabetic() || c == '_';
    let word_end = run(text, 1, |c| c.is_ascii_alphanumeric() || c == b'_');
    Ok(match first {
        c if starts_word(c) => (Token::Word(text[..word_end].into()), word_end),
        '$' if starts_word(second) => (Token::Variable(text[1..word_end].into()), word_end),
        '0'..='9' => number(text),
        '-' if second.is_ascii_digit() => number(text),
        '"' => {
            let end = closing(text, b'"')?;
            (Token::Quoted(json::parse(&text[..=end])?.as_str().unwrap_or_default().into()), end + 1)
        }
        '\'' => {
            let end = closing(text, b'\'')?;
            (Token::Literal(text[1..end].replace("\\\\", "\\").replace("\\'", "'").into()), end + 1)
        }
        '`' => {
            let end = closing(text, b'`')?;
            let value = json::parse(&text[1..end].replace("\\`", "`"))
                .map_err(|_| format!("{} is not JSON; write a text as 'text'", &text[..=end]))?;
            (Token::Literal(value), end + 1)
        }
        '−' => (Token::Sign("-"), first.len_utf8()),
        '÷' => (Token::Sign("/"), first.len_utf8()),
        _ => {
            let sign = SIGNS.into_iter().find(|sign| text.starts_with(sign));
            sign.map(|sign| (Token::Sign(sign), sign.len())).ok_or(format!("unknown character `{first}`"))?
        }
    })
}

fn run(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text.bytes().skip(from).take_while(|c| belongs(*c)).count()
}

fn number(text: &str) -> (Token, usize) {
    let whole = run(text, 1, |c| c.is_ascii_digit());
    let end = run(text, whole + 1, |c| c.is_ascii_digit());
    if text[whole..].starts_with('.') && end > whole + 1 {
        return (Token::Fraction(text[..end].parse().unwrap_or_default()), end);
    }
    // LetsFlow reads on over minus signs and drops what follows them: `3-1` is 3.
    (Token::Number(text[..whole].parse().unwrap_or_default()), run(text, whole, |c| c.is_ascii_digit() || c == b'-'))
}

fn closing(text: &str, quote: u8) -> Raised<usize> {
    let mut at = 1;
    while let Some(&c) = text.as_bytes().get(at) {
        if c == quote {
            return Ok(at);
        }
        at += if c == b'\\' { 2 } else { 1 };
    }
    Err(format!("the closing {} is missing", char::from(quote)))
}
