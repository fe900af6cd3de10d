//! Workers, and the tasks that queue for them.

use super::orders::{Bid, Order};
use crate::model::Pool;
use runthrough_core::{Catalog, NodeId, WaitId};
use runthrough_store::{Batch, PoolRow, QueueRow};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// A wait, and the lane whose engine has it.
pub(super) type Ticket = (u64, WaitId);

pub(super) struct Pools<'s> {
    staff: Vec<Staff<'s>>,
    tasks: FxHashMap<Ticket, Task>,
    /// The tasks in hand, by when they are done and by their serials.
    in_hand: BTreeMap<(i64, u64), Ticket>,
    serials: u64,
}

struct Staff<'s> {
    pool: &'s Pool,
    /// By the tasks' serials, so the oldest is first.
    queue: BTreeMap<u64, Ticket>,
    idle: BinaryHeap<Reverse<u32>>,
    hired: u32,
    busy: i64,
    tallies: BTreeMap<NodeId, Tally>,
    /// When a closed pool that has work to do opens.
    opens: Option<i64>,
}

#[derive(Default)]
struct Tally {
    taken: i64,
    waited: i64,
    waiting: i64,
    longest: i64,
}

struct Task {
    serial: u64,
    node: NodeId,
    opened: i64,
    bids: SmallVec<[Bid; 1]>,
    work: Option<Work>,
}

#[derive(Clone, Copy)]
struct Work {
    bid: Bid,
    worker: u32,
    since: i64,
    until: i64,
}

impl<'s> Pools<'s> {
    pub fn new(pools: &'s [Pool]) -> Pools<'s> {
        let staff = |pool| {
            let (queue, idle, tallies) = Default::default();
            Staff { pool, queue, idle, hired: 0, busy: 0, tallies, opens: None }
        };
        Pools {
            staff: pools.iter().map(staff).collect(),
            tasks: FxHashMap::default(),
            in_hand: BTreeMap::new(),
            serials: 0,
        }
    }

    pub fn open(&mut self, ticket: Ticket, node: NodeId, bids: SmallVec<[Bid; 1]>, now: i64) {
        self.serials += 1;
        for bid in &bids {
            self.staff[bid.pool].queue.insert(self.serials, ticket);
            self.staff[bid.pool].tallies.entry(node).or_default().waiting += 1;
        }
        self.tasks.insert(ticket, Task { serial: self.serials, node, opened: now, bids, work: None });
    }

    /// Whoever had the task in hand is free at once.
    pub fn close(&mut self, ticket: Ticket, now: i64) -> Option<(Bid, u32)> {
        let task = self.tasks.remove(&ticket)?;
        let Some(work) = task.work else {
            unqueue(&mut self.staff, &task);
            return None;
        };
        self.in_hand.remove(&(work.until, task.serial));
        let staff = &mut self.staff[work.bid.pool];
        staff.idle.push(Reverse(work.worker));
        let busy = staff.pool.hours.open_until(now) - staff.pool.hours.open_until(work.since);
        staff.busy = staff.busy.saturating_add(busy);
        Some((work.bid, work.worker))
    }

    /// When next a task is done or a pool opens.
    pub fn next_time(&self) -> Option<i64> {
        self.staff.iter().filter_map(|staff| staff.opens).chain(self.in_hand.keys().next().map(|key| key.0)).min()
    }

    /// The answer to a task that is done by now, and its lane.
    pub fn done(&mut self, now: i64) -> Option<(u64, Order)> {
        let (&(time, _), &ticket) = self.in_hand.first_key_value().filter(|((time, _), _)| *time <= now)?;
        let (bid, worker) = self.close(ticket, time)?;
        Some((ticket.0, Order::Work { time, wait: ticket.1, bid, worker }))
    }

    /// Lets an idle worker take the oldest task, if there are both.
    pub fn assign(&mut self, now: i64) -> Option<(u64, Order)> {
        for (pool, staff) in self.staff.iter_mut().enumerate() {
            staff.opens = None;
            let has_room = !staff.idle.is_empty() || staff.pool.count.is_none_or(|count| staff.hired < count);
            let Some((_, &ticket)) = staff.queue.first_key_value().filter(|_| has_room) else { continue };
            staff.opens = Some(staff.pool.hours.after(now, 0)).filter(|opens| *opens > now);
            if staff.opens.is_some() {
                continue;
            }
            let worker = staff.idle.pop().map_or(staff.hired + 1, |Reverse(worker)| worker);
            staff.hired = staff.hired.max(worker);
            let task = self.tasks.get_mut(&ticket)?;
            let bid = *task.bids.iter().find(|bid| bid.pool == pool)?;
            let work = Work { bid, worker, since: now, until: staff.pool.hours.done(now, bid.takes) };
            let tally = staff.tallies.entry(task.node).or_default();
            (tally.taken, tally.waited) = (tally.taken + 1, tally.waited.saturating_add(now - task.opened));
            task.work = Some(work);
            self.in_hand.insert((work.until, task.serial), ticket);
            unqueue(&mut self.staff, task);
            return Some((ticket.0, Order::Take { time: now, wait: ticket.1, pool, worker }));
        }
        // Only what nobody could take counts as a queue.
        for tally in self.staff.iter_mut().flat_map(|staff| staff.tallies.values_mut()) {
            tally.longest = tally.longest.max(tally.waiting);
        }
        None
    }

    pub fn report(mut self, end: i64, shard: i64, catalog: &Catalog, batch: &mut Batch) {
        for ticket in self.in_hand.values().copied().collect::<Vec<_>>() {
            self.close(ticket, end);
        }
        for Staff { pool, busy, tallies, .. } in self.staff {
            let (workers, available) = (pool.count.map(i64::from), pool.hours.open_until(end));
            PoolRow { shard, pool: pool.name.clone(), workers, available, busy }.add_to(batch);
            for (node, Tally { taken, waited, waiting, longest }) in tallies {
                let (model, activity) = (catalog[node.model].key.clone(), catalog[node].id.clone());
                let pool = pool.name.clone();
                QueueRow { shard, pool, model, activity, taken, waited, longest, remaining: waiting }.add_to(batch);
            }
        }
    }
}

fn unqueue(staff: &mut [Staff<'_>], task: &Task) {
    for bid in &task.bids {
        staff[bid.pool].queue.remove(&task.serial);
        staff[bid.pool].tallies.entry(task.node).or_default().waiting -= 1;
    }
}
