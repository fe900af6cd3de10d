//! `always` and `sometimes`: expectations that are checked after each step of the record.

use super::past::{Index, Past};
use crate::Progress;
use crate::model::{Question, Validation};
use crate::notation::{spell_duration, to_name};
use runthrough_core::{InstanceId, Name, NodeId, Platform, Time, Users};
use runthrough_scenario::{Action, Check, Record, Runner, Scenario, counted};
use runthrough_store::{Finding, Parts, Run, Status, Store, Stored};
use serde_json::{Value as Json, json};
use std::time::Duration;

const EXAMPLES: usize = 5;

/// An `always` or `sometimes`, and what it has met so far.
pub(super) struct Watch<'v> {
    pub(super) always: bool,
    pub(super) scenario: &'v Scenario,
    /// The instances in which an `always` did not hold, or a `sometimes` did.
    hits: u64,
    examples: Vec<Json>,
    pub(super) error: Option<Name>,
}

impl<'v> Watch<'v> {
    pub(super) fn of(validation: &'v Validation) -> Option<Watch<'v>> {
        let Question::Expectation { always, scenario } = &validation.question else { return None };
        Some(Watch { always: *always, scenario, hits: 0, examples: Vec::new(), error: None })
    }

    fn checks(&self) -> impl Iterator<Item = &'v Check> + use<'v> {
        let expectations = match &self.scenario.scripts[0].steps[0].action {
            Action::Expect(all) => &all[..],
            _ => &[],
        };
        expectations.iter().map(|expectation| &expectation.check)
    }

    /// The nodes at which a `sometimes` wants an instance to end.
    fn ends(&self) -> Option<&'v [NodeId]> {
        self.checks().find_map(|check| match check {
            Check::EndedAt(end) if !self.always => Some(&end.ids[..]),
            _ => None,
        })
    }

    fn is_settled(&self) -> bool {
        !self.always && self.hits > 0 || self.always && self.error.is_some()
    }

    pub(super) fn finding(self, blank: Finding) -> Finding {
        let (status, message) = match (self.always, self.hits, self.error) {
            (false, 1.., _) | (true, 0, None) => (Status::Passed, None),
            (.., Some(error)) => return Finding { message: Some(error), ..blank },
            (true, hits, None) => {
                (Status::Failed, Some(format!("it does not hold in {}", counted(hits as usize, "instance"))))
            }
            (false, _, None) => (Status::Failed, Some("it never holds".to_owned())),
        };
        let sample = json!({"columns": ["instance", "after", "failure"], "rows": self.examples});
        let (value, sample) =
            (self.always.then(|| self.hits.to_string().into()), (!self.examples.is_empty()).then(|| to_name(&sample)));
        Finding { status, value, message: message.map(Name::from), sample, ..blank }
    }
}

/// Goes through each family's past, and lets the suites' runner check it after each step.
pub(super) fn watch(
    store: &mut Store,
    run: &Run,
    watches: &mut [Watch<'_>],
    platform: &dyn Platform,
    progress: Progress<'_>,
) -> Stored {
    let (users, index) = (Users::default(), Index::new(platform.catalog()));
    let runner = Runner { platform, users: &users, patience: Duration::ZERO };
    let (mut record, mut seen) = (Record::default(), 0);
    store.families(run, None, parts(watches), |family| {
        seen += family.instances.len();
        if family.instances[0].id % 1024 == 1 {
            progress("validating", seen as f64 / run.instances as f64);
        }
        let mut open: Vec<_> = watches.iter_mut().filter(|watch| !watch.is_settled()).collect();
        let mut past = Past::new(family, &index, platform, Time(run.clock));
        record.trace.clear();
        while !open.is_empty()
            && let Some(time) = past.advance(&mut record.trace)
        {
            open.retain_mut(|watch| {
                let scenario = watch.scenario;
                let mut inspect = |instance| runner.inspect(scenario, Box::new(&past), instance, &mut record);
                // The end that a `sometimes` names may be a callee's, which the root never reaches.
                let callees = watch.ends().into_iter().flat_map(|ends| past.ended_at(ends)).filter(|id| id.0 > 0);
                let holds = [InstanceId(0)].into_iter().chain(callees).any(&mut inspect);
                let (failures, instance) = (&record.account.failures, family.instances[0].id);
                // A `sometimes` may ask for a variable that comes only later.
                if let Some(fault) = failures.iter().find(|failure| failure.fault.is_some()) {
                    let remedy = fault.remedy.as_ref().map(|remedy| format!("; {remedy}")).unwrap_or_default();
                    watch
                        .error
                        .get_or_insert_with(|| format!("in instance {instance}: {}{remedy}", fault.message).into());
                    return !watch.always;
                }
                watch.hits += u64::from(holds != watch.always);
                let example = failures.first().filter(|_| watch.always && watch.examples.len() < EXAMPLES);
                watch.examples.extend(example.map(|failure| json!([instance, spell_duration(time), failure.message])));
                holds == watch.always
            });
        }
        Ok(())
    })
}

/// Unless only the end matters, any step may be the one after which an expectation fails.
fn parts(watches: &[Watch<'_>]) -> Parts {
    let is_about_the_end = |check: &Check| matches!(check, Check::Ended(_) | Check::EndedAt(_));
    if watches.iter().flat_map(Watch::checks).all(is_about_the_end) { Parts::default() } else { Parts::ALL }
}
