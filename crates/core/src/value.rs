//! The one value type of variables, expressions and suites.

use crate::{Decimal, Name, Temporal, Time, Vars};
use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// An immutable value; cloning one copies no content.
///
/// `==` is identity of type and content. Each language, and the suite's matchers, define their own
/// equality on top of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Java's `Integer`.
    Int(i32),
    Long(i64),
    Double(f64),
    Decimal(Arc<Decimal>),
    Text(Name),
    /// Java's `Date`.
    Date(Time),
    Temporal(Arc<Temporal>),
    List(Arc<Vec<Value>>),
    Map(Arc<Vars>),
    /// A JSON document as a value of its own (Spin, Jackson), holding plain values.
    Json(Arc<Value>),
    /// An XML document as a value of its own, holding its text.
    Xml(Name),
    File(Arc<File>),
    /// An object of the engine, such as `execution`, lent to one evaluation.
    Lent(Lent),
    /// A value that only one language understands, such as a FEEL function.
    Object(Arc<dyn Object>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct File {
    pub name: Name,
    pub bytes: Vec<u8>,
}

/// Names an engine's object; only the context that lent it knows what the numbers mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lent {
    pub kind: u8,
    pub id: u32,
}

/// A language's own kind of value. Two are the same when their type names and texts are.
pub trait Object: Any + fmt::Debug + fmt::Display + Send + Sync {
    fn type_name(&self) -> &'static str;

    /// The nearest plain value, such as the list of a set's elements.
    fn plain(&self) -> Option<&Value> {
        None
    }
}

impl PartialEq for dyn Object {
    fn eq(&self, other: &Self) -> bool {
        self.type_name() == other.type_name() && self.to_string() == other.to_string()
    }
}

impl Value {
    pub fn text(text: impl Into<Name>) -> Value {
        Value::Text(text.into())
    }

    /// An `Int` where the number fits, else a `Long`, as Java's JSON readers choose.
    pub fn integer(number: i64) -> Value {
        i32::try_from(number).map_or(Value::Long(number), Value::Int)
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(Arc::new(items.into_iter().collect()))
    }

    pub fn map(entries: Vars) -> Value {
        Value::Map(Arc::new(entries))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Bool(truth) => Some(*truth),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An `Int` or a `Long`.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(i64::from(*number)),
            Value::Long(number) => Some(*number),
            _ => None,
        }
    }

    /// Any number, rounded to the nearest double.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Value::Double(number) => Some(*number),
            Value::Decimal(number) => Some(number.to_f64()),
            _ => self.as_i64().map(|number| number as f64),
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Vars> {
        match self {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn as_object<T: Object>(&self) -> Option<&T> {
        match self {
            Value::Object(object) => (&**object as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// What a JSON value holds, or an object's nearest plain value; any other value itself.
    pub fn plain(&self) -> &Value {
        match self {
            Value::Json(content) => content,
            Value::Object(object) => object.plain().unwrap_or(self),
            other => other,
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Value::Null => {}
            Value::Bool(truth) => truth.hash(state),
            Value::Int(number) => number.hash(state),
            Value::Long(number) => number.hash(state),
            Value::Double(number) => number.to_bits().hash(state),
            Value::Decimal(number) => number.hash(state),
            Value::Text(text) | Value::Xml(text) => text.hash(state),
            Value::Date(time) => time.hash(state),
            Value::Temporal(temporal) => temporal.hash(state),
            Value::List(items) => items.hash(state),
            Value::Map(entries) => entries.hash(state),
            Value::Json(content) => content.hash(state),
            Value::File(file) => file.hash(state),
            Value::Lent(lent) => lent.hash(state),
            Value::Object(object) => object.to_string().hash(state),
        }
    }
}

/// The value as a suite would spell it, for messages.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Bool(truth) => truth.fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::Long(number) => number.fmt(f),
            Value::Double(number) => write!(f, "{number:?}"),
            Value::Decimal(number) => number.fmt(f),
            Value::Text(text) | Value::Xml(text) => write!(f, "{text:?}"),
            Value::Date(time) => write!(f, "{{$date: {time}}}"),
            Value::Temporal(temporal) => temporal.fmt(f),
            Value::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
                }
                f.write_str("]")
            }
            Value::Map(entries) => {
                f.write_str("{")?;
                for (index, (name, value)) in entries.iter().enumerate() {
                    write!(f, "{}{name}: {value}", if index == 0 { "" } else { ", " })?;
                }
                f.write_str("}")
            }
            Value::Json(content) => write!(f, "{{$json: {content}}}"),
            Value::File(file) => write!(f, "{{$file: {}}}", file.name),
            Value::Lent(_) => f.write_str("an object of the engine"),
            Value::Object(object) => fmt::Display::fmt(object, f),
        }
    }
}

macro_rules! value_from {
    ($($type:ty => $make:expr),* $(,)?) => {
        $(impl From<$type> for Value {
            fn from(value: $type) -> Value {
                $make(value)
            }
        })*
    };
}

value_from! {
    bool => Value::Bool,
    i32 => Value::Int,
    i64 => Value::Long,
    f64 => Value::Double,
    Time => Value::Date,
    Name => Value::Text,
    &str => Value::text,
    String => Value::text,
    Vec<Value> => |items| Value::List(Arc::new(items)),
    Vars => Value::map,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Null, Into::into)
    }
}
