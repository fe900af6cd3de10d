//! Removing tokens before their work is done.

use super::Run;
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::Exit;
use runthrough_runtime::{Notice, Step};

impl Run<'_> {
    /// Removes a token with all that is below it, and what they called.
    pub(crate) fn cancel(&mut self, token: TokenId) -> Step {
        self.cancel_children(token)?;
        if let Some(callee) = self.token(token).rare.as_ref().and_then(|rare| rare.callee) {
            self.plan.tell(callee, Notice::Cancel);
        }
        if self.token(token).role == Role::Body {
            self.drop_overviews(token)?;
        }
        self.delete_task(token)?;
        self.close_waits(token);
        let node = self.node_of(token);
        let has_entered = self.token(token).visit.is_some() && self.token(token).role != Role::Undoing;
        if has_entered && self.process.rules.cancelling_ends {
            // End listeners that have run, or failed, do not run again.
            if self.token(token).phase != Phase::Ending {
                self.run_listeners(token, &node.listeners, "end")?;
            }
            self.map_outputs(token)?;
        }
        // An end event has done its work when what it threw removes its token.
        self.vacate(token, if node.is_end() { Exit::Completed } else { Exit::Cancelled });
        self.state.remove(token);
        Ok(())
    }

    /// Only a cancelled token runs its end listeners without having begun to leave.
    pub(super) fn is_being_cancelled(&self, token: TokenId) -> bool {
        token != ROOT && self.token(token).phase != Phase::Ending
    }

    pub(crate) fn cancel_children(&mut self, scope: TokenId) -> Step {
        self.cancel_children_but(scope, None)
    }

    pub(crate) fn cancel_children_but(&mut self, scope: TokenId, spared: Option<TokenId>) -> Step {
        while let Some(child) = { self.state.children(scope).find(|child| Some(*child) != spared) } {
            self.cancel(child)?;
        }
        Ok(())
    }

    /// Empties a scope from inside, which goes on with what interrupted it.
    pub(crate) fn interrupt_scope(&mut self, scope: TokenId, spared: Option<TokenId>) -> Step {
        self.cancel_children_but(scope, spared)?;
        if self.process.rules.interruption_drops_boundaries {
            self.close_waits(scope);
        } else {
            self.unsubscribe_event_starts(scope);
        }
        Ok(())
    }
}
