//! Tests through the real binary.

mod choreographies;
mod bpmn;
mod finding;
mod gherkin;
mod letsflow;
mod participants;
mod support;
