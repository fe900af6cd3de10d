//! Starting instances, and getting to know those that the server started.

use super::{Instance, Session, timers};
use crate::LogLevel;
use crate::copy::{entry_variable, start_date};
use crate::driver::{Definition, Input, JobState, Remote, Scope, Start};
use crate::http::{Failed, Sent};
use crate::platform::Source;
use runthrough_core::{
    Command, Dialect, Entry, Fault, FaultKind, InstanceId, ModelId, Name, NodeId, NodeKind, Status, Trigger, Vars, What,
};

impl Session<'_> {
    pub(super) fn definition(&self, model: ModelId) -> Result<Definition, Fault> {
        self.definitions.get(&model).cloned().ok_or_else(|| {
            Fault::new(FaultKind::Misuse, format!("the server has no definition of `{}`", self.live.catalog[model].key))
        })
    }

    /// The start events of whole processes.
    pub(super) fn start_events(&self) -> impl Iterator<Item = (NodeId, Option<&Trigger>)> {
        let starts = self.live.catalog.nodes().filter(|(_, it)| it.kind == NodeKind::StartEvent && it.parent.is_none());
        starts.map(|(id, node)| (id, node.trigger.as_ref()))
    }

    pub(super) fn start(
        &mut self,
        model: ModelId,
        entry: &Entry,
        business_key: Option<&Name>,
        command: &Command,
    ) -> Sent {
        let (live, definition, is_flowable) = (self.live, self.definition(model)?, self.dialect() == Dialect::Flowable);
        let own: Vec<_> =
            self.start_events().filter(|(id, _)| id.model == model).map(|(id, it)| (id, it.is_none())).collect();
        let usual = own.iter().find(|(_, is_plain)| *is_plain).or(own.first()).map(|(id, _)| *id);
        let event = if let Entry::Event(event) = entry { Some(*event) } else { usual };
        let (mut data, mut before, mut message) = (command.data.clone(), Vec::new(), None);
        match (entry, event.and_then(|event| live.catalog[event].trigger.as_ref())) {
            (Entry::Before(nodes), _) if is_flowable => {
                data.extend(nodes.iter().copied().map(Some).chain([None]).map(|it| (entry_variable(it), true.into())));
            }
            (Entry::Before(nodes), _) => before.extend(nodes.iter().map(|node| live.catalog[*node].id.as_str())),
            // Camunda would give a shared name's message to any instance that waits for it.
            (Entry::Event(_), Some(Trigger::Message(Some(name)))) if is_flowable || live.is_temporary() => {
                message = Some(format!("{name}{}", self.isolation.suffix));
            }
            (Entry::Event(event), Some(Trigger::Timer))
                if live.is_temporary() && Some(*event) != usual.filter(|_| own.len() == 1) =>
            {
                return self.start_by_timer(*event, &definition);
            }
            (Entry::Event(event), _) if own.len() > 1 => before.push(live.catalog[*event].id.as_str()),
            _ => {}
        }
        let facts = event.map(|event| live.node(event));
        if let Some(initiator) =
            facts.and_then(|facts| facts.initiator.clone()).filter(|_| live.has_strangers(&self.demands))
        {
            data.insert(initiator, command.actor.clone().into());
        }
        let as_form = command.as_form && facts.is_some_and(|facts| facts.has_form);
        let input = Input { data: &data, as_form, user: command.actor.as_deref() };
        let id = self
            .driver
            .start(&definition, &Start { input, business_key: business_key.map(Name::as_str), before, message })?;
        let id = self.admit(Some(Remote { id, kind: definition.kind }), Some(model), None, business_key.cloned());
        self.get_mut(id).input = if as_form { Vars::new() } else { command.data.clone() };
        if let Entry::Before(nodes) = entry {
            self.get_mut(id).history.entries.clone_from(nodes);
        }
        Ok(())
    }

    fn start_by_timer(&mut self, event: NodeId, definition: &Definition) -> Sent {
        let (known, id) = (self.instances.len(), &self.live.catalog[event].id);
        let Some(job) =
            self.driver.start_timers(definition)?.into_iter().find(|job| job.due == Some(start_date(event)))
        else {
            return Err(Fault::new(
                FaultKind::Unsupported,
                format!("on a live engine the start timer {id} fires only once"),
            )
            .into());
        };
        self.driver.run(&job)?;
        // Flowable has only queued it, and may have no job executor.
        let mut queued = self.driver.start_timers(definition)?.into_iter();
        if let Some(job) = queued.find(|it| it.id == job.id && it.state == JobState::Idle) {
            let ran = self.driver.run(&job);
            if self.discover(true)?.len() == known && !matches!(&ran, Err(Failed::Refused(it)) if it.status == 404) {
                ran?;
            }
        }
        let mut patience = timers::Patience::new(self.live.server.settings.patience());
        while self.discover(true)?.len() == known {
            if !patience.pause() {
                return Err(Failed::refusal(500, format!("the job of the start timer {id} has started no instance")));
            }
        }
        Ok(())
    }

    /// Adopts the instances that events have started, which only a deployment of our own can tell from strangers'.
    pub(super) fn discover(&mut self, by_timer: bool) -> Result<&[Instance], Fault> {
        let is_unasked = |trigger: Option<&Trigger>| match trigger {
            Some(Trigger::Timer) => by_timer,
            // Code may send a message.
            Some(Trigger::Message(_)) => self.plan.is_lively,
            other => matches!(other, Some(Trigger::Signal(_) | Trigger::Event(_))),
        };
        let mut models: Vec<_> =
            self.start_events().filter(|(_, it)| is_unasked(*it)).map(|(id, _)| id.model).collect();
        models.dedup();
        for model in models.into_iter().filter(|_| self.live.is_temporary()) {
            let definition = self.definition(model)?;
            for id in self.driver.roots(&definition)? {
                if !self.knows(&id) {
                    self.adopt(Remote { id, kind: definition.kind }, None)?;
                }
            }
        }
        Ok(&self.instances)
    }

    pub(super) fn knows(&self, id: &str) -> bool {
        self.instances.iter().rev().any(|instance| instance.remote.as_ref().is_some_and(|remote| remote.id == id))
    }

    pub(super) fn adopt(&mut self, remote: Remote, parent: Option<(InstanceId, NodeId)>) -> Result<InstanceId, Fault> {
        let summary = self.driver.summary(&remote)?;
        let key = self.original(&summary.key);
        let model = self.live.catalog.iter().find(|(_, it)| it.key == key && it.kind == remote.kind).map(|(id, _)| id);
        Ok(self.admit(Some(remote), model, parent, summary.business_key))
    }

    pub(super) fn admit(
        &mut self,
        remote: Option<Remote>,
        model: Option<ModelId>,
        parent: Option<(InstanceId, NodeId)>,
        business_key: Option<Name>,
    ) -> InstanceId {
        let id = InstanceId(self.instances.len() as u32);
        if let Some(remote) = &remote {
            let link = self.live.server.link(&remote.id);
            self.live.server.log(LogLevel::Info, || format!("started {link}"));
            let stays = !matches!(self.live.source, Source::Temporary { keep: false, .. });
            if let Some(mut notes) = self.notes.filter(|_| stays).and_then(|notes| notes.lock().ok()) {
                notes.links.push(link);
            }
        }
        self.instances.push(Instance {
            root: parent.map_or(id, |(parent, _)| self.get(parent).root),
            status: if remote.is_some() { Status::Running } else { Status::Ended(None) },
            remote,
            model,
            parent,
            business_key,
            input: Vars::new(),
            history: Default::default(),
            items: Vec::new(),
            jobs: Vec::new(),
            timers: Default::default(),
            worker_tasks: Vec::new(),
            incidents: Vec::new(),
            waits: None,
            serials: Vec::new(),
            scopes: vec![Scope::Instance],
        });
        if let Some(model) = model {
            self.emit(id, What::Started { model, parent });
        }
        if parent.is_none() {
            self.touch(id);
        }
        id
    }
}
