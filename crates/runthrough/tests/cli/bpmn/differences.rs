//! What the random models have shown of the real engines, each on the smallest model that shows it.

use super::sketch::*;

#[test]
fn flowable_fails_at_an_activity_whose_compensation_boundary_is_not_its_last() {
    let (undo, other) = (boundary("undone", "a", true, COMPENSATE), boundary("heard", "a", true, MESSAGE));
    let handler = "<userTask id='undo' isForCompensation='true'/>\n<association sourceRef='undone' targetRef='undo' associationDirection='One'/>\n";
    process("start > a; heard > b", &format!("{other}{undo}{handler}")).passes("start: p");
    process("start > a; heard > b", &format!("{undo}{other}{handler}"))
        .passes_on(CAMUNDA, "start: p")
        .passes_on(FLOWABLE, "start: p, rejected: Parent activity for boundary compensation event");
}

fn repeated(id: &str, times: u32, extensions: &str) -> String {
    let repetition = format!(
        "<multiInstanceLoopCharacteristics><loopCardinality>{times}</loopCardinality></multiInstanceLoopCharacteristics>"
    );
    format!("<userTask id='{id}'>{}{repetition}</userTask>", extend(extensions))
}

#[test]
fn flowable_runs_the_start_listener_of_an_empty_loop_but_not_the_end_listener() {
    process("start > a > b", &repeated("a", 0, &[listener("start", &log("s")), listener("end", &log("e"))].concat()))
        .passes_on(CAMUNDA, "start: p, with: {log: ''} \n expect: {vars: {log: ''}}")
        .passes_on(FLOWABLE, "start: p, with: {log: ''} \n expect: {vars: {log: s}}");
}

#[test]
fn flowable_stops_listening_when_a_token_ends_and_only_a_loop_is_left() {
    let elements =
        format!("<parallelGateway id='fork'/>{}{}", repeated("a", 2, ""), event_sub("e", false, MESSAGE, "c", ""));
    process("start > fork > a; fork > b > end", &elements)
        .passes_on(CAMUNDA, "start: p \n complete: b \n message: hello")
        .passes_on(
            FLOWABLE,
            "start: p \n message: hello \n complete: c \n complete: b \n message: hello, rejected: true",
        );
}

#[test]
fn a_conditional_event_that_keeps_triggering_itself_is_stopped() {
    let condition = "<conditionalEventDefinition><condition>${true}</condition></conditionalEventDefinition>";
    let counts = "<serviceTask id='t' x:expression='${execution.setVariable(\"n\", n + 1)}'/>";
    let sandbox = process("start > a; again > t > b", &[&boundary("again", "a", false, condition), counts].concat())
        .suite(CAMUNDA, "start: p, with: {n: 0}");
    let mut command = sandbox.command(&["test"]);
    crate::support::Outcome::of(command.env("RUNTHROUGH_MAX_STEPS", "30000")).exits(1).says("loop for ever");
}

#[test]
fn flowable_never_completes_an_instance_of_a_loop_that_still_listens_for_an_event() {
    let repetition = "<multiInstanceLoopCharacteristics isSequential='true'><loopCardinality>2</loopCardinality></multiInstanceLoopCharacteristics>";
    let content = flow("start1 > a > end1", &event_sub("e", true, MESSAGE, "c > end2", ""));
    let sketch = process("start > s > b", &format!("<subProcess id='s'>{repetition}{content}</subProcess>"));
    sketch
        .passes_on(CAMUNDA, "start: p \n complete: a \n expect: {waiting_at: [a]}")
        .passes_on(FLOWABLE, "start: p \n complete: a \n expect: {waiting_at: [], ended: false}");
    sketch.run(FLOWABLE, "start: p \n message: hello \n complete: c").exits(1).says("Flowable loses count of the loop");
}

#[test]
fn only_in_flowable_an_event_sub_process_catches_its_own_escalation() {
    let handler = event_sub("e", false, ESCALATION, "c > again > d", &throw("again", ESCALATION));
    process("start > first > a", &[throw("first", ESCALATION), handler].concat())
        .passes_on(CAMUNDA, "start: p \n complete: c \n expect: {waiting_at: [a, d]}")
        .passes_on(FLOWABLE, "start: p \n complete: c \n expect: {waiting_at: [a, c, d]}");
}

#[test]
fn flowable_never_completes_a_sub_process_with_a_boundary_event_that_still_listens_inside() {
    let inner = sub("s", "start1 > a > end1", &event_sub("e", true, MESSAGE, "c > end2", ""));
    process("start > s > b; caught > d", &[inner, boundary("caught", "s", true, ERROR)].concat())
        .passes_on(CAMUNDA, "start: p \n complete: a \n expect: {waiting_at: [b]}")
        .passes_on(FLOWABLE, "start: p \n complete: a \n expect: {waiting_at: [], ended: false}")
        .passes("start: p \n message: hello \n complete: c \n expect: {waiting_at: [b]}");
}

#[test]
fn only_in_flowable_an_event_sub_process_catches_its_own_error() {
    let handler = event_sub("e", true, ERROR, "c > end2", &throw("end2", ERROR));
    process("start > end1", &[throw("end1", ERROR), handler].concat())
        .passes_on(CAMUNDA, "start: p \n complete: c \n expect: {ended: true}")
        .passes_on(FLOWABLE, "start: p \n complete: c \n expect: {waiting_at: [c]}");
}

#[test]
fn camunda_shows_a_compensable_loops_counters_after_the_end_only_if_it_ran_beside_another_branch() {
    let handler = "<userTask id='undo' isForCompensation='true'/>\n<association sourceRef='undone' targetRef='undo' associationDirection='One'/>\n";
    let elements = [repeated("a", 1, ""), boundary("undone", "a", true, COMPENSATE), handler.to_owned()].concat();
    process("start > a > end", &elements)
        .passes_on(CAMUNDA, "start: p \n complete: a \n expect: {ended: true, vars: {nrOfInstances: null}}");
    process("start > a > end; start > b > end", &elements).passes_on(
        CAMUNDA,
        "start: p \n complete: a \n complete: b \n expect: {ended: true, vars: {nrOfInstances: 1}}",
    );
}
