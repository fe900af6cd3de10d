//! Simulations, logs, settings and tables of examples with words and numbers in the wrong places.

use crate::support::{Sandbox, example};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeSet;

const ODD: &str = "|0|-1|0s|1e308|.nan|9223372036854775807|null|é|[|{|\"|;|\n|24:00|9999-12-31|0001-01-01|9999y";

/// Replaces a word or two by others of the text, or by odd ones.
fn damaged(text: &str, random: &mut ChaCha8Rng) -> String {
    let mut words: Vec<_> = text.split_inclusive(|it: char| !it.is_alphanumeric()).map(str::to_owned).collect();
    let places: Vec<_> = (0..words.len()).filter(|at| words[*at].len() > 1).collect();
    let odd: Vec<_> = ODD.split('|').collect();
    let word = |words: &[String], at: usize| words[at].trim_end_matches(|it: char| !it.is_alphanumeric()).to_owned();
    for _ in 0..random.random_range(1..3) {
        let (at, other) = (*places.choose(random).unwrap(), word(&words, *places.choose(random).unwrap()));
        let new = if random.random_bool(0.3) { &other } else { *odd.choose(random).unwrap() };
        words[at] = words[at].replacen(&word(&words, at), new, 1);
    }
    words.concat()
}

fn survives(file: &str, text: &str, command: &str) {
    let (sandbox, mut random) = (Sandbox::new(), ChaCha8Rng::seed_from_u64(1));
    let steps = "[{start: ticket, with: {a: <amount>, b: <extra>}}]";
    sandbox.write("a.test.yaml", format!("scenarios: [{{name: <amount>, examples: rows.csv, steps: {steps}}}]"));
    sandbox.write("rows.csv", "amount,extra\n1,2\n");
    sandbox.write("ticket.bpmn", std::fs::read(example("../bench/ticket.bpmn")).unwrap());
    let arguments: Vec<_> = command.split(' ').collect();
    let run = |text: &str| {
        sandbox.write(file, text);
        sandbox.run(&arguments)
    };
    run(text).exits(0);
    let codes: BTreeSet<_> = (0..80).map(|_| run(&damaged(text, &mut random)).code).collect();
    assert!(codes.contains(&2) && codes.is_subset(&[0, 1, 2].into()), "{codes:?}");
}

#[test]
fn no_damage_to_a_simulation_crashes_a_run() {
    let text = "clock: 2030-03-30T22:00:00Z
duration: 12h
calendars: {c: {days: sat-sun, hours: [22:00-06:00], holidays: [2030-04-01], zone: Europe/Berlin}}
agents:
  a:
    calendar: c
    arrivals: {rate: {0d: 1/h, 6h: 3/h}, count: 9}
    states:
      s:
        steps: [{start: ticket, with: {a: {$int: [1, 2]}, b: {$normal: [5, 2]}, c: {$now: {$uniform: [1h, 2d]}}}}]
        next: [{to: t, weight: 2, delay: {$lognormal: [1h, 5m]}}]
      t: {}
workers: {w: {count: 1, tasks: [{complete: handle, takes: {$exponential: 9m}, with: {solved: {$chance: 0.5}}}]}}";
    survives("a.sim.yaml", text, "simulate a.sim.yaml");
}

#[test]
fn no_damage_to_a_log_crashes_learning() {
    let row =
        |n: u32| format!("{};t{};13.01.2030 0{n}:05;2030-01-14T0{n}:00:00+01:00;r{};{n},5\n", n / 2, n % 2, n % 3);
    let rows: String = (0..6).map(row).collect();
    survives("log.csv", &format!("Case ID;Activity;Start;End;Resource;amount\n{rows}"), "learn log.csv");
    let event = |n: u32| {
        format!(
            r#"<event><string key="concept:name" value="t{}"/><int key="amount" value="{n}"/>
               <date key="time:timestamp" value="2030-01-14T0{n}:00:00Z"/></event>"#,
            n % 2
        )
    };
    let traces = [0, 2, 4].map(|n| format!("<trace>{}{}</trace>", event(n), event(n + 1))).concat();
    survives("log.xes", &format!("<log>{traces}</log>"), "learn log.xes");
}

#[test]
fn no_damage_to_the_settings_crashes_a_run() {
    let text = "models = ['*.bpmn']\nsuites = ['a.test.yaml']\nexclude = ['**/old']\njobs = 4\nmin_coverage = 10\n";
    survives("runthrough.toml", text, "test");
}

#[test]
fn no_damage_to_examples_crashes_a_run() {
    survives("rows.csv", "Title\namount;extra\n50;[a, b]\n50,5;{$date: 2030-01-07}\n1e3;\"a;b\"\n", "test");
}
