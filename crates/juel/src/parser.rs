//! The classic grammar, which has no lambdas, assignments or collection literals.

use crate::SyntaxError;
use crate::functions;
use crate::scanner::{Scanner, Token};
use crate::tree::{Binary, Node, Unary};
use runthrough_core::limits::Limit;
use runthrough_core::{Name, format_name};

static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_EXPRESSION_DEPTH", 100);

const KEYWORDS: [&str; 16] = [
    "null",
    "true",
    "false",
    "empty",
    "div",
    "mod",
    "not",
    "and",
    "or",
    "le",
    "lt",
    "eq",
    "ne",
    "ge",
    "gt",
    "instanceof",
];

type Parse<T> = Result<T, SyntaxError>;

pub(crate) fn parse(source: &str) -> Parse<Node> {
    let mut parser = Parser { scanner: Scanner::new(source), token: Token::End, offset: 0, depth: 0 };
    let mut parts = Vec::new();
    let mut opening = None;
    loop {
        let text = parser.scanner.text();
        if !text.is_empty() || source.is_empty() {
            parts.push(Node::Text(text.into()));
        }
        let Some(sign) = parser.scanner.rest().chars().next() else { break };
        if *opening.get_or_insert(sign) != sign {
            let message = "`${` and `#{` cannot stand in one text; use one of them throughout".to_owned();
            return Err(SyntaxError { offset: parser.scanner.offset, message });
        }
        parser.scanner.offset += 2;
        parser.advance()?;
        parts.push(parser.expression()?);
        if parser.token != Token::Symbol("}") {
            return Err(parser.expected("an operator or `}`"));
        }
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Node::Composite(parts) })
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    token: Token<'a>,
    offset: usize,
    depth: u64,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Parse<()> {
        (self.token, self.offset) = self.scanner.token()?;
        Ok(())
    }

    fn eat(&mut self, symbol: &'static str) -> Parse<bool> {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, symbol: &'static str) -> Parse<()> {
        if self.eat(symbol)? { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, wanted: &str) -> SyntaxError {
        let found = match &self.token {
            Token::Word(word) if KEYWORDS.contains(word) => format!("the keyword `{word}`"),
            Token::Word(text) | Token::Symbol(text) => format!("`{text}`"),
            Token::Long(_) | Token::Double(_) => "a number".to_owned(),
            Token::String(_) => "a string".to_owned(),
            Token::End => "the end of the text".to_owned(),
        };
        SyntaxError { offset: self.offset, message: format!("expected {wanted}, but found {found}") }
    }

    fn descend(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth > DEPTH.get() {
            let message = format!("the expression is nested more than {} deep; {}", DEPTH.get(), DEPTH.how_to_raise());
            return Err(SyntaxError { offset: self.offset, message });
        }
        Ok(())
    }

    fn expression(&mut self) -> Parse<Node> {
        self.descend()?;
        let mut node = self.binary(0)?;
        if self.eat("?")? {
            let yes = self.expression()?;
            self.expect(":")?;
            node = Node::Choice(Box::new([node, yes, self.expression()?]));
        }
        self.depth -= 1;
        Ok(node)
    }

    /// The operator ahead, with its precedence.
    fn operator(&self) -> Option<(Binary, u8)> {
        let (Token::Word(text) | Token::Symbol(text)) = self.token else { return None };
        Some(match text {
            "||" | "or" => (Binary::Or, 0),
            "&&" | "and" => (Binary::And, 1),
            "==" | "eq" => (Binary::Equal, 2),
            "!=" | "ne" => (Binary::NotEqual, 2),
            "<" | "lt" => (Binary::Less, 3),
            "<=" | "le" => (Binary::AtMost, 3),
            ">" | "gt" => (Binary::Greater, 3),
            ">=" | "ge" => (Binary::AtLeast, 3),
            "+" => (Binary::Add, 4),
            "-" => (Binary::Subtract, 4),
            "*" => (Binary::Multiply, 5),
            "/" | "div" => (Binary::Divide, 5),
            "%" | "mod" => (Binary::Modulo, 5),
            _ => return None,
        })
    }

    fn binary(&mut self, lowest: u8) -> Parse<Node> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some((operator, precedence)) = self.operator().filter(|(_, precedence)| *precedence >= lowest) {
            self.advance()?;
            rest.push((operator, self.binary(precedence + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn unary(&mut self) -> Parse<Node> {
        let operator = match self.token {
            Token::Symbol("!") | Token::Word("not") => Unary::Not,
            Token::Symbol("-") => Unary::Negate,
            Token::Word("empty") => Unary::Empty,
            _ => return self.path(),
        };
        self.advance()?;
        self.descend()?;
        let operand = self.unary()?;
        self.depth -= 1;
        Ok(Node::Unary(operator, Box::new(operand)))
    }

    fn path(&mut self) -> Parse<Node> {
        let depth = self.depth;
        let mut node = self.primary()?;
        loop {
            let key = if self.eat(".")? {
                Node::String(self.name("a name")?)
            } else if self.eat("[")? {
                let key = self.expression()?;
                self.expect("]")?;
                key
            } else {
                self.depth = depth;
                return Ok(node);
            };
            self.descend()?;
            node = match self.eat("(")? {
                true => Node::Method { target: Box::new(node), name: Box::new(key), args: self.arguments()? },
                false => Node::Property(Box::new(node), Box::new(key)),
            };
        }
    }

    fn name(&mut self, wanted: &str) -> Parse<Name> {
        match self.token {
            Token::Word(word) if !KEYWORDS.contains(&word) => self.advance().map(|()| word.into()),
            _ => Err(self.expected(wanted)),
        }
    }

    fn primary(&mut self) -> Parse<Node> {
        let literal = match &self.token {
            Token::Word("null") => Node::Null,
            Token::Word("true") => Node::Bool(true),
            Token::Word("false") => Node::Bool(false),
            Token::Long(number) => Node::Long(*number),
            Token::Double(number) => Node::Double(*number),
            Token::String(text) => Node::String(text.clone()),
            Token::Symbol("(") => {
                self.advance()?;
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            _ => return self.name_or_function(),
        };
        self.advance().map(|()| literal)
    }

    fn name_or_function(&mut self) -> Parse<Node> {
        let mut name = self.name("a value")?;
        if let Some(local) = self.local_name(&name) {
            name = format_name!("{name}:{local}");
            self.advance()?;
            self.advance()?;
        }
        if !self.eat("(")? {
            return Ok(Node::Name(name));
        }
        let args = functions::prepare(&name, self.arguments()?);
        Ok(Node::Function(name, args))
    }

    /// The rest of `prefix:name(`. As on the engines, this also takes the end of `a ? b : c()`.
    fn local_name(&self, prefix: &str) -> Option<&'a str> {
        let mut ahead = (self.token == Token::Symbol(":")).then(|| self.scanner.clone())?;
        let Token::Word(local) = ahead.token().ok()?.0 else { return None };
        let is_name = !KEYWORDS.contains(&local) || functions::PREFIXES.contains(&prefix);
        (is_name && ahead.token().ok()?.0 == Token::Symbol("(")).then_some(local)
    }

    fn arguments(&mut self) -> Parse<Vec<Node>> {
        let mut args = Vec::new();
        while !self.eat(")")? {
            if !args.is_empty() && !self.eat(",")? {
                return Err(self.expected("`,` or `)`"));
            }
            args.push(self.expression()?);
        }
        Ok(args)
    }
}
