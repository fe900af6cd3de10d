//! Tasks that a mock stands for.

use super::Run;
use crate::model::Element;
use crate::state::Id;
use runthrough_core::{Answer, Vars};
use runthrough_runtime::{Job, Step, Thrown, TurnId, Wait, WaitKind, answer_of, exception};

impl Run<'_> {
    /// Lets the item's mock do its work, if it has one. The mock also sees `given`.
    pub(crate) fn stand_in(&mut self, id: Id, given: &Vars) -> Step<bool> {
        let binding = &self.item_of(id).binding;
        let seen = || self.state.shown(id).iter().chain(given.iter()).map(|(n, v)| (n.clone(), v.clone())).collect();
        let Some(turn) = self.host.ask(binding, seen)? else { return Ok(false) };
        self.fleeting().has_loaded_variables = true;
        match self.host.delay(turn)? {
            Some(job) => self.open_wait(id, job),
            None => self.reply(id, turn)?,
        }
        Ok(true)
    }

    /// A person or a worker answers in a transaction of their own, and so does their mock.
    pub(crate) fn wait_for_answer(&mut self, id: Id, kind: WaitKind) {
        self.open_wait(id, kind);
        if self.host.mock_of(&self.item_of(id).binding).is_some() {
            self.open_job(id, Job::Ask);
        }
    }

    pub(super) fn reply(&mut self, id: Id, turn: TurnId) -> Step {
        let mut waits = self.at(id).waits.iter().copied();
        let offered = waits.find(|serial| self.ledger.waits.get(*serial).is_some_and(Wait::takes_answers));
        match (answer_of(&self.host.turn(turn).reply, &mut self.seen(id))?, offered) {
            (Some((answer, data)), Some(serial)) => return self.answer(serial, &answer, data),
            (Some((answer, data)), None) => return self.carry_out(id, &answer, data),
            (None, Some(_)) => {}
            (None, None) => self.open_wait(id, WaitKind::Receive),
        }
        Ok(())
    }

    /// Does what an answer says, from a user, from a worker or in the place of the item's own code.
    pub(crate) fn carry_out(&mut self, id: Id, answer: &Answer, data: Vars) -> Step {
        match (answer, &self.item_of(id).element) {
            (Answer::Complete, Element::Call(call)) => self.take_mocked_callee(id, call, data)?,
            (Answer::Complete, _) => self.accept(id, &data),
            // Neither engine lets a case catch one.
            (Answer::Throw { code, reason }, _) => {
                return Err(Thrown::BpmnError { code: code.clone(), message: reason.clone() });
            }
            (Answer::Fail { reason }, _) => return exception(reason.as_str()),
            (Answer::Claim | Answer::Escalate { .. }, _) => return Err(self.cannot(id, answer)),
        }
        if self.item_of(id).stage().is_some() {
            self.finish(id);
        } else {
            self.done(id);
        }
        Ok(())
    }
}
