//! The examples' models with references, numbers and expressions in the wrong places.

use crate::support::{Outcome, Sandbox, example};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ODD: [&str; 12] = ["", "0", "-1", "1e999", "true", "${", "${x}", "é", "[", "R/PT0S", "P999999999Y", "1/0"];

/// Replaces a few attribute values or texts by others of the file, or by odd ones.
fn damaged(xml: &str, random: &mut ChaCha8Rng) -> String {
    let mut parts: Vec<&str> = xml.split_inclusive(['"', '<', '>']).collect();
    let is_value = |at: &usize| {
        let (before, part) = (parts[at - 1], parts[*at]);
        before.ends_with("=\"") && !part.starts_with(|it: char| it.is_ascii_digit()) && !part.contains("://")
            || before.ends_with('>') && part.trim().len() > 1
    };
    let values: Vec<usize> = (1..parts.len()).filter(is_value).collect();
    let replacements: Vec<(usize, String)> = (0..random.random_range(1..4))
        .map(|_| {
            let (at, other) = (*values.choose(random).unwrap(), parts[*values.choose(random).unwrap()]);
            let value = if random.random_bool(0.6) { &other[..other.len() - 1] } else { ODD.choose(random).unwrap() };
            (at, format!("{value}{}", &parts[at][parts[at].len() - 1..]))
        })
        .collect();
    replacements.iter().for_each(|(at, value)| parts[*at] = value);
    parts.concat()
}

fn survives(model: &str, others: &[&str]) {
    let read = |file: &str| std::fs::read_to_string(example(file)).unwrap();
    let (sandbox, mut random) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(1));
    for round in 0..100 {
        sandbox.write(&format!("{round}/{model}"), damaged(&read(model), &mut random));
        others.iter().for_each(|file| sandbox.write(&format!("{round}/{file}"), read(file)));
    }
    let run = |job| Outcome::of(sandbox.command(&[job, "--format", "json"]).env("RUNTHROUGH_MAX_STEPS", "2000")).json();
    let summary = &run("test")["summary"];
    assert!(summary["passed"] != 0 && summary["unusable"] != 0, "the damage is none or total: {summary}");
    assert!(run("check")["files"].as_array().unwrap().len() >= 200);
}

#[test]
fn no_damage_to_a_process_crashes_a_run() {
    survives("expenses/claim.bpmn", &["expenses/approver.dmn", "expenses/approvers.csv", "expenses/claim.test.yaml"]);
    survives("order/order.bpmn", &["order/order.test.yaml"]);
}

#[test]
fn no_damage_to_a_decision_crashes_a_run() {
    survives("loan/loan.dmn", &["loan/loan.test.yaml", "loan/loan-test-01.xml"]);
}

#[test]
fn no_damage_to_a_case_crashes_a_run() {
    survives("insurance/claim.cmmn", &["insurance/claim.test.yaml"]);
}
