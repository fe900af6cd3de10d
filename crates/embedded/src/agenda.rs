//! The order in which a transaction's work is done.
//!
//! A real engine does some things by calling a method and puts others on a list. `calls` stands for
//! the first, as data, so that a pause can keep it and no model can exhaust the stack.

use crate::instance::{Op, Planner};
use runthrough_core::InstanceId;
use runthrough_runtime::{Notice, Plan, Work};
use std::collections::VecDeque;

#[derive(Debug, Clone)]
pub struct Item {
    pub instance: InstanceId,
    pub work: Work<Op>,
}

#[derive(Debug, Clone, Default)]
pub struct Agenda {
    /// The next is the last. The flag marks an item that begins Camunda 7's loop.
    calls: Vec<(Item, bool)>,
    list: VecDeque<Item>,
    /// While Camunda 7's loop works the list off: how many calls wait for it to finish.
    floor: Option<usize>,
}

impl Agenda {
    /// Makes this the next thing to do.
    pub fn call(&mut self, item: Item) {
        self.calls.push((item, false));
    }

    /// Outside its loop, Camunda 7 runs whatever is put on the list at once and to its end.
    pub fn begin_loop(&mut self) {
        self.floor.get_or_insert(self.calls.len());
    }

    #[inline]
    pub fn next(&mut self) -> Option<Item> {
        loop {
            if self.calls.len() > self.floor.unwrap_or(0) {
                let (item, begins_loop) = self.calls.pop()?;
                if begins_loop {
                    self.begin_loop();
                }
                return Some(item);
            }
            if let Some(item) = self.list.pop_front() {
                return Some(item);
            }
            self.floor.take()?;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.list.is_empty()
    }

    pub fn clear(&mut self) {
        self.calls.clear();
        self.list.clear();
        self.floor = None;
    }

    /// Takes the operation that a pause interrupted aside, so that it can be put back on top.
    pub fn lift(&mut self) -> Option<(Item, bool)> {
        (self.calls.len() > self.floor.unwrap_or(0)).then(|| self.calls.pop())?
    }

    pub fn put_back(&mut self, lifted: Option<(Item, bool)>) {
        self.calls.extend(lifted);
    }
}

/// The agenda, open for what one instance plans.
pub struct Intake<'a> {
    pub agenda: &'a mut Agenda,
    pub instance: InstanceId,
}

impl Planner for Intake<'_> {
    #[inline]
    fn hand_back<O>(&mut self, plan: &mut Plan<O>, depth_first: bool) -> Option<O> {
        let agenda = &mut *self.agenda;
        let has_calls = agenda.calls.len() > agenda.floor.unwrap_or(0);
        let is_next =
            if depth_first { agenda.floor.is_none() || !has_calls } else { !has_calls && agenda.list.is_empty() };
        if !is_next || plan.later.len() != 1 || !plan.next.is_empty() {
            return None;
        }
        if depth_first {
            agenda.begin_loop();
        }
        plan.later.pop()
    }

    #[inline]
    fn take<O>(&mut self, plan: &mut Plan<O>, wrap: fn(O) -> Op, depth_first: bool) {
        let (agenda, instance) = (&mut *self.agenda, self.instance);
        if plan.next.is_empty() && plan.later.is_empty() {
            return;
        }
        let own = |op| Item { instance, work: Work::Own(wrap(op)) };
        let mut cancellations = Vec::new();
        while let Some(work) = plan.next.pop() {
            match work {
                Work::Own(op) => agenda.call(own(op)),
                Work::Tell(to, notice) if matches!(*notice, Notice::Cancel) => cancellations.push((to, notice)),
                Work::Tell(to, notice) => agenda.call(Item { instance, work: Work::Tell(to, notice) }),
                Work::Broadcast(signal) => agenda.call(Item { instance, work: Work::Broadcast(signal) }),
            }
        }
        let later = plan.later.drain(..).map(own);
        match (depth_first, agenda.floor) {
            (false, _) => agenda.list.extend(later),
            (true, Some(_)) => later.for_each(|item| agenda.list.push_front(item)),
            (true, None) => agenda.calls.extend(later.rev().map(|item| (item, true))),
        }
        // A cancelled callee must be gone before anything can reach it.
        for (to, notice) in cancellations {
            agenda.call(Item { instance, work: Work::Tell(to, notice) });
        }
    }
}
