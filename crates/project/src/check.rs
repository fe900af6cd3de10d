//! Reading models and suites without running them.

use crate::find::{ends_in, read_suite, tidy};
use crate::inventory::named_models;
use crate::{ModelSet, Project, parallel};
use runthrough_core::{CodeKind, ModelKind, Name, NodeKind};
use runthrough_scenario::Suite;
use runthrough_source::{Diagnostic, Severity};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default)]
pub struct Checked {
    /// The models, then the suites.
    pub files: Vec<CheckedFile>,
    /// Why the job could not be done in full.
    pub errors: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct CheckedFile {
    pub file: PathBuf,
    pub is_suite: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub unmocked: Vec<Unmocked>,
    defines: Vec<(Name, ModelKind, u32)>,
}

/// Code that a scenario must mock if it gets there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmocked {
    /// `mocks` or `beans`.
    pub section: &'static str,
    pub key: Name,
    /// The element that uses it.
    pub at: Name,
    pub line: u32,
    /// The model that it calls; it needs no mock if that is among a suite's models.
    callee: Option<Name>,
}

impl Checked {
    /// 0: no errors; 1: some file has one; 2: the job could not be done.
    pub fn exit_code(&self) -> u8 {
        let faulty = self.files.iter().flat_map(|file| &file.diagnostics).any(Diagnostic::is_error);
        if self.errors.is_empty() { u8::from(faulty) } else { 2 }
    }
}

impl Project {
    /// Each model file is read on its own, so that neither a bad one nor a repeated key stops the others.
    pub fn check(&self, jobs: usize) -> Checked {
        let found = self.find();
        let mut errors: Vec<_> = found.errors.iter().map(ToString::to_string).collect();
        let (more_suites, more_models): (Vec<_>, Vec<_>) =
            found.others.into_iter().partition(|path| ends_in(path, &[".yaml", ".yml", ".json"]));
        let (simulations, more_suites): (Vec<_>, Vec<_>) =
            more_suites.into_iter().partition(|path| ends_in(path, &[".sim.yaml", ".sim.yml"]));
        let models = found.models.into_iter().chain(more_models);
        let mut files = parallel::map(jobs, models, |path| checked_model(&path, &self.load_alone(&path)));
        cross_check(&mut files);
        files.extend(self.check_suites(found.suites.into_iter().chain(more_suites).collect(), jobs));
        for file in simulations {
            let diagnostics = self.check_simulation(&file);
            files.push(CheckedFile { file, is_suite: true, diagnostics, unmocked: Vec::new(), defines: Vec::new() });
        }
        if files.is_empty() && errors.is_empty() {
            errors.push("no model or suite found: name a folder that holds files such as `order.bpmn`".to_owned());
        }
        for file in &mut files {
            file.diagnostics.sort_by_key(|it| (it.file.clone(), it.line, it.column));
            file.diagnostics.dedup();
        }
        Checked { files, errors }
    }

    fn check_suites(&self, paths: Vec<PathBuf>, jobs: usize) -> Vec<CheckedFile> {
        let mut suites = parallel::map(jobs, &paths, |path| read_suite(self, path));
        let with_models = suites.iter_mut().flatten().filter(|suite| needs_models(suite));
        let mut prepared = self.prepare(with_models.collect(), &[], jobs).suites.into_iter();
        let checked = |(file, suite): (PathBuf, Result<Suite, Vec<Diagnostic>>)| {
            let diagnostics = suite.map_or_else(
                |errors| errors,
                |suite| {
                    let outcome = needs_models(&suite).then(|| prepared.next()).flatten();
                    outcome.and_then(Result::err).into_iter().flatten().chain(findings(&suite)).collect()
                },
            );
            CheckedFile { file, is_suite: true, diagnostics, unmocked: Vec::new(), defines: Vec::new() }
        };
        paths.into_iter().zip(suites).map(checked).collect()
    }
}

/// For a suite that starts only workers' topics, a live run makes the models.
fn needs_models(suite: &Suite) -> bool {
    let named = named_models(suite);
    suite.models.is_some() || named.is_empty() || named.iter().any(|key| !key.starts_with("topic:"))
}

/// What is wrong in a suite that can be read.
fn findings(suite: &Suite) -> Vec<Diagnostic> {
    let broken = suite.scripts().filter_map(|script| script.broken.clone());
    let only = suite.scenarios.iter().filter(|scenario| scenario.only).map(|scenario| {
        let warning = scenario.place.error("`only` leaves all other scenarios untested").severity(Severity::Warning);
        warning.remedy("remove it before you commit")
    });
    broken.chain(only).chain(suite.warnings.iter().cloned()).collect()
}

fn checked_model(path: &Path, set: &ModelSet) -> CheckedFile {
    let mut diagnostics: Vec<_> = set.diagnostics.iter().cloned().chain(set.analyse()).collect();
    diagnostics.retain(|diagnostic| diagnostic.file.starts_with(path));
    let (mut unmocked, mut defines) = (Vec::new(), Vec::new());
    for outline in set.catalog().models.iter().filter(|outline| outline.file.starts_with(path)) {
        defines.push((outline.key.clone(), outline.kind, outline.line));
        for code in outline.code.iter().filter(|code| code.needs_mock) {
            let node = code.node.map(|index| &outline.nodes[index as usize]);
            let Some(key) = outline.mock_key(code) else { continue };
            let calls = node.is_some_and(|node| matches!(node.kind, NodeKind::Call | NodeKind::Task));
            unmocked.push(Unmocked {
                section: if code.kind == CodeKind::Bean { "beans" } else { "mocks" },
                key: key.clone(),
                at: node.map_or(&outline.key, |node| &node.id).clone(),
                line: node.map_or(outline.line, |node| node.line),
                callee: code.callee().filter(|_| calls).map(Name::new),
            });
        }
    }
    unmocked.sort_by_key(|it| it.line);
    unmocked.dedup();
    CheckedFile { file: path.to_owned(), is_suite: false, diagnostics, unmocked, defines }
}

/// What only the files together can tell: repeated keys, and callees that are there after all.
fn cross_check(files: &mut [CheckedFile]) {
    let keys: FxHashSet<Name> = files.iter().flat_map(|file| &file.defines).map(|(key, ..)| key.clone()).collect();
    let mut owners: FxHashMap<(Name, ModelKind), PathBuf> = FxHashMap::default();
    for file in files {
        file.unmocked.retain(|it| it.callee.as_ref().is_none_or(|callee| !keys.contains(callee)));
        for (key, kind, line) in &file.defines {
            let owner = owners.entry((key.clone(), *kind)).or_insert_with(|| file.file.clone());
            if *owner != file.file {
                let warning = Diagnostic::error(&file.file, format!("{} also defines `{key}`", tidy(owner).display()));
                let remedy = "a suite can use only one of them: list it under `models`";
                file.diagnostics.push(warning.at(*line, 0).remedy(remedy).severity(Severity::Warning));
            }
        }
    }
}
