//! Questions put to a record.

use super::{ORDERS, Site, few_tickets};
use crate::support::Outcome;

#[test]
fn the_grade_is_the_weight_that_passed_and_offending_rows_are_shown() {
    let site = Site::new(
        &(few_tickets()
            + "validations:
  thirty: {query: SELECT count(*) FROM instances, result: 30, weight: 3}
  all-ended: {query: 'SELECT id, agent FROM instances WHERE ended IS NULL'}
  broken: {query: SELECT nonsense FROM instances}
"),
    );
    site.run("simulate a.sim.yaml")
        .exits(1)
        .says("failed: grade 60%")
        .says("customer-30")
        .says("error  broken: ")
        .says("nonsense");
    site.run("runs show").exits(0).says("failed all-ended: found 1 row");
    site.run("simulate a.sim.yaml").says("trend 1: 60%, 2: 60%");
}

#[test]
fn a_result_needs_one_value_that_is_not_null() {
    let statuses = Site::simulated(&few_tickets()).statuses(&[
        "{query: SELECT max(id) FROM instances WHERE id < 0, result: {$ne: 1}}",
        "{query: SELECT id FROM instances WHERE id < 0, result: null}",
        "{query: SELECT id FROM instances, result: 1}",
        "{query: 'SELECT 1, 1', result: 1}",
        "{query: SELECT count(*) > 0 FROM instances;, result: true}",
        "{query: SELECT avg(id) FROM instances -- the middle, result: 15.5}",
        "{query: SELECT max(name) FROM runs, result: Tickets}",
        "{query: 'SELECT * FROM actions WHERE \"stauts\" = ''refused'''}",
        "{query: '-- nothing'}",
    ]);
    assert_eq!(statuses, ["failed", "failed", "error", "error", "passed", "passed", "passed", "error", "error"]);
}

#[test]
fn sql_cannot_write_attach_or_run_for_ever() {
    let site = Site::simulated(&few_tickets());
    let outside = site.files.path("outside").to_string_lossy().into_owned();
    let queries = [
        "DELETE FROM rt_instances".to_owned(),
        "DELETE FROM rt_instances RETURNING id".to_owned(),
        "SELECT 1 WHERE 1 = 0; DELETE FROM rt_instances".to_owned(),
        "WITH gone AS (DELETE FROM rt_instances RETURNING id) SELECT * FROM gone".to_owned(),
        "DROP VIEW instances".to_owned(),
        "CREATE TEMP TABLE mine AS SELECT 1".to_owned(),
        "COMMIT".to_owned(),
        "PRAGMA journal_mode = OFF".to_owned(),
        format!("ATTACH '{outside}' AS other"),
        format!("VACUUM INTO '{outside}'"),
        format!("COPY (SELECT 1) TO '{outside}'"),
        "SELECT pg_read_file('PG_VERSION')".to_owned(),
        "WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT * FROM endless".to_owned(),
    ];
    let entries: String = queries.iter().zip(0..).map(|(sql, at)| format!("  q{at}: {{query: \"{sql}\"}}\n")).collect();
    site.files.write(
        "v.yaml",
        format!("validations:\n{entries}  last: {{query: SELECT count(*) FROM instances, result: 30}}\n"),
    );
    let outcome = Outcome::of(site.command("runs validate 1 v.yaml").env("RUNTHROUGH_MAX_QUERY_SECONDS", "2"));
    outcome.exits(1).says("q12: the query was stopped after 2 s").says("passed last");
    assert_eq!(outcome.stdout.matches("error  q").count(), queries.len(), "{}", outcome.stdout);
    assert!(!site.files.path("outside").exists());
}

#[test]
fn expectations_apply_to_an_old_run_whose_files_are_gone() {
    let site = Site::simulated(ORDERS);
    std::fs::remove_file(site.files.path("order.bpmn")).unwrap();
    let cases = [
        ("sometimes: {ended: expired}", "passed"),
        ("sometimes: {ended: shipped, cancelled: [pick]}", "failed"),
        ("sometimes: {waiting_at: [pick, pick, pick]}", "passed"),
        ("sometimes: {waiting_at: [pick, book]}", "failed"),
        ("sometimes: {visited: [price, Pick an item, packed, booked, shipped]}", "passed"),
        ("sometimes: {completed: [shipped, booked]}", "failed"),
        ("sometimes: {task: {id: pick, candidate_groups: [store], vars: {loopCounter: 2}}}", "passed"),
        ("sometimes: {task: {id: pick, vars: {loopCounter: 3}}}", "failed"),
        ("sometimes: {job: {id: book, topic: booking}}", "passed"),
        ("sometimes: {timers: {late: {due: {$now: 40m}}}}", "passed"),
        ("sometimes: {incident: {at: book, reason: lorry}}", "passed"),
        ("sometimes: {that: total > 50}", "passed"),
        ("always: {incident: false}", "failed"),
        ("always: {ended: false}", "failed"),
        ("always: {vars: {items: {$between: [1, 3]}, due: {$gt: {$now: 1d}}}}", "passed"),
        ("always: {vars: {total: {$exists: true}}}", "failed"),
        ("always: {called: {price: {times: 1}}}", "passed"),
        ("always: {that: items < 3}", "failed"),
        ("always: {that: nobody > 0}", "error"),
        ("sometimes: {ended: booked, vars: {carrier: rail}, visited: [packed, book]}", "passed"),
        ("sometimes: {ended: booked, visited: [price]}", "failed"),
    ];
    let validations = cases.map(|(validation, _)| format!("{{{validation}}}"));
    let results = site.validate(&validations.each_ref().map(String::as_str));
    for ((validation, status), result) in cases.iter().zip(&results) {
        assert_eq!(result["status"], *status, "{validation}: {result}");
    }
    assert_eq!(results[12]["value"], site.ask("SELECT count(*) FROM incidents"));
    site.files.write("v.yaml", "validations: {typo: {always: {visited: {shiped: 0}}}}");
    site.run("runs validate 1 v.yaml").exits(2).says("did you mean `shipped`?");
}

#[test]
fn new_results_are_added_and_the_latest_of_each_name_counts() {
    let site = Site::simulated(&few_tickets());
    assert_eq!(site.statuses(&["{query: SELECT 1}"]), ["failed"]);
    assert_eq!(site.json("runs list")["runs"][0]["status"], "failed");
    assert_eq!(site.ask("SELECT count(*) FROM results WHERE run = '1' AND status = 'failed'"), 1);
    assert_eq!(site.json("runs list")["runs"][0]["status"], "passed");
}

#[test]
fn a_query_can_neither_outlast_its_limit_in_one_call_nor_lift_it() {
    let site = Site::simulated(&few_tickets());
    let sql = match site.store.contains("://") {
        true => {
            "WITH RECURSIVE e(n) AS (SELECT set_config('statement_timeout', '0', true) UNION ALL SELECT n FROM e) \
             SELECT * FROM e"
        }
        false => "SELECT instr(printf('%.*c', 40000000, 'a'), printf('%.*c', 20000000, 'a') || 'b')",
    };
    site.files
        .write("v.yaml", format!("validations: {{long: {{query: \"{sql}\"}}, next: {{query: SELECT 1, result: 1}}}}"));
    let outcome = Outcome::of(site.command("runs validate 1 v.yaml").env("RUNTHROUGH_MAX_QUERY_SECONDS", "2"));
    outcome.exits(1).says("long: the query was stopped after 2 s").says("passed next");
}

#[test]
fn standard_mathematics_works_and_earlier_results_are_never_compared_as_texts() {
    let site = Site::simulated(&few_tickets());
    assert_eq!(site.number("SELECT floor(2.5) + ceil(0.5) + sqrt(16) + power(2, 3) + mod(7, 4) + ln(exp(0))"), 18.0);
    let comparison = "{query: SELECT count(*) FROM results WHERE value > 9 AND value < 100, result: 1}";
    assert_eq!(site.statuses(&[comparison]), [if site.store.contains("://") { "error" } else { "passed" }]);
}

#[test]
fn always_does_not_pass_where_there_was_nothing_to_check() {
    let site = Site::simulated(&few_tickets().replace("every: 2m", "rate: 0/h"));
    assert_eq!(site.statuses(&["{always: {ended: dropped}}", "{sometimes: {ended: false}}"]), ["error", "failed"]);
}

#[test]
fn a_run_that_was_killed_while_it_was_validated_still_has_to_pass_its_own_validations() {
    let site = Site::new(&(few_tickets() + "validations: {own: {query: SELECT id FROM instances}}"));
    site.run("simulate a.sim.yaml").exits(1);
    site.tamper("DELETE FROM rt_results; DELETE FROM rt_rounds");
    assert_eq!(site.json("runs show")["status"], "unfinished");
    assert_eq!(site.statuses(&["{query: SELECT * FROM incidents}"]), ["failed", "passed"]);
    assert_eq!(site.json("runs show")["status"], "failed");
}
