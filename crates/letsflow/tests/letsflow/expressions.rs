//! Queries, templates and the other data functions.

use crate::support::value;
use runthrough_core::Dice;
use runthrough_letsflow::Data;
use runthrough_letsflow::js::json;

const DATA: &str =
    "{n: 3, zero: 0, s: 'Hello, World', yes: true, ns: [10, 9, 1], holes: [a, ~], o: {b: 2, a: {c: 1}, 1: x},
                     os: [{a: 1, b: x}, {a: 3, b: y}, {a: 2, b: x}]}";

fn evaluate(data: &Data) -> Result<String, String> {
    data.evaluate(&value(DATA)).map(|found| json::compact(&found))
}

fn assert_queries(cases: &[(&str, &str)]) {
    for (query, expected) in cases {
        assert_eq!(evaluate(&Data::query(query)).as_deref(), Ok(*expected), "{query}");
    }
}

#[test]
fn queries_project_slice_and_calculate() {
    assert_queries(&[
        ("os[?a > `1`].b", r#"["y","x"]"#),
        ("os[*].{k: b} | [-1]", r#"{"k":"x"}"#),
        ("ns[::-1]", "[1,9,10]"),
        ("s[0:4]", r#""Hell""#),
        ("[ns, ns][] | length(@) >= 2", "true"),
        ("n + 2 * n // 4 - -n % 2", "5"),
        ("n / 2", "1.5"),
        ("let $x = n in os[?a == $x].b", r#"["y"]"#),
        ("os[?a == $.n].b", r#"["y"]"#),
        ("keys(o)", r#"["1","b","a"]"#),
        ("missing.[n]", "null"),
        ("missing | [n]", "[null]"),
    ]);
}

#[test]
fn the_dialects_traps_are_kept() {
    assert_queries(&[
        ("yes == true", "false"),
        ("!o.a", "null"),
        ("s < 'x'", "null"),
        ("sort(ns)", "[1,10,9]"),
        ("sort_by(os, &b)[*].a", "[2,1,3]"),
        ("contains(os, `{\"a\": 1, \"b\": \"x\"}`)", "false"),
        ("max_by(os, &b)", "null"),
        ("max_by(ns, &to_string(@))", "9"),
        ("replace('a-a', 'a', '$&$$', 1)", r#""a$-a""#),
        ("[zero && 'kept', if(zero, 'a', 'b'), if(`[]`, 'a')]", r#"["kept","b","a"]"#),
    ]);
}

#[test]
fn functions_give_what_letsflow_gives() {
    assert_queries(&[
        ("range(1, 3, 'p_')", r#"["p_1","p_2"]"#),
        ("get(o, 'z', 'none')", r#""none""#),
        ("group_by(os, &b).x[*].a", "[1,2]"),
        ("to_object(zip(['a', 'b'], ns))", r#"{"a":10,"b":9}"#),
        ("json_serialize(o)", r#""{\"1\":\"x\",\"a\":{\"c\":1},\"b\":2}""#),
        ("split(s, ', ', 5)", r#"["Hello","World",""]"#),
        ("[pad_left('7', 3, '0'), find_last(s, 'o'), max(['a', 'B'])]", r#"["007",8,"B"]"#),
        ("sha256('abc')[:8]", r#""ba7816bf""#),
        ("uuid('python.org', '6ba7b810-9dad-11d1-80b4-00c04fd430c8')", r#""886313e1-3b8a-5372-9b90-0c9aee199e5d""#),
        (r"regex_replace('/(\w+), (\w+)/', '$2 $1', s)", r#""World Hello""#),
        (
            r"[regex_match('/l(l)|(z)/', s), regex_count('/L/gi', s), regex_test('/^\w$/', 'é')]",
            r#"[["ll","l",null],3,false]"#,
        ),
    ]);
}

#[test]
fn a_query_that_letsflow_cannot_evaluate_raises_with_the_cause() {
    for (query, cause) in [
        ("length(missing)", "expects string or array or object, but got null"),
        ("lenght(s)", "did you mean length()"),
        ("zip(ns, missing)", "expects arrays"),
        ("n -1", "put a blank after the minus"),
        ("n / zero", "division by zero"),
        ("s + n", "needs numbers"),
        ("`text`", "is not JSON"),
        ("let $x = n in map(&$x, ns)", "not defined here"),
    ] {
        let message = evaluate(&Data::query(query)).unwrap_err();
        assert!(message.contains(cause), "{query}: {message}");
    }
}

#[test]
fn templates_follow_mustache_without_escaping() {
    for (template, expected) in [
        ("{{ n }} {{ns}} {{o}} {{missing}}|{{ns.0}} {{s.length}} {{ns[0]}}", "3 10,9,1 [object Object] |10 12 "),
        ("{{#os}}\n  - {{b}}{{n}}\n  {{/os}}\n", "  - x3\n  - y3\n  - x3\n"),
        ("{{#zero}}a{{/zero}}{{^zero}}b{{/zero}}{{#ns}}<{{.}}>{{/ns}}", "b<10><9><1>"),
        ("{{! note }}\n{{=<% %>=}}<%n%>{{n}}", "3{{n}}"),
    ] {
        assert_eq!(Data::template(template).evaluate(&value(DATA)), Ok(expected.into()), "{template}");
    }
    for faulty in ["{{#os}}{{/}}", "{{#os}}", "{{n", "{{#holes}}{{n}}{{/holes}}"] {
        assert!(evaluate(&Data::template(faulty)).is_err(), "{faulty}");
    }
}

#[test]
fn data_functions_work_at_any_depth_and_eagerly() {
    let found = |text| evaluate(&Data::new(&value(text)));
    assert_eq!(
        found("[{k: !select {$: !ref n, 3: three}}, !select {$: !ref s, '*': other}]").unwrap(),
        r#"[{"k":"three"},"other"]"#
    );
    assert_eq!(
        found("!tpl {template: ' {{>p}}', view: {x: !ref n}, partials: {p: \"{{x}}\\nb\"}}").unwrap(),
        r#"" 3\n b""#
    );
    assert!(found("!select {$: a, a: used, b: !ref length(missing)}").is_err());
}

#[test]
fn what_would_exhaust_time_memory_or_stack_is_refused() {
    let doubled = format!("to_string(s {})", "| [@, @]".repeat(50));
    let nested =
        [format!("{}n{}", "(".repeat(50_000), ")".repeat(50_000)), "o.".repeat(50_000) + "a", "!".repeat(50_000)];
    for query in nested.into_iter().chain([doubled, "range(99999999999)".into(), "pad_left(s, 99999999999)".into()]) {
        assert!(evaluate(&Data::query(&query)).unwrap_err().contains("RUNTHROUGH_MAX_LETSFLOW_"));
    }
    let endless = Data::new(&value("!tpl {template: '{{>p}}', partials: {p: '{{>p}}'}}"));
    assert!(evaluate(&endless).unwrap_err().contains("nested more than"));
}

#[test]
fn no_text_makes_a_query_or_template_panic() {
    let pieces = [
        "os",
        "s",
        "é",
        "×",
        ".",
        "[",
        "]",
        "[?",
        "[]",
        "*",
        ":",
        "-",
        "1",
        "99999999999999999999",
        "(",
        ")",
        "{",
        "}",
        ",",
        "'",
        "`",
        "\"",
        "\\",
        "|",
        "&",
        "$",
        "let $x =",
        " in ",
        " ",
        "\n",
        "{{",
        "}}",
        "#",
        "/",
        "=",
        ">",
        "sort_by(",
        "find_first(s,",
    ];
    let (mut dice, data, mut valid) = (Dice::new(1), value(DATA), 0);
    for _ in 0..10_000 {
        let text: String = (0..1 + dice.below(7)).map(|_| pieces[dice.below(pieces.len())]).collect();
        valid += usize::from(Data::query(&text).evaluate(&data).is_ok());
        let rendered = Data::template(&text).evaluate(&data);
        assert!(text.contains("{{") || rendered == Ok(text.as_str().into()), "{text}");
    }
    assert!(valid > 100, "{valid}");
}
