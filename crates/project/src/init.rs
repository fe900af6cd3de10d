//! Writing a first suite for each model, and the settings. Nothing that exists is touched.

use crate::find::{read_suite, tidy};
use crate::inventory::named_models;
use crate::new_suite::{file_names, head, suite_folder};
use crate::{CONFIG_FILE, ModelSet, Project, parallel};
use runthrough_core::{ModelId, ModelKind, Name};
use runthrough_explore::{Explorer, Scenario, Settings};
use runthrough_scenario::Coverage;
use runthrough_source::{Diagnostic, one_line, relative};
use rustc_hash::FxHashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const SCHEMA_FILE: &str = "runthrough.schema.json";

const SETTINGS: &str = r#"# Settings of runthrough. Paths are relative to this file, and may be patterns.

# The models of suites that name none, and those that `runthrough check` reads.
models = ["."]

# Where `runthrough test` looks for suites.
suites = ["."]

# exclude = ["drafts"]
# dialect = "camunda7"
# min_coverage = 80
"#;

#[derive(Debug, Clone, Default)]
pub struct Initialised {
    pub suites: Vec<FirstSuite>,
    /// The settings and the schema, where they are new.
    pub written: Vec<PathBuf>,
    /// The first error of each model file that gets no suite.
    pub unusable: Vec<Diagnostic>,
    /// Why the job could not be done in full.
    pub errors: Vec<Diagnostic>,
}

#[derive(Debug, Clone)]
pub struct FirstSuite {
    pub file: PathBuf,
    pub model: PathBuf,
    pub key: Name,
    pub kind: ModelKind,
    pub reach: Reach,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    /// Its scenarios pass, and one runs to an end.
    End,
    /// Its scenarios pass, but each leaves out the start or the end for this reason.
    Partway(String),
    /// No scenario that passes was found; the one written is skipped, for this reason.
    Nowhere(String),
    /// The model has a suite already.
    Kept,
}

/// A model that is to get a suite.
struct Subject<'a> {
    set: &'a (Vec<PathBuf>, ModelSet),
    model: ModelId,
    file: PathBuf,
    is_kept: bool,
}

impl Project {
    pub fn init(&self, jobs: usize) -> Initialised {
        let found = self.find();
        let mut outcome = Initialised { errors: found.errors, ..Initialised::default() };
        let inventory = self.inventory();
        let paths = found.models.iter().chain(&found.others).map(|path| tidy(path));
        let sets = parallel::map(jobs, paths, |path| self.with_callees(path, &inventory));
        outcome.unusable = sets.iter().filter_map(|(_, set)| set.errors().next().cloned()).collect();
        let subjects = self.subjects(&sets);
        if subjects.is_empty() {
            let error = Diagnostic::error(&self.root, "no executable process, case or decision was found");
            outcome.errors.push(error.remedy("name a model, or a folder that holds files such as `order.bpmn`"));
            return outcome;
        }
        for (name, text) in
            [(CONFIG_FILE, SETTINGS.to_owned()), (SCHEMA_FILE, format!("{:#}\n", runthrough_scenario::schema()))]
        {
            let path = self.root.join(name);
            match create(&path, &text) {
                Ok(is_new) => outcome.written.extend(is_new.then(|| tidy(&path))),
                Err(error) => outcome.errors.push(error),
            }
        }
        for suite in parallel::map(jobs, subjects, |subject| self.write_suite(&subject)) {
            match suite {
                Ok(suite) => outcome.suites.push(suite),
                Err(error) => outcome.errors.push(error),
            }
        }
        outcome
    }

    fn subjects<'a>(&self, sets: &'a [(Vec<PathBuf>, ModelSet)]) -> Vec<Subject<'a>> {
        let suites = self.search_suites().suites.into_iter().filter_map(|path| read_suite(self, &path).ok());
        let suites: Vec<_> = suites
            .map(|it| (named_models(&it), it.models.as_deref().map(|it| self.model_paths(it)), it.file))
            .collect();
        let (mut subjects, mut taken) = (Vec::new(), FxHashSet::default());
        for set in sets.iter().filter(|(_, set)| set.errors().next().is_none()) {
            let path = &set.0[0];
            let own = set.1.catalog().iter().filter(|(_, outline)| outline.file.starts_with(path));
            for (model, outline) in
                own.filter(|(_, it)| matches!(it.kind, ModelKind::Process | ModelKind::Case | ModelKind::Decision))
            {
                // Some file systems do not tell capitals apart.
                let mut names = file_names(&outline.key).map(|name| suite_folder(path).join(name));
                let file = names.find(|it| taken.insert(it.to_string_lossy().to_lowercase())).unwrap_or_default();
                let tests_it = suites.iter().find(|(keys, models, _)| {
                    keys.contains(&outline.key) && models.as_ref().is_none_or(|it| it.contains(path))
                });
                let is_kept = tests_it.is_some() || file.exists();
                subjects.push(Subject { set, model, file: tests_it.map_or(file, |it| it.2.clone()), is_kept });
            }
        }
        subjects
    }

    fn write_suite(&self, subject: &Subject<'_>) -> Result<FirstSuite, Diagnostic> {
        let Subject { set: (paths, set), model, file, .. } = subject;
        let outline = &set.catalog()[*model];
        let suite = |reach| FirstSuite {
            file: file.clone(),
            model: paths[0].clone(),
            key: outline.key.clone(),
            kind: outline.kind,
            reach,
        };
        if subject.is_kept {
            return Ok(suite(Reach::Kept));
        }
        let (body, reach) = first_scenarios(set, *model, usize::MAX);
        let name = outline.label.as_deref().map(one_line);
        let head = head(file, name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&outline.key), paths);
        let schema = relative(&file.with_file_name(""), &self.root.join(SCHEMA_FILE));
        let text = format!("# yaml-language-server: $schema={schema}\n{head}\n{body}");
        Ok(suite(if create(file, &text)? { reach } else { Reach::Kept }))
    }
}

/// The body of a suite with at most so many of the scenarios that cover a model.
pub(crate) fn first_scenarios(set: &ModelSet, model: ModelId, most: usize) -> (String, Reach) {
    let explorer = Explorer::new(set.platform(), set.files.models.iter().chain(&set.files.scripts), &[]);
    let settings = Settings { seeks_defects: false, ..Settings::default() };
    let mut found = explorer.explore(&[model], &Coverage::default(), &settings);
    let hindrance = found.searches.pop().and_then(|search| search.hindrance);
    if !found.scenarios.is_empty() {
        return (explorer.suite_body(found.scenarios.iter().take(most)), hindrance.map_or(Reach::End, Reach::Partway));
    }
    let reason = hindrance.or(found.missed.pop().map(|it| it.reason)).unwrap_or_else(|| "no scenario passed".into());
    let outline = &set.catalog()[model];
    let verb = if outline.kind == ModelKind::Decision { "decide" } else { "start" };
    let steps = vec![([(verb, outline.key.clone().into())].into_iter().collect(), String::new())];
    let skipped = Scenario { name: "Starts".into(), skip: Some(reason.clone()), steps, ..Scenario::default() };
    (explorer.suite_body([&skipped]), Reach::Nowhere(reason))
}

/// Says whether the file is new; one that exists stays as it is.
fn create(path: &Path, text: &str) -> Result<bool, Diagnostic> {
    let cannot = |error: io::Error| Diagnostic::unwritable(path, &error);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(cannot)?;
    match std::fs::File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        file => file.and_then(|mut file| file.write_all(text.as_bytes())).map(|()| true).map_err(cannot),
    }
}
