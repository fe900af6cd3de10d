//! Jackson's nodes, which are Flowable's JSON variables, and its `ObjectMapper`.

use super::children;
use super::{Reader, Style, as_boolean, content_of, map_to};
use crate::util::{Cursor, collection::index_in};
use crate::{BigDecimal, Call, Entry, Language, List, ListKind, Map, Native, Raise, Res, Val, coerce};

fn wrap(content: Val) -> Val {
    Val::Jackson(Some(content.into()))
}

/// An argument as JSON content; a node is shared, not copied.
fn node_of(val: &Val) -> Res<Val> {
    match val {
        Val::Jackson(content) => Ok(content.as_deref().cloned().unwrap_or_default()),
        Val::GString(text) => Ok(text.clone().into()),
        Val::Null | Val::Bool(_) | Val::Str(_) => Ok(val.clone()),
        _ if val.is_number() => Ok(val.clone()),
        _ => Err(Raise::Mismatch),
    }
}

fn member(content: Option<&Val>, key: &Val) -> Option<Val> {
    match (content?, key.int_value()) {
        (Val::Map(map), None) => map.field(&key.text()),
        (Val::List(list), Some(index)) => list.get(index.try_into().ok()?),
        _ => None,
    }
}

/// The values of this field at any depth, without looking into those found.
fn find_values(content: &Val, name: &str, found: &mut Vec<Val>, call: &Call) -> Res<()> {
    let own = content.as_map().and_then(|map| map.field(name));
    let below = if own.is_some() { Vec::new() } else { children(content) };
    found.extend(own);
    below.iter().try_for_each(|child| call.env.nest(|| find_values(child, name, found, call)))
}

pub(crate) fn call(content: Option<&Val>, call: &Call) -> Res<Val> {
    let class = call.this.class();
    let is = |kinds: &[&str]| kinds.iter().any(|kind| class.ends_with(&format!(".{kind}Node"))).into();
    let pairs = || content.and_then(Val::as_map).map(|map| map.pairs()).unwrap_or_default();
    let entries = || pairs().into_iter().map(|(key, value)| Entry::val(key, wrap(value)));
    let size = || {
        content
            .and_then(|content| content.as_list().map(|list| list.len()).or(content.as_map().map(|map| map.len())))
            .unwrap_or(0)
    };
    Ok(match call.shape() {
        ("get", [key]) => member(content, key).map(wrap).into(),
        ("path", [key]) => Val::Jackson(member(content, key).map(Into::into)),
        ("required", [key]) => wrap(
            member(content, key).ok_or_else(|| Raise::illegal_argument(format!("No value for property '{key}'")))?,
        ),
        ("has", [key]) => member(content, key).is_some().into(),
        ("hasNonNull", [key]) => member(content, key).is_some_and(|member| !member.is_null()).into(),
        ("at", [pointer]) => {
            let step = |node: Option<Val>, part: &str| {
                let index = part.parse().ok().filter(|_| matches!(node, Some(Val::List(_))));
                member(
                    node.as_ref(),
                    &index.map_or_else(|| part.replace("~1", "/").replace("~0", "~").into(), Val::Int),
                )
            };
            Val::Jackson(call.text(pointer)?.split('/').skip(1).fold(content.cloned(), step).map(Into::into))
        }
        ("findValue" | "findPath" | "findValues" | "findValuesAsText", [name]) => {
            let mut found = Vec::new();
            find_values(content.unwrap_or(&Val::Null), &call.text(name)?, &mut found, call)?;
            match call.name {
                "findValue" => found.into_iter().next().map(wrap).into(),
                "findPath" => Val::Jackson(found.into_iter().next().map(Into::into)),
                "findValues" => Val::list(found.into_iter().map(wrap)),
                _ => Val::list(found.iter().map(|value| as_text(value).into())),
            }
        }
        ("size", []) => Val::count(size()),
        ("isEmpty", []) => (size() == 0).into(),
        ("elements" | "iterator", []) => {
            Cursor::over(content.map(children).unwrap_or_default().into_iter().map(wrap).collect())
        }
        ("forEach", [action]) => content
            .map(children)
            .unwrap_or_default()
            .into_iter()
            .try_for_each(|child| call.env.apply(action, &[wrap(child)]).map(drop))?
            .into(),
        ("fieldNames", []) => Cursor::over(pairs().into_iter().map(|(key, _)| key).collect()),
        ("fields", []) => Cursor::over(entries().collect()),
        ("properties", []) => Val::collection(ListKind::Keys, entries()),
        ("isMissingNode", []) => content.is_none().into(),
        ("isNull" | "isObject" | "isArray" | "isBoolean" | "isInt" | "isLong" | "isDouble" | "isFloat", []) => {
            is(&[&call.name[2..]])
        }
        ("isTextual", []) => is(&["Text"]),
        ("isContainerNode", []) => is(&["Object", "Array"]),
        ("isValueNode", []) => (!matches!(content, None | Some(Val::List(_) | Val::Map(_)))).into(),
        ("isNumber", []) => content.is_some_and(Val::is_number).into(),
        ("isIntegralNumber", []) => content.is_some_and(Val::is_integral).into(),
        ("isFloatingPointNumber", []) => is(&["Double", "Float", "Decimal"]),
        ("getNodeType", []) => content.map_or("MISSING", super::spin::node_type).into(),
        ("toPrettyString", []) => Style::JACKSON.pretty().write(call.this).into(),
        ("deepCopy", []) => wrap(content_of(call.this, call.env)?),
        _ => match (scalar(content, call), content) {
            (Err(Raise::NoMethod), Some(Val::Map(map))) => change_object(map, call)?,
            (Err(Raise::NoMethod), Some(Val::List(list))) => change_array(list, call)?,
            (result, _) => result?,
        },
    })
}

fn as_text(content: &Val) -> runthrough_core::Name {
    if matches!(content, Val::List(_) | Val::Map(_)) { "".into() } else { content.text() }
}

/// The methods that read a node as a string, a number or a boolean.
fn scalar(content: Option<&Val>, call: &Call) -> Res<Val> {
    let number = content.filter(|content| content.is_number());
    let converted = || match content {
        Some(Val::Str(text)) => {
            text.trim().parse().ok().map(Val::Long).or_else(|| coerce::parse_double(text).map(Val::Double))
        }
        Some(Val::Bool(truth)) => Some(Val::Int((*truth).into())),
        _ => number.cloned(),
    };
    let or_default = || converted().or_else(|| call.args.first().cloned()).unwrap_or(Val::Int(0));
    Ok(match call.shape() {
        ("asText", [default]) if content.is_none_or(Val::is_null) => default.clone(),
        ("asText", [] | [_]) => content.map(as_text).unwrap_or_default().into(),
        ("textValue", []) => content.and_then(Val::as_str).into(),
        ("asInt", [] | [_]) => or_default().int_value().into(),
        ("asLong", [] | [_]) => or_default().long_value().into(),
        ("asDouble", [] | [_]) => or_default().double_value().into(),
        ("asBoolean", [] | [_]) => {
            content.and_then(as_boolean).unwrap_or(matches!(call.args, [Val::Bool(true)])).into()
        }
        ("booleanValue", []) => matches!(content, Some(Val::Bool(true))).into(),
        ("numberValue", []) => number.cloned().into(),
        ("intValue", []) => number.and_then(Val::int_value).unwrap_or(0).into(),
        ("longValue", []) => number.and_then(Val::long_value).unwrap_or(0).into(),
        ("doubleValue", []) => number.and_then(Val::double_value).unwrap_or(0.0).into(),
        ("decimalValue", []) => number.and_then(Val::decimal_value).unwrap_or(BigDecimal::from(0)).into(),
        _ => return Err(Raise::NoMethod),
    })
}

/// The empty container that a method such as `putArray` or `addObject` makes.
fn container(method: &str) -> Val {
    if method.contains("rray") { Val::list([]) } else { Val::map([]) }
}

fn change_object(map: &Map, call: &Call) -> Res<Val> {
    let put = |name: &Val, content: Val| map.put(call.text(name)?.into(), content);
    match call.shape() {
        ("put", [_, Val::Null]) if call.env.language != Language::Groovy => return Err(Raise::NoMethod),
        ("put" | "replace", [name, node @ Val::Jackson(_)]) => return Ok(put(name, node_of(node)?)?.map(wrap).into()),
        ("put" | "set", [name, val]) => _ = put(name, node_of(val)?)?,
        ("putPOJO", [name, val]) => _ = put(name, content_of(val, call.env)?)?,
        ("putNull", [name]) => _ = put(name, Val::Null)?,
        ("putObject" | "putArray" | "with" | "withObject" | "withArray", [name]) if !name.text().starts_with('/') => {
            let child = map
                .field(&name.text())
                .filter(|_| call.name.starts_with("with"))
                .unwrap_or_else(|| container(call.name));
            return put(name, child.clone()).map(|_| wrap(child));
        }
        ("setAll", [Val::Jackson(Some(other))]) => {
            call.map(other)?.pairs().into_iter().try_for_each(|(name, content)| put(&name, content).map(drop))?;
        }
        ("remove", [Val::List(names)]) => names.to_vec().iter().try_for_each(|name| map.remove(name).map(drop))?,
        ("remove", [name]) => return Ok(map.remove(&call.text(name)?.into())?.map(wrap).into()),
        ("without", [name]) => _ = map.remove(&call.text(name)?.into())?,
        ("removeAll", []) => map.clear()?,
        _ => return Err(Raise::NoMethod),
    }
    Ok(call.this.clone())
}

fn change_array(list: &List, call: &Call) -> Res<Val> {
    match call.shape() {
        ("add", [val]) => _ = list.push(node_of(val)?)?,
        ("addNull", []) => _ = list.push(Val::Null)?,
        ("addObject" | "addArray", []) => {
            let child = container(call.name);
            return list.push(child.clone()).map(|_| wrap(child));
        }
        ("addAll", [Val::Jackson(Some(other))]) => {
            let items = call.list(other)?.to_vec();
            call.env.grown(list.len(), list.len() + items.len())?;
            list.insert(list.len(), items)?;
        }
        ("insert", [index, val]) => {
            list.insert((call.int(index)?.max(0) as usize).min(list.len()), vec![node_of(val)?])?
        }
        ("set", [index, val]) => return list.set(index_in(call.int(index)?, list.len())?, node_of(val)?).map(wrap),
        ("remove", [index]) => {
            return Ok(index_in(call.int(index)?, list.len())
                .ok()
                .map(|index| list.remove(index).map(wrap))
                .transpose()?
                .into());
        }
        ("removeAll", []) => _ = list.replace(Vec::new())?,
        _ => return Err(Raise::NoMethod),
    }
    Ok(call.this.clone())
}

/// An `ObjectMapper`, its writer, and the factory of nodes.
#[derive(Default)]
pub(crate) struct Mapper {
    pretty: bool,
}

impl Native for Mapper {
    fn class(&self) -> &'static str {
        "com.fasterxml.jackson.databind.ObjectMapper"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let env = call.env;
        let read = |text: &Val| {
            call.text(text).and_then(|text| env.bulk(text.len()).and_then(|()| Reader::JACKSON.read(&text)))
        };
        Ok(match call.shape() {
            ("createObjectNode" | "createArrayNode" | "objectNode" | "arrayNode", []) => wrap(container(call.name)),
            ("textNode" | "numberNode" | "booleanNode", [val]) => wrap(node_of(val)?),
            ("readTree", [text]) => wrap(read(text)?),
            ("readValue", [text, Val::Class(class)]) if class.ends_with("Node") => wrap(read(text)?),
            ("readValue", [text, Val::Class(class)]) => map_to(&read(text)?, class, env)?,
            ("convertValue", [val, Val::Class(class)]) if class.ends_with("Node") => wrap(content_of(val, env)?),
            ("convertValue" | "treeToValue", [val, Val::Class(class)]) => map_to(val, class, env)?,
            ("valueToTree", [val]) => wrap(content_of(val, env)?),
            ("writerWithDefaultPrettyPrinter", []) => Val::native(Mapper { pretty: true }),
            ("writeValueAsString", [val]) => (if self.pretty { Style::JACKSON.pretty() } else { Style::JACKSON })
                .write(&content_of(val, env)?)
                .into(),
            _ => return Err(Raise::NoMethod),
        })
    }
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    match (class, call.name, call.args) {
        ("ObjectMapper", "new", []) => Ok(Val::native(Mapper::default())),
        ("TextNode", "new" | "valueOf", [text]) => Ok(wrap(call.text(text)?.into())),
        _ => Err(Raise::NoMethod),
    }
}
