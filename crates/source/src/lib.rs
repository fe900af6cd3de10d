//! Users' files: reading them, finding places in them, and saying what is wrong there.

pub mod at_hand;
mod diagnostic;
pub mod fence;
mod file;
mod label;
mod nearest;
mod paths;
mod spelling;
pub mod xmi;
pub mod xml;
pub mod yaml;

pub use diagnostic::{Diagnostic, Severity, excerpt};
pub use file::SourceFile;
pub use label::{one_line, shortened};
pub use nearest::{did_you_mean, edits, nearest, slip};
pub use paths::{files_in, relative};
pub use spelling::check_spelling;
