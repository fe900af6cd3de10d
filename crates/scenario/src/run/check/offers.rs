//! `task`, `tasks`, `job`, `jobs` and `timers`.

use crate::run::{Failed, Ran, Run};
use crate::{Failure, OfferTest, Place, Sort, counted, listed};
use runthrough_core::{Name, NodeId, OfferKind, Value, Vars, pair_off};
use runthrough_source::yaml::plain_value;

/// An offer as expectations see it.
struct Open {
    node: NodeId,
    properties: Vars,
    vars: Vars,
}

impl Sort {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Sort::Task => "open task",
            Sort::Job => "waiting job",
            Sort::Timer => "pending timer",
        }
    }

    /// `None` for an offer of another sort.
    pub(super) fn properties(self, offer: &OfferKind) -> Option<Vars> {
        let texts = |names: &[Name]| Value::list(names.iter().cloned().map(Value::Text));
        let properties: Vec<(&str, Value)> = match (self, offer) {
            (Sort::Job, OfferKind::Worker { topic }) => vec![("topic", topic.clone().into())],
            (Sort::Timer, OfferKind::Timer { due }) => vec![("due", (*due).into())],
            (Sort::Task, OfferKind::UserTask(task)) => {
                let details = task.details.iter().map(|(name, text)| match name.as_str() {
                    "priority" => ("priority", plain_value(text)),
                    "formKey" => ("form_key", text.clone().into()),
                    name => (name, text.clone().into()),
                });
                let own = [
                    ("name", task.name.clone().into()),
                    ("assignee", task.assignee.clone().into()),
                    ("candidate_users", texts(&task.candidate_users)),
                    ("candidate_groups", texts(&task.candidate_groups)),
                    ("due", task.due.into()),
                ];
                own.into_iter().chain(details).collect()
            }
            _ => return None,
        };
        Some(properties.into_iter().filter(|(_, value)| !value.is_null()).collect())
    }
}

impl Run<'_, '_> {
    fn open_offers(&mut self, sort: Sort, tests: &[OfferTest]) -> Ran<Vec<Open>> {
        let instance = self.instance()?;
        let needs_vars = tests.iter().any(|test| !test.vars.is_empty());
        let mut open = Vec::new();
        for offer in self.ask(|engine| engine.offers(instance))? {
            if let Some(properties) = sort.properties(&offer.kind) {
                let vars = if needs_vars { self.ask(|engine| engine.variables(offer.scope))? } else { Vars::new() };
                open.push(Open { node: offer.node, properties, vars });
            }
        }
        Ok(open)
    }

    fn describes(&self, test: &OfferTest, offer: &Open) -> bool {
        test.node.as_ref().is_none_or(|node| node.means(offer.node))
            && self.all_hold(&test.properties, &offer.properties)
            && self.all_hold(&test.vars, &offer.vars)
    }

    pub(super) fn some_offer(&mut self, place: &Place, sort: Sort, test: &OfferTest) -> Ran {
        let open = self.open_offers(sort, std::slice::from_ref(test))?;
        match open.iter().any(|offer| self.describes(test, offer)) {
            true => Ok(()),
            false => Err(self.no_such_offer(place, sort, test, &open)),
        }
    }

    pub(super) fn all_offers(&mut self, place: &Place, sort: Sort, tests: &[OfferTest]) -> Ran {
        let open = self.open_offers(sort, tests)?;
        if pair_off(tests.len(), open.len(), &|test, offer| self.describes(&tests[test], &open[offer])) {
            return Ok(());
        }
        if let Some(test) = tests.iter().find(|test| !open.iter().any(|offer| self.describes(test, offer))) {
            return Err(self.no_such_offer(place, sort, test, &open));
        }
        let message = match tests.len() == open.len() {
            true => format!("several of these describe the same {}", sort.noun()),
            false => format!("expected {}, but found {}", counted(tests.len(), sort.noun()), open.len()),
        };
        Err(self.fail(self.with_offers(Failure::new(place, message), open.iter(), &[])))
    }

    fn no_such_offer(&mut self, place: &Place, sort: Sort, test: &OfferTest, open: &[Open]) -> Failed {
        let noun = sort.noun();
        let named: Vec<_> =
            open.iter().filter(|it| test.node.as_ref().is_none_or(|node| node.means(it.node))).collect();
        let failure = match (named.as_slice(), &test.node) {
            ([], node) => {
                let wanted = node.as_ref().map(|node| format!(" {}", node.text)).unwrap_or_default();
                let found = listed(open.iter().map(|offer| &self.catalog[offer.node].id), 12);
                let found = if open.is_empty() { "there is none".to_owned() } else { format!("found only {found}") };
                Failure::new(place, format!("expected the {noun}{wanted}, but {found}"))
            }
            ([only], _) => {
                let id = &self.catalog[only.node].id;
                let parts = test.properties.iter().map(|it| (it, &only.properties));
                for (test, vars) in parts.chain(test.vars.iter().map(|it| (it, &only.vars))) {
                    if !self.all_hold(std::slice::from_ref(test), vars) {
                        let mut failure = self.mismatch(test, &format!("{} of {id}", test.name), vars);
                        failure.remedy.take_if(|_| std::ptr::eq(vars, &only.properties));
                        self.fail(failure);
                    }
                }
                return Failed;
            }
            (several, _) => {
                let failure = Failure::new(place, format!("none of {} is as expected", counted(several.len(), noun)));
                let expected = self.spelt(&[&test.properties[..], &test.vars[..]].concat());
                self.with_offers(failure.detail("expected", expected), several.iter().copied(), &test.vars)
            }
        };
        self.fail(failure)
    }

    fn with_offers<'o>(&self, failure: Failure, open: impl Iterator<Item = &'o Open>, vars: &[crate::Test]) -> Failure {
        open.take(8).fold(failure, |failure, offer| {
            let vars =
                if vars.is_empty() { String::new() } else { format!(" with {}", super::seen(vars, &offer.vars)) };
            failure.detail(
                "actual",
                format!("{} {}{vars}", self.catalog[offer.node].id, Value::map(offer.properties.clone())),
            )
        })
    }
}
