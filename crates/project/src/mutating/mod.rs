//! Running the suites on changed copies of their models, to find the changes that none notices.

mod bench;

use crate::find::read_suite;
use crate::{ModelSet, Project, parallel};
use bench::Bench;
use runthrough_core::{Dice, Name};
use runthrough_explore::Scenario;
use runthrough_explore::mutation::{Mutation, mutations};
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct MutateOptions<'o> {
    pub time: Option<Duration>,
    /// Other than 0, it shuffles the mutants, so that a run that is cut short tries a fair sample.
    pub seed: u64,
    pub jobs: Option<NonZeroUsize>,
    /// How many mutants are done, of how many.
    pub progress: &'o (dyn Fn(usize, usize) + Sync),
}

#[derive(Default)]
pub struct Mutated {
    /// In the order of the files.
    pub mutants: Vec<Mutant>,
    pub sets: Vec<ModelSet>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Debug, Clone)]
pub struct Mutant {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
    pub mutation: Mutation,
    pub fate: Fate,
}

#[derive(Debug, Clone)]
pub enum Fate {
    /// With the name of the scenario that failed.
    Killed(Name),
    /// With a scenario that passes on the model and fails on the mutant, if one was found.
    Survived { is_reached: bool, remedy: Option<Box<Scenario>> },
    /// An engine would not deploy it.
    Invalid,
    /// The time ran out.
    Untried,
}

impl Mutated {
    pub fn count(&self, is_such: fn(&Fate) -> bool) -> usize {
        self.mutants.iter().filter(|mutant| is_such(&mutant.fate)).count()
    }

    /// The percentage of the mutants that were run which a scenario noticed, rounded down to a tenth.
    pub fn score(&self) -> Option<f64> {
        let killed = self.count(|it| matches!(it, Fate::Killed(_)));
        let tried = killed + self.count(|it| matches!(it, Fate::Survived { .. }));
        (killed * 1000).checked_div(tried).map(|score| score as f64 / 10.0)
    }
}

impl Project {
    pub fn mutate(&self, options: &MutateOptions<'_>) -> Mutated {
        let (began, jobs, mut found) = (Instant::now(), self.jobs(options.jobs), self.find());
        let named: Vec<_> =
            found.models.iter().filter(|model| self.paths.contains(model)).map(|it| crate::tidy(it)).collect();
        if found.suites.is_empty() && found.others.is_empty() && !named.is_empty() {
            found.suites = self.search_suites().suites;
        }
        let mut mutated = Mutated { errors: found.errors, ..Mutated::default() };
        let mut read = Vec::new();
        for suite in parallel::map(jobs, found.suites.iter().chain(&found.others), |path| read_suite(self, path)) {
            suite.map_or_else(|errors| mutated.errors.extend(errors), |suite| read.push(suite));
        }
        if read.is_empty() && mutated.errors.is_empty() {
            let error = Diagnostic::error(self.paths.first().unwrap_or(&self.root), "no suite was found");
            mutated.errors.push(error.remedy("`runthrough explore --out` writes one"));
        }
        let mut tied = read.clone();
        let prepared = self.prepare(tied.iter_mut().collect(), &[], jobs);
        let mut benches: Vec<_> = prepared.sets.iter().map(Bench::new).collect();
        for (suites, set) in read.iter().zip(&tied).zip(prepared.suites) {
            set.map_or_else(|errors| mutated.errors.extend(errors), |set| benches[set].suites.push(suites));
        }
        mutated
            .errors
            .extend(parallel::map(jobs, &mut benches, |bench| bench.run_unchanged().err()).into_iter().flatten());
        if mutated.errors.is_empty() {
            let mut seen = FxHashSet::default();
            let files = prepared.sets.iter().flat_map(|set| &set.files.models);
            let files = files.filter(|file| {
                seen.insert(&file.path) && (named.is_empty() || named.iter().any(|it| file.path.starts_with(it)))
            });
            mutated.mutants = self.mutants(files, &benches, began, options);
        }
        drop(benches);
        Mutated { sets: prepared.sets, ..mutated }
    }

    /// Tries each mutation of these files, and gives them in the order of the files.
    fn mutants<'f>(
        &self,
        files: impl Iterator<Item = &'f SourceFile>,
        benches: &[Bench<'_>],
        began: Instant,
        options: &MutateOptions<'_>,
    ) -> Vec<Mutant> {
        let mut all: Vec<_> =
            files.flat_map(|file| mutations(file).into_iter().map(move |it| (file, it))).enumerate().collect();
        if options.seed != 0 || options.time.is_some() {
            all.sort_by_key(|(position, _)| Dice::mix(options.seed, *position as u64));
        }
        let (done, total) = (AtomicUsize::new(0), all.len());
        let mut mutants = parallel::map(self.jobs(options.jobs), all, |(position, (file, mutation))| {
            let is_late = options.time.is_some_and(|time| began.elapsed() > time);
            let fate = if is_late { Fate::Untried } else { self.fate(benches, file, &mutation, options) };
            (options.progress)(done.fetch_add(1, Relaxed) + 1, total);
            let (line, column) = file.position(mutation.offset);
            (position, Mutant { file: file.path.clone(), line, column, mutation, fate })
        });
        mutants.sort_by_key(|(position, _)| *position);
        mutants.into_iter().map(|(_, mutant)| mutant).collect()
    }

    fn fate(&self, benches: &[Bench<'_>], file: &SourceFile, mutation: &Mutation, options: &MutateOptions<'_>) -> Fate {
        let (changed, mut is_reached, mut survived) = (mutation.apply(file), false, Vec::new());
        for bench in benches.iter().filter(|bench| !bench.runs.is_empty()) {
            let Some(position) = bench.set.files.models.iter().position(|it| it.path == file.path) else { continue };
            let mut files = bench.set.files.clone();
            files.models[position] = changed.clone();
            let mutant = self.load(files, bench.suites[0].0.dialect);
            if mutant.errors().next().is_some() {
                return Fate::Invalid;
            }
            let gate =
                mutation.gate.as_ref().filter(|gate| bench.set.catalog().nodes().any(|(_, node)| node.id == **gate));
            let reaching = gate.map_or(&bench.runs[..], |gate| bench.entering.get(gate).map_or(&[], Vec::as_slice));
            is_reached |= !reaching.is_empty();
            let runs = reaching.iter().chain(bench.opaque.iter().filter(|_| gate.is_some()));
            if let Some(fate) = bench.downfall(&mutant, runs) {
                return fate;
            }
            survived.push((bench, mutant));
        }
        let remedy = survived.iter().find_map(|(bench, mutant)| bench.remedy(mutant, options));
        Fate::Survived { is_reached, remedy: remedy.map(Box::new) }
    }
}
