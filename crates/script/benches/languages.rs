//! The cost of one evaluation in each language, beside the same condition written in Rust against
//! the same context.

use runthrough_core::Value;
use runthrough_java::{Context, Thrown, Variables};
use runthrough_juel::Expression;
use runthrough_script::Script;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Nanoseconds a call in the fastest of many short batches, which other work on the machine spares.
fn time(mut condition: impl FnMut(&mut dyn Context) -> Result<Value, Thrown>) -> f64 {
    const BATCH: u32 = 100;
    let order = [("total", 250.into()), ("items", Value::list((0..100).map(Value::Int)))];
    let vars = [("amount", 250.into()), ("state", "open".into()), ("order", Value::map(order.into_iter().collect()))];
    let (mut context, mut best, start) = (Variables(vars.into_iter().collect()), Duration::MAX, Instant::now());
    while start.elapsed() < Duration::from_millis(300) {
        let batch = Instant::now();
        (0..BATCH).for_each(|_| assert!(matches!(condition(black_box(&mut context)), Ok(Value::Bool(true)))));
        best = best.min(batch.elapsed());
    }
    best.as_nanos() as f64 / f64::from(BATCH)
}

fn main() {
    let native = time(|context| Ok((context.lookup("amount")?.and_then(|amount| amount.as_i64()) > Some(100)).into()));
    let report = |language: &str, source: &str, nanos: f64| {
        println!("{language:<11}{source:<42}{nanos:>8.0} ns {:>7.1} x", nanos / native)
    };
    report("Rust", "amount > 100", native);
    for source in ["amount > 100", "amount > 100 && state == 'open'", "order.total > 100", "order.items.size() > 1"] {
        let expression = Expression::parse(&format!("${{{source}}}")).expect("a valid expression");
        report("JUEL", source, time(|context| expression.evaluate(context)));
        for language in ["Groovy", "JavaScript"] {
            let script = Script::new(language, source);
            report(language, source, time(|context| script.run(context)));
        }
    }
}
