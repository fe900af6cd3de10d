//! The package `java.util` and its neighbours, but for dates.

pub mod collection;
mod collectors;
mod cursor;
pub mod encoding;
pub mod function;
pub(crate) mod map;
mod optional;
mod random;
pub mod regex;
pub mod stream;

pub use cursor::Cursor;

use crate::lang::{Constant, DecimalFormat};
use crate::{Call, Native, Raise, Res, Throwable, Val};

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    Ok(match (class, call.name, call.args) {
        ("Map" | "HashMap" | "LinkedHashMap" | "TreeMap" | "Entry", ..) => return map::call_static(class, call),
        ("Comparator" | "Function", ..) => return function::call_static(call),
        ("Stream" | "IntStream", ..) => return stream::call_static(class, call),
        ("Collectors", ..) => return collectors::call_static(call),
        ("Optional", ..) => return optional::call_static(call),
        ("Pattern" | "Matcher", ..) => return regex::call_static(call),
        ("UUID" | "Random" | "ThreadLocalRandom", ..) => return random::call_static(class, call),
        ("Base64" | "URLEncoder" | "URLDecoder" | "Charset", ..) => return encoding::call_static(class, call),
        ("DecimalFormat", "new", [pattern]) => DecimalFormat::val(&call.text(pattern)?)?,
        ("Locale", "getDefault", []) => Constant::named(class, "US").map(Val::native).into(),
        ("Logger" | "LoggerFactory", "getLogger" | "getGlobal", _) => Val::native(Silent),
        ("Objects", "isNull", [val]) => val.is_null().into(),
        ("Objects", "nonNull", [val]) => (!val.is_null()).into(),
        ("Objects", "equals", [left, right]) => left.equals(right).into(),
        ("Objects", "toString" | "requireNonNullElse", [Val::Null, default]) => default.clone(),
        ("Objects", "toString", [val, ..]) => val.text().into(),
        ("Objects", "requireNonNull", [Val::Null, message @ ..]) => {
            return Err(Throwable::new("java.lang.NullPointerException", message.first().map(Val::text)).into());
        }
        ("Objects", "requireNonNull" | "requireNonNullElse", [val, ..]) => val.clone(),
        _ => return collection::call_static(class, call),
    })
}

/// A logger or `System.out`: what is written to it goes nowhere.
pub struct Silent;

impl Native for Silent {
    fn class(&self) -> &'static str {
        "java.io.PrintStream"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.name {
            "print" | "println" | "printf" | "write" | "flush" | "log" | "trace" | "debug" | "info" | "warn"
            | "error" | "fine" | "finer" | "finest" | "warning" | "severe" => Ok(Val::Null),
            "isDebugEnabled" | "isTraceEnabled" => Ok(false.into()),
            _ => Err(Raise::NoMethod),
        }
    }
}
