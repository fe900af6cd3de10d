//! Runs repeat exactly, and leave nothing behind but what they store.

use crate::engine::Engine;
use runthrough_core::{Dialect, Time, Value};
use runthrough_java::Thrown;
use runthrough_script::Script;

const DIALECTS: [Dialect; 2] = [Dialect::Camunda7, Dialect::Flowable];

#[test]
fn a_javascript_run_sees_nothing_of_the_one_before() {
    for dialect in DIALECTS {
        for first in [
            "a = 1",
            "var a = 1",
            "function a() {}",
            "JSON = 1; a = 1",
            "Math.a = 1",
            "Array.prototype.a = 1",
            "a = 1; throw 1",
        ] {
            let mut engine = Engine::new(dialect);
            _ = engine.run("js", first);
            let seen = engine.run("js", "[typeof a, typeof JSON, typeof Math.a, typeof [].a].join()");
            assert_eq!(seen, Ok("undefined,object,undefined,undefined".into()), "{first}");
        }
    }
}

#[test]
fn every_way_to_the_time_reads_the_virtual_clock() {
    for (format, source) in [
        ("juel", "${now().time}"),
        ("juel", "${dateTime().millis}"),
        ("groovy", "new Date().time"),
        ("groovy", "System.currentTimeMillis()"),
        ("groovy", "Calendar.instance.timeInMillis"),
        ("groovy", "java.time.Instant.now().toEpochMilli()"),
        ("groovy", "java.time.LocalDateTime.now().toInstant(java.time.ZoneOffset.UTC).toEpochMilli()"),
        ("javascript", "Date.now()"),
        ("javascript", "new Date().getTime()"),
        ("javascript", "new (new Date(0).constructor)().getTime()"),
        ("javascript", "new java.util.Date().getTime()"),
    ] {
        assert_eq!(
            Engine::new(Dialect::Camunda7).run(format, source).unwrap().as_f64(),
            Some(Time::START.0 as f64),
            "{source}"
        );
    }
}

#[test]
fn random_numbers_differ_within_a_run_and_repeat_between_runs() {
    for (format, source) in [
        ("groovy", "Math.random()"),
        ("groovy", "new Random().nextInt(1000000)"),
        ("groovy", "UUID.randomUUID()"),
        ("js", "Math.random()"),
    ] {
        let twice = || {
            let mut engine = Engine::new(Dialect::Camunda7);
            [(); 2].map(|()| engine.run(format, source).unwrap())
        };
        let [first, second] = twice();
        assert_ne!(first, second);
        assert_eq!([first, second], twice());
    }
}

#[test]
fn groovy_s_globals_become_variables_only_where_the_task_stores_them() {
    let (script, mut engine) =
        (Script::new("groovy", "def own = 1; n += own; fresh = n"), Engine::new(Dialect::Flowable));
    script.execute(&mut engine).unwrap();
    assert_eq!(["n", "fresh"].map(|name| engine.vars.get(name)), [Some(&Value::Int(3)), None]);
    script.execute_storing(&mut engine).unwrap();
    assert_eq!(
        ["n", "fresh", "own"].map(|name| engine.vars.get(name)),
        [Some(&Value::Int(4)), Some(&Value::Int(4)), None]
    );
}

#[test]
fn a_change_in_place_is_stored_though_the_script_ends_in_a_bpmn_error() {
    for package in ["org.camunda.bpm", "org.operaton.bpm", "org.flowable", "org.activiti"] {
        let mut engine = Engine::new(Dialect::Camunda7);
        let result =
            engine.run("groovy", &format!("nil << 1; throw new {package}.engine.delegate.BpmnError('NO', 'why')"));
        assert_eq!(result, Err(Thrown::BpmnError { code: "NO".into(), message: Some("why".into()) }));
        assert_eq!(engine.vars.get("nil"), Some(&Value::list([1.into()])));
    }
}

#[test]
fn a_stored_object_keeps_its_class_for_the_next_script() {
    for (made, asked, answer) in [
        ("[1, 2] as Set", "kept.add(1)", "false"),
        ("line.split(';')", "kept.length", "4"),
        ("[1: 'a']", "kept[1]", "a"),
        ("2.50", "kept * 2", "5.00"),
        ("java.time.LocalDate.parse(day)", "kept.plusDays(1)", "2023-02-01"),
        ("S(xml)", "kept.attr('a')", "1"),
    ] {
        let mut engine = Engine::new(Dialect::Camunda7);
        let kept = engine.run("groovy", made).unwrap();
        engine.vars.insert("kept".into(), kept);
        assert_eq!(engine.run("groovy", &format!("'' + ({asked})")), Ok(answer.into()), "{made}");
    }
}

#[test]
fn dates_have_the_methods_of_groovy_s_optional_modules() {
    let source = "[(then + 4).format('dd.MM.'), later - then, then.toLocalDate().format('yy'), Date.parse('yyyy', '2024') == later].join(' ')";
    assert_eq!(Engine::new(Dialect::Camunda7).run("groovy", source), Ok("01.11. 65 23 true".into()));
}

#[test]
fn a_spin_value_that_is_changed_in_place_is_not_stored() {
    let mut engine = Engine::new(Dialect::Camunda7);
    engine.run("groovy", "node.prop('a', 2); 0").unwrap();
    let a = |vars: &runthrough_core::Vars| vars.get("node")?.plain().as_map()?.get("a")?.as_i64();
    assert_eq!((a(&engine.vars), a(&engine.unsaved)), (Some(1), Some(2)));
}
