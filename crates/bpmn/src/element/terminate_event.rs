//! The terminate end event.

use crate::model::Reach;
use crate::run::{Run, Stage};
use crate::state::{ROOT, Role, State, TokenId};
use runthrough_runtime::{Notice, Raised, RaisedKind, Step};

impl State {
    pub(crate) fn enclosing_loop(&self, token: TokenId) -> Option<TokenId> {
        self.lineage(token).find(|(_, token)| token.role == Role::Body).map(|(body, _)| body)
    }
}

impl Run<'_> {
    pub(super) fn terminate(&mut self, token: TokenId, reach: Reach) -> Step {
        // Camunda 7 has emptied the scope on the token's arrival.
        if self.process.rules.depth_first {
            return self.leave(token);
        }
        self.token_mut(ROOT).number = Some(self.token(token).node);
        let scope = self.token(token).parent;
        match reach {
            Reach::All => return self.terminate_all(),
            Reach::Loop if self.terminate_loop(token)? => return Ok(()),
            _ => {}
        }
        if self.process.rules.triggers_wait_their_turn && scope != ROOT && !self.is_last_item(scope) {
            self.later(token, Stage::Sweep);
            return Ok(());
        }
        self.sweep(token)
    }

    /// Ends the scope of this terminate end event's token.
    pub(crate) fn sweep(&mut self, token: TokenId) -> Step {
        let scope = self.token(token).parent;
        self.interrupt_scope(scope, None)?;
        self.complete_scope(scope)
    }

    /// Ends the nearest loop around this token, here or in a caller; false if there is none.
    pub(super) fn terminate_loop(&mut self, token: TokenId) -> Step<bool> {
        if let Some(body) = self.state.enclosing_loop(token) {
            self.cancel_children(body)?;
            return self.leave(body).map(|()| true);
        }
        let raised = Raised { kind: RaisedKind::LoopEnd, code: None, message: None };
        let Some(caller) = self.ledger.caller.filter(|it| self.host.surroundings.catches(*it, &raised).is_some())
        else {
            return Ok(false);
        };
        let callee = self.as_callee();
        self.plan.tell(caller.instance, Notice::Raised { owner: caller.owner, callee, raised });
        Ok(true)
    }

    /// Ends the outermost caller, and with it all that it called.
    pub(crate) fn terminate_all(&mut self) -> Step {
        match self.ledger.caller {
            Some(caller) => {
                self.plan.tell(caller.instance, Notice::TerminateAll);
                Ok(())
            }
            None => {
                self.cancel_children(ROOT)?;
                self.end_instance()
            }
        }
    }
}
