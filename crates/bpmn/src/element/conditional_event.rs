//! Conditional events, and Flowable's variable listeners.

use crate::model::{Condition, Trigger};
use crate::run::{Run, Stage};
use crate::state::{Phase, ROOT, TokenId};
use runthrough_core::Vars;
use runthrough_runtime::{Step, Thrown, WaitKind};

impl<'r> Run<'r> {
    #[inline]
    pub(crate) fn has_changes(&self) -> bool {
        self.state.fleeting.as_ref().is_some_and(|fleeting| !fleeting.changes.is_empty())
    }

    /// The conditional events that listen in this scope or below it, outermost first.
    fn conditions_under(&mut self, scope: TokenId) -> Vec<(TokenId, u32, &'r Condition)> {
        let tokens =
            self.state.subtree(scope, |node| self.process.node(node).scope().is_some_and(|it| it.has_conditions));
        // An endless loop that gains a token each round would take hours to reach the limit of steps.
        self.host.ambient.steps += tokens.len() as u64 / 32;
        let listens = |token: &TokenId| matches!(self.token(*token).phase, Phase::Active | Phase::Waiting);
        tokens.into_iter().filter(listens).flat_map(|token| self.conditions_of(token)).collect()
    }

    fn conditions_of(&self, token: TokenId) -> impl Iterator<Item = (TokenId, u32, &'r Condition)> {
        let process = self.process;
        let waits = self.token(token).waits.iter().filter_map(|serial| self.ledger.waits.get(*serial));
        waits.filter_map(move |wait| match (&wait.kind, process.node(wait.node).trigger()) {
            (WaitKind::Condition, Some(Trigger::Condition(condition))) => Some((token, wait.serial, &**condition)),
            _ => None,
        })
    }

    /// Shows each change, in turn, to the events that can see the variable.
    pub(crate) fn dispatch_changes(&mut self) {
        let Some(fleeting) = &mut self.state.fleeting else { return };
        for (scope, name, change) in std::mem::take(&mut fleeting.changes) {
            if !self.state.tokens.contains(scope) {
                continue;
            }
            for (token, serial, condition) in self.conditions_under(scope) {
                let follows = self.process.rules.conditions_follow_variables || condition.expression.is_none();
                let names_it = condition.variables.is_empty() || condition.variables.contains(&name);
                if follows && names_it && (condition.changes.is_empty() || condition.changes.contains(&change)) {
                    self.next(token, Stage::Evaluate(serial));
                }
            }
        }
    }

    /// Camunda tries the conditions of a scope once as it starts, whatever variables they name.
    #[inline]
    pub(crate) fn evaluate_on_entry(&mut self, token: TokenId) {
        if self.process.watches_variables && self.process.rules.conditions_follow_variables {
            for (token, serial, _) in self.conditions_of(token).collect::<Vec<_>>() {
                self.next(token, Stage::Evaluate(serial));
            }
        }
    }

    /// Flowable's `evaluateConditionalEvents`.
    pub(crate) fn evaluate_all_conditions(&mut self) {
        for (token, serial, condition) in self.conditions_under(ROOT) {
            if condition.expression.is_some() {
                self.next(token, Stage::Evaluate(serial));
            }
        }
    }

    pub(crate) fn evaluate_condition(&mut self, serial: u32) -> Step {
        let Some(wait) = self.ledger.waits.get(serial) else { return Ok(()) };
        let Some(Trigger::Condition(condition)) = self.process.node(wait.node).trigger() else { return Ok(()) };
        if self.condition_holds(wait.owner, condition)? { self.trigger(serial, Vars::new()) } else { Ok(()) }
    }

    /// To Camunda, a condition on a variable that is not there yet is simply not met.
    pub(super) fn condition_holds(&mut self, token: TokenId, condition: &Condition) -> Step<bool> {
        let Some(expression) = &condition.expression else { return Ok(true) };
        let is_lenient = self.process.rules.conditions_follow_variables;
        let is_missing = |reason: &str| {
            let signs = ["Unknown property", "Cannot resolve identifier", "No such property", "is not defined"];
            signs.iter().any(|sign| reason.contains(sign))
        };
        match expression.evaluate(&mut self.seen(token)) {
            Err(Thrown::Exception(reason)) if is_lenient && is_missing(&reason) => Ok(false),
            value => Ok(value?.as_bool() == Some(true)),
        }
    }
}
