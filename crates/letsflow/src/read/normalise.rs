//! Writes out a valid scenario's defaults and short spellings. Expressions read the result as `scenario`.

use crate::data::is_function;
use crate::js::{Js, object};
use crate::model::selects;
use crate::schema;
use runthrough_core::{Name, Value, Vars, format_name};

pub const SCENARIO: &str = "https://schemas.letsflow.io/v1.0/scenario";

pub fn is_end_key(key: &str) -> bool {
    key.len() > 2 && key.starts_with('(') && key.ends_with(')')
}

/// The length of a period, if it is one.
pub fn seconds(period: &Value) -> Option<i64> {
    let Some(text) = period.as_str() else { return period.as_i64().filter(|seconds| *seconds >= 0) };
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit = match unit.trim_start() {
        "s" | "second" | "seconds" => 1,
        "m" | "minute" | "minutes" => 60,
        "h" | "hour" | "hours" => 3600,
        "d" | "day" | "days" => 86_400,
        "w" | "week" | "weeks" => 604_800,
        _ => return None,
    };
    count.parse::<i64>().ok()?.checked_mul(unit)
}

pub fn normalise(written: &Value) -> Value {
    let mut scenario = overlay(object([("$schema", SCENARIO.into())]), written);
    let actors = object([("actor", object([("title", "actor".into())]))]);
    fill(&mut scenario, [("title", "".into()), ("description", "".into()), ("tags", Value::list([]))]);
    fill(&mut scenario, [("actors", actors), ("actions", object([])), ("vars", object([])), ("result", object([]))]);
    each(scenario.at_mut("actors"), actor);
    each(scenario.at_mut("actions"), action);
    let actions = scenario.at("actions").clone();
    each(scenario.at_mut("states"), |key, value| state(key, value, &actions));
    if let Some(any) = scenario.at_mut("states").object_mut().remove("*") {
        each(scenario.at_mut("states"), |_, state| merge_wildcard(state, &any));
    }
    schema::expand_all(scenario.at_mut("vars"));
    each(scenario.at_mut("vars"), |key, var| {
        if var.as_map().is_some() {
            fill(var, [("title", title(key))]);
        }
    });
    match scenario.at_mut("result") {
        Value::Text(text) => *scenario.at_mut("result") = schema::from_text(text),
        result => schema::expand(result),
    }
    add_implicit_actions(&mut scenario);
    add_implicit_end_states(scenario.at_mut("states"));
    each(scenario.at_mut("states"), |_, state| add_implicit_notifications(state));
    scenario
}

fn each(map: &mut Value, mut change: impl FnMut(&str, &mut Value)) {
    let keys: Vec<Name> = map.members().into_iter().map(|(key, _)| key.clone()).collect();
    keys.iter().for_each(|key| change(key, map.at_mut(key)));
}

/// Sets the members that are missing or null.
fn fill<const N: usize>(map: &mut Value, defaults: [(&str, Value); N]) {
    for (key, default) in defaults {
        if map.at(key).is_null() {
            *map.at_mut(key) = default;
        }
    }
}

fn overlay(mut base: Value, over: &Value) -> Value {
    over.as_map().into_iter().for_each(|over| base.object_mut().merge(over));
    base
}

fn or(value: &Value, default: impl Into<Value>) -> Value {
    if value.is_null() { default.into() } else { value.clone() }
}

fn listed(value: &Value) -> Value {
    value.one_or_many().to_vec().into()
}

fn query(text: &str) -> Value {
    object([("<ref>", text.into())])
}

pub fn title(key: &str) -> Value {
    key.strip_suffix('*').unwrap_or(key).replacen('_', " ", 1).trim().into()
}

fn actor(key: &str, actor: &mut Value) {
    fill(actor, [("title", title(key))]);
    if actor.has("$ref") {
        return;
    }
    let string = || object([("type", "string".into())]);
    let role = Value::list([string(), object([("type", "array".into()), ("items", string())])]);
    fill(actor, [("type", "object".into())]);
    let own = [("id", string()), ("title", string()), ("role", object([("oneOf", role)]))];
    actor.at_mut("properties").object_mut().extend(own);
    schema::expand(actor);
}

fn action(key: &str, action: &mut Value) {
    fill(action, [("title", title(key)), ("description", "".into()), ("if", true.into()), ("actor", "*".into())]);
    fill(action, [("response", object([]))]);
    if !is_function(action.at("actor")) {
        *action.at_mut("actor") = listed(action.at("actor"));
    }
    let response = action.at_mut("response");
    if let Value::Text(text) = response {
        *response = schema::from_text(text);
    }
    if !is_function(response) {
        schema::expand(response);
    }
    let update = |update: &Value| {
        let value = update.get("value").unwrap_or(update.at("data"));
        object([
            ("set", update.get("set").unwrap_or(update).clone()),
            ("value", or(value, query("current.response"))),
            ("stub", update.at("stub").clone()),
            ("mode", or(update.at("mode"), "replace")),
            ("if", or(update.at("if"), true)),
        ])
    };
    *action.at_mut("update") = Value::list(action.at("update").one_or_many().iter().map(update));
}

fn state(key: &str, state: &mut Value, actions: &Value) {
    fill(state, [("title", title(key)), ("description", "".into()), ("instructions", object([]))]);
    if state.has("goto") {
        let log = state.at("log").clone();
        let moved = ["on", "by", "after", "goto"].map(|key| Some((key, state.object_mut().remove(key)?)));
        let mut only = Value::map(moved.into_iter().flatten().collect());
        let is_action = !only.at("on").is_null();
        *only.at_mut("log") = log;
        transition(&mut only, is_action);
        *state.at_mut("transitions") = Value::list([only]);
    } else if state.has("transitions") {
        state.at_mut("transitions").list_mut().iter_mut().for_each(|each| transition(each, each.has("on")));
    } else {
        *state.at_mut("tag") = listed(&or(state.at("tag"), key));
    }
    let notifications = state.at("notify").one_or_many().iter().map(|entry| notification(entry, state, actions));
    *state.at_mut("notify") = Value::list(notifications);
}

fn transition(transition: &mut Value, logs_action: bool) {
    match seconds(transition.at("after")) {
        Some(seconds) => *transition.at_mut("after") = Value::integer(seconds),
        None => *transition.at_mut("by") = listed(&or(transition.at("by"), "*")),
    }
    fill(transition, [("if", true.into())]);
    let log = transition.at_mut("log");
    let (title, description, logged) = match logs_action && *log != Value::Bool(false) {
        true => (query("current.action.title"), query("current.action.description"), true),
        false => ("".into(), "".into(), log.truthy()),
    };
    *log = overlay(object([("title", title), ("description", description), ("if", logged.into())]), log);
}

fn action_transitions(state: &Value) -> impl Iterator<Item = &Value> {
    state.at("transitions").items().iter().filter(|transition| !transition.at("on").is_null())
}

fn only(mut actions: impl Iterator<Item = Value>) -> Value {
    actions.next().filter(|_| actions.next().is_none()).into()
}

fn notification(entry: &Value, state: &Value, actions: &Value) -> Value {
    let service = entry.get("service").unwrap_or(entry).to_text().replacen("service:", "", 1);
    let party = Value::from(format!("service:{service}"));
    let open = action_transitions(state).filter(|transition| {
        let (by, action) = (transition.at("by").items(), actions.at(&transition.at("on").to_text()));
        by.contains(&party) || by.contains(&"*".into()) && action.at("actor").items().contains(&party)
    });
    let mut notification = object([
        ("service", service.into()),
        ("after", Value::integer(seconds(entry.at("after")).unwrap_or(0))),
        ("if", or(entry.at("if"), true)),
        ("trigger", or(entry.at("trigger"), only(open.map(|transition| transition.at("on").clone())))),
    ]);
    if entry.at("message").truthy() {
        *notification.at_mut("message") = entry.at("message").clone();
    }
    notification
}

/// A declared end state gains the transitions too, and so no longer ends the process.
fn merge_wildcard(state: &mut Value, any: &Value) {
    for (key, value) in any.members() {
        match key.as_str() {
            "transitions" | "notify" => state.at_mut(key).list_mut().extend_from_slice(value.items()),
            "instructions" => *state.at_mut(key) = overlay(value.clone(), state.at(key)),
            _ if !state.has(key) => *state.at_mut(key) = value.clone(),
            _ => {}
        }
    }
}

fn add_implicit_actions(scenario: &mut Value) {
    let declared: Vec<&Name> = scenario.at("actors").members().into_iter().map(|(key, _)| key).collect();
    let mut implicit = Value::from(Vars::new());
    for (key, state) in scenario.at("states").members() {
        for transition in action_transitions(state) {
            let name = transition.at("on").to_text();
            let own = format_name!("{key}.{name}");
            if scenario.at("actions").has(&name) || scenario.at("actions").has(&own) {
                continue;
            }
            let action = implicit.at_mut(&own);
            fill(action, [("title", title(&name)), ("description", "".into()), ("if", true.into())]);
            fill(action, [("actor", Value::list([])), ("response", object([])), ("update", Value::list([]))]);
            let by: Vec<Name> = transition.at("by").items().iter().map(Js::to_text).collect();
            let services = by.iter().filter(|party| party.starts_with("service:"));
            let actors = action.at_mut("actor").list_mut();
            for party in declared.iter().copied().filter(|actor| selects(&by, actor)).chain(services) {
                let party = Value::from(party.clone());
                if !actors.contains(&party) {
                    actors.push(party);
                }
            }
        }
    }
    *scenario.at_mut("actions") = overlay(scenario.at("actions").clone(), &implicit);
}

fn add_implicit_end_states(states: &mut Value) {
    let transitions = states.members().into_iter().flat_map(|(_, state)| state.at("transitions").items());
    let ends: Vec<Name> = transitions.map(|each| each.at("goto").to_text()).filter(|key| is_end_key(key)).collect();
    for key in ends {
        let end = object([
            ("title", title(&key[1..key.len() - 1])),
            ("description", "".into()),
            ("instructions", object([])),
            ("notify", Value::list([])),
            ("tag", Value::list([key.clone().into()])),
        ]);
        fill(states, [(key.as_str(), end)]);
    }
}

/// Only `by` counts: a service that is named in an action's `actor` alone is not notified.
fn add_implicit_notifications(state: &mut Value) {
    let mut services = Value::from(Vars::new());
    for transition in action_transitions(state).filter(|each| !each.at("by").items().contains(&"*".into())) {
        for service in transition.at("by").items().iter().filter_map(|party| party.as_str()?.strip_prefix("service:")) {
            services.at_mut(service).list_mut().push(transition.at("on").clone());
        }
    }
    let notify = state.at_mut("notify").list_mut();
    for (service, actions) in services.members() {
        let service = Value::from(service.clone());
        if !notify.iter().any(|entry| *entry.at("service") == service) {
            let trigger = only(actions.items().iter().cloned());
            notify.push(object([("service", service), ("after", 0.into()), ("if", true.into()), ("trigger", trigger)]));
        }
    }
}
