//! Finding the receivers of messages, signals and events.

use crate::world::{Trace, World};
use runthrough_bpmn::Starter;
use runthrough_core::{
    Answer, Dialect, Entry, Fault, InstanceId, ModelId, Name, NodeId, Outcome, Period, Status, Time, Vars, WaitId,
};
use runthrough_runtime::{Beginning, Broadcast, Digest, Notice, Starts, Step, Thrown, Wait, WaitKind, to_text};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What Camunda 8 remembers of messages, and Flowable of the events that start instances.
#[derive(Debug, Clone, Default)]
pub struct Mailbox {
    kept: Vec<Kept>,
    /// While the instance that a key started runs, that key starts no other.
    pub started: BTreeMap<(ModelId, Name), InstanceId>,
}

#[derive(Debug, Clone)]
struct Kept {
    name: Name,
    key: Name,
    data: Vars,
    until: Time,
    /// A message reaches each process once.
    reached: Vec<ModelId>,
}

impl Mailbox {
    pub fn fingerprint(&self, now: Time) -> u128 {
        let alive = self.kept.iter().filter(|kept| kept.until > now);
        Digest::unordered(alive.map(|it| Digest::of((&it.name, &it.key, &it.data, it.until.0 - now.0, &it.reached))))
    }
}

pub struct Message<'m> {
    pub name: &'m Name,
    pub to: Option<InstanceId>,
    pub business_key: Option<&'m Name>,
    pub correlation_key: Option<&'m Name>,
    pub ttl: Option<Period>,
    pub data: &'m Vars,
}

fn answer(wait: WaitId, data: &Vars) -> (InstanceId, Notice) {
    (
        wait.instance,
        Notice::Answer { serial: wait.serial, answer: Answer::Complete, data: data.clone(), as_form: false },
    )
}

impl World<'_> {
    /// The open waits for this name that fit, also those that this transaction opened.
    fn subscribers(&self, name: &Name, fits: impl Fn(&Wait) -> bool) -> Vec<WaitId> {
        let first = WaitId { instance: InstanceId(0), serial: 0 };
        let committed = self.subjects.range((name.clone(), first)..).take_while(|(subject, _)| subject == name);
        let committed =
            committed.filter_map(|(_, id)| Some((id.instance, self.get(id.instance)?.ledger.waits.get(id.serial)?)));
        let touched = self.journal.iter().filter_map(|(id, _)| Some((*id, self.get(*id)?)));
        let opened =
            touched.flat_map(|(id, instance)| instance.ledger.waits.uncommitted(name).map(move |wait| (id, wait)));
        let waits = committed.chain(opened).filter(|(_, wait)| wait.subject() == Some(name) && fits(wait));
        waits.map(|(instance, wait)| WaitId { instance, serial: wait.serial }).collect()
    }

    fn starters(&self, starter: Starter) -> &[NodeId] {
        self.models.starters.get(&starter).map(Vec::as_slice).unwrap_or_default()
    }

    fn beginning(
        &mut self,
        start: NodeId,
        data: &Vars,
        business_key: Option<&Name>,
        deferred: bool,
    ) -> (InstanceId, Notice) {
        let beginning = Beginning::new(start.model, Entry::Event(start), data.clone());
        (
            self.ambient.next_instance(),
            Notice::Begin(Beginning { business_key: business_key.cloned(), deferred, ..beginning }),
        )
    }

    pub fn broadcast(&mut self, signal: &Broadcast) {
        let mut waits = self.subscribers(&signal.name, |wait| match wait.kind {
            WaitKind::Signal { is_private, .. } => !(is_private && signal.is_from_outside),
            _ => false,
        });
        waits.retain(|wait| signal.within.is_none_or(|instance| instance == wait.instance));
        let data = Arc::new(signal.data.clone());
        let notice = |wait: WaitId| match signal.asynchronous {
            true => (wait.instance, Notice::Post { serial: wait.serial, data: data.clone() }),
            false => answer(wait, &data),
        };
        let mut notices: Vec<_> = waits.into_iter().map(notice).collect();
        if signal.within.is_none() {
            for start in self.starters(Starter::Signal(signal.name.clone())).to_vec() {
                notices.push(self.beginning(start, &data, signal.business_key.as_ref(), signal.asynchronous));
            }
        }
        self.tell_all(notices);
    }

    pub fn publish_event(&mut self, key: &Name, data: &Vars) -> Step {
        let payload = self.models.registry.payload(key, data)?;
        let matches =
            |wanted: &Vars| wanted.iter().all(|(name, value)| payload.get(name).map(to_text) == Some(to_text(value)));
        let waits = self.subscribers(key, |wait| matches!(&wait.kind, WaitKind::Event(_, wanted) if matches(wanted)));
        let mut notices: Vec<_> = waits.into_iter().map(|wait| answer(wait, data)).collect();
        for start in self.starters(Starter::Event(key.clone())).to_vec() {
            let Some(event) = self.models.start_event(start).filter(|it| matches(&it.start_correlation())) else {
                continue;
            };
            let lock = match event.starts {
                Starts::Once => Some((start.model, self.models.registry.correlation(key, &payload)?)),
                _ => None,
            };
            if !self.is_held(lock.as_ref()) {
                let (id, notice) = self.beginning(start, data, None, false);
                self.mailbox.started.extend(lock.map(|lock| (lock, id)));
                notices.push((id, notice));
            }
        }
        self.tell_all(notices);
        Ok(())
    }

    /// Whether the instance that this key has started still runs.
    fn is_held(&self, lock: Option<&(ModelId, Name)>) -> bool {
        let holder = lock.and_then(|lock| self.get(*self.mailbox.started.get(lock)?));
        holder.is_some_and(|it| it.ledger.status == Status::Running)
    }

    pub fn correlate(&mut self, message: &Message<'_>) -> Step {
        if message.ttl.is_some() && self.models.dialect != Dialect::Camunda8 {
            let fault = Fault::new(runthrough_core::FaultKind::Misuse, "only Camunda 8 keeps a message for a `ttl`");
            return Err(fault.remedy("remove `ttl`, and send the message once its receiver waits").into());
        }
        let mut waits = match (message.correlation_key, message.to) {
            (Some(key), _) if self.models.dialect == Dialect::Camunda8 => self.keyed(message.name, key, &[]),
            (Some(_), _) => {
                let remedy = "use `business_key`, or pick the receiver with `where`";
                let fault = Fault::new(runthrough_core::FaultKind::Misuse, "only Camunda 8 has correlation keys");
                return Err(fault.remedy(remedy).into());
            }
            (None, Some(root)) => self.addressed(root, message).into_iter().collect(),
            (None, None) => Vec::new(),
        };
        let mut reached: Vec<_> = waits.iter().filter_map(|wait| Some(self.get(wait.instance)?.ledger.model)).collect();
        let mut notices: Vec<_> = waits.drain(..).map(|wait| answer(wait, message.data)).collect();
        if message.to.is_none() {
            self.start_by_message(message, &mut reached, &mut notices)?;
        }
        if let Some(until) = message.ttl.and_then(|ttl| self.ambient.now.plus(ttl)) {
            let (name, key) = (message.name.clone(), message.correlation_key.cloned().unwrap_or_default());
            self.mailbox.kept.push(Kept { name, key, data: message.data.clone(), until, reached });
        } else if notices.is_empty() {
            self.ambient.status = Some(if self.models.dialect == Dialect::Camunda8 { 404 } else { 400 });
            let name = message.name;
            return Err(Thrown::Exception(format!(
                "Cannot correlate message '{name}': No process definition or execution matches the parameters"
            )));
        }
        self.tell_all(notices);
        Ok(())
    }

    /// The oldest subscription in a family.
    fn addressed(&self, root: InstanceId, message: &Message<'_>) -> Option<WaitId> {
        let has_key = |id| self.get(id).is_some_and(|it| it.ledger.business_key.as_ref() == message.business_key);
        let family = self.family(root).into_iter();
        family.filter(|(id, _)| message.business_key.is_none() || has_key(*id) || has_key(root)).find_map(
            |(id, instance)| {
                let mut waits = instance.ledger.waits.iter();
                let wait =
                    waits.find(|wait| matches!(&wait.kind, WaitKind::Message(name, _) if name == message.name))?;
                Some(WaitId { instance: id, serial: wait.serial })
            },
        )
    }

    /// The oldest subscription with this key of each process that the message has not reached.
    fn keyed(&self, name: &Name, key: &Name, reached: &[ModelId]) -> Vec<WaitId> {
        let mut reached = reached.to_vec();
        let mut waits =
            self.subscribers(name, |wait| matches!(&wait.kind, WaitKind::Message(_, Some(own)) if **own == *key));
        waits.retain(|wait| {
            let model =
                self.get(wait.instance).map(|instance| instance.ledger.model).filter(|model| !reached.contains(model));
            reached.extend(model);
            model.is_some()
        });
        waits
    }

    fn start_by_message(
        &mut self,
        message: &Message<'_>,
        reached: &mut Vec<ModelId>,
        notices: &mut Vec<(InstanceId, Notice)>,
    ) -> Step {
        let starts = self.starters(Starter::Message(message.name.clone())).to_vec();
        if let [first, second, ..] = starts[..]
            && self.models.dialect_of(first.model) != Dialect::Camunda8
        {
            let what = format!("start with the message `{}`", message.name);
            return Err(self.models.ambiguous(&what, first.model, second.model).into());
        }
        for start in starts {
            let lock = message.correlation_key.map(|key| (start.model, key.clone()));
            if reached.contains(&start.model) || self.is_held(lock.as_ref()) {
                continue;
            }
            let (id, notice) = self.beginning(start, message.data, message.business_key, false);
            self.mailbox.started.extend(lock.map(|lock| (lock, id)));
            reached.push(start.model);
            notices.push((id, notice));
        }
        Ok(())
    }

    /// Delivers one kept message for which a subscription has opened since.
    #[inline]
    pub fn deliver_kept(&mut self, trace: Trace<'_>) -> Option<Result<Outcome, Fault>> {
        if self.mailbox.kept.is_empty() {
            return None;
        }
        let now = self.ambient.now;
        self.mailbox.kept.retain(|kept| kept.until > now);
        let mut kept = self.mailbox.kept.iter().enumerate();
        let (index, wait) =
            kept.find_map(|(index, it)| Some((index, *self.keyed(&it.name, &it.key, &it.reached).first()?)))?;
        let model = self.get(wait.instance)?.ledger.model;
        self.mailbox.kept[index].reached.push(model);
        self.tell_all(vec![answer(wait, &self.mailbox.kept[index].data)]);
        Some(self.complete(Ok(()), trace))
    }
}
