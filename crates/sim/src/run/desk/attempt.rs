//! One action: its request, the engine's response, and its row.

use super::{Desk, Root};
use crate::notation::{Object, of_step, of_value, opening_of, verb_of};
use runthrough_core::lookup;
use runthrough_core::{
    Answer, Command, Delivery, Fault, FaultKind, Given, Name, Offer, OfferKind, Outcome, Refusal, ScopeId, Value, Vars,
    Verb, format_name,
};
use runthrough_scenario::{Action, Step, fits};
use runthrough_store::ActionRow;
use serde_json::{Value as Json, json};
use std::time::Instant;

/// An action on its way to its row.
pub(super) struct Attempt<'d> {
    pub step: &'d Step,
    pub arguments: Vec<(Name, Given)>,
    pub row: ActionRow,
    pub request: Object,
}

impl Desk<'_> {
    pub(super) fn suits(&mut self, step: &Step, offer: &Offer) -> Result<bool, Fault> {
        let fits = match (&step.action, &offer.kind) {
            (Action::Do(name, _), OfferKind::Action(action)) => action.name == *name,
            (action, _) => fits(action, offer),
        };
        if !fits || step.filter.is_empty() {
            return Ok(fits);
        }
        let (vars, now) = (self.engine.variables(offer.scope)?, self.clock());
        Ok(step.filter.iter().all(|test| test.matcher.matches(lookup(&vars, &test.name), now)))
    }

    pub(super) fn answer(&mut self, attempt: &mut Attempt<'_>, offer: &Offer) -> Result<Answered, Fault> {
        attempt.row.instance = self.recorder.id(offer.id.instance);
        self.recorder.touch(offer.id.instance);
        if let Action::Work(..) | Action::Timer(_) | Action::Activate(_) | Action::Occur(_) = attempt.step.action {
            let id = &self.stage.plan.platform.catalog()[offer.node].id;
            attempt.request.insert(attempt.row.verb.to_string(), id.as_str().into());
            attempt.row.target = Some(id.clone());
        }
        if let Some(tests) = self.singled_out(attempt.step, offer)? {
            attempt.request.insert("where".to_owned(), tests);
        }
        let user = text_of(&attempt.arguments, "as");
        let verb = match (&attempt.step.action, &offer.kind, user) {
            (_, OfferKind::UserTask(task), Some(user))
                if !task
                    .admits(&user, self.stage.plan.simulation.suite.users.get(&user).map_or(&[], Vec::as_slice)) =>
            {
                self.note_unsent(attempt);
                return Ok(Err(Refusal { status: 403, reason: format!("{user} may not work this task"), at: None }));
            }
            (Action::Work(_, Answer::Claim), _, None) => {
                return Err(Fault::new(FaultKind::Misuse, "nobody is there to claim the task").remedy("add `as: NAME`"));
            }
            (Action::Work(_, answer), ..) => Verb::Answer(offer.id, answer.clone()),
            (Action::Do(name, _), OfferKind::Action(action), user) => {
                attempt
                    .arguments
                    .extend(user.is_none().then(|| ("as".into(), Given::Value(action.actor.clone().into()))));
                Verb::Deliver(Delivery::Action {
                    to: offer.id.instance,
                    name: name.clone(),
                    user: Vars::new(),
                    response: None,
                })
            }
            _ => Verb::Answer(offer.id, Answer::Complete),
        };
        self.send(attempt, verb, Some(offer.scope))
    }

    /// A step takes the oldest offer that fits, so for any other its request needs a `where`.
    fn singled_out(&mut self, step: &Step, offer: &Offer) -> Result<Option<Json>, Fault> {
        let older = self.recorder.offers(offer.id.instance).into_iter().take_while(|other| other.id != offer.id);
        let mut tests = Object::new();
        for other in older.filter(|other| fits(&step.action, other)) {
            let (own, theirs) = (self.engine.variables(offer.scope)?, self.engine.variables(other.scope)?);
            let differing = own.iter().filter(|(name, value)| theirs.get(name) != Some(value));
            tests.extend(differing.map(|(name, value)| (name.to_string(), of_value(value))));
        }
        Ok((!tests.is_empty()).then(|| tests.into()))
    }

    /// `scope` is what an `$expr` in the data sees.
    pub(super) fn send(
        &mut self,
        attempt: &mut Attempt<'_>,
        verb: Verb,
        scope: Option<ScopeId>,
    ) -> Result<Answered, Fault> {
        let (mut command, now) = (Command::from(verb), self.clock());
        command.actor = text_of(&attempt.arguments, "as");
        for (key, given) in &attempt.arguments {
            let value = given.resolve(now, &mut |expression| match scope {
                Some(scope) => self.engine.evaluate(scope, expression),
                None => self.stage.plan.platform.evaluate_recorded(&Vars::new(), now, expression),
            })?;
            attempt.request.insert(key.to_string(), of_value(&value));
            match (key.as_str(), &mut command.verb, value) {
                ("with", Verb::Deliver(Delivery::Action { response, .. }), value) => *response = Some(value),
                ("with" | "form" | "set", _, Value::Map(data)) => {
                    (command.data, command.as_form) = (std::sync::Arc::unwrap_or_clone(data), key == "form");
                }
                _ => {}
            }
        }
        let sent = self.stage.plan.live.map(|_| Instant::now());
        let outcome = self.engine.apply(&command, &mut |event| self.recorder.trace.record(event))?;
        attempt.row.latency = sent.map_or(0, |sent| (sent.elapsed().as_secs_f64() * 1000.0).ceil() as i64);
        Ok(match outcome {
            Outcome::Done(result) => Ok(result),
            Outcome::Paused(_) => Ok(None),
            Outcome::Refused(refusal) => Err(refusal),
        })
    }

    pub(super) fn not_found(&self, attempt: &mut Attempt<'_>, reason: &str) -> Answered {
        self.note_unsent(attempt);
        Err(Refusal { status: 404, reason: reason.to_owned(), at: None })
    }

    pub(super) fn note_unsent(&self, attempt: &mut Attempt<'_>) {
        let arguments =
            attempt.arguments.iter().map(|(key, given)| (key.to_string(), crate::notation::of_given(given)));
        attempt.request.extend(arguments);
    }

    pub(super) fn attempt<'d>(
        &mut self,
        step: &'d Step,
        arguments: Vec<(Name, Given)>,
        actor: Name,
        due: i64,
    ) -> Attempt<'d> {
        let (verb, written) = verb_of(step).unwrap_or_default();
        let catalog = self.stage.plan.platform.catalog();
        let target = match &step.action {
            Action::Start { model, .. } | Action::Decide { model, .. } => Some(&catalog[model.ids[0]].key),
            Action::Work(node, _) | Action::Timer(node) | Action::Activate(node) | Action::Occur(node) => {
                Some(&catalog[node.ids[0]].id)
            }
            _ => written,
        };
        let row = ActionRow {
            actor,
            verb: Name::new_static(verb),
            target: target.cloned(),
            due,
            ..self.recorder.next_action()
        };
        Attempt { step, arguments, row, request: of_step(step) }
    }

    /// Gives the instance that the action started, if any.
    pub(super) fn conclude(&mut self, mut attempt: Attempt<'_>, answer: Answered) -> Result<Option<Root>, Fault> {
        let (status, response) = match answer {
            Ok(result) => ("ok", result.map(|result| json!({"result": of_value(&result)}))),
            Err(refusal) => ("refused", Some(json!({"status": refusal.status, "reason": refusal.reason}))),
        };
        attempt.row.status = Name::new_static(status);
        attempt.row.response = response.map(|response| response.to_string().into());
        self.settle()?;
        let started = self.recorder.digest();
        attempt.row.instance = attempt.row.instance.or(started.map(|(_, id)| id));
        if opening_of(attempt.step).is_some() {
            self.recorder.reached(attempt.row.instance, &attempt.request);
        }
        self.file(attempt);
        self.observe().map(|()| started)
    }

    pub(super) fn file(&mut self, Attempt { row, request, .. }: Attempt<'_>) {
        self.recorder.add_action(ActionRow { request: crate::notation::to_name(&request), ..row });
    }
}

/// With the result of a decision.
pub(super) type Answered = Result<Option<Value>, Refusal>;

/// A number that was drawn for a key or a name stands for its digits.
pub(super) fn text_of(arguments: &[(Name, Given)], key: &str) -> Option<Name> {
    match arguments.iter().find(|(known, _)| known == key)? {
        (_, Given::Value(Value::Text(text))) => Some(text.clone()),
        (_, Given::Value(value)) if !value.is_null() => Some(format_name!("{value}")),
        _ => None,
    }
}
