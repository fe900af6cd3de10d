//! Tests business process models from Rust, with no JVM and no server.
//!
//! Run suites as part of `cargo test`:
//!
//! ```
//! # std::env::set_current_dir("../../examples").unwrap();
//! runthrough::assert_suites_pass("expenses");
//! ```
//!
//! Or [`load`] models and drive an [`Instance`] yourself:
//!
//! ```
//! # std::env::set_current_dir("../../examples/expenses").unwrap();
//! use runthrough::json;
//!
//! let models = runthrough::load(["claim.bpmn", "approver.dmn"])?
//!     .mock("pay", json!({"output": {"transferId": "T-1"}}))?;
//!
//! let mut claim = models.start("claim", json!({"amount": 300, "category": "books"}))?;
//! assert_eq!(claim.waiting_at(), ["review"]);
//!
//! claim.complete("review", json!({"approved": true}))?;
//! assert_eq!(claim.ended_at(), Some("paid"));
//! assert_eq!(claim.variable("transferId"), Some(json!("T-1")));
//! # Ok::<(), runthrough::Error>(())
//! ```
//!
//! For more, [`Project::test`] runs suites with options and a [`Reporter`] of your own, and [`Models::platform`]
//! leads to the whole [`engine`] interface.

mod error;
mod instance;
mod models;

pub use error::Error;
pub use instance::Instance;
pub use models::{Models, load};
pub use serde_json::{Value as Json, json};

pub use runthrough_core as engine;
pub use runthrough_html::{Finding, HtmlReport};
pub use runthrough_project::{
    Checked, Config, LiveOptions, LogLevel, ModelSet, Project, Selection, Shard, TestOptions,
};
pub use runthrough_report::{JsonReport, JunitReport, Reports, TerminalReport};
pub use runthrough_scenario::{Reporter, ScenarioResult, Status, Summary};
pub use runthrough_source::Diagnostic;

use runthrough_project::parallel;
use std::path::Path;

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
