//! Finds the scenarios that nobody wrote, the defects that they show, and the changes that a suite would not notice.
//!
//! The models' text gives *clues* to their data and the *shape* of their flows. A *stage* plays *acts* on forks of an
//! engine; a *trail* is a state with the acts that led to it. A *survey* searches those states, choosing each value only
//! when the model reads it. A *campaign* is the surveys of one model, each under other assumptions.

mod act;
mod basis;
mod campaign;
mod choose;
mod clues;
mod cover;
mod defects;
mod facts;
mod missed;
mod moves;
pub mod mutation;
mod property;
mod reduction;
mod scenario;
mod shape;
mod shrink;
mod stage;
mod suite;
mod survey;
mod title;
mod trail;
mod verdicts;
mod write;
mod yaml;

pub use defects::DefectKind;
pub use property::{MOST_PROPERTIES, Property, is_named};
pub use scenario::Scenario;
pub use shrink::{Shrinkable, shrink};
pub use suite::read_text;

use clues::Clues;
use fixedbitset::FixedBitSet;
use property::Watch;
use runthrough_core::{Catalog, ModelId, Name, NodeId, Platform, Users, Vars};
use runthrough_scenario::Coverage;
use runthrough_source::SourceFile;
use runthrough_source::one_line;
use shape::{Document, Shape};
use stage::Cast;
use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

/// One set of models, made ready for searching.
pub struct Explorer<'a> {
    platform: &'a dyn Platform,
    catalog: &'a Catalog,
    clues: Clues,
    shape: Shape,
    watches: Vec<Watch>,
    users: Users,
    has_catchers: bool,
    cast: OnceCell<Cast>,
    settings_to_try: OnceCell<(Vec<Vars>, bool)>,
}

#[derive(Clone, Copy)]
pub struct Settings<'s> {
    /// For each model.
    pub time: Duration,
    /// Other than 0, it changes the order in which moves are tried.
    pub seed: u64,
    /// Whether one order of independent steps stands for all.
    pub reduces: bool,
    /// Without this, a search stops once all is covered.
    pub seeks_defects: bool,
    /// Also write [`Exploration::samples`].
    pub keeps_samples: bool,
    pub progress: &'s (dyn Fn(&Progress<'_>) + Sync),
}

impl Default for Settings<'_> {
    fn default() -> Self {
        let time = Duration::from_secs(2);
        Settings { time, seed: 0, reduces: true, seeks_defects: true, keeps_samples: false, progress: &|_| {} }
    }
}

pub struct Progress<'p> {
    pub model: &'p str,
    pub states: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Exploration {
    pub searches: Vec<Search>,
    pub defects: Vec<Defect>,
    /// Each has been run, and has passed.
    pub scenarios: Vec<Scenario>,
    /// Scenarios that expect all they can, with each value on each way. These have not been run.
    pub samples: Vec<Scenario>,
    /// Of the scenarios, together with what was covered before.
    pub coverage: Coverage,
    pub missed: Vec<Missed>,
    /// For each property, a bit: whether it was ever true, and whether it was ever true or false.
    pub held: u64,
    pub judged: u64,
    /// Why properties could not be judged, by their positions.
    pub problems: Vec<(usize, String)>,
}

#[derive(Debug, Clone)]
pub struct Search {
    pub key: Name,
    pub file: PathBuf,
    pub states: usize,
    /// What kept it from being complete.
    pub bounds: Vec<String>,
    /// Why no scenario runs from the start to an end, if none does.
    pub hindrance: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Defect {
    pub kind: DefectKind,
    /// The key of the model in which it lies, and the id of the node or flow.
    pub key: Name,
    pub at: Name,
    pub file: PathBuf,
    pub line: u32,
    pub message: String,
    /// What must be so for it to be a defect, where the model does not tell.
    pub doubt: Option<String>,
    /// The shortest steps found that show it, and an expectation that they then fail.
    pub scenario: Option<Scenario>,
    /// It is an error that leaves the explored process, so that a caller may catch it.
    pub escapes: bool,
}

/// The first node, flow or rule of some that no scenario reaches.
#[derive(Debug, Clone)]
pub struct Missed {
    pub id: Name,
    pub file: PathBuf,
    pub line: u32,
    pub is_rule: bool,
    pub reason: String,
}

impl<'a> Explorer<'a> {
    /// `files` are those behind the platform, with the scripts that they use.
    pub fn new(
        platform: &'a dyn Platform,
        files: impl IntoIterator<Item = &'a SourceFile>,
        properties: &[Property],
    ) -> Explorer<'a> {
        let (catalog, mut documents, mut others) = (platform.catalog(), Vec::new(), Vec::new());
        for file in files {
            match Document::parse(file, catalog) {
                Some(document) => documents.push(document),
                None => others.push(file),
            }
        }
        let expressions: Vec<_> = properties.iter().map(|it| it.expression.as_deref().unwrap_or_default()).collect();
        let (clues, variables) = Clues::gather(catalog, &documents, &others, &expressions);
        let shape = Shape::new(catalog, &documents);
        let watches = properties
            .iter()
            .zip(variables)
            .map(|(it, variables)| Watch::new(it, variables, catalog, &shape))
            .collect();
        let has_catchers = shape.places.iter().any(|place| place.error.is_some() || place.escalation.is_some());
        let (users, cast, settings_to_try) = Default::default();
        Explorer { platform, catalog, clues, shape, watches, users, has_catchers, cast, settings_to_try }
    }

    /// Searches these models, and writes scenarios for all in them that is not `covered`.
    pub fn explore(&self, models: &[ModelId], covered: &Coverage, settings: &Settings<'_>) -> Exploration {
        let mut wanted = FixedBitSet::with_capacity(self.shape.items());
        wanted.extend(models.iter().flat_map(|model| self.shape.items_of(*model)));
        let known = self.items_in(covered);
        wanted.difference_with(&known);
        // A caller's scenarios cover much of what it calls.
        let mut models = models.to_vec();
        models.sort_by_key(|model| self.is_called(*model));
        let mut ledger = campaign::Ledger { wanted, ..campaign::Ledger::default() };
        models.iter().for_each(|model| campaign::run(self, *model, settings, &mut ledger));
        self.conclude(&models, known, ledger)
    }

    fn is_called(&self, model: ModelId) -> bool {
        let others = self.catalog.iter().filter(|(other, _)| *other != model);
        let mut code = others.flat_map(|(_, outline)| &outline.code);
        code.any(|code| code.callee() == Some(self.catalog[model].key.as_str()))
    }

    /// The mocks that every scenario has.
    fn cast(&self) -> &Cast {
        self.cast.get_or_init(|| Cast::new(self))
    }

    fn label(&self, node: NodeId) -> String {
        let node = &self.catalog[node];
        match node.label.as_deref().map(one_line).filter(|label| !label.is_empty() && *label != node.id) {
            Some(label) => format!("{} (\"{label}\")", node.id),
            None => node.id.to_string(),
        }
    }
}
