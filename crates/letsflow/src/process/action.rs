//! Performing an action: who may, with what response, and what it must leave intact.

use super::{Process, Taken};
use crate::Raised;
use crate::js::{Js, path};
use crate::model::{Action, Trigger, declared, pattern};
use crate::schema::{self, Schema};
use runthrough_core::{Name, Time, Value, Vars};

pub struct Attempt<'a> {
    pub action: &'a str,
    /// An actor's key, or `service:NAME`.
    pub party: &'a str,
    /// The properties of the user who plays the party: `id`, `roles` and any others.
    pub user: &'a Vars,
    pub response: Option<&'a Value>,
}

/// What an action may change before it is found to be invalid.
const UPDATED: [&str; 6] = ["title", "actors", "vars", "result", "current", "previous"];

impl Process<'_> {
    /// The reasons for which the action was skipped; none if it was performed.
    pub fn perform(&mut self, attempt: &Attempt, now: Time, path: &mut Vec<Taken>) -> Raised<Vec<String>> {
        let mut actor = Vars::from_iter([("key", attempt.party.into())]);
        actor.merge(attempt.user);
        actor.remove("roles");
        let mut event = self.next_event(now);
        event.object_mut().extend([("action", attempt.action.into()), ("actor", actor.into())]);
        event.object_mut().extend(attempt.response.map(|response| ("response", response.clone())));
        *event.at_mut("skipped") = false.into();
        self.record(event);

        let before = UPDATED.map(|key| (key, self.data.at(key).clone()));
        let definition = self.model.action(&self.current().key, attempt.action);
        let mut errors = self.admit(attempt, definition, true)?;
        if let Some(definition) = definition.filter(|_| errors.is_empty()) {
            for update in &definition.updates {
                self.update(&update.evaluate(&self.data)?, attempt.party)?;
            }
            if !self.is_prediction() {
                errors = self.validate()?;
                self.sort_roles();
            }
            match self.choose(Some((attempt.action, attempt.party)))? {
                Some(next) if errors.is_empty() => {
                    // Nothing shares the log any more, so it grows in place.
                    drop(before);
                    return self.follow(next, path).map(|()| errors);
                }
                Some(_) => {}
                None => errors.push(format!(
                    "No transition found for action '{}' in state '{}' for actor {}",
                    attempt.action,
                    self.current().key,
                    attempt.party
                )),
            }
        }
        self.data.object_mut().extend(before);
        self.skip(&errors);
        Ok(errors)
    }

    /// Whether the party may begin this action now, whatever its response.
    pub fn is_open(&self, attempt: &Attempt) -> Raised<bool> {
        let definition = self.model.action(&self.current().key, attempt.action);
        Ok(self.clone().admit(attempt, definition, false)?.is_empty())
    }

    /// Makes the attempt known in `current`, and gives all that speaks against it.
    fn admit(&mut self, attempt: &Attempt, definition: Option<&Action>, check_response: bool) -> Raised<Vec<String>> {
        let Attempt { action, party, .. } = *attempt;
        let (state, library) = (self.current(), &self.model.library);
        let response = match (attempt.response.filter(|response| !response.is_null()), definition) {
            (None, Some(definition)) => schema::default_value(&definition.response_schema, library)?,
            (given, _) => given.cloned(),
        };
        let present = Some(self.data.at("actors").at(party).clone()).filter(Js::truthy);
        let mut actor = path::spread(present.as_ref().unwrap_or(&Value::Null));
        actor.insert("key".into(), party.into());
        let current = self.data.at_mut("current");
        let listed = current.at("actions").items().iter().find(|each| each.at("key").as_str() == Some(action)).cloned();
        for (key, value) in [("response", response.clone()), ("actor", Some(actor.into())), ("action", listed)] {
            match value {
                Some(value) => *current.at_mut(key) = value,
                None => _ = current.object_mut().remove(key),
            }
        }

        let mut errors = Vec::new();
        if !state.transitions.iter().any(|each| matches!(&each.trigger, Trigger::Action(name) if name == action)) {
            errors.push(format!("Action '{action}' is not allowed in state '{}'", state.key));
        }
        let service = party.strip_prefix("service:").and_then(|name| name.split(':').next());
        match &present {
            Some(actor) => errors.extend(refuse_user(party, actor, attempt.user)),
            None if service.is_none() => errors.push(format!("Actor '{party}' is not defined in the scenario")),
            None => {}
        }
        let Some(definition) = definition else { return Ok(errors) };
        let evaluated = definition.data.evaluate(&self.data)?;
        let allowed = self.parties(evaluated.at("actor"), &[])?.iter().any(|key| key == party);
        if !allowed && (present.is_some() || service.is_some()) {
            let who = service.map_or(format!("Actor '{party}'"), |name| format!("Service '{name}'"));
            errors.push(format!("{who} is not allowed to perform action '{action}'"));
        }
        if !evaluated.at("if").truthy() {
            errors.push(format!("Action '{action}' is not allowed due to if condition"));
        }
        if check_response && !self.is_prediction() && !evaluated.at("response").members().is_empty() {
            let violations = match &definition.response {
                Some(schema) => schema.check(response.as_ref(), library),
                None => Schema::new(evaluated.at("response").clone(), library).check(response.as_ref(), library),
            };
            errors.extend(violations?.iter().map(|violation| format!("Response is invalid: {violation}")));
        }
        Ok(errors)
    }

    /// The parties that an action's evaluated `actor` stands for. `*` takes in a service only if `by` names it.
    pub(super) fn parties(&self, actor: &Value, by: &[Name]) -> Raised<Vec<Name>> {
        let actors = self.data.at("actors");
        let present = || actors.members().into_iter().map(|(key, _)| key.clone());
        let named = by.iter().filter(|party| party.starts_with("service:") && !by.iter().any(|party| party == "*"));
        let mut parties = Vec::new();
        for entry in if actor.truthy() { actor.one_or_many() } else { &[] } {
            match entry.as_str().ok_or_else(|| format!("an action's `actor` must give strings, but gave {entry}"))? {
                "*" => parties.extend(present().chain(named.clone().cloned())),
                key if key.ends_with('*') => parties.extend(present().filter(|it| pattern(it).as_deref() == Some(key))),
                key if actors.has(key) || key.starts_with("service:") => parties.push(key.into()),
                _ => {}
            }
        }
        Ok(parties)
    }

    /// LetsFlow's check of the roles leaves them sorted.
    fn sort_roles(&mut self) {
        let actors = self.data.at("actors").clone();
        for (key, actor) in actors.members().into_iter().filter(|(_, actor)| actor.at("role").items().len() > 1) {
            let entry = declared(&self.model.actors, key).map(|(entry, _)| self.model.scenario.at("actors").at(entry));
            if entry.is_some_and(|entry| entry.has("role")) {
                let roles = sorted(actor.at("role")).into_iter().map(Value::from);
                *self.data.at_mut("actors").at_mut(key).at_mut("role") = Value::list(roles);
            }
        }
    }

    /// All that is wrong with the process after its updates.
    pub fn validate(&self) -> Raised<Vec<String>> {
        let (model, data) = (self.model, &self.data);
        let invalid = |what: &dyn Fn() -> String, schema: Option<&Schema>, value: &Value| -> Raised<Option<String>> {
            let found = schema.map_or(Ok(Vec::new()), |schema| schema.check(Some(value), &model.library));
            let found: Vec<String> =
                found.map_err(|cause| format!("{}: {cause}", what()))?.iter().map(|v| v.to_string()).collect();
            Ok((!found.is_empty()).then(|| format!("{} is invalid: {}", what(), found.join(", "))))
        };
        let mut errors = Vec::new();
        if data.at("title").as_str().is_none() {
            errors.push("Title is invalid: must be a string".to_owned());
        }
        for (key, actor) in data.at("actors").members() {
            let Some((entry, schema)) = declared(&model.actors, key) else { continue };
            errors.extend(invalid(&|| format!("Actor '{key}'"), Some(schema), actor)?);
            let role = model.scenario.at("actors").at(entry).at("role");
            if role.truthy() && sorted(role) != sorted(actor.at("role")) {
                errors.push(format!("Role of actor '{key}' must not be changed"));
            }
        }
        for (key, _) in model.scenario.at("actors").members() {
            if !key.ends_with('*') && !data.at("actors").at(key).truthy() {
                errors.push(format!("Actor '{key}' is missing"));
            }
        }
        for (key, value) in data.at("vars").members() {
            let schema = declared(&model.vars, key).map(|(_, schema)| schema);
            errors.extend(invalid(&|| format!("Variable '{key}'"), schema, value)?);
        }
        if data.at("result").truthy() {
            errors.extend(invalid(&|| "Result".into(), Some(&model.result), data.at("result"))?);
        }
        Ok(errors)
    }
}

fn sorted(roles: &Value) -> Vec<Name> {
    let mut roles: Vec<Name> = roles.one_or_many().iter().map(Js::to_text).collect();
    roles.sort();
    roles
}

/// Why this user cannot play the actor. A user with neither `id` nor `roles` can play any.
fn refuse_user(key: &str, actor: &Value, user: &Vars) -> Option<String> {
    let property = |name: &str| user.get(name).unwrap_or(&Value::Null);
    let (id, roles) = (property("id"), property("roles"));
    // A table gives `roles` as one text, which LetsFlow searches for the role.
    let has = |role: &Value| roles.as_str().map_or(roles.items().contains(role), |all| all.contains(&*role.to_text()));
    let allowed = match (actor.at("id"), actor.at("role")) {
        _ if !id.truthy() && !roles.truthy() => true,
        (own, _) if own.truthy() => own.same(id),
        (_, role) if role.truthy() => role.one_or_many().iter().any(has),
        _ => return Some(format!("Actor '{key}' is not assigned to a user or role")),
    };
    (!allowed).then(|| format!("User is not allowed to perform as actor '{key}'"))
}
