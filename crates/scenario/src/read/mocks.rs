//! `mocks` and `beans`.

use super::reader::{Read, Reader};
use crate::{MockKey, Script, suggestion};
use runthrough_core::{BeanTurn, Mocks, Reply, Turn};
use runthrough_source::yaml::Node;
use std::sync::Arc;

pub(super) const TURN_KEYS: &[&str] = &["output", "throw", "with", "fail", "skip", "wait", "when", "after"];

#[derive(Clone, Default)]
pub(super) struct MockSet {
    mocks: Arc<Mocks>,
    keys: Arc<[MockKey]>,
    has_slots: bool,
}

impl MockSet {
    /// Lays another set over this one.
    pub fn overlay(&mut self, other: MockSet) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            let mocks = Arc::make_mut(&mut self.mocks);
            mocks.tasks.extend(other.mocks.tasks.clone());
            mocks.beans.extend(other.mocks.beans.clone());
            self.keys = self.keys.iter().chain(other.keys.iter()).cloned().collect();
            self.has_slots |= other.has_slots;
        }
    }

    /// Another suite's mocks may be meant for models that this one does not have.
    pub fn unchecked(self) -> MockSet {
        MockSet { keys: Arc::default(), ..self }
    }

    fn is_empty(&self) -> bool {
        self.mocks.tasks.is_empty() && self.mocks.beans.is_empty()
    }
}

impl Reader {
    /// A scenario's mocks win over a suite's, and at each level the own win over a called child's.
    pub(super) fn mocks_of(&mut self, suite: &Node, scenario: &Node, script: &mut Script) -> Read<()> {
        let common = match self.common_mocks.clone() {
            Some(common) => common,
            None => self.mock_set(suite)?,
        };
        self.common_mocks = (!common.has_slots).then(|| common.clone());
        let [mut all, of_children] = std::mem::take(&mut self.child_mocks);
        for layer in [common, of_children, self.mock_set(scenario)?] {
            all.overlay(layer);
        }
        (script.mocks, script.mock_keys, script.mocks_have_slots) = (all.mocks, all.keys, all.has_slots);
        Ok(())
    }

    /// The `mocks` and `beans` of a suite or scenario.
    pub(super) fn mock_set(&mut self, owner: &Node) -> Read<MockSet> {
        let uses = |reader: &Reader| reader.table.as_ref().map(|table| table.uses);
        let uses_before = uses(self);
        let in_scenario = owner.get("steps").is_some();
        let (mut mocks, mut keys) = (Mocks::default(), Vec::new());
        for (section, is_bean) in [("mocks", false), ("beans", true)] {
            for entry in self.optional(owner, section, Self::entries)?.unwrap_or_default() {
                self.written(&entry.key, &entry.value)?;
                keys.push(MockKey { key: entry.key.clone(), is_bean, in_scenario, place: self.at(entry.start) });
                match is_bean {
                    false => _ = mocks.tasks.insert(entry.key, self.turns(&entry.value)?),
                    true => _ = mocks.beans.insert(entry.key, self.bean_turns(&entry.value)?),
                }
            }
        }
        Ok(MockSet { mocks: Arc::new(mocks), keys: keys.into(), has_slots: uses(self) != uses_before })
    }

    fn turns(&mut self, node: &Node) -> Read<Vec<Turn>> {
        let nodes = self.one_or_more(node)?;
        let turns: Vec<_> = nodes.iter().map(|node| self.turn(node)).collect::<Read<_>>()?;
        self.all_can_answer(node, &nodes, turns.iter().map(|turn| !turn.when.is_empty()).collect(), "when")?;
        Ok(turns)
    }

    fn all_can_answer(&self, list: &Node, nodes: &[Node], conditional: Vec<bool>, key: &str) -> Read<()> {
        if nodes.is_empty() {
            return Err(self.error(list, "the list of answers is empty").remedy("give at least one"));
        }
        let fallback = conditional.iter().position(|has| !has).filter(|_| conditional.contains(&true));
        match fallback.and_then(|index| nodes.get(index + 1)) {
            Some(shadowed) => Err(self
                .error(shadowed, format!("this answer is never given: the one before it has no `{key}`, so it fits"))
                .remedy(format!("put the answer without `{key}` last"))),
            None => Ok(()),
        }
    }

    fn turn(&mut self, node: &Node) -> Read<Turn> {
        let node = self.fixed(node)?;
        if let Some(word) = node.text() {
            let reply = match word.as_str() {
                "skip" => Reply::Output(Vec::new()),
                "wait" => Reply::Wait,
                _ => {
                    let remedy =
                        suggestion(word, ["skip", "wait", "{output: ...}", "{throw: ...}", "{fail: ...}"], "answers");
                    return Err(self.error(&node, format!("`{word}` is not an answer of a mock")).remedy(remedy));
                }
            };
            return Ok(reply.into());
        }
        let node = self.keyed(&node, "a mock", TURN_KEYS)?;
        let mut replies = Vec::new();
        replies.extend(self.unless_null(&node, "output", Self::data)?.map(Reply::Output));
        replies.extend(self.unless_null(&node, "fail", Self::text)?.map(Reply::Fail));
        replies.extend(self.optional(&node, "skip", Self::flag)?.filter(|it| *it).map(|_| Reply::Output(Vec::new())));
        replies.extend(self.optional(&node, "wait", Self::flag)?.filter(|it| *it).map(|_| Reply::Wait));
        match (self.unless_null(&node, "throw", Self::text)?, self.optional(&node, "with", Self::data)?) {
            (Some(code), with) => replies.push(Reply::Throw { code, with: with.unwrap_or_default() }),
            (None, Some(_)) => {
                return Err(self.error(&node, "`with` goes with `throw`").remedy("to set variables, write `output`"));
            }
            (None, None) => {}
        }
        if replies.is_empty() && node.get("skip").is_some() && self.table.is_none() {
            let error = self.error(&node, "with `skip: false` and no other answer, the mock would skip all the same");
            return Err(error.remedy("give another answer, or remove the mock"));
        }
        if replies.len() > 1 {
            let error = self.error(&node, "a mock gives one of `output`, `throw`, `fail`, `skip` and `wait`");
            return Err(error.remedy("for answers in turn, write a list; variables of an error go in `with`"));
        }
        let when = self.optional(&node, "when", Self::tests)?.unwrap_or_default();
        let drawn = node.get("after").filter(|after| self.generates && after.map().is_some());
        Ok(Turn {
            when: when.into_iter().map(|test| (test.name, test.matcher)).collect(),
            after: if drawn.is_some() { None } else { self.unless_null(&node, "after", Self::duration)? },
            delay: drawn.map(|after| self.delay(after)).transpose()?,
            reply: replies.pop().unwrap_or(Reply::Output(Vec::new())),
        })
    }

    fn bean_turns(&mut self, node: &Node) -> Read<Vec<BeanTurn>> {
        let node = if self.data_slot(node)?.is_some() { node.clone() } else { self.fixed(node)? };
        let Some(each) = node.get("$each") else {
            return Ok(vec![BeanTurn { args: None, result: self.given(&node)? }]);
        };
        self.keyed(&node, "a bean with `$each`", &["$each"])?;
        let nodes = self.list(each)?;
        let by_args = nodes.iter().any(|node| node.get("args").is_some());
        let turn = |node: &Node| {
            if !by_args || node.get("args").or(node.get("result")).is_none() {
                return Ok(BeanTurn { args: None, result: self.given(node)? });
            }
            self.keyed(node, "a result by arguments", &["args", "result"])?;
            let result = self.optional(node, "result", Self::given)?;
            let result =
                result.ok_or_else(|| self.error(node, "`result` is missing").remedy("add it; it may be null"))?;
            Ok(BeanTurn { args: self.optional(node, "args", Self::matchers)?, result })
        };
        let turns: Vec<_> = nodes.iter().map(turn).collect::<Read<_>>()?;
        self.all_can_answer(each, &nodes, turns.iter().map(|turn| turn.args.is_some()).collect(), "args")?;
        Ok(turns)
    }
}
