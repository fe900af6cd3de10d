//! Choosing among the values that a variable or a bean may have.

use super::attempt::Attempt;
use super::{CHANGES_ELSEWHERE, Chooser, Scanned, hash};
use crate::clues::{Basis, Form, UnknownId, choice, choose};
use crate::facts::origin;
use crate::trail::Trail;
use runthrough_core::{NodeId, Observed, Value};

const MOST_REFITS: usize = 4;

const MOST_WISHES: u8 = 4;

impl<'a> Chooser<'_, 'a> {
    /// Settles each part of a fact that is looked at for the first time.
    pub(super) fn decide(
        &mut self,
        attempt: &mut Attempt<'a>,
        fact: usize,
        unknown: UnknownId,
        at: Option<NodeId>,
    ) -> Scanned<'a> {
        let (clues, known) = (&self.stage.explorer.clues, &attempt.facts[fact]);
        let mut parts = clues.parts_read(at, unknown, &known.choices);
        parts.retain(|part| clues.candidates(*part).1 > 1 && !known.decided.contains(part));
        for part in parts {
            let current = choice(&attempt.facts[fact].choices, part);
            if attempt.wish.is_none() {
                self.aim(attempt, part);
            }
            attempt.fact_mut(fact).decided.push(part);
            if let Some((rule, dodges)) = attempt.wish {
                let Some(wished) = clues.wished(rule, part, dodges).filter(|wished| *wished != current) else {
                    continue;
                };
                choose(&mut attempt.fact_mut(fact).choices, part, wished);
                attempt.unsupplied = Some(fact);
                return Scanned::Again(None);
            }
            let telling = clues.candidates(part).1;
            for candidate in (usize::from(current >= telling)..telling).filter(|it| *it != current) {
                let mut other = attempt.departing((at, part, candidate));
                choose(&mut other.fact_mut(fact).choices, part, candidate);
                other.unsupplied = Some(fact);
                if attempt.changes_doubtfully == Some(attempt.now()) {
                    other.doubt.get_or_insert(CHANGES_ELSEWHERE);
                }
                self.alternatives.push(other);
            }
        }
        Scanned::GoOn
    }

    /// Adds an attempt for each rule of the tables that read this, since their inputs have too many combinations.
    fn aim(&mut self, attempt: &mut Attempt<'a>, input: UnknownId) {
        let explorer = self.stage.explorer;
        for (position, table) in explorer.clues.tables.iter().enumerate() {
            if table.columns.len() < 2 || !table.columns.contains(&input) || attempt.tables.contains(&position) {
                continue;
            }
            attempt.tables.push(position);
            for (row, (rule, _)) in table.rules.iter().enumerate() {
                let tries = self.wishes.entry((position, row)).or_default();
                if *tries < MOST_WISHES
                    && rule.is_none_or(|it| !self.reached.contains(explorer.shape.item(it) as usize))
                {
                    *tries += 1;
                    for dodges in [false, true] {
                        let wish = Some(((position, row), dodges));
                        self.alternatives.push(Attempt { wish, ..attempt.departing((wish, *tries)) });
                    }
                }
            }
        }
    }

    /// Adds attempts with another kind of value for what was read last before a failure.
    pub(super) fn refit(&mut self, attempt: &Attempt<'a>, trail: &Trail<'a>) {
        let (clues, mut suspects) = (&self.stage.explorer.clues, Vec::<(usize, usize)>::new());
        for (position, observed) in trail.observed.iter().enumerate().take(attempt.cursor).rev().take(30) {
            let fact = match observed {
                Observed::Read { name, .. } => origin(&attempt.facts, name, clues),
                Observed::Called { key, .. } => attempt.facts.iter().position(|fact| fact.is_bean && fact.name == *key),
                _ => return,
            };
            if let Some(fact) =
                fact.filter(|fact| suspects.len() < 4 && suspects.iter().all(|(known, _)| known != fact))
            {
                suspects.push((fact, position));
            }
        }
        let parts = |fact: usize| clues.parts(attempt.facts[fact].unknown, &attempt.facts[fact].choices).into_iter();
        let chosen = |fact: usize, part: UnknownId| clues.chosen(part, &attempt.facts[fact].choices);
        let is_void = |fact: usize, part: UnknownId| {
            let it = chosen(fact, part);
            it.basis == Basis::Invented && matches!(it.form, Form::Absent | Form::Value(Value::Null))
        };
        if attempt.refits.len() >= MOST_REFITS
            || suspects.iter().any(|(fact, _)| parts(*fact).any(|it| is_void(*fact, it)))
        {
            return;
        }
        let failure = trail.obstacle().map(|it| hash((it.at, &it.reason)));
        for (fact, position) in suspects {
            let is_loose = |part: &UnknownId| {
                let it = chosen(fact, *part);
                (it.basis == Basis::Arbitrary || matches!(it.form, Form::Composite(..)))
                    && attempt.refits.iter().all(|it| it.0 != *part)
            };
            let (known, at) = (&attempt.facts[fact], trail.obstacle().and_then(|it| it.at));
            for part in clues.parts_read(at, known.unknown, &known.choices).into_iter().filter(is_loose) {
                let (candidates, telling) = clues.candidates(part);
                for fit in (telling..candidates.len()).filter(|fit| self.refitted.insert(hash((failure, part, fit)))) {
                    let mut other = attempt.departing((failure, part, fit));
                    choose(&mut other.fact_mut(fact).choices, part, fit);
                    other.refits.push((part, fit));
                    (other.unsupplied, other.cursor) = (Some(fact), position + 1);
                    self.alternatives.push(other);
                }
            }
        }
    }
}
