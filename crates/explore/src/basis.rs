//! How well founded the values are that led to a defect: named by the model, invented, or arbitrary.

use crate::clues::{Basis, Form, UnknownId};
use crate::facts::{Fact, origin};
use crate::stage::Stage;
use crate::trail::Trail;
use runthrough_core::{NodeId, Observed, Value};
use runthrough_scenario::shortened;

impl<'a> Stage<'a> {
    /// How well founded the values are that a node has just read, and what they are.
    pub fn basis(&self, trail: &Trail<'a>, node: NodeId) -> (Basis, String) {
        let clues = &self.explorer.clues;
        let is_asked = |bean: &UnknownId| clues.note(node).is_some_and(|note| note.reads.contains(*bean));
        let (mut basis, mut values) = (Basis::Evident, Vec::new());
        for observed in &trail.observed {
            let (name, fact) = match observed {
                Observed::Read { name, at, .. } if *at == Some(node) => {
                    let unknown = clues.variable(name).map(|it| it.unknown);
                    let given = unknown.filter(|it| !clues.computed.contains(clues.class(*it)));
                    (name, origin(&trail.facts, name, clues).map(|at| &trail.facts[at]).zip(given))
                }
                Observed::Called { key, is_bean: true, .. } if clues.beans.get(key).is_some_and(is_asked) => {
                    (key, trail.facts.iter().find(|it| it.is_bean && it.name == *key).map(|it| (it, it.unknown)))
                }
                _ => continue,
            };
            let Some((fact, unknown)) = fact else {
                basis = basis.max(self.basis_of_computed(trail));
                continue;
            };
            basis = basis.max(self.basis_of_given(fact, unknown, node));
            let value = format!("{name} = {}", clues.value(unknown, &fact.choices).unwrap_or_default());
            if !values.contains(&value) {
                values.push(value);
            }
        }
        // Two beans may well be two views of one thing.
        let beans =
            trail.facts.iter().filter(|it| it.is_bean && it.read.0 == trail.depth && it.readers[0] == Some(node));
        basis = basis.max(if beans.count() > 1 { Basis::Invented } else { Basis::Evident });
        let shown = (!values.is_empty()).then(|| format!(" for {}", shortened(&values.join(", "), 160)));
        (basis, shown.unwrap_or_default())
    }

    /// The model made the value, perhaps from any that it was given.
    fn basis_of_computed(&self, trail: &Trail<'a>) -> Basis {
        let clues = &self.explorer.clues;
        let given = trail.facts.iter().filter(|fact| fact.source.is_some());
        let mut parts = given.flat_map(|fact| {
            clues.parts(fact.unknown, &fact.choices).into_iter().map(|it| clues.chosen(it, &fact.choices))
        });
        if parts.all(|it| it.basis == Basis::Evident) { Basis::Evident } else { Basis::Invented }
    }

    fn basis_of_given(&self, fact: &Fact, unknown: UnknownId, node: NodeId) -> Basis {
        let (clues, mut basis) = (&self.explorer.clues, Basis::Evident);
        for part in clues.parts_read(Some(node), unknown, &fact.choices) {
            let chosen = clues.chosen(part, &fact.choices);
            basis = basis.max(chosen.basis);
            // A text that only some other place names may not be one that can get here.
            if let Form::Value(text @ Value::Text(_)) = &chosen.form {
                let mut notes = fact.readers.iter().flatten().filter_map(|reader| clues.note(*reader));
                if !clues.allows(part, text) && !notes.any(|note| note.constants.contains(text)) {
                    basis = basis.max(Basis::Invented);
                }
            }
        }
        basis
    }
}
