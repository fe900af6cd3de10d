//! Applies validations to a run's record, and to nothing else.

mod literals;
mod past;
mod query;
mod watch;

pub(crate) use past::{Happening, moments, value_of};

use crate::model::{Question, Validation};
use crate::resolve::resolve_script;
use crate::{Progress, Setting};
use query::judge;
use runthrough_core::{Mocks, Platform, Time};
use runthrough_scenario::Names;
use runthrough_source::Diagnostic;
use runthrough_store::{Finding, Run, Status, Store, Stored};
use std::sync::Arc;
use watch::{Watch, watch};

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
