//! `mutate`: which changes a suite notices, and the scenarios that would notice the others.

use crate::support::{Sandbox, example};
use serde_json::Value as Json;
use std::collections::BTreeSet;

fn expenses(suite: &str) -> Sandbox {
    let copy =
        |sandbox: Sandbox, name: &str| sandbox.file(name, std::fs::read(example(&format!("expenses/{name}"))).unwrap());
    ["claim.bpmn", "approver.dmn"].into_iter().fold(Sandbox::new(), copy).file("weak.test.yaml", suite)
}

const WEAK: &str = "mocks: {'*': skip}\nscenarios:\n  - name: starts\n    steps: [{start: claim, with: {amount: 300, category: books}}]\n";

fn mutants<'j>(json: &'j Json, status: &str) -> Vec<&'j Json> {
    json["mutants"].as_array().unwrap().iter().filter(|it| it["status"] == status).collect()
}

#[test]
fn the_scenarios_that_it_proposes_kill_their_mutants() {
    let sandbox = expenses(WEAK);
    let before = sandbox.read("claim.bpmn");
    let json = sandbox.run(&["mutate", "--format", "json", "--time-limit", "10m"]).exits(0).json();
    let survivors = mutants(&json, "survived");
    let kinds: BTreeSet<_> = survivors.iter().map(|it| it["kind"].as_str().unwrap()).collect();
    for kind in ["negate-condition", "move-boundary", "swap-gateway", "change-assignee", "change-output"] {
        assert!(kinds.contains(kind), "no {kind} in {kinds:?}");
    }
    let remedies: Vec<_> = survivors.iter().filter_map(|it| it["scenario"].as_str()).collect();
    assert!(remedies.len() * 4 >= survivors.len() * 3, "{json:#}");
    let numbered =
        remedies.iter().enumerate().map(|(at, it)| format!("  - name: s{at}\n{}", it.split_once('\n').unwrap().1));
    sandbox.write("weak.test.yaml", WEAK.to_owned() + &numbered.collect::<String>());
    let after = sandbox.run(&["mutate", "--format", "json", "--time-limit", "10m"]).exits(0).json();
    assert!(mutants(&after, "survived").len() <= survivors.len() - remedies.len(), "{after:#}");
    assert_eq!(sandbox.read("claim.bpmn"), before);
}

#[test]
fn a_survivor_has_its_place_and_a_low_score_fails() {
    let sandbox = expenses(WEAK);
    let line = sandbox.read("claim.bpmn").lines().position(|it| it.contains("conditionExpression")).unwrap() + 1;
    let outcome = sandbox.run(&["mutate", "--min-score", "90", "--html", "r.html"]);
    outcome.exits(1).says(&format!("claim.bpmn:{line}:")).says("but 90% is required");
    assert!(crate::exploring::report(&sandbox, "r.html").contains("Changes that no scenario notices"));
    sandbox.run(&["mutate", "approver.dmn"]).exits(0).says("approver.dmn:").never_says("claim.bpmn:");
}

#[test]
fn a_failing_suite_kills_nothing() {
    expenses(&WEAK.replace("}}]", "}}, {expect: {ended: true}}]"))
        .run(&["mutate"])
        .exits(2)
        .says("fails on the unchanged models");
    Sandbox::new().run(&["mutate"]).exits(2).says("no suite was found");
}

#[test]
fn a_state_machine_is_mutated() {
    let json = Sandbox::new()
        .run(&["mutate", &example("letsflow/expense-claim.test.yaml"), "--format", "json", "--time-limit", "10m"])
        .exits(0)
        .json();
    assert!(mutants(&json, "killed").iter().any(|it| it["kind"] == "change-timer"), "{json:#}");
    assert!(
        mutants(&json, "survived").iter().any(|it| it["kind"] == "move-boundary" && it["scenario"].is_string()),
        "{json:#}"
    );
}
