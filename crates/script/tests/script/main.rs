//! Groovy, JavaScript and JUEL as scripts, on a stand-in for the engine.

mod engine;
mod faults;
mod isolation;
mod mocks;
mod properties;
mod recorded;
