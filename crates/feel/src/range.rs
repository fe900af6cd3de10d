//! Ranges as values.

use crate::ast::Comparison;
use crate::compare::{compare, order, same};
use crate::{Flavour, literal};
use runthrough_core::{Object, Value};
use std::fmt;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Range {
    pub start: Value,
    pub end: Value,
    pub start_included: bool,
    pub end_included: bool,
    /// Set if it was written as `< 5`; the missing end is then null.
    pub comparison: Option<Comparison>,
}

impl Range {
    pub fn bound(comparison: Comparison, value: Value) -> Range {
        let has_start = !matches!(comparison, Comparison::Less | Comparison::AtMost);
        let has_end = !matches!(comparison, Comparison::Greater | Comparison::AtLeast);
        let included = comparison.accepts(std::cmp::Ordering::Equal);
        Range {
            start: if has_start { value.clone() } else { Value::Null },
            end: if has_end { value } else { Value::Null },
            start_included: has_start && included,
            end_included: has_end && included,
            comparison: Some(comparison),
        }
    }

    /// An end that it has.
    pub fn endpoint(&self) -> &Value {
        if self.start.is_null() { &self.end } else { &self.start }
    }

    pub fn includes(&self, value: &Value, flavour: Flavour) -> Option<bool> {
        match self.comparison {
            Some(comparison) => compare(comparison, value, self.endpoint(), flavour),
            None => within(value, (&self.start, self.start_included), (&self.end, self.end_included), flavour),
        }
    }

    pub fn equals(&self, other: &Range, flavour: Flavour) -> bool {
        let shape = |range: &Range| (range.start_included, range.end_included, range.comparison);
        shape(self) == shape(other) && same(&self.start, &other.start, flavour) && same(&self.end, &other.end, flavour)
    }
}

/// Each end comes with whether it is included.
#[inline]
pub(crate) fn within(value: &Value, start: (&Value, bool), end: (&Value, bool), flavour: Flavour) -> Option<bool> {
    let (from_start, from_end) = (order(value, start.0, flavour)?, order(value, end.0, flavour)?);
    Some((from_start.is_gt() || (start.1 && from_start.is_eq())) && (from_end.is_lt() || (end.1 && from_end.is_eq())))
}

impl From<Range> for Value {
    fn from(range: Range) -> Value {
        Value::Object(Arc::new(range))
    }
}

impl Object for Range {
    fn type_name(&self) -> &'static str {
        "range"
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(comparison) = self.comparison {
            return write!(f, "{} {}", comparison.symbol(), literal(self.endpoint()));
        }
        let (open, close) = (if self.start_included { '[' } else { '(' }, if self.end_included { ']' } else { ')' });
        write!(f, "{open}{}..{}{close}", literal(&self.start), literal(&self.end))
    }
}
