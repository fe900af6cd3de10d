//! What many waiting instances cost, in memory and in the time of a step among them.

use runthrough::engine::{
    Answer, Command, Detail, Engine, Entry, InstanceId, Mocks, ModelId, OfferKind, Outcome, Setup, Time, Users, Value,
    Verb,
};
use std::path::Path;
use std::time::Instant;

const STEPS: u32 = 1_000;

pub fn report(model: &Path) {
    let models = runthrough::load(&[model.to_owned()]).expect("the benchmark's model");
    let (mocks, users) = (Mocks::default(), Users::default());
    let setup = Setup { clock: Time::START, mocks: &mocks, users: &users, stops: &[], detail: Detail::Path };
    for instances in [1_000, 1_000_000] {
        let mut engine = models.platform().open(setup).expect("an engine");
        let before = resident_bytes();
        let start = Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None };
        let start = Command::with(start, [("units", Value::Int(1))].into_iter().collect());
        (0..instances).for_each(|_| apply(&mut *engine, &start));
        let bytes = resident_bytes().zip(before).map(|(after, before)| (after - before) / u64::from(instances));
        let time = |step| {
            let begun = Instant::now();
            authorise(&mut *engine, InstanceId(step * (instances / STEPS)));
            begun.elapsed()
        };
        let mut times: Vec<_> = (0..STEPS).map(time).collect();
        times.sort();
        let micros = times[times.len() / 2].as_secs_f64() * 1e6;
        println!("a step among {instances:>7} instances {micros:>10.2} µs");
        if let Some(bytes) = bytes.filter(|_| instances > STEPS) {
            println!("bytes per waiting instance     {bytes:>10}");
        }
    }
}

fn authorise(engine: &mut dyn Engine, instance: InstanceId) {
    let offers = engine.offers(instance).expect("an instance");
    let task = offers.iter().find(|offer| matches!(offer.kind, OfferKind::UserTask(_))).expect("a task");
    let data = [("granted", Value::Bool(true))].into_iter().collect();
    apply(engine, &Command::with(Verb::Answer(task.id, Answer::Complete), data));
}

fn apply(engine: &mut dyn Engine, command: &Command) {
    assert_eq!(engine.apply(command, &mut |_| {}), Ok(Outcome::Done(None)));
}

/// Only Linux says so in a file.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}
