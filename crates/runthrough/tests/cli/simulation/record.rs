//! What a run records, and that it repeats.

use super::{ORDERS, Site, few_tickets, tickets};
use crate::support::example;

#[test]
fn a_seed_gives_the_same_record_on_any_machine() {
    let site = Site::new(ORDERS);
    assert_eq!(site.json("simulate a.sim.yaml")["stream"], "aead100bbba533ae");
    assert_eq!(site.ask("SELECT sum(duration) FROM activities"), 210905801);
    assert_eq!(site.ask("SELECT max(number) FROM variables WHERE name = 'total'"), 86.87344182696215);
    site.run("simulate a.sim.yaml").exits(0);
    site.run("simulate a.sim.yaml --seed 4").exits(0);
    let logs = ["1", "2", "3"].map(|run| site.run(&format!("runs export {run}")).stdout);
    assert!(logs[0] == logs[1] && logs[0] != logs[2]);
}

#[test]
fn other_staff_changes_the_waits_but_no_answer() {
    let simulation = |count| tickets("2d", "arrivals: {rate: 1/m, count: 200}", count, "{$exponential: 5m}");
    let site = Site::new("");
    let figures = ["count: 1", "count: 9"].map(|count| {
        site.files.write("a.sim.yaml", simulation(count));
        site.run("simulate a.sim.yaml").exits(0);
        let sums =
            ["sum(id * id) FROM instances WHERE outcome = 'closed'", "sum(instance * (ended - taken)) FROM activities"];
        (sums.map(|sum| site.ask(&format!("SELECT {sum}"))), site.number("SELECT avg(duration) FROM instances"))
    });
    assert_eq!(figures[0].0, figures[1].0);
    assert!(figures[0].1 > 10.0 * figures[1].1);
}

#[test]
fn a_stored_stream_runs_whatever_the_agents_are_now() {
    let site = Site::new(ORDERS);
    let stream = site.json("simulate a.sim.yaml --generate")["stream"].as_str().unwrap().to_owned();
    assert_eq!(site.json("runs list")["runs"], serde_json::json!([]));
    site.run("simulate a.sim.yaml").exits(0);
    site.files.write("a.sim.yaml", ORDERS.replace("8/h", "1/h").replace("{ message: cancel }, ", ""));
    site.run(&format!("simulate a.sim.yaml --stream {stream}")).exits(0);
    assert_eq!(site.run("runs export 1").stdout, site.run("runs export 2").stdout);
    site.run("simulate a.sim.yaml --stream 0123").exits(2).says("there is no stream `0123`");
}

#[test]
fn after_a_refusal_an_agent_is_skipped() {
    let site = Site::simulated(ORDERS);
    let count = |clause: &str| site.number(&format!("SELECT count(*) FROM actions WHERE {clause}"));
    let (heard, unheard) =
        (count("verb = 'message' AND status = 'ok'"), count("verb = 'message' AND status = 'refused'"));
    assert!(heard > 0.0 && unheard > 0.0);
    assert_eq!(count("verb = 'set' AND status = 'refused' AND response LIKE '%has ended%'"), heard);
    assert_eq!(count("verb = 'set' AND status = 'skipped'"), heard + 2.0 * unheard);
    assert_eq!(site.number("SELECT count(*) FROM instances WHERE outcome = 'cancelled'"), heard);
}

#[test]
fn the_views_agree_with_each_other() {
    let site = Site::simulated(ORDERS);
    let offenders = [
        "instances c LEFT JOIN instances p ON p.id = c.parent WHERE (c.model = 'shipping') <> (p.id IS NOT NULL) OR p.agent <> c.agent",
        "instances WHERE parent IS NULL AND (business_key IS NULL OR agent NOT LIKE 'buyer-%')",
        "activities WHERE (status = 'open') <> (ended IS NULL) OR status = 'open' AND started + duration <> 18000000",
        "activities WHERE activity = 'pick' AND (worker IS NULL OR pool <> 'pickers' OR type <> 'userTask' OR duration > 2400000)",
        "variables v WHERE NOT EXISTS (SELECT 1 FROM changes c WHERE c.instance = v.instance AND c.name = v.name AND c.text = v.text)",
        "variables WHERE (name IN ('items', 'total')) <> (number IS NOT NULL)",
        "changes c LEFT JOIN actions a ON a.id = c.action WHERE c.name = 'carrier' AND coalesce(a.target, '') <> 'book'",
        "actions a WHERE verb = 'fail' AND NOT EXISTS (SELECT 1 FROM incidents i WHERE i.instance = a.instance AND reason = 'no lorry')",
        "actions WHERE latency <> 0 OR due <> started",
    ];
    for offender in offenders {
        assert_eq!(site.ask(&format!("SELECT count(*) FROM {offender}")), 0, "{offender}");
    }
    assert_eq!(site.ask("SELECT count(DISTINCT outcome) FROM instances"), 4);
    assert!(site.number("SELECT count(*) FROM incidents") > 0.0);
}

#[test]
fn beans_draw_too() {
    let simulation = few_tickets().replace("1h", "10h") + "beans: {oracle.agrees: {$chance: 0.25}}\n";
    let site = Site::new(&simulation);
    site.files.write("ticket.bpmn", super::TICKET.replace("${solved}", "${oracle.agrees()}"));
    site.run("simulate a.sim.yaml").exits(0);
    super::assert_near(site.number("SELECT count(*) FROM instances WHERE outcome = 'closed'"), 75.0, 0.25);
    (1..=6).for_each(|instance| _ = site.run(&format!("runs replay 1 {instance}")).exits(0).says("oracle.agrees: "));
}

#[test]
fn state_machines_simulate() {
    let site = Site::simulated(&format!(
        "models: ['{}']
duration: 2d
agents:
  employee:
    arrivals: {{every: 1m, count: 60}}
    states:
      claiming:
        steps:
          - start: expense-claim
          - {{do: submit, as: employee, with: {{amount: {{$int: [51, 90]}}, purpose: Books, email: kim@example.org}}}}
workers:
  managers: {{count: 1, tasks: [{{do: approve, weight: 3, takes: 5m}}, {{do: decline, with: Too much, takes: 5m}}]}}
  bank: {{tasks: [{{do: pay, with: TX-1, takes: 1h}}]}}
validations:
  nothing-refused: {{query: SELECT * FROM actions WHERE status <> 'ok'}}
  all-end: {{query: SELECT count(ended) FROM instances, result: 60}}
  some-declined: {{query: SELECT count(*) FROM actions WHERE target = 'decline', result: {{$between: [7, 23]}}}}
  reviewed: {{sometimes: {{waiting_at: [reviewing], vars: {{purpose: Books}}}}}}
",
        example("letsflow/scenarios/expense-claim.yaml")
    ));
    assert_eq!(
        site.ask("SELECT max(ended) / 60000 FROM activities WHERE activity = 'reviewing' AND pool = 'managers'"),
        300
    );
    site.run("runs replay 1 9").exits(0).says("as: manager");
}

#[test]
fn the_example_passes() {
    let site = Site::new("");
    let outcome = crate::support::Outcome::of(site.command("simulate").arg(example("expenses/quarter.sim.yaml")));
    outcome.exits(0).says("passed: grade 100%").says("reviewers");
}

#[test]
fn cases_simulate() {
    let site = Site::new(include_str!("claims.sim.yaml"));
    site.files.write("claim.cmmn", std::fs::read(example("insurance/claim.cmmn")).unwrap());
    site.run("simulate a.sim.yaml").exits(0).says("grade 100%");
    site.run("runs replay 1 7").exits(0);
}
