//! States a second on one thread, beside bare steps of the same engine; and what reduction saves.

use runthrough_core::{Answer, Detail, Entry, InstanceId, Mocks, ModelId, Platform, Setup, Time, Users, Verb};
use runthrough_embedded::Embedded;
use runthrough_explore::{Explorer, Settings};
use runthrough_scenario::Coverage;
use runthrough_source::SourceFile;
use std::time::{Duration, Instant};

const ROUNDS: usize = 25;

/// The allocator of the `runthrough` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parallel branches, each of so many user tasks.
fn branches(count: usize, length: usize) -> SourceFile {
    let flow = |from: &str, to: &str| format!("<sequenceFlow id='{from}-{to}' sourceRef='{from}' targetRef='{to}'/>");
    let mut content =
        "<startEvent id='s'/><parallelGateway id='fork'/><parallelGateway id='join'/><endEvent id='e'/>".to_owned();
    content += &(flow("s", "fork") + &flow("join", "e"));
    for branch in 0..count {
        let mut last = "fork".to_owned();
        for task in (0..length).map(|step| format!("t{branch}x{step}")) {
            content += &format!("<userTask id='{task}'/>{}", flow(&last, &task));
            last = task;
        }
        content += &flow(&last, "join");
    }
    let process = format!("<process id='p' isExecutable='true'>{content}</process>");
    SourceFile::new(
        "p.bpmn",
        format!("<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>{process}</definitions>"),
    )
}

/// The best time of some rounds, so that a busy machine counts for less.
fn best(mut work: impl FnMut() -> usize) -> (usize, Duration) {
    let round = |_| {
        let began = Instant::now();
        (work(), began.elapsed())
    };
    (0..ROUNDS).map(round).min_by_key(|(_, time)| *time).expect("some rounds")
}

fn main() {
    for (count, length, reduces) in [(1, 400, true), (4, 100, true), (17, 1, true), (2, 40, false), (10, 1, false)] {
        let file = branches(count, length);
        let (platform, _) = Embedded::load(std::slice::from_ref(&file), None, &|_, _| None);
        let settings = Settings { reduces, time: Duration::from_secs(600), ..Settings::default() };
        let explorer = Explorer::new(&platform, [&file], &[]);
        // With all covered already, no time goes to writing scenarios.
        let covered = explorer.explore(&[ModelId(0)], &Coverage::default(), &settings).coverage;
        let (states, time) = best(|| explorer.explore(&[ModelId(0)], &covered, &settings).searches[0].states);
        let (steps, bare) = best(|| (0..20).map(|_| walk(&platform)).sum());
        let (rate, peer) = (states as f64 / time.as_secs_f64(), steps as f64 / bare.as_secs_f64());
        let search = if reduces { "reduced" } else { "full" };
        println!(
            "{count:>2} branches of {length:>3} tasks, {search:7}: {states:>6} states in {time:>8.2?}, {rate:>7.0} a second; a state costs {:.1} bare steps",
            peer / rate
        );
    }
}

/// Runs one instance to its end, and counts the steps.
fn walk(platform: &dyn Platform) -> usize {
    let (mocks, users) = (Mocks::default(), Users::default());
    let setup = Setup { clock: Time::START, mocks: &mocks, users: &users, stops: &[], detail: Detail::Path };
    let mut engine = platform.open(setup).expect("an engine");
    let (mut verb, mut steps) = (Some(Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None }), 0);
    while let Some(next) = verb {
        engine.apply(&next.into(), &mut |_| {}).expect("a step");
        verb = engine.offers(InstanceId(0)).expect("offers").first().map(|it| Verb::Answer(it.id, Answer::Complete));
        steps += 1;
    }
    steps
}
