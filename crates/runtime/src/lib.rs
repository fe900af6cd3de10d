//! What the embedded engines for processes and cases share.
//!
//! An instance is a [`Ledger`], which the host reads, and a state that only its notation
//! understands. A notation works on one instance at a time, reaches the rest of the world through a
//! [`Host`], and leaves what is to happen next in a [`Plan`].

mod activity;
mod aggregation;
mod expr;
mod form;
mod host;
mod ledger;
mod listener;
mod mocking;
mod notice;
mod parameter;
mod reading;
mod registry_event;
mod table;
mod task;
mod timer;
mod variable_scope;
mod vendor;
mod wait;

pub use activity::*;
pub use aggregation::*;
pub use expr::*;
pub use form::*;
pub use host::*;
pub use ledger::*;
pub use listener::*;
pub use mocking::*;
pub use notice::*;
pub use parameter::*;
pub use reading::*;
pub use registry_event::*;
pub use runthrough_core::Digest;
pub use table::*;
pub use task::*;
pub use timer::*;
pub use variable_scope::*;
pub use vendor::*;
pub use wait::*;

pub use runthrough_java::{Context, Thrown, to_text};

/// The result of a piece of a transaction. An error rolls the whole of it back.
pub type Step<T = ()> = Result<T, Thrown>;

/// What the real engine answers with an exception.
pub fn exception<T>(message: impl Into<String>) -> Step<T> {
    Err(Thrown::Exception(message.into()))
}
