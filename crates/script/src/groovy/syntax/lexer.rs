//! Cuts a script into tokens.

use super::tree::Literal;
use crate::Problem;
use runthrough_core::Name;
use runthrough_java::{BigDecimal, BigInt};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    /// A name or a keyword.
    Word(Name),
    Symbol(&'static str),
    Literal(Literal),
    /// Before and after the parts of a string with `${...}`. Each part is text, or tokens in braces.
    TemplateStart,
    TemplateEnd,
    Newline,
    End,
}

/// Longer ones come before those that they start with.
const SYMBOLS: &[&str] = &[
    ">>>=", "<..<", ">>>", "<=>", "===", "!==", "==~", "..<", "<..", "...", "**=", "<<=", ">>=", "?.", "?:", "?=",
    "*.", ".&", ".@", "::", "..", "->", "=~", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "**", "<<", ">>", "(", ")", "[", "]", "{", "}", ",", ";", ":", "?", ".", "=", "<", ">",
    "+", "-", "*", "/", "%", "!", "&", "|", "^", "~", "@",
];

const MAX_BRACKETS: usize = 1000;

pub(super) struct Lexer<'a> {
    pub rest: &'a str,
    pub line: u32,
    pub tokens: Vec<(Token, u32)>,
    /// The closing brackets that are due, each with the line of its opening one.
    open: Vec<(&'static str, u32)>,
}

pub(super) fn is_name_part(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(super) fn tokens(source: &str) -> Result<Vec<(Token, u32)>, Problem> {
    let mut lexer =
        Lexer { rest: source.trim_start_matches('\u{feff}'), line: 1, tokens: Vec::new(), open: Vec::new() };
    while lexer.token()? {}
    if let Some((due, line)) = lexer.open.pop() {
        return Err(Problem::syntax(line, format!("a `{due}` is missing")));
    }
    lexer.push(Token::End);
    Ok(lexer.tokens)
}

impl<'a> Lexer<'a> {
    pub fn push(&mut self, token: Token) {
        self.tokens.push((token, self.line));
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count() as u32;
        taken
    }

    pub fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !fits(letter)).unwrap_or(self.rest.len()))
    }

    /// Reads from a `{` to its `}`.
    pub fn braces(&mut self) -> Result<(), Problem> {
        let outer = self.open.len();
        while self.token()? && self.open.len() > outer {}
        Ok(())
    }

    /// Reads one token, or what separates two; false at the end.
    fn token(&mut self) -> Result<bool, Problem> {
        self.take_while(|letter| letter.is_whitespace() && letter != '\n');
        let Some(first) = self.rest.chars().next() else { return Ok(false) };
        let starts = |text: &str| self.rest.starts_with(text);
        match first {
            '\n' => {
                // Inside round and square brackets a line's end means nothing.
                if self.open.last().is_none_or(|(due, _)| *due == "}") {
                    self.push(Token::Newline);
                }
                self.take(1);
            }
            '\\' if starts("\\\n") => _ = self.take(2),
            _ if starts("//") || starts("#!") => _ = self.take_while(|letter| letter != '\n'),
            _ if starts("/*") => {
                let end =
                    self.rest[2..].find("*/").ok_or_else(|| Problem::syntax(self.line, "the comment has no end"))?;
                self.take(end + 4);
            }
            _ if starts("$/") => return Err(Problem::unsupported(self.line, "a string in `$/.../$`")),
            '\'' | '"' => self.string()?,
            '/' if self.expects_operand() => self.string()?,
            '0'..='9' => self.number()?,
            '.' if self.expects_operand() && self.rest[1..].starts_with(|digit: char| digit.is_ascii_digit()) => {
                self.number()?
            }
            _ if is_name_part(first) || first == '$' => {
                let word = self.take_while(|letter| is_name_part(letter) || letter == '$');
                self.push(Token::Word(word.into()));
            }
            _ => self.symbol(first)?,
        }
        Ok(true)
    }

    fn expects_operand(&self) -> bool {
        match self.tokens.last().map(|(token, _)| token) {
            Some(Token::Word(word)) => {
                matches!(word.as_str(), "return" | "case" | "in" | "assert" | "else" | "println")
            }
            Some(Token::Symbol(")" | "]" | "}" | "++" | "--") | Token::Literal(_) | Token::TemplateEnd) => false,
            _ => true,
        }
    }

    fn symbol(&mut self, first: char) -> Result<(), Problem> {
        let symbol = SYMBOLS.iter().copied().find(|symbol| self.rest.starts_with(symbol));
        let mut symbol = symbol.ok_or_else(|| Problem::syntax(self.line, format!("unexpected character {first:?}")))?;
        // `list?[0]` is a safe index, but `flag?[0]:[]` a choice.
        if self.rest.starts_with("?[")
            && !self.rest.split(['\n', ';']).next().unwrap_or_default().replace("?:", "").contains(':')
        {
            symbol = "?[";
        }
        match symbol {
            "(" | "[" | "?[" | "{" if self.open.len() == MAX_BRACKETS => {
                return Err(super::parser::too_deep(self.line));
            }
            "(" => self.open.push((")", self.line)),
            "[" | "?[" => self.open.push(("]", self.line)),
            "{" => self.open.push(("}", self.line)),
            ")" | "]" | "}" if self.open.pop().is_none_or(|(due, _)| due != symbol) => {
                return Err(Problem::syntax(self.line, format!("unexpected `{symbol}`")));
            }
            _ => {}
        }
        self.push(Token::Symbol(symbol));
        self.take(symbol.len());
        Ok(())
    }

    fn number(&mut self) -> Result<(), Problem> {
        let mut text = self.take_while(is_name_part).to_ascii_lowercase();
        let digit_after = |rest: &str, signs: &[char]| {
            rest.strip_prefix(signs).is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()))
        };
        if digit_after(self.rest, &['.']) {
            text = text + self.take(1) + &self.take_while(is_name_part).to_ascii_lowercase();
        }
        if text.ends_with('e') && !text.starts_with("0x") && digit_after(self.rest, &['+', '-']) {
            text = text + self.take(1) + &self.take_while(is_name_part).to_ascii_lowercase();
        }
        let literal = number(&text.replace('_', ""))
            .ok_or_else(|| Problem::unsupported(self.line, format!("the number {text}")))?;
        self.push(Token::Literal(literal));
        Ok(())
    }
}

fn number(text: &str) -> Option<Literal> {
    let suffixes: &[char] = if text.starts_with("0x") { &['i', 'l', 'g'] } else { &['i', 'l', 'g', 'd', 'f'] };
    let (digits, suffix) = text.split_at(text.strip_suffix(suffixes).unwrap_or(text).len());
    let whole = match (digits.strip_prefix("0x"), digits.strip_prefix("0b"), suffix) {
        (_, _, "d") => return digits.parse().ok().map(Literal::Double),
        (_, _, "f") => return digits.parse().ok().map(Literal::Float),
        (Some(hex), ..) => BigInt::parse_bytes(hex.as_bytes(), 16)?,
        (_, Some(bits), _) => BigInt::parse_bytes(bits.as_bytes(), 2)?,
        _ if digits.contains(['.', 'e']) => return BigDecimal::parse(digits).map(Literal::BigDecimal),
        _ if digits.starts_with('0') => BigInt::parse_bytes(digits.as_bytes(), 8)?,
        _ => BigDecimal::parse(digits)?.unscaled,
    };
    Some(match (i32::try_from(&whole), i64::try_from(&whole), suffix) {
        (Ok(small), _, "" | "i") => Literal::Int(small),
        (_, Ok(long), "" | "l") => Literal::Long(long),
        _ => Literal::BigInteger(whole),
    })
}
