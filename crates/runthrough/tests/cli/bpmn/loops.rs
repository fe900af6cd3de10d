//! Multi-instance activities.

use super::sketch::*;

fn looping(attributes: &str, content: &str) -> String {
    format!("<multiInstanceLoopCharacteristics {attributes}>{content}</multiInstanceLoopCharacteristics>")
}

fn voting(sequential: bool, content: &str) -> Sketch {
    let repetition =
        looping(&format!("isSequential='{sequential}' x:collection='people' x:elementVariable='who'"), content);
    process("start > vote > w", &format!("<userTask id='vote' x:assignee='${{who}}'>{repetition}</userTask>"))
}

#[test]
fn a_sequential_loop_takes_its_items_in_turn() {
    voting(true, "").passes(
        "start: p, with: {people: [ann, bo]}
         expect: {waiting_at: [vote], task: {id: vote, assignee: ann, vars: {loopCounter: 0, nrOfInstances: 2}}}
         complete: vote
         expect: {task: {id: vote, assignee: bo}}
         complete: vote
         expect: {waiting_at: [w], vars: {who: {$exists: false}}}",
    );
}

#[test]
fn a_completion_condition_cancels_the_rest_of_a_parallel_loop() {
    voting(false, "<completionCondition>${nrOfCompletedInstances == 2}</completionCondition>").passes(
        "start: p, with: {people: [ann, bo, cy]}
         complete: vote, where: {who: cy}
         complete: vote, where: {who: ann}
         expect: {waiting_at: [w], completed: {vote: 2}, cancelled: {vote: 1}}",
    );
}

#[test]
fn an_empty_collection_skips_the_activity_and_a_missing_one_is_refused() {
    voting(false, "")
        .passes("start: p, with: {people: []} \n expect: {waiting_at: [w], visited: {vote: 0}}")
        .passes("start: p, rejected: true");
}

#[test]
fn flowable_leaves_a_parallel_loop_whose_collection_has_become_empty() {
    let steps = "start: p, with: {people: [ann, bo]} \n complete: vote, with: {people: []}";
    voting(false, "")
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [vote]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [w]}}"));
}

#[test]
fn flowable_runs_the_listeners_for_the_whole_loop_too() {
    let content = extend(&listener("start", &log("s"))) + &looping("", "<loopCardinality>2</loopCardinality>");
    process("start > t", &format!("<userTask id='t'>{content}</userTask>"))
        .passes_on(CAMUNDA, "start: p, with: {log: ''} \n expect: {vars: {log: ss}}")
        .passes_on(FLOWABLE, "start: p, with: {log: ''} \n expect: {vars: {log: sss}}");
}

#[test]
fn a_boundary_event_interrupts_the_whole_loop() {
    let task = format!("<userTask id='t'>{}</userTask>", looping("", "<loopCardinality>3</loopCardinality>"));
    process("start > t; stop > w", &(task + &boundary("stop", "t", true, MESSAGE)))
        .passes("start: p \n complete: t \n message: hello \n expect: {waiting_at: [w]}");
}

#[test]
fn flowable_gathers_a_variable_of_each_instance_in_their_order() {
    let aggregation = "<x:variableAggregation target='votes'><x:variable source='who'/><x:variable source='yes'/></x:variableAggregation>";
    voting(false, &extend(aggregation)).passes_on(
        FLOWABLE,
        "start: p, with: {people: [ann, bo]}
         complete: vote, where: {who: bo}, with: {yes: false}
         complete: vote, with: {yes: true}
         expect: {vars: {votes: [{who: ann, yes: true}, {who: bo, yes: false}]}}",
    );
}

#[test]
fn flowable_can_terminate_the_loop_of_a_caller() {
    let call = format!(
        "<callActivity id='call' calledElement='q'>{}</callActivity>",
        looping("", "<loopCardinality>3</loopCardinality>")
    );
    process("start > call > w", &call)
        .calling(
            "q",
            "start2 > a > end_all",
            &throw("end_all", "<terminateEventDefinition x:terminateMultiInstance='true'/>"),
        )
        .passes_on(FLOWABLE, "start: p \n complete: a \n expect: {waiting_at: [w]}");
}

fn gathering(attributes: &str) -> Sketch {
    let members = "<x:variable source='who'/><x:variable source='unset'/>";
    voting(
        false,
        &extend(&format!("<x:variableAggregation target='votes' {attributes}>{members}</x:variableAggregation>")),
    )
}

#[test]
fn an_overview_shows_the_active_instances_too() {
    gathering("createOverviewVariable='true'").passes_on(
        FLOWABLE,
        "start: p, with: {people: [ann, bo]}
         complete: vote, where: {who: bo}
         expect: {vars: {votes: [{who: ann, unset: {$exists: false}}, {who: bo}]}}",
    );
}

#[test]
fn a_transient_aggregation_ends_with_its_transaction() {
    gathering("storeAsTransientVariable='true'").passes_on(
        FLOWABLE,
        "start: p, with: {people: [ann]} \n complete: vote \n expect: {waiting_at: [w], vars: {votes: {$exists: false}}}",
    );
}
