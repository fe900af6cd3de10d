//! A normalised scenario as tables, with its expressions parsed.

use crate::Raised;
use crate::data::Data;
use crate::js::{Js, json, object};
use crate::schema::{self, Library, Schema};
use runthrough_core::{Name, Value, Vars, format_name};
use rustc_hash::FxHashMap;
use uuid::Uuid;

#[derive(Debug)]
pub struct Model {
    /// With its `id`.
    pub scenario: Value,
    pub states: Vec<State>,
    pub initial: usize,
    pub actions: FxHashMap<Name, Action>,
    /// Without `role`, which is no keyword.
    pub actors: FxHashMap<Name, Schema>,
    pub vars: FxHashMap<Name, Schema>,
    pub result: Schema,
    pub library: Library,
    /// Every `service:NAME` that some action names as its actor.
    pub services: Vec<Name>,
    pub memory: Memory,
}

#[derive(Debug)]
pub struct State {
    pub key: Name,
    /// All but the transitions.
    pub data: Data,
    pub transitions: Vec<Transition>,
    /// The tags of an end state; `None` for a state with transitions.
    pub end: Option<Vec<Value>>,
}

#[derive(Debug)]
pub struct Transition {
    /// Its position among the outline's flows.
    pub flow: u32,
    pub trigger: Trigger,
    pub by: Vec<Name>,
    /// `None` stays in the state.
    pub goto: Option<usize>,
    pub condition: Data,
    pub log: Data,
    /// The author's own keys, which are evaluated for nothing but their errors.
    pub extra: Data,
}

#[derive(Debug, PartialEq)]
pub enum Trigger {
    Action(Name),
    Automatic,
    /// In seconds.
    After(u64),
}

#[derive(Debug)]
pub struct Action {
    /// All but the updates.
    pub data: Data,
    /// As written, with its data functions.
    pub response_schema: Value,
    /// `None` if data functions compute a part of it.
    pub response: Option<Schema>,
    pub updates: Vec<Data>,
}

/// How much of a process's past its expressions can read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Nothing,
    Last,
    All,
}

/// The pattern that a key such as `person_1` matches.
pub fn pattern(key: &str) -> Option<Name> {
    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < key.len()).then(|| format_name!("{stem}*"))
}

/// Whether a `by` list admits this party.
pub fn selects(by: &[Name], key: &str) -> bool {
    by.iter().any(|entry| entry == "*" || entry == key || entry.ends_with('*') && pattern(key).as_ref() == Some(entry))
}

/// The entry for a key, or for the pattern that it matches.
pub fn declared<'a>(schemas: &'a FxHashMap<Name, Schema>, key: &str) -> Option<(&'a Name, &'a Schema)> {
    schemas.get_key_value(key).or_else(|| schemas.get_key_value(&pattern(key)?))
}

fn without(value: &Value, keys: &[&str]) -> Value {
    let kept = value.members().into_iter().filter(|(key, _)| !keys.contains(&key.as_str()));
    Value::map(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
}

impl Model {
    pub fn new(normalised: Value, library: Library) -> Model {
        let written = normalised.at("states").members();
        let positions: FxHashMap<&str, usize> = written.iter().map(|(key, _)| key.as_str()).zip(0..).collect();
        let mut flows = 0..;
        let mut transition = |value: &Value| Transition {
            flow: flows.next().unwrap_or_default(),
            trigger: match (value.at("on"), value.at("after").as_i64()) {
                (_, Some(seconds)) => Trigger::After(seconds as u64),
                (Value::Null, _) => Trigger::Automatic,
                (action, _) => Trigger::Action(action.to_text()),
            },
            by: value.at("by").items().iter().map(Js::to_text).collect(),
            goto: value.at("goto").as_str().map(|key| positions[key]),
            condition: Data::new(value.at("if")),
            log: Data::new(value.at("log")),
            extra: Data::new(&without(value, &["on", "by", "after", "goto", "if", "log"])),
        };
        let states = written.iter().map(|(key, state)| State {
            key: (*key).clone(),
            data: Data::new(&without(state, &["transitions"])),
            transitions: state.at("transitions").items().iter().map(&mut transition).collect(),
            end: (!state.has("transitions")).then(|| state.at("tag").items().to_vec()),
        });
        let schema = |value: Value| Schema::new(value, &library);
        let actions = normalised.at("actions").members();
        let action = |value: &Value| Action {
            data: Data::new(&without(value, &["update"])),
            response_schema: value.at("response").clone(),
            response: Data::new(value.at("response")).is_fixed().then(|| schema(value.at("response").clone())),
            updates: value.at("update").items().iter().map(Data::new).collect(),
        };
        let parties = actions.iter().flat_map(|(_, action)| action.at("actor").items()).filter_map(Value::as_str);
        let mut services: Vec<Name> = parties.filter(|party| party.starts_with("service:")).map(Name::from).collect();
        services.sort();
        services.dedup();
        let section = |name: &str| normalised.at(name).members().into_iter();
        let mut scenario = object([("id", normalised.get("id").cloned().unwrap_or_else(|| identify(&normalised)))]);
        scenario.object_mut().merge(normalised.as_map().unwrap_or(&Vars::new()));
        Model {
            scenario,
            states: states.collect(),
            initial: positions["initial"],
            actions: actions.iter().map(|(key, value)| ((*key).clone(), action(value))).collect(),
            actors: section("actors").map(|(key, value)| (key.clone(), schema(without(value, &["role"])))).collect(),
            vars: section("vars").map(|(key, value)| (key.clone(), schema(value.clone()))).collect(),
            result: schema(normalised.at("result").clone()),
            services,
            memory: memory(&normalised, false),
            library,
        }
    }

    /// An action's definition in a state, which may have its own.
    pub fn action(&self, state: &str, name: &str) -> Option<&Action> {
        self.actions.get(&format_name!("{state}.{name}")).or_else(|| self.actions.get(name))
    }

    /// An actor as it comes into a process; `None` if the scenario has no such actor.
    pub fn actor(&self, key: &str, given: &Value) -> Raised<Option<Value>> {
        let Some((entry, schema)) = declared(&self.actors, key) else { return Ok(None) };
        let title = match (schema.value.at("title").to_text(), entry.strip_suffix('*')) {
            (title, _) if title.is_empty() => key.replacen('_', " ", 1).trim().into(),
            (title, Some(stem)) => format_name!("{title} {}", &key[stem.len()..]),
            (title, None) => title,
        };
        let mut actor = Vars::from_iter([("title", title.into())]);
        for values in schema::default_value(&schema.value, &self.library)?.iter().chain([given]) {
            actor.merge(&crate::js::path::spread(values));
        }
        let role = self.scenario.at("actors").at(entry).at("role");
        actor.extend(role.truthy().then(|| ("role", role.clone())));
        Ok(Some(actor.into()))
    }

    /// Whether some update could bring this actor into a process.
    pub fn may_create(&self, key: &str) -> bool {
        let own = format!("actors.{key}");
        let actions = self.scenario.at("actions").members();
        actions.iter().flat_map(|(_, action)| action.at("update").items()).any(|update| {
            let below = |rest: &str| rest.is_empty() || rest.starts_with('.');
            update.at("set").as_str().is_none_or(|path| path == "actors" || path.strip_prefix(&own).is_some_and(below))
        })
    }
}

fn identify(scenario: &Value) -> Value {
    let space = Uuid::new_v5(&Uuid::NAMESPACE_URL, scenario.at("$schema").to_text().as_bytes());
    Uuid::new_v5(&space, json::canonical(scenario).as_bytes()).to_string().into()
}

/// Judges by the words in expressions and templates, and errs towards more.
fn memory(value: &Value, computed: bool) -> Memory {
    let reach = |after: &str| if after.starts_with("[-1]") { Memory::Last } else { Memory::All };
    let most = match value {
        Value::Text(text) if computed => {
            ["previous", "events"].iter().flat_map(|w| text.split(w).skip(1)).map(reach).max()
        }
        Value::List(items) => items.iter().map(|item| memory(item, computed)).max(),
        Value::Map(map) => map.iter().map(|(key, item)| memory(item, computed || key.starts_with('<'))).max(),
        _ => None,
    };
    most.unwrap_or(Memory::Nothing)
}
