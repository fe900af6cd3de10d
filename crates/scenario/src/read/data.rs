//! Values: plain ones, typed ones such as `{$date: ...}`, and computed ones.

use super::matcher::OPERATORS;
use super::reader::{Read, Reader};
use crate::suggestion;
use runthrough_core::{File, Given, Name, Period, Slot, Time, Value, Vars};
use runthrough_source::SourceFile;
use runthrough_source::yaml::{self, Entry, Kind, Node};
use std::sync::Arc;

pub(super) const TYPES: &[&str] = &["$date", "$now", "$long", "$double", "$json", "$xml", "$file", "$expr", "$literal"];

impl Reader {
    /// A map of variables.
    pub(super) fn data(&mut self, node: &Node) -> Read<Vec<(Name, Given)>> {
        let node = self.fixed(node)?;
        if node.is_null() {
            return self.written("with", &node).map(|()| Vec::new());
        }
        let entries = self.entries(&node)?;
        self.no_operators(&entries)?;
        self.given_entries(&entries)
    }

    /// Refuses operators and types where the keys must be names of variables.
    pub(super) fn no_operators(&self, entries: &[Entry]) -> Read<()> {
        let reserved = || OPERATORS.iter().chain(TYPES).chain(super::generator::names());
        match entries.iter().find(|entry| entry.key.starts_with('$') && reserved().any(|word| entry.key == *word)) {
            Some(Entry { key, start, .. }) => Err(self
                .at(*start)
                .error(format!("`{key}` stands where the name of a variable belongs"))
                .remedy(format!("write `name: {{{key}: ...}}`"))),
            None => Ok(()),
        }
    }

    pub(super) fn given(&mut self, node: &Node) -> Read<Given> {
        if let Some(slot) = self.data_slot(node)? {
            return Ok(Given::Slot(slot));
        }
        let node = self.fixed(node)?;
        self.untagged(&node)?;
        if let Some(generator) = self.generator(&node)? {
            return Ok(Given::Drawn(Arc::new(generator)));
        }
        match &node.kind {
            Kind::Scalar { .. } => Ok(node.value().into()),
            Kind::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.given(item)).collect::<Read<_>>()?;
                let values: Option<Vec<_>> = items.iter().map(constant).collect();
                Ok(values.map_or(Given::List(items), |values| Given::Value(values.into())))
            }
            Kind::Map(entries) if entries.iter().any(|entry| entry.key.starts_with('$')) => self.typed(entries),
            Kind::Map(_) => {
                let entries = self.entries(&node).and_then(|entries| self.given_entries(&entries))?;
                let values: Option<Vars> = entries.iter().map(|(key, it)| Some((key.clone(), constant(it)?))).collect();
                Ok(values.map_or(Given::Map(entries), |values| Given::Value(values.into())))
            }
        }
    }

    /// The slot for a node, unless its column has cells that must be read one by one.
    pub(super) fn data_slot(&mut self, node: &Node) -> Read<Option<Slot>> {
        let slot = self.slot(node)?;
        Ok(slot.filter(|slot| !matches!((slot, &self.table), (Slot::Whole(at), Some(table)) if table.has_trees(*at))))
    }

    pub(super) fn untagged(&self, node: &Node) -> Read<()> {
        match node.tag.as_deref() {
            None | Some("!filled" | "!!str" | "!!int" | "!!bool" | "!!null" | "!!map" | "!!seq") => Ok(()),
            Some(tag) => Err(self
                .error(node, format!("`{tag}` is a YAML tag, which means nothing in a suite"))
                .remedy("quote a text that begins with `!`; give a type as `{$date: ...}` or `{$double: ...}`")),
        }
    }

    fn given_entries(&mut self, entries: &[Entry]) -> Read<Vec<(Name, Given)>> {
        let read = |entry: &Entry| {
            self.written(&entry.key, &entry.value)?;
            Ok((entry.key.clone(), self.given(&entry.value)?))
        };
        entries.iter().map(read).collect()
    }

    pub(super) fn typed(&mut self, entries: &[Entry]) -> Read<Given> {
        let Entry { key, start, value, .. } = entries.iter().find(|it| it.key.starts_with('$')).unwrap_or(&entries[0]);
        let error = |message: String| self.at(*start).error(message);
        if OPERATORS.contains(&key.as_str()) {
            return Err(error(format!("`{key}` is a test, but a value is needed here")).remedy("give the value itself"));
        }
        if !TYPES.contains(&key.as_str()) {
            let generators = super::generator::names().filter(|_| self.generates);
            let known =
                suggestion(key, TYPES.iter().chain(OPERATORS).chain(generators).copied(), "operators and types");
            let remedy = format!("{known} (wrap a map that really has this key in `{{$literal: ...}}`)");
            return Err(error(format!("`{key}` is no operator or type")).remedy(remedy));
        }
        if entries.len() > 1 {
            return Err(error(format!("`{key}` must be the only key of its map")).remedy("move or remove the others"));
        }
        Ok(Given::Value(match key.as_str() {
            "$now" => return self.offset(value).map(Given::Now),
            "$expr" => return self.expression(value).map(Given::Expression),
            "$date" => Value::Date(self.parsed(value)?),
            "$long" => Value::Long(self.number(value, "a whole number")?),
            "$double" => Value::Double(self.number(value, "a number")?),
            "$json" => Value::Json(Arc::new(self.json(value)?)),
            "$xml" => Value::Xml(self.text(value)?),
            "$file" => self.file_value(value)?,
            _ => value.value(),
        }))
    }

    pub(super) fn expression(&mut self, node: &Node) -> Read<Name> {
        let text = self.text(node)?;
        self.expressions.push((text.clone(), self.place(node)));
        Ok(text)
    }

    fn offset(&mut self, node: &Node) -> Read<Period> {
        let node = self.fixed(node)?;
        let period =
            if node.is_null() || node.value() == Value::Int(0) { Period::default() } else { self.parsed(&node)? };
        let too_far = || self.error(&node, "this leads beyond the year 9999").remedy("give a shorter duration");
        Time::START.plus(period).map(|_| period).ok_or_else(too_far)
    }

    pub fn number<T: std::str::FromStr>(&mut self, node: &Node, what: &str) -> Read<T> {
        let node = self.fixed(node)?;
        let number = node.text().and_then(|text| text.trim().parse().ok());
        number.ok_or_else(|| self.misshapen(&node, what, "write it in digits"))
    }

    /// A tree, or a text that holds a JSON object or array.
    fn json(&mut self, node: &Node) -> Read<Value> {
        match self.plain_tree(node)? {
            Value::Text(text) if text.trim_start().starts_with(['{', '[']) => {
                let tree = yaml::parse(&SourceFile::new("", text));
                tree.map(|tree| tree.value()).map_err(|_| {
                    self.error(node, "this text is not valid JSON").remedy("write the content as YAML, without quotes")
                })
            }
            value => Ok(value),
        }
    }

    /// A value in which `$` means nothing, though placeholders do.
    fn plain_tree(&mut self, node: &Node) -> Read<Value> {
        let node = self.fixed(node)?;
        match &node.kind {
            Kind::Scalar { .. } => Ok(node.value()),
            Kind::List(items) => items.iter().map(|it| self.plain_tree(it)).collect::<Read<Vec<_>>>().map(Value::from),
            Kind::Map(_) => {
                let entries = self.entries(&node)?.into_iter();
                entries.map(|it| Ok((it.key, self.plain_tree(&it.value)?))).collect::<Read<Vars>>().map(Value::from)
            }
        }
    }

    fn file_value(&mut self, node: &Node) -> Read<Value> {
        let path = self.text(node).and_then(|name| self.source(node, &name))?;
        let name = Name::new(path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Value::File(Arc::new(File { name, bytes: SourceFile::bytes(&path)? })))
    }
}

fn constant(given: &Given) -> Option<Value> {
    match given {
        Given::Value(value) => Some(value.clone()),
        _ => None,
    }
}
