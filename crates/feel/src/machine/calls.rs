//! Making and calling functions.

use super::Machine;
use crate::ast::{Call, Expr, Lambda};
use crate::function::Callable;
use crate::{Flavour, Function, export, literal};
use runthrough_core::{Fault, FaultKind, Name, Value};
use runthrough_java::Thrown;
use smallvec::SmallVec;
use std::sync::Arc;

impl Machine<'_> {
    pub(super) fn closure(&mut self, lambda: &Arc<Lambda>, name: Option<Name>) -> Result<Value, Thrown> {
        let captured = self.locals[self.base..].to_vec();
        self.made(Callable::Closure { lambda: lambda.clone(), captured, name }.into())
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<Value, Thrown> {
        let mut arguments = SmallVec::<[Value; 3]>::new();
        for argument in &call.arguments {
            arguments.push(self.evaluate(argument)?);
        }
        let function = match &call.callee {
            Expr::Name(name) => {
                match (self.local(name).filter(|local| local.as_object::<Function>().is_some()), call.builtin) {
                    (Some(local), _) => local.clone(),
                    (None, Some(builtin)) => return builtin.call(self, &arguments, &call.names),
                    (None, None) => return self.call_application(name, &arguments),
                }
            }
            callee => self.evaluate(callee)?,
        };
        self.apply(&function, &arguments, &call.names)
    }

    /// Only Camunda 7 lets an application add functions.
    fn call_application(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Thrown> {
        if self.flavour != Flavour::Camunda7 {
            return self.null_because(|| format!("there is no function `{name}`"));
        }
        let arguments: Vec<Value> = arguments.iter().map(|argument| export(argument.clone(), self.flavour)).collect();
        self.context.mocked(name, &arguments, true)?.ok_or_else(|| {
            Fault::new(FaultKind::Unmocked, format!("the FEEL function `{name}` is not built in"))
                .remedy(format!("mend its name, or give your application's result: beans: {{ {name}: VALUE }}"))
                .into()
        })
    }

    /// `names` has one name for each argument, or none.
    pub fn apply(&mut self, function: &Value, arguments: &[Value], names: &[Name]) -> Result<Value, Thrown> {
        let (lambda, captured, own_name) = match function.as_object::<Function>() {
            Some(Function(Callable::Closure { lambda, captured, name })) => (lambda, captured, name),
            Some(Function(Callable::Builtin(builtin))) => return builtin.call(self, arguments, names),
            None => return self.null_because(|| format!("{} is not a function", literal(function))),
        };
        let parameters = &lambda.parameters;
        let fits = match names {
            [] => arguments.len() == parameters.len(),
            _ => names.iter().all(|name| parameters.iter().any(|(parameter, _)| parameter == name)),
        };
        if !fits {
            return self.null_because(|| format!("the arguments do not fit {function}"));
        }
        self.spend(1 + captured.len() / 4)?;
        self.isolated(|machine| {
            machine.locals.extend(captured.iter().cloned());
            if let Some(name) = own_name {
                machine.bind(name.clone(), function.clone());
            }
            for (index, (name, wanted)) in parameters.iter().enumerate() {
                let index = if names.is_empty() { Some(index) } else { names.iter().position(|given| given == name) };
                let given = index.map_or(&Value::Null, |index| &arguments[index]);
                let converted = machine.convert(given.clone(), wanted)?;
                if converted.is_null() && !given.is_null() {
                    return Ok(Value::Null);
                }
                machine.bind(name.clone(), converted);
            }
            machine.evaluate(&lambda.body)
        })
    }
}
