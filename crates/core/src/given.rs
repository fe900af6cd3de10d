//! A value as a suite gives it, which may be known only when it is used.

use crate::{Name, Period, Time, Value, Vars};

#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    Value(Value),
    /// The clock's time plus this period.
    Now(Period),
    /// An expression in the model's language.
    Expression(Name),
    List(Vec<Given>),
    Map(Vec<(Name, Given)>),
}

impl Given {
    pub fn resolve<E>(&self, now: Time, evaluate: &mut dyn FnMut(&str) -> Result<Value, E>) -> Result<Value, E> {
        Ok(match self {
            Given::Value(value) => value.clone(),
            Given::Now(period) => now.plus(*period).into(),
            Given::Expression(expression) => evaluate(expression)?,
            Given::List(items) => {
                items.iter().map(|item| item.resolve(now, evaluate)).collect::<Result<Vec<_>, E>>()?.into()
            }
            Given::Map(entries) => Given::resolve_all(entries, now, evaluate)?.into(),
        })
    }

    pub fn resolve_all<E>(
        entries: &[(Name, Given)],
        now: Time,
        evaluate: &mut dyn FnMut(&str) -> Result<Value, E>,
    ) -> Result<Vars, E> {
        entries.iter().map(|(name, given)| Ok((name.clone(), given.resolve(now, evaluate)?))).collect()
    }
}
