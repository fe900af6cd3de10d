//! The studio: a local web app in which scenarios are written and run on the diagram.
//!
//! The server keeps no draft. The page holds a suite's text, and sends it along to have it edited, run or saved.

mod edit;
mod files;
mod lines;
mod requests;
mod running;
mod server;
mod survey;

pub use server::Studio;
