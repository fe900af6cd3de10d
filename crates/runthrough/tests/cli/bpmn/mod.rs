//! Each rule of the BPMN engine, on a small model of its own.

mod calls;
mod camunda8;
mod compensation;
mod differences;
mod errors;
mod events;
mod forms;
mod gateways;
mod limits;
mod loops;
mod refusals;
pub mod sketch;
mod tasks;
mod timers;
mod variables;
