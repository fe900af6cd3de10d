//! Tests through the real binary.

mod bad_suites;
mod bpmn;
mod cases;
mod checking;
mod choreographies;
mod decisions;
mod examples;
mod expectations;
mod exploring;
mod finding;
mod gherkin;
mod idle;
mod init;
mod installing;
mod letsflow;
mod library;
mod live;
mod mutating;
mod participants;
mod pauses;
mod reports;
mod scripts;
mod shop;
mod simulation;
mod steps;
mod support;
