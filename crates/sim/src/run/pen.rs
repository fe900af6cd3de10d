//! The rows of activities and variables.

use super::Stage;
use crate::notation::{of_value, to_name};
use runthrough_core::{Catalog, Exit, Name, NodeId, NodeKind, Value, VisitId, format_name};
use runthrough_store::{ActivityRow, Batch, ChangeRow, FactRow};
use serde_json::Value as Json;
use smallvec::SmallVec;

/// Writes rows, and knows the step that they belong to.
pub(super) struct Pen<'s> {
    pub catalog: &'s Catalog,
    pub batch: Batch,
    pub time: i64,
    pub step: i64,
    pub action: Option<i64>,
    pub entries: i64,
    /// The engines of a run count their ids apart: this is the position of one, and how many there are.
    pub part: (i64, i64),
}

pub(super) struct Visit {
    pub visit: VisitId,
    pub node: NodeId,
    pub id: i64,
    pub started: i64,
    pub step: i64,
    pub waits: SmallVec<[u32; 2]>,
    /// When, and by which pool's worker.
    pub taken: Option<(i64, (usize, u32))>,
}

impl Pen<'_> {
    /// This engine's id for the next of so many things.
    pub fn nth(&self, count: i64) -> i64 {
        count * self.part.1 + self.part.0
    }

    pub fn next_entry(&mut self) -> i64 {
        self.entries += 1;
        self.nth(self.entries - 1)
    }

    /// A fact that lasts no time.
    pub fn note(&mut self, instance: i64, kind: &'static str, node: Option<NodeId>, detail: Option<Name>) {
        let (id, time, step) = (self.next_entry(), self.time, self.step);
        let (kind, activity) = (Name::new_static(kind), node.map(|node| self.catalog[node].id.clone()));
        FactRow { instance, id, kind, activity, detail, time, ended: Some(time), step, end_step: Some(step) }
            .add_to(&mut self.batch);
    }

    pub fn activity(&mut self, stage: &Stage<'_>, instance: i64, visit: &Visit, exit: Option<Exit>) {
        let (node, worker) =
            (&self.catalog[visit.node], visit.taken.map(|(_, (pool, worker))| (&stage.pools[pool].name, worker)));
        let status = match exit {
            None => "open",
            Some(Exit::Completed) => "completed",
            Some(Exit::Cancelled) => "cancelled",
        };
        let row = ActivityRow {
            instance,
            id: visit.id,
            activity: node.id.clone(),
            kind: Name::new_static(type_name(node.kind)),
            pool: worker.map(|(pool, _)| pool.clone()),
            worker: worker.map(|(pool, number)| format_name!("{pool}-{number}")),
            started: visit.started,
            taken: visit.taken.map(|(time, _)| time),
            ended: exit.map(|_| self.time),
            status: Name::new_static(status),
            step: visit.step,
            end_step: exit.map(|_| self.step),
            end_id: exit.map(|_| self.next_entry()),
        };
        row.add_to(&mut self.batch);
    }

    /// `None` removes the variable.
    pub fn change(&mut self, instance: i64, scope: u32, name: &Name, value: Option<&Value>) {
        let (text, number) = value.map(text_and_number).unzip();
        let (kind, exact) = match value {
            None => ("removed", None),
            Some(Value::Text(text)) if !text.contains('\0') => ("text", None),
            Some(Value::Null | Value::Bool(_) | Value::Int(_)) => ("json", None),
            Some(Value::Double(number)) if number.is_finite() => ("json", None),
            Some(value) => match to_name(&of_value(value)) {
                exact if Some(&exact) == text.as_ref() => ("json", None),
                exact => ("exact", Some(exact)),
            },
        };
        let (id, name, kind) = (self.next_entry(), name.clone(), Name::new_static(kind));
        let (scope, number, time, action, step) = (scope.into(), number.flatten(), self.time, self.action, self.step);
        ChangeRow { instance, id, scope, name, text, number, kind, exact, time, action, step }.add_to(&mut self.batch);
    }
}

pub(super) fn text_and_number(value: &Value) -> (Name, Option<f64>) {
    let text = match value {
        Value::Text(text) => text.clone(),
        Value::Bool(_) | Value::Int(_) | Value::Long(_) => format_name!("{value}"),
        _ => match Json::from(value) {
            Json::String(text) => text.into(),
            json => to_name(&json),
        },
    };
    (text, value.plain().as_f64())
}

/// These words are part of the store's format.
fn type_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::StartEvent => "startEvent",
        NodeKind::EndEvent => "endEvent",
        NodeKind::CatchEvent => "catchEvent",
        NodeKind::ThrowEvent => "throwEvent",
        NodeKind::BoundaryEvent => "boundaryEvent",
        NodeKind::UserTask => "userTask",
        NodeKind::WorkerTask => "workerTask",
        NodeKind::ReceiveTask => "receiveTask",
        NodeKind::Task => "task",
        NodeKind::Call => "call",
        NodeKind::Scope => "scope",
        NodeKind::Gateway => "gateway",
        NodeKind::State => "state",
        _ => "other",
    }
}
