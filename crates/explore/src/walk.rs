//! Driving an engine with one guess, as far as it goes. Each move is what a suite's step would do.

use crate::clues::Clues;
use crate::guess::{Guess, Site};
use runthrough_core::{
    Answer, Catalog, Command, Delivery, Detail, Engine, Entry, Event, Fault, FaultKind, InstanceId, Mocks, ModelId,
    ModelKind, Moment, Name, NodeId, NodeKind, Offer, OfferKind, Outcome, Platform, Setup, Status, Stop, Time, Trigger,
    Users, Value, Vars, Verb, What,
};
use rustc_hash::FxHashSet;

const MOST_MOVES: usize = 200;
/// A loop that counts never repeats a state, so it is left after this many moves that reach nothing new.
const MOST_IDLE_MOVES: usize = 15;
/// In one move.
const MOST_GATEWAYS: usize = 150;
const CIRCLE: &str = "it goes round in a circle";
const INTERRUPTION: u8 = 3;

#[derive(Debug, Clone)]
pub struct Walk {
    pub model: ModelId,
    pub mocks: Mocks,
    /// Those that went through; for a walk that does not end, up to the last that reached something new.
    pub moves: Vec<Move>,
    pub ending: Ending,
    /// Each node that was reached, once, even if that was then rolled back.
    pub(crate) visits: Vec<Visit>,
    /// The last move that was tried and that can carry data.
    pub(crate) carrier: usize,
}

#[derive(Debug, Clone)]
pub enum Ending {
    Ended(Option<NodeId>),
    Decided(Value),
    /// With what waits after the last of the moves.
    Stuck(Obstacle, Vec<NodeId>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Obstacle {
    pub at: Option<NodeId>,
    pub reason: String,
    /// The engine ran into a limit, which takes long.
    pub(crate) is_costly: bool,
}

#[derive(Debug, Clone)]
pub struct Move {
    /// As a suite spells it.
    pub verb: &'static str,
    /// The node that it works, or else `name` tells what it acts on.
    pub node: Option<NodeId>,
    pub name: Name,
    pub command: Command,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Visit {
    pub node: NodeId,
    /// The last move so far that can carry data.
    pub carrier: usize,
    /// The call activity of the walked model through which it was reached.
    pub caller: Option<NodeId>,
    /// A mock answered for it.
    pub is_mocked: bool,
}

impl Walk {
    /// The activity at which it begins, if that is not the start.
    pub fn begins_at(&self) -> Option<NodeId> {
        match &self.moves.first()?.command.verb {
            Verb::Start { entry: Entry::Before(nodes), .. } => nodes.first().copied(),
            _ => None,
        }
    }
}

impl Obstacle {
    fn new(at: Option<NodeId>, reason: impl Into<String>) -> Obstacle {
        Obstacle { at, reason: reason.into(), is_costly: false }
    }
}

impl From<Fault> for Obstacle {
    fn from(fault: Fault) -> Obstacle {
        Obstacle { at: fault.at, is_costly: fault.kind == FaultKind::Limit, reason: fault.message }
    }
}

pub(crate) fn walk(platform: &dyn Platform, clues: &Clues, model: ModelId, guess: &Guess) -> Walk {
    let (catalog, users) = (platform.catalog(), Users::default());
    let mocks = guess.mocks(catalog, clues);
    let gateways = catalog.nodes().filter(|(_, node)| node.kind == NodeKind::Gateway);
    let stops: &[Stop] = &gateways.map(|(node, _)| Stop { node, moment: Moment::Before }).collect::<Vec<_>>();
    let setup = Setup { clock: Time::START, mocks: &mocks, users: &users, stops, detail: Detail::Path };
    let mut walker =
        Walker { catalog, clues, guess, stops, moves: Vec::new(), useful: (0, Vec::new()), log: Log::default() };
    let ending = platform.open(setup).map_err(Obstacle::from).and_then(|mut engine| walker.drive(&mut *engine, model));
    let Walker { mut moves, useful: (useful, waiting), log, .. } = walker;
    let ending = ending.unwrap_or_else(|obstacle| {
        moves.truncate(useful);
        Ending::Stuck(obstacle, waiting)
    });
    Walk { model, mocks, moves, ending, visits: log.visits, carrier: log.carrier }
}

struct Walker<'a> {
    catalog: &'a Catalog,
    clues: &'a Clues,
    guess: &'a Guess,
    stops: &'a [Stop],
    moves: Vec<Move>,
    /// How many moves lead up to the last that reached something new, and what waited then.
    useful: (usize, Vec<NodeId>),
    log: Log,
}

/// What is kept of the trace.
#[derive(Default)]
struct Log {
    root: Option<InstanceId>,
    visits: Vec<Visit>,
    seen: FxHashSet<NodeId>,
    /// Each called instance, with the call activity of the walked model that it comes from.
    callers: rustc_hash::FxHashMap<InstanceId, NodeId>,
    carrier: usize,
    incident: Option<Obstacle>,
}

impl Log {
    fn record(&mut self, catalog: &Catalog, event: Event) {
        match event.what {
            What::Started { parent: None, .. } => self.root = self.root.or(Some(event.instance)),
            What::Started { parent: Some((parent, node)), .. } => {
                self.callers.insert(event.instance, self.callers.get(&parent).copied().unwrap_or(node));
            }
            What::Entered(node, _) | What::Matched(node) if self.seen.insert(node) => {
                let caller = self.callers.get(&event.instance).copied();
                self.visits.push(Visit { node, carrier: self.carrier, caller, is_mocked: false });
            }
            What::Called(call) => {
                let is_called = |visit: &&mut Visit| {
                    [&call.key].into_iter().chain(&call.aliases).any(|it| *it == catalog[visit.node].id)
                };
                self.visits.iter_mut().rev().take(20).filter(is_called).for_each(|visit| visit.is_mocked = true);
            }
            What::Incident(node, reason) => self.incident = Some(Obstacle::new(Some(node), reason)),
            _ => {}
        }
    }
}

impl Walker<'_> {
    fn drive(&mut self, engine: &mut dyn Engine, model: ModelId) -> Result<Ending, Obstacle> {
        let result = self.play(engine, self.opening(model))?;
        if self.catalog[model].kind == ModelKind::Decision {
            return Ok(Ending::Decided(result.unwrap_or_default()));
        }
        let root = self.log.root.ok_or_else(|| Obstacle::new(None, "no instance was started"))?;
        let (mut tried, mut reached) = (FxHashSet::default(), None);
        loop {
            let view = engine.view(root)?;
            if let Some(Status::Ended(end)) = view.instances.first().map(|instance| instance.status) {
                return Ok(Ending::Ended(end));
            }
            if reached.replace(self.log.visits.len()) != Some(self.log.visits.len()) {
                self.useful = (self.moves.len(), view.waiting.iter().map(|(_, node)| *node).collect());
            }
            let offers = engine.offers(root)?;
            let state = engine.forking().map_or(self.moves.len() as u128, |forking| forking.fingerprint());
            let ranked = offers.iter().filter_map(|offer| Some((self.rank(offer)?, offer)));
            // An interruption is taken only where nothing else waits; a loop is better left by other data.
            let is_stranded = ranked.clone().all(|(rank, _)| rank == INTERRUPTION);
            let open =
                ranked.filter(|(rank, it)| (*rank < INTERRUPTION || is_stranded) && !tried.contains(&(state, it.node)));
            let uses = |offer: &Offer| self.moves.iter().filter(|it| it.node == Some(offer.node)).count();
            let has_time = self.moves.len() < MOST_MOVES && self.moves.len() < self.useful.0 + MOST_IDLE_MOVES;
            let Some((_, offer)) = open.min_by_key(|(rank, offer)| (uses(offer), *rank)).filter(|_| has_time) else {
                let reason = if offers.is_empty() { "nothing can happen any more" } else { CIRCLE };
                return Err(Obstacle::new(None, reason));
            };
            tried.insert((state, offer.node));
            self.play(engine, answer(offer, root))?;
        }
    }

    /// Makes a move with the guess's data, and lets the engine come to rest.
    fn play(&mut self, engine: &mut dyn Engine, mut next: Move) -> Result<Option<Value>, Obstacle> {
        if next.verb != "timer" {
            self.log.carrier = self.moves.len();
            next.command.data = self.guess.data(self.clues, Site::Move(self.moves.len()));
        }
        let result = self.come_to_rest(engine, &next)?;
        self.moves.push(next);
        self.log.incident.take().map_or(Ok(result), Err)
    }

    /// Pausing at each gateway shows an endless loop long before the engine's own limit would.
    fn come_to_rest(&mut self, engine: &mut dyn Engine, next: &Move) -> Result<Option<Value>, Obstacle> {
        let (settle, resume) = (Verb::Settle.into(), Verb::Resume { skip: false }.into());
        let (mut command, mut result, mut gateways) = (&next.command, None, 0);
        loop {
            engine.pausing().map_or(Ok(()), |pausing| pausing.arm(self.stops))?;
            command = match engine.apply(command, &mut |event| self.log.record(self.catalog, event))? {
                Outcome::Refused(refusal) => return Err(Obstacle::new(refusal.at.or(next.node), refusal.reason)),
                Outcome::Done(_) if command.verb == Verb::Settle => return Ok(result),
                Outcome::Done(decided) => {
                    result = result.or(decided);
                    &settle
                }
                Outcome::Paused(_) if gateways == MOST_GATEWAYS => return Err(Obstacle::new(None, CIRCLE)),
                Outcome::Paused(_) => {
                    gateways += 1;
                    &resume
                }
            };
        }
    }

    fn opening(&self, model: ModelId) -> Move {
        let outline = &self.catalog[model];
        let starts = outline.nodes.iter().filter(|node| node.kind == NodeKind::StartEvent && node.parent.is_none());
        let business_key = self.clues.needs_business_key.then(|| Name::new_static("key-1"));
        let entry = self.guess.from.map_or(Entry::Default, |node| Entry::Before(vec![node]));
        let plain = |verb, command| (verb, outline.key.clone(), command);
        let start = plain("start", Verb::Start { model, entry, business_key: business_key.clone() });
        let triggered =
            starts.clone().filter(|_| self.guess.from.is_none() && starts.clone().all(|node| node.trigger.is_some()));
        let delivery = triggered.filter_map(|node| match node.trigger.clone()? {
            Trigger::Message(Some(name)) => {
                let (business_key, correlation_key) = (business_key.clone(), None);
                Some((
                    "message",
                    name.clone(),
                    Delivery::Message { name, to: None, business_key, correlation_key, ttl: None },
                ))
            }
            Trigger::Signal(Some(name)) => Some(("signal", name.clone(), Delivery::Signal { name })),
            Trigger::Event(key) => Some(("event", key.clone(), Delivery::Event { key })),
            _ => None,
        });
        let (verb, name, command) = match outline.kind {
            ModelKind::Decision => plain("decide", Verb::Decide(model)),
            _ => delivery.map(|(verb, name, it)| (verb, name, Verb::Deliver(it))).next().unwrap_or(start),
        };
        let actor = self.clues.needs_initiator.then(|| Name::new_static("demo")).filter(|_| verb != "decide");
        Move { verb, node: None, name, command: Command { actor, ..command.into() } }
    }

    /// Lower ranks are taken first; `None` is for what no step takes up.
    fn rank(&self, offer: &Offer) -> Option<u8> {
        Some(match offer.kind {
            OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Activation => 0,
            OfferKind::Job { .. } | OfferKind::Exchange(_) | OfferKind::Action(_) => return None,
            _ if matches!(self.catalog[offer.node].kind, NodeKind::BoundaryEvent | NodeKind::StartEvent) => {
                INTERRUPTION
            }
            OfferKind::Timer { .. } | OfferKind::Listener => 2,
            _ => 1,
        })
    }
}

fn answer(offer: &Offer, root: InstanceId) -> Move {
    let (verb, name, delivery) = match offer.kind.clone() {
        OfferKind::Message { name, correlation_key } => {
            let to = Some(root);
            (
                "message",
                name.clone(),
                Some(Delivery::Message { name, to, business_key: None, correlation_key, ttl: None }),
            )
        }
        OfferKind::Signal { name } => ("signal", name.clone(), Some(Delivery::Signal { name })),
        OfferKind::Event { key } => ("event", key.clone(), Some(Delivery::Event { key })),
        OfferKind::Timer { .. } => ("timer", Name::default(), None),
        OfferKind::Activation => ("activate", Name::default(), None),
        OfferKind::Listener => ("occur", Name::default(), None),
        _ => ("complete", Name::default(), None),
    };
    let command = Command::with(delivery.map_or(Verb::Answer(offer.id, Answer::Complete), Verb::Deliver), Vars::new());
    Move { verb, node: Some(offer.node), name, command }
}
