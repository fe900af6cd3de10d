//! A run as an event log, for process mining and spreadsheets. A case is a root instance with all that it called.

use crate::validate::value_of;
use runthrough_core::{Name, Time, Value};
use runthrough_source::{Diagnostic, xml};
use runthrough_store::{ActivityRow, ChangeRow, Family, InstanceRow, Parts, Run, Store, Stored};
use std::borrow::Cow;
use std::io::{self, Write};

const COLUMNS: [&str; 10] =
    ["case", "instance", "model", "activity", "type", "status", "resource", "enabled", "start", "end"];
const PARTS: Parts = Parts { actions: false, activities: true, changes: true, facts: false };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Csv,
    Xes,
}

/// One visit of an activity, with the variables that it set.
struct Visit<'f> {
    instance: &'f InstanceRow,
    row: &'f ActivityRow,
    changes: Vec<&'f ChangeRow>,
}

/// Gives the number of cases. `failed` says what it means that `out` cannot be written.
pub fn export(
    store: &mut Store,
    run: &Run,
    format: LogFormat,
    out: &mut dyn Write,
    failed: &dyn Fn(io::Error) -> Diagnostic,
) -> Stored<u64> {
    store.require_whole(run)?;
    let cause = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => failed(error),
        _ => unreachable!("each row has a cell for each column"),
    };
    let mut cases = 0;
    if format == LogFormat::Xes {
        out.write_all(xes_head(run).as_bytes()).map_err(failed)?;
        store.families(run, None, PARTS, |family| {
            cases += 1;
            xes_trace(out, family, run).map_err(failed)
        })?;
        return out.write_all(b"</log>\n").and_then(|()| out.flush()).map_err(failed).map(|()| cases);
    }
    let names = store.all("SELECT DISTINCT name FROM rt_changes WHERE run = $1 AND scope = 0", &[run.key.into()])?;
    let mut names: Vec<_> = names.iter().map(|row| row[0].name()).collect();
    names.sort();
    let mut csv = csv::Writer::from_writer(out);
    let header = COLUMNS.map(String::from).into_iter().chain(names.iter().map(|name| format!("var:{name}")));
    csv.write_record(header).map_err(cause)?;
    store.families(run, None, PARTS, |family| {
        cases += 1;
        visits(family).iter().try_for_each(|visit| csv.write_record(csv_row(visit, &names, run))).map_err(cause)
    })?;
    csv.flush().map_err(failed).map(|()| cases)
}

/// A change belongs to the activity of its instance that ends next in the same step, or else to the first that did.
fn visits(family: &Family) -> Vec<Visit<'_>> {
    let instance = |id: i64| &family.instances[family.instances.binary_search_by_key(&id, |row| row.id).unwrap_or(0)];
    let visit = |row| Visit { row, instance: instance(row.instance), changes: Vec::new() };
    let mut visits: Vec<_> = family.activities.iter().map(visit).collect();
    let ends = |visit: &Visit<'_>| (visit.row.instance, visit.row.end_step, visit.row.end_id);
    visits.sort_by_key(ends);
    for change in family.changes.iter().filter(|change| change.scope == 0 && change.kind != "removed") {
        let from = |id| visits.partition_point(|visit| ends(visit) < (change.instance, Some(change.step), id));
        let is_near = |at: &usize| {
            visits.get(*at).is_some_and(|it| (it.row.instance, it.row.end_step) == (change.instance, Some(change.step)))
        };
        if let Some(at) = [from(Some(change.id)), from(None)].into_iter().find(is_near) {
            visits[at].changes.retain(|earlier| earlier.name != change.name);
            visits[at].changes.push(change);
        }
    }
    visits.sort_by_key(|visit| visit.row.id);
    visits
}

fn instant(run: &Run, time: i64) -> String {
    Time(run.clock + time).timestamp().map(|instant| format!("{instant:.3}")).unwrap_or_default()
}

fn csv_row(Visit { instance, row, changes }: &Visit<'_>, names: &[Name], run: &Run) -> Vec<String> {
    let time = |time: Option<i64>| time.map(|time| instant(run, time)).unwrap_or_default();
    let texts = [&instance.model, &row.activity, &row.kind, &row.status].map(Name::as_str);
    let texts =
        texts.into_iter().chain([row.worker.as_deref().unwrap_or_default()]).map(|text| inert(text).into_owned());
    let variable = |name: &Name| match changes.iter().find(|change| change.name == *name) {
        Some(change) if value_of(change).is_some_and(|value| value.as_f64().is_some()) => {
            change.text.as_deref().unwrap_or_default().to_owned()
        }
        change => inert(change.and_then(|change| change.text.as_deref()).unwrap_or_default()).into_owned(),
    };
    let times = [time(Some(row.started)), time(row.taken), time(row.ended)];
    [instance.root, instance.id]
        .map(|id| id.to_string())
        .into_iter()
        .chain(texts)
        .chain(times)
        .chain(names.iter().map(variable))
        .collect()
}

/// A spreadsheet would run a text that begins like a formula; after an apostrophe it does not.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches([' ', '\'']).starts_with(FORMULA_STARTS);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

pub(crate) const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\n'];

fn xes_head(run: &Run) -> String {
    let extensions = [("Concept", "concept"), ("Time", "time"), ("Lifecycle", "lifecycle"), ("Organizational", "org")];
    let extensions = extensions.map(|(name, prefix)| {
        format!(
            "  <extension name=\"{name}\" prefix=\"{prefix}\" uri=\"http://www.xes-standard.org/{prefix}.xesext\"/>\n"
        )
    });
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<log xes.version=\"1849-2016\" xmlns=\"http://www.xes-standard.org/\">\n{}  {}{}\n",
        extensions.concat(),
        attribute("string", "concept:name", &run.name),
        attribute("string", "lifecycle:model", "standard"),
    )
}

/// A visit that takes no time is one event; any other is scheduled, perhaps started, and completed or aborted.
fn xes_trace(out: &mut dyn Write, family: &Family, run: &Run) -> io::Result<()> {
    let (visits, mut events) = (visits(family), Vec::new());
    for visit @ Visit { row, .. } in &visits {
        events.extend((row.end_step != Some(row.step)).then_some((row.started, row.id, "schedule", visit)));
        events.extend(row.taken.map(|taken| (taken, row.end_id.unwrap_or(i64::MAX), "start", visit)));
        let end = if row.status == "cancelled" { "ate_abort" } else { "complete" };
        events.extend(row.ended.zip(row.end_id).map(|(ended, id)| (ended, id, end, visit)));
    }
    events.sort_by_key(|(time, order, ..)| (*time, *order));
    writeln!(out, "  <trace>\n    {}", attribute("string", "concept:name", &family.instances[0].id.to_string()))?;
    for (time, _, transition, Visit { instance, row, changes }) in events {
        let mut event = [
            attribute("string", "concept:name", &row.activity),
            attribute("string", "concept:instance", &row.id.to_string()),
            attribute("string", "lifecycle:transition", transition),
            attribute("date", "time:timestamp", &instant(run, time)),
            attribute("string", "model", &instance.model),
            attribute("string", "type", &row.kind),
        ]
        .concat();
        event.extend(
            row.worker.iter().filter(|_| transition != "schedule").map(|it| attribute("string", "org:resource", it)),
        );
        for change in changes.iter().filter(|_| !matches!(transition, "schedule" | "start")) {
            let kind = match value_of(change) {
                Some(Value::Bool(_)) => "boolean",
                Some(Value::Int(_) | Value::Long(_)) => "int",
                Some(Value::Double(number)) if number.is_finite() => "float",
                Some(Value::Date(_)) => "date",
                _ => "string",
            };
            event += &attribute(kind, &format!("var:{}", change.name), change.text.as_deref().unwrap_or_default());
        }
        writeln!(out, "    <event>{event}</event>")?;
    }
    writeln!(out, "  </trace>")
}

fn attribute(kind: &str, key: &str, value: &str) -> String {
    let quoted = |text: &str| {
        // XML has no way to spell most control characters.
        let text =
            text.replace(|it: char| it < ' ' && !"\t\n\r".contains(it) || "\u{fffe}\u{ffff}".contains(it), "\u{fffd}");
        xml::escaped(&text)
    };
    format!("<{kind} key=\"{}\" value=\"{}\"/>", quoted(key), quoted(value))
}
