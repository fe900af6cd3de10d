//! Update instructions.

use super::Process;
use crate::Raised;
use crate::js::{Js, path};
use runthrough_core::Value;

fn within(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn may_set(path: &str) -> bool {
    ["title", "previous", "vars", "actors", "result", "current.actor"].iter().any(|root| within(path, root))
}

impl Process<'_> {
    /// Carries out one evaluated instruction of an action that this party performs.
    pub(super) fn update(&mut self, instruction: &Value, party: &str) -> Raised<()> {
        if !instruction.at("if").truthy() {
            return Ok(());
        }
        let target = instruction.at("set").to_text();
        if !may_set(&target) {
            return Err(format!("Not allowed to set '{target}' through update instructions"));
        }
        let stub = Some(instruction.at("stub")).filter(|stub| self.is_prediction() && !stub.is_null());
        let given = stub.unwrap_or(instruction.at("value")).clone();
        let is_object = |value: &Value| matches!(value.kind(), "object" | "array" | "null");
        let value = match (instruction.at("mode").as_str(), path::get(&self.data, &target)) {
            (Some("append"), old) => Value::list(old.unwrap_or_default().items().iter().cloned().chain([given])),
            (Some("merge"), Some(Value::List(old))) if given.as_list().is_some() => {
                Value::list(old.iter().chain(given.items()).cloned())
            }
            (Some("merge"), Some(old)) if is_object(&old) && is_object(&given) => {
                let mut merged = path::spread(&old);
                merged.merge(&path::spread(&given));
                merged.into()
            }
            _ => given,
        };
        let known = self.data.at("actors").clone();
        path::set(&mut self.data, &target, value)?;
        if let Some(lost) =
            ["actors", "vars"].into_iter().find(|key| !self.is_prediction() && self.data.at(key).is_null())
        {
            return Err(format!("an update has set `{lost}` to null"));
        }

        let acting = self.data.at("current").at("actor");
        if within(&target, "current.actor") && acting.truthy() && known.has(party) {
            let mut actor = path::spread(acting);
            actor.remove("key");
            *self.data.at_mut("actors").at_mut(party) = actor.into();
        }
        if within(&target, "actors") {
            let actors = self.data.at("actors").clone();
            for (key, given) in actors.members().into_iter().filter(|(key, _)| !known.has(key)) {
                if let Some(actor) = self.model.actor(key, given)? {
                    *self.data.at_mut("actors").at_mut(key) = actor;
                }
            }
        }
        Ok(())
    }
}
