//! Users' files: reading them, finding places in them, and saying what is wrong there.

pub mod at_hand;
mod diagnostic;
pub mod fence;
mod file;
mod nearest;
mod spelling;
pub mod xmi;
pub mod xml;
pub mod yaml;

pub use diagnostic::{Diagnostic, Severity, excerpt};
pub use file::SourceFile;
pub use nearest::{edits, nearest, slip};
pub use spelling::check_spelling;
