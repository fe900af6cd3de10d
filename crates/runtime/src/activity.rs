//! What an activity of a process and a plan item of a case have in common while they wait.

use crate::{Binding, Context, Host, Job, Ledger, Listener, Step, Thrown, TurnId, Wait, WaitKind, Waits, resolve};
use runthrough_core::{
    Answer, Dialect, Fault, FaultKind, InstanceId, Name, NodeId, Reply, Task, Value, Vars, What, format_name,
};
use std::sync::Arc;

/// How often a job runs, unless its activity has a retry cycle.
pub const ATTEMPTS: u32 = 3;

impl Host<'_> {
    /// Calls the mock that stands for this code, if there is one.
    pub fn ask(&mut self, binding: &Binding, vars: impl FnOnce() -> Vars) -> Step<Option<TurnId>> {
        self.mock_of(binding).map(|mock| self.consult(mock, binding, vars())).transpose()
    }

    /// The job that gives a mock's answer, if that is to come later.
    pub fn delay(&self, turn: TurnId) -> Step<Option<WaitKind>> {
        let Some(delay) = self.turn(turn).after else { return Ok(None) };
        let due = self.ambient.now.plus(delay).ok_or_else(|| {
            Fault::new(FaultKind::Limit, "the mock's delay ends after the year 9999").remedy("shorten its `after`")
        })?;
        Ok(Some(WaitKind::Job { due, job: Job::Reply(turn) }))
    }

    /// Turns a wait into an incident.
    pub fn give_up(&mut self, ledger: &mut Ledger, serial: u32, reason: String) {
        let Some(wait) = ledger.waits.get_mut(serial) else { return };
        let incident = What::Incident(NodeId { model: ledger.model, index: wait.node }, Name::from(&reason));
        wait.failure = Some(Arc::new(reason));
        self.emit(incident);
    }

    /// Assigns the task with this id to the acting user; true if that changed it.
    pub fn claim(&mut self, waits: &mut Waits, serial: u32, id: &str, dialect: Dialect) -> Step<bool> {
        let (Some(actor), Some(task)) = (&self.ambient.actor, waits.task(serial)) else { return Ok(false) };
        match &task.assignee {
            Some(assignee) if assignee == actor => Ok(false),
            Some(_) => {
                let status = if dialect == Dialect::Camunda7 { 500 } else { 409 };
                self.refuse(status, format!("Task '{id}' is already claimed by someone else."))
            }
            None => {
                waits.replace_task(serial, Task { assignee: Some(actor.clone()), ..Task::clone(task) });
                Ok(true)
            }
        }
    }
}

impl Waits {
    pub fn task(&self, serial: u32) -> Option<&Arc<Task>> {
        if let WaitKind::Task(task) = &self.get(serial)?.kind { Some(task) } else { None }
    }

    pub fn replace_task(&mut self, serial: u32, task: Task) {
        if let Some(wait) = self.get_mut(serial) {
            wait.kind = WaitKind::Task(Arc::new(task));
        }
    }
}

impl Wait {
    /// Whether a person or a worker is to answer it, so that a mock can answer in their place.
    pub fn takes_answers(&self) -> bool {
        matches!(self.kind, WaitKind::Task(_) | WaitKind::Worker(_) | WaitKind::Receive)
    }
}

impl Listener {
    /// A task listener's mock gives the task's assignee among its variables.
    pub fn assign(&self, task: &mut Task, vars: &mut Vars) {
        if let Some(assignee) = self.result_variable.is_none().then(|| vars.remove("assignee")).flatten() {
            task.assignee = assignee.as_str().map(Name::from);
        }
    }
}

/// A mock's reply as the answer that a step would give; `None` if it leaves that to a step.
pub fn answer_of(reply: &Reply, context: &mut dyn Context) -> Step<Option<(Answer, Vars)>> {
    Ok(match reply {
        Reply::Output(output) => Some((Answer::Complete, resolve(output, context)?)),
        Reply::Throw { code, with } => {
            Some((Answer::Throw { code: code.clone(), reason: None }, resolve(with, context)?))
        }
        Reply::Fail(reason) => Some((Answer::Fail { reason: reason.clone() }, Vars::new())),
        Reply::Wait => None,
    })
}

/// The fault of an answer that does not fit the activity with this id.
pub fn cannot(id: &str, answer: &Answer, dialect: Dialect) -> Thrown {
    let verb = match answer {
        Answer::Complete => "be completed",
        Answer::Claim => "be claimed",
        Answer::Fail { .. } => "fail",
        Answer::Throw { .. } => "end in an error",
        Answer::Escalate { .. } => "escalate",
    };
    let message = format!("`{id}` cannot {verb} in {dialect}");
    Fault::new(FaultKind::Misuse, message).remedy("use a step or mock that fits this kind of activity").into()
}

pub fn instance_id(instance: InstanceId) -> Value {
    format_name!("instance-{}", instance.0 + 1).into()
}
