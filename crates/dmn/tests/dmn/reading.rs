//! Faulty models, and whose engine a file is for.

use crate::support::*;
use runthrough_core::ModelId;
use runthrough_dmn::Decisions;
use runthrough_source::{Severity, SourceFile};

#[test]
fn a_syntax_error_points_at_its_character_however_the_text_is_escaped() {
    for cell in ["&lt; 5 &#8364;uro §", "<![CDATA[< 5 §]]>", "&lt; 5\r\n  §", "<!-- é -->5 §"] {
        let source = file("m", &decision("d", &table("", "n => out\nCELL => 1").replace("CELL", cell)));
        let (_, problems) = Decisions::read(&[&source], STANDARD, ModelId(0));
        let expected = source.position(source.text.find(['§']).unwrap());
        let expected =
            if cell.contains("8364") { source.position(source.text.find("&#8364;").unwrap()) } else { expected };
        assert_eq!((problems[0].line, problems[0].column), expected, "{cell}");
        assert!(problems[0].message.contains("rule 1, input 1 of d"));
    }
}

#[test]
fn a_syntax_error_is_a_warning_where_the_engine_deploys_the_model() {
    let model = decision("d", &table("", "n => out\n> > => 1"));
    let severities = [STANDARD, CAMUNDA8, CAMUNDA7, FLOWABLE].map(|dialect| problems(dialect, &model)[0].severity);
    assert_eq!(severities, [Severity::Error, Severity::Error, Severity::Warning, Severity::Warning]);
}

#[test]
fn each_fault_is_an_error_with_a_remedy() {
    let one = literal_expression("1");
    for (dialect, content, words) in [
        (STANDARD, decision("a", &(requires("#b") + &one)) + &decision("b", &(requires("#a") + &one)), "in a circle"),
        (STANDARD, decision("a", &(requires("#nobody") + &one)), "no element has the id `#nobody`"),
        (STANDARD, decision("a", &one).repeat(2), "is used twice"),
        (STANDARD, "<import name='x' namespace='urn:x'/>".into(), "no model has the imported namespace"),
        (STANDARD, "<itemDefinition name='t'><typeRef>t</typeRef></itemDefinition>".into(), "is defined by itself"),
        (STANDARD, decision("d", &table("hitPolicy='FRIST'", "n => out")), "there is no hitPolicy `FRIST`"),
        (STANDARD, decision("d", &table("", "n => out\n1 | 2 => 3")), "has 2 of `inputEntry`"),
        (STANDARD, decision("d", &table("", "n => out | out")), "no name of its own"),
        (
            CAMUNDA7,
            decision("d", &table("hitPolicy='PRIORITY'", "n => out")),
            "does not support the hit policy PRIORITY",
        ),
    ] {
        let found = problems(dialect, &content);
        assert!(
            found.iter().any(|it| it.is_error() && it.message.contains(words) && it.remedy.is_some()),
            "{words}: {found:?}"
        );
    }
}

#[test]
fn an_external_function_is_unsupported_and_stops_a_run() {
    let content = decision("d", &literal_expression("(function(x) external {java: {}})(1)"));
    assert_eq!(problems(STANDARD, &content)[0].severity, Severity::Unsupported);
    assert!(Model::new(STANDARD, &content).answer("{}").contains("Unsupported"));
}

#[test]
fn without_a_dialect_the_namespaces_tell_the_vendor() {
    let content = decision("d", &table("hitPolicy='COLLECT'", "n => out: number\n1 => 1 / 4\n1 => 1 / 3\n2 => "));
    for (attributes, given, result) in [
        ("", 1, "[0.25, 0.3333333333333333333333333333333333]"),
        ("namespace='http://operaton.org/schema/1.0/dmn'", 1, "[0.25, 0.3333333333333333]"),
        ("namespace='http://camunda.org/schema/1.0/dmn'", 2, "[null]"),
        ("namespace='http://www.flowable.org/dmn'", 2, "[]"),
    ] {
        let source = SourceFile::new("m.dmn", format!("<definitions {attributes}>{content}</definitions>"));
        assert_eq!(Model::of_files(None, &[&source]).answer(&format!("{{n: {given}}}")), result, "{attributes}");
    }
}
