//! The module `groovy-json`.

use crate::groovy::closure::Closure;
use runthrough_java::json::{Reader, Style};
use runthrough_java::{Call, Map, MapKind, Native, Raise, Res, Val, nested};
use std::cell::RefCell;
use std::rc::Rc;

const fn reader(maps: MapKind) -> Reader {
    Reader { maps, decimals: true, exception: "groovy.json.JsonException" }
}

struct Slurper(Reader);

impl Native for Slurper {
    fn class(&self) -> &'static str {
        "groovy.json.JsonSlurper"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("parseText", [text]) if text.as_str().map_or(text.is_null(), str::is_empty) => {
                Err(Raise::illegal_argument("Text must not be null or empty"))
            }
            ("parseText", [Val::Str(text) | Val::GString(text)]) => {
                call.env.steps(text.len() as u64 / 16).and_then(|()| self.0.read(text))
            }
            ("parseText", _) => Err(call.env.no_such_method(self.class(), call.name, call.args)),
            _ => Err(Raise::NoMethod),
        }
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

/// Refuses what Groovy refuses, and what it would write by reflection on a class's properties.
fn writable(val: &Val) -> Res<&Val> {
    fn first_fault(val: &Val) -> Option<Raise> {
        match val {
            Val::List(list) => nested(list.len(), || list.items().iter().find_map(first_fault)),
            Val::Map(map) if map.get(&Val::Null).is_some() => {
                Some(Raise::illegal_argument("Maps with null keys can't be converted to JSON"))
            }
            Val::Map(map) => nested(map.len(), || map.values().find_map(|value| first_fault(&value))),
            Val::Float(_) | Val::Double(_) if val.decimal_value().is_none() => {
                Some(Raise::new("groovy.json.JsonException", format!("Number {val} can't be serialized as JSON")))
            }
            Val::Native(native) if native.class() == "java.util.UUID" => None,
            Val::Native(_)
            | Val::Spin(_)
            | Val::Jackson(_)
            | Val::Mock(_)
            | Val::Lent(_)
            | Val::Entry(_)
            | Val::Function(_)
            | Val::Throwable(_) => Some(Raise::unsupported(format_args!("writing a {} with groovy.json", val.class()))),
            _ => None,
        }
    }
    first_fault(val).map_or(Ok(val), Err)
}

/// The receiver inside a builder's closure: each call on it adds the field of that name.
struct Fields(Rc<Map>);

impl Native for Fields {
    fn class(&self) -> &'static str {
        "groovy.json.JsonDelegate"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        self.0.put(call.name.into(), built(call)?).map(|_| Val::Null)
    }
}

/// What the arguments of a call on a builder stand for.
fn built(call: &Call) -> Res<Val> {
    let object = |block: &Val, args: &[Val]| {
        let fields = Rc::new(Map::new(MapKind::Linked, []));
        Closure::call_with(block, &Val::native(Fields(fields.clone())), args, false, call.env).map(|_| Val::Map(fields))
    };
    let content = match call.args {
        [] => return Err(Raise::NoMethod),
        [block @ Val::Function(_)] => object(block, &[])?,
        [Val::List(list), block @ Val::Function(_)] => {
            list.to_vec().into_iter().map(|item| object(block, &[item])).collect::<Res<Vec<_>>>()?.into()
        }
        [one] => one.clone(),
        several => several.to_vec().into(),
    };
    writable(&content).cloned()
}

struct Builder(RefCell<Val>);

impl Native for Builder {
    fn class(&self) -> &'static str {
        "groovy.json.JsonBuilder"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let content = self.0.borrow().clone();
        match call.shape() {
            ("toString", []) => Ok(Style::GROOVY.write(writable(&content)?).into()),
            ("toPrettyString", []) => Ok(Style::GROOVY.pretty().write(writable(&content)?).into()),
            ("getContent", []) => Ok(content),
            ("call", [_, ..]) => {
                self.0.replace(built(call)?);
                Ok(self.0.borrow().clone())
            }
            (root, [_, ..]) if !matches!(root, "equals" | "writeTo") => {
                self.0.replace(Val::map([(root.into(), built(call)?)]));
                Ok(self.0.borrow().clone())
            }
            _ => Err(Raise::NoMethod),
        }
    }

    fn text(&self) -> String {
        nested(1, || Style::GROOVY.write(&self.0.borrow()))
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

pub(super) fn construct(class: &str, args: &[Val]) -> Option<Val> {
    Some(match (class, args) {
        ("groovy.json.JsonSlurper", []) => Val::native(Slurper(reader(MapKind::Lazy))),
        ("groovy.json.JsonSlurperClassic", []) => Val::native(Slurper(reader(MapKind::Hash))),
        ("groovy.json.JsonBuilder", [] | [_]) => {
            Val::native(Builder(RefCell::new(writable(args.first().unwrap_or(&Val::Null)).ok()?.clone())))
        }
        _ => return None,
    })
}

/// `JsonOutput`.
pub(super) fn call_static(call: &Call) -> Res<Val> {
    Ok(Val::from(match call.shape() {
        ("toJson", [val]) => Style::GROOVY.write(writable(val)?),
        ("prettyPrint", [text]) => Style::GROOVY.pretty().write(&reader(MapKind::Linked).read(&call.text(text)?)?),
        _ => return Err(Raise::NoMethod),
    }))
}
