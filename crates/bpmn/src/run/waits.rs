//! Opening, closing and answering a token's waits.

use super::Run;
use crate::model::Element;
use crate::state::{Phase, Role, TokenId};
use runthrough_core::{Answer, Vars};
use runthrough_runtime::{ATTEMPTS, Job, Step, Thrown, WaitKind, attempts, cannot};
use std::sync::Arc;

impl Run<'_> {
    #[inline]
    pub(crate) fn open_wait(&mut self, token: TokenId, node: u32, kind: WaitKind) -> u32 {
        let serial = self.ledger.open(token, node, kind);
        self.token_mut(token).waits.0.push(serial);
        serial
    }

    /// Lets the token wait at its own node, as `waiting_at` lists it.
    pub(crate) fn wait_here(&mut self, token: TokenId, kind: WaitKind) -> u32 {
        self.token_mut(token).phase = Phase::Waiting;
        self.open_wait(token, self.token(token).node, kind)
    }

    pub(crate) fn open_job(&mut self, token: TokenId, job: Job) -> u32 {
        self.open_wait(token, self.token(token).node, WaitKind::Job { due: self.host.ambient.now, job })
    }

    pub(crate) fn close_wait(&mut self, token: TokenId, serial: u32) {
        self.ledger.waits.close(serial);
        self.token_mut(token).waits.0.retain(|open| *open != serial);
    }

    #[inline(always)]
    pub(crate) fn close_waits(&mut self, token: TokenId) {
        if !self.token(token).waits.is_empty() {
            let waits = &mut self.state.tokens[token].waits;
            waits.iter().for_each(|serial| self.ledger.waits.close(*serial));
            waits.0.clear();
        }
    }

    /// Closes those of the token's waits whose node fits.
    pub(crate) fn close_waits_at(&mut self, token: TokenId, fits: impl Fn(u32) -> bool) {
        for serial in self.token(token).waits.clone().0 {
            if self.ledger.waits.get(serial).is_some_and(|wait| fits(wait.node)) {
                self.close_wait(token, serial);
            }
        }
    }

    /// Turns a wait into an incident.
    pub fn give_up(&mut self, serial: u32, reason: String) {
        self.host.give_up(self.ledger, serial, reason);
    }

    /// How often the job or timer with this serial runs before it becomes an incident.
    pub fn attempts(&mut self, serial: u32) -> Step<u32> {
        let Some(wait) = self.ledger.waits.get(serial) else { return Ok(1) };
        let (token, node) = (wait.owner, self.process.node(wait.node));
        let stands_for_worker =
            !matches!(node.element, Element::Service(_)) || self.token(token).phase == Phase::Waiting;
        if matches!(wait.kind, WaitKind::Job { job: Job::Ask | Job::Reply(_), .. }) && stands_for_worker {
            return Ok(1);
        }
        let cycle = match &node.repetition {
            Some(repetition) if self.token(token).role == Role::Item => repetition.retry_cycle.as_ref(),
            _ => None,
        };
        let Some(cycle) = cycle.or(node.retry_cycle.as_ref()) else { return Ok(ATTEMPTS) };
        match cycle.text(&mut self.seen(token)) {
            Err(fault @ Thrown::Fault(_)) => Err(fault),
            text => Ok(text.ok().flatten().and_then(|text| attempts(&text)).unwrap_or(ATTEMPTS)),
        }
    }

    pub(super) fn answer(&mut self, serial: u32, answer: &Answer, data: Vars, as_form: bool) -> Step {
        let wait = self.ledger.waits.get(serial).expect("an open wait");
        let (token, node) = (wait.owner, wait.node);
        match (&wait.kind, answer) {
            (WaitKind::Task(_), _) => self.answer_task(token, serial, answer, data, as_form),
            (WaitKind::Worker(_), _) => self.answer_worker(token, serial, answer, data),
            (WaitKind::Receive, _) => self.answer_receipt(token, serial, answer, data),
            (WaitKind::Job { job, .. }, Answer::Complete) => {
                let job = job.clone();
                self.close_wait(token, serial);
                self.run_job(token, job)
            }
            (WaitKind::Activation, Answer::Complete) => self.activate(token, node, &data),
            (_, Answer::Complete) => self.trigger(serial, data),
            _ => Err(self.cannot(token, answer)),
        }
    }

    fn run_job(&mut self, token: TokenId, job: Job) -> Step {
        match job {
            Job::Enter => self.enter_after_job(token),
            Job::Leave => self.finish_now(token),
            Job::Take(flow) => self.take(token, flow),
            Job::End => self.end(token),
            Job::Ask => self.ask_mock(token),
            Job::Reply(turn) => self.reply(token, turn),
            Job::Answer(answer) => self.carry_out(token, &answer.0, answer.1.clone()),
            Job::Trigger(serial, data) if self.ledger.waits.get(serial).is_some() => {
                self.trigger(serial, (*data).clone())
            }
            Job::Trigger(..) => Ok(()),
        }
    }

    /// An asynchronous signal has been thrown.
    pub(super) fn post(&mut self, serial: u32, data: Arc<Vars>) -> Step {
        if let Some(wait) = self.ledger.waits.get(serial) {
            let job = WaitKind::Job { due: self.host.ambient.now, job: Job::Trigger(serial, data) };
            self.open_wait(wait.owner, wait.node, job);
        }
        Ok(())
    }

    pub(crate) fn cannot(&self, token: TokenId, answer: &Answer) -> Thrown {
        cannot(&self.node_of(token).id, answer, self.process.dialect)
    }
}
