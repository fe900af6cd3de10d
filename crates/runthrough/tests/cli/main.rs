//! Tests through the real binary.

mod bpmn;
mod choreographies;
mod bad_suites;
mod checking;
mod examples;
mod expectations;
mod decisions;
mod finding;
mod gherkin;
mod init;
mod letsflow;
mod participants;
mod pauses;
mod reports;
mod shop;
mod steps;
mod support;
