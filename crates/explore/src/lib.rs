//! Finds scenarios that nobody wrote, by driving an engine.
//!
//! The models' text gives [`Clues`] to the data that they read. A *guess* picks some of that data and some mocks;
//! a [`Walk`] is what the engine does with a guess; the search mends the guess wherever the walk gets stuck.

mod clues;
mod guess;
mod search;
mod walk;
mod write;

pub use clues::Clues;
pub use search::first_walk;
pub use walk::{Ending, Move, Obstacle, Walk};
pub use write::{scalar, suite_body};
