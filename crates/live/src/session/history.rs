//! Looking at the server: jobs, incidents, and what its history tells has happened.

use super::Session;
use crate::driver::JobState;
use crate::http::{Failed, unreachable};
use runthrough_core::{Dialect, Fault, Incident, InstanceId, ModelKind, Name, NodeId, NodeKind, Status, Trigger, What};

pub fn too_little(what: &str, level: &str) -> Fault {
    unreachable(format!("the server keeps no history of {what}"))
        .remedy(format!("set its history level to `{level}` or higher"))
}

impl Session<'_> {
    /// Something is about to be done to this instance.
    pub(super) fn touch(&mut self, id: InstanceId) {
        let throws_signal = |node: &runthrough_core::Node| matches!(node.trigger, Some(Trigger::Signal(_)));
        if self.live.catalog.nodes().any(|(_, node)| throws_signal(node)) {
            self.touch_all();
        }
        self.touch_root(self.get(id).root);
    }

    pub(super) fn touch_all(&mut self) {
        let running = self.instances.iter().filter(|instance| instance.status == Status::Running);
        running.map(|instance| instance.root).collect::<Vec<_>>().into_iter().for_each(|root| self.touch_root(root));
    }

    fn touch_root(&mut self, root: InstanceId) {
        if !self.touched.contains(&root) {
            self.touched.push(root);
        }
        self.get_mut(root).history.is_stale = true;
    }

    /// The running instances of the families that were touched.
    pub(super) fn watched(&self) -> Vec<InstanceId> {
        let instances = (0..).map(InstanceId).zip(&self.instances);
        instances
            .filter(|(_, it)| it.status == Status::Running && self.touched.contains(&it.root))
            .map(|(id, _)| id)
            .collect()
    }

    /// For a question that follows a command without a rest between them.
    pub(super) fn catch_up(&mut self) -> Result<(), Fault> {
        if self.touched.iter().any(|root| self.get(*root).history.is_stale) { self.look() } else { Ok(()) }
    }

    pub(super) fn look(&mut self) -> Result<(), Fault> {
        self.discover(false)?;
        for root in self.touched.clone() {
            self.get_mut(root).history.is_stale = false;
        }
        let roots = self.touched.clone();
        roots.into_iter().try_for_each(|root| self.look_at(root))
    }

    /// Jobs come before the history, so that what a job did is not missed when it is found to be gone.
    pub(super) fn look_at(&mut self, id: InstanceId) -> Result<(), Fault> {
        if self.get(id).status != Status::Running {
            return Ok(());
        }
        let (remote, facts) = (self.remote(id)?, self.facts(id));
        let has_workers = facts.is_none_or(|facts| facts.nodes.iter().any(|node| node.topic.is_some()))
            || self.get(id).model.is_some_and(|model| self.plan.has_stand_ins(model));
        let has_jobs = facts.is_none_or(|facts| facts.has_jobs) || has_workers && self.dialect() == Dialect::Flowable;
        let jobs = if has_jobs { self.driver.jobs(&remote)? } else { Vec::new() };
        let worker_tasks = if has_workers { self.driver.worker_tasks(&remote)? } else { Vec::new() };
        let mut rows = self.driver.activities(&remote)?;
        let is_task = |element: &str| {
            self.node_of(id, element).is_some_and(|it| self.live.catalog[it].kind == NodeKind::UserTask)
        };
        let is_running = !jobs.is_empty()
            || !worker_tasks.is_empty()
            || rows.iter().any(|row| row.end.is_none() && is_task(&row.element));
        if rows.is_empty() {
            self.driver.summary(&remote).map_err(|failed| match failed {
                Failed::Refused(_) => too_little("activities", "audit"),
                Failed::Fault(fault) => fault,
            })?;
        }
        let has_ended = !is_running && self.driver.summary(&remote)?.has_ended;
        if has_ended && rows.iter().any(|row| row.end.is_none()) {
            rows = self.driver.activities(&remote)?;
        }
        let instance = self.get_mut(id);
        let earlier = std::mem::replace(&mut instance.jobs, jobs);
        (instance.worker_tasks, instance.waits) = (worker_tasks, None);
        let rows = self.visits_among(id, rows, has_ended);
        self.replay(id, rows, has_ended)?;
        for job in self.get(id).jobs.clone() {
            let is_new_attempt = earlier.iter().all(|it| it.id != job.id || it.retries != job.retries);
            job.failure.iter().filter(|_| is_new_attempt).for_each(|failure| self.note_failed_call(id, failure));
        }
        self.note_incidents(id)?;
        self.schedule(id)?;
        if has_ended {
            let end = self.get(id).history.last_end();
            self.get_mut(id).status = Status::Ended(end);
            self.emit(id, What::Ended(end));
        }
        Ok(())
    }

    fn note_incidents(&mut self, id: InstanceId) -> Result<(), Fault> {
        let instance = self.get(id);
        let jobs = instance.jobs.iter().filter(|job| job.state == JobState::Dead);
        let jobs = jobs.map(|job| (&job.id, &job.element, job.failure.as_deref().unwrap_or_default()));
        let tasks = instance.worker_tasks.iter().filter_map(|it| Some((&it.id, &it.element, it.failure.as_deref()?)));
        let mut incidents = Vec::new();
        for (key, element, message) in jobs.chain(tasks) {
            // What the catalog does not know is blamed on the call that led there, or on the start.
            let start = instance.model.map(|model| NodeId { model, index: 0 });
            let Some(node) = self.node_of(id, element).or(instance.parent.map(|(_, call)| call)).or(start) else {
                continue;
            };
            let reason = Name::from(self.reason(message).map_err(|fault| fault.at(node))?);
            incidents.push((key.clone(), Incident { instance: id, node, reason }));
        }
        let known = std::mem::replace(&mut self.get_mut(id).incidents, incidents.clone());
        for (_, incident) in incidents.into_iter().filter(|(key, _)| known.iter().all(|(old, _)| old != key)) {
            self.emit(id, What::Incident(incident.node, incident.reason));
        }
        Ok(())
    }

    /// Tells which rules have matched since the last time; `alone` is a decision that was evaluated by itself.
    pub(super) fn report_rules(&mut self, alone: Option<InstanceId>) -> Result<(), Fault> {
        let is_decision_task = |node: NodeId| {
            let mut codes = self.live.catalog[node.model].code.iter().filter(|code| code.node == Some(node.index));
            self.live.catalog[node].kind == NodeKind::Task && codes.any(|code| code.callee().is_some())
        };
        let has_decided =
            |event: &runthrough_core::Event| matches!(event.what, What::Entered(node, _) if is_decision_task(node));
        if !self.live.is_temporary() || alone.is_none() && !self.events.iter().any(has_decided) {
            return Ok(());
        }
        for (model, outline) in self.live.catalog.iter().filter(|(_, outline)| outline.kind == ModelKind::Decision) {
            let Some(definition) = self.definitions.get(&model) else { continue };
            for evaluation in self.driver.evaluations(definition)? {
                let is_owner = |it: &super::Instance| {
                    it.remote.as_ref().is_some_and(|it| Some(&it.id) == evaluation.instance.as_ref())
                };
                let owner = self.instances.iter().position(is_owner).map(|index| InstanceId(index as u32)).or(alone);
                let Some(owner) = owner.filter(|_| self.evaluations.insert(evaluation.id)) else { continue };
                for (index, _) in
                    (0..).zip(&outline.nodes).filter(|(_, rule)| evaluation.rules.iter().any(|id| *id == rule.id))
                {
                    self.emit(owner, What::Matched(NodeId { model, index }));
                }
            }
        }
        Ok(())
    }
}
