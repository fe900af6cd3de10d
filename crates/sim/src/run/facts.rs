//! What holds of an instance over a span of steps: its waiting tokens, offers, incidents and states.

use super::pen::Pen;
use super::recorder::Seen;
use crate::notation::{Object, of_given, of_turn, of_value, of_vars, to_name};
use runthrough_core::{Answered, Call, InstanceId, Name, NodeId, Offer, OfferKind, Value, Vars, View, What};
use runthrough_store::FactRow;
use serde_json::{Value as Json, json};

#[derive(Debug, PartialEq)]
pub(super) enum Held {
    Token,
    /// With the variables that only the waiting activity sees.
    Offer(Offer, Vars),
    Incident(Name),
    State(&'static str),
}

pub(super) type Holding = (InstanceId, NodeId, Held);

pub(super) struct Fact {
    holding: Holding,
    instance: i64,
    id: i64,
    time: i64,
    step: i64,
}

pub(super) fn of_view(view: View) -> Vec<Holding> {
    let tokens = view.waiting.into_iter().map(|(instance, node)| (instance, node, Held::Token));
    let incidents = view.incidents.into_iter().map(|it| (it.instance, it.node, Held::Incident(it.reason)));
    let states = view.states.into_iter().map(|(instance, node, state)| (instance, node, Held::State(state)));
    tokens.chain(incidents).chain(states).collect()
}

/// Writes the facts that no longer hold, and begins those that are new.
pub(super) fn update(
    facts: &mut Vec<Fact>,
    holding: Vec<Holding>,
    pen: &mut Pen<'_>,
    id: impl Fn(InstanceId) -> i64,
) -> Seen {
    let mut old: Vec<_> = std::mem::replace(facts, Vec::with_capacity(holding.len())).into_iter().map(Some).collect();
    let (mut seen, mut next) = (Seen { opened: Vec::new(), closed: Vec::new() }, 0);
    for holding in holding {
        // Both lists are in much the same order, so the search goes on where the last one ended.
        let found =
            (next..old.len()).chain(0..next).find(|at| old[*at].as_ref().is_some_and(|it| it.holding == holding));
        next = found.map_or(next, |at| at + 1);
        let is_new = found.is_none();
        let instance = id(holding.0);
        let fact = found.and_then(|at| old[at].take()).unwrap_or_else(|| Fact::new(pen, holding, instance));
        seen.opened.extend(fact.offer().filter(|_| is_new).cloned());
        facts.push(fact);
    }
    for fact in old.into_iter().flatten() {
        // A task that was only assigned anew is still the same task.
        match fact.offer().map(|offer| (offer, seen.opened.iter().position(|new| new.id == offer.id))) {
            Some((_, Some(position))) => _ = seen.opened.remove(position),
            Some((offer, None)) if is_work(offer) => seen.closed.push(offer.id),
            _ => {}
        }
        fact.write(pen, true);
    }
    seen
}

impl Fact {
    pub fn new(pen: &mut Pen<'_>, holding: Holding, instance: i64) -> Fact {
        Fact { holding, instance, id: pen.next_entry(), time: pen.time, step: pen.step }
    }

    pub fn offer(&self) -> Option<&Offer> {
        match &self.holding.2 {
            Held::Offer(offer, _) => Some(offer),
            _ => None,
        }
    }

    pub fn write(self, pen: &mut Pen<'_>, has_ended: bool) {
        let Fact { holding: (_, node, held), instance, id, time, step } = self;
        let (kind, detail) = match held {
            Held::Token => ("token", None),
            Held::Incident(reason) => ("incident", Some(reason)),
            Held::State(state) => ("state", Some(Name::new_static(state))),
            Held::Offer(offer, locals) => {
                let Some((kind, mut detail)) = described(&offer.kind) else { return };
                detail.extend((!locals.is_empty()).then(|| ("vars".to_owned(), of_vars(&locals))));
                (kind, (!detail.is_empty()).then(|| to_name(&detail)))
            }
        };
        let (kind, activity) = (Name::new_static(kind), Some(pen.catalog[node].id.clone()));
        let (ended, end_step) = has_ended.then_some((pen.time, pen.step)).unzip();
        FactRow { instance, id, kind, activity, detail, time, ended, step, end_step }.add_to(&mut pen.batch);
    }
}

/// `None` for the offers that no expectation asks about.
fn described(offer: &OfferKind) -> Option<(&'static str, Object)> {
    let mut detail = Object::new();
    let mut put = |key: &str, value: Option<Json>| detail.extend(value.map(|value| (key.to_owned(), value)));
    let list = |names: &[Name]| (!names.is_empty()).then(|| names.iter().map(Name::as_str).collect());
    let kind = match offer {
        OfferKind::UserTask(task) => {
            put("name", task.name.as_deref().map(Json::from));
            put("assignee", task.assignee.as_deref().map(Json::from));
            put("candidate_users", list(&task.candidate_users));
            put("candidate_groups", list(&task.candidate_groups));
            put("due", task.due.map(|due| due.0.into()));
            let details = task.details.iter().map(|(name, text)| (name.as_str(), text.as_str()));
            put("details", (!task.details.is_empty()).then(|| details.collect()));
            "task"
        }
        OfferKind::Worker { topic } => {
            put("topic", Some(topic.as_str().into()));
            "job"
        }
        OfferKind::Timer { due } => {
            put("due", Some(due.0.into()));
            "timer"
        }
        _ => return None,
    };
    Some((kind, detail))
}

pub(super) fn call(call: &Call, answer: Option<What>) -> Json {
    let aliases: Json = call.aliases.iter().map(Name::as_str).collect();
    let args: Json = call.args.iter().map(of_value).collect();
    let mut detail = json!({"key": call.key.as_str(), "aliases": aliases, "vars": of_vars(&call.vars), "args": args});
    if let Some(What::Answered(answer)) = answer {
        match &*answer {
            Answered::Mock(turn) => detail["answer"] = of_turn(turn),
            Answered::Bean(result) => detail["result"] = of_given(result),
        }
    }
    detail
}

/// Whether a pool could list it.
pub(super) fn is_work(offer: &Offer) -> bool {
    use OfferKind::{Action, Activation, Listener, Receive};
    has_variables(offer) || matches!(offer.kind, Receive | Activation | Listener | Action(_))
}

pub(super) fn has_variables(offer: &Offer) -> bool {
    matches!(offer.kind, OfferKind::UserTask(_) | OfferKind::Worker { .. })
}

/// Not a number, too, is the same as itself.
pub(super) fn is_same(one: &Value, other: &Value) -> bool {
    one == other || matches!((one, other), (Value::Double(one), Value::Double(other)) if one.is_nan() && other.is_nan())
}
