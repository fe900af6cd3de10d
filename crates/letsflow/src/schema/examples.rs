//! Values that a schema suggests: its default, and one made up to fit it.

use super::Library;
use super::formats::FORMATS;
use crate::Raised;
use crate::js::{Js, number};
use crate::limits::{self, Work};
use regex_syntax::hir::{Class, Hir, HirKind};
use runthrough_core::{Value, Vars};

pub fn default_value(schema: &Value, library: &Library) -> Raised<Option<Value>> {
    Maker { library, work: Work::default() }.default_value(schema, schema, 0)
}

/// A simple value for the schema. It may miss a combination of schemas.
pub fn sample(schema: &Value, library: &Library) -> Raised<Value> {
    Maker { library, work: Work::default() }.sample(schema, schema, 0)
}

struct Maker<'a> {
    library: &'a Library,
    work: Work,
}

impl Maker<'_> {
    fn enter(&mut self, depth: usize) -> Raised<()> {
        self.work.add(1)?;
        limits::depth(depth, "the schema, with what it refers to,")
    }

    fn default_value(&mut self, schema: &Value, document: &Value, depth: usize) -> Raised<Option<Value>> {
        self.enter(depth)?;
        if let Some(reference) = schema.at("$ref").as_str() {
            let Some((target, document)) = self.library.resolve(reference, document) else { return Ok(None) };
            return self.default_value(&target, &document, depth + 1);
        }
        if let Some(given) = schema.get("default").or(schema.get("const")) {
            return Ok(Some(given.clone()));
        }
        let mut members = Vars::new();
        if schema.get("type").is_none_or(|kind| kind.as_str() == Some("object")) {
            for (key, part) in schema.at("properties").members() {
                members.extend(self.default_value(part, document, depth + 1)?.map(|value| (key.clone(), value)));
            }
        }
        Ok((!members.is_empty()).then(|| members.into()))
    }

    fn sample(&mut self, schema: &Value, document: &Value, depth: usize) -> Raised<Value> {
        self.enter(depth)?;
        let first = |keyword| schema.at(keyword).items().first();
        if let Some(given) = schema.get("const").or(schema.get("default")).or(first("examples")).or(first("enum")) {
            return Ok(given.clone());
        }
        if let Some((target, document)) = schema.at("$ref").as_str().and_then(|to| self.library.resolve(to, document)) {
            return self.sample(&target, &document, depth + 1);
        }
        let bound = |keyword| schema.at(keyword).as_f64();
        let count = |keyword, usual: f64| bound(keyword).unwrap_or(usual) as usize;
        Ok(match schema.at("type").one_or_many().first().and_then(Value::as_str) {
            Some("boolean") => true.into(),
            Some("null") => Value::Null,
            Some("number" | "integer") => {
                let low = bound("minimum").or(bound("exclusiveMinimum").map(|low| low + 1.0));
                let high = bound("maximum").or(bound("exclusiveMaximum").map(|high| high - 1.0));
                let unit = bound("multipleOf").unwrap_or(1.0);
                number((low.unwrap_or(high.unwrap_or(1.0).min(1.0)) / unit).ceil() * unit)
            }
            Some("array") => {
                let length = count("minItems", 0.0);
                self.work.add(length)?;
                let item =
                    if length == 0 { Value::Null } else { self.sample(schema.at("items"), document, depth + 1)? };
                vec![item; length].into()
            }
            Some("object") => {
                let mut members = Vars::new();
                for key in schema.at("required").items().iter().map(Js::to_text) {
                    let value = self.sample(schema.at("properties").at(&key), document, depth + 1)?;
                    members.insert(key, value);
                }
                members.into()
            }
            None if let Some(branch) = first("oneOf").or(first("anyOf")).or(first("allOf")) => {
                self.sample(branch, document, depth + 1)?
            }
            _ => match FORMATS.iter().find(|(name, _)| schema.at("format").as_str() == Some(name)) {
                Some((_, example)) => (*example).into(),
                None if let Some(text) = schema.at("pattern").as_str().and_then(matching) => text.into(),
                None => {
                    let length = count("minLength", 0.0).max(count("maxLength", 4.0).min(4));
                    self.work.add(length)?;
                    "text".chars().cycle().take(length).collect::<String>().into()
                }
            },
        })
    }
}

/// A short text in which this pattern is found, unless it has look-arounds or back references.
fn matching(pattern: &str) -> Option<String> {
    const LONGEST: usize = 1000;
    fn write(part: &Hir, text: &mut String) {
        match part.kind() {
            _ if text.len() > LONGEST => {}
            HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let has = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
                text.extend(['a', 'A', '1'].into_iter().find(has).or(class.iter().next().map(|range| range.start())));
            }
            HirKind::Repetition(it) => (0..it.min)
                .take(LONGEST)
                .take_while(|_| !matches!(it.sub.properties().minimum_len(), Some(0) | None))
                .for_each(|_| write(&it.sub, text)),
            HirKind::Capture(group) => write(&group.sub, text),
            HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, text)),
            HirKind::Alternation(parts) => write(&parts[0], text),
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        }
    }
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, &mut text);
    Some(text)
}
