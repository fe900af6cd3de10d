//! `call`: driving the child of a call activity.

use super::pause::Need;
use super::{Ran, Run};
use crate::{NodeRef, Step};
use runthrough_core::{InstanceId, Moment, Status, What};

impl<'s> Run<'s, '_> {
    pub(super) fn call(&mut self, step: &'s Step, node: &NodeRef, steps: &'s [Step], ahead: Need<'s>) -> Ran {
        let working = self.while_working(step, ahead);
        let first = self.ahead(steps, working);
        if step.before.is_empty() {
            self.stop_lingering(first)?;
        } else {
            self.hooks(step, Moment::Before)?;
            self.resume(false, first)?;
        }
        let child = self.patiently(|run| run.child(step, node))?;
        self.driven.push(child);
        let outer = self.frame;
        (self.frame.instance, self.frame.scope) = (Some(child), None);
        self.steps(steps, working)?;
        self.frame = outer;
        self.stop_lingering(working)?;
        self.afterwards(step, ahead)
    }

    /// The oldest child that runs; else the oldest that no `call` has driven; else the newest.
    fn child(&mut self, step: &Step, node: &NodeRef) -> Ran<InstanceId> {
        let instance = self.instance()?;
        let mut children = self.ask(|engine| engine.view(instance))?.instances;
        children.retain(|child| child.id != instance && child.parent.is_some_and(|(_, caller)| node.means(caller)));
        let mut fitting = Vec::new();
        for child in &children {
            if self.passes_filter(step, child.id.scope())? {
                fitting.push(child);
            }
        }
        let running = fitting.iter().find(|child| child.status == Status::Running);
        let child =
            running.or_else(|| fitting.iter().find(|child| !self.driven.contains(&child.id))).or(fitting.last());
        if let Some(child) = child {
            return Ok(child.id);
        }
        let entered =
            self.record.trace.events.iter().any(|it| matches!(it.what, What::Entered(at, _) if node.means(at)));
        let failure = if !children.is_empty() {
            self.none_passes_filter(step, &children.iter().map(|child| child.id.scope()).collect::<Vec<_>>())
        } else if entered {
            self.failure(format!("{} has started no child", node.text))
                .remedy("`call` is for a call activity, process task or case task that is not mocked")
        } else {
            self.failure(format!("no token has reached {}", node.text))
        };
        Err(self.fail(failure))
    }
}
