//! The evaluator's state: local names, the engine's context and the trace.

mod budget;
mod calls;
mod evaluate;
mod loops;
mod unary_tests;

use crate::{Definition, Flavour};
use runthrough_core::{Dialect, Lent, Name, Time, Value, Vars, What};
use runthrough_java::{Context, Thrown};
use smallvec::SmallVec;
use std::sync::Arc;

/// The model that expressions belong to.
pub trait Host {
    /// The value of an [`Expr::Hosted`](crate::ast::Expr::Hosted).
    fn run(&self, index: u32, machine: &mut Machine<'_>) -> Result<Value, Thrown>;

    /// What a [`Type::Defined`](crate::Type::Defined) stands for. Definitions do not name each other in a circle.
    fn definition(&self, index: u32) -> Option<&Definition>;
}

/// No model.
impl Host for () {
    fn run(&self, _: u32, _: &mut Machine<'_>) -> Result<Value, Thrown> {
        Ok(Value::Null)
    }

    fn definition(&self, _: u32) -> Option<&Definition> {
        None
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Binding {
    One(Name, Value),
    /// Each entry of a context.
    All(Arc<Vars>),
}

/// One evaluation. Its limits count from its making.
pub struct Machine<'a> {
    pub flavour: Flavour,
    /// Whether to say, in notes, why values are what they are.
    pub explain: bool,
    pub trace: &'a mut dyn FnMut(What),
    pub context: &'a mut dyn Context,
    pub(crate) host: &'a dyn Host,
    locals: SmallVec<[Binding; 4]>,
    /// Where the running function's locals begin.
    base: usize,
    budget: budget::Budget,
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(
        flavour: Flavour,
        context: &'a mut dyn Context,
        host: &'a dyn Host,
        explain: bool,
        trace: &'a mut dyn FnMut(What),
    ) -> Machine<'a> {
        Machine {
            flavour,
            explain,
            trace,
            context,
            host,
            locals: SmallVec::new(),
            base: 0,
            budget: budget::Budget::new(),
        }
    }

    /// Gives a name a value until the enclosing [`scoped`](Self::scoped) ends.
    pub fn bind(&mut self, name: Name, value: Value) {
        self.locals.push(Binding::One(name, value));
    }

    #[inline]
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let result = work(self);
        self.locals.truncate(outer);
        result
    }

    /// Like [`scoped`](Self::scoped), but the local names so far are hidden.
    pub fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.base, self.locals.len());
        let result = self.scoped(work);
        self.base = outer;
        result
    }

    #[inline]
    pub fn local(&self, name: &str) -> Option<&Value> {
        self.locals[self.base..].iter().rev().find_map(|binding| match binding {
            Binding::One(bound, value) => (bound == name).then_some(value),
            Binding::All(entries) => entries.get(name),
        })
    }

    /// FEEL's answer to nearly every mistake is null, so only a note can tell what went wrong.
    pub fn null_because(&mut self, reason: impl FnOnce() -> String) -> Result<Value, Thrown> {
        if self.explain && self.budget.may_note() {
            (self.trace)(What::Note(None, format!("FEEL gives null: {}", reason())));
        }
        Ok(Value::Null)
    }
}

/// Cells in other languages see the local names too, but neither reach the engine's objects nor set its variables.
impl Context for Machine<'_> {
    fn dialect(&self) -> Dialect {
        self.context.dialect()
    }

    fn now(&self) -> Time {
        self.context.now()
    }

    fn random(&mut self) -> u64 {
        self.context.random()
    }

    #[inline]
    fn lookup(&mut self, name: &str) -> Result<Option<Value>, Thrown> {
        match self.local(name) {
            Some(value) => Ok(Some(value.clone())),
            None => Ok(self.context.lookup(name)?.filter(|value| !matches!(value, Value::Lent(_)))),
        }
    }

    fn store(&mut self, name: &str, value: Value) -> Result<(), Thrown> {
        self.bind(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Result<Value, Thrown> {
        self.context.invoke(target, method, args)
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Result<Option<Value>, Thrown> {
        let name = args.first().and_then(Value::as_str).filter(|_| self.flavour == Flavour::Camunda7);
        match (key, name) {
            // Camunda 7's typed access to variables. A map answers `getValue()`.
            ("variableContext.resolve", Some(name)) => {
                Ok(Some(self.lookup(name)?.map(|value| Vars::from_iter([("value", value)])).into()))
            }
            ("variableContext.containsVariable", Some(name)) => Ok(Some(self.lookup(name)?.is_some().into())),
            _ => self.context.mocked(key, args, used),
        }
    }
}
