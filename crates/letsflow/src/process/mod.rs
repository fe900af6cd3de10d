//! One running instance of a model.

mod action;
mod events;
mod predict;
mod transition;
mod update;

pub use action::Attempt;
pub use update::may_set;

use crate::Raised;
use crate::js::{Js, object};
use crate::model::{Model, State};
use crate::schema;
use runthrough_core::{Time, Value, Vars};

/// Cloning one copies no content.
#[derive(Debug, Clone)]
pub struct Process<'a> {
    pub model: &'a Model,
    /// What expressions see: `vars`, `actors`, `current`, `events` and the rest.
    pub data: Value,
    pub state: usize,
}

/// A transition that was taken, by its state and its position there.
pub type Taken = (usize, usize);

impl<'a> Process<'a> {
    /// `actors` and `vars` are given on top of the model's defaults.
    pub fn create(
        model: &'a Model,
        id: Value,
        (actors, vars): (&Vars, &Vars),
        now: Time,
        path: &mut Vec<Taken>,
    ) -> Raised<Process<'a>> {
        let scenario = &model.scenario;
        let default = |schema: &Value| schema::default_value(schema, &model.library);
        let mut cast = Vars::new();
        let fixed = scenario.at("actors").members().into_iter().map(|(key, _)| key).filter(|key| !key.ends_with('*'));
        for key in fixed.chain(actors.keys()) {
            let actor = model.actor(key, actors.get(key).unwrap_or(&Value::Null))?;
            cast.insert(key.clone(), actor.ok_or_else(|| format!("the model has no actor `{key}`"))?);
        }
        let mut values = Vars::new();
        for (key, schema) in scenario.at("vars").members() {
            values.extend(default(schema)?.map(|value| (key.clone(), value)));
        }
        values.merge(vars);
        let data = object([
            ("id", id.clone()),
            ("title", scenario.at("title").clone()),
            ("isRunning", true.into()),
            ("tags", scenario.at("tags").clone()),
            ("scenario", scenario.clone()),
            ("actors", cast.into()),
            ("vars", values.into()),
            ("result", default(scenario.at("result"))?.into()),
            ("events", Value::list([])),
            ("previous", Value::list([])),
        ]);
        let mut process = Process { model, data, state: model.initial };
        process.record(object([("id", id), ("timestamp", now.into()), ("scenario", scenario.at("id").clone())]));
        process.enter(model.initial, now.into())?;
        if let Some(first) = process.choose(None)? {
            process.follow(first, path)?;
        }
        Ok(process)
    }

    pub fn current(&self) -> &'a State {
        &self.model.states[self.state]
    }

    pub fn is_running(&self) -> bool {
        self.current().end.is_none()
    }

    /// When the state was entered; staying in it does not count.
    pub fn since(&self) -> Time {
        match self.data.at("current").at("timestamp") {
            Value::Date(time) => *time,
            _ => unreachable!("entering a state sets its timestamp"),
        }
    }

    fn is_prediction(&self) -> bool {
        self.data.has("is_prediction")
    }
}
