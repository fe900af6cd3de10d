//! What can be done to Camunda.

use super::values::{decode, encode};
use super::{Camunda, cases};
use crate::driver::*;
use crate::http::{Failed, Request, Sent};
use runthrough_core::{Answer, Fault, FaultKind, ModelKind, Vars};
use serde_json::{Map, Value as Json, json};

impl Camunda<'_> {
    fn order(&self, path: &str, ids: &[&str], body: Json) -> Sent {
        self.client.send(self.post(path, ids, body)).map(drop)
    }
}

fn misuse(message: &str) -> Failed {
    Fault::new(FaultKind::Misuse, message).into()
}

impl Commands for Camunda<'_> {
    fn start(&self, definition: &Definition, start: &Start<'_>) -> Sent<String> {
        if definition.kind == ModelKind::Case {
            return self.create_case(definition, start);
        }
        let (variables, key) = (encode(start.input.data), start.business_key);
        if let Some(message) = &start.message {
            let body = json!({"messageName": message, "businessKey": key, "processVariables": variables,
                "processDefinitionId": definition.id, "tenantId": definition.tenant, "resultEnabled": true});
            let answer = self.client.send(self.post("/message", &[], body).by(start.input.user))?;
            return answer[0]["processInstance"]
                .some("id")
                .ok_or_else(|| misuse("the message went to an instance that waits for it, so Camunda started none"));
        }
        let before = start.before.iter().map(|id| json!({"type": "startBeforeActivity", "activityId": id}));
        let before = Some(before.collect::<Vec<_>>()).filter(|all| !all.is_empty());
        let action = if start.input.as_form && before.is_none() { "submit-form" } else { "start" };
        let body = json!({"variables": variables, "businessKey": key, "startInstructions": before});
        let request = self.post("/process-definition/{}/{}", &[&definition.id, action], body);
        Ok(self.client.create(request.by(start.input.user))?.text("id"))
    }

    fn set(&self, instance: &Remote, scope: &Scope, data: &Vars) -> Sent {
        let change = |path, id: &str, data: Json| self.order(path, &[id], json!({"modifications": data}));
        match scope {
            _ if instance.kind == ModelKind::Case => {
                let (owner, id) = cases::owner(instance, scope);
                self.order("/{}/{}/variables", &[owner, id], json!({"modifications": encode(data)}))
            }
            Scope::Instance => change("/process-instance/{}/variables", &instance.id, encode(data)),
            Scope::Task(id) => change("/task/{}/variables", id, encode(data)),
            Scope::Execution(id, around) => {
                let (rows, mut owners) = (self.visible(instance, id, around)?, Map::new());
                for (name, value) in encode(data).as_object().into_iter().flatten() {
                    let owner = rows.iter().rfind(|row| row["name"] == **name).map(|row| row.text("executionId"));
                    owners.entry(owner.unwrap_or_else(|| instance.id.clone())).or_insert(json!({}))[name] =
                        value.clone();
                }
                owners.into_iter().try_for_each(|(owner, data)| change("/execution/{}/localVariables", &owner, data))
            }
        }
    }

    fn claim(&self, task: &OpenTask, assignee: Option<&str>, user: Option<&str>) -> Sent {
        let action = if assignee.is_some() { "claim" } else { "unclaim" };
        self.client.send(self.post("/task/{}/{}", &[&task.id, action], json!({"userId": assignee})).by(user)).map(drop)
    }

    fn answer_task(&self, task: &OpenTask, answer: &Answer, input: &Input<'_>) -> Sent {
        let (action, mut body) = match answer {
            Answer::Complete => (if input.as_form { "submit-form" } else { "complete" }, json!({})),
            Answer::Throw { code, reason } => {
                ("bpmnError", json!({"errorCode": code.as_str(), "errorMessage": reason.as_deref()}))
            }
            Answer::Escalate { code } => ("bpmnEscalation", json!({"escalationCode": code.as_str()})),
            Answer::Claim | Answer::Fail { .. } => return Err(misuse("a user task cannot fail")),
        };
        body["variables"] = encode(input.data);
        self.client.send(self.post("/task/{}/{}", &[&task.id, action], body).by(input.user)).map(drop)
    }

    fn answer_worker_task(&self, task: &WorkerTask, answer: &Answer, data: &Vars) -> Sent {
        let (action, mut body) = match answer {
            Answer::Complete => ("complete", json!({})),
            Answer::Fail { reason } => ("failure", json!({"errorMessage": reason.as_str(), "retries": 0})),
            Answer::Throw { code, reason } => {
                ("bpmnError", json!({"errorCode": code.as_str(), "errorMessage": reason.as_deref()}))
            }
            Answer::Claim | Answer::Escalate { .. } => return Err(misuse("only a user task can do this")),
        };
        let lock = json!({"workerId": WORKER, "lockDuration": 60_000});
        self.order("/external-task/{}/lock", &[&task.id], lock).map_err(|failed| match failed {
            Failed::Refused(refused) => {
                let fault =
                    Fault::new(FaultKind::Misuse, format!("a real worker took the task first: {}", refused.reason));
                fault.remedy("stop that worker, or leave the task to it").into()
            }
            fault => fault,
        })?;
        (body["workerId"], body["variables"]) = (WORKER.into(), encode(data));
        self.order("/external-task/{}/{}", &[&task.id, action], body)
    }

    fn trigger(&self, instance: &Remote, activity: &Activity, data: &Vars) -> Sent {
        if instance.kind == ModelKind::Case {
            return self.move_item(activity, "complete", data);
        }
        // Forks and joins move a token to another execution, which the history does not follow.
        let request = self.get("/execution", &[]).query("activityId", &activity.element);
        let rows = self.rows(request, ("processInstanceId", &instance.id), "instanceId")?;
        let row = rows.iter().find(|row| row["id"] == activity.execution).or(rows.first());
        let execution = row.ok_or_else(|| Failed::refusal(404, "nothing waits for this any more"))?.text("id");
        self.order("/execution/{}/signal", &[&execution], json!({"variables": encode(data)}))
    }

    fn activate(&self, _: &Remote, item: &Activity, data: &Vars) -> Sent {
        self.move_item(item, "manual-start", data)
    }

    fn notify(&self, subscription: &Subscription, data: &Vars) -> Sent {
        let Subscription { execution, name, .. } = subscription;
        match subscription.kind.as_str() {
            "signal" => {
                self.order("/signal", &[], json!({"name": name, "executionId": execution, "variables": encode(data)}))
            }
            _ => {
                let body = json!({"variables": encode(data)});
                self.order("/execution/{}/messageSubscriptions/{}/trigger", &[execution, name], body)
            }
        }
    }

    fn broadcast(&self, signal: &str, tenant: Option<&str>, data: &Vars) -> Sent {
        self.order("/signal", &[], json!({"name": signal, "tenantId": tenant, "variables": encode(data)}))
    }

    fn publish(&self, _: &str, _: Option<&str>, _: &Vars) -> Sent {
        Err(misuse("only Flowable has an event registry"))
    }

    fn run(&self, job: &Job) -> Sent {
        self.order("/job/{}/execute", &[&job.id], json!({}))
    }

    fn discard(&self, job: &Job) -> Sent {
        self.client.send(Request::new("DELETE", self.base, "/job/{}", &[&job.id])).map(drop)
    }

    fn decide(&self, decision: &Definition, input: &Vars) -> Sent<Vec<Vars>> {
        let request =
            self.post("/decision-definition/{}/evaluate", &[&decision.id], json!({"variables": encode(input)}));
        let columns = |row: &Json| row.as_object().into_iter().flatten().map(|(name, it)| (name, decode(it))).collect();
        Ok(self.client.send(request)?.items().iter().map(columns).collect())
    }
}
