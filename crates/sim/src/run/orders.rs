//! What passes between the conductor and the desks.

use crate::stream::Due;
use runthrough_core::{NodeId, WaitId};
use smallvec::SmallVec;

#[derive(Debug)]
pub(super) enum Order {
    /// An agent's action.
    Act(Due),
    /// A worker begins a task.
    Take { time: i64, wait: WaitId, pool: usize, worker: u32 },
    /// A worker has done a task.
    Work { time: i64, wait: WaitId, bid: Bid, worker: u32 },
    /// Lets what is due happen.
    Tick,
}

#[derive(Debug)]
pub(super) enum News {
    /// A task that these pools list has opened.
    Task { wait: WaitId, node: NodeId, bids: SmallVec<[Bid; 1]> },
    /// Such a task has closed.
    Closed(WaitId),
}

/// What a pool would do with a task. It is drawn when the task opens, so it is the same whoever takes it, and when.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bid {
    pub pool: usize,
    pub duty: usize,
    pub takes: i64,
    /// Of the answer's data.
    pub seed: u64,
}
