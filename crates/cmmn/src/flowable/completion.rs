//! Whether a stage or the case can complete, and whether it does so by itself.

use super::evaluation::Round;
use crate::life_cycle::Phase;
use crate::model::Ignored;
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_runtime::{Step, exception};

const MOST_NESTED_QUESTIONS: u8 = 16;

pub(super) struct Completion {
    /// An instance that is active or required; without one, a user may complete the stage.
    pub blocker: Option<Id>,
    /// Whether the stage completes by itself.
    is_due: bool,
}

impl Run<'_> {
    fn completes_automatically(&mut self, stage: Id) -> Step<bool> {
        self.rule_holds(stage, self.item_of(stage).stage().map(|stage| &stage.auto_complete))
    }

    pub(super) fn set_completable(&mut self, stage: Id, is_completable: bool) -> bool {
        let changes = self.at(stage).is_completable != is_completable;
        if changes {
            self.at_mut(stage).is_completable = is_completable;
            self.agenda().stir();
        }
        changes
    }

    pub(super) fn is_stage_done(&mut self, stage: Id, round: Round) -> Step<bool> {
        let is_automatic = self.completes_automatically(stage)?;
        if is_automatic && !round.completes {
            return Ok(false);
        }
        let completion = self.completion(stage, None, is_automatic)?;
        if completion.blocker.is_none() {
            self.set_completable(stage, true);
        }
        Ok(completion.is_due)
    }

    pub(super) fn is_plan_model_done(&mut self) -> Step<bool> {
        let is_automatic = self.completes_automatically(ROOT)?;
        let completion = self.completion(ROOT, None, is_automatic)?;
        // A listener's available condition may ask whether the case is completable.
        if self.set_completable(ROOT, completion.blocker.is_none()) {
            self.evaluate_availability(ROOT)?;
        }
        Ok(completion.is_due)
    }

    pub(super) fn completion(&mut self, stage: Id, but: Option<Id>, is_automatic: bool) -> Step<Completion> {
        let mut is_due = true;
        for position in 0..self.at(stage).children.len() {
            let id = self.at(stage).children[position];
            let (control, phase) = (&self.item_of(id).control, self.at(id).phase);
            let blocked = Completion { blocker: Some(id), is_due: false };
            if but == Some(id) || phase.is_dormant() || control.ignored == Ignored::Always {
                continue;
            }
            let is_idle = matches!(phase, Phase::Available | Phase::Enabled);
            let is_excused = match control.ignored {
                Ignored::AfterFirstCompletion => self.has_ever_completed(id),
                Ignored::AfterFirstCompletionIfAvailableOrEnabled => is_idle && self.has_ever_completed(id),
                _ => false,
            };
            if phase.is_working() {
                if is_excused {
                    continue;
                }
                return Ok(blocked);
            }
            if self.rule_holds(id, control.required.as_ref())? {
                // One completion is all that is required of an item that repeats.
                if !self.repeats(id, None)? || !self.has_ever_completed(id) {
                    return Ok(blocked);
                } else if is_excused {
                    continue;
                }
                is_due &= is_automatic;
            }
            if control.ignored == Ignored::IfAvailableOrEnabled && is_idle {
                continue;
            }
            let is_neutral =
                control.ignored == Ignored::IfAvailable || self.rule_holds(id, control.neutral.as_ref())?;
            if is_neutral && phase == Phase::Available || self.repeats(id, None)? && is_excused {
                continue;
            }
            is_due &= is_automatic || !is_idle;
            let is_inner_automatic = self.completes_automatically(id)?;
            let inner = self.completion(id, None, is_inner_automatic)?;
            if inner.blocker.is_some() {
                return Ok(inner);
            }
            is_due &= inner.is_due;
        }
        Ok(Completion { blocker: None, is_due })
    }

    /// Whether an instance of the same item has completed in the same instance of its stage.
    pub(crate) fn has_ever_completed(&self, id: Id) -> bool {
        self.at(self.at(id).parent).completed.contains(&self.at(id).item)
    }

    /// Whether a child of this stage with the same definition has completed in this transaction.
    pub(crate) fn has_just_completed(&self, stage: Id, id: Id) -> bool {
        let definition = &self.item_of(id).definition;
        let mut children = self.state.children(stage);
        children.any(|(_, it)| it.phase == Phase::Completed && self.case.item(it.item).definition == *definition)
    }

    /// The function `cmmn:isStageCompletable()`. A listener that asks does not count itself.
    pub(crate) fn is_stage_completable(&mut self, id: Id) -> Step<bool> {
        let (item, instance) = (self.item_of(id), self.at(id));
        let stage = if item.stage().is_some() { id } else { instance.parent };
        let is_waiting = matches!(instance.phase, Phase::Available | Phase::Unavailable);
        if stage == ROOT || item.available_condition().is_none() || !is_waiting {
            return Ok(self.at(stage).is_completable);
        }
        if self.agenda().depth == MOST_NESTED_QUESTIONS {
            return exception("StackOverflowError: a rule that cmmn:isStageCompletable() evaluates calls it in turn");
        }
        self.agenda().depth += 1;
        let completion = self.completion(stage, Some(id), true);
        self.agenda().depth -= 1;
        Ok(completion?.blocker.is_none())
    }
}
