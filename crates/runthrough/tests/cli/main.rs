//! Tests through the real binary.

mod finding;
mod support;
