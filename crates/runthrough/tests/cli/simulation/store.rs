//! The store: shared, sharded, broken off, old and too new.

use super::{ORDERS, Site, few_tickets, tickets};
use crate::support::{Outcome, Sandbox};
use serde_json::json;
use std::process::Stdio;
use std::time::Duration;

fn at_once(site: &Site, lines: [&str; 2]) -> [Outcome; 2] {
    std::thread::scope(|scope| {
        lines.map(|line| scope.spawn(move || site.run(line))).map(|thread| thread.join().unwrap())
    })
}

fn endless_tickets() -> String {
    tickets("1000d", "arrivals: {count: 50}", "count: 50", "1s")
        .replace("asking: {", "asking: {next: {to: asking, delay: 12h}, ")
}

#[test]
fn two_runs_share_a_new_store() {
    let site = Site::new(&tickets("1d", "arrivals: {every: 30s}", "count: 2", "30s"));
    at_once(&site, ["simulate a.sim.yaml"; 2]).iter().for_each(|outcome| _ = outcome.exits(0));
    let logs = ["1", "2"].map(|run| site.run(&format!("runs export {run}")).stdout);
    assert!(logs[0] == logs[1] && logs[0].lines().count() > 11_000);
}

#[test]
fn two_shards_record_what_one_process_would() {
    let site = Site::new(&format!("{ORDERS}validations: {{some: {{sometimes: {{ended: expired}}}}}}"));
    let figures = || {
        let sums = [
            "count(*) FROM actions",
            "sum(duration) FROM activities",
            "sum(started) FROM instances",
            "count(*) FROM incidents",
        ];
        sums.map(|sum| site.ask(&format!("SELECT {sum}")))
    };
    let shards =
        at_once(&site, ["simulate a.sim.yaml --shard 1/2 --run both", "simulate a.sim.yaml --shard 2/2 --run both"]);
    assert_eq!(shards.iter().filter(|shard| shard.exits(0).stdout.contains("passed some")).count(), 1);
    let sharded = figures();
    site.run("runs replay both 2").exits(0);
    site.run("simulate a.sim.yaml").exits(0);
    assert_eq!(sharded, figures());
}

#[test]
fn shards_must_agree_and_cannot_share_workers() {
    let site = Site::new(ORDERS);
    site.run("simulate a.sim.yaml --shard 1/2 --run r").exits(0).says("1 of 2 shards finished").never_says("passed");
    site.run("simulate a.sim.yaml --shard 1/2 --run r").exits(2).says("has been started before");
    site.run("simulate a.sim.yaml --shard 2/3 --run r").exits(2).says("has 2 shards, not 3");
    site.run("simulate a.sim.yaml --shard 2/2 --run r --seed 9").exits(2).says("was begun with something else");
    site.run("simulate a.sim.yaml --run latest").exits(2).says("always means the newest");
    site.run("simulate a.sim.yaml --shard 2/2").exits(2).says("--run");
    site.files.write("a.sim.yaml", few_tickets());
    site.run("simulate a.sim.yaml --shard 1/2 --run s").exits(2).says("`desk` has a `count`");
}

#[track_caller]
fn assert_only_the_last_run_is_unfinished(site: &Site, first_log: &str) {
    let runs = site.json("runs list");
    assert_eq!([&runs["runs"][0]["status"], &runs["runs"][1]["status"]], ["passed", "unfinished"]);
    assert_eq!(site.run("runs export 1").stdout, first_log);
    site.files.write("v.yaml", "validations: {easy: {query: SELECT * FROM incidents}}");
    site.run("runs validate 2 v.yaml").exits(2).says("is unfinished");
    site.run("runs show 2").exits(0).says("unfinished").never_says("passed");
    site.run("simulate a.sim.yaml").exits(0);
}

#[test]
fn a_killed_run_is_unfinished_and_harms_no_other() {
    let site = Site::simulated(&few_tickets());
    let first_log = site.run("runs export 1").stdout;
    site.files.write("long.sim.yaml", endless_tickets());
    let mut child = site.command("simulate long.sim.yaml").stdout(Stdio::null()).spawn().unwrap();
    let has_rows = "validations: {some: {query: SELECT count(*) FROM rt_actions WHERE run = 2, result: {$gte: 0}}}";
    site.files.write("rows.yaml", has_rows);
    while site.json("runs validate 1 rows.yaml")["validations"][0]["value"] == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(200));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_only_the_last_run_is_unfinished(&site, &first_log);
}

#[cfg(unix)]
#[test]
fn a_run_that_finds_no_room_is_unfinished_and_harms_no_other() {
    let site = Site::simulated(&few_tickets());
    let first_log = site.run("runs export 1").stdout;
    site.files.write("long.sim.yaml", endless_tickets().replace("1000d", "100d"));
    // No file may grow past 2 MB; a server is made to refuse rows instead.
    if site.store.contains("://") {
        site.tamper("ALTER TABLE rt_actions ADD CHECK (id < 5000)");
    }
    let script = "trap '' XFSZ; ulimit -f 4000; exec \"$0\" simulate long.sim.yaml --store \"$1\"";
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_runthrough"), &site.store]).current_dir(site.files.path(""));
    Outcome::of(&mut limited).exits(2).says("cannot use the store").never_says("hunter2");
    assert_only_the_last_run_is_unfinished(&site, &first_log);
}

#[test]
fn a_password_in_a_mistyped_address_is_neither_shown_nor_made_the_name_of_a_file() {
    let site = Site::new(&few_tickets());
    let files = || std::fs::read_dir(site.files.path("")).unwrap().count();
    let before = files();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for store in [
        format!("postgres://me:a@hunter2@{closed}/runs"),
        format!("postgres://me:a@{closed}/hunter2@{closed}/runs"),
        format!("postgres:/me:hunter2@{closed}/runs"),
        format!("me:hunter2@{closed}/runs"),
        "dbname=runs password = hunter2".to_owned(),
    ] {
        site.files.run(&["simulate", "a.sim.yaml", "--store", &store]).exits(2).never_says("hunter2");
    }
    assert_eq!(files(), before);
}

#[test]
fn a_newer_format_is_refused() {
    let site = Site::simulated(&few_tickets());
    site.tamper("UPDATE rt_format SET version = 2");
    for line in ["runs list", "simulate a.sim.yaml"] {
        site.run(line).exits(2).says("format version 2").says("use a newer runthrough");
    }
}

#[test]
fn what_is_no_store_is_left_alone() {
    let site = Site::new(&few_tickets());
    site.run("runs list --store none.sqlite").exits(2).says("there is no store");
    site.run("simulate a.sim.yaml --store ticket.bpmn").exits(2).says("not a database");
    rusqlite::Connection::open(site.files.path("other.db")).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    site.run("simulate a.sim.yaml --store other.db").exits(2).says("something else");
    site.run("runs list --store mysql://me:hunter2@db/x").exits(2).says("no PostgreSQL URL");
    assert!(site.files.read("ticket.bpmn") == super::TICKET && !site.files.path("none.sqlite").exists());
}

/// The file was written by the first release, and must never be written anew.
#[test]
fn a_store_of_format_1_can_be_used_in_every_way() {
    let old = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/simulation/format-1.sqlite")).unwrap();
    let files = Sandbox::new().file("old.sqlite", old).file("order.bpmn", super::ORDER);
    let site = Site { store: files.path("old.sqlite").to_string_lossy().into_owned(), files };
    let summary = site.json("runs show 1");
    assert_eq!(
        json!([summary["grade"], summary["actions"], summary["instances"], summary["incidents"]]),
        json!([50.0, 105, 42, 3])
    );
    let log = site.run("runs export 1").exits(0).stdout.clone();
    let questions = [
        "{sometimes: {task: {id: pick, vars: {loopCounter: 1}}, called: {price: {times: 1}}}}",
        "{always: {vars: {due: {$gt: {$now: 1d}}}}}",
        "{always: {incident: false}}",
    ];
    assert_eq!(site.statuses(&questions), ["passed", "passed", "failed"]);
    site.run("runs replay 1 1").exits(0);
    site.files.write("a.sim.yaml", ORDERS.replace("5h", "2h").replace("8/h", "1/h"));
    site.run(&format!("simulate a.sim.yaml --stream {}", summary["stream"].as_str().unwrap())).exits(0);
    assert_eq!(site.run("runs export 2").stdout, log);
}
