//! A family's recorded past, step by step, behind the engine interface.

use crate::notation::{parse, to_value, to_vars};
use runthrough_core::{
    Call, Catalog, Clock, Command, Engine, Event, Exit, Fault, FaultKind, Incident, InstanceId, InstanceView, ModelId,
    Name, NodeId, Offer, OfferKind, Outcome, Platform, ScopeId, Status, Task, Time, Value, Vars, View, VisitId, WaitId,
    What,
};
use runthrough_scenario::Trace;
use runthrough_store::{ActivityRow, ChangeRow, FactRow, Family, InstanceRow};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// From the record's names to the catalog's ids.
pub(super) struct Index<'c> {
    models: FxHashMap<&'c str, ModelId>,
    nodes: FxHashMap<(&'c str, &'c str), NodeId>,
}

impl<'c> Index<'c> {
    pub fn new(catalog: &'c Catalog) -> Index<'c> {
        Index {
            models: catalog.iter().map(|(id, outline)| (outline.key.as_str(), id)).collect(),
            nodes: catalog.nodes().map(|(id, node)| ((catalog[id.model].key.as_str(), node.id.as_str()), id)).collect(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Happening<'f> {
    Started(&'f InstanceRow),
    Acted,
    Entered(&'f ActivityRow),
    Left(&'f ActivityRow),
    Changed(&'f ChangeRow),
    Began(&'f FactRow),
    Ceased(&'f FactRow),
    Ended(&'f InstanceRow),
}

/// All that happened, in order, each with its step and time.
pub(crate) fn moments(family: &Family) -> Vec<(i64, i64, Happening<'_>)> {
    let mut all = Vec::new();
    let mut add =
        |order: i64, step: Option<i64>, time: Option<i64>, what| all.extend(step.zip(time).map(|it| (it, order, what)));
    for row in &family.instances {
        add(-1, Some(row.step), Some(row.started), Happening::Started(row));
        add(i64::MAX, row.end_step, row.ended, Happening::Ended(row));
    }
    for row in family.actions.iter().filter(|row| row.status != "skipped") {
        add(0, Some(row.step), Some(row.started), Happening::Acted);
    }
    for row in &family.activities {
        add(row.id, Some(row.step), Some(row.started), Happening::Entered(row));
        add(row.end_id.unwrap_or(0), row.end_step, row.ended, Happening::Left(row));
    }
    family.changes.iter().for_each(|row| add(row.id, Some(row.step), Some(row.time), Happening::Changed(row)));
    for row in &family.facts {
        add(row.id, Some(row.step), Some(row.time), Happening::Began(row));
        add(i64::MAX, row.end_step, row.ended, Happening::Ceased(row));
    }
    all.sort_by_key(|((step, _), order, _)| (*step, *order));
    all.into_iter().map(|((step, time), _, what)| (step, time, what)).collect()
}

/// `None` if the change removed the variable.
pub(crate) fn value_of(change: &ChangeRow) -> Option<Value> {
    match change.kind.as_str() {
        "removed" => None,
        "text" => Some(change.text.clone().into()),
        _ => Some(to_value(&parse(change.exact.as_ref().or(change.text.as_ref())))),
    }
}

/// An instance goes by its position in the family, and an offer's scope by its position among the facts, from 1.
pub(super) struct Past<'f> {
    family: &'f Family,
    index: &'f Index<'f>,
    platform: &'f dyn Platform,
    clock: Time,
    now: Time,
    future: std::iter::Peekable<std::vec::IntoIter<(i64, i64, Happening<'f>)>>,
    instances: Vec<(InstanceView, Vars)>,
    facts: BTreeMap<i64, &'f FactRow>,
}

impl<'f> Past<'f> {
    pub fn new(family: &'f Family, index: &'f Index<'f>, platform: &'f dyn Platform, clock: Time) -> Past<'f> {
        let future = moments(family).into_iter().peekable();
        Past { family, index, platform, clock, now: clock, future, instances: Vec::new(), facts: BTreeMap::new() }
    }

    /// Goes through the next step, and gives its time.
    pub fn advance(&mut self, trace: &mut Trace) -> Option<i64> {
        let (step, time, _) = *self.future.peek()?;
        self.now = Time(self.clock.0 + time);
        while let Some((_, _, happening)) = self.future.next_if(|next| next.0 == step) {
            if let Some((instance, what)) = self.undergo(happening) {
                trace.record(Event { time: self.now, instance: self.position(instance), what });
            }
        }
        Some(time)
    }

    fn undergo(&mut self, happening: Happening<'f>) -> Option<(i64, What)> {
        match happening {
            Happening::Started(row) => {
                let model = self.index.models.get(row.model.as_str()).copied().unwrap_or(ModelId(0));
                let parent = row
                    .parent
                    .and_then(|parent| Some((self.position(parent), self.node(parent, row.caller.as_ref())?)));
                let (id, business_key) = (self.position(row.id), row.business_key.clone());
                self.instances
                    .push((InstanceView { id, model, parent, business_key, status: Status::Running }, Vars::new()));
                return Some((row.id, What::Started { model, parent }));
            }
            Happening::Entered(row) => {
                return Some((row.instance, What::Entered(self.node(row.instance, Some(&row.activity))?, VisitId(0))));
            }
            Happening::Left(row) => {
                let exit = if row.status == "cancelled" { Exit::Cancelled } else { Exit::Completed };
                return Some((
                    row.instance,
                    What::Left(self.node(row.instance, Some(&row.activity))?, VisitId(0), exit),
                ));
            }
            Happening::Began(row) if row.kind == "rule" => {
                let rule = self.index.nodes.get(&(row.detail.as_deref()?, row.activity.as_deref()?))?;
                return Some((row.instance, What::Matched(*rule)));
            }
            Happening::Began(row) if row.kind == "call" => {
                let detail = parse(row.detail.as_ref());
                let args = detail["args"].as_array().into_iter().flatten().map(to_value).collect();
                let (key, aliases, vars) = (text(&detail["key"])?, texts(&detail["aliases"]), to_vars(&detail["vars"]));
                return Some((row.instance, What::Called(Box::new(Call { key, aliases, vars, args }))));
            }
            Happening::Began(row) => _ = self.facts.insert(row.id, row),
            Happening::Ceased(row) => _ = self.facts.remove(&row.id),
            Happening::Changed(row) if row.scope == 0 => {
                let position = self.position(row.instance).0 as usize;
                let vars = &mut self.instances.get_mut(position)?.1;
                match value_of(row) {
                    Some(value) => vars.insert(row.name.clone(), value),
                    None => vars.remove(&row.name),
                };
            }
            Happening::Ended(row) => {
                let (position, end) = (self.position(row.id).0 as usize, self.node(row.id, row.outcome.as_ref()));
                self.instances.get_mut(position)?.0.status = Status::Ended(end);
            }
            Happening::Acted | Happening::Changed(_) => {}
        }
        None
    }

    fn position(&self, instance: i64) -> InstanceId {
        InstanceId(self.family.instances.binary_search_by_key(&instance, |row| row.id).unwrap_or(0) as u32)
    }

    fn node(&self, instance: i64, id: Option<&Name>) -> Option<NodeId> {
        let model = &self.family.instances[self.position(instance).0 as usize].model;
        self.index.nodes.get(&(model.as_str(), id?.as_str())).copied()
    }

    /// The instances that have ended at one of these nodes.
    pub fn ended_at(&self, ends: &[NodeId]) -> impl Iterator<Item = InstanceId> {
        let is_there = |view: &&InstanceView| matches!(view.status, Status::Ended(Some(end)) if ends.contains(&end));
        self.instances.iter().map(|(view, _)| view).filter(is_there).map(|view| view.id)
    }

    /// Whether `member` is this instance, or was called by it through any others.
    fn is_under(&self, member: InstanceId, top: InstanceId) -> bool {
        let caller = |id: &InstanceId| Some(self.instances.get(id.0 as usize)?.0.parent?.0).filter(|it| it < id);
        top.0 == 0 || std::iter::successors(Some(member), caller).any(|id| id == top)
    }

    fn holding(&self, top: InstanceId) -> impl Iterator<Item = (u32, InstanceId, NodeId, &'f FactRow)> {
        let is_own = move |(_, row): &(u32, &&FactRow)| self.is_under(self.position(row.instance), top);
        (1..).zip(self.facts.values()).filter(is_own).filter_map(|(position, &row)| {
            Some((position, self.position(row.instance), self.node(row.instance, row.activity.as_ref())?, row))
        })
    }
}

impl Engine for &Past<'_> {
    fn apply(&mut self, _: &Command, _: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        Err(Fault::new(FaultKind::Misuse, "a record cannot be changed"))
    }

    fn offers(&mut self, top: InstanceId) -> Result<Vec<Offer>, Fault> {
        let offer = |(index, instance, node, row): (u32, InstanceId, NodeId, &FactRow)| {
            let detail = || parse(row.detail.as_ref());
            let kind = match row.kind.as_str() {
                "task" => OfferKind::UserTask(Arc::new(task(&detail()))),
                "job" => OfferKind::Worker { topic: text(&detail()["topic"])? },
                "timer" => OfferKind::Timer { due: Time(detail()["due"].as_i64()?) },
                _ => return None,
            };
            Some(Offer { id: WaitId { instance, serial: index }, node, scope: ScopeId { instance, index }, kind })
        };
        Ok(self.holding(top).filter_map(offer).collect())
    }

    fn view(&mut self, top: InstanceId) -> Result<View, Fault> {
        let members = self.instances.iter().map(|(view, _)| view).filter(|view| self.is_under(view.id, top));
        let mut view = View { instances: members.cloned().collect(), ..View::default() };
        for (_, instance, node, row) in self.holding(top) {
            let detail = || row.detail.clone().unwrap_or_default();
            match row.kind.as_str() {
                "token" => view.waiting.push((instance, node)),
                "incident" => view.incidents.push(Incident { instance, node, reason: detail() }),
                "state" => view.states.push((instance, node, interned(&detail()))),
                _ => {}
            }
        }
        Ok(view)
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        let mut vars = self.instances.get(scope.instance.0 as usize).map(|(_, vars)| vars.clone()).unwrap_or_default();
        if let Some(row) = (scope.index as usize).checked_sub(1).and_then(|position| self.facts.values().nth(position))
        {
            vars.merge(&to_vars(&parse(row.detail.as_ref())["vars"]));
        }
        Ok(vars)
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        self.platform.evaluate_recorded(&self.variables(scope)?, self.now, expression)
    }

    fn predict(&mut self, _: InstanceId) -> Result<Option<Vec<NodeId>>, Fault> {
        Err(Fault::new(FaultKind::Unsupported, "a record keeps no predictions").remedy("check them in a suite"))
    }

    fn clock(&self) -> Option<&dyn Clock> {
        Some(*self)
    }
}

impl Clock for Past<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn next_due(&self) -> Option<Time> {
        None
    }
}

fn task(detail: &Json) -> Task {
    let details = detail["details"].as_object().into_iter().flatten();
    Task {
        name: text(&detail["name"]),
        assignee: text(&detail["assignee"]),
        candidate_users: texts(&detail["candidate_users"]),
        candidate_groups: texts(&detail["candidate_groups"]),
        due: detail["due"].as_i64().map(Time),
        details: details.filter_map(|(name, value)| Some((name.into(), text(value)?))).collect(),
    }
}

fn text(json: &Json) -> Option<Name> {
    json.as_str().map(Name::from)
}

fn texts(json: &Json) -> Vec<Name> {
    json.as_array().into_iter().flatten().filter_map(text).collect()
}

/// A view names states by static texts, of which there are only a handful.
fn interned(state: &str) -> &'static str {
    static KNOWN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.iter().copied().find(|known| *known == state).unwrap_or_else(|| {
        known.push(state.to_owned().leak());
        known[known.len() - 1]
    })
}
