//! FEEL's types: whether a value has one, and how it is converted to one.

use crate::ast::Tests;
use crate::range::Range;
use crate::value::temporal;
use crate::{Function, Machine, Number, literal};
use runthrough_core::{Name, Temporal, Value, Zone};
use runthrough_java::Thrown;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Any,
    Null,
    Number,
    String,
    Boolean,
    Date,
    Time,
    DateTime,
    Months,
    Duration,
    List(Box<Type>),
    Range(Box<Type>),
    /// A context with at least these entries.
    Context(Vec<(Name, Type)>),
    /// The parameters, if they are stated, and the result.
    Function(Option<Vec<Type>>, Box<Type>),
    /// One of the [`Host`](crate::Host)'s definitions.
    Defined(u32),
}

/// A type of a model's own.
#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub base: Type,
    pub allowed: Option<Tests>,
}

impl Type {
    /// The built-in types, also as XML Schema and DMN 1.1 spell them.
    pub fn named(name: &str) -> Option<Type> {
        Some(match name {
            "Any" | "any" => Type::Any,
            "Null" | "null" => Type::Null,
            "number" | "decimal" | "integer" | "int" | "long" | "double" => Type::Number,
            "string" => Type::String,
            "boolean" => Type::Boolean,
            "date" => Type::Date,
            "time" => Type::Time,
            "date and time" | "dateTime" | "date time" => Type::DateTime,
            "years and months duration" | "yearMonthDuration" => Type::Months,
            "days and time duration" | "dayTimeDuration" => Type::Duration,
            "list" => Type::List(Box::new(Type::Any)),
            "range" => Type::Range(Box::new(Type::Any)),
            "context" => Type::Context(Vec::new()),
            "function" => Type::Function(None, Box::new(Type::Any)),
            _ => return None,
        })
    }

    pub fn of_temporal(temporal: &Temporal) -> Type {
        match temporal {
            Temporal::Date(_) => Type::Date,
            Temporal::Time(..) => Type::Time,
            Temporal::DateTime(..) => Type::DateTime,
            Temporal::Months(_) => Type::Months,
            Temporal::Duration(_) => Type::Duration,
        }
    }
}

impl<'a> Machine<'a> {
    /// The type behind any names.
    pub fn resolve<'t>(&self, mut wanted: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        while let Type::Defined(index) = wanted {
            wanted = self.host.definition(*index).map_or(&Type::Any, |definition| &definition.base);
        }
        wanted
    }

    /// Null has every type. `instance of` does not look at allowed values; a conversion is `constrained`.
    pub(crate) fn conforms(&mut self, value: &Value, wanted: &Type, constrained: bool) -> Result<bool, Thrown> {
        self.spend(1)?;
        let value = value.plain();
        Ok(match (wanted, value) {
            (Type::Any, _) | (_, Value::Null) => true,
            (Type::String, Value::Text(_)) | (Type::Boolean, Value::Bool(_)) => true,
            (Type::Number, _) => Number::of(value).is_some(),
            (Type::List(wanted), Value::List(items)) => {
                for item in items.iter().take_while(|_| **wanted != Type::Any) {
                    if !self.conforms(item, wanted, constrained)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Type::Context(components), Value::Map(entries)) => {
                for (name, wanted) in components {
                    if !entries.get(name).map_or(Ok(false), |entry| self.conforms(entry, wanted, constrained))? {
                        return Ok(false);
                    }
                }
                true
            }
            (Type::Range(wanted), _) => match value.as_object::<Range>() {
                Some(range) => self.conforms(range.endpoint(), wanted, constrained)?,
                None => false,
            },
            (Type::Function(wanted, _), _) => value.as_object::<Function>().is_some_and(|function| {
                let (Some(wanted), Some(lambda)) = (wanted, function.lambda()) else { return true };
                let accepts = |(taken, given): (&Type, &Type)| match (self.resolve(taken), self.resolve(given)) {
                    (Type::Any, _) | (_, Type::Any | Type::Null) => true,
                    (taken, given) => std::mem::discriminant(taken) == std::mem::discriminant(given),
                };
                let taken = lambda.parameters.iter().map(|(_, taken)| taken);
                taken.len() == wanted.len() && taken.zip(wanted).all(accepts)
            }),
            (Type::Defined(index), _) => {
                let Some(definition) = self.host.definition(*index) else { return Ok(true) };
                self.conforms(value, &definition.base, constrained)?
                    && match &definition.allowed {
                        Some(allowed) if constrained => self.satisfies(allowed, value)?,
                        _ => true,
                    }
            }
            _ => self.flavour.temporal(value).is_some_and(|temporal| Type::of_temporal(&temporal) == *wanted),
        })
    }

    /// The standard's implicit conversions: to and from a list of one, and from a date to its midnight. Else null.
    pub fn convert(&mut self, value: Value, wanted: &Type) -> Result<Value, Thrown> {
        if self.conforms(&value, wanted, true)? {
            return Ok(value);
        }
        let single = match (&value, self.flavour.temporal(&value).as_deref()) {
            (Value::List(items), _) if items.len() == 1 => Some(items[0].clone()),
            (_, Some(Temporal::Date(day))) => Some(temporal(Temporal::DateTime(*day, 0, Zone::UTC))),
            _ => None,
        };
        let wrapped = matches!(self.resolve(wanted), Type::List(_)).then(|| Value::list([value.clone()]));
        for candidate in wrapped.into_iter().chain(single) {
            if self.conforms(&candidate, wanted, true)? {
                return Ok(candidate);
            }
        }
        let host = self.host;
        self.null_because(|| {
            let name = match wanted {
                Type::Defined(index) => host.definition(*index).map(|definition| definition.name.as_str()),
                Type::Number => Some("number"),
                Type::String => Some("string"),
                Type::Boolean => Some("boolean"),
                _ => None,
            };
            format!("{} does not fit the type {}", literal(&value), name.unwrap_or("that is declared for it"))
        })
    }
}
