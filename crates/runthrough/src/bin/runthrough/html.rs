//! `--html` for a run of a simulation.

use crate::destination::Destination;
use runthrough::{Diagnostic, HtmlReport, Project, Reporter};
use runthrough_html::Sink;
use runthrough_sim::RunSummary;
use runthrough_store::{Run, Store};
use std::path::Path;

pub struct RunReport<'p> {
    path: &'p Path,
    destination: Destination<'p>,
}

impl<'p> RunReport<'p> {
    /// Opens the file, so that a path that will not do is known before a long run. Only a page may be replaced.
    pub fn create(path: &'p Path) -> Result<RunReport<'p>, Diagnostic> {
        let is_page = path.extension().is_some_and(|it| ["html", "htm"].iter().any(|end| it.eq_ignore_ascii_case(end)));
        Ok(RunReport { path, destination: Destination::open(path, is_page)? })
    }

    /// The diagrams are those of the models as they were when the run began.
    pub fn write(mut self, store: &mut Store, run: &Run, summary: &RunSummary) -> Result<(), Vec<Diagnostic>> {
        let set = Project::open(&[])?.stored_models(store, run)?;
        let message = runthrough_html::simulation(store, run, summary)?;
        let mut report = HtmlReport::new(&mut self.destination.writer);
        let written = report.models(&set.files.models, set.catalog()).and_then(|()| report.sink.send(message));
        written.and_then(|()| report.sink.close()).map_err(|error| vec![Diagnostic::unwritable(self.path, &error)])?;
        self.destination.close().map_err(|error| vec![error])
    }
}
