//! Applies validations to a run's record, and to nothing else.

mod literals;
mod past;

pub(crate) use past::{Happening, moments, value_of};

use crate::model::{Question, Validation};
use crate::notation::{spell_duration, to_name};
use crate::resolve::resolve_script;
use crate::{Progress, Setting};
use past::{Index, Past};
use runthrough_core::{InstanceId, Matcher, Mocks, Name, NodeId, Platform, Time, Users, Value};
use runthrough_scenario::{Action, Check, Names, Record, Runner, Scenario, counted};
use runthrough_source::Diagnostic;
use runthrough_store::{Answer, Cell, Finding, Parts, Run, Status, Store, Stored};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::Duration;

const EXAMPLES: usize = 5;

impl Validation {
    /// Whether it names things of the run's models.
    pub fn needs_models(&self) -> bool {
        match &self.question {
            Question::Query { sql, .. } => literals::names_elements(sql),
            Question::Expectation { .. } => true,
        }
    }
}

/// Ties new validations to the models of an old run.
pub fn resolve_validations(validations: &mut [Validation], names: &Names<'_>, setting: &Setting) -> Vec<Diagnostic> {
    let tasks = setting.mocks.iter().map(|key| (key.into(), Vec::new())).collect();
    let beans = setting.beans.iter().map(|key| (key.into(), Vec::new())).collect();
    resolve_with(validations, names, &Arc::new(Mocks { tasks, beans }))
}

pub(crate) fn resolve_with(validations: &mut [Validation], names: &Names<'_>, mocks: &Arc<Mocks>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for validation in validations {
        match &mut validation.question {
            Question::Query { sql, place, .. } => errors.extend(literals::unknown(sql, place, names.catalog)),
            Question::Expectation { scenario, .. } => {
                scenario.scripts[0].mocks = mocks.clone();
                errors.extend(resolve_script(&mut scenario.scripts[0], &scenario.place, names));
            }
        }
    }
    errors
}

/// `platform` has the run's models; only expectations need it.
pub fn validate(
    store: &mut Store,
    run: &Run,
    validations: &[Validation],
    platform: &dyn Platform,
    progress: Progress<'_>,
) -> Stored<Vec<Finding>> {
    store.require_whole(run)?;
    let mut watches: Vec<_> = validations.iter().filter_map(Watch::of).collect();
    if run.instances == 0 {
        for watch in watches.iter_mut().filter(|watch| watch.always) {
            watch.error = Some("the run has no instance, so nothing was checked".into());
        }
    } else if !watches.is_empty() {
        watch(store, run, &mut watches, platform, progress)?;
    }
    let (mut watches, mut findings) = (watches.into_iter(), Vec::new());
    for (position, Validation { name, weight, question }) in validations.iter().enumerate() {
        progress("querying", position as f64 / validations.len() as f64);
        let blank = Finding {
            name: name.clone(),
            status: Status::Error,
            value: None,
            weight: *weight,
            message: None,
            sample: None,
        };
        findings.extend(match question {
            Question::Query { sql, result, .. } => Some(match store.ask(run, sql)? {
                Ok(answer) if run.actions == 0 && answer.count == 0 => {
                    Finding { message: Some("the run has no action, so nothing was checked".into()), ..blank }
                }
                Ok(answer) => judge(&answer, result.as_ref(), Time(run.clock), blank),
                Err(message) => Finding { message: Some(message.into()), ..blank },
            }),
            Question::Expectation { .. } => watches.next().map(|watch| watch.finding(blank)),
        });
    }
    Ok(findings)
}

fn judge(answer: &Answer, result: Option<&Matcher>, clock: Time, blank: Finding) -> Finding {
    let rows = counted(answer.count as usize, "row");
    let Some(matcher) = result else {
        let value = Some(answer.count.to_string().into());
        if answer.count == 0 {
            return Finding { status: Status::Passed, value, ..blank };
        }
        let shown = answer.rows.iter().map(|row| row.iter().map(|cell| Json::from(&value_in(cell))).collect::<Json>());
        let sample = Some(to_name(&json!({"columns": answer.columns, "rows": shown.collect::<Json>()})));
        return Finding {
            status: Status::Failed,
            value,
            message: Some(format!("found {rows}").into()),
            sample,
            ..blank
        };
    };
    if answer.count > 1 || answer.columns.len() != 1 {
        let columns = counted(answer.columns.len(), "column");
        return Finding {
            message: Some(format!("`result` needs one value, but the query gave {rows} of {columns}").into()),
            ..blank
        };
    }
    let cell = answer.rows.first().map_or(&Cell::Null, |row| &row[0]);
    let value = match (matcher, cell) {
        // SQLite has no other truth values.
        (Matcher::Equal(Value::Bool(_)), Cell::Integer(truth @ 0..=1)) => Value::Bool(*truth == 1),
        _ => value_in(cell),
    };
    let holds = !value.is_null() && matcher.matches(Some(&value), clock);
    Finding {
        status: if holds { Status::Passed } else { Status::Failed },
        value: (!value.is_null()).then(|| cell.to_string().into()),
        message: (!holds).then(|| format!("expected {matcher}, but it is {value}").into()),
        ..blank
    }
}

fn value_in(cell: &Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => Value::integer(*number),
        Cell::Real(number) => Value::Double(*number),
        Cell::Text(text) => Value::Text(text.clone()),
    }
}

/// An `always` or `sometimes`, and what it has met so far.
struct Watch<'v> {
    always: bool,
    scenario: &'v Scenario,
    /// The instances in which an `always` did not hold, or a `sometimes` did.
    hits: u64,
    examples: Vec<Json>,
    error: Option<Name>,
}

impl<'v> Watch<'v> {
    fn of(validation: &'v Validation) -> Option<Watch<'v>> {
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

    fn finding(self, blank: Finding) -> Finding {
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
fn watch(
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
