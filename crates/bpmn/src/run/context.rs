//! What an expression or script sees from where a token stands.

use super::Run;
use crate::model::Flow;
use crate::state::TokenId;
use runthrough_core::{Dialect, Lent, Name, Task, Time, Value, Vars};
use runthrough_runtime::{Callee, Context, Host, Placement, Step, VariableScope};

/// The kinds of object that are lent.
pub(super) const EXECUTION: u8 = 0;
pub(super) const TASK: u8 = 1;
/// The variables of a connector's call or of an event's payload.
pub(super) const OVERLAY: u8 = 2;
pub(super) const EXTERNAL_TASK: u8 = 3;
/// The execution of a called instance.
pub(super) const CALLEE: u8 = 4;

pub(crate) struct Seen<'s, 'r> {
    pub(super) run: &'s mut Run<'r>,
    pub(super) token: TokenId,
    /// The event of the listener that runs.
    pub(super) event: Option<&'static str>,
    pub(super) flow: Option<&'s Flow>,
    pub(super) task: Option<&'s mut Task>,
    /// Whether a listener has called `task.complete()`.
    pub completes_task: bool,
    /// Variables that hide the token's.
    pub(super) overlay: Option<&'s mut Vars>,
    /// Whether bare names mean the overlay's variables and no others.
    pub(super) is_isolated: bool,
    /// Whose variables are seen instead of the token's.
    pub(super) callee: Option<&'s Callee>,
    /// What a worker reported when it failed.
    pub(super) failure: Option<&'s Name>,
}

impl<'r> Run<'r> {
    #[inline]
    pub(crate) fn seen(&mut self, token: TokenId) -> Seen<'_, 'r> {
        let (event, flow, task, overlay, callee, failure) = Default::default();
        Seen {
            run: self,
            token,
            event,
            flow,
            task,
            completes_task: false,
            overlay,
            is_isolated: false,
            callee,
            failure,
        }
    }
}

impl<'s> Seen<'s, '_> {
    pub fn during(self, event: &'static str) -> Self {
        Seen { event: Some(event), ..self }
    }

    pub fn along(self, flow: &'s Flow) -> Self {
        Seen { flow: Some(flow), ..self }
    }

    pub fn with_task(self, task: &'s mut Task) -> Self {
        Seen { task: Some(task), ..self }
    }

    pub fn beneath(self, overlay: &'s mut Vars) -> Self {
        Seen { overlay: Some(overlay), ..self }
    }

    pub fn only(self, overlay: &'s mut Vars) -> Self {
        Seen { overlay: Some(overlay), is_isolated: true, ..self }
    }

    pub fn inside(self, callee: &'s Callee) -> Self {
        Seen { callee: Some(callee), ..self }
    }

    pub fn after_failure(self, failure: Option<&'s Name>) -> Self {
        Seen { failure, ..self }
    }

    /// The object whose variables bare names mean.
    #[inline]
    fn nearest(&self) -> Lent {
        let kind = match self {
            Seen { callee: Some(_), .. } => CALLEE,
            Seen { overlay: Some(_), .. } => OVERLAY,
            Seen { task: Some(_), .. } => TASK,
            _ => EXECUTION,
        };
        Lent { kind, id: self.token }
    }

    /// The variables that an object has beside its execution's.
    fn layer(&self, object: Lent) -> Option<&Vars> {
        match object.kind {
            TASK => self.run.token(object.id).rare.as_ref().map(|rare| &rare.task_vars),
            OVERLAY => self.overlay.as_deref(),
            CALLEE => self.callee.map(|callee| &*callee.vars),
            _ => None,
        }
    }

    fn layer_mut(&mut self, object: Lent) -> Option<&mut Vars> {
        match object.kind {
            TASK => Some(&mut self.run.token_mut(object.id).rare_mut().task_vars),
            OVERLAY => self.overlay.as_deref_mut(),
            _ => None,
        }
    }
}

impl<'r> VariableScope<'r> for Seen<'_, 'r> {
    fn host(&mut self) -> &mut Host<'r> {
        &mut self.run.host
    }

    fn node(&self) -> Option<runthrough_core::NodeId> {
        let (process, node) = (self.run.process, self.run.state.tokens.get(self.token)?.node);
        (node != process.root()).then(|| process.node_id(node))
    }

    fn visible(&self) -> Vars {
        self.all(self.nearest(), false)
    }

    #[inline]
    fn get(&self, object: Lent, name: &str, local: bool) -> Option<Value> {
        let state = &self.run.state;
        match (object.kind, local) {
            (EXECUTION, false) => state.variable(object.id, name),
            (EXECUTION, true) => {
                state.local(object.id, name).or_else(|| state.local(self.run.home_of_locals(object.id).0, name))
            }
            (CALLEE, _) | (_, true) => self.layer(object)?.get(name),
            _ => self.layer(object).and_then(|layer| layer.get(name)).or_else(|| state.variable(object.id, name)),
        }
        .cloned()
    }

    fn all(&self, object: Lent, local: bool) -> Vars {
        let mut vars = match (object.kind, local) {
            (EXECUTION, true) => self.run.state.locals(self.run.home_of_locals(object.id).0),
            (CALLEE, _) | (_, true) => Vars::new(),
            _ => self.run.state.visible(object.id),
        };
        self.layer(object).into_iter().for_each(|layer| vars.merge(layer));
        vars
    }

    fn set(&mut self, object: Lent, name: Name, value: Value, placement: Placement) -> Step {
        let is_layered = placement.local || self.layer(object).is_some_and(|layer| layer.contains(&name));
        match is_layered.then(|| self.layer_mut(object)).flatten() {
            Some(layer) => _ = layer.insert(name, value),
            // The callee has ended, so nobody would see it.
            None if object.kind == CALLEE => {}
            None => self.run.place(object.id, name, value, placement),
        }
        Ok(())
    }

    fn remove(&mut self, object: Lent, name: &str, placement: Placement) -> Step {
        let is_layered = placement.local || self.layer(object).is_some_and(|layer| layer.contains(name));
        match is_layered.then(|| self.layer_mut(object)).flatten() {
            Some(layer) => _ = layer.remove(name),
            None if object.kind == CALLEE => {}
            None => self.run.remove_variable(object.id, name, placement),
        }
        Ok(())
    }
}

impl Context for Seen<'_, '_> {
    fn dialect(&self) -> Dialect {
        self.run.process.dialect
    }

    fn now(&self) -> Time {
        self.run.host.ambient.now
    }

    fn random(&mut self) -> u64 {
        self.run.host.random()
    }

    fn lookup(&mut self, name: &str) -> Step<Option<Value>> {
        let kind = match (name, self.dialect()) {
            (_, Dialect::Camunda8) => None,
            ("execution", _) => Some(if self.callee.is_some() { CALLEE } else { EXECUTION }),
            ("authenticatedUserId", _) => return self.global(name),
            ("task", _) if self.task.is_some() => Some(TASK),
            ("connector", Dialect::Camunda7) if self.overlay.is_some() => Some(OVERLAY),
            ("externalTask", Dialect::Camunda7) if self.run.is_worker_task(self.token) => Some(EXTERNAL_TASK),
            ("variableContainer", Dialect::Flowable) => Some(self.nearest().kind),
            _ => None,
        };
        if let Some(kind) = kind {
            return Ok(Some(Value::Lent(Lent { kind, id: self.token })));
        }
        match self.read(name, self.get(self.nearest(), name, self.is_isolated)) {
            Some(value) => Ok(Some(value)),
            None => self.global(name),
        }
    }

    fn store(&mut self, name: &str, value: Value) -> Step {
        self.set(self.nearest(), name.into(), value, Placement { local: false, transient: false })
    }

    fn store_until_commit(&mut self, name: &str, value: Value) -> Step {
        self.run.shadow(self.token, name.into(), value);
        Ok(())
    }

    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Step<Value> {
        if !self.run.state.tokens.contains(target.id) {
            return runthrough_runtime::exception("the execution has ended");
        }
        self.variable_method(target, method, args).unwrap_or_else(|| self.object_method(target, method, args))
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Step<Option<Value>> {
        self.ask_bean(key, args, used)
    }
}
