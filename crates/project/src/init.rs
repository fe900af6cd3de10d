//! Writing a first suite for each model, and the settings. Nothing that exists is touched.

use crate::find::{read_suite, tidy};
use crate::inventory::{Inventory, named_models};
use crate::{CONFIG_FILE, ModelFiles, ModelSet, Project, parallel};
use runthrough_core::{ModelId, ModelKind, Name};
use runthrough_explore::{Clues, Ending, first_walk, scalar, suite_body};
use runthrough_scenario::{Names, Record, Runner, read_tree, resolve};
use runthrough_source::{Diagnostic, SourceFile, yaml};
use rustc_hash::FxHashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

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
    /// Its scenario passes, and runs to an end.
    End,
    /// Its scenario passes, but leaves out the start or the end for this reason.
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

    /// A file with those that it calls, as far as they can be found and run together with it.
    pub(crate) fn with_callees(&self, path: PathBuf, inventory: &Inventory) -> (Vec<PathBuf>, ModelSet) {
        let mut paths = vec![path];
        let mut set = self.load(ModelFiles::read(&paths), None);
        let mut offered = FxHashSet::from_iter(paths.clone());
        while let Some(callee) = inventory.missing_from(&set, &paths[0]).find(|callee| offered.insert(callee.clone())) {
            let more = [paths.clone(), vec![callee]].concat();
            let larger = self.load(ModelFiles::read(&more), None);
            if larger.errors().next().is_none() {
                (paths, set) = (more, larger);
            }
        }
        (paths, set)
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
                let stem = stem(&outline.key);
                let name = |number: usize| {
                    if number == 1 { format!("{stem}.test.yaml") } else { format!("{stem}-{number}.test.yaml") }
                };
                // Some file systems do not tell capitals apart.
                let mut names = (1..).map(|number| suite_folder(path).join(name(number)));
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
        let clues = Clues::gather(set.catalog(), set.files.models.iter().chain(&set.files.scripts));
        let walk = first_walk(set.platform(), &clues, *model);
        let name = outline.label.as_deref().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
        let name = scalar(name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&outline.key));
        let body = suite_body(set.catalog(), &walk, None);
        let reach = match (&walk.ending, replay(file, &body, set)) {
            (Ending::Stuck(obstacle, _), Ok(())) if !walk.moves.is_empty() => Reach::Partway(obstacle.reason.clone()),
            (Ending::Stuck(obstacle, _), _) => Reach::Nowhere(obstacle.reason.clone()),
            (_, Ok(())) if walk.begins_at().is_some() => Reach::Partway("no way from the start was found".into()),
            (_, Ok(())) => Reach::End,
            (_, Err(reason)) => Reach::Nowhere(reason),
        };
        let body =
            if let Reach::Nowhere(reason) = &reach { suite_body(set.catalog(), &walk, Some(reason)) } else { body };
        let models: String = paths.iter().map(|path| format!("  - {}\n", scalar(&relative(file, path)))).collect();
        let schema = relative(file, &self.root.join(SCHEMA_FILE));
        let text = format!("# yaml-language-server: $schema={schema}\nname: {name}\nmodels:\n{models}\n{body}");
        Ok(suite(if create(file, &text)? { reach } else { Reach::Kept }))
    }
}

/// Runs a suite's text as `runthrough test` would, so that only what has passed is said to.
fn replay(file: &Path, text: &str, set: &ModelSet) -> Result<(), String> {
    let tree = yaml::parse(&SourceFile::new(file, text)).map_err(|error| error.message)?;
    let first = |errors: Vec<Diagnostic>| errors.into_iter().next().map(|error| error.message);
    let mut suite = read_tree(file, &tree).map_err(|errors| first(errors).unwrap_or_default())?;
    first(resolve(&mut suite, &Names::new(set.catalog(), &|word| set.mentions(word)))).map_or(Ok(()), Err)?;
    let (runner, mut record) =
        (Runner { platform: set.platform(), users: &suite.users, patience: Duration::ZERO }, Record::default());
    match suite.scenarios.iter().all(|scenario| runner.run(scenario, 0, &mut record)) {
        true => Ok(()),
        false => Err(record.account.failures.swap_remove(0).message),
    }
}

/// A model's key as the beginning of a file's name.
pub(crate) fn stem(key: &str) -> String {
    key.chars().take(80).map(|it| if it.is_alphanumeric() || it == '_' { it } else { '-' }).collect()
}

/// With the tests in a Maven or Gradle module, so that no suite is packaged; else beside the model.
pub(crate) fn suite_folder(model: &Path) -> PathBuf {
    let module = model.ancestors().find(|folder| folder.ends_with("src/main")).and_then(Path::parent);
    module.map_or_else(|| model.with_file_name(""), |src| src.join("test/runthrough"))
}

/// The path by which one file names another.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let [from, to] = [from, to].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let folder = from.parent().unwrap_or(&from);
    let common = folder.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(common).map(|_| "..".into());
    up.chain(to.components().skip(common).map(|part| part.as_os_str().to_string_lossy())).collect::<Vec<_>>().join("/")
}

/// Says whether the file is new; one that exists stays as it is.
fn create(path: &Path, text: &str) -> Result<bool, Diagnostic> {
    let cannot = |error: io::Error| {
        Diagnostic::error(path, format!("cannot write the file: {error}")).remedy("check the folder's permissions")
    };
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(cannot)?;
    match std::fs::File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        file => file.and_then(|mut file| file.write_all(text.as_bytes())).map(|()| true).map_err(cannot),
    }
}
