//! The search for one long walk to an end: best first, changing one thing at a time.

use crate::clues::{Choices, Clues, Role, Root};
use crate::guess::{Guess, Input, Site};
use crate::walk::{Ending, Obstacle, Visit, Walk, walk};
use runthrough_core::NodeKind::{Call, ReceiveTask, Task, UserTask, WorkerTask};
use runthrough_core::{CodeKind, ModelId, NodeId, Platform};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Budgets count walks and not seconds, so that the result is the same on every machine.
const PATIENCE: usize = 500;
const MOST_WALKS: usize = 10_000;
/// What a walk into one of the engine's limits counts as.
const COSTLY: usize = 125;

/// The longest walk found that reaches an end; failing that, the one that gets furthest.
pub fn first_walk(platform: &dyn Platform, clues: &Clues, model: ModelId) -> Walk {
    let mut search = Search { platform, clues, model, walks: 0, tried: FxHashSet::default(), best: None };
    let furthest = search.mend(Guess::default());
    let nodes = platform.catalog().nodes().filter(|(id, node)| id.model == model && node.parent.is_none());
    let activities = nodes.filter(|(_, it)| matches!(it.kind, UserTask | WorkerTask | ReceiveTask | Task | Call));
    for (node, _) in activities.filter(|(node, _)| furthest.walk.visits.iter().all(|visit| visit.node != *node)) {
        if search.walks >= MOST_WALKS || search.best.as_ref().is_some_and(|best| !best.walk.moves.is_empty()) {
            break;
        }
        search.mend(Guess { from: Some(node), ..Guess::default() });
    }
    let best = search.best.take().filter(|best| !best.walk.moves.is_empty()).unwrap_or(furthest);
    search.simplified(best).walk.clone()
}

struct Attempt {
    guess: Guess,
    walk: Walk,
    /// How many of the model's own nodes it reaches, and how many in all.
    reach: (usize, usize),
}

impl Attempt {
    fn obstacle(&self) -> Option<&Obstacle> {
        match &self.walk.ending {
            Ending::Stuck(obstacle, _) => Some(obstacle),
            _ => None,
        }
    }

    /// What it is worth as a scenario.
    fn worth(&self) -> (bool, bool, (usize, usize)) {
        (self.obstacle().is_none(), !self.walk.moves.is_empty(), self.reach)
    }
}

struct Search<'a> {
    platform: &'a dyn Platform,
    clues: &'a Clues,
    model: ModelId,
    walks: usize,
    tried: FxHashSet<Guess>,
    best: Option<Rc<Attempt>>,
}

impl Search<'_> {
    fn attempt(&mut self, guess: Guess) -> Rc<Attempt> {
        let walk = walk(self.platform, self.clues, self.model, &guess);
        let own = walk.visits.iter().filter(|visit| visit.node.model == self.model).count();
        let attempt = Rc::new(Attempt { guess, reach: (own, walk.visits.len()), walk });
        self.walks += if attempt.obstacle().is_some_and(|obstacle| obstacle.is_costly) { COSTLY } else { 1 };
        if self.best.as_ref().is_none_or(|best| attempt.worth() > best.worth()) {
            self.best = Some(attempt.clone());
        }
        attempt
    }

    /// Returns the attempt that got furthest from this guess.
    fn mend(&mut self, mut guess: Guess) -> Rc<Attempt> {
        loop {
            let start = self.attempt(guess);
            let furthest = self.climb(start);
            // Only where no data helps does a mock take the place of what the model could run.
            let Some(node) = self.culprit(&furthest).filter(|_| self.walks < MOST_WALKS) else { return furthest };
            guess = furthest.guess.clone();
            guess.mocked.push(node);
        }
    }

    /// Changes data until that has got no further for a while; returns the attempt that got furthest.
    fn climb(&mut self, start: Rc<Attempt>) -> Rc<Attempt> {
        let height = |it: &Attempt| (it.reach, it.obstacle().is_none());
        let (mut furthest, mut deadline) = (start.clone(), self.walks + PATIENCE);
        let mut outcomes = FxHashSet::from_iter([(start.reach, start.obstacle().cloned())]);
        // The highest first, and of those the oldest.
        let mut queue = BTreeMap::from([((height(&start), Reverse(0)), self.changes(&start).into_iter())]);
        while let Some(mut top) = queue.last_entry().filter(|_| self.walks < deadline.min(MOST_WALKS)) {
            let Some(guess) = top.get_mut().find(|guess| self.tried.insert(guess.clone())) else {
                top.remove();
                continue;
            };
            let attempt = self.attempt(guess);
            if height(&attempt) > height(&furthest) {
                (furthest, deadline) = (attempt.clone(), self.walks + PATIENCE);
            }
            if outcomes.insert((attempt.reach, attempt.obstacle().cloned())) {
                queue.insert((height(&attempt), Reverse(self.walks)), self.changes(&attempt).into_iter());
            }
        }
        furthest
    }

    /// The guesses to try next, the likeliest first.
    fn changes(&self, attempt: &Attempt) -> Vec<Guess> {
        let (guess, suspects) = (&attempt.guess, self.suspects(attempt));
        let is_given =
            |root: Root| self.clues.role(root) == Role::Bean || guess.inputs.iter().any(|input| input.root == root);
        let mut changes = Vec::new();
        // One expression may lack several variables, and the engine names only the first.
        if let Some((_, first)) = suspects.first() {
            let catalog = self.platform.catalog();
            let here =
                attempt.obstacle().and_then(|it| it.at).map_or(&[][..], |at| self.clues.read_at(&catalog[at].id));
            for roots in [here, self.clues.read_anywhere()] {
                let site = first.iter().copied().find(|site| *site != Site::Bean).unwrap_or(Site::Move(0));
                let missing = roots.iter().filter(|root| !is_given(**root));
                changes.push(
                    missing.fold(guess.clone(), |all, &root| all.with(Input { root, site, choices: Choices::new() })),
                );
            }
        }
        let mut ranked = Vec::new();
        for (position, (root, sites)) in suspects.iter().enumerate() {
            let given = guess.inputs.iter().rfind(|input| input.root == *root);
            let sites = given.map(|input| input.site).into_iter().chain(sites.iter().copied());
            for (site_rank, site) in sites.enumerate() {
                for (rank, (unknown, choice)) in self.clues.alternatives(*root).into_iter().enumerate() {
                    let mut choices = given.map(|input| input.choices.clone()).unwrap_or_default();
                    choices.retain(|(chosen, _)| *chosen != unknown);
                    choices.extend((choice > 0).then_some((unknown, choice)));
                    ranked.push(((position + 1) * (rank + 1) * (site_rank + 1), Input { root: *root, site, choices }));
                }
            }
        }
        ranked.sort_by_key(|(cost, _)| *cost);
        changes.extend(ranked.into_iter().take(PATIENCE / 2).map(|(_, input)| guess.with(input)));
        changes
    }

    /// The variables and beans that may have led the walk as it went, each with where it could come in.
    fn suspects(&self, attempt: &Attempt) -> Vec<(Root, Vec<Site>)> {
        let (visits, catalog) = (&attempt.walk.visits, self.platform.catalog());
        let sites = |root: Root, carrier: usize, before: &[Visit]| {
            let mock = before.iter().rfind(|visit| visit.is_mocked).map(|visit| Site::Mock(visit.node));
            let (this_move, start) = (Some(Site::Move(carrier)), Some(Site::Move(0)));
            let sites = match self.clues.role(root) {
                Role::Bean => [Some(Site::Bean), None, None],
                Role::SourceOf(_) if before.last().is_some_and(|it| it.is_mocked) => [mock, this_move, start],
                _ => [this_move, mock, start],
            };
            sites.into_iter().flatten().collect()
        };
        let mut suspects = Vec::new();
        let carrier = attempt.walk.carrier;
        if let Some(obstacle) = attempt.obstacle() {
            let words: FxHashSet<_> = obstacle.reason.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
            let here = obstacle.at.map_or(&[][..], |at| self.clues.read_at(&catalog[at].id));
            let is_named = |root: &Root| self.clues.name(*root).split('.').all(|word| words.contains(word));
            let is_own = |root: &Root| !matches!(self.clues.role(*root), Role::SourceOf(_)) || here.contains(root);
            let named = self.clues.all_roots().filter(is_named).filter(is_own);
            suspects.extend(named.chain(here.iter().copied()).map(|root| (root, sites(root, carrier, visits))));
        }
        for (index, visit) in visits.iter().enumerate().rev() {
            let read = self.clues.read_at(&catalog[visit.node].id).iter();
            // What a node's outputs and flows read comes in with the move that leaves it.
            let leaving = attempt.walk.moves.iter().position(|it| it.node == Some(visit.node) && it.verb != "timer");
            suspects
                .extend(read.map(|root| (*root, sites(*root, leaving.unwrap_or(visit.carrier), &visits[..=index]))));
        }
        suspects.extend(self.clues.read_anywhere().iter().map(|root| (*root, sites(*root, carrier, visits))));
        let mut seen = FxHashSet::default();
        suspects.retain(|(root, _)| seen.insert(*root));
        // What a mapping copies over a variable matters more than any value that the variable had before.
        let order: FxHashMap<Root, usize> = suspects.iter().map(|(root, _)| *root).zip(0..).collect();
        suspects.sort_by_key(|(root, _)| match self.clues.role(*root) {
            Role::SourceOf(target) => (order.get(&target).map_or(order[root], |it| order[root].min(*it)), 0),
            _ => (order[root], 1),
        });
        suspects
    }

    /// The activity whose mock might get a walk past its obstacle.
    fn culprit(&self, attempt: &Attempt) -> Option<NodeId> {
        let (obstacle, catalog) = (attempt.obstacle()?, self.platform.catalog());
        let visits = attempt.walk.visits.iter().rev().filter(|visit| !visit.is_mocked);
        let at =
            attempt.walk.visits.iter().find(|visit| Some(visit.node) == obstacle.at).or(attempt.walk.visits.last());
        // A script or decision before the obstacle may have made the value that leads into it.
        let mut nodes =
            at.and_then(|visit| visit.caller).into_iter().chain(obstacle.at).chain(visits.map(|it| it.node).take(4));
        nodes.find(|node| {
            let runs_code =
                |code: &runthrough_core::Code| code.node == Some(node.index) && code.kind == CodeKind::Activity;
            let is_done_by_hand = attempt.walk.moves.iter().any(|it| it.node == Some(*node));
            !attempt.guess.mocked.contains(node) && !is_done_by_hand && catalog[node.model].code.iter().any(runs_code)
        })
    }

    /// Drops each mock and each input that the walk can do without.
    fn simplified(&mut self, mut best: Rc<Attempt>) -> Rc<Attempt> {
        let (mocked, inputs) = (best.guess.mocked.len(), best.guess.inputs.len());
        for index in (0..inputs + mocked).rev() {
            let mut guess = best.guess.clone();
            match index.checked_sub(inputs) {
                Some(mock) => _ = guess.mocked.remove(mock),
                None => _ = guess.inputs.remove(index),
            }
            let simpler = self.attempt(guess);
            if simpler.worth() >= best.worth() {
                best = simpler;
            }
        }
        best
    }
}
