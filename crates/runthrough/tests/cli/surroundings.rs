//! A machine that is short of something, and files that are oddly saved or out of all measure.

use crate::shop::{order, ordered, process, shop};
use crate::support::{Outcome, Sandbox, example};
use std::process::Command;

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_the_memory_cannot_hold_ends_with_a_message() {
    // For each `<`, the XML parser sets room for a node aside.
    let sandbox = Sandbox::new().file("dense.bpmn", "<a/>".repeat(15_000_000));
    capped(&sandbox, 800_000, "check").exits(2).says("dense.bpmn: error: the system has no more memory");
}

#[cfg(target_os = "linux")]
fn capped(sandbox: &Sandbox, kilobytes: u32, arguments: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {kilobytes} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_runthrough")]);
    Outcome::of(shell.current_dir(sandbox.path("")).env("RUNTHROUGH_MAX_STEPS", "100000"))
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_many_threads_do_not_hide_the_limit_that_was_passed() {
    let scenarios = "- {name: a, steps: [{start: p}]}\n".repeat(16);
    let sandbox = Sandbox::new()
        .file("p.bpmn", process("p", r#"<startEvent id="s"/><task id="a"/><task id="b"/>"#, "s>a>b>a"))
        .file("a.test.yaml", format!("scenarios:\n{scenarios}"));
    capped(&sandbox, 900_000, "test --jobs 16").exits(1).says("RUNTHROUGH_MAX_STEPS").says("16 failed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_is_measured_before_it_is_read() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("log.csv")).unwrap().set_len(2 << 30).unwrap();
    capped(&sandbox, 800_000, "learn log.csv").exits(2).says("log.csv: error").says("RUNTHROUGH_MAX_LOG_BYTES");
}

#[test]
fn reading_ends_at_the_first_scenario_with_too_many_steps() {
    let scenarios = "- {name: a, steps: [{wait: 1h}, {wait: 1h}, {wait: 1h}]}\n".repeat(2);
    let sandbox = shop().file("a.test.yaml", format!("scenarios:\n{scenarios}"));
    let outcome = Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_SCENARIO_STEPS", "2"));
    outcome.exits(2).says("a.test.yaml:2:").never_says("a.test.yaml:3:");
}

#[test]
fn a_long_expression_is_shortened_in_a_failure() {
    let outcome = ordered(&format!("{{expect: {{that: {}false}}}}", "item == 'a long text' || ".repeat(40)));
    assert!(outcome.exits(1).says("...` to be true").stdout.lines().all(|line| line.len() < 400));
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_can_be_read_and_is_named_where_it_cannot_be_written() {
    use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
    let sandbox = simulation("every: 9m");
    sandbox.run(&["simulate", "a.sim.yaml", "--store", "50% #1?.sqlite"]).exits(0);
    // The superuser may write anywhere, and another user may be unable to reach the build folder.
    let program = sandbox.path("runthrough");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_runthrough")).arg(&program).status().unwrap().success());
    let allow = |mode| std::fs::set_permissions(sandbox.path(""), std::fs::Permissions::from_mode(mode)).unwrap();
    allow(0o555);
    let run = |arguments: &str| {
        let mut command = Command::new(&program);
        if program.metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        command.args(arguments.split(' ')).env("RUNTHROUGH_STORE", "50% #1?.sqlite");
        Outcome::of(command.current_dir(sandbox.path("")))
    };
    run("runs show").exits(0).says("passed");
    run("runs export --out log.csv").exits(2).says("log.csv: error");
    run("simulate a.sim.yaml").exits(2).says("50% #1?.sqlite: error");
    run("man pages").exits(2).says("pages: error");
    run("init").exits(2).never_says("Next:");
    allow(0o755);
}

#[test]
fn a_command_that_is_killed_leaves_no_half_written_file() {
    let sandbox = simulation("every: 1ms");
    let mut child = sandbox.command(&["simulate", "a.sim.yaml", "--html", "out/report.html"]).spawn().unwrap();
    while !sandbox.path(".runthrough").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 0);
}

fn simulation(arrivals: &str) -> Sandbox {
    let agents = format!("{{a: {{arrivals: {{{arrivals}}}, states: {{s: {{steps: [{{start: ticket}}]}}}}}}}}");
    Sandbox::new()
        .file("a.sim.yaml", format!("models: [ticket.bpmn]\nduration: 1h\nagents: {agents}"))
        .file("ticket.bpmn", std::fs::read(example("../bench/ticket.bpmn")).unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_or_a_closed_pipe_ends_with_status_2() {
    let full = || std::fs::File::create("/dev/full").unwrap();
    let sandbox = shop();
    Outcome::of(sandbox.command(&["check"]).stdout(full())).exits(2).says("cannot write the output");
    Outcome::of(sandbox.command(&["check"]).stdout(full()).stderr(full())).exits(2);
    let (_, closed) = std::io::pipe().unwrap();
    Outcome::of(sandbox.command(&["check"]).stdout(closed)).exits(2).never_says("error");
}

#[test]
fn lines_that_end_in_a_carriage_return_alone_are_counted() {
    let suite = "scenarios:\n- name: a\n  examples: rows.csv\n  steps:\n  - {start: order, with: {a: <a>, b: <b>}}\n";
    for (name, text) in [
        ("order.bpmn", order().replace("attachedToRef=\"approve", "attachedToRef=\"nothing")),
        ("a.test.yaml", suite.replace("start", "strat")),
        ("rows.csv", "a,b\n1,2\n3\n".to_owned()),
        ("a.feature", "Feature: f\n  Scenario: s\n    Given nothing of the kind\n".to_owned()),
    ] {
        let said = |text: &str| {
            let sandbox = shop().file("a.test.yaml", suite).file("rows.csv", "a,b\n1,2\n").file(name, text);
            sandbox.run(&["check"]).says(&format!("{name}:")).stdout.clone()
        };
        assert_eq!(said(&text.replace('\n', "\r")), said(&text));
    }
}

#[test]
fn brackets_beyond_the_scanner_s_own_limit_are_called_too_deep() {
    Sandbox::new().file("a.test.yaml", "[".repeat(1000)).run(&["test"]).exits(2).says("RUNTHROUGH_MAX_YAML_DEPTH");
}

#[test]
fn a_simulation_is_not_taken_for_a_suite_and_its_store_stays_out_of_git() {
    let sandbox = simulation("every: 9m");
    sandbox.run(&["test", "a.sim.yaml"]).exits(2).says("runthrough simulate");
    sandbox.run(&["simulate", "a.sim.yaml"]).exits(0);
    assert_eq!(sandbox.read(".runthrough/.gitignore"), "*\n");
}

#[test]
fn a_few_aliases_of_a_long_text_count_for_much() {
    let aliases: String = (1..18).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let sandbox = Sandbox::new().file("a.test.yaml", format!("a0: &a0 {}\n{aliases}", "x".repeat(100_000)));
    sandbox.run(&["test"]).exits(2).says("RUNTHROUGH_MAX_YAML_ALIASED_NODES");
}
