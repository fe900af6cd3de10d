//! The vocabulary that every other crate speaks: values, time, commands, events, the outline of a
//! model, and the [`Engine`] interface between whatever drives models and whatever runs them.

mod chance;
mod command;
mod decimal;
mod dialect;
mod digest;
mod engine;
mod event;
mod exchange;
mod fault;
mod given;
mod json;
pub mod limits;
mod matcher;
mod mock;
mod offer;
mod outline;
mod probe;
mod temporal;
mod time;
mod value;
mod vars;
mod view;

pub use chance::*;
pub use command::*;
pub use decimal::*;
pub use dialect::*;
pub use digest::*;
pub use engine::*;
pub use event::*;
pub use exchange::*;
pub use fault::*;
pub use given::*;
pub use matcher::*;
pub use mock::*;
pub use offer::*;
pub use outline::*;
pub use probe::*;
pub use temporal::*;
pub use time::*;
pub use value::*;
pub use vars::*;
pub use view::*;

/// Immutable text that is cheap to clone; up to 23 bytes need no allocation.
pub type Name = smol_str::SmolStr;
pub use smol_str::format_smolstr as format_name;
