//! A stored run of a simulation: its summary, and the figures of its heat maps and charts.

use runthrough_core::Name;
use runthrough_sim::RunSummary;
use runthrough_store::{Cell, Run, Store, Stored};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

const MOST_SPANS: i64 = 120;
const MOST_CLASSES: i64 = 24;
const MINUTE: i64 = 60_000;

/// The message for a page. A run that is not whole has no figures, since they would mislead.
pub fn simulation(store: &mut Store, run: &Run, summary: &RunSummary) -> Stored<Json> {
    let key = &[Cell::Integer(if run.is_whole() { run.key } else { 0 })];
    let step = round_length(run.ended / MOST_SPANS);
    let spans = || vec![0.0; (run.ended / step).max(1) as usize];
    let mut activities = BTreeMap::<(Name, Name), (i64, f64)>::new();
    let (mut queues, mut busy) = (BTreeMap::new(), BTreeMap::new());
    // A row names its pool only once a worker has taken it, but what nobody took has queued all the same.
    let listed = store.all("SELECT model, activity, min(pool) FROM rt_queues WHERE run = $1 GROUP BY 1, 2", key)?;
    let listed: BTreeMap<_, _> = listed.iter().map(|row| ((row[0].name(), row[1].name()), row[2].name())).collect();
    let sql = "SELECT i.model, a.activity, a.pool, a.started, a.taken, a.ended FROM rt_activities a
               JOIN rt_instances i ON i.run = a.run AND i.id = a.instance WHERE a.run = $1";
    store.each(sql, key, |row| {
        let (started, taken, ended) = (row[3].count(), row[4].integer(), row[5].integer().unwrap_or(run.ended));
        let activity = (row[0].name(), row[1].name());
        let pool = row[2].text().or_else(|| listed.get(&activity));
        let (visits, waited) = activities.entry(activity).or_default();
        (*visits, *waited) = (*visits + 1, *waited + (ended - started) as f64);
        if let Some(pool) = pool {
            spread(queues.entry(pool.clone()).or_insert_with(spans), step, started, taken.unwrap_or(ended));
            spread(busy.entry(pool.clone()).or_insert_with(spans), step, taken.unwrap_or(ended), ended);
        }
        Ok(())
    })?;
    let activities = activities.iter().map(|((model, id), (visits, waited))| {
        json!({"model": model.as_str(), "id": id.as_str(), "visits": visits, "wait": waited / *visits as f64})
    });
    let flows =
        store.all("SELECT model, flow, CAST(sum(taken) AS BIGINT) FROM rt_flows WHERE run = $1 GROUP BY 1, 2", key)?;
    let flows =
        flows.iter().map(|row| json!({"model": row[0].to_string(), "id": row[1].to_string(), "taken": row[2].count()}));
    let series = |pools: BTreeMap<Name, Vec<f64>>| {
        pools.iter().map(|(name, values)| json!({"name": name.as_str(), "values": values})).collect::<Json>()
    };
    Ok(json!({
        "type": "simulation", "summary": summary, "activities": activities.collect::<Json>(),
        "flows": flows.collect::<Json>(), "cycle_times": cycle_times(store, run, summary)?,
        "step": step, "queues": series(queues), "busy": series(busy),
    }))
}

/// The next length above this one that a person would choose.
fn round_length(least: i64) -> i64 {
    const DAY: i64 = 1440 * MINUTE;
    let lengths = [1, 5, 15, 30].map(|seconds| seconds * 1000).into_iter();
    let mut lengths = lengths.chain([1, 2, 5, 15, 30, 60, 120, 180, 360, 720].map(|minutes| minutes * MINUTE));
    lengths.find(|length| *length > least).unwrap_or((least / DAY + 1) * DAY)
}

/// Adds to each span the share of it that lies between these times.
fn spread(spans: &mut [f64], step: i64, from: i64, to: i64) {
    for (index, span) in (0..).zip(spans).skip((from.max(0) / step) as usize).take_while(|(index, _)| index * step < to)
    {
        *span += (to.min((index + 1) * step) - from.max(index * step)) as f64 / step as f64;
    }
}

/// For each model that takes any time, how many instances ended within each class of cycle times.
fn cycle_times(store: &mut Store, run: &Run, summary: &RunSummary) -> Stored<Vec<Json>> {
    let sql = "SELECT (ended - started) / $3, count(*) FROM rt_instances
               WHERE run = $1 AND model = $2 AND ended IS NOT NULL GROUP BY 1";
    let mut histograms = Vec::new();
    for model in &summary.models {
        let Some(longest) = model.cycle_time.map(|spread| spread.max).filter(|longest| *longest > 0) else { continue };
        let width = round_length(longest / MOST_CLASSES);
        let mut counts = vec![0; (longest / width) as usize + 1];
        for row in store.all(sql, &[run.key.into(), model.model.as_str().into(), width.into()])? {
            counts.get_mut(row[0].count() as usize).into_iter().for_each(|count| *count = row[1].count());
        }
        histograms.push(json!({"name": model.model, "width": width, "values": counts}));
    }
    Ok(histograms)
}
