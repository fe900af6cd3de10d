//! Tests on values, as suites write them.

use crate::{Time, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Matcher {
    Equal(Value),
}

impl Matcher {
    /// `actual` is `None` for a missing variable; `now` is what `$now` counts from.
    pub fn matches(&self, actual: Option<&Value>, _now: Time) -> bool {
        match self {
            Matcher::Equal(expected) => actual.unwrap_or(&Value::Null) == expected,
        }
    }
}
