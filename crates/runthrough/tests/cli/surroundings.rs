//! A machine that is short of something, and files that are oddly saved or out of all measure.

use crate::shop::{order, shop};
use crate::support::{Outcome, Sandbox, example};
use std::process::Command;

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_the_memory_cannot_hold_ends_with_a_message() {
    // For each `<`, the XML parser sets room for a node aside.
    let sandbox = Sandbox::new().file("dense.bpmn", "<a/>".repeat(15_000_000));
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 800000 && exec \"$0\" check", env!("CARGO_BIN_EXE_runthrough")]);
    Outcome::of(shell.current_dir(sandbox.path(""))).exits(2).says("dense.bpmn: error: the system has no more memory");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_or_a_closed_pipe_ends_with_status_2() {
    let full = || std::fs::File::create("/dev/full").unwrap();
    let sandbox = shop();
    Outcome::of(sandbox.command(&["check"]).stdout(full())).exits(2).says("cannot write the output");
    Outcome::of(sandbox.command(&["check"]).stdout(full()).stderr(full())).exits(2);
    let (_, closed) = std::io::pipe().unwrap();
    Outcome::of(sandbox.command(&["check"]).stdout(closed)).exits(2).never_says("error");
}

#[test]
fn lines_that_end_in_a_carriage_return_alone_are_counted() {
    let suite = "scenarios:\n- name: a\n  examples: rows.csv\n  steps:\n  - {start: order, with: {a: <a>, b: <b>}}\n";
    for (name, text) in [
        ("order.bpmn", order().replace("attachedToRef=\"approve", "attachedToRef=\"nothing")),
        ("a.test.yaml", suite.replace("start", "strat")),
        ("rows.csv", "a,b\n1,2\n3\n".to_owned()),
        ("a.feature", "Feature: f\n  Scenario: s\n    Given nothing of the kind\n".to_owned()),
    ] {
        let said = |text: &str| {
            let sandbox = shop().file("a.test.yaml", suite).file("rows.csv", "a,b\n1,2\n").file(name, text);
            sandbox.run(&["check"]).says(&format!("{name}:")).stdout.clone()
        };
        assert_eq!(said(&text.replace('\n', "\r")), said(&text));
    }
}

#[test]
fn brackets_beyond_the_scanner_s_own_limit_are_called_too_deep() {
    Sandbox::new().file("a.test.yaml", "[".repeat(1000)).run(&["test"]).exits(2).says("RUNTHROUGH_MAX_YAML_DEPTH");
}

#[test]
fn a_simulation_is_not_taken_for_a_suite_and_its_store_stays_out_of_git() {
    let simulation = "models: [ticket.bpmn]\nduration: 1h\nagents: {a: {arrivals: {every: 9m}, states: {s: {steps: [{start: ticket}]}}}}";
    let ticket = std::fs::read(example("../bench/ticket.bpmn")).unwrap();
    let sandbox = Sandbox::new().file("a.sim.yaml", simulation).file("ticket.bpmn", ticket);
    sandbox.run(&["test", "a.sim.yaml"]).exits(2).says("runthrough simulate");
    sandbox.run(&["simulate", "a.sim.yaml"]).exits(0);
    assert_eq!(sandbox.read(".runthrough/.gitignore"), "*\n");
}

#[test]
fn a_few_aliases_of_a_long_text_count_for_much() {
    let aliases: String = (1..18).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let sandbox = Sandbox::new().file("a.test.yaml", format!("a0: &a0 {}\n{aliases}", "x".repeat(100_000)));
    sandbox.run(&["test"]).exits(2).says("RUNTHROUGH_MAX_YAML_ALIASED_NODES");
}
