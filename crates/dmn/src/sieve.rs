//! Rules out most rules of a large table at a glance.
//!
//! Each value has a place on one line of doubles, and each cell a stretch of that line outside which
//! it accepts nothing. A rule that passes the sieve is still evaluated.

use crate::cell::{Cell, Code};
use crate::table::Rule;
use runthrough_core::Value;
use runthrough_feel::Number;
use runthrough_feel::ast::{Comparison, Test, Tests};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;

type Stretch = (f64, f64);

const EVERYWHERE: Stretch = (f64::NEG_INFINITY, f64::INFINITY);

/// So many rules in a row share a stretch too, since neighbours tend to be alike.
const BLOCK: usize = 32;

#[derive(Debug)]
pub(crate) struct Sieve {
    rules: usize,
    columns: Vec<Column>,
}

#[derive(Debug)]
struct Column {
    cells: Vec<Stretch>,
    blocks: Vec<Stretch>,
}

/// Equal values have one place, and places keep the order of numbers and of dates.
fn place(value: &Value) -> Option<f64> {
    match value {
        Value::Text(text) => Some((FxBuildHasher.hash_one(text) >> 11) as f64),
        Value::Bool(truth) => Some(f64::from(u8::from(*truth))),
        Value::Date(time) => Some(time.0 as f64),
        Value::Temporal(temporal) => temporal.instant().map(|time| time.0 as f64),
        Value::Decimal(_) => Number::of(value).map(Number::to_f64),
        _ => value.as_f64(),
    }
}

fn around(stretches: impl Iterator<Item = Stretch>) -> Stretch {
    stretches.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or(EVERYWHERE)
}

fn stretch(cell: &Cell) -> Stretch {
    let ordered = |value: Option<&Value>| place(value.filter(|value| value.as_str().is_none())?);
    let of_test = |test: &Test| match test {
        // To Camunda, a bare `true` holds for any input.
        Test::Value(value) => place(value.as_literal().filter(|value| value.as_bool().is_none())?).map(|at| (at, at)),
        Test::Compare(Comparison::Equal, value) => place(value.as_literal()?).map(|at| (at, at)),
        Test::Compare(Comparison::Less | Comparison::AtMost, end) => Some((EVERYWHERE.0, ordered(end.as_literal())?)),
        Test::Compare(Comparison::Greater | Comparison::AtLeast, start) => {
            Some((ordered(start.as_literal())?, EVERYWHERE.1))
        }
        Test::Within(interval) => ordered(interval.start.as_literal()).zip(ordered(interval.end.as_literal())),
        Test::Compare(Comparison::NotEqual, _) | Test::Condition(_) => None,
    };
    match &cell.code {
        Code::Tests(Tests::OneOf(tests)) => around(tests.iter().map(|test| of_test(test).unwrap_or(EVERYWHERE))),
        _ => EVERYWHERE,
    }
}

impl Sieve {
    /// For rules whose conditions cannot fail, so that passing them over does not show. `None` if it would not pay.
    pub fn new(rules: &[Rule], columns: usize) -> Option<Sieve> {
        let column = |column: usize| {
            let cells: Vec<Stretch> =
                rules.iter().map(|rule| rule.conditions.get(column).map_or(EVERYWHERE, stretch)).collect();
            Column { blocks: cells.chunks(BLOCK).map(|block| around(block.iter().copied())).collect(), cells }
        };
        let pays = rules.len() >= 16 && rules.iter().flat_map(|rule| &rule.conditions).all(Cell::is_constant);
        pays.then(|| Sieve { rules: rules.len(), columns: (0..columns).map(column).collect() })
    }

    /// The rules that may match, in order.
    pub fn candidates(&self, inputs: &[Value]) -> SmallVec<[usize; 16]> {
        let placed = self.columns.iter().zip(inputs).filter_map(|(column, value)| Some((column, place(value)?)));
        let placed: SmallVec<[(&Column, f64); 8]> = placed.collect();
        let misses = |(low, high): Stretch, at: f64| (at < low) | (at > high);
        let mut candidates = SmallVec::new();
        for (block, first) in (0..self.rules).step_by(BLOCK).enumerate() {
            if !placed.iter().any(|(column, at)| misses(column.blocks[block], *at)) {
                let rules = first..self.rules.min(first + BLOCK);
                candidates
                    .extend(rules.filter(|rule| !placed.iter().any(|(column, at)| misses(column.cells[*rule], *at))));
            }
        }
        candidates
    }
}
