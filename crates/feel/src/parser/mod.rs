//! The parser's entry points and its cursor. It has no separate lexer, since what a name is depends on its place.

mod expression;
mod literals;
mod naming;
mod unary_tests;

use crate::ast::{Expr, Tests};
use crate::names::{first_word, is_space};
use crate::{Flavour, Names, Type};
use runthrough_core::limits::Limit;
use runthrough_java::SyntaxError;

static NESTING: Limit = Limit::new("RUNTHROUGH_MAX_FEEL_NESTING", 200);

/// What a parser needs to know of the model around an expression.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub flavour: Flavour,
    pub names: &'a [&'a Names],
    /// Further names that only follow a `.`.
    pub properties: &'a [&'a Names],
    /// The model's own types.
    pub types: &'a dyn Fn(&str) -> Option<Type>,
}

impl Syntax<'_> {
    pub fn new(flavour: Flavour) -> Syntax<'static> {
        Syntax { flavour, names: &[], properties: &[], types: &|_| None }
    }

    pub fn expression(&self, text: &str) -> Result<Expr, SyntaxError> {
        self.whole(text, Parser::expression)
    }

    pub fn tests(&self, text: &str) -> Result<Tests, SyntaxError> {
        self.whole(text, Parser::unary_tests)
    }

    pub fn type_reference(&self, text: &str) -> Result<Type, SyntaxError> {
        self.whole(text, Parser::type_reference)
    }

    fn whole<'a, T>(&'a self, text: &'a str, rule: fn(&mut Parser<'a>) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Parser {
            syntax: self,
            text,
            at: 0,
            depth: 0,
            declared: Names::default(),
            reads_input: false,
            in_test: false,
            expression_start: 0,
        };
        parser.advance(0);
        let result = rule(&mut parser)?;
        if parser.rest().is_empty() { Ok(result) } else { parser.expected("an operator or the end") }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

struct Parser<'a> {
    syntax: &'a Syntax<'a>,
    text: &'a str,
    /// Always past any space and comments.
    at: usize,
    depth: u64,
    /// The names that the expression itself has declared so far.
    declared: Names,
    /// Whether the test being read has used `?`.
    reads_input: bool,
    in_test: bool,
    /// Where the latest expression began.
    expression_start: usize,
}

/// The text after leading space and comments.
fn skip(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        text = match text.as_bytes() {
            [b'/', b'/', ..] => text.split_once('\n').map_or("", |(_, rest)| rest),
            [b'/', b'*', ..] => match text[2..].split_once("*/") {
                Some((_, rest)) => rest,
                None => return text,
            },
            _ => return text,
        };
    }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn is_camunda(&self) -> bool {
        self.syntax.flavour.is_camunda()
    }

    fn advance(&mut self, bytes: usize) {
        self.at = self.text.len() - skip(&self.rest()[bytes..]).len();
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.rest().starts_with(word) && first_word(self.rest()) == word && self.eat(word)
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        let found = if symbol.starts_with(char::is_alphabetic) { self.eat_word(symbol) } else { self.eat(symbol) };
        if found { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    /// Items with commas between, up to and including `close`.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Counts a level of the tree; the caller restores `depth`.
    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > NESTING.get() {
            return self.fail(format!(
                "the expression is nested more than {} deep; {}",
                NESTING.get(),
                NESTING.how_to_raise()
            ));
        }
        Ok(())
    }

    fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { offset: self.at, message: message.into() })
    }

    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        let (rest, before) = (self.rest(), &self.text[..self.at]);
        let Some(letter) = rest.chars().next() else {
            return self.fail(format!("expected {wanted}, but the text ends"));
        };
        let word = first_word(rest);
        let found = if word.is_empty() || letter == '\'' { &rest[..letter.len_utf8()] } else { word };
        let hint = match letter {
            '=' if before.ends_with('=') || rest.starts_with("==") => "; FEEL compares with a single `=`",
            '&' | '|' => "; FEEL writes `and` and `or`",
            '!' if !rest.starts_with("!=") => "; FEEL writes `not(...)`",
            '\'' | '“' | '”' | '„' | '‘' => "; FEEL puts text in straight double quotes",
            '{' if before.ends_with(['$', '#']) => "; `${...}` is JUEL, not FEEL",
            '*' if before.ends_with('/') => "; the comment is not closed",
            _ if !word.is_empty() && self.is_camunda() && before.trim_end().ends_with(char::is_alphabetic) => {
                "; Camunda needs backticks around a name with spaces"
            }
            _ => "",
        };
        self.fail(format!("expected {wanted}, but found `{}`{hint}", &found[..found.floor_char_boundary(40)]))
    }
}
