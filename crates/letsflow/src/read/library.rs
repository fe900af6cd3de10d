//! Loads the schema files that a model names, and checks the model's schemas and their users.

use super::validate::REFUSED;
use super::{Document, Route, SchemaFiles, route};
use crate::data::is_function;
use crate::js::{Js, object, path};
use crate::schema::{self, DRAFT, Library, Schema};
use runthrough_core::{Name, Value};
use runthrough_source::{Diagnostic, Severity};

fn uri(name: &str) -> String {
    if name.contains(':') { name.to_owned() } else { format!("schema:{name}") }
}

/// The actions, states and messages that name the `schema` which they follow.
fn described(scenario: &Value) -> Vec<(Vec<Name>, Value)> {
    let mut parts = Vec::new();
    for section in ["actions", "states"] {
        for (key, part) in scenario.at(section).members() {
            let at = vec![section.into(), key.clone()];
            for (index, entry) in part.at("notify").one_or_many().iter().enumerate().filter(|_| section == "states") {
                parts.push((route(&route(&route(&at, "notify"), index), "message"), entry.at("message").clone()));
            }
            parts.push((at, part.clone()));
        }
    }
    parts.retain(|(_, part)| part.at("schema").truthy());
    parts
}

/// The schemas of actors, variables, responses and the result.
fn schemas(scenario: &Value) -> Vec<(Vec<Name>, Value)> {
    let mut schemas = vec![(vec!["result".into()], scenario.at("result").clone())];
    for section in ["actors", "vars", "actions"] {
        for (key, part) in scenario.at(section).members() {
            let (mut at, mut schema) = (vec![section.into(), key.clone()], part.clone());
            match section {
                "actors" => _ = schema.object_mut().remove("role"),
                "actions" => (at, schema) = (route(&at, "response"), part.at("response").clone()),
                _ => {}
            }
            schemas.push((at, schema));
        }
    }
    schemas
}

fn references(schema: &Value, document: &Value, files: &mut Vec<String>) {
    files.extend(schema.at("$ref").as_str().map(|reference| schema::file_of(reference, document)));
    let members = schema.members().into_iter().map(|(_, member)| member);
    members.chain(schema.items()).for_each(|part| references(part, document, files));
}

pub fn load(document: &mut Document, scenario: &Value, files: &SchemaFiles) -> Library {
    let mut wanted: Vec<String> =
        described(&document.value).iter().map(|(_, it)| uri(&it.at("schema").to_text())).collect();
    schemas(scenario).iter().for_each(|(_, schema)| references(schema, schema, &mut wanted));
    let mut library = Library::default();
    let mut sources = Vec::new();
    while let Some(uri) = wanted.pop() {
        let Some(name) = uri.strip_prefix("schema:").filter(|_| !library.0.contains_key(uri.as_str())) else {
            continue;
        };
        let exact = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
        let endings: &[&str] = if exact { &[""] } else { &[".yaml", ".yml", ".json"] };
        let Some(file) = endings.iter().find_map(|ending| files(document.file, &format!("{name}{ending}"))) else {
            continue;
        };
        match file.and_then(|file| Ok((Document::parse(&file)?.value, file))) {
            Ok((mut schema, file)) => {
                if schema.at("$schema").as_str() != Some(DRAFT) {
                    schema::expand(&mut schema);
                }
                if schema.as_map().is_some() && !schema.has("$id") {
                    *schema.at_mut("$id") = uri.as_str().into();
                }
                references(&schema, &schema, &mut wanted);
                library.0.insert(uri.into(), schema.clone());
                sources.push((file, schema));
            }
            Err(error) => blame(document, &error),
        }
    }
    for (file, schema) in &sources {
        for flaw in schema::lint(schema, &library) {
            let Ok(mut source) = Document::parse(file) else { continue };
            source.error(&flaw.path, flaw.message, "");
            blame(document, &source.findings[0]);
        }
    }
    library
}

/// A fault in a schema file is one of each model that needs the file.
fn blame(document: &mut Document, error: &Diagnostic) {
    document.findings.push(Diagnostic::error(document.file, format!("a schema that it needs is invalid: {error}")));
}

pub fn check_schemas(document: &mut Document, scenario: &Value, library: &Library) {
    let written = document.value.clone();
    for (at, schema) in schemas(scenario) {
        let spelt = at.iter().fold(&written, |value, key| value.at(key));
        // LetsFlow takes any string for a `response`, and fails only when it is used.
        let unchecked = at[0] == "actions" && spelt.as_str().is_some();
        for flaw in schema::lint(&schema, library) {
            let (severity, remedy) = match flaw.malformed && !unchecked {
                true => (Severity::Error, ""),
                false => (Severity::Unsupported, "a step that uses this schema fails, in LetsFlow too"),
            };
            document.report(severity, &[&at[..], &flaw.path].concat(), flaw.message, remedy);
        }
        if !unchecked {
            bare_strings(document, &at, spelt, false);
        }
    }
    for (at, part) in described(&written) {
        let uri = uri(&part.at("schema").to_text());
        if !library.0.contains_key(uri.split('#').next().unwrap_or_default()) {
            let remedy = match uri.strip_prefix("schema:") {
                Some(name) => format!("add schemas/{name}.yaml to the project"),
                None => {
                    "nothing is fetched from the network; save it as schemas/NAME.yaml and write `schema: NAME`".into()
                }
            };
            document.error(&route(&at, "schema"), format!("the schema `{uri}` is not found"), remedy);
            continue;
        }
        // What a data function will give is unknown, so an error counts only if it also shows without them.
        let schema = Schema::new(object([("$ref", uri.as_str().into())]), library);
        match schema.check(Some(&part), library).and_then(|a| Ok((a, schema.check(Some(&fixed(&part)), library)?))) {
            Ok((found, also)) => {
                for violation in &found {
                    let inside: Vec<Name> = violation.pointer.split('/').skip(1).map(Name::from).collect();
                    // A key is one too many whatever its value is.
                    let holder = inside.iter().try_fold(part.clone(), |value, key| path::property(&value, key));
                    let surplus =
                        violation.keyword == "additionalProperties" && !holder.as_ref().is_some_and(is_function);
                    if !surplus && !also.contains(violation) {
                        continue;
                    }
                    document.error(&[&at[..], &inside].concat(), format!("this does not fit `{uri}`: {violation}"), "");
                }
            }
            Err(cause) => document.error(&route(&at, "schema"), cause, ""),
        }
    }
}

/// The value without its data functions.
fn fixed(value: &Value) -> Value {
    match value {
        Value::List(items) => {
            Value::list(items.iter().map(|item| if is_function(item) { Value::Null } else { fixed(item) }))
        }
        Value::Map(map) => {
            Value::map(map.iter().filter(|m| !is_function(m.1)).map(|(k, v)| (k.clone(), fixed(v))).collect())
        }
        other => other.clone(),
    }
}

/// Warns of the bare strings that LetsFlow can expand but does not let through its validation.
fn bare_strings(document: &mut Document, at: &Route, schema: &Value, combined: bool) {
    if let Some(text) = schema.as_str()
        && (combined || !["boolean", "integer", "number", "string"].contains(&text))
    {
        let spelling = schema::from_text(&text.into());
        return document.warn(at, format!("`{text}` stands for a schema"), format!("{REFUSED}; write {spelling}"));
    }
    if schema.as_bool().is_some() && !at.last().is_some_and(|key| key == "additionalProperties" || key == "items") {
        return document.warn(at, format!("`{schema}` stands for a schema"), format!("{REFUSED}; write a map"));
    }
    for (keyword, value) in schema.members() {
        let at = route(at, keyword);
        match keyword.as_str() {
            "items" | "additionalProperties" => bare_strings(document, &at, value, combined),
            "properties" | "patternProperties" | "allOf" | "anyOf" | "oneOf" => {
                let combined = combined || keyword.ends_with("Of") && !schema.has("properties") && !schema.has("items");
                path::spread(value)
                    .iter()
                    .for_each(|(key, part)| bare_strings(document, &route(&at, key), part, combined));
            }
            _ => {}
        }
    }
}
