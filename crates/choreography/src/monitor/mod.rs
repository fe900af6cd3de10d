//! One participant's monitor: its sessions, and its verdict on an event.

mod apply;
mod identity;
mod knowledge;
mod moves;
mod state;
mod states;

pub use identity::Key;
pub use states::{SILENT_STEPS, States, Taken};

use crate::message::{Usage, action};
use crate::model::{Choreography, MessageIx, Notation};
use crate::projection::Projection;
use identity::Keys;
use runthrough_core::{Direction, Exchange, Fault, ModelId, Name, Time};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::collections::BTreeMap;

/// How many alternatives a refusal lists.
const LISTED: usize = 12;

/// One participant's view of a model at one time.
pub struct Viewpoint<'a> {
    pub id: ModelId,
    pub model: &'a Choreography,
    pub projection: &'a Projection,
    pub evaluates_state: bool,
    pub now: Time,
    /// The first time after now that a timer or a guard has asked about.
    pub wake: Cell<Option<Time>>,
}

impl Viewpoint<'_> {
    fn wake_at(&self, time: Time) {
        if time > self.now && self.wake.get().is_none_or(|wake| time < wake) {
            self.wake.set(Some(time));
        }
    }

    /// What may come next, for people.
    pub fn alternatives(&self, states: &States) -> String {
        let mut actions = Vec::new();
        for (message, direction) in self.enabled(states) {
            let action = self.model.messages[message].action(direction);
            actions.extend((actions.len() <= LISTED && !actions.contains(&action)).then_some(action));
        }
        if actions.len() > LISTED {
            actions[LISTED] = "others".into();
        }
        actions.extend(states.wake.map(|time| format!("wait until {time}")));
        if actions.is_empty() { "do nothing".into() } else { actions.join(", or ") }
    }
}

/// Older sessions have lower numbers.
pub type SessionNo = u64;

#[derive(Debug, Clone, Default)]
pub struct Session {
    pub states: States,
    /// Whether it may stop as it stands.
    pub can_end: bool,
    pub keys: Vec<Key>,
    /// The requests that are not yet answered, and the channel instance of each.
    pub asked: Vec<(MessageIx, Key)>,
}

#[derive(Debug, Clone, Default)]
pub struct Monitor {
    pub sessions: BTreeMap<SessionNo, Session>,
    by_key: FxHashMap<Key, SessionNo>,
    /// The session of the last accepted event.
    last: Option<SessionNo>,
    /// How many sessions it has had.
    pub started: SessionNo,
}

/// An accepted event, which has changed nothing yet.
pub struct Accepted {
    pub session: SessionNo,
    pub starts: bool,
    pub taken: Taken,
    keys: Keys,
}

impl Monitor {
    /// Accepts the event as one of these messages, or says why not. `initial` is where a new session begins.
    pub fn judge(
        &self,
        viewpoint: &Viewpoint<'_>,
        initial: &States,
        event: &Exchange,
        messages: &[MessageIx],
    ) -> Result<Result<Accepted, String>, Fault> {
        let (mut groups, mut content, mut objection) = (Vec::<(Keys, Vec<MessageIx>)>::new(), None, None);
        for &message in messages {
            match identity::keys(&viewpoint.model.messages[message], event, &mut content)? {
                Ok(keys) => match groups.iter_mut().find(|(known, _)| *known == keys) {
                    Some((_, group)) => group.push(message),
                    None => groups.push((keys, vec![message])),
                },
                Err(reason) => objection = Some(reason),
            }
        }
        for (keys, group) in &groups {
            for session in self.sessions_for(keys, viewpoint.model.messages[group[0]].signature.response) {
                let live = session.map(|number| &self.sessions[&number]);
                let states = live.map_or(initial, |live| &live.states);
                let Some(taken) = viewpoint.after(states, (group, event.direction), &event.content)? else { continue };
                if let Some(stray) = live.and_then(|live| unasked(viewpoint.model, live, taken.message, keys)) {
                    objection = Some(format!("no open request has {stray}"));
                } else if let Some(exception) = taken.states.unhandled.as_ref().filter(|_| taken.states.all.is_empty())
                {
                    objection = Some(format!("it raises the exception {exception}, which nothing handles"));
                } else {
                    let (session, starts) = (session.unwrap_or(self.started), session.is_none());
                    return Ok(Ok(Accepted { session, starts, taken, keys: keys.clone() }));
                }
            }
        }
        let explicit = identity::keys(&Default::default(), event, &mut None)?.unwrap_or_default();
        let keys = groups.first().map_or(&explicit, |(keys, _)| keys);
        Ok(Err(self.refusal(viewpoint, initial, event, keys, objection)))
    }

    fn find(&self, keys: &Keys) -> Option<SessionNo> {
        // An explicit session id alone decides, since channel ids may repeat across sessions.
        let count = if matches!(keys.first(), Some((_, Key::Session(_)))) { 1 } else { keys.len() };
        let mut naming = keys[..count].iter().filter(|(usage, _)| *usage != Usage::Derived).peekable();
        match naming.peek() {
            None => self.by_key.get(&Key::Implicit).copied(),
            Some(_) => naming.find_map(|(_, key)| self.by_key.get(key)).copied(),
        }
    }

    /// The sessions that a message with these keys may belong to, in the order to try them; `None` is a new one.
    fn sessions_for(&self, keys: &Keys, response: Option<bool>) -> Box<dyn Iterator<Item = Option<SessionNo>> + '_> {
        if let Some(session) = self.find(keys) {
            return Box::new([Some(session)].into_iter());
        }
        let any = [None].into_iter().chain(self.sessions.keys().copied().map(Some));
        match keys.iter().find(|(usage, _)| *usage != Usage::Derived).map(|(_, key)| key) {
            // Nothing tells the sessions apart, so the oldest that expects it gets it.
            None => Box::new(any),
            Some(Key::Channel(_)) if response != Some(true) => Box::new(any),
            // A session whose first messages had no identity takes the first one that turns up.
            Some(Key::Tokens(_)) => {
                Box::new(self.by_key.get(&Key::Implicit).map(|session| Some(*session)).into_iter().chain([None]))
            }
            Some(_) => Box::new([None].into_iter()),
        }
    }

    fn refusal(
        &self,
        viewpoint: &Viewpoint<'_>,
        initial: &States,
        event: &Exchange,
        keys: &Keys,
        why: Option<String>,
    ) -> String {
        let guess = self.last.filter(|last| keys.is_empty() && self.sessions.contains_key(last));
        let session = self.find(keys).or(guess).map(|number| &self.sessions[&number]);
        let states = session.map_or(initial, |session| &session.states);
        let mut text = format!("{} cannot {} here", event.participant, action(event));
        let unknown =
            keys.first().filter(|_| session.is_none()).map(|(_, key)| format!("it has no session with {key}"));
        text.extend(why.or_else(|| near_miss(viewpoint, states, event)).or(unknown).map(|why| format!(": {why}")));
        let alternatives = viewpoint.alternatives(states);
        text + &match session {
            None => format!("; to start a session, it could {alternatives}"),
            Some(_) if viewpoint.is_finished(states) => {
                "; its part is over, so it could send or receive nothing".into()
            }
            Some(_) => format!("; it could {alternatives}"),
        }
    }

    /// Records the event, and returns its session's number.
    pub fn accept(&mut self, model: &Choreography, accepted: Accepted) -> SessionNo {
        let Accepted { session: number, starts, taken, mut keys } = accepted;
        self.started = self.started.max(number + 1);
        self.last = Some(number);
        let live = self.sessions.entry(number).or_default();
        live.states = taken.states;
        if let Some((_, channel)) = keys.iter().find(|(usage, _)| *usage == Usage::Primary) {
            let signature = &model.messages[taken.message].signature;
            let answered = |(request, key): &(MessageIx, Key)| {
                key == channel && signature.answers(&model.messages[*request].signature)
            };
            if let Some(index) = live.asked.iter().position(answered) {
                live.asked.remove(index);
            } else if model.messages.iter().any(|other| other.signature.answers(signature)) {
                live.asked.push((taken.message, channel.clone()));
            }
        }
        if keys.is_empty() && starts {
            keys.push((Usage::Primary, Key::Implicit));
        } else if !keys.is_empty() && live.keys == [Key::Implicit] {
            live.keys.clear();
            self.by_key.remove(&Key::Implicit);
        }
        for (_, key) in keys {
            if !self.by_key.contains_key(&key) {
                self.by_key.insert(key.clone(), number);
                live.keys.push(key);
            }
        }
        number
    }

    /// Frees a finished session's keys. A BPMN diagram without ids is played once, so there the session stays to refuse more.
    pub fn end(&mut self, model: &Choreography, number: SessionNo) {
        if model.notation == Notation::Bpmn && self.by_key.get(&Key::Implicit) == Some(&number) {
            return;
        }
        for key in self.sessions.remove(&number).into_iter().flat_map(|session| session.keys) {
            self.by_key.remove(&key);
        }
    }
}

/// A response's channel instance, if the session has open requests for it but all on others.
fn unasked<'k>(model: &Choreography, session: &Session, message: MessageIx, keys: &'k Keys) -> Option<&'k Key> {
    let (_, channel) = keys.iter().find(|(usage, _)| *usage == Usage::Primary)?;
    let signature = &model.messages[message].signature;
    let asked = session.asked.iter().filter(|(request, _)| signature.answers(&model.messages[*request].signature));
    let mut alike = asked.map(|(_, key)| key).filter(|key| key.is_like(channel)).peekable();
    (alike.peek().is_some() && alike.all(|key| key != channel)).then_some(channel)
}

/// Where the list of alternatives would seem to hold the event: the difference that it does not show.
fn near_miss(viewpoint: &Viewpoint<'_>, states: &States, event: &Exchange) -> Option<String> {
    let local = |name: &Option<Name>| name.as_deref().map(runthrough_core::local_part).map(Name::from);
    let enabled =
        viewpoint.enabled(states).into_iter().filter(|(_, direction): &(_, Direction)| *direction == event.direction);
    let mut alike = enabled.map(|(message, _)| &viewpoint.model.messages[message].signature).filter(|signature| {
        signature.is_named(&event.operation) && local(&signature.message_type) == local(&event.message_type)
    });
    alike.find_map(|signature| {
        match (event.response.zip(signature.response), &event.message_type, &signature.message_type) {
            (Some((false, true)), ..) => Some("in the model it is a response, not a request".into()),
            (Some((true, false)), ..) => Some("in the model it is a request, not a response".into()),
            (_, Some(given), Some(declared))
                if given != declared && given.starts_with('{') && declared.starts_with('{') =>
            {
                Some(format!("its type is {given}, but the model has {declared}"))
            }
            _ => None,
        }
    })
}
