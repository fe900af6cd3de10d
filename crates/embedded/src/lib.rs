//! The host of the embedded engines. It owns the instances, the agenda, transactions and the
//! virtual clock, and serves the calls between processes, cases and decisions.
//!
//! It is a pure state machine: no files, no wall clock, no threads, no unseeded randomness.

mod agenda;
mod clock;
mod decide;
mod delivery;
mod engine;
mod inspect;
mod instance;
mod models;
mod registry;
mod simulation;
mod transaction;
mod world;

pub use models::Embedded;
pub use runthrough_runtime::{Resources, dialect_of};
