//! A value as a suite gives it, which may be known only when it is used.

use crate::{Generator, Name, Period, Time, Value, Vars};
use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    Value(Value),
    /// The clock's time plus this period.
    Now(Period),
    /// An expression in the model's language.
    Expression(Name),
    List(Vec<Given>),
    Map(Vec<(Name, Given)>),
    /// A column of an example row. The runner fills it in, so no engine meets one.
    Slot(Slot),
    /// A simulation's generator; [`drawn`](Given::drawn) gives it a value.
    Drawn(Arc<Generator>),
}

/// One value of an example row.
#[derive(Debug, Clone, PartialEq, Hash, Default)]
pub struct Cell {
    pub value: Value,
    /// As it is spelt, for use inside a text.
    pub text: Name,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    /// The cell of this column, with its type.
    Whole(usize),
    Text(Wording),
}

/// A text with columns of an example row in it.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Wording {
    /// Each column, with the text before it.
    pub parts: Vec<(Name, usize)>,
    pub tail: Name,
}

impl Wording {
    pub fn write(&self, row: &[Cell], out: &mut String) {
        for (before, column) in &self.parts {
            out.push_str(before);
            out.push_str(row.get(*column).map_or("", |cell| &cell.text));
        }
        out.push_str(&self.tail);
    }

    pub fn filled(&self, row: &[Cell]) -> Name {
        match self.parts.as_slice() {
            [] => self.tail.clone(),
            _ => {
                let mut text = String::new();
                self.write(row, &mut text);
                text.into()
            }
        }
    }
}

impl<T: Into<Name>> From<T> for Wording {
    fn from(text: T) -> Wording {
        Wording { parts: Vec::new(), tail: text.into() }
    }
}

impl Slot {
    fn filled(&self, row: &[Cell]) -> Value {
        match self {
            Slot::Whole(column) => row.get(*column).map_or(Value::Null, |cell| cell.value.clone()),
            Slot::Text(wording) => wording.filled(row).into(),
        }
    }
}

impl From<Value> for Given {
    fn from(value: Value) -> Given {
        Given::Value(value)
    }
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
            Given::Slot(slot) => slot.filled(&[]),
            Given::Drawn(_) => Value::Null,
        })
    }

    /// The same with this row's cells in its slots.
    pub fn filled(&self, row: &[Cell]) -> Given {
        match self {
            Given::Slot(slot) => Given::Value(slot.filled(row)),
            Given::List(items) => Given::List(items.iter().map(|item| item.filled(row)).collect()),
            Given::Map(entries) => {
                Given::Map(entries.iter().map(|(name, item)| (name.clone(), item.filled(row))).collect())
            }
            other => other.clone(),
        }
    }

    pub fn resolve_all<E>(
        entries: &[(Name, Given)],
        now: Time,
        evaluate: &mut dyn FnMut(&str) -> Result<Value, E>,
    ) -> Result<Vars, E> {
        entries.iter().map(|(name, given)| Ok((name.clone(), given.resolve(now, evaluate)?))).collect()
    }
}

/// For messages.
impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Given::Value(value) => value.fmt(f),
            Given::Now(Period { months, millis }) => {
                let months = if *months == 0 { String::new() } else { format!("{months}mo ") };
                write!(f, "{{$now: {months}{:#}}}", jiff::SignedDuration::from_millis(*millis))
            }
            Given::Expression(expression) => write!(f, "{{$expr: {expression:?}}}"),
            Given::List(items) => write!(f, "[{}]", items.iter().map(Given::to_string).collect::<Vec<_>>().join(", ")),
            Given::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(name, item)| format!("{name}: {item}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
            Given::Slot(_) => f.write_str("a column of the examples"),
            Given::Drawn(_) => f.write_str("a generated value"),
        }
    }
}
