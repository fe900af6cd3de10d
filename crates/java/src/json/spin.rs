//! Camunda's Spin: `S()`, `JSON()` and the methods of a JSON node.

use super::path::Path;
use super::{Reader, Style, content_of, is_graal_array, map_to};
use crate::class::simple_name;
use crate::{Call, Env, Language, List, Native, Raise, Res, Val, xml};
use std::rc::Rc;

fn error(class: &'static str, code: u8, message: String) -> Raise {
    Raise::new(class, format!("SPIN/JACKSON-JSON-01{code:03} {message}"))
}

const FORMAT: &str = "org.camunda.spin.json.SpinJsonDataFormatException";
const PROPERTY: &str = "org.camunda.spin.json.SpinJsonPropertyException";
const PATH: &str = "org.camunda.spin.json.SpinJsonPathException";

fn not_found(name: &str) -> Raise {
    error(PROPERTY, 4, format!("Unable to find '{name}'"))
}

pub(crate) fn not_null<'v>(val: &'v Val, parameter: &str) -> Res<&'v Val> {
    if val.is_null() {
        Err(Raise::illegal_argument(format!("UTILS-02001 Parameter '{parameter}' is null")))
    } else {
        Ok(val)
    }
}

fn wrap(content: Val) -> Val {
    Val::Spin(Rc::new(content))
}

/// `JSON(input)`: text is parsed, any other object is mapped.
pub(crate) fn json(input: &Val, env: &Env) -> Res<Val> {
    match not_null(input, "parameter")? {
        Val::Spin(_) => Ok(input.clone()),
        Val::Str(text) => {
            env.bulk(text.len())?;
            Reader::JACKSON.read(text).map(wrap).map_err(|raise| match raise {
                Raise::Exception(_) => error(FORMAT, 1, "Unable to parse input into json node".to_owned()),
                fault => fault,
            })
        }
        // By way of text, so that decimals become doubles.
        other => json(&Style::JACKSON.write(&content_of(other, env)?).into(), env),
    }
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let (input, format) = match (class, call.name, call.args) {
        ("DataFormats", format @ ("json" | "xml"), []) => return Ok(format!("application/{format}").into()),
        ("Spin", "JSON", [input]) => (input, "application/json"),
        ("Spin", "XML", [input]) => (input, "application/xml"),
        ("Spin", "S", [input, Val::Str(format)]) => (input, format.as_str()),
        ("Spin", "S", [input]) => match not_null(input, "parameter")? {
            Val::Spin(_) => return Ok(input.clone()),
            _ if xml::is_element(input) => return Ok(input.clone()),
            Val::Str(text) if text.trim_start().starts_with(['{', '[']) => (input, "application/json"),
            Val::Str(text) if text.trim_start().starts_with('<') => (input, "application/xml"),
            Val::Str(_) => (input, ""),
            other => {
                return Err(Raise::illegal_argument(format!(
                    "SPIN-01003 Unable to handle input type '{}'",
                    other.class()
                )));
            }
        },
        _ => return Err(Raise::NoMethod),
    };
    match (format, not_null(input, "parameter")?) {
        ("application/json", _) => json(input, call.env),
        ("application/xml", Val::Str(text)) => call.env.bulk(text.len()).and_then(|()| xml::parse(text)),
        ("application/xml", _) if xml::is_element(input) => Ok(input.clone()),
        ("application/xml", _) => Err(Raise::unsupported("mapping an object to XML")),
        _ => Err(Raise::new(
            "org.camunda.spin.spi.SpinDataFormatException",
            "SPIN-01004 No matching data format detected",
        )),
    }
}

/// An argument as JSON content. Unlike the mapper, this takes few classes, and shares nodes.
fn node_of(val: &Val, env: &Env) -> Res<Val> {
    env.nest(|| match val {
        Val::Spin(content) => Ok((**content).clone()),
        Val::Null | Val::Bool(_) | Val::Str(_) | Val::Int(_) | Val::Long(_) | Val::Float(_) => Ok(val.clone()),
        _ if is_graal_array(val, env) => Ok(Val::map([])),
        Val::List(list) if list.kind.is_list() => {
            list.to_vec().iter().map(|item| node_of(item, env)).collect::<Res<Vec<_>>>().map(Val::list)
        }
        Val::Map(map) => {
            let entry = |(key, value): &(Val, Val)| match key {
                Val::Str(_) => Ok((key.clone(), node_of(value, env)?)),
                _ => Err(Raise::cast(key, "java.lang.String")),
            };
            map.pairs().iter().map(entry).collect::<Res<Vec<_>>>().map(Val::map)
        }
        _ => val.double_value().map(Val::Double).ok_or_else(|| {
            error(PROPERTY, 5, format!("Unable to create node for object of type '{}'", simple_name(&val.class())))
        }),
    })
}

/// What `prop(name, value)` sets, by the overload that the value selects.
fn property_of(val: &Val, call: &Call) -> Res<Val> {
    match (val, call.env.language) {
        (Val::Null, Language::Groovy) => Err(Raise::new(
            "groovy.lang.GroovyRuntimeException",
            "Ambiguous method overloading for method org.camunda.spin.impl.json.jackson.JacksonJsonNode#prop.",
        )),
        (Val::Null, Language::Graal) => {
            Err(Raise::new("TypeError", "Multiple applicable overloads found for method name prop"))
        }
        _ if is_graal_array(val, call.env) => property_of(&Val::Null, call),
        (Val::Double(number), Language::Graal) if number.fract() == 0.0 => call.long(val).map(Val::Long),
        (Val::Null, _) => Err(Raise::unsupported("`prop(name, null)`, whose overload the JVM picks by chance,")),
        (Val::GString(text), _) => Ok(text.clone().into()),
        // Spin keeps a fraction as a float.
        (Val::Double(_) | Val::BigDecimal(_) | Val::BigInteger(_), _) => Ok(Val::Float(call.double(val)? as f32)),
        (Val::Date(_) | Val::Native(_), _) => Err(Raise::Mismatch),
        _ => node_of(val, call.env),
    }
}

pub(super) fn node_type(content: &Val) -> &'static str {
    match content {
        Val::Null => "NULL",
        Val::Bool(_) => "BOOLEAN",
        Val::List(_) => "ARRAY",
        Val::Map(_) => "OBJECT",
        _ if content.is_number() => "NUMBER",
        _ => "STRING",
    }
}

pub(crate) fn call(content: &Val, call: &Call) -> Res<Val> {
    let found = node_type(content);
    let expected = |wanted: &str| error(FORMAT, 2, format!("Expected '{wanted}', got '{found}'"));
    let value = |kind: &str, wanted: &str| if found == kind { Ok(content.clone()) } else { Err(expected(wanted)) };
    let field = |name: &Val| {
        Ok::<_, Raise>(content.as_map().zip(Some(call.text(name)?)).and_then(|(map, name)| map.field(&name)))
    };
    let is_value = !matches!(content, Val::List(_) | Val::Map(_));
    Ok(match call.shape() {
        ("prop", [name]) => wrap(field(not_null(name, "name")?)?.ok_or_else(|| not_found(&name.text()))?),
        ("hasProp", [name]) => (!name.is_null() && field(name)?.is_some()).into(),
        ("prop" | "propList", [name, val]) => {
            let val = property_of(val, call)?;
            let not_object = || {
                Raise::cast(
                    &Val::Jackson(Some(content.clone().into())),
                    "com.fasterxml.jackson.databind.node.ObjectNode",
                )
            };
            content.as_map().ok_or_else(not_object)?.put(call.text(name)?.into(), val)?;
            call.this.clone()
        }
        ("deleteProp", [names]) => {
            for name in names.as_list().map_or_else(|| vec![names.clone()], |list| list.to_vec()) {
                let name = Val::Str(call.text(&name)?);
                content
                    .as_map()
                    .map(|map| map.remove(&name))
                    .transpose()?
                    .flatten()
                    .ok_or_else(|| not_found(&name.text()))?;
            }
            call.this.clone()
        }
        ("stringValue", []) => value("STRING", "String")?,
        ("numberValue", []) => value("NUMBER", "Number")?,
        ("boolValue", []) => value("BOOLEAN", "Boolean")?,
        ("value", []) if is_value => content.clone(),
        ("value", []) => return Err(expected("String/Number/Boolean/Null")),
        ("isValue", []) => is_value.into(),
        ("isNull" | "isBoolean" | "isNumber" | "isString" | "isArray" | "isObject", []) => {
            call.name[2..].eq_ignore_ascii_case(found).into()
        }
        ("getNodeType", []) => found.into(),
        ("getDataFormatName", []) => "application/json".into(),
        ("elements", []) => {
            let list = content.as_list().ok_or_else(|| expected("SpinList"))?;
            call.env.steps(list.len() as u64 / 8)?;
            Val::list(list.to_vec().into_iter().map(wrap))
        }
        ("fieldNames", []) if is_value => return Err(expected("Array/Object")),
        ("fieldNames", []) => Val::list(content.as_map().into_iter().flat_map(|map| map.keys())),
        ("unwrap", []) => Val::Jackson(Some(content.clone().into())),
        ("mapTo", [class]) => {
            let name = if let Val::Class(name) = class { name.clone() } else { call.text(class)? };
            map_to(content, &name, call.env)?
        }
        ("jsonPath", [path]) => Val::native(Query { content: content.clone(), path: Path::parse(&call.text(path)?)? }),
        ("contains" | "indexOf" | "lastIndexOf" | "append" | "remove" | "removeLast" | "removeAt", [_])
        | ("insertAt" | "insertBefore" | "insertAfter", [_, _]) => {
            let message = format!("Unable to modify node of type '{found}'. Node is not a list.");
            call_on_array(
                content.as_list().ok_or_else(|| error("org.camunda.spin.json.SpinJsonException", 10, message))?,
                call,
            )?
        }
        _ => return Err(Raise::NoMethod),
    })
}

fn call_on_array(list: &List, call: &Call) -> Res<Val> {
    let node = |val: &Val| node_of(not_null(val, "property")?, call.env);
    let search = |val: &Val| {
        let (wanted, items) = (node(val)?, list.to_vec());
        call.env.bulk(items.len())?;
        let is_wanted = |item: &Val| item.equals(&wanted);
        Ok::<_, Raise>(if call.name.contains("ast") {
            items.iter().rposition(is_wanted)
        } else {
            items.iter().position(is_wanted)
        })
    };
    let find = |val: &Val| search(val)?.ok_or_else(|| not_found(&val.text()));
    let place = |index: &Val| {
        let (index, size) = (call.int(index)?, list.len() as i32);
        let beyond = || {
            error(
                "java.lang.IndexOutOfBoundsException",
                12,
                format!("Index is out of bound! Index: '{index}', Size: '{size}'"),
            )
        };
        usize::try_from(if index < 0 { size + index } else { index }).ok().filter(|_| index <= size).ok_or_else(beyond)
    };
    match call.shape() {
        ("contains", [val]) => return Ok(search(val)?.is_some().into()),
        ("indexOf" | "lastIndexOf", [val]) => return find(val).map(Val::count),
        ("append", [val]) => _ = list.push(node(val)?)?,
        ("remove" | "removeLast", [val]) => _ = list.remove(find(val)?)?,
        ("removeAt", [index]) => {
            _ = Some(place(index)?).filter(|index| *index < list.len()).map(|index| list.remove(index)).transpose()?
        }
        ("insertAt", [index, val]) => list.insert(place(index)?, vec![node(val)?])?,
        (name, [anchor, val]) => list.insert(find(anchor)? + usize::from(name == "insertAfter"), vec![node(val)?])?,
        _ => return Err(Raise::NoMethod),
    }
    Ok(call.this.clone())
}

struct Query {
    content: Val,
    path: Path,
}

impl Native for Query {
    fn class(&self) -> &'static str {
        "org.camunda.spin.impl.json.jackson.JacksonJsonPathQuery"
    }

    fn call(&self, query: &Call) -> Res<Val> {
        let name = match query.shape() {
            ("elementList", []) => "elements",
            (name @ ("element" | "stringValue" | "numberValue" | "boolValue"), []) => name,
            _ => return Err(Raise::NoMethod),
        };
        let missing = || error(PATH, 13, "Unable to evaluate JsonPath expression on element".to_owned());
        let result = content_of(&self.path.select(&self.content, query.env)?.ok_or_else(missing)?, query.env)?;
        if name == "element" { Ok(wrap(result)) } else { call(&result, &Call { name, ..*query }) }
    }
}
