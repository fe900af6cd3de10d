//! Beginning, finishing and finding runs. A run's state follows from the rows that it has.

use crate::{Cell, Store, Stored, now};
use runthrough_core::Name;
use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct NewRun {
    /// By default the next number.
    pub id: Option<Name>,
    pub name: Name,
    pub seed: i64,
    pub stream: Name,
    pub engine: Name,
    pub system_commit: Option<Name>,
    pub tests_commit: Option<Name>,
    /// The instant of its start, in milliseconds since 1970.
    pub clock: i64,
    pub duration: i64,
    pub shards: i64,
    /// Of all that its shards must agree on.
    pub digest: Name,
    /// JSON: what a replay needs beside the record.
    pub setup: Name,
    pub sources: Vec<Source>,
}

/// A file as it was when the run began.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// `simulation`, `model` or `script`.
    pub role: Name,
    pub path: Name,
    pub text: Name,
}

/// How one shard ended.
#[derive(Debug, Clone, Default)]
pub struct Finish {
    pub ended: i64,
    pub actions: i64,
    pub instances: i64,
    /// In real milliseconds.
    pub elapsed: i64,
    /// What broke it off.
    pub fault: Option<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    /// It is still running, or broke off before it was validated.
    Unfinished,
}

#[derive(Debug, Clone)]
pub struct Run {
    /// What the tables know it by.
    pub key: i64,
    pub id: Name,
    pub name: Name,
    pub seed: i64,
    pub stream: Name,
    pub engine: Name,
    pub created: Name,
    pub system_commit: Option<Name>,
    pub tests_commit: Option<Name>,
    pub clock: i64,
    pub duration: i64,
    pub shards: i64,
    pub digest: Name,
    pub setup: Name,
    /// How many shards have come to their end.
    pub finished: i64,
    /// The simulated time at which the last did.
    pub ended: i64,
    pub actions: i64,
    pub instances: i64,
    pub elapsed: i64,
    pub fault: Option<Name>,
    pub verdict: Verdict,
    /// The percentage of weight that passed, by the latest result of each validation.
    pub grade: Option<f64>,
}

impl Run {
    /// Whether the record is complete.
    pub fn is_whole(&self) -> bool {
        self.finished == self.shards
    }
}

const RUNS: &str = "
    SELECT r.run, r.id, r.name, r.seed, r.stream, r.engine, r.created, r.system_commit, r.tests_commit, r.clock,
        r.duration, r.shards, r.digest, r.setup, f.finished, f.ended, f.actions, f.instances, f.elapsed, f.fault,
        (SELECT count(*) FROM rt_rounds o WHERE o.run = r.run), v.faults, v.grade
    FROM rt_runs r LEFT JOIN (
        SELECT run, count(*) - count(fault) AS finished, max(ended) AS ended, CAST(sum(actions) AS BIGINT) AS actions,
            CAST(sum(instances) AS BIGINT) AS instances, max(elapsed) AS elapsed, max(fault) AS fault
        FROM rt_finishes GROUP BY run
    ) f ON f.run = r.run LEFT JOIN (
        SELECT run, count(CASE WHEN status <> 'passed' THEN 1 END) AS faults,
            100 * (sum(CASE WHEN status = 'passed' THEN weight ELSE 0 END) / nullif(sum(weight), 0)) AS grade
        FROM rt_results a WHERE round = (SELECT max(round) FROM rt_results b WHERE b.run = a.run AND b.name = a.name)
        GROUP BY run
    ) v ON v.run = r.run";

impl Store {
    /// Begins a run, or joins the one that another of its shards has begun. Shards count from 1.
    pub fn join(&mut self, new: &NewRun, shard: i64) -> Stored<Run> {
        self.exclusively(|store| {
            let known = new.id.as_ref().map(|id| store.with_id(id)).transpose()?.flatten();
            let key = match known {
                Some(run) => store.admit(&run, new, shard).map(|()| run.key)?,
                None => store.begin_run(new)?,
            };
            store.add("rt_shards", &[key.into(), shard.into(), now().as_str().into()])?;
            store.with_key(key)
        })
    }

    fn admit(&mut self, run: &Run, new: &NewRun, shard: i64) -> Stored {
        let sql = "SELECT count(*) FROM rt_shards WHERE run = $1 AND shard = $2";
        let has_joined = self.one(sql, &[run.key.into(), shard.into()])?.count() > 0;
        let id = &run.id;
        let (message, remedy) = if new.shards == 1 {
            (format!("there is a run `{id}` already"), "give another id with --run")
        } else if run.shards != new.shards {
            (format!("the run `{id}` has {} shards, not {}", run.shards, new.shards), "give each shard the same N")
        } else if has_joined {
            (format!("shard {shard} of the run `{id}` has been started before"), "start all shards with a new --run")
        } else if run.digest != new.digest {
            let remedy = "give each shard the same simulation, models, seed and options";
            (format!("the run `{id}` was begun with something else"), remedy)
        } else {
            return Ok(());
        };
        Err(self.location.error(message).remedy(remedy))
    }

    fn begin_run(&mut self, new: &NewRun) -> Stored<i64> {
        let mut key = self.one("SELECT max(run) FROM rt_runs", &[])?.count() + 1;
        while new.id.is_none() && self.with_id(&key.to_string())?.is_some() {
            key += 1;
        }
        let row: [Cell; 14] = [
            key.into(),
            new.id.clone().unwrap_or_else(|| key.to_string().into()).into(),
            new.name.clone().into(),
            new.seed.into(),
            new.stream.clone().into(),
            new.engine.clone().into(),
            now().as_str().into(),
            new.system_commit.clone().into(),
            new.tests_commit.clone().into(),
            new.clock.into(),
            new.duration.into(),
            new.shards.into(),
            new.digest.clone().into(),
            new.setup.clone().into(),
        ];
        self.add("rt_runs", &row)?;
        for (position, Source { role, path, text }) in (0i64..).zip(new.sources.iter().cloned()) {
            self.add("rt_sources", &[key.into(), position.into(), role.into(), path.into(), text.into()])?;
        }
        Ok(key)
    }

    /// How many of a run's shards have joined it.
    pub fn joined(&mut self, run: &Run) -> Stored<i64> {
        Ok(self.one("SELECT count(*) FROM rt_shards WHERE run = $1", &[run.key.into()])?.count())
    }

    /// Marks a shard's rows as complete. Only the last shard to finish gets a run that is whole.
    pub fn finish(&mut self, run: &Run, shard: i64, finish: Finish) -> Stored<Run> {
        let Finish { ended, actions, instances, elapsed, fault } = finish;
        let mut row = [run.key, shard, ended, actions, instances, elapsed].map(Cell::Integer).to_vec();
        row.push(fault.into());
        let run = self.exclusively(|store| store.add("rt_finishes", &row).and_then(|()| store.with_key(run.key)))?;
        if run.is_whole() {
            self.attempt(|database| database.survey())?;
        }
        Ok(run)
    }

    /// Oldest first.
    pub fn runs(&mut self) -> Stored<Vec<Run>> {
        self.select("ORDER BY r.run", &[])
    }

    /// The run with this id; unless one has that id, `latest` is the newest.
    pub fn run(&mut self, id: &str) -> Stored<Run> {
        let found = match self.with_id(id)? {
            None if id == "latest" => self.select("ORDER BY r.run DESC LIMIT 1", &[])?.pop(),
            found => found,
        };
        found.ok_or_else(|| self.location.error(format!("there is no run `{id}`")).remedy("see `runthrough runs list`"))
    }

    pub fn sources(&mut self, run: &Run) -> Stored<Vec<Source>> {
        let rows =
            self.all("SELECT role, path, text FROM rt_sources WHERE run = $1 ORDER BY position", &[run.key.into()])?;
        Ok(rows.iter().map(|row| Source { role: row[0].name(), path: row[1].name(), text: row[2].name() }).collect())
    }

    fn with_id(&mut self, id: &str) -> Stored<Option<Run>> {
        Ok(self.select("WHERE r.id = $1", &[id.into()])?.pop())
    }

    pub(crate) fn with_key(&mut self, key: i64) -> Stored<Run> {
        self.select("WHERE r.run = $1", &[key.into()])?
            .pop()
            .ok_or_else(|| self.location.error("the run has been deleted"))
    }

    fn select(&mut self, clause: &str, parameters: &[Cell]) -> Stored<Vec<Run>> {
        Ok(self.all(&format!("{RUNS} {clause}"), parameters)?.iter().map(|row| run_of(row)).collect())
    }
}

fn run_of(row: &[Cell]) -> Run {
    let is_judged = row[14].count() == row[11].count() && row[20].count() > 0;
    Run {
        key: row[0].count(),
        id: row[1].name(),
        name: row[2].name(),
        seed: row[3].count(),
        stream: row[4].name(),
        engine: row[5].name(),
        created: row[6].name(),
        system_commit: row[7].text().cloned(),
        tests_commit: row[8].text().cloned(),
        clock: row[9].count(),
        duration: row[10].count(),
        shards: row[11].count(),
        digest: row[12].name(),
        setup: row[13].name(),
        finished: row[14].count(),
        ended: row[15].count(),
        actions: row[16].count(),
        instances: row[17].count(),
        elapsed: row[18].count(),
        fault: row[19].text().cloned(),
        verdict: match (is_judged, row[21].count()) {
            (false, _) => Verdict::Unfinished,
            (true, 0) => Verdict::Passed,
            (true, _) => Verdict::Failed,
        },
        grade: row[22].number(),
    }
}
