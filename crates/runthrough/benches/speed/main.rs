//! The figures of `docs/performance.md`: `cargo bench -p runthrough --bench speed -- [PEER...]`.
//!
//! A peer is a shell command that runs the same scenario on a real engine, and prints JSON with
//! `first_result_ms` and `scenarios_per_second`.

mod crowd;
mod growth;
mod launch;

use launch::{Folder, ORDER_MODEL, ORDER_SUITE};
use std::process::{Command, Stdio};

const ROWS: u32 = 200_000;
const RUNS: usize = 21;

fn main() {
    let folder = Folder::new().with("order.bpmn", ORDER_MODEL).with("order.test.yaml", ORDER_SUITE);
    let first = folder.with_rows(1).times(1, 51)[25];
    folder.with_rows(ROWS);
    // A peer reports its best two seconds, so the best run is compared with it.
    let [one, two] = [1, 2].map(|jobs| Vec::from_iter(folder.times(jobs, RUNS).iter().map(|it| f64::from(ROWS) / it)));
    let ([one, two], medians) = ([one[0], two[0]], [one[RUNS / 2], two[RUNS / 2]]);
    println!("first result, launch to exit   {:>10.2} ms", first * 1e3);
    println!("scenarios a second, 1 thread   {one:>10.0}   median {:.0}", medians[0]);
    println!("scenarios a second, 2 threads  {two:>10.0}   median {:.0}   {:.2} times one", medians[1], two / one);
    for peer in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let output = Command::new("sh").args(["-c", &peer]).stderr(Stdio::inherit()).output().expect("a shell");
        let text = String::from_utf8_lossy(&output.stdout);
        let figures: serde_json::Value =
            text.lines().last().and_then(|line| line.parse().ok()).expect("the peer's JSON");
        let [wait, rate] = ["first_result_ms", "scenarios_per_second"].map(|key| figures[key].as_f64().expect(key));
        println!("{peer}");
        println!("  first result                 {wait:>10.0} ms   ours is {:.0} times sooner", wait / (first * 1e3));
        println!("  scenarios a second           {rate:>10.0}   ours is {:.0} times as many", one / rate);
    }
    crowd::report(&folder.path("order.bpmn"));
    growth::report();
}
