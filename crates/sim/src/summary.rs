//! What a stored run comes to, as data for any report. Times are milliseconds.

use crate::calendar::DAY;
use crate::notation::parse;
use runthrough_store::{Cell, Finding, Run, Store, Stored, Verdict};
use serde::Serialize;
use serde_json::Value as Json;
use std::collections::BTreeMap;

const TREND: usize = 8;

#[derive(Debug, Clone, Serialize)]
pub struct RunSummary {
    #[serde(flatten)]
    pub heading: Heading,
    pub validations: Vec<Verification>,
    /// By status.
    pub action_counts: BTreeMap<String, i64>,
    pub incidents: i64,
    pub models: Vec<ModelSummary>,
    /// The longest first.
    pub queues: Vec<QueueSummary>,
    pub pools: Vec<PoolSummary>,
    /// On a live engine: how long it took to answer, in real time, and how late actions began, in simulated time.
    pub latency: Option<Spread>,
    pub lag: Option<Spread>,
    /// The last runs of the same name up to this one, oldest first.
    pub trend: Vec<Heading>,
}

/// What a list of runs shows of each.
#[derive(Debug, Clone, Serialize)]
pub struct Heading {
    pub run: String,
    pub name: String,
    pub status: Verdict,
    pub grade: Option<f64>,
    pub actions: i64,
    pub instances: i64,
    pub duration: i64,
    /// In real time.
    pub elapsed: i64,
    pub seed: i64,
    pub stream: String,
    pub engine: String,
    pub created: String,
    pub system_commit: Option<String>,
    pub tests_commit: Option<String>,
    pub shards: i64,
    pub shards_finished: i64,
    /// What broke it off.
    pub fault: Option<String>,
}

/// A validation's result.
#[derive(Debug, Clone, Serialize)]
pub struct Verification {
    pub name: String,
    pub status: &'static str,
    pub value: Json,
    pub weight: f64,
    pub message: Option<String>,
    pub columns: Vec<Json>,
    /// Some of those that offend.
    pub rows: Vec<Json>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct ModelSummary {
    pub model: String,
    pub started: i64,
    pub ended: i64,
    pub ended_per_day: f64,
    /// Of the ended instances.
    pub cycle_time: Option<Spread>,
    pub outcomes: BTreeMap<String, i64>,
}

/// Percentiles are by nearest rank.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub p50: i64,
    pub p90: i64,
    pub p99: i64,
    pub max: i64,
}

#[derive(Debug, Clone, Serialize)]
pub struct QueueSummary {
    pub pool: String,
    pub model: String,
    pub activity: String,
    pub taken: i64,
    /// Of those that were taken.
    pub mean_wait: Option<f64>,
    /// Of a run with shards, that of the shard with the longest.
    pub longest: i64,
    pub remaining: i64,
}

#[derive(Debug, Clone, Serialize)]
pub struct PoolSummary {
    pub pool: String,
    pub workers: Option<i64>,
    /// How many were busy, on average over its open hours.
    pub busy: f64,
    /// The same as a share of its workers.
    pub load: Option<f64>,
}

impl From<&Run> for Heading {
    fn from(run: &Run) -> Heading {
        let text = |text: &Option<runthrough_core::Name>| text.as_ref().map(ToString::to_string);
        Heading {
            run: run.id.to_string(),
            name: run.name.to_string(),
            status: run.verdict,
            grade: run.grade.map(|grade| (grade * 1e9).round() / 1e9),
            actions: run.actions,
            instances: run.instances,
            duration: run.duration,
            elapsed: run.elapsed,
            seed: run.seed,
            stream: run.stream.to_string(),
            engine: run.engine.to_string(),
            created: run.created.to_string(),
            system_commit: text(&run.system_commit),
            tests_commit: text(&run.tests_commit),
            shards: run.shards,
            shards_finished: run.finished,
            fault: text(&run.fault),
        }
    }
}

impl From<&Finding> for Verification {
    fn from(finding: &Finding) -> Verification {
        let sample = parse(finding.sample.as_ref());
        let number = Some(parse(finding.value.as_ref())).filter(Json::is_number);
        Verification {
            name: finding.name.to_string(),
            status: finding.status.word(),
            value: number.unwrap_or_else(|| finding.value.as_deref().into()),
            weight: finding.weight,
            message: finding.message.as_ref().map(ToString::to_string),
            columns: sample["columns"].as_array().cloned().unwrap_or_default(),
            rows: sample["rows"].as_array().cloned().unwrap_or_default(),
        }
    }
}

impl RunSummary {
    /// Of a run that is not whole, it has only the heading and the trend.
    pub fn of(store: &mut Store, run: &Run) -> Stored<RunSummary> {
        let earlier = store.runs()?.into_iter().filter(|other| other.name == run.name && other.key <= run.key);
        let mut trend: Vec<_> = earlier.rev().take(TREND).map(|other| Heading::from(&other)).collect();
        trend.reverse();
        // No run has the key 0, so nothing is found.
        let key = &[Cell::Integer(if run.is_whole() { run.key } else { 0 })];
        let (mut action_counts, mut counts) = (BTreeMap::new(), [0; 3]);
        let sql = "SELECT count(CASE status WHEN 'ok' THEN 1 END), count(CASE status WHEN 'refused' THEN 1 END),
                   count(CASE status WHEN 'skipped' THEN 1 END) FROM rt_actions WHERE run = $1";
        store.all(sql, key)?.iter().flatten().zip(&mut counts).for_each(|(cell, count)| *count = cell.count());
        action_counts.extend(["ok", "refused", "skipped"].map(String::from).into_iter().zip(counts));
        let mut of_actions = |what: &str| {
            let sql = format!("SELECT {what} FROM rt_actions WHERE run = $1 AND status <> 'skipped' ORDER BY 1");
            spread(store, &sql, key, if run.engine == "embedded" { 0 } else { counts[0] + counts[1] })
        };
        let (latency, lag) = (of_actions("latency")?, of_actions("started - due")?);
        Ok(RunSummary {
            heading: run.into(),
            validations: store.findings(run)?.iter().map(Verification::from).collect(),
            action_counts,
            incidents: store.one("SELECT count(*) FROM rt_facts WHERE run = $1 AND kind = 'incident'", key)?.count(),
            models: models(store, key, run.ended)?,
            queues: queues(store, key)?,
            pools: pools(store, key)?,
            latency,
            lag,
            trend,
        })
    }
}

fn models(store: &mut Store, key: &[Cell], duration: i64) -> Stored<Vec<ModelSummary>> {
    let mut models = indexmap::IndexMap::<_, (ModelSummary, BTreeMap<_, i64>)>::new();
    store.each("SELECT model, ended, outcome FROM rt_instances WHERE run = $1", key, |row| {
        let (summary, outcomes) = models.entry(row[0].name()).or_default();
        summary.started += 1;
        summary.ended += i64::from(row[1] != Cell::Null);
        row[2].text().into_iter().for_each(|outcome| *outcomes.entry(outcome.clone()).or_default() += 1);
        Ok(())
    })?;
    models.sort_by(|one, (first, _), other, (second, _)| (second.started, one).cmp(&(first.started, other)));
    let sql = "SELECT ended - started FROM rt_instances WHERE run = $1 AND model = $2 AND ended IS NOT NULL ORDER BY 1";
    let finish = |(model, (summary, outcomes)): (
        runthrough_core::Name,
        (ModelSummary, BTreeMap<runthrough_core::Name, i64>),
    )| {
        Ok(ModelSummary {
            cycle_time: spread(store, sql, &[key[0].clone(), model.clone().into()], summary.ended)?,
            model: model.into(),
            ended_per_day: summary.ended as f64 * DAY as f64 / duration as f64,
            outcomes: outcomes.into_iter().map(|(outcome, count)| (outcome.into(), count)).collect(),
            ..summary
        })
    };
    models.into_iter().map(finish).collect()
}

/// Of a query that gives so many numbers, in order.
fn spread(store: &mut Store, sql: &str, parameters: &[Cell], count: i64) -> Stored<Option<Spread>> {
    if count == 0 {
        return Ok(None);
    }
    let (mut spread, mut below) = (Spread::default(), 0);
    store.each(sql, parameters, |row| {
        spread.mean += row[0].count() as f64;
        for (percent, value) in
            [(50, &mut spread.p50), (90, &mut spread.p90), (99, &mut spread.p99), (100, &mut spread.max)]
        {
            if below * 100 < count * percent {
                *value = row[0].count();
            }
        }
        below += 1;
        Ok(())
    })?;
    Ok(Some(Spread { mean: spread.mean / count as f64, ..spread }))
}

fn queues(store: &mut Store, key: &[Cell]) -> Stored<Vec<QueueSummary>> {
    let sql =
        "SELECT pool, model, activity, CAST(sum(taken) AS BIGINT), sum(CAST(waited AS DOUBLE PRECISION)), max(longest),
               CAST(sum(remaining) AS BIGINT) FROM rt_queues WHERE run = $1 GROUP BY 1, 2, 3 ORDER BY 6 DESC, 1, 2, 3";
    let queue = |row: &Vec<Cell>| QueueSummary {
        pool: row[0].to_string(),
        model: row[1].to_string(),
        activity: row[2].to_string(),
        taken: row[3].count(),
        mean_wait: row[4].number().filter(|_| row[3].count() > 0).map(|waited| waited / row[3].count() as f64),
        longest: row[5].count(),
        remaining: row[6].count(),
    };
    Ok(store.all(sql, key)?.iter().map(queue).collect())
}

fn pools(store: &mut Store, key: &[Cell]) -> Stored<Vec<PoolSummary>> {
    let sql = "SELECT pool, max(workers), sum(CAST(busy AS DOUBLE PRECISION)) / nullif(max(available), 0)
               FROM rt_pools WHERE run = $1 GROUP BY 1 ORDER BY 1";
    let pool = |row: &Vec<Cell>| {
        let (workers, busy) = (row[1].integer(), row[2].number().unwrap_or(0.0));
        let load = workers.filter(|workers| *workers > 0).map(|workers| busy / workers as f64);
        PoolSummary { pool: row[0].to_string(), workers, busy, load }
    };
    Ok(store.all(sql, key)?.iter().map(pool).collect())
}
