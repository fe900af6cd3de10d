//! Questions about an instance that change nothing.

use crate::model::{Gateway, Process};
use crate::state::{Phase, ROOT, Rare, State, TokenId};
use runthrough_core::{NodeId, Time};
use runthrough_runtime::{Digest, Ledger};

impl State {
    /// One entry for each token that `waiting_at` lists.
    pub fn waiting(&self, process: &Process) -> impl Iterator<Item = NodeId> {
        let waiting = self.tokens.iter().filter(|(_, token)| token.phase == Phase::Waiting);
        // An event behind an event-based gateway is listed as the gateway, however the token came.
        let gateway = |node| {
            let mut sources = process.node(node).incoming.iter().map(|flow| process.flow(*flow).source);
            sources.find(|source| process.node(*source).is_gateway(Gateway::EventBased))
        };
        waiting.map(move |(_, token)| process.node_id(gateway(token.node).unwrap_or(token.node)))
    }

    /// Equal for instances that behave alike. `callee` gives the fingerprint of a called instance.
    pub fn fingerprint(
        &self,
        ledger: &Ledger,
        now: Time,
        callee: &dyn Fn(runthrough_core::InstanceId) -> u128,
        matters: &dyn Fn(&str) -> bool,
    ) -> u128 {
        self.token_fingerprint(ROOT, ledger, now, callee, matters)
    }

    fn token_fingerprint(
        &self,
        id: TokenId,
        ledger: &Ledger,
        now: Time,
        callee: &dyn Fn(runthrough_core::InstanceId) -> u128,
        matters: &dyn Fn(&str) -> bool,
    ) -> u128 {
        let token = &self.tokens[id];
        let children = Digest::unordered(
            self.children(id).map(|child| self.token_fingerprint(child, ledger, now, callee, matters)),
        );
        let waits = token.waits.iter().filter_map(|serial| ledger.waits.get(*serial));
        let waits = Digest::unordered(waits.map(|wait| wait.fingerprint(now)));
        let is_in_use = |rare: &&Rare| id != ROOT || !rare.finished.is_empty();
        let rare = token.rare.as_deref().filter(is_in_use).map(|rare| {
            Digest::of((&rare.finished, rare.callee.map(callee), &rare.task_vars, rare.total, &rare.gathered))
        });
        // The last end event is history until the instance has ended, and then part of its status.
        let number = token.number.filter(|_| id != ROOT);
        let vars = [&token.own, &token.carried].map(|vars| {
            Digest::unordered(vars.iter().flat_map(|vars| vars.iter()).filter(|it| matters(it.0)).map(Digest::of))
        });
        Digest::of((token.node, token.phase, token.role, number, vars, children, waits, rare))
    }
}
