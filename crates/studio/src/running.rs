//! Running all suites, one, or one scenario of a draft.

use crate::files::Workspace;
use crate::lines::Lines;
use crate::requests::Trouble;
use runthrough_core::Catalog;
use runthrough_html::{Feed, detail};
use runthrough_project::{LiveOptions, TestOptions, tidy};
use runthrough_scenario::{Record, Suite, Watcher};
use runthrough_source::Diagnostic;
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Each report of progress holds the whole run so far, so a long one gets no more of them.
const MOST_STEPS_WATCHED: usize = 200;

#[derive(Deserialize)]
pub struct Job {
    /// Without one, all suites run.
    file: Option<PathBuf>,
    /// Texts in the place of these files.
    drafts: BTreeMap<PathBuf, String>,
    /// Unless the page would rather run a scenario again when it is looked at.
    traces: bool,
    /// The positions of one scenario and of its example row.
    only: Option<(usize, usize)>,
    /// A name from the settings; without one, the embedded engine.
    engine: Option<String>,
}

impl Job {
    pub fn run(self, workspace: &Workspace, lines: &Lines) -> Result<(), Trouble> {
        let project = workspace.project()?;
        if let Some(engine) = self.engine.as_ref().filter(|name| !project.config.engines.contains_key(*name)) {
            let error = Diagnostic::error(&project.root, format!("the settings have no engine `{engine}`"));
            return Err(error.remedy("add it to runthrough.toml under `[engines]`").into());
        }
        let all = || project.find().suites.iter().map(|it| tidy(it)).chain(self.drafts.keys().cloned()).collect();
        let files: BTreeSet<_> = self.file.map_or_else(all, |file| [file].into());
        let read = |file: PathBuf| {
            let suite = workspace.suite(&project, &file, self.drafts.get(&file).cloned());
            (file, suite.map(|suite| if let Some(only) = self.only { narrowed(suite, only) } else { suite }))
        };
        let suites = files.into_iter().map(read).collect();
        let keep_traces = self.traces;
        let live = LiveOptions { engine: self.engine, ..LiveOptions::default() };
        let watch = |catalog: &Catalog, record: &Record<'_>| {
            if record.account.steps.len() <= MOST_STEPS_WATCHED {
                let detail = detail(catalog, None, &record.account, &record.trace.events);
                // If the page has gone, the run still ends in good order.
                _ = lines.tell(&json!({"type": "progress", "detail": detail}));
            }
        };
        let watcher = self.only.map(|_| Watcher(&watch));
        project.test_read(
            suites,
            &TestOptions { keep_traces, live, ..TestOptions::default() },
            watcher,
            &mut Feed::to(lines),
        )?;
        Ok(())
    }
}

/// One run of one scenario. It was asked for by name, so it runs even if it says `skip`.
fn narrowed(mut suite: Suite, (position, row): (usize, usize)) -> Suite {
    suite.scenarios = std::mem::take(&mut suite.scenarios).into_iter().skip(position).take(1).collect();
    for scenario in &mut suite.scenarios {
        scenario.scripts.iter_mut().for_each(|script| script.skip = None);
        if let Some(examples) = scenario.examples.as_mut().filter(|examples| !examples.rows.is_empty()) {
            let (row, width) = (row.min(examples.rows.len() - 1), examples.columns.len());
            examples.cells = examples.cells[row * width..][..width].to_vec();
            examples.rows = vec![examples.rows[row]];
        }
    }
    suite
}
