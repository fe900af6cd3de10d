//! The `errorMessage` keyword, with which a schema's author words its messages.

use super::Violation;
use crate::js::{Js, json, path};
use runthrough_core::Value;

/// Replaces the violations of one schema, which stands at `pointer` and `depth`.
pub fn reword(
    mut found: Vec<Violation>,
    messages: &Value,
    pointer: &str,
    depth: usize,
    value: Option<&Value>,
) -> Vec<Violation> {
    let mut replace = |pointer: String, message: &Value, fits: &dyn Fn(&Violation) -> bool| {
        let (Some(message), count) = (message.as_str(), found.len()) else { return };
        found.retain(|violation| violation.keyword == "errorMessage" || !fits(violation));
        if found.len() < count {
            let message = interpolate(message, value);
            found.push(Violation { pointer, message, keyword: "errorMessage", depth, property: None });
        }
    };
    let own = |violation: &Violation, keyword: &str| violation.depth == depth && violation.keyword == keyword;
    for (keyword, message) in messages.members() {
        replace(pointer.into(), message, &|violation| own(violation, keyword));
    }
    for keyword in ["required", "dependencies", "dependentRequired"] {
        for (name, message) in messages.at(keyword).members() {
            replace(pointer.into(), message, &|found| own(found, keyword) && found.property.as_ref() == Some(name));
        }
    }
    for (key, message) in
        path::spread(messages.at("properties")).iter().chain(path::spread(messages.at("items")).iter())
    {
        let child = format!("{pointer}/{key}");
        let below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        replace(child.clone(), message, &|violation| violation.pointer.strip_prefix(&child).is_some_and(below));
    }
    replace(pointer.into(), messages.get("_").unwrap_or(messages), &|_| true);
    found
}

/// Fills in `${0}` and `${/name}` or `${0/name}` with the value or a part of it, as JSON.
fn interpolate(message: &str, value: Option<&Value>) -> String {
    let mut out = String::new();
    let mut rest = message;
    while let Some((before, (pointer, after))) = rest.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let part = |value: &Value| pointer.split('/').skip(1).try_fold(value.clone(), |v, key| path::property(&v, key));
        out.extend([before, &value.and_then(part).map_or("undefined".into(), |part| json::compact(&part))]);
        rest = after;
    }
    out + rest
}
