//! Times one evaluation of a five-rule table and of a 1,000-rule table.
//!
//! `bench/decisions` sets `CAMUNDA_CLASSPATH`, and Camunda's own engine is then timed on the same tables and inputs.

use runthrough_core::{Dialect, ModelId, Value, Vars};
use runthrough_dmn::Decisions;
use runthrough_java::Variables;
use runthrough_source::SourceFile;
use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const CATEGORIES: usize = 5;

/// Under UNIQUE, rule `n` takes one band of amounts in one category, and gives `n`.
fn model(rules: usize, dialect: Option<Dialect>) -> String {
    let is_flowable = dialect == Some(Dialect::Flowable);
    let number = if dialect == Some(Dialect::Camunda7) { "integer" } else { "number" };
    // Flowable has no intervals: its tables name the input twice.
    let amount =
        format!(r#"<input id="a"><inputExpression typeRef="{number}"><text>amount</text></inputExpression></input>"#);
    let amount = amount.repeat(if is_flowable { 2 } else { 1 });
    let rule = |index: usize| {
        let (low, high) = (index / CATEGORIES * 100, index / CATEGORIES * 100 + 100);
        let band = match is_flowable {
            true => format!("&gt;= {low}</text></inputEntry><inputEntry><text>&lt; {high}"),
            false => format!("[{low}..{high})"),
        };
        format!(
            r#"<rule id="r{index}"><inputEntry><text>{band}</text></inputEntry>
            <inputEntry><text>"category {}"</text></inputEntry><outputEntry><text>{index}</text></outputEntry></rule>"#,
            index % CATEGORIES
        )
    };
    format!(
        r#"<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="bands" name="bands" namespace="bands">
        <decision id="band" name="band"><decisionTable id="table" hitPolicy="UNIQUE">
        {amount}<input id="c"><inputExpression typeRef="string"><text>category</text></inputExpression></input>
        <output id="o" name="band" typeRef="{number}"/>{}</decisionTable></decision></definitions>"#,
        (0..rules).map(rule).collect::<String>()
    )
}

/// Nanoseconds an evaluation in the best of many short rounds, each of which aims at every rule.
fn ours(rules: usize, dialect: Option<Dialect>) -> f64 {
    let (decisions, problems) =
        Decisions::read(&[&SourceFile::new("bands.dmn", model(rules, dialect))], dialect, ModelId(0));
    assert_eq!(problems, []);
    let aimed_at = |rule: usize| {
        let amount = Value::Int((rule / CATEGORIES * 100 + 50) as i32);
        Variables(Vars::from_iter([("amount", amount), ("category", format!("category {}", rule % CATEGORIES).into())]))
    };
    let mut inputs: Vec<Variables> = (0..rules).map(aimed_at).collect();
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_secs(1) {
        let round = Instant::now();
        for rule in (0..rules).cycle().take(1000) {
            let decided =
                decisions.evaluate(ModelId(0), black_box(&mut inputs[rule]), false, &mut |what| drop(black_box(what)));
            assert_eq!(decided.unwrap().result().as_f64(), Some(rule as f64));
        }
        best = best.min(round.elapsed());
    }
    best.as_nanos() as f64 / 1000.0
}

fn camunda(rules: usize, classpath: &str) -> f64 {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/CamundaDecisions.java");
    let mut java = Command::new("java")
        .args(["-XX:+UseSerialGC", "-cp", classpath, source, &rules.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("java runs");
    java.stdin.take().unwrap().write_all(model(rules, Some(Dialect::Camunda7)).as_bytes()).unwrap();
    String::from_utf8(java.wait_with_output().unwrap().stdout).unwrap().trim().parse().expect("the peer prints a time")
}

fn main() {
    for rules in [5, 1000] {
        for dialect in [Some(Dialect::Camunda7), Some(Dialect::Camunda8), Some(Dialect::Flowable), None] {
            let time = ours(rules, dialect);
            print!("{rules:>4} rules, {:<8} {time:>10.0} ns", dialect.map_or("standard", Dialect::key));
            match std::env::var("CAMUNDA_CLASSPATH").ok().filter(|_| dialect == Some(Dialect::Camunda7)) {
                Some(classpath) => {
                    let theirs = camunda(rules, &classpath);
                    println!("   Camunda's engine: {theirs:.0} ns, {:.0} times as long", theirs / time);
                }
                None => println!(),
            }
        }
    }
}
