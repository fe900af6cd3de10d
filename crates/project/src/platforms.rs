//! The kinds of model, and what runs each. A new kind is one entry of [`NOTATIONS`].

use crate::Project;
use crate::find::ends_in;
use runthrough_core::{Dialect, Platform};
use runthrough_embedded::{Embedded, Resources};
use runthrough_source::{Diagnostic, SourceFile};
use std::path::Path;

/// A platform whose models `check` can look into.
pub(crate) trait Models: Platform {
    /// Findings beyond those of loading.
    fn analyse(&self) -> Vec<Diagnostic>;

    /// Why a suite's expression cannot be one in the models' language, where that shows without a run.
    fn syntax_error(&self, _expression: &str) -> Option<String> {
        None
    }
}

/// What loading may need beside the files.
pub(crate) struct Surroundings<'a> {
    pub project: &'a Project,
    pub dialect: Option<Dialect>,
    /// The text of the script that a model file names.
    pub resource: Resources<'a>,
}

pub(crate) type Loaded = (Box<dyn Models>, Vec<Diagnostic>);

pub(crate) struct Notation {
    pub name: &'static str,
    /// Whether a file that a folder holds is such a model. Look at the name first: this sees every file.
    pub claims: fn(&Path) -> bool,
    /// Whether it runs this file; the first notation that does gets it.
    pub accepts: fn(&SourceFile) -> bool,
    pub load: fn(&[SourceFile], &Surroundings<'_>) -> Loaded,
}

pub(crate) static NOTATIONS: &[Notation] = &[
    Notation {
        name: "a LetsFlow state machine",
        claims: crate::letsflow::claims,
        accepts: |file| crate::letsflow::accepts(&file.path),
        load: |files, _| crate::letsflow::load(files),
    },
    Notation {
        name: "a choreography",
        claims: |path| ends_in(path, &[".cdm", ".cdl"]),
        accepts: runthrough_choreography::holds_choreography,
        load: |files, around| around.project.load_choreographies(files),
    },
    Notation {
        name: "BPMN, DMN or CMMN",
        claims: is_archived_model,
        accepts: |_| true,
        load: |files, around| {
            let (platform, diagnostics) = Embedded::load(files, around.dialect, around.resource);
            (Box::new(platform), diagnostics)
        },
    },
];

impl Models for Embedded {
    fn analyse(&self) -> Vec<Diagnostic> {
        Embedded::analyse(self)
    }

    fn syntax_error(&self, expression: &str) -> Option<String> {
        Embedded::syntax_error(self, expression)
    }
}

pub(crate) fn is_model(path: &Path) -> bool {
    NOTATIONS.iter().any(|notation| (notation.claims)(path))
}

/// The kinds that a Java engine deploys, which go by their names alone.
pub(crate) fn is_archived_model(path: &Path) -> bool {
    const PROCESSES: &[&str] = &[".bpmn", ".bpmn2", ".bpmn20.xml", ".bpmn.xml", ".event"];
    const DECISIONS: &[&str] = &[".dmn", ".dmn.xml", ".dmn10.xml", ".dmn11.xml", ".dmn12.xml", ".dmn13.xml"];
    const CASES: &[&str] = &[".cmmn", ".cmmn.xml", ".cmmn10.xml", ".cmmn11.xml"];
    [PROCESSES, DECISIONS, CASES].iter().any(|endings| ends_in(path, endings))
}

/// The position in [`NOTATIONS`] of the one that runs this file.
pub(crate) fn notation_of(file: &SourceFile) -> usize {
    NOTATIONS.iter().position(|notation| (notation.accepts)(file)).unwrap_or(NOTATIONS.len() - 1)
}
