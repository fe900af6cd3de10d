//! LetsFlow projects: their layout, the steps of their features, and suites on their models.

use crate::support::{Outcome, Sandbox, example};

pub const MODEL: &str = "
tags: [open]
actors: {actor: {properties: {level: !default 5}}, boss: {role: admin}}
actions:
  put: {actor: ['*', 'service:bot'], update: [{set: vars.x}, {set: result}]}
  say: {response: string}
states:
  initial:
    description: !tpl 'x is {{vars.x}}'
    instructions: {actor: !tpl 'Do {{vars.x}}'}
    notify: [plain, {service: mail, message: {v: !ref vars.x}}]
    transitions:
      - {on: put, goto: ~}
      - {on: say, goto: ~}
      - {on: end, by: boss, goto: (done)}
      - {after: 1h, goto: late}
  late: {after: 0, goto: (gone)}
";

pub const BACKGROUND: &str = r#"Feature: f
  Background:
    Given the process is created from the "m" scenario
    And "A" is the actor
"#;

pub fn project(scenarios: &str) -> Sandbox {
    Sandbox::new().file("scenarios/m.yaml", MODEL).file("features/f.feature", format!("{BACKGROUND}{scenarios}"))
}

/// Each case is a verdict and a scenario's steps, with `;` between them and `~` for a new line within one.
#[track_caller]
pub fn assert_verdicts(sandbox: Sandbox, background: &str, cases: &[(bool, &str)]) {
    let scenario = |steps: &str| format!("Scenario:\n* {}\n", steps.replace("; ", "\n* ").replace('~', "\n"));
    sandbox
        .write("features/f.feature", cases.iter().fold(background.to_owned(), |text, case| text + &scenario(case.1)));
    let report = sandbox.run(&["test", "--format", "json"]).json();
    for (index, (passes, steps)) in cases.iter().enumerate() {
        let result = &report["scenarios"][index];
        assert_eq!(
            result["status"],
            if *passes { "passed" } else { "failed" },
            "{steps}\n{result}\n{}",
            report["errors"]
        );
    }
}

#[test]
fn the_example_passes_from_any_folder_and_covers_its_model() {
    let report = Sandbox::new().run(&["test", &example("letsflow"), "--format", "json"]).exits(0).json();
    assert_eq!(report["summary"]["passed"], 9);
    assert_eq!([&report["coverage"]["flows"]["covered"], &report["coverage"]["flows"]["total"]], [6, 6]);
    Sandbox::new().run(&["check", &example("letsflow")]).exits(0).says("0 errors, 0 warnings");
}

#[test]
fn each_claim_holds_when_it_is_true_and_fails_when_it_is_not() {
    let cases = [
        (true, r#"the process is in 'initial'; the process has not ended; the process has not ended in "done""#),
        (false, r#"the process is in "late""#),
        (false, "the process ended"),
        (
            true,
            r#""B" is the "boss" actor; "A" does "put" with 5; "B" does "end"; the process ended in "done" with:~"""~5~""""#,
        ),
        (false, r#""B" is the "boss" actor; "B" does "end"; the process ended in "gone""#),
        (false, r#""B" is the "boss" actor; "B" does "end"; the process ended with 1"#),
        (false, r#""B" is the "boss" actor; "B" does "end"; the process has not ended"#),
        (false, r#""B" is the "boss" actor; "B" does "end"; the process has not ended in "done""#),
        (
            true,
            r#""B" is the "boss" actor; "B" does "end"; the process has tag "(done)"; the process doesn't have the tag "done""#,
        ),
        (false, r#"the process has tag "closed""#),
        (false, r#"the process doesn't have tag "open""#),
        (true, r#"the process has actor "boss"; actor "actor" has "level" is 5"#),
        (false, r#"the process has actor "A""#),
        (false, r#"actor "actor" has "level" is "5""#),
        (
            true,
            r#""A" does "put" with "a"; actor "actor" has instructions "Do a "; the state description is "x is {{result}}""#,
        ),
        (false, r#"actor "boss" has instructions """#),
        (false, r#"the state title is "other""#),
        (true, r#"service "plain" is notified; service "none" is not notified"#),
        (false, r#"service "none" is notified"#),
        (false, r#"service "mail" is not notified"#),
        (true, r#"the "bot" service does "put" with 1; service "mail" is notified with:~"""~v: !ref vars.x~""""#),
        (false, r#""A" does "put" with 1; service "mail" is notified with:~| v | 1 |"#),
        (true, r#""A" does "say"; the last event is skipped with "Response is invalid: data must be string""#),
        (false, r#""A" does "say"; the last event is skipped with "Response is invalid""#),
        (false, r#""A" does "say"; the last event is not skipped"#),
        (false, r#""A" does "say"; "A" does "put"; nothing is skipped"#),
        (false, "the last event is skipped"),
        (false, "the last event is a timeout"),
        (true, "nothing is skipped; 1 hour passes; the predicted states are:~| (gone) |"),
        (false, "nothing is skipped; 1 hour passes; the predicted states are:~| (done) |"),
    ];
    assert_verdicts(project(""), BACKGROUND, &cases);
}

#[test]
fn values_have_the_types_that_letsflows_steps_give_them() {
    let cases = [
        (true, r#""A" does "put" with null; the result is "null""#),
        (true, r#""A" does "put" with "say "hi""; variable "x" is "say "hi"""#),
        (true, r#""A" does "put" with -12.5; the result is:~"""~-12.5~""""#),
        (true, r#""A" does "put" with:~| a | 1 |; variable "x.a" is "1""#),
        (false, r#""A" does "put" with:~| a | 1 |; variable "x.a" is 1"#),
        (true, r#""A" does "put" with:~| a |~| b |; the result is:~"""~[a, b]~""""#),
        (false, r#""A" does "put" with:~| a | b | c |"#),
        (true, r#""A" does "put" with:~"""~no: yaml: here~"""; the result is "no: yaml: here""#),
        (false, r#"variable "absent" is:~"""~null~""""#),
    ];
    assert_verdicts(project(""), BACKGROUND, &cases);
}

#[test]
fn processes_begin_late_and_time_does_not_add_up() {
    let cases = [
        (true, r#"1 hour passes; the process is in "initial""#),
        (true, r#"1 hour passes for the "main" process; the last event is a timeout; the process is in "late""#),
        (true, r#"nothing is skipped; 30 minutes pass; 30 minutes pass; the process is in "initial""#),
        (
            true,
            r#"the "p" process is created from the "m" scenario; 2 days pass for the "p" process; the process is in "initial""#,
        ),
        (false, r#"nothing is skipped; "B" is the "boss" actor"#),
        (false, r#""A" is the "boss" actor"#),
        (false, r#""Z" does "put""#),
        (false, r#"the "q" process has not ended"#),
        (true, r#""B" is the "boss" actor with:~| roles | guest |; "B" does "end"; the last event is skipped"#),
    ];
    assert_verdicts(project(""), BACKGROUND, &cases);
}

#[test]
fn a_failure_says_which_action_was_skipped_and_why() {
    let sandbox = project("Scenario:\nWhen \"A\" does \"say\"\nAnd \"A\" does \"put\"\nThen the process is in \"lat\"");
    let outcome = sandbox.run(&["test"]);
    outcome.exits(1).says("line 6: `say` was skipped: Response is invalid: data must be string");
    outcome.says("f.feature:8").says("no state `lat`; did you mean `late`?");
}

#[test]
fn a_missing_or_invalid_model_fails_only_the_scenarios_that_name_it() {
    let sandbox = || project("").file("scenarios/bad.yaml", "states: {initial: {on: a, goto: b}}");
    let cases = [
        (false, r#"the "p" process is created from the "bad" scenario"#),
        (false, r#"the "p" process is created from the "none" scenario"#),
        (true, "nothing is skipped"),
    ];
    assert_verdicts(sandbox(), BACKGROUND, &cases);
    sandbox().run(&["check"]).exits(1).says("bad.yaml:1").says("`b` must reference a state");
}

#[test]
fn json_goes_before_yaml_and_the_variable_names_another_folder() {
    let model = |state: &str| format!(r#"{{"states": {{"initial": {{"on": null, "goto": "({state})"}}}}}}"#);
    let sandbox = project("Scenario:\nThen the process ended in \"json\"").file("scenarios/m.json", model("json"));
    sandbox.run(&["test"]).exits(0);
    sandbox.write("scenarios/m.json", model("json").replace("}}}", "},}}"));
    sandbox.run(&["test"]).exits(1).says("not valid JSON: trailing comma");
    sandbox.write("other/m.yml", model("other"));
    Outcome::of(sandbox.command(&["test"]).env("LETSFLOW_SCENARIO_PATH", "./other"))
        .exits(1)
        .says("it is in `(other)`");
}

#[test]
fn a_model_of_the_tutorials_generation_runs_with_a_warning() {
    let model = "actors: {p_*: ~}\nactions: {go: {update: {set: result, data: !ref current.actor.title}}}\nstates: {initial: {on: go, goto: (done)}}";
    let sandbox = project("Scenario:\n* \"P\" is the \"p_1\" actor\n* \"P\" does \"go\"\n* the result is \"p 1\"");
    sandbox.file("scenarios/m.yaml", model).run(&["test"]).exits(0).says("`data` is read as `value`");
}

#[test]
fn a_suite_finds_the_model_and_holds_each_action_to_account() {
    let run = |steps: &str| {
        let suite = format!(
            "scenarios: [{{name: s, steps: [{{start: m, with: {{x: 1, actors.actor: {{level: 9}}}}}}, {steps}]}}]"
        );
        Sandbox::new()
            .file("flows/m.yaml", MODEL)
            .file("other.yaml", "states: 3")
            .file("m.test.yaml", suite)
            .run(&["test"])
    };
    run(
        "{expect: {vars: {x: 1}, that: 'actors.actor.level == `9`'}}, {do: put, with: [a]}, {expect: {vars: {x: [a]}}}",
    )
    .exits(0);
    run("{wait: 30m}, {wait: 30m}, {expect: {ended: gone, visited: [late]}}").exits(0);
    run("{timer: initial}, {expect: {ended: (gone)}}").exits(0);
    run("{do: say, with: 1}").exits(1).says("was refused: Response is invalid: data must be string");
    run("{do: end, as: boss, rejected: true}").exits(1).says("went through");
    run("{do: ende, rejected: true}").exits(2).says("did you mean `end`?");
    run("{do: end, as: bos, rejected: true}").exits(2).says("no model has an actor `bos`");
    for actor in ["admin", "boss1", "'service:bott'"] {
        run(&format!("{{do: end, as: {actor}, rejected: true}}")).exits(2).says("no model has an actor");
    }
    run("{do: end, as: 'service:other', rejected: true}").exits(0);
    run("{user: bos}, {do: end, rejected: true}").exits(1).says("no model has an actor `bos`");
    run("{expect: {predicted: [late]}}").exits(1).says("other states are predicted");
}

#[test]
fn a_tag_that_letsflow_drops_gets_a_warning() {
    let sandbox = Sandbox::new().file("scenarios/m.yaml", MODEL.replace("!ref", "!rfe"));
    sandbox.run(&["check"]).exits(0).says("drops the tag `!rfe`").never_says("`!tpl`");
}
