//! A value that a model reads but does not make, and what it might be.

use indexmap::IndexMap;
use runthrough_core::{Name, Time, Value, Vars};
use std::sync::Arc;

/// A position among all unknowns.
pub(crate) type UnknownId = usize;

/// Which candidate each unknown takes, where that is not the first.
pub(crate) type Choices = Vec<(UnknownId, usize)>;

/// Parts deeper than this are cut, which also bounds the recursion over them.
pub(super) const DEEPEST: usize = 12;
const MOST_CONSTANTS: usize = 1000;
const DAY: i64 = 86_400_000;

/// A variable, a bean's result, or a part of one.
#[derive(Debug, Default, Clone)]
pub(crate) struct Unknown {
    /// The whole that it is a part of, or itself. Names whose unknowns have one class may hold copies of each other.
    pub class: UnknownId,
    pub fields: IndexMap<Name, UnknownId>,
    /// What it holds, if it is used as a list.
    pub element: Option<UnknownId>,
    pub uses: Uses,
    /// Values that it is compared with.
    pub constants: Vec<Value>,
    /// Values that something computed from it is compared with.
    pub borrowed: Vec<Value>,
    /// Values that fit its place, of which any one will do.
    pub hints: Vec<Value>,
    /// The sizes that matter, if it is a list.
    pub lengths: Vec<usize>,
    /// All that its form allows.
    pub allowed: Vec<Value>,
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// Filled in once all is known.
    pub candidates: Vec<Candidate>,
    /// How many of the first candidates may each lead another way. The others are for when those do not fit.
    pub telling: usize,
}

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Uses {
    /// Spin's methods are called on it.
    pub json: bool,
    /// It is parsed as JSON first.
    pub json_text: bool,
    pub flag: bool,
    /// It names someone, so as a flag it only says whether it is there.
    pub text: bool,
    pub number: bool,
    pub ordered: bool,
    /// It is compared with another unknown.
    pub compared: bool,
    pub nullable: bool,
    pub optional: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Candidate {
    pub form: Form,
    pub basis: Basis,
}

/// How good the reasons are to think that a value can occur.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// The model names it, or a range that holds it.
    Evident,
    /// It was made up to differ from all that the model names.
    Invented,
    /// Nothing says what the value should be.
    Arbitrary,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Form {
    Value(Value),
    Absent,
    /// A map of the fields, or a list with its element so many times.
    Composite(Wrapping, usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wrapping {
    Plain,
    Json,
    JsonText,
}

impl Unknown {
    pub fn compared_with(&mut self, value: &Value) {
        match value {
            Value::Null => self.uses.nullable = true,
            Value::Bool(_) => self.uses.flag = true,
            _ if self.is_full() || self.constants.contains(value) => {}
            _ => self.constants.push(value.clone()),
        }
    }

    pub fn is_full(&self) -> bool {
        self.constants.len() >= MOST_CONSTANTS
    }

    /// Takes on what is known of a value that is made from this one.
    pub fn feeds(&mut self, target: &Unknown, is_copy: bool) {
        let known = target.constants.iter().chain(&target.borrowed);
        for value in known.filter(|value| !self.uses.number || value.as_f64().is_some()) {
            if self.borrowed.len() < MOST_CONSTANTS && !self.borrowed.contains(value) {
                self.borrowed.push(value.clone());
            }
        }
        if !is_copy {
            return;
        }
        let (own, other) = (&mut self.uses, target.uses);
        own.flag |= other.flag;
        own.json |= other.json;
        own.json_text |= other.json_text;
        own.number |= other.number;
        own.nullable |= other.nullable;
        if self.hints.is_empty() {
            self.hints.clone_from(&target.hints);
        }
        if self.element.is_none() && self.constants.is_empty() {
            target.fields.iter().for_each(|(name, field)| _ = self.fields.entry(name.clone()).or_insert(*field));
            self.element = target.element;
            self.lengths.extend(&target.lengths);
        }
    }

    fn add(&mut self, form: Form, basis: Basis) {
        if self.candidates.iter().all(|known| known.form != form) {
            self.candidates.push(Candidate { form, basis });
        }
    }

    pub fn list_candidates(&mut self) {
        let wrappings: &[Wrapping] = match (self.uses.json_text, self.uses.json) {
            (true, true) => &[Wrapping::Json, Wrapping::JsonText],
            (true, _) => &[Wrapping::JsonText, Wrapping::Json],
            (_, true) => &[Wrapping::Json, Wrapping::Plain],
            _ if self.fields.is_empty() && self.element.is_none() => &[],
            _ => &[Wrapping::Plain, Wrapping::Json],
        };
        if let Some(wrapping) = wrappings.first() {
            for length in [1].into_iter().chain(self.lengths.clone()) {
                self.add(Form::Composite(*wrapping, length), Basis::Evident);
            }
        }
        self.list_values();
        if self.candidates.is_empty() {
            let any = self.hints.first().cloned().unwrap_or_else(|| Value::text("example"));
            self.add(Form::Value(any), Basis::Arbitrary);
            if self.uses.compared {
                self.add(Form::Value(Value::text("other")), Basis::Invented);
            }
        }
        if self.uses.nullable || self.uses.flag && self.uses.text {
            self.add(Form::Value(Value::Null), Basis::Invented);
        }
        if self.uses.optional {
            self.add(Form::Absent, Basis::Invented);
        }
        self.telling = self.candidates.len();
        wrappings.iter().for_each(|wrapping| self.add(Form::Composite(*wrapping, 1), Basis::Evident));
        let any = [Value::text("example"), 1.into(), true.into(), Value::list([Value::text("example")])];
        let rare = [Vars::new().into(), Time::START.into(), Value::text("PT1H"), Value::text("{}"), Value::Null];
        for value in self.hints.clone().into_iter().chain(any).chain(rare) {
            self.add(Form::Value(value), Basis::Arbitrary);
        }
    }

    /// Each constant, and a value on either side of it.
    fn list_values(&mut self) {
        let mut values: Vec<_> = self.allowed.iter().map(|value| (value.clone(), true)).collect();
        let is_open = self.allowed.is_empty();
        values.extend(
            [true, false]
                .map(|truth| (truth.into(), is_open))
                .into_iter()
                .filter(|_| self.uses.flag && !self.uses.text),
        );
        for (constants, is_own) in [(&self.constants, is_open), (&self.borrowed, false)] {
            values.extend(constants.iter().map(|value| (value.clone(), is_own)));
            let spans = is_own && self.uses.ordered;
            values.extend(between(constants).into_iter().map(|(value, is_likely)| (value, spans && is_likely)));
            let dates = constants.iter().filter_map(|it| if let Value::Date(time) = it { Some(time.0) } else { None });
            values.extend(dates.flat_map(|time| [time + DAY, time - DAY]).map(|time| (Time(time).into(), spans)));
        }
        if is_open && values.iter().any(|(value, _)| value.as_str().is_some()) {
            let is_named = |text: &String| {
                values.iter().any(|(value, _)| value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(text)))
            };
            let others = ["other".to_owned()].into_iter().chain((2_u32..).map(|number| format!("other-{number}")));
            let other = others.into_iter().find(|text| !is_named(text));
            values.push((other.unwrap_or_default().into(), false));
        }
        if self.uses.number && (self.constants.is_empty() || !self.borrowed.is_empty()) {
            let count = if self.uses.ordered { 3 } else { 1 };
            values.splice(0..0, [1, 2, 0].into_iter().take(count).map(|number| (Value::Int(number), false)));
        }
        for (value, is_evident) in values {
            let breaks =
                |it: f64| self.least.is_some_and(|least| it < least) || self.most.is_some_and(|most| it > most);
            let is_evident = is_evident && !value.as_f64().is_some_and(breaks);
            self.add(Form::Value(value), if is_evident { Basis::Evident } else { Basis::Invented });
        }
    }
}

/// A number next to each of these in every gap that they leave, and whether such a number is likely to occur.
fn between(constants: &[Value]) -> Vec<(Value, bool)> {
    let mut numbers: Vec<_> = constants.iter().filter_map(Value::as_f64).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    let are_whole = constants.iter().all(|value| !matches!(value, Value::Double(_)));
    let value = |it: f64| if are_whole && it.fract() == 0.0 { Value::integer(it as i64) } else { it.into() };
    let mut values = Vec::new();
    for (index, number) in numbers.iter().copied().enumerate() {
        values.push(match numbers.get(index + 1) {
            Some(next) if next - number <= 1.0 => (value(((number + next) * 5e8).round() / 1e9), !are_whole),
            _ => (value(number + 1.0), true),
        });
        if index == 0 || number - numbers[index - 1] > 1.0 {
            values.push((value(number - 1.0), number >= 1.0 || numbers[0] < 0.0));
        }
    }
    values
}

pub(crate) fn choice(choices: &Choices, id: UnknownId) -> usize {
    choices.iter().find(|(chosen, _)| *chosen == id).map_or(0, |(_, choice)| *choice)
}

pub(crate) fn choose(choices: &mut Choices, id: UnknownId, choice: usize) {
    choices.retain(|(chosen, _)| *chosen != id);
    choices.extend((choice > 0).then_some((id, choice)));
    choices.sort_unstable();
}

/// The value that these choices give an unknown. `within` are the unknowns that enclose it.
pub(super) fn value(
    all: &[Unknown],
    id: UnknownId,
    choices: &Choices,
    within: &mut Vec<UnknownId>,
    in_json: bool,
) -> Option<Value> {
    let unknown = &all[id];
    // Inside JSON, nothing is wrapped again.
    let (wrapping, length) = match &unknown.candidates[choice(choices, id)].form {
        Form::Value(value) => return Some(value.clone()),
        Form::Absent => return None,
        _ if within.len() > DEEPEST || within.contains(&id) => return None,
        Form::Composite(Wrapping::Json, length) if in_json => (Wrapping::Plain, *length),
        Form::Composite(wrapping, length) => (*wrapping, *length),
    };
    within.push(id);
    let mut part = |id: UnknownId| value(all, id, choices, within, in_json || wrapping != Wrapping::Plain);
    let content = match unknown.element.filter(|_| unknown.fields.is_empty()) {
        Some(element) => Value::list(vec![part(element).unwrap_or_default(); length]),
        None => Value::map(unknown.fields.iter().filter_map(|(name, it)| Some((name.clone(), part(*it)?))).collect()),
    };
    within.pop();
    Some(match wrapping {
        Wrapping::Plain => content,
        Wrapping::Json => Value::Json(Arc::new(content)),
        Wrapping::JsonText => serde_json::Value::from(&content).to_string().into(),
    })
}
