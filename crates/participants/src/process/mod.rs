//! A participant played by a BPMN process. Each session is an instance, and a message's fields are its variables.

mod names;

use crate::content::plain;
use crate::implementation::{Accepted, Implementation, Origin, Sent, Session, deviation};
use names::{catches, likeness, names_of};
use runthrough_choreography::Signature;
use runthrough_core::{
    Answer, Catalog, CodeKind, Command, Delivery, Detail, Engine, Entry, Event, Fault, FaultKind, InstanceId, Mocks,
    ModelId, ModelKind, Name, NodeId, NodeKind, OfferKind, Outcome, Platform, Reply, Setup, Time, Trigger, Users,
    Value, Vars, Verb, What, format_name, local_part,
};
use std::collections::{HashMap, VecDeque};
use std::time::Instant;

type AnyEngine<'o> = Box<dyn Engine + 'o>;

self_cell::self_cell!(
    /// An engine borrows its mocks, and these are made for it.
    struct Running<'a> {
        owner: (&'a dyn Platform, Mocks, &'a Users),
        #[not_covariant]
        dependent: AnyEngine,
    }
);

pub struct Process<'a> {
    participant: Name,
    catalog: &'a Catalog,
    running: Running<'a>,
    /// The nodes that send, and the message of each, if the model has it.
    senders: HashMap<NodeId, Option<Signature>>,
    roots: HashMap<Session, InstanceId>,
    /// Of called instances too.
    sessions: HashMap<InstanceId, Session>,
    outbox: VecDeque<Sent>,
}

impl<'a> Process<'a> {
    pub fn new(
        participant: Name,
        platform: &'a dyn Platform,
        all: &[&Signature],
        setup: Setup<'a>,
    ) -> Result<Process<'a>, Fault> {
        let catalog = platform.catalog();
        let mut senders = HashMap::new();
        for (id, node) in catalog.nodes() {
            let throws = matches!(node.trigger, Some(Trigger::Message(_))) && !catches(node);
            let own = all.iter().filter(|signature| signature.from == participant);
            let best = own
                .filter_map(|signature| Some((likeness(node, signature)?, *signature)))
                .min_by_key(|(rank, _)| *rank);
            if throws
                || best.is_some() && matches!(node.kind, NodeKind::Task | NodeKind::WorkerTask | NodeKind::ThrowEvent)
            {
                senders.insert(id, best.map(|(_, signature)| signature.clone()));
            }
        }
        // We stand in for the code that sends. A request waits for its answer, unless the process catches that later.
        let mut mocks = setup.mocks.clone();
        for (model, outline) in catalog.iter() {
            for code in outline.code.iter().filter(|code| code.kind == CodeKind::Activity) {
                let Some(id) = code.node.map(|index| NodeId { model, index }) else { continue };
                let is_foreign =
                    code.needs_mock || catalog[id].kind == NodeKind::WorkerTask || catalog[id].trigger.is_some();
                let Some(signature) = senders.get(&id).filter(|_| is_foreign) else { continue };
                let mut answers = all
                    .iter()
                    .filter(|answer| signature.as_ref().is_some_and(|request| answer.answers(request)))
                    .peekable();
                let is_caught = |answer: &&Signature| {
                    catalog.nodes().any(|(_, node)| catches(node) && likeness(node, answer).is_some())
                };
                let reply = if answers.peek().is_some() && !answers.any(is_caught) {
                    Reply::Wait
                } else {
                    Reply::Output(Vec::new())
                };
                mocks.tasks.entry(catalog[id].id.clone()).or_insert(vec![reply.into()]);
            }
        }
        let running = Running::try_new((platform, mocks, setup.users), |(platform, mocks, users)| {
            platform.open(Setup { clock: setup.clock, mocks, users, stops: &[], detail: Detail::Path })
        })?;
        let (roots, sessions, outbox) = Default::default();
        Ok(Process { participant, catalog, running, senders, roots, sessions, outbox })
    }

    fn engine<T>(&mut self, ask: impl FnOnce(&mut dyn Engine) -> T) -> T {
        self.running.with_dependent_mut(|_, engine| ask(&mut **engine))
    }

    /// Gives the command, lets the engine come to rest, and notes what the process sends meanwhile.
    fn drive(&mut self, command: Command, session: Option<&Session>) -> Result<(), Fault> {
        let (mut events, mut committed) = (Vec::<Event>::new(), 0);
        for command in [command, Verb::Settle.into()] {
            let mut record = |event: Event| match event.what {
                What::Committed => committed = events.len(),
                What::RolledBack => events.truncate(committed),
                _ => events.push(event),
            };
            let outcome =
                self.engine(|engine| engine.apply(&command, &mut record)).map_err(|fault| self.foreign(fault))?;
            if let Outcome::Refused(refusal) = outcome {
                return Err(deviation(format!("the process of {} refuses it: {}", self.participant, refusal.reason)));
            }
        }
        for (position, event) in events.iter().enumerate() {
            match &event.what {
                What::Started { parent, .. } => {
                    let inherited = parent.and_then(|(parent, _)| self.sessions.get(&parent));
                    let Some(session) = inherited.or(session).cloned() else { continue };
                    self.roots.entry(session.clone()).or_insert(event.instance);
                    self.sessions.insert(event.instance, session);
                }
                What::Entered(node, _) if self.senders.contains_key(node) => {
                    self.note_sent(event.instance, *node, &events[position..])?
                }
                What::Incident(node, reason) => {
                    return Err(deviation(format!(
                        "the process of {} fails at {}: {reason}",
                        self.participant, self.catalog[*node].id
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The nodes of a fault in the process mean nothing in the choreography's catalog.
    fn foreign(&self, fault: Fault) -> Fault {
        let place = fault.at.map(|id| {
            format!(
                ", at {} ({}:{})",
                self.catalog[id].id,
                self.catalog[id.model].file.display(),
                self.catalog[id].line
            )
        });
        Fault {
            message: format!("in the process of {}{}: {}", self.participant, place.unwrap_or_default(), fault.message),
            at: None,
            ..fault
        }
    }

    /// The content is what the node saw: told by its mock, or else as it stands now.
    fn note_sent(&mut self, instance: InstanceId, node: NodeId, later: &[Event]) -> Result<(), Fault> {
        let Some(session) = self.sessions.get(&instance).cloned() else { return Ok(()) };
        let id = &self.catalog[node].id;
        let seen = later.iter().filter(|event| event.instance == instance).find_map(|event| match &event.what {
            What::Called(call) if call.key == *id => Some(call.vars.clone()),
            _ => None,
        });
        let variables = seen.map_or_else(|| self.engine(|engine| engine.variables(instance.scope())), Ok)?;
        let signature = self.senders[&node]
            .clone()
            .ok_or_else(|| format!("the message of `{id}`, which is no message of the model"));
        let origin = origin_of(&session);
        self.outbox.push_back(Sent {
            signature,
            content: variables.into(),
            origin,
            session: Some(session),
            session_id: None,
            ticket: None,
        });
        Ok(())
    }

    /// The message start event for this message, as the name that starts it.
    fn starter(&self, signature: &Signature) -> Option<Name> {
        let starts =
            self.catalog.nodes().filter(|(_, node)| node.kind == NodeKind::StartEvent && node.parent.is_none());
        let named = starts.filter_map(|(_, node)| match &node.trigger {
            Some(Trigger::Message(Some(name))) => Some((likeness(node, signature)?, name.clone())),
            _ => None,
        });
        named.min().map(|(_, name)| name)
    }

    fn main(&self) -> Result<ModelId, Fault> {
        let main = self.catalog.iter().find(|(_, outline)| outline.kind == ModelKind::Process).map(|(id, _)| id);
        main.ok_or_else(|| Fault::new(FaultKind::Misuse, format!("the files of {} hold no process", self.participant)))
    }

    fn start(&mut self, data: Vars, session: &Session) -> Result<(), Fault> {
        self.drive(
            Command::with(Verb::Start { model: self.main()?, entry: Entry::Default, business_key: None }, data),
            Some(session),
        )
    }

    /// How an instance takes the message: at what waits for it, or at the task that asked for it.
    fn taker(&mut self, root: InstanceId, signature: &Signature) -> Result<Option<Verb>, Fault> {
        let offers = self.engine(|engine| engine.offers(root))?;
        let waits = offers.iter().filter(|offer| {
            matches!(offer.kind, OfferKind::Message { .. } | OfferKind::Receive) && catches(&self.catalog[offer.node])
        });
        let caught = waits.filter_map(|offer| Some((likeness(&self.catalog[offer.node], signature)?, offer.id))).min();
        let asked = offers
            .iter()
            .filter(|offer| matches!(offer.kind, OfferKind::Worker { .. } | OfferKind::Receive))
            .find(|offer| {
                self.senders
                    .get(&offer.node)
                    .is_some_and(|request| request.as_ref().is_some_and(|request| signature.answers(request)))
            });
        let answer = signature
            .fault
            .as_ref()
            .map_or(Answer::Complete, |fault| Answer::Throw { code: local_part(fault).into(), reason: None });
        Ok(caught
            .map(|(_, wait)| Verb::Answer(wait, Answer::Complete))
            .or(asked.map(|offer| Verb::Answer(offer.id, answer))))
    }
}

fn origin_of(session: &Session) -> Origin {
    Origin {
        within: session.within,
        instance: session.instance.clone(),
        session: Some(format_name!("{}", session.number + 1)),
        channel: None,
    }
}

fn variables(content: &Value) -> Vars {
    match plain(content) {
        Value::Map(entries) => Vars::clone(&entries),
        Value::Null => Vars::new(),
        other => [("message", other)].into_iter().collect(),
    }
}

impl Implementation for Process<'_> {
    fn origin(&self, accepted: &Accepted<'_>) -> Origin {
        origin_of(&accepted.session)
    }

    fn deliver(&mut self, Accepted { event, signature, session, .. }: &Accepted<'_>) -> Result<(), Fault> {
        let data = variables(&event.content);
        if !self.roots.contains_key(session) {
            if let Some(name) = self.starter(signature) {
                let message =
                    Delivery::Message { name, to: None, business_key: None, correlation_key: None, ttl: None };
                return self.drive(Command::with(Verb::Deliver(message), data), Some(session));
            }
            // A plain start event stands for the first message, unless the process goes on to wait for that.
            let nodes = &self.catalog[self.main()?].nodes;
            if nodes
                .iter()
                .any(|node| node.kind == NodeKind::StartEvent && node.parent.is_none() && node.trigger.is_none())
            {
                self.start(data.clone(), session)?;
                let verb = self.taker(self.roots[session], signature)?;
                return verb.map_or(Ok(()), |verb| self.drive(Command::with(verb, data), Some(session)));
            }
        }
        let verb = self.roots.get(session).copied().map_or(Ok(None), |root| self.taker(root, signature))?.ok_or_else(
            || {
                let names: Vec<_> = names_of(signature).map(|name| local_part(name)).collect();
                deviation(format!("the process of {} does not wait for this message", self.participant))
                    .remedy(format!("it takes a message, or an event or task, that is named {}", names.join(" or ")))
            },
        )?;
        self.drive(Command::with(verb, data), Some(session))
    }

    /// A process that speaks first is started with the content that it is to send.
    fn expect(&mut self, accepted: &Accepted<'_>) -> Result<(), Fault> {
        match self.roots.contains_key(&accepted.session) {
            true => Ok(()),
            false => self.start(variables(&accepted.event.content), &accepted.session),
        }
    }

    fn next(&mut self, _: &[&Signature], _: Instant) -> Result<Option<Sent>, Fault> {
        Ok(self.outbox.pop_front())
    }

    /// Its messages know their session already.
    fn adopt(&mut self, _: usize, _: &Session) {}

    fn advance(&mut self, until: Time) -> Result<(), Fault> {
        self.drive(Verb::AdvanceTo(until).into(), None)
    }

    fn deadline(&self, _: bool) -> Instant {
        Instant::now()
    }

    fn is_busy(&self) -> bool {
        false
    }
}
