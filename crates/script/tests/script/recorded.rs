//! Snippets with what the real engines made of them; `cases/README.md` has the format.

use crate::engine::Engine;
use runthrough_core::{Dialect, Value};
use runthrough_java::{Thrown, double_text, to_text};

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn rendered(value: &Value) -> String {
    match (value, value.plain()) {
        (Value::Json(_), _) => format!("json {}", to_text(value)),
        (_, Value::List(items)) => format!("[{}]", joined(items.iter().map(rendered))),
        (_, Value::Map(entries)) => {
            format!("{{{}}}", joined(entries.iter().map(|(key, value)| format!("{key}: {}", rendered(value)))))
        }
        (_, Value::Decimal(_)) => format!("{}G", to_text(value)),
        (Value::Text(text), _) => format!("'{text}'"),
        (Value::Long(number), _) => format!("{number}L"),
        (Value::Double(number), _) => double_text(*number),
        (Value::Date(time), _) => format!("date {}", time.0),
        (Value::Null | Value::Bool(_) | Value::Int(_), _) => value.to_string(),
        _ => format!("<{}>", to_text(value)),
    }
}

/// Whether the outcome is the expected one, and its text.
fn outcome(format: &str, source: &str, dialect: Dialect, expected: &str) -> (bool, String) {
    let (before, mut engine) = (Engine::new(dialect).vars, Engine::new(dialect));
    let text = match engine.run(format, source) {
        Ok(result) => {
            let changed = engine.vars.iter().filter(|(name, value)| before.get(name) != Some(value));
            let mut changed: Vec<_> = changed.map(|(name, value)| format!("; {name} = {}", rendered(value))).collect();
            changed.sort();
            (rendered(&result) + &changed.concat()).replace('\n', "¶")
        }
        Err(Thrown::Exception(message)) => {
            return (
                expected.strip_prefix("throws").is_some_and(|class| message.contains(class.trim())),
                format!("throws {message}"),
            );
        }
        Err(Thrown::BpmnError { code, .. }) => format!("error {code}"),
        Err(Thrown::Fault(fault)) => return (expected == "fault", format!("fault {}", fault.message)),
    };
    (text == expected, text)
}

fn check(format: &str, file: &str) {
    let cases =
        std::fs::read_to_string(format!("{}/tests/script/cases/{file}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut wrong = Vec::new();
    for case in cases.lines() {
        let (source, expected) = case.split_once(" ⟹ ").unwrap();
        let (camunda, flowable) = expected.split_once(" ∥ ").unwrap_or((expected, expected));
        for (dialect, expected) in [(Dialect::Camunda7, camunda), (Dialect::Flowable, flowable)] {
            let (right, actual) = outcome(format, &source.replace('¶', "\n"), dialect, expected);
            if !right && expected != "-" {
                wrong.push(format!("{source}\n    {dialect} gives {expected}\n    we give {actual}"));
            }
        }
    }
    assert!(!cases.is_empty() && wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}

macro_rules! recorded {
    ($($test:ident: $format:literal in $file:literal,)*) => {
        $(#[test]
        fn $test() {
            check($format, $file);
        })*
    };
}

recorded! {
    juel_gives_what_the_engines_give: "juel" in "juel",
    groovy_s_syntax_means_what_it_does_on_the_engines: "groovy" in "groovy-syntax",
    groovy_s_methods_give_what_they_give_on_the_engines: "groovy" in "groovy-methods",
    a_view_follows_its_source_or_stops_the_script: "groovy" in "groovy-views",
    java_s_classes_give_what_they_give_on_the_engines: "groovy" in "java-classes",
    what_groovy_and_java_refuse_is_refused_and_no_more: "groovy" in "strictness-groovy",
    what_graal_and_nashorn_refuse_is_refused_and_no_more: "javascript" in "strictness-javascript",
    json_and_xml_give_what_they_give_on_the_engines: "groovy" in "json-and-xml",
    javascript_gives_what_graal_and_nashorn_give: "javascript" in "javascript",
}
