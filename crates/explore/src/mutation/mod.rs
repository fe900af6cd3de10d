//! Small changes to a model's text, each of which a good suite would notice.

mod code;
mod machine;
mod xml;

use runthrough_core::Name;
use runthrough_source::SourceFile;
use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mutation {
    /// Such as `negate-condition`.
    pub kind: &'static str,
    pub description: String,
    /// The id of the node, flow or rule that changes.
    pub element: Option<Name>,
    /// A node that every run enters which the change can affect, where there is one.
    pub gate: Option<Name>,

    edits: Vec<(Range<usize>, String)>,
    pub offset: usize,
}

impl Mutation {
    /// A changed copy; the file itself stays as it is.
    pub fn apply(&self, file: &SourceFile) -> SourceFile {
        let (mut text, mut edits) = (file.text.clone(), self.edits.clone());
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.into_iter().for_each(|(range, new)| text.replace_range(range, &new));
        SourceFile::new(&file.path, text)
    }
}

/// All mutations of a model file, in its order.
pub fn mutations(file: &SourceFile) -> Vec<Mutation> {
    let mut all = if file.text.trim_start().starts_with('<') { xml::mutations(file) } else { machine::mutations(file) };
    all.sort_by_key(|mutation| mutation.offset);
    all
}
