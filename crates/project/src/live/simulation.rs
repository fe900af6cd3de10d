//! A live engine as the platform of a simulation.

use super::{Engines, demands};
use runthrough_live::{Demands, Rehearsal};
use runthrough_scenario::Script;

impl Engines {
    /// The platform of the one set that was prepared, and its URL; or why it cannot run this.
    pub fn for_simulation(&self, script: &Script) -> Result<(Rehearsal<'_>, &str), String> {
        let live = self.lives.iter().flatten().flatten().next().expect("a prepared set on a live engine");
        // Validations that are thought of later may ask who could work a task.
        let demands =
            Demands { waits: true, is_crowded: true, ignores_candidates: false, ..demands::of(script, false) };
        match live.obstacle(&script.mocks, &[], &demands) {
            Some(reason) => Err(reason),
            None => Ok((live.rehearsal(demands), live.server().url())),
        }
    }
}
