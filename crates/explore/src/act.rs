//! One thing that a scenario does, with the answers that mocks give meanwhile.

use runthrough_core::{
    Action, Answer, Answered, Catalog, Cue, Delivery, Entry, Exchange, Given, InstanceId, ModelId, Name, NodeId, Offer,
    OfferKind, Period, Reply, Time, Turn, Value, Vars, Verb, format_name,
};
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Act {
    pub deed: Deed,
    /// What waits for it. For a start, where the instance is to begin, if not as usual.
    pub node: Option<NodeId>,
    pub data: Vars,
    pub cues: Vec<Cue>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Deed {
    Start(ModelId),
    Decide(ModelId),
    Complete,
    Throw(Name),
    Escalate(Name),
    Fail,
    Timer,
    /// No suite can say this, since its jobs run in their order.
    Job,
    Activate,
    Occur,
    Message(Name),
    Signal(Name),
    Event(Name),
    Set,
    Wait(Period),
    Action(Arc<Action>),
    Exchange(Arc<Exchange>),
}

pub(crate) const FAILURE: &str = "it failed";

impl Act {
    pub fn new(deed: Deed, node: Option<NodeId>) -> Act {
        Act { deed, node, data: Vars::new(), cues: Vec::new() }
    }

    /// What the runner would tell the engine; `None` if nothing waits for it.
    pub fn verb(&self, root: Option<InstanceId>, offers: &[Offer], key: Option<Name>, now: Time) -> Option<Verb> {
        let answer = |answer: Answer| {
            let offer = offers.iter().find(|offer| Some(offer.node) == self.node && self.fits(&offer.kind))?;
            Some(Verb::Answer(offer.id, answer))
        };
        Some(match (&self.deed, root) {
            (Deed::Start(model), _) => {
                let entry = self.node.map_or(Entry::Default, |node| Entry::Before(vec![node]));
                Verb::Start { model: *model, entry, business_key: key }
            }
            (Deed::Timer, None) => {
                Verb::Start { model: self.node?.model, entry: Entry::Event(self.node?), business_key: None }
            }
            (Deed::Decide(model), _) => Verb::Decide(*model),
            (Deed::Complete | Deed::Timer | Deed::Job | Deed::Activate | Deed::Occur, _) => answer(Answer::Complete)?,
            (Deed::Throw(code), _) => answer(Answer::Throw { code: code.clone(), reason: None })?,
            (Deed::Escalate(code), _) => answer(Answer::Escalate { code: code.clone() })?,
            (Deed::Fail, _) => answer(Answer::Fail { reason: FAILURE.into() })?,
            (Deed::Message(name), to) => Verb::Deliver(Delivery::Message {
                name: name.clone(),
                to,
                business_key: key,
                correlation_key: None,
                ttl: None,
            }),
            (Deed::Signal(name), _) => Verb::Deliver(Delivery::Signal { name: name.clone() }),
            (Deed::Event(key), _) => Verb::Deliver(Delivery::Event { key: key.clone() }),
            (Deed::Set, root) => Verb::Set(root?.scope()),
            (Deed::Wait(period), _) => Verb::AdvanceTo(now.plus(*period)?),
            (Deed::Action(action), to) => Verb::Deliver(Delivery::Action {
                to: to?,
                name: action.name.clone(),
                user: Vars::new(),
                response: action.response.clone(),
            }),
            (Deed::Exchange(event), within) => {
                Verb::Deliver(Delivery::Exchange { within: within?, event: Box::new(Exchange::clone(event)) })
            }
        })
    }

    fn fits(&self, kind: &OfferKind) -> bool {
        match kind {
            OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive => {
                matches!(self.deed, Deed::Complete | Deed::Throw(_) | Deed::Escalate(_) | Deed::Fail)
            }
            OfferKind::Timer { .. } => self.deed == Deed::Timer,
            OfferKind::Job { .. } => self.deed == Deed::Job,
            OfferKind::Activation => self.deed == Deed::Activate,
            OfferKind::Listener => self.deed == Deed::Occur,
            _ => false,
        }
    }

    /// Whether variables can come in with it.
    pub fn carries(&self) -> bool {
        !matches!(self.deed, Deed::Timer | Deed::Job | Deed::Fail | Deed::Wait(_) | Deed::Action(_) | Deed::Exchange(_))
    }

    pub fn answer(&self, key: &str, call: u32, is_bean: bool) -> Option<&Answered> {
        let fits =
            |cue: &&Cue| (cue.key.as_str(), cue.call, matches!(cue.answer, Answered::Bean(_))) == (key, call, is_bean);
        self.cues.iter().find(fits).map(|cue| &cue.answer)
    }

    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.cues.iter().filter_map(|cue| if let Answered::Mock(turn) = &cue.answer { Some(&turn.reply) } else { None })
    }

    /// Whether it, or one of its mocks, throws or fails.
    pub fn raises(&self) -> bool {
        matches!(self.deed, Deed::Throw(_) | Deed::Escalate(_) | Deed::Fail)
            || self.replies().any(|reply| matches!(reply, Reply::Throw { .. } | Reply::Fail(_)))
    }

    pub fn cue(&mut self, key: &Name, call: u32, answer: Answered) {
        let is_bean = |answer: &Answered| matches!(answer, Answered::Bean(_));
        self.cues.retain(|cue| (&cue.key, cue.call, is_bean(&cue.answer)) != (key, call, is_bean(&answer)));
        self.cues.push(Cue { key: key.clone(), call, answer });
    }

    /// Lets a variable come in with the act itself or with a call of a mock; `None` takes it out.
    pub fn give(&mut self, call: Option<&(Name, u32)>, name: &Name, value: Option<Value>) {
        let Some((key, call)) = call else {
            self.data.remove(name);
            return self.data.extend(value.map(|value| (name.clone(), value)));
        };
        let mut reply = match self.answer(key, *call, false) {
            Some(Answered::Mock(turn)) => turn.reply.clone(),
            _ => Reply::Output(Vec::new()),
        };
        if let Reply::Output(values) | Reply::Throw { with: values, .. } = &mut reply {
            values.retain(|(given, _)| given != name);
            values.extend(value.map(|value| (name.clone(), Given::Value(value))));
        }
        self.cue(key, *call, Answered::Mock(Turn::from(reply)));
    }
}

/// How a suite names this node and no other.
pub(crate) fn reference(catalog: &Catalog, node: NodeId) -> Name {
    let id = &catalog[node].id;
    match catalog.nodes().any(|(other, it)| other.model != node.model && it.id == *id) {
        true => format_name!("{}/{id}", catalog[node.model].key),
        false => id.clone(),
    }
}
