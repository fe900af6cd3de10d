//! Unary tests: input cells, and what follows `in`.

use super::{Parsed, Parser, skip};
use crate::ast::{Comparison, Expr, INPUT, Test, Tests};
use crate::names::first_word;
use runthrough_core::{Name, Value};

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
            let tests = self.positive_tests()?;
            self.expect(")")?;
            // In `not(? > 1) and ? > 0`, `not` is the function. Camunda does not look back.
            if self.rest().is_empty() || self.is_camunda() {
                return Ok(Tests::NoneOf(tests));
            }
            self.at = start;
        }
        self.positive_tests().map(Tests::OneOf)
    }

    fn positive_tests(&mut self) -> Parsed<Vec<Test>> {
        let mut tests = Vec::new();
        while tests.is_empty() || self.eat(",") {
            tests.push(self.test(true)?);
        }
        Ok(tests)
    }

    pub(super) fn tests_after_in(&mut self) -> Parsed<Vec<Test>> {
        if !self.eat("(") {
            // Camunda reads `x in list and y` as `x in (list and y)`.
            return Ok(vec![self.test(self.is_camunda())?]);
        }
        match self.test(true)? {
            Test::Value(start) if self.rest().starts_with("..") => {
                let interval = self.interval(start, false)?;
                Ok(vec![self.classify(interval)])
            }
            first => {
                let rest = if self.eat(",") { self.positive_tests()? } else { Vec::new() };
                self.expect(")")?;
                Ok([first].into_iter().chain(rest).collect())
            }
        }
    }

    /// A test that is not `wide` ends before `and`, `or` and comparisons.
    fn test(&mut self, wide: bool) -> Parsed<Test> {
        self.descend()?;
        let outer = std::mem::take(&mut self.reads_input);
        let is_simple = self.is_camunda() && (self.rest().starts_with(['<', '>']) || self.at_interval());
        let expression = match (is_simple, wide) {
            (true, _) => self.primary()?,
            (false, true) => self.expression()?,
            (false, false) => self.sum()?,
        };
        let test = self.classify(expression);
        self.reads_input = outer;
        self.depth -= 1;
        Ok(test)
    }

    /// Whether the bracket here has a `..` of its own.
    fn at_interval(&self) -> bool {
        let Some(inner) = self.rest().strip_prefix(['[', '(', ']']) else { return false };
        let (mut depth, mut quoted, mut last) = (0, false, 0);
        for byte in inner.bytes() {
            match byte {
                b'"' if last != b'\\' => quoted = !quoted,
                _ if quoted => {}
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

    /// Where a truth value is wanted, `> 5` means `? > 5`.
    pub(super) fn on_input(&mut self, expression: Expr) -> Expr {
        if !self.is_camunda() || !matches!(expression, Expr::Bound(..) | Expr::Interval(_)) {
            return expression;
        }
        self.reads_input = true;
        Expr::In(Box::new(Expr::Name(Name::new_static(INPUT))), vec![self.classify(expression)])
    }
}
