//! One piece of text in a model, compiled for its language.

use runthrough_core::{Fault, FaultKind, Name, Value};
use runthrough_feel::Machine;
use runthrough_feel::ast::{Expr, Tests};
use runthrough_java::Thrown;
use runthrough_script::Script;

#[derive(Debug)]
pub(crate) struct Cell {
    pub code: Code,
    pub text: Name,
    pub line: u32,
}

#[derive(Debug)]
pub(crate) enum Code {
    Empty,
    Feel(Expr),
    Tests(Tests),
    Juel(runthrough_juel::Expression),
    Script(Box<Script>),
    /// Camunda 7 and Flowable deploy a cell that does not parse, and fail when they reach it.
    Broken(String),
    /// In a language that only a real engine may have.
    Foreign(Name),
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        matches!(self.code, Code::Empty)
    }

    /// Whether it reads no variable and cannot fail.
    pub fn is_constant(&self) -> bool {
        match &self.code {
            Code::Empty | Code::Feel(Expr::Literal(_)) => true,
            Code::Tests(tests) => tests.literals().is_some(),
            _ => false,
        }
    }

    /// The variables that it reads, where its language tells.
    pub fn variables(&self) -> Vec<Name> {
        match &self.code {
            Code::Feel(expression) => expression.uses().variables,
            Code::Tests(tests) => tests.uses().variables,
            Code::Juel(expression) => expression.names(),
            _ => Vec::new(),
        }
    }

    /// The keys of `beans` that it may need.
    pub fn calls(&self) -> Vec<Name> {
        let mut keys = match &self.code {
            Code::Feel(expression) => expression.uses().functions,
            Code::Tests(tests) => tests.uses().functions,
            Code::Juel(expression) => expression.calls(),
            Code::Script(script) => script.calls(),
            Code::Empty | Code::Broken(_) | Code::Foreign(_) => Vec::new(),
        };
        keys.retain(|key| !crate::flowable::is_function(key) && !key.starts_with("variableContext."));
        keys
    }

    #[inline]
    pub fn evaluate(&self, machine: &mut Machine<'_>) -> Result<Value, Thrown> {
        match &self.code {
            Code::Feel(expression) => machine.evaluate(expression),
            Code::Empty | Code::Tests(_) => Ok(Value::Null),
            Code::Juel(expression) => expression.evaluate(machine),
            Code::Script(script) => machine.scoped(|machine| script.run(machine)),
            Code::Broken(message) => Err(Thrown::Exception(message.clone())),
            Code::Foreign(language) => {
                let message =
                    format!("the cell on line {} is written in `{language}`, which cannot be run here", self.line);
                Err(Fault::new(FaultKind::Unsupported, message).remedy("test this decision on a live engine").into())
            }
        }
    }

    /// For an input entry.
    #[inline]
    pub fn accepts(&self, input: &Value, machine: &mut Machine<'_>) -> Result<bool, Thrown> {
        match &self.code {
            Code::Empty => Ok(true),
            Code::Tests(tests) => machine.satisfies(tests, input),
            _ => self.evaluate(machine).map(|verdict| verdict.as_bool() == Some(true)),
        }
    }
}
