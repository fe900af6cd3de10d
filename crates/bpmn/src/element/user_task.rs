//! User tasks and their listeners.

use crate::model::Element;
use crate::run::Run;
use crate::state::{Phase, TokenId};
use runthrough_core::{Answer, Dialect, Name, Task, Vars, format_name};
use runthrough_runtime::{Listener, Step, TaskDefinition, WaitKind, exception};
use std::sync::Arc;

impl<'r> Run<'r> {
    pub(crate) fn create_task(&mut self, token: TokenId, definition: &'r TaskDefinition) -> Step {
        let task = definition.create(&mut self.seen(token))?;
        let is_assigned = task.assignee.is_some();
        let task = self.host.ambient.share(task);
        let serial = self.wait_here(token, WaitKind::Task(task));
        for (index, listener) in (0..).zip(&definition.listeners) {
            if let Some(timer) = &listener.timer {
                let (due, cycle) = timer.start(true, &mut self.seen(token))?;
                self.open_wait(token, self.token(token).node, WaitKind::Timer { due, cycle, listener: Some(index) });
            }
        }
        if let Some(name) =
            definition.id_variable.as_ref().map(|it| it.text(&mut self.seen(token))).transpose()?.flatten()
        {
            self.set_variable(token, name, self.task_id(token).into());
        }
        self.offer_to_mock(token)?;
        if definition.listeners.is_empty() {
            return Ok(());
        }
        if self.process.rules.assigns_before_creating {
            if !is_assigned || self.notify_task(token, serial, "assignment")? {
                self.notify_task(token, serial, "create")?;
            }
        } else if self.notify_task(token, serial, "create")?
            && self.task(serial).is_some_and(|it| it.assignee.is_some())
        {
            self.notify_task(token, serial, "assignment")?;
        }
        Ok(())
    }

    fn definition(&self, token: TokenId) -> Option<&'r TaskDefinition> {
        if let Element::User(definition) = &self.node_of(token).element { Some(definition) } else { None }
    }

    fn task(&self, serial: u32) -> Option<&Arc<Task>> {
        self.ledger.waits.task(serial)
    }

    fn task_serial(&self, token: TokenId) -> Option<u32> {
        self.token(token).waits.iter().copied().find(|serial| self.task(*serial).is_some())
    }

    pub(crate) fn task_id(&self, token: TokenId) -> Name {
        format_name!("task-{}-{}", self.host.instance.0 + 1, self.token(token).visit.map_or(0, |visit| visit.0))
    }

    /// Runs the task's listeners for an event; false if the task is gone afterwards.
    fn notify_task(&mut self, token: TokenId, serial: u32, event: &'static str) -> Step<bool> {
        let listeners = self.definition(token).map(|definition| &definition.listeners[..]).unwrap_or_default();
        let fitting = listeners.iter().filter(|listener| listener.event == event || listener.event == "all");
        self.run_task_listeners(token, serial, event, fitting)
    }

    fn run_task_listeners(
        &mut self,
        token: TokenId,
        serial: u32,
        event: &'static str,
        listeners: impl Iterator<Item = &'r Listener>,
    ) -> Step<bool> {
        for listener in listeners {
            let Some(mut task) = self.task(serial).map(|task| Task::clone(task)) else { return Ok(false) };
            let mut seen = self.seen(token).during(event).with_task(&mut task);
            let (notified, completes) = (listener.notify(&mut seen), seen.completes_task);
            let notified = notified.map(|mut vars| {
                listener.assign(&mut task, &mut vars);
                self.set_variables(token, &vars);
            });
            self.ledger.waits.replace_task(serial, task);
            if event == "delete" {
                notified?;
            } else if !self.guard(token, notified)? {
                return Ok(false);
            }
            if completes && matches!(event, "complete" | "delete") {
                return exception("invalid task state");
            } else if completes {
                return self.complete_task(token, serial).map(|()| false);
            }
        }
        Ok(true)
    }

    pub(super) fn time_out_task(&mut self, token: TokenId, listener: u16) -> Step {
        let (Some(definition), Some(serial)) = (self.definition(token), self.task_serial(token)) else { return Ok(()) };
        let assignee = self.task(serial).and_then(|task| task.assignee.clone());
        let listener = std::iter::once(&definition.listeners[usize::from(listener)]);
        if self.run_task_listeners(token, serial, "timeout", listener)?
            && self.task(serial).is_some_and(|it| it.assignee != assignee)
        {
            self.notify_task(token, serial, "assignment")?;
        }
        Ok(())
    }

    /// The task of a token that is being removed.
    pub(crate) fn delete_task(&mut self, token: TokenId) -> Step {
        match self.definition(token).filter(|it| !it.listeners.is_empty()).and_then(|_| self.task_serial(token)) {
            Some(serial) => self.notify_task(token, serial, "delete").map(drop),
            None => Ok(()),
        }
    }

    pub(crate) fn answer_task(
        &mut self,
        token: TokenId,
        serial: u32,
        answer: &Answer,
        data: Vars,
        as_form: bool,
    ) -> Step {
        let is_camunda_7 = self.process.dialect == Dialect::Camunda7;
        if !self.claim(token, serial)? {
            return Ok(());
        }
        match answer {
            Answer::Claim if self.host.ambient.actor.is_some() => Ok(()),
            Answer::Complete => {
                let definition = self.definition(token).expect("a user task");
                let data = if as_form { self.submit(token, &definition.form, data)? } else { data };
                self.accept(token, &data);
                if let Some(name) = &definition.completer_variable {
                    let name = name.text(&mut self.seen(token))?.unwrap_or_default();
                    self.set_variable(token, name, self.host.ambient.actor.clone().into());
                }
                self.complete_task(token, serial)
            }
            Answer::Throw { code, reason } if is_camunda_7 => self.throw_with(token, code, reason.as_ref(), &data),
            Answer::Escalate { code } if is_camunda_7 => {
                self.set_variables(token, &data);
                match self.escalate(token, Some(code.clone()))? {
                    Some(_) => Ok(()),
                    None => exception(format!(
                        "Execution throws an escalation event with escalationCode '{code}', but no escalation handler was defined."
                    )),
                }
            }
            _ => Err(self.cannot(token, answer)),
        }
    }

    /// Assigns the task to the acting user, if there is one; false if the task is gone afterwards.
    fn claim(&mut self, token: TokenId, serial: u32) -> Step<bool> {
        let id = &self.node_of(token).id;
        if !self.host.claim(&mut self.ledger.waits, serial, id, self.process.dialect)? {
            return Ok(true);
        }
        let updates = self.process.dialect == Dialect::Camunda7;
        Ok((!updates || self.notify_task(token, serial, "update")?) && self.notify_task(token, serial, "assignment")?)
    }

    fn complete_task(&mut self, token: TokenId, serial: u32) -> Step {
        if self.definition(token).is_some_and(|definition| !definition.listeners.is_empty()) {
            if !self.notify_task(token, serial, "complete")? {
                return Ok(());
            }
            if self.process.rules.assigns_before_creating {
                self.notify_task(token, serial, "delete")?;
            }
        }
        self.close_wait(token, serial);
        self.token_mut(token).phase = Phase::Active;
        self.leave(token)
    }
}
