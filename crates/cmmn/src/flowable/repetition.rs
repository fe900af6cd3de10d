//! Items that repeat: on entry, after their end, or once for each element of a collection.

use super::{Ending, Move};
use crate::life_cycle::Phase;
use crate::model::{Collection, Reach};
use crate::run::Run;
use crate::state::{Cause, Id, ROOT};
use runthrough_core::{Status, Value, Vars};
use runthrough_runtime::Step;
use rustc_hash::FxHashSet;

impl Run<'_> {
    /// The stage around an instance; the plan model is none.
    pub(crate) fn stage_of(&self, id: Id) -> Option<Id> {
        Some(self.at(id).parent).filter(|stage| *stage != ROOT)
    }

    /// Whether the repetition rule holds. The most instances at once are counted in `stage`, if given.
    pub(crate) fn repeats(&mut self, id: Id, stage: Option<Id>) -> Step<bool> {
        let Some(rule) = self.item_of(id).repetition() else { return Ok(false) };
        if let (Some(most), Some(stage)) = (rule.most, stage) {
            self.count_search(self.at(stage).children.len());
            let others = self.state.children(stage).filter(|(other, it)| *other != id && it.item == self.at(id).item);
            if others.filter(|(_, it)| !it.phase.is_terminal()).count() >= most {
                return Ok(false);
            }
        }
        self.rule_holds(id, Some(&rule.condition))
    }

    pub(super) fn counter(&self, id: Id) -> i64 {
        let name = self.item_of(id).repetition().and_then(|rule| rule.counter.as_ref());
        name.and_then(|name| self.state.local(id, name)?.as_i64()).unwrap_or(0)
    }

    pub(super) fn count_repetition(&mut self, id: Id) -> Step {
        let Some(name) = self.item_of(id).repetition().and_then(|rule| rule.counter.as_ref()) else { return Ok(()) };
        let counter = self.counter(id);
        if counter == 0 {
            self.open_overviews(id)?;
        }
        self.set_local(id, name.clone(), Value::integer(counter + 1));
        Ok(())
    }

    /// Another instance of the same item, with the same counter so far.
    fn copy(&mut self, id: Id, mut locals: Vars) -> Step<Id> {
        let counter = self.item_of(id).repetition().and_then(|rule| rule.counter.clone());
        locals.extend(counter.map(|name| (name, Value::integer(self.counter(id)))));
        self.instantiate(self.at(id).parent, self.at(id).item, locals, false)
    }

    /// The instance that waits for the entry criteria to be satisfied once more.
    pub(super) fn copy_for_next_entry(&mut self, id: Id) -> Step<Id> {
        let next = self.copy(id, Vars::new())?;
        self.queue(next, Move::Create { phase: Phase::WaitingForRepetition, counts: true });
        Ok(next)
    }

    /// Links an instance to its parent. Now and then the parent drops all but one of the instances
    /// of an item that have ended alike, since they would make each evaluation slower.
    pub(super) fn link_repeated(&mut self, id: Id) {
        self.state.link(id);
        let parent = self.at(id).parent;
        if self.at(parent).children.len() >= 16 && self.at(parent).children.len().is_power_of_two() {
            let mut ends = FxHashSet::default();
            let kept = self
                .state
                .children(parent)
                .filter(|(_, it)| !it.phase.is_terminal() || ends.insert((it.item, it.phase)) || !it.waits.is_empty());
            self.at_mut(parent).children = kept.map(|(id, _)| id).collect();
        }
    }

    /// The entry criteria are satisfied; true if this instance itself is to be activated.
    pub(super) fn repeat_on_entry(&mut self, id: Id, added: &mut Vec<Id>) -> Step<bool> {
        let item = self.item_of(id);
        match item.repetition().map(|rule| &rule.collection) {
            Some(Some(collection)) => self.spread(id, collection, added).map(|()| false),
            Some(None) if !item.entry.is_empty() => {
                let repeats = self.repeats(id, Some(self.at(id).parent))?;
                if repeats {
                    added.push(self.copy_for_next_entry(id)?);
                }
                Ok(repeats)
            }
            _ => Ok(true),
        }
    }

    /// With an on-part the instance stays, to do so again; without, it waits until there is a collection.
    fn spread(&mut self, id: Id, collection: &Collection, added: &mut Vec<Id>) -> Step {
        let item = self.item_of(id);
        let stays = self.case.on_parts(&item.entry).next().is_some();
        let value = collection.source.evaluate(&mut self.seen(id))?;
        let elements = match value.plain() {
            Value::Null if !stays => return Ok(()),
            Value::Null => &[][..],
            Value::List(elements) => elements,
            other => {
                let message = format!("the collection {} of the repetition rule is {other}", collection.source.source);
                return self.host.refuse(400, message + ", but needs to be a collection, an iterable or a JSON array");
            }
        };
        for (index, element) in (0..).zip(elements) {
            let element = match value {
                Value::Json(_) => Value::Json(element.clone().into()),
                _ => element.clone(),
            };
            let locals = [(&collection.element, element), (&collection.index, Value::Int(index))];
            let next =
                self.copy(id, locals.into_iter().filter_map(|(name, it)| Some((name.clone()?, it))).collect())?;
            self.queue(next, Move::Create { phase: Phase::Available, counts: false });
            if let Some(name) = item.repetition().and_then(|rule| rule.counter.clone()) {
                self.set_local(next, name, Value::Int(index + 1));
            }
            self.queue(next, Move::Activate);
            added.push(next);
        }
        self.forget_sentries(id);
        if !stays {
            self.give_cause(id, Cause::Spread);
            self.queue(id, Move::End(Ending::Terminate));
        }
        Ok(())
    }

    /// Makes the next instance after one has left the state `old`; true if the item goes on.
    pub(super) fn repeat_after_end(&mut self, id: Id, ending: Ending, old: Phase) -> Step<bool> {
        let (item, stage) = (self.item_of(id), self.stage_of(id));
        if item.repetition().is_none_or(|rule| rule.collection.is_some()) || self.ledger.status != Status::Running {
            return Ok(false);
        }
        let is_terminated = self.at(id).phase == Phase::Terminated;
        let repeats = match ending {
            // An exit before the entry does not use the item up.
            _ if !item.entry.is_empty() => {
                old == Phase::Available && is_terminated && stage.is_none_or(|it| !self.at(it).phase.is_terminal())
            }
            Ending::Complete => self.repeats(id, stage)?,
            Ending::Occur if item.listener().is_some() => self.repeats(id, stage)?,
            Ending::Exit(exit) if exit.reach != Reach::All && is_terminated => self.repeats(id, stage)?,
            _ => false,
        };
        let has_next = |stage| {
            let mut siblings = self.state.children(stage);
            siblings.any(|(_, it)| it.item == self.at(id).item && it.phase == Phase::WaitingForRepetition)
        };
        if !repeats || stage.is_some_and(has_next) {
            return Ok(false);
        }
        if item.listener().is_none() {
            let next = self.copy_for_next_entry(id)?;
            self.link_repeated(next);
            self.set_phase(next, Phase::WaitingForRepetition);
            self.notify(next, Phase::New, Phase::WaitingForRepetition)?;
            if item.entry.is_empty() {
                self.queue(next, Move::Activate);
            }
        }
        Ok(true)
    }

    pub(crate) fn occur_as_copy(&mut self, listener: Id) -> Step {
        let copy = self.copy(listener, Vars::new())?;
        self.link_repeated(copy);
        self.queue(copy, Move::CreateQuietly);
        self.queue(copy, Move::Finish);
        self.notify(listener, Phase::Active, Phase::Available)
    }

    /// The instance for the next turn of a timer's cycle.
    pub(crate) fn create_next_turn(&mut self, timer: Id) -> Step<Id> {
        let next = self.copy(timer, Vars::new())?;
        self.link_repeated(next);
        self.set_phase(next, Phase::Available);
        self.notify(timer, Phase::New, Phase::Available)?;
        self.queue_creation(next);
        Ok(next)
    }
}
