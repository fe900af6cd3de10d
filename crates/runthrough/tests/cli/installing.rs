//! What fits the binary into a shell and into continuous integration.

use crate::shop::{HEAD, shop};
use crate::support::{Outcome, Sandbox};

fn on_github(project: &Sandbox, arguments: &[&str]) -> Outcome {
    let mut command = project.command(arguments);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.path("").canonicalize().unwrap());
    Outcome::of(command.current_dir(project.path("tests")))
}

fn failing(name: &str) -> Sandbox {
    let head = HEAD.replace("*.bpmn", "../*.bpmn");
    let suite = format!("{head}scenarios:\n- name: {name}\n  steps:\n  - start: order\n  - expect: {{ended: true}}\n");
    shop().file("tests/a,b.test.yaml", suite)
}

#[test]
fn github_gets_a_failure_at_its_line_by_its_path_from_the_workspace() {
    let project = failing("'100%: done'");
    let line = project.read("tests/a,b.test.yaml").lines().count();
    let outcome = on_github(&project, &["test"]);
    outcome.exits(1).says(&format!("\n::error file=tests/a%2Cb.test.yaml,line={line},title=100%25%3A done::"));
    project.run(&["test"]).exits(1).never_says("::error");
    assert_eq!(on_github(&project, &["test", "--format", "json"]).json()["summary"]["failed"], 1);
}

#[test]
fn a_suites_text_gives_github_no_commands() {
    let outcome = on_github(&failing(r#""a\n::add-mask::b""#), &["test"]);
    let token = outcome.exits(1).stdout.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (_, obeyed) = outcome.stdout.split_once(&format!("\n::{token}::\n")).unwrap();
    assert_eq!(obeyed.lines().count(), 1, "{obeyed}");
    assert!(obeyed.starts_with("::error file="), "{obeyed}");
}

#[test]
fn github_gets_the_findings_of_check() {
    let project = Sandbox::new().file("tests/cut.bpmn", "<definitions>\n<process");
    on_github(&project, &["check"]).exits(1).says("\n::error file=tests/cut.bpmn,line=");
}

#[test]
fn shells_can_complete_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new().run(&["completions", shell]).exits(0).says("min-coverage");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let project = Sandbox::new();
    project.run(&["man", "man1"]).exits(0);
    assert!(project.read("man1/runthrough.1").contains("runthrough\\-test(1)"));
    assert!(project.read("man1/runthrough-test.1").contains("\\-\\-junit"));
}
