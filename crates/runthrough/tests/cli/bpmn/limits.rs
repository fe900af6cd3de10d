//! Models that would never come to rest.

use super::sketch::*;
use crate::support::Outcome;

fn with_few_steps(model: &Sketch, steps: &str) -> Outcome {
    Outcome::of(model.suite(CAMUNDA, steps).command(&["test"]).env("RUNTHROUGH_MAX_STEPS", "5000"))
}

#[test]
fn an_endless_loop_ends_with_the_limit_and_how_to_raise_it() {
    for attributes in ["", "x:asyncBefore='true'"] {
        let model = process("start > a > b > a", &format!("<task id='a'/><task id='b' {attributes}/>"));
        with_few_steps(&model, "start: p").exits(1).says("loop for ever").says("RUNTHROUGH_MAX_STEPS");
    }
}

#[test]
fn a_cycle_without_a_period_does_not_hang_the_clock() {
    let model = process("start > t; again > end", &boundary("again", "t", false, &timer("Cycle", "R/PT0S")));
    with_few_steps(&model, "start: p").exits(1).says("loop for ever");
}

#[test]
fn endless_recursion_ends_with_a_message() {
    process("start > call", "<callActivity id='call' calledElement='p'/>")
        .run(FLOWABLE, "start: p")
        .exits(1)
        .says("RUNTHROUGH_MAX_CALL_DEPTH");
}

#[test]
fn a_huge_loop_is_refused_before_it_is_made() {
    let repetition = "<multiInstanceLoopCharacteristics><loopCardinality>2000000000</loopCardinality></multiInstanceLoopCharacteristics>";
    process("start > t", &format!("<userTask id='t'>{repetition}</userTask>"))
        .run(CAMUNDA, "start: p")
        .exits(1)
        .says("RUNTHROUGH_MAX_LOOP_INSTANCES");
}

#[test]
fn each_branch_of_a_fork_counts_as_a_step() {
    let flows: String = (0..100).map(|n| format!("<sequenceFlow id='back{n}' sourceRef='a' targetRef='a'/>")).collect();
    let counting = process("start > a", &format!("{}{flows}", logger("a")));
    let steps = "start: p, with: {log: ''}";
    // 5,000 turns would grow the log past this.
    let sandbox = counting.suite(CAMUNDA, steps);
    Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_STEPS", "5000").env("RUNTHROUGH_MAX_GROWTH", "10000"))
        .exits(1)
        .says("RUNTHROUGH_MAX_STEPS");
}

#[test]
fn a_loop_that_only_adds_to_a_variable_ends_long_before_its_steps_do() {
    let model = process("start > a > b > a", &format!("{}<task id='b'/>", logger("a")));
    let sandbox = model.suite(CAMUNDA, "start: p, with: {log: ''}");
    Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_GROWTH", "10000"))
        .exits(1)
        .says("RUNTHROUGH_MAX_GROWTH");
}

#[test]
fn a_long_expression_does_not_hide_what_is_wrong_with_it() {
    let nested = format!("<serviceTask id='t' x:expression='${{{}1{}}}'/>", "(".repeat(5000), ")".repeat(5000));
    let outcome = process("start > t", &nested).sandbox(CAMUNDA).run(&["check"]);
    outcome.exits(1).says("RUNTHROUGH_MAX_EXPRESSION_DEPTH").never_says(&"(".repeat(300));
}

#[test]
fn a_list_or_map_that_holds_itself_twice_on_each_turn_is_stopped() {
    for doubled in ["[x, x]", "[a: x, b: x]"] {
        let script = format!(
            "<scriptTask id='a' scriptFormat='groovy' x:resultVariable='x'><script>{doubled}</script></scriptTask>"
        );
        let sandbox = process("start > a > a", &script).suite(CAMUNDA, "start: p, with: {x: 1}");
        Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_SCRIPT_SIZE", "1000"))
            .exits(1)
            .says("MAX_SCRIPT_SIZE");
    }
}
