//! The parser's cursor, and the parts of the grammar that all others use: types and parameters.
//!
//! What the grammar here does not take may still be Groovy, so it is reported as unsupported. Only
//! what no Groovy takes, such as a missing bracket, is a syntax error.

use super::calls::Uses;
use super::lexer::{self, Token};
use super::tree::{Function, Imports, Kind, Node, Program, Variable, is_capitalized};
use crate::Problem;
use runthrough_core::limits::Limit;
use runthrough_core::{Name, format_name};
use std::sync::Arc;

static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_SCRIPT_DEPTH", 100);

/// So many links of a chain such as `a + b + c` or `a.b.c` count as one level of nesting.
const LINKS: u64 = 4;

const PRIMITIVES: [&str; 9] = ["int", "long", "double", "float", "boolean", "char", "byte", "short", "void"];

pub(super) const KEYWORDS: &[&str] = &[
    "as",
    "assert",
    "break",
    "case",
    "catch",
    "class",
    "continue",
    "def",
    "default",
    "do",
    "else",
    "enum",
    "false",
    "final",
    "finally",
    "for",
    "if",
    "import",
    "in",
    "instanceof",
    "interface",
    "new",
    "null",
    "return",
    "switch",
    "throw",
    "true",
    "try",
    "while",
];

pub(super) type Parse<T> = Result<T, Problem>;

pub(super) struct Parser {
    tokens: Vec<(Token, u32)>,
    pub at: usize,
    pub depth: u64,
    /// In a `case` label an arrow starts no lambda.
    pub in_label: bool,
    pub methods: Vec<(Name, Arc<Function>)>,
    pub imports: Imports,
    pub uses: Uses,
}

pub fn parse(source: &str) -> Parse<Program> {
    let tokens = lexer::tokens(&source.replace("\r\n", "\n"))?;
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        in_label: false,
        methods: Vec::new(),
        imports: Imports::default(),
        uses: Uses::default(),
    };
    let body = parser.statements()?;
    if *parser.peek() != Token::End {
        return Err(parser.unexpected());
    }
    let Parser { methods, imports, uses, .. } = parser;
    let program = Program { calls: uses.keys(&imports, &methods), body, methods, imports };
    super::scopes::check(&program).map(|()| program)
}

pub(super) fn too_deep(line: u32) -> Problem {
    Problem::unsupported(line, format!("nesting more than {} deep ({})", DEPTH.get(), DEPTH.how_to_raise()))
}

pub(super) fn is_primitive(name: &str) -> bool {
    PRIMITIVES.contains(&name)
}

impl Parser {
    pub fn ahead(&self, offset: usize) -> &Token {
        self.tokens.get(self.at + offset).map_or(&Token::End, |(token, _)| token)
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    /// The text of a word or symbol; empty for any other token.
    pub fn text(&self, offset: usize) -> &str {
        match self.ahead(offset) {
            Token::Word(word) => word,
            Token::Symbol(symbol) => symbol,
            _ => "",
        }
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.at.min(self.tokens.len() - 1)].1
    }

    pub fn node(&self, kind: Kind) -> Node {
        Node { line: self.tokens[self.at.clamp(1, self.tokens.len()) - 1].1, kind }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text(0) == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat_on_any_line(text) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// How many line ends come next.
    pub fn newlines(&self) -> usize {
        (0..).take_while(|offset| *self.ahead(*offset) == Token::Newline).count()
    }

    pub fn skip_newlines(&mut self) {
        self.at += self.newlines();
    }

    pub fn eat_on_any_line(&mut self, text: &str) -> bool {
        let found = self.text(self.newlines()) == text;
        if found {
            self.at += self.newlines() + 1;
        }
        found
    }

    pub fn unexpected(&self) -> Problem {
        match self.peek() {
            Token::End => Problem::syntax(self.line(), "the script ends in the middle of a statement"),
            Token::Word(_) | Token::Symbol(_) => {
                Problem::unsupported(self.line(), format!("`{}` at this place", self.text(0)))
            }
            Token::Newline => Problem::unsupported(self.line(), "the end of the line at this place"),
            _ => Problem::unsupported(self.line(), "a literal at this place"),
        }
    }

    /// Counts a link of a chain. The caller puts the depth back when the chain ends.
    pub fn link(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth > DEPTH.get().saturating_mul(LINKS) { Err(too_deep(self.line())) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Parser) -> Parse<T>) -> Parse<T> {
        let depth = self.depth;
        self.depth += LINKS - 1;
        let result = self.link().and_then(|()| inner(self));
        self.depth = depth;
        result
    }

    /// Tries a reading of what comes next, and goes back if it does not fit.
    pub fn attempt<T>(&mut self, reading: impl FnOnce(&mut Parser) -> Option<T>) -> Option<T> {
        let at = self.at;
        reading(self).or_else(|| {
            self.at = at;
            None
        })
    }

    pub fn is_name(&self, offset: usize) -> bool {
        matches!(self.ahead(offset), Token::Word(word) if !KEYWORDS.contains(&word.as_str()))
    }

    pub fn name(&mut self) -> Parse<Name> {
        if !self.is_name(0) {
            return Err(self.unexpected());
        }
        let name = self.text(0).into();
        self.at += 1;
        Ok(name)
    }

    /// Words joined by dots.
    pub fn qualified_name(&mut self) -> Parse<Name> {
        let mut name = self.name()?.to_string();
        while let (".", Token::Word(word)) = (self.text(0), self.ahead(1)) {
            name = name + "." + word;
            self.at += 2;
        }
        Ok(name.into())
    }

    /// A type, without its type arguments. Groovy too goes by the capital to tell one from a variable.
    pub fn class(&mut self) -> Option<Name> {
        self.attempt(|parser| {
            let mut name = parser.qualified_name().ok()?;
            if !is_primitive(&name) && !is_capitalized(name.rsplit('.').next()?) {
                return None;
            }
            let mut open = usize::from(parser.eat("<"));
            while open > 0 {
                match parser.text(0) {
                    "<" => open += 1,
                    closing @ (">" | ">>" | ">>>") => open = open.checked_sub(closing.len())?,
                    "," | "." | "?" | "[" | "]" => {}
                    _ => parser.is_name(0).then_some(())?,
                }
                parser.at += 1;
            }
            while parser.text(0) == "[" && parser.text(1) == "]" {
                parser.at += 2;
                name = format_name!("{name}[]");
            }
            Some(name)
        })
    }

    /// A name, after any modifiers and its type.
    pub fn variable(&mut self) -> Parse<Variable> {
        while self.eat("final") || self.eat("def") || self.is_name(1) && self.eat("var") {}
        let class = self.attempt(|parser| parser.class().filter(|_| parser.is_name(0)));
        let name = self.name()?;
        self.uses.declare(&name);
        Ok(Variable { name, class, value: None })
    }

    /// Parameters up to and with the token that ends them.
    pub fn parameters(&mut self, end: &str) -> Parse<Vec<Variable>> {
        let mut parameters = Vec::new();
        while !self.eat_on_any_line(end) {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            self.skip_newlines();
            let variable = self.variable()?;
            let in_label = std::mem::replace(&mut self.in_label, true);
            let value = self.eat("=").then(|| self.expression()).transpose();
            self.in_label = in_label;
            parameters.push(Variable { value: value?, ..variable });
        }
        Ok(parameters)
    }
}
