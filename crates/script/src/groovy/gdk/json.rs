//! The module `groovy-json`.

use runthrough_java::json::{Reader, Style};
use runthrough_java::{Call, MapKind, Native, Raise, Res, Val, nested};
use std::cell::RefCell;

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
            ("parseText", [other]) => {
                let message = format!(
                    "No signature of method: {}.parseText() is applicable for argument types: ({})",
                    self.class(),
                    other.class()
                );
                Err(Raise::new("groovy.lang.MissingMethodException", message))
            }
            _ => Err(Raise::NoMethod),
        }
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

/// Refuses what Groovy would write by reflection on a class's properties.
fn writable(val: &Val) -> Res<&Val> {
    fn first_unknown(val: &Val) -> Option<Val> {
        match val {
            Val::List(list) => nested(list.len(), || list.items().iter().find_map(first_unknown)),
            Val::Map(map) => nested(map.len(), || map.values().find_map(|value| first_unknown(&value))),
            Val::Native(native) if native.class() == "java.util.UUID" => None,
            Val::Native(_)
            | Val::Spin(_)
            | Val::Jackson(_)
            | Val::Mock(_)
            | Val::Lent(_)
            | Val::Entry(_)
            | Val::Function(_)
            | Val::Throwable(_) => Some(val.clone()),
            _ => None,
        }
    }
    first_unknown(val).map_or(Ok(val), |unknown| {
        Err(Raise::unsupported(format_args!("writing a {} with groovy.json", unknown.class())))
    })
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
            ("call", [new @ (Val::Map(_) | Val::List(_))]) => {
                self.0.replace(writable(new)?.clone());
                Ok(new.clone())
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
