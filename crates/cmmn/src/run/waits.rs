//! Opening, closing and answering a plan item instance's waits.

use super::Run;
use crate::model::Element;
use crate::state::Id;
use runthrough_core::{Answer, Status, Vars};
use runthrough_runtime::{ATTEMPTS, Job, Step, Thrown, WaitKind, cannot};
use std::sync::Arc;

/// Flowable keeps the job that is to start or end an item even if the item exits meanwhile.
pub(super) fn outlives_its_item(kind: &WaitKind) -> bool {
    matches!(kind, WaitKind::Job { job: Job::Enter | Job::Leave, .. })
}

impl Run<'_> {
    /// Flowable still moves items after the case's end, but none of them waits any more.
    pub(crate) fn open_wait(&mut self, id: Id, kind: WaitKind) {
        if self.ledger.status == Status::Running {
            let serial = self.ledger.open(id, self.at(id).item, kind);
            self.at_mut(id).waits.push(serial);
        }
    }

    pub(crate) fn open_job(&mut self, id: Id, job: Job) {
        self.open_wait(id, WaitKind::Job { due: self.host.ambient.now, job });
    }

    pub(crate) fn close_wait(&mut self, id: Id, serial: u32) {
        self.ledger.waits.close(serial);
        self.at_mut(id).waits.retain(|open| *open != serial);
    }

    pub(crate) fn close_waits(&mut self, id: Id, fits: impl Fn(&WaitKind) -> bool) {
        while let Some(serial) = self.find_wait(id, &fits) {
            self.close_wait(id, serial);
        }
    }

    pub(crate) fn find_wait(&self, id: Id, fits: impl Fn(&WaitKind) -> bool) -> Option<u32> {
        self.at(id).waits.iter().copied().find(|serial| self.ledger.waits.get(*serial).is_some_and(|it| fits(&it.kind)))
    }

    /// Turns a wait into an incident.
    pub fn give_up(&mut self, serial: u32, reason: String) {
        self.host.give_up(self.ledger, serial, reason);
    }

    /// How often the job or timer with this serial runs before it becomes an incident.
    pub fn attempts(&self, serial: u32) -> u32 {
        let Some(wait) = self.ledger.waits.get(serial) else { return 1 };
        let is_mock = matches!(wait.kind, WaitKind::Job { job: Job::Ask | Job::Reply(_), .. });
        if is_mock && !matches!(self.item_of(wait.owner).element, Element::Service(_)) { 1 } else { ATTEMPTS }
    }

    pub(crate) fn answer(&mut self, serial: u32, answer: &Answer, data: Vars) -> Step {
        let wait = self.ledger.waits.get(serial).expect("an open wait");
        let id = wait.owner;
        match (&wait.kind, answer) {
            (WaitKind::Task(_), _) => self.answer_task(id, serial, answer, &data),
            (WaitKind::Worker(_), _) => self.answer_worker(id, serial, answer, data),
            (WaitKind::Receive, _) => {
                self.close_wait(id, serial);
                self.carry_out(id, answer, data)
            }
            (WaitKind::Job { job, .. }, Answer::Complete) => {
                let job = job.clone();
                self.close_wait(id, serial);
                self.run_job(id, job)
            }
            (WaitKind::Activation, Answer::Complete) => {
                self.accept(id, &data);
                self.start_by_hand(id);
                Ok(())
            }
            (_, Answer::Complete) => self.hear(id, serial, &data),
            _ => Err(self.cannot(id, answer)),
        }
    }

    fn run_job(&mut self, id: Id, job: Job) -> Step {
        match job {
            Job::Enter => self.start_after_job(id),
            Job::Leave => self.end_after_job(id),
            Job::Ask => return self.stand_in(id, &Vars::new()).map(drop),
            Job::Reply(turn) => return self.reply(id, turn),
            Job::Answer(answer) => return self.carry_out(id, &answer.0, answer.1.clone()),
            Job::Trigger(serial, data) if self.ledger.waits.get(serial).is_some() => {
                return self.hear(id, serial, &data);
            }
            Job::Trigger(..) | Job::Take(_) | Job::End => {}
        }
        Ok(())
    }

    /// An asynchronous signal has been thrown.
    pub(super) fn post(&mut self, serial: u32, data: Arc<Vars>) {
        if let Some(wait) = self.ledger.waits.get(serial) {
            self.open_job(wait.owner, Job::Trigger(serial, data));
        }
    }

    pub(crate) fn cannot(&self, id: Id, answer: &Answer) -> Thrown {
        cannot(&self.item_of(id).id, answer, self.case.dialect)
    }
}
