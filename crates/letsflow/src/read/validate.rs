//! Whether a file, as written, is a LetsFlow scenario.

use super::normalise::{SCENARIO, is_end_key, seconds};
use super::{Document, Route, route};
use crate::data::is_function;
use crate::js::Js;
use runthrough_core::{Name, Value};
use runthrough_source::{did_you_mean, nearest};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Text,
    TextOrNull,
    Texts,
    /// One text or a list of them.
    TextOrTexts,
    Map,
    List,
    Period,
    /// A text or a data function.
    Wording,
    /// A truth value or a data function.
    Condition,
}
use Shape::*;

const TOP: &[(&str, Shape)] = &[
    ("id", Text),
    ("name", Text),
    ("version", Text),
    ("title", Text),
    ("description", Text),
    ("tags", Texts),
    ("actors", Map),
    ("actions", Map),
    ("states", Map),
    ("vars", Map),
];
const ACTION: &[(&str, Shape)] = &[("schema", Text), ("title", Text), ("description", Wording), ("if", Condition)];
const STATE: &[(&str, Shape)] = &[
    ("schema", Text),
    ("title", Wording),
    ("description", Wording),
    ("instructions", Map),
    ("tag", TextOrTexts),
    ("transitions", List),
];
const TRANSITION: &[(&str, Shape)] =
    &[("on", TextOrNull), ("by", TextOrTexts), ("after", Period), ("goto", TextOrNull)];
const NOTIFY: &[(&str, Shape)] = &[("service", Text), ("if", Condition), ("after", Period)];
const LOG: &[(&str, Shape)] = &[("title", Wording), ("description", Wording), ("if", Condition)];

/// The remedy of a spelling that we run, though LetsFlow fails on it.
pub const REFUSED: &str = "LetsFlow 1.5 itself refuses this";

pub fn validate(document: &mut Document) {
    let scenario = document.value.clone();
    if !scenario.at("states").has("initial") {
        let remedy = "a LetsFlow scenario has `states`, and among them `initial`";
        return document.error(&["states".into()], "the state `initial` is missing", remedy);
    }
    document.shapes(&[], &scenario, TOP);
    if scenario.get("$schema").is_some_and(|uri| uri.as_str() != Some(SCENARIO)) {
        document.error(&["$schema".into()], "this `$schema` is not that of a scenario", format!("write {SCENARIO}"));
    }
    if scenario.at("id").as_str().is_some_and(|id| id.len() < 36 || uuid::Uuid::try_parse(id).is_err()) {
        document.error(&["id".into()], "`id` must be a UUID", "leave it out to have one made");
    }
    if scenario.has("name") && !scenario.has("version") {
        document.error(&["name".into()], "a scenario with a `name` needs a `version`", "add `version: '1.0'`");
    }
    for (key, actor) in scenario.at("actors").members().into_iter().filter(|(_, actor)| !actor.is_null()) {
        let at = ["actors".into(), key.clone()];
        document.shapes(&at, actor, &[("role", TextOrTexts), ("properties", Map)]);
        if actor.get("type").is_some_and(|kind| kind.as_str() != Some("object")) {
            document.error(&route(&at, "type"), "an actor's `type` must be `object`", "leave it out");
        }
    }
    for (key, action) in scenario.at("actions").members().into_iter().filter(|(_, action)| !action.is_null()) {
        document.action(&["actions".into(), key.clone()], action, &scenario);
    }
    for (key, state) in scenario.at("states").members() {
        document.state(&["states".into(), key.clone()], state, &scenario);
    }
}

fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = (&'a Name, &'a Value)>, otherwise: &str) -> String {
    let near = nearest(typed, known.into_iter().map(|(key, _)| key.as_str()));
    near.map_or(otherwise.to_owned(), did_you_mean)
}

impl Document<'_> {
    fn shapes(&mut self, at: &Route, value: &Value, shapes: &[(&str, Shape)]) {
        self.shape(at, value, Map);
        for (key, shape) in shapes {
            if let Some(member) = value.get(key) {
                self.shape(&route(at, key), member, *shape);
            }
        }
    }

    fn shape(&mut self, at: &Route, value: &Value, shape: Shape) {
        if matches!(shape, Wording | Condition) && is_function(value) {
            return self.function(at, value);
        }
        let text = value.as_str().is_some();
        let texts = value.as_list().is_some_and(|items| items.iter().all(|item| item.as_str().is_some()));
        let (fits, wanted) = match shape {
            Text => (text, "a string"),
            TextOrNull => (text || value.is_null(), "a string or ~"),
            Texts => (texts, "a list of strings"),
            TextOrTexts => (text || texts, "a string or a list of strings"),
            Map => (value.as_map().is_some(), "a map"),
            List => (value.as_list().is_some(), "a list"),
            Period => (seconds(value).is_some(), "whole seconds, or a period such as 30m, 2 hours or 1w"),
            Wording => (text, "a string, or a !ref, !tpl or !select"),
            Condition => (value.as_bool().is_some(), "true or false, or a !ref, !tpl or !select"),
        };
        if !fits {
            let name = at.iter().rev().find(|key| key.parse::<usize>().is_err()).map_or("the file", |key| key);
            let remedy = match (shape, value.kind()) {
                (Condition, "string") => "put !ref before the expression",
                (Text | TextOrNull | Wording, "number" | "boolean") => "put it in quotes",
                _ => "",
            };
            self.error(at, format!("`{name}` must be {wanted}, not {}", value.kind()), remedy);
        }
    }

    fn function(&mut self, at: &Route, function: &Value) {
        if ["<ref>", "<tpl>", "<select>"].iter().filter(|key| function.has(key)).count() > 1 {
            self.error(at, "a data function has only one of <ref>, <tpl> and <select>", "");
        }
        self.shapes(at, function, &[("<ref>", Text)]);
        if let Some(parts) = function.get("<tpl>").filter(|parts| parts.as_str().is_none()) {
            let known = |(key, _): &(&Name, &Value)| matches!(key.as_str(), "template" | "view" | "partials");
            if !parts.has("template") || !parts.members().iter().all(known) {
                self.error(at, "a !tpl is a string, or a map of `template` and perhaps `view` and `partials`", "");
            }
            self.shapes(at, parts, &[("template", Wording), ("view", Map), ("partials", Map)]);
            if parts.at("view").has("<ref>") {
                self.warn(&route(at, "view"), "the `view` is a !ref", format!("{REFUSED}; write a map of !ref values"));
            }
        }
        if function.at("<select>").at("$").as_map().is_some() {
            self.shape(&route(at, "$"), function.at("<select>").at("$"), Wording);
        }
        if function.get("<select>").is_some_and(|options| matches!(options.at("$").kind(), "null" | "array")) {
            self.error(at, "a !select needs the key `$`", "give it the value to choose by, as in `$: !ref vars.kind`");
        }
    }

    fn action(&mut self, at: &Route, action: &Value, scenario: &Value) {
        self.shapes(at, action, ACTION);
        let actors = scenario.at("actors");
        let at_actor = route(at, "actor");
        for actor in action.get("actor").map_or(&[][..], |a| a.as_list().unwrap_or(std::slice::from_ref(a))) {
            self.shape(&at_actor, actor, Wording);
            let Some(key) = actor.as_str() else { continue };
            let declared = if actors.is_null() { key == "actor" } else { actors.has(key) };
            if !declared && key != "*" && !key.starts_with("service:") {
                let remedy = suggestion(key, actors.members(), "declare it under `actors`, or write service:NAME");
                self.error(&at_actor, format!("`{key}` must reference an actor or service"), remedy);
            }
        }
        let Some(updates) = action.get("update").filter(|updates| updates.as_str().is_none()) else { return };
        for (index, update) in updates.as_list().unwrap_or(std::slice::from_ref(updates)).iter().enumerate() {
            let at = route(&route(at, "update"), index);
            self.shapes(&at, update, &[("set", Wording), ("if", Condition)]);
            if update.as_map().is_some() && !update.has("set") {
                self.error(&at, "this update has no `set`", "name what it changes, as in `set: vars.amount`");
            }
            if update.get("mode").is_some_and(|mode| !matches!(mode.as_str(), Some("replace" | "merge" | "append"))) {
                self.error(&route(&at, "mode"), "`mode` must be replace, merge or append", "");
            }
            if update.has("data") && !update.has("value") {
                let remedy = "rename it: LetsFlow 1.0.1 and later ignore `data` and store the response";
                self.warn(&route(&at, "data"), "`data` is read as `value`, whose old name it is", remedy);
            }
        }
    }

    fn state(&mut self, at: &Route, state: &Value, scenario: &Value) {
        let key = &at[1];
        if state.is_null() && is_end_key(key) {
            return self.warn(at, "this end state is empty", format!("{REFUSED}; remove it, or write {{}}"));
        }
        self.shapes(at, state, STATE);
        for (actor, text) in state.at("instructions").members() {
            self.shape(&route(&route(at, "instructions"), actor), text, Wording);
        }
        if let Some(notify) = state.get("notify") {
            for (index, entry) in notify.as_list().unwrap_or(std::slice::from_ref(notify)).iter().enumerate() {
                self.notify(&route(&route(at, "notify"), index), entry);
            }
        }
        let single = ["on", "after", "goto"].iter().any(|key| state.has(key));
        if let Some(transitions) = state.get("transitions") {
            for extra in ["on", "by", "after", "goto", "log"].into_iter().filter(|key| state.has(key)) {
                let message = format!("a state with `transitions` must not have `{extra}`");
                self.error(&route(at, extra), message, "move it into a transition");
            }
            for (index, transition) in transitions.items().iter().enumerate() {
                let at = route(&route(at, "transitions"), index);
                self.shapes(&at, transition, &[("if", Condition)]);
                if transition.as_map().is_some() {
                    self.transition(&at, transition, scenario);
                }
            }
        } else if single {
            self.transition(at, state, scenario);
            if state.get("on").is_some_and(Value::is_null) && state.has("by") {
                self.error(&route(at, "by"), "nobody performs `on: ~`, so it takes no `by`", "remove `by`");
            }
            if state.get("goto").is_some_and(Value::is_null) {
                self.warn(&route(at, "goto"), "`goto: ~` stands outside `transitions`", REFUSED);
            }
        } else if key != "*" && !is_end_key(key) && state.as_map().is_some() {
            let remedy = format!("add `on`, `after` or `transitions`; an end state is written ({key})");
            self.error(at, format!("the state `{key}` has no transition"), remedy);
        }
    }

    fn transition(&mut self, at: &Route, transition: &Value, scenario: &Value) {
        self.shapes(at, transition, TRANSITION);
        if transition.has("on") == transition.has("after") {
            self.error(at, "a transition has either `on` or `after`", "for an automatic one, write `on: ~`");
        }
        if transition.has("after") && transition.has("by") {
            self.error(&route(at, "by"), "a transition with `after` must not have `by`", "remove `by`");
        }
        let states = scenario.at("states");
        match transition.get("goto") {
            None => self.error(at, "this transition has no `goto`", "name a state, or write `goto: ~` to stay"),
            Some(Value::Text(goto)) if goto == "*" || !states.has(goto) && !is_end_key(goto) => {
                let remedy = suggestion(goto, states.members(), &format!("declare it, or write ({goto}) to end there"));
                self.error(&route(at, "goto"), format!("`{goto}` must reference a state"), remedy);
            }
            Some(_) => {}
        }
        if let Some(log) = transition.get("log").filter(|log| **log != Value::Bool(false)) {
            self.shapes(&route(at, "log"), log, LOG);
        }
    }

    fn notify(&mut self, at: &Route, entry: &Value) {
        if entry.as_str().is_some() {
            return;
        }
        self.shapes(at, entry, NOTIFY);
        if entry.as_map().is_some() && !entry.has("service") {
            self.error(at, "this notification names no `service`", "");
        }
        if entry.at("trigger").truthy() {
            self.shape(&route(at, "trigger"), entry.at("trigger"), Wording);
        }
        match entry.get("message") {
            Some(message) if message.has("<select>") => {
                self.warn(&route(at, "message"), "the `message` is a !select", REFUSED)
            }
            Some(message) if message.as_map().is_none() || is_function(message) => {
                self.shape(&route(at, "message"), message, Wording);
            }
            Some(message) => self.shapes(&route(at, "message"), message, &[("schema", Text)]),
            None => {}
        }
    }
}
