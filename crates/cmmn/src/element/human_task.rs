//! Human tasks and their listeners.

use crate::model::Element;
use crate::run::Run;
use crate::state::Id;
use runthrough_core::{Answer, Name, Task, Vars, format_name};
use runthrough_runtime::{Step, TaskDefinition, WaitKind};
use std::sync::Arc;

impl<'r> Run<'r> {
    pub(crate) fn create_task(&mut self, id: Id, definition: &TaskDefinition) -> Step {
        if !self.is_blocking(id)? {
            self.done(id);
            return Ok(());
        }
        let mut task = definition.create(&mut self.seen(id))?;
        task.name = self.at(id).name.clone().or(task.name);
        self.wait_for_answer(id, WaitKind::Task(Arc::new(task)));
        let assigns_first = self.case.rules.assigns_before_creating;
        if assigns_first {
            self.tell_of_assignee(id)?;
        }
        self.set_named(id, definition.id_variable.as_ref(), self.task_id(id).into())?;
        self.notify_task(id, "create")?;
        if assigns_first { Ok(()) } else { self.tell_of_assignee(id) }
    }

    fn tell_of_assignee(&mut self, id: Id) -> Step {
        let task = self.task_serial(id).and_then(|serial| self.ledger.waits.task(serial));
        if task.is_some_and(|task| task.assignee.is_some()) { self.notify_task(id, "assignment") } else { Ok(()) }
    }

    fn definition(&self, id: Id) -> Option<&'r TaskDefinition> {
        if let Element::Human(definition) = &self.item_of(id).element { Some(definition) } else { None }
    }

    fn task_serial(&self, id: Id) -> Option<u32> {
        self.find_wait(id, |kind| matches!(kind, WaitKind::Task(_)))
    }

    pub(crate) fn task_id(&self, id: Id) -> Name {
        format_name!("task-{}-{id}", self.host.instance.0 + 1)
    }

    /// Runs the listeners of the instance's task, if it has one.
    pub(crate) fn notify_task(&mut self, id: Id, event: &'static str) -> Step {
        let listeners = self.definition(id).map(|definition| &definition.listeners[..]).unwrap_or_default();
        for listener in listeners.iter().filter(|listener| listener.event == event || listener.event == "all") {
            let Some(serial) = self.task_serial(id) else { break };
            let mut task = self.ledger.waits.task(serial).map(|task| Task::clone(task)).unwrap_or_default();
            let mut vars = listener.notify(&mut self.seen(id).during(event).with_task(&mut task))?;
            listener.assign(&mut task, &mut vars);
            self.ledger.waits.replace_task(serial, task);
            self.set_variables(id, &vars);
        }
        Ok(())
    }

    pub(crate) fn delete_task(&mut self, id: Id) -> Step {
        self.notify_task(id, "delete")?;
        self.close_waits(id, |kind| matches!(kind, WaitKind::Task(_)));
        Ok(())
    }

    pub(crate) fn answer_task(&mut self, id: Id, serial: u32, answer: &Answer, data: &Vars) -> Step {
        let assigns_first = self.case.rules.assigns_before_creating;
        let name = &self.item_of(id).id;
        if self.host.claim(&mut self.ledger.waits, serial, name, self.case.dialect)? {
            if !assigns_first {
                self.notify_task(id, "update")?;
            }
            self.notify_task(id, "assignment")?;
        }
        match answer {
            Answer::Claim if self.host.ambient.actor.is_some() => return Ok(()),
            Answer::Complete => self.accept(id, data),
            _ => return Err(self.cannot(id, answer)),
        }
        // Camunda 7 tells the task's listeners as part of the item's transition.
        if assigns_first {
            self.notify_task(id, "complete")?;
            self.notify_task(id, "delete")?;
            self.close_wait(id, serial);
        }
        self.finish(id);
        Ok(())
    }

    pub(crate) fn note_completer(&mut self, id: Id) -> Step {
        let name = self.definition(id).and_then(|definition| definition.completer_variable.as_ref());
        self.set_named(id, name, self.host.ambient.actor.clone().into())
    }
}
