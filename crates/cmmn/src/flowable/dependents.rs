//! Sentries that reach into a stage that has not started: the stage then starts for their item.

use super::Move;
use super::evaluation::Round;
use crate::life_cycle::Phase;
use crate::model::Criterion;
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_core::Vars;
use runthrough_runtime::Step;

impl Run<'_> {
    pub(super) fn instances_of(&mut self, item: u32) -> Vec<Id> {
        self.count_search(self.state.tree(ROOT).count());
        self.state.tree(ROOT).filter(|(_, it)| it.item == item).map(|(id, _)| id).collect()
    }

    pub(super) fn evaluate_dependents(&mut self, round: Round) -> Step {
        let Some((source, transition)) = round.event else { return Ok(()) };
        let (case, source) = (self.case, self.at(source).item);
        let listens = |criterion: &&Criterion| {
            let mut parts = case.sentry(criterion.sentry).on_parts.iter();
            parts.any(|part| part.source == Some(source) && part.event == transition.name())
        };
        for &index in &case.item(source).entry_dependents {
            let item = case.item(index);
            if case.is_within(source, item.parent) || !item.entry.iter().any(|it| listens(&it)) {
                continue;
            }
            let has_been = |run: &Self| run.state.instances.iter().any(|(_, it)| it.item == index);
            let repetition = item.repetition().map(|rule| &rule.condition);
            if !self.instances_of(index).is_empty() || has_been(self) && !self.rule_holds(ROOT, repetition)? {
                continue;
            }
            // There is no instance, so the case remembers the parts and evaluates the if-part.
            if let Some(criterion) = self.satisfied(ROOT, item.entry.iter().filter(listens), round)? {
                self.fire(index, criterion, "enters");
                self.start_within_stages(index)?;
            }
        }
        Ok(())
    }

    fn start_within_stages(&mut self, item: u32) -> Step {
        let (mut parent, mut idle) = (ROOT, Vec::new());
        for stage in self.case.stages_around(item).collect::<Vec<_>>().into_iter().rev() {
            let mut instances = self.instances_of(stage);
            if instances.is_empty() {
                instances.push(self.instantiate(parent, stage, Vars::new(), false)?);
                self.state.link(instances[0]);
            }
            parent = instances[0];
            idle.extend(instances.into_iter().filter(|id| self.at(*id).phase != Phase::Active));
        }
        let id = self.instantiate(parent, item, Vars::new(), false)?;
        self.state.link(id);
        self.queue_creation(id);
        if self.repeats(id, None)? {
            let next = self.copy_for_next_entry(id)?;
            self.fleeting().late.push(next);
        }
        self.queue(id, Move::Activate);
        for stage in idle.into_iter().rev() {
            if self.at(stage).phase == Phase::New {
                self.queue_creation(stage);
            }
            self.queue(stage, Move::Activate);
        }
        Ok(())
    }
}
