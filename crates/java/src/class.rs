//! The classes that we know by name, and how they descend from each other.

use crate::{ListKind, Val};
use runthrough_core::{Name, format_name};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Packages, with their classes other than exceptions.
const PACKAGES: &[(&str, &str)] = &[
    (
        "java.lang",
        "Object String CharSequence StringBuilder StringBuffer Boolean Character Number Byte Short Integer Long Float \
         Double Math System Class Comparable Iterable Thread Throwable",
    ),
    ("java.math", "BigDecimal BigInteger RoundingMode MathContext"),
    (
        "java.util",
        "Collection List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet Map HashMap LinkedHashMap TreeMap \
         Map.Entry Arrays Collections Objects Optional Comparator Iterator Date Calendar GregorianCalendar TimeZone Locale \
         UUID Base64 Random",
    ),
    ("java.util.concurrent", "TimeUnit ThreadLocalRandom"),
    ("java.util.function", "Function"),
    ("java.util.logging", "Logger"),
    ("java.util.regex", "Pattern Matcher"),
    ("java.util.stream", "Stream IntStream Collectors"),
    ("java.io", "Serializable"),
    ("java.net", "URLEncoder URLDecoder"),
    ("java.nio.charset", "StandardCharsets Charset"),
    ("java.text", "SimpleDateFormat DateFormat DecimalFormat"),
    (
        "java.time",
        "Instant LocalDate LocalTime LocalDateTime OffsetDateTime ZonedDateTime YearMonth Duration Period ZoneId \
         ZoneOffset DayOfWeek Month",
    ),
    ("java.time.format", "DateTimeFormatter TextStyle"),
    ("java.time.temporal", "ChronoUnit TemporalAdjusters"),
    ("org.joda.time", "DateTime LocalDate LocalDateTime DateTimeZone"),
    ("org.joda.time.format", "DateTimeFormat"),
    ("org.slf4j", "LoggerFactory"),
    ("groovy.lang", "Closure GString Range IntRange"),
    ("groovy.json", "JsonSlurper JsonSlurperClassic JsonOutput JsonBuilder"),
    ("com.fasterxml.jackson.databind", "ObjectMapper JsonNode"),
    ("com.fasterxml.jackson.databind.node", "ObjectNode ArrayNode TextNode JsonNodeFactory"),
    ("org.camunda.spin", "Spin DataFormats SpinList"),
    ("org.camunda.spin.json", "SpinJsonNode"),
    ("org.camunda.spin.xml", "SpinXmlElement"),
    ("org.camunda.spin.plugin.variable", "SpinValues"),
    ("org.camunda.bpm.engine.variable", "Variables Variables.SerializationDataFormats"),
];

/// Exceptions, each with the simple name of its superclass.
const EXCEPTIONS: &[(&str, &str)] = &[
    ("java.lang.Exception", "Throwable"),
    ("java.lang.Error", "Throwable"),
    ("java.lang.AssertionError", "Error"),
    ("org.codehaus.groovy.runtime.powerassert.PowerAssertionError", "AssertionError"),
    ("java.lang.RuntimeException", "Exception"),
    ("java.lang.InterruptedException", "Exception"),
    ("java.io.IOException", "Exception"),
    ("java.io.FileNotFoundException", "IOException"),
    ("java.io.UnsupportedEncodingException", "IOException"),
    ("java.text.ParseException", "Exception"),
    ("java.util.concurrent.TimeoutException", "Exception"),
    ("java.lang.ArithmeticException", "RuntimeException"),
    ("java.lang.ClassCastException", "RuntimeException"),
    ("java.lang.IllegalArgumentException", "RuntimeException"),
    ("java.lang.IllegalStateException", "RuntimeException"),
    ("java.lang.IndexOutOfBoundsException", "RuntimeException"),
    ("java.lang.NullPointerException", "RuntimeException"),
    ("java.lang.SecurityException", "RuntimeException"),
    ("java.lang.UnsupportedOperationException", "RuntimeException"),
    ("java.lang.NumberFormatException", "IllegalArgumentException"),
    ("java.lang.ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException"),
    ("java.lang.StringIndexOutOfBoundsException", "IndexOutOfBoundsException"),
    ("java.util.ConcurrentModificationException", "RuntimeException"),
    ("java.util.NoSuchElementException", "RuntimeException"),
    ("java.util.IllegalFormatException", "IllegalArgumentException"),
    ("java.util.IllegalFormatConversionException", "IllegalFormatException"),
    ("java.util.MissingFormatArgumentException", "IllegalFormatException"),
    ("java.util.UnknownFormatConversionException", "IllegalFormatException"),
    ("java.util.regex.PatternSyntaxException", "IllegalArgumentException"),
    ("java.time.DateTimeException", "RuntimeException"),
    ("java.time.format.DateTimeParseException", "DateTimeException"),
    ("java.time.temporal.UnsupportedTemporalTypeException", "DateTimeException"),
    ("java.time.zone.ZoneRulesException", "DateTimeException"),
    ("groovy.lang.GroovyRuntimeException", "RuntimeException"),
    ("groovy.lang.MissingMethodException", "GroovyRuntimeException"),
    ("groovy.lang.MissingPropertyException", "GroovyRuntimeException"),
    ("org.codehaus.groovy.runtime.typehandling.GroovyCastException", "ClassCastException"),
    ("groovy.json.JsonException", "RuntimeException"),
    ("com.fasterxml.jackson.core.JsonProcessingException", "IOException"),
    ("com.fasterxml.jackson.core.JsonParseException", "JsonProcessingException"),
    ("com.fasterxml.jackson.databind.exc.MismatchedInputException", "JsonProcessingException"),
    ("org.camunda.spin.SpinRuntimeException", "RuntimeException"),
    ("org.camunda.spin.spi.SpinDataFormatException", "SpinRuntimeException"),
    ("org.camunda.spin.json.SpinJsonDataFormatException", "SpinDataFormatException"),
    ("org.camunda.spin.json.SpinJsonException", "SpinRuntimeException"),
    ("org.camunda.spin.json.SpinJsonPropertyException", "SpinJsonException"),
    ("org.camunda.spin.json.SpinJsonPathException", "SpinJsonException"),
    ("org.camunda.spin.xml.SpinXmlDataFormatException", "SpinDataFormatException"),
    ("org.camunda.spin.xml.SpinXmlElementException", "SpinRuntimeException"),
    ("org.camunda.spin.xml.SpinXmlAttributeException", "SpinRuntimeException"),
    ("org.camunda.spin.xml.SpinXPathException", "SpinRuntimeException"),
    ("org.camunda.bpm.engine.ProcessEngineException", "RuntimeException"),
    ("org.camunda.bpm.engine.delegate.BpmnError", "ProcessEngineException"),
    ("org.flowable.common.engine.api.FlowableException", "RuntimeException"),
    ("org.flowable.common.engine.api.FlowableIllegalArgumentException", "FlowableException"),
    ("org.flowable.engine.delegate.BpmnError", "FlowableException"),
];

/// The packages of the engines' forks and forebears, and what we call them.
const ALIASES: [(&str, &str); 4] = [
    ("org.operaton.", "org.camunda."),
    ("org.cibseven.", "org.camunda."),
    ("org.activiti.engine.ActivitiException", "org.flowable.common.engine.api.FlowableException"),
    ("org.activiti.", "org.flowable."),
];

static KNOWN: LazyLock<FxHashSet<Name>> = LazyLock::new(|| {
    let classes =
        PACKAGES.iter().flat_map(|(package, names)| names.split(' ').map(move |name| format_name!("{package}.{name}")));
    classes.chain(EXCEPTIONS.iter().map(|(class, _)| Name::new_static(class))).collect()
});

pub fn is_known(class: &str) -> bool {
    KNOWN.contains(class)
}

/// The name under which we know a class of one of the engines' relatives; any other name itself.
pub fn canonical(class: &str) -> Name {
    let alias = ALIASES.iter().find_map(|(theirs, ours)| Some(format_name!("{ours}{}", class.strip_prefix(theirs)?)));
    alias.unwrap_or_else(|| class.into())
}

pub fn simple_name(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

pub(crate) fn is_exception(class: &str) -> bool {
    class == "java.lang.Throwable" || EXCEPTIONS.iter().any(|(known, _)| *known == class)
}

fn descends(class: &str, ancestor: &str) -> bool {
    let parent = |class: &&str| {
        let (_, parent) = EXCEPTIONS.iter().find(|(known, _)| known == class)?;
        EXCEPTIONS.iter().map(|(known, _)| *known).find(|known| simple_name(known) == *parent)
    };
    ancestor == "java.lang.Throwable" || std::iter::successors(Some(class), parent).any(|class| class == ancestor)
}

/// Java's `instanceof`; `None` where that depends on classes of the application.
pub fn is_instance(val: &Val, class: &str) -> Option<bool> {
    if val.class() == class || class == "java.lang.Object" {
        return Some(!val.is_null());
    }
    if let (Val::List(list), Some(element)) = (val, class.strip_suffix("[]")) {
        return Some(list.kind == array_of(element) || list.kind.is_array() && element == "java.lang.Object");
    }
    if !is_known(class) && !class.ends_with("[]") {
        return match val {
            Val::Mock(own) => (own == simple_name(class)).then_some(true),
            Val::Map(_) | Val::Lent(_) => None,
            _ => Some(false),
        };
    }
    Some(match (val, simple_name(class)) {
        (Val::Mock(_), _) => return None,
        (Val::Null, _) => false,
        (Val::Throwable(throwable), _) => descends(&throwable.class, class),
        (_, "Serializable") => val.is_serializable(),
        (_, "Comparable") => val.is_comparable(),
        (_, "Number") => val.is_number(),
        (_, "CharSequence") => val.as_str().is_some() || val.class() == "java.lang.StringBuilder",
        (Val::List(list), "Collection" | "Iterable") => !list.kind.is_array(),
        (Val::List(list), "List") => list.kind.is_list(),
        (Val::List(list), "Set") => list.kind.is_set(),
        (Val::List(list), "HashSet") => list.kind == ListKind::Set(crate::MapKind::Linked),
        (Val::List(list), "Range") => list.kind == ListKind::Range,
        (Val::Map(map), "HashMap") => map.kind == crate::MapKind::Linked,
        (Val::Native(native), name) => {
            let own = simple_name(native.class());
            matches!(
                (own, name),
                ("DomXmlElement", "SpinXmlElement" | "Spin")
                    | ("GregorianCalendar", "Calendar")
                    | ("SimpleDateFormat", "DateFormat")
            )
        }
        (Val::Map(_), "Map")
        | (Val::Entry(_), "Entry")
        | (Val::GString(_), "GString")
        | (Val::Spin(_), "Spin" | "SpinJsonNode")
        | (Val::Jackson(_), "JsonNode" | "Iterable") => true,
        _ => false,
    })
}

/// The kind of an array of this class or primitive type.
pub fn array_of(element: &str) -> ListKind {
    match simple_name(element) {
        "String" => ListKind::STRINGS,
        "byte" => ListKind::BYTES,
        "char" => ListKind::CHARS,
        "int" => ListKind::Array("[I"),
        "long" => ListKind::Array("[J"),
        "double" => ListKind::Array("[D"),
        "Integer" => ListKind::Array("[Ljava.lang.Integer;"),
        _ => ListKind::OBJECTS,
    }
}
