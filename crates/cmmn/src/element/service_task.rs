//! Plain tasks, and those that the engine works by itself: delegates, expressions and scripts.

use crate::model::Service;
use crate::run::Run;
use crate::state::Id;
use runthrough_core::Vars;
use runthrough_runtime::{Placement, Step, WaitKind};

impl Run<'_> {
    pub(super) fn is_blocking(&mut self, id: Id) -> Step<bool> {
        self.item_of(id).blocking.holds(&mut self.seen(id))
    }

    pub(crate) fn start_plain_task(&mut self, id: Id) -> Step {
        if self.case.rules.plain_tasks_block && self.is_blocking(id)? {
            self.wait_for_answer(id, WaitKind::Receive);
        } else if !self.stand_in(id, &Vars::new())? {
            self.done(id);
        }
        Ok(())
    }

    pub(crate) fn serve(&mut self, id: Id, service: &Service) -> Step {
        let inputs = service.inputs.as_ref().map(|inputs| self.pass_out(id, inputs)).transpose()?;
        if self.stand_in(id, inputs.as_ref().unwrap_or(&Vars::new()))? {
            return Ok(());
        }
        let item = self.item_of(id);
        let Some(code) = &service.code else {
            let what = item.binding.foreign.as_deref().unwrap_or_default();
            return Err(item.binding.unmocked(&format!("{what} of `{}`", item.id)));
        };
        let mut seen = self.seen(id).limited_to(inputs.as_ref());
        match &service.result {
            None => code.execute_storing(service.stores_globals, &mut seen)?,
            Some(name) => {
                let value = code.evaluate_storing(service.stores_globals, &mut seen)?;
                self.place(id, name.clone(), value, Placement { local: false, transient: service.result_is_transient });
            }
        }
        self.done(id);
        Ok(())
    }
}
