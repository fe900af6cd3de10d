//! What Camunda tells of an instance.

use super::{Camunda, cases};
use crate::driver::common::{self, TaskFields};
use crate::driver::*;
use crate::http::{Request, Sent};
use runthrough_core::{ModelKind, Name, Vars};
use serde_json::Value as Json;
use std::time::{Duration, Instant};

/// Running a job that the executor is about to take would run it twice.
const GRACE: Duration = Duration::from_millis(300);

const TASK: TaskFields = TaskFields {
    user: "userId",
    group: "groupId",
    due: "due",
    details: &["description", "priority", "owner", "formKey"],
};

impl Camunda<'_> {
    pub(super) fn of_instance(&self, path: &str, instance: &Remote, order: &str) -> Sent<Vec<Json>> {
        let field = if instance.kind == ModelKind::Case { "caseInstanceId" } else { "processInstanceId" };
        self.rows(self.get(path, &[]), (field, &instance.id), order)
    }

    fn job(&self, row: &Json) -> Sent<Job> {
        let (id, definition) = (row.text("id"), row.text("jobDefinitionId"));
        if !definition.is_empty() && !self.job_definitions.borrow().contains_key(&definition) {
            let owner = ("processDefinitionId", &*row.text("processDefinitionId"));
            for it in self.rows(self.get("/job-definition", &[]), owner, "jobDefinitionId")? {
                let activity = it.text("activityId").trim_end_matches("#multiInstanceBody").to_owned();
                self.job_definitions
                    .borrow_mut()
                    .insert(it.text("id"), (activity, it.text("jobType").starts_with("timer")));
            }
        }
        let known = self.job_definitions.borrow().get(&definition).cloned();
        let (element, is_timer) = known.unwrap_or_else(|| (row.text("failedActivityId"), false));
        let (retries, failure) = (row["retries"].as_i64().unwrap_or_default(), row.some("exceptionMessage"));
        let state = match () {
            () if retries <= 0 => JobState::Dead,
            () if is_timer && failure.is_none() => JobState::Timer,
            () if row["suspended"] == true || self.is_left_alone(&id, retries)? => JobState::Idle,
            () => JobState::Taken,
        };
        let (age, execution) = (Age::new(row.time("createTime"), &id), row.text("executionId"));
        Ok(Job {
            id,
            kind: ModelKind::Process,
            element,
            execution,
            age,
            due: row.time("dueDate"),
            retries,
            failure,
            state,
        })
    }

    fn is_left_alone(&self, job: &str, retries: i64) -> Sent<bool> {
        let attempt = format!("{job}/{retries}");
        if self.unclaimed.borrow_mut().entry(attempt).or_insert_with(Instant::now).elapsed() < GRACE {
            return Ok(false);
        }
        Ok(self.client.send(self.get("/job/count?acquired=true&jobId={}", &[job]))?["count"] == 0)
    }

    /// The variables that an execution sees, the outermost first.
    pub(super) fn visible(&self, instance: &Remote, execution: &str, around: &[String]) -> Sent<Vec<Json>> {
        let request = self.get("/variable-instance?deserializeValues=false", &[]);
        let rows = self.rows(request, ("processInstanceIdIn", &instance.id), "variableName")?.into_iter();
        let depth = |row: &Json| match around.iter().position(|id| row["activityInstanceId"] == **id) {
            _ if !row["taskId"].is_null() => None,
            _ if row["executionId"] == execution => Some(0),
            _ if row["executionId"] == instance.id => Some(usize::MAX),
            position => position.map(|position| position + 1),
        };
        let mut rows: Vec<_> = rows.filter_map(|row| Some((depth(&row)?, row))).collect();
        rows.sort_by_key(|(depth, _)| std::cmp::Reverse(*depth));
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    }

    fn listed_variables(&self, path: &str, rows: &[Json]) -> Sent<Vars> {
        let entry = |row: &Json| {
            let one = |part: &str| self.get(&format!("{path}/{{}}{part}"), &[&row.text("id")]);
            Ok((row.text("name"), self.value(row, one)?))
        };
        rows.iter().map(entry).collect()
    }
}

impl Queries for Camunda<'_> {
    fn summary(&self, instance: &Remote) -> Sent<Summary> {
        if instance.kind == ModelKind::Case {
            return self.case_summary(instance);
        }
        let row = self.client.send(self.get("/history/process-instance/{}", &[&instance.id]))?;
        let business_key = row.some("businessKey").map(Name::from);
        Ok(Summary { key: row.text("processDefinitionKey"), business_key, has_ended: !row["endTime"].is_null() })
    }

    fn roots(&self, definition: &Definition) -> Sent<Vec<String>> {
        let request = self.get("/history/process-instance", &[]);
        let rows = self.rows(request, ("processDefinitionId", &definition.id), "startTime")?;
        Ok(common::roots(&rows))
    }

    fn activities(&self, instance: &Remote) -> Sent<Vec<Activity>> {
        if instance.kind == ModelKind::Case {
            return self.plan_items(instance);
        }
        let activity = |row: &Json| Activity {
            parent: row.some("parentActivityInstanceId"),
            is_cancelled: row["canceled"] == true,
            callee: cases::callee(row),
            ..common::activity(row)
        };
        let rows = self.of_instance("/history/activity-instance", instance, "occurrence")?;
        let mut activities: Vec<_> = rows.iter().map(activity).collect();
        activities.sort_by_key(|activity| activity.age);
        Ok(activities)
    }

    fn jobs(&self, instance: &Remote) -> Sent<Vec<Job>> {
        self.of_instance("/job", instance, "jobId")?.iter().map(|row| self.job(row)).collect()
    }

    fn start_timers(&self, definition: &Definition) -> Sent<Vec<Job>> {
        let rows = self.rows(self.get("/job", &[]), ("processDefinitionId", &definition.id), "jobId")?;
        rows.iter().filter(|row| row["processInstanceId"].is_null()).map(|row| self.job(row)).collect()
    }

    fn tasks(&self, instance: &Remote, with_candidates: bool) -> Sent<Vec<OpenTask>> {
        let open = |row: &Json| {
            let id = row.text("id");
            let links = match with_candidates {
                true => self.client.send(self.get("/task/{}/identity-links?type=candidate", &[&id]))?.items(),
                false => Vec::new(),
            };
            let task = TASK.task(row, &links);
            let element = row.text("taskDefinitionKey");
            Ok(OpenTask { age: Age::new(row.time("created"), &id), id, kind: instance.kind, element, task })
        };
        self.of_instance("/task", instance, "id")?.iter().map(open).collect()
    }

    fn worker_tasks(&self, instance: &Remote) -> Sent<Vec<WorkerTask>> {
        let task = |row: &Json| WorkerTask {
            topic: row.text("topicName"),
            failure: (row["retries"] == 0).then(|| row.text("errorMessage")),
            ..common::worker_task(row, "activityId")
        };
        Ok(self.of_instance("/external-task", instance, "id")?.iter().map(task).collect())
    }

    fn subscriptions(&self, instance: &Remote) -> Sent<Vec<Subscription>> {
        let subscription = |row: &Json| common::subscription(row, "createdDate");
        Ok(self.of_instance("/event-subscription", instance, "created")?.iter().map(subscription).collect())
    }

    fn variables(&self, instance: &Remote, scope: &Scope) -> Sent<Vars> {
        let (owner, id) = match scope {
            _ if instance.kind == ModelKind::Case => cases::owner(instance, scope),
            Scope::Instance => ("process-instance", &instance.id),
            Scope::Task(id) => ("task", id),
            Scope::Execution(id, around) => {
                return self.listed_variables("/variable-instance", &self.visible(instance, id, around)?);
            }
        };
        let all = self.client.send(self.get("/{}/{}/variables?deserializeValues=false", &[owner, id]))?;
        let entry = |(name, row): (&String, &Json)| {
            let one = |part: &str| -> Request { self.get(&format!("/{owner}/{{}}/variables/{{}}{part}"), &[id, name]) };
            Ok((name.clone(), self.value(row, one)?))
        };
        all.as_object().into_iter().flatten().map(entry).collect()
    }

    fn final_variables(&self, instance: &Remote) -> Sent<Vars> {
        if instance.kind == ModelKind::Case {
            return self.variables(instance, &Scope::Instance);
        }
        let mut rows =
            self.of_instance("/history/variable-instance?deserializeValues=false", instance, "variableName")?;
        rows.retain(|row| row["taskId"].is_null() && row["activityInstanceId"] == instance.id);
        // Camunda counts some inner variables as the instance's; its own win.
        rows.sort_by_key(|row| row["executionId"] == instance.id);
        self.listed_variables("/history/variable-instance", &rows)
    }

    fn writes(&self, instance: &Remote) -> Sent<Vec<(String, String, runthrough_core::Value)>> {
        let rows =
            self.of_instance("/history/detail?variableUpdates=true&deserializeValues=false", instance, "occurrence")?;
        // A detail has its own `type`, so that of its value goes by another name.
        let value = |row: &Json| {
            super::values::decode(&serde_json::json!({"type": row["variableType"], "value": row["value"]}))
        };
        let plain = rows.iter().filter(|row| row["variableType"] != "Object" && row["variableType"] != "File");
        Ok(plain.map(|row| (row.text("activityInstanceId"), row.text("variableName"), value(row))).collect())
    }

    fn evaluations(&self, decision: &Definition) -> Sent<Vec<Evaluation>> {
        let request = self.get("/history/decision-instance?includeOutputs=true", &[]);
        let evaluation = |row: &Json| {
            let mut rules: Vec<_> = row["outputs"].clone().items().iter().filter_map(|it| it.some("ruleId")).collect();
            rules.sort();
            rules.dedup();
            Evaluation { id: row.text("id"), instance: row.some("processInstanceId"), rules }
        };
        let rows = self.rows(request, ("decisionDefinitionId", &decision.id), "evaluationTime")?;
        Ok(rows.iter().map(evaluation).collect())
    }
}
