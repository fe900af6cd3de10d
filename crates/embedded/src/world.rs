//! The state of one embedded engine, and the way into one of its instances.

use crate::agenda::{Agenda, Intake};
use crate::delivery::Mailbox;
use crate::instance::{Instance, Request};
use crate::models::Embedded;
use crate::transaction::RunningJob;
use runthrough_core::{Event, Fault, FaultKind, InstanceId, ModelId, ModelKind, Name, Setup, Time, Vars, WaitId, What};
use runthrough_dmn::Decisions;
use runthrough_runtime::{Ambient, Caller, Host, Ledger, Mark, Raised, Step, Surroundings};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use triomphe::Arc;

pub type Trace<'t> = &'t mut dyn FnMut(Event);

/// Forks share the instances that neither has changed.
#[derive(Clone)]
pub struct World<'a> {
    pub models: &'a Embedded,
    pub setup: Setup<'a>,
    pub ambient: Ambient,
    /// By their ids; `None` where the start was rolled back.
    pub instances: Vec<Option<Arc<Instance>>>,
    /// The committed timers and jobs.
    pub due: BTreeSet<(Time, WaitId)>,
    /// The committed waits that a broadcast must find.
    pub subjects: BTreeSet<(Name, WaitId)>,
    pub mailbox: Mailbox,
    pub agenda: Agenda,
    /// The instances that the open transaction has touched; no mark for those that it made.
    pub journal: SmallVec<[(InstanceId, Option<Mark>); 2]>,
    /// The job, if the open transaction is one.
    pub job: Option<RunningJob>,
}

impl<'a> World<'a> {
    pub fn new(models: &'a Embedded, setup: Setup<'a>) -> World<'a> {
        let (instances, due, subjects, mailbox, agenda, journal) = Default::default();
        World {
            models,
            ambient: Ambient::new(setup.clock),
            setup,
            instances,
            due,
            subjects,
            mailbox,
            agenda,
            journal,
            job: None,
        }
    }

    pub fn get(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.get(id.0 as usize)?.as_deref()
    }

    pub fn known(&self, id: InstanceId) -> Result<&Instance, Fault> {
        self.get(id).ok_or_else(|| Fault::new(FaultKind::Misuse, "there is no such instance").remedy("start one first"))
    }

    /// An instance and all that it called, each before its callees.
    pub fn family(&self, root: InstanceId) -> SmallVec<[(InstanceId, &Instance); 4]> {
        let mut family = SmallVec::<[_; 4]>::new();
        let Some(instance) = self.get(root) else { return family };
        family.push((root, instance));
        if instance.ledger.callees.is_empty() {
            return family;
        }
        let mut position = 0;
        while let Some(&(_, instance)) = family.get(position) {
            family.extend(instance.ledger.callees.iter().filter_map(|id| Some((*id, self.get(*id)?))));
            position += 1;
        }
        family.sort_unstable_by_key(|(id, _)| *id);
        family
    }

    pub fn emit(&self, instance: InstanceId, what: What, trace: Trace<'_>) {
        trace(Event { time: self.ambient.now, instance, what });
    }

    /// Makes an instance as part of the open transaction.
    pub fn create(&mut self, id: InstanceId, ledger: Ledger, trace: Trace<'_>) {
        let parent = ledger.caller.map(|caller| (caller.instance, caller.node));
        self.give_luck(id, &ledger);
        self.emit(id, What::Started { model: ledger.model, parent }, trace);
        let instance = Instance { is_journaled: true, ..Instance::new(ledger, self.models) };
        self.instances.resize(self.instances.len().max(id.0 as usize + 1), None);
        self.instances[id.0 as usize] = Some(Arc::new(instance));
        self.journal.push((id, None));
    }

    /// Lets an instance serve a request, as part of the open transaction.
    #[inline]
    pub fn visit(&mut self, id: InstanceId, request: Request<'_>, trace: Trace<'_>) -> Step {
        // It is taken out, so that it can look at the others while it changes.
        let Some(mut shared) = self.instances.get_mut(id.0 as usize).and_then(Option::take) else { return Ok(()) };
        let instance = Arc::make_mut(&mut shared);
        if !std::mem::replace(&mut instance.is_journaled, true) {
            self.journal.push((id, Some(instance.ledger.mark())));
        }
        let surroundings = &Around { models: self.models, instances: &self.instances };
        let host = Host { instance: id, ambient: &mut self.ambient, setup: &self.setup, surroundings, trace };
        let served = instance.serve(request, self.models, host, &mut Intake { agenda: &mut self.agenda, instance: id });
        self.instances[id.0 as usize] = Some(shared);
        served
    }
}

pub struct Around<'w> {
    pub models: &'w Embedded,
    pub instances: &'w [Option<Arc<Instance>>],
}

impl Around<'_> {
    fn get(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.get(id.0 as usize)?.as_deref()
    }
}

impl Surroundings for Around<'_> {
    fn find(&self, kind: ModelKind, key: &str) -> Result<Option<ModelId>, Fault> {
        self.models.find(kind, key)
    }

    fn decisions(&self) -> &Decisions {
        &self.models.decisions
    }

    fn catches(&self, caller: Caller, raised: &Raised) -> Option<bool> {
        let mut raised = raised.clone();
        let callers = std::iter::successors(Some(caller), |caller| self.get(caller.instance)?.ledger.caller);
        // Nothing that a process raises gets past a case.
        let mut callers = callers.take_while(|caller| self.get(caller.instance).is_some_and(Instance::is_process));
        callers.find_map(|caller| self.get(caller.instance)?.catches(self.models, caller.owner, &mut raised))
    }

    fn root(&self, instance: InstanceId) -> InstanceId {
        let callers = std::iter::successors(Some(instance), |id| Some(self.get(*id)?.ledger.caller?.instance));
        callers.last().unwrap_or(instance)
    }

    fn is_case(&self, instance: InstanceId) -> bool {
        self.get(instance).is_some_and(|instance| !instance.is_process())
    }

    fn variables(&self, instance: InstanceId) -> Option<Vars> {
        self.get(instance)?.variables(0)
    }

    fn payload(&self, key: &str, data: &Vars) -> Step<Vars> {
        self.models.registry.payload(key, data)
    }
}
