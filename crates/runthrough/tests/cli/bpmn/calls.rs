//! Call activities, and what passes between caller and callee.

use super::sketch::*;

fn calling(attributes: &str, parameters: &str) -> Sketch {
    let call = format!("<callActivity id='call' calledElement='q' {attributes}>{}</callActivity>", extend(parameters));
    process("start > call > w; stop > stopped", &(call + &boundary("stop", "call", true, MESSAGE))).calling(
        "q",
        "start2 > a > end2",
        "",
    )
}

const MAPPED: &str = "<x:in source='n' target='m'/><x:in source='missing' target='none'/><x:out sourceExpression='${m + k}' target='sum'/>";

#[test]
fn only_mapped_variables_pass_between_caller_and_callee() {
    calling("", MAPPED).passes(
        "start: p, with: {n: 2}
         call: call, steps: [{expect: {vars: {m: 2, none: {$exists: true}, n: {$exists: false}}}}, {complete: a, with: {k: 3}}]
         expect: {waiting_at: [w], vars: {sum: 5, k: {$exists: false}}}",
    );
}

#[test]
fn each_engine_has_its_way_to_pass_everything() {
    let steps = "start: p, with: {n: 2} \n call: call, steps: [{expect: {vars: {n: 2}}}]";
    calling("", "<x:in variables='all'/>").passes_on(CAMUNDA, steps);
    calling("x:inheritVariables='true'", "").passes_on(FLOWABLE, steps);
}

#[test]
fn interrupting_the_call_ends_the_callee() {
    calling("", "").passes("start: p \n message: hello \n expect: {waiting_at: [stopped], cancelled: {a: 1}}");
}

#[test]
fn a_failing_output_mapping_undoes_the_step_in_the_callee_too() {
    calling("", MAPPED).passes("start: p, with: {n: 2} \n complete: a, rejected: true \n expect: {waiting_at: [a]}");
}

#[test]
fn a_mocked_callee_gives_its_output_to_the_mappings() {
    calling("", MAPPED)
        .given("mocks: {'call:q': {output: {m: 1, k: 2, other: 3}}}")
        .passes("start: p, with: {n: 2} \n expect: {vars: {sum: 3, other: 3, k: {$exists: false}}, visited: {a: 0}}");
}

#[test]
fn a_missing_callee_is_named_with_its_remedy() {
    process("start > call", "<callActivity id='call' calledElement='billing'/>")
        .run(CAMUNDA, "start: p, rejected: true")
        .exits(1)
        .says("the process `billing`, which `call` calls, is not among the suite's models");
}

#[test]
fn an_instance_can_begin_inside_a_sub_process() {
    process("start > a > inner > w; stop > stopped", &(sub("inner", "start2 > b > c", "") + &boundary("stop", "inner", true, MESSAGE)))
        .passes_on(CAMUNDA, "start: p, from: [c] \n expect: {waiting_at: [c], visited: {a: 0, b: 0}} \n message: hello \n expect: {waiting_at: [stopped]}");
}

#[test]
fn flowable_passes_all_variables_in_but_none_out() {
    calling("", "<x:in variables='all'/><x:out variables='all'/>").passes_on(
        FLOWABLE,
        "start: p, with: {n: 2}
         call: call, steps: [{expect: {vars: {n: 2}}}, {complete: a, with: {k: 3}}]
         expect: {waiting_at: [w], vars: {k: {$exists: false}}}",
    );
}

#[test]
fn a_transient_out_parameter_of_a_call_lasts() {
    calling("", "<x:out source='k' target='k' transient='true'/>")
        .passes_on(FLOWABLE, "start: p \n complete: a, with: {k: 3} \n expect: {vars: {k: 3}}");
}

#[test]
fn of_two_sources_camunda_takes_the_variable_and_flowable_the_expression() {
    let steps = |m| format!("start: p, with: {{n: 1}} \n call: call, steps: [{{expect: {{vars: {{m: {m}}}}}}}]");
    calling("", "<x:in source='n' sourceExpression='${2}' target='m'/>")
        .passes_on(CAMUNDA, &steps(1))
        .passes_on(FLOWABLE, &steps(2));
}

#[test]
fn flowable_fails_on_a_null_business_key_and_on_a_name_that_the_callee_cannot_compute() {
    calling("x:businessKey='${n}'", "").passes_on(FLOWABLE, "start: p, with: {n: null}, rejected: true");
    let name = "x:processInstanceName='Order ${n}'";
    calling(name, "").passes_on(FLOWABLE, "start: p, with: {n: 1}, rejected: true");
    calling(name, "<x:in source='n' target='n'/>").passes_on(FLOWABLE, "start: p, with: {n: 1} \n complete: a");
}

#[test]
fn flowable_computes_no_part_of_a_callees_key() {
    process("start > call", "<callActivity id='call' calledElement='q${n}'/>")
        .calling("q1", "start2 > a", "")
        .passes_on(CAMUNDA, "start: p, with: {n: 1} \n complete: a")
        .run(FLOWABLE, "start: p, with: {n: 1}")
        .exits(1)
        .says("the process `q${n}`");
}
