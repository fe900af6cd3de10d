//! Decisions through the crate's public interface.

mod analysis;
mod camunda;
mod flowable;
mod properties;
mod reading;
mod standard;
mod support;
