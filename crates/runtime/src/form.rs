//! Forms that a model declares: their fields' defaults, types and constraints.

use crate::{Context, Expr, Reading, Step, attribute, exception, is_set, to_text};
use runthrough_core::{Dialect, Name, Time, Value, Vars};
use runthrough_source::xml::{self, Node};

#[derive(Debug, Clone, Default)]
pub struct Form {
    fields: Vec<Field>,
    /// The field whose value becomes a new instance's business key.
    pub business_key: Option<Name>,
}

#[derive(Debug, Clone)]
struct Field {
    id: Name,
    variable: Name,
    kind: FieldKind,
    default: Option<Expr>,
    constraints: Vec<Constraint>,
    /// A `formProperty`, which unlike Camunda's `formField` is not satisfied by an existing variable.
    is_property: bool,
}

#[derive(Debug, Clone)]
enum FieldKind {
    Untyped,
    Text,
    Long,
    Double,
    Boolean,
    /// With Java's pattern.
    Date(String),
    Choice(Vec<Name>),
}

#[derive(Debug, Clone)]
enum Constraint {
    Required,
    ReadOnly,
    /// `min`, `max`, `minlength` or `maxlength`, and its bound.
    Bound(Name, f64),
    /// Evaluating it says that we cannot.
    Unsupported(Expr),
}

impl Form {
    pub fn read(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Form {
        let mut form = Form::default();
        if reading.dialect == Dialect::Camunda7 {
            check_reference(reading, element);
            for data in reading.extensions(element, "formData") {
                form.business_key = attribute(data, "businessKey").map(Name::from);
                form.fields.extend(xml::children(data, "formField").map(|field| Field::read(reading, field, false)));
            }
        }
        for property in reading.extensions(element, "formProperty") {
            form.fields.push(Field::read(reading, property, true));
        }
        form
    }

    /// The variables that submitting these values sets; `existing` are those that the form sees.
    pub fn submit(&self, mut values: Vars, existing: &Vars, context: &mut dyn Context) -> Step<Vars> {
        let mut vars = Vars::new();
        for field in &self.fields {
            let given = values.remove(&field.id);
            field.validate(given.as_ref(), existing, context)?;
            let value = match (given, &field.default) {
                (Some(value), _) => value,
                (None, Some(default)) => default.evaluate(context)?,
                (None, None) => continue,
            };
            vars.insert(field.variable.clone(), field.convert(value)?);
        }
        vars.merge(&values);
        Ok(vars)
    }
}

fn check_reference(reading: &mut Reading<'_>, element: Node<'_, '_>) {
    if reading.attribute(element, "formRef").is_none() {
        return;
    }
    if reading.attribute(element, "formKey").is_some() {
        reading.refuse(element, "it has both a formKey and a formRef", "remove one of them");
    }
    if !matches!(reading.attribute(element, "formRefBinding"), Some("deployment" | "latest" | "version")) {
        reading.refuse(element, "its formRefBinding is not valid", "use deployment, latest or version");
    }
}

impl Field {
    fn read(reading: &mut Reading<'_>, element: Node<'_, '_>, is_property: bool) -> Field {
        let id = Name::from(attribute(element, "id").unwrap_or_default());
        let mut constraints = Vec::new();
        let kind = match attribute(element, "type") {
            None if is_property => FieldKind::Untyped,
            None => {
                reading.refuse(element, "the form field has no type", "use string, long, boolean, date or enum");
                FieldKind::Untyped
            }
            Some("string") => FieldKind::Text,
            Some("long") => FieldKind::Long,
            Some("double") => FieldKind::Double,
            Some("boolean") => FieldKind::Boolean,
            Some("date") => FieldKind::Date(attribute(element, "datePattern").unwrap_or("dd/MM/yyyy").to_owned()),
            Some("enum") => FieldKind::Choice(
                xml::children(element, "value").filter_map(|value| value.attribute("id")).map(Name::from).collect(),
            ),
            // An application's own type; its conversion is Java code, so the value passes as it is.
            Some(_) => FieldKind::Untyped,
        };
        if id.is_empty() && !is_property {
            reading.refuse(element, "a form field has no id", "give it one");
        }
        if is_set(element, "required") {
            constraints.push(Constraint::Required);
        }
        if element.attribute("writable") == Some("false") {
            constraints.push(Constraint::ReadOnly);
        }
        for constraint in xml::children(element, "validation").flat_map(xml::elements) {
            let (name, config) = (constraint.attribute("name").unwrap_or_default(), attribute(constraint, "config"));
            constraints.push(match (name, config.and_then(|config| config.trim().parse().ok())) {
                ("required", _) => Constraint::Required,
                ("readonly", _) => Constraint::ReadOnly,
                ("min" | "max" | "minlength" | "maxlength", Some(bound)) => Constraint::Bound(name.into(), bound),
                _ => {
                    let problem = format!("the constraint `{name}` of the form field `{id}` is Java code");
                    Constraint::Unsupported(reading.unsupported(constraint, problem, "give the values by `with`"))
                }
            });
        }
        let target = attribute(element, "expression").filter(|_| attribute(element, "variable").is_none());
        let bare = target.and_then(|it| it.trim().get(2..)?.strip_suffix('}')).map(str::trim);
        let bare = bare.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        if let Some(target) = target.filter(|_| bare.is_none() && element.attribute("writable") != Some("false")) {
            let problem = format!("the form property `{id}` writes into a Java object, `{target}`");
            constraints.push(Constraint::Unsupported(reading.unsupported(
                element,
                problem,
                "give the values by `with`",
            )));
        }
        let default = reading.plain_expression(element, if is_property { "default" } else { "defaultValue" });
        let variable = attribute(element, "variable").or(bare).map_or(id.clone(), Name::from);
        Field { id, variable, kind, default, constraints, is_property }
    }

    fn validate(&self, given: Option<&Value>, existing: &Vars, context: &mut dyn Context) -> Step {
        let value = given.filter(|value| !value.is_null());
        for constraint in &self.constraints {
            let broken = match constraint {
                Constraint::Required if self.is_property => {
                    (given.is_none() && self.default.is_none()).then_some("required")
                }
                Constraint::Required => {
                    let value = value.or_else(|| existing.get(&self.id).filter(|value| !value.is_null()));
                    value.is_none_or(|value| value.as_str() == Some("")).then_some("required")
                }
                Constraint::ReadOnly => value.map(|_| "readonly"),
                Constraint::Bound(name, bound) => value.and_then(|value| {
                    let text = to_text(value);
                    let length = text.encode_utf16().count() as f64;
                    let keeps = match (name.as_str(), text.parse::<f64>()) {
                        ("minlength", _) => length >= *bound,
                        ("maxlength", _) => length <= *bound,
                        ("min", Ok(number)) => number >= *bound,
                        ("max", Ok(number)) => number <= *bound,
                        _ => false,
                    };
                    (!keeps).then_some(name.as_str())
                }),
                Constraint::Unsupported(fault) => return fault.execute(context),
            };
            if let Some(constraint) = broken {
                let id = &self.id;
                return exception(match (self.is_property, constraint) {
                    (true, "required") => format!("form property '{id}' is required"),
                    (true, _) => format!("form property '{id}' is not writable"),
                    _ => format!("Invalid value submitted for form field '{id}': validation of {constraint} failed."),
                });
            }
        }
        Ok(())
    }

    fn convert(&self, value: Value) -> Step<Value> {
        let text = to_text(&value);
        let converted = match (&self.kind, &value) {
            (FieldKind::Untyped, _) | (_, Value::Null) | (FieldKind::Date(_), Value::Date(_)) => Some(value.clone()),
            (FieldKind::Text, _) => Some(Value::Text(text)),
            (FieldKind::Choice(choices), _) => choices.contains(&text).then_some(Value::Text(text)),
            _ if text.is_empty() => Some(Value::Null),
            (FieldKind::Long, _) => text.parse().ok().map(Value::Long),
            (FieldKind::Double, _) => text.parse().ok().map(Value::Double),
            (FieldKind::Boolean, _) => Some(text.eq_ignore_ascii_case("true").into()),
            (FieldKind::Date(pattern), _) => parse_date(&text, pattern).map(Value::Date),
        };
        converted.map_or_else(|| exception(format!("Invalid value for form field '{}': {value}", self.id)), Ok)
    }
}

/// The numeric fields of Java's date patterns.
fn parse_date(text: &str, pattern: &str) -> Option<Time> {
    let fields = [("yyyy", "%Y"), ("MM", "%m"), ("dd", "%d"), ("HH", "%H"), ("hh", "%H"), ("mm", "%M"), ("ss", "%S")];
    let format = fields.iter().fold(pattern.replace('\'', ""), |format, (java, c)| format.replace(java, c));
    Time::from_civil(jiff::fmt::strtime::parse(format, text).ok()?.to_datetime().ok()?)
}
