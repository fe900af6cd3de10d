//! Tasks that the engine works by itself: delegates, expressions, scripts and connectors.

use crate::model::{Mapping, Service, Trigger, Work};
use crate::run::Run;
use crate::state::TokenId;
use runthrough_core::{Value, Vars};
use runthrough_runtime::{Expr, Placement, Step};

impl Run<'_> {
    pub(crate) fn serve(&mut self, token: TokenId, service: &Service) -> Step {
        let mut request = Vars::new();
        match &service.work {
            Work::Worker(worker) => return self.await_worker(token, worker),
            Work::Connector { inputs, .. } => request = self.request(token, inputs)?,
            _ => {}
        }
        if self.stand_in(token, &request)? {
            return Ok(());
        }
        let done = match &service.work {
            Work::Nothing | Work::Worker(_) => Ok(()),
            Work::Foreign | Work::Connector { .. } => {
                let node = self.node_of(token);
                let what = node.binding.foreign.as_deref().unwrap_or_default();
                Err(node.binding.unmocked(&format!("{what} of `{}`", node.id)))
            }
            Work::Expression(code) => self.run_code(token, service, code, false, None),
            Work::Script { script, stores_globals, inputs } => {
                let inputs = inputs.as_ref().map(|inputs| self.pass_out(token, inputs)).transpose()?;
                self.run_code(token, service, script, *stores_globals, inputs)
            }
            Work::Decision(decision) => self.decide(token, service, decision),
        };
        if self.guard(token, done)? { self.work_done(token) } else { Ok(()) }
    }

    fn run_code(
        &mut self,
        token: TokenId,
        service: &Service,
        code: &Expr,
        stores: bool,
        mut only: Option<Vars>,
    ) -> Step {
        let mut seen = match &mut only {
            Some(vars) => self.seen(token).only(vars),
            None => self.seen(token),
        };
        if service.result.is_none() {
            return code.execute_storing(stores, &mut seen);
        }
        let value = code.evaluate_storing(stores, &mut seen)?;
        self.keep_result(token, service, value);
        Ok(())
    }

    pub(super) fn keep_result(&mut self, token: TokenId, service: &Service, value: Value) {
        let Some(result) = &service.result else { return };
        let is_script = matches!(service.work, Work::Script { .. });
        if self.process.rules.outputs_filter_payload {
            self.accept(token, &[(result.name.clone(), value)].into_iter().collect());
        } else if !(is_script && value.is_null() && self.process.rules.script_null_is_no_result) {
            self.place(
                token,
                result.name.clone(),
                value,
                Placement { local: result.is_local, transient: result.is_transient },
            );
        }
    }

    /// The node's code, or the mock in its place, has run.
    pub(crate) fn work_done(&mut self, token: TokenId) -> Step {
        match self.node_of(token).service().and_then(|service| service.then_waits_for.as_ref()) {
            Some(Trigger::None) => self.await_trigger(token, None),
            // The mock of a task that sends an event stands for the answering event too.
            _ => self.leave(token),
        }
    }

    /// A connector's inputs, each of which sees those before it.
    fn request(&mut self, token: TokenId, inputs: &[Mapping]) -> Step<Vars> {
        let mut request = Vars::new();
        for input in inputs {
            let value = input.source.evaluate(&mut self.seen(token).beneath(&mut request))?;
            request.insert(input.target.clone(), value);
        }
        Ok(request)
    }

    /// Runs a connector's output mappings on the response that its mock gave.
    pub(crate) fn take_response(
        &mut self,
        token: TokenId,
        inputs: &[Mapping],
        outputs: &[Mapping],
        response: Vars,
    ) -> Step {
        let is_read = |name: &str| outputs.iter().any(|output| output.source.mentions(name));
        let unread: Vars =
            response.iter().filter(|(name, _)| !is_read(name)).map(|(n, v)| (n.clone(), v.clone())).collect();
        self.set_variables(token, &unread);
        let reads_input = inputs.iter().any(|input| is_read(&input.target));
        let mut scope = if reads_input { self.request(token, inputs)? } else { Vars::new() };
        scope.merge(&response);
        for output in outputs {
            let value = output.source.evaluate(&mut self.seen(token).beneath(&mut scope))?;
            self.set_variable(token, output.target.clone(), value);
        }
        Ok(())
    }
}
