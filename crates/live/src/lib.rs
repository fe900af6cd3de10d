//! Camunda 7, Operaton and Flowable over REST, as engines like any other.
//!
//! A [`Server`] is connected once. A [`Live`] ties a set of models to it, and each scenario gets a
//! session: `plan` decides how its mocks and pauses can be had, `copy` writes them into the models,
//! and `session` drives the instances through a `driver` and turns their history into the trace.
//! A [`Twin`] runs any two platforms side by side.

mod copy;
mod demands;
mod driver;
mod evaluate;
mod facts;
mod fetch;
mod http;
mod log;
mod obstacles;
mod past;
mod plan;
mod platform;
mod removal;
mod serialized;
mod server;
mod session;
mod settings;
mod twin;

pub use demands::Demands;
pub use driver::Deployment;
pub use fetch::{Fetched, worker_model};
pub use log::LogLevel;
pub use past::PastVisit;
pub use platform::{Live, Notes, Rehearsal};
pub use removal::clean_up_on_interrupt;
pub use server::Server;
pub use settings::Settings;
pub use twin::Twin;
