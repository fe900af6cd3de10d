//! Operators, and calls without parentheses.

use super::lexer::Token;
use super::parser::{Parse, Parser, is_primitive};
use super::tree::{Kind, Node};

/// From the loosest binding to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "<=>", "===", "!==", "=~", "==~"],
    &["<", "<=", ">", ">=", "in", "!in", "instanceof", "!instanceof", "as"],
    &["<<", ">>", ">>>", "..", "..<", "<..", "<..<"],
    &["+", "-"],
    &["*", "/", "%"],
];

const ASSIGNMENTS: [&str; 14] =
    ["=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", ">>>=", "&=", "|=", "^=", "?="];

impl Parser {
    /// Whether an operand comes next that no operator could be mistaken for.
    fn starts_operand(&self) -> bool {
        matches!(self.peek(), Token::Literal(_) | Token::TemplateStart)
            || self.is_name(0)
            || matches!(self.text(0), "new" | "null" | "true" | "false" | "!" | "~")
    }

    /// An expression, or a call without parentheses such as `println "a", b`.
    pub fn command(&mut self) -> Parse<Node> {
        let callee = self.expression()?;
        if !self.starts_operand() || !matches!(callee.kind, Kind::Name(_) | Kind::Member(_)) {
            return Ok(callee);
        }
        let args = self.arguments("")?;
        Ok(self.call(callee, args))
    }

    pub fn expression(&mut self) -> Parse<Node> {
        self.skip_newlines();
        self.nested(Parser::assignment)
    }

    fn assignment(&mut self) -> Parse<Node> {
        let target = self.choice()?;
        let Some(sign) = ASSIGNMENTS.into_iter().find(|sign| self.eat_on_any_line(sign)) else { return Ok(target) };
        if !matches!(target.kind, Kind::Name(_) | Kind::Member(_) | Kind::Index { .. } | Kind::List(_)) {
            self.at -= 1;
            return Err(self.unexpected());
        }
        let value = self.command()?;
        target.as_name().inspect(|name| self.uses.assign(name, &value));
        let operator = sign.strip_suffix('=').filter(|operator| !operator.is_empty());
        Ok(Node {
            line: target.line,
            kind: Kind::Assign { target: Box::new(target), operator, value: Box::new(value) },
        })
    }

    fn choice(&mut self) -> Parse<Node> {
        let condition = self.binary(0)?;
        let line = condition.line;
        let kind = if self.eat_on_any_line("?:") {
            Kind::Binary("?:", Box::new([condition, self.expression()?]))
        } else if self.eat_on_any_line("?") {
            let yes = self.expression()?;
            self.expect(":")?;
            Kind::Ternary(Box::new([condition, yes, self.expression()?]))
        } else {
            return Ok(condition);
        };
        Ok(Node { line, kind })
    }

    /// Takes the next operator of this level or a tighter one. A line may start with any but a sign.
    fn operator(&mut self, loosest: usize) -> Option<(&'static str, usize)> {
        let skipped = self.newlines();
        let (text, length) = match (self.text(skipped), self.text(skipped + 1)) {
            ("+" | "-", _) if skipped > 0 => return None,
            ("!", "in") => ("!in", 2),
            ("!", "instanceof") => ("!instanceof", 2),
            (text, _) => (text, 1),
        };
        let found = (loosest..LEVELS.len())
            .find_map(|level| Some((*LEVELS[level].iter().find(|own| **own == text)?, level)))?;
        self.at += skipped + length;
        self.skip_newlines();
        Some(found)
    }

    fn binary(&mut self, loosest: usize) -> Parse<Node> {
        let depth = self.depth;
        let mut left = self.unary()?;
        while let Some((operator, level)) = self.operator(loosest) {
            self.link()?;
            let line = self.line();
            let kind = if matches!(operator, "as" | "instanceof" | "!instanceof") {
                let (value, class) = (Box::new(left), self.class().ok_or_else(|| self.unexpected())?);
                match operator {
                    "as" => Kind::Cast { class, value, with_as: true },
                    "instanceof" => Kind::InstanceOf(value, class),
                    _ => Kind::Unary("!", Box::new(Node { line, kind: Kind::InstanceOf(value, class) })),
                }
            } else {
                let operands = Box::new([left, self.binary(level + 1)?]);
                match operator.contains("..") {
                    true => Kind::Range { ends: operands, open: [operator.starts_with('<'), operator.ends_with('<')] },
                    false => Kind::Binary(operator, operands),
                }
            };
            left = Node { line, kind };
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parse<Node> {
        let line = self.line();
        let operand = |parser: &mut Parser| parser.nested(Parser::unary).map(Box::new);
        let kind = if let Some(operator) = ["!", "~", "-", "+"].into_iter().find(|operator| self.eat(operator)) {
            Kind::Unary(operator, operand(self)?)
        } else if let Some(method) = self.step() {
            Kind::Step { target: operand(self)?, method, prefix: true }
        } else if let Some(class) = self.cast() {
            Kind::Cast { class, value: operand(self)?, with_as: false }
        } else {
            return self.power();
        };
        Ok(Node { line, kind })
    }

    /// `**` binds tighter than a sign, and from the left.
    fn power(&mut self) -> Parse<Node> {
        let (depth, mut node) = (self.depth, self.path()?);
        if let Some(method) = self.step() {
            node = self.node(Kind::Step { target: Box::new(node), method, prefix: false });
        }
        while self.eat("**") {
            self.link()?;
            let exponent = if self.text(0) == "-" { self.nested(Parser::unary) } else { self.path() }?;
            node = self.node(Kind::Binary("**", Box::new([node, exponent])));
        }
        self.depth = depth;
        Ok(node)
    }

    fn step(&mut self) -> Option<&'static str> {
        [("++", "next"), ("--", "previous")]
            .into_iter()
            .find(|(operator, _)| self.eat(operator))
            .map(|(_, method)| method)
    }

    fn cast(&mut self) -> Option<runthrough_core::Name> {
        self.attempt(|parser| {
            let class = parser.eat("(").then(|| parser.class())?.filter(|_| parser.eat(")"))?;
            let signed = is_primitive(&class) && matches!(parser.text(0), "-" | "+");
            (signed || parser.starts_operand() || matches!(parser.text(0), "(" | "[")).then_some(class)
        })
    }
}
