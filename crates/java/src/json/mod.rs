//! JSON: its text, and the classes through which scripts work on it.

mod read;
mod write;

pub use read::Reader;
pub use write::Style;

use crate::Val;

/// Jackson's `asBoolean`, where the node has a truth.
pub(crate) fn as_boolean(content: &Val) -> Option<bool> {
    match content {
        Val::Bool(truth) => Some(*truth),
        Val::Str(text) => text.trim().parse().ok(),
        _ => content.is_integral().then(|| content.is_truthy()),
    }
}
