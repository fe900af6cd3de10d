//! What reading and checking a file finds.

use crate::support::{load, load_with, start};
use runthrough_core::{Dice, Platform};
use runthrough_letsflow::LetsFlow;
use runthrough_source::SourceFile;

const EXAMPLE: &str = include_str!("../../../../examples/letsflow/scenarios/expense-claim.yaml");
const MAIL: (&str, &str) =
    ("messages/mail.yaml", include_str!("../../../../examples/letsflow/schemas/messages/mail.yaml"));

#[test]
fn an_invalid_model_is_refused_with_its_line() {
    for (old, new, line, cause) in [
        ("goto: reviewing", "goto: reviewng", "reviewng", "did you mean `reviewing`"),
        ("actor: manager", "actor: boss", "boss", "must reference an actor or service"),
        ("version: '1.0'", "version: 1.0", "version", "put it in quotes"),
        ("14 days", "1 month", "1 month", "whole seconds, or a period"),
        ("if: !ref '", "if: '", "if: '", "put !ref before"),
        ("amount: number", "amount: float", "float", "not \"float\""),
        ("    on: pay\n", "", "paying:", "either `on` or `after`"),
        ("        to: !ref actors.employee.email\n", "", "message:", "must have required property 'to'"),
        ("        text:", "        cc: !ref a\n        text:", "message:", "must NOT have additional properties"),
        ("messages/mail", "https://schemas.invalid/mail", "invalid", "nothing is fetched from the network"),
    ] {
        let text = EXAMPLE.replace(old, new);
        let (platform, findings) = load_with(&text, &[MAIL]);
        assert!(platform.catalog().models.is_empty() && findings[0].to_string().contains(cause), "{new}: {findings:?}");
        assert!(text.lines().nth(findings[0].line as usize - 1).unwrap().contains(line), "{findings:?}");
    }
}

#[test]
fn check_finds_likely_mistakes_that_letsflow_accepts() {
    let analyse = |text: &str| {
        let file = SourceFile::new("model.yaml", text);
        LetsFlow::analyse(&file, &|_, _| Some(Ok(SourceFile::new(MAIL.0, MAIL.1))))
    };
    assert_eq!(analyse(EXAMPLE), []);
    for (old, new, cause) in [
        ("by: manager", "by: manger", "there is no actor `manger`"),
        ("goto: reviewing", "goto: (x)", "`reviewing` cannot be reached"),
        ("on: decline", "on: declined", "no transition is `on: decline`"),
        ("if: !ref 'vars.amount <= `50`', ", "", "never taken"),
        ("    on: pay", "    if: false\n    on: pay", "this `if` has no effect"),
        ("<= `50`", "== true", "bare true or false"),
        ("<= `50`", "<= 50.5", "LetsFlow 1.5 itself refuses this"),
        ("vars.amount <= `50`", "!vars.amount", "always null"),
        ("{{ vars.reason }}", "{{#vars.reason }}", "syntax error"),
        ("update: vars.reason", "updte: vars.reason", "`updte` has no effect"),
        ("submit, if:", "submit, iff:", "`iff` has no effect"),
        ("update: vars.reason", "update: reason", "cannot set `reason`"),
        ("states:", "states:\n  '*': {on: stop, goto: (x)}", "does not end the process"),
    ] {
        let findings = analyse(&EXAMPLE.replace(old, new));
        assert!(findings.iter().any(|finding| finding.to_string().contains(cause)), "{new}: {findings:?}");
    }
}

#[test]
fn a_required_that_anchors_share_holds_only_for_its_first_use() {
    let platform = load(
        "
actions:
  first: &first
    response: {properties: {tagged: !required string, mapped: !required {type: string}}}
  merged: {<<: *first}
  aliased: *first
states: {initial: {on: first, goto: (done)}}",
    );
    let found = start(&platform).json("scenario.actions.*.[title, response.required]");
    assert_eq!(found, r#"[["first",["tagged","mapped"]],["merged",["mapped"]],["first",["tagged","mapped"]]]"#);
}

#[test]
fn no_damage_to_a_model_makes_reading_it_panic() {
    let (mut dice, mut refused) = (Dice::new(2), 0);
    for _ in 0..400 {
        let mut lines: Vec<String> = EXAMPLE.lines().map(String::from).collect();
        for _ in 0..1 + dice.below(2) {
            let at = dice.below(lines.len());
            let value = ["~", "[]", "{}", "1", "[~]", "true", "x", "!ref a", "(é)", "{goto: ~}"][dice.below(10)];
            lines[at] = lines[at].rsplit_once(": ").map_or(String::new(), |(key, _)| format!("{key}: {value}"));
        }
        let (platform, findings) = load_with(&lines.join("\n"), &[MAIL]);
        LetsFlow::analyse(&SourceFile::new("", lines.join("\n")), &|_, _| Some(Ok(SourceFile::new(MAIL.0, MAIL.1))));
        assert_eq!(platform.catalog().models.is_empty(), findings.iter().any(|finding| finding.is_error()));
        refused += usize::from(platform.catalog().models.is_empty());
    }
    assert!((100..390).contains(&refused), "{refused}");
}
