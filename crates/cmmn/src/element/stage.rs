//! Stages and the plan model.

use crate::life_cycle::Phase;
use crate::rules::LifeCycle;
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_runtime::{Step, WaitKind};

impl Run<'_> {
    pub(crate) fn open_stage(&mut self, id: Id) -> Step {
        self.update_business_status(id)?;
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.queue_children(id),
            LifeCycle::Nested => self.launch_children(id),
        }
    }

    pub(super) fn update_business_status(&mut self, id: Id) -> Step {
        let Some(status) = &self.item_of(id).business_status else { return Ok(()) };
        if let Some(status) = status.text(&mut self.seen(id))?.filter(|status| !status.is_empty()) {
            self.at_mut(ROOT).rare_mut().business_status = Some(status);
        }
        Ok(())
    }

    /// Offers to complete this stage, and those in it, wherever the engine would let a user do so.
    pub(crate) fn offer_completion(&mut self, id: Id) {
        let is_completable = match self.case.rules.life_cycle {
            LifeCycle::Queued => self.at(id).is_completable,
            LifeCycle::Nested => self.holding_open(id, true).is_none(),
        };
        match self.find_wait(id, |kind| matches!(kind, WaitKind::Receive)) {
            None if is_completable => self.open_wait(id, WaitKind::Receive),
            Some(serial) if !is_completable => self.close_wait(id, serial),
            _ => {}
        }
        for position in 0..self.at(id).children.len() {
            let child = self.at(id).children[position];
            if self.at(child).phase == Phase::Active && self.item_of(child).stage().is_some() {
                self.offer_completion(child);
            }
        }
    }

    /// A user starts an enabled item.
    pub(crate) fn start_by_hand(&mut self, id: Id) {
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.queue_start(id),
            LifeCycle::Nested => self.start_manually(id),
        }
    }
}
