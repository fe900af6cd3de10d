//! `mutate`: which changes a suite notices, and the scenarios that would notice the others.

use crate::bpmn::sketch::*;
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

fn fates(sandbox: &Sandbox, kind: &str) -> Vec<String> {
    let json = sandbox.run(&["mutate", "--format", "json"]).exits(0).json();
    let all = json["mutants"].as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    all.map(|it| it["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn naming_a_boundary_event_is_not_noticing_that_it_is_dropped() {
    for (dialect, event) in [(CAMUNDA, MESSAGE), (FLOWABLE, MESSAGE), (CAMUNDA, ESCALATION), (CAMUNDA, ERROR)] {
        let sketch = process("start > a > end; b > end2", &boundary("b", "a", true, event));
        let sandbox = sketch.suite(dialect, "start: p \n complete: a \n expect: {visited: {b: 0}}");
        assert_eq!(fates(&sandbox, "drop-event"), ["survived"]);
    }
    let sketch = process("start > a > end; b > end2", &boundary("b", "a", true, &timer("Duration", "PT1H")));
    assert_eq!(fates(&sketch.suite(CAMUNDA, "start: p \n timer: b"), "drop-event"), ["killed"]);
}

#[test]
fn a_script_is_not_changed_into_one_that_does_not_parse() {
    let sketch = process("start > x > a ? return (n >> 1) == 2; x > b", "<exclusiveGateway id='x' default='x-b'/>");
    let sandbox = sketch.suite(CAMUNDA, "start: p, with: {n: 4}");
    let model = sandbox.read("p.bpmn").replace("<conditionExpression>", "<conditionExpression language='groovy'>");
    sandbox.write("p.bpmn", model);
    assert_eq!([fates(&sandbox, "negate-condition"), fates(&sandbox, "move-boundary")].concat(), [""; 0]);
}

#[test]
fn a_plan_item_that_starts_too_soon_is_noticed_by_a_run_in_which_it_never_started() {
    let case = "<definitions xmlns='http://www.omg.org/spec/CMMN/20151109/MODEL' targetNamespace='t'><case id='c'>\
        <casePlanModel id='plan'><planItem id='first' definitionRef='a'/>\
        <planItem id='second' definitionRef='b'><entryCriterion id='in' sentryRef='s'/></planItem>\
        <sentry id='s'><planItemOnPart sourceRef='first'><standardEvent>complete</standardEvent></planItemOnPart></sentry>\
        <humanTask id='a'/><humanTask id='b'/></casePlanModel></case></definitions>";
    let suite = "scenarios: [{name: it, steps: [{start: c}, {expect: {waiting_at: [first]}}]}]";
    assert_eq!(fates(&Sandbox::new().file("c.cmmn", case).file("c.test.yaml", suite), "drop-event"), ["killed"]);
}
