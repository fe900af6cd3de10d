//! Closures and the script's methods: binding their parameters and running them.

use super::scope::{Run, Scope};
use super::syntax::tree::{Function, Variable};
use super::{Flow, Interpreter, casts};
use runthrough_core::Name;
use runthrough_java::{Callable, Env, Raise, Res, Val, class};
use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// The local under which the object of a `with` block is kept.
pub(super) const DELEGATE: &str = "delegate";

pub(super) struct Closure {
    pub function: Arc<Function>,
    pub scope: Rc<RefCell<Scope>>,
    pub run: Rc<Run>,
}

impl Closure {
    /// `None` for a function of Java's, too.
    pub fn of(val: &Val) -> Option<&Closure> {
        let Val::Function(callable) = val else { return None };
        (&**callable as &dyn Any).downcast_ref()
    }

    /// Calls a function; a closure takes `delegate` for the receiver of bare names.
    pub fn call_with(function: &Val, delegate: &Val, args: &[Val], used: bool, env: &Env) -> Res<Val> {
        let Some(closure) = Closure::of(function) else { return env.apply(function, args) };
        let mut scope = closure.scope.borrow().clone();
        scope.declare(DELEGATE.into(), None, delegate.clone());
        Interpreter { env, run: &closure.run }.invoke(&closure.function, scope, args, used)
    }

    /// Calls a function whose result nothing reads, so that the mock `"*"` may answer its last call.
    pub fn perform(function: &Val, args: &[Val], env: &Env) -> Res<()> {
        Closure::of(function)
            .map_or_else(|| env.apply(function, args), |closure| closure.run_body(env, args, false))
            .map(drop)
    }

    fn run_body(&self, env: &Env, args: &[Val], used: bool) -> Res<Val> {
        let scope = self.scope.borrow().clone();
        let interpreter = Interpreter { env, run: &self.run };
        match args {
            // A list's elements go to the parameters of a closure that has several.
            [Val::List(list)]
                if self.arity() > 1 && list.len() == self.arity() && !interpreter.accepts(&self.function, args) =>
            {
                interpreter.invoke(&self.function, scope, &list.to_vec(), used)
            }
            _ => interpreter.invoke(&self.function, scope, args, used),
        }
    }
}

impl Callable for Closure {
    fn call(&self, env: &Env, args: &[Val]) -> Res<Val> {
        self.run_body(env, args, true)
    }

    fn arity(&self) -> usize {
        self.function.parameters.as_ref().map_or(1, Vec::len)
    }
}

impl Interpreter<'_, '_> {
    /// Whether a call with these arguments selects the function.
    pub(super) fn accepts(&self, function: &Function, args: &[Val]) -> bool {
        let Some(parameters) = &function.parameters else { return args.len() <= 1 };
        let required = parameters.iter().filter(|parameter| parameter.value.is_none()).count();
        let counted = (required..=parameters.len()).contains(&args.len()) || args.is_empty() && parameters.len() == 1;
        counted
            && (args.len() < parameters.len()
                || parameters.iter().zip(args).all(|(parameter, arg)| self.fits(parameter, arg)))
    }

    fn fits(&self, parameter: &Variable, arg: &Val) -> bool {
        let Some(class) = self.class(parameter.class.as_ref()) else { return true };
        match (class::simple_name(&class), arg) {
            (name, Val::Null) => name.starts_with(char::is_uppercase),
            ("String", Val::GString(_)) | ("boolean", Val::Bool(_)) | ("char", Val::Char(_)) => true,
            ("int" | "short" | "byte", Val::Int(_)) | ("long" | "Long" | "BigInteger", Val::Int(_) | Val::Long(_)) => {
                true
            }
            ("double" | "Double" | "float" | "Float" | "BigDecimal", _) => arg.is_number(),
            _ => class::is_instance(arg, &class).unwrap_or(true),
        }
    }

    pub(super) fn class(&self, written: Option<&Name>) -> Option<Name> {
        written.map(|name| self.run.program.imports.resolve(name))
    }

    pub(super) fn invoke(&self, function: &Function, mut scope: Scope, args: &[Val], used: bool) -> Res<Val> {
        if !self.accepts(function, args) {
            let types = args.iter().map(Val::class).collect::<Vec<_>>().join(", ");
            let message = format!("No signature of the closure or method is applicable for argument types: ({types})");
            return Err(Raise::new("groovy.lang.MissingMethodException", message));
        }
        let mut args = args.iter().cloned();
        let Some(parameters) = &function.parameters else {
            scope.declare(Name::new_static("it"), None, args.next().unwrap_or_default());
            return self.env.nest(|| Flow::result(self.body(&function.body, &mut scope, used)));
        };
        // Defaults fill the last of the parameters that have one.
        let mut optional =
            args.len().saturating_sub(parameters.iter().filter(|parameter| parameter.value.is_none()).count());
        for parameter in parameters {
            let val = match &parameter.value {
                Some(default) if optional == 0 => Flow::result(self.value(default, &mut scope))?,
                default => {
                    optional -= usize::from(default.is_some());
                    args.next().unwrap_or_default()
                }
            };
            self.declare(parameter, val, &mut scope)?;
        }
        let returns = self.class(function.returns.as_ref());
        let gives = returns.as_deref() != Some("void");
        let result = self.env.nest(|| Flow::result(self.body(&function.body, &mut scope, used && gives)))?;
        match returns {
            Some(class) if gives && used => casts::cast(result, &class, self.env),
            _ => Ok(if gives { result } else { Val::Null }),
        }
    }

    pub(super) fn declare(&self, variable: &Variable, val: Val, scope: &mut Scope) -> Res<()> {
        let class = self.class(variable.class.as_ref());
        let val = if let Some(class) = &class { casts::cast(val, class, self.env)? } else { val };
        scope.declare(variable.name.clone(), class, val);
        Ok(())
    }
}
