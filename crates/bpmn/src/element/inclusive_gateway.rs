//! The inclusive gateway's join: it waits for every token that could still reach it.

use crate::model::{Element, Gateway, Throw};
use crate::run::Run;
use crate::state::{Phase, TokenId};
use runthrough_runtime::Step;
use rustc_hash::FxHashSet;

impl Run<'_> {
    pub(crate) fn join_inclusive(&mut self, token: TokenId) -> Step {
        if self.may_pass(token) {
            let partners = self.partners(token);
            self.merge(token, &partners)
        } else {
            self.park(token)
        }
    }

    pub(crate) fn revisit_inclusive_joins(&mut self) -> Step {
        // Only a sibling that moves or ends can release a token, and one that ends touches its neighbours.
        let touched = self.state.tokens.touched().map(|token| token.parent);
        let scopes: FxHashSet<_> = touched.filter(|scope| self.state.has_scope(*scope)).collect();
        let parked = scopes.into_iter().flat_map(|scope| self.parked(scope));
        let mut parked: Vec<_> = parked.filter(|id| self.node_of(*id).is_gateway(Gateway::Inclusive)).collect();
        parked.sort_unstable();
        for token in parked {
            if self.state.tokens.get(token).is_some_and(|it| it.phase == Phase::Joining) && self.may_pass(token) {
                let partners = self.partners(token);
                self.merge(token, &partners)?;
            }
        }
        Ok(())
    }

    fn may_pass(&self, token: TokenId) -> bool {
        let (gateway, scope) = (self.token(token).node, self.token(token).parent);
        if self.process.rules.inclusive_join_counts
            && self.partners(token).len() + 1 >= self.node_of(token).incoming.len()
        {
            return true;
        }
        let is_parked_here = |id: TokenId| self.token(id).node == gateway && self.token(id).phase == Phase::Joining;
        let others = self.state.children(scope).filter(|sibling| *sibling != token && !is_parked_here(*sibling));
        let mut seen = FxHashSet::default();
        let mut pending: Vec<u32> = others.map(|sibling| self.token(sibling).node).collect();
        while let Some(index) = pending.pop() {
            if index == gateway {
                return false;
            }
            if seen.insert(index) {
                let node = self.process.node(index);
                pending.extend(node.outgoing.iter().map(|flow| self.process.flow(*flow).target));
                if let Element::Throw { result: Throw::Link(target), .. } = node.element {
                    pending.extend(target);
                }
                // Only Camunda 8 reckons with boundary events that have not fired.
                if !self.process.rules.joins_by_count {
                    pending.extend(&node.boundaries);
                }
                // The others look past the end of a sub-process, and so find the way back in a loop.
                let leaves_scope = node.outgoing.is_empty() && node.parent != self.process.root();
                if leaves_scope && self.process.rules.joins_by_count {
                    pending.push(node.parent);
                }
            }
        }
        true
    }
}
