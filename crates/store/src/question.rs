//! Users' SQL, and the views of one run that it sees.

use crate::database::Failure;
use crate::{Cell, Run, Store, Stored};
use runthrough_core::limits::Limit;
use std::time::Duration;

/// For each 100,000 actions of the run, begun.
static SECONDS: Limit = Limit::new("RUNTHROUGH_MAX_QUERY_SECONDS", 10);
pub(crate) const ROWS_KEPT: usize = 5;
pub(crate) const NO_QUERY: &str = "a validation is one SELECT, which can only read";

pub(crate) struct Question {
    /// The name and the query of each view that it sees.
    pub views: Vec<(&'static str, String)>,
    pub sql: String,
    pub patience: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub columns: Vec<String>,
    /// The first few.
    pub rows: Vec<Vec<Cell>>,
    pub count: u64,
}

/// `{run}` is the run's key, and `{end}` the time at which it ended.
/// `/* figures */` marks a text that may spell a number.
const VIEWS: &[(&str, &str)] = &[
    ("runs", "SELECT id, name, seed, stream, engine, created, system_commit, tests_commit FROM rt_runs"),
    (
        "results",
        "SELECT r.id AS run, o.created, v.name, v.status, v.value /* figures */ AS value, v.weight, o.tests_commit
         FROM rt_results v JOIN rt_rounds o ON o.run = v.run AND o.round = v.round JOIN rt_runs r ON r.run = v.run",
    ),
    (
        "actions",
        "SELECT id, actor, verb, target, instance, request, response, due, started, latency, status
         FROM rt_actions WHERE run = {run}",
    ),
    (
        "instances",
        "SELECT id, parent, model, agent, started, ended, coalesce(ended, {end}) - started AS duration, outcome, root,
         business_key FROM rt_instances WHERE run = {run}",
    ),
    (
        "activities",
        "SELECT id, instance, activity, type, worker, started, taken, ended, coalesce(ended, {end}) - started AS duration,
         status, pool FROM rt_activities WHERE run = {run}",
    ),
    ("variables", "SELECT instance, name, text, number FROM rt_variables WHERE run = {run}"),
    ("changes", "SELECT instance, name, text, number, time, action, id FROM rt_changes WHERE run = {run}"),
    (
        "incidents",
        "SELECT instance, activity, time, detail AS reason FROM rt_facts WHERE run = {run} AND kind = 'incident'",
    ),
];

impl Store {
    /// Answers a user's query about a run. The inner error is the query's own.
    pub fn ask(&mut self, run: &Run, sql: &str) -> Stored<Result<Answer, String>> {
        let filled =
            |query: &str| query.replace("{run}", &run.key.to_string()).replace("{end}", &run.ended.to_string());
        let views = VIEWS.iter().map(|(name, query)| (*name, filled(query))).collect();
        // A year is as good as for ever, and cannot overflow the clock.
        let seconds = SECONDS.get().saturating_mul(1 + run.actions.unsigned_abs() / 100_000).min(365 * 86_400);
        let question = Question { views, sql: sql.to_owned(), patience: Duration::from_secs(seconds) };
        Ok(self.attempt(|database| database.ask(question))?.map_err(|failure| match failure {
            Failure::Said(message) => message,
            Failure::TimedOut => format!("the query was stopped after {seconds} s; {}", SECONDS.how_to_raise()),
        }))
    }
}
