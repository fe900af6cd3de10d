//! Call activities: starting a callee, and taking back what it gives.

use super::error_event::map_exception;
use super::multi_instance::is_loop_counter;
use crate::model::{Call, Element};
use crate::run::Run;
use crate::state::TokenId;
use runthrough_core::{Dialect, Entry, ModelKind, Vars};
use runthrough_runtime::{Beginning, Callee, Job, Notice, Placement, Raised, RaisedKind, Step, instance_id};
use std::sync::Arc;

impl<'r> Run<'r> {
    pub(crate) fn call(&mut self, token: TokenId, call: &Call) -> Step {
        let node = self.node_of(token);
        let mut data = if call.inherits_variables {
            self.state.visible(token)
        } else if self.process.rules.outputs_filter_payload {
            self.state.locals(token)
        } else {
            Vars::new()
        };
        data.merge(&self.pass_out(token, &call.inputs)?);
        if self.stand_in(token, &data)? {
            return Ok(());
        }
        if let Some(mapper) = &call.mapper {
            data.merge(&mapper.notify(&mut self.seen(token))?);
        }
        let key = call.key.text(&mut self.seen(token))?.unwrap_or_default();
        let Some(model) = self.host.surroundings.find(call.kind, &key)? else {
            let kind = if call.kind == ModelKind::Case { "case" } else { "process" };
            return Err(node.binding.missing(&format!("the {kind} `{key}`, which `{}` calls,", node.id)));
        };
        let business_key = match &call.business_key {
            Some(key) => key.passed_text(&mut self.seen(token))?,
            None => self.ledger.business_key.clone().filter(|_| call.inherits_business_key),
        };
        match &call.name {
            Some(name) if call.kind == ModelKind::Case => _ = name.passed_text(&mut self.seen(token))?,
            Some(name) => _ = name.passed_text(&mut self.seen(token).only(&mut data.clone()))?,
            None => {}
        }
        let (callee, caller) =
            self.host.call(self.ledger, self.process.node_id(self.state.tokens[token].node), token)?;
        self.token_mut(token).rare_mut().callee = Some(callee);
        if let Some(name) = call.id_variable.as_ref().map(|it| it.text(&mut self.seen(token))).transpose()?.flatten() {
            self.set_variable(token, name, instance_id(callee));
        }
        let beginning = Beginning { caller: Some(caller), business_key, ..Beginning::new(model, Entry::Default, data) };
        self.plan.tell(callee, Notice::Begin(beginning));
        Ok(())
    }

    fn call_of(&self, token: TokenId) -> &'r Call {
        match &self.node_of(token).element {
            Element::Call(call) => call,
            _ => unreachable!("only a call activity has a callee"),
        }
    }

    pub(crate) fn callee_returned(&mut self, token: TokenId, callee: &Callee) -> Step {
        let call = self.call_of(token);
        self.token_mut(token).rare_mut().callee = None;
        self.take_outputs(token, call, callee)?;
        if let Some(mapper) = &call.mapper {
            let vars = mapper.notify(&mut self.seen(token))?;
            self.set_variables(token, &vars);
        }
        if call.completes_in_job {
            self.open_job(token, Job::Leave);
            return Ok(());
        }
        self.leave(token)
    }

    pub(crate) fn callee_raised(&mut self, token: TokenId, callee: &Callee, raised: &Raised) -> Step {
        if raised.kind == RaisedKind::LoopEnd {
            return self.terminate_loop(token).map(drop);
        }
        if self.process.rules.raising_passes_outputs {
            self.take_outputs(token, self.call_of(token), callee)?;
        }
        let mut raised = raised.clone();
        map_exception(self.node_of(token), &mut raised);
        let data = if self.process.rules.outputs_filter_payload { Vars::clone(&callee.vars) } else { Vars::new() };
        self.propagate(token, &raised, false, &data).map(drop)
    }

    fn take_outputs(&mut self, token: TokenId, call: &Call, callee: &Callee) -> Step {
        if self.process.rules.outputs_filter_payload {
            if call.returns_variables || !self.node_of(token).outputs.is_empty() {
                self.accept(token, &callee.vars);
            }
            return Ok(());
        }
        for parameter in &call.outputs {
            let vars = parameter.pass_in(&callee.vars, &mut self.seen(token).inside(callee))?;
            let placement =
                Placement { local: parameter.local || call.outputs_are_local, transient: parameter.transient };
            let keeps_counters = self.process.dialect != Dialect::Camunda7 || parameter.local;
            for (name, value) in vars.iter().filter(|(name, _)| keeps_counters || !is_loop_counter(name)) {
                self.place(token, name.clone(), value.clone(), placement);
            }
        }
        Ok(())
    }

    /// Runs the output mappings on what a mock gave in the callee's place.
    pub(crate) fn take_mocked_callee(&mut self, token: TokenId, call: &Call, output: Vars) -> Step {
        if self.process.rules.outputs_filter_payload {
            let outputs = &self.node_of(token).outputs;
            for (name, value) in output.iter() {
                match outputs.iter().any(|output| output.source.mentions(name)) {
                    true => self.set_own(token, name.clone(), value.clone()),
                    false if self.gathers(token, name) => self.set_carried(token, name.clone(), value.clone()),
                    false => self.set_variable(token, name.clone(), value.clone()),
                }
            }
            return Ok(());
        }
        for (name, value) in output.iter().filter(|(name, _)| !call.outputs.iter().any(|it| it.reads(name))) {
            self.set_variable(token, name.clone(), value.clone());
        }
        let (instance, business_key) = (self.host.instance, self.ledger.business_key.clone());
        self.take_outputs(token, call, &Callee { instance, business_key, vars: Arc::new(output), is_terminated: false })
    }
}
