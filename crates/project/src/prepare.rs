//! Getting suites ready to run: each set of models is loaded once, and all names are resolved.

use crate::{ModelFiles, ModelSet, Project, parallel, settled_root, tidy};
use runthrough_core::Dialect;
use runthrough_scenario::{Names, Suite, confine, resolve};
use runthrough_source::Diagnostic;
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct Prepared {
    pub sets: Vec<ModelSet>,
    /// For each suite, the position of its set, or why it cannot run.
    pub suites: Vec<Result<usize, Vec<Diagnostic>>>,
}

impl Project {
    /// The models that a suite would run on, also if it names elements that they lack.
    pub fn models_of(&self, suite: &mut Suite) -> Option<ModelSet> {
        self.prepare(vec![suite], &[], 1).sets.pop()
    }

    /// `instead`, if not empty, takes the place of every suite's own models.
    ///
    /// A suite below settings of its own gets those: they may bind the very implementation that it tests.
    pub(crate) fn prepare(&self, suites: Vec<&mut Suite>, instead: &[PathBuf], jobs: usize) -> Prepared {
        let mut all = Prepared { sets: Vec::new(), suites: vec![Ok(0); suites.len()] };
        let (mut roots, mut groups) = (FxHashMap::default(), BTreeMap::<_, (Vec<_>, Vec<_>)>::new());
        for (position, suite) in suites.into_iter().enumerate() {
            let root = roots.entry(suite.file.with_file_name(".")).or_insert_with_key(|folder| self.other_root(folder));
            groups.entry(root.clone()).or_default().extend([(position, suite)]);
        }
        for (root, (positions, suites)) in groups {
            let own = match root.map(|root| Project::open(&[root])).transpose() {
                Ok(project) => project.as_ref().unwrap_or(self).prepare_own(suites, instead, jobs),
                Err(error) => Prepared { sets: Vec::new(), suites: vec![Err(vec![error]); suites.len()] },
            };
            for (position, outcome) in positions.into_iter().zip(own.suites) {
                all.suites[position] = outcome.map(|set| all.sets.len() + set);
            }
            all.sets.extend(own.sets);
        }
        all
    }

    /// The root of the project that a folder lies in, unless it is this one.
    fn other_root(&self, folder: &Path) -> Option<PathBuf> {
        settled_root(&folder.canonicalize().ok()?).filter(|root| *root != tidy(&self.root))
    }

    fn prepare_own(&self, mut suites: Vec<&mut Suite>, instead: &[PathBuf], jobs: usize) -> Prepared {
        let inventory = LazyCell::new(|| self.inventory());
        let mut wanted: FxHashMap<(Vec<PathBuf>, Option<Dialect>), usize> = FxHashMap::default();
        let mut fetched = BTreeMap::new();
        let mut place = |suite: &Suite| {
            let files = match (&suite.models, &suite.model_search) {
                _ if !instead.is_empty() => self.model_paths(instead),
                (Some(paths), _) => self.model_paths(paths),
                (None, Some(search)) => vec![self.model_of(search, &mut fetched)?],
                (None, None) => inventory.choose(suite)?,
            };
            let next = wanted.len();
            Ok(*wanted.entry((files, suite.dialect)).or_insert(next))
        };
        let places: Vec<Result<usize, Vec<Diagnostic>>> = suites.iter().map(|suite| place(suite)).collect();
        let mut wanted: Vec<_> = wanted.into_iter().collect();
        wanted.sort_unstable_by_key(|(_, position)| *position);
        let read = |paths: &[PathBuf]| match paths.first().and_then(|path| fetched.get(path)) {
            Some(file) => ModelFiles { models: vec![file.clone()], ..ModelFiles::default() },
            None => ModelFiles::read(paths),
        };
        let sets = parallel::map(jobs, wanted, |((files, dialect), _)| self.load(read(&files), dialect));
        let stray_bindings = self.stray_bindings(&sets);

        let mut warned = vec![false; sets.len()];
        for (suite, &set) in suites.iter_mut().zip(&places).filter_map(|(suite, it)| Some((suite, it.as_ref().ok()?))) {
            if !std::mem::replace(&mut warned[set], true) {
                suite.warnings.extend(crate::letsflow::departures(&sets[set]).cloned());
            }
        }

        let mentions: Vec<_> = sets.iter().map(|set| |word: &str| set.mentions(word)).collect();
        let names: Vec<_> =
            sets.iter().zip(&mentions).map(|(set, mentions)| Names::new(set.catalog(), mentions)).collect();
        let uses_inventory =
            |suite: &&mut Suite| suite.models.is_none() && suite.model_search.is_none() && instead.is_empty();
        let passed_over: Vec<_> =
            if suites.iter().any(uses_inventory) { inventory.passed_over().collect() } else { Vec::new() };
        let suites = parallel::map(jobs, suites.into_iter().zip(places), |(suite, place)| {
            let set = place?;
            let mut errors = confine(suite, sets[set].errors().cloned().collect());
            if errors.is_empty() {
                errors = resolve(suite, &names[set]);
                errors.extend(sets[set].syntax_errors(suite));
                errors.extend(stray_bindings.iter().filter(|_| suite.has_messages()).cloned());
            }
            if errors.is_empty() {
                return Ok(set);
            }
            if uses_inventory(&suite) {
                errors.extend(passed_over.iter().cloned());
            }
            Err(errors)
        });
        drop(names);
        drop(mentions);
        Prepared { sets, suites }
    }
}
