//! Monitors, with some participants bound to implementations.
//!
//! Two sets of monitors run side by side. One judges the scenario's events. The other hears only what the
//! implementations really get and send, in the order in which that happens, and holds them to the model.

use crate::endpoint::{Endpoint, Listeners};
use crate::implementation::{Accepted, Implementation, Session};
use crate::player::Player;
use crate::process::Process;
use crate::settings::Service;
use runthrough_choreography::{Choreographies, Monitors, Signature};
use runthrough_core::{
    Catalog, Clock, Code, Command, Delivery, Detail, Direction, Engine, Event, Exchange, Fault, Fork, InstanceId, Name,
    Offer, Outcome, Platform, ScopeId, Setup, Value, Vars, Verb, View,
};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Scenarios that talk to services run one at a time, since they share the services' state and our addresses.
static LISTENERS: Mutex<Listeners> = Mutex::new(Listeners::new());

pub enum Binding {
    Service(Service),
    Process(Box<dyn Platform>),
}

pub struct Bound {
    pub choreographies: Choreographies,
    /// The choreographies', with the code of bound processes, so that suites may mock it.
    catalog: Catalog,
    /// By participant and instance; one without an instance serves all the others.
    bindings: Vec<(Name, Option<Name>, Binding)>,
}

impl Bound {
    pub fn new(choreographies: Choreographies) -> Bound {
        Bound { catalog: choreographies.catalog().clone(), choreographies, bindings: Vec::new() }
    }

    /// The name that the models have for a participant.
    pub fn participant(&self, name: &str) -> Option<Name> {
        self.catalog
            .models
            .iter()
            .find_map(|outline| Some(outline.nodes[outline.participant(name)? as usize].id.clone()))
    }

    pub fn bind(&mut self, participant: Name, instance: Option<Name>, binding: Binding) {
        if let (Binding::Process(process), Some(outline)) = (&binding, self.catalog.models.first_mut()) {
            let code = process.catalog().code();
            outline.code.extend(code.map(|code| Code { node: None, needs_mock: false, ..code.clone() }));
        }
        let position = if instance.is_some() { 0 } else { self.bindings.len() };
        self.bindings.insert(position, (participant, instance, binding));
    }
}

impl Platform for Bound {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        if self.bindings.is_empty() {
            return self.choreographies.open(setup);
        }
        let mut all: Vec<&Signature> = Vec::new();
        for signature in self.catalog.iter().flat_map(|(model, _)| self.choreographies.signatures(model)) {
            all.extend((!all.iter().any(|known| known.looks_like(signature))).then_some(signature));
        }
        let (mut players, mut listeners) = (Vec::new(), None);
        for (participant, instance, binding) in &self.bindings {
            let implementation: Box<dyn Implementation> = match binding {
                Binding::Service(service) => {
                    let listeners =
                        listeners.get_or_insert_with(|| LISTENERS.lock().unwrap_or_else(PoisonError::into_inner));
                    Box::new(Endpoint::new(participant.clone(), instance.clone(), service, listeners)?)
                }
                Binding::Process(process) => Box::new(Process::new(participant.clone(), &**process, &all, setup)?),
            };
            players.push(Player {
                participant,
                instance,
                implementation,
                unclaimed: Vec::new(),
                is_used: false,
                is_passed_over: false,
                has_deviated: false,
            });
        }
        let scripted = Monitors::new(&self.choreographies, setup);
        let real = Monitors::new(&self.choreographies, Setup { detail: Detail::Path, ..setup });
        Ok(Box::new(Stage { scripted, real, all, players, _listeners: listeners }))
    }
}

struct Stage<'a> {
    scripted: Monitors<'a>,
    real: Monitors<'a>,
    all: Vec<&'a Signature>,
    players: Vec<Player<'a>>,
    _listeners: Option<MutexGuard<'static, Listeners>>,
}

impl Stage<'_> {
    /// An event that the model refuses is neither delivered nor waited for.
    fn play(&mut self, within: InstanceId, event: &Exchange) -> Result<(), Fault> {
        let Some((signature, number)) = self.scripted.would_accept(within, event)? else { return Ok(()) };
        let participant = if event.direction == Direction::Send { &signature.from } else { &signature.to };
        let plays = |player: &&mut Player<'_>| {
            player.participant == participant && (player.instance.is_none() || *player.instance == event.instance)
        };
        let Some(player) = self.players.iter_mut().find(plays) else {
            self.players.iter_mut().for_each(|player| player.is_passed_over |= player.participant == participant);
            return Ok(());
        };
        let session = Session { within, instance: event.instance.clone(), number };
        let accepted = Accepted { event, signature, session, all: &self.all };
        player.is_used = true;
        let played = match event.direction {
            Direction::Send => player.send(&mut self.real, &accepted),
            Direction::Receive => player.receive(&mut self.real, &accepted),
        };
        player.has_deviated |= played.is_err();
        played
    }
}

impl Engine for Stage<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let mut used = self.players.iter_mut().filter(|player| player.is_used);
        let played = match &command.verb {
            Verb::Deliver(Delivery::Exchange { within, event }) => self.play(*within, event),
            Verb::Deliver(Delivery::Silence { .. }) => {
                used.try_for_each(|player| player.finish(&mut self.real, &self.all))
            }
            Verb::Start { .. } => self.real.apply(command, &mut |_| {}).map(drop),
            Verb::AdvanceTo(until) => {
                let heard = used.try_for_each(|player| {
                    while player.hear(&mut self.real, &self.all, Instant::now())? {}
                    Ok(())
                });
                self.real.apply(command, &mut |_| {})?;
                heard.and(self.players.iter_mut().try_for_each(|player| player.implementation.advance(*until)))
            }
            _ => Ok(()),
        };
        // The scenario's monitors go on as it is written, so that each later event has a verdict of its own.
        let mut outcome = self.scripted.apply(command, trace)?;
        if let (Verb::Deliver(Delivery::Silence { .. }), Outcome::Done(Some(Value::List(open)))) =
            (&command.verb, &outcome)
        {
            let idle = self.players.iter().filter(|player| player.is_passed_over && !player.is_used).map(|player| {
                let (name, instance) = (player.participant, player.instance.as_deref().unwrap_or_default());
                Value::from(format!("no event names {name}#{instance}, so its implementation was not tested"))
            });
            outcome = Outcome::Done(Some(Value::list(open.iter().cloned().chain(idle))));
        }
        played.map(|()| outcome)
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.scripted.offers(root)
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        self.scripted.view(root)
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        self.scripted.variables(scope)
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        self.scripted.evaluate(scope, expression)
    }

    /// An implementation cannot be copied. Until one has been called on, a fork is the model alone, as exploring needs it.
    fn forking<'s>(&self) -> Option<&(dyn Fork + 's)>
    where
        Self: 's,
    {
        self.scripted.forking().filter(|_| self.players.iter().all(|player| !player.is_used))
    }

    fn clock(&self) -> Option<&dyn Clock> {
        self.scripted.clock()
    }
}
