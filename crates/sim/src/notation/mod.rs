//! Values and steps in JSON, spelt as suites spell them, so that no type is lost on the way through the store.

mod durations;

pub use durations::spell_duration;
pub(crate) use durations::spell_period;

use runthrough_core::{Answer, Comparison, File, Given, Matcher, Name, Reply, Turn, Value, Vars};
use runthrough_scenario::{Action, Opening, Step};
use runthrough_source::yaml::scalar;
use serde_json::{Map, Value as Json, json};
use std::sync::Arc;

pub(crate) type Object = Map<String, Json>;

pub(crate) fn of_value(value: &Value) -> Json {
    match value {
        Value::Long(number) if i32::try_from(*number).is_ok() => json!({"$long": number}),
        Value::Double(number) if !number.is_finite() => json!({"$double": number.to_string()}),
        Value::Date(time) => json!({"$date": time.to_string()}),
        Value::List(items) => items.iter().map(of_value).collect(),
        Value::Map(entries) if entries.keys().any(|key| key.starts_with('$')) => json!({"$literal": Json::from(value)}),
        Value::Map(entries) => of_vars(entries),
        Value::Json(content) => json!({"$json": Json::from(&**content)}),
        Value::Xml(text) => json!({"$xml": text.as_str()}),
        Value::File(file) => json!({"$file": file.name.as_str()}),
        Value::Object(object) if object.plain().is_some() => of_value(value.plain()),
        _ => Json::from(value),
    }
}

pub(crate) fn of_vars(vars: &Vars) -> Json {
    vars.iter().map(|(name, value)| (name.as_str(), of_value(value))).collect()
}

pub(crate) fn of_given(given: &Given) -> Json {
    match given {
        Given::Value(value) => of_value(value),
        Given::Now(period) => json!({"$now": spell_period(*period)}),
        Given::Expression(text) => json!({"$expr": text.as_str()}),
        Given::List(items) => items.iter().map(of_given).collect(),
        Given::Map(entries) => of_entries(entries),
        Given::Slot(_) | Given::Drawn(_) => unreachable!("a simulation has no examples, and draws before it writes"),
    }
}

pub(crate) fn of_entries(entries: &[(Name, Given)]) -> Json {
    entries.iter().map(|(name, given)| (name.as_str(), of_given(given))).collect()
}

/// The inverse of [`of_given`]. A file that is not among `files` comes back empty.
pub(crate) fn to_given(json: &Json, files: &[Arc<File>]) -> Given {
    let entries = match json {
        Json::Array(items) => return Given::List(items.iter().map(|item| to_given(item, files)).collect()),
        Json::Object(entries) => entries,
        scalar => return Given::Value(scalar.into()),
    };
    let typed = entries.iter().next().and_then(|(key, content)| {
        Some(Given::Value(match key.as_str() {
            "$now" => return content.as_str()?.parse().ok().map(Given::Now),
            "$expr" => return Some(Given::Expression(content.as_str()?.into())),
            "$long" => Value::Long(content.as_i64()?),
            "$double" => Value::Double(content.as_str()?.parse().ok()?),
            "$date" => Value::Date(content.as_str()?.parse().ok()?),
            "$literal" => content.into(),
            "$json" => Value::Json(Arc::new(content.into())),
            "$xml" => Value::Xml(content.as_str()?.into()),
            "$file" => {
                let name = content.as_str()?;
                let known = files.iter().find(|file| file.name == name).cloned();
                Value::File(known.unwrap_or_else(|| Arc::new(File { name: name.into(), bytes: Vec::new() })))
            }
            _ => return None,
        }))
    });
    typed.unwrap_or_else(|| Given::Map(entries.iter().map(|(key, it)| (key.into(), to_given(it, files))).collect()))
}

/// The inverse of [`of_value`].
pub(crate) fn to_value(json: &Json) -> Value {
    to_given(json, &[]).resolve(runthrough_core::Time::START, &mut |_| Err(())).unwrap_or_default()
}

/// The inverse of [`of_vars`].
pub(crate) fn to_vars(json: &Json) -> Vars {
    json.as_object().into_iter().flatten().map(|(name, value)| (name, to_value(value))).collect()
}

pub(crate) fn to_name(json: &impl serde::Serialize) -> Name {
    serde_json::to_string(json).expect("JSON whose keys are texts").into()
}

/// Null for what a damaged store holds in the place of JSON.
pub(crate) fn parse(text: Option<&Name>) -> Json {
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

pub(crate) fn of_turn(turn: &Turn) -> Json {
    let mut json = match &turn.reply {
        Reply::Output(values) if values.is_empty() => json!({"skip": true}),
        Reply::Output(values) => json!({"output": of_entries(values)}),
        Reply::Throw { code, with } => json!({"throw": code.as_str(), "with": of_entries(with)}),
        Reply::Fail(reason) => json!({"fail": reason.as_str()}),
        Reply::Wait => json!({"wait": true}),
    };
    if let Some(after) = turn.after {
        json["after"] = spell_period(after).into();
    }
    json
}

/// The verb of a step that acts, and what it names.
pub(crate) fn verb_of(step: &Step) -> Option<(&'static str, Option<&Name>)> {
    use Action::{Activate, Decide, Do, Event, Message, Occur, Set, Signal, Start, Timer, User, Work};
    let only_acts = matches!(
        step.action,
        Start { .. }
            | Decide { .. }
            | Work(..)
            | Timer(_)
            | Activate(_)
            | Occur(_)
            | Message { .. }
            | Signal { .. }
            | Event { .. }
            | Do(..)
            | User(_)
            | Set
    );
    only_acts.then(|| step.action.verb())
}

/// A step without its arguments.
pub(crate) fn of_step(step: &Step) -> Object {
    let mut object = Object::new();
    let mut put = |key: &str, value: Option<Json>| object.extend(value.map(|value| (key.to_owned(), value)));
    let text = |text: Option<&Name>| text.map(|text| Json::from(text.as_str()));
    if let Some((verb, target)) = verb_of(step) {
        put(verb, text(target).or(Some(json!({"variables": null}))));
    }
    match &step.action {
        Action::Start { from, name, .. } => {
            put("from", (!from.is_empty()).then(|| from.iter().map(|node| node.text.as_str()).collect()));
            put("name", text(name.as_ref()));
        }
        Action::Work(_, Answer::Fail { reason }) => put("reason", text(Some(reason))),
        Action::Work(_, Answer::Throw { code, reason }) => {
            put("code", text(Some(code)));
            put("reason", text(reason.as_ref()));
        }
        Action::Work(_, Answer::Escalate { code }) => put("escalation", text(Some(code))),
        Action::Message { ttl, .. } => put("ttl", ttl.map(|ttl| spell_period(ttl).into())),
        _ => {}
    }
    if let Some(Opening { starts, name }) = opening_of(step) {
        put("starts", starts.then_some(true.into()));
        put("name", text(name.as_ref()));
    }
    put("on", text(step.on.as_ref()));
    let tests = step.filter.iter().map(|test| (test.name.as_str(), of_matcher(&test.matcher)));
    put("where", (!step.filter.is_empty()).then(|| tests.collect()));
    object
}

pub(crate) fn opening_of(step: &Step) -> Option<&Opening> {
    match &step.action {
        Action::Message { opening, .. } | Action::Signal { opening, .. } | Action::Event { opening, .. } => {
            Some(opening)
        }
        _ => None,
    }
}

fn of_matcher(matcher: &Matcher) -> Json {
    let list = |matchers: &[Matcher]| matchers.iter().map(of_matcher).collect::<Json>();
    match matcher {
        Matcher::Equal(value) | Matcher::Near(value, _) => of_value(value),
        Matcher::Later(given) => of_given(given),
        Matcher::List(matchers) => list(matchers),
        Matcher::Map(entries) => entries.iter().map(|(name, it)| (name.as_str(), of_matcher(it))).collect(),
        // Operators may repeat, which a map's keys may not: all hold if none fails.
        Matcher::All(matchers) => {
            json!({"$not": {"$in": matchers.iter().map(|it| json!({"$not": of_matcher(it)})).collect::<Json>()}})
        }
        Matcher::Not(matcher) => json!({"$not": of_matcher(matcher)}),
        Matcher::In(matchers) => json!({"$in": list(matchers)}),
        Matcher::Compare(Comparison::Less, bound) => json!({"$lt": of_given(bound)}),
        Matcher::Compare(Comparison::AtMost, bound) => json!({"$lte": of_given(bound)}),
        Matcher::Compare(Comparison::AtLeast, bound) => json!({"$gte": of_given(bound)}),
        Matcher::Compare(Comparison::Greater, bound) => json!({"$gt": of_given(bound)}),
        Matcher::Contains(matcher) => json!({"$contains": of_matcher(matcher)}),
        Matcher::Subset(matcher) => json!({"$subset": of_matcher(matcher)}),
        Matcher::Unordered(matchers) => json!({"$unordered": list(matchers)}),
        Matcher::Size(matcher) => json!({"$size": of_matcher(matcher)}),
        Matcher::Matches(pattern) => json!({"$matches": pattern.as_str()}),
        Matcher::Exists(exists) => json!({"$exists": exists}),
    }
}

/// YAML on one line, with quotes only where they are needed.
pub(crate) fn flow(json: &Json) -> String {
    match json {
        Json::String(text) => scalar(text),
        Json::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use runthrough_core::{Dice, Time};
    use runthrough_scenario::Reader;
    use runthrough_source::{SourceFile, yaml};

    fn any_value(dice: &mut Dice, depth: u32) -> Value {
        let texts = ["", "a b", "007", "true", "<x>", "a: b", "$x", "\"\\\n\u{85}é", "- x", "1e3", "~", ".inf"];
        let text = Name::from(texts[dice.roll() as usize % texts.len()]);
        match dice.roll() % if depth == 0 { 7 } else { 10 } {
            0 => Value::Null,
            1 => Value::Int(dice.roll() as i32),
            2 => Value::Long(dice.roll() as i64 >> (dice.roll() % 64)),
            3 => Value::Double(dice.fraction() * libm::pow(10.0, (dice.roll() % 60) as f64 - 30.0)),
            4 => Value::Text(text),
            5 => Value::Date(Time((dice.roll() >> 22) as i64)),
            6 => Value::Double((dice.roll() % 5) as f64),
            7 => Value::Json(Arc::new(Value::list([text.into()]))),
            8 => Value::list([any_value(dice, depth - 1), any_value(dice, depth - 1)]),
            _ => Value::map([("k", any_value(dice, depth - 1))].into_iter().collect()),
        }
    }

    #[test]
    fn values_come_back_the_same_from_the_store_and_from_a_suite() {
        let mut dice = Dice::new(3);
        for _ in 0..2000 {
            let value = any_value(&mut dice, 3);
            let json = of_value(&value);
            assert_eq!(to_value(&parse(Some(&json.to_string().into()))), value);
            let tree = yaml::parse(&SourceFile::new("", flow(&json!({"set": {"x": json}})))).unwrap();
            let step = Reader::new("".as_ref(), &tree).step(&tree).unwrap();
            assert_eq!(step.data[0].1, Given::Value(value));
        }
    }
}
