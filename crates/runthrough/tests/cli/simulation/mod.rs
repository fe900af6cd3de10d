//! Simulations and their store. With `RUNTHROUGH_TEST_POSTGRES` set to a URL, the same tests run on PostgreSQL.

mod bad_input;
mod learning;
mod on_camunda;
mod queues;
mod record;
mod report;
mod runs;
mod store;
mod validations;

use crate::support::{Outcome, Sandbox};
use serde_json::Value as Json;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

const TICKET: &str = include_str!("../../../../../bench/ticket.bpmn");
const ORDER: &str = include_str!("order.bpmn");

/// Tickets arrive, and a desk handles them.
fn tickets(duration: &str, arrivals: &str, desk: &str, takes: &str) -> String {
    let keeps_hours = arrivals.contains("office") || desk.contains("office");
    let calendars = if keeps_hours { "calendars: {office: {days: mon-fri, hours: '09:00-17:00'}}" } else { "" };
    format!(
        "name: Tickets
models: [ticket.bpmn]
duration: {duration}
{calendars}
agents:
  customer:
    {arrivals}
    states: {{asking: {{steps: [{{start: ticket, with: {{priority: {{$int: [1, 5]}}}}}}]}}}}
workers:
  desk:
    {desk}
    tasks: [{{complete: handle, takes: {takes}, with: {{solved: {{$chance: 0.8}}}}}}]
"
    )
}

fn few_tickets() -> String {
    tickets("1h", "arrivals: {every: 2m}", "count: 2", "3m")
}

/// Orders with all that a model can have: mocks, beans, parallel items, a callee, a timer, a message and incidents.
const ORDERS: &str = include_str!("orders.sim.yaml");

/// A project with both models, and an empty store.
struct Site {
    files: Sandbox,
    store: String,
}

impl Site {
    fn new(simulation: &str) -> Site {
        static SCHEMAS: AtomicU32 = AtomicU32::new(0);
        let files = Sandbox::new().file("ticket.bpmn", TICKET).file("order.bpmn", ORDER).file("a.sim.yaml", simulation);
        let Ok(url) = std::env::var("RUNTHROUGH_TEST_POSTGRES") else {
            return Site { store: files.path("runs.sqlite").to_string_lossy().into_owned(), files };
        };
        let schema = format!("test_{}_{}", std::process::id(), SCHEMAS.fetch_add(1, Ordering::Relaxed));
        let site = Site { files, store: format!("{url}?options=-csearch_path%3D{schema}") };
        site.tamper(&format!("CREATE SCHEMA {schema}"));
        site
    }

    fn tamper(&self, sql: &str) {
        match self.store.contains("://") {
            true => _ = Outcome::of(Command::new("psql").args([&self.store, "-c", sql])).exits(0),
            false => rusqlite::Connection::open(&self.store).unwrap().execute_batch(sql).unwrap(),
        }
    }

    /// The words of the line are its arguments.
    fn command(&self, line: &str) -> Command {
        let mut command = self.files.command(&line.split(' ').collect::<Vec<_>>());
        command.env("RUNTHROUGH_STORE", &self.store);
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let outcome = Outcome::of(&mut self.command(line));
        outcome.never_says("hunter2");
        outcome
    }

    #[track_caller]
    fn json(&self, line: &str) -> Json {
        self.run(&format!("{line} --format json")).exits(0).json()
    }

    #[track_caller]
    fn simulated(simulation: &str) -> Site {
        let site = Site::new(simulation);
        site.run("simulate a.sim.yaml").exits(0);
        site
    }

    /// The results of these validations on the latest run.
    #[track_caller]
    fn validate(&self, validations: &[&str]) -> Vec<Json> {
        let entries: Vec<_> = validations.iter().enumerate().map(|(at, it)| format!("  v{at}: {it}\n")).collect();
        self.files.write("asked.yaml", format!("validations:\n{}", entries.concat()));
        let outcome = self.run("runs validate latest asked.yaml --format json");
        outcome.json()["validations"].as_array().unwrap_or_else(|| panic!("{}", outcome.stdout)).clone()
    }

    #[track_caller]
    fn statuses(&self, validations: &[&str]) -> Vec<String> {
        self.validate(validations).iter().map(|it| it["status"].as_str().unwrap().to_owned()).collect()
    }

    /// The single value of a query about the latest run.
    #[track_caller]
    fn ask(&self, sql: &str) -> Json {
        let result = self.validate(&[&format!("{{query: {}, result: {{$exists: true}}}}", Json::from(sql))]).remove(0);
        assert_ne!(result["status"], "error", "{result}");
        result["value"].clone()
    }

    #[track_caller]
    fn number(&self, sql: &str) -> f64 {
        self.ask(sql).as_f64().unwrap()
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual / expected - 1.0).abs() < share, "{actual} is not within {share} of {expected}");
}
