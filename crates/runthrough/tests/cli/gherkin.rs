//! The structure of features, the steps that Gherkin would lose, and the sentences for BPMN and DMN.

use crate::letsflow::{BACKGROUND, assert_verdicts, project};
use crate::support::{Sandbox, example};

const OUTLINE: &str = r#"
  @outer
  Rule: r
    Words that describe the rule.
    When the process is in "initial" all may act.
    Background:
      * "A" does "put" with 1

    @inner
    Scenario Outline: puts <v>
      Then the result is 1
      When "A" does "put" with:
        | k | <v> \| \d |
      # A comment.
      Then variable "x.k" is:
        ```yaml
        '<v> | \d'
        ```
      Examples:
        | v |
        | a |
      @second
      Examples: more
        | v |
        | b |
"#;

fn names(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let report = sandbox.run(&[&["test", "--format", "json"], arguments].concat()).exits(0).json();
    report["scenarios"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn rules_outlines_and_tags_are_expanded_as_cucumber_does() {
    let sandbox = project(OUTLINE);
    assert_eq!(names(&sandbox, &["--tag", "@outer"]), ["puts a", "puts b"]);
    assert_eq!(names(&sandbox, &["--tag", "second"]), ["puts b"]);
}

#[test]
fn line_ends_tabs_and_encodings_make_no_difference() {
    let text = format!("\u{feff}{BACKGROUND}{OUTLINE}").replace('\n', "\r\n").replace("  ", "\t");
    let pasted = text.replace("\r\n", "\r").replace("Then the result", "Then\u{a0}the\u{a0}result");
    for bytes in
        [text.clone().into_bytes(), pasted.into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        assert_eq!(names(&project("").file("features/f.feature", bytes), &[]), ["puts a", "puts b"]);
    }
}

#[test]
fn keywords_may_be_in_another_language() {
    for text in [
        "# language: de\nFunktionalität: f\nSzenario: s\nGegeben sei STEP\nDann the process ended",
        "#language:ja\n機能: f\nシナリオ: s\n前提STEP\nならばthe process ended",
    ] {
        let text = text.replace("STEP", r#"the process is created from the "m" scenario"#);
        project("").file("features/f.feature", text).run(&["test"]).exits(1).says("the process has not ended");
    }
}

#[test]
fn an_unknown_step_fails_its_scenario_and_names_the_nearest_sentence() {
    let sandbox = project("Scenario: a\nWhen \"A\" dose \"put\" with 1\nScenario: b\nThen nothing is skipped");
    let outcome = sandbox.run(&["test"]);
    outcome.exits(1).says("f.feature:6").says(r#""person" does "action" with"#).says("1 failed, 1 passed");
    sandbox.run(&["check"]).exits(1).says("is unknown");
}

#[test]
fn no_slip_lets_a_test_pass_with_steps_missing() {
    let whole = format!("{BACKGROUND}  Scenario: s\n    When \"A\" does \"put\"\n    Then nothing is skipped\n");
    let alone = whole.replace("  Scenario: s\n", "").replace("Background:", "Scenario: s");
    let after = format!("{alone}  Scenario: t\n    Given the process is created from the \"m\" scenario\n");
    for (text, old, new, line) in [
        (&after, "Scenario: s", "Scenaro: s", 2),
        (&after, "Scenario: s", "scenario: s", 2),
        (&after, "Scenario: s", "Scenario s", 2),
        (&after, "Scenario: s", "Test case: s", 3),
        (&whole, "Background:", "Backgrond:", 2),
        (&whole, "Scenario: s", "Senario: s", 5),
        (&whole, "Scenario: s", "Scenario: r\nScenaro: s", 6),
        (&whole, "Scenario: s", "Scenario: r\ngiven all is well\nScenario: s", 6),
        (&whole, "Scenario: s", "Scenario: r\nWen 2 days pas\nScenario: s", 6),
        (&whole, "Scenario: s", "Scenario: r\nGegeben seien nothing is skipped\nScenario: s", 6),
        (&whole, "\"put\"\n", "\"put\" with:\n| a | 1\n", 7),
        (&whole, "\"put\"\n", "\"put\" with:\n```\n1\n``` Then the process ended\n", 9),
        (&whole, "When ", "Wen ", 6),
        (&whole, "When ", "when ", 6),
        (&whole, "When ", "When", 6),
        (&whole, "When ", "", 6),
        (&whole, "When \"A\" does", "Wen \"A\" dose", 6),
        (&whole, "Then ", "Than ", 7),
        (&whole, "\"put\"\n", "\"put\" with:\n\"\"\"\n", 7),
        (&whole, "\"put\"\n", "\"put\"\n| a |\n", 6),
        (&whole, "\"put\"\n", "\"put\" with:\n", 6),
    ] {
        let outcome = project("").file("features/f.feature", text.replace(old, new)).run(&["test"]);
        assert_ne!(outcome.says(&format!("f.feature:{line}:")).code, 0, "{new}");
    }
}

#[test]
fn prose_below_a_scenario_and_a_comment_after_a_row_are_no_slips() {
    let text = "Scenario: a\nRole: clerk\n* \"A\" does \"put\" with:\n| a | # one\nScenario: b\nTo be written.";
    project(text).run(&["test"]).exits(0).says("2 passed");
}

#[test]
fn a_placeholder_without_a_column_gets_a_warning() {
    let text = "Scenario Outline: a\n* service \"<servce>\" is not notified\nExamples:\n| service |\n| mail |";
    project(text).run(&["test"]).says("f.feature:6").says("no column `servce`");
}

#[test]
fn a_feature_that_multiplies_beyond_the_limit_is_refused() {
    let text = format!("Scenario:\n{}Examples:\n{}", "* nothing is skipped\n".repeat(100), "| a |\n".repeat(100));
    let sandbox = project(&text);
    let mut command = sandbox.command(&["test"]);
    crate::support::Outcome::of(command.env("RUNTHROUGH_MAX_FEATURE_STEPS", "1000")).exits(2).says("over 1000 steps");
}

#[test]
fn no_damage_to_a_feature_makes_reading_it_panic() {
    let text: Vec<char> = format!("{BACKGROUND}{OUTLINE}").chars().collect();
    let (sandbox, mut dice) = (project(""), runthrough_core::Dice::new(1));
    for index in 0..300 {
        let mut damaged = text.clone();
        for _ in 0..3 {
            damaged[dice.below(text.len())] =
                ['"', '\\', '|', '\n', 'é', '<', '@', ':', '\u{2003}', '{'][dice.below(10)];
        }
        sandbox.write(&format!("features/{index}.feature"), damaged.iter().collect::<String>());
    }
    let report = sandbox.run(&["check", "--format", "json"]).exits(1).json();
    assert_eq!(report["files"].as_array().unwrap().len(), 302);
}

#[test]
fn the_example_for_bpmn_and_dmn_passes() {
    Sandbox::new().run(&["test", &example("gherkin")]).exits(0).says("4 passed");
}

const ORDER: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
    xmlns:camunda="http://camunda.org/schema/1.0/bpmn" targetNamespace="t">
  <message id="m" name="paid"/><signal id="s" name="stop"/><error id="e" errorCode="OUT"/>
  <process id="order" isExecutable="true">
    <startEvent id="start"/><sequenceFlow id="f1" sourceRef="start" targetRef="price"/>
    <serviceTask id="price" camunda:expression="${prices.of()}" camunda:resultVariable="total"/>
    <sequenceFlow id="f2" sourceRef="price" targetRef="check"/>
    <userTask id="check" camunda:candidateGroups="sales"/><sequenceFlow id="f3" sourceRef="check" targetRef="pack"/>
    <boundaryEvent id="late" attachedToRef="check"><timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition></boundaryEvent>
    <boundaryEvent id="stopped" attachedToRef="check"><signalEventDefinition signalRef="s"/></boundaryEvent>
    <serviceTask id="pack" camunda:type="external" camunda:topic="pack"/><sequenceFlow id="f4" sourceRef="pack" targetRef="payment"/>
    <boundaryEvent id="out" attachedToRef="pack"><errorEventDefinition errorRef="e"/></boundaryEvent>
    <receiveTask id="payment" messageRef="m"/><sequenceFlow id="f5" sourceRef="payment" targetRef="done"/>
    <sequenceFlow id="f6" sourceRef="late" targetRef="dropped"/><sequenceFlow id="f7" sourceRef="stopped" targetRef="dropped"/>
    <sequenceFlow id="f8" sourceRef="out" targetRef="dropped"/><endEvent id="done"/><endEvent id="dropped"/>
  </process>
</definitions>"#;

#[test]
fn each_sentence_for_processes_does_what_its_step_in_a_suite_does() {
    let background =
        "Feature: f\nBackground:\n* the bean \"prices.of\" returns 7\n* \"u\" is in the groups \"a\", \"sales\"\n";
    let cases = [
        (
            true,
            r#"START; the process has not ended; the process waits at "check"; variable "total" is 7; "total > 6" is true"#,
        ),
        (false, r#"START; variable "total" is "7""#),
        (false, r#"START; "total > 7" is true"#),
        (false, "START; the process ended"),
        (false, r#"START; the process waits at "pack""#),
        (
            true,
            r#"START with:~| a | 1 |~| b | "1" |~| c | [x] |; the variables are:~"""~{a: {$gt: 0}, b: '1', c: [x]}~""""#,
        ),
        (
            true,
            r#"START; variable "a" is set to true; variable "a" is true; "u" claims "check"; "check" is assigned to "u""#,
        ),
        (false, r#"START; "check" is offered to the group "a""#),
        (
            true,
            r#"START; "x" completes "check"; that is rejected; "u" completes "check"; "start" and "check" were visited"#,
        ),
        (false, r#"START; "check" is completed; that is rejected"#),
        (false, r#"START; "check" was not visited"#),
        (true, r#"START; 24 hours pass; the process ended in "dropped""#),
        (true, r#"START; the timer "late" fires; the process ended"#),
        (true, r#"START; the signal "stop" is sent; the process ended"#),
        (true, r#"START; "check" is completed; "pack" throws "OUT"; the process ended in "dropped""#),
        (true, r#"START; "check" is completed; "pack" fails with "torn"; there is an incident with "torn""#),
        (false, "START; there is an incident"),
        (
            true,
            r#""pack" is mocked to fail with "x"; "pack" is mocked to do nothing; START; "check" is completed; the message "paid" is sent; "pack" was called 1 time"#,
        ),
        (true, r#""pack" is mocked to wait; START; "check" is completed; the process waits at "pack""#),
        (false, r#"START; "prices.of" was called 2 times"#),
        (
            true,
            r#"the clock starts at "2031-01-01"; START with:~| t | {$now: 0} |; the variables are:~| t | {$date: 2031-01-01} |"#,
        ),
        (false, r#"START; "pack" is mocked to wait"#),
        (false, "START; the result is 1"),
    ];
    let cases = cases.map(|(passes, steps)| (passes, steps.replace("START", r#"the "order" process is started"#)));
    let cases: Vec<_> = cases.iter().map(|(passes, steps)| (*passes, steps.as_str())).collect();
    assert_verdicts(Sandbox::new().file("order.bpmn", ORDER), background, &cases);
}
