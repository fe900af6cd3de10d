//! The expected values are those that `@letsflow/core` 1.5.0 gives.

mod engine;
mod expressions;
mod models;
mod processes;
mod schemas;
mod support;
