//! Tests through the real binary.

mod bpmn;
mod choreographies;
mod finding;
mod gherkin;
mod letsflow;
mod participants;
mod support;
