//! Choreographies of all three notations, through the engine interface.

mod bpmn;
mod cdm;
mod exploring;
mod properties;
mod realisability;
mod sessions;
mod support;
mod ws_cdl;
