//! The search of a model's states. It is breadth first, except that what is new in some way goes ahead.

use crate::act::{Act, Deed};
use crate::choose::{Attempt, Chooser, hash};
use crate::defects::Sightings;
use crate::shape::Item;
use crate::stage::{Policy, STEPS, Stage};
use crate::trail::{Obstacle, Standing, Trail};
use crate::{Progress, Settings};
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use runthrough_core::limits::Limit;
use runthrough_core::{Dice, FaultKind, NodeId, Reply};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::time::Instant;

static STATES: Limit = Limit::new("RUNTHROUGH_MAX_STATES", 250_000);
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_EXPLORED_DEPTH", 500);

/// Later states give up their engines once they are expanded.
const KEPT_ENGINES: usize = 10_000;
const MOST_SAMPLES: usize = 400;
const LATE: &str = "the time limit; allow more with --time-limit";

pub(crate) struct State<'a> {
    pub trail: Rc<Trail<'a>>,
    /// It has ended, or something may follow it that the search has not seen.
    pub is_open: bool,
    /// Only one token's moves were made.
    is_reduced: bool,
}

enum Work<'a> {
    Expand(u32),
    /// With the state that it leaves, and whether its move is a guess.
    Attempt(u32, Box<Attempt<'a>>, bool),
}

/// When a search is to stop: at the first if nothing new is in sight, and else at the second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Deadline(pub Instant, pub Instant);

pub(crate) struct Survey<'s, 'a> {
    pub stage: &'s Stage<'a>,
    pub chooser: Chooser<'s, 'a>,
    settings: &'s Settings<'s>,
    pub states: Vec<State<'a>>,
    pub edges: Vec<(u32, u32)>,
    /// For each node and flow, the plainest way to it.
    pub witnesses: Vec<Option<Rc<Trail<'a>>>>,
    /// What was reached, if only in a step that failed.
    pub touched: FixedBitSet,
    /// The first failure at each node that is no defect.
    pub obstacles: IndexMap<Option<NodeId>, Obstacle>,
    /// Why some states may not have been seen.
    pub bounds: IndexSet<String>,
    pub sightings: Sightings<'a>,
    /// A way for each value on each path through a step, if they are asked for.
    pub samples: Vec<Rc<Trail<'a>>>,
    pub is_drained: bool,
    /// What is still to be reached, if the search is for nothing else.
    wanted: Option<FixedBitSet>,
    queues: [VecDeque<Work<'a>>; 3],
    known: FxHashMap<u128, u32>,
    novelties: FxHashSet<u64>,
    keys: Keys,
    dice: Dice,
}

impl<'s, 'a> Survey<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>, settings: &'s Settings<'s>, wanted: Option<FixedBitSet>) -> Survey<'s, 'a> {
        let items = stage.explorer.shape.items();
        Survey {
            stage,
            chooser: Chooser::new(stage),
            settings,
            states: vec![State { trail: stage.origin.clone(), is_open: true, is_reduced: false }],
            edges: Vec::new(),
            witnesses: vec![None; items],
            touched: FixedBitSet::with_capacity(items),
            obstacles: IndexMap::new(),
            bounds: IndexSet::new(),
            sightings: Sightings::default(),
            samples: Vec::new(),
            is_drained: false,
            wanted,
            queues: [VecDeque::from([Work::Expand(0)]), VecDeque::new(), VecDeque::new()],
            known: FxHashMap::default(),
            novelties: FxHashSet::default(),
            keys: Keys::default(),
            dice: Dice::new(settings.seed),
        }
    }

    /// Adds a way to begin, beside the model's own.
    pub fn begin_with(&mut self, act: Act) {
        self.queues[0].push_back(Work::Attempt(0, Box::new(Attempt::new(&self.stage.origin, act)), false));
    }

    /// It may be run again, to go on where the time ran out.
    pub fn run(&mut self, deadline: Deadline) {
        self.bounds.shift_remove(LATE);
        for round in 1_u64.. {
            let Some(tier) = self.queues.iter().position(|queue| !queue.is_empty()) else {
                self.is_drained = !self.expand_ignored();
                if self.is_drained || Instant::now() > deadline.1 && self.bounds.insert(LATE.into()) {
                    return;
                }
                continue;
            };
            if self.wanted.as_ref().is_some_and(FixedBitSet::is_clear) {
                return;
            }
            if round > 1 && Instant::now() > if tier == 0 { deadline.1 } else { deadline.0 } {
                self.bounds.insert(LATE.into());
                return;
            }
            if self.states.len().max(self.queues[2].len() / 2) as u64 >= STATES.get() && tier > 0 {
                self.bounds.insert(format!("the number of states; {}", STATES.how_to_raise()));
                return;
            }
            if round.is_multiple_of(1024) {
                (self.settings.progress)(&Progress {
                    model: &self.stage.explorer.catalog[self.stage.model].key,
                    states: self.states.len(),
                });
            }
            match self.queues[tier].pop_front() {
                Some(Work::Expand(state)) => self.expand(state, self.settings.reduces),
                Some(Work::Attempt(state, attempt, is_guess)) => self.pursue(state, *attempt, is_guess),
                None => {}
            }
        }
    }

    /// Whether all that is left to try is like something that has been.
    pub fn has_nothing_new(&self) -> bool {
        self.queues[0].is_empty()
    }

    fn expand(&mut self, state: u32, reduces: bool) {
        let trail = self.states[state as usize].trail.clone();
        let mut moves = self.stage.moves(&trail);
        let token = if reduces { self.stage.independent(&trail, &moves) } else { None };
        moves.retain(|it| token.is_none() || it.token == token);
        self.states[state as usize].is_reduced = token.is_some();
        if self.settings.seed != 0 && moves.len() > 1 {
            let turn = self.dice.roll() as usize % moves.len();
            moves.rotate_left(turn);
        }
        for step in moves {
            let is_early = self.stage.is_early(&trail, &step.act);
            let mut attempt = Attempt::new(&trail, step.act);
            if is_early {
                attempt.doubt.get_or_insert("a timer fires before another that is due sooner");
            }
            self.pursue(state, attempt, step.is_guess);
        }
        if state as usize > KEPT_ENGINES {
            // Its successors may still have a value put into the act that led here.
            trail.back().skip(2).take(1).filter(|it| it.depth > 0).for_each(|it| _ = it.engine.take());
        }
    }

    /// One token's loop must not keep the others from ever moving; says whether any such state was found.
    fn expand_ignored(&mut self) -> bool {
        let is_full = |state: &State<'_>| !state.is_reduced && !matches!(state.trail.standing, Standing::Incident(_));
        if self.states.iter().all(|state| !state.is_reduced) {
            return false;
        }
        let fair = self.leading_to(is_full);
        let ignored = (0..self.states.len()).rfind(|state| self.states[*state].is_reduced && !fair.contains(*state));
        ignored.inspect(|state| self.expand(*state as u32, false)).is_some()
    }

    /// The states from which such a one can be reached.
    pub fn leading_to(&self, is_such: impl Fn(&State<'a>) -> bool) -> FixedBitSet {
        let mut edges: Vec<_> = self.edges.iter().map(|(from, to)| (*to, *from)).collect();
        edges.sort_unstable();
        let mut found = FixedBitSet::with_capacity(self.states.len());
        let mut pending: Vec<_> =
            (0..).zip(&self.states).filter(|(_, it)| is_such(it)).map(|(state, _)| state).collect();
        while let Some(state) = pending.pop() {
            if !found.put(state as usize) {
                let first = edges.partition_point(|(to, _)| *to < state);
                pending.extend(edges[first..].iter().take_while(|(to, _)| *to == state).map(|(_, from)| *from));
            }
        }
        found
    }

    fn pursue(&mut self, from: u32, mut attempt: Attempt<'a>, is_guess: bool) {
        let trail = self.chooser.pursue(&mut attempt);
        for other in self.chooser.alternatives.drain(..) {
            let tier = match other.departures.last().is_some_and(|last| self.novelties.insert(*last)) {
                true => 0,
                false
                    if other.departures.len() <= 3 && self.novelties.insert(hash((from.min(1), &other.departures))) =>
                {
                    1
                }
                false => 2,
            };
            self.queues[tier].push_back(Work::Attempt(from, Box::new(other), is_guess));
        }
        for trail in std::mem::take(&mut self.chooser.premature) {
            self.sightings.note_premature(self.stage, Rc::new(trail));
        }
        let Some(trail) = trail else { return self.states[from as usize].is_open = true };
        let act = &attempt.act;
        let fails = act.deed == Deed::Fail || act.replies().any(|reply| matches!(reply, Reply::Fail(_)));
        let is_trial = is_guess || act.raises() || act.replies().any(|reply| *reply == Reply::Wait);
        // An error that nothing catches, or a failure that a retry mends, is the search's own doing.
        let is_own_doing = act.raises() && self.stage.leaks_error(&trail) || fails && !trail.undone.is_empty();
        if is_own_doing || fails && trail.obstacle().is_some() || act.deed == Deed::Set && trail.reached.is_empty() {
            return;
        }
        let trail = Rc::new(trail);
        trail.reached.iter().chain(&trail.undone).for_each(|item| self.touched.insert(*item as usize));
        let is_defect = self.sightings.note(self.stage, &trail, &attempt.unset);
        if let Some(obstacle) = trail.obstacle() {
            self.states[from as usize].is_open = true;
            if !(is_defect || attempt.is_refit() || is_trial && trail.undone.is_empty()) {
                self.note_obstacle(obstacle.clone());
            }
        }
        if !matches!(trail.standing, Standing::Failed(_)) {
            let response = if let Deed::Action(action) = &act.deed { Some(hash(action)) } else { None };
            let sample = response.or(attempt.departures.last().copied()).map(|it| hash((it, &trail.reached)));
            if self.settings.keeps_samples
                && self.samples.len() < MOST_SAMPLES
                && sample.is_some_and(|it| self.novelties.insert(it))
            {
                self.samples.push(trail.clone());
            }
            self.admit(from, trail);
        }
    }

    fn note_obstacle(&mut self, mut obstacle: Obstacle) {
        if obstacle.fault == Some(FaultKind::Limit) {
            let bound = format!("a step that does not come to rest; {}", STEPS.how_to_raise());
            self.bounds.insert(bound);
            obstacle.reason = format!("it enters {} nodes without coming to rest", STEPS.get());
        }
        self.obstacles.entry(obstacle.at).or_insert(obstacle);
    }

    fn admit(&mut self, from: u32, trail: Rc<Trail<'a>>) {
        let mut is_new = false;
        let cost = |it: &Trail<'_>| (it.obstacle().is_some(), it.doubt.is_some(), it.detours, it.depth);
        for item in trail.reached.iter().map(|item| *item as usize) {
            is_new |= !self.chooser.reached.put(item);
            if self.witnesses[item].as_ref().is_none_or(|known| cost(&trail) < cost(known)) {
                self.witnesses[item] = Some(trail.clone());
                self.wanted.iter_mut().for_each(|wanted| wanted.remove(item));
            }
        }
        let control = hash((&trail.tokens, trail.offers.iter().map(|it| hash(it.node)).fold(0, u64::wrapping_add)));
        let next = self.states.len() as u32;
        match self.known.entry(self.keys.of(self.stage, &trail)) {
            Entry::Occupied(known) => return self.edges.push((from, *known.get())),
            Entry::Vacant(vacant) => _ = vacant.insert(next),
        }
        self.edges.push((from, next));
        let mut is_open = trail.standing != Standing::Waits || self.sightings.note_deadlock(self.stage, &trail);
        let mut goes_on = trail.standing == Standing::Waits;
        if u64::from(trail.depth) >= DEPTH.get() {
            self.bounds.insert(format!("the length of a scenario; {}", DEPTH.how_to_raise()));
            (is_open, goes_on) = (true, false);
        } else if let Some(bound) = self.sightings.note_growth(self.stage, &trail).filter(|_| goes_on) {
            self.bounds.insert(bound);
            (is_open, goes_on) = (true, false);
        }
        if goes_on {
            let count = trail.offers.len();
            let mut is_fresh = self.novelties.insert(control);
            if is_fresh {
                trail.offers.iter().for_each(|offer| is_new |= self.novelties.insert(hash((offer.node, count))));
            }
            for fact in trail.facts.iter().filter(|fact| !fact.decided.is_empty()) {
                is_fresh |= self.novelties.insert(hash((control, fact.unknown, &fact.choices)));
            }
            self.queues[if is_new { 0 } else { 2 - usize::from(is_fresh) }].push_back(Work::Expand(next));
        } else if next as usize > KEPT_ENGINES {
            trail.engine.take();
        }
        self.states.push(State { trail, is_open, is_reduced: false });
    }
}

/// Tells states apart by what can still make a difference.
#[derive(Default)]
pub(crate) struct Keys {
    /// The classes of variables that may still be read, for each arrangement of tokens.
    live: FxHashMap<Vec<Item>, FixedBitSet>,
    places: Vec<Item>,
}

impl Keys {
    pub fn of<'a>(&mut self, stage: &Stage<'a>, trail: &Trail<'a>) -> u128 {
        let (shape, clues) = (&stage.explorer.shape, &stage.explorer.clues);
        if clues.variables().next().is_none() && clues.beans.is_empty() {
            let state = stage.ask(trail, |engine| engine.forking().map_or(0, |it| it.fingerprint()));
            return state ^ u128::from(hash((trail.doubt.is_some(), trail.history)));
        }
        self.places.clear();
        self.places.extend(trail.tokens.iter().copied().chain(trail.offers.iter().map(|it| shape.item(it.node))));
        self.places.sort_unstable();
        self.places.dedup();

        if !self.live.contains_key(&self.places) {
            let mut live = clues.anywhere.mentions.clone();
            let is_late = |it: &Item| shape[*it].is_entry && shape[*it].kind != runthrough_core::NodeKind::StartEvent;
            let entries = (0..shape.places.len() as Item).filter(is_late);
            entries
                .chain(self.places.iter().copied())
                .for_each(|it| live.union_with(&shape.footprint(it, false, clues).mentions));
            self.live.insert(self.places.clone(), live);
        }
        let live = &self.live[&self.places];
        let is_live = |unknown: usize| clues.reads_all || live.contains(clues.class(unknown));
        let matters = |name: &str| clues.variable(name).is_none_or(|variable| is_live(variable.unknown));
        let state = stage.ask(trail, |engine| engine.forking().map_or(0, |it| it.fingerprint_of(&matters)));
        let facts = trail
            .facts
            .iter()
            .filter(|fact| clues.branching.contains(clues.class(fact.unknown)) && is_live(fact.unknown));
        let known = facts.map(|fact| {
            let readers =
                fact.readers.iter().filter(|_| stage.policy != Policy::Liberal).map(hash).fold(0, u64::wrapping_add);
            let decided = fact.decided.iter().map(hash).fold(0, u64::wrapping_add);
            Dice::mix(hash((&fact.name, fact.source.is_some(), decided)), readers)
        });
        state ^ u128::from(hash((known.fold(0, u64::wrapping_add), trail.doubt.is_some(), trail.history)))
    }
}
