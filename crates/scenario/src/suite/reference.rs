//! Places in a suite, and the names by which it refers to models.

use runthrough_core::{ModelId, Name, NodeId};
use runthrough_source::Diagnostic;
use smallvec::SmallVec;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<Path>,
    /// From 1; 0 for the file as a whole.
    pub line: u32,
    /// From 1, in characters; 0 for the line as a whole.
    pub column: u32,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.file, message).at(self.line, self.column)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        [self.line, self.column].into_iter().take_while(|at| *at > 0).try_for_each(|at| write!(f, ":{at}"))
    }
}

/// A name as it is written and, once the suite is resolved, all that it may mean.
#[derive(Debug, Clone)]
pub struct Ref<Id> {
    pub text: Name,
    pub place: Place,
    pub ids: SmallVec<[Id; 2]>,
}

/// An id, a label or `PROCESS/ID`.
pub type NodeRef = Ref<NodeId>;
/// A model's key or label.
pub type ModelRef = Ref<ModelId>;

impl<Id: PartialEq> Ref<Id> {
    pub fn new(text: impl Into<Name>, place: Place) -> Self {
        Ref { text: text.into(), place, ids: SmallVec::new() }
    }

    pub fn means(&self, id: Id) -> bool {
        self.ids.contains(&id)
    }
}
