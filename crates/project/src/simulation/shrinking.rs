//! Cutting one instance of a run down to the least that still goes wrong.

use super::Errors;
use crate::{ModelSet, Project};
use runthrough_explore::{Shrinkable, shrink};
use runthrough_sim::Replay;
use runthrough_source::{SourceFile, yaml};
use runthrough_store::{Run, Store};
use serde_json::{Value as Json, json};
use std::ops::Range;

const TRIES: usize = 5000;

/// A replay whose last step is the one that matters.
#[derive(Clone)]
struct Case(Replay);

impl Project {
    /// Gives a replay that fails as the instance does; or, if that shows no failure, one that ends as it does.
    pub fn shrink_replay(
        &self,
        store: &mut Store,
        run: &Run,
        replay: &Replay,
        set: &ModelSet,
    ) -> Result<Replay, Errors> {
        let with = |steps: Vec<Json>| Replay { steps, ..replay.clone() };
        let failure = |replay: &Replay| self.try_replay(replay, set).ok();
        let passes = |replay: &Replay| replay.steps.is_empty() || failure(replay) == Some(None);
        let fails_last = |replay: &Replay| {
            let before = Replay { steps: replay.steps[..replay.steps.len() - 1].to_vec(), ..replay.clone() };
            failure(replay).flatten().filter(|_| passes(&before))
        };
        let Some((ending, steps)) = replay.steps.split_last() else { return Ok(replay.clone()) };
        let sources = store.sources(run)?.into_iter().filter(|source| source.role == "simulation");
        let trees: Vec<_> = sources.flat_map(|it| yaml::parse(&SourceFile::new(it.path.as_str(), it.text))).collect();
        let validations = trees.iter().filter_map(|tree| tree.get("validations")?.map()).flatten();
        for always in validations.filter_map(|validation| validation.value.get("always")) {
            let claim = [json!({"expect": Json::from(&always.value())})];
            let mut cuts = (1..=steps.len()).map(|length| with([&steps[..length], &claim].concat()));
            if let Some(cut) = cuts.find(|cut| fails_last(cut).is_some()) {
                return Ok(shrink(Case(cut), TRIES, |it| fails_last(&it.0).is_some()).0);
            }
        }
        if let Some(at) =
            steps.iter().position(|step| step.get("rejected").or(step["expect"].get("incident")).is_some())
        {
            let mut cut = with(steps[..=at].to_vec());
            if cut.steps[at].as_object_mut().and_then(|step| step.shift_remove("rejected")).is_none() {
                cut.steps[at] = json!({"expect": {"incident": false}});
            }
            if let Some(message) = failure(&cut).flatten() {
                return Ok(shrink(Case(cut), TRIES, |it| failure(&it.0).flatten().as_ref() == Some(&message)).0);
            }
        }
        let mut ending = ending.clone();
        ending["expect"]
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|key, _| key == "ended" || key == "waiting_at"));
        Ok(shrink(Case(with([steps, &[ending]].concat())), TRIES, |it| passes(&it.0)).0)
    }
}

impl Shrinkable for Case {
    fn optional(&self) -> Range<usize> {
        1..self.0.steps.len().max(2) - 1
    }

    fn without(&self, steps: Range<usize>) -> Case {
        let mut case = self.clone();
        case.0.steps.drain(steps);
        case
    }

    fn simpler(&self) -> Vec<Case> {
        let (mut all, Case(replay)) = (Vec::new(), self);
        for (at, step) in replay.steps.iter().enumerate() {
            for step in simpler(step, false) {
                let mut case = self.clone();
                case.0.steps[at] = step;
                all.push(case);
            }
        }
        for (key, answer) in &replay.mocks {
            for answer in simpler(answer, false) {
                let mut case = self.clone();
                case.0.mocks.insert(key.clone(), answer);
                all.push(case);
            }
        }
        all
    }
}

/// `is_data` says that this is a variable's value, and not a part of a step or a mock.
fn simpler(json: &Json, is_data: bool) -> Vec<Json> {
    let changed = |change: &dyn Fn(&mut Json)| {
        let mut json = json.clone();
        change(&mut json);
        json
    };
    let mut all = Vec::new();
    match json {
        Json::Object(entries) => {
            for (key, value) in entries.iter().filter(|(key, _)| !key.starts_with('$') && *key != "expect") {
                if is_data || matches!(key.as_str(), "with" | "as" | "business_key" | "after" | "where") {
                    all.push(changed(&|it| _ = it.as_object_mut().map(|it| it.shift_remove(key))));
                }
                let holds_data = is_data || matches!(key.as_str(), "with" | "form" | "set" | "output");
                all.extend(simpler(value, holds_data).into_iter().map(|value| changed(&|it| it[key] = value.clone())));
            }
        }
        Json::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                all.push(changed(&|it| _ = it.as_array_mut().map(|it| it.remove(at))));
                all.extend(simpler(item, is_data).into_iter().map(|item| changed(&|it| it[at] = item.clone())));
            }
        }
        Json::Number(number) if is_data => {
            // Towards zero, by ever smaller strides, so that it comes to rest at a boundary.
            let whole = number.as_i64().unwrap_or(number.as_f64().unwrap_or_default() as i64);
            let strides = std::iter::successors(Some(whole), |it| Some(it / 2).filter(|half| *half != 0));
            let nearer = strides.chain([0]).map(|stride| whole - stride);
            all.extend(
                nearer.map(|it| if number.is_f64() { json!(it as f64) } else { json!(it) }).filter(|it| it != json),
            );
        }
        Json::String(text) if is_data && text.chars().count() > 1 => all.push("a".into()),
        _ => {}
    }
    all
}
