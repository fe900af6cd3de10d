//! Scenarios of messages: both `.scn` formats, YAML, their models and their bad input.

use crate::support::{Outcome, Sandbox, example};

pub const HIRE: &str = include_str!("../../../../examples/hire/hire.bpmn");

/// The shop must answer within five minutes, or the rider cancels. It accepts only short bookings.
const QUOTE: &str = r#"<package xmlns="http://www.w3.org/2005/10/cdl" name="Quote">
  <roleType name="Rider"/><roleType name="Shop"/><channelType name="ToShop"/>
  <choreography name="Main" root="true">
    <variableDefinitions><variable name="c" channelType="ToShop"/><variable name="booking"/></variableDefinitions>
    <sequence>
      <interaction operation="ask" channelVariable="c"><participate fromRoleTypeRef="Rider" toRoleTypeRef="Shop"/>
        <exchange><receive variable="booking"/></exchange><exchange action="respond"/><timeout time-to-complete="PT5M"/></interaction>
      <workunit guard="cdl:getVariable('booking','','//@days') &lt; 7">
        <interaction operation="offer" channelVariable="c"><participate fromRoleTypeRef="Shop" toRoleTypeRef="Rider"/><exchange/></interaction>
      </workunit>
    </sequence>
    <exceptionBlock><workunit>
      <interaction operation="cancel" channelVariable="c"><participate fromRoleTypeRef="Rider" toRoleTypeRef="Shop"/><exchange/></interaction>
    </workunit></exceptionBlock>
  </choreography></package>"#;

const XSI: &str = r#"xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#;

/// Each event stands on a line of its own, from line 2.
fn pi4soa(attributes: &str, events: &[&str]) -> String {
    format!(
        r#"<scn:Scenario xmlns:scn="http://www.pi4soa.org/scenario" {XSI} name="ride" {attributes}>
{}
<participants type="Rider"/><participants type="h:Shop"/><participants type="Shop" instance="North"/></scn:Scenario>"#,
        events.join("\n")
    )
}

fn object(kind: &str, attributes: &str, content: &str) -> String {
    format!(r#"<scenarioObjects xsi:type="scn:{kind}" {attributes}>{content}</scenarioObjects>"#)
}

fn message(participant: usize, operation: &str, attributes: &str) -> String {
    object(
        "MessageEvent",
        &format!(r#"participant="//@participants.{participant}" operationName="{operation}" {attributes}"#),
        "",
    )
}

fn savara(events: &[&str]) -> String {
    format!(
        r#"<scenario xmlns="http://www.savara.org/scenario" {XSI} name="ride"><role id="r" name="Rider"/><role id="s" name="Shop"/>
{}
</scenario>"#,
        events.join("\n")
    )
}

fn event(kind: &str, attributes: &str, content: &str) -> String {
    format!(r#"<event xsi:type="{kind}" {attributes}>{content}</event>"#)
}

fn with_quote(scenario: String) -> Sandbox {
    Sandbox::new().file("quote.cdl", QUOTE).file("ride.scn", scenario)
}

/// The numbers of the failed events.
pub fn failed(outcome: &Outcome) -> Vec<u64> {
    let events =
        outcome.json()["scenarios"][0]["events"].as_array().unwrap_or_else(|| panic!("{}", outcome.stdout)).clone();
    events.iter().filter(|event| event["status"] == "failed").filter_map(|event| event["number"].as_u64()).collect()
}

fn failed_in(sandbox: &Sandbox) -> Vec<u64> {
    failed(&sandbox.run(&["test", "ride.scn", "--format", "json"]))
}

const ASK: &str = r#"role="r" operationName="ask""#;
const RESPONSE: &str = r#"isRequest="false""#;

#[test]
fn the_example_passes_and_covers_its_choreography() {
    let outcome = Sandbox::new().run(&["test", &example("hire"), "--min-coverage", "100"]);
    outcome.exits(0).says("3 passed").says("6/6 interactions").never_says("warning");
    Sandbox::new().run(&["check", &example("hire")]).exits(0).never_says("warning:");
}

#[test]
fn every_event_gets_a_verdict_and_a_failure_marks_its_groups() {
    let group = object("EventGroup", r#"name="asking""#, &(message(0, "ask", "") + &message(0, "cancel", "")));
    let remarks = object("AssertState", r#"description="all is well""#, "") + &object("RecordState", "", "");
    let sandbox = with_quote(pi4soa(
        "",
        &[&message(1, "offer", ""), &group, &remarks, &message(1, "ask", r#"direction="receive""#)],
    ));
    assert_eq!(failed_in(&sandbox), [1, 3]);
    let outcome = sandbox.run(&["test", "-v"]);
    outcome
        .exits(1)
        .says("ride.scn:2:1: h:Shop cannot send offer here; to start a session, it could receive ask from Rider");
    outcome.says("4 completed, 2 failed: 1, 3").says("the session of Rider is left open");
    let log = outcome.stdout.lines().map(str::trim).filter_map(|line| line.split_once(" ride/"));
    let log: Vec<_> = log.map(|(word, rest)| format!("{} {}", word.trim(), rest.split(':').next().unwrap())).collect();
    let expected =
        ["processing 2", "processing 2/1", "completed 2/1", "processing 2/2", "failed 2/2", "failed 2", "processing 3"];
    assert_eq!(log[2..9], expected);
}

#[test]
fn an_event_that_is_meant_to_be_refused_fails_if_it_is_accepted_and_still_counts() {
    let flag = r#"causesException="true""#;
    let events = [
        &message(0, "cancel", flag),
        &message(0, "ask", flag),
        &message(0, "ask", r#"direction="receive" isRequest="false""#),
    ];
    assert_eq!(failed_in(&with_quote(pi4soa("", &events.map(String::as_str)))), [2]);
}

#[test]
fn state_is_off_for_pi4soa_and_on_for_savara_unless_the_file_or_the_settings_say_otherwise() {
    let long = r#"direction="receive" value="&lt;b days='9'/>""#;
    let events = [message(1, "ask", long), message(1, "ask", RESPONSE), message(1, "offer", "")];
    let events: Vec<_> = events.iter().map(String::as_str).collect();
    assert_eq!(failed_in(&with_quote(pi4soa("", &events))), [0; 0]);
    assert_eq!(failed_in(&with_quote(pi4soa(r#"evaluateState="true""#, &events))), [3]);
    assert_eq!(
        failed_in(&with_quote(pi4soa("", &events)).file("runthrough.toml", "choreography.evaluate_state = true")),
        [3]
    );

    let shop = |kind, operation, content| event(kind, &format!(r#"role="s" operationName="{operation}""#), content);
    let events = [
        shop("ReceiveEvent", "ask", r#"<parameter value="long%20one.xml"/>"#),
        shop("SendEvent", "ask", ""),
        shop("SendEvent", "offer", ""),
    ];
    let sandbox = with_quote(savara(&[&events.concat()])).file("long one.xml", "<b days='9'/>");
    assert_eq!(failed_in(&sandbox), [3]);
    assert_eq!(failed_in(&sandbox.file("runthrough.toml", "choreography.evaluate_state = false")), [0; 0]);
}

#[test]
fn elapsed_time_fires_timeouts_in_both_formats() {
    let late = object("TimeElapsedEvent", r#"elapsedTime="PT5M""#, "");
    let cancel = message(0, "cancel", "");
    assert_eq!(failed_in(&with_quote(pi4soa("", &[&message(0, "ask", ""), &cancel, &late, &cancel]))), [2]);
    let events = [
        event("SendEvent", ASK, ""),
        event("TimeElapsedEvent", r#"duration="10 minutes""#, ""),
        event("ReceiveEvent", ASK, ""),
    ];
    assert_eq!(failed_in(&with_quote(savara(&[&events.concat()]))), [3]);
}

#[test]
fn instances_and_session_ids_keep_conversations_apart() {
    let ask = |participant, session: &str| {
        message(participant, "ask", &format!(r#"direction="receive" sessionId="{session}""#))
    };
    let reply =
        |participant, session: &str| message(participant, "ask", &format!(r#"{RESPONSE} sessionId="{session}""#));
    assert_eq!(
        failed_in(&with_quote(pi4soa(
            "",
            &[&ask(1, "a"), &ask(1, "b"), &reply(2, "a"), &reply(1, "c"), &reply(1, "b")]
        ))),
        [3, 4]
    );
}

#[test]
fn an_import_runs_in_place_with_paths_of_its_own_and_may_be_one_group_of_the_other_format() {
    let asking = event("Group", r#"name="asking""#, &event("SendEvent", ASK, r#"<parameter value="b.xml"/>"#));
    let import = object("Import", r#"scenarioURL="parts\start.scn" regionName="asking""#, "");
    let sandbox = with_quote(pi4soa("", &[&import, &message(0, "ask", r#"direction="receive" isRequest="false""#)]))
        .file("parts/start.scn", savara(&[&event("SendEvent", r#"role="r" operationName="never""#, ""), &asking]))
        .file("parts/b.xml", "<b/>");
    sandbox.run(&["test", "ride.scn"]).exits(0);
    sandbox.write("ride.scn", pi4soa("", &[&import.replace("asking", "askin")]));
    sandbox.run(&["test", "ride.scn"]).exits(2).says("has no group `askin`").says("did you mean `asking`?");
}

#[test]
fn import_cycles_and_import_bombs_are_refused() {
    let import = |name: &str| event("Import", &format!(r#"url="{name}.scn""#), "");
    let sandbox = with_quote(savara(&[&import("other")]))
        .file("other.scn", savara(&[&event("SendEvent", ASK, ""), &import("./ride")]));
    sandbox.run(&["test", "ride.scn"]).exits(2).says("other.scn:3:1").says("cycle: ride.scn > other.scn > ride.scn");
    sandbox.write("ride.scn", savara(&[&import("0")]));
    (0..40).for_each(|n| sandbox.write(&format!("{n}.scn"), savara(&[&import(&(n + 1).to_string()).repeat(2)])));
    sandbox.write("40.scn", savara(&[&event("SendEvent", ASK, "")]));
    Outcome::of(sandbox.command(&["test", "ride.scn"]).env("RUNTHROUGH_MAX_SCENARIO_EVENTS", "5000"))
        .exits(2)
        .says("more than 5000 events");
}

#[test]
fn faulty_scenarios_are_errors_with_their_position() {
    let ask = event("SendEvent", ASK, "");
    for (scenario, place, expected) in [
        (savara(&[&ask]).replace("Rider", "Ryder"), "1:", "has no participant `Ryder`"),
        (savara(&[&ask.replace(r#""r""#, r#""x""#)]), "2:1", "there is no role with the id `x`"),
        (savara(&[&ask, &event("SendEvnt", ASK, "")]), "3:1", "did you mean `SendEvent`?"),
        (savara(&[&ask, "<evnt/>"]), "3:1", "no element `evnt`"),
        (savara(&[&ask, r#"<link source="a" target="b"/>"#]), "3:1", "the link's source `a`"),
        (
            savara(&[&event("SendEvent", ASK, r#"<parameter value="gone.xml"/>"#)]),
            "2:",
            "there is no message file `gone.xml`",
        ),
        (savara(&[&event("SendEvent", ASK, "<parameter/><parameter/>")]), "2:", "one parameter at most"),
        (savara(&[&ask, &event("TimeElapsedEvent", r#"duration="5""#, "")]), "3:1", "not a length of time"),
        (
            savara(&[&event("SendEvent", &format!(r#"{ASK} errorExpected="yes""#), "")]),
            "2:",
            "`errorExpected` is `yes`",
        ),
        (savara(&[&ask.replace("role=", r#"errorExpectd="true" role="#)]), "2:", "did you mean `errorExpected`?"),
        (savara(&[&event("SendEvent", ASK, r#"<parameter valeu="b.xml"/>"#)]), "2:", "did you mean `value`?"),
        (savara(&[&ask.replace("role=", r#"sessionId="1" role="#)]), "2:1", "`sessionId` has no effect"),
        (savara(&[&ask, &event("TimeElapsedEvent", r#"duration="PT1S""#, &ask)]), "3:", "only a group can hold"),
        (savara(&[&ask, &format!(r#"<role id="x" name="X">{ask}</role>"#)]), "3:", "only a group can hold"),
        (pi4soa("", &[&object("AssertState", "", &message(0, "ask", ""))]), "2:", "only a group can hold"),
        (pi4soa(r#"evaluatestate="true""#, &[&message(0, "ask", "")]), "1:", "did you mean `evaluateState`?"),
        (savara(&[&ask.replace("role=", r#"id="e" role="#).repeat(2)]), "2:", "another event has the id `e`"),
        (savara(&[&event("SendEvent", r#"role="r" operationName="aks" errorExpected="true""#, "")]), "2:1", "`aks`"),
        (savara(&[]), "1:1", "checks nothing"),
        (pi4soa("", &[&message(7, "ask", "")]), "2:", "refers to `//@participants.7`"),
        (pi4soa("", &[&object("Pause", "", "")]), "2:1", "`Pause` is not a kind of event"),
        (pi4soa("", &[&message(0, "ask", r#"direction="recieve""#)]), "2:1", "not a direction"),
        (pi4soa("", &[&message(0, "ask", r#"value="&lt;a>""#)]), "2:1", "content cannot be read"),
        (
            pi4soa(r#"choreographyDescriptionURL="gone.cdm""#, &[&message(0, "ask", "")]),
            "1:1",
            "there is no model `gone.cdm`",
        ),
    ] {
        with_quote(scenario).run(&["test", "ride.scn"]).exits(2).says(&format!("ride.scn:{place}")).says(expected);
    }
}

#[test]
fn the_model_is_the_one_asked_for_or_named_or_alone_beside_the_scenario() {
    let sandbox = with_quote(pi4soa("", &[&message(0, "book", "")])).file("hire.bpmn", HIRE);
    sandbox.run(&["test"]).exits(2).says("several beside it: hire.bpmn, quote.cdl");
    sandbox.run(&["test", "--model", "hire.bpmn"]).exits(0);
    sandbox.write("ride.scn", pi4soa(r#"choreographyDescriptionURL="quote.cdl""#, &[&message(0, "book", "")]));
    sandbox.run(&["test"]).exits(1);
    sandbox.run(&["test", "--model", "hire.bpmn"]).exits(0);
}

#[test]
fn encodings_that_eclipse_declares_are_read() {
    let encoded = |name: &str, umlaut: u8, text: String| {
        let text = format!(r#"<?xml version="1.0" encoding="{name}"?>{}"#, text.replace("Rider", "L~ufer"));
        text.bytes().map(|byte| if byte == b'~' { umlaut } else { byte }).collect::<Vec<_>>()
    };
    let sandbox = Sandbox::new().file("quote.cdl", encoded("MacRoman", 0x8a, QUOTE.into()));
    sandbox.write("ride.scn", encoded("Cp1252", 0xe4, savara(&[&event("SendEvent", ASK, "")])));
    sandbox.run(&["test"]).exits(0).says("the session of Läufer is left open");
}

fn yaml(steps: &str) -> Sandbox {
    let suite = format!(
        "scenarios:\n- name: ride\n  steps:\n{}",
        steps.lines().map(|step| format!("  - {}\n", step.trim())).collect::<String>()
    );
    Sandbox::new().file("quote.cdl", QUOTE).file("hire.bpmn", HIRE).file("ride.test.yaml", suite)
}

#[test]
fn a_yaml_suite_finds_its_choreography_and_goes_on_after_a_refusal() {
    let steps = "{receive: ask, to: Shop#North, with: {days: 9}}
        {send: ask, from: Shop}
        {send: ask, from: Shop#North, to: Shop}
        {send: ask, from: Shop#North, to: Rider, response: true}
        {send: offer, from: Shop#North, rejected: true}
        expect: {vars: {booking: {days: 9}}, that: '$booking/days > 8'}";
    assert_eq!(failed(yaml(steps).run(&["test", "--format", "json"]).exits(1)), [2, 3]);
}

#[test]
fn a_start_step_can_turn_state_off() {
    let steps = "{receive: ask, to: Shop, with: '<b days=\"9\"/>'}\n{send: ask, from: Shop}\n{send: offer, from: Shop}";
    yaml(steps).run(&["test"]).exits(1);
    yaml(&format!("{{start: Quote, with: {{evaluate_state: false}}}}\n{steps}")).run(&["test"]).exits(0);
}

#[test]
fn slips_in_yaml_are_errors_before_anything_runs() {
    for (step, expected) in [
        ("{send: aks, from: Rider}\n{send: offer, from: Shop, rejected: true}", "has no operation `aks`"),
        ("{send: ask, from: Rider, to: Shopp}", "did you mean `Shop`?"),
        ("{send: hold, from: Bank, fault: Declind, rejected: true}", "did you mean `Declined`?"),
        ("{send: book, from: Rider, type: Bookng, rejected: true}", "did you mean `Booking`?"),
        ("{receive: ask, from: Rider}", "`receive` needs `to`"),
        ("{send: ask, from: Rider, file: gone.xml}", "there is no file"),
        ("{send: ask, from: Rider, with: '<a>'}", "content cannot be read"),
    ] {
        yaml(step).run(&["test"]).exits(2).says("ride.test.yaml:4:").says(expected);
    }
}

#[test]
fn check_reports_what_cannot_be_realised() {
    let unfair = HIRE.replace(
        r#"id="apologyFlow" sourceRef="shop" targetRef="rider""#,
        r#"id="apologyFlow" sourceRef="rider" targetRef="shop""#,
    );
    let report = Sandbox::new().file("hire.bpmn", unfair).run(&["check", "--format", "json"]).json();
    let warnings = report["files"][0]["warnings"].to_string();
    assert!(
        warnings.contains("Rider cannot know that it is its turn")
            && warnings.contains("Rider cannot see the choice `Enough funds?`"),
        "{warnings}"
    );
}

#[test]
fn a_slip_in_a_ws_cdl_model_does_not_drop_a_guard_or_a_variable() {
    for (old, new, expected) in [
        ("guard=", "gaurd=", "did you mean `guard`?"),
        ("<receive ", "<recieve ", "did you mean `receive`?"),
        ("<participate ", r#"<participate relationshipType="RS" "#, "there is no relationshipType `RS`"),
    ] {
        Sandbox::new().file("quote.cdl", QUOTE.replace(old, new)).run(&["check"]).exits(1).says(expected);
    }
}
