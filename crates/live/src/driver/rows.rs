//! What drivers take and give. Ids and names are the server's.

use runthrough_core::{ModelKind, Name, Task, Time, Vars};

#[derive(Debug, Clone)]
pub struct Deployment {
    pub id: String,
    pub name: String,
    pub time: Option<Time>,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub id: String,
    pub key: String,
    pub kind: ModelKind,
    pub tenant: Option<String>,
}

/// An instance on the server.
#[derive(Debug, Clone)]
pub struct Remote {
    pub id: String,
    pub kind: ModelKind,
}

pub struct Summary {
    /// The key of its definition.
    pub key: String,
    pub business_key: Option<Name>,
    pub has_ended: bool,
}

/// Orders rows by their creation: the time, then what the id tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age(pub Time, u64);

impl Age {
    /// Engines number their rows, or give them UUIDs of version 1, which hold a fine time.
    pub fn new(time: Option<Time>, id: &str) -> Age {
        let id = id.rsplit(':').next().unwrap_or(id);
        let fine = match id.split('-').collect::<Vec<_>>()[..] {
            [low, middle, high, _, _] => {
                high.strip_prefix('1').and_then(|high| u64::from_str_radix(&[high, middle, low].concat(), 16).ok())
            }
            _ => id.parse().ok(),
        };
        Age(time.unwrap_or(Time(0)), fine.unwrap_or(0))
    }
}

/// One visit of a node or, where the engine records those, one passage of a flow.
#[derive(Debug, Clone)]
pub struct Activity {
    pub id: String,
    pub element: String,
    pub is_flow: bool,
    pub execution: String,
    pub parent: Option<String>,
    pub age: Age,
    pub end: Option<Time>,
    pub is_cancelled: bool,
    pub assignee: Option<String>,
    pub callee: Option<Remote>,
    /// In a case the row is an instance of a plan item, which is a visit only once it has started.
    pub item: Option<PlanItem>,
}

#[derive(Debug, Clone, Copy)]
pub struct PlanItem {
    /// As `states` spells it.
    pub state: &'static str,
    pub has_started: bool,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub id: String,
    /// Of the model that it belongs to.
    pub kind: ModelKind,
    pub element: String,
    pub execution: String,
    pub age: Age,
    pub due: Option<Time>,
    pub retries: i64,
    pub failure: Option<String>,
    pub state: JobState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    /// A timer that has not been tried.
    Timer,
    /// The job executor has it, or is about to take it.
    Taken,
    /// Nobody will run it unless we do.
    Idle,
    /// It failed, and waits for its next attempt.
    Retrying,
    /// It has no retries left.
    Dead,
}

#[derive(Debug, Clone)]
pub struct OpenTask {
    pub id: String,
    /// Of the model that it belongs to.
    pub kind: ModelKind,
    pub element: String,
    pub age: Age,
    pub task: Task,
}

#[derive(Debug, Clone)]
pub struct WorkerTask {
    pub id: String,
    pub element: String,
    pub execution: String,
    pub age: Age,
    pub topic: String,
    /// Why its worker gave up, if it has no retries left.
    pub failure: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Subscription {
    pub id: String,
    pub element: String,
    pub execution: String,
    pub age: Age,
    /// `message`, `signal`, or the key of a registry event.
    pub kind: String,
    pub name: String,
}

/// From where variables are seen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Instance,
    Task(String),
    /// With the ids of its activity instance and those around it, the innermost first.
    Execution(String, Vec<String>),
}

pub struct Evaluation {
    pub id: String,
    pub instance: Option<String>,
    /// The ids of the rules that matched.
    pub rules: Vec<String>,
}

/// Variables, and who submits them how.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub data: &'a Vars,
    pub as_form: bool,
    pub user: Option<&'a str>,
}

pub struct Start<'a> {
    pub input: Input<'a>,
    pub business_key: Option<&'a str>,
    /// The activities or the start event to begin at; none for the usual start.
    pub before: Vec<&'a str>,
    /// The message that starts it, if sending that can reach nobody else.
    pub message: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_based_ids_order_rows_of_one_millisecond() {
        let age = |id| Age::new(Some(Time(1)), id);
        assert!(age("task:ffffffff-0001-11f1-8000-000000000000") < age("00000000-0002-11f1-8000-000000000000"));
        assert!(age("task:99") < age("task:100"));
    }
}
