//! The content of a message, given inline or in a file.

use crate::Place;
use runthrough_core::Value;
use runthrough_source::{Diagnostic, SourceFile, xml, yaml};
use std::path::Path;

/// XML if it begins with `<`, JSON if with `{`, else plain text.
pub(crate) fn content_of_text(text: &str, place: &Place) -> Result<Value, Diagnostic> {
    let file = || SourceFile::new("", text.trim());
    let content = match text.trim_start().chars().next() {
        None => Ok(Value::Null),
        Some('<') => xml::parse(&file()).map(|_| xml_value(text)),
        Some('{') => yaml::parse(&file()).map(|tree| tree.value()),
        Some(_) => Ok(Value::text(text)),
    };
    content.map_err(|error| {
        let found = place.error(format!("the message's content cannot be read: {}", error.message));
        found.remedy("content that begins with `<` must be XML, and with `{` JSON")
    })
}

/// JSON if the file is named so, else XML.
pub(crate) fn content_of_file(path: &Path, bytes: &[u8]) -> Result<Value, Diagnostic> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Ok(yaml::parse(&SourceFile::decode_text(path, bytes)?)?.value());
    }
    let file = SourceFile::decode_xml(path, bytes)?;
    xml::parse(&file).map_err(|error| error.remedy("a message file holds one XML document, or is named *.json"))?;
    Ok(xml_value(&file.text))
}

/// Without its declaration, which speaks of an encoding that the text no longer has.
fn xml_value(text: &str) -> Value {
    let declared = text.trim_start().strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
    Value::Xml(declared.map_or(text, |(_, rest)| rest).trim().into())
}
