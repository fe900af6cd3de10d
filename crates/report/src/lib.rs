//! Reports of a run of suites, for people and for programs.

mod annotations;
mod events;
mod json;
mod junit;
mod paint;
mod runs;
mod terminal;

pub use annotations::Annotations;
pub use json::{JsonReport, diagnostic_json};
pub use junit::JunitReport;
pub use paint::{Colour, Painter};
pub use terminal::TerminalReport;

use runthrough_core::Catalog;
use runthrough_scenario::{Reporter, ScenarioResult, Suite, Summary, Totals};
use runthrough_source::{Diagnostic, SourceFile};
use std::io;
use std::path::Path;

/// Several reports of one run.
pub struct Reports<'a>(pub Vec<Box<dyn Reporter + 'a>>);

impl Reporter for Reports<'_> {
    fn models(&mut self, files: &[SourceFile], catalog: &Catalog) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.models(files, catalog))
    }

    fn begin_suite(&mut self, suite: &Suite, catalog: &Catalog) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.begin_suite(suite, catalog))
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.scenario(result))
    }

    fn end_suite(&mut self, totals: &Totals) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.end_suite(totals))
    }

    fn unusable(&mut self, file: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.unusable(file, errors))
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|report| report.finish(summary))
    }
}
