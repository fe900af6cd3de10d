//! The parallel gateway's join, and what both kinds of join share.

use crate::run::Run;
use crate::state::{Phase, TokenId};
use runthrough_core::Exit;
use runthrough_runtime::Step;
use rustc_hash::FxHashSet;

impl Run<'_> {
    pub(crate) fn join_parallel(&mut self, token: TokenId) -> Step {
        let needed = self.node_of(token).incoming.len();
        if needed <= 1 {
            return self.leave(token);
        }
        // Counting spares a wide join a look at all its branches for each of them.
        let (parent, node) = (self.token(token).parent, self.token(token).node);
        let latest = self.parked(parent).map(|it| self.token(it)).find(|sibling| sibling.node == node);
        let ahead = latest.map_or(0, |latest| latest.ahead.saturating_add(1));
        self.token_mut(token).ahead = ahead;
        if ahead < u16::MAX && usize::from(ahead) + 1 < needed {
            return self.park(token);
        }
        let partners = self.partners(token);
        if partners.len() + 1 >= needed { self.merge(token, &partners) } else { self.park(token) }
    }

    /// The siblings that wait at the same join and would go through it with this token.
    pub(super) fn partners(&self, token: TokenId) -> smallvec::SmallVec<[TokenId; 4]> {
        let joining = self.token(token);
        let parked = self.parked(joining.parent);
        let here = parked.filter(|sibling| *sibling != token && self.token(*sibling).node == joining.node);
        if self.process.rules.joins_by_count {
            return here.collect();
        }
        let mut flows = FxHashSet::from_iter([joining.number]);
        here.filter(|sibling| flows.insert(self.token(*sibling).number)).collect()
    }

    #[inline]
    pub(super) fn parked(&self, scope: TokenId) -> impl Iterator<Item = TokenId> {
        self.state.children(scope).take_while(|it| self.token(*it).phase == Phase::Joining)
    }

    /// Parked tokens stand first among their siblings, so that finding them takes no search.
    pub(super) fn park(&mut self, token: TokenId) -> Step {
        self.token_mut(token).phase = Phase::Joining;
        self.state.hoist(token);
        Ok(())
    }

    pub(super) fn merge(&mut self, token: TokenId, partners: &[TokenId]) -> Step {
        for partner in partners.iter().copied() {
            // Camunda 7 ends each joined branch as it would at a node without outgoing flows.
            if self.process.rules.cancelling_ends && !self.node_of(partner).listeners.is_empty() {
                self.token_mut(partner).phase = Phase::Ending;
                self.run_listeners(partner, &self.node_of(partner).listeners, "end")?;
            }
            self.vacate(partner, Exit::Completed);
            self.state.remove(partner);
        }
        if self.token(token).phase == Phase::Joining {
            self.state.sink(token);
        }
        if !partners.is_empty() && self.process.rules.depth_first {
            self.token_mut(token).carried = None;
        }
        self.leave(token)
    }
}
