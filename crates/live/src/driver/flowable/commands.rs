//! What can be done to Flowable.

use super::Flowable;
use super::cases::for_kind;
use super::values::encode;
use crate::driver::*;
use crate::http::{Failed, Request, Sent};
use crate::settings::Servlet;
use runthrough_core::{Answer, Fault, FaultKind, ModelKind, Value, Vars};
use runthrough_runtime::to_text;
use serde_json::{Value as Json, json};

impl Flowable<'_> {
    fn request(&self, method: &'static str, path: &str, ids: &[&str], body: Json) -> Request {
        Request::new(method, self.base, path, ids).json(body)
    }

    fn order(&self, method: &'static str, path: &str, ids: &[&str], body: Json) -> Sent {
        self.client.send(self.request(method, path, ids, body)).map(drop)
    }
}

fn properties(data: &Vars) -> Json {
    let text = |value: &Value| (!value.is_null()).then(|| to_text(value).to_string());
    data.iter().map(|(id, value)| json!({"id": id.as_str(), "value": text(value)})).collect()
}

fn unsupported(message: &str) -> Failed {
    Fault::new(FaultKind::Unsupported, message).into()
}

impl Commands for Flowable<'_> {
    fn start(&self, definition: &Definition, start: &Start<'_>) -> Sent<String> {
        let Input { data, as_form, user } = start.input;
        let (path, mut body) = match &start.message {
            _ if !start.before.is_empty() => {
                return Err(unsupported("Flowable cannot begin a deployed process at this place"));
            }
            Some(message) => ("/runtime/process-instances", json!({"message": message, "tenantId": definition.tenant})),
            None if as_form => ("/form/form-data", json!({"processDefinitionId": definition.id})),
            None => {
                ("/runtime/process-instances", json!({for_kind(definition.kind, "processDefinitionId"): definition.id}))
            }
        };
        body["businessKey"] = start.business_key.into();
        match as_form && start.message.is_none() {
            true => body["properties"] = properties(data),
            false => body["variables"] = encode(data)?,
        }
        Ok(self.client.create(self.about(definition.kind, "POST", path, &[]).json(body).by(user))?.text("id"))
    }

    fn set(&self, instance: &Remote, scope: &Scope, data: &Vars) -> Sent {
        // A plan item's own variables cannot be set by any call.
        let (mut rest, scope) = (data.clone(), if instance.kind == ModelKind::Case { &Scope::Instance } else { scope });
        if let Scope::Execution(id, _) = scope {
            // Each execution on the way up takes the variables that it has.
            let mut execution = id.clone();
            while execution != instance.id && !rest.is_empty() {
                let own = self.client.send(self.get("/runtime/executions/{}/variables?scope=local", &[&execution]))?;
                let names: Vec<_> = own.items().iter().map(|row| row.text("name")).collect();
                let own: Vars = names.iter().filter_map(|name| Some((name, rest.remove(name)?))).collect();
                if !own.is_empty() {
                    self.order("PUT", "/runtime/executions/{}/variables", &[&execution], encode(&own)?)?;
                }
                execution = self.client.send(self.get("/runtime/executions/{}", &[&execution]))?.text("parentId");
            }
        }
        if let Scope::Task(id) = scope {
            let execution = self.client.send(self.get("/runtime/tasks/{}", &[id]))?.text("executionId");
            return self.set(instance, &Scope::Execution(execution, Vec::new()), data);
        }
        if rest.is_empty() {
            return Ok(());
        }
        let request = self.about(instance.kind, "PUT", "/runtime/process-instances/{}/variables", &[&instance.id]);
        self.client.send(request.json(encode(&rest)?)).map(drop)
    }

    /// These are two transactions, so a refusal of the second needs the first undone.
    fn set_and_evaluate(&self, instance: &Remote, scope: &Scope, data: &Vars) -> Sent {
        let before = self.variables(instance, scope)?;
        self.set(instance, scope, data)?;
        let evaluated =
            self.order("POST", "/runtime/process-instances/{}/evaluate-conditions", &[&instance.id], json!({}));
        if matches!(evaluated, Err(Failed::Refused(_))) {
            let old = data.keys().filter_map(|name| Some((name.clone(), before.get(name)?.clone())));
            self.set(instance, scope, &old.collect())?;
            for name in data.keys().filter(|name| !before.contains(name)) {
                let path = "/runtime/process-instances/{}/variables/{}";
                self.client.send(Request::new("DELETE", self.base, path, &[&instance.id, name]))?;
            }
        }
        evaluated
    }

    fn claim(&self, task: &OpenTask, assignee: Option<&str>, user: Option<&str>) -> Sent {
        let body = json!({"action": "claim", "assignee": assignee});
        self.client.send(self.about(task.kind, "POST", "/runtime/tasks/{}", &[&task.id]).json(body).by(user)).map(drop)
    }

    fn answer_task(&self, task: &OpenTask, answer: &Answer, input: &Input<'_>) -> Sent {
        let request = match answer {
            Answer::Complete if input.as_form => self.request(
                "POST",
                "/form/form-data",
                &[],
                json!({"taskId": task.id, "properties": properties(input.data)}),
            ),
            Answer::Complete => {
                let body = json!({"action": "complete", "variables": encode(input.data)?});
                self.about(task.kind, "POST", "/runtime/tasks/{}", &[&task.id]).json(body)
            }
            _ => return Err(unsupported("a user task in Flowable can only be completed")),
        };
        self.client.send(request.by(input.user)).map(drop)
    }

    /// Jobs can only be taken by topic, so the topic must be a private one.
    fn answer_worker_task(&self, task: &WorkerTask, answer: &Answer, data: &Vars) -> Sent {
        let (action, mut body) = match answer {
            Answer::Complete => ("complete", json!({"variables": encode(data)?})),
            Answer::Fail { reason } => ("fail", json!({"errorMessage": reason.as_str(), "retries": 0})),
            Answer::Throw { code, .. } => {
                ("bpmnError", json!({"errorCode": code.as_str(), "variables": encode(data)?}))
            }
            Answer::Claim | Answer::Escalate { .. } => return Err(unsupported("a worker cannot do this")),
        };
        let post =
            |path, ids: &[&str], body| self.client.send(self.on(Servlet::ExternalJob, "POST", path, ids).json(body));
        let lock = json!({"topic": task.topic, "workerId": WORKER, "lockDuration": "P1D", "numberOfTasks": PAGE});
        // Earlier rounds may have locked it already.
        while post("/acquire/jobs", &[], lock.clone())?.items().len() == PAGE {}
        body["workerId"] = WORKER.into();
        post("/acquire/jobs/{}/{}", &[&task.id, action], body).map(drop)
    }

    fn trigger(&self, instance: &Remote, activity: &Activity, data: &Vars) -> Sent {
        if instance.kind == ModelKind::Case {
            return self.move_item(instance, activity, "trigger", data);
        }
        self.order(
            "PUT",
            "/runtime/executions/{}",
            &[&activity.execution],
            json!({"action": "trigger", "variables": encode(data)?}),
        )
    }

    fn activate(&self, instance: &Remote, item: &Activity, data: &Vars) -> Sent {
        self.move_item(instance, item, "start", data)
    }

    fn notify(&self, subscription: &Subscription, data: &Vars) -> Sent {
        let Subscription { kind, name, execution, .. } = subscription;
        if !matches!(kind.as_str(), "message" | "signal") {
            return Err(unsupported("Flowable cannot send a registry event to one receiver alone"));
        }
        let body =
            json!({"action": format!("{kind}EventReceived"), format!("{kind}Name"): name, "variables": encode(data)?});
        self.order("PUT", "/runtime/executions/{}", &[execution], body)
    }

    fn broadcast(&self, signal: &str, tenant: Option<&str>, data: &Vars) -> Sent {
        let body = json!({"signalName": signal, "tenantId": tenant, "variables": encode(data)?});
        self.order("POST", "/runtime/signals", &[], body)
    }

    fn publish(&self, key: &str, tenant: Option<&str>, payload: &Vars) -> Sent {
        let body = json!({"eventDefinitionKey": key, "channelDefinitionKey": crate::copy::channel_key(key),
            "tenantId": tenant, "eventPayload": Json::from(&Value::map(payload.clone()))});
        let request = self.on(Servlet::EventRegistry, "POST", "/event-registry-runtime/event-instances", &[]);
        self.client.send(request.json(body)).map(drop)
    }

    fn run(&self, job: &Job) -> Sent {
        let (path, action) = match job.state {
            JobState::Timer | JobState::Retrying => ("/management/timer-jobs/{}", "move"),
            _ => ("/management/jobs/{}", "execute"),
        };
        self.client.send(self.about(job.kind, "POST", path, &[&job.id]).json(json!({"action": action}))).map(drop)
    }

    fn discard(&self, job: &Job) -> Sent {
        self.client.send(self.about(job.kind, "DELETE", "/management/timer-jobs/{}", &[&job.id])).map(drop)
    }

    fn decide(&self, decision: &Definition, input: &Vars) -> Sent<Vec<Vars>> {
        self.evaluate(decision, input)
    }
}
