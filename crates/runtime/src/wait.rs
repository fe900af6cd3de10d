//! What an instance waits for.

use crate::{Cycle, Digest, TurnId};
use runthrough_core::{Answer, Name, OfferKind, Task, Time, Vars};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Wait {
    pub serial: u32,
    /// The token or plan item that waits.
    pub owner: u32,
    /// The node that is triggered, which for a boundary event is not the owner's.
    pub node: u32,
    pub kind: WaitKind,
    /// Why the job or worker gave up: an open incident.
    pub failure: Option<Arc<String>>,
}

#[derive(Debug, Clone)]
pub enum WaitKind {
    Task(Arc<Task>),
    Worker(Name),
    Receive,
    Timer {
        due: Time,
        cycle: Option<Arc<Cycle>>,
        /// For a user task's timeout: which of its listeners.
        listener: Option<u16>,
    },
    Job {
        due: Time,
        job: Job,
    },
    /// With Camunda 8's correlation key.
    Message(Name, Option<Arc<Name>>),
    Signal {
        name: Name,
        /// Flowable's signal of the scope `processInstance`, which no command reaches.
        is_private: bool,
    },
    /// With the values that the payload must have.
    Event(Name, Arc<Vars>),
    /// Only the instance's own variables trigger it.
    Condition,
    Activation,
    Listener,
    /// An incident of Camunda 8, which stops one element and undoes nothing.
    Stuck,
}

/// Work that has a transaction of its own.
#[derive(Debug, Clone)]
pub enum Job {
    Enter,
    Leave,
    /// Goes along this flow.
    Take(u32),
    End,
    /// Asks the mock of a task that waits for a person or a worker.
    Ask,
    /// Gives a mock's delayed answer.
    Reply(TurnId),
    /// Carries out a worker's answer.
    Answer(Arc<(Answer, Vars)>),
    /// Delivers a signal to the wait with this serial.
    Trigger(u32, Arc<Vars>),
}

impl Wait {
    /// When the clock makes this happen by itself.
    #[inline]
    pub fn due(&self) -> Option<Time> {
        match self.kind {
            WaitKind::Timer { due, .. } | WaitKind::Job { due, .. } if self.failure.is_none() => Some(due),
            _ => None,
        }
    }

    /// The name under which a broadcast finds it.
    #[inline]
    pub fn subject(&self) -> Option<&Name> {
        match &self.kind {
            WaitKind::Message(name, Some(_)) | WaitKind::Signal { name, .. } | WaitKind::Event(name, _) => Some(name),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn offer(&self) -> Option<OfferKind> {
        if self.failure.is_some() {
            return None;
        }
        Some(match &self.kind {
            WaitKind::Task(task) => OfferKind::UserTask(task.clone()),
            WaitKind::Worker(topic) => OfferKind::Worker { topic: topic.clone() },
            WaitKind::Receive => OfferKind::Receive,
            WaitKind::Timer { due, .. } => OfferKind::Timer { due: *due },
            WaitKind::Job { due, .. } => OfferKind::Job { due: *due },
            WaitKind::Message(name, key) => {
                OfferKind::Message { name: name.clone(), correlation_key: key.as_deref().cloned() }
            }
            WaitKind::Signal { name, .. } => OfferKind::Signal { name: name.clone() },
            WaitKind::Event(key, _) => OfferKind::Event { key: key.clone() },
            WaitKind::Activation => OfferKind::Activation,
            WaitKind::Listener => OfferKind::Listener,
            WaitKind::Condition | WaitKind::Stuck => return None,
        })
    }

    /// Leaves out serials, and counts time from `now`.
    pub fn fingerprint(&self, now: Time) -> u128 {
        let content = match &self.kind {
            WaitKind::Task(task) => {
                let due = task.due.map(|due| due.0 - now.0);
                Digest::of((&task.name, &task.assignee, &task.candidate_users, &task.candidate_groups, due))
            }
            WaitKind::Timer { due, cycle, listener } => {
                Digest::of((due.0 - now.0, cycle.as_ref().map(|cycle| cycle.turns_left(*due)), listener))
            }
            WaitKind::Job { due, job } => {
                let content = match job {
                    Job::Take(flow) => u128::from(*flow),
                    Job::Reply(turn) => Digest::of(turn),
                    Job::Answer(answer) => Digest::of((format!("{:?}", answer.0), &answer.1)),
                    Job::Trigger(_, data) => Digest::of(data),
                    Job::Enter | Job::Leave | Job::End | Job::Ask => 0,
                };
                Digest::of(((due.0 - now.0).max(0), std::mem::discriminant(job), content))
            }
            WaitKind::Worker(name) | WaitKind::Signal { name, .. } => Digest::of(name),
            WaitKind::Message(name, key) => Digest::of((name, key)),
            WaitKind::Event(key, correlation) => Digest::of((key, correlation)),
            WaitKind::Receive | WaitKind::Condition | WaitKind::Activation | WaitKind::Listener | WaitKind::Stuck => 0,
        };
        Digest::of((self.node, std::mem::discriminant(&self.kind), content, self.failure.is_some()))
    }
}

/// An instance's waits, oldest first, with their changes since the last commit.
#[derive(Debug, Clone, Default)]
pub struct Waits {
    /// In the order of their serials. A closed one stays as a gap until there are many.
    entries: Vec<Entry>,
    /// The positions of the committed ones that were closed or changed, and what the changed ones were.
    touched: SmallVec<[u32; 4]>,
    undo: Vec<(u32, Wait)>,
    committed: u32,
    gaps: u32,
    /// A [`subject_bit`] for each subject that this transaction has opened a wait for.
    subjects: u64,
}

/// One of 64 bits, so that a signal in each turn of a loop need not search waits that are for other things.
fn subject_bit(subject: &Name) -> u64 {
    1 << (subject.bytes().fold(0_u8, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte)) % 64)
}

#[derive(Debug, Clone)]
struct Entry {
    wait: Wait,
    open: bool,
    touched: bool,
}

impl Waits {
    #[inline(always)]
    pub(crate) fn push(&mut self, wait: Wait) {
        if self.entries.capacity() == 0 {
            self.entries = Vec::with_capacity(2);
        }
        self.subjects |= wait.subject().map_or(0, subject_bit);
        self.entries.extend([Entry { wait, open: true, touched: true }]);
    }

    #[inline]
    fn position(&self, serial: u32) -> Option<usize> {
        let position = self.entries.binary_search_by_key(&serial, |entry| entry.wait.serial).ok()?;
        self.entries[position].open.then_some(position)
    }

    /// Whether this is the transaction's first touch.
    #[inline]
    fn touch(&mut self, position: usize) -> bool {
        let is_first = !std::mem::replace(&mut self.entries[position].touched, true);
        if is_first {
            self.touched.push(position as u32);
        }
        is_first
    }

    #[inline]
    pub fn get(&self, serial: u32) -> Option<&Wait> {
        Some(&self.entries[self.position(serial)?].wait)
    }

    pub fn get_mut(&mut self, serial: u32) -> Option<&mut Wait> {
        let position = self.position(serial)?;
        if self.touch(position) {
            self.undo.push((position as u32, self.entries[position].wait.clone()));
        }
        Some(&mut self.entries[position].wait)
    }

    pub fn close(&mut self, serial: u32) {
        if let Some(position) = self.position(serial) {
            self.touch(position);
            self.entries[position].open = false;
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Wait> {
        self.entries.iter().filter(|entry| entry.open).map(|entry| &entry.wait)
    }

    /// Those that this transaction opened, if any of them may be for this subject.
    pub fn uncommitted<'w>(&'w self, subject: &Name) -> impl Iterator<Item = &'w Wait> + use<'w> {
        let first =
            if self.subjects & subject_bit(subject) == 0 { self.entries.len() } else { self.committed as usize };
        self.entries[first..].iter().filter(|entry| entry.open).map(|entry| &entry.wait)
    }

    /// Reports each wait that changed, as it was and as it is.
    pub(crate) fn commit(&mut self, mut changed: impl FnMut(Option<&Wait>, Option<&Wait>)) {
        let mut former = self.undo.iter().peekable();
        for position in self.touched.iter().copied().chain(self.committed..self.entries.len() as u32) {
            let entry = &mut self.entries[position as usize];
            entry.touched = false;
            self.gaps += u32::from(!entry.open);
            let before = former.next_if(|(saved, _)| *saved == position).map_or(&entry.wait, |(_, wait)| wait);
            changed((position < self.committed).then_some(before), entry.open.then_some(&entry.wait));
        }
        self.touched.clear();
        self.touched.shrink_to_fit();
        self.undo = Vec::new();
        if self.gaps as usize * 2 >= self.entries.len() {
            self.entries.retain(|entry| entry.open);
            self.gaps = 0;
            if self.entries.capacity() > 8 * self.entries.len() {
                self.entries.shrink_to_fit();
            }
        }
        (self.committed, self.subjects) = (self.entries.len() as u32, 0);
    }

    pub(crate) fn roll_back(&mut self) {
        self.entries.truncate(self.committed as usize);
        for (position, wait) in std::mem::take(&mut self.undo) {
            self.entries[position as usize].wait = wait;
        }
        for position in std::mem::take(&mut self.touched) {
            let entry = &mut self.entries[position as usize];
            (entry.open, entry.touched) = (true, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn the_changes_of_each_commit_lead_from_one_state_to_the_next() {
        let mut dice = runthrough_core::Dice::new(7);
        let (mut waits, mut nodes, mut saved) = (Waits::default(), BTreeMap::new(), BTreeMap::new());
        for turn in 0..20_000 {
            let some_wait = nodes.keys().nth(dice.below(nodes.len().max(1))).copied();
            match (dice.below(14), some_wait) {
                (0..=3, _) => {
                    waits.push(Wait { serial: turn, owner: 0, node: turn, kind: WaitKind::Receive, failure: None });
                    nodes.insert(turn, turn);
                }
                (4..=7, Some(serial)) => {
                    waits.close(serial);
                    nodes.remove(&serial);
                }
                (8..=11, Some(serial)) => {
                    waits.get_mut(serial).unwrap().node = turn;
                    nodes.insert(serial, turn);
                }
                (12, _) => {
                    waits.commit(|before, after| {
                        before.inspect(|wait| assert_eq!(saved.remove(&wait.serial), Some(wait.node)));
                        after.inspect(|wait| assert_eq!(saved.insert(wait.serial, wait.node), None));
                    });
                    assert_eq!(saved, nodes);
                }
                (13, _) => {
                    waits.roll_back();
                    nodes = saved.clone();
                }
                _ => {}
            }
            assert!(waits.iter().map(|wait| (&wait.serial, &wait.node)).eq(&nodes));
        }
    }
}
