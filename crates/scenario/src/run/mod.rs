//! Runs one scenario on any engine. It asks the engine for abilities, never for its kind.

mod call;
mod check;
mod drive;
mod exchange;
mod family;
mod incident;
mod machine;
mod offer;
mod pause;
mod situation;
mod start;
mod step;
mod trace;

pub use offer::fits;
pub use trace::Trace;

use crate::{Account, Failure, Place, Scenario, Script, Step, Story, Watcher};
use family::Families;
use incident::Raised;
use pause::{Held, Need};
use runthrough_core::{
    Catalog, Cell, Detail, Engine, Fault, FaultKind, InstanceId, Mocks, Name, NodeId, Platform, Reply, ScopeId, Setup,
    Time, Users,
};
use rustc_hash::FxHashMap;
use std::time::Duration;

/// Runs the scenarios of one resolved suite.
#[derive(Clone, Copy)]
pub struct Runner<'s> {
    pub platform: &'s dyn Platform,
    pub users: &'s Users,
    /// How long to go on looking for what a step needs, where the engine works in real time.
    pub patience: Duration,
}

/// What a run leaves behind. Use one for many runs, so that they need not allocate.
#[derive(Debug, Default)]
pub struct Record<'s> {
    pub account: Account<'s>,
    pub trace: Trace,
    /// Asks for the [`Story`] and the fullest trace, also of a run that passes.
    pub wants_story: bool,
    pub watcher: Option<Watcher<'s>>,
}

/// A step has failed, and the record says why.
#[derive(Debug)]
pub(crate) struct Failed;

pub(crate) type Ran<T = ()> = Result<T, Failed>;

impl<'s> Runner<'s> {
    /// Does one of a scenario's runs, and says whether it passed.
    pub fn run(&self, scenario: &'s Scenario, run: usize, record: &mut Record<'s>) -> bool {
        self.run_on(self.platform, scenario, run, record)
    }

    /// The same on another platform with the same catalog, such as one that is made for this run alone.
    pub fn run_on(&self, platform: &dyn Platform, scenario: &'s Scenario, run: usize, record: &mut Record<'s>) -> bool {
        let repeatable = self.attempt(platform, scenario, run, Detail::Path, record);
        if repeatable && (record.wants_story || !record.account.failures.is_empty()) {
            let mut again = Record { wants_story: record.wants_story, ..Record::default() };
            self.attempt(platform, scenario, run, Detail::Explained, &mut again);
            // Explaining must never change a verdict.
            let places =
                |record: &Record<'s>| record.account.failures.iter().map(|it| it.place.clone()).collect::<Vec<_>>();
            if places(&again) == places(record) {
                *record = Record { watcher: record.watcher, ..again };
            }
        }
        record.account.failures.is_empty()
    }

    /// Runs a scenario on an instance that the engine has already, and whose past the record's trace holds.
    pub fn inspect<'r>(
        &self,
        scenario: &'s Scenario,
        engine: Box<dyn Engine + 'r>,
        instance: InstanceId,
        record: &'r mut Record<'s>,
    ) -> bool {
        record.account.steps.clear();
        record.account.failures.clear();
        // The incidents of its past are not the scenario's to answer for.
        record.trace.new_incidents.clear();
        let mut run = Run::new(*self, engine, scenario, scenario.run(0), record);
        run.latest = Some(instance);
        run.steps(&run.script.steps, Need::Action).is_ok()
    }

    /// Says whether running it again would be harmless, alike and more telling.
    fn attempt(
        &self,
        platform: &dyn Platform,
        scenario: &'s Scenario,
        run: usize,
        detail: Detail,
        record: &mut Record<'s>,
    ) -> bool {
        let (script, row) = scenario.run(run);
        record.trace.clear();
        record.account.steps.clear();
        record.account.failures.clear();
        record.account.warnings.clear();
        record.account.links.clear();
        record.account.remarks.clear();
        record.account.situation = None;
        if record.wants_story {
            record.account.story = Story::default();
        }
        if let Some(error) = &script.broken {
            let place = Place { file: error.file.as_path().into(), line: error.line, column: error.column };
            let fault = Fault { remedy: error.remedy.clone(), ..Fault::new(FaultKind::Misuse, &error.message) };
            record.account.failures.push(Failure::of_fault(&place, fault));
            return false;
        }
        let filled = script.mocks_have_slots.then(|| filled(&script.mocks, row));
        let mocks = filled.as_ref().unwrap_or(&script.mocks);
        let setup = Setup { clock: script.clock, mocks, users: self.users, stops: &script.stops, detail };
        let engine = match platform.open(setup) {
            Ok(engine) => engine,
            Err(fault) => {
                record.account.failures.push(Failure::of_fault(&scenario.place, fault));
                return false;
            }
        };
        let mut run = Run::new(*self, engine, scenario, (script, row), record);
        let repeats = run.engine.forking().is_some() && script.conversation.is_none();
        run.tells = run.record.wants_story && (detail == Detail::Explained || !repeats);
        // The record has the verdict.
        _ = run.scenario();
        if run.tells {
            run.tell_ending();
        }
        // An endless loop would only take as long again.
        let limited = run.record.account.failures.iter().any(|it| it.fault == Some(FaultKind::Limit));
        repeats && !limited
    }
}

/// The mocks with this row's cells in their slots.
fn filled(mocks: &Mocks, row: &[Cell]) -> Mocks {
    let mut mocks = mocks.clone();
    for turn in mocks.tasks.values_mut().flatten() {
        turn.when.iter_mut().for_each(|(_, matcher)| *matcher = matcher.filled(row));
        if let Reply::Output(values) | Reply::Throw { with: values, .. } = &mut turn.reply {
            values.iter_mut().for_each(|(_, value)| *value = value.filled(row));
        }
    }
    for turn in mocks.beans.values_mut().flatten() {
        turn.args.iter_mut().flatten().for_each(|matcher| *matcher = matcher.filled(row));
        turn.result = turn.result.filled(row);
    }
    mocks
}

/// One run in progress. `'s` is the suite's lifetime.
pub(crate) struct Run<'s, 'r> {
    engine: Box<dyn Engine + 'r>,
    catalog: &'s Catalog,
    users: &'s Users,
    patience: Duration,
    script: &'s Script,
    row: &'s [Cell],
    record: &'r mut Record<'s>,
    /// What the enclosing steps have settled for the current one.
    frame: Frame<'s>,
    /// The instance that was started last.
    latest: Option<InstanceId>,
    named: FxHashMap<&'s Name, InstanceId>,
    families: Families,
    /// The instance of the decision that was evaluated last.
    decision: Option<InstanceId>,
    /// Children that a `call` has driven.
    driven: Vec<InstanceId>,
    user: Option<&'s Name>,
    held: Option<Held<'s>>,
    raised: Vec<Raised<'s>>,
    /// What `wait` has added to the time of an engine that has no clock of ours.
    waited: i64,
    /// Shown with any later failure.
    notes: Vec<String>,
    /// Whether the story is being noted.
    tells: bool,
}

#[derive(Clone, Copy)]
struct Frame<'s> {
    place: &'s Place,
    depth: u32,
    /// The instance that `on` or `call` has picked.
    instance: Option<InstanceId>,
    /// The variables of the activity whose `before` or `after` is running.
    scope: Option<ScopeId>,
    actor: Option<&'s Name>,
}

impl<'s, 'r> Run<'s, 'r> {
    fn new(
        runner: Runner<'s>,
        engine: Box<dyn Engine + 'r>,
        scenario: &'s Scenario,
        (script, row): (&'s Script, &'s [Cell]),
        record: &'r mut Record<'s>,
    ) -> Self {
        Run {
            engine,
            catalog: runner.platform.catalog(),
            users: runner.users,
            patience: runner.patience,
            script,
            row,
            record,
            frame: Frame { place: &scenario.place, depth: 0, instance: None, scope: None, actor: None },
            latest: None,
            named: FxHashMap::default(),
            families: Families::default(),
            decision: None,
            driven: Vec::new(),
            user: None,
            held: None,
            raised: Vec::new(),
            waited: 0,
            notes: Vec::new(),
            tells: false,
        }
    }

    fn scenario(&mut self) -> Ran {
        if !self.script.stops.is_empty() && self.engine.pausing().is_none() {
            let pausing = self.script.steps.iter().find(|step| step.any(&|step| !step.activity.is_empty()));
            self.frame.place = pausing.map_or(self.frame.place, |step| &step.place);
            let fault = Fault::new(FaultKind::Unsupported, "this engine cannot pause for `at`, `before` or `after`");
            return Err(self.fault(fault.remedy("check the state with an `expect` step instead")));
        }
        self.begin_conversation()?;
        let verdict = self.steps(&self.script.steps, Need::Action).and_then(|()| self.finish());
        let verdict = verdict.and(self.end_conversations());
        // Each refused message says by itself how things stood.
        if verdict.is_err() && self.script.conversation.is_none() {
            self.record.account.situation = Some(self.situation());
        }
        verdict
    }

    /// What is done after the last step.
    fn finish(&mut self) -> Ran {
        self.frame.place = self.script.steps.last().map_or(self.frame.place, |step: &'s Step| &step.place);
        self.carry_on(Need::Action)?;
        self.no_stray_incident(true)
    }

    fn fail(&mut self, failure: Failure) -> Failed {
        self.record.account.failures.push(failure);
        Failed
    }

    /// A failure of the current step.
    fn failure(&self, message: impl Into<String>) -> Failure {
        Failure::new(self.frame.place, message)
    }

    fn fault(&mut self, mut fault: Fault) -> Failed {
        let at = fault.at;
        if let Some((remedy, node)) = fault.remedy.as_mut().zip(at) {
            *remedy = remedy.replace("ACTIVITY_ID", &self.catalog[node].id);
        }
        let failure = self.located(Failure::of_fault(self.frame.place, fault), at);
        self.fail(failure)
    }

    /// Adds the place in the model.
    fn located(&self, failure: Failure, node: Option<NodeId>) -> Failure {
        let Some(id) = node else { return failure };
        let (node, file) = (&self.catalog[id], self.catalog[id.model].file.display());
        failure.detail("at", format!("{} ({file}:{})", node.id, node.line))
    }

    /// Puts a question to the engine; a fault fails the step.
    fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Engine) -> Result<T, Fault>) -> Ran<T> {
        question(&mut *self.engine).map_err(|fault| self.fault(fault))
    }

    fn now(&self) -> Time {
        self.engine.clock().map_or_else(|| Time(Time::real().0 + self.waited), |clock| clock.now())
    }

    fn current(&self) -> Option<InstanceId> {
        self.frame.instance.or(self.latest)
    }

    /// The instance that the step acts on.
    fn instance(&mut self) -> Ran<InstanceId> {
        self.current().ok_or_else(|| {
            let failure = self.failure("no instance has been started").remedy("put a `start` step before this one");
            self.fail(failure)
        })
    }

    /// The variables that the step sees.
    fn scope(&mut self) -> Ran<ScopeId> {
        match self.frame.scope.or_else(|| self.lingering_scope()) {
            Some(scope) => Ok(scope),
            None => self.instance().map(InstanceId::scope),
        }
    }

    fn actor(&self) -> Option<&'s Name> {
        self.frame.actor.or(self.user)
    }
}
