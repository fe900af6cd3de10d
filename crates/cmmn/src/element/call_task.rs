//! Process tasks and case tasks: starting a callee, and taking back what it gives.

use crate::model::{Call, Element};
use crate::run::Run;
use crate::state::{Cause, Id, ROOT};
use runthrough_core::{Entry, InstanceId, ModelKind, Vars};
use runthrough_runtime::{Beginning, Callee, Notice, Step, instance_id};

impl Run<'_> {
    pub(crate) fn call(&mut self, id: Id, call: &Call) -> Step {
        let data = self.pass_out(id, &call.inputs)?;
        if self.stand_in(id, &data)? {
            return Ok(());
        }
        let (item, key) = (self.item_of(id), call.key.text(&mut self.seen(id))?.unwrap_or_default());
        let Some(model) = self.host.surroundings.find(call.kind, &key)? else {
            let kind = if call.kind == ModelKind::Case { "case" } else { "process" };
            return Err(item.binding.missing(&format!("the {kind} `{key}`, which `{}` calls,", item.id)));
        };
        let business_key = match &call.business_key {
            Some(key) => key.passed_text(&mut self.seen(id))?,
            None => self.ledger.business_key.clone().filter(|_| call.inherits_business_key),
        };
        let node = self.case.node_id(self.at(id).item);
        let (callee, caller) = self.host.call(self.ledger, node, id)?;
        self.at_mut(id).rare_mut().callee = Some(callee);
        self.set_named(id, call.id_variable.as_ref(), instance_id(callee))?;
        let beginning = Beginning { caller: Some(caller), business_key, ..Beginning::new(model, Entry::Default, data) };
        self.plan.tell(callee, Notice::Begin(beginning));
        if !self.is_blocking(id)? {
            if !self.case.rules.hears_non_blocking_callees {
                self.detach_callee(id);
            }
            self.done(id);
        }
        Ok(())
    }

    fn take_callee(&mut self, id: Id) -> Option<InstanceId> {
        self.at(id).callee()?;
        self.at_mut(id).rare_mut().callee.take()
    }

    /// Lets the callee run on, with nobody waiting for it.
    pub(crate) fn detach_callee(&mut self, id: Id) {
        if let Some(callee) = self.take_callee(id) {
            self.at_mut(ROOT).rare_mut().detached.push(callee);
        }
    }

    pub(crate) fn cancel_callee(&mut self, id: Id) {
        if let Some(callee) = self.take_callee(id) {
            self.plan.tell(callee, Notice::Cancel);
        }
    }

    pub(crate) fn callee_returned(&mut self, id: Id, callee: &Callee) -> Step {
        if self.at(id).callee() != Some(callee.instance) {
            self.at_mut(ROOT).rare_mut().detached.retain(|detached| *detached != callee.instance);
            return Ok(());
        }
        self.take_callee(id);
        self.take_outputs(id, callee)?;
        if callee.is_terminated {
            self.give_cause(id, Cause::Callee);
            self.queue_exit(id);
        } else {
            self.finish(id);
        }
        Ok(())
    }

    /// Flowable takes the outputs of a running case when its task exits.
    pub(crate) fn take_outputs_so_far(&mut self, id: Id) -> Step {
        let Some(instance) = self.at(id).callee() else { return Ok(()) };
        let vars = self.host.surroundings.variables(instance).unwrap_or_default();
        self.take_outputs(id, &Callee { instance, ..self.as_source(vars) })
    }

    fn take_outputs(&mut self, id: Id, callee: &Callee) -> Step {
        if let Element::Call(call) = &self.item_of(id).element {
            let vars = self.pass_in(id, &call.outputs, callee)?;
            self.accept(id, &vars);
        }
        Ok(())
    }

    /// Runs the output mappings on what a mock gave in the callee's place.
    pub(crate) fn take_mocked_callee(&mut self, id: Id, call: &Call, output: Vars) -> Step {
        let unread = output.iter().filter(|(name, _)| !call.outputs.iter().any(|it| it.reads(name)));
        self.accept(id, &unread.map(|(name, value)| (name.clone(), value.clone())).collect());
        self.take_outputs(id, &self.as_source(output))
    }
}
