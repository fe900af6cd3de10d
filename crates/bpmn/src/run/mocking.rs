//! Activities that a mock stands for.

use super::Run;
use crate::model::{Element, Work};
use crate::state::{Phase, TokenId};
use runthrough_core::{Answer, Vars, format_name};
use runthrough_runtime::{Binding, Job, Step, Thrown, TurnId, Wait, answer_of};
use std::borrow::Cow;

impl<'r> Run<'r> {
    /// The node's keys, and those of the topic, callee or decision that it computes.
    #[inline]
    fn binding(&mut self, token: TokenId) -> Step<Cow<'r, Binding>> {
        let node = self.node_of(token);
        let computed = node.bound_to().filter(|(_, key)| key.literal().is_none());
        let Some((kind, key)) = computed.filter(|_| !self.host.setup.mocks.tasks.is_empty()) else {
            return Ok(Cow::Borrowed(&node.binding));
        };
        let mut binding = node.binding.clone();
        match key.text(&mut self.seen(token)) {
            Ok(key) => binding.keys.extend(key.into_iter().flat_map(|key| [format_name!("{kind}:{key}"), key])),
            // A mock by the node's id stands for whatever would have computed the key, too.
            Err(_) if self.host.mock_of(&binding).is_some() => {}
            Err(thrown) => return Err(thrown),
        }
        Ok(Cow::Owned(binding))
    }

    /// Lets the node's mock do its work, if it has one. The mock also sees `given`.
    pub(crate) fn stand_in(&mut self, token: TokenId, given: &Vars) -> Step<bool> {
        let Some(turn) = self.consult(token, given)? else { return Ok(false) };
        if !self.postpones(token, turn)? {
            self.reply(token, turn)?;
        }
        Ok(true)
    }

    fn consult(&mut self, token: TokenId, given: &Vars) -> Step<Option<TurnId>> {
        let binding = self.binding(token)?;
        self.host.ask(&binding, || {
            let mut vars = self.state.shown(token);
            vars.merge(given);
            vars
        })
    }

    fn postpones(&mut self, token: TokenId, turn: TurnId) -> Step<bool> {
        let Some(job) = self.host.delay(turn)? else { return Ok(false) };
        self.wait_here(token, job);
        Ok(true)
    }

    /// A person or a worker answers in a transaction of their own, and so does their mock.
    pub(crate) fn offer_to_mock(&mut self, token: TokenId) -> Step {
        if self.host.setup.mocks.tasks.is_empty() {
            return Ok(());
        }
        let binding = self.binding(token)?;
        if self.host.mock_of(&binding).is_some() {
            self.open_job(token, Job::Ask);
        }
        Ok(())
    }

    pub(super) fn ask_mock(&mut self, token: TokenId) -> Step {
        self.stand_in(token, &Vars::new()).map(drop)
    }

    pub(super) fn reply(&mut self, token: TokenId, turn: TurnId) -> Step {
        let takes_answers = |serial: &u32| self.ledger.waits.get(*serial).is_some_and(Wait::takes_answers);
        let offered = self.token(token).waits.iter().copied().find(takes_answers);
        let Some((answer, data)) = answer_of(&self.host.turn(turn).reply, &mut self.seen(token))? else {
            if offered.is_none() {
                self.await_trigger(token, self.node_of(token).trigger())?;
            }
            return Ok(());
        };
        match (offered, &answer) {
            (Some(serial), _) => self.answer(serial, &answer, data, false),
            (None, Answer::Complete) => {
                self.take_result(token, data)?;
                self.work_done(token)
            }
            (None, _) => self.carry_out(token, &answer, data),
        }
    }

    /// Does what an answer says, from a worker or in the place of the node's own code.
    pub(crate) fn carry_out(&mut self, token: TokenId, answer: &Answer, data: Vars) -> Step {
        self.token_mut(token).phase = Phase::Active;
        match answer {
            Answer::Complete => {
                self.take_result(token, data)?;
                self.leave(token)
            }
            Answer::Throw { code, reason } => self.throw_with(token, code, reason.as_ref(), &data),
            Answer::Fail { reason } => self.guard(token, Err(Thrown::Exception(reason.to_string()))).map(drop),
            Answer::Claim | Answer::Escalate { .. } => Err(self.cannot(token, answer)),
        }
    }

    /// What a callee or a connector gives goes through the model's own output mappings.
    fn take_result(&mut self, token: TokenId, data: Vars) -> Step {
        let node = self.node_of(token);
        match (&node.element, node.service().map(|service| &service.work)) {
            (Element::Call(call), _) => self.take_mocked_callee(token, call, data),
            (_, Some(Work::Connector { inputs, outputs })) => self.take_response(token, inputs, outputs, data),
            _ => {
                self.accept(token, &data);
                Ok(())
            }
        }
    }
}
