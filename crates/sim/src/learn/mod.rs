//! Writes a simulation from what really happened.

mod dates;
mod fit;
mod infer;
mod sheet;
mod xes;

pub use dates::DateOrder;

use crate::notation::{Object, flow};
use flate2::read::MultiGzDecoder;
use indexmap::IndexMap;
use runthrough_core::limits::Limit;
use runthrough_core::{Name, Value};
use runthrough_source::yaml::scalar;
use runthrough_source::{Diagnostic, SourceFile};
use serde_json::Value as Json;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

static LOG_BYTES: Limit = Limit::new("RUNTHROUGH_MAX_LOG_BYTES", 1 << 30);

#[derive(Debug)]
pub struct Log {
    pub source: PathBuf,
    pub cases: Vec<Vec<Visit>>,
}

/// One time that a case was at an activity. Times are milliseconds since 1970.
#[derive(Debug, Clone, Default)]
pub struct Visit {
    pub model: Option<Name>,
    pub activity: Name,
    /// Such as `userTask`.
    pub kind: Option<Name>,
    pub resource: Option<Name>,
    /// When it began to wait, when work on it began, and when it ended.
    pub enabled: Option<i64>,
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub is_cancelled: bool,
    pub data: Vec<(Name, Value)>,
}

/// A simulation as data in its format.
#[derive(Debug)]
pub struct Learned {
    pub cases: usize,
    pub simulation: Object,
}

impl Log {
    pub fn read(path: &Path, order: Option<DateOrder>) -> Result<Log, Diagnostic> {
        let name = path.to_string_lossy().to_lowercase();
        runthrough_source::at_hand::note(path);
        let bytes = content(path, name.ends_with(".gz")).map_err(|error| {
            Diagnostic::error(path, format!("cannot read the file: {error}")).remedy("check the path")
        })?;
        let mut bytes = bytes.ok_or_else(|| {
            let message = format!("the log is larger than {} bytes", LOG_BYTES.get());
            Diagnostic::error(path, message).remedy(LOG_BYTES.how_to_raise())
        })?;
        let mut cases = Cases::default();
        match [".xes", ".xml"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending)) {
            true => xes::read(&SourceFile::decode_xml(path, &std::mem::take(&mut bytes))?, &mut cases)?,
            false => sheet::read(&SourceFile::decode_text(path, &std::mem::take(&mut bytes))?, order, &mut cases)?,
        }
        Ok(Log { source: path.to_owned(), cases: cases.0.into_values().map(paired).collect() })
    }
}

/// `None` past the limit. A file is measured first, since the memory might not hold that much; a pipe cannot be.
fn content(path: &Path, is_packed: bool) -> io::Result<Option<Vec<u8>>> {
    let open = || {
        let file = std::fs::File::open(path)?;
        let reader: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        io::Result::Ok(reader.take(LOG_BYTES.get().saturating_add(1)))
    };
    let size = match path.metadata()? {
        file if file.is_file() && is_packed => io::copy(&mut open()?, &mut io::sink())?,
        file => file.len(),
    };
    if size > LOG_BYTES.get() {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let size = open()?.read_to_end(&mut bytes)? as u64;
    Ok((size <= LOG_BYTES.get()).then_some(bytes))
}

/// A row or an event: a whole visit, or with a life cycle transition one moment of it.
#[derive(Default)]
struct Entry {
    visit: Visit,
    transition: Option<Name>,
    /// Tells overlapping visits of one activity apart.
    identity: Option<Name>,
}

#[derive(Default)]
struct Cases(IndexMap<Name, Vec<Entry>>);

impl Visit {
    fn first_time(&self) -> i64 {
        self.enabled.or(self.start).or(self.end).unwrap_or(0)
    }
}

/// Whether a text is the type of a model's element, as `runs export` or an engine writes it, and not that of a case.
fn is_element_type(text: &str) -> bool {
    let text = text.to_lowercase();
    ["task", "event", "gateway", "activity", "process", "body"].iter().any(|word| text.ends_with(word))
        || ["boundary", "intermediate"].iter().any(|word| text.starts_with(word))
        || ["call", "scope", "state", "other", "transaction"].contains(&text.as_str())
}

/// Joins the moments of each visit.
fn paired(mut entries: Vec<Entry>) -> Vec<Visit> {
    entries.sort_by_key(|entry| entry.visit.first_time());
    let mut visits = Vec::<Visit>::new();
    // Of each activity and identity, the visits that have not started and those that have, the oldest first.
    let mut unfinished = HashMap::<(Name, Option<Name>), [BTreeSet<usize>; 2]>::new();
    for Entry { mut visit, transition, identity } in entries {
        let transition = transition.unwrap_or_default().to_lowercase();
        visit.is_cancelled |= ["abort", "withdraw", "skip", "cancel"].iter().any(|word| transition.contains(word));
        match transition.as_str() {
            "schedule" | "scheduled" | "create" | "created" => visit.enabled = visit.end.take().or(visit.enabled),
            "start" | "started" | "begin" => visit.start = visit.end.take().or(visit.start),
            "assign" | "assigned" | "reassign" | "reassigned" | "suspend" | "suspended" | "resume" | "resumed" => {
                continue;
            }
            _ => {}
        }
        let open = unfinished.entry((visit.activity.clone(), identity)).or_default();
        let continued = if visit.start.is_some() { &open[..1] } else { &open[..] };
        let oldest = continued.iter().filter_map(BTreeSet::first).min().copied();
        let Some(found) = oldest.filter(|_| visit.enabled.is_none()) else {
            open[usize::from(visit.start.is_some())].extend(visit.end.is_none().then_some(visits.len()));
            visits.push(visit);
            continue;
        };
        let earlier = &mut visits[found];
        open[usize::from(earlier.start.is_some())].remove(&found);
        (earlier.start, earlier.end, earlier.is_cancelled) =
            (earlier.start.or(visit.start), visit.end, visit.is_cancelled);
        earlier.resource = visit.resource.or(earlier.resource.take());
        earlier.data.retain(|(name, _)| visit.data.iter().all(|(other, _)| other != name));
        earlier.data.extend(visit.data);
        open[usize::from(earlier.start.is_some())].extend(earlier.end.is_none().then_some(found));
    }
    visits
}

impl Learned {
    pub fn set_models(&mut self, models: Vec<String>) {
        if !models.is_empty() {
            self.simulation.shift_insert(1, "models".to_owned(), models.into());
        }
    }

    pub fn to_yaml(&self) -> String {
        let mut lines = Vec::new();
        block(&self.simulation, "", &mut lines);
        lines.join("\n") + "\n"
    }
}

/// What fits goes on one line.
fn block(entries: &Object, indent: &str, lines: &mut Vec<String>) {
    const WIDTH: usize = 100;
    let inner = format!("{indent}  ");
    for (key, value) in entries {
        let (head, short) = (format!("{indent}{}:", scalar(key)), flow(value));
        let is_small =
            head.len() + short.len() < WIDTH && !short.contains("[{") && (!indent.is_empty() || !value.is_object());
        match value {
            Json::Object(entries) if !is_small && !entries.is_empty() => {
                lines.push(head);
                block(entries, &inner, lines);
            }
            Json::Array(items) if !is_small => {
                lines.push(head);
                for item in items {
                    let (first, short) = (lines.len(), format!("{inner}- {}", flow(item)));
                    match item.as_object().filter(|_| short.len() > WIDTH) {
                        Some(entries) => {
                            block(entries, &format!("{inner}  "), lines);
                            lines[first].replace_range(inner.len()..=inner.len(), "-");
                        }
                        None => lines.push(short),
                    }
                }
            }
            _ => lines.push(format!("{head} {short}")),
        }
    }
}
