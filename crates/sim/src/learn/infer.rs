//! From a log's visits to arrivals, pools and mocks.

use super::{Learned, Log, Visit, fit};
use crate::calendar::{DAY, Hours};
use crate::notation::{Object, spell_period};
use indexmap::{IndexMap, IndexSet};
use runthrough_core::{Catalog, CodeKind, ModelKind, Name, NodeId, NodeKind, Period, Time, Value};
use runthrough_scenario::listed;
use runthrough_source::Diagnostic;
use serde_json::{Value as Json, json};

const HOUR: i64 = 3_600_000;

/// Who does an activity in the simulation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doer {
    Person,
    /// A worker of an external task or job, whom the mock `"*"` would stand for.
    Worker,
    Mock,
    Engine,
}

/// One visit. Times count from the log's clock.
struct Sample<'l> {
    visit: &'l Visit,
    /// When work began, or where the log does not tell, waiting.
    began: i64,
    end: i64,
    next: Option<&'l Name>,
}

struct Study<'l> {
    log: &'l Log,
    catalog: &'l Catalog,
    clock: Time,
    span: i64,
    /// The variables that are there from a case's start, each with the share of cases in which it changes.
    of_cases: IndexMap<&'l Name, f64>,
    calendars: Object,
}

impl Log {
    /// `catalog` may be empty.
    pub fn learn(mut self, process: Option<Name>, catalog: &Catalog) -> Result<Learned, Diagnostic> {
        for visit in self.cases.iter_mut().flatten() {
            visit.resource = visit.resource.take().map(|name| name.to_lowercase().trim_end_matches('.').into());
        }
        self.cases.retain(|case| !case.is_empty());
        self.cases.iter_mut().for_each(|case| case.sort_by_key(Visit::first_time));
        self.cases.sort_by_key(|case| case[0].first_time());
        let (first, last) =
            (self.cases.first().map(|case| case[0].first_time()), self.cases.last().map(|case| case[0].first_time()));
        let Some((first, last)) = first.zip(last).filter(|(first, last)| first < last) else {
            let error = Diagnostic::error(&self.source, "the log has no two cases that begin at different times");
            return Err(error.remedy("use a longer log"));
        };
        let unit = [DAY, HOUR, 60_000].into_iter().find(|unit| last - first >= 10 * unit).unwrap_or(1000);
        let clock = Time(first - first.rem_euclid(unit.min(HOUR)));
        let span = self.cases.iter().flatten().filter_map(|visit| visit.end).fold(last, i64::max) - clock.0;
        let mut study = Study { log: &self, catalog, clock, span, of_cases: of_cases(&self), calendars: Object::new() };
        let agents = study.agents(process);
        let (mocks, workers) = study.work()?;
        let name = self.source.file_name().unwrap_or_default().to_string_lossy();
        let sections = [
            ("name", format!("Learned from {name}").into()),
            ("clock", clock.to_string().into()),
            ("duration", spell_period(Period::millis(((last - clock.0) / unit + 1) * unit)).into()),
            ("mocks", mocks.into()),
            ("calendars", study.calendars.into()),
            ("agents", agents.into()),
            ("workers", workers.into()),
            ("validations", json!({"nothing-refused": {"query": "SELECT * FROM actions WHERE status <> 'ok'"}})),
        ];
        let sections = sections.into_iter().filter(|(_, section)| *section != json!({}));
        Ok(Learned { cases: self.cases.len(), simulation: sections.map(|(key, it)| (key.to_owned(), it)).collect() })
    }
}

fn of_cases(log: &Log) -> IndexMap<&Name, f64> {
    let mut names: IndexMap<_, _> =
        log.cases.iter().flat_map(|case| &case[0].data).map(|(name, _)| (name, 0.0)).collect();
    for case in &log.cases {
        let later = case[1..].iter().flat_map(|visit| &visit.data).filter(|written| !case[0].data.contains(written));
        for name in later.map(|(name, _)| name).collect::<IndexSet<_>>() {
            names.entry(name).and_modify(|share| *share += 1.0 / log.cases.len() as f64);
        }
    }
    names
}

impl<'l> Study<'l> {
    /// One kind of agent for each process that cases start.
    fn agents(&mut self, process: Option<Name>) -> Object {
        let mut starts = IndexMap::<Name, Vec<&Visit>>::new();
        for case in &self.log.cases {
            let of_node =
                || case.iter().find_map(|visit| self.node(visit)).map(|node| self.catalog[node.model].key.clone());
            let only = || {
                self.catalog
                    .models
                    .iter()
                    .find(|model| model.kind != ModelKind::Decision)
                    .map(|model| model.key.clone())
            };
            let stem = || Name::new(self.log.source.file_prefix().unwrap_or_default().to_string_lossy());
            let key = process.clone().or(case[0].model.clone()).or_else(of_node).or_else(only).unwrap_or_else(stem);
            starts.entry(key).or_default().push(&case[0]);
        }
        let mut agents = Object::new();
        for (key, visits) in starts {
            let times: Vec<_> = visits.iter().map(|visit| visit.first_time() - self.clock.0).collect();
            let (mut agent, gap) = (Object::new(), times.get(1).map_or(0, |second| second - times[0]));
            let arrivals = if gap > 0 && times.len() > 2 && times.windows(2).all(|pair| pair[1] - pair[0] == gap) {
                json!({"every": spell_period(Period::millis(gap))})
            } else {
                let hours = self.hours(&times, &mut agent);
                let open = hours.open_until(times[times.len() - 1]) - hours.open_until(times[0]);
                let hourly = (times.len() - 1) as f64 * HOUR as f64 / open as f64;
                match hourly {
                    _ if open == 0 => json!({"count": times.len()}),
                    ..0.5 => json!({"rate": format!("{}/24h", fit::rounded(hourly * 24.0))}),
                    _ => json!({"rate": format!("{}/h", fit::rounded(hourly))}),
                }
            };
            let is_given =
                |visit: &Visit, name: &Name| self.of_cases[name] < 0.5 || self.doer(visit, true) == Doer::Engine;
            let mut start = json!({"start": key.as_str()});
            with(&mut start, "with", visits.into_iter(), &is_given);
            agent.extend([
                ("arrivals".to_owned(), arrivals),
                ("states".to_owned(), json!({"arriving": {"steps": [start]}})),
            ]);
            agents.insert(key.into(), agent.into());
        }
        agents
    }

    /// The mocks and the pools.
    fn work(&mut self) -> Result<(Object, Object), Diagnostic> {
        let (mut activities, mut strangers) = (IndexMap::<&Name, (Doer, Vec<Sample<'l>>)>::new(), IndexSet::new());
        for case in &self.log.cases {
            let mut last_end = case[0].first_time();
            for (position, visit) in case.iter().enumerate() {
                let (doer, began) =
                    (self.doer(visit, position == 0), visit.start.or(visit.enabled).unwrap_or(last_end));
                last_end = visit.end.unwrap_or(last_end).max(last_end);
                strangers.extend((doer != Doer::Engine && self.node(visit).is_none()).then_some(&visit.activity));
                let Some(end) = visit.end.filter(|_| doer != Doer::Engine && !visit.is_cancelled) else { continue };
                let follows = |later: &&Visit| later.first_time() >= end && later.kind.as_deref() != Some("gateway");
                let next = case[position + 1..].iter().find(follows).map(|later| &later.activity);
                let sample = Sample { visit, began: began.min(end) - self.clock.0, end: end - self.clock.0, next };
                activities.entry(&visit.activity).or_insert((doer, Vec::new())).1.push(sample);
            }
        }
        if !strangers.is_empty() && !self.catalog.models.is_empty() {
            let message = format!("the models have no activity with the id or label {}", listed(strangers, 8));
            return Err(
                Diagnostic::error(&self.log.source, message).remedy("add the models that have, or remove these rows")
            );
        }
        let mut mocks: Object = [("*".to_owned(), "skip".into())].into_iter().collect();
        for (activity, (doer, samples)) in &activities {
            let mut mock = json!({});
            with(&mut mock, "output", samples.iter().map(|it| it.visit), &|_, name| {
                self.of_cases.get(name) != Some(&0.0)
            });
            if samples.iter().any(|sample| sample.end - sample.began >= 1000) {
                mock["after"] = takes(samples.iter(), &Hours::always());
            }
            match doer {
                Doer::Worker => mocks.insert(activity.to_string(), "wait".into()),
                Doer::Mock if mock != json!({}) => mocks.insert(activity.to_string(), mock),
                _ => None,
            };
        }
        activities.retain(|_, (doer, _)| *doer != Doer::Mock);
        let teams = teams(activities.into_values().map(|(_, samples)| samples).collect());
        let mut pools = Object::new();
        for (tasks, resources) in teams {
            let stems: IndexSet<_> = resources
                .iter()
                .map(|name| name.trim_end_matches(|it: char| it.is_ascii_digit() || " -_#".contains(it)))
                .collect();
            let stem = stems.first().filter(|stem| stems.len() == 1 && !stem.is_empty() && !pools.contains_key(**stem));
            let name = stem.map_or_else(|| format!("pool-{}", pools.len() + 1), ToString::to_string);
            pools.insert(name, self.pool(&tasks, resources.len()).into());
        }
        Ok((mocks, pools))
    }

    fn pool(&mut self, tasks: &[Vec<Sample<'l>>], resources: usize) -> Object {
        let mut pool = Object::new();
        // Without the time at which work began, a duration includes the queue, which must not be simulated again.
        let knows_work = tasks.iter().flatten().all(|sample| sample.visit.start.is_some());
        if knows_work && resources > 0 {
            pool.insert("count".to_owned(), resources.into());
        }
        let times: Vec<_> =
            tasks.iter().flatten().map(|it| if knows_work { it.began } else { (it.end - 1).max(it.began) }).collect();
        let (hours, mut entries) = (self.hours(&times, &mut pool), Vec::new());
        for samples in tasks {
            let activity = samples[0].visit.activity.as_str();
            let mut entry = json!({"complete": activity, "takes": takes(samples.iter(), &hours)});
            with(&mut entry, "with", samples.iter().map(|it| it.visit), &|_, name| {
                self.of_cases.get(name) != Some(&0.0)
            });
            let mut ways = IndexMap::<_, Vec<_>>::new();
            samples.iter().for_each(|sample| ways.entry(sample.next).or_default().push(sample));
            if entry.get("with").is_some() || ways.len() == 1 {
                entries.push(entry);
                continue;
            }
            // The log shows which way cases went, but not the variables that sent them there.
            entries.extend(ways.into_iter().map(|(next, samples)| {
                let then = next.map_or("then nothing more".to_owned(), |next| format!("then {next}"));
                json!({"complete": activity, "weight": samples.len(), "takes": takes(samples.into_iter(), &hours), "description": then})
            }));
        }
        pool.insert("tasks".to_owned(), entries.into());
        pool
    }

    /// Gives the owner a calendar if these times show one.
    fn hours(&mut self, times: &[i64], owner: &mut Object) -> Hours {
        let Some((calendar, hours)) = fit::calendar(times, self.clock, self.span) else { return Hours::always() };
        let known = self.calendars.iter().find(|(_, known)| **known == calendar).map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| format!("hours-{}", self.calendars.len() + 1));
        self.calendars.insert(name.clone(), calendar);
        owner.insert("calendar".to_owned(), name.into());
        hours
    }

    fn node(&self, visit: &Visit) -> Option<NodeId> {
        let nodes = || {
            self.catalog
                .nodes()
                .filter(|(id, _)| visit.model.as_ref().is_none_or(|key| self.catalog[id.model].key == *key))
        };
        let has_label = |label: &str| label.split_whitespace().eq(visit.activity.split_whitespace());
        let found = nodes().find(|(_, node)| node.id == visit.activity);
        found.or_else(|| nodes().find(|(_, node)| node.label.as_deref().is_some_and(has_label))).map(|(id, _)| id)
    }

    fn doer(&self, visit: &Visit, is_first: bool) -> Doer {
        if let Some(id) = self.node(visit) {
            let mut code = self.catalog[id.model]
                .code
                .iter()
                .filter(|code| code.node == Some(id.index) && code.kind == CodeKind::Activity);
            return match self.catalog[id].kind {
                NodeKind::UserTask | NodeKind::ReceiveTask => Doer::Person,
                NodeKind::WorkerTask => Doer::Worker,
                _ if code.any(|code| code.needs_mock) => Doer::Mock,
                _ => Doer::Engine,
            };
        }
        let takes_time = visit.end.is_none_or(|end| end > visit.first_time());
        let kind = visit.kind.as_deref().unwrap_or_default().to_lowercase().replace([' ', '_'], "");
        let is_the_engines =
            ["event", "gateway", "call", "scope", "subprocess", "boundary", "state", "other", "script", "rule", "body"];
        match kind.as_str() {
            "workertask" | "externaltask" => Doer::Worker,
            "task" | "servicetask" | "sendtask" if takes_time => Doer::Mock,
            "task" | "servicetask" | "sendtask" => Doer::Engine,
            kind if is_the_engines.iter().any(|word| kind.contains(word)) => Doer::Engine,
            // A first event that takes no time is the case's arrival.
            _ if is_first && !takes_time => Doer::Engine,
            _ => Doer::Person,
        }
    }
}

type Team<'l> = (Vec<Vec<Sample<'l>>>, IndexSet<&'l Name>);

/// Tasks that share a resource go to one pool.
fn teams(tasks: Vec<Vec<Sample<'_>>>) -> Vec<Team<'_>> {
    let mut teams: Vec<Team<'_>> = Vec::new();
    for samples in tasks {
        let own: IndexSet<_> = samples.iter().filter_map(|sample| sample.visit.resource.as_ref()).collect();
        let mut team: Team<'_> = Default::default();
        for (tasks, resources) in teams
            .extract_if(.., |(_, resources)| !resources.is_disjoint(&own) || resources.is_empty() && own.is_empty())
        {
            team.0.extend(tasks);
            team.1.extend(resources);
        }
        team.0.push(samples);
        team.1.extend(own);
        teams.push(team);
    }
    teams
}

fn takes<'s>(samples: impl Iterator<Item = &'s Sample<'s>>, hours: &Hours) -> Json {
    fit::delay(samples.map(|sample| (hours.open_until(sample.end) - hours.open_until(sample.began)) as f64).collect())
}

/// Gives a step the generators of the variables that these visits set, if there are any.
fn with<'l>(
    step: &mut Json,
    key: &str,
    visits: impl Iterator<Item = &'l Visit>,
    wanted: &dyn Fn(&Visit, &Name) -> bool,
) {
    let mut samples = IndexMap::<&Name, Vec<(&Value, i64)>>::new();
    for visit in visits {
        for (name, value) in visit.data.iter().filter(|(name, _)| wanted(visit, name)) {
            samples.entry(name).or_default().push((value, visit.end.unwrap_or(visit.first_time())));
        }
    }
    samples.sort_keys();
    if !samples.is_empty() {
        step[key] = samples.iter().map(|(name, values)| (name.as_str(), fit::value(name, values))).collect();
    }
}
