//! Event logs in XES, read as a stream.

use super::dates::{self, DateOrder};
use super::sheet::variable;
use super::{Cases, Entry, Visit, is_element_type};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use runthrough_core::{Name, Time, Value, format_name};
use runthrough_source::{Diagnostic, SourceFile, yaml};

#[derive(Default)]
struct Trace {
    data: Vec<(Name, Value)>,
    entries: Vec<Entry>,
}

pub(super) fn read(file: &SourceFile, cases: &mut Cases) -> Result<(), Diagnostic> {
    let (mut reader, mut path, mut trace) =
        (quick_xml::Reader::from_str(&file.text), Vec::<Name>::new(), Trace::default());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let offset = reader.buffer_position() as usize;
        let error = |message: String| file.error(offset, message).remedy("mend the log, or export it again");
        match reader.read_event().map_err(|cause| error(format!("this is not well-formed XML: {cause}")))? {
            Event::Start(element) => {
                let name = Name::new(element.local_name());
                match (path.len(), path.get(1).map(Name::as_str), path.get(2).map(Name::as_str), name.as_str()) {
                    (0, .., root) if root != "log" => {
                        return Err(error(format!("this is no XES log: it begins with `{root}`")));
                    }
                    (2, Some("trace"), _, "event") => trace.entries.push(Entry::default()),
                    (2, Some("trace"), ..) => {
                        trace.data.extend(attribute(&element).map_err(error)?.and_then(own_variable))
                    }
                    (3, Some("trace"), Some("event"), _) => {
                        let found = attribute(&element).map_err(error)?;
                        found.into_iter().zip(trace.entries.last_mut()).for_each(|(found, entry)| note(entry, found));
                    }
                    _ => {}
                }
                path.push(name);
            }
            Event::End(_) => match (path.pop().as_deref(), path.len(), trace.entries.last()) {
                (Some("event"), 2, Some(Entry { visit, .. })) if visit.activity.is_empty() || visit.end.is_none() => {
                    return Err(error("this event lacks `concept:name` or `time:timestamp`".to_owned()));
                }
                (Some("trace"), 1, _) => {
                    let Trace { data, mut entries } = std::mem::take(&mut trace);
                    entries.iter_mut().for_each(|entry| place_in_model(&mut entry.visit));
                    entries
                        .iter_mut()
                        .min_by_key(|entry| entry.visit.end)
                        .into_iter()
                        .for_each(|it| it.visit.data.extend(data.clone()));
                    cases.0.insert(format_name!("{}", cases.0.len()), entries);
                }
                _ => {}
            },
            Event::Eof if path.is_empty() => return Ok(()),
            Event::Eof => return Err(error("the log ends before its elements are closed".to_owned())),
            _ => {}
        }
    }
}

/// `None` for a list or a container.
fn attribute(element: &BytesStart<'_>) -> Result<Option<(Name, Value)>, String> {
    let text = |name: &str| {
        let found = element.try_get_attribute(name).map_err(|error| error.to_string())?;
        found
            .map(|it| it.normalized_value(XmlVersion::Implicit1_0).map(Name::new))
            .transpose()
            .map_err(|error| error.to_string())
    };
    let (Some(key), Some(text)) = (text("key")?, text("value")?) else { return Ok(None) };
    let value = match Name::new(element.local_name()).as_str() {
        "date" => Value::Date(Time(dates::parse(&text, DateOrder::DayFirst).ok_or(format!("`{text}` is not a time"))?)),
        "float" => text.trim().parse::<f64>().map_or(Value::Text(text), Value::Double),
        "boolean" => Value::Bool(matches!(&*text.trim().to_lowercase(), "true" | "1")),
        "int" => yaml::plain_value(text.trim()),
        _ => Value::Text(text),
    };
    Ok(Some((key, value)))
}

fn note(entry: &mut Entry, (key, value): (Name, Value)) {
    let (visit, text) = (&mut entry.visit, value.as_str().map_or_else(|| format_name!("{value}"), Name::new));
    match (key.as_str(), &value) {
        ("concept:name", _) => visit.activity = text,
        ("concept:instance", _) => entry.identity = Some(text),
        ("lifecycle:transition", _) => entry.transition = Some(text),
        ("org:resource", _) => visit.resource = Some(text),
        ("time:timestamp", Value::Date(time)) => visit.end = Some(time.0),
        ("start_timestamp", Value::Date(time)) => visit.start = Some(time.0),
        _ => visit.data.push((key, value)),
    }
}

/// `type` and `model` tell of the activity only if the type is an element's. The other attributes are variables.
fn place_in_model(visit: &mut Visit) {
    let text = |key: &str| visit.data.iter().find(|(name, _)| name == key)?.1.as_str().map(Name::new);
    let kind = text("type").filter(|kind| is_element_type(kind));
    (visit.model, visit.kind) = (text("model").filter(|_| kind.is_some()), kind);
    let is_variable = |(name, _): &(Name, Value)| visit.kind.is_none() || !matches!(name.as_str(), "type" | "model");
    visit.data = std::mem::take(&mut visit.data).into_iter().filter(is_variable).filter_map(own_variable).collect();
}

/// `None` for an attribute of an extension.
fn own_variable((key, value): (Name, Value)) -> Option<(Name, Value)> {
    let name = variable(&key);
    (name != key || !key.contains(':')).then_some((name, value))
}
