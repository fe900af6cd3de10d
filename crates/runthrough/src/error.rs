//! Why a call of the library did not go through.

use runthrough_core::{Fault, FaultKind, Refusal};
use runthrough_source::Diagnostic;
use std::fmt;

/// Why models could not be loaded, or a step did not go through.
#[non_exhaustive]
pub enum Error {
    /// A model that a real engine would not deploy, or a mock that is wrongly written.
    Invalid(Vec<Diagnostic>),
    /// The model's own "no". The state is as it was before the step.
    Refused(Refusal),
    /// The step went through, and then a job used up its retries.
    Incident {
        /// The id of the activity.
        at: String,
        /// The message of its failure.
        reason: String,
    },
    /// There is no telling what the model would do, as for an unknown id or code without a mock.
    Fault(Fault),
}

impl Error {
    pub(crate) fn misuse(message: String, remedy: impl Into<String>) -> Error {
        Error::Fault(Fault::new(FaultKind::Misuse, message).remedy(remedy))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::Fault(fault)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Invalid(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Invalid(errors) => {
                f.write_str(&errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
            }
            Error::Refused(refusal) => write!(f, "the step was refused: {}", refusal.reason),
            Error::Incident { at, reason } => write!(f, "incident at {at}: {reason}"),
            Error::Fault(fault) => write!(f, "{fault}"),
        }
    }
}

/// The same as for people, since this is what `unwrap` and a failed test show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
