//! The methods for variables that `execution`, `task` and their kin have in common.

use crate::{Context, Host, Step, exception, to_text};
use runthrough_core::{Dialect, Fault, FaultKind, Lent, ModelId, Name, NodeId, Observed, Value, Vars, What};
use runthrough_dmn::Decided;
use runthrough_java::Thrown;

/// Where a variable is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Placement {
    /// In the object's own scope, even if the name is visible from another.
    pub local: bool,
    /// Only until the transaction ends.
    pub transient: bool,
}

/// A notation's context for expressions, seen through one of the objects that it lends.
pub trait VariableScope<'h>: Context + Sized {
    fn host(&mut self) -> &mut Host<'h>;

    /// All variables that the context sees.
    fn visible(&self) -> Vars;

    fn get(&self, object: Lent, name: &str, local: bool) -> Option<Value>;

    fn all(&self, object: Lent, local: bool) -> Vars;

    fn set(&mut self, object: Lent, name: Name, value: Value, placement: Placement) -> Step;

    fn remove(&mut self, object: Lent, name: &str, placement: Placement) -> Step;

    /// The node whose code runs, where that is known.
    fn node(&self) -> Option<NodeId> {
        None
    }

    /// Passes on what was found under this name, and tells the probe.
    #[inline]
    fn read(&mut self, name: &str, value: Option<Value>) -> Option<Value> {
        if self.host().ambient.probe.is_some() {
            let read = Observed::Read { name: name.into(), at: self.node(), is_set: value.is_some() };
            self.host().observe(|| read);
        }
        value
    }

    /// Serves as [`Context::mocked`].
    fn ask_bean(&mut self, key: &str, args: &[Value], used: bool) -> Step<Option<Value>> {
        if !self.host().has_bean(key, used) {
            return Ok(None);
        }
        let vars = self.visible();
        let reply = self.host().call_bean(key, args, vars)?;
        reply.give(self).map(Some)
    }

    /// What a name means that is neither a variable nor an object of the notation.
    fn global(&mut self, name: &str) -> Step<Option<Value>> {
        match name {
            "authenticatedUserId" if self.dialect() != Dialect::Camunda8 => {
                Ok(Some(self.host().ambient.actor.clone().into()))
            }
            _ => self.ask_bean(name, &[], true),
        }
    }

    /// `None` if the method has nothing to do with variables.
    fn variable_method(&mut self, object: Lent, method: &str, args: &[Value]) -> Option<Step<Value>> {
        let (stem, local) = method.strip_suffix("Local").map_or((method, false), |stem| (stem, true));
        let flowable = self.dialect() == Dialect::Flowable;
        let transient = flowable && stem.contains("Transient");
        let placement = Placement { local, transient };
        let done = |step: Step| step.map(|()| Value::Null);
        Some(match (stem, args) {
            ("getVariable" | "setVariable", [Value::Null, ..]) => exception("variableName is null"),
            ("getVariable", [name] | [name, _]) => {
                let name = to_text(name);
                Ok(self.read(&name, self.get(object, &name, local)).unwrap_or_default())
            }
            ("getTransientVariable", [name]) if flowable => {
                Ok(self.get(object, &to_text(name), local).unwrap_or_default())
            }
            ("hasVariable", [name]) => {
                let name = to_text(name);
                Ok(self.read(&name, self.get(object, &name, local)).is_some().into())
            }
            ("setVariable", [name, value] | [name, value, Value::Bool(_)]) => {
                done(self.set(object, to_text(name), value.clone(), placement))
            }
            ("setTransientVariable", [name, value]) if flowable => {
                done(self.set(object, to_text(name), value.clone(), placement))
            }
            ("setVariables" | "setTransientVariables", [Value::Map(entries)]) => done(
                entries.iter().try_for_each(|(name, value)| self.set(object, name.clone(), value.clone(), placement)),
            ),
            ("removeVariable" | "removeTransientVariable", [name]) => {
                done(self.remove(object, &to_text(name), placement))
            }
            ("removeVariables", [Value::List(names)]) => {
                done(names.iter().try_for_each(|name| self.remove(object, &to_text(name), placement)))
            }
            ("removeVariables", []) => {
                done(self.all(object, local).keys().try_for_each(|name| self.remove(object, name, placement)))
            }
            ("getVariables", []) => Ok(self.all(object, local).into()),
            ("getVariableNames", []) => Ok(Value::list(self.all(object, local).keys().cloned().map(Value::Text))),
            ("hasVariables", []) => Ok((!self.all(object, local).is_empty()).into()),
            _ => return None,
        })
    }
}

/// Evaluates a decision with the variables that this scope sees.
pub fn evaluate_decision<'h>(model: ModelId, scope: &mut impl VariableScope<'h>) -> Step<Decided<'h>> {
    let (surroundings, explains) = (scope.host().surroundings, scope.host().explains());
    let mut events = smallvec::SmallVec::<[What; 2]>::new();
    let decided = surroundings.decisions().evaluate(model, scope, explains, &mut |what| events.push(what));
    events.into_iter().for_each(|what| scope.host().emit(what));
    decided
}

/// The fault of a method that the real object may have, and ours has not.
pub fn unknown_method(object: &str, method: &str) -> Thrown {
    let message = format!("the method `{method}` of `{object}` is not supported");
    Fault::new(FaultKind::Unsupported, message).remedy("check its spelling, or mock the activity or listener").into()
}
