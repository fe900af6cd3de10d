//! Errors and escalations.

use super::sketch::*;

const FAILING: &str = "<serviceTask id='s' x:class='A'/>";

#[test]
fn the_event_with_the_code_goes_before_the_one_without() {
    let events = boundary("any", "s", true, ANY_ERROR) + &boundary("that", "s", true, ERROR);
    let model = process("start > s; any > general; that > special", &format!("{FAILING}{events}"));
    model.given("mocks: {s: {throw: BROKEN}}").passes("start: p \n expect: {waiting_at: [special]}");
    model.given("mocks: {s: {throw: OTHER}}").passes("start: p \n expect: {waiting_at: [general]}");
}

#[test]
fn an_uncaught_error_ends_the_token_in_camunda_and_fails_in_flowable() {
    process("start > s > w", FAILING)
        .given("mocks: {s: {throw: BROKEN}}")
        .passes_on(CAMUNDA, "start: p \n expect: {ended: true, visited: {w: 0}}")
        .passes_on(FLOWABLE, "start: p, rejected: No catching boundary event");
}

#[test]
fn an_error_leaves_a_called_process_and_only_camunda_maps_its_outputs() {
    let call = format!(
        "<callActivity id='call' calledElement='q'>{}</callActivity>",
        extend("<x:out source='why' target='why'/>")
    );
    let steps = "start: p \n complete: a, with: {why: rust}";
    process("start > call; caught > mend", &(call + &boundary("caught", "call", true, ERROR)))
        .calling("q", "start2 > a > end_badly", &throw("end_badly", ERROR))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [mend], vars: {{why: rust}}}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [mend], vars: {{why: null}}}}"));
}

#[test]
fn a_catching_event_keeps_the_code_in_a_variable() {
    let model = |attribute| {
        let definition = format!("<errorEventDefinition x:{attribute}='code'/>");
        process("start > s; caught > w", &format!("{FAILING}{}", boundary("caught", "s", true, &definition)))
            .given("mocks: {s: {throw: BROKEN}}")
    };
    model("errorCodeVariable").passes_on(CAMUNDA, "start: p \n expect: {vars: {code: BROKEN}}");
    model("errorVariableName").passes_on(FLOWABLE, "start: p \n expect: {vars: {code: BROKEN}}");
}

#[test]
fn an_event_sub_process_does_not_catch_its_own_error() {
    let inner = sub(
        "inner",
        "start2 > s",
        &format!("{FAILING}{}", event_sub("first", true, ERROR, "end_again", &throw("end_again", ERROR))),
    );
    process("start > inner; second > w", &(inner + &boundary("second", "inner", true, ERROR)))
        .given("mocks: {s: {throw: BROKEN}}")
        .passes_on(CAMUNDA, "start: p \n expect: {waiting_at: [w], visited: {first: 1}}");
}

#[test]
fn in_flowable_a_nested_error_start_leaves_the_other_branches() {
    let elements = format!("<parallelGateway id='split'/>{FAILING}{}", event_sub("handle", true, ERROR, "mend", ""));
    let steps = "start: p \n complete: a";
    process("start > inner", &sub("inner", "start2 > split > a > s; split > b", &elements))
        .given("mocks: {s: {throw: BROKEN}}")
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [mend]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [mend, b]}}"));
}

#[test]
fn each_engine_has_its_way_to_catch_an_exception() {
    let by_class = boundary("caught", "s", true, "<errorEventDefinition errorRef='java'/>");
    process("start > s; caught > w", &format!("{FAILING}{by_class}"))
        .declaring("<error id='java' errorCode='java.lang.RuntimeException'/>")
        .given("mocks: {s: {fail: down}}")
        .passes_on(CAMUNDA, "start: p \n expect: {waiting_at: [w]}")
        .passes_on(FLOWABLE, "start: p, rejected: down");
    let task =
        format!("<serviceTask id='s' x:class='A'>{}</serviceTask>", extend("<x:mapException errorCode='BROKEN'/>"));
    process("start > s; caught > w", &(task + &boundary("caught", "s", true, ERROR)))
        .given("mocks: {s: {fail: down}}")
        .passes_on(FLOWABLE, "start: p \n expect: {waiting_at: [w]}");
}

#[test]
fn only_camunda_catches_a_listeners_error_on_its_own_activity() {
    let task = format!("<userTask id='t'>{}</userTask>", extend("<x:executionListener event='start' class='L'/>"));
    process("start > t; caught > w", &(task + &boundary("caught", "t", true, ERROR)))
        .given("mocks: {L: {throw: BROKEN}}")
        .passes_on(CAMUNDA, "start: p \n expect: {waiting_at: [w]}")
        .passes_on(FLOWABLE, "start: p, rejected: true");
}

#[test]
fn an_escalation_interrupts_only_if_its_event_says_so() {
    let model = |interrupting| {
        let inner = sub("inner", "start2 > a > tell > b", &throw("tell", ESCALATION));
        process("start > inner; told > help", &(inner + &boundary("told", "inner", interrupting, ESCALATION)))
    };
    model(false).passes("start: p \n complete: a \n expect: {waiting_at: [b, help]}");
    model(true).passes("start: p \n complete: a \n expect: {waiting_at: [help]}");
}

#[test]
fn a_person_can_escalate_a_task_in_camunda() {
    process("start > t; told > help", &boundary("told", "t", false, ESCALATION))
        .passes_on(CAMUNDA, "start: p \n throw: t, escalation: LATE \n expect: {waiting_at: [t, help]}");
}

#[test]
fn flowable_maps_the_exception_that_a_failure_names_and_none_of_a_script() {
    let maps =
        extend("<x:mapException errorCode='OTHER'/><x:mapException errorCode='BROKEN'>com.acme.Gone</x:mapException>");
    let model = |task: String| process("start > s > w; caught > mend", &(task + &boundary("caught", "s", true, ERROR)));
    model(format!("<serviceTask id='s' x:class='A'>{maps}</serviceTask>"))
        .given("mocks: {A: {fail: 'com.acme.Gone: no such order'}}")
        .run(FLOWABLE, "start: p \n expect: {waiting_at: [mend]}")
        .exits(0);
    let any = extend("<x:mapException errorCode='BROKEN'/>");
    model(format!("<serviceTask id='s' x:expression='${{missing}}'>{any}</serviceTask>"))
        .passes_on(FLOWABLE, "start: p \n expect: {waiting_at: [mend]}");
    model(format!("<scriptTask id='s' scriptFormat='juel'>{any}<script>${{missing}}</script></scriptTask>"))
        .passes_on(FLOWABLE, "start: p, rejected: true");
}

#[test]
fn flowable_takes_an_errors_id_for_its_code() {
    let task = "<serviceTask id='s' x:class='A'/>".to_owned();
    process("start > s > w; caught > mend", &(task + &boundary("caught", "s", true, ERROR)))
        .given("mocks: {A: {throw: broken}}")
        .passes_on(FLOWABLE, "start: p \n expect: {waiting_at: [mend]}")
        .passes_on(CAMUNDA, "start: p \n expect: {ended: true}");
}
