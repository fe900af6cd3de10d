//! Steps that take up one of the engine's offers.

use super::pause::Need;
use super::{Ran, Run};
use crate::{Action, Failure, NodeRef, Step, counted, listed};
use runthrough_core::{Answer, Entry, NodeId, NodeKind, Offer, OfferKind, Refusal, ScopeId, Task, Verb, WaitId};
use std::sync::Arc;

/// What a step needs of the offer that it takes up.
pub(super) struct Picked {
    id: WaitId,
    node: NodeId,
    pub scope: ScopeId,
    /// A user task, if somebody's right to work it must be checked.
    task: Option<Arc<Task>>,
}

impl Picked {
    #[inline]
    fn of(offer: &Offer, has_actor: bool) -> Picked {
        let task = match &offer.kind {
            OfferKind::UserTask(task) if has_actor => Some(task.clone()),
            _ => None,
        };
        Picked { id: offer.id, node: offer.node, scope: offer.scope, task }
    }
}

impl<'s> Run<'s, '_> {
    pub(super) fn work(&mut self, step: &'s Step, node: &NodeRef, answer: Answer, ahead: Need<'s>) -> Ran {
        if answer == Answer::Claim && self.actor().is_none() {
            let failure = self.failure(format!("nobody is there to claim {}", node.text));
            return Err(self.fail(failure.remedy("add `as: NAME`, or a `user` step before this one")));
        }
        self.answer(step, answer, ahead)
    }

    pub(super) fn timer(&mut self, step: &'s Step, node: &NodeRef, ahead: Need<'s>) -> Ran {
        let starts = |id: NodeId| self.catalog[id].kind == NodeKind::StartEvent && self.catalog[id].parent.is_none();
        match node.ids.iter().find(|id| starts(**id)) {
            Some(&event) if step.filter.is_empty() && (node.ids.len() == 1 || self.current().is_none()) => {
                let verb = Verb::Start { model: event.model, entry: Entry::Event(event), business_key: None };
                self.open(step, verb, None, ahead)
            }
            _ => self.answer(step, Answer::Complete, ahead),
        }
    }

    pub(super) fn answer(&mut self, step: &'s Step, answer: Answer, ahead: Need<'s>) -> Ran {
        self.carry_on(Need::Action)?;
        // A bare `rejected` must not pass merely because the scenario never got this far.
        if step.rejected.as_ref().is_some_and(|it| it.status == Some(404)) && self.find_offer(step)?.is_none() {
            self.steps(&step.before, Need::Action)?;
            let reason = self.no_offer(step).message;
            self.refused(Some(step), Refusal { status: 404, reason, at: None })?;
            return self.afterwards(step, ahead);
        }
        let mut offer = self.patiently(|run| run.offer(step))?;
        if !step.before.is_empty() {
            self.within(Some(offer.scope), &step.before)?;
            self.carry_on(Need::Action)?;
            let instance = self.instance()?;
            let still_open = self.ask(|engine| engine.offers(instance))?.into_iter().find(|it| it.id == offer.id);
            offer = still_open.map_or_else(|| self.offer(step), |it| Ok(Picked::of(&it, true)))?;
        }
        if let (Some(task), Some(user)) = (&offer.task, self.actor()) {
            let groups = self.users.get(user).map_or(&[][..], Vec::as_slice);
            if !task.admits(user, groups) {
                let reason = format!("{user} may not work this task: {}", why_not(task, user, groups));
                self.record.trace.undone.clear();
                self.refused(Some(step), Refusal { status: 403, reason, at: Some(offer.node) })?;
                return self.afterwards(step, ahead);
            }
        }
        // An `$expr` in the data sees what the activity sees.
        let outer = self.frame.scope.replace(offer.scope);
        let command = self.command(step, Verb::Answer(offer.id, answer))?;
        self.frame.scope = outer;
        self.perform(step, &command, ahead)
    }

    /// The oldest offer that the step fits.
    #[inline(always)]
    pub(super) fn offer(&mut self, step: &Step) -> Ran<Picked> {
        self.find_offer(step)?.ok_or_else(|| {
            let failure = self.no_offer(step);
            self.fail(failure)
        })
    }

    #[inline(always)]
    fn find_offer(&mut self, step: &Step) -> Ran<Option<Picked>> {
        let (instance, has_actor) = (self.instance()?, self.actor().is_some());
        if step.filter.is_empty() {
            let mut picked = None;
            let mut takes = |offer: &Offer| {
                picked = fits(&step.action, offer).then(|| Picked::of(offer, has_actor));
                picked.is_some()
            };
            self.ask(|engine| engine.pick_offer(instance, &mut takes))?;
            return Ok(picked);
        }
        for offer in self.ask(|engine| engine.offers(instance))? {
            if fits(&step.action, &offer) && self.passes_filter(step, offer.scope)? {
                return Ok(Some(Picked::of(&offer, has_actor)));
            }
        }
        Ok(None)
    }

    pub(super) fn passes_filter(&mut self, step: &Step, scope: ScopeId) -> Ran<bool> {
        if step.filter.is_empty() {
            return Ok(true);
        }
        let vars = self.ask(|engine| engine.variables(scope))?;
        Ok(self.all_hold(&step.filter, &vars))
    }

    fn no_offer(&mut self, step: &Step) -> Failure {
        let offers = self.current().and_then(|instance| self.engine.offers(instance).ok()).unwrap_or_default();
        let candidates: Vec<_> = offers.iter().filter(|offer| fits(&step.action, offer)).map(|it| it.scope).collect();
        if !candidates.is_empty() {
            return self.none_passes_filter(step, &candidates);
        }
        let node = match &step.action {
            Action::Work(node, _) | Action::Timer(node) | Action::Activate(node) | Action::Occur(node) => node,
            _ => return self.failure(format!("nothing waits for `{step}`")),
        };
        let why = self.why_not_waiting(node);
        let view = self.current().and_then(|instance| self.engine.view(instance).ok()).unwrap_or_default();
        let failure = self.with_reasons(self.failure(format!("cannot do `{step}`: {why}")), &view, |it| node.means(it));
        match offers.iter().find(|offer| node.means(offer.node)) {
            Some(offer) => {
                let failure = self.failure(format!("{} waits, but not for `{step}`", node.text));
                failure.remedy(format!("write `{}`", self.step_for(offer)))
            }
            None if step.rejected.is_some() => {
                failure.remedy("if the point is that it does not wait, write `rejected: {status: 404}`")
            }
            None => failure,
        }
    }

    pub(super) fn none_passes_filter(&mut self, step: &Step, candidates: &[ScopeId]) -> Failure {
        let message = format!("`where` fits none of the {} for `{step}`", counted(candidates.len(), "candidate"));
        let mut failure = self.failure(message).detail("expected", self.spelt(&step.filter));
        for vars in candidates.iter().take(5).filter_map(|scope| self.engine.variables(*scope).ok()) {
            failure = failure.detail("actual", super::check::seen(&step.filter, &vars));
        }
        failure
    }
}

/// Whether a step can take this offer up.
pub fn fits(action: &Action, offer: &Offer) -> bool {
    match (action, &offer.kind) {
        (Action::Work(node, Answer::Claim), kind) => matches!(kind, OfferKind::UserTask(_)) && node.means(offer.node),
        (Action::Work(node, _), OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive)
        | (Action::Timer(node), OfferKind::Timer { .. })
        | (Action::Activate(node), OfferKind::Activation)
        | (Action::Occur(node), OfferKind::Listener) => node.means(offer.node),
        (Action::Message { name: wanted, .. }, OfferKind::Message { name, .. })
        | (Action::Signal { name: wanted, .. }, OfferKind::Signal { name })
        | (Action::Event { key: wanted, .. }, OfferKind::Event { key: name }) => wanted == name,
        _ => false,
    }
}

fn why_not(task: &Task, user: &str, groups: &[runthrough_core::Name]) -> String {
    if let Some(assignee) = &task.assignee {
        return format!("it is assigned to {assignee}");
    }
    let users = task.candidate_users.iter().map(ToString::to_string);
    let candidates = listed(users.chain(task.candidate_groups.iter().map(|group| format!("the group {group}"))), 10);
    match groups {
        [] => format!("its candidates are {candidates}, and `users` gives {user} no group"),
        _ => format!("its candidates are {candidates}, and {user} is in {}", listed(groups, 10)),
    }
}
