//! Simulations that must not run, and runs that cannot go on.

use super::{Site, few_tickets};
use crate::support::Outcome;

#[test]
fn a_faulty_simulation_is_refused_with_its_line_before_anything_is_stored() {
    let site = Site::new("");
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
        ("count: 2", "calendar: ofice", "did you mean `office`?"),
        ("mon-fri", "mon-fri, zone: Europe/Berln", "Europe/Berlin"),
        ("09:00-17:00", "9 to 5", "cannot be read as `hours`"),
        ("$chance: 0.8", "$chance: 80", "from 0 to 1"),
        ("$chance: 0.8", "$chanse: 0.8", "did you mean `$chance`?"),
        ("$int: [1, 5]", "$int: [5, 1]", "above the second"),
        ("$int: [1, 5]", "$pick: []", "nothing to draw"),
        ("takes: 3m", "takes: 3", "is not a duration"),
        ("takes: 3m", "takes: {$int: [1, 2]}", "gives no duration"),
    ] {
        site.files.write("a.sim.yaml", few_tickets().replace(right, wrong));
        let outcome = site.run("simulate a.sim.yaml --format json");
        assert!(outcome.exits(2).says(message).json()["errors"][0]["line"].as_u64() > Some(0), "{wrong}");
        site.run("check a.sim.yaml").exits(1).says(message);
    }
    site.files.write("a.sim.yaml", few_tickets());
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
