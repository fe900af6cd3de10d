//! Steps, mocks and pauses on a real engine.

use super::real::Real;
use crate::bpmn::sketch::*;

const JAVA: &str = "<serviceTask id='t' x:class='com.example.Missing'/>";

#[test]
#[ignore = "needs a server"]
fn values_come_back_as_they_were_sent() {
    let values = "{i: 1, l: {$long: 2}, d: 2.5, s: \"ü'😀\", t: {$date: 2030-01-02T03:04:05Z}, list: [a, 1, [true]], map: {k: {n: 1.5}}, j: {$json: {a: [1]}}}";
    let steps = format!(
        "start: p, with: {values} \n expect: {{vars: {values}, that: i + l == 3}} \n complete: a \n expect: {{vars: {values}}}"
    );
    Real::new().passes(&process("start > a > end", ""), &steps);
}

#[test]
#[ignore = "needs a server"]
fn a_plain_mock_runs_in_the_transaction_of_its_step() {
    let (real, sketch) = (
        Real::new(),
        process("start > a > t > b; caught > c", &[JAVA, &boundary("caught", "t", true, ERROR)].concat()),
    );
    real.passes(
        &sketch.given("mocks: {t: {output: {n: -5, s: \"it's ${x} <&>\", twice: {$expr: 'm * 2'}}}}"),
        "start: p, with: {m: 4} \n complete: a \n expect: {vars: {n: -5, s: \"it's ${x} <&>\", twice: 8}, called: {t: {times: 1}}}",
    );
    real.passes(
        &sketch.given("mocks: {t: {fail: No way}}"),
        "start: p \n complete: a, rejected: No way \n expect: {waiting_at: [a]}",
    );
    real.passes(
        &sketch.given("mocks: {t: {throw: BROKEN, with: {n: 1}}}"),
        "start: p \n complete: a \n expect: {waiting_at: [c], vars: {n: 1}}",
    );
}

#[test]
#[ignore = "needs a server"]
fn other_mocks_answer_in_turn_by_condition_later_or_by_a_step() {
    let (real, sketch) = (Real::new(), process("start > t > a > t", JAVA));
    real.passes(
        &sketch.given("mocks: {t: [{output: {n: [1]}}, {output: {n: [2]}, after: 1h}, wait]}"),
        "start: p \n complete: a \n expect: {waiting_at: [t], vars: {n: [1]}} \n wait: 1h
         expect: {vars: {n: [2]}, called: {t: {times: 2, with: {n: [1]}}}} \n complete: a \n complete: t \n expect: {waiting_at: [a]}",
    );
    real.passes(
        &sketch.given("mocks: {t: [{when: {n: 1}, output: {m: one}}, {output: {m: other}}]}"),
        "start: p, with: {n: 2} \n expect: {vars: {m: other}}",
    );
}

#[test]
#[ignore = "needs a server"]
fn callees_listeners_and_beans_are_mocked() {
    let call =
        extend("<x:executionListener event='end' class='com.example.Audit'/><x:out source='inner' target='outer'/>");
    let elements = format!(
        "<callActivity id='c' calledElement='other'>{call}</callActivity><exclusiveGateway id='g' default='g-b'/>"
    );
    let head = "mocks: {other: {output: {inner: 1}}, com.example.Audit: {output: {audited: true}}}\nbeans: {credit.isGood: true}";
    Real::new().passes(
        &process("start > c > g > a ? ${credit.isGood(outer)}; g > b", &elements).given(head),
        "start: p \n expect: {waiting_at: [a], vars: {outer: 1, audited: true, inner: {$exists: false}}}",
    );
}

#[test]
#[ignore = "needs a server"]
fn a_failing_job_uses_up_its_retries_and_is_an_incident_at_once() {
    let (real, sketch) = (
        Real::new(),
        process("start > t > end", &JAVA.replace("/>", " x:async='true'/>")).given("mocks: {t: {fail: Down}}"),
    );
    real.passes(&sketch, "start: p \n expect: {incident: {at: t, reason: Down}, called: {t: {times: 3}}}");
    real.test(&sketch.suite(real.dialect, "start: p \n expect: {ended: true}"), &[])
        .exits(1)
        .says("unexpected incident at t: Down");
}

#[test]
#[ignore = "needs a server"]
fn missing_code_is_no_refusal_that_a_scenario_could_expect() {
    let real = Real::new();
    for task in [
        JAVA,
        "<serviceTask id='t' x:delegateExpression='${missing}'/>",
        "<callActivity id='t' calledElement='missing'/>",
    ] {
        let sandbox = process("start > t", task).suite(real.dialect, "start: p, rejected: true");
        real.test(&sandbox, &[]).exits(1).says("mock");
    }
    let mocked = process("start > t", JAVA).given("mocks: {t: skip}").suite(real.dialect, "start: p");
    real.test(&mocked, &["--real", "t"]).exits(1).says("the server lacks code").says("curl -X POST");
}

#[test]
#[ignore = "needs a server"]
fn a_scenario_pauses_skips_and_begins_anywhere() {
    let real = Real::new();
    let sketch =
        process("start > a > t > g > b ? ${go}; g > c", &format!("{JAVA}<exclusiveGateway id='g' default='g-c'/>"));
    real.passes(
        &sketch,
        "start: p \n complete: a, with: {n: 1}, after: [{expect: {vars: {n: 1}}}] \n at: t, skip: true
         at: g, before: [{set: {go: true}}] \n expect: {waiting_at: [b], visited: [a, t, b]}",
    );
    real.passes(
        &sketch,
        "start: p, from: [g], with: {go: false} \n expect: {waiting_at: [c], visited: {start: 0, a: 0}}",
    );
}

#[test]
#[ignore = "needs a server"]
fn waiting_fires_the_timers_that_fall_due_and_a_cycle_no_more_often_than_it_says() {
    let timers = [
        boundary("nag", "a", false, &timer("Cycle", "R2/PT1S")),
        boundary("overdue", "a", true, &timer("Duration", "P2D")),
    ];
    Real::new().passes(
        &process("start > a > end; nag > end; overdue > b", &format!("<userTask id='a' x:dueDate='P1D'/>{}", timers.concat())),
        "start: p \n expect: {task: {id: a, due: {$now: 1d}}, timers: {overdue: {due: {$date: 2030-01-09T09:00:00Z}}}}
         wait: 47h \n expect: {waiting_at: [a], visited: {end: 2}} \n wait: 1h \n expect: {waiting_at: [b], cancelled: [a]}",
    );
}

#[test]
#[ignore = "needs a server"]
fn a_timer_or_signal_starts_an_instance_only_when_a_step_says_so() {
    let starts = format!(
        "<startEvent id='tick'>{}</startEvent><startEvent id='heard'>{SIGNAL}</startEvent>",
        timer("Cycle", "R/PT1S")
    );
    Real::new().passes(
        &process("tick > a; heard > b", &starts),
        "timer: tick \n expect: {waiting_at: [a]} \n signal: alarm, starts: true \n expect: {waiting_at: [b]}",
    );
}

#[test]
#[ignore = "needs a server"]
fn a_user_without_credentials_initiates_and_claims() {
    let elements = "<startEvent id='start' x:initiator='who'/><userTask id='a' x:candidateGroups='sales'/>";
    Real::new().passes(
        &process("start > a > b", elements).given("users: {ann: [sales], bob: []}"),
        "start: p, as: bob \n complete: a, as: bob, rejected: true \n claim: a, as: ann
         expect: {task: {id: a, assignee: ann, candidate_groups: [sales]}, vars: {who: bob}}",
    );
}

#[test]
#[ignore = "needs a server"]
fn a_registry_event_reaches_the_copy() {
    let real = Real::new();
    let waits =
        catch("paid", &extend("<x:eventType>payment</x:eventType><x:eventOutParameter source='sum' target='sum'/>"));
    let event = r#"{"key": "payment", "name": "payment", "payload": [{"name": "sum", "type": "integer"}]}"#;
    if real.dialect == FLOWABLE {
        let sketch = process("start > paid > a", &waits).with_file("payment.event", event);
        real.passes(&sketch, "start: p \n event: payment, with: {sum: 3} \n expect: {waiting_at: [a], vars: {sum: 3}}");
    }
}

#[test]
#[ignore = "needs a server"]
fn what_needs_the_virtual_clock_is_set_aside_and_not_passed() {
    let real = Real::new();
    let sandbox =
        process("start > t", &catch("t", &timer("Cycle", "0 0 9 * * ?"))).suite(real.dialect, "start: p \n wait: 1d");
    real.test(&sandbox, &[]).exits(2).says("set aside: needs the virtual clock").says("1 skipped").never_says("passed");
}

#[test]
#[ignore = "needs a server"]
fn against_shows_the_first_step_after_which_the_engines_differ() {
    let real = Real::new();
    let task = "<serviceTask id='t' x:expression='${execution.setVariable(\"id\", execution.id)}'/>";
    let sandbox =
        process("start > a > t > b > end", task).suite(real.dialect, "start: p \n complete: a \n complete: b");
    let outcome = sandbox.run(&["test", "--against", &real.url]);
    outcome.exits(1).says("p.test.yaml:7:").says("the engines differ in the variable id of p").says("embedded: \"");
}

#[test]
#[ignore = "needs a server"]
fn coverage_comes_from_the_history() {
    let real = Real::new();
    let sketch = process(
        "start > g > a ? ${x}; g > b; a > j > end; b > j",
        "<exclusiveGateway id='g' default='g-b'/><exclusiveGateway id='j'/>",
    );
    let sandbox = sketch.suite(real.dialect, "start: p, with: {x: false} \n complete: b");
    let coverage = real.test(&sandbox, &["--format", "json"]).exits(0).json()["coverage"].take();
    assert_eq!(coverage["flows"]["covered"], 4);
    assert_eq!(coverage, sandbox.run(&["test", "--format", "json"]).json()["coverage"]);
}

#[test]
#[ignore = "needs a server"]
fn a_message_that_an_expression_names_by_a_variable_stays_in_the_copy() {
    let real = Real::new();
    let send =
        "<serviceTask id='t' x:expression='${execution.processEngineServices.runtimeService.correlateMessage(word)}'/>";
    let sketch = process("start > t > a", send).calling(
        "q",
        "heard > b",
        &format!("<startEvent id='heard'>{MESSAGE}</startEvent>"),
    );
    if real.dialect == CAMUNDA {
        let sandbox = sketch.suite(CAMUNDA, "start: p, with: {word: hello} \n expect: {waiting_at: [a]}");
        real.test(&sandbox, &[]).exits(0).says("1 passed");
    }
}

#[test]
#[ignore = "needs a server"]
fn the_mock_of_a_task_that_sends_an_event_stands_for_the_answer_too() {
    let real = Real::new();
    let events = extend("<x:eventType>ask</x:eventType><x:triggerEventType>tell</x:triggerEventType>");
    let task = format!("<serviceTask id='t' x:type='send-event' x:triggerable='true'>{events}</serviceTask>");
    for mock in ["skip", "{output: {list: [1]}}"].into_iter().filter(|_| real.dialect == FLOWABLE) {
        let sketch = process("start > t > a", &task).given(&format!("mocks: {{t: {mock}}}"));
        real.passes(&sketch, "start: p \n expect: {waiting_at: [a]}");
    }
}
