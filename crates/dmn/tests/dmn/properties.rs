//! Claims about random tables, checked against every input that could matter.

use crate::support::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn grid(random: &mut ChaCha8Rng, rules: usize, numbers: &[&str], texts: &[&str]) -> String {
    let mut rule =
        |number| format!("\n{} | {} => {number}", numbers.choose(random).unwrap(), texts.choose(random).unwrap());
    "n: number | s: string => out: number".to_owned() + &(1..=rules).map(&mut rule).collect::<String>()
}

const NUMBERS: &[&str] = &["-", "< 2", "<= 2", "> 1", ">= 3", "[1..3)", "(1..2]", "2", "1, 3", "not(2)", "not([1..2])"];
const TEXTS: &[&str] = &["-", "\"a\"", "\"b\"", "\"a\", \"b\"", "not(\"a\")"];

fn inputs() -> impl Iterator<Item = String> {
    (1..8).flat_map(|half| ["a", "b", "c"].map(|s| format!("{{n: {}, s: \"{s}\"}}", f64::from(half) / 2.0)))
}

#[test]
fn the_analysis_finds_exactly_what_trying_every_input_finds() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..150 {
        let rules = random.random_range(1..6);
        let grid = grid(&mut random, rules, NUMBERS, TEXTS);
        let all = Model::table(STANDARD, "COLLECT", &grid);
        let hits: Vec<Vec<u32>> = inputs().map(|input| all.matched(&input)).collect();
        let (unique, first) =
            (Model::table(STANDARD, "UNIQUE", &grid).findings(), Model::table(STANDARD, "FIRST", &grid).findings());
        let says = |findings: &[String], words: String| findings.iter().any(|finding| finding.contains(&words));
        assert_eq!(says(&unique, "gap:".into()), hits.iter().any(Vec::is_empty), "{grid}");
        for rule in 1..=rules as u32 {
            for other in rule + 1..=rules as u32 {
                let overlap = hits.iter().any(|hits| hits.contains(&rule) && hits.contains(&other));
                let on_null = all.matched("{}").contains(&rule) && all.matched("{}").contains(&other);
                assert!(says(&unique, format!("rules {rule} and {other} of d both")) == overlap || on_null, "{grid}");
            }
            let wins = hits.iter().any(|hits| hits.first() == Some(&rule));
            let is_catch_all = grid.contains(&format!("- | - => {rule}"));
            assert!(
                says(&first, format!("rule {rule} of d can never win")) != wins || (is_catch_all && !wins),
                "{grid}\n{first:?}"
            );
        }
    }
}

#[test]
fn a_large_table_matches_as_its_rules_do_one_by_one() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let numbers =
        [NUMBERS, &["true", "true, false", "null", "\"a\"", "[\"a\"..\"c\"]", "> date(\"2030-01-01\")", "2.50"]]
            .concat();
    for dialect in [STANDARD, CAMUNDA8] {
        let grid = grid(&mut random, 100, &numbers, TEXTS);
        let (heading, rules) = grid.split_once('\n').unwrap();
        let large = Model::table(dialect, "COLLECT", &grid);
        let small: Vec<Model> =
            rules.lines().map(|rule| Model::table(dialect, "COLLECT", &format!("{heading}\n{rule}"))).collect();
        let odd = ["{}", "{n: true}", "{n: false}", "{n: \"b\"}", "{n: \"a\", s: 1}", "{n: date(\"2030-01-02\")}"];
        for input in inputs().chain(odd.map(String::from)) {
            let expected: Vec<u32> = (1..)
                .zip(&small)
                .filter(|(_, rule)| !rule.matched(&input).is_empty())
                .map(|(number, _)| number)
                .collect();
            assert_eq!(large.matched(&input), expected, "{input}");
        }
    }
}

#[test]
fn flowables_plain_cells_mean_what_their_juel_means() {
    for operator in ["==", "!=", "<", "<=", ">", ">="] {
        for constant in ["2", "2.0", "0.1", "-1", "'2'", "\"a\"", "true"] {
            let model = |cell: String| Model::table(FLOWABLE, "FIRST", &format!("x => out: number\n{cell} => 1"));
            let (plain, juel) =
                (model(format!("{operator} {constant}")), model(format!("${{(x) {operator} {constant}}}")));
            for value in ["2", "3", "0.1", "2.5", "9007199254740993", "\"2\"", "\"a\"", "true", "false", "null"] {
                let [plain, juel] = [&plain, &juel]
                    .map(|model| model.run("d", &format!("{{x: {value}}}"), false).0.ok().map(|it| it.result()));
                assert_eq!(plain, juel, "{value} {operator} {constant}");
            }
        }
    }
}
