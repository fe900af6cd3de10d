//! Variables as Camunda's REST interface spells them.

use super::Camunda;
use crate::driver::Fields;
use crate::http::{Request, Sent};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use runthrough_core::{File, Value, Vars};
use serde_json::{Value as Json, json};
use std::sync::Arc;

pub fn encode(data: &Vars) -> Json {
    Json::Object(data.iter().map(|(name, value)| (name.to_string(), typed(value))).collect())
}

fn typed(value: &Value) -> Json {
    let plain = Json::from(value);
    let (kind, content) = match value {
        Value::Null => ("Null", plain),
        Value::Bool(_) => ("Boolean", plain),
        Value::Int(_) => ("Integer", plain),
        Value::Long(_) => ("Long", plain),
        Value::Double(_) | Value::Decimal(_) => ("Double", plain),
        Value::Date(time) => {
            ("Date", time.timestamp().map(|it| it.strftime("%Y-%m-%dT%H:%M:%S%.3f+0000").to_string()).into())
        }
        Value::Json(_) => ("Json", plain.to_string().into()),
        Value::Xml(_) => ("Xml", plain),
        Value::File(file) => {
            let content = BASE64_STANDARD.encode(&file.bytes);
            return json!({"type": "File", "value": content, "valueInfo": {"filename": file.name.as_str()}});
        }
        // Without a type these become Java's own lists and maps, which needs no plug-in.
        Value::List(_) | Value::Map(_) => return json!({"value": plain}),
        Value::Text(_) | Value::Temporal(_) | Value::Lent(_) | Value::Object(_) => ("String", plain),
    };
    json!({"type": kind, "value": content})
}

/// For a row whose value is all there.
pub fn decode(row: &Json) -> Value {
    let value = &row["value"];
    let document = || Some(Value::from(&serde_json::from_str::<Json>(value.as_str()?).ok()?));
    let typed = match row["type"].as_str().unwrap_or_default().to_ascii_lowercase().as_str() {
        "long" => value.as_i64().map(Value::Long),
        "double" => value.as_f64().map(Value::Double),
        "date" => row.time("value").map(Value::Date),
        "json" => document().map(|content| Value::Json(Arc::new(content))),
        "xml" => value.as_str().map(|text| Value::Xml(text.into())),
        "object" if row["valueInfo"]["serializationDataFormat"] == "application/json" => document(),
        _ => None,
    };
    typed.unwrap_or_else(|| value.into())
}

impl Camunda<'_> {
    /// Reads a row that was asked for without deserialising; `one` makes the requests for this variable alone.
    pub(super) fn value(&self, row: &Json, one: impl Fn(&str) -> Request) -> Sent<Value> {
        let is_java = row["valueInfo"]["serializationDataFormat"] == "application/x-java-serialized-object";
        if is_java && row["value"].is_string() {
            let bytes = BASE64_STANDARD.decode(row.text("value")).unwrap_or_default();
            return match crate::serialized::read(&bytes) {
                Some(value) if !row["valueInfo"].text("objectTypeName").starts_with("java.") => {
                    // Getters say more than fields, if the server has the class.
                    Ok(self.client.send(one("")).map_or(value, |row| Value::from(&row["value"])))
                }
                Some(value) => Ok(value),
                None => Ok(Value::from(&self.client.send(one(""))?["value"])),
            };
        }
        if row["type"] == "File" {
            let (name, bytes) = (row["valueInfo"].text("filename").into(), self.client.bytes(&one("/data"))?);
            return Ok(Value::File(Arc::new(File { name, bytes })));
        }
        Ok(decode(row))
    }
}
