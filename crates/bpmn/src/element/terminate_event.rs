//! The terminate end event.

use crate::model::Reach;
use crate::run::Run;
use crate::state::{ROOT, Role, TokenId};
use runthrough_runtime::{Notice, Step};

impl Run<'_> {
    pub(super) fn terminate(&mut self, token: TokenId, reach: Reach) -> Step {
        let (end, scope) = (self.token(token).node, self.token(token).parent);
        // Camunda 7 has emptied the scope on the token's arrival.
        if self.process.rules.depth_first {
            return self.leave(token);
        }
        self.token_mut(ROOT).number = Some(end);
        let body = self.state.lineage(token).find(|(_, token)| token.role == Role::Body).map(|(body, _)| body);
        match (reach, body) {
            (Reach::All, _) => self.terminate_all(),
            (Reach::Loop, Some(body)) => {
                self.cancel_children(body)?;
                self.leave(body)
            }
            _ => {
                self.interrupt_scope(scope, None)?;
                if scope == ROOT { self.end_instance() } else { self.leave(scope) }
            }
        }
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
