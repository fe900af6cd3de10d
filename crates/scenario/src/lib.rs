//! Suites: what they are, how they are read, and how they run on any engine.

mod formats;
mod suite;

pub use formats::{FORMATS, Format};
pub use suite::*;
