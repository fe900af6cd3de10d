//! Bringing the server to rest: jobs, due timers, mocks' answers and pauses that nobody asked for.

use super::Session;
use super::timers::Patience;
use crate::copy::stop_of;
use crate::driver::{Activity, Age, Job, JobState};
use crate::http::{Failed, Sent};
use runthrough_core::limits::Limit;
use runthrough_core::{Clock, Dialect, Fault, FaultKind, InstanceId, Moment, Outcome, Paused, Time, Vars};

static CHORES: Limit = Limit::new("RUNTHROUGH_MAX_LIVE_JOBS", 1000);

enum Chore {
    /// A token has reached one of the copy's pauses.
    Pause(Activity),
    Run(Job),
    /// The job executor has a job.
    Await,
    /// The mock of the wait with this serial is to be asked, or to answer.
    Mock(u32),
}

impl Session<'_> {
    pub(super) fn settle(&mut self) -> Result<Outcome, Fault> {
        self.rest(&mut 0)
    }

    pub(super) fn advance(&mut self, to: Time) -> Result<Outcome, Fault> {
        let chores = &mut 0;
        loop {
            match self.demands.is_crowded {
                true => self.owed().into_iter().for_each(|id| self.touch(id)),
                false => self.touch_all(),
            }
            let is_idle = self.demands.is_crowded && self.touched.is_empty();
            let outcome = if is_idle { Outcome::Done(None) } else { self.rest(chores)? };
            if !matches!(outcome, Outcome::Done(_)) || self.now >= to {
                return Ok(outcome);
            }
            self.can_advance()?;
            self.now = self.next_due().map_or(to, |due| due.min(to));
        }
    }

    fn rest(&mut self, chores: &mut u64) -> Result<Outcome, Fault> {
        // With nothing done since the last rest, this is a look at what others have done.
        if self.touched.is_empty() && self.plan.is_lively {
            self.touch_all();
        }
        let timeout = self.live.server.settings.patience();
        let mut patience = Patience::new(timeout);
        let has_executor = self.dialect() == Dialect::Flowable || !self.live.is_temporary();
        let is_raced = has_executor && self.live.facts.iter().any(|model| model.has_jobs);
        loop {
            let (watched, known, told) = (self.watched().len(), self.instances.len(), self.events.len());
            self.look()?;
            let Some((id, chore)) = self.next_chore()? else {
                // Jobs can pass from an instance that is yet to be looked at to one that has been.
                if is_raced && self.events.len() > told && (watched > 1 || self.instances.len() > known) {
                    continue;
                }
                self.touched.clear();
                self.report_rules(None)?;
                return Ok(Outcome::Done(None));
            };
            match chore {
                Chore::Await if patience.pause() => {}
                Chore::Await => {
                    let fault =
                        Fault::new(FaultKind::Limit, format!("the server's jobs are not done after {timeout:?}"));
                    return Err(fault.remedy("raise the engine's `timeout`"));
                }
                Chore::Pause(activity) => match self.reach(id, activity)? {
                    Some(outcome) => return Ok(outcome),
                    None => *chores += 1,
                },
                Chore::Run(job) => {
                    self.fire(id, &job)?;
                    (patience, *chores) = (Patience::new(timeout), *chores + 1);
                }
                Chore::Mock(serial) => {
                    self.serve(id, serial)?;
                    *chores += 1;
                }
            }
            if *chores > CHORES.get() {
                let message = format!("the engine is not at rest after {} jobs", CHORES.get());
                return Err(Fault::new(FaultKind::Limit, message)
                    .remedy(format!("look for an endless loop; {}", CHORES.how_to_raise())));
            }
        }
    }

    /// Pauses come first, since they interrupt a transaction; then the oldest of the rest.
    fn next_chore(&mut self) -> Result<Option<(InstanceId, Chore)>, Fault> {
        let mut chores: Vec<(u8, Age, InstanceId, Chore)> = Vec::new();
        for id in self.watched() {
            let open = self.get(id).history.rows.iter().filter(|row| row.end.is_none());
            for (row, stop) in open.filter_map(|row| Some((row, stop_of(&row.element)?))) {
                chores.push((u8::from(!self.armed.contains(&stop)), row.age, id, Chore::Pause(row.clone())));
            }
            for job in &self.get(id).jobs {
                chores.extend(match job.state {
                    JobState::Taken => Some((3, job.age, id, Chore::Await)),
                    JobState::Idle | JobState::Retrying => Some((4, job.age, id, Chore::Run(job.clone()))),
                    JobState::Timer => self.overdue(id, job).map(|age| (5, age, id, Chore::Run(job.clone()))),
                    JobState::Dead => None,
                });
            }
            for (wait, age) in self.mocked_waits(id)? {
                chores.push((if self.plan.stands_in(wait.node) { 2 } else { 4 }, age, id, Chore::Mock(wait.id.serial)));
            }
        }
        Ok(chores.into_iter().min_by_key(|(rank, age, ..)| (*rank, *age)).map(|(_, _, id, chore)| (id, chore)))
    }

    /// The outcome, unless the token just passes.
    fn reach(&mut self, id: InstanceId, activity: Activity) -> Result<Option<Outcome>, Fault> {
        let stop = stop_of(&activity.element).expect("a pause");
        let scope = self.scope_at(id, &activity.execution);
        self.paused = Some((id, activity));
        if self.armed.contains(&stop) {
            self.armed.clear();
            return Ok(Some(Outcome::Paused(Paused { stop, scope })));
        }
        let resumed = self.resume(false).map(|()| Outcome::Done(None));
        Ok(Some(self.outcome(resumed)?).filter(|outcome| matches!(outcome, Outcome::Refused(_))))
    }

    pub(super) fn resume(&mut self, skip: bool) -> Sent {
        let (id, activity) = self.paused.take().ok_or_else(|| Fault::new(FaultKind::Misuse, "nothing is paused"))?;
        let stop = stop_of(&activity.element).expect("a pause");
        if stop.moment == Moment::Before && skip != self.demands.skipped.contains(&stop.node) {
            let fault = Fault::new(FaultKind::Unsupported, "a live engine skips an activity each time or never");
            return Err(fault.remedy("give it a mock with a list of answers instead").at(stop.node).into());
        }
        self.touch(id);
        self.driver.trigger(&self.remote(id)?, &activity, &Vars::new())
    }

    /// A failure uses up a retry, and a job that is gone was run by the executor: the next look shows either.
    pub(super) fn run_job(&mut self, id: InstanceId, job: &Job) -> Result<(), Fault> {
        self.touch(id);
        match self.driver.run(job) {
            Err(Failed::Fault(fault)) => Err(fault),
            Ok(()) | Err(Failed::Refused(_)) => Ok(()),
        }
    }
}
