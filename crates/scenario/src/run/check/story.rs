//! Noting what was expected beside what was found, also where they agree. None of it affects a verdict.

use crate::run::Run;
use crate::{Assertion, Check, NodeRef, OfferTest, Sort, Test, listed, shortened};
use runthrough_core::lookup;
use runthrough_core::{NodeId, Status, Value, What};

const MOST_NAMES: usize = 30;
const MOST_LETTERS: usize = 1000;

impl Run<'_, '_> {
    /// Of the `expect` step at this position.
    pub(super) fn tell_check(&mut self, step: usize, check: &Check, passed: bool) {
        let Some(instance) = self.current().or(self.decision) else { return };
        let view = self.current().and_then(|_| self.engine.view(instance).ok()).unwrap_or_default();
        let catalog = self.catalog;
        let names = |nodes: &[NodeRef]| listed(nodes.iter().map(|node| &node.text), MOST_NAMES);
        let ids = |nodes: Vec<NodeId>| listed(nodes.iter().map(|node| &catalog[*node].id), MOST_NAMES);
        let ending = match view.instances.first().map(|it| it.status) {
            Some(Status::Ended(Some(end))) => catalog[end].id.to_string(),
            status => (status != Some(Status::Running)).to_string(),
        };
        let incidents = listed(view.incidents.iter().map(|it| format!("{}: {}", catalog[it.node].id, it.reason)), 5);
        let (subject, expected, actual) = match check {
            Check::Vars(tests) => {
                let scope = self.frame.scope.or_else(|| self.lingering_scope()).unwrap_or(instance.scope());
                let vars = self.engine.variables(scope).unwrap_or_default();
                return tests.iter().for_each(|test| self.tell_test(step, &test.name, test, lookup(&vars, &test.name)));
            }
            Check::WaitingAt(nodes) => {
                ("waiting at".to_owned(), names(nodes), ids(view.waiting.iter().map(|(_, node)| *node).collect()))
            }
            Check::Ended(ended) => ("ended".to_owned(), ended.to_string(), ending),
            Check::EndedAt(end) => ("ended".to_owned(), end.text.to_string(), ending),
            Check::That(expression) => {
                (expression.to_string(), "true".to_owned(), if passed { "true" } else { "not true" }.to_owned())
            }
            Check::Order(passage, nodes) => {
                let mut found = self.passed(*passage).unwrap_or_default();
                found.retain(|found| nodes.iter().any(|node| node.means(*found)));
                (passage.word().to_owned(), names(nodes), ids(found))
            }
            Check::Counts(passage, counts) => {
                let found = self.passed(*passage).unwrap_or_default();
                for (node, matcher) in counts {
                    let count = Value::integer(found.iter().filter(|found| node.means(**found)).count() as i64);
                    let test = Test { name: node.text.clone(), matcher: matcher.clone(), place: node.place.clone() };
                    self.tell_test(step, &format!("{} {}", node.text, passage.word()), &test, Some(&count));
                }
                return;
            }
            Check::Incident { at, reason } => {
                let parts: Vec<_> = at.iter().map(|at| at.text.as_str()).chain(reason.as_deref()).collect();
                ("incident".to_owned(), if parts.is_empty() { "any".to_owned() } else { parts.join(": ") }, incidents)
            }
            Check::NoIncident => ("incident".to_owned(), String::new(), incidents),
            Check::Offer(sort, test) => self.offers_beside(*sort, std::slice::from_ref(test)),
            Check::Offers(sort, tests) => self.offers_beside(*sort, tests),
            Check::States(states) => {
                let of = |item: &NodeRef| listed(view.states.iter().filter(|it| item.means(it.1)).map(|it| it.2), 5);
                let expected = states.iter().map(|(item, state)| format!("{}: {state}", item.text));
                let actual = states.iter().map(|(item, _)| format!("{}: {}", item.text, of(item)));
                ("states".to_owned(), listed(expected, MOST_NAMES), listed(actual, MOST_NAMES))
            }
            Check::Predicted(states) => {
                let predicted = self.engine.predict(instance).ok().flatten().unwrap_or_default();
                ("predicted".to_owned(), names(states), ids(predicted))
            }
            Check::Called(test) => {
                let calls = self.record.trace.events.iter().filter_map(|event| match &event.what {
                    What::Called(call) if call.key == test.key || call.aliases.contains(&test.key) => Some(call),
                    _ => None,
                });
                let calls: Vec<_> = calls.collect();
                let mut expected =
                    test.times.as_ref().map_or("at least 1".to_owned(), |it| self.filled(it).to_string());
                let mut actual = calls.len().to_string();
                if !test.vars.is_empty() {
                    expected += &format!(", with {}", self.spelt(&test.vars));
                    actual +=
                        &format!(", with {}", listed(calls.iter().map(|it| super::seen(&test.vars, &it.vars)), 3));
                }
                if let Some(args) = &test.args {
                    expected += &format!(", on {}", self.filled(args));
                    actual += &format!(", on {}", listed(calls.iter().map(|it| Value::list(it.args.clone())), 3));
                }
                (format!("calls of {}", test.key), expected, actual)
            }
        };
        self.tell(step, [subject, expected, actual], passed);
    }

    fn offers_beside(&mut self, sort: Sort, tests: &[OfferTest]) -> (String, String, String) {
        let offers = self.current().and_then(|instance| self.engine.offers(instance).ok()).unwrap_or_default();
        let asked = |test: &OfferTest| [&test.properties[..], &test.vars].concat();
        let line =
            |name: &str, values: String| if values == "{}" { name.to_owned() } else { format!("{name} {values}") };
        let mut actual = Vec::new();
        for offer in offers {
            let Some(properties) = sort.properties(&offer.kind) else { continue };
            let test = tests.iter().find(|test| test.node.as_ref().is_none_or(|node| node.means(offer.node)));
            let mut values = self.engine.variables(offer.scope).unwrap_or_default();
            values.merge(&properties);
            actual.push(line(&self.catalog[offer.node].id, super::seen(&test.map(asked).unwrap_or_default(), &values)));
        }
        let expected =
            tests.iter().map(|it| line(it.node.as_ref().map_or("any", |it| &it.text), self.spelt(&asked(it))));
        (sort.noun().to_owned(), listed(expected, MOST_NAMES), listed(actual, MOST_NAMES))
    }

    pub(in crate::run) fn tell_test(&mut self, step: usize, subject: &str, test: &Test, actual: Option<&Value>) {
        let found = actual.map_or("not set".to_owned(), Value::to_string);
        let texts = [subject.to_owned(), self.filled(&test.matcher).to_string(), found];
        self.tell(step, texts, self.holds(&test.matcher, actual));
    }

    fn tell(&mut self, step: usize, texts: [String; 3], passed: bool) {
        let [subject, expected, actual] =
            texts.map(|text| if text.is_empty() { "none".to_owned() } else { shortened(&text, MOST_LETTERS) });
        let assertion = Assertion { step, subject, expected, actual, passed };
        self.record.account.story.assertions.push(assertion);
    }

    /// A live engine's trace has no variables, so they are fetched after each step.
    pub(in crate::run) fn tell_variables(&mut self) {
        let is_live = self.engine.forking().is_none() && self.script.conversation.is_none();
        let Some(instance) = self.current().filter(|_| is_live) else { return };
        let snapshot = self.engine.variables(instance.scope()).map(|it| (self.record.trace.events.len(), instance, it));
        self.record.account.story.snapshots.extend(snapshot);
    }

    pub(in crate::run) fn tell_ending(&mut self) {
        // After a fault the engine's state is anyone's guess.
        let is_sound = self.record.account.failures.iter().all(|failure| failure.fault.is_none());
        let Some(instance) = self.latest.filter(|_| is_sound) else { return };
        let story = &mut self.record.account.story;
        story.view = self.engine.view(instance).unwrap_or_default();
        story.offers = self.engine.offers(instance).unwrap_or_default();
        story.variables = self.engine.variables(instance.scope()).unwrap_or_default();
    }
}
