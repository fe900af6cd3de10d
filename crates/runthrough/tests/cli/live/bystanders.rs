//! Other people's processes on the same server, and what a run leaves there.

use super::real::Real;
use crate::bpmn::sketch::*;
use crate::support::{Outcome, Sandbox};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Waits for a signal, a message and a worker at once. A message or a signal also starts it.
fn shared(real: &Real) -> Sketch {
    let elements = format!(
        "<parallelGateway id='fork'/>{}{}{}{}<startEvent id='start'/><startEvent id='begin'>{MESSAGE}</startEvent>",
        catch("alarmed", SIGNAL),
        catch("greeted", MESSAGE),
        throw("shout", SIGNAL),
        real.worker("work", "billing"),
    );
    process("start > fork > alarmed > a; fork > greeted > b; fork > work > c > shout > d; begin > begun", &elements)
}

fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A run that has deployed, and waits for a worker that does not come.
fn stalled(real: &Real) -> (Sandbox, Child) {
    let settings = format!("[engines.real]\nurl = '{}'\ntimeout = '2m'", real.url);
    let sketch = process("start > work > end", &real.worker("work", "nobody"));
    let sandbox = sketch.suite(real.dialect, "start: p \n expect: {ended: true}").file("runthrough.toml", settings);
    let (before, child) =
        (real.instances(), sandbox.command(&["test", "--engine", "real"]).stdout(Stdio::null()).spawn());
    until("the run starts its instance", || real.instances() > before);
    (sandbox, child.unwrap())
}

#[test]
#[ignore = "needs a server"]
fn a_temporary_copy_neither_wakes_nor_works_nor_deletes_a_bystander() {
    let mut real = Real::new();
    real.deploy(&shared(&real));
    let bystander = real.start();
    let before = real.history(&bystander);
    real.passes(
        &shared(&real).given("mocks: {billing: skip}"),
        "start: p
         message: hello
         complete: c
         signal: alarm
         expect: {waiting_at: [a, b, d]}
         message: hello, starts: true
         expect: {waiting_at: [begun]}",
    );
    assert_eq!(real.history(&bystander), before);
    assert_eq!((real.instances(), real.work("billing")), (1, 1));
}

#[test]
#[ignore = "needs a server"]
fn a_temporary_copy_never_becomes_the_latest_version() {
    let mut real = Real::new();
    real.deploy(&process("start > theirs", ""));
    let (_sandbox, mut run) = stalled(&real);
    let bystander = real.start();
    assert!(Command::new("kill").args(["-INT", &run.id().to_string()]).status().unwrap().success());
    assert_eq!((run.wait().unwrap().code(), real.leftovers(), real.instances()), (Some(130), 0, 1));
    assert!(real.history(&bystander).iter().any(|row| row["activityId"] == "theirs" && row["endTime"].is_null()));
}

#[test]
#[ignore = "needs a server"]
fn driving_a_deployed_model_leaves_its_other_instances_alone() {
    let mut real = Real::new();
    real.deploy(&shared(&real));
    let bystander = real.start();
    let before = real.history(&bystander);
    let suite =
        |steps: &str| Sandbox::new().file("a.test.yaml", format!("scenarios: [{{name: it, steps: [{steps}]}}]"));
    let steps = "{start: p}, {signal: alarm}, {message: hello}, {expect: {waiting_at: [a, b, work]}}";
    real.test(&suite(steps), &[])
        .exits(0)
        .says(real.either("/camunda/app/cockpit/default/#/", "/historic-process-instances/"));
    real.test(&suite("{message: hello}, {expect: {waiting_at: [begun]}}"), &[]).exits(0);
    let worked = real.test(&suite("{start: p}, {complete: work}, {expect: {waiting_at: [alarmed, greeted, c]}}"), &[]);
    worked.exits(real.either(0, 2)).says(real.either("1 passed", "set aside: Flowable hands out jobs by topic"));
    assert_eq!(real.history(&bystander), before);
    assert_eq!((real.instances(), real.work("billing")), (real.either(4, 3), 2));
}

#[test]
#[ignore = "needs a server"]
fn sweep_removes_what_a_killed_run_left_and_nothing_else() {
    let mut real = Real::new();
    real.deploy(&process("start > theirs", ""));
    real.start();
    let (sandbox, mut run) = stalled(&real);
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.run(&["sweep", "--engine", "real"]).exits(0).says("young");
    assert_eq!(real.leftovers(), 1);
    sandbox.run(&["sweep", "--engine", "real", "--older-than", "0s"]).exits(0).says("removed runthrough-");
    assert_eq!((real.leftovers(), real.instances()), (0, 1));
}

#[test]
#[ignore = "needs a server"]
fn a_failed_scenario_is_cleaned_up_unless_it_is_kept() {
    let real = Real::new();
    let sandbox = process("start > a", "").suite(real.dialect, "start: p \n expect: {ended: true}");
    real.test(&sandbox, &[]).exits(1).says("but it waits at a");
    assert_eq!(real.leftovers(), 0);
    let kept = real.test(&sandbox, &["--keep", "--format", "json"]).exits(1).json();
    assert_eq!((kept["scenarios"][0]["links"].as_array().unwrap().len(), real.leftovers()), (1, 1));
    sandbox.run(&["sweep", "--engine", &real.url, "--older-than", "0s"]).exits(0);
}

#[test]
#[ignore = "needs a server"]
fn a_real_worker_is_tested_alone_by_its_topic() {
    let real = Real::new();
    let suite = "scenarios: [{name: it, steps: [{start: 'topic:send mail'}, {expect: {ended: done, vars: {by: w}}}]}]";
    let sandbox = Sandbox::new().file("a.test.yaml", suite);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| Outcome::of(&mut sandbox.command(&["test", "--engine", &real.url])));
        until("the worker gets its task", || real.work("send mail") == 1 || run.is_finished());
        run.join().unwrap().exits(0).says("1 passed");
    });
    assert_eq!(real.leftovers(), 0);
}

#[test]
#[ignore = "needs a server"]
fn a_callee_that_only_the_server_has_is_copied() {
    let mut real = Real::new();
    real.deploy(&process("start > theirs", "").calling("child", "start1 > inner > end1", ""));
    let caller = "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' targetNamespace='t'><process id='q' isExecutable='true'>";
    let caller = format!(
        "{caller}{}</process></definitions>",
        flow("start > c > end", "<callActivity id='c' calledElement='child'/>")
    );
    let suite =
        "{models: [q.bpmn], scenarios: [{name: it, steps: [{start: q}, {complete: inner}, {expect: {ended: true}}]}]}";
    real.test(&Sandbox::new().file("q.bpmn", caller).file("a.test.yaml", suite), &[]).exits(0).says("1 passed");
}
