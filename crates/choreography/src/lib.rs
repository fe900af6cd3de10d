//! Choreographies: models of who sends what to whom, and monitors that hold each participant to its share.
//!
//! BPMN, pi4soa's `.cdm` and WS-CDL are read into one graph of steps. Its projection onto a participant says
//! which steps that participant sees, and a monitor keeps the set of states that fit what it has seen.

mod conversation;
mod coverage;
mod engine;
mod message;
mod model;
mod monitor;
mod observer;
mod platform;
mod projection;
mod read;
mod realisability;
mod xpath;

pub use engine::Monitors;
pub use message::Signature;
pub use platform::Choreographies;
pub use read::holds_choreography;
