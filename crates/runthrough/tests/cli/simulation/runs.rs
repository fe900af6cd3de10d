//! `runs replay`, `compare` and `export`, and the commits of a run.

use super::{ORDERS, Site, few_tickets};
use crate::support::Outcome;
use std::process::Command;

#[test]
fn every_instance_replays_as_a_suite_that_passes() {
    let site = Site::simulated(ORDERS);
    let instances = site.number("SELECT count(*) FROM instances");
    for instance in 1..=instances as u32 {
        site.run(&format!("runs replay 1 {instance} --out replays/{instance}.test.yaml")).exits(0);
    }
    assert_eq!(site.json("test replays")["summary"]["passed"], instances as u32);
    let all: String = (1..=instances as u32).map(|at| site.files.read(&format!("replays/{at}.test.yaml"))).collect();
    for part in [
        "models: [../order.bpmn]",
        "where: {loopCounter: 1}",
        "rejected: ",
        "incident: {at: book}",
        "after: ",
        "ended: expired",
    ] {
        assert!(all.contains(part), "no {part}");
    }
    site.files.write("order.bpmn", super::ORDER.replace("PT40M", "PT20M"));
    site.run("test replays").exits(1);
    site.run("runs replay 1 1 --out replays/1.test.yaml").exits(2).says("exists already");
    site.run("runs replay 1 9999").exits(2).says("has no instance 9999");
}

#[test]
fn a_comparison_marks_what_differs() {
    let site = Site::simulated(&few_tickets());
    site.files.write("a.sim.yaml", few_tickets().replace("count: 2", "count: 1"));
    site.run("simulate a.sim.yaml --run lean").exits(0);
    let outcome = site.run("runs compare 1 lean");
    let lines: Vec<_> =
        outcome.exits(0).stdout.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(
        lines.contains(&"* ticket: ended 29 19".to_owned()) && lines.contains(&"ticket: started 30 30".to_owned()),
        "{lines:?}"
    );
    site.run("simulate a.sim.yaml --run lean").exits(2).says("there is a run `lean` already");
    site.run("runs compare 1 7").exits(2).says("there is no run `7`");
}

#[test]
fn exported_text_stays_text() {
    let site = Site::simulated(&ORDERS.replace("[10, 90]", "[-90, -10]"));
    let csv = site.run("runs export").stdout;
    assert!(csv.starts_with("case,instance,model,activity,type,status,resource,enabled,start,end,var:carrier,"));
    assert!(csv.contains(",'=1+1,") && !csv.contains(",=1") && csv.contains("\"a, \"\"b\"\"\n\""));
    assert!(csv.contains(",-") && !csv.contains("'-"));
    site.run("runs export --out log.xes").exits(0);
    assert!(site.files.read("log.xes").contains("<string key=\"var:note\" value=\"a, &quot;b&quot;&#10;\"/>"));
    site.run("runs export --out order.bpmn").exits(2).says("exists already");
}

#[test]
fn a_run_carries_the_commits_of_system_and_tests() {
    let site = Site::new(&few_tickets().replace("[ticket.bpmn]", "[system/ticket.bpmn]"));
    site.files.write("system/ticket.bpmn", super::TICKET);
    let commits = ["system", "."].map(|folder| {
        let git = |line: &str| {
            Outcome::of(Command::new("git").args(line.split(' ')).current_dir(site.files.path(folder)))
                .exits(0)
                .stdout
                .clone()
        };
        git("init");
        git(&format!("-c user.name=test -c user.email=test@example.org commit --allow-empty -m {folder}"));
        git("rev-parse HEAD").trim().to_owned()
    });
    let run = site.json("simulate a.sim.yaml");
    assert_eq!([&run["system_commit"], &run["tests_commit"]], commits.each_ref());
    site.run("simulate a.sim.yaml --system-commit v7").exits(0);
    assert_eq!(site.ask("SELECT system_commit FROM runs WHERE id = '2'"), "v7");
}
