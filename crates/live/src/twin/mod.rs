//! Two engines side by side: each command goes to both, and the first difference between them ends the run.

mod state;

use runthrough_core::{
    Catalog, Clock, Command, Delivery, Engine, Event, Fault, FaultKind, InstanceId, Offer, Outcome, Pause, Platform,
    ScopeId, Setup, Stop, Value, Vars, Verb, View, What,
};
use state::{Difference, State};

/// Both platforms must have the same catalog. The trace and all answers are the first one's.
pub struct Twin<'p> {
    pub platforms: [&'p dyn Platform; 2],
    /// What reports call them.
    pub names: [&'p str; 2],
}

impl Platform for Twin<'_> {
    fn catalog(&self) -> &Catalog {
        self.platforms[0].catalog()
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        // A live engine may have to start from the real time, and the other must follow it.
        let clock = |engine: &dyn Engine| engine.clock().map_or(setup.clock, Clock::now);
        let mut second = self.platforms[1].open(setup)?;
        let first = self.platforms[0].open(Setup { clock: clock(&*second), ..setup })?;
        if clock(&*first) != clock(&*second) {
            second = self.platforms[1].open(Setup { clock: clock(&*first), ..setup })?;
        }
        let sides =
            [first, second].map(|engine| Side { engine, events: Vec::new(), committed: 0, state: State::default() });
        Ok(Box::new(Pair { twin: self, sides, paused: None }))
    }
}

struct Side<'a> {
    engine: Box<dyn Engine + 'a>,
    events: Vec<Event>,
    committed: usize,
    /// As it was at the last rest or pause.
    state: State,
}

impl Side<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        self.engine.apply(command, &mut |event| {
            match event.what {
                What::Committed => self.committed = self.events.len(),
                What::RolledBack => self.events.truncate(self.committed),
                What::Started { .. } | What::Entered(..) | What::Left(..) => self.events.push(event.clone()),
                _ => {}
            }
            trace(event);
        })
    }
}

struct Pair<'a> {
    twin: &'a Twin<'a>,
    sides: [Side<'a>; 2],
    /// The scopes of the pause that both are in.
    paused: Option<[ScopeId; 2]>,
}

impl Pair<'_> {
    fn differ(&self, Difference { subject, found }: Difference) -> Fault {
        let [first, second] = [0, 1].map(|side| format!("\n  {}: {}", self.twin.names[side], found[side]));
        Fault::new(FaultKind::Deviation, format!("the engines differ in {subject}{first}{second}"))
    }

    /// The command in the second engine's ids.
    fn translated(&self, command: &Command) -> Result<Command, Fault> {
        let [first, second] = [&self.sides[0].state, &self.sides[1].state];
        let offer = |fits: &dyn Fn(&Offer) -> bool| Some(second.offer(first.find_offer(fits)?)?.clone());
        let instance = |id: InstanceId| second.instance(first.position(id)?);
        let verb = match command.verb.clone() {
            Verb::Answer(wait, answer) => offer(&|offer| offer.id == wait).map(|offer| Verb::Answer(offer.id, answer)),
            Verb::Set(scope) => match self.paused {
                Some([own, other]) if own == scope => Some(other),
                _ if scope == scope.instance.scope() => instance(scope.instance).map(InstanceId::scope),
                _ => offer(&|offer| offer.scope == scope).map(|offer| offer.scope),
            }
            .map(Verb::Set),
            Verb::Deliver(Delivery::Message { name, to: Some(to), business_key, correlation_key, ttl }) => instance(to)
                .map(|to| Verb::Deliver(Delivery::Message { name, to: Some(to), business_key, correlation_key, ttl })),
            verb => Some(verb),
        };
        let missing = || {
            Fault::new(FaultKind::Deviation, format!("what this step acts on is not there on {}", self.twin.names[1]))
        };
        Ok(Command { verb: verb.ok_or_else(missing)?, ..command.clone() })
    }

    fn look(&mut self) -> Result<(), Fault> {
        let catalog = self.twin.catalog();
        self.sides.iter_mut().try_for_each(|side| {
            side.state = State::of(&mut *side.engine, &side.events, catalog)?;
            Ok(())
        })
    }
}

impl Engine for Pair<'_> {
    fn apply(&mut self, command: &Command, trace: &mut dyn FnMut(Event)) -> Result<Outcome, Fault> {
        let translated = self.translated(command)?;
        let mut outcomes = [self.sides[0].apply(command, trace)?, self.sides[1].apply(&translated, &mut |_| {})?];
        // One engine may get to a pause only as it comes to rest.
        match outcomes {
            [Outcome::Paused(_), Outcome::Done(_)] => {
                outcomes[1] = self.sides[1].apply(&Verb::Settle.into(), &mut |_| {})?
            }
            [Outcome::Done(_), Outcome::Paused(_)] => outcomes[0] = self.sides[0].apply(&Verb::Settle.into(), trace)?,
            _ => {}
        }
        let catalog = self.twin.catalog();
        state::compare_outcomes(&outcomes, catalog).map_err(|difference| self.differ(difference))?;
        match (&outcomes, &command.verb) {
            ([Outcome::Paused(first), Outcome::Paused(second)], _) => {
                self.paused = Some([first.scope, second.scope]);
                self.look()?;
            }
            ([Outcome::Done(_), _], Verb::Settle | Verb::AdvanceTo(_)) => {
                self.paused = None;
                self.look()?;
                self.sides[0]
                    .state
                    .compare(&self.sides[1].state, catalog)
                    .map_err(|difference| self.differ(difference))?;
            }
            _ => {}
        }
        let [outcome, _] = outcomes;
        Ok(outcome)
    }

    fn offers(&mut self, root: InstanceId) -> Result<Vec<Offer>, Fault> {
        self.sides[0].engine.offers(root)
    }

    fn view(&mut self, root: InstanceId) -> Result<View, Fault> {
        self.sides[0].engine.view(root)
    }

    fn variables(&mut self, scope: ScopeId) -> Result<Vars, Fault> {
        self.sides[0].engine.variables(scope)
    }

    fn evaluate(&mut self, scope: ScopeId, expression: &str) -> Result<Value, Fault> {
        self.sides[0].engine.evaluate(scope, expression)
    }

    fn clock(&self) -> Option<&dyn Clock> {
        self.sides[0].engine.clock()
    }

    fn pausing(&mut self) -> Option<&mut dyn Pause> {
        self.sides.iter_mut().all(|side| side.engine.pausing().is_some()).then_some(self)
    }
}

impl Pause for Pair<'_> {
    fn arm(&mut self, stops: &[Stop]) -> Result<(), Fault> {
        self.sides.iter_mut().filter_map(|side| side.engine.pausing()).try_for_each(|pausing| pausing.arm(stops))
    }
}
