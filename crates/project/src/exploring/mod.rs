//! Exploring the models that the user names, and writing the suite that they lack.

mod files;
mod properties;

use crate::find::tidy;
use crate::inventory::Inventory;
use crate::{ModelFiles, ModelSet, Project, TestOptions, parallel};
use files::{is_suite_file, may_replace};
use runthrough_core::{Catalog, ModelId, ModelKind, Name};
use runthrough_explore::{Defect, DefectKind, Exploration, Explorer, Property, Settings};
use runthrough_scenario::{Coverage, Reporter, ScenarioResult, Suite, Totals};
use runthrough_source::Diagnostic;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct ExploreOptions<'o> {
    pub settings: Settings<'o>,
    pub properties: Vec<Property>,
    /// A suite file, or a folder for one suite to each model file.
    pub out: Option<PathBuf>,
    /// A suite file for the scenarios that show defects.
    pub failures: Option<PathBuf>,
    /// Suites, or folders of them, whose coverage need not be repeated.
    pub suites: Vec<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Default)]
pub struct Explored {
    pub sets: Vec<ExploredSet>,
    /// The `sometimes` properties that never held, and the others that could never be judged.
    pub unmet: Vec<Defect>,
    /// Each with the number of its scenarios.
    pub written: Vec<(PathBuf, usize)>,
    pub errors: Vec<Diagnostic>,
}

pub struct ExploredSet {
    pub paths: Vec<PathBuf>,
    pub models: ModelSet,
    pub exploration: Exploration,
    /// The text of the scenarios that cover, and of those that show defects.
    bodies: [String; 2],
}

impl Explored {
    pub fn defects(&self) -> impl Iterator<Item = &Defect> {
        self.sets.iter().flat_map(|set| &set.exploration.defects).chain(&self.unmet)
    }

    pub fn is_complete(&self) -> bool {
        self.sets.iter().flat_map(|set| &set.exploration.searches).all(|search| search.bounds.is_empty())
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        coverage.models = self.sets.iter().flat_map(|set| set.exploration.coverage.models.clone()).collect();
        coverage
    }

    pub fn exit_code(&self) -> u8 {
        if self.errors.is_empty() { u8::from(self.defects().any(|defect| defect.doubt.is_none())) } else { 2 }
    }
}

/// Models that run together, and whether all of them are to be explored or only the first file's.
struct Group {
    paths: Vec<PathBuf>,
    set: ModelSet,
    is_whole: bool,
}

impl Project {
    pub fn explore(&self, options: &ExploreOptions<'_>) -> Explored {
        let mut explored = Explored::default();
        if let Err(error) = self.explore_into(options, &mut explored) {
            explored.errors.push(error);
        }
        explored
    }

    fn explore_into(&self, options: &ExploreOptions<'_>, explored: &mut Explored) -> Result<(), Diagnostic> {
        let (jobs, found) = (self.jobs(options.jobs), self.find());
        explored.errors.extend(found.errors);
        let one_file = options.out.as_deref().filter(|out| is_suite_file(out)).or(options.failures.as_deref());
        files::check_targets(options)?;
        let paths: Vec<_> = found.models.iter().chain(&found.others).map(|path| tidy(path)).collect();
        let groups = self.groups(
            &paths,
            one_file.is_some() || self.paths.iter().all(|it| it.is_file()) && !self.paths.is_empty(),
            jobs,
        );
        let (groups, unusable): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.set.errors().next().is_none());
        explored.errors.extend(unusable.iter().filter_map(|group| group.set.errors().next().cloned()));
        let groups: Vec<_> = groups.into_iter().filter(|group| !subjects(group).is_empty()).collect();
        if groups.is_empty() && !explored.errors.is_empty() {
            return Ok(());
        }
        if groups.is_empty() {
            let error = Diagnostic::error(self.paths.first().unwrap_or(&self.root), "no executable model was found");
            return Err(error.remedy("name a model, or a folder that holds files such as `order.bpmn`"));
        }
        if let Some(file) = one_file.filter(|_| groups.len() > 1) {
            let error = Diagnostic::error(file, "these models cannot run together, so one suite cannot hold them");
            return Err(error.remedy("name fewer models, or give --out a folder"));
        }
        properties::check(&options.properties, &groups)?;
        let named = found.suites.into_iter().filter(|suite| self.paths.contains(suite));
        let covered = self.covered_by(&named.chain(options.suites.iter().cloned()).collect::<Vec<_>>(), options)?;
        explored.sets = parallel::map(jobs, groups, |group| explore_group(group, &covered, options));
        self.drop_caught_errors(explored);
        explored.unmet = properties::unmet(&options.properties, explored);
        files::write_suites(options, explored)
    }

    /// One group if that is wanted and the files can run together; else one for each file.
    fn groups(&self, paths: &[PathBuf], together: bool, jobs: usize) -> Vec<Group> {
        let inventory = LazyCell::new(|| self.inventory());
        if together && !paths.is_empty() {
            let set = self.load(ModelFiles::read(paths), None);
            let mut keys = FxHashSet::default();
            if set.errors().next().is_none()
                && set.catalog().models.iter().all(|it| keys.insert((it.kind, it.key.clone())))
            {
                let lacks_callee = set.catalog().code().any(|code| code.needs_mock && code.callee().is_some());
                let (paths, set) = if lacks_callee || set.mentions("eventType") {
                    self.with_all_callees(paths.to_vec(), &inventory)
                } else {
                    (paths.to_vec(), set)
                };
                return vec![Group { paths, set, is_whole: true }];
            }
        }
        let inventory: &Inventory = &inventory;
        let sets = parallel::map(jobs, paths, |path| self.with_callees(path.clone(), inventory));
        sets.into_iter().map(|(paths, set)| Group { paths, set, is_whole: false }).collect()
    }

    fn covered_by(&self, suites: &[PathBuf], options: &ExploreOptions<'_>) -> Result<Coverage, Diagnostic> {
        if suites.is_empty() {
            return Ok(Coverage::default());
        }
        let found = self.search(suites);
        found.errors.into_iter().next().map_or(Ok(()), Err)?;
        // What is about to be replaced covers nothing.
        let is_replaced = |suite: &PathBuf| {
            options
                .out
                .iter()
                .chain(&options.failures)
                .any(|out| tidy(suite).starts_with(tidy(out)) && may_replace(suite).is_ok())
        };
        let paths: Vec<_> = found.suites.into_iter().chain(found.others).filter(|suite| !is_replaced(suite)).collect();
        if paths.is_empty() {
            return Ok(Coverage::default());
        }
        let (mut first, options) =
            (FirstFailure::default(), TestOptions { jobs: options.jobs, ..TestOptions::default() });
        let summary = Project { paths, ..self.clone() }.test(&options, &mut first);
        first.0.map_or(Ok(()), Err)?;
        summary.map(|summary| summary.coverage).map_err(|error| Diagnostic::error(&suites[0], error.to_string()))
    }

    /// An error that leaves a process is no defect of it if some other model of the project calls that process.
    fn drop_caught_errors(&self, explored: &mut Explored) {
        let inventory = LazyCell::new(|| self.inventory());
        for set in &mut explored.sets {
            let is_called = |key: &Name| inventory.callers(key).any(|file| !set.paths.contains(file));
            set.exploration.defects.retain(|defect| !(defect.escapes && is_called(&defect.key)));
        }
    }
}

fn subjects(group: &Group) -> Vec<ModelId> {
    let own =
        group.set.catalog().iter().filter(|(_, outline)| group.is_whole || outline.file.starts_with(&group.paths[0]));
    let runs = |outline: &runthrough_core::Outline| {
        outline.kind != ModelKind::Process
            || outline.nodes.iter().any(|node| node.kind != runthrough_core::NodeKind::Drawn)
    };
    own.filter(|(_, outline)| runs(outline)).map(|(model, _)| model).collect()
}

fn explore_group(group: Group, covered: &Coverage, options: &ExploreOptions<'_>) -> ExploredSet {
    let (files, models) = (&group.set.files, subjects(&group));
    let explorer = Explorer::new(group.set.platform(), files.models.iter().chain(&files.scripts), &options.properties);
    let mut exploration = explorer.explore(&models, covered, &options.settings);
    // The analysis of tables can prove what a search can only fail to find.
    let analysis = LazyCell::new(|| group.set.analyse());
    for missed in std::mem::take(&mut exploration.missed) {
        let proves = |it: &&Diagnostic| {
            (&it.file, it.line) == (&missed.file, missed.line) && it.message.contains("can never win:")
        };
        match missed.is_rule.then(|| analysis.iter().find(proves)).flatten() {
            Some(proof) => exploration.defects.push(Defect {
                at: missed.id,
                line: missed.line,
                ..bare(DefectKind::Unreachable, &missed.file, proof.message.clone())
            }),
            None => exploration.missed.push(missed),
        }
    }
    let shown = exploration.defects.iter().filter(|it| it.doubt.is_none()).filter_map(|it| it.scenario.as_ref());
    let bodies = [explorer.suite_body(&exploration.scenarios), explorer.suite_body(shown)];
    drop(explorer);
    drop(analysis);
    ExploredSet { paths: group.paths, models: group.set, exploration, bodies }
}

fn bare(kind: DefectKind, file: &Path, message: String) -> Defect {
    let (key, at, file) = (Default::default(), Default::default(), file.to_owned());
    Defect { kind, key, at, file, line: 0, message, doubt: None, scenario: None, escapes: false }
}

/// What a failing suite reaches proves nothing, so it is not counted as covered.
#[derive(Default)]
struct FirstFailure(Option<Diagnostic>);

impl Reporter for FirstFailure {
    fn begin_suite(&mut self, _: &Suite, _: &Catalog) -> io::Result<()> {
        Ok(())
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        if let Some(failure) = result.failures().first() {
            let error = failure.place.error(format!("the scenario `{}` fails: {}", result.name(), failure.message));
            self.0.get_or_insert(error.remedy("mend it first, or leave its suite out"));
        }
        Ok(())
    }

    fn end_suite(&mut self, _: &Totals) -> io::Result<()> {
        Ok(())
    }

    fn unusable(&mut self, _: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        self.0 = self.0.take().or(errors.first().cloned());
        Ok(())
    }

    fn finish(&mut self, _: &runthrough_scenario::Summary) -> io::Result<()> {
        Ok(())
    }
}
