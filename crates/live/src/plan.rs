//! How each of a scenario's mocks can be had on a live engine.
//!
//! A mock with one plain answer becomes an expression in the copy, so it runs in the transaction of
//! the code that it stands for. Any other makes its activity wait, and the session answers.

use crate::copy::juel;
use crate::facts::is_computed;
use crate::{Demands, Live};
use runthrough_core::{Code, CodeKind, Dialect, Mocks, ModelId, ModelKind, Name, NodeId, NodeKind, Reply, Turn};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Plan {
    pub casts: FxHashMap<NodeId, Cast>,
    /// Worker tasks that no real worker may get.
    pub private: Vec<NodeId>,
    /// The keys of the mocks that a computed topic may turn out to be.
    pub computed_topics: Vec<Name>,
    /// The JUEL that takes the place of each bean or call of one.
    pub beans: Vec<(Name, String)>,
    /// Real code or real workers take part, so things may happen by themselves.
    pub is_lively: bool,
}

pub struct Cast {
    /// A position in [`Mocks::tasks`].
    pub mock: usize,
    pub keys: Vec<Name>,
    pub way: Way,
}

#[derive(PartialEq)]
pub enum Way {
    /// With the code of the BPMN error that the expression's failure stands for.
    Inline(String, Option<Name>),
    /// The activity waits anyway.
    Answered,
    /// A worker task takes the activity's place.
    StandIn,
}

/// Why a scenario cannot run on this engine.
pub type Obstacle = String;

impl Live {
    pub(crate) fn is_real(&self, key: &str) -> bool {
        self.server.settings.real.iter().any(|real| real == key || real == Mocks::ANY)
    }

    /// The position of the mock for code with these keys. `"*"` stands only for `foreign` code.
    pub(crate) fn mock_of(&self, mocks: &Mocks, keys: &[Name], is_foreign: bool) -> Option<usize> {
        let any = is_foreign.then_some(Mocks::ANY);
        let mock = keys.iter().map(Name::as_str).chain(any).find_map(|key| mocks.tasks.get_index_of(key));
        mock.filter(|_| !keys.iter().any(|key| self.is_real(key)) && !self.is_real(Mocks::ANY))
    }

    pub(crate) fn plan(&self, mocks: &Mocks, demands: &Demands) -> Result<Plan, Obstacle> {
        let mut plan = Plan { is_lively: !self.is_temporary(), ..Plan::default() };
        let codes = || self.catalog.iter().flat_map(|(model, it)| it.code.iter().map(move |code| (model, code)));
        if self.catalog.nodes().any(|(id, _)| self.node(id).topic.as_deref().is_some_and(is_computed)) {
            let may_take = self.is_temporary() || self.server.dialect() != Dialect::Flowable;
            plan.computed_topics =
                mocks.tasks.keys().filter(|key| *key != Mocks::ANY && !self.is_real(key)).cloned().collect();
            if !may_take && !plan.computed_topics.is_empty() {
                return Err("Flowable hands out jobs by topic, so a mock could take another's".to_owned());
            }
        }
        for (model, code) in codes() {
            match (code.kind, code.node) {
                (CodeKind::Activity, Some(index)) => {
                    self.cast(NodeId { model, index }, code, mocks, demands, &mut plan)?
                }
                (CodeKind::Bean, _) => plan.is_lively |= !code.keys.iter().any(|key| mocks.beans.contains_key(key)),
                _ => plan.is_lively |= !self.is_mocked_listener(code, mocks, demands)? && code.needs_mock,
            }
        }
        for (model, code) in codes().filter(|(_, code)| code.kind == CodeKind::Bean && code.needs_mock) {
            let node = code.node.map(|index| NodeId { model, index });
            if node.is_none_or(|node| !plan.casts.contains_key(&node) && !demands.skipped.contains(&node)) {
                self.can_answer_unnamed(code, mocks, demands)?;
            }
        }
        for (key, turns) in &mocks.beans {
            let bean = key.split('.').next().unwrap_or_default();
            if self.is_real(key) || self.is_real(bean) {
                continue;
            }
            let is_plain = turns.len() == 1 && turns[0].args.is_none() && demands.called.iter().all(|it| it.0 != *key);
            // A script's own key, such as `FLOW_ID.condition`, stands for no call that could be replaced.
            let names_script = key.contains('.') && codes().any(|(_, code)| code.keys == [key.clone()]);
            let is_scripted = names_script || self.facts.iter().any(|model| model.scripts.contains(bean));
            match juel::value(&turns[0].result).filter(|_| is_plain && !is_scripted) {
                Some(value) if self.is_temporary() => plan.beans.push((key.clone(), value)),
                Some(_) => return Err(needs_copy(key)),
                None => {
                    return Err(format!(
                        "a live engine can mock the bean `{key}` only in expressions, with one plain value and no `called`"
                    ));
                }
            }
        }
        Ok(plan)
    }

    /// `"*"` stands for a bean's call whose result is not used, so the real bean must not run in its place.
    fn can_answer_unnamed(&self, code: &Code, mocks: &Mocks, demands: &Demands) -> Result<(), Obstacle> {
        let mock =
            self.mock_of(mocks, &code.keys, true).filter(|mock| Some(*mock) == mocks.tasks.get_index_of(Mocks::ANY));
        let Some(mock) = mock.filter(|_| !code.keys.iter().any(|key| mocks.beans.contains_key(key))) else {
            return Ok(());
        };
        let call = &code.keys[0];
        let begins =
            |code: &str| code.trim_start().strip_prefix(call.as_str()).is_some_and(|rest| rest.starts_with(['(', ' ']));
        let in_script = self.facts.iter().any(|model| model.scripts.split(['\n', ';']).any(begins));
        let in_expression = self.facts.iter().flat_map(|model| &model.effects).any(|code| begins(code));
        let is_plain = self.is_temporary()
            && juel::listener(mock, Mocks::ANY, &mocks.tasks[mock], "execution").is_some()
            && demands.called.iter().all(|(key, _)| key != Mocks::ANY);
        match in_script || in_expression && !is_plain {
            true => {
                Err(format!("this engine cannot let `*` answer `{call}`; `--real '{call}'` runs the real code instead"))
            }
            false => Ok(()),
        }
    }

    fn is_mocked_listener(&self, code: &Code, mocks: &Mocks, demands: &Demands) -> Result<bool, Obstacle> {
        let Some(mock) = self.mock_of(mocks, &code.keys, code.needs_mock) else { return Ok(false) };
        let (key, turns) = mocks.tasks.get_index(mock).expect("a position that `mock_of` gave");
        if !self.is_temporary() {
            return Err(needs_copy(key));
        }
        let is_counted = demands.called.iter().any(|(called, _)| called == key || code.keys.contains(called));
        match juel::listener(mock, key, turns, "execution") {
            Some(_) if !is_counted => Ok(true),
            _ => Err(format!("a live engine can mock the listener `{key}` only with one plain answer and no `called`")),
        }
    }

    fn cast(&self, id: NodeId, code: &Code, mocks: &Mocks, demands: &Demands, plan: &mut Plan) -> Result<(), Obstacle> {
        let (node, facts) = (&self.catalog[id], self.node(id));
        let is_foreign = facts.topic.is_some() || code.needs_mock && code.callee().is_none();
        let is_person = matches!(node.kind, NodeKind::UserTask | NodeKind::ReceiveTask);
        let mock = match is_person {
            true => code.keys.iter().find_map(|key| mocks.tasks.get_index_of(key)),
            false => self.mock_of(mocks, &code.keys, is_foreign),
        };
        if facts.topic.is_some() && (mock.is_some() || demands.answered.contains(&id)) {
            if !self.is_temporary() && self.server.dialect() == Dialect::Flowable {
                return Err(format!("Flowable hands out jobs by topic, so taking `{}` could take another's", node.id));
            }
            plan.private.push(id);
        } else if facts.topic.as_deref().is_some_and(is_computed) || mock.is_none() && is_foreign {
            plan.is_lively = true;
        }
        let Some(mock) = mock else { return Ok(()) };
        let (key, turns) = mocks.tasks.get_index(mock).expect("a position that `mock_of` gave");
        let is_watched =
            demands.called.iter().any(|(called, vars)| *vars && (called == key || code.keys.contains(called)));
        let has_mappings = !facts.handover.outputs.is_empty() || !facts.handover.response.is_empty();
        let is_in_case = self.catalog[id.model].kind == ModelKind::Case;
        let inline = self
            .inline(mock, turns, if is_in_case { "planItemInstance" } else { "execution" })
            .filter(|_| !is_watched && !has_mappings);
        let fails = turns.iter().any(|turn| matches!(turn.reply, Reply::Fail(_)));
        let way = match inline {
            _ if is_person || facts.topic.is_some() => Way::Answered,
            _ if !self.is_temporary() => return Err(needs_copy(key)),
            _ if facts.awaits_answer && demands.sends_events && turns.iter().any(|it| it.reply == Reply::Wait) => {
                return Err(format!("on a live engine no event can answer for the mock `{key}`"));
            }
            _ if node.kind == NodeKind::Scope => {
                return Err(format!("a live engine cannot mock the sub-process `{key}`"));
            }
            _ if is_in_case && self.server.dialect() != Dialect::Flowable => {
                return Err(format!("Camunda's cases have no task that could take the place of `{key}`"));
            }
            None | Some(Way::Inline(_, Some(_))) if is_in_case => {
                return Err(format!(
                    "in a case a live engine can mock `{key}` only with one plain answer and no out parameters"
                ));
            }
            Some(way) => way,
            None if facts.is_triggerable && !facts.awaits_answer => {
                return Err(format!("a live engine can mock the triggerable task `{key}` only with one plain answer"));
            }
            None if fails && facts.attempts.is_none() || demands.expects_refusal && turns[0].reply != Reply::Wait => {
                return Err(format!(
                    "on a live engine the mock `{key}` answers in a transaction of its own, so no step can be refused by or after it"
                ));
            }
            None => Way::StandIn,
        };
        plan.casts.insert(id, Cast { mock, keys: code.keys.clone(), way });
        Ok(())
    }

    fn inline(&self, mock: usize, turns: &[Turn], object: &str) -> Option<Way> {
        let [Turn { when, after: None, reply, .. }] = turns else { return None };
        match reply {
            _ if !when.is_empty() => None,
            Reply::Output(output) => Some(Way::Inline(juel::assignments(output, object)?, None)),
            Reply::Fail(reason) => Some(Way::Inline(juel::failure(mock, reason, object), None)),
            // Only Flowable can turn an expression's failure into a BPMN error.
            Reply::Throw { code, with } if self.server.dialect() == Dialect::Flowable => {
                let expression = juel::assignments(with, object)? + &juel::failure(mock, code, object);
                Some(Way::Inline(expression, Some(code.clone())))
            }
            Reply::Throw { .. } | Reply::Wait => None,
        }
    }
}

impl Plan {
    pub fn stands_in(&self, node: NodeId) -> bool {
        self.casts.get(&node).is_some_and(|cast| cast.way == Way::StandIn)
    }

    pub fn has_stand_ins(&self, model: ModelId) -> bool {
        self.casts.iter().any(|(node, cast)| node.model == model && cast.way == Way::StandIn)
    }
}

fn needs_copy(key: &str) -> Obstacle {
    format!("a deployed model cannot take the mock `{key}`; `--real '{key}'` runs the real code instead")
}
