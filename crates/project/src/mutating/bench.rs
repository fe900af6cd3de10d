//! The suites of one set of models, run on its mutants.

use super::{Fate, MutateOptions};
use crate::ModelSet;
use runthrough_core::{Catalog, Name, What};
use runthrough_explore::{Explorer, Scenario, Settings, read_text};
use runthrough_scenario::{Coverage, Names, Record, Runner, Suite, resolve};
use runthrough_source::Diagnostic;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use std::time::Duration;

/// For each model, to find scenarios that would notice more; a tenth of the time limit, if that is longer.
const SEARCH: Duration = Duration::from_millis(500);

/// One run of a scenario, by the positions of its suite, itself and its example row.
type RunId = (usize, usize, usize);

/// A set of models with the suites that run on it.
pub(super) struct Bench<'b> {
    pub(super) set: &'b ModelSet,
    /// Each as it was read, and as it is tied to the unchanged models.
    pub(super) suites: Vec<(&'b Suite, &'b Suite)>,
    pub(super) runs: Vec<RunId>,
    pub(super) entering: FxHashMap<Name, Vec<RunId>>,
    /// The runs in which something is rolled back, and so leaves no trace.
    pub(super) opaque: Vec<RunId>,
    /// The explorer's scenarios, shortest first: the text that comes before them, their suite, and themselves.
    samples: OnceLock<(String, Option<Suite>, Vec<Scenario>)>,
}

/// Whether ids that are tied to one catalog mean the same in the other.
fn is_alike(one: &Catalog, other: &Catalog) -> bool {
    one.nodes().map(|(id, node)| (id, &node.id)).eq(other.nodes().map(|(id, node)| (id, &node.id)))
}

pub(super) fn passes<'s>(
    set: &'s ModelSet,
    suite: &'s Suite,
    (scenario, run): (usize, usize),
    record: &mut Record<'s>,
) -> bool {
    Runner { platform: set.platform(), users: &suite.users, patience: Duration::ZERO }.run(
        &suite.scenarios[scenario],
        run,
        record,
    )
}

impl<'b> Bench<'b> {
    pub(super) fn new(set: &'b ModelSet) -> Bench<'b> {
        let (suites, runs, entering, opaque, samples) = Default::default();
        Bench { set, suites, runs, entering, opaque, samples }
    }

    /// Notes what each run reaches; all must pass, or a failure would say nothing of a mutant.
    pub(super) fn run_unchanged(&mut self) -> Result<(), Diagnostic> {
        for (position, (_, suite)) in self.suites.iter().enumerate() {
            let mut record = Record::default();
            for (index, scenario) in suite.scenarios.iter().enumerate() {
                for run in (0..scenario.runs()).filter(|run| scenario.run(*run).0.skip.is_none()) {
                    if !passes(self.set, suite, (index, run), &mut record) {
                        let failure = &record.account.failures[0];
                        let error = failure
                            .place
                            .error(format!("a scenario fails on the unchanged models: {}", failure.message));
                        return Err(error.remedy("mend it, or skip it; `runthrough test` tells more"));
                    }
                    let id = (position, index, run);
                    let mut is_opaque =
                        scenario.run(run).0.steps.iter().any(|step| step.any(&|it| it.rejected.is_some()));
                    for event in &record.trace.events {
                        is_opaque |= matches!(event.what, What::Incident(..));
                        if let What::Entered(node, _) | What::Matched(node) = event.what {
                            let runs = self.entering.entry(self.set.catalog()[node].id.clone()).or_default();
                            runs.extend((runs.last() != Some(&id)).then_some(id));
                        }
                    }
                    self.runs.push(id);
                    self.opaque.extend((is_opaque || !record.trace.undone.is_empty()).then_some(id));
                }
            }
        }
        Ok(())
    }

    /// `None` if the mutant gets through these runs.
    pub(super) fn downfall<'r>(&self, mutant: &ModelSet, runs: impl Iterator<Item = &'r RunId>) -> Option<Fate> {
        let mut retied = Vec::new();
        if !is_alike(self.set.catalog(), mutant.catalog()) {
            for (read, _) in &self.suites {
                let mut suite = Suite::clone(read);
                // A suite that cannot run says nothing of what its scenarios would notice.
                if !resolve(&mut suite, &Names::new(mutant.catalog(), &|_| true)).is_empty() {
                    return Some(Fate::Invalid);
                }
                retied.push(suite);
            }
        }
        let mut record = Record::default();
        let suite = |position: usize| retied.get(position).unwrap_or(self.suites[position].1);
        let &(position, scenario, run) =
            runs.into_iter().find(|it| !passes(mutant, suite(it.0), (it.1, it.2), &mut record))?;
        let scenario = &suite(position).scenarios[scenario];
        Some(Fate::Killed(scenario.name.filled(scenario.run(run).1)))
    }

    pub(super) fn remedy(&self, mutant: &ModelSet, options: &MutateOptions<'_>) -> Option<Scenario> {
        let (head, suite, samples) = self.samples.get_or_init(|| self.find_samples(options));
        let (suite, alike) = (suite.as_ref()?, is_alike(self.set.catalog(), mutant.catalog()));
        let fails = |position: usize| match alike {
            true => !passes(mutant, suite, (position, 0), &mut Record::default()),
            false => read_text(&format!("{head}{}", samples[position].to_yaml()), mutant.catalog())
                .is_ok_and(|suite| !passes(mutant, &suite, (0, 0), &mut Record::default())),
        };
        let is_sound = |position: usize| passes(self.set, suite, (position, 0), &mut Record::default());
        (0..samples.len()).find(|position| fails(*position) && is_sound(*position)).map(|it| samples[it].clone())
    }

    fn find_samples(&self, options: &MutateOptions<'_>) -> (String, Option<Suite>, Vec<Scenario>) {
        let (files, catalog) = (&self.set.files, self.set.catalog());
        let explorer = Explorer::new(self.set.platform(), files.models.iter().chain(&files.scripts), &[]);
        let (time, seed) = (SEARCH.max(options.time.unwrap_or_default() / 10), options.seed);
        let settings = Settings { time, seed, seeks_defects: false, keeps_samples: true, ..Settings::default() };
        let models: Vec<_> = catalog.iter().map(|(model, _)| model).collect();
        let mut samples = explorer.explore(&models, &Coverage::default(), &settings).samples;
        let head = explorer.suite_body([]);
        samples.sort_by_key(|sample| sample.steps.len());
        let mut suite = read_text(&explorer.suite_body(&samples), catalog);
        if suite.is_err() {
            samples.retain(|sample| read_text(&explorer.suite_body([sample]), catalog).is_ok());
            suite = read_text(&explorer.suite_body(&samples), catalog);
        }
        (head, suite.ok(), samples)
    }
}
