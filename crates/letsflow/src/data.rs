//! Data functions: `<ref>`, `<tpl>` and `<select>`, at any depth of a value.

use crate::Raised;
use crate::jmespath::Query;
use crate::js::Js;
use crate::template::Template;
use runthrough_core::{Name, Value, Vars};
use runthrough_source::excerpt;

/// A value with its expressions parsed. One that does not parse raises only when it is evaluated.
#[derive(Debug, Clone)]
pub enum Data {
    Fixed(Value),
    List(Vec<Data>),
    Object(Vec<(Name, Data)>),
    Query(Name, Raised<Query>),
    Template(Name, Raised<Template>),
    /// An object of `template`, `view` and `partials`.
    Render(Box<Data>),
    Select(Box<Data>),
}

pub fn is_function(value: &Value) -> bool {
    ["<ref>", "<tpl>", "<select>"].iter().any(|key| value.has(key))
}

impl Data {
    pub fn new(value: &Value) -> Data {
        if let Some(query) = value.get("<ref>") {
            return query.as_str().map_or(Data::Fixed(Value::Null), Data::query);
        }
        if let Some(template) = value.get("<tpl>") {
            return match template.as_str() {
                Some(text) => Data::template(text),
                None => Data::Render(Data::new(template).into()),
            };
        }
        if let Some(options) = value.get("<select>") {
            return Data::Select(Data::new(options).into());
        }
        let data = match value {
            Value::List(items) => Data::List(items.iter().map(Data::new).collect()),
            Value::Map(entries) => Data::Object(entries.iter().map(|(k, v)| (k.clone(), Data::new(v))).collect()),
            _ => return Data::Fixed(value.clone()),
        };
        match &data {
            Data::List(items) if !items.iter().all(Data::is_fixed) => data,
            Data::Object(members) if !members.iter().all(|(_, member)| member.is_fixed()) => data,
            _ => Data::Fixed(value.clone()),
        }
    }

    pub fn query(text: &str) -> Data {
        Data::Query(text.into(), Query::parse(text))
    }

    pub fn template(text: &str) -> Data {
        Data::Template(text.into(), Template::parse(text))
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self, Data::Fixed(_))
    }

    /// Every part is evaluated, used or not, so an error in any of them raises.
    pub fn evaluate(&self, process: &Value) -> Raised<Value> {
        Ok(match self {
            Data::Fixed(value) => value.clone(),
            Data::List(items) => items.iter().map(|item| item.evaluate(process)).collect::<Raised<Vec<_>>>()?.into(),
            Data::Object(members) => {
                let evaluated = members.iter().map(|(key, member)| Ok((key.clone(), member.evaluate(process)?)));
                evaluated.collect::<Raised<Vars>>()?.into()
            }
            Data::Query(text, query) => (query.as_ref().map_err(String::clone))
                .and_then(|query| query.search(process))
                .map_err(|cause| format!("cannot evaluate `{}`: {cause}", excerpt(text)))?,
            Data::Template(text, template) => (template.as_ref().map_err(String::clone))
                .and_then(|template| template.render(process, &Value::Null))
                .map_err(|cause| format!("cannot render `{}`: {cause}", excerpt(text)))?
                .into(),
            Data::Render(parts) => {
                let parts = parts.evaluate(process)?;
                let text = parts.at("template").as_str().ok_or("the `template` of a `!tpl` must be a string")?;
                let view = Some(parts.at("view")).filter(|view| !view.is_null()).unwrap_or(process);
                let rendered = Template::parse(text).and_then(|template| template.render(view, parts.at("partials")));
                rendered.map_err(|cause| format!("cannot render `{}`: {cause}", excerpt(text)))?.into()
            }
            Data::Select(options) => {
                let options = options.evaluate(process)?;
                let key = options.at("$").to_text();
                Some(options.at(&key))
                    .filter(|chosen| !chosen.is_null() && key != "$")
                    .unwrap_or(options.at("*"))
                    .clone()
            }
        })
    }
}
