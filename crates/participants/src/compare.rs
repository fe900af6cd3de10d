//! Comparing what an implementation sent with what the scenario has.

use crate::content::{attributes, plain, text_of};
use runthrough_core::Value;
use runthrough_source::xml::{self, Document, Node};

/// The first difference. XML must equal XML; otherwise, what was sent may hold more than the scenario gives.
pub fn difference(expected: &Value, actual: &Value) -> Option<String> {
    let ignored = match expected {
        Value::Null => return None,
        Value::Xml(text) => Ignored::of(text),
        _ => Ignored::default(),
    };
    if let (Value::Xml(expected), Value::Xml(actual)) = (expected, actual)
        && let (Ok(expected), Ok(actual)) = (Document::parse(expected), Document::parse(actual))
    {
        return between_elements(expected.root_element(), actual.root_element(), "", &ignored);
    }
    between_values(&plain(expected), &plain(actual), "", &ignored)
}

/// The names in comments such as `<!-- @IgnoreAttr(date) -->`, which Savara's message files have.
#[derive(Default)]
struct Ignored<'t> {
    attributes: Vec<&'t str>,
    elements: Vec<&'t str>,
}

impl<'t> Ignored<'t> {
    fn of(text: &'t str) -> Ignored<'t> {
        let names = |opening: &str| {
            let arguments = text.split(opening).skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
            arguments.flat_map(|names| names.split(',')).map(str::trim).collect()
        };
        Ignored { attributes: names("@IgnoreAttr("), elements: names("@IgnoreElement(") }
    }

    /// Plain values do not tell attributes from elements.
    fn has_field(&self, name: &str) -> bool {
        self.attributes.contains(&name) || self.elements.contains(&name)
    }
}

fn differs(path: &str, expected: Option<&str>, actual: Option<&str>) -> Option<String> {
    let shown = |text: Option<&str>| text.map_or("missing".into(), |text| format!("{text:?}"));
    let path = if path.is_empty() { "the content" } else { path };
    (expected != actual).then(|| match expected {
        Some(_) => format!("{path} is {}, but the scenario has {}", shown(actual), shown(expected)),
        None => format!("{path} is there, but not in the scenario"),
    })
}

fn between_elements<'a>(
    expected: Node<'a, 'a>,
    actual: Node<'a, 'a>,
    above: &str,
    ignored: &Ignored<'_>,
) -> Option<String> {
    if expected.tag_name() != actual.tag_name() {
        return Some(format!("{above}/ holds {:?}, but the scenario has {:?}", actual.tag_name(), expected.tag_name()));
    }
    let path = format!("{above}/{}", expected.tag_name().name());
    let value = |element, name: &str| attributes(element).find(|(known, _)| *known == name).map(|(_, value)| value);
    let mut names = attributes(expected)
        .chain(attributes(actual))
        .map(|(name, _)| name)
        .filter(|name| !ignored.attributes.contains(name));
    let children = |element| {
        xml::elements(element).filter(|child| !ignored.elements.contains(&child.tag_name().name())).collect::<Vec<_>>()
    };
    let (ours, theirs) = (children(expected), children(actual));
    let between_children = |index| match (ours.get(index), theirs.get(index)) {
        (Some(expected), Some(actual)) => between_elements(*expected, *actual, &path, ignored),
        (Some(only), None) => Some(format!("{path}/{} is missing", Node::tag_name(only).name())),
        (None, only) => differs(&format!("{path}/{}", only?.tag_name().name()), None, Some("")),
    };
    (names.find_map(|name| differs(&format!("{path}/@{name}"), value(expected, name), value(actual, name))))
        .or_else(|| differs(&path, Some(xml::text(expected).trim()), Some(xml::text(actual).trim())))
        .or_else(|| (0..ours.len().max(theirs.len())).find_map(between_children))
}

fn between_values(expected: &Value, actual: &Value, path: &str, ignored: &Ignored<'_>) -> Option<String> {
    match (expected, actual) {
        // With no field to compare, it must at least be there, and be a map or an empty element.
        (Value::Map(entries), _) if entries.is_empty() && !path.is_empty() => {
            let fits = actual.as_map().is_some() || actual.as_str() == Some("");
            differs(path, Some("{}"), text(actual).as_deref()).filter(|_| !fits)
        }
        (Value::Map(entries), _) => {
            entries.iter().filter(|(name, _)| !ignored.has_field(name)).find_map(|(name, item)| {
                let path = if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
                between_values(
                    item,
                    actual.as_map().and_then(|map| map.get(name)).unwrap_or(&Value::Null),
                    &path,
                    ignored,
                )
            })
        }
        (Value::List(ours), Value::List(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs.iter()).enumerate();
            pairs.find_map(|(index, (expected, actual))| {
                between_values(expected, actual, &format!("{path}[{index}]"), ignored)
            })
        }
        // XML cannot tell a list of one from its item.
        (Value::List(items), _) if items.len() == 1 && actual.as_list().is_none() => {
            between_values(&items[0], actual, path, ignored)
        }
        (_, Value::List(items)) if items.len() == 1 && expected.as_list().is_none() => {
            between_values(expected, &items[0], path, ignored)
        }
        // An empty element has nothing to compare.
        (Value::Text(text), _) if text.is_empty() && path.is_empty() => None,
        (Value::Double(_), _) | (_, Value::Double(_)) if expected.as_f64() == actual.as_f64() => None,
        _ => differs(path, text(expected).as_deref(), text(actual).as_deref()),
    }
}

fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| text_of(value))
}
