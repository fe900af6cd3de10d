//! A value that a model computes, in whatever language.

use crate::{Context, Step, Thrown, exception, to_text};
use runthrough_core::{Dialect, Fault, FaultKind, Name, Value, Vars};
use runthrough_script::Script;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Expr {
    /// As the model spells it.
    pub source: Name,
    pub(crate) form: Formula,
}

#[derive(Debug, Clone)]
pub(crate) enum Formula {
    Constant(Value),
    Juel(Arc<runthrough_juel::Expression>),
    Feel(Arc<runthrough_feel::Expression>),
    Script(Arc<Script>),
    /// A script whose text is itself computed.
    Computed {
        format: Name,
        text: Box<Expr>,
    },
    /// A bean with this key gives the value in its place.
    Mockable {
        key: Name,
        inner: Box<Expr>,
    },
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// Fails when it is reached, not when it is read.
    Broken(Box<Thrown>),
}

impl Expr {
    pub fn constant(value: impl Into<Value>) -> Expr {
        let value = value.into();
        Expr { source: to_text(&value), form: Formula::Constant(value) }
    }

    /// Stands for code that the real engine deploys, and fails on when it gets there.
    pub fn failing(reason: String) -> Expr {
        Expr { source: Name::default(), form: Formula::Broken(Box::new(Thrown::Exception(reason))) }
    }

    pub fn list(items: Vec<Expr>) -> Expr {
        Expr { source: Name::default(), form: Formula::List(items) }
    }

    pub fn map(entries: Vec<(Expr, Expr)>) -> Expr {
        Expr { source: Name::default(), form: Formula::Map(entries) }
    }

    pub(crate) fn juel(text: &str) -> Result<Expr, String> {
        let expression = runthrough_juel::Expression::parse(text).map_err(|error| error.message)?;
        let form = match expression.literal() {
            Some(literal) => Formula::Constant(Value::text(literal)),
            None => Formula::Juel(Arc::new(expression)),
        };
        Ok(Expr { source: text.into(), form })
    }

    pub(crate) fn feel(text: &str) -> Result<Expr, String> {
        let code = text.trim_start().strip_prefix('=').unwrap_or(text);
        let expression = runthrough_feel::Expression::parse(code).map_err(|error| error.message)?;
        Ok(Expr { source: text.into(), form: Formula::Feel(Arc::new(expression)) })
    }

    /// An expression that a suite or a header gives, with or without its language's markers.
    pub fn of_suite(text: &str, dialect: Dialect) -> Step<Expr> {
        let marked = text.contains("${") || text.contains("#{");
        let parsed = match dialect {
            _ if marked => Expr::juel(text.trim()),
            Dialect::Camunda8 => Expr::feel(text),
            Dialect::Camunda7 | Dialect::Flowable => Expr::juel(&format!("${{{text}}}")),
        };
        parsed.map_err(|error| {
            let message = format!("the expression `{}` does not parse: {error}", runthrough_source::excerpt(text));
            Fault::new(FaultKind::Misuse, message).remedy("mend the expression in the suite").into()
        })
    }

    /// The text, if nothing in it is computed.
    pub fn literal(&self) -> Option<&str> {
        match &self.form {
            Formula::Constant(value) => value.as_str(),
            _ => None,
        }
    }

    #[inline]
    pub fn evaluate(&self, context: &mut dyn Context) -> Step<Value> {
        match &self.form {
            Formula::Constant(value) => Ok(value.clone()),
            Formula::Juel(expression) => expression.evaluate(context),
            Formula::Feel(expression) => expression.evaluate(context),
            Formula::Script(script) => script.run(context),
            Formula::Computed { format, text } => {
                Script::new(format, &text.text(context)?.unwrap_or_default()).run(context)
            }
            Formula::Mockable { key, inner } => match context.mocked(key, &[], true)? {
                Some(value) => Ok(value),
                None => inner.evaluate(context).map_err(|thrown| match thrown {
                    Thrown::Fault(fault) if fault.kind == FaultKind::Unsupported => {
                        fault.remedy(give_value(key)).into()
                    }
                    other => other,
                }),
            },
            Formula::List(items) => {
                Ok(items.iter().map(|item| item.evaluate(context)).collect::<Step<Vec<_>>>()?.into())
            }
            Formula::Map(entries) => {
                let entry =
                    |(key, value): &(Expr, Expr)| Ok((to_text(&key.evaluate(context)?), value.evaluate(context)?));
                Ok(entries.iter().map(entry).collect::<Step<Vars>>()?.into())
            }
            Formula::Broken(thrown) => Err((**thrown).clone()),
        }
    }

    /// Evaluates for the effects alone.
    pub fn execute(&self, context: &mut dyn Context) -> Step {
        match &self.form {
            Formula::Juel(expression) => expression.execute(context),
            Formula::Script(script) => script.execute(context),
            _ => self.evaluate(context).map(drop),
        }
    }

    /// Evaluates and, if it `stores`, keeps a script's globals as variables.
    pub fn evaluate_storing(&self, stores: bool, context: &mut dyn Context) -> Step<Value> {
        match &self.form {
            Formula::Script(script) if stores => script.run_storing(context),
            Formula::Juel(expression) => expression.evaluate_for_variable(context),
            _ => self.evaluate(context),
        }
    }

    pub fn execute_storing(&self, stores: bool, context: &mut dyn Context) -> Step {
        match &self.form {
            Formula::Script(script) if stores => script.execute_storing(context),
            _ => self.execute(context),
        }
    }

    /// `None` for null.
    pub fn text(&self, context: &mut dyn Context) -> Step<Option<Name>> {
        Ok(match self.evaluate(context)? {
            Value::Null => None,
            Value::Text(text) => Some(text),
            other => Some(to_text(&other)),
        })
    }

    /// For what a caller tells its callee: Flowable fails where that is null.
    pub fn passed_text(&self, context: &mut dyn Context) -> Step<Option<Name>> {
        match self.text(context)? {
            None if context.dialect() == Dialect::Flowable => {
                exception(format!("NullPointerException: {} is null", self.source))
            }
            text => Ok(text),
        }
    }

    #[inline]
    pub fn holds(&self, context: &mut dyn Context) -> Step<bool> {
        match self.evaluate(context)? {
            Value::Bool(truth) => Ok(truth),
            Value::Null => exception(format!("condition expression returns null: {}", self.source)),
            other => exception(format!("condition expression returns non-Boolean: {} gave {other}", self.source)),
        }
    }

    /// The variables that it reads by their bare names; a script's are not known.
    pub fn names(&self) -> Vec<Name> {
        match &self.form {
            Formula::Juel(expression) => expression.names(),
            Formula::Feel(expression) => expression.names(),
            _ => Vec::new(),
        }
    }

    /// Whether this name stands in it as a word, in code or in quotes.
    pub fn mentions(&self, name: &str) -> bool {
        match &self.form {
            Formula::Constant(_) => false,
            Formula::Mockable { inner, .. } => inner.mentions(name),
            Formula::List(items) => items.iter().any(|item| item.mentions(name)),
            Formula::Map(entries) => entries.iter().any(|(key, value)| key.mentions(name) || value.mentions(name)),
            _ => self.source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name),
        }
    }
}

pub(crate) fn give_value(key: &str) -> String {
    format!("give the script's value in the suite:  beans: {{ {key:?}: VALUE }}")
}
