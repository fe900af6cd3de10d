//! CMMN cases: reading them, refusing what their engine would refuse, and executing them.
//!
//! `read` compiles a file into the tables of `model`. The two engines move plan items through their
//! life cycle in ways that have nothing in common, so `flowable` and `camunda` each have their own.
//! `run` is what both stand on, and `element` holds what each kind of item does once it is active.
//! Where the engines differ outside the life cycle, `rules` names how.

mod camunda;
mod check;
mod element;
mod explain;
mod flowable;
mod inspect;
mod life_cycle;
mod model;
mod outline;
mod read;
mod rules;
mod run;
mod state;

pub use model::Case;
pub use read::{is_cmmn, read};
pub use run::{Op, Run};
pub use state::State;
