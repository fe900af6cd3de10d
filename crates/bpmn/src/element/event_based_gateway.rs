//! The event-based gateway: the first of its events to happen takes the token.

use crate::run::{Run, Stage};
use crate::state::{Phase, TokenId};
use runthrough_core::{Exit, FlowId, What};
use runthrough_runtime::Step;

impl Run<'_> {
    pub(crate) fn race(&mut self, token: TokenId) -> Step {
        self.token_mut(token).phase = Phase::Waiting;
        for flow in &self.node_of(token).outgoing {
            self.subscribe(token, self.process.flow(*flow).target)?;
        }
        self.evaluate_on_entry(token);
        Ok(())
    }

    /// Moves the token to the event, which does not wait again.
    pub(super) fn win_race(&mut self, token: TokenId, event: u32) -> Step<TokenId> {
        let gateway = self.node_of(token);
        self.close_waits(token);
        self.token_mut(token).phase = Phase::Ending;
        self.run_listeners(token, &gateway.listeners, "end")?;
        self.vacate(token, Exit::Completed);
        let flow = gateway.outgoing.iter().copied().find(|flow| self.process.flow(*flow).target == event);
        let index = flow.expect("the flow by which the gateway subscribed");
        self.host.emit(What::Took(FlowId { model: self.process.id, index }));
        let winner = self.token_mut(token);
        (winner.node, winner.number) = (event, Some(index));
        self.later(token, Stage::Arrive);
        Ok(token)
    }

    /// Whether the token has come to its catch event by winning such a race.
    pub(super) fn has_won_race(&self, token: TokenId) -> bool {
        let source = self.token(token).number.map(|flow| self.process.node(self.process.flow(flow).source));
        source.is_some_and(|source| source.is_gateway(crate::model::Gateway::EventBased))
    }
}
