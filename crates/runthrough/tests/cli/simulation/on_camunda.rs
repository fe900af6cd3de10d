//! Simulations on a real Camunda 7, which `.ci/checks/simulation-live` starts.

use super::{Site, assert_near, tickets};

fn engine() -> String {
    std::env::var("RUNTHROUGH_TEST_ENGINE").expect("the URL of an engine")
}

#[test]
#[ignore = "needs a live engine"]
fn shards_on_a_live_engine_answer_as_the_embedded_one_does() {
    let site = Site::simulated(&tickets("1h", "arrivals: {every: 1m, count: 10}", "description: any", "1m"));
    let answers = "SELECT sum(v.number * length(i.agent)) FROM instances i JOIN variables v ON v.instance = i.id WHERE outcome = 'closed'";
    let embedded = site.ask(answers);
    let line = |shard| {
        format!("simulate a.sim.yaml --engine {} --speed 120 --connections 2 --run live --shard {shard}/2", engine())
    };
    std::thread::scope(|scope| {
        _ = [1, 2]
            .map(|shard| (line(shard), &site))
            .map(|(line, site)| scope.spawn(move || _ = site.run(&line).exits(0)))
    });
    assert_eq!(site.ask(answers), embedded);
    assert_eq!(site.ask("SELECT count(*) FROM actions WHERE status = 'ok' AND latency > 0 AND started >= due"), 20);
    site.run("runs show").exits(0).says("latency").says("lag");
}

#[test]
#[ignore = "needs a live engine"]
fn timers_messages_mocks_and_incidents_work_at_speed() {
    let site = Site::new(
        "models: [order.bpmn]
duration: 90m
mocks: {price: {output: {total: {$uniform: [10, 90]}}}}
agents:
  buyer: {arrivals: {count: 1}, states: {a: {steps: [{start: order, with: {items: 1, fate: served}}]}}}
  unlucky: {arrivals: {count: 1}, states: {a: {steps: [{start: order, with: {items: 0, fate: lost}}]}}}
  ignored: {arrivals: {count: 1}, states: {a: {steps: [{start: order, with: {items: 2, fate: ignored}}]}}}
  doubter:
    arrivals: {count: 1}
    states:
      a: {steps: [{start: order, with: {items: 2, fate: ignored}}], next: {to: b, delay: 35m}}
      b: {steps: [{message: cancel}]}
workers:
  pickers: {count: 1, tasks: [{complete: pick, where: {fate: served}}]}
  carriers: {tasks: [{complete: book, where: {fate: served}}, {fail: book, where: {fate: lost}, reason: no lorry}]}
",
    );
    site.files
        .write("order.bpmn", super::ORDER.replace("<camunda:out ", "<camunda:in variables=\"all\"/><camunda:out "));
    site.run(&format!("simulate a.sim.yaml --engine {} --speed 150 --connections 2", engine())).exits(0);
    let questions =
        ["ended: expired", "ended: shipped", "ended: cancelled", "incident: lorry", "vars: {total: {$gt: 10}}"];
    let questions = questions.map(|question| format!("{{sometimes: {{{question}}}}}"));
    assert_eq!(site.statuses(&questions.each_ref().map(String::as_str)), ["passed"; 5]);
    assert!(site.number("SELECT min(duration) FROM instances WHERE outcome = 'expired'") >= 40.0 * 60_000.0);
}

#[test]
#[ignore = "needs a live engine"]
fn late_actions_run_late_and_none_is_dropped() {
    let site = Site::new(&tickets("1h", "arrivals: {every: 1m}", "count: 0", "1m"));
    let summary = site.json(&format!("simulate a.sim.yaml --engine {} --speed 100000 --connections 2", engine()));
    assert_eq!(summary["action_counts"]["ok"], 60);
    assert!(summary["lag"]["max"].as_u64() > Some(3_600_000));
}

#[test]
#[ignore = "needs a live engine"]
fn an_engines_history_gives_a_simulation() {
    let site = Site::new(&tickets("15s", "arrivals: {every: 500ms, count: 12}", "count: 9", "3s"));
    let key = format!("ticket{}", std::process::id());
    site.files.write(
        "ticket.bpmn",
        super::TICKET.replace(
            "id=\"ticket\"",
            &format!("id=\"{key}\" xmlns:c=\"http://camunda.org/schema/1.0/bpmn\" c:historyTimeToLive=\"1\""),
        ),
    );
    site.files.write("a.sim.yaml", site.files.read("a.sim.yaml").replace("start: ticket", &format!("start: {key}")));
    let mut deploy = std::process::Command::new("curl");
    deploy.args(["-sSf", "-F", "model=@ticket.bpmn", &format!("{}/deployment/create", engine())]);
    crate::support::Outcome::of(deploy.current_dir(site.files.path(""))).exits(0);
    site.run(&format!("simulate a.sim.yaml --engine {} --deployed", engine())).exits(0);
    let learned = site.json(&format!("learn --engine {} --process {key} --out b.sim.yaml", engine()));
    let rate = &learned["simulation"]["agents"][&key]["arrivals"]["rate"];
    assert_near(rate.as_str().unwrap().trim_end_matches("/h").parse().unwrap(), 7200.0, 0.4);
    assert!(learned["cases"] == 12 && site.files.read("b.sim.yaml").contains("solved"), "{learned}");
    site.run("simulate b.sim.yaml").exits(0);
}
