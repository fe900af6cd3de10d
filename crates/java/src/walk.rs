//! Bounds on walks through values, which scripts can nest deeply, share or make circular.
//!
//! Printing, comparing and hashing cannot fail in Java's terms, so a walk that passes a bound is cut
//! short and leaves a mark, and the evaluation ends in a fault when it next looks.

use crate::Val;
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind, Value};
use std::cell::{Cell, RefCell};

pub(crate) static SIZE: Limit = Limit::new("RUNTHROUGH_MAX_SCRIPT_SIZE", 5_000_000);
pub(crate) static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_VALUE_DEPTH", 200);

/// Dropping recurses this deep before it puts the rest off.
const DROP_DEPTH: u32 = 64;

thread_local! {
    static LEVEL: Cell<u64> = const { Cell::new(0) };
    static VISITED: Cell<u64> = const { Cell::new(0) };
    static STOPPED: Cell<Option<fn() -> Fault>> = const { Cell::new(None) };
    static DROP_LEVEL: Cell<u32> = const { Cell::new(0) };
    static PUT_OFF: RefCell<Vec<Val>> = const { RefCell::new(Vec::new()) };
}

/// Walks one level down, into a container of `size` elements.
pub fn nested<T: Default>(size: usize, walk: impl FnOnce() -> T) -> T {
    let level = LEVEL.get();
    if level >= DEPTH.get() {
        stop(too_deep);
    }
    if !visit(size + 1) {
        return T::default();
    }
    LEVEL.set(level + 1);
    let result = walk();
    LEVEL.set(level);
    result
}

/// Counts an unchanged value that a new container shares. Sharing costs nothing, so a loop could otherwise double
/// a variable until nothing can print or compare it.
pub(crate) fn share(value: &Value) {
    match value {
        _ if LEVEL.get() == 0 || STOPPED.get().is_some() => {}
        Value::List(items) => nested(items.len(), || items.iter().for_each(share)),
        Value::Map(entries) => nested(entries.len(), || entries.iter().for_each(|(_, entry)| share(entry))),
        Value::Json(content) => share(content),
        _ => {}
    }
}

/// Counts elements or characters towards the present walk; false once it must stop.
pub(crate) fn visit(size: usize) -> bool {
    VISITED.set(size as u64 + if LEVEL.get() == 0 { 0 } else { VISITED.get() });
    if VISITED.get() > 2 * SIZE.get() {
        stop(too_large);
    }
    STOPPED.get().is_none()
}

/// Leaves the mark.
pub(crate) fn stop(fault: fn() -> Fault) {
    STOPPED.set(Some(fault));
}

#[inline]
pub(crate) fn take_fault() -> Option<Fault> {
    STOPPED.take().map(|fault| fault())
}

pub(crate) fn too_deep() -> Fault {
    let message = format!("a value contains itself, or is nested more than {} deep", DEPTH.get());
    Fault::new(FaultKind::Limit, message).remedy(DEPTH.how_to_raise())
}

pub(crate) fn too_large() -> Fault {
    let message = format!("a value grows beyond {} characters or elements", SIZE.get());
    Fault::new(FaultKind::Limit, message).remedy(SIZE.how_to_raise())
}

/// Drops a container's content without recursing as deep as it is nested.
pub fn release(content: impl Iterator<Item = Val>) {
    let level = DROP_LEVEL.get();
    if level >= DROP_DEPTH {
        return PUT_OFF.with_borrow_mut(|put_off| put_off.extend(content));
    }
    DROP_LEVEL.set(level + 1);
    content.for_each(drop);
    while level == 0
        && let Some(val) = PUT_OFF.with_borrow_mut(Vec::pop)
    {
        drop(val);
    }
    DROP_LEVEL.set(level);
}
