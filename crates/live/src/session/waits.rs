//! What an instance waits for, and the handles by which the server knows each wait.

use super::Session;
use crate::driver::{Activity, Age, Job, JobState, OpenTask, Scope, Subscription, WorkerTask};
use crate::facts::is_computed;
use runthrough_core::{
    Dialect, Engine, Fault, InstanceId, NodeId, NodeKind, Offer, OfferKind, ScopeId, Status, Trigger, WaitId,
};
use runthrough_runtime::to_text;
use std::sync::Arc;

#[derive(Clone)]
pub struct Wait {
    pub offer: Offer,
    pub handle: Handle,
    pub age: Age,
}

#[derive(Clone)]
pub enum Handle {
    Task(OpenTask),
    Worker(WorkerTask),
    Receive(Activity),
    Activation(Activity),
    Subscription(Subscription),
    Timer(Job),
    /// A mock's answer that is yet to come, by the wait that it is for.
    Delayed(WaitId),
}

/// A wait that has no number yet.
pub(super) struct Found {
    pub key: String,
    pub node: NodeId,
    pub scope: ScopeId,
    pub kind: OfferKind,
    pub age: Age,
    pub handle: Handle,
}

impl Session<'_> {
    /// The rows of the nodes where tokens are.
    fn open_rows(&self, id: InstanceId) -> Vec<(NodeId, &Activity)> {
        let instance = self.get(id);
        let open = instance
            .history
            .rows
            .iter()
            .filter(|row| instance.status == Status::Running && row.end.is_none() && !row.is_flow);
        // The work is done, but the job that leaves the node has not got through.
        let is_leaving = |node: NodeId, row: &Activity| {
            let facts = self.live.node(node);
            let has_failed = |job: &Job| {
                job.state != JobState::Timer && job.execution == row.execution && job.element == row.element
            };
            self.dialect() == Dialect::Flowable
                && facts.timer.is_none()
                && (facts.topic.is_none() || instance.history.answered.contains(&row.id))
                && instance.jobs.iter().any(has_failed)
        };
        open.filter_map(|row| Some((self.node_of(id, &row.element)?, row)))
            .filter(|(node, row)| !is_leaving(*node, row))
            .collect()
    }

    /// One entry for each token that `waiting_at` lists.
    pub(super) fn waiting(&self, id: InstanceId) -> Vec<NodeId> {
        let waits = |(node, row): (NodeId, &Activity)| {
            let facts = self.live.node(node);
            if let Some(index) = facts.gateway {
                // Flowable's token has left the gateway for all events behind it.
                let gateway = NodeId { index, ..node };
                return Some(gateway).filter(|_| self.live.node(gateway).outgoing.first() == facts.incoming.first());
            }
            let has_failed =
                self.get(id).worker_tasks.iter().any(|it| it.execution == row.execution && it.failure.is_some());
            let by_kind = matches!(
                self.live.catalog[node].kind,
                NodeKind::UserTask | NodeKind::ReceiveTask | NodeKind::CatchEvent
            );
            let by_facts = facts.topic.is_some() || facts.is_triggerable || facts.is_event_gateway;
            (by_kind || by_facts || self.plan.stands_in(node) && !has_failed).then_some(node)
        };
        self.open_rows(id).into_iter().filter_map(waits).collect()
    }

    /// The scope of an execution.
    pub(super) fn scope_at(&mut self, id: InstanceId, execution: &str) -> ScopeId {
        let rows = &self.get(id).history.rows;
        let innermost = rows.iter().rfind(|row| row.end.is_none() && row.execution == execution);
        let around = std::iter::successors(innermost, |row| rows.iter().find(|it| Some(&it.id) == row.parent.as_ref()));
        self.scope_id(id, Scope::Execution(execution.to_owned(), around.map(|row| row.id.clone()).collect()))
    }

    fn scope_id(&mut self, instance: InstanceId, scope: Scope) -> ScopeId {
        ScopeId { instance, index: numbered(&mut self.get_mut(instance).scopes, scope) }
    }

    /// What the server has, the oldest first.
    pub(super) fn real_waits(&mut self, id: InstanceId) -> Result<Vec<Wait>, Fault> {
        if self.get(id).status != Status::Running {
            return Ok(Vec::new());
        }
        if self.get(id).waits.is_none() {
            let mut found = Vec::new();
            self.find_tasks(id, &mut found)?;
            self.find_worker_tasks(id, &mut found)?;
            self.find_events(id, &mut found)?;
            self.find_items(id, &mut found);
            found.sort_by_key(|found| found.age);
            let serials = &mut self.get_mut(id).serials;
            let wait = |Found { key, node, scope, kind, age, handle }| {
                let id = WaitId { instance: id, serial: numbered(serials, key) };
                Wait { offer: Offer { id, node, scope, kind }, handle, age }
            };
            self.get_mut(id).waits = Some(found.into_iter().map(wait).collect());
        }
        Ok(self.get(id).waits.clone().unwrap_or_default())
    }

    /// The same with the mocks' answers that are yet to come.
    pub(super) fn waits(&mut self, id: InstanceId) -> Result<Vec<Wait>, Fault> {
        let mut waits = self.real_waits(id)?;
        for index in 0..waits.len() {
            let Some(due) = self.desk.due(waits[index].offer.id) else { continue };
            let (mut delayed, answered) = (waits[index].clone(), waits[index].offer.id);
            delayed.offer.id.serial = numbered(&mut self.get_mut(id).serials, format!("mock {}", answered.serial));
            (delayed.offer.kind, delayed.handle) = (OfferKind::Job { due }, Handle::Delayed(answered));
            // A person or worker could still answer first; code that is at work cannot be answered for.
            if self.plan.stands_in(delayed.offer.node) { waits[index] = delayed } else { waits.push(delayed) }
        }
        Ok(waits)
    }

    fn find_tasks(&mut self, id: InstanceId, found: &mut Vec<Found>) -> Result<(), Fault> {
        if !self.open_rows(id).iter().any(|(node, _)| self.live.catalog[*node].kind == NodeKind::UserTask) {
            return Ok(());
        }
        for open in self.driver.tasks(&self.remote(id)?, !self.demands.ignores_candidates)? {
            let Some(node) = self.node_of(id, &open.element) else { continue };
            let (mut task, is_relative) = (open.task.clone(), self.live.node(node).is_due_relative);
            task.due = task.due.map(|due| self.on_our_clock(id, due, open.age.0, is_relative));
            let (scope, kind) = (self.scope_id(id, Scope::Task(open.id.clone())), OfferKind::UserTask(Arc::new(task)));
            found.push(Found { key: open.id.clone(), node, scope, kind, age: open.age, handle: Handle::Task(open) });
        }
        Ok(())
    }

    fn find_worker_tasks(&mut self, id: InstanceId, found: &mut Vec<Found>) -> Result<(), Fault> {
        for mut task in self.get(id).worker_tasks.clone().into_iter().filter(|task| task.failure.is_none()) {
            let Some(node) = self.node_of(id, &task.element) else { continue };
            let scope = self.scope_at(id, &task.execution);
            if task.topic.is_empty() {
                task.topic = match self.live.node(node).topic.as_deref().filter(|_| !self.plan.stands_in(node)) {
                    Some(topic) if is_computed(topic) => {
                        format!("{}{}", to_text(&self.evaluate(scope, topic)?), self.isolation.topic_suffix)
                    }
                    Some(topic) => format!("{topic}{}", self.isolation.topic_suffix),
                    None => self.isolation.name.clone(),
                };
            }
            let kind = if self.plan.stands_in(node) {
                OfferKind::Receive
            } else {
                OfferKind::Worker { topic: self.original(&task.topic) }
            };
            found.push(Found { key: task.id.clone(), node, scope, kind, age: task.age, handle: Handle::Worker(task) });
        }
        Ok(())
    }

    fn find_events(&mut self, id: InstanceId, found: &mut Vec<Found>) -> Result<(), Fault> {
        let (live, Some(model)) = (self.live, self.get(id).model) else { return Ok(()) };
        let receives = |node: NodeId| {
            live.catalog[node].kind == NodeKind::ReceiveTask
                || live.node(node).is_triggerable && !self.plan.stands_in(node)
        };
        let rows: Vec<_> =
            self.open_rows(id).into_iter().filter(|it| receives(it.0)).map(|(node, row)| (node, row.clone())).collect();
        for (node, row) in rows {
            let (scope, kind) = (self.scope_at(id, &row.execution), OfferKind::Receive);
            found.push(Found { key: row.id.clone(), node, scope, kind, age: row.age, handle: Handle::Receive(row) });
        }
        for job in self.get(id).jobs.clone() {
            let Some((node, due)) = self.node_of(id, &job.element).zip(self.due(id, &job)) else { continue };
            let (scope, kind) = (self.scope_at(id, &job.execution), OfferKind::Timer { due });
            found.push(Found { key: job.id.clone(), node, scope, kind, age: job.age, handle: Handle::Timer(job) });
        }
        let subscribes = |it: &runthrough_core::Node| {
            matches!(it.trigger, Some(Trigger::Message(_) | Trigger::Signal(_) | Trigger::Event(_)))
        };
        if !live.catalog[model].nodes.iter().any(subscribes) {
            return Ok(());
        }
        for subscription in self.driver.subscriptions(&self.remote(id)?)? {
            let Some(node) = self.node_of(id, &subscription.element) else { continue };
            let name = self.original(&subscription.name);
            let kind = match (subscription.kind.as_str(), &live.catalog[node].trigger) {
                ("message", _) => OfferKind::Message { name, correlation_key: None },
                ("signal", _) => OfferKind::Signal { name },
                (_, Some(Trigger::Event(key))) => OfferKind::Event { key: key.clone() },
                _ => continue,
            };
            let (scope, key, age) =
                (self.scope_at(id, &subscription.execution), subscription.id.clone(), subscription.age);
            found.push(Found { key, node, scope, kind, age, handle: Handle::Subscription(subscription) });
        }
        Ok(())
    }
}

/// The position of an item in a list that it is added to if it is new.
fn numbered<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    list.iter().rposition(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}
