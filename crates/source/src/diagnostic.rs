//! What is wrong in a file, where, and what to do about it.

use crate::shortened;
use runthrough_core::Fault;
use std::path::{Path, PathBuf};
use std::{fmt, io};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: PathBuf,
    /// From 1; 0 for the file as a whole.
    pub line: u32,
    /// From 1, in characters; 0 for the line as a whole.
    pub column: u32,
    pub message: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The file cannot be used; a real engine would refuse it.
    Error,
    /// The file is valid, but a run that reaches this place stops there.
    Unsupported,
    Warning,
}

impl Diagnostic {
    /// An error about a file as a whole.
    pub fn error(file: &Path, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            file: file.to_owned(),
            line: 0,
            column: 0,
            message: message.into(),
            remedy: None,
        }
    }

    /// A fault that concerns this file.
    pub fn of_fault(file: &Path, fault: Fault) -> Diagnostic {
        Diagnostic { remedy: fault.remedy, ..Diagnostic::error(file, fault.message) }
    }

    pub fn unwritable(file: &Path, error: &io::Error) -> Diagnostic {
        Diagnostic::error(file, format!("cannot write the file: {error}"))
            .remedy("choose a folder that you can write to")
    }

    pub fn at(self, line: u32, column: u32) -> Diagnostic {
        Diagnostic { line, column, ..self }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic { remedy: Some(remedy.into()), ..self }
    }

    pub fn severity(self, severity: Severity) -> Diagnostic {
        Diagnostic { severity, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// An expression as a message quotes it: a long one would push the cause out of sight.
pub fn excerpt(expression: &str) -> String {
    shortened(expression.trim(), 200)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        for position in [self.line, self.column].into_iter().take_while(|position| *position > 0) {
            write!(f, ":{position}")?;
        }
        write!(f, ": {}", self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n  {remedy}"))
    }
}

/// Lets `?` pass one error on where several may come.
impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Vec<Diagnostic> {
        vec![diagnostic]
    }
}

impl std::error::Error for Diagnostic {}
