//! What we cannot run or will not finish stops with a message, and no script can catch that.

use crate::engine::Engine;
use runthrough_core::{Dialect, Fault, FaultKind};
use runthrough_java::Thrown;
use runthrough_script::Script;

/// On a stack of the size that the product's workers have.
fn fault(format: &'static str, source: impl Into<String>) -> Fault {
    let source = source.into();
    let run = move || match Engine::new(Dialect::Camunda7).run(format, &source) {
        Err(Thrown::Fault(fault)) => *fault,
        other => panic!("{source:.80} gave {other:?}"),
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn a_construct_outside_the_subset_names_its_line_and_the_mock_to_add() {
    for (format, source) in
        [("groovy", "1\nclass A {}"), ("groovy", "1\nword.toURI()"), ("javascript", "1;\nn.toLocaleString()")]
    {
        let fault = fault(format, source);
        assert_eq!(fault.kind, FaultKind::Unsupported);
        assert!(fault.message.contains("line 2") && fault.remedy.as_ref().unwrap().contains("mocks:"), "{fault}");
    }
    assert!(fault("freemarker", "${n}").message.contains("`freemarker`"));
}

#[test]
fn no_catch_or_finally_hides_a_fault() {
    assert_eq!(
        fault("groovy", "try { rates.of(1) } catch (Throwable t) { 1 } finally { return 2 }").kind,
        FaultKind::Unmocked
    );
    assert_eq!(fault("javascript", "try { rates.of(1) } catch (e) { 1 }").kind, FaultKind::Unmocked);
    assert_eq!(
        fault("javascript", "try { nums.forEach(function () { rates.of(1) }) } catch (e) { 1 }").kind,
        FaultKind::Unmocked
    );
}

#[test]
fn files_sockets_and_processes_are_only_ever_mocks() {
    for (format, source) in [
        ("groovy", "new File('notes.txt').text"),
        ("groovy", "'true'.execute()"),
        ("groovy", "new ProcessBuilder('true').start()"),
        ("groovy", "new Socket().isBound()"),
        ("groovy", "System.getenv('LANG')"),
        ("groovy", "Class.forName('java.io.File')"),
        ("juel", "${word.getClass().forName('java.lang.Runtime')}"),
        ("javascript", "new java.io.File('notes.txt').exists()"),
        ("javascript", "load('notes.js')"),
        ("javascript", "require('fs')"),
    ] {
        assert_ne!(fault(format, source).kind, FaultKind::Limit, "{source}");
    }
}

#[test]
fn an_endless_loop_ends_at_the_limit_of_steps() {
    for (format, source) in [
        ("groovy", "while (true) { try { } catch (e) { } }"),
        ("javascript", "for (;;) { try { for (;;); } catch (e) {} }"),
    ] {
        assert!(fault(format, source).to_string().contains("RUNTHROUGH_MAX_SCRIPT_STEPS"), "{source}");
    }
}

#[test]
fn endless_recursion_or_growth_ends_at_a_limit() {
    for (format, source) in [
        ("groovy", "def f() { f() }; f()"),
        ("groovy", "def c; c = { nums.each(c) }; c()"),
        ("groovy", "def s = 'x'; while (true) s += s"),
        ("groovy", "def l = [1]; while (true) l = l + l"),
        ("groovy", "def kept = []; while (true) kept << [0] * 500000"),
        ("groovy", "'x' * 2000000000"),
        ("groovy", "(1..2000000000).toList()"),
        ("groovy", "def l = []; 60.times { l = [l, l] }; l.toString()"),
        ("groovy", "def l = []; 50000.times { l = [l] }; l"),
        ("groovy", "nums << nums; 1"),
        ("groovy", "user.me = user; groovy.json.JsonOutput.toJson(user)"),
        ("groovy", "S('[' * 1000)"),
        ("groovy", "('a' * 40 + 'b') ==~ /(a+)+\\1$/"),
        ("juel", "${word.repeat(2000000000)}"),
        ("javascript", "function f() { f() } f()"),
        ("javascript", "var l = []; for (;;) l.push(new ArrayBuffer(1 << 22))"),
    ] {
        assert_eq!(fault(format, source).kind, FaultKind::Limit, "{source}");
    }
}

#[test]
fn deep_nesting_is_refused_before_it_runs() {
    for source in [
        "(".repeat(500) + "1" + &")".repeat(500),
        "1+".repeat(50_000) + "1",
        "!".repeat(50_000) + "1",
        "\"${".repeat(50_000),
    ] {
        assert!(fault("groovy", source).message.contains("RUNTHROUGH_MAX_SCRIPT_DEPTH"));
    }
}

#[test]
fn a_problem_has_its_line_and_says_whether_the_engines_share_it() {
    for (format, source, unsupported) in [
        ("groovy", "1\nfoo(1, 2", false),
        ("groovy", "1\r\n'open\r\n2", false),
        ("groovy", "def a\ndef a", false),
        ("groovy", "1\n@Field int a", true),
        ("JavaScript", "1;\nvar = 2", false),
        ("JUEL", "text\n${a +}", false),
    ] {
        let problem = Script::new(format, source).problem().unwrap();
        assert_eq!((problem.line, problem.unsupported), (2, unsupported), "{source}");
    }
    assert_eq!(Script::new("js", "for each (var a in b) throw a").problem(), None);
}

#[test]
fn reading_a_view_after_each_of_many_changes_ends_at_a_limit() {
    let source = "def m = [:]; def k = m.keySet(); (1..40000).each { m[it] = it; k.iterator().next() }";
    assert!(fault("groovy", source).to_string().contains("RUNTHROUGH_MAX_SCRIPT_SIZE"));
}
