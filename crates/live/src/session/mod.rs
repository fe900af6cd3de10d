//! One scenario's engine: its deployment, its instances, and what is known of them.

mod cases;
mod commands;
mod desk;
mod history;
mod open;
mod outcome;
mod passages;
mod settle;
mod start;
mod timers;
mod waits;

use crate::copy::{Isolation, MARK};
use crate::driver::{Activity, Definition, Driver, Job, Remote, Scope, WorkerTask};
use crate::evaluate::{Fetched, fault_of};
use crate::facts::ModelFacts;
use crate::plan::Plan;
use crate::removal::Temporary;
use crate::{Demands, Live, Notes};
use runthrough_core::{
    Clock, Command, Dialect, Engine, Event, Fault, FaultKind, Incident, InstanceId, InstanceView, ModelId, Name,
    NodeId, Offer, Outcome, Pause, ScopeId, Setup, Status, Stop, Time, Value, Vars, View, What,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Mutex;

pub struct Session<'a> {
    live: &'a Live,
    driver: Box<dyn Driver + 'a>,
    setup: Setup<'a>,
    demands: Demands,
    plan: Plan,
    isolation: Isolation,
    definitions: FxHashMap<ModelId, Definition>,
    notes: Option<&'a Mutex<Notes>>,
    /// By their ids.
    instances: Vec<Instance>,
    /// The roots whose families may have changed since they were last at rest.
    touched: Vec<InstanceId>,
    /// What the next command will report.
    events: Vec<Event>,
    /// Moves only with `wait`. Timers are due on it, whatever the server's clock says.
    now: Time,
    desk: desk::Desk,
    armed: Vec<Stop>,
    paused: Option<(InstanceId, Activity)>,
    /// The ids of the decisions' evaluations that were reported.
    evaluations: FxHashSet<String>,
    /// Its removal ends the session.
    deployment: Option<Temporary>,
}

struct Instance {
    /// `None` for a decision that was evaluated by itself.
    remote: Option<Remote>,
    /// `None` for a callee whose key is computed, and that is not in the catalog.
    model: Option<ModelId>,
    parent: Option<(InstanceId, NodeId)>,
    root: InstanceId,
    business_key: Option<Name>,
    status: Status,
    /// What it was started with; a decision's input.
    input: Vars,
    history: passages::History,
    /// All instances of a case's plan items.
    items: Vec<Activity>,
    jobs: Vec<Job>,
    timers: timers::Timers,
    worker_tasks: Vec<WorkerTask>,
    /// By the id of the job or worker task.
    incidents: Vec<(String, Incident)>,
    /// Listed on demand, and until something happens.
    waits: Option<Vec<waits::Wait>>,
    /// The ids of all that it has waited for, and the scopes that were handed out, in the order of their numbers.
    serials: Vec<String>,
    scopes: Vec<Scope>,
}

impl<'a> Session<'a> {
    fn get(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    fn get_mut(&mut self, id: InstanceId) -> &mut Instance {
        &mut self.instances[id.0 as usize]
    }

    fn dialect(&self) -> Dialect {
        self.live.server.dialect()
    }

    fn facts(&self, id: InstanceId) -> Option<&'a ModelFacts> {
        self.get(id).model.map(|model| &self.live.facts[model.0 as usize])
    }

    fn remote(&self, id: InstanceId) -> Result<Remote, Fault> {
        let instance = self.instances.get(id.0 as usize).and_then(|instance| instance.remote.clone());
        instance.ok_or_else(|| Fault::new(FaultKind::Misuse, "there is no such instance"))
    }

    /// The node that an instance's element is, unless the copy added it.
    fn node_of(&self, id: InstanceId, element: &str) -> Option<NodeId> {
        Some(NodeId { model: self.get(id).model?, index: *self.facts(id)?.node_ids.get(element)? })
    }

    /// The instance and all that it called, the oldest first.
    fn family(&self, head: InstanceId) -> Vec<InstanceId> {
        let mut family = Vec::new();
        for (id, instance) in (head.0..).map(InstanceId).zip(self.instances.iter().skip(head.0 as usize)) {
            if id == head || instance.parent.is_some_and(|(parent, _)| family.contains(&parent)) {
                family.push(id);
            }
        }
        family
    }

    fn emit(&mut self, instance: InstanceId, what: What) {
        self.events.push(Event { time: self.now, instance, what });
    }

    fn fetched(&mut self, scope: ScopeId) -> Result<Fetched, Fault> {
        let vars = self.variables(scope)?;
        Ok(Fetched {
            vars,
            business_key: self.get(scope.instance).business_key.clone(),
            dialect: self.dialect(),
            now: self.now,
        })
    }

    /// A name as the user's models spell it.
    fn original(&self, name: &str) -> Name {
        name.strip_suffix(&self.isolation.topic_suffix).unwrap_or(name).into()
    }
}

impl Engine for Session<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let outcome = self.carry_out(command);
        let outcome = self.outcome(outcome);
        if let Some(instance) = self.events.last().map(|event| event.instance) {
            self.emit(instance, What::Committed);
        }
        self.events.drain(..).for_each(trace);
        outcome
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.catch_up()?;
        let mut offers = Vec::new();
        for id in self.family(root) {
            offers.extend(self.waits(id)?.into_iter().map(|wait| wait.offer));
        }
        Ok(offers)
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        self.catch_up()?;
        let mut view = View::default();
        for id in self.family(root) {
            let Instance { model, parent, business_key, status, incidents, .. } = self.get(id);
            let shown = |model| InstanceView {
                id,
                model,
                parent: *parent,
                business_key: business_key.clone(),
                status: *status,
            };
            view.instances.extend(model.map(shown));
            view.incidents.extend(incidents.iter().map(|(_, incident)| incident.clone()));
            view.states.extend(self.states(id));
            view.waiting.extend(self.waiting(id).into_iter().map(|node| (id, node)));
        }
        Ok(view)
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        self.catch_up()?;
        let instance = self.get(scope.instance);
        let Some(remote) = &instance.remote else { return Ok(instance.input.clone()) };
        let running = (instance.status == Status::Running)
            .then(|| self.driver.variables(remote, &instance.scopes[scope.index as usize]));
        let vars = match running {
            Some(Ok(vars)) => vars,
            Some(Err(crate::http::Failed::Fault(fault))) => return Err(fault),
            // A real worker may have ended the instance meanwhile.
            Some(Err(refused)) if !self.driver.summary(remote)?.has_ended => return Err(refused.into()),
            _ => {
                let vars = self.driver.final_variables(remote)?;
                if vars.is_empty() && instance.input.len() > 1 {
                    return Err(history::too_little("variables", "audit"));
                }
                vars
            }
        };
        Ok(vars
            .iter()
            .filter(|(name, _)| !name.starts_with(MARK))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect())
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        self.fetched(scope)?.evaluate(expression).map_err(fault_of)
    }

    fn clock(&self) -> Option<&dyn Clock> {
        Some(self)
    }

    fn pausing(&mut self) -> Option<&mut dyn Pause> {
        Some(self)
    }
}

impl Pause for Session<'_> {
    fn arm(&mut self, stops: &[Stop]) -> Result<(), Fault> {
        stops.clone_into(&mut self.armed);
        Ok(())
    }
}
