//! The mocks that the session answers itself, as a worker or a person would.

use super::Session;
use super::waits::{Handle, Wait};
use crate::copy::juel;
use crate::driver::{Age, Input};
use crate::evaluate::{Fetched, fault_of};
use crate::facts::is_computed;
use crate::http::{Failed, Sent};
use crate::plan::Way;
use runthrough_core::{
    Answer, Call, Fault, FaultKind, InstanceId, Name, NodeId, Offer, OfferKind, Reply, Time, Turn, Vars, WaitId, What,
};
use runthrough_runtime::{Step, resolve};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Desk {
    /// How often each mock was asked.
    calls: FxHashMap<usize, usize>,
    /// For each wait whose mock was asked, the answer that is still to be given, and when.
    asked: FxHashMap<WaitId, Option<(Time, Reply)>>,
}

impl Desk {
    pub fn due(&self, wait: WaitId) -> Option<Time> {
        Some(self.asked.get(&wait)?.as_ref()?.0)
    }

    pub fn dues(&self) -> impl Iterator<Item = Time> {
        self.asked.values().flatten().map(|(due, _)| *due)
    }

    pub fn owed(&self, now: Time) -> impl Iterator<Item = InstanceId> {
        self.asked.keys().filter(move |wait| self.due(**wait) == Some(now)).map(|wait| wait.instance)
    }

    pub fn hasten(&mut self, wait: &WaitId, now: Time) {
        self.asked.get_mut(wait).into_iter().flatten().for_each(|(due, _)| *due = now);
    }
}

impl Session<'_> {
    /// The position of the offer's mock, and the keys that name what it stands for.
    fn mock_for(&self, offer: &Offer) -> Option<(usize, Vec<Name>)> {
        let cast = self.plan.casts.get(&offer.node).map(|cast| (cast.mock, cast.keys.clone()));
        match &offer.kind {
            OfferKind::UserTask(_) | OfferKind::Receive => cast,
            OfferKind::Worker { topic } => {
                let keys = vec![format!("topic:{topic}").into(), topic.clone()];
                let is_computed = self.live.node(offer.node).topic.as_deref().is_some_and(is_computed);
                let computed = keys.iter().find(|key| is_computed && self.plan.computed_topics.contains(key));
                let computed = computed.and_then(|key| self.setup.mocks.tasks.get_index_of(key));
                let is_named = |(mock, keys): &(usize, Vec<Name>)| {
                    self.setup.mocks.tasks.get_index(*mock).is_some_and(|it| keys.contains(it.0))
                };
                cast.clone().filter(is_named).or(computed.map(|mock| (mock, keys))).or(cast)
            }
            _ => None,
        }
    }

    /// The waits whose mocks have something to do now.
    pub(super) fn mocked_waits(&mut self, id: InstanceId) -> Result<Vec<(Offer, Age)>, Fault> {
        if self.plan.computed_topics.is_empty()
            && self.plan.casts.values().all(|cast| matches!(cast.way, Way::Inline(..)))
        {
            return Ok(Vec::new());
        }
        let waits = self.real_waits(id)?.into_iter().filter(|wait| self.mock_for(&wait.offer).is_some());
        let is_due = |wait: &Wait| {
            self.desk.asked.get(&wait.offer.id).is_none_or(|it| it.as_ref().is_some_and(|it| it.0 <= self.now))
        };
        Ok(waits.filter(is_due).map(|wait| (wait.offer, wait.age)).collect())
    }

    pub(super) fn serve(&mut self, id: InstanceId, serial: u32) -> Result<(), Fault> {
        let Some(wait) = self.real_waits(id)?.into_iter().find(|wait| wait.offer.id.serial == serial) else {
            return Ok(());
        };
        let (node, mut seen) = (wait.offer.node, self.fetched(wait.offer.scope)?);
        let reply = match self.desk.asked.insert(wait.offer.id, None).flatten() {
            Some((_, reply)) => reply,
            None => {
                let turn = self.consult(&wait.offer, &mut seen).map_err(|fault| fault.at(node))?;
                if let Some(due) = turn.after.and_then(|delay| self.now.plus(delay)) {
                    self.desk.asked.insert(wait.offer.id, Some((due, turn.reply)));
                    return Ok(());
                }
                turn.reply
            }
        };
        let (answer, data) = match reply {
            Reply::Output(output) => (Answer::Complete, resolve(&output, &mut seen)),
            Reply::Throw { code, with } => (Answer::Throw { code, reason: None }, resolve(&with, &mut seen)),
            Reply::Fail(reason) => (Answer::Fail { reason }, Ok(Vars::new())),
            Reply::Wait => return Ok(()),
        };
        let input = Input { data: &data.map_err(fault_of)?, as_form: false, user: None };
        let Err(failed) = self.answer(&wait, &answer, input) else { return Ok(()) };
        let Failed::Refused(refused) = failed else { return Err(failed.into()) };
        let reason = self.reason(&refused.reason)?;
        // A real worker would report the failure, too.
        match &wait.handle {
            Handle::Worker(task) => {
                Ok(self.driver.answer_worker_task(task, &Answer::Fail { reason: reason.into() }, &Vars::new())?)
            }
            _ => Err(Fault::new(FaultKind::Misuse, format!("the mock's answer was refused: {reason}")).at(node)),
        }
    }

    /// Code that fails in a job is tried again, so its mock is asked again.
    fn consult(&mut self, offer: &Offer, seen: &mut Fetched) -> Result<Turn, Fault> {
        let (mock, keys) = self.mock_for(offer).expect("a mocked wait");
        let ((key, turns), facts) =
            (self.setup.mocks.tasks.get_index(mock).expect("a mock"), self.live.node(offer.node));
        let vars = self.handed_over(offer.node, seen).map_err(fault_of)?;
        let mut attempts = facts.attempts.filter(|_| self.plan.stands_in(offer.node)).unwrap_or(1);
        loop {
            let calls = self.desk.calls.entry(mock).or_default();
            let fits = |turn: &&Turn| {
                turn.when.iter().all(|(name, test)| test.matches(runthrough_core::lookup(&vars, name), self.now))
            };
            let turn = match turns.iter().any(|turn| !turn.when.is_empty()) {
                true => turns.iter().find(fits),
                false => turns.get(*calls).or(turns.last()),
            };
            let turn = turn.ok_or_else(|| {
                Fault::new(FaultKind::Unmocked, format!("no answer of the mock `{key}` fits"))
                    .remedy("add one that does, or a last one without `when`")
            })?;
            (*calls, attempts) = (*calls + 1, attempts.saturating_sub(1));
            self.note_call(offer.id.instance, mock, &keys, vars.clone());
            if attempts == 0 || !matches!(turn.reply, Reply::Fail(_)) {
                return Ok(turn.clone());
            }
        }
    }

    /// What the mock sees: the variables, and what a callee or connector would be given.
    fn handed_over(&self, node: NodeId, seen: &mut Fetched) -> Step<Vars> {
        let (handover, mut vars) = (&self.live.node(node).handover, seen.vars.clone());
        for parameter in &handover.inputs {
            vars.merge(&parameter.pass(&seen.vars.clone(), seen)?);
        }
        for (name, source) in &handover.request {
            vars.insert(name.clone(), source.evaluate(seen)?);
        }
        Ok(vars)
    }

    /// Runs the output mappings of a callee or connector on what its mock gives.
    pub(super) fn handed_back(&mut self, wait: &Wait, answer: &Answer, given: &Vars) -> Sent<Vars> {
        let handover = &self.live.node(wait.offer.node).handover;
        if *answer != Answer::Complete || handover.outputs.is_empty() && handover.response.is_empty() {
            return Ok(given.clone());
        }
        let is_read = |name: &str| {
            handover.outputs.iter().any(|it| it.reads(name)) || handover.response.iter().any(|it| it.1.mentions(name))
        };
        let mut vars: Vars =
            given.iter().filter(|(name, _)| !is_read(name)).map(|(name, it)| (name.clone(), it.clone())).collect();
        let mut seen = self.fetched(wait.offer.scope)?;
        seen.vars.merge(given);
        for parameter in &handover.outputs {
            vars.merge(&parameter.pass(given, &mut seen).map_err(fault_of)?);
        }
        for (name, source) in &handover.response {
            vars.insert(name.clone(), source.evaluate(&mut seen).map_err(fault_of)?);
        }
        Ok(vars)
    }

    fn note_call(&mut self, id: InstanceId, mock: usize, keys: &[Name], vars: Vars) {
        let key = self.setup.mocks.tasks.get_index(mock).expect("a mock").0.clone();
        let aliases = keys.iter().filter(|alias| **alias != key).cloned().collect();
        self.emit(id, What::Called(Box::new(Call { key, aliases, vars, args: Vec::new() })));
    }

    /// A mock in the copy was called if its node was entered.
    pub(super) fn note_inline_call(&mut self, id: InstanceId, node: NodeId) {
        let cast = self
            .plan
            .casts
            .get(&node)
            .filter(|it| matches!(it.way, Way::Inline(..)) && !self.demands.skipped.contains(&node));
        if let Some((mock, keys)) = cast.map(|cast| (cast.mock, cast.keys.clone())) {
            self.note_call(id, mock, &keys, Vars::new());
        }
    }

    /// A mock that fails leaves no history, only its message.
    pub(super) fn note_failed_call(&mut self, id: InstanceId, message: &str) {
        if let Some((mock, _)) = juel::failed_mock(message, self.setup.mocks) {
            let casts = self.plan.casts.values().filter(|cast| cast.mock == mock);
            self.note_call(id, mock, &casts.flat_map(|cast| cast.keys.clone()).collect::<Vec<_>>(), Vars::new());
        }
    }
}
