//! Seeded properties: damaged scripts never panic, and the languages agree where they should.

use crate::engine::Engine;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_core::{Dialect, Value};
use runthrough_script::Script;

const SPLICES: [&str; 24] = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "'",
    "${",
    "/",
    "\\",
    "\n",
    "ä",
    "🧀",
    ".",
    ",",
    "->",
    "null",
    "-1",
    "0",
    "2147483647",
    "-2147483648",
    "''",
    "[]",
];

/// Cuts a piece out of a snippet, or puts something awkward in the place of it or of a whole literal.
fn damaged(source: &str, random: &mut ChaCha8Rng) -> String {
    let start = source.floor_char_boundary(random.random_range(0..=source.len()));
    let (start, end) = match source[start..].find(|digit: char| digit.is_ascii_digit()).filter(|_| random.random()) {
        Some(digit) => (start + digit, start + digit + 1),
        None => (start, source.floor_char_boundary(start + random.random_range(0..4))),
    };
    [&source[..start], SPLICES.choose(random).unwrap(), &source[end..]].concat()
}

#[test]
fn a_damaged_script_ends_without_a_panic() {
    std::thread::Builder::new().stack_size(64 << 20).spawn(run_damaged_scripts).unwrap().join().unwrap();
}

fn run_damaged_scripts() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (format, cases) in [
        ("juel", include_str!("cases/juel.txt")),
        ("groovy", include_str!("cases/groovy-syntax.txt")),
        ("groovy", include_str!("cases/groovy-methods.txt")),
        ("groovy", include_str!("cases/groovy-views.txt")),
        ("groovy", include_str!("cases/java-classes.txt")),
        ("groovy", include_str!("cases/json-and-xml.txt")),
        ("javascript", include_str!("cases/javascript.txt")),
    ] {
        for case in cases.lines().flat_map(|case| [case; 4]) {
            let source = damaged(&case.split_once(" ⟹ ").unwrap().0.replace('¶', "\n"), &mut random);
            let dialect = if random.random() { Dialect::Camunda7 } else { Dialect::Flowable };
            let run = || {
                let script = Script::new(format, &source);
                let lines = 1..=source.split('\n').count() as u32;
                assert!(script.problem().is_none_or(|problem| lines.contains(&problem.line)));
                _ = script.run(&mut Engine::new(dialect));
            };
            assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_ok(), "{source}");
        }
    }
}

/// A sum with only the parentheses that precedence needs, its value, and its outer operator's level.
fn sum(depth: u32, random: &mut ChaCha8Rng) -> (String, i32, u8) {
    if depth == 0 || random.random_ratio(1, 5) {
        let number = random.random_range(0..9);
        return if number == 3 { ("n".to_owned(), 3, 2) } else { (number.to_string(), number, 2) };
    }
    let (sign, level) = *[('+', 0), ('-', 0), ('*', 1)].choose(random).unwrap();
    let (left, right) = (sum(depth - 1, random), sum(depth - 1, random));
    let operand =
        |(text, _, own): &(String, i32, u8), least| if *own < least { format!("({text})") } else { text.clone() };
    let value = match sign {
        '+' => left.1 + right.1,
        '-' => left.1 - right.1,
        _ => left.1 * right.1,
    };
    (format!("{} {sign} {}", operand(&left, level), operand(&right, level + 1)), value, level)
}

#[test]
fn all_three_languages_give_a_sum_its_value() {
    let (mut random, mut engine) = (ChaCha8Rng::seed_from_u64(2), Engine::new(Dialect::Camunda7));
    for _ in 0..300 {
        let (text, value, _) = sum(3, &mut random);
        for (format, source) in [("juel", format!("${{{text}}}")), ("groovy", text.clone()), ("js", text)] {
            assert_eq!(engine.run(format, &source).unwrap().as_f64(), Some(value.into()), "{source}");
        }
    }
}

#[test]
fn text_comes_back_unchanged_through_literals_and_json() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..200 {
        let text: String = (0..random.random_range(0..8)).map(|_| *SPLICES.choose(&mut random).unwrap()).collect();
        let quoted = format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        let escaped = quoted.replace('\n', "\\n");
        for (format, source) in [
            ("juel", format!("${{{quoted}}}")),
            ("js", format!("S('{{}}').prop('a', {escaped}).prop('a').value()")),
            (
                "groovy",
                format!("new groovy.json.JsonSlurper().parseText(groovy.json.JsonOutput.toJson([{escaped}]))[0]"),
            ),
            ("groovy", format!("S(S('[]').append({escaped}).toString()).elements()[0].value()")),
        ] {
            assert_eq!(Engine::new(Dialect::Camunda7).run(format, &source), Ok(Value::text(&text)), "{source}");
        }
    }
}

#[test]
fn a_condition_on_one_variable_gives_what_the_general_evaluation_gives() {
    let mut engine = Engine::new(Dialect::Camunda7);
    for name in ["n", "id", "even", "figure", "word", "none", "nums", "nope"] {
        for operator in ["==", "!=", "<", "<=", ">", ">=", "+", "&&"] {
            for literal in ["3", "4", "17", "'17'", "'Shipped'"] {
                let expression =
                    runthrough_juel::Expression::parse(&format!("${{{name} {operator} {literal}}}")).unwrap();
                assert_eq!(expression.evaluate(&mut engine), expression.evaluate_for_variable(&mut engine));
            }
        }
    }
}

#[test]
fn an_old_view_of_a_map_shows_what_a_new_one_does() {
    const CHANGES: [&str; 9] = [
        "m[A] = B",
        "m[B] = A",
        "m.remove(A)",
        "k.remove(A)",
        "v.removeIf { it == B }",
        "e.removeIf { it.key == A }",
        "e.each { it.value = B }",
        "i = v.iterator(); if (i.hasNext()) { i.next(); i.remove() }",
        "if (A == 0) k.clear()",
    ];
    const VIEWS: [(&str, &str); 3] = [("k", "keySet"), ("v", "values"), ("e", "entrySet")];
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..300 {
        let class = ["HashMap", "LinkedHashMap", "TreeMap"].choose(&mut random).unwrap();
        let mut source = format!("def m = new {class}(); def k = m.keySet(), v = m.values(), e = m.entrySet()\n");
        for _ in 0..12 {
            let [a, b] = [(); 2].map(|()| random.random_range(0..4).to_string());
            source += &(CHANGES.choose(&mut random).unwrap().replace('A', &a).replace('B', &b) + "\n");
            if random.random() {
                let (old, new) = VIEWS.choose(&mut random).unwrap();
                source += &format!("assert {old}.toString() == m.{new}().toString() && {old}.size() == m.size()\n");
            }
        }
        assert_eq!(
            Engine::new(Dialect::Camunda7).run("groovy", &(source.clone() + "1")),
            Ok(Value::Int(1)),
            "{source}"
        );
    }
}
