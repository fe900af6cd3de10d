//! A loose split of JUEL, FEEL, Groovy or JavaScript into words, literals and signs.

use runthrough_core::Value;
use runthrough_source::yaml::plain_value;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Literal(Value),
    Sign(&'a str),
}

/// The words that stand between two values.
pub(super) const OPERATORS: [&str; 9] = ["eq", "ne", "lt", "gt", "le", "ge", "and", "or", "between"];

/// `phrases` are the names that have spaces in them, the longest first.
pub(super) fn tokens<'a>(code: &'a str, phrases: &[String]) -> Vec<Token<'a>> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let length = match first {
            '"' | '\'' => {
                let end = rest[1..].find(first).map_or(rest.len(), |end| end + 1);
                tokens.push(Token::Literal(Value::text(&rest[1..end])));
                rest.len().min(end + 1)
            }
            '0'..='9' => {
                let digits = &rest[..until(&|it| !it.is_ascii_digit() && it != '.')];
                let number = digits.split("..").next().unwrap_or(digits).trim_end_matches('.');
                let negative = match tokens.as_slice() {
                    [.., Token::Sign(it), Token::Sign("-")] => !matches!(*it, ")" | "]"),
                    [.., Token::Word(it), Token::Sign("-")] => OPERATORS.contains(it),
                    rest => rest == [Token::Sign("-")],
                };
                tokens.truncate(tokens.len() - usize::from(negative));
                tokens.push(Token::Literal(plain_value(&format!("{}{number}", if negative { "-" } else { "" }))));
                number.len()
            }
            '/' if rest.starts_with("//") => until(&|it| it == '\n'),
            _ if is_letter(first) => {
                let phrase = phrases.iter().find(|phrase| rest.starts_with(phrase.as_str()));
                let word = &rest[..phrase.map_or_else(|| until(&|it| !is_letter(it)), String::len)];
                tokens.push(match word {
                    "true" | "false" | "null" => Token::Literal(plain_value(word)),
                    _ => Token::Word(word),
                });
                word.len()
            }
            _ => {
                let length = if "=!<>".contains(first) {
                    1 + rest[1..].bytes().take_while(|it| *it == b'=').count()
                } else {
                    first.len_utf8()
                };
                tokens.push(Token::Sign(&rest[..length]));
                length
            }
        };
        rest = rest[length..].trim_start();
    }
    // Groovy's `a?.b` reads what `a.b` does.
    tokens.dedup_by(|next, token| {
        let is_safe_dot = *token == Token::Sign("?") && *next == Token::Sign(".");
        if is_safe_dot {
            *token = Token::Sign(".");
        }
        is_safe_dot
    });
    tokens
}
