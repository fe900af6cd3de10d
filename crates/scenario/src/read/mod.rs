//! The reader of YAML and JSON suites.

mod data;
mod examples;
mod exchange;
mod expect;
mod generator;
mod include;
mod matcher;
mod mocks;
mod placeholder;
mod reader;
mod schema;
pub mod spreadsheet;
mod step;

pub use reader::{Read, Reader};
pub use schema::schema;

use crate::{Action, Scenario, Script, Step, Suite};
use runthrough_core::{Dialect, Name, Time, Users};
use runthrough_source::yaml::{self, Entry, Node};
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

const SUITE_KEYS: &[&str] = &[
    "name",
    "key",
    "description",
    "models",
    "dialect",
    "mocks",
    "beans",
    "clock",
    "users",
    "skip",
    "tags",
    "setup",
    "fragments",
    "data",
    "scenarios",
    "$schema",
];
const SCENARIO_KEYS: &[&str] =
    &["name", "key", "description", "mocks", "beans", "clock", "skip", "only", "tags", "examples", "steps"];

pub fn claims(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".test.yaml", ".test.yml", ".test.json"].iter().any(|ending| name.ends_with(ending))
}

/// Reads a YAML or JSON suite.
pub fn read_file(path: &Path) -> Result<Suite, Vec<Diagnostic>> {
    let tree = SourceFile::read_text(path).and_then(|file| yaml::parse(&file))?;
    read_tree(path, &tree)
}

/// Reads a suite from a tree whose positions are in this file.
pub fn read_tree(path: &Path, tree: &Node) -> Result<Suite, Vec<Diagnostic>> {
    let mut reader = Reader::new(path, tree);
    let suite = reader.suite(tree);
    let suite = reader.noting(suite);
    match suite {
        Some(suite) if reader.errors.is_empty() => Ok(suite),
        _ => Err(crate::distinct(reader.errors)),
    }
}

impl Reader {
    fn suite(&mut self, tree: &Node) -> Read<Suite> {
        if tree.is_null() {
            return Err(self.error(tree, "the file is empty").remedy("add `scenarios:`, or remove the file"));
        }
        self.keyed(tree, "a suite", SUITE_KEYS)?;
        let mut suite = Suite::new(&self.file.path);
        suite.name = self.optional(tree, "name", Self::text)?.unwrap_or(suite.name);
        suite.key = self.optional(tree, "key", Self::text)?;
        suite.models = self.optional(tree, "models", Self::models)?;
        suite.dialect = self.optional(tree, "dialect", Self::dialect)?;
        self.users = self.optional(tree, "users", Self::users)?.unwrap_or_default();
        let fragments = self.optional(tree, "fragments", Self::entries)?.unwrap_or_default();
        let scenarios = self.optional(tree, "scenarios", Self::list)?.unwrap_or_default();
        if scenarios.is_empty() && fragments.is_empty() {
            let remedy = "add `scenarios:` with a list of scenarios, each with a `name` and `steps`";
            return Err(self.error(tree, "the suite has no scenarios").remedy(remedy));
        }
        let mut keys: FxHashSet<Name> = fragments.iter().map(|entry| entry.key.clone()).collect();
        for node in scenarios.iter() {
            let scenario = self.scenario(tree, node).and_then(|scenario| match &scenario.key {
                Some(key) if !keys.insert(key.clone()) => Err(scenario
                    .place
                    .error(format!("another scenario or fragment has the key `{key}`"))
                    .remedy("give each a key of its own")),
                _ => Ok(scenario),
            });
            suite.scenarios.extend(self.noting(scenario));
            // The others may well include the same, and each would take as long.
            if self.has_too_many_steps() {
                break;
            }
        }
        self.check_fragments(tree)?;
        suite.users = std::mem::take(&mut self.users);
        suite.warnings = std::mem::take(&mut self.warnings);
        suite.sources = std::mem::take(&mut self.sources);
        suite.expressions = std::mem::take(&mut self.expressions);
        suite.keys =
            tree.map().unwrap_or_default().iter().map(|entry| (entry.key.clone(), self.at(entry.start))).collect();
        Ok(suite)
    }

    /// Finds the faults of fragments that nothing includes.
    pub fn check_fragments(&mut self, tree: &Node) -> Read<()> {
        let fragments = self.optional(tree, "fragments", Self::entries)?.unwrap_or_default();
        if !self.errors.is_empty() || fragments.is_empty() {
            return Ok(());
        }
        // A reader of their own, so that what they name does not count as used.
        let mut reader = Reader { generates: self.generates, ..Reader::new(&self.file.path, tree) };
        for Entry { value, .. } in &fragments {
            if value.get("steps").is_some() {
                reader.keyed(value, "a fragment", &["steps", "description"])?;
            }
            self.errors.extend(reader.fragment(value).err());
        }
        self.errors.append(&mut reader.errors);
        Ok(())
    }

    /// What a simulation has in common with a suite: a suite without scenarios, and a script without steps.
    pub fn setting(&mut self, tree: &Node) -> Read<(Suite, Script)> {
        let (mut suite, mut script) = (Suite::new(&self.file.path), Script::new(Vec::new()));
        suite.name = self.optional(tree, "name", Self::text)?.unwrap_or(suite.name);
        suite.models = self.optional(tree, "models", Self::models)?;
        suite.dialect = self.optional(tree, "dialect", Self::dialect)?;
        suite.users = self.optional(tree, "users", Self::users)?.unwrap_or_default();
        script.clock = self.optional(tree, "clock", Self::time)?.unwrap_or(script.clock);
        self.mocks_of(tree, tree, &mut script)?;
        Ok((suite, script))
    }

    fn scenario(&mut self, suite: &Node, node: &Node) -> Read<Scenario> {
        self.table = None;
        self.keyed(node, "a scenario", SCENARIO_KEYS)?;
        let key = self.optional(node, "key", Self::text)?;
        let only = self.optional(node, "only", Self::flag)?.unwrap_or(false);
        self.table = self.optional(node, "examples", |reader, rows| reader.table(rows, suite, node))?;
        let name = match node.get("name").or(node.get("key")) {
            Some(name) => self.wording(name)?,
            None => return Err(self.error(node, "the scenario has no name").remedy("add `name:`")),
        };
        let (scripts, examples) = self.for_each_shape(node, |reader| reader.script(suite, node))?;
        Ok(Scenario { name, key, place: self.place(node), only, scripts, examples })
    }

    fn script(&mut self, suite: &Node, scenario: &Node) -> Read<Script> {
        self.begin_script();
        let mut script = Script::new(self.optional(suite, "setup", Self::steps)?.unwrap_or_default());
        let Some(steps) = scenario.get("steps") else {
            return Err(self.error(scenario, "the scenario has no steps").remedy("add `steps:`"));
        };
        script.steps.extend(self.some_steps(steps)?);
        for node in [suite, scenario] {
            script.tags.extend(self.optional(node, "tags", Self::texts)?.unwrap_or_default());
            script.skip = self.optional(node, "skip", Self::skip)?.flatten().or(script.skip);
            script.clock = self.optional(node, "clock", Self::time)?.unwrap_or(script.clock);
        }
        let acts = |step: &Step| !matches!(step.action, Action::Wait(_) | Action::User(_) | Action::Group { .. });
        if script.skip.is_none() && self.errors.is_empty() && !script.steps.iter().any(|step| step.any(&acts)) {
            let error = self.error(steps, "the scenario does nothing to a model, so it could not fail");
            return Err(error.remedy("add a step such as `start` or `decide`"));
        }
        self.mocks_of(suite, scenario, &mut script)?;
        Ok(script)
    }

    fn skip(&mut self, node: &Node) -> Read<Option<Name>> {
        let node = self.fixed(node)?;
        match node.value().as_bool() {
            Some(skip) => Ok(skip.then(Name::default)),
            None if node.is_null() => Ok(None),
            // YAML 1.1 read these as false; taking them for a reason would hide the scenario.
            None if node.text().is_some_and(|text| ["no", "off", "0", "false"].contains(&&*text.to_lowercase())) => {
                Err(self.error(&node, "this would be taken as the reason to skip").remedy("write `skip: false`"))
            }
            None => self.text(&node).map(Some),
        }
    }

    fn time(&mut self, node: &Node) -> Read<Time> {
        self.parsed(node)
    }

    fn dialect(&mut self, node: &Node) -> Read<Dialect> {
        let text = self.text(node)?;
        Dialect::named(&text).ok_or_else(|| {
            self.error(node, format!("`{text}` is not a dialect"))
                .remedy("write camunda7 (also for Operaton), flowable (also for Activiti) or camunda8")
        })
    }

    fn users(&mut self, node: &Node) -> Read<Users> {
        let mut users = Users::default();
        for entry in self.entries(node)? {
            users.insert(entry.key, if entry.value.is_null() { Vec::new() } else { self.texts(&entry.value)? });
        }
        Ok(users)
    }

    fn models(&mut self, node: &Node) -> Read<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for item in self.one_or_more(node)?.iter() {
            let text = self.text(item)?.replace('\\', "/");
            let path = self.fenced(item, self.beside(&text))?;
            if path.exists() {
                paths.push(path);
                continue;
            }
            let folder = glob::Pattern::escape(&self.beside("").to_string_lossy());
            let matches = glob::glob(&Path::new(&folder).join(&text).to_string_lossy())
                .map_err(|error| self.error(item, format!("`{text}` is not a valid pattern: {}", error.msg)))?;
            let before = paths.len();
            paths.extend(matches.flatten().filter(|path| path.is_file()));
            if paths.len() == before {
                return Err(self.no_file(item, &path));
            }
        }
        if paths.is_empty() {
            return Err(self.error(node, "`models` is empty").remedy("list model files, or remove the key"));
        }
        Ok(paths)
    }
}
