//! The ways in which a plan item instance, and the case, end.

use super::Move;
use crate::life_cycle::{Phase, Transition};
use crate::model::{Element, Exit, Outcome, Reach};
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_core::What;
use runthrough_runtime::Step;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ending {
    Complete,
    Occur,
    Terminate,
    Exit(Exit),
}

impl Ending {
    /// Whether a stage that ends so counts as completed.
    fn completes_stage(self) -> bool {
        match self {
            Ending::Exit(exit) => exit.outcome != Outcome::Exit,
            other => other == Ending::Complete,
        }
    }
}

impl Run<'_> {
    pub(super) fn end(&mut self, id: Id, ending: Ending) -> Step {
        let (item, old) = (self.item_of(id), self.at(id).phase);
        if item.ends_in_job && old == Phase::Active {
            self.queue(id, Move::EndInJob(ending));
            return Ok(());
        }
        let is_stage = item.stage().is_some();
        let (transition, phase) = match ending {
            Ending::Complete => (Transition::Complete, Phase::Completed),
            Ending::Occur => (Transition::Occur, Phase::Completed),
            Ending::Terminate => (Transition::Terminate, Phase::Terminated),
            Ending::Exit(_) if is_stage && ending.completes_stage() => (Transition::Complete, Phase::Completed),
            Ending::Exit(exit) if self.is_spared(id, exit) => return Ok(()),
            Ending::Exit(_) => (Transition::Exit, Phase::Terminated),
        };
        let is_done = matches!(ending, Ending::Complete | Ending::Occur);
        if phase == old && !is_done {
            return Ok(());
        }
        self.change(id, transition, phase)?;
        if is_stage && ending != Ending::Terminate {
            self.ensure_completable(id, ending)?;
            self.end_children(id, ending);
        }
        if transition != Transition::Exit {
            self.check_overview(id)?;
        }
        if is_done && old.is_working() {
            self.gather(id)?;
        }
        if !self.repeat_after_end(id, ending, old)? && old.is_working() {
            self.aggregate(id, is_done)?;
        }
        self.forget_sentries(id);
        Ok(())
    }

    /// An exit criterion may leave the instances alone that have not started.
    pub(super) fn is_spared(&self, id: Id, exit: Exit) -> bool {
        let phase = self.at(id).phase;
        match exit.reach {
            _ if self.item_of(id).stage().is_some() => false,
            Reach::All => false,
            Reach::Active if phase == Phase::Enabled => true,
            Reach::Active | Reach::ActiveAndEnabled => phase.awaits_entry() || phase == Phase::Unavailable,
        }
    }

    fn ensure_completable(&mut self, stage: Id, ending: Ending) -> Step {
        if !matches!(ending, Ending::Exit(Exit { outcome: Outcome::Complete, .. })) {
            return Ok(());
        }
        let Some(blocker) = self.completion(stage, None, true)?.blocker else { return Ok(()) };
        let (kind, name) = (if stage == ROOT { "case" } else { "stage" }, &self.item_of(stage).id);
        let message = format!(
            "Cannot exit {kind} with 'complete' event type as the {kind} '{name}' is not yet completable. \
             The plan item '{}' prevented it from completion.",
            self.item_of(blocker).id
        );
        self.host.refuse(400, message)
    }

    /// A case page ends as its parent does.
    fn end_children(&mut self, parent: Id, ending: Ending) {
        let exit = Ending::Exit(Exit::default());
        for child in self.at(parent).children.clone() {
            let next = match &self.item_of(child).element {
                _ if parent == ROOT && self.at(child).phase.is_terminal() => continue,
                Element::Page if ending.completes_stage() => Ending::Complete,
                Element::Page => Ending::Terminate,
                _ if parent == ROOT && !matches!(ending, Ending::Exit(_)) => Ending::Terminate,
                _ if parent == ROOT || self.is_possible(child, Transition::Exit) => exit,
                _ => continue,
            };
            self.queue(child, Move::End(next));
        }
    }

    /// What an ended case still holds is deleted without a transition.
    pub(super) fn drop_remains(&mut self) {
        if self.at(ROOT).phase.is_terminal() {
            let open = self.state.instances.iter().filter(|(_, it)| !it.phase.is_terminal() && it.phase != Phase::New);
            for id in open.map(|(id, _)| id).collect::<Vec<_>>() {
                self.set_phase(id, Phase::Terminated);
            }
        }
    }

    /// Flowable deletes the variables with the case. What runs afterwards sees them only if they were loaded.
    fn lose_variables(&mut self) {
        let is_lost = !self.fleeting().has_loaded_variables && self.at(ROOT).vars.is_some();
        self.fleeting().has_lost_variables = is_lost;
        let is_called = self.ledger.caller.is_some_and(|caller| self.host.surroundings.is_case(caller.instance));
        if is_lost && is_called && self.host.explains() {
            let note = "nothing in this transaction touched a variable, so Flowable hands none to the calling case";
            self.host.emit(What::Note(Some(self.case.node_id(self.at(ROOT).item)), note.into()));
        }
    }

    /// The children's transitions are queued, so their listeners run after the case has ended.
    pub(super) fn end_case(&mut self, ending: Ending) -> Step {
        let old = self.at(ROOT).phase;
        if old.is_terminal() {
            return Ok(());
        }
        self.ensure_completable(ROOT, ending)?;
        let phase = if ending.completes_stage() { Phase::Completed } else { Phase::Terminated };
        self.notify(ROOT, old, phase)?;
        self.set_phase(ROOT, phase);
        self.end_children(ROOT, ending);
        let open = self.state.instances.iter().filter(|(_, it)| !it.phase.is_terminal());
        for id in open.map(|(id, _)| id).collect::<Vec<_>>() {
            self.delete_task(id)?;
            self.cancel_callee(id);
        }
        self.conclude();
        self.lose_variables();
        if ending != Ending::Terminate {
            self.return_to_caller();
        }
        Ok(())
    }
}
