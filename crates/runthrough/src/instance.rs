//! One instance, driven step by step.

use crate::{Error, Json};
use runthrough_core::{
    Answer, Catalog, Command, Delivery, Engine, Event, InstanceId, OfferKind, Outcome, Period, Status, Time, Value,
    Vars, Verb, View, What, lookup,
};
use runthrough_scenario::suggestion;

/// A started process or case, with the instances that it calls and a virtual clock.
///
/// After each step it runs until nothing more can happen without another step or the clock.
pub struct Instance<'m> {
    engine: Box<dyn Engine + 'm>,
    catalog: &'m Catalog,
    id: InstanceId,
    /// As the last step left them.
    view: View,
    variables: Vars,
}

impl<'m> Instance<'m> {
    pub(crate) fn new(engine: Box<dyn Engine + 'm>, catalog: &'m Catalog, id: InstanceId) -> Result<Self, Error> {
        let mut instance = Instance { engine, catalog, id, view: View::default(), variables: Vars::new() };
        instance.look().map(|()| instance)
    }

    /// Finishes the oldest user, worker or receive task with this id.
    pub fn complete(&mut self, id: &str, variables: Json) -> Result<(), Error> {
        let mut tasks = self.engine.offers(self.id)?;
        tasks.retain(|it| matches!(it.kind, OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive));
        let nodes = tasks.iter().map(|task| &self.catalog[task.node]);
        let Some(found) = nodes.clone().position(|node| node.id == id || node.alias.as_deref() == Some(id)) else {
            let remedy = suggestion(id, nodes.map(|node| node.id.as_str()), "waiting tasks");
            return Err(Error::misuse(format!("no task `{id}` waits"), remedy));
        };
        self.step(Verb::Answer(tasks[found].id, Answer::Complete), &variables)
    }

    /// Correlates a message.
    pub fn message(&mut self, name: &str, variables: Json) -> Result<(), Error> {
        let (name, to) = (name.into(), Some(self.id));
        let message = Delivery::Message { name, to, business_key: None, correlation_key: None, ttl: None };
        self.step(Verb::Deliver(message), &variables)
    }

    /// Moves the clock by a duration such as `PT2H` or `3d`, and fires what falls due.
    ///
    /// ```
    /// # std::env::set_current_dir("../../examples/expenses").unwrap();
    /// # use runthrough::json;
    /// let models = runthrough::load(["claim.bpmn", "approver.dmn"])?
    ///     .mock("remind", json!({"output": {"reminded": true}}))?;
    /// let mut claim = models.start("claim", json!({"amount": 300, "category": "books"}))?;
    /// claim.wait("2d")?;
    /// assert_eq!(claim.variable("reminded"), None);
    /// claim.wait("1d")?;
    /// assert_eq!(claim.variable("reminded"), Some(json!(true)));
    /// # Ok::<(), runthrough::Error>(())
    /// ```
    pub fn wait(&mut self, duration: &str) -> Result<(), Error> {
        let now = self.engine.clock().map_or(Time::START, |clock| clock.now());
        let period = duration.parse().ok().filter(|period: &Period| !period.is_negative());
        let until = period.and_then(|period| now.plus(period)).ok_or_else(|| {
            Error::misuse(format!("the clock cannot move by `{duration}`"), "give a duration such as PT2H or 3d")
        })?;
        self.step(Verb::AdvanceTo(until), &Json::Null)
    }

    /// The id of the activity at which each token waits, in the order of the alphabet.
    pub fn waiting_at(&self) -> Vec<&'m str> {
        let mut ids: Vec<_> = self.view.waiting.iter().map(|(_, node)| self.catalog[*node].id.as_str()).collect();
        ids.sort_unstable();
        ids
    }

    /// Whether it has ended, at an end event or in any other way.
    pub fn has_ended(&self) -> bool {
        self.view.instances[0].status != Status::Running
    }

    /// The id of the end event at which it has ended.
    pub fn ended_at(&self) -> Option<&'m str> {
        match self.view.instances[0].status {
            Status::Ended(end) => end.map(|end| self.catalog[end].id.as_str()),
            Status::Running => None,
        }
    }

    /// One of its variables; `order.lines.0` looks inside one.
    pub fn variable(&self, name: &str) -> Option<Json> {
        lookup(&self.variables, name).map(Json::from)
    }

    fn step(&mut self, verb: Verb, variables: &Json) -> Result<(), Error> {
        let outcome = settled(&mut *self.engine, self.catalog, &Command::with(verb, data(variables)?));
        let looked = self.look();
        outcome.and(looked)
    }

    fn look(&mut self) -> Result<(), Error> {
        (self.view, self.variables) = (self.engine.view(self.id)?, self.engine.variables(self.id.scope())?);
        Ok(())
    }
}

/// Gives a command and lets the engine come to rest. Returns the instance that it started, if any.
pub(crate) fn settled(
    engine: &mut dyn Engine,
    catalog: &Catalog,
    command: &Command,
) -> Result<Option<InstanceId>, Error> {
    let (mut started, mut incident) = (None, None);
    let mut trace = |event: Event| match event.what {
        What::Started { .. } => _ = started.get_or_insert(event.instance),
        What::Incident(node, reason) => _ = incident.get_or_insert((node, reason)),
        _ => {}
    };
    for command in [command, &Verb::Settle.into()] {
        if let Outcome::Refused(refusal) = engine.apply(command, &mut trace)? {
            return Err(Error::Refused(refusal));
        }
    }
    match incident {
        Some((node, reason)) => Err(Error::Incident { at: catalog[node].id.to_string(), reason: reason.to_string() }),
        None => Ok(started),
    }
}

pub(crate) fn data(variables: &Json) -> Result<Vars, Error> {
    match variables {
        Json::Null => Ok(Vars::new()),
        Json::Object(entries) => Ok(entries.iter().map(|(name, value)| (name, Value::from(value))).collect()),
        _ => Err(Error::misuse(format!("{variables} names no variables"), r#"write `json!({"name": value})`"#)),
    }
}
