//! Decisions, the DMN TCK's test files, and the analysis of tables.

use crate::support::{Sandbox, example};

fn loan(file: &str) -> String {
    std::fs::read_to_string(example(&format!("loan/{file}"))).unwrap()
}

/// The loan example's model beside these test cases.
fn kit(cases: &str) -> Sandbox {
    let tests = loan("loan-test-01.xml");
    let head = &tests[..tests.find("<testCase ").unwrap()];
    Sandbox::new().file("loan.dmn", loan("loan.dmn")).file("cases.xml", format!("{head}{cases}</testCases>"))
}

#[test]
fn the_example_passes_with_every_rule_covered_and_no_findings() {
    Sandbox::new().run(&["test", &example("loan")]).exits(0).says("6 passed").says("4/4 rules");
    Sandbox::new().run(&["check", &example("loan")]).exits(0).says("0 warnings");
}

#[test]
fn a_failed_decide_shows_the_match_and_the_cell_that_stopped_the_nearest_rule() {
    let suite = loan("loan.test.yaml").replace("verdict: review", "verdict: approve");
    let sandbox = Sandbox::new().file("loan.dmn", loan("loan.dmn")).file("loan.test.yaml", suite);
    sandbox.run(&["test"]).exits(1).says("rule 3 matched").says("`Existing customer` is false, which fails `true`");
}

#[test]
fn check_reports_a_gap_and_an_overlap_with_examples() {
    let model = loan("loan.dmn").replace("&gt; 0.4", "&gt; 0.5").replace("&lt;= 0.25", "&lt;= 0.3");
    let outcome = Sandbox::new().file("loan.dmn", model).run(&["check"]);
    outcome
        .says("gap: no rule of Verdict matches")
        .says("= 0.5")
        .says("rules 1 and 2 of Verdict both match")
        .says("= 0.3");
}

#[test]
fn a_syntax_error_names_its_cell_and_column() {
    let model = loan("loan.dmn").replace("&gt; 0.4", "&gt; 0.4 || x");
    Sandbox::new()
        .file("loan.dmn", model)
        .run(&["check"])
        .exits(1)
        .says("loan.dmn:57:36")
        .says("rule 4, input 1 of Verdict");
}

#[test]
fn endless_recursion_ends_with_a_message() {
    let model =
        loan("loan.dmn").replace("amount * rate / (1 - (1 + rate) ** -periods)", "Annuity(amount, rate, periods)");
    let sandbox = Sandbox::new().file("loan.dmn", model).file("loan.test.yaml", loan("loan.test.yaml"));
    sandbox.run(&["test"]).exits(1).says("calls itself without end");
}

#[test]
fn the_kits_numbers_count_to_eight_places() {
    for (expected, code) in [("531.850000001", 0), ("531.8500001", 1)] {
        let tests = loan("loan-test-01.xml").replace("531.85", expected);
        Sandbox::new().file("loan.dmn", loan("loan.dmn")).file("t.xml", tests).run(&["test"]).exits(code);
    }
}

#[test]
fn the_kits_error_result_takes_null_or_a_refusal_but_no_value() {
    let case = r#"<testCase><resultNode name="Verdict" errorResult="true"/></testCase>"#;
    kit(case).run(&["test"]).exits(0);
    for (rules, code) in [(&["&gt; 0.4"][..], 1), (&["&gt; 0.4", "&lt;= 0.25"], 0)] {
        let model = rules.iter().fold(loan("loan.dmn"), |model, cell| model.replace(cell, "-"));
        kit(case).file("loan.dmn", model).run(&["test"]).exits(code);
    }
}

#[test]
fn a_case_that_cannot_be_read_fails_by_itself() {
    let good =
        r#"<testCase><resultNode name="Verdict"><expected><value xsi:nil="true"/></expected></resultNode></testCase>"#;
    for (bad, words) in [
        (good.replace("resultNode", "resultnode"), "did you mean `resultNode`?"),
        (good.replace(r#"xsi:nil="true"/>"#, r#"xsi:type="xsd:decimal">1,5</value>"#), "cannot read `1,5` as decimal"),
        (good.replace("</expected>", "</expected><expected/>"), "has one `expected`"),
        (good.replace("<expected>", "<expected><value>1</value><value>2</value>"), "has a value already"),
        (good.replace("<testCase>", r#"<testCase type="service">"#), "not a type of `testCase`"),
        (good.replace("name=", r#"errorResult="yes" name="#), "`errorResult` is `yes`"),
        ("<testCase/>".into(), "checks nothing"),
    ] {
        kit(&format!("{good}{bad}")).run(&["test"]).exits(1).says(words).says("1 passed");
    }
}

#[test]
fn a_case_that_needs_java_is_skipped_as_unsupported() {
    let model = loan("loan.dmn").replace("<encapsulatedLogic>", r#"<encapsulatedLogic kind="Java">"#);
    let outcome = Sandbox::new()
        .file("loan.dmn", model)
        .file("t.xml", loan("loan-test-01.xml"))
        .run(&["test", "--format", "json"]);
    assert_eq!(outcome.json()["summary"]["skipped"], 1);
    outcome.says("unsupported");
}

#[test]
fn an_emptied_test_file_is_reported() {
    Sandbox::new().file("loan-test-01.xml", "").run(&["test"]).exits(2).says("the file is empty");
}

#[test]
fn a_camunda_7_function_of_the_application_is_mocked_as_a_bean() {
    let model = r#"<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" namespace="http://camunda.org/schema/1.0/dmn">
        <decision id="d"><variable name="v"/><literalExpression><text>score(1) + 1</text></literalExpression></decision>
        </definitions>"#;
    let suite = "models: [m.dmn]\nscenarios: [{name: s, steps: [{decide: d, result: 8}]}]\n";
    let sandbox = Sandbox::new().file("m.dmn", model).file("s.test.yaml", suite);
    sandbox.run(&["test"]).exits(1).says("`score` is not built in");
    sandbox.file("s.test.yaml", format!("{suite}beans: {{score: 7}}")).run(&["test"]).exits(0);
}

#[test]
fn a_misspelt_input_is_an_error_but_an_unread_one_is_not() {
    let run = |input: &str| {
        let suite =
            format!("scenarios: [{{name: s, steps: [{{decide: Instalment, with: {{{input}: 1}}, result: null}}]}}]");
        Sandbox::new().file("loan.dmn", loan("loan.dmn")).file("s.test.yaml", suite).run(&["test"])
    };
    run("Lona").exits(2).says("no decision reads `Lona`").says("did you mean `Loan`?");
    run("colour").exits(0);
}

#[test]
fn check_reports_misspelt_names_in_the_xml_and_in_feel() {
    for (old, new, code, expected) in [
        ("hitPolicy", "hitpolicy", 1, "did you mean `hitPolicy`?"),
        ("literalExpression", "literalExpresion", 1, "did you mean `literalExpression`?"),
        ("<text>true</text>", "<txt>true</txt>", 1, "did you mean `text`?"),
        ("round half up", "round haf up", 0, "there is no function `round haf up`"),
        ("/ Monthly income", "/ Monthly incme", 0, "did you mean `Monthly income`?"),
    ] {
        Sandbox::new().file("loan.dmn", loan("loan.dmn").replace(old, new)).run(&["check"]).exits(code).says(expected);
    }
}
