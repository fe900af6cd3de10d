//! Partial-order reduction: where tokens cannot affect each other, one order of their steps stands for all.

use crate::moves::Move;
use crate::shape::{Footprint, Item};
use crate::stage::{Policy, Stage};
use crate::trail::Trail;
use fixedbitset::FixedBitSet;
use runthrough_core::{NodeKind, ScopeId};

impl<'a> Stage<'a> {
    /// A token whose steps commute with all that the others can do before it moves.
    pub fn independent(&self, trail: &Trail<'a>, moves: &[Move]) -> Option<ScopeId> {
        let (shape, clues) = (&self.explorer.shape, &self.explorer.clues);
        let first = trail.offers.first()?.scope;
        if trail.offers.iter().all(|offer| offer.scope == first) || moves.iter().any(|it| it.token.is_none()) {
            return None;
        }
        let mut tokens: Vec<(ScopeId, Item)> = Vec::new();
        for offer in &trail.offers {
            let place = &shape[shape.item(offer.node)];
            let encloses = place.is_trigger && (shape[place.anchor].repeats || !is_leaf(shape[place.anchor].kind));
            match tokens.iter().find(|(scope, _)| *scope == offer.scope) {
                _ if encloses || offer.scope.instance != first.instance => return None,
                Some((_, anchor)) if *anchor != place.anchor => return None,
                Some(_) => {}
                None => tokens.push((offer.scope, place.anchor)),
            }
        }
        let prints = |stops: bool| tokens.iter().map(|(_, at)| shape.footprint(*at, stops, clues)).collect::<Vec<_>>();
        let near = prints(true);
        let meet = self.all_meet(trail, &near);
        let prints = if meet { near } else { prints(false) };
        // Tokens that a loop sends off must be left to pile up, or nobody would see that they can.
        let spawns = |node: usize| {
            shape.places[node].splits && !shape.places[node].repeats && shape.is_on_cycle(node as Item, clues)
        };
        if !meet && prints.iter().any(|print| print.splits && print.nodes.ones().any(spawns)) {
            return None;
        }
        if prints.iter().any(|print| print.is_loud) || !clues.anywhere.writes.is_clear() {
            return None;
        }
        let is_independent = |own: usize| {
            let (print, (scope, at)) = (prints[own], tokens[own]);
            let is_watched = !print.mentions.is_disjoint(&clues.watched)
                || !print.writes.is_disjoint(&clues.watched)
                || self.explorer.watches.iter().any(|watch| watch.looks_at(&print.nodes));
            // Where a value can be chosen anew, reading it is as good as setting it.
            let shares_choice = |other: usize| {
                print.mentions.intersection(&prints[other].mentions).any(|class| clues.branching.contains(class))
                    && (self.policy == Policy::Liberal || [own, other].iter().any(|it| self.may_loop(prints[*it])))
            };
            let conflicts = |other: usize| {
                let touches = |writes: &FixedBitSet, it: &Footprint| {
                    !writes.is_disjoint(&it.mentions)
                        || !writes.is_disjoint(&it.writes)
                        || !writes.is_disjoint(&clues.anywhere.mentions)
                        || clues.reads_all && !writes.is_clear()
                };
                touches(&print.writes, prints[other]) || touches(&prints[other].writes, print) || shares_choice(other)
            };
            let is_oldest = tokens[..own].iter().all(|(_, other)| *other != at);
            is_oldest
                && !is_watched
                && moves.iter().any(|it| it.token == Some(scope))
                && !(0..prints.len()).any(|it| it != own && conflicts(it))
        };
        (0..tokens.len()).find(|own| is_independent(*own)).map(|own| tokens[own].0)
    }

    fn may_loop(&self, print: &Footprint) -> bool {
        print.nodes.ones().any(|node| self.explorer.shape.is_on_cycle(node as Item, &self.explorer.clues))
    }

    /// Whether each token has a way of its own to one join, so that what follows it comes after all of them.
    fn all_meet(&self, trail: &Trail<'a>, prints: &[&Footprint]) -> bool {
        let [join] = prints[0].joins[..] else { return false };
        let parked = trail.tokens.iter().filter(|token| **token == join).count();
        let mut taken = FixedBitSet::with_capacity(self.explorer.shape.places.len());
        prints.len() + parked <= self.explorer.shape[join].incoming
            && prints.iter().all(|print| {
                let is_apart = print.joins == [join] && !print.splits && taken.is_disjoint(&print.nodes);
                taken.union_with(&print.nodes);
                is_apart
            })
    }
}

fn is_leaf(kind: NodeKind) -> bool {
    !matches!(kind, NodeKind::Scope | NodeKind::StartEvent)
}
