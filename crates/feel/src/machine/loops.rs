//! Filters, `for`, `some` and `every`.

use super::{Binding, Machine};
use crate::ast::{Expr, Iteration, LoopKind};
use crate::range::Range;
use crate::value::temporal;
use crate::{Number, literal};
use runthrough_core::{Day, Name, Temporal, Value};
use runthrough_java::Thrown;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

/// A list, or the two ends of a sequence.
type Source = (Value, Option<Value>);

/// What a loop has found so far.
struct Progress<'e> {
    kind: LoopKind,
    body: &'e Expr,
    /// Those that were evaluated beforehand, the innermost first.
    sources: Vec<Source>,
    results: Arc<Vec<Value>>,
    /// Whether some condition was neither true nor false.
    unsure: bool,
}

/// The item at a position that counts from 1, or from -1 at the end.
fn item_at(items: &[Value], position: Number) -> Option<&Value> {
    let position = i64::try_from(position.truncated()?).ok()?;
    items.get(usize::try_from(if position < 0 { items.len() as i64 + position } else { position - 1 }).ok()?)
}

impl Machine<'_> {
    pub(super) fn filter(&mut self, list: &Expr, condition: &Expr) -> Result<Value, Thrown> {
        let list = self.evaluate(list)?;
        let items = match &list {
            Value::List(items) => items.as_slice(),
            single if !single.is_null() && !self.flavour.is_camunda() => std::slice::from_ref(single),
            other => return self.null_because(|| format!("{} is not a list", literal(other))),
        };
        let mut kept = Vec::new();
        // Even an empty list needs one look at the condition, to tell a position from a test.
        for (index, item) in items.iter().chain(items.is_empty().then_some(&Value::Null)).enumerate() {
            self.spend(1)?;
            let verdict = self.scoped(|machine| {
                machine.bind(Name::new_static("item"), item.clone());
                if let Value::Map(entries) = item.plain() {
                    machine.locals.push(Binding::All(entries.clone()));
                }
                machine.condition(condition)
            })?;
            match verdict {
                None => return Ok(Value::Null),
                Some(Value::Bool(true)) if !items.is_empty() => kept.push(item.clone()),
                Some(verdict) if let Some(position) = Number::of(&verdict).filter(|_| index == 0) => {
                    return match item_at(items, position) {
                        Some(item) => Ok(item.plain().clone()),
                        None => self.null_because(|| format!("{} has no item {position}", literal(&list))),
                    };
                }
                Some(_) => {}
            }
        }
        Ok(kept.into())
    }

    pub(super) fn run_loop(&mut self, kind: LoopKind, iterations: &[Iteration], body: &Expr) -> Result<Value, Thrown> {
        // In Camunda, a later source does not see the variables before it.
        let early = iterations.iter().rev().filter(|_| self.flavour.is_camunda()).collect::<Vec<_>>();
        let sources = early.into_iter().map(|iteration| self.source(iteration)).collect::<Result<_, _>>()?;
        let mut progress = Progress { kind, body, sources, results: Arc::default(), unsure: false };
        match (self.iterate(iterations, &mut progress)?, kind) {
            (Break(value), _) => Ok(value),
            (_, LoopKind::For) => self.made(Value::List(progress.results)),
            _ if progress.unsure => Ok(Value::Null),
            _ => Ok(Value::Bool(kind == LoopKind::Every)),
        }
    }

    fn source(&mut self, iteration: &Iteration) -> Result<Source, Thrown> {
        Ok((self.evaluate(&iteration.from)?, iteration.to.as_ref().map(|to| self.evaluate(to)).transpose()?))
    }

    fn iterate(&mut self, iterations: &[Iteration], progress: &mut Progress<'_>) -> Result<ControlFlow<Value>, Thrown> {
        let Some((iteration, inner)) = iterations.split_first() else { return self.turn(progress) };
        let (from, to) = progress.sources.get(inner.len()).cloned().map_or_else(|| self.source(iteration), Ok)?;
        let is_standard = !self.flavour.is_camunda();
        let items: Option<Box<dyn Iterator<Item = Value>>> = match (&from, &to) {
            (_, Some(to)) => self.sequence(&from, to)?,
            (Value::List(items), None) => Some(Box::new(items.iter().cloned())),
            (Value::Null, None) => None,
            (range, None) if range.as_object::<Range>().is_some() => None,
            (single, None) if is_standard => Some(Box::new([single.clone()].into_iter())),
            _ => None,
        };
        let Some(items) = items else {
            return self.null_because(|| format!("`{}` cannot run over {}", iteration.name, literal(&from))).map(Break);
        };
        for item in items {
            let flow = self.scoped(|machine| {
                machine.bind(iteration.name.clone(), item);
                machine.nested(|machine| machine.iterate(inner, progress))
            })?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(Continue(()))
    }

    /// The numbers or dates from one to the other, upward or downward.
    fn sequence(&mut self, from: &Value, to: &Value) -> Result<Option<Box<dyn Iterator<Item = Value>>>, Thrown> {
        let day = |value: &Value| match value {
            Value::Temporal(temporal) if let Temporal::Date(day) = **temporal => Some(day.number()),
            _ => None,
        };
        let days = day(from).zip(day(to)).filter(|_| !self.flavour.is_camunda());
        let ends = days.map(|(from, to)| (from.into(), to.into())).or_else(|| Number::of(from).zip(Number::of(to)));
        let Some((from, to)) =
            ends.filter(|(from, to)| self.flavour.is_camunda() || (from.is_whole() && to.is_whole()))
        else {
            return Ok(None);
        };
        let span = to.minus(from).and_then(|span| span.abs().truncated()).and_then(|span| i64::try_from(span).ok());
        // Paid in advance, so that a huge range is refused at once.
        self.spend(span.map_or(usize::MAX, |span| span as usize))?;
        let step = if from <= to { 1 } else { -1 };
        Ok(Some(Box::new((0..=span.unwrap_or(0)).filter_map(move |count| {
            let number = from.plus((count * step).into())?;
            if days.is_some() {
                Day::from_number(number.to_i64()?).map(Temporal::Date).map(temporal)
            } else {
                Some(number.into())
            }
        }))))
    }

    fn turn(&mut self, progress: &mut Progress<'_>) -> Result<ControlFlow<Value>, Thrown> {
        if progress.kind == LoopKind::For {
            let result = self.scoped(|machine| {
                machine.bind(Name::new_static("partial"), Value::List(progress.results.clone()));
                machine.evaluate(progress.body)
            })?;
            // The list is copied only if the result has kept hold of `partial`.
            if Arc::strong_count(&progress.results) > 1 {
                self.spend(progress.results.len())?;
                self.made(Value::list([result.clone()]))?;
            }
            Arc::make_mut(&mut progress.results).push(result);
            return Ok(Continue(()));
        }
        let settles = progress.kind == LoopKind::Some;
        match self.condition(progress.body)?.map(|verdict| verdict.as_bool()) {
            None => return Ok(Break(Value::Null)),
            Some(Some(truth)) if truth == settles => return Ok(Break(settles.into())),
            Some(Some(_)) => {}
            Some(None) => progress.unsure = true,
        }
        Ok(Continue(()))
    }
}
