//! The session's clock. No engine's own can be set over REST, so timers are given a second due date on ours.

use super::Session;
use crate::driver::{Age, Job, JobState};
use crate::facts::{is_computed, plain_period};
use runthrough_core::{Clock, Engine, Fault, FaultKind, InstanceId, Status, Time};
use runthrough_runtime::to_text;
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Timers {
    /// By the job's id.
    pending: FxHashMap<String, Timing>,
    /// How often the clock has fired each cycle, by its element and execution.
    fired: FxHashMap<(String, String), u32>,
    /// When each row of the history was first seen, by the server's clock and by ours.
    pub sightings: Vec<(Time, Time)>,
}

#[derive(Clone, Copy)]
struct Timing {
    due: Time,
    repeats: Option<u32>,
    /// Its next date would be worked out from the server's clock.
    follows_calendar: bool,
}

/// The pauses between looks, which grow, up to a deadline.
pub struct Patience {
    deadline: Instant,
    pause: Duration,
}

impl Patience {
    pub fn new(timeout: Duration) -> Patience {
        Patience { deadline: Instant::now() + timeout, pause: Duration::from_millis(5) }
    }

    /// False once the deadline has passed.
    pub fn pause(&mut self) -> bool {
        std::thread::sleep(self.pause);
        self.pause = (self.pause * 2).min(Duration::from_millis(200));
        Instant::now() < self.deadline
    }
}

impl Session<'_> {
    /// Gives each new timer its due date, which counts from now.
    pub(super) fn schedule(&mut self, id: InstanceId) -> Result<(), Fault> {
        let mut pending = FxHashMap::default();
        for job in self.get(id).jobs.clone().into_iter().filter(|job| job.state == JobState::Timer) {
            let timing = self.get(id).timers.pending.get(&job.id).copied().map_or_else(|| self.timing(id, &job), Ok)?;
            let fired = self.get(id).timers.fired.get(&(job.element.clone(), job.execution.clone())).copied();
            // Camunda counts a cycle's turns by its own clock, on which none has passed.
            if timing.repeats.zip(fired).is_some_and(|(repeats, fired)| fired >= repeats) {
                self.driver.discard(&job)?;
                self.get_mut(id).jobs.retain(|other| other.id != job.id);
            } else {
                pending.insert(job.id, timing);
            }
        }
        self.get_mut(id).timers.pending = pending;
        Ok(())
    }

    fn timing(&mut self, id: InstanceId, job: &Job) -> Result<Timing, Fault> {
        let timer = self.node_of(id, &job.element).and_then(|node| self.live.node(node).timer.as_ref());
        let mut text = timer.map(|timer| timer.text.clone()).unwrap_or_default();
        if is_computed(&text) {
            let scope = self.scope_at(id, &job.execution);
            text = self.evaluate(scope, &text).map(|value| to_text(&value).into()).unwrap_or_default();
        }
        if let Some((due, repeats)) =
            plain_period(&text).and_then(|(period, repeats)| Some((self.now.plus(period)?, repeats)))
        {
            return Ok(Timing { due, repeats, follows_calendar: false });
        }
        let (due, created) = (job.due.unwrap_or(job.age.0), job.age.0);
        let follows_calendar = timer.is_some_and(|timer| timer.is_cycle);
        // A date between the server's time and ours is still to come.
        let is_relative =
            timer.is_some_and(|timer| timer.is_relative) || created < due && due < self.setup.clock.min(self.now);
        Ok(Timing { due: self.on_our_clock(id, due, created, is_relative), repeats: None, follows_calendar })
    }

    /// A date that the server worked out from its own time is as far from ours. Such a date is rarely on a full second.
    pub(super) fn on_our_clock(&self, id: InstanceId, due: Time, created: Time, is_relative: bool) -> Time {
        let is_relative = is_relative || due.0 % 1000 != 0 && !self.demands.uses_now;
        let sightings = &self.get(id).timers.sightings;
        let then =
            sightings.iter().min_by_key(|(real, _)| (real.0 - created.0).abs()).map_or(self.now, |(_, ours)| *ours);
        let distance = due.0 - created.0;
        // The server reads its clock twice, and under load the readings can be seconds apart.
        let unit = if distance.abs() >= 3_000_000 { 60_000 } else { 1000 };
        if is_relative { Time(then.0 + (distance + unit / 2).div_euclid(unit) * unit) } else { due }
    }

    pub(super) fn due(&self, id: InstanceId, job: &Job) -> Option<Time> {
        self.get(id).timers.pending.get(&job.id).map(|timing| timing.due)
    }

    /// Its place in the queue, if its time has come.
    pub(super) fn overdue(&self, id: InstanceId, job: &Job) -> Option<Age> {
        let timing =
            self.get(id).timers.pending.get(&job.id).filter(|it| it.due <= self.now && !it.follows_calendar)?;
        let mut age = job.age;
        age.0 = timing.due;
        Some(age)
    }

    pub(super) fn fire(&mut self, id: InstanceId, job: &Job) -> Result<(), Fault> {
        if job.state == JobState::Timer {
            *self.get_mut(id).timers.fired.entry((job.element.clone(), job.execution.clone())).or_default() += 1;
        }
        self.run_job(id, job)
    }

    /// The running instances whose timer or mock is due just now.
    pub(super) fn owed(&self) -> Vec<InstanceId> {
        let instances = (0..).map(InstanceId).zip(&self.instances);
        let timed = instances.filter(|(_, it)| it.timers.pending.values().any(|timing| timing.due == self.now));
        let owed = timed.map(|(id, _)| id).chain(self.desk.owed(self.now));
        owed.filter(|id| self.get(*id).status == Status::Running).collect()
    }

    fn timings(&self) -> impl Iterator<Item = &Timing> {
        self.instances.iter().filter(|it| it.status == Status::Running).flat_map(|it| it.timers.pending.values())
    }

    pub(super) fn can_advance(&self) -> Result<(), Fault> {
        match self.timings().any(|timing| timing.follows_calendar) {
            true => {
                Err(Fault::new(FaultKind::Unsupported, "needs the virtual clock: a timer's cycle follows the calendar")
                    .remedy("fire it with a `timer` step"))
            }
            false => Ok(()),
        }
    }
}

impl Clock for Session<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn next_due(&self) -> Option<Time> {
        self.timings().map(|timing| timing.due).chain(self.desk.dues()).filter(|due| *due > self.now).min()
    }

    fn is_virtual(&self) -> bool {
        false
    }
}
