//! The processes of one scenario or simulation, behind the common engine interface.

use crate::data::Data;
use crate::instance::Instance;
use crate::js::{self, Js, path};
use crate::model::{Model, Trigger, declared};
use crate::process::{Attempt, Process, Taken};
use crate::{Raised, limits};
use runthrough_core::{
    Answer, Clock, Command, Delivery, Detail, Digest, Engine, Entry, Event, Exit, Fault, FaultKind, FlowId, Fork,
    InstanceId, InstanceView, ModelId, NodeId, Offer, OfferKind, Outcome, Refusal, ScopeId, Status, Time, Value, Vars,
    Verb, View, VisitId, WaitId, What,
};
use std::collections::BTreeSet;

type Trace<'t> = &'t mut dyn FnMut(Event);

/// The actor of a model that declares none.
const DEFAULT_ACTOR: &str = "actor";

#[derive(Clone)]
pub struct Machines<'a> {
    models: &'a [Model],
    /// By their ids; `None` for those that were forgotten.
    instances: Vec<Option<Box<Instance<'a>>>>,
    timers: BTreeSet<(Time, InstanceId)>,
    now: Time,
    detail: Detail,
}

/// LetsFlow would throw here, which is neither a refusal nor a success.
fn raised(message: String, at: NodeId) -> Fault {
    let kind = if limits::is_passed(&message) { FaultKind::Limit } else { FaultKind::Unsupported };
    Fault::new(kind, message).at(at)
}

fn misuse(message: impl Into<String>) -> Fault {
    Fault::new(FaultKind::Misuse, message)
}

fn outcome(errors: Vec<String>, at: NodeId) -> Outcome {
    match errors.is_empty() {
        true => Outcome::Done(None),
        false => Outcome::Refused(Refusal { status: 400, reason: errors.join("; "), at: Some(at) }),
    }
}

impl<'a> Machines<'a> {
    pub fn new(models: &'a [Model], now: Time, detail: Detail) -> Machines<'a> {
        Machines { models, instances: Vec::new(), timers: BTreeSet::new(), now, detail }
    }

    fn instance(&self, id: InstanceId) -> Result<&Instance<'a>, Fault> {
        self.instances
            .get(id.0 as usize)
            .and_then(Option::as_deref)
            .ok_or_else(|| misuse("no such process has been started"))
    }

    fn read<T>(&self, id: InstanceId, read: impl FnOnce(&Instance) -> Raised<T>) -> Result<T, Fault> {
        let instance = self.instance(id)?;
        read(instance).map_err(|message| raised(message, instance.node(instance.process.state)))
    }

    fn start(&mut self, model_id: ModelId, command: &Command, trace: Trace) -> Result<Outcome, Fault> {
        let model = &self.models[model_id.0 as usize];
        let Verb::Start { entry, business_key, .. } = &command.verb else { unreachable!("only a start comes here") };
        let (mut actors, mut vars) = (Vars::new(), Vars::new());
        for (key, value) in command.data.iter() {
            let by_pattern = || declared(&model.actors, key).is_some_and(|(entry, _)| entry != key);
            match (entry, key.strip_prefix("actors.")) {
                (Entry::Cast, _) if by_pattern() && !model.may_create(key) => {
                    actors.insert(key.clone(), js::plain(value))
                }
                (Entry::Cast, _) => None,
                (_, Some(actor)) => actors.insert(actor.into(), js::plain(value)),
                (_, None) => vars.insert(key.clone(), js::plain(value)),
            };
        }
        if !matches!(entry, Entry::Default | Entry::Cast) || command.as_form {
            return Err(misuse("a state machine starts in `initial`, and has no start form"));
        }
        let id = InstanceId(self.instances.len() as u32);
        // Runs repeat exactly, so the id is counted and not drawn.
        let uuid = format!("00000000-0000-4000-8000-{:012x}", u64::from(id.0) + 1);
        let initial = NodeId { model: model_id, index: model.initial as u32 };
        let mut path = Vec::new();
        let process = Process::create(model, uuid.into(), (&actors, &vars), self.now, &mut path);
        let process = process.map_err(|message| raised(message, initial))?;
        if *entry == Entry::Default && !command.data.is_empty() {
            let errors = process.validate().map_err(|message| raised(message, initial))?;
            if !errors.is_empty() {
                return Ok(outcome(errors, initial));
            }
        }
        let business_key = business_key.clone();
        let (spent, serials) = (Vec::new(), 0..0);
        self.instances.push(Some(Box::new(Instance {
            id,
            model: model_id,
            business_key,
            process,
            visit: 0,
            spent,
            timer: None,
            serials,
        })));
        for what in [What::Started { model: model_id, parent: None }, What::Entered(initial, VisitId(0))] {
            trace(Event { time: self.now, instance: id, what });
        }
        self.report(id, &path, (Vec::new(), Value::Null), trace)?;
        Ok(Outcome::Done(None))
    }

    /// Runs something on a process that gives the reasons for its refusal, if any.
    fn change(
        &mut self,
        id: InstanceId,
        trace: Trace,
        run: impl FnOnce(&mut Instance<'a>, &mut Vec<Taken>) -> Raised<Vec<String>>,
    ) -> Result<Outcome, Fault> {
        let offers = if self.detail >= Detail::Full { self.offers_or_none(id) } else { Vec::new() };
        let vars = self.instance(id)?.process.data.at("vars").clone();
        let instance = self.instances[id.0 as usize].as_deref_mut().expect("a process that was just found");
        let mut path = Vec::new();
        let errors = run(instance, &mut path);
        let at = instance.node(instance.process.state);
        let errors = errors.map_err(|message| raised(message, at))?;
        match errors.is_empty() {
            true => self.report(id, &path, (offers, vars), trace)?,
            false => trace(Event { time: self.now, instance: id, what: What::RolledBack }),
        }
        Ok(outcome(errors, at))
    }

    /// Tracing must not make a run fail that would pass without it.
    fn offers_or_none(&self, id: InstanceId) -> Vec<Offer> {
        self.read(id, |instance| instance.offers()).unwrap_or_default()
    }

    /// Tells what a change did, given the offers and variables before it, and resets the timer.
    fn report(
        &mut self,
        id: InstanceId,
        path: &[Taken],
        before: (Vec<Offer>, Value),
        trace: Trace,
    ) -> Result<(), Fault> {
        let (time, detail) = (self.now, self.detail);
        let mut tell = |what| trace(Event { time, instance: id, what });
        let instance = self.instances[id.0 as usize].as_deref_mut().expect("a process that was just found");
        before.0.into_iter().for_each(|offer| tell(What::Closed(offer.id)));
        for (name, value) in instance.process.data.at("vars").members().into_iter().filter(|_| detail >= Detail::Full) {
            if before.1.get(name) != Some(value) {
                tell(What::Wrote(id.scope(), Box::new((name.clone(), value.clone()))));
            }
        }
        for &(state, index) in path {
            let transitions = &instance.process.model.states[state].transitions;
            let taken = &transitions[index];
            let rivals = transitions[..index].iter().filter(|earlier| earlier.trigger == taken.trigger);
            for rival in rivals.filter(|_| detail == Detail::Explained && !matches!(taken.trigger, Trigger::After(_))) {
                if let Data::Query(condition, _) = &rival.condition {
                    let note = format!("passed over the transition with the condition `{}`", condition.trim());
                    tell(What::Note(Some(instance.node(state)), note));
                }
            }
            if taken.goto.is_some() {
                tell(What::Left(instance.node(state), VisitId(instance.visit), Exit::Completed));
            }
            tell(What::Took(FlowId { model: instance.model, index: taken.flow }));
            if let Some(target) = taken.goto {
                instance.visit += 1;
                instance.spent.clear();
                tell(What::Entered(instance.node(target), VisitId(instance.visit)));
            }
        }
        if !path.is_empty() && !instance.process.is_running() {
            let end = instance.node(instance.process.state);
            tell(What::Left(end, VisitId(instance.visit), Exit::Completed));
            tell(What::Ended(Some(end)));
        }
        instance.timer.map(|(due, _)| self.timers.remove(&(due, id)));
        instance.refresh();
        self.timers.extend(instance.timer.map(|(due, _)| (due, id)));
        if detail >= Detail::Full {
            self.offers_or_none(id).into_iter().for_each(|offer| tell(What::Opened(Box::new(offer))));
        }
        tell(What::Committed);
        Ok(())
    }

    fn perform(&mut self, id: InstanceId, attempt: &Attempt, trace: Trace) -> Result<Outcome, Fault> {
        let now = self.now;
        self.change(id, trace, |instance, path| instance.process.perform(attempt, now, path))
    }

    /// Asks for a timeout as a scheduler would when the timer is due. Gives how many transitions that took.
    fn fire(&mut self, id: InstanceId, trace: Trace) -> Result<usize, Fault> {
        let (now, mut taken) = (self.now, 0);
        self.change(id, trace, |instance, path| {
            let seconds = instance.timer.map_or(0, |(_, seconds)| seconds);
            instance.spent.push(seconds);
            instance.process.time_out(seconds, now, path)?;
            taken = path.len();
            Ok(Vec::new())
        })?;
        Ok(taken)
    }

    fn advance(&mut self, until: Time, trace: Trace) -> Result<Outcome, Fault> {
        let mut taken = rustc_hash::FxHashMap::<InstanceId, usize>::default();
        while let Some(&(due, id)) = self.timers.first().filter(|(due, _)| *due <= until) {
            self.now = self.now.max(due);
            let count = taken.entry(id).or_default();
            *count += self.fire(id, trace)?.max(1);
            self.read(id, |_| limits::transitions(*count))?;
        }
        self.now = self.now.max(until);
        Ok(Outcome::Done(None))
    }

    fn answer(&mut self, wait: WaitId, command: &Command, trace: Trace) -> Result<Outcome, Fault> {
        let offer = self.offers(wait.instance)?.into_iter().find(|offer| offer.id == wait);
        match offer.ok_or_else(|| misuse("the process no longer offers this"))?.kind {
            OfferKind::Action(action) => {
                let given = (!command.data.is_empty()).then(|| js::plain(&command.data.clone().into()));
                let response = given.as_ref().or(action.response.as_ref());
                let attempt = Attempt { action: &action.name, party: &action.actor, user: &Vars::new(), response };
                self.perform(wait.instance, &attempt, trace)
            }
            _ => self.fire(wait.instance, trace).map(|_| Outcome::Done(None)),
        }
    }
}

impl Engine for Machines<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let now = self.now;
        match &command.verb {
            Verb::Start { model, .. } => self.start(*model, command, trace),
            Verb::Deliver(Delivery::Action { to, name, user, response }) => {
                let party = command.actor.as_deref().unwrap_or(DEFAULT_ACTOR);
                let response = response.as_ref().map(js::plain);
                self.perform(*to, &Attempt { action: name, party, user, response: response.as_ref() }, trace)
            }
            Verb::Answer(wait, Answer::Complete) => self.answer(*wait, command, trace),
            Verb::TimeOut(id, seconds) => self.change(*id, trace, |instance, path| {
                instance.process.time_out(*seconds, now, path).map(|()| Vec::new())
            }),
            Verb::Set(scope) => self.change(scope.instance, trace, |instance, _| {
                let mut changed = instance.process.clone();
                let given = command.data.iter().map(|(name, value)| (name.clone(), js::plain(value)));
                changed.data.at_mut("vars").object_mut().extend(given);
                let errors = changed.validate()?;
                if errors.is_empty() {
                    instance.process = changed;
                }
                Ok(errors)
            }),
            Verb::Settle => self.advance(now, trace),
            Verb::AdvanceTo(until) => self.advance(*until, trace),
            _ => Err(misuse("a state machine cannot take this step").remedy("move it on with `do`, `wait` or `timer`")),
        }
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.read(root, |instance| instance.offers())
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        let instance = self.instance(root)?;
        let (state, running) = (instance.node(instance.process.state), instance.process.is_running());
        let status = if running { Status::Running } else { Status::Ended(Some(state)) };
        let business_key = instance.business_key.clone();
        Ok(View {
            instances: vec![InstanceView { id: root, model: instance.model, parent: None, business_key, status }],
            waiting: running.then_some((root, state)).into_iter().collect(),
            ..View::default()
        })
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        Ok(path::spread(self.instance(scope.instance)?.process.data.at("vars")))
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        Data::query(expression).evaluate(&self.instance(scope.instance)?.process.data).map_err(misuse)
    }

    fn predict(&mut self, root: InstanceId) -> Result<Option<Vec<NodeId>>, Fault> {
        let now = self.now;
        self.read(root, |it| Ok(Some(it.process.predict(now)?.into_iter().map(|state| it.node(state)).collect())))
    }

    fn forget(&mut self, root: InstanceId) {
        let timer = self.instances.get_mut(root.0 as usize).and_then(Option::take).and_then(|instance| instance.timer);
        timer.map(|(due, _)| self.timers.remove(&(due, root)));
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

impl Fork for Machines<'_> {
    fn fork<'s>(&self) -> Box<dyn Engine + Send + 's>
    where
        Self: 's,
    {
        Box::new(self.clone())
    }

    fn fingerprint(&self) -> u128 {
        let mut digest = Digest::default();
        self.instances.iter().flatten().for_each(|instance| instance.fingerprint(self.now, &mut digest));
        digest.wide()
    }
}

impl Clock for Machines<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn next_due(&self) -> Option<Time> {
        self.timers.first().map(|(due, _)| *due)
    }
}
