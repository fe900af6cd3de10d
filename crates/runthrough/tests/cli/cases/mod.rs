//! CMMN cases. The suites beside this file hold what must pass; the tests here, what is said when something does not.

use crate::support::{Outcome, Sandbox, example};

const FLOWABLE: &str = "http://flowable.org/cmmn";
const CAMUNDA: &str = "http://camunda.org/schema/1.0/cmmn";

pub fn suites(dialect: &str) -> String {
    format!("{}/tests/cli/cases/{dialect}", env!("CARGO_MANIFEST_DIR"))
}

fn case(namespace: &str, plan: &str) -> Sandbox {
    let model = format!(
        "<definitions xmlns='http://www.omg.org/spec/CMMN/20151109/MODEL' xmlns:x='{namespace}'>\
         <case id='c'><casePlanModel id='plan'>{plan}</casePlanModel></case></definitions>"
    );
    Sandbox::new().file("c.cmmn", model)
}

fn with_steps(case: Sandbox, steps: &str) -> Sandbox {
    case.file("c.test.yaml", format!("{{models: [c.cmmn], scenarios: [{{name: s, steps: [{steps}]}}]}}"))
}

fn test(plan: &str, steps: &str) -> Outcome {
    with_steps(case(FLOWABLE, plan), steps).run(&["test"])
}

/// The human task `b`, which enters on this event of `a` if `n > 1`.
fn sequence(event: &str) -> String {
    format!(
        "<planItem id='i' definitionRef='a'/><planItem id='j' definitionRef='b'><entryCriterion sentryRef='s'/></planItem>\
         <sentry id='s'><planItemOnPart sourceRef='i'><standardEvent>{event}</standardEvent></planItemOnPart>\
         <ifPart><condition>${{n > 1}}</condition></ifPart></sentry><humanTask id='a'/><humanTask id='b'/>"
    )
}

#[test]
fn the_insurance_example_passes_and_covers_its_case() {
    Sandbox::new().run(&["test", &example("insurance"), "--min-coverage", "100"]).exits(0).says("6 passed");
}

#[test]
fn flowables_tasks_calls_and_events_run() {
    Sandbox::new().run(&["test", &suites("flowable")]).exits(0).says("18 passed");
}

#[test]
fn camundas_dialect_runs() {
    Sandbox::new().run(&["test", &suites("camunda7")]).exits(0).says("9 passed");
}

#[test]
fn a_step_that_comes_too_early_is_told_what_the_sentry_waits_for() {
    test(&sequence("complete"), "{start: c, with: {n: 0}}, complete: b")
        .exits(1)
        .says("its entry sentry s waits for `complete` of a (which is active) and for ${n > 1} (n = 0) to hold");
}

#[test]
fn a_case_that_has_not_ended_tells_what_holds_it_open() {
    test(&sequence("complete"), "{start: c, with: {n: 0}}, complete: a, expect: {ended: true}")
        .exits(1)
        .says("plan is active: it still holds b (available)")
        .says("ready for `complete: plan`");
}

#[test]
fn an_item_goes_by_its_own_id_and_by_its_definitions() {
    test(&sequence("complete"), "{start: c, with: {n: 2}}, complete: i, complete: b, expect: {ended: true}").exits(0);
}

#[test]
fn a_case_cannot_begin_in_the_middle() {
    test(&sequence("complete"), "{start: c, from: [b]}").says("a case cannot begin at chosen plan items");
}

#[test]
fn a_case_that_never_rests_is_warned_of_and_stopped_with_the_items_name() {
    let plan = "<planItem id='spin' definitionRef='spinning'><itemControl><repetitionRule/></itemControl></planItem>\
                <task id='spinning' isBlocking='false'/>";
    for namespace in [FLOWABLE, CAMUNDA] {
        let sandbox = with_steps(case(namespace, plan), "start: c");
        sandbox.run(&["check"]).says("it never waits and always repeats");
        Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_STEPS", "2000"))
            .says("the plan item that moved last is `spin")
            .says("RUNTHROUGH_MAX_STEPS");
    }
}

#[test]
fn check_finds_a_sentry_that_waits_for_what_never_happens() {
    case(FLOWABLE, &sequence("occur")).run(&["check"]).says("its sentry waits for `occur` of `a`");
    let circle = sequence("complete").replace("sourceRef='i'", "sourceRef='j'");
    case(FLOWABLE, &circle).run(&["check"]).says("it can never start");
}

#[test]
fn a_reference_to_nothing_is_refused() {
    case(FLOWABLE, "<planItem id='i' definitionRef='a'/>").run(&["check"]).exits(1).says("there is no definition `a`");
}

#[test]
fn stages_that_nest_too_deep_are_refused() {
    let open: String =
        (0..150).map(|it| format!("<planItem id='i{it}' definitionRef='s{it}'/><stage id='s{it}'>")).collect();
    case(FLOWABLE, &(open + &"</stage>".repeat(150))).run(&["check"]).exits(1).says("RUNTHROUGH_MAX_STAGE_DEPTH");
}

#[test]
fn a_listener_that_runs_after_an_untouched_end_finds_no_variables() {
    let plan = "<planItem id='i' definitionRef='a'/><planItem id='j' definitionRef='stop'/>\
                <sentry id='s'><planItemOnPart sourceRef='j'><standardEvent>occur</standardEvent></planItemOnPart></sentry>\
                <humanTask id='a'><extensionElements>\
                <x:planItemLifecycleListener targetState='terminated' expression='${n}'/></extensionElements></humanTask>\
                <userEventListener id='stop'/><exitCriterion sentryRef='s'/>";
    let steps = "{start: c, with: {n: 1}}, {occur: stop, rejected: Unknown property}, {occur: stop, with: {m: 1}}";
    test(plan, steps).exits(0);
}

#[test]
fn init_drives_a_case_to_its_end() {
    let sandbox = case(FLOWABLE, &sequence("complete"));
    sandbox.run(&["init"]).exits(0);
    assert!(sandbox.read("c.test.yaml").contains("ended: true"));
    sandbox.run(&["test"]).exits(0);
}

#[test]
fn a_worker_gets_its_in_parameters_and_the_case_does_not() {
    let plan = "<planItem id='i' definitionRef='a'/><task id='a' x:type='external-worker' x:topic='t'><extensionElements>\
        <x:externalWorkerInParameter sourceExpression='${n + 1}' target='next'/></extensionElements></task>";
    test(plan, "{start: c, with: {n: 1}}, {expect: {job: {id: a, vars: {next: 2}}, vars: {next: null}}}").exits(0);
}

#[test]
fn flowable_fails_on_a_null_business_key_for_a_callee() {
    let plan = "<planItem id='i' definitionRef='a'/><caseTask id='a' caseRef='c' x:businessKey='${n}'/>";
    test(plan, "{start: c, with: {n: null}, rejected: is null}").exits(0);
}
