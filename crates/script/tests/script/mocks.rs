//! The application's code: which key a call has, and what answers it.

use crate::engine::Engine;
use runthrough_core::{Dialect, FaultKind, Value};
use runthrough_java::Thrown;
use runthrough_script::Script;

/// Each calls the key once, with the argument 3, and gives its result.
const CALLS: &[(&str, &str, &str)] = &[
    ("juel", "${rates.of(n)}", "rates.of"),
    ("juel", "${lookUp(n)}", "lookUp"),
    ("juel", "${app:rate(n)}", "app:rate"),
    ("juel", "${user.checkToken(n)}", "user.checkToken"),
    ("groovy", "rates.of(n)", "rates.of"),
    ("groovy", "submission(n)", "submission"),
    ("groovy", "import com.acme.*\ndef r = new Rates()\nr.of(n)", "Rates.of"),
    ("groovy", "import com.acme.Rates\nRates r = new Rates(1)\nreturn r.of(n)", "Rates.of"),
    ("groovy", "new com.acme.Rates().of n", "Rates.of"),
    ("groovy", "com.acme.Rates.of(n)", "Rates.of"),
    ("groovy", "Rates.of(n)", "Rates.of"),
    ("groovy", "import static com.acme.Rates.of\nof(n)", "Rates.of"),
    ("groovy", "user.checkToken(n)", "user.checkToken"),
    ("javascript", "rates.of(n)", "rates.of"),
    ("javascript", "lookUp(n)", "lookUp"),
    ("javascript", "user.checkToken(n)", "user.checkToken"),
    ("javascript", "com.acme.Rates.of(n)", "Rates.of"),
    ("javascript", "new com.acme.Rates().of(n)", "Rates.of"),
    ("javascript", "var R = Java.type('com.acme.Rates'); var r = new R(); r.of(n)", "Rates.of"),
];

fn engines() -> [Engine; 2] {
    [Dialect::Camunda7, Dialect::Flowable].map(Engine::new)
}

#[test]
fn a_mock_answers_a_call_and_sees_its_arguments() {
    for (format, source, key) in CALLS {
        for mut engine in engines() {
            engine.mocks.insert((*key).into(), "answer".into());
            assert_eq!(engine.run(format, source), Ok("answer".into()), "{source}");
            assert_eq!(engine.called, [((*key).into(), vec![Value::Int(3)])], "{source}");
        }
    }
}

#[test]
fn a_script_lists_the_key_that_it_needs() {
    for (format, source, key) in CALLS {
        assert_eq!(Script::new(format, source).calls(), [*key], "{source}");
    }
}

#[test]
fn java_s_own_methods_are_not_listed_as_mocks() {
    for (format, source) in [
        ("juel", "${execution.getVariable('a').size() + word.length() + S(text).prop('a').value() + now().time}"),
        (
            "groovy",
            "def f(x) { x }\nprintln f(nums.collect { it.abs() }.sum()) + new Date().time + Math.max(1, 2) + word.trim()",
        ),
        (
            "javascript",
            "function f(x) { return x.foo() } var l = new java.util.ArrayList(); l.add(f(word.slice(1))); print(JSON.parse(text))",
        ),
    ] {
        assert_eq!(Script::new(format, source).calls(), [""; 0], "{source}");
    }
}

#[test]
fn a_call_without_a_mock_is_a_fault_that_shows_the_mock_to_add() {
    for (format, source, key) in CALLS {
        let Err(Thrown::Fault(fault)) = Engine::new(Dialect::Camunda7).run(format, source) else { panic!("{source}") };
        assert_eq!(fault.kind, FaultKind::Unmocked, "{source}");
        assert!(fault.remedy.unwrap().contains(&format!("beans: {{\"{key}\":")), "{source}");
    }
}

#[test]
fn the_mock_for_all_code_answers_only_a_call_whose_result_is_not_used() {
    for (format, source, _) in CALLS.iter().filter(|(_, source, _)| !source.contains("return")) {
        let mut engine = Engine::new(Dialect::Camunda7);
        engine.mocks.insert("*".into(), Value::Null);
        assert_eq!(Script::new(format, source).execute(&mut engine), Ok(()), "{source}");
        assert!(matches!(engine.run(format, source), Err(Thrown::Fault(_))), "{source}");
    }
    for (format, source) in
        [("juel", "${!rates.ok()}"), ("groovy", "if (rates.ok()) 1"), ("javascript", "var a = rates.ok();")]
    {
        let mut engine = Engine::new(Dialect::Camunda7);
        engine.mocks.insert("*".into(), Value::Null);
        assert!(matches!(Script::new(format, source).execute(&mut engine), Err(Thrown::Fault(_))), "{source}");
    }
}

#[test]
fn a_map_stands_for_an_object_with_getters_and_setters() {
    for (format, source) in [
        ("juel", "${user.setAge(user.getAge() + 1)}${opts.isFast()}"),
        ("groovy", "user.setAge(user.getAge() + 1); '' + opts.isFast()"),
        ("javascript", "user.setAge(user.getAge() + 1); '' + opts.isFast()"),
    ] {
        let mut engine = Engine::new(Dialect::Camunda7);
        assert_eq!(engine.run(format, source), Ok("true".into()));
        assert_eq!(engine.vars.get("user").unwrap().as_map().unwrap().get("age").unwrap().as_i64(), Some(86));
    }
}

#[test]
fn a_property_of_a_bean_or_class_takes_the_mock_of_its_name_or_getter() {
    for (format, source, key) in [
        ("juel", "${config.url}", "config.url"),
        ("juel", "${config.url}", "config.getUrl"),
        ("groovy", "new Config().url", "Config.getUrl"),
        ("groovy", "Status.OPEN", "Status.OPEN"),
    ] {
        let mut engine = Engine::new(Dialect::Camunda7);
        engine.mocks.insert(key.into(), 1.into());
        assert_eq!(engine.run(format, source), Ok(1.into()), "{source}");
    }
}

#[test]
fn an_unknown_name_without_a_call_is_the_engine_s_exception() {
    for (format, source) in [("juel", "${nope.a}"), ("groovy", "nope.a"), ("javascript", "nope.a")] {
        for mut engine in engines() {
            assert!(
                matches!(engine.run(format, source), Err(Thrown::Exception(message)) if message.contains("nope")),
                "{source}"
            );
        }
    }
}
