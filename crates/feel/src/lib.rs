//! FEEL, the expression language of DMN and Camunda 8.
//!
//! [`Expression`] is all that a process needs. A decision model builds on the parts: it parses with
//! a [`Syntax`], joins the trees as its boxed expressions say, and runs them on a [`Machine`].

mod arithmetic;
pub mod ast;
mod builtins;
mod compare;
mod function;
mod machine;
mod names;
mod number;
mod parser;
mod property;
mod range;
mod types;
mod value;
mod xml;

pub use compare::{equal, order};
pub use function::Function;
pub use machine::{Host, Machine};
pub use names::Names;
pub use number::Number;
pub use parser::Syntax;
pub use runthrough_java::SyntaxError;
pub use types::{Definition, Type};
pub use value::{export, literal};

use runthrough_core::{Name, Value};
use runthrough_java::{Context, Thrown};
use std::sync::Arc;

/// Whose FEEL. Camunda's differs from the standard's in its grammar, its functions and many corners.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Standard,
    Camunda7,
    Camunda8,
}

impl Flavour {
    pub fn is_camunda(self) -> bool {
        self != Flavour::Standard
    }
}

/// An expression that stands on its own, without the `=` that Camunda 8 puts before it.
#[derive(Debug, Clone)]
pub struct Expression {
    tree: Arc<ast::Expr>,
    flavour: Flavour,
}

impl Expression {
    /// Reads Camunda 8's flavour.
    pub fn parse(text: &str) -> Result<Expression, SyntaxError> {
        Expression::parse_as(text, Flavour::Camunda8)
    }

    pub fn parse_as(text: &str, flavour: Flavour) -> Result<Expression, SyntaxError> {
        Ok(Expression { tree: Arc::new(Syntax::new(flavour).expression(text)?), flavour })
    }

    /// What FEEL cannot compute is null; only a failed `assert` and the like are thrown.
    pub fn evaluate(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        let value = Machine::new(self.flavour, context, &(), false, &mut |_| {}).evaluate(&self.tree)?;
        Ok(export(value, self.flavour))
    }

    /// The variables that it reads. Inside a filter, these may be entries of the items instead.
    pub fn names(&self) -> Vec<Name> {
        self.tree.uses().variables
    }
}
