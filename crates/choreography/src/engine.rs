//! The monitors behind the engine interface. Each instance is one conversation.

use crate::conversation::Conversation;
use crate::message::Signature;
use crate::model::VariableIx;
use crate::observer::Observer;
use crate::platform::Choreographies;
use crate::xpath::{Expression, Gap};
use runthrough_core::{
    Answer, Clock, Command, Delivery, Detail, Digest, Direction, EVALUATE_STATE, Engine, Entry, Event, Exchange, Fault,
    FaultKind, Fork, InstanceId, InstanceView, ModelId, NodeId, Offer, OfferKind, Outcome, Refusal, ScopeId, Setup,
    Status, Time, Value, Vars, Verb, View, WaitId, What,
};
use std::sync::Arc;

/// What a service would answer to a message that it does not expect now.
const CONFLICT: u16 = 409;

#[derive(Clone)]
pub struct Monitors<'a> {
    platform: &'a Choreographies,
    conversations: Vec<Arc<Conversation<'a>>>,
    now: Time,
    detail: Detail,
}

impl<'a> Monitors<'a> {
    pub fn new(platform: &'a Choreographies, setup: Setup<'_>) -> Monitors<'a> {
        Monitors { platform, conversations: Vec::new(), now: setup.clock, detail: setup.detail }
    }

    /// If the event would be accepted: its message, and the number of its session at that participant. Nothing changes.
    pub fn would_accept(&self, within: InstanceId, event: &Exchange) -> Result<Option<(&'a Signature, u64)>, Fault> {
        let conversation = self.conversation(within)?;
        let messages = &conversation.prepared.model.messages;
        let accepted = conversation.judge(event, self.now)?.ok();
        Ok(accepted.map(|(_, accepted)| (&messages[accepted.taken.message].signature, accepted.session)))
    }

    fn conversation(&self, instance: InstanceId) -> Result<&Conversation<'a>, Fault> {
        let conversation = self.conversations.get(instance.0 as usize).map(Arc::as_ref);
        conversation.ok_or_else(|| Fault::new(FaultKind::Misuse, "no such choreography has been started"))
    }

    /// Changes a conversation, and reports how its offers change.
    fn change<T>(
        &mut self,
        instance: InstanceId,
        until: Time,
        trace: &mut dyn FnMut(Event),
        change: impl FnOnce(&mut Conversation<'a>, &mut dyn FnMut(Time, What)) -> T,
    ) -> Result<T, Fault> {
        let before = if self.detail >= Detail::Full { self.offers_at(instance, self.now)? } else { Vec::new() };
        self.conversation(instance)?;
        let conversation = Arc::make_mut(&mut self.conversations[instance.0 as usize]);
        let result = change(conversation, &mut |time, what| trace(Event { time, instance, what }));
        self.announce(instance, &before, until, trace)?;
        Ok(result)
    }

    fn announce(
        &self,
        instance: InstanceId,
        before: &[Offer],
        time: Time,
        trace: &mut dyn FnMut(Event),
    ) -> Result<(), Fault> {
        let after = if self.detail >= Detail::Full { self.offers_at(instance, time)? } else { Vec::new() };
        let closed = before.iter().filter(|offer| !after.contains(offer)).map(|offer| What::Closed(offer.id));
        let opened =
            after.iter().filter(|offer| !before.contains(offer)).map(|offer| What::Opened(offer.clone().into()));
        closed.chain(opened).chain([What::Committed]).for_each(|what| trace(Event { time, instance, what }));
        Ok(())
    }

    fn offers_at(&self, instance: InstanceId, now: Time) -> Result<Vec<Offer>, Fault> {
        let conversation = self.conversation(instance)?;
        let offers = conversation.offers(now).into_iter().map(|(message, event)| Offer {
            id: WaitId { instance, serial: message as u32 * 2 + u32::from(event.direction == Direction::Receive) },
            node: NodeId { model: conversation.prepared.id, index: conversation.prepared.model.messages[message].node },
            scope: instance.scope(),
            kind: OfferKind::Exchange(Arc::new(event)),
        });
        let mut offers: Vec<_> = offers.collect();
        offers.sort_by_key(|offer| offer.id);
        Ok(offers)
    }

    fn start(&mut self, model: ModelId, data: &Vars, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        if let Some((name, _)) = data.iter().find(|(name, value)| *name != EVALUATE_STATE || value.as_bool().is_none())
        {
            let fault = Fault::new(FaultKind::Misuse, format!("a choreography cannot be started with this `{name}`"));
            return Err(fault.remedy(format!(
                "its variables come from messages; only `{EVALUATE_STATE}`, true or false, may be given"
            )));
        }
        let evaluates_state =
            self.platform.evaluate_state.or(data.get(EVALUATE_STATE).and_then(Value::as_bool)).unwrap_or(true);
        let (instance, time) = (InstanceId(self.conversations.len() as u32), self.now);
        self.conversations.push(Arc::new(Conversation::new(self.platform.prepared(model), evaluates_state, time)));
        trace(Event { time, instance, what: What::Started { model, parent: None } });
        self.announce(instance, &[], time, trace)?;
        Ok(Outcome::Done(None))
    }

    fn exchange(
        &mut self,
        within: InstanceId,
        event: &Exchange,
        trace: &mut dyn FnMut(Event),
    ) -> Result<Outcome, Fault> {
        let now = self.now;
        match self.conversation(within)?.judge(event, now)? {
            Err(reason) => Ok(Outcome::Refused(refusal(reason))),
            Ok(accepted) => self.change(within, now, trace, |conversation, trace| {
                Outcome::Done(conversation.accept(event, accepted, now, &mut |what| trace(now, what)).map(Value::text))
            }),
        }
    }

    fn answer(&mut self, wait: WaitId, data: &Vars, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        match self.offers(wait.instance)?.into_iter().find(|offer| offer.id == wait).map(|offer| offer.kind) {
            Some(OfferKind::Exchange(event)) => {
                let content = if data.is_empty() { Value::Null } else { data.clone().into() };
                self.exchange(wait.instance, &Exchange { content, ..Exchange::clone(&event) }, trace)
            }
            _ => Ok(Outcome::Refused(refusal("that message is not on offer".into()))),
        }
    }

    fn advance(&mut self, until: Time, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let mut unhandled = None;
        for index in 0..self.conversations.len() {
            if self.conversations[index].next_due().is_some_and(|due| due <= until) {
                let raised = self.change(InstanceId(index as u32), until, trace, |conversation, trace| {
                    conversation.advance(until, trace)
                })??;
                unhandled = unhandled.or(raised);
            }
        }
        self.now = self.now.max(until);
        Ok(unhandled.map_or(Outcome::Done(None), |reason| Outcome::Refused(refusal(reason))))
    }
}

fn refusal(reason: String) -> Refusal {
    Refusal { status: CONFLICT, reason, at: None }
}

impl Engine for Monitors<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let now = self.now;
        match &command.verb {
            Verb::Start { model, entry: Entry::Default, business_key: None } => {
                self.start(*model, &command.data, trace)
            }
            Verb::Deliver(Delivery::Exchange { within, event }) => self.exchange(*within, event, trace),
            Verb::Deliver(Delivery::Silence { within }) => self.change(*within, now, trace, |conversation, trace| {
                let open = conversation.conclude(now, &mut |what| trace(now, what));
                Outcome::Done(Some(Value::list(open.into_iter().map(Value::from))))
            }),
            Verb::Answer(wait, Answer::Complete) => self.answer(*wait, &command.data, trace),
            Verb::AdvanceTo(time) => self.advance(*time, trace),
            Verb::Settle => Ok(Outcome::Done(None)),
            _ => Err(Fault::new(FaultKind::Unsupported, "this step does not apply to a choreography")
                .remedy("use `send`, `receive` and `wait`")),
        }
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.offers_at(root, self.now)
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        let mut waiting: Vec<_> = self.offers(root)?.into_iter().map(|offer| (root, offer.node)).collect();
        waiting.dedup();
        let conversation = self.conversation(root)?;
        let status = if conversation.is_complete() { Status::Ended(None) } else { Status::Running };
        let instance =
            InstanceView { id: root, model: conversation.prepared.id, parent: None, business_key: None, status };
        Ok(View { instances: vec![instance], waiting, ..View::default() })
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        let conversation = self.conversation(scope.instance)?;
        let name = |variable: &VariableIx| conversation.prepared.model.variables[*variable].name.clone();
        Ok(conversation.variables.iter().map(|(variable, datum)| (name(variable), datum.value())).collect())
    }

    fn evaluate(&mut self, scope: ScopeId, text: &str) -> Result<Value, Fault> {
        let observer = Observer { conversation: self.conversation(scope.instance)?, now: self.now };
        let model = &observer.conversation.prepared.model;
        let datum = Expression::parse(text, &model.namespaces, model, None).datum(&observer).map_err(|gap| {
            let problem = match gap {
                Gap::Broken(problem) => problem,
                Gap::Unknown | Gap::Unset => "it reads something that no event has given a value".into(),
            };
            Fault::new(FaultKind::Misuse, format!("cannot evaluate `{}`: {problem}", runthrough_source::excerpt(text)))
        })?;
        Ok(datum.value())
    }

    fn forking<'s>(&self) -> Option<&(dyn Fork + 's)>
    where
        Self: 's,
    {
        Some(self)
    }

    fn clock(&self) -> Option<&dyn Clock> {
        Some(self)
    }
}

impl Fork for Monitors<'_> {
    fn fork<'s>(&self) -> Box<dyn Engine + Send + 's>
    where
        Self: 's,
    {
        Box::new(self.clone())
    }

    fn fingerprint(&self) -> u128 {
        let mut digest = Digest::default();
        self.conversations.iter().for_each(|conversation| conversation.fingerprint(self.now, &mut digest));
        digest.wide()
    }
}

impl Clock for Monitors<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn next_due(&self) -> Option<Time> {
        self.conversations.iter().filter_map(|conversation| conversation.next_due()).min()
    }
}
