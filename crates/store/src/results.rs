//! What validations found. Each validating of a run adds a round of results.

use crate::{Cell, Run, Store, Stored, now};
use runthrough_core::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    /// The validation could not be applied.
    Error,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Error => "error",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub name: Name,
    pub status: Status,
    /// The query's single value, or the number of offending rows or instances.
    pub value: Option<Name>,
    pub weight: f64,
    pub message: Option<Name>,
    /// JSON: the names of some columns, then some offending rows.
    pub sample: Option<Name>,
}

impl Store {
    /// Adds a round whole, and gives the run with its new verdict.
    pub fn add_findings(&mut self, run: &Run, tests_commit: Option<&str>, findings: &[Finding]) -> Stored<Run> {
        self.require_whole(run)?;
        self.exclusively(|store| {
            let round = store.one("SELECT max(round) FROM rt_rounds WHERE run = $1", &[run.key.into()])?.count() + 1;
            store.add("rt_rounds", &[run.key.into(), round.into(), now().as_str().into(), tests_commit.into()])?;
            for (position, finding) in (0..).zip(findings.iter().cloned()) {
                let Finding { name, status, value, weight, message, sample } = finding;
                let rest =
                    [name.into(), status.word().into(), value.into(), weight.into(), message.into(), sample.into()];
                store.add("rt_results", &[&[run.key, round, position].map(Cell::Integer)[..], &rest].concat())?;
            }
            store.with_key(run.key)
        })
    }

    /// The latest result of each validation, in the order in which they were first applied.
    pub fn findings(&mut self, run: &Run) -> Stored<Vec<Finding>> {
        let sql = "SELECT name, status, value, weight, message, sample FROM rt_results WHERE run = $1 ORDER BY round, position";
        let mut findings: Vec<Finding> = Vec::new();
        for row in self.all(sql, &[run.key.into()])? {
            let status = [Status::Passed, Status::Failed].into_iter().find(|status| status.word() == row[1].name());
            let finding = Finding {
                name: row[0].name(),
                status: status.unwrap_or(Status::Error),
                value: row[2].text().cloned(),
                weight: row[3].number().unwrap_or(0.0),
                message: row[4].text().cloned(),
                sample: row[5].text().cloned(),
            };
            match findings.iter_mut().find(|earlier| earlier.name == finding.name) {
                Some(earlier) => *earlier = finding,
                None => findings.push(finding),
            }
        }
        Ok(findings)
    }

    /// A part of a record could pass any validation, so only whole ones are used.
    pub fn require_whole(&self, run: &Run) -> Stored {
        if run.is_whole() {
            return Ok(());
        }
        let error = self.location.error(format!("the run `{}` is unfinished, so its record is incomplete", run.id));
        Err(error.remedy("wait for it, or if it broke off, simulate again"))
    }
}
