//! BPMN processes: reading them, refusing what their engine would refuse, and executing them.
//!
//! `read` compiles a file into the tables of `model`. `run` moves tokens through any node, and
//! `element` holds what is particular to each kind. Where engines differ, `rules` names how.

mod check;
mod element;
mod inspect;
mod model;
mod outline;
mod read;
mod rules;
mod run;
mod state;

pub use model::{Process, Starter};
pub use read::{NAMESPACE, read};
pub use run::{Op, Run};
pub use state::State;
