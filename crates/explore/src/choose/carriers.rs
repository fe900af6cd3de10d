//! Finding the act or mock that brings a variable which the model reads.

use super::attempt::Attempt;
use super::{CHANGES_ELSEWHERE, Chooser, Scanned};
use crate::clues::{Form, UnknownId};
use crate::facts::{Carrier, Fact, origin};
use crate::stage::{Policy, Stage};
use crate::trail::Trail;
use runthrough_core::{Name, NodeId, Observed};

const MOST_CARRIERS: usize = 12;

impl<'a> Chooser<'_, 'a> {
    pub(super) fn read(
        &mut self,
        attempt: &mut Attempt<'a>,
        trail: &Trail<'a>,
        name: &Name,
        at: Option<NodeId>,
        is_set: bool,
    ) -> Scanned<'a> {
        let (clues, now) = (&self.stage.explorer.clues, attempt.now());
        if let Some(unknown) = at.and_then(|at| clues.results.get(&(at, name.clone()))).copied() {
            let since =
                attempt.facts.iter().find(|fact| (&fact.name, fact.unknown) == (name, unknown)).map(|fact| fact.read);
            let carriers = self.stage.carriers(
                &attempt.base,
                &attempt.act,
                &trail.observed[..attempt.cursor],
                name,
                since.unwrap_or_default(),
            );
            if let Some(carrier) = carriers.into_iter().find(|carrier| carrier.node == at) {
                attempt.unsupplied = Some(attempt.learn(self.fact(name, unknown, Some(carrier), now, at)));
                return Scanned::Again(None);
            } else if since.is_some() {
                return Scanned::GoOn;
            }
        }
        let Some(variable) = clues.variable(name) else { return Scanned::GoOn };
        let own = attempt.facts.iter().position(|fact| (&fact.name, fact.unknown) == (name, variable.unknown));
        if !variable.is_internal && own.is_none_or(|own| attempt.facts[own].read < now) {
            let is_withheld =
                |fact: &Fact| fact.source.is_some() && clues.chosen(fact.unknown, &fact.choices).form == Form::Absent;
            if is_set || own.is_some_and(|own| is_withheld(&attempt.facts[own])) {
                self.reconsider(attempt, trail, (name, variable.unknown), own, at);
            } else if let Some(played) = self.supply(attempt, trail, (name, variable.unknown), own, at) {
                return Scanned::Again(Some(Box::new(played)));
            }
        }
        match origin(&attempt.facts, name, clues) {
            Some(fact) => self.decide(attempt, fact, variable.unknown, at),
            None => Scanned::GoOn,
        }
    }

    /// Finds a carrier for a variable that is missing.
    fn supply(
        &mut self,
        attempt: &mut Attempt<'a>,
        trail: &Trail<'a>,
        (name, unknown): (&Name, UnknownId),
        own: Option<usize>,
        at: Option<NodeId>,
    ) -> Option<Trail<'a>> {
        let (stage, now) = (self.stage, attempt.now());
        // Where it was missing before, those carriers have been tried.
        let since = own.map(|own| &attempt.facts[own]).filter(|it| it.source.is_none() && it.readers.contains(&at));
        let since = since.map_or((0, 0), |fact| fact.read);
        let carriers = stage.carriers(&attempt.base, &attempt.act, &trail.observed[..attempt.cursor], name, since);
        let (count, only_start) =
            (carriers.len(), matches!(&carriers[..], [it] if it.moment == (1, 0) && !it.declares));
        if only_start
            && trail.obstacle().is_some()
            && attempt.facts.iter().all(|fact| !fact.is_bean)
            && stage.is_set_later(name, at)
        {
            self.premature.push(stage.play(&attempt.base, attempt.act.clone()));
        }
        for carrier in carriers.into_iter().take(MOST_CARRIERS) {
            let mut trial = attempt.clone();
            trial.unsupplied = Some(trial.learn(self.fact(name, unknown, Some(carrier), now, at)));
            let Some(played) = self.play(&mut trial) else { continue };
            let is_found =
                |it: &Observed| matches!(it, Observed::Read { name: read, is_set: true, .. } if read == name);
            if played.observed.iter().skip(trial.cursor).any(is_found) {
                *attempt = trial;
                return Some(played);
            }
        }
        attempt.learn(self.fact(name, unknown, None, now, at));
        // A bean is the application's code, which may set variables in ways that no mock can.
        let is_bean = |it: &Observed| matches!(it, Observed::Called { is_bean: true, .. });
        let follows_bean =
            attempt.base.back().flat_map(|it| &it.observed).chain(&trail.observed[..attempt.cursor]).any(is_bean);
        attempt.unset.extend((count <= MOST_CARRIERS && since == (0, 0) && !follows_bean).then(|| name.clone()));
        None
    }

    /// Lets a variable that has a value get another, if something that may change it has come between.
    fn reconsider(
        &mut self,
        attempt: &mut Attempt<'a>,
        trail: &Trail<'a>,
        (name, unknown): (&Name, UnknownId),
        own: Option<usize>,
        at: Option<NodeId>,
    ) {
        let (stage, now) = (self.stage, attempt.now());
        let clues = &stage.explorer.clues;
        let old = own.map(|own| &attempt.facts[own]);
        let (since, source) = (old.map_or((0, 0), |old| old.read), old.and_then(|old| old.source.as_ref()));
        let comes_round = source.is_some() && old.is_some_and(|old| old.readers.contains(&at));
        let is_source =
            |it: &Carrier| it.declares || it.node.is_some() && source.is_some_and(|source| source.node == it.node);
        let mut carriers = Vec::new();
        if clues.branching.contains(clues.class(unknown)) {
            carriers = stage.carriers(&attempt.base, &attempt.act, &trail.observed[..attempt.cursor], name, since);
        }
        let is_free = stage.policy == Policy::Liberal;
        let carrier = carriers
            .iter()
            .find(|it| !is_free && is_source(it))
            .or(carriers.first().filter(|_| is_free || comes_round));
        let Some(carrier) = carrier else {
            match own {
                Some(own) => {
                    let fact = attempt.fact_mut(own);
                    fact.read = now;
                    if !fact.readers.contains(&at) {
                        fact.readers.push(at);
                    }
                }
                None => _ = attempt.learn(self.fact(name, unknown, None, now, at)),
            }
            return;
        };
        let doubt = (!is_source(carrier)).then_some(CHANGES_ELSEWHERE);
        let mut fact = self.fact(name, unknown, Some(carrier.clone()), now, at);
        let written =
            clues.variable(name).is_some_and(|it| it.is_copy) || clues.computed.contains(clues.class(unknown));
        if let (Some(old), true) = (old, source.is_some() && !written) {
            // The default is the value that it has, so nothing need be played again.
            fact.choices.clone_from(&old.choices);
            let is_doubtful = doubt.is_some() && !is_free;
            attempt.learn(fact);
            attempt.changes_doubtfully = is_doubtful.then_some(now);
        } else {
            let mut other = attempt.departing((name, at));
            other.unsupplied = Some(other.learn(fact));
            other.doubt = other.doubt.or(doubt.filter(|_| !is_free));
            self.alternatives.extend(attempt.wish.is_none().then_some(other));
            let kept = own.map(|own| Fact { read: now, ..attempt.facts[own].clone() });
            attempt.learn(kept.unwrap_or_else(|| self.fact(name, unknown, None, now, at)));
        }
    }
}

impl Stage<'_> {
    /// Whether the model sets this variable itself, but only after this node.
    fn is_set_later(&self, name: &str, at: Option<NodeId>) -> bool {
        let (clues, shape) = (&self.explorer.clues, &self.explorer.shape);
        let Some((variable, at)) = clues.variable(name).zip(at) else { return false };
        let ahead = &shape.footprint(shape.item(at), false, clues).nodes;
        !variable.setters.is_empty()
            && variable.setters.iter().all(|it| *it != at && ahead.contains(shape.item(*it) as usize))
    }
}
