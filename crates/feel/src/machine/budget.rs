//! The limits on one evaluation's work, recursion and values.

use super::{Binding, Machine};
use crate::Function;
use crate::function::Callable;
use crate::range::Range;
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind, Value};
use runthrough_java::Thrown;
use rustc_hash::FxHashMap;
use std::sync::Arc;

static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_FEEL_STEPS", 10_000_000);
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_FEEL_DEPTH", 4_000);
static VALUE_NESTING: Limit = Limit::new("RUNTHROUGH_MAX_FEEL_VALUE_NESTING", 1_000);

/// So many bytes of text count as one step.
const BYTES_A_STEP: usize = 16;

pub(super) struct Budget {
    steps: u64,
    depth: u64,
    notes: u8,
    /// Large values by address, each kept so that its address stays its own.
    measured: FxHashMap<usize, (Value, Extent)>,
}

/// A shared part counts each time that it occurs, since printing and comparing visit it each time.
#[derive(Clone, Copy)]
struct Extent {
    nesting: u64,
    size: u64,
}

impl Budget {
    #[inline]
    pub fn new() -> Budget {
        Budget { steps: STEPS.get(), depth: DEPTH.get(), notes: 20, measured: FxHashMap::default() }
    }

    /// A loop must not bury a report in notes.
    pub fn may_note(&mut self) -> bool {
        self.notes = self.notes.saturating_sub(1);
        self.notes > 0
    }
}

#[cold]
fn passed(limit: &Limit, what: &str, unit: &str, advice: &str) -> Thrown {
    Fault::new(FaultKind::Limit, format!("{what} more than {} {unit}", limit.get()))
        .remedy(format!("{advice}; {}", limit.how_to_raise()))
        .into()
}

impl Machine<'_> {
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Thrown> {
        let left = self.budget.steps.checked_sub(steps as u64);
        self.budget.steps =
            left.ok_or_else(|| passed(&STEPS, "FEEL takes", "steps", "look for a huge range or loop"))?;
        Ok(())
    }

    pub(crate) fn spend_on_text(&mut self, bytes: usize) -> Result<(), Thrown> {
        self.spend(bytes / BYTES_A_STEP)
    }

    /// Runs work that may come back here.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Thrown>) -> Result<T, Thrown> {
        self.spend(1)?;
        if self.budget.depth == 0 {
            return Err(passed(
                &DEPTH,
                "FEEL recurses",
                "levels deep",
                "look for a function that calls itself without end",
            ));
        }
        self.budget.depth -= 1;
        let result = work(self);
        self.budget.depth += 1;
        result
    }

    /// Passes on a value that was just made, unless it is too large or deep to work with.
    pub(crate) fn made(&mut self, value: Value) -> Result<Value, Thrown> {
        let extent = self.measure(&value, VALUE_NESTING.get())?;
        if extent.size > STEPS.get() {
            return Err(passed(&STEPS, "a FEEL value has", "parts", "look for a list that doubles again and again"));
        }
        Ok(value)
    }

    /// Pays for a walk over the whole value.
    pub(crate) fn spend_on_value(&mut self, value: &Value) -> Result<(), Thrown> {
        match value {
            Value::List(_) | Value::Map(_) => {
                let extent = self.measure(value, VALUE_NESTING.get())?;
                self.spend(extent.size as usize / 8)
            }
            Value::Text(text) => self.spend_on_text(text.len() / 8),
            _ => Ok(()),
        }
    }

    fn measure(&mut self, value: &Value, room: u64) -> Result<Extent, Thrown> {
        let address = match value {
            Value::List(items) => Arc::as_ptr(items).addr(),
            Value::Map(entries) => Arc::as_ptr(entries).addr(),
            Value::Object(object) => Arc::as_ptr(object).addr(),
            Value::Text(text) => return Ok(Extent { nesting: 0, size: 1 + (text.len() / BYTES_A_STEP) as u64 }),
            _ => return Ok(Extent { nesting: 0, size: 1 }),
        };
        let known = self.budget.measured.get(&address).map(|(_, extent)| *extent);
        if known.map_or(1, |extent| extent.nesting) > room {
            return Err(passed(&VALUE_NESTING, "a FEEL value is nested", "deep", "look for a list that wraps itself"));
        }
        if let Some(extent) = known {
            return Ok(extent);
        }
        let mut extent = Extent { nesting: 1, size: 1 };
        let is_function = value.as_object::<Function>().is_some();
        let steps_before = self.budget.steps;
        let mut add = |part: &Value| {
            self.spend(1)?;
            let inner = self.measure(part, room - 1)?;
            extent.nesting = extent.nesting.max(inner.nesting + 1);
            // Nothing but dropping visits what a function has captured.
            extent.size = extent.size.saturating_add(if is_function { 0 } else { inner.size });
            Ok::<(), Thrown>(())
        };
        match (value, value.as_object::<Range>(), value.as_object::<Function>()) {
            (Value::List(items), ..) => items.iter().try_for_each(add)?,
            (Value::Map(entries), ..) => entries.values().try_for_each(add)?,
            (_, Some(range), _) => [&range.start, &range.end].into_iter().try_for_each(add)?,
            (_, _, Some(Function(Callable::Closure { captured, .. }))) => {
                captured.iter().try_for_each(|binding| match binding {
                    Binding::One(_, value) => add(value),
                    Binding::All(entries) => add(&Value::Map(entries.clone())),
                })?
            }
            _ => {}
        }
        if steps_before - self.budget.steps > 32 {
            self.budget.measured.insert(address, (value.clone(), extent));
        }
        Ok(extent)
    }
}
