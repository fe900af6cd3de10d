//! What every reader makes of a suite file, and what the runner takes.

mod exchange;
mod expectation;
mod machine;
mod reference;
mod step;

pub use exchange::*;
pub use expectation::*;
pub use machine::*;
pub use reference::*;
pub use step::*;

use runthrough_core::{Cell, Dialect, Mocks, Name, Stop, Time, Users, Wording};
use runthrough_source::Diagnostic;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Suite {
    pub file: PathBuf,
    pub name: Name,
    /// Made from the name unless it is given.
    pub key: Option<Name>,
    /// Paths as the working directory sees them; `None` asks for the project's models.
    pub models: Option<Vec<PathBuf>>,
    /// In place of the project's models.
    pub model_search: Option<ModelSearch>,
    pub dialect: Option<Dialect>,
    pub users: Users,
    pub scenarios: Vec<Scenario>,
    pub warnings: Vec<Diagnostic>,
    /// The other files that were read for it, such as its examples.
    pub sources: Vec<PathBuf>,
    /// Each `that` and `$expr`, so that their syntax can be checked before anything runs.
    pub expressions: Vec<(Name, Place)>,
    /// Where its own keys are written.
    pub keys: Vec<(Name, Place)>,
}

impl Suite {
    /// An empty suite that is named after its file.
    pub fn new(file: &Path) -> Suite {
        Suite {
            file: file.to_owned(),
            name: Name::new(file.file_name().unwrap_or_default().to_string_lossy()),
            key: None,
            models: None,
            model_search: None,
            dialect: None,
            users: Users::default(),
            scenarios: Vec::new(),
            warnings: Vec::new(),
            sources: Vec::new(),
            expressions: Vec::new(),
            keys: Vec::new(),
        }
    }

    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.scenarios.iter().flat_map(|scenario| &scenario.scripts)
    }

    /// Calls `visit` with every step of the scenarios that are not skipped.
    pub(crate) fn each_step<'s>(&'s self, mut visit: impl FnMut(&'s Step)) {
        let scripts = self.scripts().filter(|script| script.skip.is_none());
        scripts.flat_map(|script| &script.steps).for_each(|step| step.each(&mut visit));
    }

    /// Whether it talks to a choreography.
    pub fn has_messages(&self) -> bool {
        let mut steps = self.scripts().flat_map(|script| &script.steps);
        steps.any(|step| step.any(&|step| matches!(step.action, Action::Exchange(_))))
    }
}

#[derive(Debug, Clone)]
pub struct Scenario {
    pub name: Wording,
    /// Made from the name unless it is given.
    pub key: Option<Name>,
    pub place: Place,
    pub only: bool,
    /// One, unless example rows differ in more than data, such as in the activities that they name.
    pub scripts: Vec<Script>,
    pub examples: Option<Examples>,
}

impl Scenario {
    /// A scenario that runs once.
    pub fn new(name: impl Into<Name>, place: Place, script: Script) -> Scenario {
        Scenario { name: Wording::from(name), key: None, place, only: false, scripts: vec![script], examples: None }
    }

    /// How many times it runs.
    pub fn runs(&self) -> usize {
        self.examples.as_ref().map_or(1, |examples| examples.rows.len())
    }

    /// The script and the example row of one of its runs.
    pub fn run(&self, index: usize) -> (&Script, &[Cell]) {
        match &self.examples {
            None => (&self.scripts[0], &[]),
            Some(examples) => {
                let width = examples.columns.len();
                (&self.scripts[examples.rows[index].script as usize], &examples.cells[index * width..][..width])
            }
        }
    }
}

/// What one run of a scenario does.
#[derive(Debug, Clone)]
pub struct Script {
    pub steps: Vec<Step>,
    pub tags: Vec<Name>,
    /// The reason not to run it, which may be empty.
    pub skip: Option<Name>,
    /// Why it cannot run. It then fails, and the suite's other scenarios still run.
    pub broken: Option<Diagnostic>,
    pub clock: Time,
    pub mocks: Arc<Mocks>,
    /// Where the keys of `mocks` are written, so that an unknown one can be shown.
    pub mock_keys: Arc<[MockKey]>,
    /// Whether `mocks` has slots for the example row.
    pub mocks_have_slots: bool,
    /// A failed step does not end the run, so that every step gets a verdict.
    pub keep_going: bool,
    /// There for a script that has `send` or `receive` steps, once names are resolved.
    pub conversation: Option<Conversation>,
    /// Every stop that the steps may arm; filled in when names are resolved.
    pub stops: Vec<Stop>,
}

impl Script {
    pub fn new(steps: Vec<Step>) -> Script {
        Script {
            steps,
            tags: Vec::new(),
            skip: None,
            broken: None,
            clock: Time::START,
            mocks: Arc::default(),
            mock_keys: Arc::default(),
            mocks_have_slots: false,
            keep_going: false,
            conversation: None,
            stops: Vec::new(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct MockKey {
    pub key: Name,
    pub is_bean: bool,
    /// It is a scenario's, and so meant to win over the suite's.
    pub in_scenario: bool,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub struct Examples {
    /// The suite, or the CSV file, that holds the rows.
    pub file: Arc<Path>,
    pub columns: Vec<Name>,
    pub rows: Vec<Row>,
    /// Row after row.
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub line: u32,
    /// An index of [`Scenario::scripts`].
    pub script: u32,
}
