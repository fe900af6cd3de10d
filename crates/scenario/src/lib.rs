//! Suites: what they are, how they are read, and how they run on any engine.

mod coverage;
mod formats;
mod gherkin;
mod read;
mod resolve;
mod results;
mod run;
pub mod scn;
mod story;
mod suite;
mod tck;
mod words;

pub use coverage::{Coverage, Marks, ModelCoverage, Tally};
pub use formats::{FORMATS, Format};
pub use read::{Read, Reader, claims as is_yaml_suite, read_file, read_tree, schema, spreadsheet};
pub use resolve::{Names, confine, resolve, unknown_variables};
pub use results::*;
pub use run::{Record, Runner, Trace, fits};
pub use story::{Assertion, Story, Watcher};
pub use suite::*;
pub use words::*;
