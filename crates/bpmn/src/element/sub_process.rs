//! Embedded sub-processes and transactions.

use crate::model::{Scope, ScopeKind};
use crate::run::{Run, Stage};
use crate::state::{Phase, Role, TokenId};
use runthrough_core::Vars;
use runthrough_runtime::{Step, exception};

impl Run<'_> {
    pub(crate) fn start_sub_process(&mut self, token: TokenId, scope: &Scope) -> Step {
        if self.stand_in(token, &Vars::new())? {
            return Ok(());
        }
        // An event sub-process that has been triggered on entry may have taken the scope over.
        let interrupts =
            |child| self.node_of(child).scope().is_some_and(|it| self.process.node(it.starts[0]).interrupts());
        if self.state.children(token).any(interrupts) {
            return Ok(());
        }
        self.open_scope(token)?;
        let start = match &scope.kind {
            ScopeKind::AdHoc(ad_hoc) => return self.start_ad_hoc(token, ad_hoc),
            // A token that came by a flow, or as a loop's instance, has another kind of number.
            ScopeKind::Event => {
                self.token(token).number.filter(|it| scope.starts.contains(it)).or(scope.starts.first().copied())
            }
            ScopeKind::Plain | ScopeKind::Transaction => scope.initial,
        };
        let Some(start) = start else {
            return exception(format!("No initial activity found for subprocess {}", self.node_of(token).id));
        };
        let first = self.state.spawn(token, start, Role::Plain);
        if let ScopeKind::Event = scope.kind {
            // Camunda 8's payload is for the start event's output mappings.
            if self.process.rules.outputs_filter_payload && !self.process.node(start).outputs.is_empty() {
                self.token_mut(first).own = self.token_mut(token).own.take();
            }
            return self.start_triggered(first);
        }
        self.later(first, Stage::Arrive);
        Ok(())
    }

    /// What Flowable does for a scope after its start listeners, and the others have done before.
    pub(crate) fn open_scope(&mut self, token: TokenId) -> Step {
        self.declare_data(token);
        if self.process.rules.boundaries_after_work { self.subscribe_event_starts(token) } else { Ok(()) }
    }

    /// One of a scope's tokens has ended, and others remain.
    pub(crate) fn after_branch_ended(&mut self, scope: TokenId, was_event_sub_process: bool) {
        self.merge_last_branch(scope);
        let is_inactive = |child| {
            let token = self.token(child);
            self.node_of(child).is_event_sub_process() && !self.strands_its_scope(self.node_of(child))
                || token.phase == Phase::Joining
                || token.role == Role::Body && token.has_children()
        };
        if self.process.rules.event_sub_processes_end_with_main_flow
            && !was_event_sub_process
            && !self.never_stops_listening(scope)
            && (self.state.children(scope).all(is_inactive) || self.is_within_event_sub_process(scope))
        {
            self.unsubscribe_event_starts(scope);
        }
    }
}
