//! Tests through the real binary.

mod finding;
mod gherkin;
mod letsflow;
mod support;
