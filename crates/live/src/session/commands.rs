//! What each command does on the server.

use super::Session;
use super::timers::Patience;
use super::waits::{Handle, Wait};
use crate::driver::{Input, OpenTask};
use crate::http::{Failed, Sent};
use runthrough_core::{
    Answer, Command, Delivery, Entry, Fault, FaultKind, InstanceId, ModelId, Name, NodeId, OfferKind, Outcome, ScopeId,
    Status, Trigger, Value, Vars, Verb, What,
};

impl Session<'_> {
    pub(super) fn carry_out(&mut self, command: &Command) -> Sent<Outcome> {
        let data = &command.data;
        if !matches!(command.verb, Verb::Settle | Verb::AdvanceTo(_)) {
            self.notes.into_iter().flat_map(|notes| notes.lock()).for_each(|mut notes| notes.refused = None);
            self.catch_up()?;
        }
        match &command.verb {
            Verb::Settle => return Ok(self.settle()?),
            Verb::AdvanceTo(time) => return Ok(self.advance(*time)?),
            Verb::Decide(model) => return Ok(Outcome::Done(Some(self.decide(*model, data)?))),
            Verb::Start { model, entry, business_key } => self.start(*model, entry, business_key.as_ref(), command),
            Verb::Answer(id, answer) => {
                let wait = self.waits(id.instance)?.into_iter().find(|wait| wait.offer.id == *id);
                let wait = wait.ok_or_else(|| Failed::refusal(404, "nothing waits for this any more"))?;
                self.answer(&wait, answer, Input { data, as_form: command.as_form, user: command.actor.as_deref() })
            }
            Verb::Set(scope) => self.set(*scope, data),
            Verb::Resume { skip } => self.resume(*skip),
            Verb::Deliver(Delivery::Message { correlation_key: Some(_), .. }) => {
                Err(Fault::new(FaultKind::Misuse, "only Camunda 8 has correlation keys")
                    .remedy("use `business_key`")
                    .into())
            }
            Verb::Deliver(Delivery::Message { ttl: Some(_), .. }) => {
                Err(Fault::new(FaultKind::Misuse, "only Camunda 8 keeps a message for a `ttl`")
                    .remedy("remove `ttl`")
                    .into())
            }
            Verb::Deliver(Delivery::Message { name, to, business_key, .. }) => {
                self.correlate(name, *to, business_key.as_ref(), command)
            }
            Verb::Deliver(Delivery::Signal { name }) => self.signal(name, command),
            Verb::Deliver(Delivery::Event { key }) => {
                self.touch_all();
                self.driver.publish(key, self.isolation.tenant.as_deref(), data)
            }
            _ => Err(Fault::new(FaultKind::Misuse, "this step is for another kind of model").into()),
        }?;
        Ok(Outcome::Done(None))
    }

    pub(super) fn answer(&mut self, wait: &Wait, answer: &Answer, input: Input<'_>) -> Sent {
        let (id, node) = (wait.offer.id.instance, wait.offer.node);
        self.touch(id);
        match (&wait.handle, answer) {
            (Handle::Task(task), _) => self.answer_task(
                task,
                answer,
                Input { as_form: input.as_form && self.live.node(node).has_form, ..input },
            ),
            (Handle::Worker(task), _) => {
                let data = self.handed_back(wait, answer, input.data)?;
                self.driver.answer_worker_task(task, answer, &data)?;
                let history = &mut self.get_mut(id).history;
                let row =
                    history.rows.iter().rfind(|row| row.execution == task.execution && row.element == task.element);
                history
                    .answered
                    .extend(row.filter(|_| !matches!(answer, Answer::Fail { .. })).map(|row| row.id.clone()));
                Ok(())
            }
            (Handle::Delayed(key), Answer::Complete) => {
                self.desk.hasten(key, self.now);
                Ok(())
            }
            (Handle::Receive(activity), Answer::Complete) => {
                self.driver.trigger(&self.remote(id)?, activity, input.data)
            }
            (Handle::Activation(item), Answer::Complete) => self.driver.activate(&self.remote(id)?, item, input.data),
            (Handle::Subscription(subscription), Answer::Complete) => self.driver.notify(subscription, input.data),
            (Handle::Timer(job), Answer::Complete) => Ok(self.run_job(id, job)?),
            _ => Err(Fault::new(FaultKind::Unsupported, "on a live engine this can only be completed").at(node).into()),
        }
    }

    fn answer_task(&self, task: &OpenTask, answer: &Answer, input: Input<'_>) -> Sent {
        let claims = input.user.is_some_and(|user| task.task.assignee.as_deref() != Some(user));
        if claims {
            self.driver.claim(task, input.user, input.user)?;
        }
        if *answer == Answer::Claim {
            return Ok(());
        }
        let answered = self.driver.answer_task(task, answer, &input);
        // A refused step leaves the task as it was.
        if claims && matches!(answered, Err(Failed::Refused(_))) {
            self.driver.claim(task, None, input.user).map_err(Fault::from)?;
        }
        answered
    }

    fn set(&mut self, scope: ScopeId, data: &Vars) -> Sent {
        let (remote, instance) = (self.remote(scope.instance)?, self.get(scope.instance));
        if instance.status != Status::Running {
            return Err(Failed::refusal(404, "the instance has ended"));
        }
        let place = instance.scopes[scope.index as usize].clone();
        self.touch(scope.instance);
        match self.facts(scope.instance).is_some_and(|facts| facts.has_conditions) {
            true => self.driver.set_and_evaluate(&remote, &place, data),
            false => self.driver.set(&remote, &place, data),
        }
    }

    fn correlate(
        &mut self,
        name: &Name,
        to: Option<InstanceId>,
        business_key: Option<&Name>,
        command: &Command,
    ) -> Sent {
        let nobody = || {
            Failed::refusal(
                400,
                format!("Cannot correlate message '{name}': No process definition or execution matches the parameters"),
            )
        };
        let Some(root) = to else {
            let start = self.starts_on(&Trigger::Message(Some(name.clone()))).first().copied().ok_or_else(nobody)?;
            return self.start(start.model, &Entry::Event(start), business_key, command);
        };
        let is_message = |kind: &OfferKind| matches!(kind, OfferKind::Message { name: own, .. } if own == name);
        let mut waits = self.receivers(Some(root), &is_message)?;
        let has_key = |id| business_key.is_none() || self.get(id).business_key.as_ref() == business_key;
        waits.retain(|wait| has_key(root) || has_key(wait.offer.id.instance));
        self.answer(
            waits.first().ok_or_else(nobody)?,
            &Answer::Complete,
            Input { data: &command.data, as_form: false, user: None },
        )
    }

    fn signal(&mut self, name: &Name, command: &Command) -> Sent {
        let starts = self.starts_on(&Trigger::Signal(Some(name.clone())));
        let is_signal = |kind: &OfferKind| matches!(kind, OfferKind::Signal { name: own } if own == name);
        let is_needed = !self.live.is_temporary() || self.plan.is_lively && starts.is_empty();
        let waits =
            if is_needed && !self.instances.is_empty() { self.receivers(None, &is_signal)? } else { Vec::new() };
        self.touch_all();
        if self.live.is_temporary() {
            let name = format!("{name}{}", self.isolation.suffix);
            return self.driver.broadcast(&name, self.isolation.tenant.as_deref(), &command.data);
        }
        for wait in waits {
            // An earlier receiver may have cancelled this one.
            self.catch_up()?;
            if self.waits(wait.offer.id.instance)?.iter().any(|open| open.offer.id == wait.offer.id) {
                self.answer(&wait, &Answer::Complete, Input { data: &command.data, as_form: false, user: None })?;
            }
        }
        starts.into_iter().try_for_each(|start| self.start(start.model, &Entry::Event(start), None, command))
    }

    fn starts_on(&self, trigger: &Trigger) -> Vec<NodeId> {
        self.start_events().filter(|(_, own)| *own == Some(trigger)).map(|(id, _)| id).collect()
    }

    /// The waits of this kind in a family or in all. Where workers are busy, they get time to bring one about.
    fn receivers(&mut self, head: Option<InstanceId>, fits: &dyn Fn(&OfferKind) -> bool) -> Result<Vec<Wait>, Fault> {
        let mut patience = Patience::new(self.live.server.settings.patience());
        loop {
            let ids = head
                .map_or_else(|| (0..self.instances.len() as u32).map(InstanceId).collect(), |head| self.family(head));
            let mut waits = Vec::new();
            for id in &ids {
                waits.extend(self.waits(*id)?.into_iter().filter(|wait| fits(&wait.offer.kind)));
            }
            let is_busy = ids.iter().any(|id| !self.get(*id).worker_tasks.is_empty());
            let is_stuck = ids.iter().any(|id| !self.get(*id).incidents.is_empty());
            if !waits.is_empty() || !self.plan.is_lively || !is_busy || is_stuck || !patience.pause() {
                return Ok(waits);
            }
            self.settle()?;
        }
    }

    fn decide(&mut self, model: ModelId, input: &Vars) -> Sent<Value> {
        let (rows, facts) = (self.driver.decide(&self.definition(model)?, input)?, &self.live.facts[model.0 as usize]);
        let id = self.admit(None, Some(model), None, None);
        self.touched.retain(|touched| *touched != id);
        self.get_mut(id).input = input.clone();
        self.report_rules(Some(id))?;
        self.emit(id, What::Ended(None));
        let mut results = rows.into_iter().map(|row| match facts.columns {
            1 => row.values().next().cloned().unwrap_or_default(),
            _ => row.into(),
        });
        Ok(if facts.gives_list { Value::list(results) } else { results.next().unwrap_or_default() })
    }
}
