//! What both servers say alike in their rows, but for the names of a few fields.

use super::{Activity, Age, Fields, Subscription, WorkerTask};
use runthrough_core::{Name, Task};
use serde_json::Value as Json;

/// What a server calls the fields of a user task and of its identity links.
pub(super) struct TaskFields {
    pub user: &'static str,
    pub group: &'static str,
    pub due: &'static str,
    pub details: &'static [&'static str],
}

impl TaskFields {
    pub fn task(&self, row: &Json, candidates: &[Json]) -> Task {
        let named = |field| candidates.iter().filter_map(|link| link.some(field)).map(Name::from).collect();
        Task {
            name: row.some("name").map(Name::from),
            assignee: row.some("assignee").map(Name::from),
            candidate_users: named(self.user),
            candidate_groups: named(self.group),
            due: row.time(self.due),
            details: self.details.iter().filter_map(|&name| Some((name.into(), row.some(name)?.into()))).collect(),
        }
    }
}

/// The ids of the instances that nothing called.
pub(super) fn roots(rows: &[Json]) -> Vec<String> {
    rows.iter().filter(|row| row["superProcessInstanceId"].is_null()).map(|row| row.text("id")).collect()
}

/// A plain visit of a node; each server has its own way to tell what else it is.
pub(super) fn activity(row: &Json) -> Activity {
    Activity {
        id: row.text("id"),
        element: row.text("activityId"),
        is_flow: false,
        execution: row.text("executionId"),
        parent: None,
        age: age(row, "startTime"),
        end: row.time("endTime"),
        is_cancelled: false,
        assignee: row.some("assignee"),
        callee: None,
        item: None,
    }
}

/// Without its topic and its failure.
pub(super) fn worker_task(row: &Json, element: &str) -> WorkerTask {
    WorkerTask {
        id: row.text("id"),
        element: row.text(element),
        execution: row.text("executionId"),
        age: age(row, "createTime"),
        topic: String::new(),
        failure: None,
    }
}

pub(super) fn subscription(row: &Json, created: &str) -> Subscription {
    Subscription {
        id: row.text("id"),
        element: row.text("activityId"),
        execution: row.text("executionId"),
        age: age(row, created),
        kind: row.text("eventType"),
        name: row.text("eventName"),
    }
}

fn age(row: &Json, created: &str) -> Age {
    Age::new(row.time(created), &row.text("id"))
}
