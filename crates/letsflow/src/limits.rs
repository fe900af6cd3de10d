//! What keeps a model from running forever or filling the memory.

use crate::Raised;
use runthrough_core::Value;
use runthrough_core::limits::Limit;

/// Nesting of expressions, templates, schemas and values.
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_LETSFLOW_DEPTH", 128);
/// Items and bytes of one value, and operations of one expression, template or schema check.
static SIZE: Limit = Limit::new("RUNTHROUGH_MAX_LETSFLOW_SIZE", 5_000_000);
/// Transitions that one command sets off.
static TRANSITIONS: Limit = Limit::new("RUNTHROUGH_MAX_LETSFLOW_TRANSITIONS", 100_000);

fn within(limit: &Limit, amount: usize, excess: impl FnOnce(u64) -> String) -> Raised<()> {
    match amount as u64 <= limit.get() {
        true => Ok(()),
        false => Err(format!("{}; {}", excess(limit.get()), limit.how_to_raise())),
    }
}

pub fn depth(depth: usize, what: &str) -> Raised<()> {
    within(&DEPTH, depth, |most| format!("{what} is nested more than {most} levels deep"))
}

pub fn size(size: usize) -> Raised<()> {
    within(&SIZE, size, |most| format!("a value holds more than {most} items and characters"))
}

pub fn transitions(count: usize) -> Raised<()> {
    within(&TRANSITIONS, count, |most| {
        format!("more than {most} automatic or timed transitions follow each other, so they probably form a cycle")
    })
}

/// Counts the operations of one evaluation.
#[derive(Default)]
pub struct Work(usize);

impl Work {
    pub fn add(&mut self, operations: usize) -> Raised<()> {
        self.0 = self.0.saturating_add(operations);
        within(&SIZE, self.0, |most| format!("the evaluation takes more than {most} operations"))
    }
}

/// Values share their parts, so one that was cheap to build may be too large to walk.
pub fn weigh(value: &Value) -> Raised<usize> {
    fn walk(value: &Value, level: usize, total: &mut usize) -> Raised<()> {
        *total += 1 + value.as_str().map_or(0, str::len);
        size(*total)?;
        depth(level, "a value")?;
        match value {
            Value::List(items) => items.iter().try_for_each(|item| walk(item, level + 1, total)),
            Value::Map(entries) => entries.values().try_for_each(|item| walk(item, level + 1, total)),
            _ => Ok(()),
        }
    }
    let mut total = 0;
    walk(value, 0, &mut total).map(|()| total)
}

/// Whether an error is about one of these limits.
pub fn is_passed(message: &str) -> bool {
    [&DEPTH, &SIZE, &TRANSITIONS].iter().any(|limit| message.ends_with(&limit.how_to_raise()))
}
