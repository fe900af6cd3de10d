//! Expressions and scripts inside a process, as a user runs them.

use crate::bpmn::sketch::{CAMUNDA, process};
use crate::support::Sandbox;

fn project(format: &str, script: &str, scenario: &str) -> Sandbox {
    let model = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn">
  <process id="quote" isExecutable="true">
    <startEvent id="start"/>
    <scriptTask id="price" scriptFormat="{format}" camunda:resultVariable="total"><script><![CDATA[{script}]]></script></scriptTask>
    <userTask id="review"/>
    <sequenceFlow id="a" sourceRef="start" targetRef="price"/>
    <sequenceFlow id="b" sourceRef="price" targetRef="review"/>
  </process>
</definitions>"#
    );
    let suite = format!("models: [quote.bpmn]\nscenarios:\n  - {{name: Quote, {scenario}}}\n");
    Sandbox::new().file("quote.bpmn", model).file("quote.test.yaml", suite)
}

#[test]
fn each_language_computes_with_variables_and_mocked_calls() {
    let scenario = "beans: {rates.of: 3}, steps: [{start: quote, with: {order: {$json: {count: 4}}}}, {expect: {vars: {total: 12}}}]";
    let source = "order.prop('count').numberValue() * rates.of('DE')";
    for (format, script) in
        [("juel", format!("${{{source}}}")), ("groovy", source.into()), ("JavaScript", source.into())]
    {
        project(format, &script, scenario).run(&["test"]).exits(0).says("1 passed");
        project(format, &script, &scenario.replace("12", "13")).run(&["test"]).exits(1);
    }
}

#[test]
fn a_scenario_can_expect_an_exception_but_not_a_gap() {
    let scenario = "steps: [{start: quote, rejected: true}]";
    project("groovy", "1\n'a'.noSuchMethod()", scenario).run(&["test"]).exits(0);
    project("groovy", "1\n'a'.toURI()", scenario)
        .run(&["test"])
        .exits(1)
        .says("String.toURI() is not supported (line 2");
    project("groovy", "1\nnew Rates().of()", scenario).run(&["test"]).exits(1).says("beans: {\"Rates.of\": RESULT}");
}

#[test]
fn a_mock_takes_the_place_of_a_script_outside_the_subset() {
    let scenario = "mocks: {price: {output: {total: 1}}}, steps: [{start: quote}, {expect: {vars: {total: 1}}}]";
    project("groovy", "class Price {}", scenario).run(&["test"]).exits(0);
}

#[test]
fn javascript_s_dates_are_in_utc_wherever_the_machine_is() {
    let script = "[new Date().getHours(), new Date(2030, 0, 7, 9) - Date.now(), Date.parse('2030-01-07T09:00') - Date.now()].join()";
    let sandbox = project("javascript", script, "steps: [{start: quote}, {expect: {vars: {total: '9,0,0'}}}]");
    crate::support::Outcome::of(sandbox.command(&["test"]).env("TZ", "JST-9")).exits(0);
}

#[test]
fn a_limit_can_be_raised() {
    let sandbox = project("groovy", "100.times { }", "steps: [{start: quote}]");
    let with_steps =
        |steps| crate::support::Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_SCRIPT_STEPS", steps));
    with_steps("50").exits(1).says("has not ended after 50 steps");
    with_steps("500").exits(0);
}

#[test]
fn a_script_file_in_another_encoding_is_not_called_missing() {
    let sketch = process("start > t", "<scriptTask id='t' scriptFormat='groovy' x:resource='deployment://t.groovy'/>");
    let sandbox = sketch.suite(CAMUNDA, "start: p").file("t.groovy", b"1\n'gr\xfcn'");
    sandbox.run(&["test"]).says("t.groovy:2:4: the text is not valid UTF-8").never_says("not found");
}
