//! Playing acts on forks of an engine, under one set of assumptions.

use crate::Explorer;
use crate::act::{Act, Deed, FAILURE, reference};
use crate::shape::Item;
use crate::trail::{Obstacle, Standing, Trail};
use runthrough_core::limits::Limit;
use runthrough_core::{
    BeanTurn, CodeKind, Command, Detail, Engine, Event, Fault, FaultKind, Mocks, ModelId, ModelKind, Name, NodeId,
    NodeKind, Outcome, Reply, Setup, Status, Time, Turn, Verb, What,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

pub(crate) static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_EXPLORED_STEPS", 5_000);

pub(crate) const INITIATOR: &str = "demo";
pub(crate) const BUSINESS_KEY: &str = "key-1";

/// What a search takes the world around a model to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Policy {
    /// A value stays until its source comes round again, and a form sets only its fields.
    Steady,
    /// Every task, message and mock may set anything, and any mock may take its time.
    Liberal,
    /// Steady, but jobs run in any order, and among the other steps.
    Racing,
}

/// The mocks of a search.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cast {
    pub mocks: Mocks,
    pub roles: FxHashMap<Name, Role>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Role {
    /// `None` for a listener.
    pub activity: Option<NodeId>,
    /// The model could run this code, but no data was found that gets it to do what is needed.
    pub is_stand_in: bool,
}

impl Cast {
    /// A mock for all code that needs one.
    pub fn new(explorer: &Explorer<'_>) -> Cast {
        let (mut cast, catalog) = (Cast::default(), explorer.catalog);
        for (model, outline) in catalog.iter() {
            for code in outline.code.iter().filter(|code| code.needs_mock && code.kind != CodeKind::Bean) {
                let activity =
                    code.node.filter(|_| code.kind == CodeKind::Activity).map(|index| NodeId { model, index });
                let key = activity.map(|node| reference(catalog, node)).or(outline.mock_key(code).cloned());
                key.into_iter().for_each(|key| _ = cast.add(key, Role { activity, is_stand_in: false }));
            }
        }
        for node in &explorer.clues.hollow {
            cast.add(reference(catalog, *node), Role { activity: Some(*node), is_stand_in: false });
        }
        for (key, unknown) in &explorer.clues.beans {
            let result = explorer.clues.value(*unknown, &Vec::new()).unwrap_or_default().into();
            cast.mocks.beans.insert(key.clone(), vec![BeanTurn { args: None, result }]);
        }
        cast
    }

    /// Says whether the mock is new.
    pub fn add(&mut self, key: Name, role: Role) -> bool {
        self.roles.entry(key.clone()).or_insert(role);
        self.mocks.tasks.insert(key, vec![Turn::from(Reply::Output(Vec::new()))]).is_none()
    }
}

pub(crate) struct Stage<'a> {
    pub explorer: &'a Explorer<'a>,
    pub cast: &'a Cast,
    pub model: ModelId,
    pub policy: Policy,
    /// The state before the start.
    pub origin: Rc<Trail<'a>>,
    /// Whether the engine tells when a node is left.
    has_tokens: bool,
}

impl<'a> Stage<'a> {
    pub fn new(explorer: &'a Explorer<'a>, cast: &'a Cast, model: ModelId, policy: Policy) -> Result<Stage<'a>, Fault> {
        Stage::at(explorer, cast, model, policy, None)
    }

    /// With `elsewhere`, the clock and all chance differ from those of a suite.
    pub fn at(
        explorer: &'a Explorer<'a>,
        cast: &'a Cast,
        model: ModelId,
        policy: Policy,
        elsewhere: Option<Time>,
    ) -> Result<Stage<'a>, Fault> {
        let clock = elsewhere.unwrap_or(Time::START);
        let setup = Setup { clock, mocks: &cast.mocks, users: &explorer.users, stops: &[], detail: Detail::Path };
        let mut engine = explorer.platform.open(setup)?;
        if engine.forking().is_none() {
            let fault =
                Fault::new(FaultKind::Unsupported, "this model's engine cannot be forked, so it cannot be explored");
            return Err(fault.remedy("explore it without implementations bound to its participants"));
        }
        engine.probing().into_iter().for_each(|probe| probe.most_steps = Some(STEPS.get()));
        elsewhere.into_iter().for_each(|_| engine.seed(1));
        let origin = Rc::new(Trail {
            last: None,
            depth: 0,
            engine: RefCell::new(Some(engine)),
            root: None,
            strangers: Vec::new(),
            offers: Vec::new(),
            tokens: SmallVec::new(),
            reached: SmallVec::new(),
            undone: Vec::new(),
            observed: Vec::new(),
            callers: Vec::new(),
            standing: Standing::Waits,
            facts: Rc::default(),
            doubt: None,
            detours: 0,
            history: 0,
        });
        let has_tokens = matches!(explorer.catalog[model].kind, ModelKind::Process | ModelKind::Case);
        Ok(Stage { explorer, cast, model, policy, origin, has_tokens })
    }

    pub fn kind(&self) -> ModelKind {
        self.explorer.catalog[self.model].kind
    }

    /// Puts a question to the engine in this state.
    pub fn ask<T>(&self, trail: &Trail<'a>, question: impl FnOnce(&mut (dyn Engine + 'a)) -> T) -> T {
        let mut engine = trail.engine.borrow_mut();
        let engine = engine.get_or_insert_with(|| {
            let (before, act) = trail.last.as_ref().expect("the origin keeps its engine");
            self.play(before, act.clone()).engine.into_inner().expect("a new trail has its engine")
        });
        question(&mut **engine)
    }

    pub fn play(&self, before: &Rc<Trail<'a>>, act: Act) -> Trail<'a> {
        let mut engine: Box<dyn Engine + 'a> =
            self.ask(before, |engine| engine.forking().expect("the origin's engine could be forked").fork());
        let is_trigger =
            before.depth > 0 && act.node.is_some_and(|it| self.explorer.shape[self.explorer.shape.item(it)].is_trigger);
        let mut trail = Trail {
            last: None,
            depth: before.depth + 1,
            engine: RefCell::new(None),
            root: before.root,
            strangers: before.strangers.clone(),
            offers: Vec::new(),
            tokens: before.tokens.clone(),
            reached: SmallVec::new(),
            undone: Vec::new(),
            observed: Vec::new(),
            callers: Vec::new(),
            standing: Standing::Waits,
            facts: before.facts.clone(),
            doubt: before.doubt,
            detours: before.detours + u32::from(is_trigger || act.raises()),
            history: before.history,
        };
        engine.probing().into_iter().for_each(|probe| probe.cues.clone_from(&act.cues));
        if let Err(obstacle) = self.perform(&mut *engine, before, &act, &mut trail) {
            trail.undone.extend(trail.reached.drain(..));
            trail.standing = Standing::Failed(obstacle);
        }
        trail.observed = engine.probing().map(|probe| probe.take()).unwrap_or_default();
        if !self.explorer.watches.is_empty() {
            self.watch(&mut *engine, &mut trail);
        }
        trail.last = Some((before.clone(), act));
        trail.engine = RefCell::new(Some(engine));
        trail
    }

    /// Does what the runner does for a step.
    fn perform(
        &self,
        engine: &mut dyn Engine,
        before: &Trail<'a>,
        act: &Act,
        trail: &mut Trail<'a>,
    ) -> Result<(), Box<Obstacle>> {
        let refusal = |at, reason: String| Box::new(Obstacle { at, reason, fault: None });
        let now = engine.clock().map_or(Time::START, |clock| clock.now());
        let (actor, key) = self.credentials(act, before.root.is_none());
        let verb = act
            .verb(before.root, &before.offers, key, now)
            .ok_or_else(|| refusal(act.node, "it does not wait".into()))?;
        let mut command = Command { actor, ..Command::with(verb, act.data.clone()) };
        let mut committed = (0, trail.tokens.clone());
        loop {
            match engine.apply(&command, &mut |event| self.record(event, trail, &mut committed))? {
                Outcome::Refused(refused) => return Err(refusal(refused.at.or(act.node), refused.reason)),
                Outcome::Done(result) if matches!(act.deed, Deed::Decide(_)) => {
                    trail.standing = Standing::Decided(result.unwrap_or_default());
                    return Ok(());
                }
                _ => {}
            }
            let is_due = engine.clock().is_some_and(|clock| clock.next_due().is_some_and(|due| due <= clock.now()));
            if !is_due || self.policy == Policy::Racing || command.verb == Verb::Settle {
                break;
            }
            command = Verb::Settle.into();
        }
        let root = trail.root.ok_or_else(|| refusal(act.node, "no instance was started".into()))?;
        if trail.standing == Standing::Waits {
            trail.offers = engine.offers(root)?;
            if trail.offers.is_empty()
                && let Some(Status::Ended(end)) = engine.view(root)?.instances.first().map(|it| it.status)
            {
                trail.standing = Standing::Ended(end);
            }
        }
        Ok(())
    }

    /// Who acts, and the business key, where the models look at them.
    pub fn credentials(&self, act: &Act, opens: bool) -> (Option<Name>, Option<Name>) {
        let clues = &self.explorer.clues;
        match &act.deed {
            Deed::Action(action) => (Some(action.actor.clone()), None),
            Deed::Start(_) | Deed::Message(_) if opens && self.has_tokens => (
                clues.needs_initiator.then(|| Name::new_static(INITIATOR)),
                clues.needs_business_key.then(|| Name::new_static(BUSINESS_KEY)),
            ),
            _ => (None, None),
        }
    }

    fn record(&self, event: Event, trail: &mut Trail<'a>, committed: &mut (usize, SmallVec<[Item; 6]>)) {
        let shape = &self.explorer.shape;
        let is_token = self.has_tokens && !trail.strangers.contains(&event.instance);
        match event.what {
            What::Started { parent: None, .. } if trail.root.is_none() => trail.root = Some(event.instance),
            What::Started { parent, .. } if parent.is_none_or(|(parent, _)| trail.strangers.contains(&parent)) => {
                trail.strangers.push(event.instance);
            }
            What::Entered(node, _) => {
                let item = shape.item(node);
                trail.reached.push(item);
                if is_token {
                    trail.tokens.insert(trail.tokens.partition_point(|it| *it < item), item);
                }
            }
            What::Left(node, ..) if is_token => {
                if let Ok(position) = trail.tokens.binary_search(&shape.item(node)) {
                    trail.tokens.remove(position);
                }
            }
            What::Called(_) => {
                let node = trail.reached.iter().rfind(|item| shape.flow(**item).is_none());
                trail.callers.push((node.map(|item| shape[*item].id), trail.reached.len()));
            }
            What::Matched(rule) => trail.reached.push(shape.item(rule)),
            What::Took(flow) => trail.reached.push(shape.flow_item(flow)),
            What::Incident(node, reason) => {
                trail.standing =
                    Standing::Incident(Box::new(Obstacle { at: Some(node), reason: reason.into(), fault: None }));
            }
            What::Ended(end) if Some(event.instance) == trail.root && trail.standing == Standing::Waits => {
                trail.standing = Standing::Ended(end);
            }
            What::Committed => {
                committed.0 = trail.reached.len();
                committed.1.clone_from(&trail.tokens);
            }
            What::RolledBack => {
                trail.undone.extend(trail.reached.drain(committed.0..));
                trail.tokens.clone_from(&committed.1);
            }
            _ => {}
        }
    }

    /// Plays acts in turn; `None` if any but the last does not leave the instance waiting.
    pub fn replay(&self, from: &Rc<Trail<'a>>, acts: &[Act]) -> Option<Rc<Trail<'a>>> {
        let next = |trail: Rc<Trail<'a>>, act: &Act| {
            (trail.standing == Standing::Waits).then(|| Rc::new(self.play(&trail, act.clone())))
        };
        acts.iter().try_fold(from.clone(), next)
    }

    /// The same way with a change to the act at this depth; `None` if that leads elsewhere.
    pub fn amend(&self, trail: &Rc<Trail<'a>>, depth: u32, change: impl FnOnce(&mut Act)) -> Option<Rc<Trail<'a>>> {
        let old: SmallVec<[&Trail<'a>; 8]> = trail.back().take_while(|it| it.depth >= depth).collect();
        let (mut new, mut change) = (old.last()?.last.as_ref()?.0.clone(), Some(change));
        for old in old.into_iter().rev() {
            let mut act = old.act()?.clone();
            change.take().into_iter().for_each(|change| change(&mut act));
            let played = self.play(&new, act);
            if played.standing != Standing::Waits || played.tokens != old.tokens {
                return None;
            }
            new = Rc::new(Trail { facts: old.facts.clone(), doubt: old.doubt, ..played });
        }
        Some(new)
    }

    /// What else than going on an activity's code might do: whatever the model is ready for.
    pub fn outcomes(&self, node: NodeId) -> Vec<Reply> {
        let (shape, catalog) = (&self.explorer.shape, self.explorer.catalog);
        let item = shape.item(node);
        let callers =
            (0..shape.places.len() as Item).filter(|it| shape[*it].kind == NodeKind::Call && node.model != self.model);
        let guards: Vec<_> = [item].into_iter().chain(callers).flat_map(|it| shape.guards(it)).collect();
        let mut codes: Vec<_> = guards.iter().filter_map(|guard| shape[*guard].error.clone()).collect();
        codes.sort();
        codes.dedup();
        let mut replies: Vec<_> = codes.into_iter().map(|code| Reply::Throw { code, with: Vec::new() }).collect();
        replies.extend((!replies.is_empty()).then(|| Reply::Fail(FAILURE.into())));
        let needs_time = |guard: &Item| {
            let is_own = shape[*guard].anchor == item && shape[item].kind == NodeKind::Call;
            let waits = catalog[shape[*guard].id].trigger.is_some() || shape[*guard].escalation.is_some();
            waits && (is_own || self.policy == Policy::Liberal)
        };
        replies.extend(guards.iter().any(needs_time).then_some(Reply::Wait));
        replies
    }
}
