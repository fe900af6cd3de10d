//! Simulations. The stages stay apart, with the store between each two: a stream of actions is
//! generated, then run and recorded, and the record is validated, summed up, replayed or exported.

mod calendar;
pub mod export;
pub mod learn;
mod model;
mod notation;
mod read;
mod replay;
mod resolve;
mod run;
mod stream;
mod summary;
mod validate;

pub use model::{Simulation, Validation};
pub use notation::spell_duration;
pub use read::{kept_validations, read_validations};
pub use replay::{Replay, Setting};
pub use run::{Live, Plan, simulate};
pub use stream::Stream;
pub use summary::*;
pub use validate::{resolve_validations, validate};

/// What a long job is doing, and which fraction of that is done.
pub type Progress<'p> = &'p mut dyn FnMut(&'static str, f64);
