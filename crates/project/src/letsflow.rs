//! Finding and loading LetsFlow's models and their schema files.

use crate::ModelSet;
use crate::find::ends_in;
use crate::platforms::{Loaded, Models};
use runthrough_core::{Catalog, Engine, Fault, Platform, Setup};
use runthrough_letsflow::{Data, LetsFlow};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use std::path::Path;

pub(crate) fn accepts(path: &Path) -> bool {
    ends_in(path, &[".yaml", ".yml", ".json"])
}

/// Most YAML and JSON files are something else, so it takes a state `initial`, or a place in `scenarios/`.
pub(crate) fn claims(path: &Path) -> bool {
    let Some(file) = accepts(path).then(|| SourceFile::read_text(path).ok()).flatten() else { return false };
    let is_json = ends_in(path, &[".json"]);
    let has_states =
        if is_json { file.text.contains("\"states\"") } else { file.text.lines().any(|it| it.starts_with("states:")) };
    let has_initial = || {
        runthrough_source::yaml::parse(&file)
            .is_ok_and(|tree| tree.get("states").is_some_and(|it| it.get("initial").is_some()))
    };
    has_states && (path.parent().is_some_and(|folder| folder.ends_with("scenarios")) || has_initial())
}

/// From the nearest `schemas/` above the model, else from that of the working directory.
fn schema_file(model: &Path, name: &str) -> Option<Result<SourceFile, Diagnostic>> {
    let absolute = std::path::absolute(model).ok()?;
    let roots = model.ancestors().skip(1).chain(absolute.ancestors().skip(1)).chain([Path::new("")]);
    let mut files = roots.map(|root| root.join("schemas").join(name.trim_start_matches('/')));
    files.find(|file| file.is_file()).map(|file| SourceFile::read_text(&file))
}

pub(crate) fn load(files: &[SourceFile]) -> Loaded {
    let (platform, diagnostics) = LetsFlow::load(files, &schema_file);
    (Box::new(Machines { platform, files: files.to_vec() }), diagnostics)
}

/// Where we run what LetsFlow itself would not, which a passing test must not hide.
pub(crate) fn departures(set: &ModelSet) -> impl Iterator<Item = &Diagnostic> {
    set.diagnostics.iter().filter(|it| it.severity == Severity::Warning && accepts(&it.file))
}

struct Machines {
    platform: LetsFlow,
    files: Vec<SourceFile>,
}

impl Platform for Machines {
    fn catalog(&self) -> &Catalog {
        self.platform.catalog()
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        self.platform.open(setup)
    }
}

impl Models for Machines {
    fn analyse(&self) -> Vec<Diagnostic> {
        self.files.iter().flat_map(|file| LetsFlow::analyse(file, &schema_file)).collect()
    }

    fn syntax_error(&self, expression: &str) -> Option<String> {
        let Data::Query(_, Err(cause)) = Data::query(expression) else { return None };
        Some(format!("the expression `{}` does not parse: {cause}", runthrough_source::excerpt(expression)))
    }
}
