//! Choosing and taking transitions, and entering states.

use super::{Process, Taken};
use crate::js::{Js, object};
use crate::model::{Transition, Trigger, selects};
use crate::{Raised, limits};
use runthrough_core::{Name, Time, Value};

impl Process<'_> {
    /// LetsFlow evaluates all of a transition to learn its `if`, so an error in its log raises here too.
    fn holds(&self, transition: &Transition) -> Raised<bool> {
        transition.log.evaluate(&self.data)?;
        transition.extra.evaluate(&self.data)?;
        Ok(transition.condition.evaluate(&self.data)?.truthy())
    }

    /// The first open transition for an action and its party, or the first automatic one.
    pub(super) fn choose(&self, action: Option<(&str, &str)>) -> Raised<Option<usize>> {
        for (index, transition) in self.current().transitions.iter().enumerate() {
            let fits = match (&transition.trigger, action) {
                (Trigger::After(_), _) => continue,
                (Trigger::Action(name), Some((action, party))) => name == action && selects(&transition.by, party),
                (Trigger::Automatic, None) => true,
                _ => false,
            };
            if self.holds(transition)? && fits {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Takes a transition and the automatic ones that follow it.
    pub(super) fn follow(&mut self, first: usize, path: &mut Vec<Taken>) -> Raised<()> {
        let mut next = Some(first);
        while let Some(index) = next {
            let transition = &self.current().transitions[index];
            path.push((self.state, index));
            limits::transitions(path.len())?;
            self.log(transition)?;
            let Some(target) = transition.goto else { return self.enter(self.state, self.since().into()) };
            self.enter(target, self.last_event().at("timestamp").clone())?;
            next = self.choose(None)?.filter(|index| self.current().transitions[*index].goto.is_some());
        }
        if let Some(tags) = &self.current().end {
            *self.data.at_mut("isRunning") = false.into();
            self.data.at_mut("tags").list_mut().extend_from_slice(tags);
        }
        Ok(())
    }

    /// The periods and positions of the state's timeouts, the shortest first.
    pub fn timeouts(&self) -> Vec<(u64, usize)> {
        let period = |(index, transition): (usize, &Transition)| match transition.trigger {
            Trigger::After(seconds) => Some((seconds, index)),
            _ => None,
        };
        let mut timeouts: Vec<_> = self.current().transitions.iter().enumerate().filter_map(period).collect();
        timeouts.sort_unstable();
        timeouts
    }

    /// Takes the shortest open timeout of at most so many seconds, if there is one.
    pub fn time_out(&mut self, passed: u64, now: Time, path: &mut Vec<Taken>) -> Raised<()> {
        self.record(self.next_event(now));
        for (seconds, index) in self.timeouts() {
            let transition = &self.current().transitions[index];
            if self.holds(transition)? && seconds <= passed {
                // LetsFlow logs here, and once more if the transition leads somewhere.
                self.log(transition)?;
                if transition.goto.is_some() {
                    return self.follow(index, path);
                }
                path.push((self.state, index));
                return Ok(());
            }
        }
        self.data.at_mut("events").list_mut().pop();
        Ok(())
    }

    fn log(&mut self, transition: &Transition) -> Raised<()> {
        let mut entry = transition.log.evaluate(&self.data)?;
        if entry.object_mut().remove("if").is_some_and(|wanted| wanted.truthy()) {
            for key in ["timestamp", "actor"] {
                entry.object_mut().extend(self.last_event().get(key).map(|value| (key, value.clone())));
            }
            if self.data.at("previous").as_list().is_none() {
                return Err("an update has set `previous` to something that is no list".into());
            }
            self.data.at_mut("previous").list_mut().push(entry);
        }
        Ok(())
    }

    /// The old `current` stays in place meanwhile, so that texts can use the response that led here.
    pub(super) fn enter(&mut self, target: usize, timestamp: Value) -> Raised<()> {
        let state = &self.model.states[target];
        let mut current = state.data.evaluate(&self.data)?;
        let mut parties = object([]);
        for transition in &state.transitions {
            if let (true, Trigger::Action(name)) = (self.holds(transition)?, &transition.trigger) {
                parties.at_mut(name).list_mut().extend(transition.by.iter().cloned().map(Value::from));
            }
        }
        let mut actions = Vec::new();
        for (name, by) in parties.members() {
            let by: Vec<Name> = by.items().iter().map(Js::to_text).collect();
            let definition = self.model.action(&state.key, name).expect("an undeclared action is added as implicit");
            let mut action = definition.data.evaluate(&self.data)?;
            let mut actors = self.parties(action.at("actor"), &by)?;
            actors.retain(|actor| selects(&by, actor));
            if action.object_mut().remove("if").is_some_and(|open| open.truthy()) && !actors.is_empty() {
                *action.at_mut("actor") = Value::list(actors.into_iter().map(Value::from));
                *action.at_mut("key") = name.clone().into();
                actions.push(action);
            }
        }
        current.at_mut("notify").list_mut().retain_mut(|entry| {
            entry.object_mut().remove("trigger");
            entry.object_mut().remove("if").is_some_and(|wanted| wanted.truthy())
        });
        current.object_mut().extend([
            ("key", state.key.clone().into()),
            ("timestamp", timestamp),
            ("actions", actions.into()),
        ]);
        *self.data.at_mut("current") = current;
        self.state = target;
        Ok(())
    }
}
