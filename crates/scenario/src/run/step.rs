//! What each kind of step does.

use super::pause::Need;
use super::{Failed, Ran, Run};
use crate::{Action, Step, StepResult};
use runthrough_core::{Answer, FaultKind, ModelId, Period, Verb};

impl<'s> Run<'s, '_> {
    /// `then` is what the steps after these need of the engine.
    #[inline]
    pub(super) fn steps(&mut self, steps: &'s [Step], then: Need<'s>) -> Ran {
        if steps.is_empty() { Ok(()) } else { self.each_step(steps, then) }
    }

    fn each_step(&mut self, steps: &'s [Step], then: Need<'s>) -> Ran {
        let mut verdict = Ok(());
        let mut needs = if self.script.stops.is_empty() { Vec::new() } else { Need::after_each(steps, then) };
        for step in steps {
            if self.step(step, needs.pop().unwrap_or(then)).is_err() {
                verdict = Err(Failed);
                let fault = self.record.account.failures.last().and_then(|failure| failure.fault);
                if !self.script.keep_going || matches!(fault, Some(FaultKind::Unreachable | FaultKind::Limit)) {
                    break;
                }
            }
        }
        verdict
    }

    fn step(&mut self, step: &'s Step, ahead: Need<'s>) -> Ran {
        let (outer, index) = (self.frame, self.record.account.steps.len());
        let first_event = self.record.trace.events.len();
        let first_failure = self.record.account.failures.len();
        let result = StepResult { step, depth: outer.depth, passed: false, first_event, first_failure };
        self.record.account.steps.push(result);
        if let Some(watcher) = self.record.watcher {
            watcher.0(self.catalog, self.record);
        }
        self.frame.place = &step.place;
        self.frame.depth += 1;
        self.frame.actor = step.actor.as_ref().or(outer.actor);
        let verdict = self.pick_instance(step).and_then(|()| self.act(step, ahead));
        let verdict = verdict.and_then(|()| self.no_stray_incident(false));
        self.record.account.steps[index].passed = verdict.is_ok();
        if self.tells {
            self.tell_variables();
        }
        // A failure is explained as the step that failed saw things.
        if verdict.is_ok() || self.script.keep_going {
            self.frame = outer;
        }
        verdict
    }

    fn pick_instance(&mut self, step: &Step) -> Ran {
        let Some(name) = &step.on else { return Ok(()) };
        let Some(instance) = self.named.get(name) else {
            return Err(self.fail(self.failure(format!("the instance `{name}` was not started"))));
        };
        (self.frame.instance, self.frame.scope) = (Some(*instance), Some(instance.scope()));
        Ok(())
    }

    fn act(&mut self, step: &'s Step, ahead: Need<'s>) -> Ran {
        match &step.action {
            Action::Start { model, from, business_key, name } => {
                self.start(step, (model, from), business_key.as_ref(), name.as_ref(), ahead)
            }
            Action::Work(node, answer) => self.work(step, node, answer.clone(), ahead),
            Action::Timer(node) => self.timer(step, node, ahead),
            Action::Activate(node) | Action::Occur(node) => self.work(step, node, Answer::Complete, ahead),
            Action::Message { opening, .. } | Action::Signal { opening, .. } | Action::Event { opening, .. } => {
                self.deliver(step, opening, ahead)
            }
            Action::At { node, skip } => self.at(step, node, *skip, ahead),
            Action::Call { node, steps } => self.call(step, node, steps, ahead),
            Action::Do(name, response) => {
                self.between_hooks(step, ahead, |run, ahead| run.do_action(step, name, response.as_ref(), ahead))
            }
            Action::Play(play) => self.play(play),
            Action::Exchange(message) => self.between_hooks(step, ahead, |run, _| run.exchange(step, message)),
            Action::Wait(period) => self.between_hooks(step, ahead, |run, ahead| run.wait(step, *period, ahead)),
            Action::WaitFor(tests) => self.between_hooks(step, ahead, |run, _| run.patiently(|run| run.vars(tests))),
            Action::Set => self.between_hooks(step, ahead, |run, ahead| run.set(step, ahead)),
            Action::User(name) => self.between_hooks(step, ahead, |run, _| {
                run.user = Some(name);
                Ok(())
            }),
            Action::Decide { model, result } => {
                self.between_hooks(step, ahead, |run, _| run.decide(step, model.ids[0], result.as_ref()))
            }
            Action::Group { steps, .. } => self.between_hooks(step, ahead, |run, ahead| run.steps(steps, ahead)),
            Action::Expect(expectations) => {
                self.between_hooks(step, ahead, |run, ahead| run.expect(expectations, ahead))
            }
        }
    }

    /// For a step that has no activity, `before` and `after` are simply the steps around it.
    pub(super) fn between_hooks(
        &mut self,
        step: &'s Step,
        ahead: Need<'s>,
        body: impl FnOnce(&mut Self, Need<'s>) -> Ran,
    ) -> Ran {
        let after_body = self.ahead(&step.after, ahead);
        if !step.before.is_empty() {
            self.steps(&step.before, Need::of_action(step).then(|| after_body))?;
        }
        body(self, after_body)?;
        self.steps(&step.after, ahead)
    }

    fn wait(&mut self, step: &'s Step, period: Period, ahead: Need<'s>) -> Ran {
        self.carry_on(Need::Action)?;
        let now = self.now();
        let until =
            now.plus(period).ok_or_else(|| self.fail(self.failure("this would move the clock past the year 9999")))?;
        self.waited += until.0 - now.0;
        if self.script.conversation.is_some() {
            return self.apply(&Verb::AdvanceTo(until).into()).and_then(|outcome| self.judge(step, outcome));
        }
        self.come_to_rest(Some(until), ahead)
    }

    fn set(&mut self, step: &'s Step, ahead: Need<'s>) -> Ran {
        let scope = self.scope()?;
        let command = self.command(step, Verb::Set(scope))?;
        match self.held {
            Some(_) => self.apply_alone(step, &command).map(drop),
            None => self.issue(step, &command, ahead),
        }
    }

    fn decide(&mut self, step: &'s Step, model: ModelId, expected: Option<&'s crate::Test>) -> Ran {
        let command = self.command(step, Verb::Decide(model))?;
        let first_event = self.record.trace.events.len();
        let result = self.apply_alone(step, &command)?;
        self.decision = self.record.trace.since(first_event).first().map(|event| event.instance);
        match expected {
            Some(expected) if step.rejected.is_none() || result.is_some() => {
                self.result(expected, &result.unwrap_or_default())
            }
            _ => Ok(()),
        }
    }
}
