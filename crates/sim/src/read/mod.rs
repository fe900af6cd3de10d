//! The reader of simulations. Values, mocks, steps and expectations are read as in suites.

mod agents;
mod calendars;
mod deeds;
mod validations;

pub(crate) use deeds::read_deeds;

use crate::calendar::{DAY, Hours};
use crate::model::{Duty, Pool, Simulation, Validation};
use runthrough_core::limits::Limit;
use runthrough_core::{Answer, Delay, Name, Time};
use runthrough_scenario::{Action, Read, Reader, suggestion};
use runthrough_source::yaml::{self, Entry, Kind, Node};
use runthrough_source::{Diagnostic, SourceFile};
use std::path::Path;
use std::sync::Arc;

static DAYS: Limit = Limit::new("RUNTHROUGH_MAX_SIMULATED_DAYS", 36_600);

const KEYS: &[&str] = &[
    "name",
    "description",
    "models",
    "dialect",
    "mocks",
    "beans",
    "users",
    "clock",
    "data",
    "fragments",
    "seed",
    "duration",
    "calendars",
    "agents",
    "workers",
    "validations",
    "$schema",
];

type Calendars = Vec<(Name, Arc<Hours>)>;

impl Simulation {
    pub fn read(path: &Path) -> Result<Simulation, Vec<Diagnostic>> {
        read_source(SourceFile::read_text(path)?, simulation)
    }
}

/// The validations of a simulation, or of a file that has nothing else.
pub fn read_validations(path: &Path) -> Result<Vec<Validation>, Vec<Diagnostic>> {
    let source = SourceFile::read_text(path)?;
    read_source(source, |reader, tree, _| match validations::read(reader, tree)? {
        none if none.is_empty() && reader.errors.is_empty() => {
            Err(reader.error(tree, "the file has no validations").remedy("add `validations:`"))
        }
        validations => Ok(validations),
    })
}

/// The validations, if any, in the text of a simulation that a run has kept.
pub fn kept_validations(source: SourceFile) -> Result<Vec<Validation>, Vec<Diagnostic>> {
    read_source(source, |reader, tree, _| validations::read(reader, tree))
}

fn read_source<T>(
    source: SourceFile,
    read: fn(&mut Reader, &Node, SourceFile) -> Read<T>,
) -> Result<T, Vec<Diagnostic>> {
    let tree = yaml::parse(&source)?;
    let mut reader = Reader::new(&source.path, &tree);
    reader.generates = true;
    let content = reader.keyed(&tree, "a simulation", KEYS).and_then(|tree| read(&mut reader, &tree, source));
    reader.noting(content).filter(|_| reader.errors.is_empty()).ok_or(reader.errors)
}

fn simulation(reader: &mut Reader, tree: &Node, source: SourceFile) -> Read<Simulation> {
    let (mut suite, script) = reader.setting(tree)?;
    let seed = reader.optional(tree, "seed", |reader, node| reader.number(node, "a whole number"))?.unwrap_or(0);
    let duration = duration(reader, required(reader, tree, "duration", "duration: 30d")?, script.clock)?;
    let mut calendars = Calendars::new();
    for entry in section(reader, tree, "calendars")? {
        calendars.push((entry.key, Arc::new(calendars::read(reader, &entry.value)?.hours(script.clock, duration))));
    }
    let (mut agents, mut deeds, mut pools) = (Vec::new(), Vec::new(), Vec::new());
    let kinds = section(reader, tree, "agents")?;
    if kinds.is_empty() {
        return Err(reader.error(tree, "the simulation has no agents").remedy("add `agents:`, which start instances"));
    }
    for entry in kinds {
        let kind = agents::read(reader, &entry, &calendars, &mut deeds);
        agents.extend(reader.noting(kind));
    }
    for entry in section(reader, tree, "workers")? {
        let pool = pool(reader, &entry, &calendars);
        pools.extend(reader.noting(pool));
    }
    let validations = validations::read(reader, tree)?;
    let uses: Vec<_> = agents.iter().map(|it| &it.hours).chain(pools.iter().map(|it| &it.hours)).collect();
    for (entry, (name, hours)) in section(reader, tree, "calendars")?.iter().zip(&calendars) {
        if reader.errors.is_empty() && !uses.iter().any(|used| Arc::ptr_eq(used, hours)) {
            let error = reader.at(entry.start).error(format!("nobody keeps to the calendar `{name}`"));
            return Err(error.remedy(format!("give an agent or a pool `calendar: {name}`, or remove it")));
        }
    }
    reader.check_fragments(tree)?;
    suite.sources = std::mem::take(&mut reader.sources);
    let files = deeds::files(&deeds)?;
    Ok(Simulation { source, suite, script, seed, duration, agents, deeds, pools, validations, files })
}

fn duration(reader: &mut Reader, node: &Node, clock: Time) -> Read<i64> {
    let duration = clock.plus(reader.duration(node)?).map_or(i64::MAX, |end| end.0 - clock.0);
    if duration == 0 {
        return Err(reader.error(node, "nothing can happen in no time").remedy("give a duration above 0"));
    }
    if duration == i64::MAX || (duration / DAY).unsigned_abs() > DAYS.get() {
        let error = reader.error(node, format!("the duration is more than {} days, or ends after 9999", DAYS.get()));
        return Err(error.remedy(format!("shorten it, or, {}", DAYS.how_to_raise())));
    }
    Ok(duration)
}

fn pool(reader: &mut Reader, entry: &Entry, calendars: &Calendars) -> Read<Pool> {
    let node = reader.keyed(&entry.value, "a pool", &["count", "calendar", "tasks", "description"])?;
    let list = required(reader, &node, "tasks", "tasks: [{complete: ID, takes: 5m}]")?;
    let mut duties = Vec::new();
    for task in reader.list(list)?.iter() {
        let takes = reader.optional(task, "takes", Reader::delay)?.unwrap_or(Delay::Fixed(0));
        let weight = reader.optional(task, "weight", Reader::weight)?.unwrap_or(1.0);
        let deeds = read_deeds(reader, &without(task, &["takes", "weight"]), &entry.key)?;
        let is_work = |action: &Action| match action {
            Action::Work(_, answer) => *answer != Answer::Claim,
            other => matches!(other, Action::Do(..) | Action::Activate(_) | Action::Occur(_)),
        };
        match <[_; 1]>::try_from(deeds) {
            Ok([deed]) if is_work(&deed.step.action) && deed.step.on.is_none() => {
                duties.push(Duty { deed, takes, weight })
            }
            _ => {
                let remedy = "write `complete`, `fail`, `throw`, `do`, `activate` or `occur`, without `on`";
                return Err(reader.error(task, "a worker cannot do this").remedy(remedy));
            }
        }
    }
    reader.some_weight(list, duties.iter().map(|duty| duty.weight))?;
    Ok(Pool {
        name: entry.key.clone(),
        place: reader.at(entry.start),
        count: reader.optional(&node, "count", |reader, node| reader.number(node, "a number of workers"))?,
        hours: hours(reader, &node, calendars)?,
        duties,
    })
}

fn hours(reader: &mut Reader, owner: &Node, calendars: &Calendars) -> Read<Arc<Hours>> {
    let Some(node) = owner.get("calendar") else { return Ok(Arc::new(Hours::always())) };
    let name = reader.text(node)?;
    calendars.iter().find(|(known, _)| *known == name).map(|(_, hours)| hours.clone()).ok_or_else(|| {
        let remedy = suggestion(&name, calendars.iter().map(|(known, _)| known.as_str()), "calendars");
        reader.error(node, format!("there is no calendar `{name}`")).remedy(remedy)
    })
}

fn section(reader: &mut Reader, tree: &Node, key: &str) -> Read<Vec<Entry>> {
    Ok(reader.optional(tree, key, Reader::entries)?.unwrap_or_default())
}

fn required<'n>(reader: &Reader, map: &'n Node, key: &str, example: &str) -> Read<&'n Node> {
    map.get(key).ok_or_else(|| reader.error(map, format!("`{key}` is missing")).remedy(format!("add `{example}`")))
}

fn without(node: &Node, keys: &[&str]) -> Node {
    let Some(entries) = node.map() else { return node.clone() };
    let kept = entries.iter().filter(|entry| !keys.contains(&entry.key.as_str())).cloned();
    Node { kind: Kind::Map(kept.collect()), ..node.clone() }
}
