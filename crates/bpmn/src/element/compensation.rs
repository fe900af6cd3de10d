//! Compensation: remembering what has completed, undoing it, and cancelling a transaction.

use crate::model::{Node, Throw, Trigger};
use crate::run::{Run, Stage};
use crate::state::{Finished, Phase, ROOT, Role, TokenId};
use runthrough_runtime::{Step, exception};

impl Run<'_> {
    #[inline]
    pub(crate) fn note_finished(&mut self, id: TokenId) {
        let (token, node, rules) = (self.token(id), self.node_of(id), &self.process.rules);
        if node.compensation.is_none() && token.rare.is_none() && node.scope().is_none() {
            return;
        }
        let (index, role, mut parent) = (token.node, token.role, token.parent);
        // Camunda 8 undoes a loop once, the others each of its instances.
        let is_undone = if rules.counts_loops_from_one { role != Role::Item } else { role != Role::Body };
        let handler = node.compensation.filter(|_| is_undone && (rules.compensation_nests || node.scope().is_none()));
        self.remember_scope(id);
        if let Some(handler) = handler {
            if role == Role::Item && !rules.compensation_nests {
                parent = self.token(parent).parent;
            }
            self.token_mut(parent).rare_mut().finished.push(Finished::Activity { node: index, handler });
        }
    }

    /// Keeps what has completed in a scope beyond its end, with its variables.
    fn remember_scope(&mut self, id: TokenId) {
        let inner = self.take_finished(id, |_| true);
        let (token, is_body) = (self.token(id), self.token(id).role == Role::Body);
        if inner.is_empty() && (is_body || self.compensation_start(self.node_of(id)).is_none()) {
            return;
        }
        let keeper = if self.process.rules.compensation_nests { token.parent } else { ROOT };
        let finished = Finished::Scope { node: token.node, is_body, vars: token.own.clone(), inner };
        if !self.state.is_only_child(id) {
            self.lift_variables(id);
        }
        self.token_mut(keeper).rare_mut().finished.push(finished);
    }

    fn compensation_start(&self, node: &Node) -> Option<u32> {
        let mut starts = node.scope()?.event_starts.iter().copied();
        starts.find(|start| matches!(self.process.node(*start).trigger(), Some(Trigger::Compensation)))
    }

    pub(super) fn throw_compensation(&mut self, token: TokenId, activity: Option<u32>) -> Step {
        let (process, home, mut scope) = (self.process, self.node_of(token).parent, self.token(token).parent);
        let is_meant = |finished: &Finished| match (activity, finished) {
            (None, Finished::Activity { node, .. } | Finished::Scope { node, .. }) => {
                process.rules.compensation_nests || process.node(*node).parent == home
            }
            (Some(activity), Finished::Activity { node, handler }) => activity == *node || activity == *handler,
            // In Camunda 7, a sub-process with a handler of its own is undone by that alone.
            (Some(activity), Finished::Scope { node, is_body, .. }) => {
                activity == *node
                    && (*is_body || process.node(*node).compensation.is_none() || !process.rules.depth_first)
            }
        };
        let mut finished = Vec::new();
        if process.rules.compensation_nests {
            finished = self.take_finished(scope, is_meant);
            while self.node_of(scope).is_event_sub_process() {
                scope = self.token(scope).parent;
                finished.splice(0..0, self.take_finished(scope, is_meant));
            }
        } else {
            self.state
                .subtree(ROOT, |node| process.node(node).scope().is_some())
                .into_iter()
                .for_each(|keeper| finished.extend(self.take_finished(keeper, is_meant)));
        }
        if process.rules.waits_for_compensation {
            return if self.undo(token, finished) { Ok(()) } else { self.leave(token) };
        }
        self.undo(scope, finished);
        self.leave(token)
    }

    /// Each thing is compensated only once.
    fn take_finished(&mut self, scope: TokenId, is_meant: impl Fn(&Finished) -> bool) -> Vec<Finished> {
        if self.token(scope).rare.as_ref().is_none_or(|rare| rare.finished.is_empty()) {
            return Vec::new();
        }
        self.token_mut(scope).rare_mut().finished.extract_if(.., |finished| is_meant(finished)).collect()
    }

    /// Starts the handlers under this token, the latest first; false if there are none.
    fn undo(&mut self, parent: TokenId, finished: Vec<Finished>) -> bool {
        let mut starts = Vec::new();
        self.spawn_handlers(parent, finished, &mut starts);
        for start in &starts {
            match self.node_of(*start).is_for_compensation && !self.process.rules.handlers_subscribe {
                true => self.next(*start, Stage::Arrive),
                false => self.later(*start, Stage::Arrive),
            }
        }
        !starts.is_empty()
    }

    fn spawn_handlers(&mut self, parent: TokenId, finished: Vec<Finished>, starts: &mut Vec<TokenId>) {
        for finished in finished.into_iter().rev() {
            match finished {
                Finished::Activity { handler, .. } => starts.push(self.state.spawn(parent, handler, Role::Plain)),
                Finished::Scope { node, is_body, vars, inner } => {
                    let keeper = if self.process.rules.compensation_nests { parent } else { ROOT };
                    let scope = self.state.spawn(keeper, node, Role::Undoing);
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
        if self.process.rules.waits_for_compensation {
            let finished = self.take_finished(transaction, |_| true);
            return if self.undo(token, finished) { Ok(()) } else { self.leave_cancelled(token, Vec::new()) };
        }
        let is_item = self.token(transaction).role == Role::Item;
        let instances =
            if is_item { self.state.children(self.token(transaction).parent).collect() } else { vec![transaction] };
        instances.into_iter().for_each(|instance| self.remember_scope(instance));
        let finished = self.take_finished(ROOT, |_| true);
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
