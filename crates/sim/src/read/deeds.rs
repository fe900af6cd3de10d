//! The steps of agents and workers: a suite's steps that only act.

use super::without;
use crate::model::Deed;
use crate::notation::verb_of;
use runthrough_core::{Answer, File, Generator, Given, Name, Value, Wording};
use runthrough_scenario::{Action, Read, Reader, Step};
use runthrough_source::yaml::Node;
use std::sync::Arc;

/// The texts of a step that may be generated.
const TEXTS: [&str; 3] = ["as", "business_key", "correlation_key"];

/// A group, an include or a call gives several.
pub(crate) fn read_deeds(reader: &mut Reader, node: &Node, owner: &Name) -> Read<Vec<Deed>> {
    let generated: Vec<_> =
        TEXTS.into_iter().filter(|key| node.get(key).is_some_and(|it| it.map().is_some())).collect();
    let step = reader.step(&without(node, &generated))?;
    let mut texts = Vec::new();
    for (key, text) in generated.into_iter().filter_map(|key| Some((key, node.get(key)?))) {
        let takes_it = matches!(
            (key, &step.action),
            ("as", _) | (_, Action::Message { .. }) | ("business_key", Action::Start { .. })
        );
        if !takes_it {
            return Err(reader.error(text, format!("`{step}` has no key `{key}`")).remedy("remove it"));
        }
        texts.push((Name::new_static(key), reader.generated_text(text)?));
    }
    let mut deeds = Vec::new();
    flatten(step, owner, texts, &mut deeds)?;
    Ok(deeds)
}

/// `arguments` are those that the step inherits.
fn flatten(mut step: Step, owner: &Name, mut arguments: Vec<(Name, Given)>, deeds: &mut Vec<Deed>) -> Read<()> {
    let checks = step.rejected.is_some() || matches!(step.action, Action::Decide { result: Some(_), .. });
    let holds_steps = matches!(step.action, Action::Group { .. } | Action::Call { .. });
    if checks || !step.before.is_empty() || !step.after.is_empty() || verb_of(&step).is_none() && !holds_steps {
        let remedy = "to let time pass, give the next state a `delay`; to check something, write a validation";
        return Err(step
            .place
            .error(format!("in a simulation a step only acts, and `{step}` does more"))
            .remedy(remedy));
    }
    let is_call = matches!(step.action, Action::Call { .. });
    if is_call && (!step.filter.is_empty() || step.any(&|inner| matches!(inner.action, Action::Set))) {
        let error = step.place.error("in a simulation `call` cannot pick an instance for `where` or `set`");
        return Err(error.remedy("write the steps without it; they reach the tasks of called instances"));
    }
    let mut put = |key: &'static str, given: Option<Given>| {
        arguments.retain(|(known, _)| *known != key || given.is_none());
        arguments.extend(given.map(|given| (Name::new_static(key), given)));
    };
    let text = |key: &mut Option<Wording>| key.take().map(|key| Given::Value(key.tail.into()));
    put("as", step.actor.take().map(|actor| Given::Value(actor.into())));
    let data = std::mem::take(&mut step.data);
    let key = if matches!(step.action, Action::Set) {
        "set"
    } else if step.as_form {
        "form"
    } else {
        "with"
    };
    put(key, (step.as_form || !data.is_empty()).then_some(Given::Map(data)));
    match &mut step.action {
        Action::Start { business_key, .. } => put("business_key", text(business_key)),
        Action::Message { business_key, correlation_key, .. } => {
            put("business_key", text(business_key));
            put("correlation_key", text(correlation_key));
        }
        Action::Do(_, response) => put("with", response.take()),
        Action::Work(_, Answer::Fail { reason }) if reason == "failed by the scenario" => *reason = "failed".into(),
        Action::Group { steps, .. } | Action::Call { steps, .. } => {
            return std::mem::take(steps).into_iter().try_for_each(|inner| {
                flatten(Step { on: inner.on.clone().or(step.on.clone()), ..inner }, owner, arguments.clone(), deeds)
            });
        }
        _ => {}
    }
    deeds.push(Deed { owner: owner.clone(), step, arguments });
    Ok(())
}

/// The files in the deeds' data. A stream knows them only by their names.
pub(super) fn files(deeds: &[Deed]) -> Read<Vec<Arc<File>>> {
    let mut files: Vec<Arc<File>> = Vec::new();
    for deed in deeds {
        let mut unread: Vec<Given> = deed.arguments.iter().map(|(_, given)| given.clone()).collect();
        while let Some(given) = unread.pop() {
            match given {
                Given::Value(Value::File(file)) if files.iter().any(|it| it.name == file.name && *it != file) => {
                    let error =
                        deed.step.place.error(format!("another file in the data is also named `{}`", file.name));
                    return Err(error.remedy("rename one"));
                }
                Given::Value(Value::File(file)) => files.push(file),
                Given::Value(Value::List(items)) => unread.extend(items.iter().cloned().map(Given::Value)),
                Given::Value(Value::Map(entries)) => unread.extend(entries.values().cloned().map(Given::Value)),
                Given::List(items) => unread.extend(items),
                Given::Map(entries) => unread.extend(entries.into_iter().map(|(_, item)| item)),
                Given::Drawn(generator) => {
                    if let Generator::Pick(choices) = &*generator {
                        unread.extend(choices.iter().map(|(choice, _)| choice.clone()));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(files)
}
