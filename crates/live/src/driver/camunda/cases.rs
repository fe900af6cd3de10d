//! Camunda's case instances, which have resources of their own.

use super::Camunda;
use super::values::encode;
use crate::driver::*;
use crate::http::{Failed, Sent};
use runthrough_core::{ModelKind, Name, Time, Vars};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

/// A row has one flag for each state.
const STATES: [&str; 5] = ["available", "enabled", "disabled", "active", "completed"];

impl Camunda<'_> {
    /// A case that is done stays until it is closed, so its end is not in `closeTime`.
    pub(super) fn case_summary(&self, instance: &Remote) -> Sent<Summary> {
        let request = self.get("/history/case-instance", &[]).query("caseInstanceId", &instance.id);
        let row = self.list(request, "instanceId")?.into_iter().find(|row| row["id"] == instance.id);
        let row = row.ok_or_else(|| Failed::refusal(404, "the history has no such case instance"))?;
        let business_key = row.some("businessKey").map(Name::from);
        Ok(Summary { key: row.text("caseDefinitionKey"), business_key, has_ended: row["active"] != true })
    }

    pub(super) fn plan_items(&self, instance: &Remote) -> Sent<Vec<Activity>> {
        let executions = self.of_instance("/case-execution", instance, "caseExecutionId")?;
        let item = |row: &Json| {
            // The history is not told of an item that is dropped with its stage.
            let exists = executions.iter().any(|it| it["id"] == row["id"]);
            let state = STATES.into_iter().find(|state| row[state] == true && (exists || *state == "completed"));
            let state = state.unwrap_or("terminated");
            let callee = callee(row);
            let has_started = matches!(state, "active" | "completed") || callee.is_some() || row["taskId"].is_string();
            Activity {
                assignee: None,
                id: row.text("id"),
                element: row.text("caseActivityId"),
                is_flow: false,
                execution: row.text("id"),
                parent: row.some("parentCaseActivityInstanceId"),
                age: Age::new(row.time("createTime"), &row.text("id")),
                end: row.time("endTime").or(row.time("createTime").filter(|_| !exists)),
                is_cancelled: state == "terminated",
                callee,
                item: Some(PlanItem { state, has_started }),
            }
        };
        let rows = self.of_instance("/history/case-activity-instance", instance, "createTime")?;
        let mut items: Vec<_> = rows.iter().map(item).collect();
        sort_by_start(&mut items);
        Ok(items)
    }

    pub(super) fn create_case(&self, definition: &Definition, start: &Start<'_>) -> Sent<String> {
        let body = json!({"variables": encode(start.input.data), "businessKey": start.business_key});
        let request = self.post("/case-definition/{}/create", &[&definition.id], body);
        Ok(self.client.create(request.by(start.input.user))?.text("id"))
    }

    pub(super) fn move_item(&self, item: &Activity, action: &str, data: &Vars) -> Sent {
        let request = self.post("/case-execution/{}/{}", &[&item.id, action], json!({"variables": encode(data)}));
        self.client.send(request).map(drop)
    }
}

/// The history has no start times, but an item started before it or any of its children ended.
fn sort_by_start(items: &mut [Activity]) {
    items.sort_by_key(|item| item.age);
    let mut latest_start = FxHashMap::default();
    for item in items.iter().rev() {
        let own = item.end.into_iter().chain(latest_start.get(&item.id).copied()).min().unwrap_or(Time(i64::MAX));
        for id in item.parent.iter().chain([&item.id]) {
            latest_start.entry(id.clone()).and_modify(|time: &mut Time| *time = own.min(*time)).or_insert(own);
        }
    }
    items.sort_by_key(|item| latest_start[&item.id]);
}

/// What a row of either notation has called.
pub(super) fn callee(row: &Json) -> Option<Remote> {
    let fields = [("calledProcessInstanceId", ModelKind::Process), ("calledCaseInstanceId", ModelKind::Case)];
    fields.into_iter().find_map(|(field, kind)| Some(Remote { id: row.some(field)?, kind }))
}

/// The resource and the id under which a scope of a case has its variables.
pub(super) fn owner<'s>(instance: &'s Remote, scope: &'s Scope) -> (&'static str, &'s String) {
    match scope {
        Scope::Instance => ("case-instance", &instance.id),
        Scope::Task(id) => ("task", id),
        Scope::Execution(id, _) => ("case-execution", id),
    }
}
