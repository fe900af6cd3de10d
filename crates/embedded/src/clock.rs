//! The virtual clock, and the jobs and timers that it makes run.

use crate::world::{Trace, World};
use runthrough_core::{Clock, Fault, Outcome, Time};

impl World<'_> {
    /// Runs what is due, oldest first, until nothing is.
    #[inline]
    pub fn settle(&mut self, trace: Trace<'_>) -> Result<Outcome, Fault> {
        loop {
            let outcome = match self.due.first() {
                Some(&(due, wait)) if due <= self.ambient.now => self.run_job(wait, trace)?,
                _ => match self.deliver_kept(trace) {
                    Some(outcome) => outcome?,
                    None => return Ok(Outcome::Done(None)),
                },
            };
            if !matches!(outcome, Outcome::Done(_)) {
                return Ok(outcome);
            }
        }
    }

    pub fn advance(&mut self, to: Time, trace: Trace<'_>) -> Result<Outcome, Fault> {
        loop {
            let outcome = self.settle(trace)?;
            if !matches!(outcome, Outcome::Done(_)) || self.ambient.now >= to {
                return Ok(outcome);
            }
            self.ambient.now = self.next_due().map_or(to, |due| due.min(to));
        }
    }
}

impl Clock for World<'_> {
    fn now(&self) -> Time {
        self.ambient.now
    }

    fn next_due(&self) -> Option<Time> {
        self.due.first().map(|(due, _)| *due)
    }
}
