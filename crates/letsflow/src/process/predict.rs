//! The golden path: the states that a process goes through if everyone takes the first way open.

use super::{Attempt, Process};
use crate::Raised;
use crate::js::{Js, json};
use crate::model::Trigger;
use runthrough_core::{Name, Time, Value, Vars};
use rustc_hash::FxHashSet;

/// LetsFlow gives up beyond this.
const MOST_STATES: usize = 100;

impl Process<'_> {
    /// The states after the current one, until the process ends, is stuck or repeats itself.
    pub fn predict(&self, now: Time) -> Raised<Vec<usize>> {
        let mut process = self.clone();
        *process.data.at_mut("is_prediction") = true.into();
        let mut seen = FxHashSet::default();
        let mut states = Vec::new();
        while seen.insert((process.state, json::canonical(&process.essence()))) {
            states.push(process.state);
            process.guess(now)?;
            if states.len() > MOST_STATES {
                return Err(format!("the prediction does not settle within {MOST_STATES} states"));
            }
        }
        if process.is_running() && states.last() != Some(&process.state) {
            states.push(process.state);
        }
        Ok(states.split_off(1))
    }

    /// All that a process holds apart from its state and its past.
    pub fn essence(&self) -> Value {
        Value::list(["title", "tags", "actors", "vars", "result"].map(|key| self.data.at(key).clone()))
    }

    fn guess(&mut self, now: Time) -> Raised<()> {
        let present: Vec<Name> = self.data.at("actors").members().into_iter().map(|(key, _)| key.clone()).collect();
        let mut has_actions = false;
        for transition in &self.current().transitions {
            let Trigger::Action(action) = &transition.trigger else { continue };
            has_actions = true;
            for party in if transition.by.iter().any(|party| party == "*") { &present } else { &transition.by } {
                let mut trial = self.clone();
                let attempt = Attempt { action, party, user: &Vars::new(), response: None };
                if trial.perform(&attempt, now, &mut Vec::new())?.is_empty() {
                    *self = trial;
                    return Ok(());
                }
            }
        }
        if has_actions { Ok(()) } else { self.time_out(u64::MAX, now, &mut Vec::new()) }
    }
}
