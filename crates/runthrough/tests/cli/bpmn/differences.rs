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
    let repetition = format!("<multiInstanceLoopCharacteristics><loopCardinality>{times}</loopCardinality></multiInstanceLoopCharacteristics>");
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
    let elements = format!("<parallelGateway id='fork'/>{}{}", repeated("a", 2, ""), event_sub("e", false, MESSAGE, "c", ""));
    process("start > fork > a; fork > b > end", &elements)
        .passes_on(CAMUNDA, "start: p \n complete: b \n message: hello")
        .passes_on(FLOWABLE, "start: p \n message: hello \n complete: c \n complete: b \n message: hello, rejected: true");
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
