//! Runs a stream and records all that happens.
//!
//! The `conductor` keeps the time, the stream and the pools. It sends orders down `lanes`, each with a
//! `desk` that works one engine and a `recorder` that turns what the engine does into rows. An
//! embedded run has one lane and a virtual clock; a live one has a thread for each lane.

mod conductor;
mod desk;
mod facts;
mod lanes;
mod orders;
mod pen;
mod pools;
mod recorder;
mod stand_in;

use crate::model::{Deed, Pool, Question, Simulation};
use crate::stream::{Cursor, Stream, short_hash};
use crate::{Progress, Setting};
use conductor::Conductor;
use desk::Desk;
use runthrough_core::limits::Limit;
use runthrough_core::{Detail, Given, Mocks, Name, Node, NodeId, NodeKind, Platform, Setup, Trigger, Value};
use runthrough_scenario::{Action, Script, Step};
use runthrough_source::Diagnostic;
use runthrough_store::{Batch, Finish, NewRun, Run, Source, Store, Stored};
use sha2::{Digest, Sha256};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

static SHARD_WAIT: Limit = Limit::new("RUNTHROUGH_MAX_SHARD_WAIT_SECONDS", 600);

/// What to run, and how.
pub struct Plan<'p> {
    pub simulation: &'p Simulation,
    pub stream: &'p Stream,
    pub platform: &'p dyn Platform,
    pub live: Option<Live>,
    /// From 1, and of how many.
    pub shard: (u64, u64),
    pub id: Option<Name>,
    /// `embedded`, or a live engine's name, without credentials.
    pub engine: Name,
    pub system_commit: Option<Name>,
    pub tests_commit: Option<Name>,
    pub setting: Setting,
    pub sources: Vec<Source>,
}

/// For an engine that works in real time.
#[derive(Debug, Clone, Copy)]
pub struct Live {
    /// Simulated time is so many times real time.
    pub speed: f64,
    /// How many actions may be under way at once.
    pub connections: u64,
}

/// What the parts of one shard's run share.
pub(crate) struct Stage<'s> {
    plan: &'s Plan<'s>,
    run: i64,
    lanes: u64,
    mocks: Mocks,
    pools: Vec<Pool>,
    rows: SyncSender<Batch>,
}

impl Stage<'_> {
    fn open(&self, lane: u64) -> Stored<Desk<'_>> {
        let Simulation { script, suite, .. } = self.plan.simulation;
        let setup =
            Setup { clock: script.clock, mocks: &self.mocks, users: &suite.users, stops: &[], detail: Detail::Full };
        let engine = self.plan.platform.open(setup).map_err(|fault| self.error(fault.to_string()))?;
        Ok(Desk::new(self, engine, lane))
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.plan.simulation.suite.file, message)
    }

    fn write(&self, batch: Batch) -> Stored {
        // The writer has the reason.
        self.rows.send(batch).map_err(|_| self.error("the record could not be written"))
    }
}

impl Simulation {
    /// Refuses what shards, which share nothing but the store, would get wrong.
    pub fn check_sharding(&self, platform: &dyn Platform) -> Stored {
        if let Some(pool) = self.pools.iter().find(|pool| pool.count.is_some()) {
            let error = pool.place.error(format!("`{}` has a `count`, and shards cannot share its workers", pool.name));
            return Err(error.remedy("remove the `count`, or run without --shard"));
        }
        match broadcast(&self.deeds, platform) {
            Some(what) => {
                Err(Diagnostic::error(&self.suite.file, format!("{what} would reach only its own shard's instances"))
                    .remedy("run without --shard"))
            }
            None => Ok(()),
        }
    }

    /// All that a live engine may be asked to do and to tell, as one script.
    pub fn as_live_script(&self, stream: &Stream, platform: &dyn Platform) -> Stored<Script> {
        let (mocks, pools) = stand_in::for_live_engine(self, platform.catalog())?;
        let duties = pools.iter().flat_map(|pool| &pool.duties).map(|duty| &duty.deed);
        let whole = |deed: &Deed| {
            let actor = deed.arguments.iter().find(|(key, _)| key == "as").map(|(_, actor)| match actor {
                Given::Value(Value::Text(name)) => name.clone(),
                other => other.to_string().into(),
            });
            Step { data: deed.arguments.clone(), actor, ..deed.step.clone() }
        };
        let checks = self.validations.iter().flat_map(|validation| match &validation.question {
            Question::Expectation { scenario, .. } => scenario.scripts[0].steps.clone(),
            Question::Query { .. } => Vec::new(),
        });
        let steps = stream.deeds.iter().chain(duties).map(whole).chain(checks).collect();
        Ok(Script { steps, mocks: mocks.into(), ..self.script.clone() })
    }
}

/// Something that may pass from one agent's instance to another's.
fn broadcast(deeds: &[Deed], platform: &dyn Platform) -> Option<String> {
    let is_keyed = |deed: &&Deed| {
        matches!(deed.step.action, Action::Message { .. })
            && deed.arguments.iter().any(|(key, _)| key == "correlation_key")
    };
    let listens = |(_, node): &(NodeId, &Node)| {
        matches!(node.trigger, Some(Trigger::Signal(_) | Trigger::Event(_))) && node.kind != NodeKind::StartEvent
    };
    let keyed = deeds.iter().find(is_keyed).map(|deed| format!("`{}`, which has a correlation key,", deed.step));
    keyed.or_else(|| platform.catalog().nodes().find(listens).map(|(_, node)| format!("what `{}` waits for", node.id)))
}

/// Runs this shard's part. The run that it gives is whole unless other shards are still at work.
pub fn simulate(plan: &Plan<'_>, store: &mut Store, progress: Progress<'_>) -> Stored<Run> {
    let simulation = plan.simulation;
    let (mocks, pools) = match plan.live {
        Some(_) => stand_in::for_live_engine(simulation, plan.platform.catalog())?,
        None => ((*simulation.script.mocks).clone(), simulation.pools.clone()),
    };
    // Each lane has a copy of the models to itself.
    let lanes =
        plan.live.filter(|_| broadcast(&plan.stream.deeds, plan.platform).is_none()).map_or(1, |it| it.connections);
    let mut writer = Store::open(store.location())?;
    let run = store.join(&new_run(plan, lanes), plan.shard.0.cast_signed())?;
    let began = Instant::now();
    let (rows, batches) = sync_channel::<Batch>(2);
    let stage = Stage { plan, run: run.key, lanes, mocks, pools, rows };
    let ran = wait_for_shards(plan, store, &run).and_then(|()| {
        std::thread::scope(|scope| {
            let writing = scope.spawn(move || batches.into_iter().try_for_each(|batch| writer.append(&batch)));
            let ran = conduct(stage, Cursor::new(plan.stream, &simulation.files, store), progress);
            writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(ran)
        })
    });
    let fault = ran.as_ref().err().map(|error| error.message.as_str().into());
    let finish = Finish { elapsed: began.elapsed().as_millis() as i64, fault, ..ran.clone().unwrap_or_default() };
    let finished = store.finish(&run, plan.shard.0.cast_signed(), finish);
    ran.and(finished)
}

/// Dropping the stage tells the writer that no more rows come.
fn conduct(stage: Stage<'_>, cursor: Cursor<'_>, progress: Progress<'_>) -> Stored<Finish> {
    let conductor = Conductor::new(&stage, cursor, progress);
    match stage.plan.live {
        None => lanes::in_virtual_time(&stage, conductor),
        Some(live) => lanes::in_real_time(&stage, conductor, live.speed),
    }
}

/// Virtual clocks start together whenever they start; real ones must wait for each other.
fn wait_for_shards(plan: &Plan<'_>, store: &mut Store, run: &Run) -> Stored {
    let began = Instant::now();
    while plan.live.is_some() && store.joined(run)? < run.shards {
        if began.elapsed().as_secs() >= SHARD_WAIT.get() {
            let message =
                format!("the other shards of the run `{}` did not start within {} s", run.id, SHARD_WAIT.get());
            return Err(store
                .location()
                .error(message)
                .remedy(format!("start them, or, {}", SHARD_WAIT.how_to_raise())));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn new_run(plan: &Plan<'_>, lanes: u64) -> NewRun {
    let simulation = plan.simulation;
    let speed = plan.live.map(|live| live.speed);
    let mut digest = Sha256::new_with_prefix(format!("{} {} {lanes} {speed:?}", plan.stream.hash, simulation.seed));
    // Checkouts on different systems may differ in their line ends.
    plan.sources.iter().for_each(|source| digest.update(source.text.replace('\r', "")));
    NewRun {
        id: plan.id.clone(),
        name: simulation.suite.name.clone(),
        seed: simulation.seed,
        stream: plan.stream.hash.clone(),
        engine: plan.engine.clone(),
        system_commit: plan.system_commit.clone(),
        tests_commit: plan.tests_commit.clone(),
        clock: simulation.script.clock.0,
        duration: simulation.duration,
        shards: plan.shard.1.cast_signed(),
        digest: short_hash(digest),
        setup: serde_json::json!(plan.setting).to_string().into(),
        sources: plan.sources.clone(),
    }
}
