//! Expectations. A new one is one entry of [`KEYS`] and one arm of [`Reader::checks`].

use super::reader::{Read, Reader};
use crate::{CallTest, Check, Expectation, NodeRef, OfferTest, Passage, Ref, Sort, Test};
use runthrough_core::{Period, Value};
use runthrough_source::yaml::{Entry, Kind, Node};

pub(super) const KEYS: &[&str] = &[
    "waiting_at",
    "ended",
    "vars",
    "that",
    "visited",
    "completed",
    "cancelled",
    "incident",
    "task",
    "tasks",
    "job",
    "jobs",
    "timers",
    "states",
    "called",
    "predicted",
];
pub(super) const TASK_KEYS: &[&str] = &[
    "id",
    "name",
    "assignee",
    "candidate_users",
    "candidate_groups",
    "due",
    "description",
    "priority",
    "owner",
    "form_key",
    "vars",
];

impl Reader {
    pub fn expectations(&mut self, node: &Node) -> Read<Vec<Expectation>> {
        let node = self.keyed(node, "`expect`", KEYS)?;
        let mut expectations = Vec::new();
        for entry in self.some_entries(&node)? {
            self.written(&entry.key, &entry.value)?;
            let checks = self.checks(&entry);
            let checks = self.noting(checks).into_iter().flatten();
            expectations.extend(checks.map(|check| Expectation { place: self.at(entry.start), check }));
        }
        Ok(expectations)
    }

    fn checks(&mut self, entry: &Entry) -> Read<Vec<Check>> {
        let node = &self.fixed(&entry.value)?;
        Ok(vec![match entry.key.as_str() {
            "waiting_at" => Check::WaitingAt(self.references(node)?),
            "ended" => match node.value().as_bool() {
                Some(ended) => Check::Ended(ended),
                None => Check::EndedAt(self.reference(node)?),
            },
            "vars" => Check::Vars(self.tests(node)?),
            "that" => return self.some(node)?.iter().map(|item| self.expression(item).map(Check::That)).collect(),
            "visited" => self.passages(Passage::Visited, node)?,
            "completed" => self.passages(Passage::Completed, node)?,
            "cancelled" => self.passages(Passage::Cancelled, node)?,
            "incident" => return self.some(node)?.iter().map(|item| self.incident(item)).collect(),
            "task" => Check::Offer(Sort::Task, self.offer(Sort::Task, node)?),
            "job" => Check::Offer(Sort::Job, self.offer(Sort::Job, node)?),
            "tasks" => self.offers(Sort::Task, node)?,
            "jobs" => self.offers(Sort::Job, node)?,
            "timers" => return self.timers(node),
            "states" => Check::States(self.keyed_by_node(node, Self::text)?),
            "predicted" => Check::Predicted(self.references(node)?),
            "called" => return self.calls(node),
            key => unreachable!("the expectation `{key}` is listed but not read"),
        }])
    }

    fn some(&mut self, node: &Node) -> Read<std::sync::Arc<[Node]>> {
        let items = self.one_or_more(node)?;
        if items.is_empty() { Err(self.checks_nothing(node)) } else { Ok(items) }
    }

    fn keyed_by_node<T>(
        &mut self,
        node: &Node,
        mut read: impl FnMut(&mut Self, &Node) -> Read<T>,
    ) -> Read<Vec<(NodeRef, T)>> {
        let entries = self.some_entries(node)?.into_iter();
        entries.map(|entry| Ok((Ref::new(entry.key, self.at(entry.start)), read(self, &entry.value)?))).collect()
    }

    fn passages(&mut self, passage: Passage, node: &Node) -> Read<Check> {
        if node.map().is_some() {
            return Ok(Check::Counts(passage, self.keyed_by_node(node, Self::count)?));
        }
        self.some(node)?;
        Ok(Check::Order(passage, self.references(node)?))
    }

    fn incident(&mut self, node: &Node) -> Read<Check> {
        Ok(match node.value() {
            Value::Bool(false) => Check::NoIncident,
            Value::Bool(true) => Check::Incident { at: None, reason: None },
            Value::Map(_) => {
                let node = self.keyed(node, "`incident`", &["at", "reason"])?;
                let at = self.optional(&node, "at", Self::reference)?;
                Check::Incident { at, reason: self.optional(&node, "reason", Self::text)? }
            }
            _ => Check::Incident { at: None, reason: Some(self.text(node)?) },
        })
    }

    fn offers(&mut self, sort: Sort, node: &Node) -> Read<Check> {
        Ok(Check::Offers(sort, self.list(node)?.iter().map(|item| self.offer(sort, item)).collect::<Read<_>>()?))
    }

    fn offer(&mut self, sort: Sort, node: &Node) -> Read<OfferTest> {
        let node = self.fixed(node)?;
        if node.text().is_some() {
            return Ok(OfferTest { node: Some(self.reference(&node)?), ..OfferTest::default() });
        }
        let node = match sort {
            Sort::Task => self.keyed(&node, "a task", TASK_KEYS)?,
            Sort::Job => self.keyed(&node, "a job", &["id", "topic", "vars"])?,
            Sort::Timer => self.keyed(&node, "a timer", &["due"])?,
        };
        let mut test = OfferTest::default();
        for entry in node.map().unwrap_or_default() {
            match entry.key.as_str() {
                "id" => test.node = Some(self.reference(&entry.value)?),
                "vars" => test.vars = self.tests(&entry.value)?,
                _ => test.properties.push(self.property(entry)?),
            }
        }
        Ok(test)
    }

    fn property(&mut self, entry: &Entry) -> Read<Test> {
        let value = match entry.key.as_str() {
            "due" => self.spelt_out(&entry.value, due)?,
            "candidate_users" | "candidate_groups" if entry.value.get("$exists").is_some() => {
                let error = self.error(&entry.value, "a task always has a list of candidates, though it may be empty");
                return Err(error.remedy("write `[]` for none, or `{$ne: []}` for some"));
            }
            "candidate_users" | "candidate_groups" => self.spelt_out(&entry.value, candidates)?,
            _ => return self.test(entry),
        };
        self.written(&entry.key, &entry.value)?;
        self.test(&Entry { value, ..entry.clone() })
    }

    /// Gives a property's short form its meaning under operators too. A date is no text, so `$ne` would always hold.
    fn spelt_out(&mut self, node: &Node, long_form: fn(Node) -> Node) -> Read<Node> {
        let node = self.fixed(node)?;
        let Some(entries) = node.map() else { return Ok(long_form(node)) };
        let operator = |entry: &Entry| {
            let value = match entry.key.as_str() {
                "$eq" | "$ne" | "$not" | "$gt" | "$gte" | "$lt" | "$lte" => self.spelt_out(&entry.value, long_form)?,
                "$in" | "$between" => {
                    let items = self.list(&entry.value)?;
                    let items = items.iter().map(|item| self.spelt_out(item, long_form)).collect::<Read<_>>()?;
                    Node { kind: Kind::List(items), ..entry.value.clone() }
                }
                _ => return Ok(entry.clone()),
            };
            self.written(&entry.key, &entry.value)?;
            Ok(Entry { value, ..entry.clone() })
        };
        Ok(Node { kind: Kind::Map(entries.iter().map(operator).collect::<Read<_>>()?), ..node.clone() })
    }

    /// An empty list or map says that no timer is pending.
    fn timers(&mut self, node: &Node) -> Read<Vec<Check>> {
        let timers = match node.map() {
            Some([]) => Vec::new(),
            Some(_) => self.keyed_by_node(node, |reader, timer| match timer.map() {
                Some(_) => reader.offer(Sort::Timer, timer),
                None => Err(reader.misshapen(timer, "a map", "write `{due: ...}`, or `{}` for any time")),
            })?,
            None => self.references(node)?.into_iter().map(|timer| (timer, OfferTest::default())).collect(),
        };
        if timers.is_empty() {
            return Ok(vec![Check::Offers(Sort::Timer, Vec::new())]);
        }
        Ok(timers
            .into_iter()
            .map(|(node, it)| Check::Offer(Sort::Timer, OfferTest { node: Some(node), ..it }))
            .collect())
    }

    fn calls(&mut self, node: &Node) -> Read<Vec<Check>> {
        let any = |key| CallTest { key, times: None, vars: Vec::new(), args: None };
        if node.map().is_none() {
            return self.some(node)?.iter().map(|item| Ok(Check::Called(any(self.text(item)?)))).collect();
        }
        let entries = self.some_entries(node)?;
        let call = |entry: Entry| {
            if self.fixed(&entry.value)?.text().is_some() {
                return Ok(Check::Called(CallTest { times: Some(self.count(&entry.value)?), ..any(entry.key) }));
            }
            let node = self.keyed(&entry.value, "a call", &["times", "with", "args"])?;
            Ok(Check::Called(CallTest {
                key: entry.key,
                times: self.optional(&node, "times", Self::count)?,
                vars: self.optional(&node, "with", Self::tests)?.unwrap_or_default(),
                args: self.optional(&node, "args", Self::matcher)?,
            }))
        };
        entries.into_iter().map(call).collect()
    }
}

/// A text is a duration from now, or a date.
fn due(node: Node) -> Node {
    match node.value() {
        Value::Text(text) => under(if text.parse::<Period>().is_ok() { "$now" } else { "$date" }, node),
        _ => node,
    }
}

/// Engines keep candidates in no particular order.
fn candidates(node: Node) -> Node {
    let items = match &node.kind {
        Kind::List(items) => items.clone(),
        _ if node.is_null() => [].into(),
        _ => [node.clone()].into(),
    };
    under("$unordered", Node { kind: Kind::List(items), tag: None, ..node })
}

fn under(key: &str, value: Node) -> Node {
    let (start, end) = (value.start, value.end);
    Node { start, end, tag: None, kind: Kind::Map([Entry { key: key.into(), is_plain: true, start, value }].into()) }
}
