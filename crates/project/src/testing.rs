//! Running all suites of a project.

use crate::live::{Engines, LiveOptions};
use crate::plan::{Entry, Plan, skipped};
use crate::selection::Pick;
use crate::{Project, Selection, parallel};
use runthrough_core::{Catalog, Fault, FaultKind};
use runthrough_scenario::{
    Account, Failure, Record, Reporter, Runner, Scenario, ScenarioResult, Status, Suite, Summary, Totals, Watcher,
};
use runthrough_source::Diagnostic;
use std::io;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How many runs a thread takes at a time, at most; fewer where that would leave threads idle.
const LARGEST_BATCH: usize = 512;

#[derive(Debug, Clone, Default)]
pub struct TestOptions {
    pub selection: Selection,
    /// In place of the suites' own.
    pub models: Vec<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    /// The percentage that nodes, flows and rules must each reach.
    pub min_coverage: Option<f64>,
    /// Keep the steps of scenarios that pass, too.
    pub keep_steps: bool,
    /// Keep the steps, the story and the fullest trace of every scenario.
    pub keep_traces: bool,
    /// Make `only` an error, as it must be in continuous integration.
    pub forbid_only: bool,
    pub live: LiveOptions,
}

/// Some consecutive picks of one entry.
struct Batch {
    entry: usize,
    picks: std::ops::Range<usize>,
}

impl Project {
    /// Runs the suites. The calling thread does a share, and needs a stack of [`parallel::STACK_BYTES`].
    pub fn test(&self, options: &TestOptions, reporter: &mut dyn Reporter) -> io::Result<Summary> {
        self.test_entries(|jobs| self.entries(jobs), options, None, reporter)
    }

    /// Runs suites that have been read already, such as an editor's draft.
    pub fn test_read(
        &self,
        suites: Vec<(PathBuf, Result<Suite, Vec<Diagnostic>>)>,
        options: &TestOptions,
        watcher: Option<Watcher<'_>>,
        reporter: &mut dyn Reporter,
    ) -> io::Result<Summary> {
        let entry = |(file, suite)| Entry { file, suite, picks: Vec::new(), set: None };
        self.test_entries(|_| suites.into_iter().map(entry).collect(), options, watcher, reporter)
    }

    fn test_entries(
        &self,
        entries: impl FnOnce(usize) -> Vec<Entry>,
        options: &TestOptions,
        watcher: Option<Watcher<'_>>,
        reporter: &mut dyn Reporter,
    ) -> io::Result<Summary> {
        let (began, jobs, mut summary) = (Instant::now(), self.jobs(options.jobs), Summary::default());
        let plan = Plan { watcher, ..self.plan(entries(jobs), options, jobs, &mut summary.errors) };
        let batches = plan.batches(jobs);
        let mut totals = Totals::default();
        let work = |index: usize| (&batches[index], plan.run(&batches[index]));
        parallel::in_order(jobs, batches.len(), work, |(batch, results)| {
            plan.report(batch, &results, &mut totals, &mut summary, reporter)
        })?;
        plan.sets.iter().for_each(|(set, marks)| summary.coverage.add(set.catalog(), marks));
        summary.shortfall =
            options.min_coverage.or(self.config.min_coverage).and_then(|least| shortfall(&summary, least));
        let files = plan.sets.iter().flat_map(|(set, _)| set.files.models.iter().chain(&set.files.scripts));
        let suites = plan.entries.iter().flat_map(|entry| &entry.suite);
        let sources = suites.flat_map(|suite| suite.sources.iter().chain(suite.models.iter().flatten()));
        summary.sources = files.map(|file| &file.path).chain(sources).cloned().collect();
        if let Some(engines) = &plan.engines {
            summary.errors.extend(engines.leftovers());
            let is_idle = summary.totals.passed + summary.totals.failed + summary.unusable == 0;
            summary
                .errors
                .extend((is_idle && summary.errors.is_empty()).then(|| "no scenario could run on this engine".into()));
        }
        summary.totals.time = began.elapsed();
        reporter.finish(&summary)?;
        Ok(summary)
    }

    /// How many threads to use.
    pub fn jobs(&self, asked: Option<NonZeroUsize>) -> usize {
        asked.or(self.config.jobs).or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

impl Plan<'_> {
    /// A suite that cannot run has one empty batch, so that its errors come in their turn.
    fn batches(&self, jobs: usize) -> Vec<Batch> {
        let runs: usize = self.entries.iter().map(|entry| entry.picks.len()).sum();
        let size = (runs / jobs.saturating_mul(8)).clamp(1, LARGEST_BATCH);
        let mut batches = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let count = entry.picks.len();
            let starts = (0..count.max(usize::from(entry.suite.is_err()))).step_by(size);
            batches.extend(starts.map(|start| Batch { entry: index, picks: start..count.min(start + size) }));
        }
        batches
    }

    fn run(&self, batch: &Batch) -> Vec<ScenarioResult<'_>> {
        let entry = &self.entries[batch.entry];
        let Ok(suite) = &entry.suite else { return Vec::new() };
        runthrough_source::at_hand::note(&entry.file);
        let mut record = Record { wants_story: self.options.keep_traces, watcher: self.watcher, ..Record::default() };
        let mut began = Instant::now();
        let result = |pick: &Pick| {
            let (scenario, run) = (&suite.scenarios[pick.scenario as usize], pick.run as usize);
            let (status, account) = match (skipped(scenario, run, self.exclusive), entry.set) {
                (None, _) if self.engines.as_ref().is_some_and(Engines::is_down) => {
                    (Status::Skipped("the engine has stopped answering"), None)
                }
                (None, Some(set)) => self.run_one(suite, (scenario, run), set, &mut record),
                (reason, _) => (Status::Skipped(reason.unwrap_or_default()), None),
            };
            let now = Instant::now();
            ScenarioResult { scenario, run, status, time: now - std::mem::replace(&mut began, now), account }
        };
        entry.picks[batch.picks.clone()].iter().map(result).collect()
    }

    fn run_one<'s>(
        &'s self,
        suite: &'s Suite,
        (scenario, run): (&'s Scenario, usize),
        position: usize,
        record: &mut Record<'s>,
    ) -> (Status<'s>, Option<Box<Account<'s>>>) {
        let (set, marks) = &self.sets[position];
        let runner = Runner { platform: set.platform(), users: &suite.users, patience: Duration::ZERO };
        let attempt = || match &self.engines {
            Some(engines) => engines.run(runner, (position, set), (scenario, run), record),
            None => runner.run(scenario, run, record),
        };
        let passed = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| {
            let fault = Fault::new(FaultKind::Unsupported, "runthrough itself broke down in this scenario");
            let failure =
                Failure::of_fault(&scenario.place, fault.remedy("please report it, with the model and the suite"));
            record.account.failures.push(failure);
            false
        });
        marks.note(&record.trace.events);
        let is_notable = !passed
            || scenario.run(run).0.keep_going
            || !record.account.warnings.is_empty()
            || !record.account.links.is_empty();
        let account = (is_notable || self.options.keep_steps || self.options.keep_traces).then(|| {
            let trace = if self.options.keep_traces { std::mem::take(&mut record.trace.events) } else { Vec::new() };
            Box::new(Account { trace, ..std::mem::take(&mut record.account) })
        });
        (if passed { Status::Passed } else { Status::Failed }, account)
    }

    /// `totals` are those of the batch's suite so far.
    fn report(
        &self,
        batch: &Batch,
        results: &[ScenarioResult<'_>],
        totals: &mut Totals,
        summary: &mut Summary,
        reporter: &mut dyn Reporter,
    ) -> io::Result<()> {
        let entry = &self.entries[batch.entry];
        let suite = match &entry.suite {
            Ok(suite) => suite,
            Err(errors) => {
                summary.unusable += 1;
                return reporter.unusable(&entry.file, errors);
            }
        };
        if batch.picks.start == 0 {
            if let Some((set, _)) = entry.set.map(|set| &self.sets[set]) {
                reporter.models(&set.files.models, set.catalog())?;
            }
            reporter.begin_suite(suite, entry.set.map_or(&Catalog::default(), |set| self.sets[set].0.catalog()))?;
        }
        for result in results {
            totals.count(result);
            summary.totals.count(result);
            let unreachable = result.failures().iter().find(|it| it.fault == Some(FaultKind::Unreachable));
            if let Some(failure) = unreachable.filter(|_| summary.errors.is_empty()) {
                summary.errors.push(failure.message.clone());
            }
            reporter.scenario(result)?;
        }
        if batch.picks.end == entry.picks.len() { reporter.end_suite(&std::mem::take(totals)) } else { Ok(()) }
    }
}

fn shortfall(summary: &Summary, least: f64) -> Option<String> {
    let tallies = summary.coverage.tallies();
    if least > 0.0 && tallies.iter().all(|(_, tally)| tally.total == 0) {
        return Some(format!("nothing was covered, but {least}% is required"));
    }
    let low = tallies.into_iter().filter(|(_, tally)| (tally.covered * 100) as f64 / (tally.total as f64) < least);
    let low: Vec<_> = low.map(|(sort, tally)| format!("{}% of the {sort}", tally.percent())).collect();
    (!low.is_empty()).then(|| format!("coverage is {}, but {least}% is required", low.join(" and ")))
}
