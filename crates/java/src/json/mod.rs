//! JSON: its text, and the classes through which scripts work on it.

pub(crate) mod jackson;
mod path;
mod read;
pub(crate) mod spin;
mod write;

pub use read::Reader;
pub use write::Style;

use crate::{Env, Language, ListKind, Raise, Res, Val, class, nested};

/// Jackson's `asBoolean`, where the node has a truth.
pub(crate) fn as_boolean(content: &Val) -> Option<bool> {
    match content {
        Val::Bool(truth) => Some(*truth),
        Val::Str(text) => text.trim().parse().ok(),
        _ => content.is_integral().then(|| content.is_truthy()),
    }
}

/// An array's elements, or an object's values.
fn children(content: &Val) -> Vec<Val> {
    match content {
        Val::List(list) => list.to_vec(),
        Val::Map(map) => map.values().collect(),
        _ => Vec::new(),
    }
}

/// GraalJS hands an array to a parameter of type `Object` as a map without entries.
fn is_graal_array(val: &Val, env: &Env) -> bool {
    env.language == Language::Graal && val.as_list().is_some_and(|list| list.kind == ListKind::Script)
}

/// A deep copy of an object as plain JSON content, as Jackson's mapper makes it.
pub(crate) fn content_of(val: &Val, env: &Env) -> Res<Val> {
    let deeper = |size: usize, copy: &dyn Fn() -> Res<Val>| nested(size, || Some(copy())).unwrap_or(Ok(Val::Null));
    match val {
        Val::Spin(content) | Val::Jackson(Some(content)) => content_of(content, env),
        _ if is_graal_array(val, env) => Ok(Val::map([])),
        Val::List(list) if list.kind == ListKind::BYTES => env.base64(val),
        Val::List(list) => deeper(list.len(), &|| {
            list.to_vec().iter().map(|item| content_of(item, env)).collect::<Res<Vec<_>>>().map(Val::list)
        }),
        Val::Map(map) => deeper(map.len(), &|| {
            let entry = |(key, value): &(Val, Val)| Ok((key.text().into(), content_of(value, env)?));
            map.pairs().iter().map(entry).collect::<Res<Vec<_>>>().map(Val::map)
        }),
        Val::Date(millis) => Ok(millis.get().into()),
        Val::Char(_) => Ok(val.text().into()),
        Val::Null | Val::Bool(_) | Val::Str(_) => Ok(val.clone()),
        _ if val.is_number() => Ok(val.clone()),
        _ if val.class() == "java.util.UUID" => Ok(val.text().into()),
        _ => Err(Raise::unsupported(format_args!("mapping a {} to JSON", class::simple_name(&val.class())))),
    }
}

/// Maps JSON content to a class. One of the application's is stood in for by the map of its fields.
pub(crate) fn map_to(content: &Val, class: &str, env: &Env) -> Res<Val> {
    let class = class.split('<').next().unwrap_or(class);
    let copy = content_of(content, env)?;
    let fits = match (&copy, class::simple_name(class)) {
        (Val::Null, _) | (_, "Object") | (Val::List(_), "List" | "ArrayList" | "Collection") => true,
        (Val::Map(map), "HashMap") => return Ok(Val::map_of(crate::MapKind::Hash, map.pairs())),
        (Val::Map(_), "Map" | "LinkedHashMap") => true,
        (_, "Map" | "HashMap" | "LinkedHashMap" | "List" | "ArrayList") | (Val::List(_) | Val::Map(_), "String") => {
            let message = format!("Cannot deserialize value of type `{class}` from {}", Style::JACKSON.write(content));
            return Err(Raise::new("com.fasterxml.jackson.databind.exc.MismatchedInputException", message));
        }
        (_, "String") => return Ok(copy.text().into()),
        (Val::Map(_), _) => !class::is_known(class),
        _ => copy.class() == class,
    };
    if fits { Ok(copy) } else { Err(Raise::unsupported(format_args!("mapping this JSON to {class}"))) }
}
