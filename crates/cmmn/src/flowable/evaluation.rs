//! One evaluation of a case: which sentries are satisfied, and what follows from that.

use super::{Ending, Move};
use crate::life_cycle::{Phase, Transition};
use crate::model::{Criterion, Ignored, OnPart, Sentry};
use crate::run::Run;
use crate::state::{Cause, Id, ROOT};
use runthrough_core::{Status, Value};
use runthrough_runtime::{Expr, Step};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Round {
    /// The transition that on-parts hear of.
    pub event: Option<(Id, Transition)>,
    /// Whether it may complete the case, and stages that complete automatically.
    pub completes: bool,
}

impl<'r> Run<'r> {
    pub(super) fn evaluate_case(&mut self, round: Round) -> Step {
        let is_heard = |(source, transition): (Id, Transition)| {
            let mut parts = self.case.sentries.iter().flat_map(|sentry| &sentry.on_parts);
            parts.any(|part| part.source == Some(self.at(source).item) && part.event == transition.name())
        };
        let is_news = round.completes || round.event.is_some_and(is_heard);
        // Without news it would find what the last one found, which makes many instances quadratic.
        if self.ledger.status != Status::Running || !is_news && self.agenda().is_quiet {
            return Ok(());
        }
        self.count(1)?;
        self.agenda().is_quiet = true;
        if let Some(criterion) = self.satisfied(ROOT, &self.item_of(ROOT).exit, round)? {
            self.exit_by(ROOT, criterion);
            return Ok(());
        }
        let is_busy = self.evaluate_children(ROOT, round)?;
        if round.completes && self.is_plan_model_done()? && !is_busy {
            self.queue(ROOT, Move::Finish);
        }
        Ok(())
    }

    /// Whether any child is active or about to move.
    fn evaluate_children(&mut self, stage: Id, round: Round) -> Step<bool> {
        let (mut is_busy, mut added, mut position) = (false, Vec::new(), 0);
        while let Some(&id) = self.at(stage).children.get(position) {
            position += 1;
            let phase = self.at(id).phase;
            if phase.awaits_entry() && !self.at(id).is_admitted {
                is_busy |= self.evaluate_entry(id, round, &mut added)?;
            }
            if !phase.is_dormant() {
                is_busy |= self.evaluate_end(id, round)? || phase == Phase::New;
            }
        }
        self.count_search(position);
        is_busy |= self.evaluate_availability(stage)?;
        self.evaluate_dependents(round)?;
        added.into_iter().for_each(|id| self.link_repeated(id));
        Ok(is_busy)
    }

    fn evaluate_entry(&mut self, id: Id, round: Round, added: &mut Vec<Id>) -> Step<bool> {
        let item = self.item_of(id);
        let criterion = self.satisfied(id, &item.entry, round)?;
        if criterion.is_none() && !item.entry.is_empty() {
            return Ok(false);
        }
        let before = added.len();
        let repeated = self.repeat_on_entry(id, added);
        let enters = self.account(id, repeated)? && item.listener().is_none();
        if let Some(criterion) = criterion.filter(|_| enters || added.len() > before) {
            self.fire(self.at(id).item, criterion, "enters");
        }
        if enters {
            self.at_mut(id).is_admitted = true;
            self.queue(id, Move::Activate);
        }
        Ok(enters)
    }

    /// Whether it keeps its stage busy.
    fn evaluate_end(&mut self, id: Id, round: Round) -> Step<bool> {
        let (item, phase) = (self.item_of(id), self.at(id).phase);
        if let Some(criterion) = self.satisfied(id, &item.exit, round)? {
            self.exit_by(id, criterion);
            return Ok(true);
        }
        Ok(match (item.stage(), phase, item.control.ignored) {
            (Some(_), Phase::Active, _) if self.evaluate_children(id, round)? => {
                self.set_completable(id, false);
                true
            }
            (Some(_), Phase::Active, _) if self.is_stage_done(id, round)? => {
                self.queue(id, Move::Finish);
                true
            }
            (Some(_), ..) | (_, Phase::Active, Ignored::Always) => false,
            (_, Phase::Active, Ignored::AfterFirstCompletion) => !self.has_just_completed(self.at(id).parent, id),
            _ => phase.is_working(),
        })
    }

    fn exit_by(&mut self, id: Id, criterion: &Criterion) {
        if !self.is_spared(id, criterion.exit) {
            self.fire(self.at(id).item, criterion, "exits");
            self.give_cause(id, Cause::Sentry(criterion.sentry));
        }
        self.queue(id, Move::End(Ending::Exit(criterion.exit)));
    }

    /// Queues the listeners whose available condition has changed; those that appear go first.
    pub(super) fn evaluate_availability(&mut self, stage: Id) -> Step<bool> {
        for (phase, holds, next) in
            [(Phase::Unavailable, true, Move::Initiate), (Phase::Available, false, Move::Dismiss)]
        {
            let mut has_changed = false;
            for position in 0..self.at(stage).children.len() {
                let id = self.at(stage).children[position];
                if self.at(id).phase == phase
                    && let Some(condition) = self.item_of(id).available_condition()
                    && self.is_true(id, condition)? == holds
                {
                    self.queue(id, next);
                    has_changed = true;
                }
            }
            if has_changed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whatever is no Boolean counts as false.
    fn is_true(&mut self, id: Id, condition: &Expr) -> Step<bool> {
        let value = condition.evaluate(&mut self.seen(id));
        Ok(self.account(id, value)? == Value::Bool(true))
    }

    /// The first of these criteria that is satisfied for this instance.
    pub(super) fn satisfied(
        &mut self,
        id: Id,
        criteria: impl IntoIterator<Item = &'r Criterion>,
        round: Round,
    ) -> Step<Option<&'r Criterion>> {
        for criterion in criteria {
            let sentry = self.case.sentry(criterion.sentry);
            let is_satisfied = match (&sentry.on_parts[..], &sentry.if_part) {
                ([part], None) => self.hears(id, part, round),
                ([], Some(if_part)) => self.is_true(id, &if_part.condition)?,
                _ => self.gather_parts(id, sentry, round)?,
            };
            if is_satisfied {
                return Ok(Some(criterion));
            }
        }
        Ok(None)
    }

    /// A sentry of several parts remembers each, also an if-part that held only for a while.
    fn gather_parts(&mut self, id: Id, sentry: &Sentry, round: Round) -> Step<bool> {
        for part in &sentry.on_parts {
            if !self.remembers(id, part.part) && self.hears(id, part, round) {
                self.remember(id, sentry, part.part);
            }
        }
        let has_heard_all = sentry.on_parts.iter().all(|part| self.remembers(id, part.part));
        let Some(if_part) = &sentry.if_part else { return Ok(has_heard_all) };
        if !self.remembers(id, if_part.part)
            && (has_heard_all || !sentry.forgets)
            && self.is_true(id, &if_part.condition)?
        {
            self.remember(id, sentry, if_part.part);
        }
        Ok(has_heard_all && self.remembers(id, if_part.part))
    }

    /// A source in the item's own stage must also be in the same instance of that stage.
    fn hears(&self, id: Id, part: &OnPart, round: Round) -> bool {
        round.event.is_some_and(|(source, transition)| {
            let are_siblings = id != ROOT && self.item_of(source).parent == self.item_of(id).parent;
            part.source == Some(self.at(source).item)
                && part.event == transition.name()
                && (!are_siblings || self.at(source).parent == self.at(id).parent)
        })
    }

    fn remembers(&self, id: Id, part: u32) -> bool {
        self.at(id).parts.contains(&part)
            || self.state.fleeting.as_ref().is_some_and(|it| it.parts.contains(&(id, part)))
    }

    fn remember(&mut self, id: Id, sentry: &Sentry, part: u32) {
        self.agenda().stir();
        if sentry.forgets { self.fleeting().parts.push((id, part)) } else { self.at_mut(id).parts.push(part) }
    }

    /// The instance has moved, so that its sentries begin anew and may no longer need a listener.
    pub(super) fn forget_sentries(&mut self, id: Id) {
        if !self.at(id).parts.is_empty() {
            self.agenda().stir();
            self.at_mut(id).parts.clear();
        }
        self.fleeting().parts.retain(|(owner, _)| *owner != id);
        self.terminate_orphans(id);
    }
}
