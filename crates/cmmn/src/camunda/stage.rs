//! A stage and its children: starting them, and ending when they have.

use super::Call;
use crate::life_cycle::{Phase, Transition};
use crate::run::Run;
use crate::state::Id;
use runthrough_runtime::{Step, exception};

impl Run<'_> {
    pub(crate) fn launch_children(&mut self, id: Id) -> Step {
        let Some(stage) = self.item_of(id).stage() else { return Ok(()) };
        let sentries = stage.sentries.iter().map(|sentry| self.case.sentry(*sentry));
        for sentry in sentries.filter(|_| !stage.children.is_empty()) {
            if sentry.on_parts.iter().any(|part| part.source.is_none()) {
                return exception(format!("The source of sentry '{}' is null.: source is null", sentry.id));
            }
        }
        self.at_mut(id).is_listening = !stage.children.is_empty();
        for &item in &stage.children {
            let child = self.spawn(id, item);
            self.state.link(child);
            self.nest(child, Call::Launch);
        }
        self.nest(id, Call::FireIfParts);
        self.nest(id, Call::CompleteIfDone);
        Ok(())
    }

    /// A child that keeps the stage from completing. Automatic completion, which a user's also is,
    /// waits only for those that are active or required.
    pub(crate) fn holding_open(&self, stage: Id, is_automatic: bool) -> Option<Id> {
        let holding = self.state.children(stage).find(|(_, child)| match child.phase {
            Phase::New | Phase::Active => true,
            phase => !phase.is_terminal() && (child.is_required || !is_automatic),
        });
        holding.map(|(id, _)| id)
    }

    pub(super) fn has_open_child(&self, stage: Id) -> bool {
        self.state.children(stage).any(|(_, child)| !child.phase.is_terminal())
    }

    pub(super) fn complete_if_done(&mut self, id: Id) -> Step {
        let is_automatic = self.rule_holds(id, self.item_of(id).stage().map(|stage| &stage.auto_complete))?;
        self.count_search(self.at(id).children.len());
        if self.is_active(id) && self.holding_open(id, is_automatic).is_none() {
            self.nest(id, Call::Done);
        }
        Ok(())
    }

    pub(super) fn child_ended(&mut self, child: Id, transition: Transition) {
        let stage = self.at(child).parent;
        self.count_search(self.at(stage).children.len());
        self.at_mut(stage).children.retain(|id| *id != child);
        match (transition, self.at(stage).phase) {
            (Transition::ParentComplete, _) => {}
            (_, Phase::Active) => self.nest(stage, Call::CompleteIfDone),
            (Transition::Exit | Transition::ParentTerminate, Phase::Terminating) if !self.has_open_child(stage) => {
                self.terminate(stage);
            }
            _ => {}
        }
    }
}
