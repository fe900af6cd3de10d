//! Choosing data and mocks' answers as late as can be: when the model first looks at them.
//!
//! An act is played without data. Where it reads what nothing has set, the value is put into the act or mock that
//! could last have brought it, and the way is played again from there. Each other value becomes an alternative.

use crate::act::Act;
use crate::clues::{Basis, Choices, Form, UnknownId, choice, choose};
use crate::facts::{Carrier, Fact, MOST_CALLS, Moment, origin};
use crate::stage::{Policy, Stage};
use crate::trail::Trail;
use fixedbitset::FixedBitSet;
use runthrough_core::{Answered, FaultKind, Name, NodeId, Observed, Reply, Turn, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

const MOST_CARRIERS: usize = 12;
/// Expressions ask a bean for the same thing many times over.
const MOST_BEAN_CALLS: u32 = 40;
const MOST_REFITS: usize = 4;
const MOST_WISHES: u8 = 4;

const CHANGES_ELSEWHERE: &str = "a variable or a bean changes its value between two places that read it";

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// An act with the choices that have been made for it so far.
#[derive(Clone)]
pub(crate) struct Attempt<'a> {
    pub base: Rc<Trail<'a>>,
    pub act: Act,
    facts: Rc<Vec<Fact>>,
    /// How many of its observations have been dealt with.
    cursor: usize,
    /// The fact whose value is still to be put in its place.
    unsupplied: Option<usize>,
    /// The table and rule that it aims at, and whether it dodges the others.
    wish: Option<((usize, usize), bool)>,
    /// The tables whose rules have been aimed at.
    tables: Vec<usize>,
    /// Candidates that were taken because those before them did not fit.
    refits: Choices,
    pub doubt: Option<&'static str>,
    /// The read at which another value would be cause for doubt.
    changes_doubtfully: Option<Moment>,
    /// What was chosen other than by default; the last is what made this attempt.
    pub departures: SmallVec<[u64; 2]>,
    /// The variables that were read although nothing could have set them.
    pub unset: Vec<Name>,
}

impl<'a> Attempt<'a> {
    pub fn new(base: &Rc<Trail<'a>>, act: Act) -> Attempt<'a> {
        Attempt {
            base: base.clone(),
            act,
            facts: base.facts.clone(),
            cursor: 0,
            unsupplied: None,
            wish: None,
            tables: Vec::new(),
            refits: Vec::new(),
            doubt: base.doubt,
            changes_doubtfully: None,
            departures: SmallVec::new(),
            unset: Vec::new(),
        }
    }

    /// Whether it tries a kind of value that nothing speaks for.
    pub fn is_refit(&self) -> bool {
        !self.refits.is_empty()
    }

    fn now(&self) -> Moment {
        (self.base.depth + 1, self.cursor as u32 + 1)
    }

    fn fact_mut(&mut self, at: usize) -> &mut Fact {
        &mut Rc::make_mut(&mut self.facts)[at]
    }

    /// Takes the place of any earlier fact of that name; gives its position.
    fn learn(&mut self, fact: Fact) -> usize {
        let facts = Rc::make_mut(&mut self.facts);
        facts.retain(|known| (&known.name, known.unknown) != (&fact.name, fact.unknown));
        facts.push(fact);
        facts.len() - 1
    }

    fn departing(&self, choice: impl Hash) -> Attempt<'a> {
        let mut other = self.clone();
        other.departures.push(hash(choice));
        other
    }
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

    fn read(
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

    /// Settles each part of a fact that is looked at for the first time.
    fn decide(
        &mut self,
        attempt: &mut Attempt<'a>,
        fact: usize,
        unknown: UnknownId,
        at: Option<NodeId>,
    ) -> Scanned<'a> {
        let (clues, known) = (&self.stage.explorer.clues, &attempt.facts[fact]);
        let mut parts = clues.parts_read(at, unknown, &known.choices);
        parts.retain(|part| clues.candidates(*part).1 > 1 && !known.decided.contains(part));
        for part in parts {
            let current = choice(&attempt.facts[fact].choices, part);
            if attempt.wish.is_none() {
                self.aim(attempt, part);
            }
            attempt.fact_mut(fact).decided.push(part);
            if let Some((rule, dodges)) = attempt.wish {
                let Some(wished) = clues.wished(rule, part, dodges).filter(|wished| *wished != current) else {
                    continue;
                };
                choose(&mut attempt.fact_mut(fact).choices, part, wished);
                attempt.unsupplied = Some(fact);
                return Scanned::Again(None);
            }
            let telling = clues.candidates(part).1;
            for candidate in (usize::from(current >= telling)..telling).filter(|it| *it != current) {
                let mut other = attempt.departing((at, part, candidate));
                choose(&mut other.fact_mut(fact).choices, part, candidate);
                other.unsupplied = Some(fact);
                if attempt.changes_doubtfully == Some(attempt.now()) {
                    other.doubt.get_or_insert(CHANGES_ELSEWHERE);
                }
                self.alternatives.push(other);
            }
        }
        Scanned::GoOn
    }

    /// Adds an attempt for each rule of the tables that read this, since their inputs have too many combinations.
    fn aim(&mut self, attempt: &mut Attempt<'a>, input: UnknownId) {
        let explorer = self.stage.explorer;
        for (position, table) in explorer.clues.tables.iter().enumerate() {
            if table.columns.len() < 2 || !table.columns.contains(&input) || attempt.tables.contains(&position) {
                continue;
            }
            attempt.tables.push(position);
            for (row, (rule, _)) in table.rules.iter().enumerate() {
                let tries = self.wishes.entry((position, row)).or_default();
                if *tries < MOST_WISHES
                    && rule.is_none_or(|it| !self.reached.contains(explorer.shape.item(it) as usize))
                {
                    *tries += 1;
                    for dodges in [false, true] {
                        let wish = Some(((position, row), dodges));
                        self.alternatives.push(Attempt { wish, ..attempt.departing((wish, *tries)) });
                    }
                }
            }
        }
    }

    /// Adds attempts with another kind of value for what was read last before a failure.
    fn refit(&mut self, attempt: &Attempt<'a>, trail: &Trail<'a>) {
        let (clues, mut suspects) = (&self.stage.explorer.clues, Vec::<(usize, usize)>::new());
        for (position, observed) in trail.observed.iter().enumerate().take(attempt.cursor).rev().take(30) {
            let fact = match observed {
                Observed::Read { name, .. } => origin(&attempt.facts, name, clues),
                Observed::Called { key, .. } => attempt.facts.iter().position(|fact| fact.is_bean && fact.name == *key),
                _ => return,
            };
            if let Some(fact) =
                fact.filter(|fact| suspects.len() < 4 && suspects.iter().all(|(known, _)| known != fact))
            {
                suspects.push((fact, position));
            }
        }
        let parts = |fact: usize| clues.parts(attempt.facts[fact].unknown, &attempt.facts[fact].choices).into_iter();
        let chosen = |fact: usize, part: UnknownId| clues.chosen(part, &attempt.facts[fact].choices);
        let is_void = |fact: usize, part: UnknownId| {
            let it = chosen(fact, part);
            it.basis == Basis::Invented && matches!(it.form, Form::Absent | Form::Value(Value::Null))
        };
        if attempt.refits.len() >= MOST_REFITS
            || suspects.iter().any(|(fact, _)| parts(*fact).any(|it| is_void(*fact, it)))
        {
            return;
        }
        let failure = trail.obstacle().map(|it| hash((it.at, &it.reason)));
        for (fact, position) in suspects {
            let is_loose = |part: &UnknownId| {
                let it = chosen(fact, *part);
                (it.basis == Basis::Arbitrary || matches!(it.form, Form::Composite(..)))
                    && attempt.refits.iter().all(|it| it.0 != *part)
            };
            let (known, at) = (&attempt.facts[fact], trail.obstacle().and_then(|it| it.at));
            for part in clues.parts_read(at, known.unknown, &known.choices).into_iter().filter(is_loose) {
                let (candidates, telling) = clues.candidates(part);
                for fit in (telling..candidates.len()).filter(|fit| self.refitted.insert(hash((failure, part, fit)))) {
                    let mut other = attempt.departing((failure, part, fit));
                    choose(&mut other.fact_mut(fact).choices, part, fit);
                    other.refits.push((part, fit));
                    (other.unsupplied, other.cursor) = (Some(fact), position + 1);
                    self.alternatives.push(other);
                }
            }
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
