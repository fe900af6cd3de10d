//! Compensation: remembering what has completed, undoing it, and cancelling a transaction.

use crate::model::{Node, Throw, Trigger};
use crate::run::{Run, Stage};
use crate::state::{Finished, Phase, ROOT, Role, TokenId};
use runthrough_runtime::{Step, exception};

impl Run<'_> {
    #[inline]
    pub(crate) fn note_finished(&mut self, id: TokenId) {
        let (token, node) = (self.token(id), self.node_of(id));
        if node.compensation.is_none() && token.rare.is_none() && node.scope().is_none() {
            return;
        }
        let (index, is_body) = (token.node, token.role == Role::Body);
        let inner = token.rare.as_ref().map(|rare| rare.finished.clone()).unwrap_or_default();
        let is_remembered = !inner.is_empty() || !is_body && self.compensation_start(node).is_some();
        let scope = is_remembered.then(|| Finished::Scope { node: index, is_body, vars: token.own.clone(), inner });
        // Camunda 8 undoes a loop once, the others each of its instances.
        let is_undone = if self.process.rules.counts_loops_from_one { token.role != Role::Item } else { !is_body };
        let activity =
            node.compensation.filter(|_| is_undone).map(|handler| Finished::Activity { node: index, handler });
        if scope.is_some() || activity.is_some() {
            let (mut parent, role) = (token.parent, token.role);
            if scope.is_some() {
                self.lift_variables(id);
            }
            // Flowable books a task's compensation on the scope at once, even while its loop runs.
            if role == Role::Item && !self.process.rules.waits_for_compensation {
                parent = self.token(parent).parent;
            }
            self.token_mut(parent).rare_mut().finished.extend(scope.into_iter().chain(activity));
        }
    }

    fn compensation_start(&self, node: &Node) -> Option<u32> {
        let mut starts = node.scope()?.event_starts.iter().copied();
        starts.find(|start| matches!(self.process.node(*start).trigger(), Some(Trigger::Compensation)))
    }

    pub(super) fn throw_compensation(&mut self, token: TokenId, activity: Option<u32>) -> Step {
        let mut scope = self.token(token).parent;
        let mut finished = self.take_finished(scope, activity);
        while self.node_of(scope).is_event_sub_process() && self.process.rules.waits_for_compensation {
            scope = self.token(scope).parent;
            finished.splice(0..0, self.take_finished(scope, activity));
        }
        if !self.process.rules.waits_for_compensation {
            // Flowable looks for a named activity in the whole instance.
            for other in activity.map(|_| self.state.subtree(ROOT)).unwrap_or_default() {
                finished.extend(self.take_finished(other, activity));
            }
            self.undo(scope, finished);
            return self.leave(token);
        }
        if self.undo(token, finished) { Ok(()) } else { self.leave(token) }
    }

    /// Each thing is compensated only once.
    fn take_finished(&mut self, scope: TokenId, activity: Option<u32>) -> Vec<Finished> {
        if self.token(scope).rare.is_none() {
            return Vec::new();
        }
        let process = self.process;
        let is_meant = |finished: &mut Finished| {
            activity.is_none_or(|activity| match *finished {
                Finished::Activity { node, handler } => activity == node || activity == handler,
                // A sub-process with a handler of its own is undone by that alone.
                Finished::Scope { node, is_body, .. } => {
                    activity == node
                        && (is_body || process.node(node).compensation.is_none() || !process.rules.depth_first)
                }
            })
        };
        self.token_mut(scope).rare_mut().finished.extract_if(.., is_meant).collect()
    }

    /// Starts the handlers under this token, the latest first; false if there are none.
    fn undo(&mut self, parent: TokenId, finished: Vec<Finished>) -> bool {
        let mut starts = Vec::new();
        self.spawn_handlers(parent, finished, &mut starts);
        let any = !starts.is_empty();
        self.later_in_order(starts.into_iter().map(|token| (token, Stage::Arrive)));
        any
    }

    fn spawn_handlers(&mut self, parent: TokenId, finished: Vec<Finished>, starts: &mut Vec<TokenId>) {
        for finished in finished.into_iter().rev() {
            match finished {
                Finished::Activity { handler, .. } => starts.push(self.state.spawn(parent, handler, Role::Plain)),
                Finished::Scope { node, is_body, vars, inner } => {
                    let scope = self.state.spawn(parent, node, Role::Undoing);
                    let revived = self.token_mut(scope);
                    (revived.phase, revived.own) = (Phase::Active, vars);
                    match self.compensation_start(self.process.node(node)).filter(|_| !is_body) {
                        Some(start) => {
                            self.token_mut(scope).rare_mut().finished = inner;
                            starts.push(self.state.spawn(scope, self.process.node(start).parent, Role::Plain));
                        }
                        None => self.spawn_handlers(scope, inner, starts),
                    }
                }
            }
        }
    }

    /// The handlers that this throwing token waited for have ended.
    pub(crate) fn compensated(&mut self, token: TokenId, result: &Throw) -> Step {
        match result {
            Throw::Cancel => self.leave_cancelled(token, Vec::new()),
            _ => self.leave(token),
        }
    }

    pub(super) fn cancel_transaction(&mut self, token: TokenId) -> Step {
        let transaction = self.token(token).parent;
        let mut finished = self.take_finished(transaction, None);
        if self.process.rules.waits_for_compensation {
            return if self.undo(token, finished) { Ok(()) } else { self.leave_cancelled(token, Vec::new()) };
        }
        if self.token(transaction).role == Role::Item {
            for sibling in self.state.children(self.token(transaction).parent).collect::<Vec<_>>() {
                finished.extend(self.take_finished(sibling, None));
            }
        }
        self.leave_cancelled(token, finished)
    }

    /// Goes on at the transaction's cancel boundary event; Flowable compensates only then.
    fn leave_cancelled(&mut self, token: TokenId, finished: Vec<Finished>) -> Step {
        let mut transaction = self.token(token).parent;
        let boundaries = &self.node_of(transaction).boundaries;
        let is_cancel = |event: &&u32| matches!(self.process.node(**event).trigger(), Some(Trigger::Cancel));
        let Some(event) = boundaries.iter().find(is_cancel) else {
            let id = &self.node_of(token).id;
            return exception(format!("Could not find cancel boundary event for cancel end event {id}"));
        };
        if self.token(transaction).role == Role::Item {
            transaction = self.token(transaction).parent;
        }
        self.undo(self.token(transaction).parent, finished);
        self.trigger_event(transaction, *event).map(drop)
    }
}
