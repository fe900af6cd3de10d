//! Decisions as the standard defines them.

use crate::support::*;

const OVERLAPPING: &str = "n => out; 30, 10, 20
    > 0 => 10
    > 1 => 20
    > 2 => 30";

#[test]
fn each_hit_policy_picks_its_rules() {
    for (policy, result, rules, nothing) in [
        ("FIRST", "10", vec![1], "null"),
        ("PRIORITY", "30", vec![3], "null"),
        ("RULE ORDER", "[10, 20, 30]", vec![1, 2, 3], "[]"),
        ("OUTPUT ORDER", "[30, 10, 20]", vec![3, 1, 2], "[]"),
        ("COLLECT", "[10, 20, 30]", vec![1, 2, 3], "[]"),
        ("COLLECT SUM", "60", vec![1, 2, 3], "null"),
        ("COLLECT MIN", "10", vec![1, 2, 3], "null"),
        ("COLLECT MAX", "30", vec![1, 2, 3], "null"),
        ("COLLECT COUNT", "3", vec![1, 2, 3], "0"),
    ] {
        let model = Model::table(STANDARD, policy, OVERLAPPING);
        assert_eq!((model.answer("{n: 5}"), model.matched("{n: 5}")), (result.into(), rules), "{policy}");
        assert_eq!(model.answer("{n: 0}"), nothing, "{policy}");
        assert!(model.decide("{n: 0}").is_empty());
    }
}

#[test]
fn a_broken_hit_policy_is_refused_and_names_the_rules() {
    for policy in ["UNIQUE", "ANY"] {
        let model = Model::table(STANDARD, policy, OVERLAPPING);
        assert_eq!(model.answer("{n: 1}"), "10");
        assert!(model.answer("{n: 2}").ends_with(&format!("{policy} hit policy: rules 1 and 2 of d match")));
    }
    assert_eq!(
        Model::table(STANDARD, "ANY", "n => a | b\n> 0 => 1 | 2\n> 1 => 1.0 | 2").answer("{n: 5}"),
        "{a: 1, b: 2}"
    );
}

#[test]
fn a_default_answers_where_no_rule_does() {
    let default = format!("<defaultOutputEntry>{}</defaultOutputEntry></output>", text("n * 2"));
    let model = Model::new(STANDARD, &decision("d", &table("", OVERLAPPING).replace("</output>", &default)));
    assert_eq!(model.answer("{n: -4}"), "-8");
}

#[test]
fn boxed_expressions_nest() {
    let boxed = |tag: &str, content: &str| format!("<{tag}>{}</{tag}>", literal_expression(content));
    let entry = |name: &str, content: &str| format!("<contextEntry><variable name='{name}'/>{content}</contextEntry>");
    let row = |a, b| format!("<row>{}{}</row>", literal_expression(a), literal_expression(b));
    let entries = [
        entry(
            "price-list",
            &format!("<relation><column name='n'/><column name='m'/>{}{}</relation>", row("1", "n"), row("2", "0")),
        ),
        entry("dear", &format!("<filter>{}{}</filter>", boxed("in", "price-list"), boxed("match", "item.m > 0"))),
        entry(
            "twice",
            &format!(
                "<functionDefinition><formalParameter name='x'/>{}</functionDefinition>",
                literal_expression("x * 2")
            ),
        ),
        entry(
            "all",
            &format!("<for iteratorVariable='p'>{}{}</for>", boxed("in", "dear"), boxed("return", "twice(p.m)")),
        ),
        entry(
            "any",
            &format!("<some iteratorVariable='p'>{}{}</some>", boxed("in", "all"), boxed("satisfies", "p > 10")),
        ),
        format!(
            "<contextEntry><conditional>{}{}{}</conditional></contextEntry>",
            boxed("if", "any"),
            boxed("then", "all"),
            boxed("else", "0")
        ),
    ];
    let model = Model::new(STANDARD, &decision("d", &format!("<context>{}</context>", entries.concat())));
    assert_eq!([model.answer("{n: 7}"), model.answer("{n: 3}")], ["[14]", "0"]);
}

#[test]
fn a_knowledge_model_is_invoked_and_may_call_itself() {
    let model = Model::new(
        STANDARD,
        &format!(
            "<businessKnowledgeModel id='k' name='count-down'><encapsulatedLogic><formalParameter name='from' typeRef='number'/>{}
            </encapsulatedLogic></businessKnowledgeModel>{}",
            table("", "from => out\n0 => []\n> 0 => concatenate([from], count-down(from - 1))"),
            decision(
                "d",
                &format!(
                    "<knowledgeRequirement><requiredKnowledge href='#k'/></knowledgeRequirement>
                    <invocation>{}<binding><parameter name='from'/>{}</binding></invocation>",
                    literal_expression("count-down"),
                    literal_expression("n")
                )
            )
        ),
    );
    assert_eq!([model.answer("{n: 3}"), model.answer("{n: \"3\"}")], ["[3, 2, 1]", "null"]);
}

#[test]
fn a_service_takes_its_input_decisions_as_arguments() {
    let service =
        "<decisionService id='s' name='s'><outputDecision href='#b'/><inputDecision href='#a'/></decisionService>";
    let caller = format!(
        "<knowledgeRequirement><requiredKnowledge href='#s'/></knowledgeRequirement>{}",
        literal_expression("s(10)")
    );
    let parts = [
        decision("a", &literal_expression("1")),
        decision("b", &(requires("#a") + &literal_expression("a + 1"))),
        decision("d", &caller),
    ];
    let model = Model::new(STANDARD, &(parts.concat() + service));
    assert_eq!(model.answer("{}"), "11");
    assert_eq!(model.run("s", "{a: 5}", false).0.unwrap().result(), 6.into());
    assert_eq!(model.run("b", "{a: 5}", false).0.unwrap().result(), 2.into());
}

#[test]
fn an_import_is_read_through_its_name_even_where_ids_clash() {
    let rates = file("rates", &decision("d", &literal_expression("0.2")));
    let import = "<import name='Tax-rates' namespace='urn:rates'/>".to_owned();
    let main =
        file("main", &(import + &decision("d", &(requires("urn:rates#d") + &literal_expression("Tax-rates.d * 50")))));
    assert_eq!(Model::of_files(STANDARD, &[&rates, &main]).answer("{}"), "10");
}

#[test]
fn input_data_is_held_to_its_item_definition() {
    let model = Model::new(
        STANDARD,
        &format!(
            "<itemDefinition name='tPerson'><itemComponent name='born'><typeRef>date</typeRef></itemComponent>
            <itemComponent name='sex'><typeRef>string</typeRef><allowedValues>{}</allowedValues></itemComponent></itemDefinition>
            <inputData id='p' name='p'><variable name='p' typeRef='tPerson'/></inputData>{}",
            text(r#""f", "m", "x""#),
            decision("d", &format!("<informationRequirement><requiredInput href='#p'/></informationRequirement>{}", literal_expression("p.born.year")))
        ),
    );
    assert_eq!(model.answer(r#"{p: {born: "1990-05-01"}}"#), "1990");
    let wrong = r#"{p: {born: "1990-05-01", sex: "?"}}"#;
    assert_eq!(model.answer(wrong), "null");
    assert!(model.notes(wrong)[0].ends_with("does not fit the type tPerson"));
}

#[test]
fn a_long_chain_of_decisions_needs_no_deep_stack() {
    let link = |n: usize| {
        decision(
            &format!("d{n}"),
            &(requires(&format!("#d{}", n - 1)) + &literal_expression(&format!("d{} + 1", n - 1))),
        )
    };
    let model =
        Model::new(STANDARD, &(decision("d0", &literal_expression("0")) + &(1..5000).map(link).collect::<String>()));
    assert_eq!(model.run("d4999", "{}", false).0.unwrap().result(), 4999.into());
}

#[test]
fn notes_name_the_match_and_the_cell_that_stopped_the_nearest_rule() {
    let model = Model::table(
        STANDARD,
        "FIRST",
        "n | kind => out\n> 9 | \"a\" => 1\n> 9 | \"b\" => 2\n- | - => 3\n< 9 | - => 4",
    );
    assert_eq!(
        model.notes(r#"{n: 5, kind: "b"}"#),
        [
            r#"in d, rule 3 matched (m.dmn:4) where `n` is 5, `kind` is "b""#,
            "rule 4 would match too, but the hit policy is FIRST",
            "rule 2 came nearest (m.dmn:3): `n` is 5, which fails `> 9`",
        ]
    );
    assert_eq!(model.notes("{n: 5}")[0], "FEEL gives null: there is no variable `kind`");
}
