//! Functions as values.

use crate::ast::Lambda;
use crate::builtins::Builtin;
use crate::machine::Binding;
use runthrough_core::{Name, Object, Value};
use std::fmt;
use std::sync::Arc;

#[derive(Debug)]
pub struct Function(pub(crate) Callable);

#[derive(Debug)]
pub(crate) enum Callable {
    Builtin(&'static Builtin),
    Closure {
        lambda: Arc<Lambda>,
        captured: Vec<Binding>,
        /// The name by which it may call itself.
        name: Option<Name>,
    },
}

impl Function {
    /// `None` for a built-in function, which may have several forms.
    pub(crate) fn lambda(&self) -> Option<&Lambda> {
        match &self.0 {
            Callable::Builtin(_) => None,
            Callable::Closure { lambda, .. } => Some(lambda),
        }
    }
}

impl From<Callable> for Value {
    fn from(callable: Callable) -> Value {
        Value::Object(Arc::new(Function(callable)))
    }
}

impl Object for Function {
    fn type_name(&self) -> &'static str {
        "function"
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Callable::Builtin(builtin) => f.write_str(builtin.name),
            Callable::Closure { lambda, .. } => {
                let names: Vec<&str> = lambda.parameters.iter().map(|(name, _)| name.as_str()).collect();
                write!(f, "function({})", names.join(", "))
            }
        }
    }
}
