//! One instance of a run, as a scenario that does the same again.

use crate::model::Simulation;
use crate::notation::{Object, flow, of_value, parse, spell_period};
use crate::validate::{Happening, moments, value_of};
use indexmap::IndexMap;
use runthrough_core::{Period, Time};
use runthrough_source::yaml::scalar;
use runthrough_store::{Family, Parts, Run, Store, Stored};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

/// What a run was set in, beside its sources. It is stored as JSON, so fields may be added but not changed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    /// Whole paths of the model files, and of the files that data names.
    pub models: Vec<String>,
    pub files: Vec<String>,
    pub dialect: Option<String>,
    pub users: Object,
    /// The keys of `mocks` and of `beans`.
    pub mocks: Vec<String>,
    pub beans: Vec<String>,
    /// What those mocks answer that always answer alike, for engines that do not tell.
    pub answers: Object,
    pub results: Object,
}

impl Setting {
    pub fn new(simulation: &Simulation, models: &[PathBuf], dialect: Option<runthrough_core::Dialect>) -> Setting {
        let whole =
            |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone()).to_string_lossy().into_owned();
        let (suite, mocks) = (&simulation.suite, &simulation.script.mocks);
        let groups = |groups: &[runthrough_core::Name]| groups.iter().map(|group| group.as_str()).collect();
        let answers = mocks.tasks.iter().filter_map(|(key, turns)| match turns.as_slice() {
            [turn] if !turn.is_generated() => Some((key.to_string(), crate::notation::of_turn(turn))),
            _ => None,
        });
        let results = mocks.beans.iter().filter_map(|(key, turns)| match turns.as_slice() {
            [turn] if !turn.result.is_generated() => Some((key.to_string(), crate::notation::of_given(&turn.result))),
            _ => None,
        });
        Setting {
            models: models.iter().map(whole).collect(),
            files: suite.sources.iter().map(whole).collect(),
            dialect: dialect.map(|dialect| dialect.key().to_owned()),
            users: suite.users.iter().map(|(user, own)| (user.to_string(), groups(own))).collect(),
            mocks: mocks.tasks.keys().map(ToString::to_string).collect(),
            beans: mocks.beans.keys().map(ToString::to_string).collect(),
            answers: answers.collect(),
            results: results.collect(),
        }
    }

    pub fn of(run: &Run) -> Setting {
        serde_json::from_str(&run.setup).unwrap_or_default()
    }
}

/// A suite of one scenario, as data in the suite format.
#[derive(Debug, Clone)]
pub struct Replay {
    /// The root of the instance that was asked for.
    pub instance: i64,
    pub name: String,
    pub setting: Setting,
    pub clock: Time,
    pub mocks: Object,
    pub beans: Object,
    /// The last one expects what the record has at its end.
    pub steps: Vec<Json>,
}

impl Replay {
    pub fn of(store: &mut Store, run: &Run, instance: i64) -> Stored<Replay> {
        store.require_whole(run)?;
        let sql = "SELECT root FROM rt_instances WHERE run = $1 AND id = $2";
        let (root, mut found) = (store.one(sql, &[run.key.into(), instance.into()])?.count(), None);
        store.families(run, Some(root), Parts::ALL, |family| {
            found = Some(family.clone());
            Ok(())
        })?;
        let family = found.ok_or_else(|| {
            let error = store.location().error(format!("the run `{}` has no instance {instance}", run.id));
            error.remedy("use an `id` of the view `instances`")
        })?;
        let setting = Setting::of(run);
        let (mut mocks, mut beans) =
            (answers(&family, "answer", Json::Array), answers(&family, "result", |all| json!({"$each": all})));
        mocks.extend(setting.answers.clone());
        beans.extend(setting.results.clone());
        let (name, clock) =
            (format!("Instance {root} of run {}", run.id), Time(run.clock + family.instances[0].started));
        Ok(Replay { instance: root, name, setting, clock, mocks, beans, steps: steps(&family) })
    }

    /// The suite's text; `place` says how it is to name a model or a file.
    pub fn to_yaml(&self, place: &dyn Fn(&Path) -> String) -> String {
        let models: Json = self.setting.models.iter().map(|path| place(Path::new(path))).collect();
        let mut lines = vec![format!("name: {}", scalar(&self.name))];
        lines.extend((!self.setting.models.is_empty()).then(|| format!("models: {}", flow(&models))));
        lines.extend(self.setting.dialect.iter().map(|dialect| format!("dialect: {dialect}")));
        lines.push(format!("clock: {}", self.clock));
        let spelt = |json: &Json| flow(&self.with_paths(json.clone(), place));
        for (key, entries) in [("users", &self.setting.users), ("mocks", &self.mocks), ("beans", &self.beans)] {
            lines.extend((!entries.is_empty()).then(|| format!("{key}:")));
            lines.extend(entries.iter().map(|(name, value)| format!("  {}: {}", scalar(name), spelt(value))));
        }
        lines.push(format!("\nscenarios:\n  - name: {}\n    steps:", scalar(&self.name)));
        for step in &self.steps {
            for (position, (key, value)) in step.as_object().into_iter().flatten().enumerate() {
                let dash = if position == 0 { '-' } else { ' ' };
                match value.as_object().filter(|_| key == "expect") {
                    Some(checks) => {
                        lines.push(format!("      {dash} {key}:"));
                        lines.extend(checks.iter().map(|(key, check)| format!("          {key}: {}", spelt(check))));
                    }
                    None => lines.push(format!("      {dash} {key}: {}", spelt(value))),
                }
            }
        }
        lines.join("\n") + "\n"
    }

    fn with_paths(&self, json: Json, place: &dyn Fn(&Path) -> String) -> Json {
        match json {
            Json::Array(items) => items.into_iter().map(|item| self.with_paths(item, place)).collect(),
            Json::Object(entries) => {
                let name = entries.get("$file").and_then(Json::as_str).unwrap_or("/");
                match self.setting.files.iter().map(Path::new).find(|path| path.file_name() == Some(name.as_ref())) {
                    Some(path) => json!({"$file": place(path)}),
                    None => entries.into_iter().map(|(key, value)| (key, self.with_paths(value, place))).collect(),
                }
            }
            other => other,
        }
    }
}

/// What each mock or bean gave, in turn.
fn answers(family: &Family, field: &str, several: fn(Vec<Json>) -> Json) -> Object {
    let mut turns = IndexMap::<String, Vec<Json>>::new();
    for detail in family.facts.iter().filter(|fact| fact.kind == "call").map(|fact| parse(fact.detail.as_ref())) {
        if let (Some(key), Some(answer)) = (detail["key"].as_str(), detail.get(field)) {
            turns.entry(key.to_owned()).or_default().push(answer.clone());
        }
    }
    let spelt = |mut all: Vec<Json>| {
        // The last one repeats by itself.
        while all.len() > 1 && all[all.len() - 1] == all[all.len() - 2] {
            all.pop();
        }
        if all.len() == 1 { all.remove(0) } else { several(all) }
    };
    turns.into_iter().map(|(key, all)| (key, spelt(all))).collect()
}

fn steps(family: &Family) -> Vec<Json> {
    let (mut steps, mut now) = (Vec::<Json>::new(), family.instances[0].started);
    let mut wait_until = |time: i64, steps: &mut Vec<Json>| {
        steps.extend((time > now).then(|| json!({"wait": spell_period(Period::millis(time - now))})));
        now = now.max(time);
    };
    let moments = moments(family);
    for moment in moments.chunk_by(|one, other| one.0 == other.0) {
        let (step, time, _) = moment[0];
        let facts = || {
            moment.iter().filter_map(|(.., what)| if let Happening::Began(fact) = what { Some(*fact) } else { None })
        };
        let action =
            family.actions.binary_search_by_key(&step, |action| action.step).ok().map(|at| &family.actions[at]);
        let reached = facts().find(|fact| fact.kind == "reached").and_then(|fact| fact.detail.as_ref());
        if let Json::Object(mut request) = parse(action.map(|it| &it.request).or(reached)) {
            wait_until(time, &mut steps);
            request.retain(|key, _| !matches!(key.as_str(), "name" | "on" | "starts"));
            let response =
                parse(action.filter(|action| action.status == "refused").and_then(|it| it.response.as_ref()));
            let takes_an_offer = request.contains_key("where")
                || action.is_some_and(|action| !matches!(&*action.verb, "message" | "signal" | "event" | "set" | "do"));
            match response["status"].as_u64() {
                Some(status) if takes_an_offer => request.insert("rejected".to_owned(), json!({"status": status})),
                Some(_) => request.insert("rejected".to_owned(), true.into()),
                None => None,
            };
            steps.push(request.into());
        }
        for incident in facts().filter(|fact| fact.kind == "incident" && fact.end_step != Some(step)) {
            wait_until(time, &mut steps);
            steps.push(json!({"expect": {"incident": {"at": incident.activity.as_deref()}}}));
        }
    }
    moments.last().into_iter().for_each(|(_, time, _)| wait_until(*time, &mut steps));
    steps.push(json!({"expect": ending(family)}));
    steps
}

fn ending(family: &Family) -> Object {
    let (root, mut expected) = (&family.instances[0], Object::new());
    expected.insert("ended".to_owned(), root.outcome.as_deref().map_or(root.ended.is_some().into(), Json::from));
    if root.ended.is_none() {
        let tokens = family.facts.iter().filter(|fact| fact.kind == "token" && fact.ended.is_none());
        expected.insert("waiting_at".to_owned(), tokens.map(|fact| fact.activity.as_deref()).collect());
    }
    let mut vars = Object::new();
    for change in family.changes.iter().filter(|change| change.instance == root.id && change.scope == 0) {
        match value_of(change) {
            Some(runthrough_core::Value::File(_)) => vars.insert(change.name.to_string(), json!({"$exists": true})),
            Some(value) => vars.insert(change.name.to_string(), of_value(&value)),
            None => vars.shift_remove(change.name.as_str()),
        };
    }
    expected.extend((!vars.is_empty()).then(|| ("vars".to_owned(), vars.into())));
    let mut visits = IndexMap::<&str, u64>::new();
    family.activities.iter().for_each(|activity| *visits.entry(&activity.activity).or_default() += 1);
    expected.extend((!visits.is_empty()).then(|| ("visited".to_owned(), visits.into_iter().collect())));
    expected
}
