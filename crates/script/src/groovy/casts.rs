//! Casts, which assignments to typed variables make too, and the bolder `as`.

use super::gdk;
use runthrough_java::class::{self, simple_name};
use runthrough_java::{Env, ListKind, MapKind, Raise, Res, Val};

fn refused(val: &Val, class: &str) -> Raise {
    let message = format!("Cannot cast object '{}' with class '{}' to class '{class}'", gdk::text(val), val.class());
    Raise::new("org.codehaus.groovy.runtime.typehandling.GroovyCastException", message)
}

/// The full name of the class of numbers that a type stands for.
fn number_class(simple: &str) -> Option<&'static str> {
    Some(match simple {
        "int" | "Integer" => "java.lang.Integer",
        "short" | "Short" | "byte" | "Byte" => "java.lang.Short",
        "long" | "Long" => "java.lang.Long",
        "float" | "Float" => "java.lang.Float",
        "double" | "Double" => "java.lang.Double",
        "BigDecimal" | "Number" => "java.math.BigDecimal",
        "BigInteger" => "java.math.BigInteger",
        _ => return None,
    })
}

fn to_number(val: &Val, simple: &str) -> Option<Val> {
    let mut letters = val.as_str().unwrap_or_default().chars();
    if let (Val::Char(letter), ..) | (_, Some(letter), None) = (val, letters.next().as_ref(), letters.next()) {
        return to_number(&Val::Int(*letter as i32), simple);
    }
    match simple {
        "int" | "Integer" => val.int_value().map(Val::Int),
        "short" | "Short" => val.int_value().map(|number| Val::Int((number as i16).into())),
        "byte" | "Byte" => val.int_value().map(|number| Val::Int((number as i8).into())),
        "long" | "Long" => val.long_value().map(Val::Long),
        "float" | "Float" => val.double_value().map(|number| Val::Float(number as f32)),
        "double" | "Double" => val.double_value().map(Val::Double),
        "BigDecimal" => val.decimal_value().map(Val::from),
        "BigInteger" => val.big_integer_value().map(Val::from),
        _ => val.is_number().then(|| val.clone()),
    }
}

pub(super) fn cast(val: Val, class: &str, env: &Env) -> Res<Val> {
    let simple = simple_name(class);
    let cast = match (simple, &val) {
        ("boolean", _) => Some(gdk::truth(&val)?.into()),
        (_, Val::Null) => (simple.starts_with(char::is_uppercase) || simple.ends_with("[]")).then_some(Val::Null),
        ("Boolean", _) => Some(gdk::truth(&val)?.into()),
        ("String", _) => Some(gdk::text(&val).into()),
        ("char" | "Character", _) => {
            to_number(&val, "int").and_then(|code| char::from_u32(code.int_value()? as u32)).map(Val::Char)
        }
        _ if number_class(simple).is_some() => to_number(&val, simple),
        // We cannot know the application's classes; a map or a mock may stand for any.
        _ if class::is_instance(&val, class).unwrap_or(true) || !class::is_known(class) && !class.ends_with("[]") => {
            return Ok(val);
        }
        ("Comparator" | "Function", Val::Function(_)) => return Ok(val),
        (_, Val::List(list)) => match class.strip_suffix("[]") {
            Some(element) => {
                let items = gdk::items(&val, env)?.into_iter().map(|item| cast(item, element, env));
                Some(Val::collection(class::array_of(element), items.collect::<Res<Vec<_>>>()?))
            }
            None => collection_kind(simple).map(|kind| Val::collection(kind, list.to_vec())),
        },
        _ => None,
    };
    cast.ok_or_else(|| refused(&val, class))
}

fn collection_kind(simple: &str) -> Option<ListKind> {
    Some(match simple {
        "List" | "ArrayList" | "Collection" => ListKind::ArrayList,
        "LinkedList" => ListKind::Linked,
        "Set" | "LinkedHashSet" => ListKind::Set(MapKind::Linked),
        "HashSet" => ListKind::Set(MapKind::Hash),
        "TreeSet" => ListKind::Set(MapKind::Tree),
        _ => return None,
    })
}

/// `val as class`.
pub(super) fn convert(val: Val, class: &str, env: &Env) -> Res<Val> {
    let simple = simple_name(class);
    match (&val, number_class(simple)) {
        (Val::Str(text) | Val::GString(text), Some(number)) => {
            cast(env.construct(number, &[text.trim().into()])?, class, env)
        }
        (Val::Str(_) | Val::GString(_), _) if simple == "List" || simple == "char[]" => {
            cast(gdk::items(&val, env)?.into(), class, env)
        }
        (Val::Null, Some(_)) if !simple.starts_with(char::is_uppercase) => {
            Err(Raise::bare("java.lang.NullPointerException"))
        }
        (Val::Map(map), _) if simple == "TreeMap" => Ok(Val::map_of(MapKind::Tree, map.pairs())),
        (Val::Map(map), _) if map.kind != MapKind::Linked && simple.ends_with("HashMap") => Ok(Val::map(map.pairs())),
        (Val::Str(_) | Val::GString(_), _) if !class::is_known(class) && simple.starts_with(char::is_uppercase) => {
            Err(Raise::unsupported(format_args!("converting text to the application's class {class}")))
        }
        _ => cast(val, class, env),
    }
}
