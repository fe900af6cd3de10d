//! Checks a value against a schema's keywords, in Ajv's order.

use super::{Library, Violation, custom, formats, is_of};
use crate::Raised;
use crate::js::{Js, json, regex};
use crate::limits::{self, Work};
use runthrough_core::{Name, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The keywords of each type, separated by blanks.
const GROUPS: [(&str, &str); 4] = [
    ("number", "maximum minimum exclusiveMaximum exclusiveMinimum multipleOf format"),
    ("string", "maxLength minLength pattern format"),
    ("array", "maxItems minItems prefixItems items contains uniqueItems unevaluatedItems"),
    (
        "object",
        "maxProperties minProperties required propertyNames additionalProperties dependencies properties \
         patternProperties dependentRequired dependentSchemas unevaluatedProperties",
    ),
];

pub fn check(schema: &Value, value: Option<&Value>, library: &Library) -> Raised<Vec<Violation>> {
    let document = schema.clone();
    let mut run = Run { library, document, pointer: String::new(), depth: 0, work: Work::default(), found: Vec::new() };
    run.schema(schema, value)?;
    Ok(run.found)
}

/// The properties, or the positions in a list, that some keyword has looked at.
type Seen = Vec<Name>;

struct Run<'a> {
    library: &'a Library,
    document: Value,
    pointer: String,
    depth: usize,
    work: Work,
    found: Vec<Violation>,
}

impl Run<'_> {
    fn fail(&mut self, keyword: &'static str, message: impl Into<String>) -> &mut Violation {
        let (pointer, depth) = (self.pointer.clone(), self.depth);
        self.found.push_mut(Violation { pointer, message: message.into(), keyword, depth, property: None })
    }

    /// What was looked at, if the value passes.
    fn schema(&mut self, schema: &Value, value: Option<&Value>) -> Raised<Option<Seen>> {
        self.depth += 1;
        self.work.add(1)?;
        limits::depth(self.depth, "the schema, with what it refers to,")?;
        let before = self.found.len();
        if *schema == Value::Bool(false) {
            self.fail("false", "boolean schema is false");
        }
        let types = schema.at("type").one_or_many();
        let fits = |value: &Value| {
            types.iter().any(|kind| is_of(value, &kind.to_text())) || value.is_null() && schema.at("nullable").truthy()
        };
        let mistyped = !types.is_empty() && !value.is_some_and(fits);
        // A wrong type is reported first, unless the schema has keywords for that type.
        let has_keywords = |(kind, keywords): &(&str, &str)| {
            matches!(types, [only] if only.as_str() == Some(kind)) && keywords.split(' ').any(|key| schema.has(key))
        };
        let put_off =
            (mistyped && !schema.at("nullable").truthy()).then(|| GROUPS.into_iter().find(has_keywords)).flatten();
        let wrong_type = || format!("must be {}", schema.at("type").to_text());
        if mistyped && put_off.is_none() {
            self.fail("type", wrong_type());
        }
        let mut seen = Seen::new();
        self.any_type(schema, value, &mut seen)?;
        for (kind, _) in GROUPS {
            match value.filter(|value| is_of(value, kind)) {
                Some(Value::Text(text)) => self.string(schema, text)?,
                Some(Value::List(items)) => self.array(schema, items, &mut seen)?,
                Some(number) if kind == "number" => self.number(schema, number.as_f64().unwrap_or_default()),
                Some(object) => self.object(schema, object, &mut seen)?,
                None if put_off.is_some_and(|group| group.0 == kind) => _ = self.fail("type", wrong_type()),
                None => {}
            }
        }
        if let Some(messages) = schema.get("errorMessage") {
            let own = self.found.split_off(before);
            self.found.extend(custom::reword(own, messages, &self.pointer, self.depth, value));
        }
        self.depth -= 1;
        Ok((self.found.len() == before).then_some(seen))
    }

    /// Whether the value passes, with nothing reported.
    fn trial(&mut self, schema: &Value, value: Option<&Value>) -> Raised<Option<Seen>> {
        let before = self.found.len();
        let passed = self.schema(schema, value);
        self.found.truncate(before);
        passed
    }

    fn child(&mut self, schema: &Value, key: &str, value: &Value) -> Raised<bool> {
        let length = self.pointer.len();
        self.pointer.extend(["/", &key.replace('~', "~0").replace('/', "~1")]);
        let passed = self.schema(schema, Some(value))?.is_some();
        self.pointer.truncate(length);
        Ok(passed)
    }

    fn any_type(&mut self, schema: &Value, value: Option<&Value>, seen: &mut Seen) -> Raised<()> {
        for reference in ["$dynamicRef", "$ref"].into_iter().filter_map(|key| schema.at(key).as_str()) {
            let found = self.library.resolve(reference, &self.document);
            let (target, document) = found.ok_or_else(|| format!("cannot resolve the $ref `{reference}`"))?;
            let outer = std::mem::replace(&mut self.document, document);
            seen.extend(self.schema(&target, value)?.unwrap_or_default());
            self.document = outer;
        }
        let is = |allowed: &Value| value.is_some_and(|value| value.same(allowed));
        if schema.get("const").is_some_and(|constant| !is(constant)) {
            self.fail("const", "must be equal to constant");
        }
        if schema.get("enum").is_some_and(|allowed| !allowed.items().iter().any(is)) {
            self.fail("enum", "must be equal to one of the allowed values");
        }
        if let Some(forbidden) = schema.get("not")
            && self.trial(forbidden, value)?.is_some()
        {
            self.fail("not", "must NOT be valid");
        }
        for (keyword, message) in [("anyOf", "a schema in anyOf"), ("oneOf", "exactly one schema in oneOf")] {
            let Some(branches) = schema.get(keyword) else { continue };
            let (before, mut passed) = (self.found.len(), 0);
            for branch in branches.items() {
                if (passed < 2 || keyword == "anyOf")
                    && let Some(looked_at) = self.schema(branch, value)?
                {
                    passed += 1;
                    seen.extend(looked_at);
                }
            }
            match (passed, keyword) {
                (1, _) | (2.., "anyOf") => self.found.truncate(before),
                _ => _ = self.fail(keyword, format!("must match {message}")),
            }
        }
        for part in schema.at("allOf").items() {
            seen.extend(self.schema(part, value)?.unwrap_or_default());
        }
        if let Some(condition) = schema.get("if") {
            let met = self.trial(condition, value)?;
            let clause = if met.is_some() { "then" } else { "else" };
            seen.extend(met.unwrap_or_default());
            match self.schema(schema.at(clause), value)? {
                Some(looked_at) => seen.extend(looked_at),
                None => _ = self.fail("if", format!("must match \"{clause}\" schema")),
            }
        }
        Ok(())
    }

    fn number(&mut self, schema: &Value, number: f64) {
        type Test = fn(f64, f64) -> bool;
        let tests: [(&str, &str, Test); 5] = [
            ("maximum", "<=", |n, bound| n <= bound),
            ("minimum", ">=", |n, bound| n >= bound),
            ("exclusiveMaximum", "<", |n, bound| n < bound),
            ("exclusiveMinimum", ">", |n, bound| n > bound),
            ("multipleOf", "multiple of", |n, unit| (n / unit).fract() == 0.0),
        ];
        for (keyword, relation, holds) in tests {
            if schema.at(keyword).as_f64().is_some_and(|bound| !holds(number, bound)) {
                self.fail(keyword, format!("must be {relation} {}", schema.at(keyword).to_text()));
            }
        }
        if let Some(format) = schema.at("format").as_str().filter(|format| !formats::admits_number(format, number)) {
            self.fail("format", format!("must match format \"{format}\""));
        }
    }

    fn count(&mut self, schema: &Value, [most, least]: [&'static str; 2], count: usize, things: &str) {
        if let Some(most_count) = schema.at(most).as_i64().filter(|most| count as i64 > *most) {
            self.fail(most, format!("must NOT have more than {most_count} {things}"));
        }
        if let Some(least_count) = schema.at(least).as_i64().filter(|least| (count as i64) < *least) {
            self.fail(least, format!("must NOT have fewer than {least_count} {things}"));
        }
    }

    fn string(&mut self, schema: &Value, text: &str) -> Raised<()> {
        self.count(schema, ["maxLength", "minLength"], text.chars().count(), "characters");
        if let Some(pattern) = schema.at("pattern").as_str()
            && !regex::test(pattern, text)?
        {
            self.fail("pattern", format!("must match pattern \"{pattern}\""));
        }
        let Some(format) = schema.at("format").as_str() else { return Ok(()) };
        if !formats::admits(format, text) {
            self.fail("format", format!("must match format \"{format}\""));
        }
        for (keyword, relation, holds) in formats::BOUNDS {
            if let Some(bound) = schema.at(keyword).as_str().filter(|bound| !holds(formats::compare(text, bound))) {
                self.fail(keyword, format!("should be {relation} {bound}"));
            }
        }
        Ok(())
    }

    fn array(&mut self, schema: &Value, items: &[Value], seen: &mut Seen) -> Raised<()> {
        self.count(schema, ["maxItems", "minItems"], items.len(), "items");
        let keyed = || items.iter().enumerate().map(|(index, item)| (runthrough_core::format_name!("{index}"), item));
        let prefix = schema.at("prefixItems").items();
        let closed = schema.has("prefixItems") && *schema.at("items") == Value::Bool(false);
        for (index, (key, item)) in keyed().enumerate() {
            let Some(part) = prefix.get(index).or(schema.get("items").filter(|_| !closed)) else { break };
            self.child(part, &key, item)?;
            seen.push(key);
        }
        if closed && items.len() > prefix.len() {
            self.fail("items", format!("must NOT have more than {} items", prefix.len()));
        }
        if let Some(wanted) = schema.get("contains") {
            let (least, most) = (schema.at("minContains").as_i64().unwrap_or(1), schema.at("maxContains").as_i64());
            let (before, mut count) = (self.found.len(), 0);
            for (key, item) in keyed() {
                count += i64::from(most.is_none_or(|most| count <= most) && self.child(wanted, &key, item)?);
                seen.push(key);
            }
            if count >= least && most.is_none_or(|most| count <= most) {
                self.found.truncate(before);
            } else {
                let most = most.map(|most| format!(" and no more than {most}")).unwrap_or_default();
                self.fail("contains", format!("must contain at least {least}{most} valid item(s)"));
            }
        }
        if let Some((a, b)) = schema.at("uniqueItems").truthy().then(|| duplicates(schema, items)).flatten() {
            self.fail("uniqueItems", format!("must NOT have duplicate items (items ## {a} and {b} are identical)"));
        }
        if let Some(rest) = schema.get("unevaluatedItems") {
            let known: FxHashSet<Name> = seen.drain(..).collect();
            if *rest == Value::Bool(false) && items.len() > known.len() {
                self.fail("unevaluatedItems", format!("must NOT have more than {} items", known.len()));
            }
            for (key, item) in keyed() {
                if rest.as_map().is_some() && !known.contains(&key) {
                    self.child(rest, &key, item)?;
                }
                seen.push(key);
            }
        }
        Ok(())
    }

    fn object(&mut self, schema: &Value, object: &Value, seen: &mut Seen) -> Raised<()> {
        let members = object.members();
        self.count(schema, ["maxProperties", "minProperties"], members.len(), "properties");
        for name in schema.at("required").items().iter().map(Js::to_text).filter(|name| !object.has(name)) {
            self.fail("required", format!("must have required property '{name}'")).property = Some(name.clone());
        }
        for (key, _) in members.iter().filter(|_| schema.has("propertyNames")) {
            if self.schema(schema.at("propertyNames"), Some(&(*key).clone().into()))?.is_none() {
                self.fail("propertyNames", "property name must be valid");
            }
        }
        let patterns = schema.at("patternProperties").members();
        for (key, value) in members.iter().filter(|(key, _)| !schema.at("properties").has(key)) {
            let matches = |known, (pattern, _): &(&Name, _)| Raised::Ok(known || regex::test(pattern, key)?);
            if !patterns.iter().try_fold(false, matches)? {
                self.other(schema, "additionalProperties", key, value, seen)?;
            }
        }
        self.dependents(schema, "dependencies", object, seen)?;
        for (key, part) in schema.at("properties").members() {
            if let Some(value) = object.get(key) {
                self.child(part, key, value)?;
                seen.push(key.clone());
            }
        }
        for (pattern, part) in patterns {
            for (key, value) in &members {
                if regex::test(pattern, key)? {
                    self.child(part, key, value)?;
                    seen.push((*key).clone());
                }
            }
        }
        self.dependents(schema, "dependentRequired", object, seen)?;
        self.dependents(schema, "dependentSchemas", object, seen)?;
        if schema.has("unevaluatedProperties") {
            let known: FxHashSet<Name> = seen.iter().cloned().collect();
            for (key, value) in members.iter().filter(|(key, _)| !known.contains(*key)) {
                self.other(schema, "unevaluatedProperties", key, value, seen)?;
            }
        }
        Ok(())
    }

    /// A property that falls to `additionalProperties` or `unevaluatedProperties`.
    fn other(
        &mut self,
        schema: &Value,
        keyword: &'static str,
        key: &Name,
        value: &Value,
        seen: &mut Seen,
    ) -> Raised<()> {
        match schema.get(keyword) {
            None => return Ok(()),
            Some(Value::Bool(false)) => {
                self.fail(keyword, format!("must NOT have {} properties", keyword.trim_end_matches("Properties")));
            }
            Some(part) => _ = self.child(part, key, value)?,
        }
        seen.push(key.clone());
        Ok(())
    }

    fn dependents(&mut self, schema: &Value, keyword: &'static str, object: &Value, seen: &mut Seen) -> Raised<()> {
        for (key, needs) in schema.at(keyword).members().into_iter().filter(|(key, _)| object.has(key)) {
            let Some(names) = needs.as_list() else {
                seen.extend(self.schema(needs, Some(object))?.unwrap_or_default());
                continue;
            };
            let names: Vec<Name> = names.iter().map(Js::to_text).collect();
            let noun = if names.len() == 1 { "property" } else { "properties" };
            for _ in names.iter().filter(|name| !object.has(name)) {
                let message = format!("must have {noun} {} when property {key} is present", names.join(", "));
                self.fail(keyword, message).property = Some(key.clone());
            }
        }
        Ok(())
    }
}

/// The pair that Ajv names. It searches from the end, and differently if the items have a scalar type.
fn duplicates(schema: &Value, items: &[Value]) -> Option<(usize, usize)> {
    let types: Vec<Name> = schema.at("items").at("type").one_or_many().iter().map(Js::to_text).collect();
    let scalar = !types.is_empty() && !types.iter().any(|kind| kind == "object" || kind == "array");
    let mut last = FxHashMap::default();
    let mut repeat = |(index, item): (usize, &Value)| Some((last.insert(json::canonical(item), index)?, index));
    match scalar {
        true => {
            items.iter().enumerate().rev().filter(|(_, item)| types.iter().any(|t| is_of(item, t))).find_map(repeat)
        }
        false => items.iter().enumerate().filter_map(&mut repeat).last(),
    }
}
