//! One value of a row.

use runthrough_core::Name;
use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Name),
}

impl Cell {
    pub fn integer(&self) -> Option<i64> {
        match self {
            Cell::Integer(number) => Some(*number),
            _ => None,
        }
    }

    /// For a column that is never null, or a sum of no rows.
    pub fn count(&self) -> i64 {
        self.integer().unwrap_or(0)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Cell::Real(number) => Some(*number),
            other => other.integer().map(|number| number as f64),
        }
    }

    pub fn text(&self) -> Option<&Name> {
        match self {
            Cell::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Empty for null.
    pub fn name(&self) -> Name {
        self.text().cloned().unwrap_or_default()
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Null => f.write_str("null"),
            Cell::Integer(number) => number.fmt(f),
            Cell::Real(number) => number.fmt(f),
            Cell::Text(text) => text.fmt(f),
        }
    }
}

impl From<i64> for Cell {
    fn from(number: i64) -> Cell {
        Cell::Integer(number)
    }
}

/// SQLite has no NaN, so neither database gets one.
impl From<f64> for Cell {
    fn from(number: f64) -> Cell {
        if number.is_nan() { Cell::Null } else { Cell::Real(number) }
    }
}

/// PostgreSQL's text has no NUL, so neither database gets one.
impl From<Name> for Cell {
    fn from(text: Name) -> Cell {
        Cell::Text(if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text })
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Cell {
        Name::new(text).into()
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Cell {
        value.map_or(Cell::Null, Into::into)
    }
}
