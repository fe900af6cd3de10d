//! Turns an engine's events into rows. A row is written once, when it is complete or the run ends,
//! so only open instances are in memory.

use super::Stage;
use super::facts::{self, Fact, Held};
use super::pen::{Pen, Visit, text_and_number};
use crate::notation::{Object, to_name};
use runthrough_core::limits::Limit;
use runthrough_core::{
    Engine, Event, Fault, FaultKind, FlowId, InstanceId, Luck, Name, NodeId, Offer, Value, Vars, WaitId, What,
};
use runthrough_scenario::Trace;
use runthrough_store::{ActionRow, Batch, Finish, FlowRow, InstanceRow, Stored, VariableRow};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

static STEPS_AT_ONCE: Limit = Limit::new("RUNTHROUGH_MAX_INSTANT_ACTIONS", 100_000);

/// So many cells go to the store in one transaction.
const BATCH: usize = 200_000;

pub(super) struct Recorder<'s> {
    stage: &'s Stage<'s>,
    /// The events of the current step.
    pub trace: Trace,
    pub now: i64,
    /// The one that acts in the current step.
    pub agent: Option<Name>,
    /// Of the instances that the current step starts.
    luck: Luck,
    pen: Pen<'s>,
    instances: FxHashMap<InstanceId, Box<Instance>>,
    /// The roots of the instances that the current step has moved, and that are yet to be observed.
    moved: Vec<InstanceId>,
    flows: FxHashMap<FlowId, i64>,
    actions: i64,
    started: i64,
    /// On a live engine this can be after the simulation's end.
    last_change: i64,
}

struct Instance {
    row: InstanceRow,
    root: InstanceId,
    luck: Luck,
    visits: Vec<Visit>,
    vars: Vars,
    has_moved: bool,
    family: Family,
}

/// What only a root instance keeps.
#[derive(Default)]
struct Family {
    members: SmallVec<[InstanceId; 2]>,
    facts: Vec<Fact>,
    has_locals: bool,
    is_queued: bool,
    /// A time, and how many steps it has taken then.
    pace: (i64, u64),
}

/// How a family's offers have changed.
pub(super) struct Seen {
    pub opened: Vec<Offer>,
    pub closed: Vec<WaitId>,
}

impl<'s> Recorder<'s> {
    pub fn new(stage: &'s Stage<'s>, lane: u64) -> Recorder<'s> {
        let (shard, shards) = stage.plan.shard;
        let part = ((lane * shards + shard).cast_signed(), (stage.lanes * shards).cast_signed());
        let catalog = stage.plan.platform.catalog();
        let pen = Pen { catalog, batch: Batch::new(stage.run), time: 0, step: 0, action: None, entries: 0, part };
        let (trace, instances, moved, flows) = Default::default();
        Recorder {
            stage,
            trace,
            now: 0,
            agent: None,
            luck: Luck::new(0),
            pen,
            instances,
            moved,
            flows,
            actions: 0,
            started: 0,
            last_change: 0,
        }
    }

    pub fn begin(&mut self, now: i64, seed: u64) {
        (self.now, self.agent, self.luck) = (now, None, Luck::new(seed));
        (self.pen.time, self.pen.step, self.pen.action) = (now, self.pen.step + 1, None);
    }

    /// Makes the current step an action.
    pub fn next_action(&mut self) -> ActionRow {
        let id = self.pen.nth(self.actions);
        (self.actions, self.pen.action) = (self.actions + 1, Some(id));
        ActionRow { id, step: self.pen.step, started: self.now, ..ActionRow::default() }
    }

    pub fn add_action(&mut self, row: ActionRow) {
        row.add_to(&mut self.pen.batch);
    }

    pub fn is_open(&self, id: InstanceId) -> bool {
        self.instances.get(&id).is_some_and(|instance| instance.row.ended.is_none())
    }

    pub fn id(&self, id: InstanceId) -> Option<i64> {
        Some(self.instances.get(&id)?.row.id)
    }

    fn open_offers(&self, member: InstanceId) -> impl Iterator<Item = &Offer> {
        let root = self.instances.get(&member).and_then(|instance| self.instances.get(&instance.root));
        root.into_iter().flat_map(|root| &root.family.facts).filter_map(Fact::offer)
    }

    /// Those of the instance's whole family, oldest first.
    pub fn offers(&self, member: InstanceId) -> SmallVec<[Offer; 2]> {
        self.open_offers(member).cloned().collect()
    }

    pub fn offer(&self, wait: WaitId) -> Option<Offer> {
        self.open_offers(wait.instance).find(|offer| offer.id == wait).cloned()
    }

    /// Depends on the instance's starting action, the activity and the visit.
    pub fn seed_for(&mut self, offer: &Offer) -> u64 {
        let activity = &self.pen.catalog[offer.node].id;
        self.instances.get_mut(&offer.id.instance).map_or(0, |instance| instance.luck.seed_for("work", activity))
    }

    pub fn taken(&mut self, wait: WaitId, time: i64, worker: (usize, u32)) {
        let mut visits = self.instances.get_mut(&wait.instance).into_iter().flat_map(|instance| &mut instance.visits);
        if let Some(visit) = visits.find(|visit| visit.waits.contains(&wait.serial)) {
            visit.taken = Some((time.max(visit.started), worker));
        }
    }

    /// Has the instance observed after this step, even if it gives no event.
    pub fn touch(&mut self, id: InstanceId) {
        let Some(instance) = self.instances.get_mut(&id).filter(|instance| !instance.has_moved) else { return };
        instance.has_moved = true;
        let root = instance.root;
        if self.instances.get_mut(&root).is_some_and(|root| !std::mem::replace(&mut root.family.is_queued, true)) {
            self.moved.push(root);
        }
    }

    /// Notes a message or signal in the other families that it has moved, for their replay.
    pub fn reached(&mut self, subject: Option<i64>, request: &Object) {
        for root in self.moved.iter().filter_map(|root| self.id(*root)).collect::<Vec<_>>() {
            if Some(root) != subject && self.moved.len() > usize::from(subject.is_some()) {
                self.pen.note(root, "reached", None, Some(to_name(request)));
            }
        }
    }

    /// Records the step's events, and gives the first root instance that they start.
    pub fn digest(&mut self) -> Option<(InstanceId, i64)> {
        let (mut events, mut first) = (std::mem::take(&mut self.trace.events), None);
        let mut last_known = self.moved.first().and_then(|root| self.id(*root));
        let mut unread = events.drain(..).peekable();
        while let Some(Event { instance: id, what, .. }) = unread.next() {
            match what {
                What::Started { model, parent } => {
                    let row = self.start(id, self.pen.catalog[model].key.clone(), parent);
                    first = first.or(parent.is_none().then_some((id, row)));
                }
                What::Called(call) => {
                    let answer = unread.next_if(|next| matches!(next.what, What::Answered(_))).map(|next| next.what);
                    // A callee whose start was rolled back has no row, but its calls stand.
                    if let Some(instance) = self.id(id).or(last_known) {
                        self.pen.note(instance, "call", None, Some(to_name(&facts::call(&call, answer))));
                    }
                }
                what => self.apply(id, what),
            }
            self.touch(id);
            last_known = self.id(id).or(last_known);
        }
        drop(unread);
        self.trace.events = events;
        self.trace.clear();
        // They are taken from the end.
        self.moved.reverse();
        first
    }

    fn start(&mut self, id: InstanceId, model: Name, parent: Option<(InstanceId, NodeId)>) -> i64 {
        let own = self.pen.nth(self.started);
        self.started += 1;
        let mut row =
            InstanceRow { id: own, root: own, model, started: self.now, step: self.pen.step, ..InstanceRow::default() };
        let (root, seed) = match parent.and_then(|(parent, node)| Some((self.instances.get_mut(&parent)?, node))) {
            Some((parent, node)) => {
                let caller = &self.pen.catalog[node].id;
                (row.root, row.parent, row.caller) = (parent.row.root, Some(parent.row.id), Some(caller.clone()));
                row.agent.clone_from(&parent.row.agent);
                (parent.root, parent.luck.seed_for("call", caller))
            }
            None => {
                row.agent.clone_from(&self.agent);
                (id, self.luck.seed_for("start", &row.model))
            }
        };
        let (visits, vars, family) = Default::default();
        let instance = Instance { row, root, luck: Luck::new(seed), visits, vars, has_moved: false, family };
        self.instances.insert(id, Box::new(instance));
        self.instances.entry(root).and_modify(|root| root.family.members.push(id));
        own
    }

    fn apply(&mut self, id: InstanceId, what: What) {
        let (Some(instance), pen) = (self.instances.get_mut(&id), &mut self.pen) else { return };
        let (own, root) = (instance.row.id, instance.root);
        match what {
            What::Entered(node, visit) => {
                let (id, started, step) = (pen.next_entry(), pen.time, pen.step);
                instance.visits.push(Visit { visit, node, id, started, step, waits: SmallVec::new(), taken: None });
            }
            What::Left(_, visit, exit) => {
                if let Some(position) = instance.visits.iter().rposition(|open| open.visit == visit) {
                    pen.activity(self.stage, own, &instance.visits.remove(position), Some(exit));
                }
            }
            What::Took(flow) => *self.flows.entry(flow).or_default() += 1,
            What::Matched(rule) => pen.note(own, "rule", Some(rule), Some(pen.catalog[rule.model].key.clone())),
            What::Wrote(scope, written) => {
                let (name, value) = *written;
                pen.change(own, scope.index, &name, Some(&value));
                match scope.index {
                    0 => _ = instance.vars.insert(name, value),
                    _ => _ = self.instances.entry(root).and_modify(|root| root.family.has_locals = true),
                }
            }
            What::Incident(node, reason) => {
                let fact = Fact::new(pen, (id, node, Held::Incident(reason)), own);
                self.instances.entry(root).and_modify(|root| root.family.facts.push(fact));
            }
            What::Ended(end) => {
                (instance.row.ended, instance.row.end_step) = (Some(pen.time), Some(pen.step));
                instance.row.outcome = end.map(|end| pen.catalog[end].id.clone());
            }
            _ => {}
        }
    }

    /// Asks the engine about the next family that has moved, for what events do not tell. An ended one is let go.
    pub fn observe(&mut self, engine: &mut dyn Engine) -> Result<Option<Seen>, Fault> {
        let Some(root) = self.moved.pop() else { return Ok(None) };
        let mut family = self.instances.get_mut(&root).map(|root| std::mem::take(&mut root.family)).unwrap_or_default();
        (family.is_queued, self.last_change) = (false, self.now);
        family.pace = (self.now, if family.pace.0 == self.now { family.pace.1 + 1 } else { 1 });
        if family.pace.1 > STEPS_AT_ONCE.get() {
            let message = format!("one instance was acted on {} times while no time passed", STEPS_AT_ONCE.get());
            let remedy = format!("give the tasks of its loop a `takes`, or, {}", STEPS_AT_ONCE.how_to_raise());
            return Err(Fault::new(FaultKind::Limit, message).remedy(remedy));
        }
        let view = engine.view(root)?;
        for described in &view.instances {
            let Some(instance) = self.instances.get_mut(&described.id).filter(|it| it.has_moved) else { continue };
            instance.has_moved = false;
            instance.row.business_key.clone_from(&described.business_key);
            let vars = engine.variables(described.id.scope())?;
            let written = vars
                .iter()
                .filter(|(name, value)| !instance.vars.get(name).is_some_and(|it| facts::is_same(it, value)));
            written.for_each(|(name, value)| self.pen.change(instance.row.id, 0, name, Some(value)));
            instance
                .vars
                .keys()
                .filter(|name| !vars.contains(name))
                .for_each(|name| self.pen.change(instance.row.id, 0, name, None));
            instance.vars = vars;
        }
        let is_over = family.members.iter().all(|member| !self.is_open(*member));
        let mut holding = facts::of_view(view);
        for offer in if is_over { Vec::new() } else { engine.offers(root)? } {
            let mut locals = Vars::new();
            if offer.scope.index != 0
                && (family.has_locals || self.stage.plan.live.is_some())
                && facts::has_variables(&offer)
            {
                let own = self.instances.get(&offer.id.instance).map(|instance| &instance.vars);
                let is_local = |(name, value): &(&Name, &Value)| {
                    !own.and_then(|own| own.get(name)).is_some_and(|it| facts::is_same(it, value))
                };
                locals.extend(
                    engine.variables(offer.scope)?.iter().filter(is_local).map(|(name, it)| (name.clone(), it.clone())),
                );
            }
            holding.push((offer.id.instance, offer.node, Held::Offer(offer, locals)));
        }
        let instances = &self.instances;
        let seen =
            facts::update(&mut family.facts, holding, &mut self.pen, |id| instances.get(&id).map_or(0, |it| it.row.id));
        seen.opened.iter().for_each(|offer| self.link(offer));
        if is_over {
            self.write_family(family);
            engine.forget(root);
        } else if let Some(root) = self.instances.get_mut(&root) {
            root.family = family;
        }
        Ok(Some(seen))
    }

    /// Finds the visit that an offer belongs to: the oldest of its activity that has none, else the newest.
    fn link(&mut self, offer: &Offer) {
        let Some(instance) = self.instances.get_mut(&offer.id.instance).filter(|_| facts::is_work(offer)) else {
            return;
        };
        let visits = &mut instance.visits;
        let free = visits.iter().position(|visit| visit.node == offer.node && visit.waits.is_empty());
        if let Some(position) = free.or_else(|| visits.iter().rposition(|visit| visit.node == offer.node)) {
            visits[position].waits.push(offer.id.serial);
        }
    }

    fn write_family(&mut self, family: Family) {
        family.facts.into_iter().for_each(|fact| fact.write(&mut self.pen, false));
        for instance in family.members.iter().filter_map(|member| self.instances.remove(member)) {
            let Instance { row, visits, vars, .. } = *instance;
            visits.iter().for_each(|visit| self.pen.activity(self.stage, row.id, visit, None));
            for (name, value) in vars.iter() {
                let (text, number) = text_and_number(value);
                VariableRow { instance: row.id, name: name.clone(), text, number }.add_to(&mut self.pen.batch);
            }
            row.add_to(&mut self.pen.batch);
        }
    }

    pub fn flush(&mut self, all: bool) -> Stored {
        if all || self.pen.batch.cells() >= BATCH { self.stage.write(self.pen.batch.take()) } else { Ok(()) }
    }

    /// Writes what is still open.
    pub fn close(mut self) -> Stored<Finish> {
        let mut roots: Vec<_> = self.instances.iter().filter(|(id, it)| it.root == **id).map(|(id, _)| *id).collect();
        roots.sort_unstable();
        for root in roots {
            let family = self.instances.get_mut(&root).map(|root| std::mem::take(&mut root.family));
            self.write_family(family.unwrap_or_default());
            self.flush(false)?;
        }
        // Flows of a model may share an id where it is made from their ends.
        let (catalog, mut flows) = (self.pen.catalog, std::collections::BTreeMap::<_, i64>::new());
        self.flows
            .iter()
            .for_each(|(id, taken)| *flows.entry((&catalog[id.model].key, &catalog[*id].id)).or_default() += taken);
        for ((model, flow), taken) in flows {
            FlowRow { part: self.pen.part.0, model: model.clone(), flow: flow.clone(), taken }
                .add_to(&mut self.pen.batch);
        }
        self.flush(true)?;
        let ended = self.last_change.max(self.stage.plan.simulation.duration);
        Ok(Finish { ended, actions: self.actions, instances: self.started, ..Finish::default() })
    }
}
