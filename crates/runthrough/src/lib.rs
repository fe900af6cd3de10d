//! Tests business process models from Rust.
//!
//! Run a folder of suites as part of `cargo test`:
//!
//! ```no_run
//! runthrough::assert_suites_pass("tests/processes");
//! ```
//!
//! Or load models and drive an instance yourself:
//!
//! ```no_run
//! use runthrough::engine::{Detail, Entry, Mocks, ModelId, Setup, Time, Users, Verb};
//!
//! let models = runthrough::load(&["order.bpmn".into()]).expect("models that can be deployed");
//! let (mocks, users) = (Mocks::default(), Users::default());
//! let setup = Setup { clock: Time::START, mocks: &mocks, users: &users, stops: &[], detail: Detail::Path };
//! let mut engine = models.platform().open(setup)?;
//! let start = Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None };
//! engine.apply(&start.into(), &mut |event| println!("{event:?}"))?;
//! # Ok::<(), runthrough::engine::Fault>(())
//! ```

pub use runthrough_core as engine;
pub use runthrough_html::{Finding, HtmlReport};
pub use runthrough_project::{
    Checked, Config, LiveOptions, LogLevel, ModelSet, Project, Selection, Shard, TestOptions,
};
pub use runthrough_report::{JsonReport, JunitReport, Reports, TerminalReport};
pub use runthrough_scenario::{Reporter, ScenarioResult, Status, Summary};
pub use runthrough_source::Diagnostic;

use runthrough_project::{ModelFiles, parallel};
use std::path::{Path, PathBuf};

/// Loads model files that run together, or says what a real engine would refuse in them.
pub fn load(files: &[PathBuf]) -> Result<ModelSet, Vec<Diagnostic>> {
    let project = Project::open(files).map_err(|error| vec![error])?;
    let set = parallel::with_deep_stack(|| project.load(ModelFiles::read(files), None));
    let errors: Vec<_> = set.errors().cloned().collect();
    if errors.is_empty() { Ok(set) } else { Err(errors) }
}

/// Runs the suites in a file or folder.
///
/// # Panics
///
/// With the report of `runthrough test`, unless that command would succeed.
#[track_caller]
pub fn assert_suites_pass(path: impl AsRef<Path>) {
    let project = Project::open(&[path.as_ref().to_owned()]).unwrap_or_else(|error| panic!("{error}"));
    let options =
        TestOptions { forbid_only: runthrough_project::in_continuous_integration(), ..TestOptions::default() };
    let mut text = Vec::new();
    let summary =
        parallel::with_deep_stack(|| project.test(&options, &mut TerminalReport::new(&mut text, false, false)));
    assert!(summary.is_ok_and(|summary| summary.exit_code() == 0), "\n{}", String::from_utf8_lossy(&text));
}
