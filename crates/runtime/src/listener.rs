//! Code that runs when something happens to an activity, a flow or a task.

use crate::{Binding, Expr, Reading, Step, Timer, VariableScope, act_out, attribute, delegate, is_set};
use runthrough_core::{CodeKind, Dialect, Fault, FaultKind, Name, Reply, Vars};
use runthrough_source::xml::{self, Node};

#[derive(Debug, Clone)]
pub struct Listener {
    pub event: Name,
    /// `None` for code that the model does not contain.
    pub code: Option<Expr>,
    pub binding: Binding,
    pub result_variable: Option<Name>,
    /// For a user task's `timeout` event.
    pub timer: Option<Timer>,
}

impl Listener {
    /// Reads an execution, task or life cycle listener of the element with the id `owner`.
    pub fn read(reading: &mut Reading<'_>, element: Node<'_, '_>, owner: &str, event: &str) -> Listener {
        let script = xml::child(element, "script");
        let result_variable = script.and_then(|script| attribute(script, "resultVariable")).map(Name::from);
        let (code, mut binding) = if reading.dialect == Dialect::Camunda8 {
            let kind = attribute(element, "type").unwrap_or_default();
            (None, Binding { keys: vec![kind.into()], foreign: Some(format!("the listener's job `{kind}`")) })
        } else if let Some(binding) = delegate(attribute(element, "class"), None) {
            (None, binding)
        } else if let Some(text) = attribute(element, "expression") {
            let binding = Binding { keys: vec![text.trim().into()], foreign: None };
            (Some(reading.expression(element, text)), binding)
        } else if let Some(binding) = delegate(None, attribute(element, "delegateExpression")) {
            (None, binding)
        } else if let Some(script) = script {
            (Some(reading.script_element(script)), Binding::default())
        } else {
            // Camunda takes an empty expression.
            if reading.dialect == Dialect::Flowable || !element.has_attribute("expression") {
                let remedy = "give it a class, an expression, a delegate expression or a script";
                reading.refuse(element, format!("its `{event}` listener has no implementation"), remedy);
            }
            (Some(Expr::constant("")), Binding::default())
        };
        let code = code.or_else(|| scripted_class(reading, element));
        binding.keys.push(format!("{owner}:{event}").into());
        reading.declare(CodeKind::Listener, &binding, code.is_none());
        let timer = xml::child(element, "timerEventDefinition").and_then(|timer| Timer::read(reading, timer));
        let result_variable = result_variable.or_else(|| injected(element, "resultVariable").map(Name::from));
        let is_silent =
            reading.dialect == Dialect::Flowable && attribute(element, "onTransaction") == Some("rolled-back");
        if is_silent {
            let problem = "its listener for a rolled-back transaction is never asked";
            reading.warn(element, problem, "test that listener on a live engine");
        }
        Listener { event: if is_silent { "rolled-back" } else { event }.into(), code, binding, result_variable, timer }
    }

    /// Runs the listener or its mock, and returns the variables that are still to be set.
    pub fn notify<'h>(&self, scope: &mut impl VariableScope<'h>) -> Step<Vars> {
        if let Some(mock) = scope.host().mock_of(&self.binding) {
            let vars = scope.visible();
            let host = scope.host();
            let turn = host.consult(mock, &self.binding, vars)?;
            let turn = host.turn(turn);
            let named = self.binding.keys.iter().any(|key| host.setup.mocks.tasks.contains_key(key));
            if named && (turn.after.is_some() || turn.reply == Reply::Wait) {
                let message = format!("the listener `{}` cannot wait", self.binding.keys[0]);
                return Err(Fault::new(FaultKind::Misuse, message)
                    .remedy("take `wait` or `after` from its mock")
                    .into());
            }
            return act_out(&turn.reply, scope);
        }
        let Some(code) = &self.code else {
            let what = self.binding.foreign.as_deref().unwrap_or_default();
            return Err(self.binding.unmocked(&format!("{what}, a `{}` listener,", self.event)));
        };
        match &self.result_variable {
            Some(name) => Ok([(name.clone(), code.evaluate(scope)?)].into_iter().collect()),
            None => code.execute(scope).map(|()| Vars::new()),
        }
    }
}

fn injected(listener: Node<'_, '_>, name: &str) -> Option<String> {
    let field = xml::children(listener, "field").find(|field| field.attribute("name") == Some(name))?;
    attribute(field, "stringValue").map(str::to_owned).or_else(|| xml::elements(field).find_map(crate::content))
}

/// Flowable and Activiti ship listener classes that run the script in their fields.
fn scripted_class(reading: &mut Reading<'_>, listener: Node<'_, '_>) -> Option<Expr> {
    let (package, class) = attribute(listener, "class")?.rsplit_once('.')?;
    let shipped = ["org.flowable.engine.impl.bpmn.listener", "org.activiti.engine.impl.bpmn.listener"];
    if !shipped.contains(&package) || !class.starts_with("Script") || is_set(listener, "autoStoreVariables") {
        return None;
    }
    let (format, text) = (injected(listener, "language")?, injected(listener, "script")?);
    Some(reading.script(listener, &format, &text, None))
}
