//! Operands: literals, closures, and the members, indexes and calls that follow them.

use super::lexer::Token;
use super::parser::{Parse, Parser};
use super::tree::{Function, Kind, Literal, Member, Navigation, Node, Variable};
use crate::Problem;
use runthrough_core::{Name, format_name};
use std::sync::Arc;

type Entry = (Option<Node>, Node);

impl Parser {
    pub fn path(&mut self) -> Parse<Node> {
        let depth = self.depth;
        let mut node = self.primary()?;
        loop {
            let line = self.line();
            let takes_closure =
                matches!(node.kind, Kind::Name(_) | Kind::Member(_) | Kind::Method(..) | Kind::Function(..));
            node = if let Some(dot) =
                [".", "?.", "*.", ".@", ".&", "::"].into_iter().find(|dot| self.eat_on_any_line(dot))
            {
                self.member(node, dot)?
            } else if let Some(bracket) = ["[", "?["].into_iter().find(|bracket| self.eat(bracket)) {
                let mut indexes = self.arguments("]")?;
                let index = if indexes.len() == 1 { indexes.remove(0) } else { self.node(Kind::List(indexes)) };
                Node {
                    line,
                    kind: Kind::Index { target: Box::new(node), index: Box::new(index), safe: bracket == "?[" },
                }
            } else if self.eat("(") {
                let args = self.arguments(")")?;
                self.call(node, args)
            } else if takes_closure && self.text(if node.as_name().is_some() { 0 } else { self.newlines() }) == "{" {
                let closure = self.closure()?;
                if let Kind::Method(_, args) | Kind::Function(_, args) = &mut node.kind {
                    args.push(closure);
                    continue;
                }
                self.call(node, vec![closure])
            } else {
                self.depth = depth;
                return Ok(node);
            };
            self.link()?;
        }
    }

    fn member(&mut self, target: Node, dot: &str) -> Parse<Node> {
        self.skip_newlines();
        let name = match self.peek().clone() {
            Token::Word(word) => self.text_node(word),
            Token::Literal(Literal::Text(_)) | Token::TemplateStart | Token::Symbol("(") => self.primary()?,
            _ => return Err(self.unexpected()),
        };
        let navigation = match (dot, name.as_text()) {
            (".&" | "::", Some(method)) => return Ok(self.node(Kind::Reference(Box::new(target), method.clone()))),
            ("?.", _) => Navigation::Safe,
            ("*.", _) => Navigation::Each,
            _ => Navigation::Plain,
        };
        let member = Member { target, name, navigation };
        if !self.starts_arguments() {
            self.uses.member(&member, false);
        }
        Ok(self.node(Kind::Member(Box::new(member))))
    }

    fn starts_arguments(&self) -> bool {
        matches!(self.text(0), "(" | "{")
            || self.is_name(0)
            || matches!(self.peek(), Token::Literal(_) | Token::TemplateStart)
    }

    /// Takes the next token for this text.
    fn text_node(&mut self, text: Name) -> Node {
        self.at += 1;
        self.node(Kind::Literal(Literal::Text(text)))
    }

    pub fn call(&mut self, callee: Node, args: Vec<Node>) -> Node {
        let line = callee.line;
        let kind = match callee.kind {
            Kind::Name(name) => {
                self.uses.function(&name);
                Kind::Function(name, args)
            }
            Kind::Member(member) => {
                self.uses.member(&member, true);
                Kind::Method(member, args)
            }
            _ => {
                let name = Node { line, kind: Kind::Literal(Literal::Text("call".into())) };
                Kind::Method(Box::new(Member { target: callee, name, navigation: Navigation::Plain }), args)
            }
        };
        Node { line, kind }
    }

    /// Elements and named entries, up to and with `end`; to the last comma's operand if that is empty.
    fn elements(&mut self, end: &str) -> Parse<(Vec<Node>, Vec<Entry>)> {
        let (mut elements, mut entries) = (Vec::new(), Vec::new());
        let in_label = std::mem::replace(&mut self.in_label, false);
        while end.is_empty() || self.text(0) != end {
            self.skip_newlines();
            if self.eat("*") {
                let (is_map, spread) = (self.eat(":"), self.expression()?);
                if is_map {
                    entries.push((None, spread))
                } else {
                    elements.push(self.node(Kind::Spread(Box::new(spread))))
                }
            } else {
                let first = match (self.peek().clone(), self.text(1)) {
                    (Token::Word(key), ":") => self.text_node(key),
                    _ if end == ")" => self.command()?,
                    _ => self.expression()?,
                };
                if self.eat(":") { entries.push((Some(first), self.expression()?)) } else { elements.push(first) }
            }
            if !self.eat(",") {
                break;
            }
        }
        self.in_label = in_label;
        if !end.is_empty() {
            self.expect(end)?;
        }
        Ok((elements, entries))
    }

    /// Named arguments become a map that stands first.
    pub fn arguments(&mut self, end: &str) -> Parse<Vec<Node>> {
        let (mut args, named) = self.elements(end)?;
        if !named.is_empty() {
            args.insert(0, self.node(Kind::Map(named)));
        }
        Ok(args)
    }

    fn primary(&mut self) -> Parse<Node> {
        if let Some(parameters) = self.lambda_head()? {
            let body = if self.text(self.newlines()) == "{" { self.block()? } else { vec![self.command()?] };
            return Ok(self.node(Kind::Closure(Arc::new(Function {
                parameters: Some(parameters),
                returns: None,
                body,
            }))));
        }
        if self.text(0) == "{" {
            return self.closure();
        }
        let (line, token) = (self.line(), self.peek().clone());
        let is_name = self.is_name(0);
        self.at += 1;
        let kind = match token {
            Token::Literal(literal) => Kind::Literal(literal),
            Token::TemplateStart => self.template()?,
            Token::Word(name) if is_name => Kind::Name(name),
            Token::Word(word) if word == "null" => Kind::Literal(Literal::Null),
            Token::Word(word) if word == "true" || word == "false" => Kind::Literal(Literal::Bool(word == "true")),
            Token::Word(word) if word == "new" => self.creation()?,
            Token::Word(word) if word == "switch" => self.switch()?,
            Token::Symbol("(") => match self.elements(")")? {
                (mut one, named) if one.len() == 1 && named.is_empty() => Kind::Block(vec![one.remove(0)]),
                // The targets of `(a, b) = list`.
                (several, _) if self.text(0) == "=" => Kind::List(several),
                _ => return Err(self.unexpected()),
            },
            Token::Symbol("[") if self.eat(":") => self.expect("]").map(|()| Kind::Map(Vec::new()))?,
            Token::Symbol("[") => match self.elements("]")? {
                (elements, entries) if entries.is_empty() => Kind::List(elements),
                (elements, entries) if elements.is_empty() => Kind::Map(entries),
                _ => return Err(Problem::syntax(line, "a literal mixes a list's elements with a map's entries")),
            },
            _ => {
                self.at -= 1;
                return Err(self.unexpected());
            }
        };
        Ok(Node { line, kind })
    }

    fn template(&mut self) -> Parse<Kind> {
        let mut parts = Vec::new();
        while *self.peek() != Token::TemplateEnd {
            parts.push(match self.text(0) {
                "{" if self.has_arrow(1) => return Err(Problem::unsupported(self.line(), "a closure inside a string")),
                "{" => self.block().map(|body| self.node(Kind::Block(body)))?,
                _ => self.primary()?,
            });
        }
        self.at += 1;
        Ok(Kind::Template(parts))
    }

    fn creation(&mut self) -> Parse<Kind> {
        let class = self.class().ok_or_else(|| self.unexpected())?;
        if class.ends_with("[]") {
            self.expect("{")?;
            let elements = self.arguments("}")?;
            return Ok(Kind::Cast { class, value: Box::new(self.node(Kind::List(elements))), with_as: true });
        }
        if self.eat("[") {
            let length = self.arguments("]")?;
            return if self.text(0) == "[" {
                Err(self.unexpected())
            } else {
                Ok(Kind::New(format_name!("{class}[]"), length))
            };
        }
        self.expect("(")?;
        let args = self.arguments(")")?;
        if self.text(0) == "{" {
            return Err(Problem::unsupported(self.line(), "defining a class"));
        }
        Ok(Kind::New(class, args))
    }

    /// Whether the tokens from this offset on are parameters, and an arrow after them.
    pub fn has_arrow(&self, from: usize) -> bool {
        let mut previous = "";
        for offset in from.. {
            match (self.ahead(offset), self.text(offset)) {
                (_, "->") => return true,
                (Token::Newline, _) if previous.is_empty() || previous == "," => {}
                (Token::Literal(_), _) | (_, "null" | "true" | "false") if previous == "=" => {}
                (_, text @ ("," | "." | "<" | ">" | ">>" | "?" | "[" | "]" | "def" | "final" | "=")) => previous = text,
                // In `{ f = x -> ... }` the arrow is a lambda's.
                (_, text) if self.is_name(offset) && previous != "=" => previous = text,
                _ => break,
            }
        }
        false
    }

    fn closure(&mut self) -> Parse<Node> {
        self.expect("{")?;
        let line = self.line();
        let parameters = self.has_arrow(0).then(|| self.parameters("->")).transpose()?;
        let body = self.nested(Parser::statements)?;
        self.expect("}")?;
        Ok(Node { line, kind: Kind::Closure(Arc::new(Function { parameters, returns: None, body })) })
    }

    /// `x ->` or `(a, b) ->`.
    fn lambda_head(&mut self) -> Parse<Option<Vec<Variable>>> {
        if self.in_label {
            return Ok(None);
        }
        if self.is_name(0) && self.text(1) == "->" {
            return self.parameters("->").map(Some);
        }
        let is_part = |offset: &usize| {
            self.is_name(*offset) || matches!(self.text(*offset), "," | "def" | "final" | "." | "<" | ">")
        };
        let close = if self.text(0) == "(" { 1 + (1..).take_while(is_part).count() } else { return Ok(None) };
        if (self.text(close), self.text(close + 1)) != (")", "->") {
            return Ok(None);
        }
        self.at += 1;
        let parameters = self.parameters(")")?;
        self.expect("->").map(|()| Some(parameters))
    }
}
