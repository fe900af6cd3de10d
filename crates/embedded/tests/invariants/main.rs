//! What holds for every model and every walk through it. `RUNTHROUGH_TEST_SEEDS` sets how many.

mod cases;
mod generator;

use generator::Generator;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runthrough_core::*;
use runthrough_embedded::Embedded;
use runthrough_source::SourceFile;
use std::collections::HashSet;

const ROOT: InstanceId = InstanceId(0);

/// Each model that its engine would deploy, with its seed.
fn load(name: &'static str, dialects: &[Dialect], write: fn(u64, Dialect) -> String) -> Vec<(u64, Embedded)> {
    let seeds = std::env::var("RUNTHROUGH_TEST_SEEDS").map_or(240, |seeds| seeds.parse().unwrap());
    let load = |seed| {
        let dialect = dialects[seed as usize % dialects.len()];
        let file = SourceFile::new(name, write(seed, dialect));
        let (models, diagnostics) = Embedded::load(&[file], Some(dialect), &|_, _| None);
        diagnostics.is_empty().then_some((seed, models))
    };
    (0..seeds).filter_map(load).collect()
}

fn processes() -> Vec<(u64, Embedded)> {
    load("random.bpmn", &Dialect::ALL, Generator::model)
}

fn models() -> impl Iterator<Item = (u64, Embedded)> {
    processes().into_iter().chain(cases::models())
}

/// The mock answers by a variable, so that it has no counter that a refused step would move.
fn mocks() -> Mocks {
    let turn = |when: Option<i32>, reply| Turn {
        when: when.map(|n| ("n".into(), Matcher::Equal(n.into()))).into_iter().collect(),
        after: None,
        delay: None,
        reply,
    };
    let error = Reply::Throw { code: "E".into(), with: Vec::new() };
    let turns =
        vec![turn(Some(2), Reply::Fail("down".into())), turn(Some(3), error), turn(None, Reply::Output(Vec::new()))];
    Mocks { tasks: [("Work".into(), turns)].into_iter().collect(), ..Mocks::default() }
}

fn next_command(engine: &mut dyn Engine, random: &mut ChaCha8Rng) -> Command {
    let data: Vars = [("n", Value::Int(random.random_range(0..4)))].into_iter().collect();
    let offers = engine.offers(ROOT).unwrap();
    let verb = match random.random_range(0..10) {
        0 => Verb::Set(ROOT.scope()),
        1 => Verb::AdvanceTo(Time(engine.clock().unwrap().now().0 + 3_600_000)),
        2 => Verb::Settle,
        _ if offers.is_empty() => Verb::Settle,
        _ => Verb::Answer(offers[random.random_range(0..offers.len())].id, Answer::Complete),
    };
    Command::with(verb, data)
}

/// Starts an instance and takes random steps, each of which `step` carries out.
fn walk(seed: u64, models: &Embedded, mut step: impl FnMut(&mut dyn Engine, &Command) -> Result<Outcome, Fault>) {
    let (mocks, users) = (mocks(), Users::default());
    let setup = Setup { clock: Time::START, mocks: &mocks, users: &users, stops: &[], detail: Detail::Full };
    let mut engine = models.open(setup).unwrap();
    let start = Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None };
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut command = Command::with(start, [("n", Value::Int(1))].into_iter().collect());
    for _ in 0..40 {
        match step(&mut *engine, &command) {
            Err(fault) => return assert_eq!(fault.kind, FaultKind::Limit, "seed {seed}: {fault}"),
            Ok(_) if engine.view(ROOT).is_err() => return,
            Ok(_) => command = next_command(&mut *engine, &mut random),
        }
    }
}

fn fingerprint(engine: &dyn Engine) -> u128 {
    engine.forking().unwrap().fingerprint()
}

fn trace(seed: u64, models: &Embedded) -> Vec<Event> {
    let mut events = Vec::new();
    walk(seed, models, |engine, command| engine.apply(command, &mut |event| events.push(event)));
    events
}

#[test]
fn a_refused_step_leaves_the_state_as_it_was() {
    let mut refusals = 0;
    for (seed, models) in models() {
        walk(seed, &models, |engine, command| {
            let before = (fingerprint(engine), engine.offers(ROOT).ok(), engine.view(ROOT).ok());
            let outcome = engine.apply(command, &mut |_| {})?;
            if let Outcome::Refused(refusal) = &outcome {
                refusals += usize::from(refusal.status == 500);
                assert_eq!(
                    before,
                    (fingerprint(engine), engine.offers(ROOT).ok(), engine.view(ROOT).ok()),
                    "seed {seed}"
                );
            }
            Ok(outcome)
        });
    }
    assert!(refusals > 20, "only {refusals} steps were refused");
}

#[test]
fn a_fork_behaves_as_its_original_and_does_not_touch_it() {
    for (seed, models) in models() {
        walk(seed, &models, |engine, command| {
            let (before, mut forked_events, mut events) = (fingerprint(engine), Vec::new(), Vec::new());
            let forked = {
                let mut fork = engine.forking().unwrap().fork();
                (fork.apply(command, &mut |event| forked_events.push(event)), fingerprint(&*fork))
            };
            assert_eq!(before, fingerprint(engine), "seed {seed}");
            let outcome = engine.apply(command, &mut |event| events.push(event));
            assert_eq!((forked, forked_events), ((outcome.clone(), fingerprint(engine)), events), "seed {seed}");
            outcome
        });
    }
}

#[test]
fn an_ended_instance_leaves_no_timer_subscription_visit_or_callee() {
    let mut ended = 0;
    for (seed, models) in processes() {
        let (mut open, mut kept) = (HashSet::new(), HashSet::new());
        walk(seed, &models, |engine, command| {
            let outcome = engine.apply(command, &mut |event| match event.what {
                What::Entered(_, visit) => assert!(open.insert((event.instance, visit)), "seed {seed}"),
                What::Left(_, visit, _) => assert!(open.remove(&(event.instance, visit)), "seed {seed}"),
                What::Committed => kept.clone_from(&open),
                What::RolledBack => open.clone_from(&kept),
                _ => {}
            })?;
            if let Ok(view) = engine.view(ROOT)
                && view.instances[0].status != Status::Running
            {
                ended += 1;
                assert!(view.instances.iter().all(|instance| instance.status != Status::Running), "seed {seed}");
                assert_eq!((engine.offers(ROOT)?, view.waiting, view.incidents), Default::default(), "seed {seed}");
                assert_eq!((engine.clock().unwrap().next_due(), open.len()), (None, 0), "seed {seed}");
            }
            Ok(outcome)
        });
    }
    assert!(ended > 50, "only {ended} steps met an ended instance");
}

#[test]
fn a_pause_changes_nothing() {
    let mut pauses = 0;
    for (seed, models) in models() {
        let moments = |(node, _)| [Moment::Before, Moment::After].map(|moment| Stop { node, moment });
        let (stops, mut events): (Vec<_>, _) = (models.catalog().nodes().flat_map(moments).collect(), Vec::new());
        walk(seed, &models, |engine, command| {
            let mut next = command.clone();
            loop {
                engine.pausing().unwrap().arm(&stops)?;
                let outcome = engine.apply(&next, &mut |event| events.push(event))?;
                next = match (&outcome, &next.verb, &command.verb) {
                    (Outcome::Paused(_), ..) => Verb::Resume { skip: false }.into(),
                    (_, Verb::Resume { .. }, Verb::Settle | Verb::AdvanceTo(_)) => command.clone(),
                    _ => return Ok(outcome),
                };
                pauses += 1;
            }
        });
        let unpaused = trace(seed, &models);
        // A walk that ends at the step limit gets further when pauses reset the count.
        if unpaused.len() < 100_000 {
            assert!(events == unpaused, "seed {seed}: {:?}", events.iter().zip(&unpaused).find(|(a, b)| a != b));
        }
    }
    assert!(pauses > 1_000, "only {pauses} pauses");
}

#[test]
fn equal_runs_give_equal_traces_on_any_number_of_threads() {
    for (seed, models) in models().take(40) {
        let alone = trace(seed, &models);
        std::thread::scope(|scope| {
            for thread in [(); 3].map(|()| scope.spawn(|| trace(seed, &models))) {
                assert!(thread.join().unwrap() == alone, "seed {seed}");
            }
        });
    }
}
