//! Walks as the YAML of a suite.

use crate::guess::reference;
use crate::walk::{Ending, Move, Walk};
use runthrough_core::{Catalog, Delivery, Given, Name, NodeId, Reply, Value, Vars, Verb};
use runthrough_source::yaml::plain_value;

/// Longer maps get a line for each entry.
const WIDTH: usize = 90;

/// The `mocks`, `beans` and `scenarios` of a suite with this one walk. With `skip`, it is not run.
pub fn suite_body(catalog: &Catalog, walk: &Walk, skip: Option<&str>) -> String {
    let mut lines = Vec::new();
    let mocks = walk.mocks.tasks.iter().map(|(key, turns)| match turns.first().map(|turn| &turn.reply) {
        Some(Reply::Output(output)) if !output.is_empty() => (
            key,
            format!("{{ output: {} }}", map(&output.iter().map(|(name, it)| (name.clone(), given(it))).collect())),
        ),
        _ => (key, "skip".to_owned()),
    });
    section("mocks", mocks, &mut lines);
    let beans = walk.mocks.beans.iter().filter_map(|(key, turns)| Some((key, value(&given(&turns.first()?.result)))));
    section("beans", beans, &mut lines);
    lines.extend(["scenarios:".to_owned(), format!("  - name: {}", scalar(&title(catalog, walk)))]);
    lines.extend(skip.map(|reason| format!("    skip: {}", scalar(&one_line(reason)))));
    lines.push("    steps:".to_owned());
    let named = |node: &NodeId| scalar(&reference(catalog, *node));
    for (index, it) in walk.moves.iter().enumerate() {
        step(catalog, it, &mut lines);
        let from = walk.begins_at().filter(|_| index == 0);
        lines.extend(from.map(|node| format!("        from: [{}] # No way from the start was found.", named(&node))));
    }
    match &walk.ending {
        Ending::Decided(result) => lines.push(format!("        result: {}", value(result))),
        Ending::Ended(end) => {
            lines.push(format!("      - expect: {{ ended: {} }}", end.as_ref().map_or("true".into(), named)))
        }
        Ending::Stuck(..) if walk.moves.is_empty() => lines.push(format!("      - {}", opening(catalog, walk))),
        Ending::Stuck(obstacle, waiting) => {
            let waiting: Vec<_> = waiting.iter().map(named).collect();
            lines.push(format!("      - expect: {{ ended: false, waiting_at: [{}] }}", waiting.join(", ")));
            lines.push(format!("      # No way on was found from here: {}", one_line(&obstacle.reason)));
        }
    }
    lines.join("\n") + "\n"
}

fn opening(catalog: &Catalog, walk: &Walk) -> String {
    let outline = &catalog[walk.model];
    let verb = if outline.kind == runthrough_core::ModelKind::Decision { "decide" } else { "start" };
    format!("{verb}: {}", scalar(&outline.key))
}

fn section<'a>(name: &str, entries: impl Iterator<Item = (&'a Name, String)>, lines: &mut Vec<String>) {
    let entries: Vec<_> = entries.map(|(key, answer)| format!("  {}: {answer}", scalar(key))).collect();
    if !entries.is_empty() {
        lines.extend([format!("{name}:")].into_iter().chain(entries).chain([String::new()]));
    }
}

fn title(catalog: &Catalog, walk: &Walk) -> String {
    let label = |node: &NodeId| {
        one_line(catalog[*node].label.as_ref().filter(|it| !it.trim().is_empty()).unwrap_or(&catalog[*node].id))
    };
    match &walk.ending {
        Ending::Ended(Some(end)) => format!("Runs through to {}", label(end)),
        Ending::Ended(None) => "Runs through to the end".to_owned(),
        Ending::Decided(_) => "A first case".to_owned(),
        Ending::Stuck(_, waiting) => {
            waiting.first().map_or("Starts".to_owned(), |node| format!("Gets as far as {}", label(node)))
        }
    }
}

fn step(catalog: &Catalog, step: &Move, lines: &mut Vec<String>) {
    let node = step.node.filter(|_| step.name.is_empty());
    let object = node.map_or_else(|| step.name.clone(), |node| reference(catalog, node));
    let label =
        node.and_then(|node| catalog[node].label.as_deref()).map(one_line).filter(|it| !it.is_empty() && *it != object);
    lines.push(format!(
        "      - {}: {}{}",
        step.verb,
        scalar(&object),
        label.map(|it| format!(" # {it}")).unwrap_or_default()
    ));
    let (business_key, correlation_key) = match &step.command.verb {
        Verb::Start { business_key, .. } => (business_key, &None),
        Verb::Deliver(Delivery::Message { business_key, correlation_key, .. }) => (business_key, correlation_key),
        _ => (&None, &None),
    };
    for (key, text) in
        [("as", &step.command.actor), ("business_key", business_key), ("correlation_key", correlation_key)]
    {
        lines.extend(text.as_ref().map(|text| format!("        {key}: {}", scalar(text))));
    }
    match map(&step.command.data) {
        _ if step.command.data.is_empty() => {}
        short if short.len() <= WIDTH => lines.push(format!("        with: {short}")),
        _ => {
            lines.push("        with:".to_owned());
            lines.extend(
                step.command.data.iter().map(|(name, it)| format!("          {}: {}", scalar(name), value(it))),
            );
        }
    }
}

fn given(given: &Given) -> Value {
    if let Given::Value(value) = given { value.clone() } else { Value::Null }
}

fn value(it: &Value) -> String {
    match it {
        Value::Text(text) | Value::Xml(text) => scalar(text),
        Value::Json(content) => format!("{{ $json: {} }}", value(content)),
        Value::Date(time) => format!("{{ $date: \"{time}\" }}"),
        Value::Temporal(temporal) => scalar(&temporal.to_string()),
        Value::List(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => map(entries),
        Value::Object(_) if it.plain() != it => value(it.plain()),
        _ => it.to_string(),
    }
}

fn map(entries: &Vars) -> String {
    let entries: Vec<_> = entries.iter().map(|(name, it)| format!("{}: {}", scalar(name), value(it))).collect();
    if entries.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", entries.join(", ")) }
}

/// A text as YAML reads it back, in a block or between braces.
pub fn scalar(text: &str) -> String {
    let is_safe = text.starts_with(|first: char| first.is_alphanumeric() || "_./".contains(first))
        && !text.ends_with(' ')
        && text.chars().all(|it| it.is_alphanumeric() || " _-./()".contains(it))
        && plain_value(text).as_str().is_some();
    if is_safe { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn one_line(text: &str) -> String {
    text.split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
