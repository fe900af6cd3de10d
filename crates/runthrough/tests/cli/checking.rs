//! `check` and `schema`.

use crate::shop::{HEAD, order, process, shop};
use crate::support::{Sandbox, example};
use runthrough_source::{SourceFile, yaml};
use serde_json::Value;

#[test]
fn check_lists_what_needs_a_mock_but_no_callee_that_is_there() {
    let sandbox = shop();
    sandbox.run(&["check"]).exits(0).says("shop.Pricing").says("tally.of").never_says("ship ");
    sandbox.run(&["check", "order.bpmn"]).exits(0).says("shipping");
}

#[test]
fn a_bad_file_or_a_repeated_key_does_not_stop_a_folder() {
    let typo = process("p", r#"<startEvent id="s"/><endEvent id="e"/>"#, "s>e?${a+}");
    let suite = format!("{HEAD}scenarios: [{{name: a, steps: [{{start: ordre}}]}}]");
    let sandbox = shop()
        .file("z/copy.bpmn", order())
        .file("z/empty.bpmn", "")
        .file("z/typo.bpmn", typo)
        .file("a.test.yaml", suite);
    let report = sandbox.run(&["check", "--format", "json"]).exits(1).json();
    let counts = |file: &Value| {
        let count = |list: &str| file[list].as_array().unwrap().len();
        format!("{} {} {}", file["file"].as_str().unwrap(), count("errors"), count("warnings"))
    };
    let counts: Vec<_> = report["files"].as_array().unwrap().iter().map(counts).collect();
    let expected = [
        "order.bpmn 0 0",
        "poll.bpmn 0 0",
        "shipping.bpmn 0 0",
        "z/copy.bpmn 0 1",
        "z/empty.bpmn 1 0",
        "z/typo.bpmn 1 0",
        "a.test.yaml 1 0",
    ];
    assert_eq!(counts, expected);
}

#[test]
fn nothing_to_check_is_not_a_pass() {
    Sandbox::new().run(&["check"]).exits(2).says("no model or suite found");
    shop().run(&["check", "order.bpmn", "missing.bpmn"]).exits(2).says("missing.bpmn");
}

#[test]
fn the_schema_accepts_the_example_and_refuses_slips() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("suite.json", Sandbox::new().run(&["schema"]).exits(0).json()).unwrap();
    let schema = compiler.compile("suite.json", &mut schemas).unwrap();
    let json = |text: String| Value::from(&yaml::parse(&SourceFile::new("", text)).unwrap().value());
    let is_valid = |text| schemas.validate(&json(text), schema).is_ok();
    let suite = std::fs::read_to_string(example("expenses/claim.test.yaml")).unwrap();
    assert!(is_valid(suite.clone()));
    for (right, wrong) in
        [("complete:", "compete:"), ("visited:", "visted:"), ("throw:", "throws:"), ("times: 3", "times: {$big: 3}")]
    {
        assert!(!is_valid(suite.replace(right, wrong)), "{wrong}");
    }
}

#[test]
fn a_suite_for_workers_alone_needs_no_model() {
    let suite = "scenarios: [{name: a, steps: [{start: 'topic:send-mail'}]}]";
    crate::support::Sandbox::new().file("a.test.yaml", suite).run(&["check"]).exits(0);
}
