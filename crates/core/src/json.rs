//! Values to and from JSON.

use crate::Value;
use serde_json::Value as Json;

impl From<&Json> for Value {
    fn from(json: &Json) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::integer),
            Json::String(text) => Value::text(text),
            Json::Array(items) => Value::list(items.iter().map(Value::from)),
            Json::Object(entries) => Value::map(entries.iter().map(|(name, item)| (name, item.into())).collect()),
        }
    }
}

/// What JSON has no type for becomes text.
impl From<&Value> for Json {
    fn from(value: &Value) -> Json {
        match value {
            Value::Null => Json::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Int(number) => (*number).into(),
            Value::Long(number) => (*number).into(),
            Value::Double(_) | Value::Decimal(_) => value.as_f64().into(),
            Value::Text(text) | Value::Xml(text) => text.as_str().into(),
            Value::Date(time) => time.to_string().into(),
            Value::List(items) => items.iter().map(Json::from).collect(),
            Value::Map(entries) => entries.iter().map(|(name, item)| (name.as_str(), Json::from(item))).collect(),
            Value::Json(content) => Json::from(&**content),
            Value::File(file) => file.name.as_str().into(),
            Value::Temporal(_) | Value::Lent(_) | Value::Object(_) => value.to_string().into(),
        }
    }
}
