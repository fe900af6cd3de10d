//! Input and output mappings, and the variables that come with an answer.

use super::Run;
use crate::model::{Mapping, Trigger};
use crate::state::{Role, TokenId};
use runthrough_core::{Name, Value, Vars};
use runthrough_runtime::{Form, Parameter, Placement, Step, Thrown};

impl Run<'_> {
    /// Each input sees those before it.
    #[inline]
    pub(super) fn map_inputs(&mut self, token: TokenId, inputs: &[Mapping]) -> Step {
        for input in inputs {
            let value = input.source.evaluate(&mut self.seen(token))?;
            let (name, value) = self.nest(&input.target, value, |name| self.token(token).local(name).cloned());
            self.set_own(token, name, value);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn map_outputs(&mut self, token: TokenId) -> Step {
        let outputs = &self.node_of(token).outputs;
        if outputs.is_empty() || self.token(token).role == Role::Body {
            return Ok(());
        }
        for output in outputs {
            let value = output.source.evaluate(&mut self.seen(token))?;
            let (name, value) = self.nest(&output.target, value, |name| self.state.variable(token, name).cloned());
            let is_item = self.token(token).role == Role::Item;
            match self.token(token).carried.as_ref().is_some_and(|carried| carried.contains(&name)) {
                // Camunda 8 keeps an instance's outputs for the loop's output element.
                _ if is_item && self.gathers(token, &name) => self.set_carried(token, name, value),
                true => self.set_carried(token, name, value),
                false => self.set_variable(self.token(token).parent, name, value),
            }
        }
        Ok(())
    }

    /// In Camunda 8 a target such as `order.total` sets one entry of a variable.
    fn nest(&self, target: &Name, value: Value, existing: impl Fn(&str) -> Option<Value>) -> (Name, Value) {
        fn put(container: Option<Value>, path: &str, value: Value) -> Value {
            let mut entries = container.as_ref().and_then(|it| it.plain().as_map()).cloned().unwrap_or_default();
            match path.split_once('.') {
                Some((name, rest)) => entries.insert(name.into(), put(entries.get(name).cloned(), rest, value)),
                None => entries.insert(path.into(), value),
            };
            entries.into()
        }
        match target.split_once('.').filter(|_| self.process.rules.outputs_filter_payload) {
            Some((name, path)) => (name.into(), put(existing(name), path, value)),
            None => (target.clone(), value),
        }
    }

    /// Takes the variables that come with a completed job or task, a message or a signal.
    pub(crate) fn accept(&mut self, token: TokenId, data: &Vars) {
        if !self.process.rules.outputs_filter_payload {
            return self.set_variables(token, data);
        }
        let is_filtered = !self.node_of(token).outputs.is_empty();
        for (name, value) in data.iter() {
            match is_filtered {
                true => self.set_own(token, name.clone(), value.clone()),
                false if self.gathers(token, name) => self.set_carried(token, name.clone(), value.clone()),
                false => self.set_variable(token, name.clone(), value.clone()),
            }
        }
    }

    /// What Flowable keeps of an event's payload: of a registry event only what is mapped.
    pub(crate) fn map_payload(&mut self, token: TokenId, trigger: &Trigger, payload: Vars) -> Step<Vars> {
        match trigger {
            Trigger::Event(event) => self.pass_from(token, &event.parameters, payload),
            Trigger::Message { parameters, .. } | Trigger::Signal { parameters, .. } if !parameters.is_empty() => {
                self.pass_from(token, parameters, payload)
            }
            _ => Ok(payload),
        }
    }

    /// The variables that these parameters make of `source`; transient ones are set at once.
    pub(crate) fn pass_from(&mut self, token: TokenId, parameters: &[Parameter], source: Vars) -> Step<Vars> {
        let mut passed = Vars::new();
        for parameter in parameters {
            let vars = parameter.pass_in(&source, &mut self.seen(token).only(&mut source.clone()))?;
            for (name, value) in vars.iter() {
                match parameter.transient {
                    true => self.place(token, name.clone(), value.clone(), Placement { local: false, transient: true }),
                    false => _ = passed.insert(name.clone(), value.clone()),
                }
            }
        }
        Ok(passed)
    }

    /// The variables that these parameters make of what the token sees.
    pub(crate) fn pass_out(&mut self, token: TokenId, parameters: &[Parameter]) -> Step<Vars> {
        let mut passed = Vars::new();
        let visible = if parameters.is_empty() { Vars::new() } else { self.state.visible(token) };
        for parameter in parameters {
            passed.merge(&if parameter.local {
                let locals = self.state.locals(self.home_of_locals(token).0);
                parameter.pass_in(&locals, &mut self.seen(token).only(&mut locals.clone()))?
            } else {
                parameter.pass_in(&visible, &mut self.seen(token))?
            });
        }
        Ok(passed)
    }

    pub(crate) fn submit(&mut self, token: TokenId, form: &Form, values: Vars) -> Step<Vars> {
        let existing = self.state.visible(token);
        match form.submit(values, &existing, &mut self.seen(token)) {
            Err(Thrown::Exception(reason)) if !reason.starts_with("form property") => self.host.refuse(400, reason),
            other => other,
        }
    }
}
