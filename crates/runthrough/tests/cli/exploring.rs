//! `explore`: planted defects, sound models, and the suites that it writes.

use crate::bpmn::sketch::*;
use crate::support::{Sandbox, example};
use serde_json::Value as Json;

fn gateway(kind: &str, id: &str) -> String {
    format!("<{kind}Gateway id='{id}'/>")
}

fn explored(sketch: &Sketch, more: &[&str]) -> Json {
    let arguments = [&["explore", "p.bpmn", "--format", "json", "--time-limit", "60"], more].concat();
    sketch.sandbox(CAMUNDA).run(&arguments).json()
}

fn found(json: &Json, list: &str) -> Vec<String> {
    let all = json[list].as_array().unwrap().iter();
    all.map(|it| format!("{} {}", it["kind"].as_str().unwrap(), it["at"].as_str().unwrap())).collect()
}

/// Explores models, and gives the suite once it is seen to pass and to cover all flows and rules.
#[track_caller]
fn covering(sandbox: &Sandbox, models: &[&str]) -> String {
    sandbox.run(&[&["explore", "--out", "all.test.yaml", "--time-limit", "60"], models].concat()).exits(0);
    sandbox.run(&["test", "all.test.yaml", "--min-coverage", "100"]).exits(0);
    sandbox.read("all.test.yaml")
}

/// What an HTML report tells its script, unpacked.
pub fn report(sandbox: &Sandbox, name: &str) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let page = sandbox.read(name);
    let packed = page.rsplit_once(r#"id="messages">"#).unwrap().1.split_once('<').unwrap().0;
    std::io::read_to_string(flate2::read::DeflateDecoder::new(&BASE64_STANDARD.decode(packed).unwrap()[..])).unwrap()
}

fn deadlock() -> Sketch {
    let flows = "start > a > b > x > c ? ${big} > join > end; x > d ? ${!big} > join";
    process(flows, &(gateway("exclusive", "x") + &gateway("parallel", "join")))
}

#[test]
fn a_choice_that_ends_in_a_parallel_join_is_a_deadlock() {
    let json = explored(&deadlock(), &[]);
    assert_eq!(found(&json, "defects"), ["deadlock join"]);
    assert_eq!(
        (&json["complete"], &json["defects"][0]["steps"][2]["with"]),
        (&true.into(), &serde_json::json!({"big": true}))
    );
}

#[test]
fn the_scenario_of_a_defect_fails_until_the_model_is_mended() {
    let sandbox = deadlock().sandbox(CAMUNDA);
    sandbox.run(&["explore", "p.bpmn", "--failures", "bad.test.yaml", "--html", "r.html"]).exits(1);
    assert!(report(&sandbox, "r.html").contains("deadlock: a token waits at join"));
    sandbox.run(&["test"]).exits(1);
    sandbox.write("p.bpmn", sandbox.read("p.bpmn").replace("parallelGateway", "exclusiveGateway"));
    sandbox.run(&["test"]).exits(0);
}

#[test]
fn the_steps_of_a_defect_leave_out_other_branches() {
    let flows = "start > fork > a > b > end1; fork > c > x > end2 ? ${n gt 5}; x > end3 ? ${n lt 5}";
    let json = explored(&process(flows, &(gateway("parallel", "fork") + &gateway("exclusive", "x"))), &[]);
    assert_eq!(found(&json, "defects"), ["no-flow x"]);
    assert_eq!(json["defects"][0]["steps"], serde_json::json!([{"start": "p"}, {"complete": "c", "with": {"n": 5}}]));
}

#[test]
fn a_text_that_the_model_never_names_is_only_a_doubt() {
    let flows = "start > a > x > end1 ? ${answer == 'yes'}; x > end2 ? ${answer == 'no'}";
    let json = explored(&process(flows, &gateway("exclusive", "x")), &[]);
    assert_eq!((found(&json, "defects").len(), found(&json, "doubts")), (0, vec!["no-flow x".to_owned()]));
    let form = |values: &[&str]| {
        let values: String = values.iter().map(|it| format!("<x:value id='{it}'/>")).collect();
        let field = format!("<x:formData><x:formField id='answer' type='enum'>{values}</x:formField></x:formData>");
        let task = format!("<userTask id='a'>{}</userTask>", extend(&field));
        let json = explored(&process(flows, &(task + &gateway("exclusive", "x"))), &[]);
        [found(&json, "defects"), found(&json, "doubts")].map(|it| it.len())
    };
    assert_eq!([form(&["yes", "no"]), form(&["yes", "no", "later"])], [[0, 0], [1, 0]]);
}

#[test]
fn a_loop_without_a_way_out_never_ends() {
    let gateways = gateway("exclusive", "x") + &gateway("exclusive", "y");
    let closed = process("start > x > end ? ${ok}; x > a ? ${!ok} > b > a", &gateway("exclusive", "x"));
    assert_eq!(found(&explored(&closed, &[]), "defects"), ["never-ends a"]);
    let barred = "start > x > end1 ? ${ok}; x > a ? ${!ok} > y > end2 ? ${n gt 5 and n lt 3}; y > a ? ${true}";
    assert_eq!(found(&explored(&process(barred, &gateways), &[]), "defects"), ["never-ends a", "unreachable end2"]);
}

#[test]
fn what_no_flow_or_no_data_leads_to_is_unreachable() {
    let gateways = gateway("exclusive", "x") + &gateway("exclusive", "y");
    let flows = "start > x > y ? ${n gt 100} > never ? ${n lt 50} > end; x > end ? ${n le 100}; y > end ? ${n ge 50}; alone > end";
    assert_eq!(
        found(&explored(&process(flows, &gateways), &[]), "defects"),
        ["unreachable alone", "unreachable never"]
    );
}

#[test]
fn what_the_search_merely_fails_to_reach_is_no_defect() {
    let flows = "start > x > rare ? ${n * n == 1369} > end; x > end ? ${n * n != 1369}";
    let json = explored(&process(flows, &gateway("exclusive", "x")), &[]);
    assert_eq!((found(&json, "defects").len(), &json["missed"][0]["at"]), (0, &"x-rare".into()));
}

#[test]
fn an_error_that_nothing_catches_is_reported() {
    let inner = sub("s", "start2 > a > end2", &throw("end2", ERROR));
    assert_eq!(found(&explored(&process("start > s > end", &inner), &[]), "defects"), ["uncaught-error end2"]);
    let caught = process("start > s > end; b > end", &(inner + &boundary("b", "s", true, ERROR)));
    assert_eq!(found(&explored(&caught, &[]), "defects"), [""; 0]);
}

#[test]
fn an_error_may_leave_a_process_only_if_another_model_really_calls_it() {
    let sandbox = process("start > s > end", &sub("s", "start2 > a > end2", &throw("end2", ERROR))).sandbox(CAMUNDA);
    let caller = |call: &str| {
        let elements = flow("start > c > end", call);
        let process = format!("<process id='caller' isExecutable='true'>{elements}</process>");
        format!(
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' targetNamespace='t'>{process}</definitions>"
        )
    };
    sandbox.write("caller.bpmn", caller(r#"<userTask id='c'/><!-- calledElement="p" -->"#));
    sandbox.run(&["explore", "p.bpmn"]).exits(1).says("uncaught-error");
    sandbox.write("caller.bpmn", caller("<callActivity id='c' calledElement='p'/>"));
    sandbox.run(&["explore", "p.bpmn"]).exits(0);
}

#[test]
fn a_variable_that_nothing_can_have_set_is_reported() {
    let choice = "start2 > x > end2 ? ${ok}; x > end3 ? ${!ok}";
    let unmapped = process("start > call > end", "<callActivity id='call' calledElement='q'/>");
    let json = explored(&unmapped.calling("q", choice, &gateway("exclusive", "x")), &[]);
    assert_eq!(found(&json, "defects"), ["unset-variable x"]);
    let late = gateway("exclusive", "x") + "<serviceTask id='t' x:expression='${2 + 2}' x:resultVariable='total'/>";
    let json = explored(&process("start > x > t ? ${total gt 1} > end; x > end ? ${total le 1}", &late), &[]);
    assert_eq!(found(&json, "defects"), ["unset-variable x"]);
}

#[test]
fn a_loop_that_leaves_a_token_each_round_is_unbounded_but_a_reminder_is_not() {
    let flows = "start > a > fork > side > end1; fork > x > a ? ${again}; x > end2 ? ${!again}";
    let json = explored(&process(flows, &(gateway("parallel", "fork") + &gateway("exclusive", "x"))), &[]);
    assert_eq!((found(&json, "defects"), &json["complete"]), (vec!["unbounded-tokens side".to_owned()], &false.into()));
    let json = explored(&process("start > a > end; b > side > end", &boundary("b", "a", false, MESSAGE)), &[]);
    assert_eq!(found(&json, "defects").len() + found(&json, "doubts").len(), 0);
}

#[test]
fn a_defect_that_takes_another_order_of_jobs_is_found() {
    let set = |id: &str, value: u8, more: &str| {
        format!("<serviceTask id='{id}' x:expression='${{{value}}}' x:resultVariable='n' {more}/>")
    };
    let job = "x:asyncBefore='true'";
    let elements = [
        set("one", 1, job),
        set("two", 2, job),
        gateway("parallel", "fork"),
        gateway("parallel", "join"),
        gateway("exclusive", "x"),
    ];
    let race = |n: u8| {
        let flows =
            format!("start > fork > one > join > x > end ? ${{n == {n}}}; fork > two > join; x > end2 ? ${{n == 3}}");
        found(&explored(&process(&flows, &elements.concat()), &[]), "defects").contains(&"no-flow x".to_owned())
    };
    assert!(race(1) && race(2));
}

#[test]
fn properties_hold_or_get_a_counterexample() {
    let flows = "start > x > review ? ${amount gt 1000} > pay > end; x > pay ? ${amount le 1000}";
    let sketch = process(flows, &gateway("exclusive", "x"));
    let defects = |arguments: &[&str]| found(&explored(&sketch, arguments), "defects");
    assert_eq!(
        defects(&["--always", "at review: amount > 500", "--sometimes", "at pay", "--sometimes", "amount == 77"]),
        [""; 0]
    );
    assert_eq!(defects(&["--always", "at pay: after review"]), ["always pay"]);
    assert_eq!(defects(&["--always", "at pay: amount < 5000"]), ["always pay"]);
    assert_eq!(defects(&["--sometimes", "at review: amount < 10"]), ["sometimes review"]);
    assert_eq!(defects(&["--always", "amount >"]), ["always "]);
    sketch.sandbox(CAMUNDA).run(&["explore", "--sometimes", "at revew"]).exits(2).says("review");
}

#[test]
fn data_reaches_conditions_through_mappings_calls_beans_and_mocks() {
    let mappings = extend("<x:in source='order' target='o'/><x:out source='verdict' target='result'/>");
    let elements = format!(
        "<callActivity id='call' calledElement='q'>{mappings}</callActivity><serviceTask id='ship' x:class='Ship'/>{}{}",
        gateway("exclusive", "x"),
        boundary("lost", "ship", true, ERROR)
    );
    let sketch = process(
        "start > call > x > ship ? ${result and stock.count() gt 3} > end; x > end2 ? ${true}; lost > end3",
        &elements,
    );
    let callee = "start2 > y > judge ? ${o.total ge 100 and o.kind == 'rush'} > end4; y > end5 ? ${true}";
    let suite = covering(&sketch.calling("q", callee, &gateway("exclusive", "y")).sandbox(CAMUNDA), &["p.bpmn"]);
    for part in ["order: { total: 100, kind: rush }", "verdict: true", "stock.count: 4", "throw: BROKEN"] {
        assert!(suite.contains(part), "no {part} in\n{suite}");
    }
}

#[test]
fn timers_messages_and_conditional_events_are_covered_in_each_dialect() {
    let condition = "<conditionalEventDefinition><condition>${level gt 2}</condition></conditionalEventDefinition>";
    let events = boundary("late2", "a", true, &timer("Duration", "PT1H")) + &boundary("m", "a", true, MESSAGE);
    for dialect in [CAMUNDA, FLOWABLE] {
        covering(&process("start > a > end; late2 > end2; m > end3", &events).sandbox(dialect), &["p.bpmn"]);
    }
    covering(&process("start > a > end; c > end2", &boundary("c", "a", true, condition)).sandbox(CAMUNDA), &["p.bpmn"]);
}

#[test]
fn the_examples_of_other_notations_are_covered() {
    covering(&Sandbox::new(), &[&example("expenses/claim.bpmn"), &example("expenses/approver.dmn")]);
    covering(&Sandbox::new(), &[&example("letsflow/scenarios/expense-claim.yaml")]);
    covering(&Sandbox::new().file("hire.bpmn", std::fs::read(example("hire/hire.bpmn")).unwrap()), &["hire.bpmn"]);
}

#[test]
fn a_column_that_only_names_its_variable_is_covered() {
    let table = "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' id='all' name='all' namespace='test'
        xmlns:camunda='http://camunda.org/schema/1.0/dmn'><decision id='route'><decisionTable>
        <input camunda:inputVariable='event'><inputExpression typeRef='string'><text/></inputExpression></input>
        <output name='desk' typeRef='string'/>
        <rule><inputEntry><text>\"filed\"</text></inputEntry><outputEntry><text>\"intake\"</text></outputEntry></rule>
        </decisionTable></decision></definitions>";
    assert!(covering(&Sandbox::new().file("route.dmn", table), &["route.dmn"]).contains("event: filed"));
}

#[test]
fn only_what_a_suite_misses_is_written_and_no_edited_file_is_replaced() {
    let sketch = process("start > a > x > end1 ? ${ok}; x > end2 ? ${!ok}", &gateway("exclusive", "x"));
    let sandbox = sketch.suite(CAMUNDA, "start: p\ncomplete: a, with: {ok: true}");
    let arguments = ["explore", "p.bpmn", "--suite", ".", "--out", "more.test.yaml"];
    for _ in 0..2 {
        sandbox.run(&arguments).exits(0).says("with 1 scenario");
    }
    assert!(sandbox.read("more.test.yaml").contains("ok: false"));
    sandbox.write("more.test.yaml", sandbox.read("more.test.yaml") + "# mine\n");
    sandbox.run(&arguments).exits(2).says("not as `explore` wrote it");
    sandbox.run(&["explore", "p.bpmn", "--out", "p.bpmn"]).exits(2);
    assert!(sandbox.read("more.test.yaml").ends_with("# mine\n"));
}

#[test]
fn a_search_that_is_cut_short_says_what_bounded_it() {
    let counter =
        "<serviceTask id='t' x:expression='${n + 1}' x:resultVariable='n'/>".to_owned() + &gateway("exclusive", "x");
    let sandbox = process("start > a > t > x > a ? ${n != -7 and again}; x > end ? ${true}", &counter).sandbox(CAMUNDA);
    let mut command = sandbox.command(&["explore", "--time-limit", "60"]);
    let outcome = crate::support::Outcome::of(command.env("RUNTHROUGH_MAX_STATES", "50"));
    outcome.exits(0).says("not complete").says("RUNTHROUGH_MAX_STATES");
}

#[test]
fn a_simulated_instance_is_shrunk_to_the_boundary_at_which_it_fails() {
    let sketch = process("start > a > x > wrong ? ${amount ge 730}; x > end ? ${true}", &gateway("exclusive", "x"));
    let simulation = "models: [p.bpmn]\nduration: 1d\nagents:\n  one:\n    arrivals: {count: 1}\n    states:\n      begin:\n        steps:\n\
        \x20         - {start: p, with: {amount: 9999, note: a long remark}}\n          - set: {other: 1}\n          - complete: a\n\
        validations:\n  right:\n    always: {visited: {wrong: 0}}\n";
    let sandbox = sketch.sandbox(CAMUNDA).file("p.sim.yaml", simulation);
    sandbox.run(&["simulate", "p.sim.yaml"]).exits(1);
    sandbox
        .run(&["runs", "replay", "latest", "1", "--shrink", "--out", "one.test.yaml"])
        .exits(0)
        .says("it still fails");
    let suite = sandbox.read("one.test.yaml");
    assert!(suite.contains("amount: 730") && !suite.contains("note") && !suite.contains("other"), "{suite}");
    sandbox.run(&["test"]).exits(1);
}

#[test]
fn a_bean_gives_one_answer_to_all_conditions_of_a_gateway() {
    let sketch = process("start > x > end1 ? ${risk.isLow()}; x > end2 ? ${!risk.isLow()}", &gateway("exclusive", "x"));
    let json = explored(&sketch, &[]);
    assert_eq!((found(&json, "defects").len(), found(&json, "doubts").len(), &json["scenarios"]), (0, 0, &2.into()));
}

fn choosing(condition: &str) -> Json {
    let flows = format!("start > a > x > b ? ${{{condition}}} > end; x > end2");
    explored(&process(&flows, "<exclusiveGateway id='x' default='x-end2'/>"), &[])
}

#[test]
fn negative_bounds_and_the_text_other_are_covered() {
    for condition in ["n lt -5 and n gt -7", "kind == 'other'", "kind != 'other' and kind != 'Other-2'"] {
        assert_eq!(choosing(condition)["coverage"]["flows"]["covered"], 5, "{condition}");
    }
}

#[test]
fn a_flow_that_untried_values_could_take_is_no_defect_and_bounds_the_search() {
    for condition in [
        "n * n == 1369",
        "execution.processBusinessKey == 'Z'",
        "authenticatedUserId == 'boss'",
        "n gt 1e3",
        "n gt 9007199254740993",
        "empty s and s != null",
    ] {
        let json = choosing(condition);
        assert_eq!((found(&json, "defects").len(), &json["complete"]), (0, &false.into()), "{condition}");
        assert!(json["models"][0]["bounds"][0].as_str().unwrap().contains("x-b"), "{json:#}");
    }
    assert_eq!(found(&choosing("execution.getVariable('n') gt 5 and n lt 3"), "defects"), ["unreachable b"]);
}

#[test]
fn a_bean_may_change_a_variable_between_two_gateways() {
    let elements = "<exclusiveGateway id='x' default='x-end2'/><exclusiveGateway id='y' default='y-end3'/>\
        <serviceTask id='t' x:expression='${prices.reduce(execution)}'/>";
    let flows = "start > x > t ? ${n gt 100} > y > b ? ${n lt 50} > end; x > end2; y > end3";
    assert_eq!(found(&explored(&process(flows, elements), &[]), "defects"), [""; 0]);
}

#[test]
fn a_condition_with_more_combinations_than_are_tried_bounds_the_search() {
    let condition = "<conditionalEventDefinition><condition>${k or l or m or n or o or q or r}</condition></conditionalEventDefinition>";
    let sketch = process("start > a > end; c > end2", &boundary("c", "a", true, condition));
    sketch.sandbox(CAMUNDA).run(&["explore", "--time-limit", "1"]).says("the ways to set a condition's variables");
}

#[test]
fn the_failures_do_not_replace_the_suite() {
    let arguments = ["explore", "--out", "a.test.yaml", "--failures", "./a.test.yaml"];
    deadlock().sandbox(CAMUNDA).run(&arguments).exits(2).says("the same file");
}
