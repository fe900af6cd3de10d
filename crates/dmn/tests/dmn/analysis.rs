//! Gaps, overlaps and dead rules.

use crate::support::*;

#[test]
fn a_sound_table_has_no_findings() {
    let grid = "n: number | vip: boolean => out: number\n< 10 | - => 1\n>= 10 | true => 2\n>= 10 | false => 3";
    for dialect in [STANDARD, CAMUNDA7, CAMUNDA8, FLOWABLE] {
        assert_eq!(Model::table(dialect, "UNIQUE", grid).findings(), [""; 0], "{dialect:?}");
    }
}

#[test]
fn a_gap_between_whole_numbers_counts_only_where_fractions_can_occur() {
    let findings = |kind| {
        Model::table(CAMUNDA7, "UNIQUE", &format!("order.total: {kind} => out\n<= 9 => 1\n>= 10 => 2")).findings()
    };
    assert_eq!(findings("double"), ["gap: no rule of d matches {order: {total: 9.5}}"]);
    assert_eq!(findings("integer"), [""; 0]);
}

#[test]
fn allowed_values_bound_the_search() {
    let findings =
        |heading| Model::table(STANDARD, "UNIQUE", &format!("{heading} => out\n\"a\" => 1\n\"b\" => 2")).findings();
    assert_eq!(findings("x"), [r#"gap: no rule of d matches {x: "other"}"#]);
    assert_eq!(findings(r#"x; "a", "b", "c""#), [r#"gap: no rule of d matches {x: "c"}"#]);
    assert_eq!(findings(r#"x; "a", "b""#), [""; 0]);
}

#[test]
fn many_gaps_of_one_kind_do_not_hide_another() {
    let rules: String = (0..20).map(|n| format!("\n[{n}..{}) | \"a\" => 1", n + 1)).collect();
    let findings = Model::table(STANDARD, "UNIQUE", &format!("n | s => out{rules}")).findings();
    assert!(findings[1].contains("n: 20") && findings[10] == "gap: d has more gaps than are shown", "{findings:?}");
}

#[test]
fn dates_have_gaps_too() {
    let model =
        Model::table(STANDARD, "UNIQUE", "day: date => out\n< date(\"2030-01-07\") => 1\n> @\"2030-01-07\" => 2");
    assert_eq!(model.findings(), ["gap: no rule of d matches {day: 2030-01-07}"]);
}

#[test]
fn an_overlap_counts_only_where_it_breaks_the_hit_policy() {
    let findings =
        |policy, second| Model::table(STANDARD, policy, &format!("n => out\n<= 5 => 1\n>= 5 => {second}")).findings();
    assert_eq!(
        findings("UNIQUE", 1),
        ["overlap: rules 1 and 2 of d both match {n: 5}, which breaks the hit policy UNIQUE"]
    );
    assert_eq!(
        [findings("ANY", 2), findings("ANY", 1), findings("FIRST", 2), findings("COLLECT", 2)].map(|all| all.len()),
        [1, 0, 0, 0]
    );
}

#[test]
fn a_rule_is_dead_when_several_others_cover_it_together() {
    let model = Model::table(CAMUNDA7, "FIRST", "n => out\n< 5 => 1\n>= 5 => 2\n[3..7] => 3\n- => 4");
    assert_eq!(
        model.findings(),
        ["rule 3 of d can never win: earlier rules take all that it matches, as rule 1 for {n: 3}"]
    );
    let model = Model::table(STANDARD, "PRIORITY", "n => out; 2, 1\n> 5 => 1\n- => 2");
    assert!(model.findings()[0].starts_with("rule 1 of d can never win: rules of a higher priority"));
}

#[test]
fn a_cell_that_takes_no_value_kills_its_rule() {
    let findings = Model::table(CAMUNDA7, "FIRST", "x: string => out\n5 => 1\n- => 2").findings();
    assert_eq!(findings, ["rule 1 of d can never win: no value that `x` can have passes `5`"]);
}

#[test]
fn flowables_repeated_columns_are_one_input() {
    let model = Model::table(
        FLOWABLE,
        "UNIQUE",
        "n: number | n: number => out: number\n< 0 | - => 1\n>= 0 | < 10 => 2\n> 10 | - => 3",
    );
    assert_eq!(model.findings(), ["gap: no rule of d matches {n: 10}"]);
}

#[test]
fn a_cell_that_cannot_be_analysed_is_reported_and_leads_to_no_claim() {
    let model = Model::table(STANDARD, "UNIQUE", "n => out\n? < 0 or ? > 100 => 1\n> limit => 2");
    assert_eq!(model.findings(), ["cannot analyse rule 2 of d in the input `n`, such as `> limit`"]);
}
