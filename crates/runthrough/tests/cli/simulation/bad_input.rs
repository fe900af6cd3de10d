//! Simulations that must not run, and runs that cannot go on.

use super::{Site, few_tickets, tickets};
use crate::support::Outcome;

#[test]
fn a_faulty_simulation_is_refused_with_its_line_before_anything_is_stored() {
    let (site, sound) = (Site::new(""), tickets("1h", "arrivals: {every: 2m}", "calendar: office", "3m"));
    for (right, wrong, message) in [
        ("every: 2m", "rate: 1e12/s", "more than the limit"),
        ("every: 2m", "count: 99999999999", "more than the limit"),
        ("every: 2m", "rate: {0d: 0/h, 1h: 1e300/s}, count: 5", "more than the limit"),
        ("duration: 1h", "duration: 1h\nmocks: {handle: skip}", "the mock `handle` answers it at once"),
        ("every: 2m", "every: 0s", "without end while no time passes"),
        ("asking: {", "asking: {next: asking, ", "without end while no time passes"),
        ("every: 2m", "rate: 30", "`30` is not a rate"),
        ("every: 2m", "rate: -3/h", "is not a rate"),
        ("every: 2m", "rate: {2d: 1/h, 1d: 2/h}", "not after the time before it"),
        ("duration: 1h", "duration: 9000y", "the duration is more than"),
        ("duration: 1h", "duration: 0s", "nothing can happen"),
        ("asking: {", "asking: {next: askin, ", "did you mean `asking`?"),
        ("start: ticket,", "start: ticket, rejected: true,", "a step only acts"),
        ("steps: [", "steps: [{wait: 1h}, ", "a step only acts"),
        ("start: ticket", "start: tickit", "did you mean `ticket`?"),
        ("complete: handle", "complete: verdict", "never waits for a worker"),
        ("asking: {", "asking: {}, later: {", "no agent gets to the state `later`"),
        ("calendars: {", "calendars: {spare: {days: mon}, ", "nobody keeps to the calendar `spare`"),
        ("duration: 1h", "duration: 1h\nfragments: {f: [{complet: handle}]}", "did you mean `complete`?"),
        ("calendar: office", "calendar: ofice", "did you mean `office`?"),
        ("mon-fri", "mon-fri, zone: Europe/Berln", "Europe/Berlin"),
        ("09:00-17:00", "9 to 5", "cannot be read as `hours`"),
        ("$chance: 0.8", "$chance: 80", "from 0 to 1"),
        ("$chance: 0.8", "$chanse: 0.8", "did you mean `$chance`?"),
        ("$int: [1, 5]", "$int: [5, 1]", "above the second"),
        ("$int: [1, 5]", "$pick: []", "nothing to draw"),
        ("takes: 3m", "takes: 3", "is not a duration"),
        ("takes: 3m", "takes: {$int: [1, 2]}", "gives no duration"),
    ] {
        site.files.write("a.sim.yaml", sound.replace(right, wrong));
        let outcome = site.run("simulate a.sim.yaml --format json");
        assert!(outcome.exits(2).says(message).json()["errors"][0]["line"].as_u64() > Some(0), "{wrong}");
        site.run("check a.sim.yaml").exits(1).says(message);
    }
    site.files.write("a.sim.yaml", sound);
    site.run("check a.sim.yaml").exits(0);
    site.run("runs list").exits(2).says("there is no store");
}

#[test]
fn a_suite_cannot_draw() {
    let site = Site::new("");
    site.files.write("a.test.yaml", "scenarios: [{name: a, steps: [{start: ticket, with: {a: {$chance: 0.5}}}]}]");
    site.run("test a.test.yaml").exits(2).says("only a simulation");
}

#[test]
fn unmocked_code_breaks_the_run_off() {
    let site = Site::new(&few_tickets());
    site.files.write("ticket.bpmn", super::TICKET.replace("${solved}", "${oracle.agrees()}"));
    site.run("simulate a.sim.yaml").exits(2).says("broke off after 3m").says("oracle");
    site.run("runs show").exits(0).says("unfinished").says("oracle");
}

#[test]
fn workers_that_loop_while_no_time_passes_are_stopped() {
    let site = Site::new(&few_tickets().replace("takes: 3m", "takes: 0s").replace("0.8", "0"));
    site.files.write("ticket.bpmn", super::TICKET.replace("targetRef=\"dropped\"", "targetRef=\"handle\""));
    let outcome = Outcome::of(site.command("simulate a.sim.yaml").env("RUNTHROUGH_MAX_INSTANT_ACTIONS", "50"));
    outcome.exits(2).says("while no time passed");
}

fn validated(validation: &str) -> (Site, Outcome) {
    let agents = "agents: {a: {arrivals: {count: 2}, states: {s: {steps: [{start: ticket, with: {amount: 1}}]}}}}";
    let site =
        Site::new(&format!("models: [ticket.bpmn]\nduration: 1h\n{agents}\nvalidations:\n  v:\n    {validation}"));
    let outcome = site.run("simulate a.sim.yaml");
    (site, outcome)
}

#[test]
fn a_query_for_a_word_that_its_column_never_holds_is_refused() {
    for (sql, code, message) in [
        ("SELECT * FROM actions WHERE status = 'rejected'", 2, "a.sim.yaml:6:12: error: the column `status` never"),
        ("SELECT * FROM instances i WHERE i.OUTCOME IN ('closed', 'droped')", 2, "did you mean `dropped`?"),
        ("SELECT * FROM activities WHERE activity='hanlde'", 2, "did you mean `handle`?"),
        ("SELECT * FROM activities WHERE type = 'usertask'", 2, "did you mean `userTask`?"),
        ("SELECT * FROM activities WHERE activity = 'ver' || 'dict' -- status = 'x'", 0, "100%"),
        ("SELECT * FROM (SELECT text AS status FROM variables) v WHERE status = 'late'", 0, "100%"),
        ("WITH v(status) AS (SELECT text FROM variables) SELECT * FROM v WHERE status = 'late'", 0, "100%"),
    ] {
        validated(&format!("query: {sql}")).1.exits(code).says(message);
    }
    let (site, _) = validated("query: SELECT * FROM incidents");
    for (end, code) in [("dropped", 0), ("droped", 2)] {
        site.files
            .write("v.yaml", format!("validations:\n v:\n  query: SELECT 1 FROM instances WHERE outcome = '{end}'"));
        site.run("runs validate latest v.yaml").exits(code);
    }
}

#[test]
fn a_validation_of_a_variable_that_nothing_sets_is_pointed_out() {
    validated("always: {vars: {amuont: {$ne: 1}}}").1.exits(2).says("did you mean `amount`?");
    validated("always: {vars: {discount: {$ne: 1}}}").1.exits(0).says("have a variable `discount`");
    validated("always: {vars: {amount: {$ne: 2}}}").1.exits(0).never_says("warning");
}

#[test]
fn no_query_passes_merely_because_nothing_happened() {
    let (site, _) = validated("query: SELECT * FROM incidents");
    site.files.write("a.sim.yaml", site.files.read("a.sim.yaml").replace("count: 2", "rate: 0/h"));
    site.run("simulate a.sim.yaml").exits(1).says("nothing was checked");
}
