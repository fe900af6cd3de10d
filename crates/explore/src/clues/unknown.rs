//! A value that a model reads but does not make, and what it might be.

use indexmap::IndexMap;
use runthrough_core::{Name, Time, Value, Vars};
use std::sync::Arc;

/// A position among all unknowns.
pub(crate) type UnknownId = usize;

/// Which candidate each unknown takes, where that is not the first.
pub(crate) type Choices = Vec<(UnknownId, usize)>;

/// A variable, a bean's result, or a part of one.
#[derive(Debug, Default)]
pub(crate) struct Unknown {
    pub fields: IndexMap<Name, UnknownId>,
    /// What it holds, if it is used as a list.
    pub element: Option<UnknownId>,
    /// Spin's methods are called on it.
    pub is_json: bool,
    /// It is parsed as JSON first.
    pub is_json_text: bool,
    /// Values that it is compared with, or that its place asks for; the likeliest first.
    pub hints: Vec<Value>,
    /// Filled in once all is known.
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Candidate {
    Value(Value),
    /// A map of the fields or a list of one element, each with its own choice.
    Composite(Wrapping),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wrapping {
    Plain,
    Json,
    JsonText,
}

/// A table's column can name hundreds of values.
const MOST_HINTS: usize = 12;

impl Unknown {
    pub fn hint(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            if self.hints.len() < MOST_HINTS && !self.hints.contains(&value) {
                self.hints.push(value);
            }
        }
    }

    /// Values on both sides of a comparison with this one.
    pub fn compared_with(&mut self, value: &Value) {
        match value {
            Value::Null => {}
            Value::Bool(truth) => self.hint([*truth, !truth].map(Value::Bool)),
            Value::Double(number) => self.hint([*number, number + 1.0, number - 1.0].map(Value::Double)),
            _ => match value.as_i64() {
                Some(number) => {
                    self.hint([number, number.saturating_add(1), number.saturating_sub(1)].map(Value::integer))
                }
                None => self.hint([value.clone()]),
            },
        }
    }

    pub fn list_candidates(&mut self) {
        let wrappings: &[Wrapping] = match (self.is_json_text, self.is_json) {
            (true, _) => &[Wrapping::JsonText, Wrapping::Json],
            (_, true) => &[Wrapping::Json, Wrapping::Plain],
            _ if self.fields.is_empty() && self.element.is_none() => &[],
            _ => &[Wrapping::Plain, Wrapping::Json],
        };
        self.candidates = wrappings.iter().copied().map(Candidate::Composite).collect();
        let any = [Value::text("example"), true.into(), false.into(), 1.into(), Value::Null, Value::list([])];
        let rare = [Value::list([Value::text("example")]), Vars::new().into(), Time::START.into(), Value::text("PT1H")];
        let rare = rare.into_iter().filter(|_| self.hints.iter().all(Value::is_null) && wrappings.is_empty());
        for value in self.hints.iter().cloned().chain(any).chain(rare).map(Candidate::Value) {
            if !self.candidates.contains(&value) {
                self.candidates.push(value);
            }
        }
    }
}

/// The value that these choices give an unknown. Inside JSON, nothing is wrapped again.
pub(crate) fn value(all: &[Unknown], id: UnknownId, choices: &Choices, in_json: bool) -> Value {
    let unknown = &all[id];
    let choice = choices.iter().rfind(|(chosen, _)| *chosen == id).map_or(0, |(_, choice)| *choice);
    let wrapping = match &unknown.candidates[choice] {
        Candidate::Value(value) => return value.clone(),
        Candidate::Composite(Wrapping::Json) if in_json => Wrapping::Plain,
        Candidate::Composite(wrapping) => *wrapping,
    };
    let part = |id: UnknownId| value(all, id, choices, in_json || wrapping != Wrapping::Plain);
    let content = match unknown.element.filter(|_| unknown.fields.is_empty()) {
        Some(element) => Value::list([part(element)]),
        None => Value::map(unknown.fields.iter().map(|(name, field)| (name.clone(), part(*field))).collect()),
    };
    match wrapping {
        Wrapping::Plain => content,
        Wrapping::Json => Value::Json(Arc::new(content)),
        Wrapping::JsonText => serde_json::Value::from(&content).to_string().into(),
    }
}
