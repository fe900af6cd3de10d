//! Decisions as Camunda 7 and 8 evaluate them.

use crate::support::*;
use runthrough_core::{Time, Value};
use runthrough_feel::literal;

#[test]
fn a_typed_column_converts_or_refuses() {
    let model = Model::table(CAMUNDA7, "FIRST", "n: integer => out: double\n5 => 1");
    assert_eq!(model.decide(r#"{n: "5"}"#).result(), Value::Double(1.0));
    assert!(model.answer("{n: 5.5}").contains("Invalid value '5.5' for clause with type 'integer'"));

    let model =
        Model::table(CAMUNDA7, "FIRST", "day: date => out: date\n>= date and time(\"2030-01-07T09:00:00\") => day");
    assert_eq!(model.decide(r#"{day: "2030-01-07T09:00:00+05:00"}"#).result(), Time::START.into());
    assert!(model.answer(r#"{day: "2030-01-07"}"#).starts_with("refused"));
}

#[test]
fn cells_see_the_input_under_its_variable() {
    let named = |grid| table("", grid).replace("<input>", "<input vendor:inputVariable='x'>");
    assert_eq!(Model::new(CAMUNDA7, &decision("d", &named("n + 1 => out\nx > 5 => 1"))).answer("{n: 5}"), "1");
    // Without an input expression, that variable is the caller's.
    assert_eq!(Model::new(CAMUNDA7, &decision("d", &named(" => out\n7 => 1"))).answer("{x: 7}"), "1");
    let juel = table("", "n => out\ncellInput % 2 == 1 => 1")
        .replace("<inputEntry>", "<inputEntry expressionLanguage='juel'>");
    let model = Model::new(CAMUNDA7, &decision("d", &juel));
    assert_eq!([model.answer("{n: 3}"), model.answer("{n: 4}")], ["1", "null"]);
}

#[test]
fn juel_and_script_cells_have_the_variable_context() {
    for language in ["juel", "groovy"] {
        let grid = "n => out\nvariableContext.resolve('cellInput').getValue() > 2 && !variableContext.containsVariable('m') => 1";
        let cells = table("", grid).replace("<inputEntry>", &format!("<inputEntry expressionLanguage='{language}'>"));
        let model = Model::new(CAMUNDA7, &decision("d", &cells));
        assert_eq!(
            ["{n: 3}", "{n: 2}", "{n: 3, m: 1}"].map(|given| model.answer(given)),
            ["1", "null", "null"],
            "{language}"
        );
    }
}

#[test]
fn a_required_decision_leaves_its_outputs_in_7_and_its_own_name_in_8() {
    let parts = decision("a", &table("hitPolicy='COLLECT'", "n => out\n> 0 => 1\n> 1 => 2"))
        + &decision("d", &(requires("#a") + &literal_expression("[a, out]")));
    assert_eq!(Model::new(CAMUNDA7, &parts).answer("{n: 2}"), "[null, [1, 2]]");
    assert_eq!(Model::new(CAMUNDA8, &parts).answer("{n: 2}"), "[[1, 2], null]");
    assert_eq!(Model::new(CAMUNDA8, &parts).answer("{n: 0}"), "[null, null]");
}

#[test]
fn each_mapper_shapes_the_result_or_refuses_it() {
    let model = Model::table(CAMUNDA7, "COLLECT", "n => a | b\n> 0 => 1 | \n> 1 => 2 | \n> 2 => 3 | 3");
    let mapped = |n: i32, mapper| {
        model.decide(&format!("{{n: {n}}}")).mapped(mapper).map_or("refused".into(), |value| literal(&value))
    };
    for (mapper, expected) in [
        (None, ["[]", "[{a: 1}]", "[{a: 1}, {a: 2}]", "[{a: 1}, {a: 2}, {a: 3, b: 3}]"]),
        (Some("collectEntries"), ["[]", "[1]", "[1, 2]", "refused"]),
        (Some("singleResult"), ["null", "{a: 1}", "refused", "refused"]),
        (Some("singleEntry"), ["null", "1", "refused", "refused"]),
    ] {
        assert_eq!([0, 1, 2, 3].map(|n| mapped(n, mapper)), expected, "{mapper:?}");
    }
}

#[test]
fn a_cell_that_does_not_parse_fails_only_when_it_is_reached_even_after_a_first_hit() {
    let model = Model::table(CAMUNDA7, "FIRST", "a | b => out\n- | - => 1\n2 | != 3 => 2");
    assert_eq!(model.answer("{a: 1}"), "1");
    assert!(model.answer("{a: 2}").starts_with("refused: failed to parse expression at m.dmn:3"));
}

#[test]
fn a_negated_list_does_not_take_a_value_of_another_type() {
    let model = Model::table(CAMUNDA7, "FIRST", "x => out\nnot(\"a\") => 1");
    assert_eq!(["{x: \"b\"}", "{}", "{x: 5}"].map(|given| model.answer(given)), ["1", "1", "null"]);
}

#[test]
fn camunda_8_refuses_a_result_of_the_wrong_type() {
    let typed = decision("d", &literal_expression("n")).replace("<variable ", "<variable typeRef='number' ");
    let model = Model::new(CAMUNDA8, &typed);
    assert_eq!(
        [model.answer("{n: 1}"), model.answer("{n: true}")],
        ["1", "refused: expected 'number' but found 'true'"]
    );
}
