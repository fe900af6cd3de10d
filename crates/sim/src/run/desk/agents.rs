//! Agents' actions, each on the agent's latest instance or on one that it has named.

use super::attempt::{Answered, Attempt, text_of};
use super::{Desk, Root};
use crate::model::Deed;
use crate::notation::opening_of;
use crate::resolve::name_given;
use crate::stream::Due;
use runthrough_core::{Delivery, Dice, Entry, Fault, InstanceId, Name, NodeId, NodeKind, Vars, Verb, format_name};
use runthrough_scenario::{Action, Step};

#[derive(Default)]
pub(super) struct Agent {
    actions: u64,
    is_stopped: bool,
    latest: Option<Root>,
    named: Vec<(Name, Root)>,
}

impl Desk<'_> {
    pub(super) fn act(&mut self, deed: &Deed, due: Due, now: i64) -> Result<(), Fault> {
        let mut agent = self.agents.remove(&due.agent).unwrap_or_default();
        agent.actions += 1;
        let seed = Dice::mix(Dice::mix(Dice::mix_name(self.seed(), &deed.owner), due.number), agent.actions);
        let (step, actor) = (&deed.step, format_name!("{}-{}", deed.owner, due.number));
        self.begin(now, seed)?;
        let mut attempt = self.attempt(step, due.arguments, actor.clone(), due.time);
        let named = |name: &Name| agent.named.iter().find(|(known, _)| known == name).map(|(_, root)| *root);
        let subject = step.on.as_ref().map_or(agent.latest, named).filter(|_| !self.starts_anew(step, agent.latest));
        attempt.row.instance = subject.map(|(_, id)| id);
        if agent.is_stopped {
            attempt.row.status = Name::new_static("skipped");
            self.note_unsent(&mut attempt);
            self.file(attempt);
        } else {
            self.recorder.agent = Some(actor);
            let answer = self.perform(&mut attempt, subject)?;
            agent.is_stopped = answer.is_err();
            let started = self.conclude(attempt, answer)?;
            if let Some(root) = started.filter(|_| subject.is_none() && !matches!(step.action, Action::Decide { .. })) {
                agent.latest = Some(root);
                agent.named.retain(|(name, _)| Some(name) != name_given(step));
                agent.named.extend(name_given(step).map(|name| (name.clone(), root)));
            }
        }
        if !due.is_last {
            self.agents.insert(due.agent, agent);
        }
        Ok(())
    }

    /// Whether the step has no use for the agent's instance.
    fn starts_anew(&self, step: &Step, latest: Option<Root>) -> bool {
        matches!(step.action, Action::Start { .. } | Action::Decide { .. })
            || opening_of(step).is_some_and(|opening| opening.starts)
            || self.start_timer(step, latest.is_some()).is_some()
    }

    fn start_timer(&self, step: &Step, has_instance: bool) -> Option<NodeId> {
        let (Action::Timer(node), catalog) = (&step.action, self.stage.plan.platform.catalog()) else { return None };
        let starts = |id: &NodeId| catalog[*id].kind == NodeKind::StartEvent && catalog[*id].parent.is_none();
        node.ids.iter().copied().find(starts).filter(|_| node.ids.len() == 1 || !has_instance)
    }

    fn perform(&mut self, attempt: &mut Attempt<'_>, subject: Option<Root>) -> Result<Answered, Fault> {
        let step = attempt.step;
        let open = subject.map(|(root, _)| root).filter(|root| self.recorder.is_open(*root));
        let text = |key: &str| text_of(&attempt.arguments, key);
        let verb = match (&step.action, open) {
            (Action::Start { model, from, .. }, _) => {
                let entry = if from.is_empty() {
                    Entry::Default
                } else {
                    Entry::Before(from.iter().map(|it| it.ids[0]).collect())
                };
                Verb::Start { model: model.ids[0], entry, business_key: text("business_key") }
            }
            (Action::Decide { model, .. }, _) => Verb::Decide(model.ids[0]),
            _ if subject.is_none()
                && let Some(event) = self.start_timer(step, false) =>
            {
                Verb::Start { model: event.model, entry: Entry::Event(event), business_key: None }
            }
            (Action::Signal { name, .. }, _) if step.filter.is_empty() => {
                Verb::Deliver(Delivery::Signal { name: name.clone() })
            }
            (Action::Event { key, .. }, _) if step.filter.is_empty() => {
                Verb::Deliver(Delivery::Event { key: key.clone() })
            }
            (Action::Message { name, ttl, .. }, _)
                if step.filter.is_empty()
                    && (subject.is_none() || open.is_some() || text("correlation_key").is_some()) =>
            {
                let (to, business_key, correlation_key) =
                    (subject.map(|it| it.0), text("business_key"), text("correlation_key"));
                Verb::Deliver(Delivery::Message { name: name.clone(), to, business_key, correlation_key, ttl: *ttl })
            }
            (_, None) if subject.is_none() => {
                return Ok(self.not_found(attempt, "the agent has started no such instance"));
            }
            (_, None) => return Ok(self.not_found(attempt, "the instance has ended")),
            (Action::Set, Some(root)) => Verb::Set(root.scope()),
            (Action::Do(name, _), Some(to)) => {
                Verb::Deliver(Delivery::Action { to, name: name.clone(), user: Vars::new(), response: None })
            }
            (_, Some(root)) => {
                for offer in self.recorder.offers(root) {
                    if self.suits(step, &offer)? {
                        return self.answer(attempt, &offer);
                    }
                }
                return Ok(self.not_found(attempt, "nothing waits for this"));
            }
        };
        open.into_iter().for_each(|root| self.recorder.touch(root));
        self.send(attempt, verb, open.map(InstanceId::scope))
    }
}
