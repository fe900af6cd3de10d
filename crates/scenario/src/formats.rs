//! The kinds of file that are suites. A new reader is one entry here.

use crate::Suite;
use runthrough_source::Diagnostic;
use std::path::Path;

pub struct Format {
    /// Whether a file that a folder holds is such a suite. Look at the name first: this sees every file.
    pub claims: fn(&Path) -> bool,
    pub read: fn(&Path) -> Result<Suite, Vec<Diagnostic>>,
}

pub static FORMATS: &[Format] = &[
    // YAML and JSON
    Format { claims: crate::read::claims, read: crate::read_file },
    // Gherkin
    Format { claims: crate::gherkin::claims, read: crate::gherkin::read_file },
    Format { claims: crate::tck::claims, read: crate::tck::read },
    // pi4soa and Savara
    Format { claims: crate::scn::claims, read: crate::scn::read_offline },
];
