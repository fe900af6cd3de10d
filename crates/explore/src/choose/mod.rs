//! Choosing data and mocks' answers as late as can be: when the model first looks at them.
//!
//! An act is played without data. Where it reads what nothing has set, the value is put into the act or mock that
//! could last have brought it, and the way is played again from there. Each other value becomes an alternative.

mod attempt;
mod carriers;
mod values;

use crate::act::Act;
use crate::clues::{Choices, UnknownId, choose};
use crate::facts::{Carrier, Fact, MOST_CALLS, Moment};
use crate::stage::Stage;
use crate::trail::Trail;
pub(crate) use attempt::Attempt;
use fixedbitset::FixedBitSet;
use runthrough_core::{Answered, FaultKind, Name, NodeId, Observed, Reply, Turn};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::hash::{BuildHasher, Hash};

/// Expressions ask a bean for the same thing many times over.
const MOST_BEAN_CALLS: u32 = 40;

const CHANGES_ELSEWHERE: &str = "a variable or a bean changes its value between two places that read it";

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

pub(crate) struct Chooser<'s, 'a> {
    pub stage: &'s Stage<'a>,
    /// The other ways that the last attempts could have gone.
    pub alternatives: Vec<Attempt<'a>>,
    /// Acts that fail unless the start gives a variable which the model itself sets later.
    pub premature: Vec<Trail<'a>>,
    /// What has been reached, so that no rule is aimed at twice.
    pub reached: FixedBitSet,
    /// Candidates that have turned out to fit where the first did not.
    preferred: Choices,
    refitted: FxHashSet<u64>,
    wishes: FxHashMap<(usize, usize), u8>,
    outcomes: FxHashMap<NodeId, Vec<Reply>>,
}

enum Scanned<'a> {
    GoOn,
    /// The attempt has changed, and is to be played again, unless that has been done.
    Again(Option<Box<Trail<'a>>>),
}

impl<'s, 'a> Chooser<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>) -> Chooser<'s, 'a> {
        let (alternatives, premature, preferred, refitted, wishes, outcomes) = Default::default();
        let reached = FixedBitSet::with_capacity(stage.explorer.shape.items());
        Chooser { stage, alternatives, premature, reached, preferred, refitted, wishes, outcomes }
    }

    /// Makes the remaining choices by default. `None` if one that was made cannot be put into the way here.
    pub fn pursue(&mut self, attempt: &mut Attempt<'a>) -> Option<Trail<'a>> {
        let mut trail = self.play(attempt)?;
        while let Some(observed) = trail.observed.get(attempt.cursor) {
            let scanned = match observed {
                Observed::RolledBack(_) => break,
                Observed::Read { name, at, is_set } => self.read(attempt, &trail, name, *at, *is_set),
                Observed::Called { key, call: call @ ..MOST_BEAN_CALLS, is_bean: true } => {
                    self.bean(attempt, &trail, key, *call)
                }
                Observed::Called { key, call: call @ ..MOST_CALLS, .. } => self.mock(attempt, key, *call),
                _ => Scanned::GoOn,
            };
            match scanned {
                Scanned::GoOn => attempt.cursor += 1,
                Scanned::Again(Some(played)) => trail = *played,
                Scanned::Again(None) => trail = self.play(attempt)?,
            }
        }
        match trail.obstacle() {
            None => attempt.refits.iter().for_each(|(part, fit)| choose(&mut self.preferred, *part, *fit)),
            Some(obstacle) if obstacle.fault != Some(FaultKind::Limit) => self.refit(attempt, &trail),
            Some(_) => {}
        }
        Some(Trail { facts: attempt.facts.clone(), doubt: attempt.doubt, ..trail })
    }

    fn play(&self, attempt: &mut Attempt<'a>) -> Option<Trail<'a>> {
        if let Some(at) = attempt.unsupplied.take() {
            let fact = &attempt.facts[at];
            let (source, value) = (fact.source.as_ref()?, self.stage.explorer.clues.value(fact.unknown, &fact.choices));
            let give = |act: &mut Act| match &source.call {
                Some((key, call)) if fact.is_bean => {
                    act.cue(key, *call, Answered::Bean(value.unwrap_or_default().into()))
                }
                call => act.give(call.as_ref(), &fact.name, value),
            };
            match source.moment.0 > attempt.base.depth {
                true => give(&mut attempt.act),
                false => attempt.base = self.stage.amend(&attempt.base, source.moment.0, give)?,
            }
        }
        Some(self.stage.play(&attempt.base, attempt.act.clone()))
    }

    fn mock(&mut self, attempt: &mut Attempt<'a>, key: &Name, call: u32) -> Scanned<'a> {
        let stage = self.stage;
        let Some(role) = stage.cast.roles.get(key) else { return Scanned::GoOn };
        if role.is_stand_in {
            attempt.doubt.get_or_insert("a mock stands for code of the model's that could not be steered");
        }
        if let Some(node) = role.activity.filter(|_| attempt.wish.is_none()) {
            for (at, reply) in self.outcomes.entry(node).or_insert_with(|| stage.outcomes(node)).iter().enumerate() {
                let mut other = attempt.departing((key, at));
                other.act.cue(key, call, Answered::Mock(Turn::from(reply.clone())));
                other.cursor += 1;
                self.alternatives.push(other);
            }
        }
        Scanned::GoOn
    }

    fn fact(&self, name: &Name, unknown: UnknownId, source: Option<Carrier>, now: Moment, at: Option<NodeId>) -> Fact {
        let class = |part: UnknownId| self.stage.explorer.clues.class(part);
        let choices = self.preferred.iter().copied().filter(|(part, _)| class(*part) == class(unknown)).collect();
        let (name, decided) = (name.clone(), SmallVec::new());
        Fact { name, is_bean: false, unknown, source, choices, decided, read: now, visit: 0, readers: smallvec![at] }
    }

    fn bean(&mut self, attempt: &mut Attempt<'a>, trail: &Trail<'a>, key: &Name, call: u32) -> Scanned<'a> {
        let (clues, now) = (&self.stage.explorer.clues, attempt.now());
        let Some(&unknown) = clues.beans.get(key) else { return Scanned::GoOn };
        let Some(at) = attempt.facts.iter().position(|fact| fact.is_bean && fact.read == now) else {
            let is_plain = |it: &&Observed| matches!(it, Observed::Called { key, call, is_bean } if attempt.act.answer(key, *call, *is_bean).is_none());
            let position = trail.observed[..attempt.cursor].iter().filter(is_plain).count();
            let (caller, visit) = trail.callers.get(position).copied().unwrap_or_default();
            let caller = caller.or(attempt.act.node);
            let call = Some((key.clone(), call));
            let source = Carrier { moment: now, call, node: None, declares: false, is_listener: false };
            let mut fact = Fact { is_bean: true, visit, ..self.fact(key, unknown, Some(source), now, caller) };
            // A bean answers as before by default, and always while one node asks it.
            if let Some(old) = attempt.facts.iter().find(|old| old.is_bean && old.name == *key) {
                fact.choices.clone_from(&old.choices);
                if (old.read.0, old.visit) == (now.0, visit) {
                    fact.decided.clone_from(&old.decided);
                }
                attempt.changes_doubtfully = (old.readers[0] != caller).then_some(now);
            }
            let at = attempt.learn(fact);
            if attempt.facts[at].choices.is_empty() {
                return self.decide(attempt, at, unknown, caller);
            }
            attempt.unsupplied = Some(at);
            return Scanned::Again(None);
        };
        let caller = attempt.facts[at].readers[0];
        self.decide(attempt, at, unknown, caller)
    }
}
