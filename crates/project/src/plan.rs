//! What a run of suites will do: which suites, which of their scenarios, and on which models.

use crate::find::read_suite;
use crate::live::Engines;
use crate::selection::Pick;
use crate::{ModelSet, Project, TestOptions, parallel};
use runthrough_scenario::{Marks, Scenario, Suite, Watcher};
use runthrough_source::Diagnostic;
use std::path::PathBuf;

/// A suite file and what is to be done with it.
pub(crate) struct Entry {
    pub file: PathBuf,
    pub suite: Result<Suite, Vec<Diagnostic>>,
    pub picks: Vec<Pick>,
    /// `None` if all is skipped, so that no models are needed.
    pub set: Option<usize>,
}

pub(crate) struct Plan<'a> {
    pub options: &'a TestOptions,
    pub entries: Vec<Entry>,
    pub sets: Vec<(ModelSet, Marks)>,
    /// Some scenario says `only`.
    pub exclusive: bool,
    /// Unless all runs on the embedded engines.
    pub engines: Option<Engines>,
    pub watcher: Option<Watcher<'a>>,
}

impl Project {
    pub(crate) fn plan<'a>(
        &self,
        mut entries: Vec<Entry>,
        options: &'a TestOptions,
        jobs: usize,
        errors: &mut Vec<String>,
    ) -> Plan<'a> {
        let mut exclusive = false;
        let mut matched = 0;
        for entry in &mut entries {
            let Ok(suite) = &entry.suite else { continue };
            match suite.scenarios.iter().find(|scenario| scenario.only) {
                Some(only) if options.forbid_only => {
                    let error = only.place.error("`only` would leave the other scenarios untested, and CI is set");
                    entry.suite = Err(vec![error.remedy("remove `only`")]);
                }
                _ => {
                    exclusive |= options.selection.has_only(suite);
                    entry.picks = options.selection.pick(suite, &mut matched);
                }
            }
        }
        if entries.is_empty() {
            let place = if self.paths.is_empty() { std::slice::from_ref(&self.root) } else { &self.paths };
            let place = runthrough_scenario::listed(place.iter().map(|path| path.display()), 5);
            errors.push(format!("no suite found in {place}: a suite is a file such as `order.test.yaml`, and `runthrough init` writes a first one"));
        } else if matched == 0 && entries.iter().all(|entry| entry.suite.is_ok()) {
            let narrowed = !options.selection.filters.is_empty() || !options.selection.tags.is_empty();
            errors.push(
                if narrowed { "no scenario fits the filters and tags" } else { "the suites have no scenarios" }.into(),
            );
        }
        let engines = self.engines(&options.live).unwrap_or_else(|fault| {
            errors.push(fault.to_string());
            entries.clear();
            None
        });
        let mut plan = Plan { options, entries, sets: Vec::new(), exclusive, engines, watcher: None };
        self.load_for(&mut plan, jobs);
        let (suites, sets) = (plan.entries.iter().flat_map(|it| &it.suite), plan.sets.iter().map(|(set, _)| set));
        if let Some(error) = options.live.check_real(suites, sets).err().filter(|_| !plan.sets.is_empty()) {
            errors.push(error);
            plan.entries.retain(|entry| entry.suite.is_err());
        }
        plan
    }

    pub(crate) fn entries(&self, jobs: usize) -> Vec<Entry> {
        let found = self.find();
        // A model that is named outright is a slip that must not pass in silence.
        let named_models = found.models.into_iter().filter(|model| self.paths.contains(model));
        let files = found.suites.into_iter().chain(found.others).chain(named_models);
        let entry = |file, suite| Entry { file, suite, picks: Vec::new(), set: None };
        let unreadable = found.errors.into_iter().map(|error| entry(error.file.clone(), Err(vec![error])));
        unreadable.chain(parallel::map(jobs, files, |file| entry(file.clone(), read_suite(self, &file)))).collect()
    }

    fn load_for(&self, plan: &mut Plan<'_>, jobs: usize) {
        let exclusive = plan.exclusive;
        let has_work = |entry: &&mut Entry| {
            let Ok(suite) = &entry.suite else { return false };
            entry
                .picks
                .iter()
                .any(|pick| skipped(&suite.scenarios[pick.scenario as usize], pick.run as usize, exclusive).is_none())
        };
        let mut active: Vec<_> = plan.entries.iter_mut().filter(has_work).collect();
        let suites = active.iter_mut().flat_map(|entry| &mut entry.suite).collect();
        let prepared = match &mut plan.engines {
            Some(engines) => engines.prepare(self, suites, &plan.options.models),
            None => self.prepare(suites, &plan.options.models, jobs),
        };
        for (entry, outcome) in active.into_iter().zip(prepared.suites) {
            match outcome {
                Ok(set) => entry.set = Some(set),
                Err(errors) => (entry.suite, entry.picks) = (Err(errors), Vec::new()),
            }
            if let (Some(engines), Some(set), Ok(suite)) = (&plan.engines, entry.set, &mut entry.suite) {
                engines.set_aside(set, suite, &entry.picks);
            }
        }
        plan.sets = prepared
            .sets
            .into_iter()
            .map(|set| (Marks::new(set.catalog()), set))
            .map(|(marks, set)| (set, marks))
            .collect();
    }
}

/// The reason not to do this run, if there is one.
pub(crate) fn skipped(scenario: &Scenario, run: usize, exclusive: bool) -> Option<&str> {
    scenario.run(run).0.skip.as_deref().or((exclusive && !scenario.only).then_some("another scenario says `only`"))
}
