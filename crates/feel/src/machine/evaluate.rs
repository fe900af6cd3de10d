//! The walk over an expression's tree.

use super::Machine;
use crate::ast::{Comparison, Expr, INPUT, Interval, Operator};
use crate::builtins::Builtin;
use crate::compare::{both, compare, order};
use crate::function::Callable;
use crate::range::Range;
use crate::{Type, arithmetic, literal, property::property, xml};
use runthrough_core::{Fault, FaultKind, Name, Value, Vars};
use runthrough_java::{Context, Thrown};
use std::borrow::Cow;

impl Machine<'_> {
    #[inline]
    pub fn evaluate(&mut self, expression: &Expr) -> Result<Value, Thrown> {
        match expression {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Name(name) => self.variable(name),
            _ => self.nested(|machine| machine.compound(expression)),
        }
    }

    /// Spares a literal its copy.
    #[inline]
    pub(super) fn operand<'e>(&mut self, expression: &'e Expr) -> Result<Cow<'e, Value>, Thrown> {
        match expression {
            Expr::Literal(value) => Ok(Cow::Borrowed(value)),
            _ => self.evaluate(expression).map(Cow::Owned),
        }
    }

    // Each arm is one call, which keeps this frame small in deep recursion.
    fn compound(&mut self, expression: &Expr) -> Result<Value, Thrown> {
        match expression {
            Expr::Literal(_) | Expr::Name(_) => self.evaluate(expression),
            Expr::Path(base, name) => self.evaluate(base).and_then(|base| self.path(&base, name)),
            Expr::Filter(list, condition) => self.filter(list, condition),
            Expr::List(items) => self.list(items),
            Expr::Context(entries, result) => self.scoped(|machine| machine.entries(entries, result.as_deref())),
            Expr::Row(entries) => self.row(entries),
            Expr::Interval(interval) => self.interval(interval),
            Expr::Bound(comparison, end) => {
                self.evaluate(end).and_then(|end| self.made(Range::bound(*comparison, end).into()))
            }
            Expr::Negate(operand) => self.negation(operand),
            Expr::Arithmetic(first, rest) => self.arithmetic(first, rest),
            Expr::Compare(comparison, left, right) => self.comparison(*comparison, left, right),
            Expr::Between(parts) => self.between(parts),
            Expr::In(value, tests) => {
                self.evaluate(value).and_then(|value| self.any_test(tests, &value).map(Value::from))
            }
            Expr::InstanceOf(value, wanted) => self.instance_of(value, wanted),
            Expr::And(parts) => self.junction(parts, false),
            Expr::Or(parts) => self.junction(parts, true),
            Expr::If(parts) => self.conditional(parts),
            Expr::Loop(kind, iterations, body) => self.run_loop(*kind, iterations, body),
            Expr::Function(lambda) => self.closure(lambda, None),
            Expr::Call(call) => self.call(call),
            Expr::Typed(value, wanted) | Expr::Required(value, wanted) => {
                self.evaluate(value).and_then(|value| self.convert(value, wanted))
            }
            Expr::Hosted(index) => self.host.run(*index, self),
            Expr::Unsupported(what) => Err(Fault::new(FaultKind::Unsupported, format!("{what} cannot be run here"))
                .remedy("write its logic in FEEL, or test this decision on a live engine")
                .into()),
        }
    }

    #[inline]
    fn variable(&mut self, name: &str) -> Result<Value, Thrown> {
        match self.lookup(name)? {
            Some(Value::Json(content)) => Ok((*content).clone()),
            Some(Value::Xml(text)) => Ok(xml::context(&text).into()),
            None => self.unknown(name),
            Some(value) => Ok(value),
        }
    }

    fn unknown(&mut self, name: &str) -> Result<Value, Thrown> {
        match (self.flavour.is_camunda(), name) {
            (true, INPUT) => Err(Thrown::Exception("`?` can only be used inside a unary test".into())),
            (false, _) if let Some(builtin) = Builtin::named(name) => Ok(Callable::Builtin(builtin).into()),
            _ => self.null_because(|| format!("there is no variable `{name}`")),
        }
    }

    fn path(&mut self, base: &Value, name: &str) -> Result<Value, Thrown> {
        if let Value::List(items) = base.plain() {
            self.spend(items.len())?;
            return items.iter().map(|item| self.path(item, name)).collect::<Result<Vec<_>, _>>().map(Value::from);
        }
        match property(base.plain(), name, self.flavour) {
            Some(value) => Ok(value),
            None => self.null_because(|| format!("{} has no `{name}`", literal(base))),
        }
    }

    fn list(&mut self, items: &[Expr]) -> Result<Value, Thrown> {
        let items = items.iter().map(|item| self.evaluate(item)).collect::<Result<Vec<_>, _>>()?;
        self.made(items.into())
    }

    fn row(&mut self, entries: &[(Name, Expr)]) -> Result<Value, Thrown> {
        let entries = entries.iter().map(|(name, entry)| Ok((name.clone(), self.evaluate(entry)?)));
        let row = entries.collect::<Result<Vars, Thrown>>()?;
        self.made(row.into())
    }

    fn entries(&mut self, entries: &[(Name, Expr)], result: Option<&Expr>) -> Result<Value, Thrown> {
        let mut context = Vars::new();
        for (name, entry) in entries {
            // In Camunda, a function does not see its own entry.
            let value = if self.flavour.is_camunda() { self.evaluate(entry) } else { self.evaluate_as(name, entry) }?;
            if result.is_none() && context.insert(name.clone(), value.clone()).is_some() && !self.flavour.is_camunda() {
                return self.null_because(|| format!("the context has two entries `{name}`"));
            }
            self.bind(name.clone(), value);
        }
        match result {
            Some(result) => self.evaluate(result),
            None => self.made(context.into()),
        }
    }

    /// Evaluates what is to be known by this name, so that a function can call itself.
    pub fn evaluate_as(&mut self, name: &Name, expression: &Expr) -> Result<Value, Thrown> {
        match expression {
            Expr::Function(lambda) => self.closure(lambda, Some(name.clone())),
            Expr::Typed(inner, wanted) => self.evaluate_as(name, inner).and_then(|value| self.convert(value, wanted)),
            _ => self.evaluate(expression),
        }
    }

    fn interval(&mut self, interval: &Interval) -> Result<Value, Thrown> {
        let (start, end) = (self.evaluate(&interval.start)?, self.evaluate(&interval.end)?);
        if !start.is_null() && !end.is_null() && order(&start, &end, self.flavour).is_none() {
            return self
                .null_because(|| format!("{} and {} are not the ends of a range", literal(&start), literal(&end)));
        }
        let Interval { start_included, end_included, .. } = *interval;
        self.made(Range { start, end, start_included, end_included, comparison: None }.into())
    }

    fn negation(&mut self, operand: &Expr) -> Result<Value, Thrown> {
        let operand = self.evaluate(operand)?;
        match arithmetic::negate(&operand, self.flavour) {
            Some(value) => Ok(value),
            None => self.null_because(|| format!("-{} has no value", literal(&operand))),
        }
    }

    fn arithmetic(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Value, Thrown> {
        let mut left = self.evaluate(first)?;
        for (operator, right) in rest {
            let right = self.operand(right)?;
            left = self.operate(*operator, &left, &right)?;
        }
        Ok(left)
    }

    fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Result<Value, Thrown> {
        match (left, right) {
            (Value::Text(left), Value::Text(right)) => self.spend_on_text(left.len() + right.len())?,
            _ => self.spend(if operator == Operator::Power { 50 } else { 1 })?,
        }
        match arithmetic::apply(operator, left, right, self.flavour) {
            Some(value) => Ok(value),
            None => {
                self.null_because(|| format!("{} {} {} has no value", literal(left), operator.symbol(), literal(right)))
            }
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Result<Value, Thrown> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        if !right.is_null() {
            self.spend_on_value(&left)?;
        }
        match compare(comparison, &left, &right, self.flavour) {
            Some(truth) => Ok(truth.into()),
            None => self.null_because(|| format!("{} cannot be compared with {}", literal(&left), literal(&right))),
        }
    }

    fn between(&mut self, [value, low, high]: &[Expr; 3]) -> Result<Value, Thrown> {
        let (value, low, high) = (self.operand(value)?, self.operand(low)?, self.operand(high)?);
        let above = compare(Comparison::AtLeast, &value, &low, self.flavour);
        let below = compare(Comparison::AtMost, &value, &high, self.flavour);
        Ok(if self.flavour.is_camunda() { both(above, below) } else { above.zip(below).map(|(a, b)| a && b) }.into())
    }

    fn instance_of(&mut self, value: &Expr, wanted: &Type) -> Result<Value, Thrown> {
        let value = self.evaluate(value)?;
        let is_null_type = *wanted == Type::Null && !self.flavour.is_camunda();
        Ok(Value::Bool(if value.is_null() { is_null_type } else { self.conforms(&value, wanted, false)? }))
    }

    /// `or` is settled by true and `and` by false; else anything but the other makes it null.
    fn junction(&mut self, parts: &[Expr], settles: bool) -> Result<Value, Thrown> {
        let mut result = Some(!settles);
        for part in parts {
            match self.evaluate(part)?.as_bool() {
                Some(truth) if truth == settles => return Ok(settles.into()),
                Some(_) => {}
                None => result = None,
            }
        }
        Ok(result.into())
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Result<Value, Thrown> {
        match self.condition(condition)? {
            Some(truth) => self.evaluate(if truth.as_bool() == Some(true) { then } else { otherwise }),
            None => Ok(Value::Null),
        }
    }

    /// `None` if a boxed expression's condition is not of the type that it requires.
    pub(super) fn condition(&mut self, condition: &Expr) -> Result<Option<Value>, Thrown> {
        let Expr::Required(inner, wanted) = condition else { return self.evaluate(condition).map(Some) };
        let value = self.evaluate(inner)?;
        if self.conforms(&value, wanted, false)? {
            return Ok(Some(value));
        }
        self.null_because(|| format!("the condition gives {}, which is neither true nor false", literal(&value)))
            .map(|_| None)
    }
}
