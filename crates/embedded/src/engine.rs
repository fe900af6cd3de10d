//! The commands of the engine interface.

use crate::delivery::Message;
use crate::instance::Request;
use crate::transaction::offer;
use crate::world::{Trace, World};
use runthrough_core::{
    Answer, Clock, Command, Delivery, Engine, Event, Fault, FaultKind, Fork, InstanceId, Moment, Offer, Outcome, Pause,
    Refusal, ScopeId, Status, Stop, Value, Vars, Verb, View, WaitId,
};
use runthrough_runtime::{Beginning, Broadcast, Notice, Thrown, WaitKind};

impl Engine for World<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        if self.ambient.paused.is_some() {
            return self.apply_paused(command, trace);
        }
        self.ambient.begin_counting();
        self.ambient.actor.clone_from(&command.actor);
        let data = &command.data;
        let begun = match &command.verb {
            Verb::Settle => return self.settle(trace),
            Verb::AdvanceTo(time) => return self.advance(*time, trace),
            Verb::Decide(model) => return self.decide(*model, data.clone(), trace),
            Verb::Answer(wait, answer) => return self.answer(*wait, answer, command, trace),
            Verb::Start { model, entry, business_key } if (model.0 as usize) < self.models.models.len() => {
                let beginning = Beginning::new(*model, entry.clone(), data.clone());
                let beginning = Beginning { business_key: business_key.clone(), as_form: command.as_form, ..beginning };
                let id = self.ambient.next_instance();
                self.tell(id, Notice::Begin(beginning), trace)
            }
            Verb::Set(scope) => match self.known(scope.instance)? {
                instance if instance.ledger.status == Status::Running && instance.has_scope(scope.index) => {
                    self.tell(scope.instance, Notice::Set { scope: scope.index, data: data.clone() }, trace)
                }
                _ => return Ok(not_found("the instance has ended")),
            },
            Verb::Deliver(Delivery::Message { name, to, business_key, correlation_key, ttl }) => {
                let (business_key, correlation_key) = (business_key.as_ref(), correlation_key.as_ref());
                self.correlate(&Message { name, to: *to, business_key, correlation_key, ttl: *ttl, data })
            }
            Verb::Deliver(Delivery::Signal { name }) => {
                self.broadcast(&Broadcast::from_outside(name.clone(), data.clone()));
                Ok(())
            }
            Verb::Deliver(Delivery::Event { key }) => self.publish_event(key, data),
            Verb::Resume { .. } => return Err(Fault::new(FaultKind::Misuse, "nothing is paused")),
            _ => return Err(Fault::new(FaultKind::Misuse, "this step is for another kind of model")),
        };
        self.complete(begun, trace)
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.known(root)?;
        Ok(self.list_offers(root))
    }

    fn pick_offer(&mut self, root: InstanceId, takes: &mut dyn FnMut(&Offer) -> bool) -> Result<bool, Fault> {
        let ledger = &self.known(root)?.ledger;
        if ledger.callees.is_empty() {
            return Ok(ledger
                .waits
                .iter()
                .any(|wait| offer(root, ledger.model, wait).as_ref().is_some_and(&mut *takes)));
        }
        Ok(self.list_offers(root).iter().any(takes))
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        self.known(root)?;
        Ok(self.describe(root))
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        self.known(scope.instance)?.variables(scope.index).ok_or_else(ended_scope)
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        if !self.known(scope.instance)?.has_scope(scope.index) {
            return Err(ended_scope());
        }
        // Whatever the expression changes, it changes in a copy.
        let seeds = self.ambient.seeds.take();
        let (original, mut ambient) = (self.instances[scope.instance.0 as usize].clone(), self.ambient.clone());
        ambient.seeds = seeds;
        let (journaled, mut value) = (self.journal.len(), Value::Null);
        let evaluated = self.visit(scope.instance, Request::Evaluate(scope.index, expression, &mut value), &mut |_| {});
        self.journal.truncate(journaled);
        (self.instances[scope.instance.0 as usize], self.ambient) = (original, ambient);
        match evaluated {
            Ok(()) => Ok(value),
            Err(Thrown::Fault(fault)) => Err(*fault),
            Err(Thrown::Exception(reason)) => Err(Fault::new(FaultKind::Misuse, reason).remedy("mend the expression")),
            Err(Thrown::BpmnError { code, .. }) => {
                Err(Fault::new(FaultKind::Misuse, format!("it threw the error `{code}`")))
            }
        }
    }

    fn seed(&mut self, seed: u64) {
        self.reseed(seed);
    }

    fn forget(&mut self, root: InstanceId) {
        self.evict(root);
    }

    fn forking<'s>(&self) -> Option<&(dyn Fork + 's)>
    where
        Self: 's,
    {
        Some(self)
    }

    fn probing(&mut self) -> Option<&mut runthrough_core::Probe> {
        Some(self.ambient.probe.get_or_insert_default())
    }

    fn clock(&self) -> Option<&dyn Clock> {
        Some(self)
    }

    fn pausing(&mut self) -> Option<&mut dyn Pause> {
        Some(self)
    }
}

impl World<'_> {
    fn answer(&mut self, id: WaitId, answer: &Answer, command: &Command, trace: Trace<'_>) -> Result<Outcome, Fault> {
        let Some(wait) = self.known(id.instance)?.ledger.waits.get(id.serial).filter(|wait| wait.failure.is_none())
        else {
            return Ok(not_found("nothing waits for this any more"));
        };
        if matches!(wait.kind, WaitKind::Timer { .. } | WaitKind::Job { .. }) && *answer == Answer::Complete {
            return self.run_job(id, trace);
        }
        let (answer, data) = (answer.clone(), command.data.clone());
        let begun =
            self.tell(id.instance, Notice::Answer { serial: id.serial, answer, data, as_form: command.as_form }, trace);
        self.complete(begun, trace)
    }

    fn apply_paused(&mut self, command: &Command, trace: Trace<'_>) -> Result<Outcome, Fault> {
        match &command.verb {
            Verb::Resume { skip } => {
                let paused = self.ambient.paused.take();
                self.ambient.skip = *skip && paused.is_some_and(|paused| paused.stop.moment == Moment::Before);
                self.complete(Ok(()), trace)
            }
            Verb::Decide(model) => self.decide(*model, command.data.clone(), trace),
            Verb::Set(scope) if self.known(scope.instance)?.has_scope(scope.index) => {
                let interrupted = self.agenda.lift();
                let set =
                    self.tell(scope.instance, Notice::Set { scope: scope.index, data: command.data.clone() }, trace);
                self.agenda.put_back(interrupted);
                if set.is_ok() { Ok(Outcome::Done(None)) } else { self.complete(set, trace) }
            }
            _ => Err(Fault::new(FaultKind::Misuse, "this cannot be done in the middle of a transaction")
                .remedy("inside `before`, `after` and `at`, use only `set`, `decide` and `expect`")),
        }
    }
}

impl Pause for World<'_> {
    fn arm(&mut self, stops: &[Stop]) -> Result<(), Fault> {
        stops.clone_into(&mut self.ambient.stops);
        Ok(())
    }
}

fn not_found(reason: &str) -> Outcome {
    Outcome::Refused(Refusal { status: 404, reason: reason.to_owned(), at: None })
}

fn ended_scope() -> Fault {
    Fault::new(FaultKind::Misuse, "the activity has ended, and its variables with it")
}
