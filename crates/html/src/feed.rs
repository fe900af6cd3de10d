//! Results as a sequence of messages for a page.

use crate::{detail, model_id, models};
use runthrough_core::{Catalog, Name, Outline};
use runthrough_report::diagnostic_json;
use runthrough_scenario::{ModelCoverage, Reporter, ScenarioResult, Status, Suite, Summary, Totals};
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};
use std::io;
use std::path::{Path, PathBuf};

pub trait Sink {
    fn send(&mut self, message: Json) -> io::Result<()>;
    /// No more messages follow.
    fn close(&mut self) -> io::Result<()>;
}

pub struct Feed<S> {
    pub sink: S,
    drawn: FxHashSet<String>,
    /// Of the current suite.
    catalog: Catalog,
}

/// Something to show on a model's diagram that is no scenario's result, such as a defect or a surviving mutant.
#[derive(Debug, Clone)]
pub struct Finding {
    pub title: String,
    pub file: PathBuf,
    pub line: u32,
    /// The id of a node or a flow.
    pub element: Option<Name>,
    /// Shown as it is, in a fixed-width font.
    pub text: String,
}

impl<S: Sink> Feed<S> {
    pub fn to(sink: S) -> Feed<S> {
        Feed { sink, drawn: FxHashSet::default(), catalog: Catalog::default() }
    }

    /// Adds a page of findings, on the diagrams of the models that [`Reporter::models`] is given.
    pub fn findings(&mut self, title: &str, summary: &str, findings: &[Finding]) -> io::Result<()> {
        let finding = |Finding { title, file, line, element, text }: &Finding| json!({"title": title, "file": file.to_string_lossy(), "line": line, "element": element.as_deref(), "text": text});
        let findings: Json = findings.iter().map(finding).collect();
        self.sink.send(json!({"type": "findings", "title": title, "summary": summary, "findings": findings}))
    }
}

impl<S: Sink> Reporter for Feed<S> {
    fn models(&mut self, files: &[SourceFile], catalog: &Catalog) -> io::Result<()> {
        let is_new = |outline: &&Outline| self.drawn.insert(model_id(&outline.file, &outline.key));
        let new: Vec<_> = catalog.models.iter().filter(is_new).collect();
        for outlines in new.chunk_by(|one, other| one.file == other.file) {
            let sheets = runthrough_diagram::draw(files.iter().find(|file| file.path == outlines[0].file), outlines);
            outlines
                .iter()
                .zip(sheets)
                .try_for_each(|(outline, sheets)| self.sink.send(models::message(outline, sheets)))?;
        }
        Ok(())
    }

    fn begin_suite(&mut self, suite: &Suite, catalog: &Catalog) -> io::Result<()> {
        self.catalog = catalog.clone();
        let models: Json = catalog.models.iter().map(|outline| model_id(&outline.file, &outline.key)).collect();
        let (file, warnings) = (suite.file.to_string_lossy(), suite.warnings.iter().map(diagnostic_json));
        let (name, warnings) = (suite.name.as_str(), warnings.collect::<Json>());
        self.sink.send(json!({"type": "suite", "file": file, "name": name, "models": models, "warnings": warnings}))
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        let note = match result.status {
            Status::Skipped(reason) => Some(reason),
            _ => result.failures().first().map(|failure| failure.message.as_str()),
        };
        let mut message = json!({
            "type": "scenario", "name": result.name().as_str(), "status": result.status.word(), "note": note,
            "line": result.scenario.place.line, "row": result.run, "seconds": result.time.as_secs_f32(),
        });
        if let Some(account) = &result.account {
            message["detail"] = detail(&self.catalog, Some(result.scenario.run(result.run).0), account, &account.trace);
        }
        self.sink.send(message)
    }

    fn end_suite(&mut self, _: &Totals) -> io::Result<()> {
        Ok(())
    }

    fn unusable(&mut self, file: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        let errors: Json = errors.iter().map(diagnostic_json).collect();
        self.sink.send(json!({"type": "unusable", "file": file.to_string_lossy(), "errors": errors}))
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let coverage: Json =
            summary.coverage.models.iter().map(|it| (model_id(&it.file, &it.key), coverage(it))).collect();
        let (errors, seconds) = (summary.errors.iter().chain(&summary.shortfall), summary.totals.time.as_secs_f32());
        let errors: Vec<_> = errors.collect();
        self.sink.send(json!({"type": "summary", "seconds": seconds, "errors": errors, "coverage": coverage}))?;
        self.sink.close()
    }
}

fn coverage(model: &ModelCoverage) -> Json {
    let marks =
        |elements: &[(Name, bool)]| elements.iter().map(|(id, reached)| (id.as_str(), *reached)).collect::<Json>();
    json!({"nodes": marks(&model.nodes), "flows": marks(&model.flows), "rules": marks(&model.rules)})
}
