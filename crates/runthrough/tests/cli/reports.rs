//! What `test` prints, and which scenarios it picks.

use crate::shop::{HEAD, shop};
use crate::support::{Outcome, Sandbox};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const SCENARIOS: &str = "scenarios:
  - name: Declined & <gone>
    tags: [slow]
    steps:
      - start: order
      - complete: approve
        with: { approved: false }
      - expect: { waiting_at: [pick] }
  - { name: Placed, key: first-order, steps: [{start: order}] }
  - { name: Later, skip: not modelled yet, steps: [{start: refund}] }
";

fn mixed() -> Sandbox {
    shop().file("a.test.yaml", format!("{HEAD}{SCENARIOS}").replace("'*.bpmn'", "order.bpmn, shipping.bpmn"))
}

fn names(outcome: &Outcome) -> Vec<String> {
    outcome.json()["scenarios"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_failure_tells_where_what_and_why() {
    mixed()
        .run(&["test"])
        .exits(1)
        .says("FAIL  a.test.yaml: 1 failed, 1 passed, 1 skipped")
        .says("a.test.yaml:11:19: expected to wait at pick, but the instance has ended at dropped")
        .says("11 | - expect: { waiting_at: [pick] }")
        .says("   |             ^^^^^^^^^^\n")
        .says("placed > price > approve > verdict > dropped")
        .says("${!approved}")
        .says("approved was set on line 9")
        .never_says("Placed")
        .never_says("\x1b");
    mixed().run(&["test", "--color", "always"]).says("\x1b[31mFAIL");
}

#[test]
fn json_is_one_document_whatever_happens() {
    let sandbox = mixed();
    let report = sandbox.run(&["test", "--format", "json"]).exits(1).json();
    let statuses: Value = report["scenarios"].as_array().unwrap().iter().map(|it| it["status"].clone()).collect();
    assert_eq!(statuses, json!(["failed", "passed", "skipped"]));
    assert_eq!(report["scenarios"][0]["failures"][0]["line"], 11);
    assert_eq!([&report["summary"]["passed"], &report["summary"]["failed"], &report["summary"]["skipped"]], [1, 1, 1]);
    assert_eq!(report["coverage"]["flows"], json!({"covered": 4, "total": 14}));
    for arguments in [&["missing"][..], &["--jobs", "0"], &["--filter", "zzz"], &["--junit", "a.test.yaml"]] {
        let report = sandbox.run(&[&["test", "--format", "json"], arguments].concat()).exits(2).json();
        assert!(report["errors"][0]["message"].is_string(), "{report}");
    }
    assert!(sandbox.read("a.test.yaml").contains("scenarios"));
}

#[test]
fn junit_is_well_formed_and_counts_unusable_suites() {
    let sandbox = mixed().file("b.test.yaml", "name: \"\\u0001<\"\nsteps: []");
    sandbox.run(&["test", "--junit", "out/junit.xml"]).exits(2);
    let file = runthrough_source::SourceFile::new("junit.xml", sandbox.read("out/junit.xml"));
    let document = runthrough_source::xml::parse(&file).unwrap();
    let counts =
        ["tests", "failures", "errors", "skipped"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["4", "1", "1", "1"]);
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name"), Some("Declined & <gone>"));
}

#[test]
fn filters_and_tags_pick_scenarios() {
    let sandbox = mixed();
    let picked = |arguments: &[&str]| names(&sandbox.run(&[&["test", "--format", "json"], arguments].concat()));
    assert_eq!(picked(&["--filter", "PLACED"]), ["Placed"]);
    assert_eq!(picked(&["--filter", "first*der", "--filter", "later"]), ["Placed", "Later"]);
    assert_eq!(picked(&["--tag", "slow"]), ["Declined & <gone>"]);
    assert_eq!(picked(&["--tag", "!slow"]), ["Placed", "Later"]);
}

#[test]
fn only_skips_the_rest_and_is_an_error_in_ci() {
    let sandbox =
        mixed().file("b.test.yaml", format!("{HEAD}scenarios: [{{name: a, only: true, steps: [{{start: order}}]}}]"));
    sandbox.run(&["test"]).exits(0).says("1 passed, 3 skipped");
    Outcome::of(sandbox.command(&["test"]).env("CI", "true")).exits(2).says("remove `only`").says("1 failed");
}

#[test]
fn too_little_coverage_fails_and_lists_what_is_missed() {
    let sandbox = mixed();
    sandbox.run(&["test", "-f", "Placed", "--min-coverage", "14"]).exits(0);
    sandbox
        .run(&["test", "-f", "Placed", "--min-coverage", "15"])
        .exits(1)
        .says("14.2% of the flows")
        .says("verdict-pick");
}

fn many_rows() -> Sandbox {
    let steps = "{start: order, with: {n: <n>}}, {expect: {that: n % 97 != 0}}";
    let suite = format!("{HEAD}scenarios: [{{name: 'row <n>', examples: rows.csv, steps: [{steps}]}}]");
    let rows: String = (1..=1500).map(|row| format!("{row}\n")).collect();
    mixed().file("b.test.yaml", suite).file("rows.csv", format!("n\n{rows}"))
}

#[test]
fn results_do_not_depend_on_threads_and_shards_add_up() {
    let sandbox = many_rows();
    let run = |option, value| sandbox.run(&["test", "--format", "json", option, value]);
    let (one, many) = (run("--jobs", "1"), run("--jobs", "7"));
    assert_eq!(one.json()["summary"]["failed"], 16);
    assert_eq!(one.json()["scenarios"], many.json()["scenarios"]);
    assert_eq!(one.json()["coverage"], many.json()["coverage"]);
    let shards = ["1/3", "2/3", "3/3"].map(|shard| names(&run("--shard", shard)));
    assert!(shards.iter().all(|shard| shard.len() == 501));
    let (mut shared, mut all) = (shards.concat(), names(&one));
    shared.sort();
    all.sort();
    assert_eq!(shared, all);
    run("--shard", "0/3").exits(2);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = many_rows();
    let mut child = sandbox.command(&["test", "-v"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()));
}

#[test]
fn watching_runs_again_when_a_model_changes() {
    let sandbox = mixed();
    let mut child = sandbox
        .command(&["test", "--watch", "-f", "Declined"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (sender, verdicts) = std::sync::mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    std::thread::spawn(move || {
        lines.filter(|line| line.contains(" a.test.yaml: 1")).try_for_each(|line| sender.send(line))
    });
    let next = || verdicts.recv_timeout(std::time::Duration::from_secs(60)).unwrap_or_default();
    let first = next();
    sandbox.write("order.bpmn", sandbox.read("order.bpmn").replace("${approved}", "${true}"));
    let second = next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.starts_with("FAIL") && second.starts_with("ok"), "{first}\n{second}");
}
