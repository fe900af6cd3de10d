//! Forms that a model declares: their fields' defaults, types and constraints.

use crate::{Context, Expr, Reading, Step, attribute, exception, is_set, to_text};
use runthrough_core::{Dialect, Name, Time, Value, Vars};
use runthrough_source::xml::{self, Node};

const BY_WITH: &str = "give the values by `with`";

#[derive(Debug, Clone, Default)]
pub struct Form {
    fields: Vec<Field>,
    /// The field whose value becomes a new instance's business key.
    pub business_key: Option<Name>,
    /// Says that we cannot run the Java class that takes Camunda 7's form.
    handler: Option<Expr>,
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
    /// An application's own type; evaluating this says that we cannot convert to it.
    Foreign(Expr),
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
            form.handler = reading
                .attribute(element, "formHandlerClass")
                .map(|class| reading.unsupported(element, format!("the form handler `{class}` is Java code"), BY_WITH));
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
        self.handler.iter().try_for_each(|handler| handler.execute(context))?;
        let (mut vars, flowable) = (Vars::new(), context.dialect() == Dialect::Flowable);
        // The business key's field passes unchecked, as the values without a field do.
        for field in self.fields.iter().filter(|field| self.business_key.as_ref() != Some(&field.id)) {
            let given = values.remove(&field.id);
            let default =
                field.default.as_ref().filter(|_| given.is_none()).map(|it| it.evaluate(context)).transpose()?;
            field.validate(given.as_ref(), default.as_ref(), existing, context)?;
            let (value, is_given) = match (given, default) {
                (Some(value), _) => (value, true),
                (None, Some(value)) => (value, false),
                (None, None) => continue,
            };
            let is_text = matches!(field.kind, FieldKind::Untyped) && (flowable || !is_given);
            let value = if is_text { as_text(&value) } else { field.convert(value, context)? };
            if !value.is_null() || !field.is_property || flowable && is_given {
                vars.insert(field.variable.clone(), value);
            }
        }
        // Flowable's forms carry only texts.
        vars.extend(
            values.iter().map(|(name, value)| (name.clone(), if flowable { as_text(value) } else { value.clone() })),
        );
        Ok(vars)
    }
}

fn as_text(value: &Value) -> Value {
    (!value.is_null()).then(|| to_text(value)).into()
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
            Some("double") if reading.dialect == Dialect::Flowable => FieldKind::Double,
            Some("boolean") => FieldKind::Boolean,
            Some("date") => FieldKind::Date(attribute(element, "datePattern").unwrap_or("dd/MM/yyyy").to_owned()),
            Some("enum") => FieldKind::Choice(
                xml::children(element, "value").filter_map(|value| value.attribute("id")).map(Name::from).collect(),
            ),
            Some(kind) => {
                let problem = format!("the type `{kind}` of the form field `{id}` is Java code");
                FieldKind::Foreign(reading.unsupported(element, problem, BY_WITH))
            }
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
                    Constraint::Unsupported(reading.unsupported(constraint, problem, BY_WITH))
                }
            });
        }
        let target = attribute(element, "expression").filter(|_| attribute(element, "variable").is_none());
        let bare = target.and_then(|it| it.trim().get(2..)?.strip_suffix('}')).map(str::trim);
        let bare = bare.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        if let Some(target) = target.filter(|_| bare.is_none() && element.attribute("writable") != Some("false")) {
            let problem = format!("the form property `{id}` writes into a Java object, `{target}`");
            constraints.push(Constraint::Unsupported(reading.unsupported(element, problem, BY_WITH)));
        }
        let default = reading.plain_expression(element, if is_property { "default" } else { "defaultValue" });
        let variable = attribute(element, "variable").or(bare).map_or(id.clone(), Name::from);
        Field { id, variable, kind, default, constraints, is_property }
    }

    fn validate(
        &self,
        given: Option<&Value>,
        default: Option<&Value>,
        existing: &Vars,
        context: &mut dyn Context,
    ) -> Step {
        let value = given.filter(|value| !value.is_null());
        for constraint in &self.constraints {
            let broken = match constraint {
                Constraint::Required if self.is_property => {
                    (given.is_none() && default.is_none_or(Value::is_null)).then(|| "required".to_owned())
                }
                Constraint::Required => {
                    let is_missing = match value {
                        Some(value) => value.as_str() == Some(""),
                        None => existing.get(&self.id).or(default).is_none_or(Value::is_null),
                    };
                    is_missing.then(|| "required".to_owned())
                }
                Constraint::ReadOnly => if self.is_property { given } else { value }.map(|_| "readonly".to_owned()),
                Constraint::Bound(name, bound) => {
                    value.filter(|value| !is_within(value, name, *bound)).map(|_| format!("{name}({bound})"))
                }
                Constraint::Unsupported(fault) => return fault.execute(context),
            };
            if let Some(constraint) = broken {
                let id = &self.id;
                return exception(match (self.is_property, constraint.as_str()) {
                    (true, "required") => format!("form property '{id}' is required"),
                    (true, _) => format!("form property '{id}' is not writable"),
                    _ => format!("Invalid value submitted for form field '{id}': validation of {constraint} failed."),
                });
            }
        }
        Ok(())
    }

    fn convert(&self, value: Value, context: &mut dyn Context) -> Step<Value> {
        let text = to_text(&value);
        let converted = match (&self.kind, &value) {
            (FieldKind::Untyped, _) | (_, Value::Null) | (FieldKind::Date(_), Value::Date(_)) => Some(value.clone()),
            (FieldKind::Foreign(fault), _) => return fault.evaluate(context),
            (FieldKind::Text, _) => Some(Value::Text(text)),
            (FieldKind::Choice(choices), _) => choices.contains(&text).then_some(Value::Text(text)),
            (kind, _) if text.is_empty() && (self.is_property || matches!(kind, FieldKind::Date(_))) => {
                Some(Value::Null)
            }
            (FieldKind::Long, _) => text.parse().ok().map(Value::Long),
            (FieldKind::Double, _) => text.parse().ok().map(Value::Double),
            (FieldKind::Boolean, _) => Some(text.eq_ignore_ascii_case("true").into()),
            (FieldKind::Date(pattern), _) => parse_date(&text, pattern).map(Value::Date),
        };
        converted.map_or_else(|| exception(format!("Invalid value for form field '{}': {value}", self.id)), Ok)
    }
}

/// Camunda 7 checks a value before it converts it, and its `max` is the first number that is too large.
fn is_within(value: &Value, constraint: &str, bound: f64) -> bool {
    let length = value.as_str().map(|text| text.encode_utf16().count() as f64);
    match constraint {
        "minlength" => length.is_some_and(|length| length >= bound),
        "maxlength" => length.is_some_and(|length| length <= bound),
        "min" => value.as_f64().is_some_and(|number| number >= bound),
        _ => value.as_f64().is_some_and(|number| number < bound),
    }
}

/// The numeric fields of Java's date patterns.
fn parse_date(text: &str, pattern: &str) -> Option<Time> {
    let fields = [("yyyy", "%Y"), ("MM", "%m"), ("dd", "%d"), ("HH", "%H"), ("hh", "%H"), ("mm", "%M"), ("ss", "%S")];
    let format = fields.iter().fold(pattern.replace('\'', ""), |format, (java, c)| format.replace(java, c));
    Time::from_civil(jiff::fmt::strtime::parse(format, text).ok()?.to_datetime().ok()?)
}
