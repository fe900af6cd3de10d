//! Variables as Flowable's REST interface spells them.

use super::Flowable;
use crate::driver::Fields;
use crate::http::{Request, Sent};
use runthrough_core::{Fault, FaultKind, File, Value, Vars};
use serde_json::{Value as Json, json};
use std::sync::Arc;

pub fn encode(data: &Vars) -> Sent<Json> {
    let entry = |(name, value): (&runthrough_core::Name, &Value)| {
        let kind = match value {
            Value::Bool(_) => Some("boolean"),
            Value::Int(_) => Some("integer"),
            Value::Long(_) => Some("long"),
            Value::Double(_) | Value::Decimal(_) => Some("double"),
            Value::Date(_) => Some("date"),
            Value::Json(_) => Some("json"),
            // Without a type, lists and maps become Java's own.
            Value::Null | Value::List(_) | Value::Map(_) => None,
            Value::File(_) => {
                let fault = Fault::new(FaultKind::Unsupported, format!("Flowable cannot be sent the file `{name}`"));
                return Err(fault.remedy("give its content as text").into());
            }
            _ => Some("string"),
        };
        Ok(json!({"name": name.as_str(), "type": kind, "value": Json::from(value)}))
    };
    data.iter().map(entry).collect()
}

/// For a row whose value is all there.
pub fn decode(row: &Json) -> Value {
    let value = &row["value"];
    let typed = match row["type"].as_str().unwrap_or_default() {
        "long" => value.as_i64().map(Value::Long),
        "double" => value.as_f64().map(Value::Double),
        "bigDecimal" | "bigInteger" => row.text("value").parse().ok().map(Value::Double),
        "date" | "instant" => row.time("value").map(Value::Date),
        "json" if !value.is_null() => Some(Value::Json(Arc::new(value.into()))),
        _ => None,
    };
    typed.unwrap_or_else(|| value.into())
}

impl Flowable<'_> {
    /// `data` asks for the content of a variable that has no JSON form. The row's own link is not followed,
    /// since it may name another host.
    pub(super) fn entry(&self, row: &Json, data: Request) -> Sent<(String, Value)> {
        let name = row.text("name");
        if row["valueUrl"].is_null() {
            return Ok((name, decode(row)));
        }
        let bytes = self.client.bytes(&data)?;
        let value = crate::serialized::read(&bytes);
        let value = value.unwrap_or_else(|| Value::File(Arc::new(File { name: name.as_str().into(), bytes })));
        Ok((name, value))
    }
}
