//! Live engines. The tests that need one are ignored; `.ci/checks/live` runs them, one at a time, on each engine.

mod bystanders;
mod connection;
mod decisions;
mod real;
mod steps;
