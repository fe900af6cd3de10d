//! What a case instance does in either engine: receiving notices, waiting, variables and mocks.

mod context;
mod instance;
mod mocking;
mod objects;
mod variables;
mod waits;

use crate::camunda;
use crate::life_cycle::Phase;
use crate::model::{Case, Criterion, Element, Item, Trigger};
use crate::rules::LifeCycle;
use crate::state::{Cause, Fleeting, Id, ItemInstance, ROOT, State};
use runthrough_core::{Exit, FlowId, Moment, Stop, Value, What};
use runthrough_runtime::{Expr, Host, Ledger, Notice, Plan, Step, Thrown, WaitKind, Work, exception};

#[derive(Debug, Clone)]
pub struct Op(pub(crate) Operation);

#[derive(Debug, Clone)]
pub(crate) enum Operation {
    /// Works Flowable's queues off.
    Drain,
    /// One of the calls that Camunda 7 nests.
    Nested(Id, camunda::Call),
}

/// One instance at work.
pub struct Run<'r> {
    pub case: &'r Case,
    pub state: &'r mut State,
    pub ledger: &'r mut Ledger,
    pub host: Host<'r>,
    pub plan: &'r mut Plan<Op>,
}

impl<'r> Run<'r> {
    pub fn perform(&mut self, op: Op) -> Step {
        match op.0 {
            Operation::Drain => self.drain(),
            Operation::Nested(id, call) => {
                self.count(1)?;
                let done = self.make_call(id, call);
                self.account(id, done)?;
                self.announce_changes();
                Ok(())
            }
        }
    }

    pub fn receive(&mut self, notice: Notice) -> Step {
        let (id, done) = match notice {
            Notice::Begin(beginning) => (ROOT, self.begin(beginning)),
            Notice::Set { scope, data } => (scope, self.amend(scope, &data)),
            Notice::Answer { serial, answer, data, .. } => match self.ledger.waits.get(serial) {
                Some(wait) => (wait.owner, self.answer(serial, &answer, data)),
                None => return Ok(()),
            },
            Notice::Post { serial, data } => {
                self.post(serial, data);
                return Ok(());
            }
            Notice::Returned { owner, callee } => (owner, self.callee_returned(owner, &callee)),
            Notice::Cancel if self.case.rules.cancels_callees => {
                self.cancel();
                (ROOT, Ok(()))
            }
            // Neither an error nor a terminate end event gets past the process that a case has called.
            Notice::Cancel | Notice::Raised { .. } | Notice::TerminateAll => return Ok(()),
        };
        self.account(id, done)?;
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.plan_drain(),
            LifeCycle::Nested => self.announce_changes(),
        }
        Ok(())
    }

    /// Looks again, now that the agenda is empty, at what may end.
    pub fn rest(&mut self) -> Step {
        if self.case.rules.life_cycle == LifeCycle::Queued && self.evaluate_until_stable()? {
            return Ok(());
        }
        self.offer_completion(ROOT);
        Ok(())
    }

    /// Notes where a failure arose.
    pub(crate) fn account<T>(&mut self, id: Id, done: Step<T>) -> Step<T> {
        if done.is_err()
            && let Some(instance) = self.state.instances.get(id)
        {
            self.host.blame(self.case.node_id(instance.item));
        }
        done
    }

    /// Counts steps, so that a case that never comes to rest is stopped.
    pub(crate) fn count(&mut self, steps: u64) -> Step {
        self.host.ambient.steps += steps.saturating_sub(1);
        self.host.ambient.count_step().map_err(|mut fault| {
            let item = self.fleeting().last_moved;
            fault.message += &format!("; the plan item that moved last is `{}`", self.case.item(item).id);
            Thrown::from(fault.at(self.case.node_id(item)))
        })
    }

    /// Counts a search through so many instances, which an endless case makes ever longer.
    pub(crate) fn count_search(&mut self, instances: usize) {
        self.host.ambient.steps += instances as u64 / 32;
    }

    #[inline]
    pub(crate) fn at(&self, id: Id) -> &ItemInstance {
        &self.state.instances[id]
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, id: Id) -> &mut ItemInstance {
        &mut self.state.instances[id]
    }

    #[inline]
    pub(crate) fn item_of(&self, id: Id) -> &'r Item {
        self.case.item(self.state.instances[id].item)
    }

    #[inline]
    pub(crate) fn fleeting(&mut self) -> &mut Fleeting {
        self.state.fleeting_mut()
    }

    pub(crate) fn next(&mut self, operation: Operation) {
        self.plan.next.push(Work::Own(Op(operation)));
    }

    /// A new instance, which is not yet among its parent's children.
    pub(crate) fn spawn(&mut self, parent: Id, item: u32) -> Id {
        self.state.instances.insert(ItemInstance { item, parent, ..ItemInstance::default() })
    }

    /// Changes the state, and with it what the instance offers and the trace tells.
    pub(crate) fn set_phase(&mut self, id: Id, phase: Phase) {
        let old = std::mem::replace(&mut self.at_mut(id).phase, phase);
        if old == phase {
            return;
        }
        let item = self.at(id).item;
        self.fleeting().last_moved = item;
        self.close_waits(id, |kind| matches!(kind, WaitKind::Activation | WaitKind::Listener));
        match (phase, self.item_of(id).listener().map(|listener| &listener.trigger)) {
            (Phase::Enabled, _) => self.open_wait(id, WaitKind::Activation),
            (Phase::Available, Some(Trigger::Manual)) => self.open_wait(id, WaitKind::Listener),
            (Phase::Active, _) => self.enter(id),
            (Phase::Completed, _) => self.leave(id, Exit::Completed),
            (Phase::Terminated, _) => self.leave(id, Exit::Cancelled),
            _ => {}
        }
    }

    pub(crate) fn enter(&mut self, id: Id) {
        if self.at(id).visit.is_none() {
            let visit = self.ledger.next_visit();
            self.at_mut(id).visit = Some(visit);
            self.host.emit(What::Entered(self.case.node_id(self.at(id).item), visit));
        }
    }

    fn leave(&mut self, id: Id, exit: Exit) {
        self.close_waits(id, |kind| !waits::outlives_its_item(kind));
        self.detach_callee(id);
        let (item, stage) = (self.at(id).item, self.at(id).parent);
        self.at_mut(id).has_ended = true;
        self.fleeting().bereft.push(stage);
        if exit == Exit::Completed && self.case.item(item).counts_completions() && !self.has_ever_completed(id) {
            self.at_mut(stage).completed.push(item);
        }
        if let Some(visit) = self.at_mut(id).visit.take() {
            self.host.emit(What::Left(self.case.node_id(self.at(id).item), visit, exit));
        }
    }

    pub(crate) fn pauses(&mut self, id: Id, moment: Moment) -> bool {
        self.host.pauses(Stop { node: self.case.node_id(self.at(id).item), moment }, id)
    }

    /// Does what an item does once it is active.
    pub(crate) fn work(&mut self, id: Id) -> Step {
        if std::mem::take(&mut self.host.ambient.skip) {
            self.done(id);
            return Ok(());
        }
        match &self.item_of(id).element {
            Element::Stage(_) => self.open_stage(id),
            Element::Milestone(milestone) => self.reach(id, milestone),
            Element::Listener(listener) => self.start_listener(id, listener),
            Element::Plain => self.start_plain_task(id),
            Element::Page => Ok(()),
            Element::Human(definition) => self.create_task(id, definition),
            Element::Service(service) => self.serve(id, service),
            Element::Worker(worker) => self.await_worker(id, worker),
            Element::Decision(decision) => self.decide(id, decision),
            Element::Call(call) => self.call(id, call),
        }
    }

    /// The item's own work is done, so that it is to complete or to occur.
    pub(crate) fn done(&mut self, id: Id) {
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.queue_finish(id),
            LifeCycle::Nested => self.nest(id, camunda::Call::Done),
        }
    }

    /// A user or a callee completes the item, which unlike [`done`](Self::done) fails if it has ended meanwhile.
    pub(crate) fn finish(&mut self, id: Id) {
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.queue_finish(id),
            LifeCycle::Nested => self.nest(id, camunda::Call::Finish),
        }
    }

    /// Evaluates one of an item's rules; an item without it gives false.
    pub(crate) fn rule_holds(&mut self, id: Id, rule: Option<&Expr>) -> Step<bool> {
        let Some(rule) = rule else { return Ok(false) };
        let holds = rule.evaluate(&mut self.seen(id)).and_then(|value| match value {
            Value::Bool(truth) => Ok(truth),
            Value::Text(text) if self.case.rules.rules_take_text => Ok(text.eq_ignore_ascii_case("true")),
            other => exception(format!("the rule {} did not evaluate to a boolean value: {other}", rule.source)),
        });
        self.account(id, holds)
    }

    /// A criterion of the item with this index is satisfied.
    pub(crate) fn fire(&mut self, item: u32, criterion: &Criterion, verb: &str) {
        let sentry = self.case.sentry(criterion.sentry);
        let flows = sentry.on_parts.iter().filter(|part| part.source.is_some()).count() as u32;
        for index in criterion.first_flow..criterion.first_flow + flows {
            self.host.emit(What::Took(FlowId { model: self.case.id, index }));
        }
        if self.host.explains() {
            let note = crate::explain::firing(self.case, item, sentry, verb);
            self.host.emit(What::Note(Some(self.case.node_id(item)), note));
        }
    }

    pub(crate) fn give_cause(&mut self, id: Id, cause: Cause) {
        if !self.at(id).phase.is_terminal() {
            self.at_mut(id).cause = cause;
        }
    }
}
