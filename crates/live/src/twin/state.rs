//! An engine's state in terms that another engine shares, and where two such states differ.

use runthrough_core::{
    Catalog, Engine, Event, Exit, Fault, InstanceId, Matcher, ModelKind, Name, NodeId, NodeKind, Offer, OfferKind,
    Outcome, Status, Time, Value, Vars, What,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct State {
    /// Sorted by their names, and those of one name by age.
    instances: Vec<Instance>,
}

struct Instance {
    id: InstanceId,
    /// The keys and calls that lead to it.
    name: String,
    status: Status,
    waiting: Vec<NodeId>,
    incidents: Vec<NodeId>,
    /// Of the plan items that have not ended.
    states: Vec<String>,
    /// Sorted by their descriptions, and those that are alike by age.
    offers: Vec<(String, Offer)>,
    visits: BTreeMap<NodeId, usize>,
    vars: Vars,
}

/// Where an offer is, in terms that hold although engines differ in the stages that they offer to complete.
pub struct Place {
    instance: usize,
    description: String,
    /// How many offers that are alike come before it.
    older: usize,
}

pub struct Difference {
    pub subject: String,
    pub found: [String; 2],
}

fn same(subject: impl Into<String>, found: [String; 2]) -> Result<(), Difference> {
    if found[0] == found[1] { Ok(()) } else { Err(Difference { subject: subject.into(), found }) }
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

impl State {
    /// `events` are the starts, entries and exits that stand.
    pub fn of(engine: &mut dyn Engine, events: &[Event], catalog: &Catalog) -> Result<State, Fault> {
        let is_root = |event: &&Event| matches!(event.what, What::Started { model, parent: None } if catalog[model].kind != ModelKind::Decision);
        let mut instances: Vec<Instance> = Vec::new();
        for root in events.iter().filter(is_root).map(|event| event.instance) {
            let (view, offers) = (engine.view(root)?, engine.offers(root)?);
            for own in &view.instances {
                let (id, mut visits) = (own.id, BTreeMap::new());
                let caller =
                    own.parent.and_then(|(parent, call)| Some((instances.iter().find(|it| it.id == parent)?, call)));
                let caller = caller.map(|(parent, call)| format!("{}/{}/", parent.name, catalog[call].id));
                for event in events.iter().filter(|event| event.instance == id) {
                    if let What::Entered(node, _) = event.what
                        && is_recorded_alike(catalog[node].kind)
                    {
                        *visits.entry(node).or_default() += 1;
                    }
                    // Camunda does not tell whether a terminated plan item had started.
                    if let What::Left(node, _, Exit::Cancelled) = event.what
                        && node.index != 0
                        && catalog[node.model].kind == ModelKind::Case
                    {
                        visits.entry(node).and_modify(|count: &mut usize| *count = count.saturating_sub(1));
                    }
                }
                let own_offers = offers.iter().filter(|offer| offer.id.instance == id);
                let states = view.states.iter().filter(|it| it.0 == id && !matches!(it.2, "completed" | "terminated"));
                let mut instance = Instance {
                    id,
                    name: format!("{}{}", caller.unwrap_or_default(), catalog[own.model].key),
                    status: own.status,
                    waiting: view.waiting.iter().filter(|(owner, _)| *owner == id).map(|(_, node)| *node).collect(),
                    incidents: view.incidents.iter().filter(|it| it.instance == id).map(|it| it.node).collect(),
                    offers: own_offers.map(|offer| (described(offer, catalog), offer.clone())).collect(),
                    states: states.map(|(_, node, state)| format!("{} {state}", catalog[*node].id)).collect(),
                    visits,
                    vars: engine.variables(id.scope())?,
                };
                instance.waiting.sort();
                instance.incidents.sort();
                instance.states.sort();
                instance.offers.sort_by(|one, other| one.0.cmp(&other.0));
                instances.push(instance);
            }
        }
        instances.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(State { instances })
    }

    pub fn position(&self, id: InstanceId) -> Option<usize> {
        self.instances.iter().position(|instance| instance.id == id)
    }

    pub fn instance(&self, position: usize) -> Option<InstanceId> {
        Some(self.instances.get(position)?.id)
    }

    pub fn find_offer(&self, fits: &dyn Fn(&Offer) -> bool) -> Option<Place> {
        self.instances.iter().enumerate().find_map(|(instance, it)| {
            let position = it.offers.iter().position(|(_, offer)| fits(offer))?;
            let description = it.offers[position].0.clone();
            let older = it.offers[..position].iter().filter(|(text, _)| *text == description).count();
            Some(Place { instance, description, older })
        })
    }

    pub fn offer(&self, place: Place) -> Option<&Offer> {
        let offers = self.instances.get(place.instance)?.offers.iter();
        offers.filter(|(text, _)| *text == place.description).nth(place.older).map(|(_, offer)| offer)
    }

    pub fn compare(&self, other: &State, catalog: &Catalog) -> Result<(), Difference> {
        same("their instances", [self, other].map(|state| listed(state.instances.iter().map(|it| &it.name))))?;
        self.instances.iter().zip(&other.instances).try_for_each(|(one, other)| compare([one, other], catalog))
    }
}

fn compare(both: [&Instance; 2], catalog: &Catalog) -> Result<(), Difference> {
    let (name, ids) = (&both[0].name, |nodes: &[NodeId]| listed(nodes.iter().map(|node| &catalog[*node].id)));
    same(format!("the incidents of {name}"), both.map(|it| ids(&it.incidents)))?;
    let whereabouts = |instance: &Instance| match instance.status {
        Status::Running => format!("waits at {}", ids(&instance.waiting)),
        Status::Ended(_) => "has ended".to_owned(),
    };
    same(format!("where {name} is"), both.map(whereabouts))?;
    for node in both.iter().flat_map(|it| it.visits.keys()).collect::<BTreeSet<_>>() {
        same(
            format!("the visits of {} in {name}", catalog[*node].id),
            both.map(|it| it.visits.get(node).unwrap_or(&0).to_string()),
        )?;
    }
    let end = |instance: &Instance| if let Status::Ended(Some(end)) = instance.status { ids(&[end]) } else { ids(&[]) };
    same(format!("the last end event of {name}"), both.map(end))?;
    same(format!("the plan items of {name}"), both.map(|it| listed(&it.states)))?;
    // No server tells whether it would let a user complete a stage.
    let is_told =
        |(_, offer): &&(String, Offer)| offer.kind != OfferKind::Receive || catalog[offer.node].kind != NodeKind::Scope;
    same(format!("what {name} offers"), both.map(|it| listed(it.offers.iter().filter(is_told).map(|(text, _)| text))))?;
    for variable in both.iter().flat_map(|it| it.vars.keys()).collect::<BTreeSet<&Name>>() {
        let values = both.map(|it| it.vars.get(variable));
        if !values[0].zip(values[1]).is_some_and(|(one, other)| is_alike(one, other)) {
            let found = values.map(|value| value.map_or("not set".to_owned(), Value::to_string));
            return Err(Difference { subject: format!("the variable {variable} of {name}"), found });
        }
    }
    Ok(())
}

/// Engines record gateways, and events that catch, each in its own way.
fn is_recorded_alike(kind: NodeKind) -> bool {
    !matches!(kind, NodeKind::Gateway | NodeKind::CatchEvent | NodeKind::BoundaryEvent | NodeKind::StartEvent)
}

fn is_alike(one: &Value, other: &Value) -> bool {
    Matcher::Equal(one.clone()).matches(Some(other), Time::START)
}

fn described(offer: &Offer, catalog: &Catalog) -> String {
    let sorted = |names: &[Name]| listed(names.iter().collect::<BTreeSet<_>>());
    let kind = match &offer.kind {
        OfferKind::UserTask(task) => {
            let parts = [
                task.assignee.as_ref().map(|assignee| format!(" of {assignee}")),
                (!task.candidate_users.is_empty()).then(|| format!(" for {}", sorted(&task.candidate_users))),
                (!task.candidate_groups.is_empty())
                    .then(|| format!(" for the groups {}", sorted(&task.candidate_groups))),
                task.due.map(|due| format!(" due {due}")),
            ];
            format!("task{}", parts.into_iter().flatten().collect::<String>())
        }
        OfferKind::Worker { topic } => format!("topic {topic}"),
        OfferKind::Timer { due } | OfferKind::Job { due } => format!("due {due}"),
        OfferKind::Message { name, .. } => format!("message {name}"),
        OfferKind::Signal { name } => format!("signal {name}"),
        OfferKind::Event { key } => format!("event {key}"),
        other => format!("{other:?}").to_lowercase(),
    };
    format!("{} ({kind})", catalog[offer.node].id)
}

/// Refusals are alike whatever their words.
pub fn compare_outcomes(outcomes: &[Outcome; 2], catalog: &Catalog) -> Result<(), Difference> {
    let told = |outcome: &Outcome| match outcome {
        Outcome::Done(None) => "it went through".to_owned(),
        Outcome::Done(Some(result)) => format!("the result is {result}"),
        Outcome::Paused(paused) => format!("paused {:?} {}", paused.stop.moment, catalog[paused.stop.node].id),
        Outcome::Refused(refusal) => format!("refused: {}", refusal.reason),
    };
    match outcomes {
        [Outcome::Refused(_), Outcome::Refused(_)] => Ok(()),
        [Outcome::Done(Some(one)), Outcome::Done(Some(other))] if is_alike(one, other) => Ok(()),
        _ => same("the outcome of this step", outcomes.each_ref().map(told)),
    }
}
