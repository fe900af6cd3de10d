//! What a case has beyond a process: plan items that exist before they start, and their states.

use super::Session;
use super::waits::{Found, Handle};
use crate::driver::{Activity, Age, PlanItem};
use runthrough_core::{Dialect, InstanceId, ModelKind, NodeId, NodeKind, OfferKind};

fn state(row: &Activity) -> &'static str {
    row.item.map_or("", |item| item.state)
}

impl Session<'_> {
    /// Notes a case's plan items, and returns the rows that are visits.
    pub(super) fn visits_among(&mut self, id: InstanceId, mut rows: Vec<Activity>, has_ended: bool) -> Vec<Activity> {
        let Some(model) = self.get(id).model.filter(|model| self.live.catalog[*model].kind == ModelKind::Case) else {
            return rows;
        };
        // No engine lists the plan model.
        let own = self.get(id).remote.as_ref().map(|remote| remote.id.clone()).unwrap_or_default();
        let ends = rows.iter().filter_map(|row| row.end).chain(rows.first().map(|row| row.age.0));
        let plan_model = Activity {
            assignee: None,
            id: own.clone(),
            element: self.live.catalog[NodeId { model, index: 0 }].id.to_string(),
            is_flow: false,
            execution: own,
            parent: Some(String::new()),
            age: rows.first().map_or(Age::new(None, ""), |row| row.age),
            end: has_ended.then(|| ends.max().unwrap_or(self.now)),
            is_cancelled: false,
            callee: None,
            item: Some(PlanItem { state: if has_ended { "completed" } else { "active" }, has_started: true }),
        };
        rows.insert(0, plan_model);
        let instance = self.get_mut(id);
        instance.items.clone_from(&rows);
        // Camunda does not tell whether a terminated item had started.
        let was_seen = |row: &Activity| instance.history.rows.iter().any(|seen| seen.id == row.id);
        rows.retain(|row| row.item.is_some_and(|item| item.has_started) || was_seen(row));
        rows
    }

    pub(super) fn states(&self, id: InstanceId) -> impl Iterator<Item = (InstanceId, NodeId, &'static str)> {
        self.get(id).items.iter().filter_map(move |row| Some((id, self.node_of(id, &row.element)?, state(row))))
    }

    /// What a user can do beside tasks: start an item, let a listener occur, and in Camunda complete a stage.
    pub(super) fn find_items(&mut self, id: InstanceId, found: &mut Vec<Found>) {
        let rows = self.get(id).items.clone();
        for row in &rows {
            let Some(node) = self.node_of(id, &row.element) else { continue };
            let is_at_work = |it: &Activity| it.parent.as_ref() == Some(&row.id) && state(it) == "active";
            let outline = &self.live.catalog[node];
            let (kind, handle) = match (state(row), outline.kind) {
                ("enabled", _) => (OfferKind::Activation, Handle::Activation(row.clone())),
                ("available", NodeKind::CatchEvent) if outline.trigger.is_none() => {
                    (OfferKind::Listener, Handle::Receive(row.clone()))
                }
                ("active", NodeKind::Scope) if self.dialect() != Dialect::Flowable && !rows.iter().any(is_at_work) => {
                    (OfferKind::Receive, Handle::Receive(row.clone()))
                }
                _ => continue,
            };
            let (key, scope) = (format!("{} {}", row.id, state(row)), self.scope_at(id, &row.execution));
            found.push(Found { key, node, scope, kind, age: row.age, handle });
        }
    }
}
