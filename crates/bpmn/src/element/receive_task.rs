//! Receive tasks, and any activity that waits for a step because its mock or model says so.

use crate::model::Trigger;
use crate::run::Run;
use crate::state::TokenId;
use runthrough_core::{Answer, Vars};
use runthrough_runtime::{Step, WaitKind};

impl Run<'_> {
    pub(crate) fn await_receipt(&mut self, token: TokenId, trigger: Option<&Trigger>) -> Step {
        self.await_trigger(token, trigger)?;
        self.offer_to_mock(token)
    }

    pub(crate) fn await_trigger(&mut self, token: TokenId, trigger: Option<&Trigger>) -> Step {
        self.wait_here(token, WaitKind::Receive);
        if trigger.is_some() { self.subscribe(token, self.token(token).node) } else { Ok(()) }
    }

    pub(crate) fn answer_receipt(&mut self, token: TokenId, serial: u32, answer: &Answer, data: Vars) -> Step {
        let node = self.token(token).node;
        match answer {
            Answer::Fail { reason } => {
                self.give_up(serial, reason.to_string());
                Ok(())
            }
            Answer::Complete if self.token(token).phase != crate::state::Phase::Waiting => {
                self.set_variables(token, &data);
                self.complete_ad_hoc(token)
            }
            _ => {
                self.close_waits_at(token, |waiting| waiting == node);
                self.carry_out(token, answer, data)
            }
        }
    }
}
