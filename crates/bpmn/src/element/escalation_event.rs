//! Escalations, which travel as errors do but need not interrupt or be caught.

use crate::run::{Run, Stage};
use crate::state::TokenId;
use runthrough_core::{Name, Vars};
use runthrough_runtime::{Raised, RaisedKind, Step};

impl Run<'_> {
    /// Says whether the event that catches it, if any, interrupts.
    pub(super) fn escalate(&mut self, token: TokenId, code: Option<Name>) -> Step<Option<bool>> {
        self.propagate(token, &Raised { kind: RaisedKind::Escalation, code, message: None }, false, &Vars::new())
    }

    pub(super) fn throw_escalation(&mut self, token: TokenId, code: Option<Name>) -> Step {
        match self.escalate(token, code)? {
            Some(true) => Ok(()),
            // The catching event goes first, so that its scope is still there.
            Some(false) if !self.process.rules.depth_first => {
                self.later(token, Stage::Leave);
                Ok(())
            }
            _ => self.leave(token),
        }
    }
}
