//! What running suites yields, as reports take it.

use crate::{Coverage, Place, Scenario, Step, Story, Suite};
use runthrough_core::{Catalog, Event, Fault, FaultKind, Name, Vars};
use runthrough_source::{Diagnostic, SourceFile};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Takes the results of a run of suites, in the order of files, scenarios and rows.
pub trait Reporter {
    /// The models of the suite that begins next, with the files that define them.
    fn models(&mut self, _files: &[SourceFile], _catalog: &Catalog) -> io::Result<()> {
        Ok(())
    }
    /// A suite's results follow. `catalog` is what the ids in their traces refer to.
    fn begin_suite(&mut self, suite: &Suite, catalog: &Catalog) -> io::Result<()>;
    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()>;
    fn end_suite(&mut self, totals: &Totals) -> io::Result<()>;
    /// A suite that could not be read or tied to its models; none of it ran.
    fn unusable(&mut self, file: &Path, errors: &[Diagnostic]) -> io::Result<()>;
    fn finish(&mut self, summary: &Summary) -> io::Result<()>;
}

#[derive(Debug)]
pub struct ScenarioResult<'s> {
    pub scenario: &'s Scenario,
    /// Which of the scenario's runs this is.
    pub run: usize,
    pub status: Status<'s>,
    pub time: Duration,
    /// Always there for a failure; for a pass, only where the steps were asked for.
    pub account: Option<Box<Account<'s>>>,
}

impl ScenarioResult<'_> {
    pub fn write_name(&self, out: &mut String) {
        self.scenario.name.write(self.scenario.run(self.run).1, out);
    }

    pub fn name(&self) -> Name {
        self.scenario.name.filled(self.scenario.run(self.run).1)
    }

    /// Where its example row is written.
    pub fn row(&self) -> Option<Place> {
        let examples = self.scenario.examples.as_ref()?;
        Some(Place { file: examples.file.clone(), line: examples.rows[self.run].line, column: 0 })
    }

    pub fn failures(&self) -> &[Failure] {
        self.account.as_ref().map_or(&[], |account| &account.failures)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status<'s> {
    Passed,
    Failed,
    /// With the reason, which may be empty.
    Skipped(&'s str),
}

impl Status<'_> {
    pub fn word(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Skipped(_) => "skipped",
        }
    }
}

/// One run of a scenario in full.
#[derive(Debug, Default)]
pub struct Account<'s> {
    /// In the order in which they began; those after a failure are left out.
    pub steps: Vec<StepResult<'s>>,
    pub failures: Vec<Failure>,
    /// How things stood at the first failure.
    pub situation: Option<Situation>,
    pub warnings: Vec<String>,
    /// Where a person can look at the instances that stay on a server.
    pub links: Vec<String>,
    /// What the engine said of some steps that passed, by their position in `steps`, in order.
    pub remarks: Vec<(usize, Name)>,
    /// The events that stand; empty unless they were asked for.
    pub trace: Vec<Event>,
    /// Empty unless it was asked for.
    pub story: Story,
}

#[derive(Debug, Clone, Copy)]
pub struct StepResult<'s> {
    pub step: &'s Step,
    /// How many steps enclose it.
    pub depth: u32,
    pub passed: bool,
    /// How long the trace was when it began.
    pub first_event: usize,
    /// How many failures there were when it began.
    pub first_failure: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub place: Place,
    /// `None` where the model did not do as the scenario says; else why we cannot tell.
    pub fault: Option<FaultKind>,
    pub message: String,
    /// Labelled lines, such as what was expected and what was found.
    pub details: Vec<(&'static str, String)>,
    pub remedy: Option<String>,
}

impl Failure {
    pub fn new(place: &Place, message: impl Into<String>) -> Failure {
        Failure { place: place.clone(), fault: None, message: message.into(), details: Vec::new(), remedy: None }
    }

    pub fn of_fault(place: &Place, fault: Fault) -> Failure {
        Failure { fault: Some(fault.kind), remedy: fault.remedy, ..Failure::new(place, fault.message) }
    }

    pub fn detail(mut self, label: &'static str, text: impl ToString) -> Failure {
        self.details.push((label, text.to_string()));
        self
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Failure {
        Failure { remedy: Some(remedy.into()), ..self }
    }
}

/// What a person wants to know beside a failure.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Situation {
    /// The nodes entered, in order.
    pub path: Vec<Name>,
    /// Those that the refused step had entered before it was rolled back.
    pub undone: Vec<Name>,
    /// Why gateways and tables chose as they did.
    pub reasons: Vec<String>,
    /// What waits, or how the instance ended.
    pub state: Vec<String>,
    pub variables: Vars,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub time: Duration,
}

impl Totals {
    pub fn count(&mut self, result: &ScenarioResult<'_>) {
        match result.status {
            Status::Passed => self.passed += 1,
            Status::Failed => self.failed += 1,
            Status::Skipped(_) => self.skipped += 1,
        }
        self.time += result.time;
    }
}

#[derive(Debug, Clone, Default)]
pub struct Summary {
    /// Its time is that from the start of the run to its end.
    pub totals: Totals,
    /// Suites that could not run.
    pub unusable: usize,
    pub coverage: Coverage,
    /// Why the run as a whole could not do its job, such as that no suite was found.
    pub errors: Vec<String>,
    /// How coverage fell short of the least that was asked for.
    pub shortfall: Option<String>,
    /// The models, scripts and data files that were read.
    pub sources: Vec<PathBuf>,
}

impl Summary {
    /// 0: all passed; 1: something failed; 2: the job could not be done.
    pub fn exit_code(&self) -> u8 {
        if self.unusable > 0 || !self.errors.is_empty() {
            2
        } else {
            u8::from(self.totals.failed > 0 || self.shortfall.is_some())
        }
    }
}
