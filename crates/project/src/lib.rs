//! A user's project: its settings, its files, and the jobs that span many of them.

mod archive;
mod check;
mod choreography;
mod config;
mod exploring;
mod find;
mod init;
mod inventory;
mod letsflow;
mod live;
mod models;
mod mutating;
mod new_suite;
pub mod parallel;
mod plan;
mod platforms;
mod prepare;
mod resources;
mod selection;
mod simulation;
mod starter;
mod testing;

pub use check::{Checked, CheckedFile, Unmocked};
pub use choreography::{ChoreographySettings, Participant};
pub use config::{CONFIG_FILE, Config};
pub use exploring::{ExploreOptions, Explored, ExploredSet};
pub use find::{Found, is_suite_or_model, read_suite, tidy};
pub use init::{FirstSuite, Initialised, Reach};
pub use live::LiveOptions;
pub use models::{ModelFiles, ModelSet};
pub use mutating::{Fate, Mutant, MutateOptions, Mutated};
pub use runthrough_live::{Live, LogLevel, Server};
pub use selection::{Selection, Shard};
pub use simulation::{LearnFrom, Simulated, SimulationOptions};
pub use testing::TestOptions;

use runthrough_source::Diagnostic;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Project {
    /// The folder of the settings, or else the one in which the user works.
    pub root: PathBuf,
    pub config: Config,
    /// The files and folders that the user has named; none stands for the whole project.
    pub paths: Vec<PathBuf>,
}

impl Project {
    /// The project that these paths lie in: that of the nearest `runthrough.toml` at or above the first.
    pub fn open(paths: &[PathBuf]) -> Result<Project, Diagnostic> {
        if let Some((variable, value)) = runthrough_core::limits::misset() {
            let error = Diagnostic::error(Path::new(&variable), format!("`{value}` is not a whole number"));
            return Err(error.remedy("set this environment variable in digits, with no unit"));
        }
        let first = paths.first().map_or(Path::new("."), PathBuf::as_path);
        let first = first.canonicalize().unwrap_or_else(|_| first.to_owned());
        let folder = if first.is_dir() { &first } else { first.parent().unwrap_or(&first) };
        let (root, config) = match settled_root(folder) {
            Some(root) => (root.clone(), Config::read(&tidy(&root.join(CONFIG_FILE)))?),
            None if tidy(folder).is_relative() => (PathBuf::from("."), Config::default()),
            None => (folder.to_owned(), Config::default()),
        };
        Ok(Project { root, config, paths: paths.to_vec() })
    }
}

/// The nearest folder with settings at or above this real one.
fn settled_root(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file()).map(tidy)
}

/// Whether the variable `CI` is set, as such servers do.
pub fn in_continuous_integration() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_lowercase().as_str(), "" | "0" | "false"))
}
