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
