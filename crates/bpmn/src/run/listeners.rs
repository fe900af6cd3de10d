//! Execution listeners.

use super::Run;
use crate::model::Flow;
use crate::state::{ROOT, TokenId};
use runthrough_runtime::{Listener, Step};

impl Run<'_> {
    /// Runs the node's listeners for an event; false if one threw an error, which has moved the token.
    #[inline]
    pub(super) fn notify(&mut self, token: TokenId, event: &'static str) -> Step<bool> {
        let listeners = &self.node_of(token).listeners;
        if listeners.is_empty() {
            return Ok(true);
        }
        let notified = self.run_listeners(token, listeners, event);
        self.guard_listener(token, notified)
    }

    /// Nothing catches an error here.
    pub(super) fn notify_process(&mut self, event: &'static str) -> Step {
        self.run_listeners(ROOT, &self.node_of(ROOT).listeners, event)
    }

    /// Only Flowable lets a flow's listener throw an error, and knows more events than `take`.
    pub(super) fn notify_flow(&mut self, token: TokenId, flow: &Flow) -> Step<bool> {
        self.token_mut(token).node = flow.source;
        let notified = ["start", "take", "end"].into_iter().try_for_each(|event| {
            flow.listeners.iter().filter(|listener| listener.event == event).try_for_each(|listener| {
                let vars = listener.notify(&mut self.seen(token).during(event).along(flow))?;
                self.set_variables(token, &vars);
                Ok(())
            })
        });
        if self.process.rules.listener_errors_skip_own_boundary {
            self.guard_listener(token, notified)
        } else {
            notified.map(|()| true)
        }
    }

    pub(crate) fn run_listeners(&mut self, token: TokenId, listeners: &[Listener], event: &'static str) -> Step {
        for listener in listeners.iter().filter(|listener| listener.event == event) {
            let vars = listener.notify(&mut self.seen(token).during(event))?;
            self.set_variables(token, &vars);
        }
        Ok(())
    }
}
