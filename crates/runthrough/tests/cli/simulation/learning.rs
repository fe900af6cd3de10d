//! `runthrough learn`.

use super::{Site, assert_near, tickets};
use runthrough::engine::Period;
use serde_json::{Value as Json, json};

fn minutes(duration: &Json) -> f64 {
    duration.as_str().unwrap_or_else(|| panic!("{duration}")).parse::<Period>().unwrap().millis as f64 / 60_000.0
}

#[test]
fn the_parameters_of_a_simulation_come_back_from_its_log() {
    let arrivals = "calendar: office\n    arrivals: {rate: 20/h}";
    let simulation = tickets("14d", arrivals, "count: 3\n    calendar: office", "{$exponential: 6m}");
    let site = Site::simulated(
        &simulation.replace("priority:", "size: {$normal: [50, 5]}, kind: {$pick: {a: 3, b: 1}}, priority:"),
    );
    for log in ["log.csv", "log.xes"] {
        site.run(&format!("runs export 1 --out {log}")).exits(0);
        let learned = site.json(&format!("learn {log} --out {log}.sim.yaml"))["simulation"].clone();
        let (agent, desk) = (&learned["agents"]["ticket"], &learned["workers"]["desk"]);
        assert_eq!(
            learned["calendars"],
            json!({"hours-1": {"days": ["mon", "tue", "wed", "thu", "fri"], "hours": "09:00-17:00"}})
        );
        assert_near(agent["arrivals"]["rate"].as_str().unwrap().trim_end_matches("/h").parse().unwrap(), 20.0, 0.06);
        let given = &agent["states"]["arriving"]["steps"][0]["with"];
        assert_eq!(given["priority"], json!({"$int": [1, 5]}));
        assert_near(given["size"]["$normal"][0].as_f64().unwrap(), 50.0, 0.01);
        assert_near(given["size"]["$normal"][1].as_f64().unwrap(), 5.0, 0.06);
        assert_near(
            given["kind"]["$pick"]["a"].as_f64().unwrap() / given["kind"]["$pick"]["b"].as_f64().unwrap(),
            3.0,
            0.15,
        );
        assert_eq!(
            (&desk["count"], &desk["calendar"], &agent["calendar"]),
            (&json!(3), &json!("hours-1"), &json!("hours-1"))
        );
        assert_near(minutes(&desk["tasks"][0]["takes"]["$exponential"]), 6.0, 0.06);
        assert_near(desk["tasks"][0]["with"]["solved"]["$chance"].as_f64().unwrap(), 0.8, 0.04);
    }
    assert_near(site.json("simulate log.csv.sim.yaml")["instances"].as_f64().unwrap(), 1600.0, 0.1);
}

#[test]
fn with_the_models_a_log_of_mocks_and_callees_gives_a_simulation_that_runs() {
    let site = Site::simulated(super::ORDERS);
    site.run("runs export --out log.xes").exits(0);
    site.run("learn log.xes --model order.bpmn --out learned/b.sim.yaml").exits(0);
    let summary = site.json("simulate learned/b.sim.yaml");
    assert!(summary["models"][0]["outcomes"]["shipped"].as_u64() > Some(10), "{summary}");
}

const LOG: &str = "case,activity,timestamp,resource,amount
1,opened,2030-01-13T09:00:00Z,,10.5
1,handle,2030-01-13T09:30:00Z,ann,10.5
2,opened,2030-01-13T10:00:00Z,,10.5
2,handle,2030-01-13T10:30:00Z,bob,10.5
3,opened,2030-01-13T11:00:00Z,,10.5
3,handle,2030-01-13T11:30:00Z,ann,10.5
";

#[test]
fn a_log_as_people_save_it_gives_the_same_simulation() {
    let site = Site::new("");
    let learned = |log: &str| {
        site.files.write("ticket.csv", log);
        site.run("learn ticket.csv").exits(0).stdout.clone()
    };
    let clean = learned(LOG);
    for part in ["every: 1h", "{start: ticket, with: {amount: 10.5}}", "{complete: handle, takes: 30m}"] {
        assert!(clean.contains(part), "{clean}");
    }
    let dated = |day: &str| LOG.replace("2030-01-13T", day).replace(":00Z", "");
    let mut rows: Vec<_> = LOG.lines().collect();
    rows[1..].reverse();
    for log in [
        format!(
            "\u{feff}Tickets, January\r\n\r\n{}\r\n;;;;\r\n",
            dated("13.01.2030 ").replace(',', ";").replace("10.5", "10,5")
        ),
        dated("1/13/30 ")
            .replace(',', "\t")
            .replace("case\tactivity\ttimestamp", "Case ID\tActivity Name\tComplete Timestamp"),
        dated("13 Jan 2030,").replace("timestamp", "Date,Time"),
        LOG.replace(
            "case,activity,timestamp,resource,",
            "case:concept:name,concept:name,time:timestamp,org:resource,case:",
        ),
        rows.join("\n"),
        dated("2030-01-13,").replace("timestamp", "End Date,End Time"),
    ] {
        assert_eq!(learned(&log), clean, "{log}");
    }
}

#[test]
fn what_is_ambiguous_or_missing_in_a_log_is_named() {
    let site = Site::new("");
    for (name, log, message) in [
        ("a.csv", LOG.replace("2030-01-13T", "02/01/2030 "), "a.csv:2: error: in `02/01/2030 09:00:00Z` either"),
        ("b.csv", LOG.replace("2030-01-13T10:30:00Z", "soon"), "b.csv:5: error: `soon` is not a time"),
        ("c.csv", LOG.replace("timestamp", "moment"), "no column gives the timestamp"),
        ("d.csv", "case,activity,timestamp\n".to_owned(), "no two cases"),
        ("e.xes", "<log><trace><event>".to_owned(), "e.xes:1:20: error"),
    ] {
        site.files.write(name, log);
        site.run(&format!("learn {name}")).exits(2).says(message);
    }
    site.run("learn a.csv --dates mdy").exits(0).says("2030-02-01");
}

#[test]
fn days_may_stand_apart_and_visits_in_two_rows() {
    let site = Site::new("");
    let apart = "Case,Task,Date,Start,End\n1,handle,2030-01-13,9:00,9:20\n2,handle,2030-01-14,10:00,10:20\n";
    let rows = "case,task,status,time\n1,handle,Started,2030-01-13 9:00\n1,handle,Completed,2030-01-13 9:20\n\
                2,handle,Started,2030-01-14 10:00\n2,handle,Completed,2030-01-14 10:20\n";
    for log in [apart, rows] {
        site.files.write("ticket.csv", log);
        site.run("learn ticket.csv").exits(0).says("{complete: handle, takes: 20m}");
    }
}

#[test]
fn the_type_and_model_of_a_case_are_variables() {
    let site = Site::new("");
    site.files.write("ticket.csv", LOG.replace("amount", "type,model").replace("10.5", "Real estate,Villa"));
    let event = |name: &str, time: String| {
        format!(
            r#"<event><string key="concept:name" value="{name}"/><date key="time:timestamp" value="2030-01-13T{time}:00Z"/>
               <string key="model" value="Villa"/><string key="type" value="Real estate"/></event>"#
        )
    };
    let trace = |hour| {
        format!("<trace>{}{}</trace>", event("opened", format!("{hour}:00")), event("handle", format!("{hour}:30")))
    };
    site.files.write("ticket.xes", format!("<log>{}{}</log>", trace(10), trace(11)));
    for log in ["ticket.csv", "ticket.xes"] {
        let outcome = site.run(&format!("learn {log}"));
        outcome.exits(0).says("{start: ticket, with: {model: Villa, type: Real estate}}").says("complete: handle");
    }
}
