//! A process on the virtual clock, and what it offers.

use crate::Raised;
use crate::js::{Js, json};
use crate::model::{Memory, Trigger, selects};
use crate::process::{Attempt, Process};
use crate::schema;
use runthrough_core::{Action, InstanceId, ModelId, Name, NodeId, Offer, OfferKind, Time, Value, Vars, WaitId};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone)]
pub struct Instance<'a> {
    pub id: InstanceId,
    pub model: ModelId,
    pub business_key: Option<Name>,
    pub process: Process<'a>,
    /// Counts the states entered.
    pub visit: u32,
    /// The timeouts that have come due since the state was entered, by their periods.
    pub spent: Vec<u64>,
    /// When the next timeout falls due, and its period.
    pub timer: Option<(Time, u64)>,
    /// The serials that the present offers may have. Each change moves on to fresh ones.
    pub serials: std::ops::Range<u32>,
}

impl Instance<'_> {
    pub fn node(&self, state: usize) -> NodeId {
        NodeId { model: self.model, index: state as u32 }
    }

    /// Brings the timer and the serials up to date with the process.
    pub fn refresh(&mut self) {
        let process = &self.process;
        let transitions = &process.current().transitions;
        // A condition that raises counts as open, so that firing the timer shows the error.
        let open =
            |index: usize| !transitions[index].condition.evaluate(&process.data).is_ok_and(|held| !held.truthy());
        let next =
            process.timeouts().into_iter().find(|(seconds, index)| !self.spent.contains(seconds) && open(*index));
        let due = |seconds: u64| Time(process.since().0.saturating_add_unsigned(seconds.saturating_mul(1000)));
        self.timer = next.map(|(seconds, _)| (due(seconds), seconds));
        let parties = process.data.at("actors").as_map().map_or(0, Vars::len) + process.model.services.len();
        let count = 1 + transitions.len() * parties;
        self.serials = self.serials.end..self.serials.end.wrapping_add(count as u32);
    }

    /// The timer, then each action with each party that may begin it.
    pub fn offers(&self) -> Raised<Vec<Offer>> {
        let process = &self.process;
        let state = process.current();
        let mut kinds: Vec<OfferKind> = self.timer.iter().map(|(due, _)| OfferKind::Timer { due: *due }).collect();
        let actors = process.data.at("actors").members().into_iter().map(|(key, _)| key);
        let parties: Vec<&Name> = actors.chain(&process.model.services).collect();
        let mut tried = rustc_hash::FxHashSet::default();
        for transition in &state.transitions {
            let Trigger::Action(name) = &transition.trigger else { continue };
            let response = self.sample(name);
            for party in parties.iter().filter(|party| selects(&transition.by, party) && tried.insert((name, **party)))
            {
                if process.is_open(&Attempt { action: name, party, user: &Vars::new(), response: response.as_ref() })? {
                    let action = Action { name: name.clone(), actor: (*party).clone(), response: response.clone() };
                    kinds.push(OfferKind::Action(Arc::new(action)));
                }
            }
        }
        let offer = |(index, kind): (usize, OfferKind)| Offer {
            id: WaitId { instance: self.id, serial: self.serials.start.wrapping_add(index as u32) },
            node: self.node(process.state),
            scope: self.id.scope(),
            kind,
        };
        Ok(kinds.into_iter().enumerate().map(offer).collect())
    }

    fn sample(&self, action: &str) -> Option<Value> {
        let model = self.process.model;
        let written = &model.action(&self.process.current().key, action)?.response_schema;
        let schema = crate::data::Data::new(written).evaluate(&self.process.data).ok()?;
        (!schema.members().is_empty()).then(|| schema::sample(&schema, &model.library).ok())?
    }

    /// Feeds in all that the future depends on. The past counts only as far as the model can read it.
    pub fn fingerprint(&self, now: Time, hasher: &mut impl Hasher) {
        let process = &self.process;
        // Beyond the longest timeout, waiting longer changes nothing.
        let waited = process
            .timeouts()
            .last()
            .map(|(longest, _)| longest.saturating_mul(1000).min(now.0.abs_diff(process.since().0)));
        (self.model, process.state, waited, &self.spent, json::canonical(&process.essence())).hash(hasher);
        for entries in ["previous", "events"].map(|key| process.data.at(key).items()) {
            let from = match process.model.memory {
                Memory::Nothing => entries.len(),
                Memory::Last => entries.len().saturating_sub(1),
                Memory::All => 0,
            };
            let telling =
                |(key, _): &(&Name, &Value)| !matches!(key.as_str(), "id" | "timestamp" | "hash" | "previous");
            for entry in &entries[from..] {
                entry.members().into_iter().filter(telling).collect::<Vec<_>>().hash(hasher);
            }
        }
    }
}
