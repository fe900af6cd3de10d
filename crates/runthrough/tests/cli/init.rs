//! `init`: a newcomer's first suites.

use crate::shop::{order, process, shipping, shop};
use crate::support::{Sandbox, example};

/// The suite that `init` writes for one process, once it is seen to pass.
fn first_suite(elements: &str, flows: &str) -> String {
    let sandbox = Sandbox::new().file("p.bpmn", process("p", elements, flows));
    sandbox.run(&["init"]).exits(0);
    sandbox.run(&["test"]).exits(0).says(" passed");
    sandbox.read("p.test.yaml")
}

#[test]
fn a_maven_project_gets_passing_suites_among_its_tests() {
    let sandbox = Sandbox::new().file("pom.xml", "").file("target/classes/order.bpmn", order());
    let sandbox =
        sandbox.file("src/main/resources/order.bpmn", order()).file("src/main/resources/sub/s.bpmn", shipping());
    sandbox.run(&["init"]).exits(0).says("2 new suites").never_says("target");
    sandbox.run(&["test", "--min-coverage", "100"]).exits(0);
    let suite = sandbox.read("src/test/runthrough/order.test.yaml");
    assert!(suite.starts_with("# yaml-language-server: $schema=../../../runthrough.schema.json\n"), "{suite}");
    for part in
        ["../../main/resources/sub/s.bpmn", "shop.Pricing: skip", "with: { approved: true }", "ended: order/done"]
    {
        assert!(suite.contains(part), "no {part} in\n{suite}");
    }
    assert_eq!(sandbox.read("runthrough.schema.json"), sandbox.run(&["schema"]).stdout);
}

#[test]
fn nothing_is_overwritten_and_a_tested_model_gets_no_second_suite() {
    let mine = "models: [../shipping.bpmn]\nscenarios: [{name: mine, steps: [{start: shipping}]}]";
    let sandbox =
        shop().file("runthrough.toml", "# mine").file("order.test.yaml", "mine").file("t/mine.test.yaml", mine);
    sandbox.run(&["init"]).exits(0).says("kept  order.test.yaml").says("kept  t/mine.test.yaml").says("1 new suite");
    assert_eq!([sandbox.read("runthrough.toml"), sandbox.read("order.test.yaml")], ["# mine", "mine"]);
    sandbox.run(&["init"]).exits(0).says("0 new suites");
}

#[test]
fn a_bad_file_and_a_repeated_key_do_not_stop_it() {
    let sandbox =
        Sandbox::new().file("v1.bpmn", shipping()).file("v2.bpmn", shipping()).file("cut.bpmn", "<definitions");
    sandbox.run(&["init"]).exits(0).says("shipping-2.test.yaml").says("cut.bpmn:1");
    sandbox.run(&["test"]).exits(0).says("2 passed");
    Sandbox::new().run(&["init"]).exits(2).says("no executable process");
}

#[test]
fn data_is_found_for_nested_fields_beans_lists_and_timers() {
    let elements = r#"<startEvent id="s"/><exclusiveGateway id="g"/><exclusiveGateway id="h"/>
        <userTask id="u" c:assignee="${line.owner}"><multiInstanceLoopCharacteristics c:collection="${lines}" c:elementVariable="line"/></userTask>
        <intermediateCatchEvent id="t"><timerEventDefinition><timeDuration>${pause}</timeDuration></timerEventDefinition></intermediateCatchEvent>
        <endEvent id="e"/>"#;
    let suite = first_suite(
        elements,
        "s>g g>h?${order.total&gt;500&amp;&amp;order.kind=='rush'} h>u?${risk.of(order)&gt;3} u>t>e g>e?${false} h>e?${false}",
    );
    for part in
        ["total: 501, kind: rush", "risk.of: 4", "lines: [{ owner: example }]", "pause: PT1H", "timer: t", "ended: e"]
    {
        assert!(suite.contains(part), "no {part} in\n{suite}");
    }
}

#[test]
fn a_mock_gives_what_the_activitys_mapping_passes_on() {
    let elements = r#"<startEvent id="s"/><endEvent id="e"/><serviceTask id="t" c:class="a.Lookup"><extensionElements>
        <c:inputOutput><c:outputParameter name="customer">${response}</c:outputParameter></c:inputOutput></extensionElements></serviceTask>
        <exclusiveGateway id="g"/>"#;
    let suite = first_suite(elements, "s>t>g g>e?${customer.prop('age').numberValue()==21} g>t?${false}");
    assert!(suite.contains("response: { $json: { age: 21 } }"), "{suite}");
}

#[test]
fn a_loop_is_both_left_and_repeated() {
    let elements = r#"<startEvent id="s"/><userTask id="u"/><exclusiveGateway id="g"/><endEvent id="e"/>"#;
    let suite = first_suite(elements, "s>u>g g>u?${again} g>e?${!again}");
    assert!(suite.contains("again: false") && suite.contains("again: true"), "{suite}");
}

#[test]
fn a_process_that_cannot_end_gets_a_scenario_that_says_so() {
    let elements = r#"<startEvent id="s"/><userTask id="u"/><exclusiveGateway id="g"/><endEvent id="e"/>"#;
    let suite = first_suite(elements, "s>u>g g>e?${1==2} g>u?${2==3}");
    assert!(suite.contains("waiting_at: [u]") && suite.contains("# No way on was found"), "{suite}");
    let sandbox = Sandbox::new().file("p.bpmn", process("p", elements, "s>g g>e?${1==2} g>u?${2==3} u>e"));
    sandbox.run(&["init"]).says("no way from the start was found");
    sandbox.run(&["test"]).exits(0).says("1 passed");
    let sandbox = Sandbox::new()
        .file("p.bpmn", process("p", &elements.replace(r#"<userTask id="u"/>"#, ""), "s>g g>e?${1==2} g>g?${2==3}"));
    sandbox.run(&["init"]).says("skipped until you mend it");
    sandbox.run(&["test"]).says("1 skipped").never_says("passed");
}

#[test]
fn a_decision_gets_inputs_for_each_rule() {
    let sandbox = Sandbox::new().file("a.dmn", std::fs::read(example("expenses/approver.dmn")).unwrap());
    sandbox.run(&["init"]).exits(0);
    sandbox.run(&["test"]).exits(0).says("4/4 rules");
}
