//! Finds what is wrong with a schema itself.

use super::formats::{BOUNDS, FORMATS};
use super::{Library, file_of};
use crate::data::is_function;
use crate::js::{Js, regex};
use runthrough_core::{Name, Value};
use runthrough_source::nearest;
use rustc_hash::FxHashSet;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Any,
    Text,
    Flag,
    Number,
    Count,
    Names,
    List,
    Types,
    Schema,
    Schemas,
    SchemaMap,
    NamesMap,
}

/// The keywords of each shape, separated by blanks.
const KEYWORDS: [(Shape, &str); 12] = [
    (Shape::Any, "const default errorMessage dependencies $vocabulary contentSchema"),
    (
        Shape::Text,
        "title description pattern format $ref $id $schema $anchor $comment $dynamicRef $dynamicAnchor \
         contentMediaType contentEncoding formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum",
    ),
    (Shape::Flag, "nullable uniqueItems deprecated readOnly writeOnly"),
    (Shape::Number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
    (Shape::Count, "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains"),
    (Shape::Names, "required"),
    (Shape::List, "enum examples"),
    (Shape::Types, "type"),
    (
        Shape::Schema,
        "items additionalProperties not if then else contains propertyNames unevaluatedItems unevaluatedProperties",
    ),
    (Shape::Schemas, "allOf anyOf oneOf prefixItems"),
    (Shape::SchemaMap, "properties patternProperties dependentSchemas $defs definitions"),
    (Shape::NamesMap, "dependentRequired"),
];

/// Keywords that do nothing without one of some others.
const COMPANIONS: [(&str, &[&str]); 6] = [
    ("if", &["then", "else"]),
    ("then", &["if"]),
    ("else", &["if"]),
    ("minContains", &["contains"]),
    ("maxContains", &["contains"]),
    ("nullable", &["type"]),
];

#[derive(Debug)]
pub struct Flaw {
    /// The keys that lead to it from the schema.
    pub path: Vec<Name>,
    pub message: String,
    /// LetsFlow refuses the whole file for such a flaw; for others it raises when the schema is used.
    pub malformed: bool,
}

pub fn lint(schema: &Value, library: &Library) -> Vec<Flaw> {
    let mut lint =
        Lint { document: schema, library, path: Vec::new(), used: true, references: Vec::new(), flaws: Vec::new() };
    lint.schema(schema);
    let mut followed = FxHashSet::default();
    while let Some((reference, target)) = lint.references.pop() {
        if followed.insert(reference.clone()) {
            lint.path = reference.split('/').skip(1).map(Name::from).collect();
            lint.schema(&target);
        }
    }
    lint.flaws
}

struct Lint<'a> {
    document: &'a Value,
    library: &'a Library,
    path: Vec<Name>,
    /// False within `$defs`, which count only once something refers to them.
    used: bool,
    references: Vec<(Name, Value)>,
    flaws: Vec<Flaw>,
}

impl Lint<'_> {
    fn flaw(&mut self, malformed: bool, message: String) {
        if malformed || self.used {
            self.flaws.push(Flaw { path: self.path.clone(), message, malformed });
        }
    }

    fn below(&mut self, key: Name, look: impl FnOnce(&mut Self)) {
        let used = self.used;
        self.path.push(key);
        look(self);
        self.path.pop();
        self.used = used;
    }

    fn schema(&mut self, schema: &Value) {
        if schema.as_bool().is_some() || is_function(schema) {
            return;
        }
        if schema.as_map().is_none() {
            return self.flaw(true, format!("{schema} is not a schema; write a map such as {{type: string}}"));
        }
        for (keyword, value) in schema.members() {
            self.below(keyword.clone(), |lint| lint.keyword(schema, keyword, value));
        }
    }

    fn keyword(&mut self, schema: &Value, keyword: &str, value: &Value) {
        let Some((shape, _)) = KEYWORDS.into_iter().find(|(_, all)| all.split(' ').any(|known| known == keyword))
        else {
            let known = || KEYWORDS.into_iter().flat_map(|(_, all)| all.split(' '));
            let near =
                known().find(|known| keyword.len() > 2 && known.starts_with(keyword)).or(nearest(keyword, known()));
            return self.flaw(false, format!("`{keyword}` is not a keyword of JSON Schema{}", hint(near)));
        };
        if let Some(wanted) = misfit(shape, value) {
            return self.flaw(true, format!("`{keyword}` must be {wanted}"));
        }
        self.used &= !matches!(keyword, "$defs" | "definitions");
        match shape {
            Shape::Schema => self.schema(value),
            Shape::Schemas | Shape::SchemaMap => {
                for (key, part) in crate::js::path::spread(value).iter() {
                    self.below(key.clone(), |lint| lint.schema(part));
                }
            }
            _ => {}
        }
        let lonely = |(name, needs): &(&str, &[&str])| *name == keyword && !needs.iter().any(|key| schema.has(key));
        if let Some((_, needs)) = COMPANIONS.into_iter().find(lonely) {
            self.flaw(false, format!("`{keyword}` needs `{}` beside it", needs.join("` or `")));
        }
        if let Some(message) = self.meaning(schema, keyword, value) {
            self.flaw(false, message);
        }
    }

    /// What is wrong with a keyword's value, though it has the right shape.
    fn meaning(&mut self, schema: &Value, keyword: &str, value: &Value) -> Option<String> {
        let text = value.as_str().unwrap_or_default();
        match keyword {
            "enum" if value.items().is_empty() => Some("`enum` must list at least one value".into()),
            "format" if !FORMATS.iter().any(|(name, _)| *name == text) => {
                Some(format!("the format `{text}` is unknown{}", hint(nearest(text, FORMATS.map(|(name, _)| name)))))
            }
            "pattern" => regex::compile(text, "").err(),
            "patternProperties" => value.members().into_iter().find_map(|(pattern, _)| {
                let mut names = schema.at("properties").members().into_iter().map(|(name, _)| name);
                let both = names.find(|name| regex::test(pattern, name) == Ok(true));
                let both = both.map(|name| format!("the property `{name}` also matches the pattern `{pattern}`"));
                regex::compile(pattern, "").err().or(both)
            }),
            "$ref" | "$dynamicRef" => match self.library.resolve(text, self.document) {
                Some((target, _)) if self.used && file_of(text, self.document).is_empty() => {
                    self.references.push((text.into(), target));
                    None
                }
                Some(_) => None,
                None if text.starts_with("http") => Some(format!(
                    "`{text}` is not fetched from the network; save it as schemas/NAME.yaml and refer to schema:NAME"
                )),
                None => Some(format!("cannot resolve the $ref `{text}`")),
            },
            _ if BOUNDS.iter().any(|bound| bound.0 == keyword) && !schema.has("format") => {
                Some(format!("`{keyword}` needs `format` beside it"))
            }
            _ => None,
        }
    }
}

fn hint(near: Option<&str>) -> String {
    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// What the value should be, if it is not.
fn misfit(shape: Shape, value: &Value) -> Option<String> {
    let names = |value: &Value| value.as_list().is_some_and(|items| items.iter().all(|item| item.as_str().is_some()));
    let (fits, wanted) = match shape {
        Shape::Any | Shape::Schema => return None,
        Shape::Text => (value.as_str().is_some(), "a string"),
        Shape::Flag => (value.as_bool().is_some(), "true or false"),
        Shape::Number => (value.as_f64().is_some(), "a number"),
        Shape::Count => (value.as_i64().is_some_and(|count| count >= 0), "a whole number from 0"),
        Shape::Names => (names(value), "a list of names; to mark one property, put !required before its schema"),
        Shape::List => (value.as_list().is_some(), "a list"),
        Shape::Schemas => (!value.items().is_empty(), "a list of schemas"),
        Shape::SchemaMap => (value.as_map().is_some(), "a map of schemas"),
        Shape::NamesMap => (value.as_map().is_some_and(|map| map.values().all(names)), "a map of lists of names"),
        Shape::Types => {
            let kinds = if value.is_null() { std::slice::from_ref(value) } else { value.one_or_many() };
            let odd = kinds.iter().find(|kind| !kind.as_str().is_some_and(|kind| TYPES.contains(&kind)))?;
            return Some(format!("one of the strings {}, not {odd}", TYPES.join(", ")));
        }
    };
    (!fits).then(|| wanted.to_owned())
}
