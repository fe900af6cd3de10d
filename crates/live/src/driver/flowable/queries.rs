//! What Flowable tells of an instance.

use super::Flowable;
use super::cases::for_kind;
use crate::driver::common::{self, TaskFields};
use crate::driver::*;
use crate::http::Sent;
use crate::settings::Servlet;
use runthrough_core::{ModelKind, Name, Vars};
use serde_json::Value as Json;

const TASK: TaskFields = TaskFields {
    user: "user",
    group: "group",
    due: "dueDate",
    details: &["description", "priority", "owner", "category", "formKey"],
};

impl Flowable<'_> {
    pub(super) fn of_instance(&self, path: &str, instance: &Remote) -> Sent<Vec<Json>> {
        let field = for_kind(instance.kind, "processInstanceId");
        self.rows(self.about(instance.kind, "GET", path, &[]), (&field, &instance.id))
    }

    /// Rows that tell at which element and execution they are.
    fn placed(&self, path: &str, instance: &Remote) -> Sent<Vec<Json>> {
        let mut rows = self.of_instance(path, instance)?;
        self.place_in_plan(instance, &mut rows)?;
        Ok(rows)
    }
}

fn job(row: &Json, state: JobState) -> Job {
    Job {
        id: row.text("id"),
        kind: if row["caseInstanceId"].is_string() { ModelKind::Case } else { ModelKind::Process },
        element: row.text("elementId"),
        execution: row.text("executionId"),
        age: Age::new(row.time("createTime"), &row.text("id")),
        due: row.time("dueDate"),
        retries: if state == JobState::Dead { 0 } else { row["retries"].as_i64().unwrap_or_default() },
        failure: row.some("exceptionMessage"),
        state,
    }
}

impl Queries for Flowable<'_> {
    fn summary(&self, instance: &Remote) -> Sent<Summary> {
        let kind = instance.kind;
        let row =
            self.client.send(self.about(kind, "GET", "/history/historic-process-instances/{}", &[&instance.id]))?;
        let definition = row.text(&for_kind(kind, "processDefinitionId"));
        // An id holds the key, unless that would make it too long.
        let key = match definition.split_once(':') {
            Some((key, _)) => key.to_owned(),
            None => self.client.send(self.repository(kind, "/{}", &[&definition]))?.text("key"),
        };
        Ok(Summary { key, business_key: row.some("businessKey").map(Name::from), has_ended: !row["endTime"].is_null() })
    }

    fn roots(&self, definition: &Definition) -> Sent<Vec<String>> {
        let request = self.get("/history/historic-process-instances?sort=startTime", &[]);
        let rows = self.rows(request, ("processDefinitionId", &definition.id))?;
        Ok(common::roots(&rows))
    }

    fn activities(&self, instance: &Remote) -> Sent<Vec<Activity>> {
        if instance.kind == ModelKind::Case {
            return self.plan_items(instance);
        }
        let activity = |row: &Json| Activity {
            is_flow: row["activityType"] == "sequenceFlow",
            is_cancelled: row.some("deleteReason").is_some(),
            callee: row.some("calledProcessInstanceId").map(|id| Remote { id, kind: ModelKind::Process }),
            ..common::activity(row)
        };
        let rows = self.of_instance("/history/historic-activity-instances?sort=startTime", instance)?;
        let mut activities: Vec<_> = rows.iter().map(activity).collect();
        activities.sort_by_key(|activity| activity.age);
        Ok(activities)
    }

    /// In the order in which a failing job passes through the lists, so that none slips between them.
    fn jobs(&self, instance: &Remote) -> Sent<Vec<Job>> {
        let ready = self.placed("/management/jobs", instance)?.into_iter();
        let ready =
            ready.map(|row| job(&row, if row["lockOwner"].is_null() { JobState::Idle } else { JobState::Taken }));
        let timers = self.placed("/management/timer-jobs", instance)?.into_iter().map(|row| {
            let is_fresh = row["exceptionMessage"].is_null() && !row.text("handlerType").contains("async");
            job(&row, if is_fresh { JobState::Timer } else { JobState::Retrying })
        });
        let dead = self.placed("/management/deadletter-jobs", instance)?.into_iter();
        Ok(ready.chain(timers).chain(dead.map(|row| job(&row, JobState::Dead))).collect())
    }

    fn start_timers(&self, definition: &Definition) -> Sent<Vec<Job>> {
        let mut jobs = Vec::new();
        for (path, state) in [("/management/timer-jobs", JobState::Timer), ("/management/jobs", JobState::Idle)] {
            let rows = self.rows(self.get(path, &[]), ("processDefinitionId", &definition.id))?;
            let unclaimed = rows.iter().filter(|row| row["processInstanceId"].is_null() && row["lockOwner"].is_null());
            jobs.extend(unclaimed.map(|row| job(row, state)));
        }
        Ok(jobs)
    }

    fn tasks(&self, instance: &Remote, with_candidates: bool) -> Sent<Vec<OpenTask>> {
        let open = |row: &Json| {
            let id = row.text("id");
            let mut links = match with_candidates {
                true => self
                    .client
                    .send(self.about(instance.kind, "GET", "/runtime/tasks/{}/identitylinks", &[&id]))?
                    .items(),
                false => Vec::new(),
            };
            links.retain(|link| link["type"] == "candidate");
            let task = TASK.task(row, &links);
            let element = row.text("taskDefinitionKey");
            Ok(OpenTask { age: Age::new(row.time("createTime"), &id), id, kind: instance.kind, element, task })
        };
        self.placed("/runtime/tasks", instance)?.iter().map(open).collect()
    }

    /// The rows do not tell the topic; the caller knows it from the model.
    fn worker_tasks(&self, instance: &Remote) -> Sent<Vec<WorkerTask>> {
        let request = self.on(Servlet::ExternalJob, "GET", "/jobs", &[]);
        let field = if instance.kind == ModelKind::Case { "scopeId" } else { "processInstanceId" };
        let mut rows = self.rows(request, (field, &instance.id))?;
        self.place_in_plan(instance, &mut rows)?;
        Ok(rows.iter().map(|row| common::worker_task(row, "elementId")).collect())
    }

    fn subscriptions(&self, instance: &Remote) -> Sent<Vec<Subscription>> {
        let subscription = |row: &Json| common::subscription(row, "created");
        Ok(self.placed("/runtime/event-subscriptions", instance)?.iter().map(subscription).collect())
    }

    fn variables(&self, instance: &Remote, scope: &Scope) -> Sent<Vars> {
        let (owner, id) = match scope {
            Scope::Instance => ("process-instances", &instance.id),
            Scope::Task(id) => ("tasks", id),
            Scope::Execution(_, around) if instance.kind == ModelKind::Case => {
                return self.item_variables(instance, around);
            }
            Scope::Execution(id, _) => ("executions", id),
        };
        let get = |rest: &str, ids: &[&str]| self.about(instance.kind, "GET", &format!("/runtime/{owner}/{rest}"), ids);
        let entry = |row: &Json| self.entry(row, get("{}/variables/{}/data", &[id, &row.text("name")]));
        self.client.send(get("{}/variables", &[id]))?.items().iter().map(entry).collect()
    }

    fn final_variables(&self, instance: &Remote) -> Sent<Vars> {
        let path = "/history/historic-variable-instances?excludeTaskVariables=true&excludeLocalVariables=true";
        let entry = |row: &Json| {
            self.entry(
                &row["variable"],
                self.about(instance.kind, "GET", "/history/historic-variable-instances/{}/data", &[&row.text("id")]),
            )
        };
        self.of_instance(path, instance)?.iter().map(entry).collect()
    }

    /// Flowable keeps no history of decisions unless it is set up to.
    fn evaluations(&self, _: &Definition) -> Sent<Vec<Evaluation>> {
        Ok(Vec::new())
    }
}
