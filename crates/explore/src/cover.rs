//! From ways that reach one thing each to a few whole scenarios that reach all.

use crate::act::{Act, Deed};
use crate::choose::{Attempt, Chooser};
use crate::shrink::{Shrinkable, shrink};
use crate::stage::Stage;
use crate::survey::Keys;
use crate::trail::{Standing, Trail};
use fixedbitset::FixedBitSet;
use runthrough_core::{Answered, NodeKind, Reply};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

/// How many other values and answers are tried from one state, in search of an end.
const BREADTH: usize = 48;

impl Shrinkable for Vec<Act> {
    fn optional(&self) -> Range<usize> {
        1..self.len().max(1)
    }

    fn without(&self, steps: Range<usize>) -> Self {
        [&self[..steps.start], &self[steps.end..]].concat()
    }

    /// Values are only left out; those that stay are the model's own constants or next to them.
    fn simpler(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (position, act) in self.iter().enumerate().rev() {
            let mut changed = |change: &dyn Fn(&mut Act)| {
                let mut acts = self.clone();
                change(&mut acts[position]);
                all.push(acts);
            };
            act.data.keys().for_each(|name| changed(&|act| act.give(None, name, None)));
            for (at, cue) in act.cues.iter().enumerate() {
                changed(&|act| _ = act.cues.remove(at));
                if let Answered::Mock(turn) = &cue.answer
                    && let Reply::Output(values) | Reply::Throw { with: values, .. } = &turn.reply
                {
                    let call = (cue.key.clone(), cue.call);
                    values.iter().for_each(|(name, _)| changed(&|act| act.give(Some(&call), name, None)));
                }
            }
        }
        all
    }
}

impl<'a> Stage<'a> {
    /// All that a trail has reached.
    pub fn coverage(&self, trail: &Trail<'a>) -> FixedBitSet {
        let mut items = FixedBitSet::with_capacity(self.explorer.shape.items());
        items.extend(trail.back().flat_map(|it| &it.reached).map(|item| *item as usize));
        items
    }

    /// The shortest trail found that is still such a one. It keeps the variables that the model reads.
    pub fn shrunk(&self, trail: &Rc<Trail<'a>>, tries: usize, is_such: impl Fn(&Trail<'a>) -> bool) -> Rc<Trail<'a>> {
        let (mut best, unset) = (trail.clone(), trail.unset_reads());
        shrink(trail.acts(), tries, |acts| {
            let played = self.replay(&self.origin, acts).filter(|it| it.unset_reads() <= unset && is_such(it));
            played.map(|played| best = played).is_some()
        });
        best
    }
}

impl<'a> Chooser<'_, 'a> {
    /// Goes on to an end with few errors, triggers and repeats, and by much that is `wanted`; else as far as it can.
    pub fn finish(
        &mut self,
        from: &Rc<Trail<'a>>,
        wanted: &FixedBitSet,
        keys: &mut Keys,
        patience: usize,
    ) -> Rc<Trail<'a>> {
        let (stage, shape) = (self.stage, &self.stage.explorer.shape);
        let mut open = vec![(from.clone(), stage.coverage(from), 0_u32)];
        let mut queue = BinaryHeap::from([(Reverse(0_u32), 0_usize, 0_u32, Reverse(0_usize))]);
        let (mut seen, mut tried, mut best) = (FxHashSet::default(), 0, (false, 0, 0, Reverse(0)));
        while let Some((.., Reverse(position))) = queue.pop().filter(|_| tried < patience) {
            let (trail, passed, repeats) = open[position].clone();
            if trail.is_over() {
                return trail;
            }
            let moves = if trail.standing == Standing::Waits { stage.moves(&trail) } else { Vec::new() };
            let mut attempts: VecDeque<_> = moves.into_iter().map(|it| Attempt::new(&trail, it.act)).collect();
            let most = tried + attempts.len() + BREADTH;
            while let Some(mut attempt) = attempts.pop_front().filter(|_| tried < most) {
                tried += 1;
                let next = self.pursue(&mut attempt);
                attempts.extend(self.alternatives.drain(..));
                let is_idle = |next: &Trail<'a>| attempt.act.deed == Deed::Set && next.reached.is_empty();
                let is_sound =
                    |it: &Trail<'a>| it.obstacle().is_none() && it.undone.is_empty() && !stage.leaks_error(it);
                let Some(next) = next.filter(|next| is_sound(next) && !is_idle(next)) else { continue };
                let (mut passed, mut comes_round) = (passed.clone(), false);
                for item in &next.reached {
                    let is_step = shape.flow(*item).is_none()
                        && !matches!(shape[*item].kind, NodeKind::Gateway | NodeKind::EndEvent);
                    comes_round |= passed.put(*item as usize) && is_step;
                }
                let (gain, repeats) = (passed.intersection_count(wanted), repeats + u32::from(comes_round));
                if seen.insert((keys.of(stage, &next), next.is_over().then_some(gain))) {
                    queue.push((Reverse(next.detours + repeats), gain, next.depth, Reverse(open.len())));
                    best = best.max((next.is_over(), gain, u32::MAX - next.depth, Reverse(open.len())));
                    open.push((Rc::new(next), passed, repeats));
                }
            }
        }
        self.premature.clear();
        let is_better = best.0 || best.1 > open[0].1.intersection_count(wanted);
        open.swap_remove(if is_better { best.3.0 } else { 0 }).0
    }
}
