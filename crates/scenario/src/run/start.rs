//! Steps that start instances, and messages, signals and events, which may.

use super::pause::Need;
use super::{Ran, Run};
use crate::{Action, ModelRef, NodeRef, Opening, Step};
use runthrough_core::{Answer, Delivery, Entry, InstanceId, Moment, Name, Verb, What, Wording};

impl<'s> Run<'s, '_> {
    pub(super) fn start(
        &mut self,
        step: &'s Step,
        (model, from): (&ModelRef, &[NodeRef]),
        business_key: Option<&Wording>,
        name: Option<&'s Name>,
        ahead: Need<'s>,
    ) -> Ran {
        let entry =
            if from.is_empty() { Entry::Default } else { Entry::Before(from.iter().map(|it| it.ids[0]).collect()) };
        let business_key = business_key.map(|key| key.filled(self.row));
        self.open(step, Verb::Start { model: model.ids[0], entry, business_key }, name, ahead)
    }

    /// Gives a command that starts an instance, which later steps then act on.
    pub(super) fn open(&mut self, step: &'s Step, verb: Verb, name: Option<&'s Name>, ahead: Need<'s>) -> Ran {
        self.carry_on(Need::Action)?;
        let pauses_first = !step.before.is_empty() && !step.activity.is_empty();
        if !pauses_first {
            self.steps(&step.before, Need::Action)?;
        }
        let (command, first_event) = (self.command(step, verb)?, self.record.trace.events.len());
        let working = self.while_working(step, ahead);
        let issued =
            self.issue(step, &command, if pauses_first { Need::Stop(&step.activity, Moment::Before) } else { working });
        let started = self.started_since(first_event);
        if let Some(instance) = started {
            (self.latest, self.frame.instance, self.frame.scope) = (started, None, None);
            self.named.extend(name.map(|name| (name, instance)));
        }
        issued?;
        let buffered =
            matches!(step.action, Action::Message { ttl: Some(_), opening: Opening { starts: false, .. }, .. });
        if started.is_none() && step.rejected.is_none() && !buffered {
            let failure = self.failure(format!("`{step}` has started no instance"));
            return Err(self.fail(failure.remedy("if it is meant for a running instance, start that first")));
        }
        if pauses_first {
            self.hooks(step, Moment::Before)?;
            self.resume(false, working)?;
        }
        self.afterwards(step, ahead)
    }

    fn started_since(&self, position: usize) -> Option<InstanceId> {
        let mut events = self.record.trace.since(position).iter();
        events.find(|event| matches!(event.what, What::Started { parent: None, .. })).map(|event| event.instance)
    }

    /// A start that paused can still be rolled back; its instance then never was.
    pub(super) fn forget_undone_start(&mut self) {
        let trace = &self.record.trace;
        let starts = |event: &&runthrough_core::Event| matches!(event.what, What::Started { parent: None, .. });
        if trace.undone.iter().filter(starts).any(|event| Some(event.instance) == self.latest) {
            self.named.retain(|_, instance| Some(*instance) != self.latest);
            self.latest = trace.events.iter().rfind(starts).map(|event| event.instance);
        }
    }

    pub(super) fn deliver(&mut self, step: &'s Step, opening: &'s Opening, ahead: Need<'s>) -> Ran {
        self.carry_on(Need::Action)?;
        let to = self.current().filter(|_| !opening.starts);
        if !step.filter.is_empty() {
            return self.answer(step, Answer::Complete, ahead);
        }
        let filled = |key: &Option<Wording>| key.as_ref().map(|key| key.filled(self.row));
        let verb = Verb::Deliver(match &step.action {
            Action::Message { name, business_key, correlation_key, ttl, .. } => Delivery::Message {
                name: name.clone(),
                to,
                business_key: filled(business_key),
                correlation_key: filled(correlation_key),
                ttl: *ttl,
            },
            Action::Signal { name, .. } => Delivery::Signal { name: name.clone() },
            Action::Event { key, .. } => Delivery::Event { key: key.clone() },
            _ => unreachable!("only messages, signals and events are delivered"),
        });
        if to.is_none() {
            return self.open(step, verb, opening.name.as_ref(), ahead);
        }
        if !step.before.is_empty() {
            let offer = self.patiently(|run| run.offer(step))?;
            self.within(Some(offer.scope), &step.before)?;
        }
        let command = self.command(step, verb)?;
        self.perform(step, &command, ahead)
    }
}
