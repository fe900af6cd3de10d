//! The server that `engines/run` has started, as its other users see it.

use crate::bpmn::sketch::{CAMUNDA, FLOWABLE, Sketch};
use crate::support::{Outcome, Sandbox};
use serde_json::{Value as Json, json};

pub struct Real {
    pub url: String,
    pub dialect: &'static str,
    /// The deployments that the test made as another user.
    deployments: Vec<String>,
}

impl Real {
    pub fn new() -> Real {
        let url = std::env::var("RUNTHROUGH_TEST_ENGINE").expect("run this under engines/run");
        Real { dialect: if url.ends_with("/process-api") { FLOWABLE } else { CAMUNDA }, url, deployments: Vec::new() }
    }

    pub fn either<T>(&self, camunda: T, flowable: T) -> T {
        if self.dialect == CAMUNDA { camunda } else { flowable }
    }

    pub fn worker(&self, id: &str, topic: &str) -> String {
        format!("<serviceTask id='{id}' x:type='{}' x:topic='{topic}'/>", self.either("external", "external-worker"))
    }

    pub fn test(&self, sandbox: &Sandbox, options: &[&str]) -> Outcome {
        sandbox.run(&[&["test", "--engine", &self.url], options].concat())
    }

    /// On the server, with no difference from the embedded engine, and with nothing left behind.
    #[track_caller]
    pub fn passes(&self, sketch: &Sketch, steps: &str) {
        self.test(&sketch.suite(self.dialect, steps), &["--against", "embedded"]).exits(0).says("1 passed");
        assert_eq!(self.leftovers(), 0);
    }

    pub fn leftovers(&self) -> usize {
        let listed = Sandbox::new().run(&["sweep", "--engine", &self.url, "--list", "--format", "json"]);
        listed.exits(0).json()["deployments"].as_array().unwrap().len()
    }

    fn send(&self, method: &str, path: &str, kind: &str, body: String) -> Json {
        let base =
            if path.starts_with("/external-job-api") { self.url.trim_end_matches("/process-api") } else { &self.url };
        let request = ureq::http::Request::builder().method(method).uri(format!("{base}{path}"));
        let request = request.header("Content-Type", kind);
        let response =
            if body.is_empty() { ureq::run(request.body(()).unwrap()) } else { ureq::run(request.body(body).unwrap()) };
        serde_json::from_str(&response.unwrap().body_mut().read_to_string().unwrap()).unwrap_or_default()
    }

    pub fn post(&self, path: &str, body: Json) -> Json {
        self.send("POST", path, "application/json", body.to_string())
    }

    pub fn rows(&self, camunda: &str, flowable: &str) -> Vec<Json> {
        let answer = self.send("GET", self.either(camunda, flowable), "text/plain", String::new());
        self.either(&answer, &answer["data"]).as_array().unwrap().clone()
    }

    pub fn deploy(&mut self, sketch: &Sketch) {
        let model = sketch.sandbox(self.dialect).read("p.bpmn");
        let body = format!(
            "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"p.bpmn\"\r\n\r\n{model}\r\n--b--\r\n"
        );
        let path = self.either("/deployment/create", "/repository/deployments");
        let deployment = self.send("POST", path, "multipart/form-data; boundary=b", body);
        self.deployments.push(deployment["id"].as_str().unwrap().to_owned());
    }

    /// Starts the latest `p`, as an application would, and returns the instance's id.
    pub fn start(&self) -> String {
        let path = self.either("/process-definition/key/p/start", "/runtime/process-instances");
        self.post(path, self.either(json!({}), json!({"processDefinitionKey": "p"})))["id"].as_str().unwrap().to_owned()
    }

    pub fn history(&self, instance: &str) -> Vec<Json> {
        let query = format!("?processInstanceId={instance}");
        self.rows(
            &format!("/history/activity-instance{query}&sortBy=activityInstanceId&sortOrder=asc"),
            &format!("/history/historic-activity-instances{query}&sort=activityId&size=100"),
        )
    }

    pub fn instances(&self) -> usize {
        self.rows("/process-instance", "/runtime/process-instances?size=100").len()
    }

    /// Takes and completes all tasks of a topic, as a worker would, and says how many there were.
    pub fn work(&self, topic: &str) -> usize {
        let jobs = self.either(
            (
                "/external-task/fetchAndLock",
                json!({"workerId": "w", "maxTasks": 9, "topics": [{"topicName": topic, "lockDuration": 60_000}]}),
            ),
            (
                "/external-job-api/acquire/jobs",
                json!({"workerId": "w", "numberOfTasks": 9, "topic": topic, "lockDuration": "PT1M"}),
            ),
        );
        let jobs = self.post(jobs.0, jobs.1);
        for id in jobs.as_array().unwrap().iter().map(|job| job["id"].as_str().unwrap()) {
            let path = self.either(format!("/external-task/{id}"), format!("/external-job-api/acquire/jobs/{id}"));
            let variables = self.either(json!({"by": {"value": "w"}}), json!([{"name": "by", "value": "w"}]));
            self.post(&format!("{path}/complete"), json!({"workerId": "w", "variables": variables}));
        }
        jobs.as_array().unwrap().len()
    }
}

impl Drop for Real {
    fn drop(&mut self) {
        for id in &self.deployments {
            let path = format!("{}/{id}?cascade=true", self.either("/deployment", "/repository/deployments"));
            // A job that is still running makes the removal fail.
            let removed = |_| ureq::delete(format!("{}{path}", self.url)).call().is_ok();
            assert!((0..20).any(removed) || std::thread::panicking(), "{path} stays");
        }
    }
}
