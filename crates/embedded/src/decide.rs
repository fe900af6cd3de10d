//! A decision that a command evaluates by itself, outside any process.

use crate::instance::{Body, Request};
use crate::models::Embedded;
use crate::world::{Around, Trace, World};
use runthrough_core::{Dialect, Fault, FaultKind, Lent, ModelId, Name, Outcome, Status, Time, Value, Vars, What};
use runthrough_runtime::{
    Context, Expr, Host, Ledger, Placement, Step, VariableScope, evaluate_decision, unknown_method,
};
use triomphe::Arc;

impl World<'_> {
    pub fn decide(&mut self, model: ModelId, mut input: Vars, trace: Trace<'_>) -> Result<Outcome, Fault> {
        if let Some(name) = self.models.decisions.computed_among(model, input.iter().map(|(name, _)| name)) {
            let message = format!("`{name}` is a required decision, and a given value does not replace its logic");
            return Err(Fault::new(FaultKind::Misuse, message).remedy("give the inputs that it reads instead"));
        }
        let id = self.ambient.next_instance();
        // A paused transaction stays open, so this one must not enter its journal.
        let journal = std::mem::take(&mut self.journal);
        self.create(id, Ledger::new(model, None, None), trace);
        self.journal = journal;
        let surroundings = &Around { models: self.models, instances: &self.instances };
        let host = Host { instance: id, ambient: &mut self.ambient, setup: &self.setup, surroundings, trace };
        let mut scope = Input { vars: &mut input, dialect: self.models.dialect, host };
        let result = evaluate_decision(model, &mut scope).map(|decided| decided.result());
        let slot = &mut self.instances[id.0 as usize];
        let (outcome, end) = match result {
            Ok(result) => {
                let instance = Arc::make_mut(slot.as_mut().expect("the instance just made"));
                (instance.body, instance.ledger.status, instance.is_journaled) =
                    (Body::Decision(input), Status::Ended(None), false);
                self.emit(id, What::Ended(None), trace);
                (Ok(Outcome::Done(Some(result))), What::Committed)
            }
            Err(thrown) => {
                *slot = None;
                (self.refusal(thrown, None).map(Outcome::Refused), What::RolledBack)
            }
        };
        if self.ambient.paused.is_none() {
            self.emit(id, end, trace);
        }
        outcome
    }
}

/// All that can be asked of a decision afterwards is an expression on its input.
pub fn serve(request: Request<'_>, body: &mut Body, models: &Embedded, host: Host<'_>) -> Step {
    if let (Request::Evaluate(_, text, value), Body::Decision(input)) = (request, body) {
        let Host { instance, ambient, setup, surroundings, trace } = host;
        let host = Host { instance, ambient, setup, surroundings, trace };
        let mut scope = Input { vars: &mut input.clone(), dialect: models.dialect, host };
        *value = Expr::of_suite(text, Dialect::Camunda8)?.evaluate(&mut scope)?;
    }
    Ok(())
}

struct Input<'i, 'h> {
    vars: &'i mut Vars,
    dialect: Dialect,
    host: Host<'h>,
}

impl<'h> VariableScope<'h> for Input<'_, 'h> {
    fn host(&mut self) -> &mut Host<'h> {
        &mut self.host
    }

    fn visible(&self) -> Vars {
        self.vars.clone()
    }

    fn get(&self, _: Lent, name: &str, _: bool) -> Option<Value> {
        self.vars.get(name).cloned()
    }

    fn all(&self, _: Lent, _: bool) -> Vars {
        self.visible()
    }

    fn set(&mut self, _: Lent, name: Name, value: Value, _: Placement) -> Step {
        self.store(&name, value)
    }

    fn remove(&mut self, _: Lent, name: &str, _: Placement) -> Step {
        self.vars.remove(name);
        Ok(())
    }
}

impl Context for Input<'_, '_> {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn now(&self) -> Time {
        self.host.ambient.now
    }

    fn random(&mut self) -> u64 {
        self.host.random()
    }

    fn lookup(&mut self, name: &str) -> Step<Option<Value>> {
        match self.read(name, self.vars.get(name).cloned()) {
            Some(value) => Ok(Some(value)),
            None => self.global(name),
        }
    }

    fn store(&mut self, name: &str, value: Value) -> Step {
        self.vars.insert(name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, _: Lent, method: &str, _: &[Value]) -> Step<Value> {
        Err(unknown_method("execution", method))
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Step<Option<Value>> {
        self.ask_bean(key, args, used)
    }
}
