//! A message's content as XML and as plain values, whichever its implementation speaks.

use runthrough_core::{Name, Value, Vars, expanded_name};
use runthrough_source::xml::{self, Document, Node, SCHEMA_INSTANCE, escaped};
use std::fmt::Write;

/// An element's attributes, but for the hints to a schema validator.
pub fn attributes<'a>(element: Node<'a, 'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    element
        .attributes()
        .filter(|attribute| attribute.namespace() != Some(SCHEMA_INSTANCE))
        .map(|attribute| (attribute.name(), attribute.value()))
}

/// XML becomes a map of its attributes and children; the `@` that marks an attribute in a map is dropped.
pub fn plain(content: &Value) -> Value {
    match content.plain() {
        Value::Xml(text) => {
            Document::parse(text).map_or(Value::Null, |document| plain_element(document.root_element()))
        }
        Value::Map(entries) => {
            Value::map(entries.iter().map(|(name, item)| (name.trim_start_matches('@'), plain(item))).collect())
        }
        Value::List(items) => Value::list(items.iter().map(plain)),
        other => other.clone(),
    }
}

fn plain_element(element: Node<'_, '_>) -> Value {
    let mut entries: Vars = attributes(element).map(|(name, value)| (name, scalar(value))).collect();
    let mut children: std::collections::BTreeMap<&str, Vec<Value>> = Default::default();
    xml::elements(element)
        .for_each(|child| children.entry(child.tag_name().name()).or_default().push(plain_element(child)));
    for (name, mut items) in children {
        entries.insert(name.into(), if items.len() == 1 { items.remove(0) } else { items.into() });
    }
    match xml::text(element).trim() {
        "" if !entries.is_empty() => entries.into(),
        text if entries.is_empty() => scalar(text),
        text => {
            entries.insert("text".into(), scalar(text));
            entries.into()
        }
    }
}

/// A number or a truth only where it is spelled the one way that loses nothing: `007` stays text.
fn scalar(text: &str) -> Value {
    let integer = text.parse().ok().filter(|number: &i64| number.to_string() == text).map(Value::integer);
    let is_decimal = |_: &f64| text.contains('.') && !text.contains(char::is_alphabetic) && text.len() < 16;
    let double = || text.parse().ok().filter(is_decimal).map(Value::Double);
    integer.or_else(double).or_else(|| text.parse().ok().map(Value::Bool)).unwrap_or_else(|| Value::text(text))
}

pub fn text_of(value: &Value) -> String {
    match value.plain() {
        Value::Text(text) => text.to_string(),
        Value::Date(time) => time.to_string(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Plain values become an element of the message's type: `@name` is an attribute, and any other key a child.
pub fn to_xml(content: &Value, message_type: &str) -> Result<Name, String> {
    if let Value::Xml(text) = content {
        return Ok(text.clone());
    }
    let (namespace, name) = expanded_name(message_type).unwrap_or(("", message_type));
    let declaration = if namespace.is_empty() { String::new() } else { format!(" xmlns=\"{}\"", escaped(namespace)) };
    let mut out = String::new();
    write_element(&mut out, name, &declaration, content.plain())?;
    Ok(out.into())
}

fn write_element(out: &mut String, name: &str, declaration: &str, value: &Value) -> Result<(), String> {
    if let Value::List(items) = value {
        return items.iter().try_for_each(|item| write_element(out, name, declaration, item));
    }
    _ = write!(out, "<{}{declaration}", xml_name(name)?);
    let entries = value.as_map().into_iter().flat_map(Vars::iter).filter(|(_, item)| !item.is_null());
    for (key, item) in entries.clone().filter(|(key, _)| key.starts_with('@')) {
        _ = write!(out, " {}=\"{}\"", xml_name(&key[1..])?, escaped(&text_of(item)));
    }
    out.push('>');
    for (key, item) in entries.filter(|(key, _)| !key.starts_with('@')) {
        write_element(out, key, "", item)?;
    }
    if value.as_map().is_none() {
        out.push_str(&escaped(&text_of(value)));
    }
    _ = write!(out, "</{name}>");
    Ok(())
}

fn xml_name(name: &str) -> Result<&str, String> {
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_name.then_some(name).ok_or_else(|| format!("`{name}` cannot be a name in XML"))
}

/// An element as a document of its own, with the prefixes that were declared around it.
pub fn standalone(element: Node<'_, '_>) -> Name {
    let text = &element.document().input_text()[element.range()];
    let (opening, rest) =
        text.split_at(text.find(|c: char| c.is_whitespace() || c == '/' || c == '>').unwrap_or(text.len()));
    let attribute = |prefix: Option<&str>| prefix.map_or("xmlns".into(), |prefix| format!("xmlns:{prefix}"));
    let start_tag =
        &text[..element.first_child().map_or(text.len(), |child| child.range().start - element.range().start)];
    let declares = |name: &str| {
        start_tag.match_indices(name).any(|(at, _)| start_tag[at + name.len()..].trim_start().starts_with('='))
    };
    let inherited = element
        .namespaces()
        .map(|namespace| (attribute(namespace.name()), namespace.uri()))
        .filter(|(name, _)| !declares(name));
    let declarations: String = inherited.map(|(name, uri)| format!(" {name}=\"{}\"", escaped(uri))).collect();
    format!("{opening}{declarations}{rest}").into()
}
