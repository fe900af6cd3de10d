//! The set of states that fit what a participant has seen: taking an event, and following the silent steps after it.

use super::Viewpoint;
use super::apply::Successors;
use super::state::{Frame, State};
use crate::coverage::{Mark, Trail};
use crate::model::{Kind, LinkIx, MessageIx};
use crate::projection::View;
use crate::xpath::Datum;
use indexmap::IndexMap;
use indexmap::map::Entry;
use runthrough_core::limits::Limit;
use runthrough_core::{Direction, Fault, FaultKind, Name, Time, Value};
use rustc_hash::FxBuildHasher;
use std::collections::{BTreeSet, VecDeque};

static STATES: Limit = Limit::new("RUNTHROUGH_MAX_MONITOR_STATES", 50_000);
pub static SILENT_STEPS: Limit = Limit::new("RUNTHROUGH_MAX_SILENT_STEPS", 1_000_000);

/// States in which nothing more is bound to happen without an event or the clock.
#[derive(Debug, Clone, Default)]
pub struct States {
    pub all: Vec<State>,
    /// When the clock may next change them.
    pub wake: Option<Time>,
    /// If no state is left: the exception that ended the last.
    pub unhandled: Option<Name>,
}

impl States {
    pub fn can_end(&self) -> bool {
        self.all.iter().any(|state| state.root.is_done())
    }

    /// What was passed if the session ends here.
    pub fn last_trail(&self) -> Trail {
        Trail::common(self.all.iter().filter(|state| state.root.is_done()).map(|state| &state.trail))
    }
}

/// The outcome of an event.
pub struct Taken {
    pub states: States,
    /// The message that it was, or the first of those that it may have been.
    pub message: MessageIx,
    /// What has been passed for certain, up to the event itself.
    pub sure: Trail,
}

struct Seen {
    trail: Trail,
    is_queued: bool,
    is_stable: bool,
}

impl Viewpoint<'_> {
    /// The states before any event.
    pub fn initial(&self) -> Result<States, Fault> {
        let mut state = State { root: Frame { block: self.model.root, ..Frame::default() }, trail: Trail::default() };
        // One who never sends or receives need not follow the others.
        if !self.projection.named.is_empty() {
            self.take(&mut state, &[], self.model.blocks[self.model.root].entry, true)?;
        }
        self.settle(vec![state])
    }

    pub fn settle(&self, states: Vec<State>) -> Result<States, Fault> {
        self.wake.set(None);
        let mut running = Successors { states, unhandled: None };
        let mut seen: IndexMap<Frame, Seen, FxBuildHasher> = IndexMap::default();
        let mut queue = VecDeque::new();
        for _ in 0..SILENT_STEPS.get() {
            if let Some(mut state) = running.states.pop() {
                if let Some((path, mut moves)) = self.forced(&state.root)?.filter(|(_, moves)| moves.len() == 1) {
                    self.apply(state, &path, moves.remove(0), &mut running)?;
                    continue;
                }
                // Ways meet only where a state rests or branches. Having met, they keep the marks that they share.
                state.root.sort();
                match seen.entry(state.root) {
                    Entry::Vacant(entry) => {
                        queue.push_back(entry.index());
                        entry.insert(Seen { trail: state.trail, is_queued: true, is_stable: false });
                    }
                    Entry::Occupied(mut entry) => {
                        let known = entry.get_mut();
                        if known.trail.intersect(&state.trail) && !std::mem::replace(&mut known.is_queued, true) {
                            queue.push_back(entry.index());
                        }
                    }
                }
                if seen.len() as u64 > STATES.get() {
                    return Err(self.too_much(format!("may be in more than {} states at once", STATES.get()), &STATES));
                }
            } else if let Some((root, known)) = queue.pop_front().and_then(|index| seen.get_index_mut(index)) {
                known.is_queued = false;
                let moves = match self.forced(root)? {
                    Some((path, moves)) => moves.into_iter().map(|made| (path.clone(), made)).collect(),
                    None => {
                        known.is_stable = true;
                        self.optional(root)?
                    }
                };
                for (path, made) in moves {
                    self.apply(State { root: root.clone(), trail: known.trail.clone() }, &path, made, &mut running)?;
                }
            } else {
                let stable = seen.into_iter().filter(|(_, known)| known.is_stable);
                let all = stable.map(|(root, known)| State { root, trail: known.trail }).collect();
                return Ok(States { all, wake: self.wake.get(), unhandled: running.unhandled });
            }
        }
        Err(self.too_many_steps())
    }

    pub fn too_many_steps(&self) -> Fault {
        self.too_much(format!("passes more than {} steps without a message", SILENT_STEPS.get()), &SILENT_STEPS)
    }

    fn too_much(&self, what: String, limit: &Limit) -> Fault {
        let message = format!("{} {what}", self.model.participants[self.projection.participant]);
        let remedy = format!(
            "look for an endless loop, or for many parallel branches that look alike; {}",
            limit.how_to_raise()
        );
        Fault::new(FaultKind::Limit, message).remedy(remedy)
    }

    /// Calls `visit` with each own step that a token can take next: its link, its message and the marks on the way.
    fn each_enabled(&self, frame: &Frame, mut visit: impl FnMut(usize, LinkIx, (MessageIx, Direction), &[Mark])) {
        let view = |link: LinkIx| &self.projection.views[self.model.links[link].to];
        for (index, token) in frame.tokens.iter().enumerate() {
            let mut reach = |link: LinkIx, marks: &[Mark]| {
                if let View::Own(message, direction) = view(link) {
                    visit(index, link, (*message, *direction), marks);
                }
            };
            match view(token.link) {
                View::Open(routes) => routes.iter().for_each(|route| reach(route.end, &route.marks)),
                _ => reach(token.link, &[]),
            }
        }
    }

    /// All that the participant may send or receive next.
    pub fn enabled(&self, states: &States) -> BTreeSet<(MessageIx, Direction)> {
        let mut enabled = BTreeSet::new();
        for state in &states.all {
            state.root.each(|frame, _| self.each_enabled(frame, |_, _, end, _| _ = enabled.insert(end)));
        }
        enabled
    }

    /// Whether all that is left lies in performances that it has not begun, which other instances may play.
    pub fn is_between_parts(&self, states: &States) -> bool {
        states.all.iter().any(|state| {
            let mut has_work = false;
            state.root.each(|frame, _| self.each_enabled(frame, |_, _, _, _| has_work |= frame.touched));
            !has_work
        })
    }

    /// Whether the participant has nothing left to do, now or later.
    pub fn is_finished(&self, states: &States) -> bool {
        states.wake.is_none() && self.enabled(states).is_empty()
    }

    /// What follows if the event is one of these messages, which are sorted. `None` if none of them is enabled.
    pub fn after(
        &self,
        states: &States,
        (messages, direction): (&[MessageIx], Direction),
        content: &Value,
    ) -> Result<Option<Taken>, Fault> {
        let mut after = Vec::new();
        for state in &states.all {
            let mut found = Vec::new();
            state.root.each(|frame, path| {
                self.each_enabled(frame, |token, link, end, marks| {
                    if end.1 == direction && messages.binary_search(&end.0).is_ok() {
                        found.push((path.clone(), token, link, marks.to_vec()));
                    }
                });
            });
            for (path, token, link, marks) in found {
                let step = self.model.links[link].to;
                let Kind::Message(index, _) = self.model.steps[step].kind else {
                    unreachable!("own steps are messages")
                };
                let (message, mut state) = (&self.model.messages[index], state.clone());
                if !state.root.touched && self.model.blocks[self.model.root].complete.is_some() {
                    state.root.since = Some(self.now);
                }
                (0..=path.len()).for_each(|depth| state.root.at_mut(&path[..depth]).touched = true);
                state.root.at_mut(&path).tokens.remove(token);
                state.trail.extend(marks.into_iter().chain([Mark::node(message.node)]));
                let variable =
                    if direction == Direction::Send { message.send_variable } else { message.receive_variable };
                if let Some(variable) = variable.filter(|_| self.evaluates_state) {
                    let datum = Datum::new(content, message.signature.message_type.as_deref());
                    state.root.write(self.model, &path, variable, datum);
                }
                after.push((state, path, step, index));
            }
        }
        let Some(&(.., message)) = after.first() else { return Ok(None) };
        let sure = Trail::common(after.iter().map(|(state, ..)| &state.trail));
        let mut states = Vec::new();
        for (mut state, path, step, _) in after {
            state.trail.remove(&sure);
            self.go_on(&mut state, &path, step, false)?;
            states.push(state);
        }
        Ok(Some(Taken { states: self.settle(states)?, message, sure }))
    }
}
