//! Working the agenda off, and then keeping or undoing all that was done.

use crate::agenda::Item;
use crate::instance::{Instance, Request};
use crate::world::{Trace, World};
use runthrough_core::{
    Answer, Detail, Event, Fault, InstanceId, NodeId, Offer, Outcome, Refusal, ScopeId, Status, Vars, WaitId, What,
};
use runthrough_runtime::{Job, Ledger, Notice, Step, Thrown, Wait, WaitKind, Work};
use triomphe::Arc;

/// A job or timer whose transaction is open.
#[derive(Debug, Clone, Copy)]
pub struct RunningJob {
    wait: WaitId,
    failures: u32,
}

impl World<'_> {
    /// Hands an instance a notice at once; what it plans stays on the agenda.
    #[inline(always)]
    pub fn tell(&mut self, to: InstanceId, notice: Notice, trace: Trace<'_>) -> Step {
        if let Notice::Begin(beginning) = &notice {
            self.create(to, Ledger::new(beginning.model, beginning.caller, beginning.business_key.clone()), trace);
            // A case keeps its own order, and each process that it calls has a loop of its own.
            if self.get(to).is_some_and(Instance::is_process) {
                self.agenda.begin_loop();
            }
        }
        self.visit(to, Request::Receive(notice), trace)
    }

    /// Plans notices, to be handed over in this order.
    pub fn tell_all(&mut self, notices: Vec<(InstanceId, Notice)>) {
        for (instance, notice) in notices.into_iter().rev() {
            self.agenda.call(Item { instance, work: Work::Tell(instance, Box::new(notice)) });
        }
    }

    /// Runs a job or timer in a transaction of its own, again and again if it fails.
    pub fn run_job(&mut self, wait: WaitId, trace: Trace<'_>) -> Result<Outcome, Fault> {
        let begun = self.begin_job(RunningJob { wait, failures: 0 }, trace);
        self.complete(begun, trace)
    }

    fn begin_job(&mut self, job: RunningJob, trace: Trace<'_>) -> Step {
        let WaitId { instance, serial } = job.wait;
        self.job = Some(job);
        self.ambient.actor = None;
        self.ambient.count_step().map_err(Thrown::Fault)?;
        let kind = self
            .get(instance)
            .filter(|it| it.is_process())
            .and_then(|instance| instance.ledger.waits.get(serial))
            .map(|wait| &wait.kind);
        if let Some(WaitKind::Job { job: Job::Enter | Job::Take(_), .. }) = kind {
            self.agenda.begin_loop();
        }
        self.tell(
            instance,
            Notice::Answer { serial, answer: Answer::Complete, data: Vars::new(), as_form: false },
            trace,
        )
    }

    /// Finishes the transaction that `begun` opened, unless it pauses.
    pub fn complete(&mut self, mut begun: Step, trace: Trace<'_>) -> Result<Outcome, Fault> {
        loop {
            let Err(thrown) = begun.and_then(|()| self.work_off(trace)) else {
                if let Some(paused) = self.ambient.paused {
                    return Ok(Outcome::Paused(paused));
                }
                self.commit(trace);
                return Ok(Outcome::Done(None));
            };
            let job = self.job.take();
            let at = job.and_then(|job| self.node_of(job.wait));
            self.roll_back(trace);
            let refusal = self.refusal(thrown, at)?;
            let Some(RunningJob { wait, failures }) = job else { return Ok(Outcome::Refused(refusal)) };
            let mut attempts = 0;
            begun = self.visit(wait.instance, Request::Attempts(wait.serial, &mut attempts), trace).and_then(|()| {
                match failures + 1 < attempts {
                    true => self.begin_job(RunningJob { wait, failures: failures + 1 }, trace),
                    false => self.visit(wait.instance, Request::GiveUp(wait.serial, refusal.reason), trace),
                }
            });
        }
    }

    fn node_of(&self, wait: WaitId) -> Option<NodeId> {
        let ledger = &self.get(wait.instance)?.ledger;
        Some(NodeId { model: ledger.model, index: ledger.waits.get(wait.serial)?.node })
    }

    pub fn refusal(&mut self, thrown: Thrown, fallback: Option<NodeId>) -> Result<Refusal, Fault> {
        let (status, at) = (self.ambient.status.take().unwrap_or(500), self.ambient.blamed.take().or(fallback));
        match thrown {
            Thrown::Fault(fault) => Err(Fault { at: fault.at.or(at), ..*fault }),
            Thrown::Exception(reason) => Ok(Refusal { status, reason, at }),
            Thrown::BpmnError { code, message } => {
                let message = message.map(|message| format!(": {message}")).unwrap_or_default();
                Ok(Refusal {
                    status,
                    reason: format!("the BPMN error '{code}' was thrown where nothing can catch it{message}"),
                    at,
                })
            }
        }
    }

    fn work_off(&mut self, trace: Trace<'_>) -> Step {
        while self.ambient.paused.is_none() {
            match self.agenda.next() {
                Some(Item { instance, work: Work::Own(op) }) => self.visit(instance, Request::Perform(op), trace)?,
                Some(Item { work: Work::Tell(to, notice), .. }) => self.tell(to, *notice, trace)?,
                Some(Item { work: Work::Broadcast(signal), .. }) => self.broadcast(&signal),
                None if self.rest(trace)? => break,
                None => {}
            }
        }
        Ok(())
    }

    /// Lets the touched instances look at what waits without a trigger; true if nothing moved.
    fn rest(&mut self, trace: Trace<'_>) -> Step<bool> {
        for position in 0..self.journal.len() {
            let id = self.journal[position].0;
            if self.get(id).is_some_and(|it| it.ledger.status == Status::Running && it.is_restless(self.models)) {
                self.visit(id, Request::Rest, trace)?;
            }
        }
        Ok(self.agenda.is_empty())
    }

    pub fn commit(&mut self, trace: Trace<'_>) {
        self.ambient.probe.iter_mut().for_each(|probe| probe.close_transaction(true));
        self.job = None;
        let Some(&(first, _)) = self.journal.first() else { return };
        let (time, tells_offers) = (self.ambient.now, self.setup.detail >= Detail::Full);
        for (id, _) in self.journal.drain(..) {
            let Some(instance) = self.instances[id.0 as usize].as_mut().map(Arc::make_mut) else { continue };
            instance.is_journaled = false;
            instance.commit_body();
            let model = instance.ledger.model;
            instance.ledger.commit(|before, after| {
                let wait_id = |wait: &Wait| WaitId { instance: id, serial: wait.serial };
                if let Some(wait) = before {
                    wait.due().map(|due| self.due.remove(&(due, wait_id(wait))));
                    wait.subject().map(|name| self.subjects.remove(&(name.clone(), wait_id(wait))));
                }
                if let Some(wait) = after {
                    self.due.extend(wait.due().map(|due| (due, wait_id(wait))));
                    self.subjects.extend(wait.subject().map(|name| (name.clone(), wait_id(wait))));
                }
                if tells_offers {
                    let [before, after] = [before, after].map(|wait| offer(id, model, wait?));
                    let what = match (before, after) {
                        (Some(offer), None) => What::Closed(offer.id),
                        (None, Some(offer)) => What::Opened(Box::new(offer)),
                        _ => return,
                    };
                    trace(Event { time, instance: id, what });
                }
            });
        }
        self.emit(first, What::Committed, trace);
    }

    pub fn roll_back(&mut self, trace: Trace<'_>) {
        self.ambient.probe.iter_mut().for_each(|probe| probe.close_transaction(false));
        self.agenda.clear();
        self.ambient.paused = None;
        let Some(&(first, _)) = self.journal.first() else { return };
        for (id, mark) in self.journal.drain(..) {
            let slot = &mut self.instances[id.0 as usize];
            match (mark, slot.as_mut().map(Arc::make_mut)) {
                (Some(mark), Some(instance)) => {
                    instance.is_journaled = false;
                    instance.ledger.roll_back(mark);
                    instance.roll_back_body();
                }
                _ => {
                    *slot = None;
                    self.ambient.seeds.as_mut().map(|seeds| seeds.instances.remove(&id));
                }
            }
        }
        self.emit(first, What::RolledBack, trace);
    }
}

#[inline(always)]
pub fn offer(instance: InstanceId, model: runthrough_core::ModelId, wait: &Wait) -> Option<Offer> {
    Some(Offer {
        kind: wait.offer()?,
        id: WaitId { instance, serial: wait.serial },
        node: NodeId { model, index: wait.node },
        scope: ScopeId { instance, index: wait.owner },
    })
}
