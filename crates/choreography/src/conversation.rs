//! One run of a choreography: the monitors of all its participants.

use crate::coverage::{Mark, Tally, Trail};
use crate::message::fitting;
use crate::model::{MessageIx, ParticipantIx, VariableIx};
use crate::monitor::{Accepted, Key, Monitor, SILENT_STEPS, Session, SessionNo, States, Viewpoint};
use crate::platform::Prepared;
use crate::xpath::Datum;
use indexmap::IndexMap;
use runthrough_core::{Direction, Exchange, Fault, FaultKind, Name, Time, Value, What};
use runthrough_source::{did_you_mean, nearest, one_line, xml};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

/// How many open sessions are named one by one.
const LISTED: usize = 10;

#[derive(Clone)]
pub struct Conversation<'a> {
    pub prepared: &'a Prepared,
    evaluates_state: bool,
    /// By participant: where a new session begins. A fault waits until that participant has an event.
    initial: Vec<Result<States, Fault>>,
    /// By participant and instance. Each participant's monitor without an instance has its index.
    monitors: IndexMap<(ParticipantIx, Option<Name>), Monitor>,
    timers: BTreeSet<(Time, usize, SessionNo)>,
    /// By class of message: sent less received.
    in_flight: BTreeMap<MessageIx, i64>,
    /// By participant: whether it has had an event.
    has_spoken: Vec<bool>,
    /// How many sessions cannot end as they stand.
    unfinished: usize,
    /// How many sessions could go on.
    live: usize,
    tally: Tally,
    /// What finished sessions passed after their last event. It counts once the others have finished too.
    last_trails: Vec<(ParticipantIx, Trail)>,
    /// The value that each of the root's variables was last seen with, by any participant.
    pub variables: BTreeMap<VariableIx, Datum>,
    has_ended: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(prepared: &'a Prepared, evaluates_state: bool, now: Time) -> Conversation<'a> {
        let participants = 0..prepared.model.participants.len();
        let mut conversation = Conversation {
            prepared,
            evaluates_state,
            initial: Vec::new(),
            monitors: participants.clone().map(|participant| ((participant, None), Monitor::default())).collect(),
            timers: BTreeSet::new(),
            in_flight: BTreeMap::new(),
            has_spoken: vec![false; participants.len()],
            unfinished: 0,
            live: 0,
            tally: Tally::default(),
            last_trails: Vec::new(),
            variables: BTreeMap::new(),
            has_ended: false,
        };
        conversation.initial =
            participants.map(|participant| conversation.viewpoint(participant, now).initial()).collect();
        conversation
    }

    fn viewpoint(&self, participant: ParticipantIx, now: Time) -> Viewpoint<'a> {
        let Prepared { id, model, .. } = self.prepared;
        let projection = self.prepared.projection(participant);
        Viewpoint { id: *id, model, projection, evaluates_state: self.evaluates_state, now, wake: Cell::new(None) }
    }

    fn participant(&self, name: &str) -> Result<ParticipantIx, Fault> {
        let known = &self.prepared.model.participants;
        self.prepared.parties.participant(name).map(|index| index as usize).ok_or_else(|| {
            let remedy = match nearest(name, known.iter().map(Name::as_str)) {
                Some(near) => did_you_mean(near),
                None => format!("its participants are {}", known.join(", ")),
            };
            Fault::new(FaultKind::Misuse, format!("the choreography has no participant `{name}`")).remedy(remedy)
        })
    }

    /// The monitor's verdict, with nothing changed.
    pub fn judge(&self, event: &Exchange, now: Time) -> Result<Result<(ParticipantIx, Accepted), String>, Fault> {
        let participant = self.participant(&event.participant)?;
        let peer = event.peer.as_deref().map(|peer| self.participant(peer)).transpose()?;
        let viewpoint = self.viewpoint(participant, now);
        let named = viewpoint.projection.named.get(&(event.direction, one_line(&event.operation).into()));
        let document = match &event.content {
            Value::Xml(text) if event.message_type.is_none() => xml::Document::parse(text).ok(),
            _ => None,
        };
        let root = document.as_ref().map(|document| document.root_element().tag_name().name());
        let messages = fitting(viewpoint.model, named.map_or(&[], Vec::as_slice), event, peer, root);
        let initial = self.initial[participant].as_ref().map_err(Fault::clone)?;
        let (unused, monitor) = (Monitor::default(), self.monitors.get(&(participant, event.instance.clone())));
        let shown = root.map(|root| Exchange { message_type: Some(root.into()), ..event.clone() });
        let verdict =
            monitor.unwrap_or(&unused).judge(&viewpoint, initial, shown.as_ref().unwrap_or(event), &messages)?;
        Ok(verdict.map(|accepted| (participant, accepted)))
    }

    /// Records an accepted event, and says what became of its session.
    pub fn accept(
        &mut self,
        event: &Exchange,
        (participant, accepted): (ParticipantIx, Accepted),
        now: Time,
        trace: &mut dyn FnMut(What),
    ) -> Option<&'static str> {
        let Prepared { id, model, .. } = self.prepared;
        let message = &model.messages[accepted.taken.message];
        let (own, sure) = (Mark::node(message.node), &accepted.taken.sure);
        let marks = sure.marks().filter(|mark| *mark != own).chain(sure.marks().filter(|mark| *mark == own));
        self.tally.count((*id, model), participant, marks, trace);
        let balance = self.in_flight.entry(message.class).or_default();
        *balance += if event.direction == Direction::Send { 1 } else { -1 };
        if *balance == 0 {
            self.in_flight.remove(&message.class);
        }
        self.has_spoken[participant] = true;
        self.has_ended = false;
        let entry = self.monitors.entry((participant, event.instance.clone()));
        let (monitor, starts) = (entry.index(), accepted.starts);
        entry.or_default();
        if !starts {
            self.check_out(monitor, accepted.session);
        }
        let session = self.monitors[monitor].accept(model, accepted);
        let finishes = self.check_in(monitor, session, now);
        self.end_if_over(trace);
        match (starts, finishes) {
            (true, true) => Some("session started and finished"),
            (true, false) => Some("session started"),
            (false, true) => Some("session finished"),
            (false, false) => None,
        }
    }

    /// Takes a live session out of the counts and timers, before it changes.
    fn check_out(&mut self, monitor: usize, session: SessionNo) {
        let Session { states, can_end, .. } = &self.monitors[monitor].sessions[&session];
        self.live -= 1;
        self.unfinished -= usize::from(!can_end);
        states.wake.into_iter().for_each(|wake| _ = self.timers.remove(&(wake, monitor, session)));
    }

    /// Puts a changed session back, unless it has finished. Says whether it has.
    fn check_in(&mut self, monitor: usize, session: SessionNo, now: Time) -> bool {
        let (participant, instance) = self.monitors.get_index(monitor).expect("a known monitor").0.clone();
        let viewpoint = self.viewpoint(participant, now);
        let states = &self.monitors[monitor].sessions[&session].states;
        self.variables.extend(states.all.first().into_iter().flat_map(|state| state.root.variables.clone()));
        let is_finished = viewpoint.is_finished(states);
        if is_finished {
            self.last_trails.push((participant, states.last_trail()));
            self.monitors[monitor].end(viewpoint.model, session);
        } else {
            self.live += 1;
            let can_end = states.can_end() || instance.is_some() && viewpoint.is_between_parts(states);
            self.unfinished += usize::from(!can_end);
            self.timers.extend(states.wake.map(|wake| (wake, monitor, session)));
            self.monitors[monitor].sessions.entry(session).or_default().can_end = can_end;
        }
        is_finished
    }

    /// Whether the conversation may stop here: all who must take part have, and no message is on its way.
    pub fn is_complete(&self) -> bool {
        let may_stay_silent = |initial: &Result<States, Fault>| initial.as_ref().is_ok_and(States::can_end);
        self.unfinished == 0
            && self.in_flight.values().all(|balance| *balance < 0)
            && self
                .has_spoken
                .iter()
                .zip(&self.initial)
                .all(|(has_spoken, initial)| *has_spoken || may_stay_silent(initial))
    }

    fn end_if_over(&mut self, trace: &mut dyn FnMut(What)) {
        if self.live == 0 && self.has_spoken.contains(&true) {
            self.end(trace);
        }
    }

    fn end(&mut self, trace: &mut dyn FnMut(What)) {
        if self.has_ended || !self.is_complete() {
            return;
        }
        for (participant, trail) in std::mem::take(&mut self.last_trails) {
            self.tally.count((self.prepared.id, &self.prepared.model), participant, trail.marks(), trace);
        }
        self.has_ended = true;
        trace(What::Ended(None));
    }

    /// No more events follow. Lists what is left open.
    pub fn conclude(&mut self, now: Time, trace: &mut dyn FnMut(What)) -> Vec<String> {
        let model = &self.prepared.model;
        let mut open = Vec::new();
        for ((participant, instance), monitor) in &self.monitors {
            let viewpoint = self.viewpoint(*participant, now);
            for session in monitor.sessions.values().filter(|session| !viewpoint.is_finished(&session.states)) {
                if session.can_end {
                    self.last_trails.push((*participant, session.states.last_trail()));
                } else if open.len() < LISTED {
                    let mut text = format!("the session of {}", model.participants[*participant]);
                    text.extend(instance.iter().map(|instance| format!("#{instance}")));
                    text.extend(
                        session.keys.first().filter(|key| **key != Key::Implicit).map(|key| format!(" with {key}")),
                    );
                    open.push(format!("{text} is left open; it could {}", viewpoint.alternatives(&session.states)));
                }
            }
        }
        open.extend(
            (self.unfinished > LISTED).then(|| format!("{} more sessions are left open", self.unfinished - LISTED)),
        );
        for (message, count) in self.in_flight.iter().filter(|(_, balance)| **balance > 0) {
            let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
            open.push(format!(
                "{}, but it is never received{times}",
                model.messages[*message].signature.event(Direction::Send)
            ));
        }
        if self.has_spoken.contains(&true) {
            self.end(trace);
        }
        open
    }

    pub fn next_due(&self) -> Option<Time> {
        let initial = self.initial.iter().flatten().filter_map(|states| states.wake);
        initial.chain(self.timers.first().map(|(time, ..)| *time)).min()
    }

    /// Fires what falls due up to this time. Returns the first exception that nothing handled; its session is gone.
    pub fn advance(&mut self, until: Time, trace: &mut dyn FnMut(Time, What)) -> Result<Option<String>, Fault> {
        let mut unhandled = None;
        let mut budget = SILENT_STEPS.get() + self.timers.len() as u64;
        while let Some(now) = self.next_due().filter(|due| *due <= until) {
            let waking =
                self.initial.iter().position(|states| states.as_ref().is_ok_and(|states| states.wake == Some(now)));
            let (monitor, session) = match (waking, self.timers.first()) {
                (None, Some(&(_, monitor, session))) => (monitor, Some(session)),
                _ => (waking.unwrap_or_default(), None),
            };
            let participant = self.monitors.get_index(monitor).expect("a known monitor").0.0;
            let viewpoint = self.viewpoint(participant, now);
            budget = budget.checked_sub(1).ok_or_else(|| viewpoint.too_many_steps())?;
            let Some(session) = session else {
                self.initial[participant] =
                    self.initial[participant].clone().and_then(|states| viewpoint.settle(states.all));
                continue;
            };
            let states = viewpoint.settle(self.monitors[monitor].sessions[&session].states.all.clone())?;
            if let Some(exception) = states.unhandled.as_ref().filter(|_| states.all.is_empty()) {
                let name = &viewpoint.model.participants[participant];
                unhandled.get_or_insert_with(|| {
                    format!("{name} meets the exception {exception} at {now}, which nothing handles")
                });
            }
            self.check_out(monitor, session);
            self.monitors[monitor].sessions.entry(session).or_default().states = states;
            self.check_in(monitor, session, now);
            self.end_if_over(&mut |what| trace(now, what));
        }
        Ok(unhandled)
    }

    /// What each participant's oldest session may send, and what is on its way to it.
    pub fn offers(&self, now: Time) -> Vec<(MessageIx, Exchange)> {
        let model = &self.prepared.model;
        let mut offers = Vec::new();
        for (participant, initial) in self.initial.iter().enumerate() {
            let (monitor, viewpoint) = (&self.monitors[participant], self.viewpoint(participant, now));
            let oldest = monitor.sessions.values().next();
            let Some(states) = oldest.map(|session| &session.states).or(initial.as_ref().ok()) else { continue };
            let mut classes = BTreeSet::new();
            for (index, direction) in viewpoint.enabled(states) {
                let message = &model.messages[index];
                let is_due = match direction {
                    Direction::Send => oldest.is_some() || monitor.started == 0,
                    Direction::Receive => self.in_flight.get(&message.class).is_some_and(|balance| *balance > 0),
                };
                if is_due && classes.insert((message.class, direction)) {
                    // An offer has no content to find an identity in.
                    let session = match oldest.and_then(|session| session.keys.first()) {
                        Some(Key::Session(id)) => Some(id.clone()),
                        Some(_) => None,
                        None => self.prepared.has_identities.then(|| "1".into()),
                    };
                    offers.push((index, Exchange { session, ..message.signature.event(direction) }));
                }
            }
        }
        offers
    }

    pub fn fingerprint(&self, now: Time, hasher: &mut impl Hasher) {
        let relative = |states: &States| -> BTreeSet<_> {
            let roots = states.all.iter().map(|state| state.root.clone());
            roots.map(|mut root| (root.make_relative(now), root).1).collect()
        };
        (self.prepared.id, self.evaluates_state, &self.in_flight, &self.has_spoken).hash(hasher);
        self.initial.iter().flatten().for_each(|states| relative(states).hash(hasher));
        for (name, monitor) in &self.monitors {
            (name, monitor.sessions.len()).hash(hasher);
            monitor
                .sessions
                .values()
                .for_each(|session| (relative(&session.states), &session.keys, &session.asked).hash(hasher));
        }
    }
}
