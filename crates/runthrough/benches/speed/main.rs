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

fn main() {
    let folder = Folder::new().with("order.bpmn", ORDER_MODEL).with("order.test.yaml", ORDER_SUITE);
    let first = folder.with_rows(1).time(1, 51);
    folder.with_rows(ROWS);
    let [one, two] = [1, 2].map(|jobs| f64::from(ROWS) / folder.time(jobs, 5));
    println!("first result, launch to exit   {:>10.2} ms", first * 1e3);
    println!("scenarios a second, 1 thread   {one:>10.0}");
    println!("scenarios a second, 2 threads  {two:>10.0}   {:.2} times one", two / one);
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
