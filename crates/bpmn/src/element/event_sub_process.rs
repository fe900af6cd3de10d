//! Event sub-processes.

use crate::model::{Element, Node, Trigger};
use crate::run::Run;
use crate::state::{Role, TokenId};
use runthrough_core::{Fault, FaultKind, Vars};
use runthrough_runtime::Step;

impl Run<'_> {
    #[inline]
    pub(crate) fn subscribe_event_starts(&mut self, scope: TokenId) -> Step {
        let starts = self.node_of(scope).scope().map(|scope| &scope.event_starts[..]).unwrap_or_default();
        starts.iter().try_for_each(|start| self.subscribe(scope, *start))
    }

    /// Flowable has no subscription for a conditional start: it looks at the model each time.
    pub(crate) fn unsubscribe_event_starts(&mut self, scope: TokenId) {
        let process = self.process;
        self.close_waits_at(scope, |node| match &process.node(node).element {
            Element::Start(start) => match &start.trigger {
                Trigger::Condition(condition) => {
                    process.rules.conditions_follow_variables || condition.expression.is_none()
                }
                _ => true,
            },
            _ => false,
        });
    }

    pub(super) fn start_event_sub_process(&mut self, scope: TokenId, start: u32) -> Step<TokenId> {
        if self.process.node(start).interrupts() {
            let mut waits = self.token(scope).waits.iter().filter_map(|serial| self.ledger.waits.get(*serial));
            let next_turn = waits.rfind(|wait| wait.node == start && self.outlives_interruption(start)).cloned();
            self.interrupt_scope(scope, None)?;
            if let Some(wait) = next_turn {
                self.open_wait(scope, start, wait.kind);
            }
        }
        self.spawn_event_sub_process(scope, start)
    }

    pub(super) fn outlives_interruption(&self, event: u32) -> bool {
        let is_timer =
            matches!(&self.process.node(event).element, Element::Start(it) if matches!(it.trigger, Trigger::Timer(_)));
        is_timer && self.process.rules.interrupting_start_timer_repeats
    }

    pub(super) fn spawn_event_sub_process(&mut self, scope: TokenId, start: u32) -> Step<TokenId> {
        let token = self.state.spawn(scope, self.process.node(start).parent, Role::Plain);
        self.token_mut(token).number = Some(start);
        self.start_triggered(token)?;
        Ok(token)
    }

    /// Whether this scope is an event sub-process that runs beside its parent's own flow.
    pub(crate) fn is_in_passing_event_sub_process(&self, scope: TokenId) -> bool {
        self.is_passing(self.node_of(scope))
    }

    /// Flowable takes a running event sub-process without an id for the scope's own flow. So the
    /// scope keeps listening, and if the event sub-process outlasts that flow, the scope never ends.
    pub(super) fn strands_its_scope(&self, node: &Node) -> bool {
        node.id.is_empty() && self.is_passing(node)
    }

    fn is_passing(&self, node: &Node) -> bool {
        let is_passing = |start: &u32| !self.process.node(*start).interrupts();
        node.is_event_sub_process() && node.scope().is_some_and(|scope| scope.starts.iter().any(is_passing))
    }

    pub(super) fn is_within_event_sub_process(&self, scope: TokenId) -> bool {
        self.state.lineage(scope).any(|(_, token)| self.process.node(token.node).is_event_sub_process())
    }

    /// Whether Flowable overlooks that this scope's own flow has ended, and goes on listening.
    pub(super) fn never_stops_listening(&self, scope: TokenId) -> bool {
        let listens = |event: &u32| !matches!(self.process.node(*event).trigger(), Some(Trigger::Compensation));
        self.token(scope).role == Role::Item
            || self.node_of(scope).boundaries.iter().any(listens) && !self.is_within_event_sub_process(scope)
    }

    /// Whether Flowable fails to complete this scope, whose last token has ended at `last`.
    pub(crate) fn is_kept_open(&self, scope: TokenId, last: &Node) -> Step<bool> {
        if !self.never_stops_listening(scope) {
            return Ok(self.strands_its_scope(last));
        }
        if last.is_event_sub_process() && self.token(scope).role == Role::Item {
            let message = format!(
                "Flowable loses count of the loop `{}` when an instance of it ends in the event sub-process `{}`",
                self.node_of(scope).id,
                last.id
            );
            let remedy = "move the loop's content and the event sub-process into a sub-process inside the loop";
            return Err(Fault::new(FaultKind::Unsupported, message).remedy(remedy).into());
        }
        let mut waits = self.token(scope).waits.iter().filter_map(|serial| self.ledger.waits.get(*serial));
        Ok(waits.any(|wait| match self.process.node(wait.node).trigger() {
            Some(Trigger::Condition(condition)) if condition.expression.is_some() => false,
            _ => matches!(self.process.node(wait.node).element, Element::Start(_)),
        }))
    }

    /// Gives Camunda 8's catching event the variables that came with an error.
    pub(super) fn hand_payload(&mut self, token: TokenId, event: u32, data: &Vars) {
        if self.process.node(event).outputs.is_empty() {
            self.set_variables(token, data);
        } else {
            self.token_mut(token).own = Some(data.clone().into());
        }
    }
}
