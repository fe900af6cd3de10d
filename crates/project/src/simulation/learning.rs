//! Learning a simulation from an event log or from a live engine's history.

use super::{Errors, none};
use crate::{LiveOptions, ModelFiles, Project};
use runthrough_core::Name;
use runthrough_live::PastVisit;
use runthrough_sim::learn::{DateOrder, Learned, Log, Visit};
use runthrough_source::Diagnostic;
use std::path::{Path, PathBuf};

/// Each costs three requests, and so many tell rates and means well enough.
const LIVE_INSTANCES: usize = 2000;

pub enum LearnFrom<'a> {
    File(&'a Path, Option<DateOrder>),
    /// A name from the settings, or a URL.
    Engine(&'a str),
}

impl Project {
    /// `process` is the key of the process that a case starts; `models` tell which activities wait for workers.
    pub fn learn(&self, from: &LearnFrom<'_>, process: Option<&str>, models: &[PathBuf]) -> Result<Learned, Errors> {
        let (mut files, mut dialect) = (ModelFiles::read(&self.model_paths(models)), None);
        let log = match *from {
            LearnFrom::File(path, order) => Log::read(path, order)?,
            LearnFrom::Engine(engine) => {
                let (place, key) = (Path::new("--engine"), process.unwrap_or_default());
                let failed = |fault| Diagnostic::of_fault(place, fault);
                let server = self.connect(engine, &LiveOptions::default()).map_err(failed)?;
                let cases = server.past(key, LIVE_INSTANCES).map_err(failed)?;
                if cases.is_empty() {
                    let error = Diagnostic::error(place, format!("{} has no history of `{key}`", server.url()));
                    return Err(vec![error.remedy("check the key, the engine's `tenant` and its history level")]);
                }
                if models.is_empty() {
                    (files.models, dialect) =
                        (server.fetch(&[key.into()], &[]).map_err(failed)?.files, Some(server.dialect()));
                }
                Log {
                    source: key.into(),
                    cases: cases.into_iter().map(|case| case.into_iter().map(visit).collect()).collect(),
                }
            }
        };
        let set = self.load(files, dialect);
        none(set.errors().cloned().collect())?;
        log.learn(process.map(Name::from), set.catalog()).map_err(Vec::from)
    }
}

fn visit(past: PastVisit) -> Visit {
    Visit {
        model: Some(past.model),
        activity: past.activity,
        resource: past.assignee,
        enabled: Some(past.start.0),
        end: past.end.map(|end| end.0),
        is_cancelled: past.is_cancelled,
        data: past.writes,
        ..Visit::default()
    }
}
