//! Turns tokens into a tree, by the binding powers that LetsFlow gives them.

use super::lexer::{Token, tokens};
use super::{Node, Operator, Query, Trap};
use crate::js::number;
use crate::{Raised, limits};
use runthrough_core::{Name, Value};

const BARE_NUMBER: Trap = (
    "a bare number has a decimal point or stands directly before `]`",
    "LetsFlow 1.5 itself refuses this; put the number in backticks",
);
const BARE_TRUTH: Trap = ("a bare true or false is the name of a field, and so null", "put it in backticks");
const NEGATED_PATH: Trap = ("`!a.b` means `(!a).b`, which is always null", "write !(a.b)");

pub fn parse(text: &str) -> Raised<Query> {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0, deepest: 0, traps: Vec::new() };
    let root = parser.expression(0)?;
    match parser.peek(0) {
        Token::End => Ok(Query { root, traps: parser.traps }),
        _ => Err(parser.unexpected()),
    }
}

fn power(sign: &str) -> u8 {
    match sign {
        "|" => 1,
        "||" => 2,
        "&&" => 3,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 5,
        "+" | "-" => 6,
        "×" | "/" | "//" | "%" => 7,
        "[]" => 9,
        "*" => 20,
        "[?" => 21,
        "." => 40,
        "!" => 45,
        "{" => 50,
        "[" => 55,
        "(" => 60,
        _ => 0,
    }
}

fn operator(sign: &str) -> Option<Operator> {
    Some(match sign {
        "||" => Operator::Or,
        "&&" => Operator::And,
        "==" => Operator::Equal,
        "!=" => Operator::Unequal,
        "<" => Operator::Less,
        "<=" => Operator::AtMost,
        ">" => Operator::Greater,
        ">=" => Operator::AtLeast,
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" | "×" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "//" => Operator::FloorDivide,
        _ => return None,
    })
}

struct Parser<'a> {
    tokens: Vec<(Token, &'a str)>,
    at: usize,
    depth: usize,
    /// The deepest level of the expression being read, to which each further operator adds one.
    deepest: usize,
    traps: Vec<Trap>,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.at + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn sign(&self) -> &'static str {
        if let Token::Sign(sign) = self.peek(0) { sign } else { "" }
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.sign() == sign;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &str) -> Raised<()> {
        if self.eat(sign) { Ok(()) } else { Err(format!("{}, where `{sign}` should stand", self.unexpected())) }
    }

    fn unexpected(&self) -> String {
        match self.tokens.get(self.at) {
            None | Some((Token::End, _)) => "the expression ends too early".into(),
            Some((Token::Number(_), text)) if text.starts_with('-') => {
                format!("unexpected `{text}`; to subtract, put a blank after the minus")
            }
            Some((_, text)) => format!("unexpected `{text}`"),
        }
    }

    fn expression(&mut self, above: u8) -> Raised<Node> {
        self.depth += 1;
        limits::depth(self.depth, "the expression")?;
        let beside = std::mem::replace(&mut self.deepest, self.depth);
        let mut left = self.prefix()?;
        while above < power(self.sign()) {
            self.deepest += 1;
            limits::depth(self.deepest, "the expression")?;
            left = self.infix(left)?;
        }
        self.deepest = self.deepest.max(beside);
        self.depth -= 1;
        Ok(left)
    }

    fn prefix(&mut self) -> Raised<Node> {
        let token = self.peek(0).clone();
        self.at += 1;
        Ok(match token {
            Token::Variable(name) => Node::Variable(name),
            Token::Literal(value) => Node::Literal(value),
            Token::Number(value) => {
                if self.sign() == "]" {
                    self.traps.push(BARE_NUMBER);
                }
                Node::Literal(number(value))
            }
            Token::Fraction(value) => {
                self.traps.push(BARE_NUMBER);
                Node::Literal(number(value))
            }
            Token::Word(word) if word == "let" && matches!(self.peek(0), Token::Variable(_)) => self.bindings()?,
            Token::Word(name) if self.eat("(") => {
                let arguments = self.until(")")?;
                Node::Call(name, arguments)
            }
            Token::Word(name) if name == "true" || name == "false" => {
                self.traps.push(BARE_TRUTH);
                Node::Field(name)
            }
            Token::Word(name) | Token::Quoted(name) => Node::Field(name),
            Token::Sign("@") => Node::Current,
            Token::Sign("$") => Node::Root,
            Token::Sign("!") => Node::Not(self.expression(power("!"))?.into()),
            Token::Sign("&") => Node::Reference(self.expression(0)?.into()),
            Token::Sign(sign @ ("-" | "+")) => {
                let factor = Node::Literal(Value::Int(if sign == "-" { -1 } else { 1 }));
                Node::Binary(Operator::Multiply, factor.into(), self.expression(power(sign))?.into())
            }
            Token::Sign("*") => self.project(Node::Values(Node::Current.into()), "*")?,
            Token::Sign("{") => self.object()?,
            Token::Sign("(") => {
                let inner = self.expression(0)?;
                self.expect(")")?;
                inner
            }
            Token::Sign("[") if !self.at_subscript() => self.list()?,
            Token::Sign("[" | "[?" | "[]") => {
                self.at -= 1;
                self.infix(Node::Current)?
            }
            _ => {
                self.at -= 1;
                return Err(self.unexpected());
            }
        })
    }

    fn infix(&mut self, left: Node) -> Raised<Node> {
        let sign = self.sign();
        self.at += 1;
        if let Some(operator) = operator(sign) {
            return Ok(Node::Binary(operator, left.into(), self.expression(power(sign))?.into()));
        }
        if sign == "." && matches!(left, Node::Not(_)) {
            self.traps.push(NEGATED_PATH);
        }
        Ok(match sign {
            "." if self.eat("*") => self.project(Node::Values(left.into()), ".")?,
            "." => Node::Member(left.into(), self.after_dot(power("."))?.into()),
            "|" => Node::Pipe(left.into(), self.expression(power("|"))?.into()),
            "[]" => self.project(Node::Flatten(left.into()), "[]")?,
            "[?" => {
                let condition = self.expression(0)?;
                self.expect("]")?;
                Node::Filter([left, condition, self.projected("[?")?].into())
            }
            "[" if self.eat("*") => {
                self.expect("]")?;
                self.project(left, "*")?
            }
            "[" => self.subscript(left)?,
            _ => {
                self.at -= 1;
                return Err(self.unexpected());
            }
        })
    }

    fn at_subscript(&self) -> bool {
        matches!(
            (self.peek(0), self.peek(1)),
            (Token::Number(_) | Token::Sign(":"), _) | (Token::Sign("*"), Token::Sign("]"))
        )
    }

    fn subscript(&mut self, left: Node) -> Raised<Node> {
        let mut parts = [None; 3];
        let mut colons = 0;
        loop {
            if let Token::Number(position) = self.peek(0) {
                parts[colons] = Some(*position as i64);
                self.at += 1;
            }
            if colons == 2 || !self.eat(":") {
                break;
            }
            colons += 1;
        }
        self.expect("]")?;
        match (colons, parts[0]) {
            (0, Some(index)) => Ok(Node::Pipe(left.into(), Node::Index(index).into())),
            (0, None) => Err("the brackets are empty".into()),
            _ => self.project(Node::Pipe(left.into(), Node::Slice(parts).into()), "*"),
        }
    }

    fn project(&mut self, list: Node, sign: &str) -> Raised<Node> {
        Ok(Node::Project(list.into(), self.projected(sign)?.into()))
    }

    /// What a projection takes of each item.
    fn projected(&mut self, sign: &str) -> Raised<Node> {
        match self.sign() {
            next if power(next) < 10 => Ok(Node::Current),
            "[" | "[?" => self.expression(power(sign)),
            "." if self.eat(".") => self.after_dot(power(sign)),
            _ => Err(self.unexpected()),
        }
    }

    fn after_dot(&mut self, above: u8) -> Raised<Node> {
        if self.eat("[") {
            return self.list();
        }
        if self.eat("{") {
            return self.object();
        }
        match self.peek(0) {
            Token::Word(_) | Token::Quoted(_) | Token::Sign("*") => self.expression(above),
            _ => Err(self.unexpected()),
        }
    }

    /// Commas between the items are optional, as they are in LetsFlow.
    fn until(&mut self, close: &str) -> Raised<Vec<Node>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.expression(0)?);
            if self.eat(",") && self.sign() == "]" {
                return Err(self.unexpected());
            }
        }
        Ok(items)
    }

    fn list(&mut self) -> Raised<Node> {
        self.until("]").map(Node::List)
    }

    fn object(&mut self) -> Raised<Node> {
        let mut members = Vec::new();
        while let Token::Word(key) | Token::Quoted(key) = self.peek(0).clone() {
            self.at += 1;
            self.expect(":")?;
            members.push((key, self.expression(0)?));
            if !self.eat(",") && self.eat("}") {
                return Ok(Node::Object(members));
            }
        }
        Err(self.unexpected())
    }

    fn bindings(&mut self) -> Raised<Node> {
        let mut bindings: Vec<(Name, Node)> = Vec::new();
        while let Token::Variable(name) = self.peek(0).clone() {
            self.at += 1;
            self.expect("=")?;
            bindings.push((name, self.expression(0)?));
            self.eat(",");
        }
        if *self.peek(0) != Token::Word("in".into()) {
            return Err(format!("{}, where `in` should stand", self.unexpected()));
        }
        self.at += 1;
        Ok(Node::Let(bindings, self.expression(0)?.into()))
    }
}
