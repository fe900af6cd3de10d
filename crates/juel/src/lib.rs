//! JUEL, the expression language of Camunda 7 and Flowable: text with `${...}` or `#{...}` parts.

mod evaluate;
mod functions;
mod operators;
mod parser;
mod scanner;
mod tree;

use runthrough_core::{Dialect, Name, Value, format_name};
use runthrough_java::{Context, Env, Language, Raise, Res, Throwable, Thrown};
use std::sync::Arc;
use tree::Node;

pub use runthrough_java::SyntaxError;

#[derive(Debug, Clone)]
pub struct Expression(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    text: Box<str>,
    root: Node,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, SyntaxError> {
        Ok(Expression(Arc::new(Parsed { text: text.into(), root: parser::parse(text)? })))
    }

    pub fn evaluate(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        if let Node::Text(text) = &self.0.root {
            return Ok(Value::Text(text.clone()));
        }
        if let Some(name) = self.0.root.as_name() {
            return match context.lookup(name)? {
                Some(plain @ (Value::Bool(_) | Value::Text(_))) => Ok(plain),
                value => self
                    .run(context, |env| Ok(env.variable(name, value.ok_or_else(|| evaluate::unknown(name))?).freeze())),
            };
        }
        let Some((name, operator, literal)) = self.0.root.as_test() else {
            return self.run(context, |env| evaluate::evaluate(&self.0.root, env, true).map(|val| val.freeze()));
        };
        // Most conditions compare one variable with a literal, and then need no Java objects.
        let value = context.lookup(name)?;
        if let Some(truth) = value.as_ref().and_then(|value| operators::test(operator, value, literal)) {
            return Ok(Value::Bool(truth));
        }
        self.run(context, |env| {
            let left = env.thaw(&value.ok_or_else(|| evaluate::unknown(name))?);
            operators::apply(operator, &left, &evaluate::evaluate(literal, env, true)?, env).map(|val| val.freeze())
        })
    }

    /// The same for a result that becomes a variable: one that Java cannot serialize is refused.
    pub fn evaluate_for_variable(&self, context: &mut dyn Context) -> Result<Value, Thrown> {
        self.run(context, |env| evaluate::evaluate(&self.0.root, env, true).and_then(|val| env.storable(&val)))
    }

    /// Evaluates it for its effects, so that the mock `"*"` may answer the outermost call.
    pub fn execute(&self, context: &mut dyn Context) -> Result<(), Thrown> {
        self.run(context, |env| evaluate::evaluate(&self.0.root, env, false).map(drop))
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The value, if the text has no `${...}`.
    pub fn literal(&self) -> Option<&str> {
        match &self.0.root {
            Node::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The bare names that it reads, each once.
    pub fn names(&self) -> Vec<Name> {
        self.collect(|node| match node {
            Node::Name(name) => Some(name.clone()),
            Node::Function(name, args) => functions::variable_read(name, args),
            _ => None,
        })
    }

    /// The keys of `beans` that it may need, each once.
    pub fn calls(&self) -> Vec<Name> {
        self.collect(|node| match node {
            Node::Function(name, _) => (!functions::is_built_in(name)).then(|| name.clone()),
            Node::Method { target, name, .. } => match (&**target, &**name) {
                (Node::Name(bean), Node::String(method)) if runthrough_java::may_be_bean_call(bean, method) => {
                    Some(format_name!("{bean}.{method}"))
                }
                _ => None,
            },
            _ => None,
        })
    }

    fn collect(&self, pick: impl Fn(&Node) -> Option<Name>) -> Vec<Name> {
        let mut found = Vec::new();
        self.0.root.visit(&mut |node| found.extend(pick(node).filter(|name| !found.contains(name))));
        found
    }

    fn run<T>(&self, context: &mut dyn Context, work: impl FnOnce(&Env) -> Res<T>) -> Result<T, Thrown> {
        let env = Env::new(context, Language::Juel);
        env.finish(work(&env)).map_err(|raise| self.thrown(raise, env.dialect))
    }

    #[cold]
    fn thrown(&self, mut raise: Raise, dialect: Dialect) -> Thrown {
        if let Raise::Fault(fault) = &mut raise {
            fault.message = format!("in {}: {}", self.text().trim(), fault.message);
        }
        raise.thrown(|throwable| wording(self.text(), throwable, dialect))
    }
}

/// The engines' own words, which users know from their logs. Flowable's would end with the ids of
/// the execution; the cause helps more.
fn wording(text: &str, throwable: &Throwable, dialect: Dialect) -> String {
    let cause = throwable.message.as_deref().unwrap_or("null");
    match throwable.class.rsplit('.').next().unwrap_or_default() {
        "PropertyNotFoundException" => format!("Unknown property used in expression: {text}. Cause: {cause}"),
        "MethodNotFoundException" => format!("Unknown method used in expression: {text}. Cause: {cause}"),
        "FlowableException" if dialect == Dialect::Flowable => cause.to_owned(),
        "ELException" => format!("Error while evaluating expression: {text}. Cause: {cause}"),
        _ => format!("Error while evaluating expression: {text}. Cause: {throwable}"),
    }
}
