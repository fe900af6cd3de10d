//! Flowable's case instances. Their servlet mirrors that of processes, but for the plan items.

use super::Flowable;
use crate::driver::*;
use crate::http::{Request, Sent};
use crate::settings::Servlet;
use runthrough_core::{ModelKind, Vars};
use serde_json::{Value as Json, json};

const STATES: [&str; 10] = [
    "unavailable",
    "available",
    "wait_repetition",
    "enabled",
    "disabled",
    "async-active",
    "active",
    "async-active-leave",
    "suspended",
    "completed",
];

/// The name of a path or a field of processes, for this kind of model.
pub(super) fn for_kind(kind: ModelKind, name: &str) -> String {
    if kind == ModelKind::Case { name.replace("process", "case") } else { name.to_owned() }
}

impl Flowable<'_> {
    /// The request for a path of processes, or for its counterpart.
    pub(super) fn about(&self, kind: ModelKind, method: &'static str, path: &str, ids: &[&str]) -> Request {
        match kind {
            ModelKind::Case => self.on(Servlet::Cmmn, method, &for_kind(kind, &path.replacen('/', "/cmmn-", 1)), ids),
            _ => Request::new(method, self.base, path, ids),
        }
    }

    pub(super) fn plan_items(&self, instance: &Remote) -> Sent<Vec<Activity>> {
        let item = |row: &Json| {
            let state = STATES.into_iter().find(|state| row["state"] == *state).unwrap_or("terminated");
            let start = row.time("lastStartedTime").filter(|_| state != "async-active").or(row.time("occurredTime"));
            let kind = match row.text("planItemDefinitionType").as_str() {
                "processtask" => Some(ModelKind::Process),
                "casetask" => Some(ModelKind::Case),
                _ => None,
            };
            Activity {
                assignee: None,
                id: row.text("id"),
                element: row.text("elementId"),
                is_flow: false,
                execution: row.text("id"),
                parent: row.some("stageInstanceId"),
                age: Age::new(start.or(row.time("createTime")), &row.text("id")),
                end: row.time("endedTime"),
                is_cancelled: state == "terminated",
                callee: row.some("referenceId").zip(kind).map(|(id, kind)| Remote { id, kind }),
                item: Some(PlanItem { state, has_started: start.is_some() }),
            }
        };
        let request = self.about(instance.kind, "GET", "/history/historic-planitem-instances", &[]);
        let mut items: Vec<_> = self.rows(request, ("caseInstanceId", &instance.id))?.iter().map(item).collect();
        items.sort_by_key(|item| item.age);
        Ok(items)
    }

    /// Gives tasks, jobs and subscriptions the fields that they have in a process. Their own name the
    /// definition, which several plan items may share.
    pub(super) fn place_in_plan(&self, instance: &Remote, rows: &mut [Json]) -> Sent {
        if instance.kind != ModelKind::Case || rows.is_empty() {
            return Ok(());
        }
        let items = self.plan_items(instance)?;
        for row in rows {
            let id = row.some("planItemInstanceId").or(row.some("subScopeId"));
            let Some(item) = items.iter().find(|item| Some(&item.id) == id.as_ref()) else { continue };
            row["executionId"] = item.id.as_str().into();
            for field in ["elementId", "activityId", "taskDefinitionKey"] {
                row[field] = item.element.as_str().into();
            }
        }
        Ok(())
    }

    /// The call takes no variables, so they come first, in a transaction of their own.
    pub(super) fn move_item(&self, instance: &Remote, item: &Activity, action: &str, data: &Vars) -> Sent {
        self.set(instance, &Scope::Instance, data)?;
        let request = self.about(instance.kind, "PUT", "/runtime/plan-item-instances/{}", &[&item.id]);
        self.client.send(request.json(json!({"action": action}))).map(drop)
    }

    /// The case's variables, and those of a plan item and of the stages around it.
    pub(super) fn item_variables(&self, instance: &Remote, around: &[String]) -> Sent<Vars> {
        let mut vars = self.variables(instance, &Scope::Instance)?;
        let rows = self.of_instance("/runtime/plan-item-instances?includeLocalVariables=true", instance)?;
        for row in around.iter().rev().filter_map(|id| rows.iter().find(|row| row["id"] == **id)) {
            let own = row["localVariables"].clone().items();
            vars.merge(&own.iter().map(|it| (it.text("name"), super::values::decode(it))).collect());
        }
        Ok(vars)
    }
}
