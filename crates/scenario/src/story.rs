//! What a page needs to tell a run in full, beyond its verdict and its trace.

use crate::Record;
use runthrough_core::{Catalog, InstanceId, Offer, Vars, View};
use std::fmt;

#[derive(Debug, Default)]
pub struct Story {
    pub assertions: Vec<Assertion>,
    /// Where the trace tells no variables: an instance's, and how long the trace was then.
    pub snapshots: Vec<(usize, InstanceId, Vars)>,
    /// How the instance that was started last stood after the last step.
    pub view: View,
    pub offers: Vec<Offer>,
    pub variables: Vars,
}

/// One thing that a step has checked.
#[derive(Debug, Clone)]
pub struct Assertion {
    /// A position in [`Account::steps`](crate::Account).
    pub step: usize,
    pub subject: String,
    pub expected: String,
    pub actual: String,
    pub passed: bool,
}

/// Sees a run as each of its steps begins.
#[derive(Clone, Copy)]
pub struct Watcher<'w>(pub &'w (dyn Fn(&Catalog, &Record<'_>) + Sync));

impl fmt::Debug for Watcher<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}
