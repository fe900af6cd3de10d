//! Which methods the real classes have, to tell a mistake in a model from a gap of ours.

use crate::{ListKind, Val};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// For each class, its methods in Java and those that Groovy adds.
type Members = FxHashMap<&'static str, [FxHashSet<&'static str>; 2]>;

static MEMBERS: LazyLock<Members> = LazyLock::new(|| read(include_str!("members.txt")));
/// Kept apart, since names such as `of` and `query` say nothing against a call being the application's.
static TIME_MEMBERS: LazyLock<Members> = LazyLock::new(|| read(include_str!("time/members.txt")));

fn read(table: &'static str) -> Members {
    let classes = table.split("\n\n").skip(1).filter_map(|paragraph| {
        let (class, methods) = paragraph.split_once(':')?;
        let (java, groovy) = methods.split_once('|')?;
        Some((class, [java, groovy].map(|names| names.split_whitespace().collect())))
    });
    classes.collect()
}

/// The names that engines give their own objects.
const ENGINE_OBJECTS: [&str; 8] = [
    "execution",
    "task",
    "connector",
    "externalTask",
    "caseExecution",
    "caseInstance",
    "planItemInstance",
    "variableContainer",
];

/// Names too common among applications' methods to be taken for Java's.
const GENERIC: [&str; 16] = [
    "add",
    "append",
    "compute",
    "format",
    "insert",
    "merge",
    "parse",
    "put",
    "remove",
    "replace",
    "require",
    "round",
    "serialize",
    "set",
    "transform",
    "notify",
];

/// Whether the value's real class has such a method; `None` for a class that is not listed.
pub(crate) fn has_method(val: &Val, name: &str, groovy: bool) -> Option<bool> {
    let has = |members: &[FxHashSet<&str>; 2]| {
        [members, &MEMBERS["Object"]].iter().any(|[java, added]| java.contains(name) || groovy && added.contains(name))
    };
    let class = match val {
        Val::Str(_) | Val::GString(_) => "String",
        Val::Int(_) | Val::Long(_) => "Integer",
        Val::Float(_) | Val::Double(_) => "Double",
        Val::BigInteger(_) => "BigInteger",
        Val::BigDecimal(_) => "BigDecimal",
        Val::Bool(_) => "Boolean",
        Val::Date(_) => "Date",
        Val::List(list) if list.kind.is_array() && !groovy => "Object",
        Val::List(list) if !matches!(list.kind, ListKind::Linked | ListKind::Range | ListKind::Set(_)) => "ArrayList",
        Val::Map(map) if map.kind != crate::MapKind::Tree => "LinkedHashMap",
        Val::Spin(_) => "JacksonJsonNode",
        Val::Jackson(_) => "ObjectNode",
        Val::Native(native) if native.class().ends_with("DomXmlElement") => "DomXmlElement",
        Val::Native(native) => return TIME_MEMBERS.get(native.class()).map(has),
        _ => return None,
    };
    Some(has(&MEMBERS[class]))
}

/// Whether the class is known to have no such method in Java. Classes that share one table of ours ask this first, so
/// that none answers with another's methods.
pub(crate) fn lacks(class: &str, name: &str) -> bool {
    let members = TIME_MEMBERS.get(class).or_else(|| MEMBERS.get(class.strip_prefix("java.math.")?));
    members.is_some_and(|[java, _]| !java.contains(name) && !MEMBERS["Object"][0].contains(name))
}

/// Whether any of Java's listed classes has such a method.
pub(crate) fn is_java_method(name: &str) -> bool {
    MEMBERS.values().any(|[java, _]| java.contains(name))
}

/// Whether Groovy adds such a method to any of the listed classes.
pub fn is_groovy_method(name: &str) -> bool {
    name != "execute" && MEMBERS.values().any(|[_, groovy]| groovy.contains(name))
}

/// Whether `name.method(...)` may be a call of the application's code.
pub fn may_be_bean_call(name: &str, method: &str) -> bool {
    !ENGINE_OBJECTS.contains(&name) && (GENERIC.contains(&method) || !is_java_method(method))
}
