//! Clues in a state machine: the responses that might lead its transitions another way.

use super::tokens::{Token, tokens};
use super::unknown::{Form, Unknown};
use runthrough_core::{Name, Value, Vars};
use runthrough_source::SourceFile;
use runthrough_source::yaml::{self, Kind, Node};
use std::mem::discriminant;

const MOST_RESPONSES: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Responses {
    /// What the conditions compare with, and values beside those.
    values: Vec<Value>,
    /// The fields of a response that the model names.
    fields: Vec<Name>,
    pub has_conditions: bool,
}

impl Responses {
    pub(super) fn read(&mut self, file: &SourceFile) {
        let Ok(tree) = yaml::parse(file) else { return };
        let mut compared = Unknown::default();
        self.visit(&tree, false, &mut compared);
        compared.uses.flag = self.has_conditions;
        compared.list_candidates();
        for candidate in compared.candidates.into_iter().take(compared.telling).filter(|_| self.has_conditions) {
            if let Form::Value(value) = candidate.form {
                self.values.push(value);
            }
        }
    }

    fn visit(&mut self, node: &Node, is_condition: bool, compared: &mut Unknown) {
        match &node.kind {
            Kind::Scalar { text, .. } => {
                let tokens = tokens(text, &[]);
                for (at, token) in tokens.iter().enumerate() {
                    match (token, &tokens[..at]) {
                        (Token::Literal(value), _) if is_condition => compared.compared_with(value),
                        (Token::Word(field), [.., Token::Word("response"), Token::Sign(".")])
                            if !self.fields.iter().any(|known| known == field) =>
                        {
                            self.fields.push(Name::new(field));
                        }
                        _ => {}
                    }
                }
            }
            Kind::List(items) => items.iter().for_each(|item| self.visit(item, is_condition, compared)),
            Kind::Map(entries) => {
                for entry in entries.iter() {
                    let decides = matches!(entry.key.as_str(), "if" | "condition" | "goto")
                        && entry.value.map().is_some()
                        || matches!(entry.key.as_str(), "if" | "condition");
                    self.has_conditions |= decides;
                    if entry.key == "enum" {
                        entry.value.list().into_iter().flatten().for_each(|it| compared.compared_with(&it.value()));
                    }
                    self.visit(&entry.value, is_condition || decides, compared);
                }
            }
        }
    }

    /// Other responses than this sample, with one field changed and then with two. The model refuses those that do not fit.
    pub fn beside(&self, sample: Option<&Value>) -> Vec<Value> {
        let like = |old: Option<&Value>| -> Vec<Value> {
            let is_like = |new: &&Value| {
                old.is_none_or(|old| {
                    old != *new && (discriminant(old) == discriminant(*new) || old.as_f64().and(new.as_f64()).is_some())
                })
            };
            self.values.iter().filter(is_like).cloned().collect()
        };
        let whole = sample.and_then(Value::as_map).cloned();
        let mut responses = if whole.is_none() { like(sample) } else { Vec::new() };
        if let Some(whole) = whole.or(sample.is_none().then(Vars::new)) {
            let added = self.fields.iter().filter(|field| !whole.contains(field));
            let changes =
                whole.keys().chain(added).flat_map(|name| like(whole.get(name)).into_iter().map(move |it| (name, it)));
            let changes: Vec<_> = changes.collect();
            let with = |changes: &[&(&Name, Value)]| {
                let mut response = whole.clone();
                response.extend(changes.iter().map(|(name, value)| (Name::clone(name), value.clone())));
                Value::map(response)
            };
            responses.extend(changes.iter().map(|change| with(&[change])));
            let pairs =
                changes.iter().flat_map(|one| changes.iter().filter(move |it| one.0 < it.0).map(move |it| [one, it]));
            responses.extend(pairs.take(MOST_RESPONSES).map(|pair| with(&pair)));
        }
        responses.truncate(MOST_RESPONSES);
        responses
    }
}
