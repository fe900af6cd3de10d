//! Decisions as Flowable evaluates them.

use crate::support::*;
use runthrough_core::{Value, Vars};
use runthrough_feel::literal;

#[test]
fn cells_are_juel_and_numbers_come_out_as_doubles() {
    let model = Model::table(FLOWABLE, "FIRST", "n: number => out: number\n< 0 => 1\n5 => n + 0.5\n${n % 2 == 0} => 3");
    assert_eq!(
        ["{n: -1}", "{n: 5}", "{n: 8}"].map(|given| model.decide(given).result()),
        [1.0, 5.5, 3.0].map(Value::Double)
    );
    assert!(model.answer("{}").starts_with("refused: Unknown property"));
}

#[test]
fn whole_inputs_give_a_long_that_does_not_overflow_an_int() {
    let model = Model::table(FLOWABLE, "FIRST", "n: number => out: number\n- => n * n");
    assert_eq!(model.decide("{n: 100000}").result(), Value::Long(10_000_000_000));
}

#[test]
fn a_method_on_a_missing_input_is_refused_and_asks_for_no_mock() {
    let model = Model::table(FLOWABLE, "FIRST", "s: string => out: date\n.startsWith('a') => '2030-02'");
    assert_eq!(model.answer("{s: \"ab\"}"), "2030-02-01T00:00:00Z");
    assert!(model.answer("{}").starts_with("refused: Unknown property"));
}

#[test]
fn a_missing_boolean_is_false_and_an_output_starts_at_zero() {
    let model = Model::table(FLOWABLE, "COLLECT", "b: boolean => total: number\nfalse => total + 1\n- => total + 10");
    assert_eq!(model.answer("{}"), "[1, 11]");
}

#[test]
fn collection_and_date_functions_are_built_in() {
    let model = Model::table(
        FLOWABLE,
        "COLLECT",
        r#"tags: collection => out: string
        ${collection:allOf(tags, '"a", "b"')} => "all"
        ${collection:anyOf(tags, '"a", "z"')} => "any"
        ${collection:noneOf(tags, "b")} => "none"
        ${date:addDate('2030-01-31', 0, 1, 0) == fn_date('2030-02-28')} => "date""#,
    );
    assert_eq!(model.answer(r#"{tags: ["a", "b"]}"#), r#"["all", "any", "date"]"#);
    assert_eq!(model.answer(r#"{tags: ["c"]}"#), r#"["none", "date"]"#);
    assert_eq!(model.0.outlines()[0].code, []);
}

#[test]
fn a_task_sets_each_output_or_json_under_the_key() {
    let grid = "n: number => a: string | b: boolean\n> 0 => \"x\" | true";
    let single = Vars::from_iter([("a", "x".into()), ("b", true.into())]);
    assert_eq!(Model::table(FLOWABLE, "UNIQUE", grid).decide("{n: 1}").variables(), single);
    let many = Model::table(FLOWABLE, "RULE ORDER", grid).decide("{n: 1}").variables();
    assert!(matches!(many.get("d"), Some(json @ Value::Json(_)) if literal(json) == r#"[{a: "x", b: true}]"#));
}

#[test]
fn only_a_service_runs_required_decisions() {
    let first = decision("a", &table("", "n: number => half: number\n- => n / 2"));
    let second = decision("b", &(requires("#a") + &table("", "half: number => out: string\n2 => \"two\"")));
    let service =
        "<decisionService id='d'><outputDecision href='#b'/><encapsulatedDecision href='#a'/></decisionService>";
    let model = Model::new(FLOWABLE, &[&first, &second, service].concat());
    assert_eq!(model.answer("{n: 4}"), "\"two\"");
    assert!(model.run("b", "{n: 4}", false).0.is_err());
}
