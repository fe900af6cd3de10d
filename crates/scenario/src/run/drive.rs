//! Giving commands to the engine, letting it come to rest, and judging its refusals.

use super::pause::{Held, Hold, Need};
use super::{Ran, Run};
use crate::Step;
use runthrough_core::{Command, Given, Outcome, Refusal, Time, Value, Vars, Verb};
use std::time::{Duration, Instant};

/// How long a real-time engine gets between two looks.
const POLL: Duration = Duration::from_millis(25);

static SETTLE: Command = Command::with(Verb::Settle, Vars::new());

impl<'s> Run<'s, '_> {
    /// The verb with the step's data and actor.
    #[inline(always)]
    pub(super) fn command(&mut self, step: &Step, verb: Verb) -> Ran<Command> {
        let mut data = Vars::new();
        for (name, given) in &step.data {
            data.insert(name.clone(), self.value(given)?);
        }
        Ok(Command { actor: self.actor().cloned(), as_form: step.as_form, ..Command::with(verb, data) })
    }

    pub(super) fn value(&mut self, given: &Given) -> Ran<Value> {
        match given.filled(self.row) {
            Given::Value(value) => Ok(value),
            given => given.resolve(self.now(), &mut |expression| {
                let scope = self.scope()?;
                self.ask(|engine| engine.evaluate(scope, expression))
            }),
        }
    }

    /// Gives one command and judges nothing but faults.
    #[inline(always)]
    pub(super) fn apply(&mut self, command: &Command) -> Ran<Outcome> {
        let trace = &mut self.record.trace;
        self.engine.apply(command, &mut |event| trace.record(event)).map_err(|fault| self.fault(fault))
    }

    /// Gives a command that moves no token, so that nothing need follow it; returns its result.
    pub(super) fn apply_alone(&mut self, step: &'s Step, command: &Command) -> Ran<Option<Value>> {
        match self.apply(command)? {
            Outcome::Refused(refusal) => self.refused(Some(step), refusal).map(|()| None),
            Outcome::Done(result) => self.accepted(step, result.as_ref()).map(|()| result),
            Outcome::Paused(_) => self.accepted(step, None).map(|()| None),
        }
    }

    /// Gives a step's command, then lets the engine run until it rests or reaches the stop that is `ahead`.
    pub(super) fn issue(&mut self, step: &'s Step, command: &Command, ahead: Need<'s>) -> Ran {
        self.arm(ahead)?;
        self.record.trace.undone.clear();
        let outcome = self.apply(command)?;
        self.follow(outcome, Some(step), None, ahead)
    }

    /// Goes on from the outcome of a transaction; `opener` is the step that began it, if not a job.
    pub(super) fn follow(
        &mut self,
        outcome: Outcome,
        opener: Option<&'s Step>,
        until: Option<Time>,
        ahead: Need<'s>,
    ) -> Ran {
        match outcome {
            Outcome::Done(_) => {
                opener.map_or(Ok(()), |step| self.accepted(step, None))?;
                self.come_to_rest(until, ahead)
            }
            Outcome::Paused(paused) => {
                self.held = Some(Held { paused, opener, until, hold: Hold::Awaited });
                Ok(())
            }
            Outcome::Refused(refusal) => self.refused(opener, refusal),
        }
    }

    /// Runs jobs and timers, and moves the clock on `until` then.
    pub(super) fn come_to_rest(&mut self, until: Option<Time>, ahead: Need<'s>) -> Ran {
        self.arm(ahead)?;
        let outcome = match until {
            Some(time) => self.apply(&Verb::AdvanceTo(time).into()),
            None => self.apply(&SETTLE),
        };
        match outcome? {
            Outcome::Done(_) => Ok(()),
            outcome => self.follow(outcome, None, until, ahead),
        }
    }

    fn accepted(&mut self, step: &Step, result: Option<&Value>) -> Ran {
        if step.rejected.as_ref().is_none_or(|rejection| rejection.is_optional) {
            return Ok(());
        }
        let failure = crate::Failure::new(&step.place, format!("expected `{step}` to be refused, but it went through"));
        Err(self.fail(result.into_iter().fold(failure, |failure, result| failure.detail("result", result))))
    }

    /// A refusal passes only if the step that opened the transaction expects that very one.
    pub(super) fn refused(&mut self, opener: Option<&Step>, refusal: Refusal) -> Ran {
        self.forget_undone_start();
        let failure = match opener.map(|step| (step, &step.rejected)) {
            Some((step, Some(expected))) => {
                let wrong_status = expected.status.filter(|status| *status != refusal.status);
                let wrong_reason = expected.reason.as_ref().filter(|reason| !refusal.reason.contains(reason.as_str()));
                let expected = match (wrong_status, wrong_reason) {
                    (None, None) => {
                        self.record.trace.undone.clear();
                        return Ok(());
                    }
                    (_, Some(reason)) => format!("a reason that contains {reason:?}"),
                    (Some(status), None) => format!("status {status}"),
                };
                crate::Failure::new(&step.place, format!("`{step}` was refused, but not as expected"))
                    .detail("expected", expected)
                    .detail("actual", format!("status {}: {}", refusal.status, refusal.reason))
            }
            Some((step, None)) => crate::Failure::new(&step.place, format!("`{step}` was refused: {}", refusal.reason)),
            None => self.failure(format!("the engine refused to go on: {}", refusal.reason)),
        };
        Err(self.fail(self.located(failure, refusal.at)))
    }

    /// Where the engine works in real time, tries again until `attempt` succeeds or patience runs out.
    #[inline(always)]
    pub(super) fn patiently<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Ran<T>) -> Ran<T> {
        if self.patience.is_zero() || self.engine.clock().is_some_and(|clock| clock.is_virtual()) {
            return attempt(self);
        }
        self.poll(attempt)
    }

    #[inline(never)]
    fn poll<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Ran<T>) -> Ran<T> {
        let (deadline, earlier) = (Instant::now() + self.patience, self.record.account.failures.len());
        loop {
            let verdict = attempt(self);
            let faulty = self.record.account.failures[earlier..].iter().any(|failure| failure.fault.is_some());
            if verdict.is_ok() || faulty || self.held.is_some() || Instant::now() >= deadline {
                return verdict;
            }
            self.record.account.failures.truncate(earlier);
            std::thread::sleep(POLL);
            self.come_to_rest(None, Need::Action)?;
            self.no_stray_incident(false)?;
        }
    }
}
