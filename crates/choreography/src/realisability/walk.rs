//! Finding what can come first after a place in the model, through calls, handlers and joins.

use super::Checker;
use crate::model::{Delay, Guard, Kind, LinkIx, ParticipantIx, StepIx, reach};
use runthrough_core::Direction;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// What a walk through the model looks for.
#[derive(Clone, Copy)]
pub enum Seeking {
    /// The next sends, whoever makes them.
    Sends,
    /// This participant's next events.
    Own(ParticipantIx),
}

impl Checker<'_> {
    pub(super) fn after(&self, step: StepIx, seeking: Seeking) -> BTreeSet<StepIx> {
        let mut walk = Walk { checker: self, seeking, found: BTreeSet::new(), passable: FxHashMap::default() };
        walk.outwards(self.model.steps[step].block, self.model.steps[step].next.clone());
        walk.found
    }

    /// The first steps of the kind sought, from this link on.
    pub(super) fn first(&self, link: LinkIx, seeking: Seeking) -> BTreeSet<StepIx> {
        let mut walk = Walk { checker: self, seeking, found: BTreeSet::new(), passable: FxHashMap::default() };
        walk.outwards(self.model.step_at(link).block, vec![link]);
        walk.found
    }
}

struct Walk<'a> {
    checker: &'a Checker<'a>,
    seeking: Seeking,
    found: BTreeSet<StepIx>,
    /// By the entry of a called block: the exits that can be reached without finding anything.
    passable: FxHashMap<LinkIx, BTreeSet<usize>>,
}

impl Walk<'_> {
    /// Walks to the end of the block, and on through whatever calls it. No links is the end itself.
    fn outwards(&mut self, block: usize, links: Vec<LinkIx>) {
        let model = self.checker.model;
        let (mut todo, mut left) = (vec![(block, links)], FxHashSet::default());
        while let Some((block, links)) = todo.pop() {
            let exits = if links.is_empty() { BTreeSet::from([0]) } else { self.within(&links, 0) };
            for exit in exits.into_iter().filter(|exit| left.insert((block, *exit))) {
                let callers = self.checker.callers[block].iter().map(|caller| &model.steps[*caller]);
                todo.extend(callers.map(|caller| (caller.block, caller.next.get(exit).copied().into_iter().collect())));
            }
        }
    }

    /// Returns the exits by which the block can be left without finding anything.
    fn within(&mut self, links: &[LinkIx], depth: usize) -> BTreeSet<usize> {
        const DEEPEST: usize = 200;
        let model = self.checker.model;
        let (mut todo, mut seen, mut exits) = (links.to_vec(), FxHashSet::default(), BTreeSet::new());
        let (found_before, mut has_forked, mut has_ended) = (self.found.len(), false, false);
        while let Some(link) = todo.pop() {
            if !seen.insert(link) {
                continue;
            }
            self.checker.spend(1);
            let (index, step) = (model.links[link].to, model.step_at(link));
            match (&step.kind, self.seeking) {
                (Kind::Message(_, Direction::Send), Seeking::Sends) => _ = self.found.insert(index),
                (Kind::Message(message, end), Seeking::Own(party)) if model.messages[*message].end(*end) == party => {
                    self.found.insert(index);
                }
                // All can read a date off the clock.
                (Kind::Timer(Delay::Until(_)), Seeking::Sends) => {}
                (Kind::Leave(exit), _) => _ = exits.insert(*exit),
                (Kind::Raise(raise), _) => {
                    let handlers = |block: usize| {
                        model.blocks[block].handlers.iter().filter(|handler| handler.catches(&raise.name))
                    };
                    let above =
                        |block: usize| self.checker.callers[block].iter().map(|caller| model.steps[*caller].block);
                    let blocks =
                        reach([step.block], |block| above(block).filter(move |_| handlers(block).next().is_none()));
                    for handler in
                        blocks.into_iter().filter_map(|block| handlers(block).next()).filter(|_| depth < DEEPEST)
                    {
                        self.enter(handler.entry, depth);
                    }
                }
                (Kind::Join, _) if has_forked && self.waits(index, links, &seen) => {}
                _ => {
                    if let Some((_, entry)) = model.entered(index).filter(|_| depth < DEEPEST) {
                        let passable = self.enter(entry, depth);
                        todo.extend(passable.iter().filter_map(|exit| step.next.get(*exit)));
                        has_ended |= step.next.is_empty() && !passable.is_empty();
                        continue;
                    }
                    has_forked |= step.next.len() > 1 && !matches!(step.kind, Kind::Choice { .. });
                    has_ended |= step.next.is_empty();
                    todo.extend(step.next.iter().filter(|link| !matches!(model.links[**link].guard, Guard::Otherwise)));
                }
            }
        }
        // One arm's end is not the block's, while another arm has something to do.
        exits.extend((has_ended && !(has_forked && self.found.len() > found_before)).then_some(0));
        exits
    }

    fn enter(&mut self, entry: LinkIx, depth: usize) -> BTreeSet<usize> {
        if !self.passable.contains_key(&entry) {
            self.passable.insert(entry, BTreeSet::new());
            let exits = self.within(&[entry], depth + 1);
            self.passable.insert(entry, exits);
        }
        self.passable[&entry].clone()
    }

    /// Whether the join lacks an input that only this walk can supply.
    fn waits(&self, join: StepIx, origin: &[LinkIx], seen: &FxHashSet<LinkIx>) -> bool {
        let model = self.checker.model;
        let onward =
            |link: LinkIx| model.step_at(link).next.iter().copied().filter(move |_| model.links[link].to != join);
        let downstream = reach(origin.iter().copied(), onward);
        self.checker.spend(downstream.len());
        model.steps[join].inputs.iter().any(|input| downstream.contains(input) && !seen.contains(input))
    }
}
