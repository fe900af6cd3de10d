//! Arrivals, calendars and pools behave as theory says.

use super::{Site, assert_near, tickets};

/// Erlang's C formula, for arrivals and service in one unit of time.
fn mean_wait(arrivals: f64, service: f64, workers: u32) -> f64 {
    let load = arrivals * service;
    let blocking = (1..=workers).fold(1.0, |fewer, count| load * fewer / (f64::from(count) + load * fewer));
    let waiting = blocking / (1.0 - load / f64::from(workers) * (1.0 - blocking));
    waiting * service / (f64::from(workers) - load)
}

fn waits_as_theory_says(workers: u32, minutes: f64) {
    let takes = format!("{{$exponential: {}s}}", minutes * 60.0);
    let site = Site::new(&tickets("14d", "arrivals: {rate: 60/h}", &format!("count: {workers}"), &takes));
    let summary = site.json("simulate a.sim.yaml");
    let waited = site.number("SELECT avg(taken - started) FROM activities WHERE activity = 'handle'");
    assert_near(waited / 60_000.0, mean_wait(1.0, minutes, workers), 0.1);
    assert_near(summary["queues"][0]["mean_wait"].as_f64().unwrap(), waited, 1e-9);
    assert_near(summary["pools"][0]["load"].as_f64().unwrap(), minutes / f64::from(workers), 0.03);
    assert_near(summary["models"][0]["cycle_time"]["mean"].as_f64().unwrap(), waited + minutes * 60_000.0, 0.02);
}

#[test]
fn one_worker_makes_an_m_m_1_queue() {
    assert_near(mean_wait(1.0, 0.5, 1), 0.5, 1e-9);
    waits_as_theory_says(1, 0.5);
}

#[test]
fn three_workers_make_an_m_m_3_queue() {
    waits_as_theory_says(3, 1.8);
}

#[test]
fn a_ramp_is_linear_and_its_last_rate_holds() {
    let site = Site::simulated(&tickets("3d", "arrivals: {rate: {0d: 0/h, 2d: 60/h}}", "count: 0", "1m"));
    for (day, expected) in [360.0, 1080.0, 1440.0].into_iter().enumerate() {
        assert_near(
            site.number(&format!("SELECT count(*) FROM instances WHERE started / 86400000 = {day}")),
            expected,
            0.12,
        );
    }
}

#[test]
fn only_open_hours_count() {
    // Five days of eight arrivals; the last of each day is finished the next morning, and Friday's stays open.
    let site =
        Site::simulated(&tickets("7d", "calendar: office\n    arrivals: {every: 1h}", "calendar: office", "90m"));
    assert_eq!(site.ask("SELECT count(*) FROM instances"), 40);
    assert_eq!(site.ask("SELECT count(*) FROM instances WHERE duration = 90 * 60000"), 35);
    assert_eq!(site.ask("SELECT count(*) FROM instances WHERE duration = (16 * 60 + 90) * 60000"), 4);
    assert_eq!(site.ask("SELECT duration / 3600000 FROM instances WHERE ended IS NULL"), 65);
}

#[test]
fn workers_take_the_oldest_task_first() {
    let site = Site::new(&tickets("1h", "arrivals: {count: 6}", "count: 2", "10m"));
    let summary = site.json("simulate a.sim.yaml");
    assert_eq!(site.ask("SELECT count(*) FROM instances WHERE ended = (id + 1) / 2 * 600000"), 6);
    assert_eq!((&summary["queues"][0]["longest"], &summary["pools"][0]["load"]), (&4.into(), &0.5.into()));
    let cycle = &summary["models"][0]["cycle_time"];
    assert_eq!((&cycle["p50"], &cycle["p90"]), (&1_200_000.into(), &1_800_000.into()));
}

#[test]
fn the_mock_for_all_code_leaves_a_task_to_the_pool_that_lists_it() {
    let site = Site::simulated(super::ORDERS);
    site.files.write("b.sim.yaml", super::ORDERS.replace("mocks:", "mocks:\n  '*': skip"));
    site.run("simulate b.sim.yaml").exits(0);
    assert!(site.number("SELECT count(*) FROM actions WHERE actor LIKE 'carriers-%'") > 0.0);
    assert_eq!(site.run("runs export 1").stdout, site.run("runs export 2").stdout);
    (1..=4).for_each(|instance| _ = site.run(&format!("runs replay 2 {instance}")).exits(0));
}
