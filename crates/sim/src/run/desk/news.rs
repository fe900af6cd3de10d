//! What the conductor must hear after a step: the tasks that pools list.

use super::Desk;
use super::attempt::text_of;
use crate::run::orders::{Bid, News};
use crate::run::recorder::Seen;
use runthrough_core::{Dice, Fault, Offer, OfferKind};
use smallvec::SmallVec;

impl Desk<'_> {
    /// Looks at the instances that have moved.
    pub(super) fn observe(&mut self) -> Result<(), Fault> {
        while let Some(Seen { opened, closed }) = self.recorder.observe(&mut *self.engine)? {
            self.news.extend(closed.into_iter().map(News::Closed));
            // A state machine offers one choice among all its actions, not a task for each.
            let is_choice = |offer: &Offer| matches!(offer.kind, OfferKind::Action(_));
            for offers in opened.chunk_by(|one, other| is_choice(one) && is_choice(other)) {
                self.announce(offers)?;
            }
        }
        Ok(())
    }

    fn announce(&mut self, offers: &[Offer]) -> Result<(), Fault> {
        let (mut bids, mut seed, mut chosen) = (SmallVec::new(), None, None);
        for (pool, staff) in self.stage.pools.iter().enumerate() {
            let mut fitting = SmallVec::<[(usize, &Offer); 4]>::new();
            for (duty, listed) in staff.duties.iter().enumerate().filter(|(_, duty)| duty.weight > 0.0) {
                let user = text_of(&listed.deed.arguments, "as");
                let is_theirs = |offer: &&Offer| match (&offer.kind, &user) {
                    (OfferKind::Action(action), Some(user)) => action.actor == *user,
                    _ => true,
                };
                for offer in offers.iter().filter(is_theirs) {
                    if self.suits(&listed.deed.step, offer)? {
                        fitting.push((duty, offer));
                        break;
                    }
                }
            }
            if !fitting.is_empty() {
                let seed = *seed.get_or_insert_with(|| self.recorder.seed_for(&offers[0]));
                let weights = fitting.iter().map(|(duty, _)| staff.duties[*duty].weight);
                let (duty, offer) = fitting[Dice::new(Dice::mix(seed, 1)).choose(weights)];
                let takes = staff.duties[duty].takes.millis(&mut Dice::new(Dice::mix(seed, 2)));
                bids.push(Bid { pool, duty, takes, seed });
                chosen.get_or_insert(offer);
            }
        }
        self.news.extend(chosen.map(|offer| News::Task { wait: offer.id, node: offer.node, bids }));
        Ok(())
    }
}
