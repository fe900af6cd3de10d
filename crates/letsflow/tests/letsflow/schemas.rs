//! Responses against their schemas.

use crate::support::{action, load, load_with, start};

fn model(schema: &str) -> String {
    format!(
        "actions: {{a: {{response: {schema}, update: result}}}}\nstates: {{initial: {{transitions: [{{on: a, goto: ~}}]}}}}"
    )
}

fn messages(schema: &str, response: &str) -> String {
    start(&load(&model(schema))).act("actor", "a", response).join("; ").replace("Response is invalid: ", "")
}

#[test]
fn messages_have_ajvs_words_and_order() {
    for (schema, response, expected) in [
        ("string", "", "data must be string"),
        ("object", "{a: 1}", "data must NOT have additional properties"),
        ("{type: integer, minimum: 5}", "1.5", "data must be integer; data must be >= 5"),
        (
            "{type: string, minLength: 2, enum: [ab]}",
            "1",
            "data must be equal to one of the allowed values; data must be string",
        ),
        (
            "{type: string, nullable: true, minLength: 2, const: a}",
            "1",
            "data must be string; data must be equal to constant",
        ),
        (
            "{properties: {a: !required string, b: {items: number}}}",
            "{c: 1, b: [1, x]}",
            "data must have required property 'a'; data must NOT have additional properties; data/b/1 must be number",
        ),
        (
            "{items: number, uniqueItems: true}",
            "[1, 2, 1]",
            "data must NOT have duplicate items (items ## 2 and 0 are identical)",
        ),
        ("{uniqueItems: true}", "[{}, 2, {}]", "data must NOT have duplicate items (items ## 0 and 2 are identical)"),
        (
            "{oneOf: [{type: string}, {type: boolean}]}",
            "1",
            "data must be string; data must be boolean; data must match exactly one schema in oneOf",
        ),
        ("{if: {type: number}, then: {minimum: 2}}", "1", "data must be >= 2; data must match \"then\" schema"),
        ("{$defs: {n: {type: number}}, items: {$ref: '#/$defs/n'}}", "[x]", "data/0 must be number"),
        ("{type: number, minimum: 18, errorMessage: {minimum: 'is only ${0}'}}", "7", "data is only 7"),
        ("{type: string, enum: [!ref current.key]}", "initial", ""),
    ] {
        assert_eq!(messages(schema, response), expected, "{schema}");
    }
}

#[test]
fn formats_are_asserted() {
    for (format, good, bad) in [
        ("date", "2024-02-29", "2023-02-29"),
        ("time", "01:59:60+02", "10:00:00"),
        ("date-time", "2024-01-01 10:00:00z", "2024-01-01T10:00:00"),
        ("duration", "P1Y2DT4H", "P1W1D"),
        ("uri", "cms:quotes/a.pdf", "/a"),
        ("url", "https://example.com/a", "http://localhost"),
        ("email", "A+b@x-y.example", "a@b"),
        ("uuid", "00000000-0000-4000-8000-00000000000A", "00000000000040008000000000000000"),
        ("byte", "YQ==", "YQ="),
    ] {
        assert_eq!(messages(&format!("!format {format}"), &format!("'{good}'")), "");
        assert_eq!(
            messages(&format!("!format {format}"), &format!("'{bad}'")),
            format!("data must match format \"{format}\"")
        );
    }
}

#[test]
fn a_missing_response_is_the_schemas_default_but_a_given_one_is_not_filled_in() {
    let platform = load(&model("{properties: {a: !default 5, b: string}}"));
    let mut run = start(&platform);
    run.act("actor", "a", "");
    assert_eq!(run.json("result"), r#"{"a":5}"#);
    run.act("actor", "a", "{b: x}");
    assert_eq!(run.json("result"), r#"{"b":"x"}"#);
}

#[test]
fn a_schema_that_cannot_be_used_raises_and_nothing_is_fetched() {
    for (schema, cause) in [
        ("{type: number, min: 16}", "did you mean `minimum`"),
        ("!format e-mail", "did you mean `email`"),
        ("{$ref: 'https://schemas.invalid/a'}", "not fetched from the network"),
        ("{$ref: '#'}", "nested more than"),
    ] {
        let fault = start(&load(&model(schema))).apply(action("actor", "a", "", Some("1"))).unwrap_err();
        assert!(fault.message.contains(cause), "{fault}");
    }
}

#[test]
fn references_lead_to_the_projects_schema_files() {
    let files =
        [("people/all.yaml", "items: {$ref: one}"), ("people/one.json", r#"{"properties": {"age": "integer"}}"#)];
    let (platform, findings) = load_with(&model("{$ref: 'schema:people/all'}"), &files);
    assert_eq!(findings, []);
    assert_eq!(start(&platform).act("actor", "a", "[{age: x}]"), ["Response is invalid: data/0/age must be integer"]);
}
