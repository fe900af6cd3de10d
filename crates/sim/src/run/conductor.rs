//! Decides what happens next: a worker finishes or takes a task, or an agent acts.

use super::Stage;
use super::lanes::Lanes;
use super::orders::{News, Order};
use super::pools::Pools;
use crate::Progress;
use crate::stream::{Cursor, Due};
use runthrough_store::{Batch, Stored};

pub(super) struct Conductor<'s, 'c, 'p> {
    stage: &'s Stage<'s>,
    cursor: Cursor<'c>,
    pools: Pools<'s>,
    progress: Progress<'p>,
}

impl<'s, 'c, 'p> Conductor<'s, 'c, 'p> {
    pub fn new(stage: &'s Stage<'s>, cursor: Cursor<'c>, progress: Progress<'p>) -> Self {
        Conductor { stage, cursor, pools: Pools::new(&stage.pools), progress }
    }

    pub fn conduct(mut self, lanes: &mut dyn Lanes) -> Stored {
        let (plan, duration) = (self.stage.plan, self.stage.plan.simulation.duration);
        let (mut due, mut news) = (self.next_action()?, Vec::new());
        for round in 0u64.. {
            let times = [self.pools.next_time(), due.as_ref().map(|due| due.time)];
            let next = times.into_iter().flatten().fold(duration, i64::min);
            let now = lanes.wait(next, &mut news)?;
            if plan.live.is_some() || round % 4096 == 0 {
                (self.progress)("running", now as f64 / duration as f64);
            }
            if !news.is_empty() {
                news.drain(..).for_each(|(lane, news)| self.hear(lane, news, now));
            } else if now >= duration {
                break;
            } else if let Some((lane, order)) = self.pools.done(now) {
                lanes.send(lane, order)?;
            } else if let Some(action) = due.take_if(|due| due.time <= now) {
                lanes.send(action.agent / plan.shard.1 % self.stage.lanes, Order::Act(action))?;
                due = self.next_action()?;
            }
            // What an action has closed must not be taken.
            while !lanes.has_news()
                && now < duration
                && let Some((lane, order)) = self.pools.assign(now)
            {
                lanes.send(lane, order)?;
            }
        }
        let mut batch = Batch::new(self.stage.run);
        self.pools.report(duration, plan.shard.0.cast_signed(), plan.platform.catalog(), &mut batch);
        self.stage.write(batch)
    }

    fn hear(&mut self, lane: u64, news: News, now: i64) {
        match news {
            News::Task { wait, node, bids } => self.pools.open((lane, wait), node, bids, now),
            News::Closed(wait) => _ = self.pools.close((lane, wait), now),
        }
    }

    /// Agents are dealt to the shards in turn.
    fn next_action(&mut self) -> Stored<Option<Due>> {
        let (index, count) = self.stage.plan.shard;
        loop {
            match self.cursor.next()? {
                Some(due) if due.agent % count != index - 1 => {}
                due => return Ok(due),
            }
        }
    }
}
