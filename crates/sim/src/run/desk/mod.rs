//! Carries orders out on one engine. An action is recorded, never judged.

mod agents;
mod attempt;
mod news;

use super::Stage;
use super::orders::{News, Order};
use super::recorder::Recorder;
use crate::model::Deed;
use crate::notation::spell_duration;
use agents::Agent;
use runthrough_core::{Dice, Engine, Fault, FaultKind, InstanceId, Name, Outcome, Time, Verb, WaitId, format_name};
use runthrough_scenario::Place;
use runthrough_source::Diagnostic;
use runthrough_store::{Finish, Stored};
use rustc_hash::FxHashMap;

pub(super) struct Desk<'s> {
    stage: &'s Stage<'s>,
    engine: Box<dyn Engine + 's>,
    recorder: Recorder<'s>,
    /// Those that have more to do.
    agents: FxHashMap<u64, Agent>,
    pub news: Vec<News>,
}

/// An instance as its engine knows it, and as the record does.
type Root = (InstanceId, i64);

impl<'s> Desk<'s> {
    pub fn new(stage: &'s Stage<'s>, engine: Box<dyn Engine + 's>, lane: u64) -> Desk<'s> {
        Desk { stage, engine, recorder: Recorder::new(stage, lane), agents: FxHashMap::default(), news: Vec::new() }
    }

    pub fn next_due(&self) -> Option<i64> {
        let simulation = self.stage.plan.simulation;
        Some(self.engine.clock()?.next_due()?.0 - simulation.script.clock.0).filter(|due| *due < simulation.duration)
    }

    pub fn carry_out(&mut self, order: Order, now: i64) -> Stored {
        let stage = self.stage;
        let (done, place) = match order {
            Order::Take { time, wait, pool, worker } => {
                self.recorder.taken(wait, time, (pool, worker));
                return Ok(());
            }
            Order::Act(due) => {
                let deed = &stage.plan.stream.deeds[due.deed];
                (self.act(deed, due, now), Some(&deed.step.place))
            }
            Order::Work { time, wait, bid, worker } => {
                let deed = &stage.pools[bid.pool].duties[bid.duty].deed;
                let actor = format_name!("{}-{worker}", stage.pools[bid.pool].name);
                (self.work(deed, actor, (wait, bid.seed), (time, now)), Some(&deed.step.place))
            }
            Order::Tick => {
                (self.begin(now, Dice::mix(self.seed(), now.cast_unsigned())).and_then(|()| self.end()), None)
            }
        };
        done.map_err(|fault| self.broken(fault, place, now))?;
        self.recorder.flush(false)
    }

    pub fn close(self) -> Stored<Finish> {
        self.recorder.close()
    }

    fn work(
        &mut self,
        deed: &Deed,
        actor: Name,
        (wait, seed): (WaitId, u64),
        (due, now): (i64, i64),
    ) -> Result<(), Fault> {
        // On a live engine the task may have gone while this order was on its way.
        let Some(offer) = self.recorder.offer(wait) else { return Ok(()) };
        self.begin(now, seed)?;
        let mut attempt = self.attempt(&deed.step, deed.draw(seed, &mut None), actor, due);
        let answer = self.answer(&mut attempt, &offer)?;
        self.conclude(attempt, answer).map(drop)
    }

    /// Begins a step of the record, and brings the engine's clock to its time.
    fn begin(&mut self, now: i64, seed: u64) -> Result<(), Fault> {
        self.recorder.begin(now, seed);
        self.engine.seed(seed);
        // Late actions still run after the end, but no timer does.
        let simulation = self.stage.plan.simulation;
        let time = Time(simulation.script.clock.0 + now.min(simulation.duration - 1));
        if self.engine.clock().is_some_and(|clock| clock.now() < time) {
            self.engine.apply(&Verb::AdvanceTo(time).into(), &mut |event| self.recorder.trace.record(event))?;
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), Fault> {
        self.settle()?;
        self.recorder.digest();
        self.observe()
    }

    fn settle(&mut self) -> Result<(), Fault> {
        match self.engine.apply(&Verb::Settle.into(), &mut |event| self.recorder.trace.record(event))? {
            Outcome::Refused(refusal) => {
                Err(Fault::new(FaultKind::Misuse, format!("the engine refused to go on: {}", refusal.reason)))
            }
            _ => Ok(()),
        }
    }

    fn seed(&self) -> u64 {
        self.stage.plan.simulation.seed.cast_unsigned()
    }

    /// The time as the engine has it.
    fn clock(&self) -> Time {
        self.engine.clock().map_or_else(Time::real, |clock| clock.now())
    }

    fn broken(&self, fault: Fault, step: Option<&Place>, now: i64) -> Diagnostic {
        let catalog = self.stage.plan.platform.catalog();
        let message = format!("the run broke off after {}: {}", spell_duration(now), fault.message);
        let error = match (fault.at, step) {
            (Some(node), _) => Diagnostic::error(&catalog[node.model].file, message).at(catalog[node].line, 0),
            (None, Some(place)) => place.error(message),
            (None, None) => self.stage.error(message),
        };
        Diagnostic { remedy: fault.remedy, ..error }
    }
}
