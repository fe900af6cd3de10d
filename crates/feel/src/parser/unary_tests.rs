//! Unary tests: input cells, and what follows `in`.

use super::{Parsed, Parser, skip};
use crate::ast::{Comparison, Expr, INPUT, Test, Tests};
use crate::names::first_word;
use runthrough_core::{Name, Value};

/// How far one test reaches.
#[derive(Clone, Copy)]
enum Reach {
    /// It ends before `and`, `or` and comparisons.
    Sum,
    Expression,
    /// As an expression, but Camunda ends it after a leading `< 5` or interval.
    Cell,
}

impl Parser<'_> {
    pub(super) fn unary_tests(&mut self) -> Parsed<Tests> {
        let rest = self.rest();
        if rest.strip_prefix('-').is_some_and(|after| skip(after).is_empty()) {
            self.advance(1);
            return Ok(Tests::Any);
        }
        if first_word(rest) == "not" && skip(&rest[3..]).starts_with('(') {
            let start = self.at;
            self.expect("not")?;
            self.expect("(")?;
            let tests = self.positive_tests(Reach::Cell)?;
            self.expect(")")?;
            // In `not(? > 1) and ? > 0`, `not` is the function. Camunda does not look back.
            if self.rest().is_empty() || self.is_camunda() {
                return Ok(Tests::NoneOf(tests));
            }
            self.at = start;
        }
        self.positive_tests(Reach::Cell).map(Tests::OneOf)
    }

    fn positive_tests(&mut self, reach: Reach) -> Parsed<Vec<Test>> {
        let mut tests = Vec::new();
        while tests.is_empty() || self.eat(",") {
            tests.push(self.test(reach)?);
        }
        Ok(tests)
    }

    pub(super) fn tests_after_in(&mut self) -> Parsed<Vec<Test>> {
        if !self.eat("(") {
            // Camunda reads `x in list and y` as `x in (list and y)`.
            return Ok(vec![self.test(if self.is_camunda() { Reach::Cell } else { Reach::Sum })?]);
        }
        match self.test(Reach::Expression)? {
            Test::Value(start) if self.rest().starts_with("..") => {
                let interval = self.interval(start, false)?;
                Ok(vec![self.classify(interval)])
            }
            first => {
                let rest = if self.eat(",") { self.positive_tests(Reach::Expression)? } else { Vec::new() };
                self.expect(")")?;
                Ok([first].into_iter().chain(rest).collect())
            }
        }
    }

    fn test(&mut self, reach: Reach) -> Parsed<Test> {
        self.descend()?;
        let outer = std::mem::take(&mut self.reads_input);
        let was_in_test = std::mem::replace(&mut self.in_test, true);
        let expression = match reach {
            Reach::Cell if self.is_camunda() && (self.rest().starts_with(['<', '>']) || self.at_interval()) => {
                self.primary()?
            }
            Reach::Cell | Reach::Expression => self.expression()?,
            Reach::Sum => self.sum()?,
        };
        self.in_test = was_in_test;
        let test = self.classify(expression);
        self.reads_input = outer;
        self.depth -= 1;
        Ok(test)
    }

    /// Whether the bracket here has a `..` of its own.
    pub(super) fn at_interval(&self) -> bool {
        let Some(inner) = self.rest().strip_prefix(['[', '(', ']']) else { return false };
        let (mut depth, mut quoted, mut last) = (0, false, 0u8);
        for (at, byte) in inner.bytes().enumerate() {
            match byte {
                b'"' if last != b'\\' => quoted = !quoted,
                _ if quoted => {}
                b'i' if depth == 0 && last.is_ascii_whitespace() && first_word(&inner[at..]) == "in" => break,
                b'.' if last == b'.' && depth == 0 => return true,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' | b',' if depth == 0 => break,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
            last = byte;
        }
        false
    }

    fn classify(&self, expression: Expr) -> Test {
        match expression {
            Expr::Bound(comparison, endpoint) => Test::Compare(comparison, *endpoint),
            Expr::Interval(interval) => Test::Within(interval),
            _ if self.reads_input => Test::Condition(expression),
            // Anywhere but at the very end, Camunda takes `true` for a condition that holds.
            Expr::Literal(Value::Bool(_)) if self.rest().is_empty() => Test::Compare(Comparison::Equal, expression),
            _ => Test::Value(expression),
        }
    }

    /// To Camunda, `> 5` within an expression means `? > 5`.
    pub(super) fn on_input(&mut self, range: Expr) -> Expr {
        self.reads_input = true;
        let input = if self.in_test { Expr::Name(Name::new_static(INPUT)) } else { Expr::NULL };
        Expr::In(Box::new(input), vec![self.classify(range)])
    }
}
