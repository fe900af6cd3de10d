//! The beginning and the end of a case instance.

use super::Run;
use crate::life_cycle::Phase;
use crate::model::PLAN_MODEL;
use crate::rules::LifeCycle;
use crate::state::{Id, ROOT};
use runthrough_core::{Entry, Fault, FaultKind, Status, Value, Vars, What};
use runthrough_runtime::{Beginning, Callee, Expr, Notice, Step};

impl Run<'_> {
    pub(super) fn begin(&mut self, beginning: Beginning) -> Step {
        self.spawn(ROOT, PLAN_MODEL);
        if let Some(name) = &self.case.initiator {
            self.set_variable(ROOT, name.clone(), self.host.ambient.actor.clone().into());
        }
        match (&beginning.entry, &self.case.start_event) {
            (Entry::Before(_), _) => {
                let fault = Fault::new(FaultKind::Misuse, "a case cannot begin at chosen plan items");
                return Err(fault.remedy("take `from` out, and give the variables that its sentries need").into());
            }
            (Entry::Event(_), Some(event)) => self.take_payload(ROOT, event, &event.key.source, &beginning.data)?,
            _ => self.accept(ROOT, &beginning.data),
        }
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.start_queued(),
            LifeCycle::Nested => {
                self.start_nested();
                Ok(())
            }
        }
    }

    /// A `set` step.
    pub(super) fn amend(&mut self, scope: Id, data: &Vars) -> Step {
        if self.host.ambient.paused.is_some() {
            self.set_variables(scope, data);
        } else {
            self.accept(scope, data);
        }
        if self.case.rules.life_cycle == LifeCycle::Queued {
            self.queue_evaluation_of_variables();
        }
        Ok(())
    }

    /// The plan model has completed or been terminated.
    pub(crate) fn conclude(&mut self) {
        let serials: Vec<_> = self.ledger.waits.iter().map(|wait| wait.serial).collect();
        serials.into_iter().for_each(|serial| self.ledger.waits.close(serial));
        self.ledger.status = Status::Ended(None);
        self.host.emit(What::Ended(None));
    }

    pub(crate) fn return_to_caller(&mut self) {
        let Some(caller) = self.ledger.caller else { return };
        // A calling process reads the variables before the case is deleted, and a calling case after.
        let is_too_late = self.state.has_lost_variables() && self.host.surroundings.is_case(caller.instance);
        let callee = Callee {
            instance: self.host.instance,
            business_key: self.ledger.business_key.clone(),
            vars: if is_too_late { Vars::new() } else { self.state.locals(ROOT) }.into(),
            is_terminated: self.at(ROOT).phase == Phase::Terminated,
        };
        self.plan.tell(caller.instance, Notice::Returned { owner: caller.owner, callee });
    }

    /// A suite's own expression.
    pub fn evaluate(&mut self, scope: u32, text: &str) -> Step<Value> {
        Expr::of_suite(text, self.case.dialect)?.evaluate(&mut self.seen(scope))
    }
}
