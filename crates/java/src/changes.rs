//! Counts this thread's changes in place, so that an evaluation that made none need not look for any.

use std::cell::Cell;

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
}

pub(crate) fn note() {
    COUNT.set(COUNT.get() + 1);
}

pub(crate) fn count() -> u64 {
    COUNT.get()
}
