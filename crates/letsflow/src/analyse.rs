//! What LetsFlow accepts in a model though it is probably a mistake.

use crate::data::Data;
use crate::js::{Js, path};
use crate::model::{Model, Transition, Trigger, declared};
use crate::process::may_set;
use crate::read::{Document, Route, route, transition_route};
use runthrough_core::{Name, Value};
use runthrough_source::{Severity, did_you_mean, nearest, slip};
use rustc_hash::FxHashSet;

pub fn analyse(document: &mut Document, model: &Model) {
    reachability(document, model);
    for state in &model.states {
        for (index, transition) in state.transitions.iter().enumerate() {
            let at = transition_route(document, &state.key, index);
            // The wildcard state's transitions are fallbacks by design.
            if at[1] != "*" && state.transitions.iter().enumerate().any(|other| shadows(other, (index, transition))) {
                document.warn(&at, "this transition is never taken", "another one without `if` always goes before it");
            }
            for party in transition.by.iter().filter(|party| *party != "*" && !party.starts_with("service:")) {
                if declared(&model.actors, party).is_none() {
                    let near = nearest(party, model.actors.keys().map(Name::as_str));
                    let remedy = near.map_or("declare it under `actors`".into(), did_you_mean);
                    document.warn(&route(&at, "by"), format!("there is no actor `{party}`"), remedy);
                }
            }
        }
    }
    let written = document.value.clone();
    for (key, state) in written.at("states").members() {
        let at = ["states".into(), key.clone()];
        if state.has("goto") && state.has("if") {
            document.warn(&route(&at, "if"), "this `if` has no effect", "move the transition into `transitions`");
        }
        if key.starts_with('(') && model.scenario.at("states").at(key).has("transitions") {
            let remedy = "a declared end state gains the transitions of `*`; move those into the other states";
            document.warn(&at, format!("`{key}` has transitions, so it does not end the process"), remedy);
        }
    }
    own_keys(document, &written);
    actions(document, model, &written);
    expressions(document, &[], &written);
    document.findings.sort_by_key(|finding| (finding.line, finding.column));
    document.findings.dedup();
}

/// LetsFlow keeps any key that it does not know as the author's own, also a misspelt one.
fn own_keys(document: &mut Document, written: &Value) {
    const TOP: &str = "$schema schema id name version title description tags actors actions vars result states";
    const ACTION: &str = "schema title description actor if response update";
    const STATE: &str = "schema title description instructions notify tag transitions on after by if goto log";
    const TRANSITION: &str = "on after by if goto log";
    let mut check = |at: &Route, value: &Value, known: &str| {
        for (key, _) in value.members().into_iter().filter(|(key, _)| key.len() > 2) {
            if let Some(meant) = slip(key, known.split(' ')).filter(|meant| !value.has(meant)) {
                document.warn(&route(at, key), format!("`{key}` has no effect"), did_you_mean(meant));
            }
        }
    };
    check(&[], written, TOP);
    for (key, action) in written.at("actions").members() {
        check(&["actions".into(), key.clone()], action, ACTION);
    }
    for (key, state) in written.at("states").members() {
        let at = ["states".into(), key.clone()];
        check(&at, state, STATE);
        for (index, transition) in state.at("transitions").items().iter().enumerate() {
            check(&route(&route(&at, "transitions"), index), transition, TRANSITION);
        }
    }
}

fn shadows((first_index, first): (usize, &Transition), (index, second): (usize, &Transition)) -> bool {
    let admits_all = second.by.iter().all(|party| crate::model::selects(&first.by, party));
    matches!(first.condition, Data::Fixed(Value::Bool(true)))
        && match (&first.trigger, &second.trigger) {
            (Trigger::After(a), Trigger::After(b)) => (a, first_index) < (b, index),
            (a, b) => a == b && first_index < index && admits_all,
        }
}

fn reachability(document: &mut Document, model: &Model) {
    let mut reached = vec![false; model.states.len()];
    let mut next = vec![model.initial];
    while let Some(state) = next.pop() {
        if !std::mem::replace(&mut reached[state], true) {
            next.extend(model.states[state].transitions.iter().filter_map(|transition| transition.goto));
        }
    }
    for (state, _) in model.states.iter().zip(&reached).filter(|(_, reached)| !**reached) {
        if document.value.at("states").has(&state.key) {
            let message = format!("the state `{}` cannot be reached from `initial`", state.key);
            document.warn(&["states".into(), state.key.clone()], message, "name it in a `goto`, or remove it");
        }
    }
    if !model.states.iter().zip(reached).any(|(state, reached)| reached && state.end.is_some()) {
        document.warn(&["states".into()], "the process can never end", "an end state's name is in parentheses: (done)");
    }
}

fn actions(document: &mut Document, model: &Model, written: &Value) {
    let mut used = FxHashSet::default();
    for state in &model.states {
        for transition in &state.transitions {
            if let Trigger::Action(name) = &transition.trigger {
                used.extend([name.to_string(), format!("{}.{name}", state.key)]);
            }
        }
    }
    for (key, _) in written.at("actions").members() {
        let at = ["actions".into(), key.clone()];
        if !used.contains(key.as_str()) {
            document.warn(
                &at,
                format!("no transition is `on: {key}`"),
                "check the spelling there, or remove the action",
            );
        }
        for (index, update) in model.scenario.at("actions").at(key).at("update").items().iter().enumerate() {
            if let Some(target) = update.at("set").as_str().filter(|target| !may_set(target)) {
                let at = route(&route(&route(&at, "update"), index), "set");
                let remedy = "set `title`, or a path in `vars`, `actors`, `current.actor` or `result`";
                document.report(Severity::Unsupported, &at, format!("an update cannot set `{target}`"), remedy);
            }
        }
    }
}

fn expressions(document: &mut Document, at: &Route, value: &Value) {
    if value.as_str().is_some() {
        return;
    }
    if !value.has("<ref>") && value.at("<tpl>").as_str().is_none() {
        return path::spread(value).iter().for_each(|(key, part)| expressions(document, &route(at, key), part));
    }
    match Data::new(value) {
        Data::Query(_, Err(cause)) | Data::Template(_, Err(cause)) => {
            let remedy = "a step that evaluates it fails, in LetsFlow too";
            document.report(Severity::Unsupported, at, format!("syntax error: {cause}"), remedy);
        }
        Data::Query(_, Ok(query)) => {
            for (message, remedy) in query.traps() {
                document.warn(at, message, remedy);
            }
        }
        _ => {}
    }
}
