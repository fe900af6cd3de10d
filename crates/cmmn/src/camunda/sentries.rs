//! Sentries belong to a stage, and hear of its children's transitions and of changed variables.

use super::Call;
use crate::life_cycle::{Phase, Transition};
use crate::model::{Criterion, Sentry};
use crate::run::{Op, Operation, Run};
use crate::state::{Cause, Change, Id, ROOT};
use runthrough_core::Vars;
use runthrough_java::hash_bucket;
use runthrough_runtime::{Step, Work};
use std::sync::Arc;

fn named<'c>(criteria: &'c [Criterion], sentries: &[u32]) -> Option<&'c Criterion> {
    criteria.iter().find(|criterion| sentries.contains(&criterion.sentry))
}

impl<'r> Run<'r> {
    /// Sentries are evaluated after each single variable, so the order of a command's variables counts.
    pub(crate) fn write_one_by_one(&mut self, id: Id, vars: &Vars) {
        let mut entries: Vec<_> = vars.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        entries.sort_by_key(|(name, _)| hash_bucket(&name.clone().into(), vars.len()));
        entries.into_iter().for_each(|entry| self.nest(id, Call::Write(Box::new(entry))));
    }

    /// Plans what follows from the variables that the last call changed, ahead of all that it planned.
    pub(crate) fn announce_changes(&mut self) {
        if self.host.ambient.paused.is_some() || self.fleeting().changes.is_empty() {
            return;
        }
        let calls = std::mem::take(&mut self.fleeting().changes).into_iter().flat_map(|change| {
            let scope = change.scope;
            [Call::Watch(Box::new(change.clone())), Call::Reconsider(Box::new(change))].map(|call| (scope, call))
        });
        self.plan.next.insert_many(0, calls.map(|(scope, call)| Work::Own(Op(Operation::Nested(scope, call)))));
    }

    pub(super) fn run_variable_listeners(&mut self, change: &Change) -> Step {
        for scope in self.state.lineage(change.source).collect::<Vec<_>>() {
            for listener in &self.item_of(scope).variable_listeners {
                if listener.event == change.kind || listener.event == "all" {
                    self.tell(scope, listener, change.kind)?;
                }
            }
        }
        Ok(())
    }

    fn sentries_of(&self, stage: Id) -> impl Iterator<Item = (u32, &'r Sentry)> + use<'r> {
        let (case, own) = (self.case, self.item_of(stage).stage().filter(|_| self.at(stage).is_listening));
        own.into_iter().flat_map(|stage| &stage.sentries).map(move |index| (*index, case.sentry(*index)))
    }

    /// Marks these parts as satisfied; true if one of them was not.
    fn satisfy(&mut self, stage: Id, parts: impl Iterator<Item = u32>) -> bool {
        let new: Vec<_> = parts.filter(|part| !self.at(stage).parts.contains(part)).collect();
        new.iter().for_each(|part| self.at_mut(stage).parts.push(*part));
        !new.is_empty()
    }

    /// Whether the sentry is satisfied, in which case it begins anew. `scope` evaluates the if-part.
    fn take_if_satisfied(&mut self, stage: Id, sentry: &Sentry, scope: Id) -> Step<bool> {
        let parts = sentry.on_parts.iter().map(|it| it.part).chain(sentry.variable_parts.iter().map(|it| it.part));
        let parts: Vec<_> = parts.collect();
        if !parts.iter().all(|part| self.at(stage).parts.contains(part)) {
            return Ok(false);
        }
        if let Some(if_part) = &sentry.if_part
            && !if_part.condition.holds(&mut self.seen(scope))?
        {
            return Ok(false);
        }
        if !parts.is_empty() {
            self.at_mut(stage).parts.retain(|part| !parts.contains(part));
        }
        Ok(true)
    }

    pub(super) fn hear_child(&mut self, child: Id, transition: Transition) -> Step {
        let (stage, source) = (self.at(child).parent, Some(self.at(child).item));
        let mut satisfied = Vec::new();
        for (index, sentry) in self.sentries_of(stage) {
            let parts = sentry.on_parts.iter().filter(|part| part.source == source && part.event == transition.name());
            if self.satisfy(stage, parts.map(|it| it.part)) && self.take_if_satisfied(stage, sentry, stage)? {
                satisfied.push(index);
            }
        }
        self.fire_sentries(stage, satisfied);
        Ok(())
    }

    /// A stage has started, and looks once at the sentries that have nothing but an if-part.
    pub(super) fn fire_if_parts(&mut self, stage: Id) -> Step {
        let mut satisfied = Vec::new();
        for (index, sentry) in self.sentries_of(stage) {
            let is_bare = sentry.on_parts.is_empty() && sentry.variable_parts.is_empty();
            if is_bare && self.take_if_satisfied(stage, sentry, stage)? {
                satisfied.push(index);
            }
        }
        self.fire_sentries(stage, satisfied);
        Ok(())
    }

    /// Every sentry in and below the variable's scope is evaluated, and in that scope.
    pub(super) fn hear_variable(&mut self, change: &Change) -> Step {
        let mut stages = self.descendants(change.scope);
        stages.push(change.scope);
        let mut satisfied = Vec::new();
        for stage in stages {
            let mut between = self.state.lineage(stage).take_while(|scope| *scope != change.scope);
            let is_hidden = between.any(|scope| self.state.local(scope, &change.name).is_some());
            drop(between);
            for (index, sentry) in self.sentries_of(stage) {
                let parts =
                    sentry.variable_parts.iter().filter(|it| it.name == change.name && it.change == change.kind);
                self.satisfy(stage, parts.filter(|_| !is_hidden).map(|it| it.part));
                if self.take_if_satisfied(stage, sentry, change.scope)? {
                    satisfied.push(index);
                }
            }
        }
        self.fire_sentries(change.scope, satisfied);
        Ok(())
    }

    /// The children of each stage come after all that is in them.
    fn descendants(&mut self, stage: Id) -> Vec<Id> {
        let children = self.at(stage).children.clone();
        self.count_search(children.len());
        let mut all: Vec<_> = children.iter().flat_map(|child| self.descendants(*child)).collect();
        all.extend(children);
        all
    }

    fn fire_sentries(&mut self, stage: Id, satisfied: Vec<u32>) {
        if satisfied.is_empty() {
            return;
        }
        let satisfied: Arc<[u32]> = satisfied.into();
        for id in self.descendants(stage).into_iter().chain((stage == ROOT).then_some(ROOT)) {
            let item = self.item_of(id);
            if named(&item.exit, &satisfied).is_some() {
                self.nest(id, Call::Exit(satisfied.clone()));
            }
            if named(&item.entry, &satisfied).is_some() {
                self.nest(id, Call::Enter(satisfied.clone()));
            }
        }
    }

    /// Only an active item exits by its own criterion.
    pub(super) fn exit_if_named(&mut self, id: Id, sentries: &[u32]) -> Step {
        let Some(criterion) = named(&self.item_of(id).exit, sentries).filter(|_| self.is_active(id)) else {
            return Ok(());
        };
        self.fire(self.at(id).item, criterion, "exits");
        self.give_cause(id, Cause::Sentry(criterion.sentry));
        self.cut_short(id)
    }

    pub(super) fn enter_if_named(&mut self, id: Id, sentries: &[u32]) -> Step {
        let phase = self.at(id).phase;
        let criterion = named(&self.item_of(id).entry, sentries);
        let Some(criterion) = criterion.filter(|_| matches!(phase, Phase::New | Phase::Available)) else {
            return Ok(());
        };
        self.fire(self.at(id).item, criterion, "enters");
        self.at_mut(id).is_admitted = phase == Phase::New;
        if phase == Phase::New { Ok(()) } else { self.admit(id) }
    }
}
