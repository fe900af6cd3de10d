//! Which methods the real classes have, to tell a mistake in a model from a gap of ours.

use crate::{ListKind, Val};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// For each class, its methods in Java and those that Groovy adds.
static MEMBERS: LazyLock<FxHashMap<&str, [FxHashSet<&str>; 2]>> = LazyLock::new(|| {
    let classes = include_str!("members.txt").split("\n\n").skip(1).filter_map(|paragraph| {
        let (class, methods) = paragraph.split_once(':')?;
        let (java, groovy) = methods.split_once('|')?;
        Some((class, [java, groovy].map(|names| names.split_whitespace().collect())))
    });
    classes.collect()
});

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
        _ => return None,
    };
    let has = |class: &str| MEMBERS[class].iter().take(1 + usize::from(groovy)).any(|names| names.contains(name));
    Some(has(class) || has("Object"))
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
