//! Pauses for `at`, `before` and `after`.
//!
//! A stop must be armed before the command that reaches it, so each step is told what the following ones [`Need`].

use super::{Ran, Run};
use crate::{Action, NodeRef, Step};
use runthrough_core::{Command, Moment, Name, NodeId, Paused, ScopeId, Stop, Time, Verb, What};

/// What some steps first need of the engine.
#[derive(Clone, Copy)]
pub(super) enum Need<'s> {
    /// They only look at variables or set them, which they can do during a pause.
    Nothing,
    /// They ask what waits.
    Rest,
    Stop(&'s [NodeId], Moment),
    /// They act, so the engine must not be paused.
    Action,
}

impl<'s> Need<'s> {
    pub fn then(self, next: impl FnOnce() -> Need<'s>) -> Need<'s> {
        match self {
            Need::Nothing => next(),
            Need::Rest => match next() {
                Need::Nothing => Need::Rest,
                Need::Stop(_, Moment::Before) => Need::Action,
                need => need,
            },
            need => need,
        }
    }

    /// For each of the steps, the last first, what those after it need.
    pub fn after_each(steps: &'s [Step], then: Need<'s>) -> Vec<Need<'s>> {
        let back = |later: &mut Need<'s>, step| Some(std::mem::replace(later, Need::of_step(step).then(|| *later)));
        steps.iter().rev().scan(then, back).collect()
    }

    fn of_steps(steps: &'s [Step]) -> Need<'s> {
        let mut need = Need::Nothing;
        for step in steps {
            need = need.then(|| Need::of_step(step));
            if !matches!(need, Need::Nothing | Need::Rest) {
                break;
            }
        }
        need
    }

    fn of_step(step: &'s Step) -> Need<'s> {
        match &step.action {
            Action::At { .. } => Need::Stop(&step.activity, Moment::Before),
            Action::Call { .. } if !step.before.is_empty() => Need::Stop(&step.activity, Moment::Before),
            Action::Call { steps, .. } => Need::of_steps(steps).then(|| Need::after(step).unwrap_or(Need::Nothing)),
            _ => match Need::of_action(step) {
                Need::Action => Need::Action,
                own => Need::of_steps(&step.before).then(|| own).then(|| Need::of_steps(&step.after)),
            },
        }
    }

    pub fn of_action(step: &'s Step) -> Need<'s> {
        match &step.action {
            Action::Expect(expectations) if expectations.iter().any(|it| it.check.needs_rest()) => Need::Rest,
            Action::Expect(_) | Action::WaitFor(_) | Action::Set | Action::User(_) | Action::Decide { .. } => {
                Need::Nothing
            }
            Action::Group { steps, .. } => Need::of_steps(steps),
            _ => Need::Action,
        }
    }

    /// The stop for a step's `after`, if it has an activity to stop after.
    pub fn after(step: &'s Step) -> Option<Need<'s>> {
        (!step.after.is_empty() && !step.activity.is_empty()).then_some(Need::Stop(&step.activity, Moment::After))
    }
}

/// A pause that has not been resumed.
pub(super) struct Held<'s> {
    pub paused: Paused,
    /// The step whose transaction is open; `None` for a job's.
    pub opener: Option<&'s Step>,
    /// Where the clock was being moved to.
    pub until: Option<Time>,
    pub hold: Hold,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hold {
    /// The step that asked for it is yet to come.
    Awaited,
    /// That step's `before` or `after` is running.
    Pinned,
    /// A bare `at` leaves it for the steps that follow.
    Lingering,
}

impl<'s> Run<'s, '_> {
    /// What these steps, and then those after them, need.
    #[inline]
    pub(super) fn ahead(&self, steps: &'s [Step], then: Need<'s>) -> Need<'s> {
        if self.script.stops.is_empty() { then } else { Need::of_steps(steps).then(|| then) }
    }

    #[inline]
    pub(super) fn arm(&mut self, need: Need<'s>) -> Ran {
        if self.script.stops.is_empty() {
            return Ok(());
        }
        let stops: Vec<_> = match need {
            Need::Stop(nodes, moment) => nodes.iter().map(|node| Stop { node: *node, moment }).collect(),
            _ => Vec::new(),
        };
        self.ask(|engine| engine.pausing().map_or(Ok(()), |pausing| pausing.arm(&stops)))
    }

    pub(super) fn lingering_scope(&self) -> Option<ScopeId> {
        self.held.as_ref().filter(|held| held.hold == Hold::Lingering).map(|held| held.paused.scope)
    }

    /// Ends any pause, since the step is about to act.
    #[inline]
    pub(super) fn carry_on(&mut self, ahead: Need<'s>) -> Ran {
        match self.held.as_ref().map(|held| held.hold) {
            None => Ok(()),
            Some(Hold::Pinned) => {
                let failure = self.failure("the engine is paused here, in the middle of a transaction");
                Err(self.fail(failure.remedy("only `expect`, `set` and `decide` can stand here; move this step out")))
            }
            Some(_) => self.resume(false, ahead),
        }
    }

    /// Ends the pause that a bare `at` has left.
    pub(super) fn stop_lingering(&mut self, ahead: Need<'s>) -> Ran {
        if self.lingering_scope().is_some() { self.resume(false, ahead) } else { Ok(()) }
    }

    pub(super) fn resume(&mut self, skip: bool, ahead: Need<'s>) -> Ran {
        let Some(held) = self.held.take() else { return Ok(()) };
        self.arm(ahead)?;
        let outcome = self.apply(&Verb::Resume { skip }.into())?;
        self.follow(outcome, held.opener, held.until, ahead)
    }

    /// Whether the engine has paused at this moment of the step's activity.
    fn is_at(&mut self, step: &'s Step, moment: Moment) -> Ran<bool> {
        self.stop_lingering(Need::Stop(&step.activity, moment))?;
        let fits = |stop: Stop| stop.moment == moment && step.activity.contains(&stop.node);
        while let Some(held) = self.held.as_ref().filter(|held| held.hold == Hold::Awaited && fits(held.paused.stop)) {
            // A stop holds any instance that reaches it, also one that `on` does not name.
            let (paused, named) = (held.paused.scope.instance, step.on.as_ref().and_then(|name| self.named.get(name)));
            let Some(&named) = named.filter(|named| **named != paused) else { return Ok(true) };
            if self.ask(|engine| engine.view(named))?.instances.iter().any(|called| called.id == paused) {
                return Ok(true);
            }
            self.resume(false, Need::Stop(&step.activity, moment))?;
        }
        Ok(false)
    }

    /// Runs a step's `before` or `after` during the pause for it, which must have come.
    pub(super) fn hooks(&mut self, step: &'s Step, moment: Moment) -> Ran {
        if !self.is_at(step, moment)? {
            let failure = match moment {
                Moment::Before => self.not_reached(step),
                Moment::After => self
                    .failure(format!("the activity of `{step}` has not finished, so the steps `after` it cannot run")),
            };
            return Err(self.fail(failure));
        }
        let scope = self.set_hold(Hold::Pinned);
        self.within(scope, if moment == Moment::Before { &step.before } else { &step.after })?;
        self.set_hold(Hold::Awaited);
        Ok(())
    }

    /// Runs steps that see these variables.
    pub(super) fn within(&mut self, scope: Option<ScopeId>, steps: &'s [Step]) -> Ran {
        let outer = self.frame.scope;
        self.frame.scope = scope.or(outer);
        self.steps(steps, Need::Action)?;
        self.frame.scope = outer;
        Ok(())
    }

    fn set_hold(&mut self, hold: Hold) -> Option<ScopeId> {
        let held = self.held.as_mut()?;
        held.hold = hold;
        Some(held.paused.scope)
    }

    /// What to arm while a step's activity is being worked.
    #[inline]
    pub(super) fn while_working(&self, step: &'s Step, ahead: Need<'s>) -> Need<'s> {
        Need::after(step).unwrap_or_else(|| self.ahead(&step.after, ahead))
    }

    /// Runs a step's `after`, once its activity has been worked.
    #[inline]
    pub(super) fn afterwards(&mut self, step: &'s Step, ahead: Need<'s>) -> Ran {
        if Need::after(step).is_none() {
            return self.steps(&step.after, ahead);
        }
        self.hooks(step, Moment::After)?;
        self.resume(false, ahead)
    }

    /// Gives the command that works a step's activity, and runs the steps after it.
    pub(super) fn perform(&mut self, step: &'s Step, command: &Command, ahead: Need<'s>) -> Ran {
        self.issue(step, command, self.while_working(step, ahead))?;
        self.afterwards(step, ahead)
    }

    pub(super) fn at(&mut self, step: &'s Step, node: &NodeRef, skip: bool, ahead: Need<'s>) -> Ran {
        let is_bare = !skip && step.before.is_empty() && step.after.is_empty() && step.rejected.is_none();
        if !self.is_at(step, Moment::Before)? {
            // A token that already waits there needs no pause.
            let instance = self.instance()?;
            let offers = self.ask(|engine| engine.offers(instance))?;
            let waiting = offers.iter().find(|offer| node.means(offer.node) && self.waits_on_its_own(offer.node));
            return match waiting {
                Some(offer) if !skip && step.after.is_empty() && step.rejected.is_none() => {
                    self.within(Some(offer.scope), &step.before)
                }
                _ => Err(self.fail(self.not_reached(step))),
            };
        }
        if is_bare {
            self.set_hold(Hold::Lingering);
            return Ok(());
        }
        self.hooks(step, Moment::Before)?;
        if let Some(held) = self.held.as_mut().filter(|_| step.rejected.is_some()) {
            held.opener = Some(step);
        }
        self.resume(skip, self.while_working(step, ahead))?;
        self.afterwards(step, ahead)
    }

    /// A boundary event has an offer, though no token has arrived at it.
    fn waits_on_its_own(&self, node: NodeId) -> bool {
        let entered = |event: &runthrough_core::Event| matches!(event.what, What::Entered(at, _) if at == node);
        self.record.trace.events.iter().any(entered)
    }

    fn not_reached(&self, step: &Step) -> crate::Failure {
        let name =
            step.activity.first().map_or(Name::new_static("its activity"), |node| self.catalog[*node].id.clone());
        let entered =
            |event: &runthrough_core::Event| matches!(event.what, What::Entered(at, _) if step.activity.contains(&at));
        match self.record.trace.events.iter().rposition(entered).and_then(|event| self.step_of(event)) {
            Some(earlier) => self
                .failure(format!("the token has already passed {name}, in the step on line {}", earlier.place.line))
                .remedy("to pause there, put this step right after that one, before any that acts or asks what waits"),
            None => self.failure(format!("no token has reached {name}")),
        }
    }
}
