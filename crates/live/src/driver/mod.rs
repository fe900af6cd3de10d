//! What the rest of the crate needs of a REST interface, in no vendor's words.

mod camunda;
mod common;
mod flowable;
mod rows;

pub use camunda::Camunda;
pub use flowable::Flowable;
pub use rows::*;

use crate::http::Sent;
use runthrough_core::{Answer, ModelKind, Time, Value, Vars};
use serde_json::Value as Json;

/// How many rows to ask for at a time.
const PAGE: usize = 500;
/// The name under which we lock worker tasks.
const WORKER: &str = "runthrough";

/// The models on a server.
pub trait Repository {
    /// Files are pairs of name and text. Returns the deployment's id.
    fn deploy(&self, name: &str, tenant: Option<&str>, files: &[(String, String)]) -> Sent<(String, Vec<Definition>)>;

    /// Also removes its instances and their history.
    fn undeploy(&self, id: &str) -> Sent;

    /// Those that bear our mark, and whose names begin so.
    fn deployments(&self, prefix: &str) -> Sent<Vec<Deployment>>;

    /// The latest version of this key, or of each key.
    fn latest(&self, kind: ModelKind, key: Option<&str>, tenant: Option<&str>) -> Sent<Vec<Definition>>;

    fn xml(&self, definition: &Definition) -> Sent<Vec<u8>>;

    /// Keeps the job executor from this definition's jobs, if the engine can, so that we alone run them.
    fn hold_jobs(&self, definition: &Definition) -> Sent;
}

/// Questions about instances. Servers ignore filters that they do not know, so each row's owner is checked.
pub trait Queries {
    fn summary(&self, instance: &Remote) -> Sent<Summary>;

    /// The definition's instances that nothing called.
    fn roots(&self, definition: &Definition) -> Sent<Vec<String>>;

    /// In the order in which they began.
    fn activities(&self, instance: &Remote) -> Sent<Vec<Activity>>;

    fn jobs(&self, instance: &Remote) -> Sent<Vec<Job>>;

    /// The jobs of the definition's timer start events.
    fn start_timers(&self, definition: &Definition) -> Sent<Vec<Job>>;

    fn tasks(&self, instance: &Remote, with_candidates: bool) -> Sent<Vec<OpenTask>>;

    fn worker_tasks(&self, instance: &Remote) -> Sent<Vec<WorkerTask>>;

    fn subscriptions(&self, instance: &Remote) -> Sent<Vec<Subscription>>;

    fn variables(&self, instance: &Remote, scope: &Scope) -> Sent<Vars>;

    fn final_variables(&self, instance: &Remote) -> Sent<Vars>;

    /// Each write of a variable, with the id of the activity's row; none where the history does not tell.
    fn writes(&self, _instance: &Remote) -> Sent<Vec<(String, String, Value)>> {
        Ok(Vec::new())
    }

    /// The evaluations of one of our own decisions, in the order in which they happened.
    fn evaluations(&self, decision: &Definition) -> Sent<Vec<Evaluation>>;
}

/// Each is one transaction of the engine.
pub trait Commands {
    /// Returns the instance's id.
    fn start(&self, definition: &Definition, start: &Start<'_>) -> Sent<String>;

    fn set(&self, instance: &Remote, scope: &Scope, data: &Vars) -> Sent;

    /// The same for a model with conditional events, which not every engine looks at by itself.
    fn set_and_evaluate(&self, instance: &Remote, scope: &Scope, data: &Vars) -> Sent {
        self.set(instance, scope, data)
    }

    /// `None` gives the task back.
    fn claim(&self, task: &OpenTask, assignee: Option<&str>, user: Option<&str>) -> Sent;

    fn answer_task(&self, task: &OpenTask, answer: &Answer, input: &Input<'_>) -> Sent;

    fn answer_worker_task(&self, task: &WorkerTask, answer: &Answer, data: &Vars) -> Sent;

    /// Lets a receive task go on, or a plan item complete or occur.
    fn trigger(&self, instance: &Remote, activity: &Activity, data: &Vars) -> Sent;

    /// Starts an enabled plan item.
    fn activate(&self, instance: &Remote, item: &Activity, data: &Vars) -> Sent;

    /// Delivers a message or signal to this subscription alone.
    fn notify(&self, subscription: &Subscription, data: &Vars) -> Sent;

    /// Sends a signal to all who wait for it. Only a private name or tenant makes this safe.
    fn broadcast(&self, signal: &str, tenant: Option<&str>, data: &Vars) -> Sent;

    /// Sends an event of the registry through the channel that the copy has for it.
    fn publish(&self, key: &str, tenant: Option<&str>, payload: &Vars) -> Sent;

    /// Runs the job now, or hands it to the job executor.
    fn run(&self, job: &Job) -> Sent;

    fn discard(&self, job: &Job) -> Sent;

    /// One map for each row of the result.
    fn decide(&self, decision: &Definition, input: &Vars) -> Sent<Vec<Vars>>;
}

pub trait Driver: Repository + Queries + Commands {}

impl<T: Repository + Queries + Commands> Driver for T {}

/// The fields of a row of JSON.
trait Fields {
    fn text(&self, field: &str) -> String;
    fn some(&self, field: &str) -> Option<String>;
    fn time(&self, field: &str) -> Option<Time>;
    fn items(self) -> Vec<Json>;
}

impl Fields for Json {
    fn text(&self, field: &str) -> String {
        self.some(field).unwrap_or_default()
    }

    fn some(&self, field: &str) -> Option<String> {
        match &self[field] {
            Json::String(text) if !text.is_empty() => Some(text.clone()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    fn time(&self, field: &str) -> Option<Time> {
        self[field].as_str()?.parse().ok()
    }

    fn items(self) -> Vec<Json> {
        if let Json::Array(items) = self { items } else { Vec::new() }
    }
}
