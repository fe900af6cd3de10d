//! Gateways and conditional flows.

use super::sketch::*;

#[test]
fn an_exclusive_gateway_takes_the_first_true_flow_or_else_the_default() {
    process("start > g > a ? ${n gt 1}; g > b ? ${n gt 0}; g > c", "<exclusiveGateway id='g' default='g-c'/>")
        .passes("start: p, with: {n: 2} \n expect: {waiting_at: [a]}")
        .passes("start: p, with: {n: 1} \n expect: {waiting_at: [b]}")
        .passes("start: p, with: {n: 0} \n expect: {waiting_at: [c]}");
}

#[test]
fn a_gateway_without_a_true_flow_refuses_the_step_and_undoes_it() {
    process("start > a > g > b ? ${n == 1}; g > c ? ${n == 2}", "<exclusiveGateway id='g'/>").passes(
        "start: p
         complete: a, with: {n: 3}, rejected: {status: 500, reason: No outgoing sequence flow}
         expect: {waiting_at: [a], vars: {n: {$exists: false}}}",
    );
}

#[test]
fn a_failure_says_why_the_gateway_chose_as_it_did() {
    process("start > g > a ? ${n gt 1}; g > b", "<exclusiveGateway id='g' default='g-b'/>")
        .run(CAMUNDA, "start: p, with: {n: 0} \n expect: {waiting_at: [a]}")
        .exits(1)
        .says("g took the default flow to b because ${n gt 1} was false (n = 0");
}

#[test]
fn a_task_takes_every_true_flow() {
    process("start > t > a ? ${x}; t > b ? ${y}; t > c", "<userTask id='t' default='t-c'/>")
        .passes("start: p \n complete: t, with: {x: true, y: true} \n expect: {waiting_at: [a, b]}")
        .passes("start: p \n complete: t, with: {x: false, y: false} \n expect: {waiting_at: [c]}");
}

#[test]
fn camunda_follows_one_branch_to_its_wait_and_flowable_takes_turns() {
    let tasks = ["a", "b", "c", "d"].map(logger).concat();
    process("start > fork > a > b > w; fork > c > d > v", &format!("<parallelGateway id='fork'/>{tasks}"))
        .passes_on(CAMUNDA, "start: p, with: {log: ''} \n expect: {vars: {log: abcd}}")
        .passes_on(FLOWABLE, "start: p, with: {log: ''} \n expect: {vars: {log: acbd}}");
}

#[test]
fn camunda_takes_the_last_flow_first_straight_after_a_wait_state() {
    process("start > t > a > w; t > b > v", &["a", "b"].map(logger).concat())
        .passes_on(CAMUNDA, "start: p, with: {log: ''} \n complete: t \n expect: {vars: {log: ba}}")
        .passes_on(FLOWABLE, "start: p, with: {log: ''} \n complete: t \n expect: {vars: {log: ab}}");
}

#[test]
fn a_parallel_join_counts_tokens_whichever_flows_they_came_by() {
    let gateways = "<parallelGateway id='fork'/><exclusiveGateway id='merge'/><parallelGateway id='join'/>";
    let steps = "start: p \n complete: a \n complete: b";
    process("start > fork > a > merge > join > after; fork > b > merge; fork > c > join", gateways)
        .passes(&format!("{steps} \n expect: {{waiting_at: [after, c]}}"))
        .passes_on(ZEEBE, &format!("{steps} \n expect: {{waiting_at: [c]}}"));
}

#[test]
fn an_inclusive_join_waits_for_the_branches_that_were_taken() {
    process(
        "start > split > a ? ${x} > join > after; split > b ? ${y} > join",
        "<inclusiveGateway id='split'/><inclusiveGateway id='join'/>",
    )
    .passes("start: p, with: {x: true, y: false} \n complete: a \n expect: {waiting_at: [after]}")
    .passes(
        "start: p, with: {x: true, y: true}
         complete: a
         expect: {waiting_at: [b]}
         complete: b
         expect: {waiting_at: [after]}",
    );
}

#[test]
fn only_flowable_opens_an_inclusive_join_when_the_missing_token_turns_away() {
    let gateways = "<parallelGateway id='fork'/><exclusiveGateway id='g'/><inclusiveGateway id='join'/>";
    let steps = "start: p \n complete: a \n complete: b, with: {away: true}";
    process("start > fork > a > join > after; fork > b > g > join ? ${!away}; g > other ? ${away}", gateways)
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [other]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [after, other]}}"));
}

#[test]
fn the_first_event_behind_an_event_based_gateway_wins() {
    let events = catch("word", MESSAGE) + &catch("hour", &timer("Duration", "PT1H"));
    process("start > race > word > a; race > hour > b", &format!("<eventBasedGateway id='race'/>{events}"))
        .passes("start: p \n expect: {waiting_at: [race]} \n message: hello \n wait: 2h \n expect: {waiting_at: [a]}")
        .passes("start: p \n timer: hour \n message: hello, rejected: true \n expect: {waiting_at: [b]}");
}

#[test]
fn flowable_follows_skip_expressions_only_when_a_variable_says_so() {
    process("start > a > b", "<userTask id='a' x:skipExpression='${hurry}'/>")
        .passes_on(FLOWABLE, "start: p, with: {hurry: true} \n expect: {waiting_at: [a]}")
        .passes_on(
            FLOWABLE,
            "start: p, with: {hurry: true, _FLOWABLE_SKIP_EXPRESSION_ENABLED: true} \n expect: {waiting_at: [b]}",
        );
}
