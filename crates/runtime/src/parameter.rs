//! The variables that pass between a caller and what it calls: `in` and `out`.

use crate::{Context, Expr, Reading, Step, VariableScope, attribute, exception, is_set, to_text};
use runthrough_core::{Dialect, Name, Value, Vars};
use runthrough_source::xml::Node;

#[derive(Debug, Clone)]
pub struct Parameter {
    source: Source,
    target: Option<Expr>,
    /// Camunda reads (`in`) or writes (`out`) the activity's own scope.
    pub local: bool,
    pub transient: bool,
}

#[derive(Debug, Clone)]
enum Source {
    All,
    Variable(Name),
    Expression(Expr),
}

impl Parameter {
    /// The extensions of this name, but for the one that passes Camunda's business key.
    pub fn read_all(reading: &mut Reading<'_>, element: Node<'_, '_>, name: &str) -> Vec<Parameter> {
        let elements = reading.extensions(element, name);
        let parameters = elements.into_iter().filter(|it| attribute(*it, "businessKey").is_none());
        parameters.filter_map(|parameter| Parameter::read(reading, parameter)).collect()
    }

    fn read(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Option<Parameter> {
        let tag = element.tag_name().name();
        let is_camunda = reading.dialect == Dialect::Camunda7;
        // Given both, Camunda 7 takes the variable and Flowable the expression.
        let computed =
            attribute(element, "sourceExpression").filter(|_| !is_camunda || !element.has_attribute("source"));
        let source = if element.attribute("variables") == Some("all") && (is_camunda || is_inheritance(element)) {
            Some(Source::All)
        } else if let Some(text) = computed {
            Some(Source::Expression(reading.expression(element, text)))
        } else {
            attribute(element, "source").map(|name| Source::Variable(name.into()))
        };
        let target = reading.target(element);
        let missing = match &source {
            None => Some("`source` or `sourceExpression`"),
            Some(Source::All) => None,
            Some(_) => target.is_none().then_some("`target`"),
        };
        if let Some(missing) = missing {
            // Flowable leaves such a parameter out.
            let problem = format!("an `{tag}` parameter has no {missing}");
            match reading.dialect {
                Dialect::Camunda7 => reading.refuse(element, problem, "complete the parameter or remove it"),
                _ => reading.warn(element, problem + ", so it is ignored", "complete the parameter or remove it"),
            }
            return None;
        }
        // Between a process and what it calls, Flowable passes a transient variable as any other.
        let is_lasting = element.ancestors().nth(2).is_some_and(|it| it.has_tag_name("callActivity"));
        let (local, transient) = (is_camunda && is_set(element, "local"), !is_lasting && is_set(element, "transient"));
        Some(Parameter { source: source?, target, local, transient })
    }

    pub fn reads(&self, name: &str) -> bool {
        match &self.source {
            Source::All => true,
            Source::Variable(variable) => variable == name,
            Source::Expression(expression) => expression.mentions(name),
        }
    }

    /// [`pass`](Self::pass), with a word to the probe on what is read.
    pub fn pass_in<'h>(&self, vars: &Vars, scope: &mut impl VariableScope<'h>) -> Step<Vars> {
        if let (Source::Variable(name), true) = (&self.source, scope.host().ambient.probe.is_some()) {
            scope.read(name, vars.get(name).cloned());
        }
        self.pass(vars, scope)
    }

    /// What passes, given the variables and the context of the side that gives.
    pub fn pass(&self, vars: &Vars, context: &mut dyn Context) -> Step<Vars> {
        let value = match &self.source {
            Source::All => return Ok(vars.clone()),
            Source::Variable(name) => vars.get(name).cloned().unwrap_or_default(),
            Source::Expression(expression) => expression.evaluate(context)?,
        };
        let target = self.target.as_ref().map(|target| target.text(context)).transpose()?.flatten();
        Ok(target.map(|target| (target, value)).into_iter().collect())
    }
}

/// Flowable takes `variables="all"` only on the way into a call activity.
fn is_inheritance(parameter: Node<'_, '_>) -> bool {
    parameter.tag_name().name() == "in"
        && parameter.ancestors().nth(2).is_some_and(|it| it.has_tag_name("callActivity"))
}

/// A value as the type that Flowable's data objects and events name.
pub fn convert(value: Value, kind: &str) -> Step<Value> {
    let text = to_text(value.plain());
    let text = text.trim();
    let converted = match kind.to_ascii_lowercase().as_str() {
        _ if value.is_null() => Some(Value::Null),
        "string" => Some(Value::Text(to_text(value.plain()))),
        "int" | "integer" => text.parse::<i32>().ok().map(Value::Int),
        "long" => text.parse::<i64>().ok().map(Value::Long),
        "double" => text.parse::<f64>().ok().map(Value::Double),
        "boolean" => Some(text.eq_ignore_ascii_case("true").into()),
        "date" | "datetime" if matches!(value, Value::Date(_)) => Some(value.clone()),
        "date" | "datetime" => text.parse().ok().map(Value::Date),
        "json" | "array" => match &value {
            Value::Text(text) => text.parse::<serde_json::Value>().ok().map(|json| Value::from(&json)),
            other => Some(other.plain().clone()),
        }
        .map(|content| Value::Json(content.into())),
        _ => Some(value.clone()),
    };
    converted.map_or_else(|| exception(format!("cannot convert {value} to the type {kind}")), Ok)
}
