//! Operators, calls and the expressions that begin with a keyword.

use super::literals::starts_value;
use super::{Parsed, Parser, skip};
use crate::ast::{Comparison, Expr, INPUT, Iteration, Lambda, LoopKind, Operator};
use crate::builtins::temporal_literal;
use crate::names::{KEYWORDS, first_word, starts_word};
use crate::{Number, Type};
use runthrough_core::Value;
use std::sync::Arc;

/// From the loosest to the tightest.
const LEVELS: [&[Operator]; 3] =
    [&[Operator::Add, Operator::Subtract], &[Operator::Multiply, Operator::Divide], &[Operator::Power]];

fn joined(mut parts: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.descend()?;
        self.expression_start = self.at;
        let mut alternatives = Vec::new();
        loop {
            let mut conditions = vec![self.comparison()?];
            while self.eat_word("and") {
                conditions.push(self.comparison()?);
            }
            alternatives.push(joined(conditions, Expr::And));
            if !self.eat_word("or") {
                self.depth -= 1;
                return Ok(joined(alternatives, Expr::Or));
            }
        }
    }

    pub(super) fn comparison_symbol(&mut self) -> Option<Comparison> {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        [AtMost, AtLeast, NotEqual, Less, Greater, Equal].into_iter().find(|comparison| self.eat(comparison.symbol()))
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let outer = self.depth;
        let mut left = self.sum()?;
        if self.is_camunda() && matches!(left, Expr::Bound(..) | Expr::Interval(_)) {
            return Ok(self.on_input(left));
        }
        // Camunda's comparisons do not chain.
        while self.depth == outer || !self.is_camunda() {
            left = if let Some(comparison) = self.comparison_symbol() {
                Expr::Compare(comparison, Box::new(left), Box::new(self.value()?))
            } else if self.eat_word("between") {
                let low = self.sum()?;
                self.expect("and")?;
                Expr::Between(Box::new([left, low, self.sum()?]))
            } else if self.eat_word("in") {
                Expr::In(Box::new(left), self.tests_after_in()?)
            } else if self.eat_word("instance") {
                self.expect("of")?;
                Expr::InstanceOf(Box::new(left), Box::new(self.type_reference()?))
            } else {
                break;
            };
            self.descend()?;
        }
        self.depth = outer;
        Ok(left)
    }

    /// A sum where Camunda allows no range.
    fn value(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let value = self.sum()?;
        if self.is_camunda() && matches!(value, Expr::Bound(..) | Expr::Interval(_)) {
            self.at = start;
            return self.fail("Camunda allows a range only as a test or as a function's argument");
        }
        Ok(value)
    }

    pub(super) fn sum(&mut self) -> Parsed<Expr> {
        let first = self.operand()?;
        self.arithmetic(first, 0)
    }

    /// Carries on after `first` with the operators of this level and tighter ones.
    fn arithmetic(&mut self, first: Expr, level: usize) -> Parsed<Expr> {
        let Some(operators) = LEVELS.get(level) else { return Ok(first) };
        let first = self.arithmetic(first, level + 1)?;
        let mut rest = Vec::new();
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator.symbol())) {
            let operand = self.operand()?;
            rest.push((*operator, self.arithmetic(operand, level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Arithmetic(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let outer = self.depth;
        let mut signs = 0;
        while self.eat("-") {
            signs += 1;
            self.descend()?;
        }
        let mut operand = self.primary()?;
        loop {
            let rest = self.rest();
            operand = if !rest.starts_with("..") && self.eat(".") {
                Expr::Path(Box::new(operand), self.name(true)?)
            } else if rest.starts_with('[') && starts_value(skip(&rest[1..])) && self.eat("[") {
                let condition = self.expression()?;
                self.expect("]")?;
                Expr::Filter(Box::new(operand), Box::new(condition))
            } else if (!self.is_camunda() || matches!(operand, Expr::Name(_) | Expr::Path(..))) && self.eat("(") {
                self.call(operand)?
            } else {
                break;
            };
            self.descend()?;
        }
        self.depth = outer;
        Ok((0..signs).fold(operand, |operand, _| match operand.as_literal().and_then(Number::of) {
            Some(number) => Expr::Literal(number.negated().into()),
            None => Expr::Negate(Box::new(operand)),
        }))
    }

    /// After `(`.
    fn call(&mut self, callee: Expr) -> Parsed<Expr> {
        let (named, mut names) = (self.at_named_argument(), Vec::new());
        let arguments = self.separated(")", |parser| {
            if named {
                names.push(parser.free_name()?);
                parser.expect(":")?;
            }
            if parser.is_camunda() && parser.at_interval() { parser.primary() } else { parser.expression() }
        })?;
        if let (Expr::Name(name), [Expr::Literal(Value::Text(text))], false) = (&callee, &arguments[..], named)
            && let Some(value) = temporal_literal(name, text, self.syntax.flavour)
        {
            return Ok(Expr::Literal(value));
        }
        Ok(Expr::call(callee, arguments, names))
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        match self.rest().as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [b'"', ..] => Ok(Expr::Literal(self.string()?.into())),
            [b'@' | b'[' | b']' | b'(' | b'{' | b'<' | b'>', ..] => self.symbolic(),
            [b'=', b'=', ..] => self.expected("a value"),
            [b'=', ..] | [b'!', b'=', ..] if !self.is_camunda() => self.symbolic(),
            _ => self.worded(),
        }
    }

    fn symbolic(&mut self) -> Parsed<Expr> {
        if self.eat("@") {
            let text = self.string()?;
            Ok(Expr::Literal(temporal_literal("@", &text, self.syntax.flavour).into()))
        } else if self.eat("[") {
            self.list_or_interval()
        } else if self.eat("{") {
            self.context()
        } else if self.eat("]") {
            let start = self.expression()?;
            self.interval(start, false)
        } else if let Some(comparison) = self.comparison_symbol() {
            self.descend()?;
            let endpoint = self.sum()?;
            self.depth -= 1;
            Ok(Expr::Bound(comparison, Box::new(endpoint)))
        } else {
            self.expect("(")?;
            let inner = self.expression()?;
            if self.rest().starts_with("..") { self.interval(inner, false) } else { self.expect(")").map(|()| inner) }
        }
    }

    fn worded(&mut self) -> Parsed<Expr> {
        let word = first_word(self.rest());
        let after = skip(&self.rest()[word.len()..]);
        let before_name =
            after.starts_with('`') || (after.starts_with(starts_word) && !KEYWORDS.contains(&first_word(after)));
        let is_statement = word == "if" || (before_name && matches!(word, "for" | "some" | "every"));
        if is_statement && self.is_camunda() && self.at != self.expression_start {
            return self.fail(format!("Camunda needs parentheses around this `{word}`"));
        }
        match word {
            _ if self.declared_name(false).is_some() => {}
            "null" | "true" | "false" => {
                self.advance(word.len());
                return Ok(Expr::Literal(word.parse::<bool>().ok().into()));
            }
            "if" if self.eat(word) => return self.conditional(),
            "for" if before_name && self.eat(word) => return self.iterations(LoopKind::For, "return"),
            "some" if before_name && self.eat(word) => return self.iterations(LoopKind::Some, "satisfies"),
            "every" if before_name && self.eat(word) => return self.iterations(LoopKind::Every, "satisfies"),
            "function" if after.starts_with('(') && self.eat(word) => return self.function(),
            _ => {}
        }
        let name = self.name(false)?;
        self.reads_input |= name == INPUT;
        Ok(Expr::Name(name))
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        self.expect("else")?;
        Ok(Expr::If(Box::new([condition, then, self.expression()?])))
    }

    fn iterations(&mut self, kind: LoopKind, keyword: &str) -> Parsed<Expr> {
        let (outer, mut iterations) = (self.depth, Vec::new());
        while iterations.is_empty() || self.eat(",") {
            let (name, from) =
                (self.iteration_name()?, if self.is_camunda() { self.value()? } else { self.expression()? });
            let to = if self.eat("..") { Some(self.expression()?) } else { None };
            iterations.push(Iteration { name, from, to });
            self.descend()?;
        }
        self.expect(keyword)?;
        let body = self.expression()?;
        self.depth = outer;
        Ok(Expr::Loop(kind, iterations, Box::new(body)))
    }

    fn function(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let parameters = self.separated(")", |parser| {
            let name = parser.free_name()?;
            parser.declared.insert(&name);
            let is_typed = !parser.is_camunda() && parser.eat(":");
            Ok((name, if is_typed { parser.type_reference()? } else { Type::Any }))
        })?;
        let is_external = self.eat_word("external");
        let body = self.expression()?;
        let body = if is_external { Expr::Unsupported("an external function".into()) } else { body };
        Ok(Expr::Function(Arc::new(Lambda { parameters, body })))
    }
}
