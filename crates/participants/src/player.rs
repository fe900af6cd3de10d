//! One implementation in one scenario: what it is given, and whether what it sends is what the scenario lists.

use crate::compare::difference;
use crate::implementation::{Accepted, Implementation, Origin, Sent, deviation};
use runthrough_choreography::{Monitors, Signature};
use runthrough_core::{Command, Delivery, Direction, Engine, Exchange, Fault, Name, Outcome, Verb};
use std::time::{Duration, Instant};

/// How often we look whether a service has finished its calls.
const GLANCE: Duration = Duration::from_millis(5);

/// A service that sends more than this without the scenario taking any is in a loop.
const MOST_UNCLAIMED: usize = 100_000;

pub struct Player<'a> {
    pub participant: &'a Name,
    pub instance: &'a Option<Name>,
    pub implementation: Box<dyn Implementation + 'a>,
    /// What it has sent and the scenario has yet to list, each with the model's objection to it.
    pub unclaimed: Vec<(Sent, Option<String>)>,
    pub is_used: bool,
    /// Its participant has had an event that went to no implementation.
    pub is_passed_over: bool,
    /// It is off the script, so waiting long for it is of no use.
    pub has_deviated: bool,
}

fn with_origin(event: Exchange, origin: Origin) -> Command {
    let Origin { within, instance, session, channel } = origin;
    Verb::Deliver(Delivery::Exchange { within, event: Box::new(Exchange { instance, session, channel, ..event }) })
        .into()
}

impl Player<'_> {
    /// Takes in the next message, if one comes in time, and puts it to the model.
    pub fn hear(&mut self, real: &mut Monitors<'_>, all: &[&Signature], until: Instant) -> Result<bool, Fault> {
        let Some(sent) = self.implementation.next(all, until)? else { return Ok(false) };
        if self.unclaimed.len() >= MOST_UNCLAIMED {
            return Err(deviation(format!(
                "{} has sent more than {MOST_UNCLAIMED} messages that the scenario does not list",
                self.participant
            )));
        }
        let objection = sent.signature.as_ref().ok().and_then(|signature| {
            let event = Exchange { content: sent.content.clone(), ..signature.event(Direction::Send) };
            match real.apply(&with_origin(event, sent.origin.clone()), &mut |_| {}) {
                Ok(Outcome::Refused(refusal)) => Some(refusal.reason),
                Ok(_) => None,
                Err(fault) => Some(fault.message),
            }
        });
        self.unclaimed.push((sent, objection));
        Ok(true)
    }

    pub fn receive(&mut self, real: &mut Monitors<'_>, accepted: &Accepted<'_>) -> Result<(), Fault> {
        // What it has sent so far came before this message.
        while self.hear(real, accepted.all, Instant::now())? {}
        // If the model refuses this here, the implementation has left the script, which its own messages show.
        real.apply(&with_origin(accepted.event.clone(), self.implementation.origin(accepted)), &mut |_| {})?;
        self.implementation.deliver(accepted)
    }

    pub fn send(&mut self, real: &mut Monitors<'_>, accepted: &Accepted<'_>) -> Result<(), Fault> {
        self.implementation.expect(accepted)?;
        let is_meant = |sent: &Sent| {
            sent.signature.as_ref().is_ok_and(|signature| signature.looks_like(accepted.signature))
                && sent.session.as_ref().is_none_or(|session| *session == accepted.session)
                && (sent.session_id.is_none() || sent.session_id == accepted.event.session)
        };
        let differs = |sent: &Sent| difference(&accepted.event.content, &sent.content);
        let (until, mut checked) = (self.implementation.deadline(!self.has_deviated), 0);
        let found = loop {
            let found =
                self.unclaimed[checked..].iter().position(|(sent, _)| is_meant(sent) && differs(sent).is_none());
            let before = std::mem::replace(&mut checked, self.unclaimed.len());
            // Nothing that follows can make up for a message that breaks the model.
            let is_lost =
                self.unclaimed[before..].iter().any(|(sent, objection)| objection.is_some() || sent.signature.is_err());
            if found.is_some() || is_lost || !self.hear(real, accepted.all, until)? {
                break found.map(|position| before + position);
            }
        };
        let name = self.participant;
        let Some(position) = found.or_else(|| self.unclaimed.iter().position(|(sent, _)| is_meant(sent))) else {
            let instead =
                self.unclaimed.first().map_or("nothing".into(), |(sent, objection)| described(sent, objection));
            return Err(deviation(format!("the implementation of {name} did not send this; it sent {instead}")));
        };
        let (sent, objection) = self.unclaimed.remove(position);
        sent.ticket.into_iter().for_each(|ticket| self.implementation.adopt(ticket, &accepted.session));
        match (differs(&sent), objection) {
            (Some(difference), _) => {
                Err(deviation(format!("the implementation of {name} sent other content: {difference}")))
            }
            (None, Some(objection)) => {
                Err(deviation(format!("the implementation of {name} sent this against the model: {objection}")))
            }
            (None, None) => Ok(()),
        }
    }

    /// Waits for it to finish, and to stay silent for a while.
    pub fn finish(&mut self, real: &mut Monitors<'_>, all: &[&Signature]) -> Result<(), Fault> {
        let until = self.implementation.deadline(!self.has_deviated);
        while self.implementation.is_busy() && Instant::now() < until {
            self.hear(real, all, Instant::now() + GLANCE)?;
        }
        let until = self.implementation.deadline(false);
        while self.hear(real, all, until)? {}
        let Some((sent, objection)) = self.unclaimed.first() else { return Ok(()) };
        let more =
            if self.unclaimed.len() > 1 { format!(", and {} more", self.unclaimed.len() - 1) } else { String::new() };
        let message = format!(
            "the implementation of {} sent what the scenario does not list: {}{more}",
            self.participant,
            described(sent, objection)
        );
        self.unclaimed.clear();
        Err(deviation(message))
    }
}

fn described(sent: &Sent, objection: &Option<String>) -> String {
    match (&sent.signature, objection) {
        (Err(description), _) => description.clone(),
        (Ok(signature), None) => format!("`{}`", signature.event(Direction::Send)),
        (Ok(_), Some(objection)) => format!("what the model refuses ({objection})"),
    }
}
