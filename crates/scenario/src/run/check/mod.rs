//! Expectations.

mod calls;
pub(super) mod claims;
mod offers;
mod path;
mod story;
mod values;

pub(super) use values::seen;

use super::pause::Need;
use super::{Failed, Ran, Run};
use crate::{Check, Expectation, Failure, NodeRef, Place, listed};
use runthrough_core::{Name, NodeKind, Status, Value, View, pair_off};

impl<'s> Run<'s, '_> {
    /// All are checked, also after one has failed.
    pub(super) fn expect(&mut self, expectations: &'s [Expectation], ahead: Need<'s>) -> Ran {
        let asks_for_end = |it: &Expectation| matches!(it.check, Check::Ended(true) | Check::EndedAt(_));
        if self.held.is_some() && expectations.iter().any(|it| it.check.needs_rest() || asks_for_end(it)) {
            self.stop_lingering(ahead)?;
        }
        let (step, told) = (self.record.account.steps.len() - 1, self.record.account.story.assertions.len());
        self.patiently(|run| {
            let mut verdict = Ok(());
            run.record.account.story.assertions.truncate(told);
            for expectation in expectations {
                let passed = run.check(expectation).is_ok();
                if run.tells {
                    run.tell_check(step, &expectation.check, passed);
                }
                if !passed {
                    verdict = Err(Failed);
                    if run.current().is_none() {
                        break;
                    }
                }
            }
            verdict
        })
    }

    fn check(&mut self, Expectation { place, check }: &'s Expectation) -> Ran {
        match check {
            Check::WaitingAt(nodes) => self.waiting_at(place, nodes),
            Check::Ended(true) => self.ended(place, "to have ended", |status| status != Status::Running),
            Check::Ended(false) => self.ended(place, "to be running", |status| status == Status::Running),
            Check::EndedAt(end) => self.ended(
                place,
                format_args!("to have ended at {}", end.text),
                |status| matches!(status, Status::Ended(Some(node)) if end.means(node)),
            ),
            Check::Vars(tests) => self.vars(tests),
            Check::That(expression) => self.that(place, expression),
            Check::Order(passage, nodes) => self.order(place, *passage, nodes),
            Check::Counts(passage, counts) => self.counts(*passage, counts),
            Check::Incident { at, reason } => self.incident(place, at.as_ref(), reason.as_ref()),
            Check::NoIncident => self.no_incident(place),
            Check::Offer(sort, test) => self.some_offer(place, *sort, test),
            Check::Offers(sort, tests) => self.all_offers(place, *sort, tests),
            Check::States(states) => self.states(states),
            Check::Predicted(states) => self.predicted(place, states),
            Check::Called(test) => self.called(place, test),
        }
    }

    pub(super) fn view(&mut self) -> Ran<View> {
        let instance = self.instance()?;
        self.ask(|engine| engine.view(instance))
    }

    fn ended(&mut self, place: &Place, expected: impl std::fmt::Display, holds: impl Fn(Status) -> bool) -> Ran {
        let view = self.view()?;
        if view.instances.first().is_some_and(|instance| holds(instance.status)) {
            return Ok(());
        }
        let actual = self.whereabouts(&view).replacen("the instance", "it", 1);
        let failure = Failure::new(place, format!("expected the instance {expected}, but {actual}"));
        Err(self.fail(self.with_reasons(failure, &view, |node| self.catalog[node].kind == NodeKind::Scope)))
    }

    fn waiting_at(&mut self, place: &Place, expected: &[NodeRef]) -> Ran {
        let view = self.view()?;
        if pair_off(expected.len(), view.waiting.len(), &|one, other| expected[one].means(view.waiting[other].1)) {
            return Ok(());
        }
        let wanted = match expected {
            [] => "nothing to wait".to_owned(),
            _ => format!("to wait at {}", listed(expected.iter().map(|node| &node.text), 12)),
        };
        let mut failure = Failure::new(place, format!("expected {wanted}, but {}", self.whereabouts(&view)));
        let (mut missing, mut surplus) = (Vec::new(), view.waiting.iter().map(|(_, node)| *node).collect::<Vec<_>>());
        for node in expected {
            match surplus.iter().position(|waiting| node.means(*waiting)) {
                Some(position) => _ = surplus.remove(position),
                None => missing.push(node),
            }
        }
        failure =
            self.with_reasons(failure, &view, |at| surplus.contains(&at) || missing.iter().any(|it| it.means(at)));
        // Where the lists overlap, the difference is hard to see.
        if missing.len() < expected.len() {
            let surplus = listed(surplus.iter().map(|node| &self.catalog[*node].id), 12);
            let lines = [("missing", listed(missing.iter().map(|node| &node.text), 12)), ("surplus", surplus)];
            failure.details.extend(lines.into_iter().filter(|(_, names)| !names.is_empty()));
        }
        Err(self.fail(failure))
    }

    fn that(&mut self, place: &Place, expression: &str) -> Ran {
        let scope = self.scope()?;
        match self.ask(|engine| engine.evaluate(scope, expression))?.plain() {
            Value::Bool(true) => Ok(()),
            value => {
                let expression = runthrough_source::excerpt(expression);
                Err(self.fail(Failure::new(place, format!("expected `{expression}` to be true, but it is {value}"))))
            }
        }
    }

    /// An item that repeats has several states; any of them may be the expected one.
    fn states(&mut self, expected: &[(NodeRef, Name)]) -> Ran {
        let view = self.view()?;
        let mut verdict = Ok(());
        for (item, state) in expected {
            let actual: Vec<_> = view.states.iter().filter(|(_, node, _)| item.means(*node)).map(|it| it.2).collect();
            if !actual.iter().any(|actual| state.eq_ignore_ascii_case(actual)) {
                let actual =
                    if actual.is_empty() { "has no state".to_owned() } else { format!("is {}", listed(actual, 5)) };
                let message = format!("expected {} to be {state}, but it {actual}", item.text);
                let failure = self.with_reasons(Failure::new(&item.place, message), &view, |node| item.means(node));
                verdict = Err(self.fail(failure));
            }
        }
        verdict
    }
}
