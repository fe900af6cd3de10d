//! Actions, updates, transitions and events.

use crate::support::{FIRST, action, load, open, start, start_command};
use runthrough_core::{Command, Entry, FaultKind, ModelId, Verb};

#[test]
fn a_skipped_action_gives_all_its_errors_and_changes_nothing() {
    let platform = load(
        "
actors: {a: ~, b: ~}
vars: {n: !default 1}
actions:
  closed: {actor: a, if: false, response: string}
  spoil: {update: [{set: vars.n, value: x}, {set: title, value: 1}]}
states: {initial: {on: spoil, by: a, goto: (done)}}",
    );
    let mut run = start(&platform);
    let expected = [
        "Action 'closed' is not allowed in state 'initial'",
        "Actor 'b' is not allowed to perform action 'closed'",
        "Action 'closed' is not allowed due to if condition",
        "Response is invalid: data must be string",
    ];
    assert_eq!(run.act("b", "closed", ""), expected);
    let expected = [
        "Title is invalid: must be a string",
        "Variable 'n' is invalid: data must be integer",
        "No transition found for action 'spoil' in state 'initial' for actor b",
    ];
    assert_eq!(run.act("b", "spoil", ""), expected);
    assert_eq!(run.act("service:x", "spoil", ""), ["Service 'x' is not allowed to perform action 'spoil'"]);
    assert_eq!(run.json("[vars.n, title, current.actor, length(events), previous]"), r#"[1,"",null,4,[]]"#);
}

#[test]
fn a_user_needs_the_actors_id_or_one_of_its_roles() {
    let platform =
        load("actors: {a: {role: [sales, admin]}, b: ~}\nstates: {initial: {transitions: [{on: go, goto: ~}]}}");
    let mut run = start(&platform);
    let mut errors = |party, user| run.errors(action(party, "go", user, None)).concat();
    assert_eq!(errors("a", "roles: [x]"), "User is not allowed to perform as actor 'a'");
    assert_eq!(errors("a", "roles: 'x, sales'"), "");
    assert_eq!(errors("b", "id: 7"), "Actor 'b' is not assigned to a user or role");
    assert_eq!(run.json("actors.a.role"), r#"["admin","sales"]"#);
}

#[test]
fn updates_replace_merge_and_append() {
    for (updates, response, query, expected) in [
        ("[!append vars.x, !append vars.x]", "1", "vars", r#"{"x":[1,1]}"#),
        ("[vars.x, !merge vars.x]", "[1]", "vars.x", "[1,1]"),
        ("[!merge result]", "[a]", "result", r#"{"0":"a"}"#),
        ("[{set: vars.x.1.y}]", "1", "vars.x", r#"[null,{"y":1}]"#),
        ("[{set: result, value: ~}]", "1", "result", "1"),
        ("[{set: result, data: 2}]", "1", "result", "2"),
        ("[{set: actors.p_2}]", "~", "actors.p_2", r#"{"title":"p 2","on":true}"#),
        ("[{set: actors.a.id}, {set: current.actor.title}]", "x", "actors.a", r#"{"title":"x"}"#),
    ] {
        let updates = updates.replace("[vars.x,", "[{set: vars.x},");
        let platform = load(&format!(
            "actors: {{a: ~, p_*: {{properties: {{on: !default true}}}}}}
actions: {{go: {{update: {updates}}}}}
states: {{initial: {{on: go, goto: (done)}}}}"
        ));
        let mut run = start(&platform);
        assert_eq!(run.act("a", "go", response), [""; 0], "{updates}");
        assert_eq!(run.json(query), expected, "{updates}");
    }
}

#[test]
fn a_state_sees_the_action_that_led_to_it_and_automatic_transitions_follow() {
    let platform = load(
        "
states:
  initial: {on: go, goto: check}
  check:
    transitions:
      - {on: ~, if: !ref 'events[-1].response > `1`', goto: (big)}
      - {on: pay, by: 'service:bank', goto: (done)}
    description: !tpl 'got {{current.response}}'
  (big): {tag: [a, b]}",
    );
    let mut run = start(&platform);
    run.act("actor", "go", "1");
    assert_eq!(run.json("current.[description, notify]"), r#"["got 1",[{"service":"bank","after":0}]]"#);
    let mut run = start(&platform);
    run.act("actor", "go", "2");
    assert_eq!(run.json("[isRunning, tags, previous[*].[title]]"), r#"[false,["a","b"],[["go"],[null]]]"#);
}

#[test]
fn the_wildcard_state_keeps_a_declared_end_state_from_ending() {
    let platform = load("states: {initial: {on: go, goto: (done)}, (done): {}, '*': {on: stop, goto: (stopped)}}");
    let mut run = start(&platform);
    run.act("actor", "go", "");
    assert_eq!(run.json("isRunning"), "true");
    run.act("actor", "stop", "");
    assert_eq!(run.json("[isRunning, tags]"), r#"[false,["(stopped)"]]"#);
}

#[test]
fn timeouts_of_a_feature_do_not_add_up_and_are_logged_twice() {
    let platform = load("states: {initial: {after: 1h, goto: b, log: {title: late}}, b: {after: 1h, goto: (done)}}");
    let mut run = start(&platform);
    for (seconds, expected) in [(1800, r#"["initial",1,0]"#), (1800, r#"["initial",1,0]"#), (9999, r#"["b",2,2]"#)] {
        run.apply(Verb::TimeOut(FIRST, seconds)).unwrap();
        assert_eq!(run.json("[current.key, length(events), length(previous)]"), expected);
    }
}

#[test]
fn ids_and_hashes_are_letsflows() {
    let platform = load("states: {initial: {on: complete, goto: (done)}}");
    let mut run = start(&platform);
    run.act("actor", "other", "{b: 1.5, a: é}");
    run.act("actor", "complete", "");
    assert_eq!(run.json("scenario.id"), r#""57ad0e5b-9c5a-57f2-83da-f895a91ff3d8""#);
    assert_eq!(run.json("events[-1].hash"), r#""123e80031856590e0bc5f3915a79aef2c2fe7c47183c1ac4521f7a29bb1a0587""#);
}

#[test]
fn prediction_uses_stubs_and_closes_loops() {
    let platform = load(
        "
actions: {ask: {response: boolean, update: {set: vars.ok, stub: true}}}
states:
  initial: {transitions: [{on: ask, if: !ref vars.ok, goto: a}, {on: ask, goto: (no)}]}
  a: {after: 1d, goto: b}
  b: {on: again, goto: a}",
    );
    let states = start(&platform).engine.predict(FIRST).unwrap().unwrap();
    assert_eq!(states.iter().map(|state| state.index).collect::<Vec<_>>(), [1, 2, 1]);
}

#[test]
fn a_cast_adds_pattern_actors_only_if_no_update_could() {
    let cast = crate::support::value("{p_1: {name: Ann}, other: {}}").as_map().unwrap().clone();
    for (update, expected) in [("result", r#"{"p_1":{"title":"p 1","name":"Ann"}}"#), ("actors.p_1.name", "{}")] {
        let platform = load(&format!(
            "actors: {{p_*: ~}}\nactions: {{a: {{update: {update}}}}}\nstates: {{initial: {{on: a, goto: (x)}}}}"
        ));
        let mut run = open(&platform);
        run.apply(Command::with(
            Verb::Start { model: ModelId(0), entry: Entry::Cast, business_key: None },
            cast.clone(),
        ))
        .unwrap();
        assert_eq!(run.json("actors"), expected);
    }
}

#[test]
fn a_cycle_of_automatic_transitions_is_stopped() {
    let platform = load("states: {initial: {on: ~, goto: initial}}");
    assert_eq!(open(&platform).apply(start_command()).unwrap_err().kind, FaultKind::Limit);
}
