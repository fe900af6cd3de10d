//! Participants of a choreography that a real implementation plays: an HTTP service or a BPMN process.
//!
//! The scenario plays all others. What a bound participant receives is delivered to its implementation, and what it is
//! to send must really come from there and fit both the scenario and the model.

mod bound;
mod client;
mod compare;
mod content;
mod endpoint;
mod implementation;
mod player;
mod process;
mod settings;
mod wire;

pub use bound::{Binding, Bound};
pub use client::{fetch, shown_url};
pub use settings::{Format, Service};
