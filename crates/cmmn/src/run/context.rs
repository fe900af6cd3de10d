//! What an expression or script sees from a plan item instance.

use super::Run;
use crate::state::{Id, ROOT};
use runthrough_core::{Dialect, Lent, Name, Task, Time, Value, Vars};
use runthrough_runtime::{Callee, Context, Host, Listener, Placement, Step, VariableScope, exception};

/// The kinds of object that are lent. The root's item stands for the case instance.
pub(super) const ITEM: u8 = 0;
pub(super) const TASK: u8 = 1;
/// A called instance, or the payload of an event.
pub(super) const SOURCE: u8 = 2;
/// Flowable's `planItemInstances`, narrowed down; the id is a position in `selections`.
pub(super) const SELECTION: u8 = 3;

pub(crate) struct Seen<'s, 'r> {
    pub(super) run: &'s mut Run<'r>,
    pub(super) id: Id,
    /// The event of the listener that runs.
    pub(super) event: Option<&'static str>,
    pub(super) task: Option<&'s mut Task>,
    /// Whose variables and objects are seen instead of the instance's.
    pub(super) source: Option<&'s Callee>,
    /// The only variables that bare names mean.
    inputs: Option<&'s Vars>,
    pub(super) selections: Vec<Vec<Id>>,
}

impl<'r> Run<'r> {
    #[inline]
    pub(crate) fn seen(&mut self, id: Id) -> Seen<'_, 'r> {
        let (event, task, source, inputs, selections) = Default::default();
        Seen { run: self, id, event, task, source, inputs, selections }
    }

    /// Runs a listener that is told of no task.
    pub(crate) fn tell(&mut self, id: Id, listener: &Listener, event: &'static str) -> Step {
        let vars = listener.notify(&mut self.seen(id).during(event))?;
        self.set_variables(id, &vars);
        Ok(())
    }
}

impl<'s> Seen<'s, '_> {
    pub fn during(self, event: &'static str) -> Self {
        Seen { event: Some(event), ..self }
    }

    pub fn with_task(self, task: &'s mut Task) -> Self {
        Seen { task: Some(task), ..self }
    }

    pub fn inside(self, source: &'s Callee) -> Self {
        Seen { source: Some(source), ..self }
    }

    pub fn limited_to(self, inputs: Option<&'s Vars>) -> Self {
        Seen { inputs, ..self }
    }

    /// The object whose variables bare names mean.
    fn nearest(&self) -> Lent {
        let kind = match self {
            Seen { source: Some(_), .. } => SOURCE,
            Seen { task: Some(_), .. } => TASK,
            _ => ITEM,
        };
        Lent { kind, id: self.id }
    }

    /// The variables that an object has beside, or in the place of, its instance's.
    fn layer(&self, object: Lent) -> Option<&Vars> {
        match object.kind {
            TASK => self.run.at(object.id).rare.as_ref().map(|rare| &rare.task_vars),
            SOURCE => self.source.map(|source| &*source.vars),
            _ => None,
        }
    }

    fn is_lost(&self, name: &str) -> bool {
        let state = &self.run.state;
        state.has_lost_variables()
            && state.local(ROOT, name).is_some()
            && self.get(self.nearest(), name, false).is_none()
    }

    fn is_on_task(&self, object: Lent, name: &str, placement: Placement) -> bool {
        object.kind == TASK && (placement.local || self.layer(object).is_some_and(|layer| layer.contains(name)))
    }

    fn object(&mut self, name: &str) -> Option<Lent> {
        let executions = self.run.case.rules.lends_executions;
        let own = |id| Lent { kind: if self.source.is_some() { SOURCE } else { ITEM }, id };
        Some(match name {
            "task" if self.task.is_some() => Lent { kind: TASK, id: self.id },
            "execution" if executions || self.source.is_some() => own(self.id),
            "caseExecution" if executions => own(self.id),
            _ if executions => return None,
            "planItemInstance" => own(self.id),
            "caseInstance" => own(ROOT),
            "variableContainer" if self.get(self.nearest(), name, false).is_none() => self.nearest(),
            "planItemInstances" => self.select_within(ROOT),
            _ => return None,
        })
    }
}

impl<'r> VariableScope<'r> for Seen<'_, 'r> {
    fn host(&mut self) -> &mut Host<'r> {
        &mut self.run.host
    }

    fn visible(&self) -> Vars {
        self.all(self.nearest(), false)
    }

    fn get(&self, object: Lent, name: &str, local: bool) -> Option<Value> {
        let state = &self.run.state;
        match (object.kind, local) {
            (ITEM, true) => state.local(object.id, name),
            (SOURCE, _) | (_, true) => self.layer(object)?.get(name),
            _ if state.has_lost_variables() => None,
            _ => self.layer(object).and_then(|layer| layer.get(name)).or_else(|| state.variable(object.id, name)),
        }
        .cloned()
    }

    fn all(&self, object: Lent, local: bool) -> Vars {
        let mut vars = match (object.kind, local) {
            (ITEM, true) => self.run.state.locals(object.id),
            (SOURCE, _) | (_, true) => Vars::new(),
            _ if self.run.state.has_lost_variables() => Vars::new(),
            _ => self.run.state.visible(object.id),
        };
        self.layer(object).into_iter().for_each(|layer| vars.merge(layer));
        vars
    }

    fn set(&mut self, object: Lent, name: Name, value: Value, placement: Placement) -> Step {
        if self.is_on_task(object, &name, placement) {
            self.run.at_mut(object.id).rare_mut().task_vars.insert(name, value);
        } else if object.kind != SOURCE {
            self.run.place(object.id, name, value, placement);
        }
        Ok(())
    }

    fn remove(&mut self, object: Lent, name: &str, placement: Placement) -> Step {
        if self.is_on_task(object, name, placement) {
            self.run.at_mut(object.id).rare_mut().task_vars.remove(name);
        } else if object.kind != SOURCE {
            self.run.remove_variable(object.id, name, placement);
        }
        Ok(())
    }
}

impl Context for Seen<'_, '_> {
    fn dialect(&self) -> Dialect {
        self.run.case.dialect
    }

    fn now(&self) -> Time {
        self.run.host.ambient.now
    }

    fn random(&mut self) -> u64 {
        self.run.host.random()
    }

    fn lookup(&mut self, name: &str) -> Step<Option<Value>> {
        let value = match (self.object(name), self.inputs) {
            (Some(object), _) => Some(Value::Lent(object)),
            (None, Some(inputs)) => inputs.get(name).cloned(),
            (None, None) if self.is_lost(name) => {
                return exception(format!(
                    "Unknown property used in expression: {name}. Flowable has deleted the variables with the case"
                ));
            }
            (None, None) => {
                self.run.fleeting().has_loaded_variables = true;
                self.read(name, self.get(self.nearest(), name, false))
            }
        };
        if value.is_some() { Ok(value) } else { self.global(name) }
    }

    fn store(&mut self, name: &str, value: Value) -> Step {
        self.set(self.nearest(), name.into(), value, Placement { local: false, transient: false })
    }

    fn invoke(&mut self, target: Lent, method: &str, args: &[Value]) -> Step<Value> {
        if target.kind == SELECTION {
            return self.selection_method(target, method, args);
        }
        if !self.run.state.has_scope(target.id) {
            return exception("the plan item instance belongs to another case");
        }
        let Some(value) = self.variable_method(target, method, args) else {
            return self.object_method(target, method, args);
        };
        self.run.fleeting().has_loaded_variables = true;
        value
    }

    fn mocked(&mut self, key: &str, args: &[Value], used: bool) -> Step<Option<Value>> {
        match self.case_function(key, args)? {
            Some(truth) => Ok(Some(truth.into())),
            None => self.ask_bean(key, args, used),
        }
    }
}
