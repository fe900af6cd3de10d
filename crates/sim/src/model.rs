//! What a `*.sim.yaml` file says.

use crate::calendar::Hours;
use runthrough_core::{Delay, File, Given, Matcher, Name};
use runthrough_scenario::{Place, Scenario, Script, Step, Suite};
use runthrough_source::SourceFile;
use std::sync::Arc;

#[derive(Debug)]
pub struct Simulation {
    pub source: SourceFile,
    /// Its name, models, dialect and users.
    pub suite: Suite,
    /// Its clock and mocks.
    pub(crate) script: Script,
    pub seed: i64,
    /// In milliseconds, as all times are.
    pub duration: i64,
    pub(crate) agents: Vec<Agents>,
    /// What the agents' states refer to.
    pub(crate) deeds: Vec<Deed>,
    pub(crate) pools: Vec<Pool>,
    pub validations: Vec<Validation>,
    /// Those that its data names.
    pub(crate) files: Vec<Arc<File>>,
}

/// One kind of agent.
#[derive(Debug)]
pub(crate) struct Agents {
    pub name: Name,
    pub place: Place,
    pub hours: Arc<Hours>,
    pub pace: Pace,
    pub count: Option<u64>,
    pub states: Vec<State>,
}

#[derive(Debug)]
pub(crate) enum Pace {
    AllAtOnce,
    Every(Delay),
    /// Times, each with the arrivals per millisecond then; the rate is linear between them.
    Rate(Vec<(i64, f64)>),
}

#[derive(Debug)]
pub(crate) struct State {
    /// Of [`Simulation::deeds`].
    pub deeds: std::ops::Range<usize>,
    pub next: Vec<Transition>,
}

#[derive(Debug)]
pub(crate) struct Transition {
    pub to: usize,
    pub weight: f64,
    pub delay: Delay,
}

/// A step that acts, split into what is fixed and what is drawn anew each time.
#[derive(Debug, Clone)]
pub(crate) struct Deed {
    /// The kind of agent, or the pool.
    pub owner: Name,
    pub step: Step,
    /// By their keys in the step: `with`, `form`, `set`, `as`, `business_key` and `correlation_key`.
    pub arguments: Vec<(Name, Given)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Pool {
    pub name: Name,
    pub place: Place,
    pub count: Option<u32>,
    pub hours: Arc<Hours>,
    pub duties: Vec<Duty>,
}

/// One of a pool's `tasks`.
#[derive(Debug, Clone)]
pub(crate) struct Duty {
    pub deed: Deed,
    pub takes: Delay,
    pub weight: f64,
}

#[derive(Debug, Clone)]
pub struct Validation {
    pub name: Name,
    pub(crate) weight: f64,
    pub(crate) question: Question,
}

#[derive(Debug, Clone)]
pub(crate) enum Question {
    Query {
        sql: Name,
        result: Option<Matcher>,
        place: Place,
    },
    /// The scenario is one `expect` step.
    Expectation {
        always: bool,
        scenario: Box<Scenario>,
    },
}
