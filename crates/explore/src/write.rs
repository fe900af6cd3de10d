//! A trail as a scenario, with what it may expect.

use crate::act::{Act, Deed, FAILURE, reference};
use crate::scenario::{Scenario, entries};
use crate::shape::Item;
use crate::stage::Stage;
use crate::trail::{Standing, Trail};
use crate::yaml::map;
use indexmap::IndexMap;
use runthrough_core::{
    Answered, Direction, Given, Name, NodeId, NodeKind, Observed, Offer, OfferKind, Reply, Time, Value, Vars,
};
use runthrough_source::one_line;
use std::rc::Rc;

const MOST_VARIABLES: usize = 8;
/// Another weekday, month and hour than that of a suite's clock.
const ELSEWHERE: Time = Time(Time::START.0 + 37_000_033_333);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Expecting {
    Nothing,
    /// What waits, and how it ends.
    Way,
    /// Also whose the tasks are, what ran, and what the model worked out.
    Results,
    /// Also timers, and variables after each step.
    All,
}

pub(crate) fn plain(given: &Given) -> Value {
    if let Given::Value(value) = given { value.clone() } else { Value::Null }
}

fn spelt(answer: &Answered) -> Value {
    let vars =
        |values: &[(Name, Given)]| Value::map(values.iter().map(|(name, it)| (name.clone(), plain(it))).collect());
    match answer {
        Answered::Bean(result) => plain(result),
        Answered::Mock(turn) => match &turn.reply {
            Reply::Output(values) if values.is_empty() => "skip".into(),
            Reply::Output(values) => entries([("output", vars(values))]).into(),
            Reply::Throw { code, with } if with.is_empty() => entries([("throw", code.clone().into())]).into(),
            Reply::Throw { code, with } => entries([("throw", code.clone().into()), ("with", vars(with))]).into(),
            Reply::Fail(reason) => entries([("fail", reason.clone().into())]).into(),
            Reply::Wait => "wait".into(),
        },
    }
}

impl<'a> Stage<'a> {
    fn named(&self, node: NodeId) -> Value {
        reference(self.explorer.catalog, node).into()
    }

    /// Without a name.
    pub fn scenario(&self, trail: &Trail<'a>, expecting: Expecting) -> Scenario {
        let mut trails: Vec<_> = trail.back().collect();
        trails.reverse();
        let mut scenario = Scenario::default();
        self.write_answers(&trails, &mut scenario);
        // What differs at another time and by other chance is not to be expected.
        let elsewhere = Stage::at(self.explorer, self.cast, self.model, self.policy, Some(ELSEWHERE)).ok();
        let mut twin = elsewhere.as_ref().filter(|_| expecting >= Expecting::Results).map(|it| it.origin.clone());
        let (mut given, mut expected) = (Vec::new(), Vars::new());
        for pair in trails.windows(2) {
            let (before, trail) = (pair[0], pair[1]);
            let Some(act) = trail.act() else { continue };
            scenario.steps.push(self.step(act, before.root.is_none()));
            twin =
                twin.zip(elsewhere.as_ref()).and_then(|(twin, stage)| stage.replay(&twin, std::slice::from_ref(act)));
            let outputs = act.replies().flat_map(|it| if let Reply::Output(values) = it { &values[..] } else { &[] });
            given.extend(act.data.keys().chain(outputs.map(|(name, _)| name)).cloned());
            let is_last = std::ptr::eq(trail, trails[trails.len() - 1]);
            let mut checks = match &trail.standing {
                _ if expecting == Expecting::Nothing => continue,
                Standing::Decided(result) => {
                    let is_stable = twin.as_ref().is_none_or(|twin| twin.standing == trail.standing);
                    scenario
                        .steps
                        .last_mut()
                        .filter(|_| is_stable)
                        .map(|step| step.0.insert("result".into(), result.clone()));
                    Vars::new()
                }
                Standing::Ended(end) => entries([("ended", end.map_or(true.into(), |end| self.named(end)))]),
                Standing::Incident(it) => {
                    entries([("incident", it.at.map_or(true.into(), |at| entries([("at", self.named(at))]).into()))])
                }
                Standing::Waits
                    if matches!(act.deed, Deed::Exchange(_))
                        || self.kind() == runthrough_core::ModelKind::Choreography =>
                {
                    Vars::new()
                }
                Standing::Waits | Standing::Failed(_) => self.waiting(trail),
            };
            let mut more = Vec::new();
            if let Some(twin) = twin.as_ref().filter(|_| !matches!(trail.standing, Standing::Decided(_))) {
                more = self.offered(before, trail, twin, expecting);
                if let Some(first) = (!more.is_empty()).then(|| more.remove(0)) {
                    checks.merge(&first);
                }
                if is_last || expecting == Expecting::All {
                    let mut vars = self.stable_variables(trail, twin, trail.root.map(|root| root.scope()));
                    vars = vars
                        .iter()
                        .filter(|(name, it)| !given.contains(*name) && expected.get(name) != Some(*it))
                        .map(|(name, it)| (name.clone(), it.clone()))
                        .collect();
                    expected.merge(&vars);
                    let most = if expecting == Expecting::All { usize::MAX } else { MOST_VARIABLES };
                    let vars: Vars = vars.iter().take(most).map(|(name, it)| (name.clone(), it.clone())).collect();
                    checks.extend((!vars.is_empty()).then(|| ("vars", vars.into())));
                }
            }
            if is_last && expecting >= Expecting::Results && !matches!(trail.standing, Standing::Decided(_)) {
                checks.extend(self.visited(&trails, expecting).map(|visited| ("visited", visited)));
            }
            [checks].into_iter().chain(more).for_each(|checks| scenario.expect(checks));
        }
        scenario
    }

    /// Lists each mock's answers in turn, where they are not those of the whole suite.
    fn write_answers(&self, trails: &[&Trail<'a>], scenario: &mut Scenario) {
        let mut turns: IndexMap<(&Name, bool), Vec<Value>> = IndexMap::new();
        let default = |key: &Name, is_bean: bool| match self.cast.mocks.beans.get(key).filter(|_| is_bean) {
            Some(turns) => plain(&turns[0].result),
            None => "skip".into(),
        };
        for (trail, act) in trails.iter().filter_map(|trail| Some((trail, trail.act()?))) {
            for observed in &trail.observed {
                if let Observed::Called { key, call, is_bean } = observed {
                    let answer = act.answer(key, *call, *is_bean).map_or_else(|| default(key, *is_bean), spelt);
                    turns.entry((key, *is_bean)).or_default().push(answer);
                }
            }
        }
        for ((key, is_bean), mut answers) in turns {
            // The last one repeats by itself.
            while answers.len() > 1 && answers[answers.len() - 1] == answers[answers.len() - 2] {
                answers.pop();
            }
            let is_the_suites = is_bean || self.explorer.cast().roles.contains_key(key);
            let answer = match &answers[..] {
                [only] if is_the_suites && *only == default(key, is_bean) => continue,
                [only] => only.clone(),
                _ if is_bean => entries([("$each", answers.into())]).into(),
                _ => answers.into(),
            };
            if is_bean { &mut scenario.beans } else { &mut scenario.mocks }.insert(key.clone(), answer);
            if self.cast.roles.get(key).is_some_and(|role| role.is_stand_in && !is_bean) {
                scenario.remark =
                    Some(format!("No data was found that takes {key} this way, so a mock stands for its code."));
            }
        }
    }

    fn step(&self, act: &Act, opens: bool) -> (Vars, String) {
        let (catalog, node) = (self.explorer.catalog, act.node.map_or(Value::Null, |node| self.named(node)));
        let text = |name: &Name| Value::Text(name.clone());
        let mut step = match &act.deed {
            Deed::Start(model) if act.node.is_some() => {
                entries([("start", text(&catalog[*model].key)), ("from", Value::list([node]))])
            }
            Deed::Start(model) => entries([("start", text(&catalog[*model].key))]),
            Deed::Decide(model) => entries([("decide", text(&catalog[*model].key))]),
            Deed::Complete => entries([("complete", node)]),
            Deed::Throw(code) => entries([("throw", node), ("code", text(code))]),
            Deed::Escalate(code) => entries([("throw", node), ("escalation", text(code))]),
            Deed::Fail => entries([("fail", node), ("reason", FAILURE.into())]),
            Deed::Timer => entries([("timer", node)]),
            Deed::Job => entries([("job", node)]),
            Deed::Activate => entries([("activate", node)]),
            Deed::Occur => entries([("occur", node)]),
            Deed::Message(name) => entries([("message", text(name))]),
            Deed::Signal(name) => entries([("signal", text(name))]),
            Deed::Event(key) => entries([("event", text(key))]),
            Deed::Set => return (entries([("set", act.data.clone().into())]), String::new()),
            Deed::Wait(period) => entries([("wait", format!("PT{}S", period.millis as f64 / 1000.0).into())]),
            Deed::Action(action) => entries([("do", text(&action.name))]),
            Deed::Exchange(it) => {
                let [verb, own, other] =
                    if it.direction == Direction::Send { ["send", "from", "to"] } else { ["receive", "to", "from"] };
                let mut step = entries([(verb, text(&it.operation)), (own, text(&it.participant))]);
                let texts =
                    [(other, &it.peer), ("type", &it.message_type), ("fault", &it.fault), ("session", &it.session)];
                step.extend(texts.into_iter().filter_map(|(key, it)| Some((key, text(it.as_ref()?)))));
                step.extend(it.response.map(|response| ("response", response.into())));
                step
            }
        };
        let (actor, key) = self.credentials(act, opens);
        step.extend([("as", actor), ("business_key", key)].into_iter().filter_map(|(key, it)| Some((key, it?.into()))));
        let response = if let Deed::Action(action) = &act.deed { action.response.clone() } else { None };
        step.extend(response.or((!act.data.is_empty()).then(|| act.data.clone().into())).map(|data| ("with", data)));
        let label = act
            .node
            .filter(|_| !matches!(act.deed, Deed::Action(_) | Deed::Exchange(_)))
            .and_then(|node| catalog[node].label.as_deref());
        let label = label.map(one_line).filter(|label| step.at(0).1.as_str() != Some(label.as_str()));
        (step, label.unwrap_or_default())
    }

    fn waiting(&self, trail: &Trail<'a>) -> Vars {
        let view = self.ask(trail, |engine| trail.root.and_then(|root| engine.view(root).ok())).unwrap_or_default();
        entries([("waiting_at", Value::list(view.waiting.iter().map(|(_, node)| self.named(*node))))])
    }

    /// A check for each task, job and timer that the last act has opened.
    fn offered(&self, before: &Trail<'a>, trail: &Trail<'a>, twin: &Rc<Trail<'a>>, expecting: Expecting) -> Vec<Vars> {
        let is_all = expecting == Expecting::All;
        let root = self.stable_variables(trail, twin, trail.root.map(|root| root.scope()).filter(|_| is_all));
        let check = |(offer, other): (&Offer, &Offer)| {
            let mut it = entries([("id", self.named(offer.node))]);
            let names = |names: &[Name]| Value::list(names.iter().cloned().map(Value::Text));
            let key = match (&offer.kind, &other.kind) {
                (OfferKind::UserTask(task), OfferKind::UserTask(twin)) => {
                    it.extend(
                        task.assignee
                            .clone()
                            .filter(|_| task.assignee == twin.assignee)
                            .map(|user| ("assignee", user.into())),
                    );
                    let lists =
                        [("candidate_users", &task.candidate_users), ("candidate_groups", &task.candidate_groups)];
                    it.extend(
                        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(key, list)| (key, names(list))),
                    );
                    "task"
                }
                (OfferKind::Worker { .. }, _) if is_all => "job",
                (OfferKind::Timer { due }, _) if is_all => {
                    let timer = [(
                        reference(self.explorer.catalog, offer.node),
                        entries([("due", due.to_string().into())]).into(),
                    )];
                    return Some(entries([("timers", Value::map(timer.into_iter().collect()))]));
                }
                _ => return None,
            };
            let seen = self.stable_variables(trail, twin, Some(offer.scope).filter(|_| is_all));
            let own: Vars = seen
                .iter()
                .filter(|(name, it)| root.get(name) != Some(*it))
                .map(|(name, it)| (name.clone(), it.clone()))
                .collect();
            it.extend((!own.is_empty()).then(|| ("vars", own.into())));
            (it.len() > 1).then(|| entries([(key, it.into())]))
        };
        let is_new = |(offer, _): &(&Offer, &Offer)| {
            before.offers.iter().all(|old| (old.id, old.node) != (offer.id, offer.node))
        };
        let mut checks: Vec<_> = trail.offers.iter().zip(&twin.offers).filter(is_new).filter_map(check).collect();
        checks.dedup();
        checks
    }

    /// The plain variables that are the same in both trails, and that hold no id of the engine's.
    fn stable_variables(&self, trail: &Trail<'a>, twin: &Trail<'a>, scope: Option<runthrough_core::ScopeId>) -> Vars {
        fn is_plain(it: &Value) -> bool {
            match it {
                Value::Null | Value::Bool(_) | Value::Int(_) | Value::Long(_) => true,
                Value::Double(number) => number.is_finite(),
                Value::Text(text) => {
                    text.len() <= 80
                        && !["instance-", "execution-", "task-", ":1:", "<"].iter().any(|id| text.contains(id))
                }
                Value::List(items) => items.len() <= 10 && items.iter().all(is_plain),
                Value::Map(entries) => map(entries).len() <= 120 && entries.values().all(is_plain),
                _ => false,
            }
        }
        let vars = |trail: &Trail<'a>| {
            scope.and_then(|scope| self.ask(trail, |engine| engine.variables(scope).ok())).unwrap_or_default()
        };
        let (own, other) = (vars(trail), vars(twin));
        let stable =
            own.iter().filter(|(name, it)| !name.contains('.') && is_plain(it) && other.get(name) == Some(*it));
        stable.map(|(name, it)| (name.clone(), it.clone())).collect()
    }

    /// What ran without waiting, and so shows in no other check.
    fn visited(&self, trails: &[&Trail<'a>], expecting: Expecting) -> Option<Value> {
        let shape = &self.explorer.shape;
        let mut counts: IndexMap<Item, i32> = IndexMap::new();
        let is_silent = |item: &Item| {
            shape.flow(*item).is_none()
                && (matches!(shape[*item].kind, NodeKind::Task | NodeKind::Call | NodeKind::ThrowEvent)
                    || expecting == Expecting::All && shape[*item].kind == NodeKind::EndEvent)
        };
        trails
            .iter()
            .flat_map(|trail| trail.reached.iter().copied())
            .filter(is_silent)
            .for_each(|it| *counts.entry(it).or_default() += 1);
        if expecting == Expecting::All {
            let own = shape.nodes_of(self.model).map(|it| it as Item);
            own.filter(is_silent).for_each(|item| _ = counts.entry(item).or_default());
            let counts = counts
                .iter()
                .map(|(item, count)| (reference(self.explorer.catalog, shape[*item].id), Value::Int(*count)));
            return Some(counts.collect::<Vars>()).filter(|counts| !counts.is_empty()).map(Value::map);
        }
        (!counts.is_empty()).then(|| Value::list(counts.keys().map(|item| self.named(shape[*item].id))))
    }
}
