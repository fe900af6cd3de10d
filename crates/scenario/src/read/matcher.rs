//! Matchers: plain values and maps of operators.

use super::reader::{Read, Reader};
use crate::Test;
use runthrough_core::{Comparison, Given, Matcher, Pattern, Time, Value, Vars};
use runthrough_source::yaml::{Entry, Kind, Node};

pub(super) const OPERATORS: &[&str] = &[
    "$eq",
    "$ne",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$between",
    "$in",
    "$contains",
    "$size",
    "$matches",
    "$exists",
    "$not",
    "$unordered",
    "$subset",
];

impl Reader {
    /// A map of variables' names to matchers, with at least one entry.
    pub(super) fn tests(&mut self, node: &Node) -> Read<Vec<Test>> {
        let entries = self.some_entries(node)?;
        self.no_operators(&entries)?;
        entries.iter().map(|entry| self.test(entry)).collect()
    }

    pub(super) fn some_entries(&mut self, node: &Node) -> Read<Vec<Entry>> {
        let entries = self.entries(node)?;
        if entries.is_empty() { Err(self.checks_nothing(node)) } else { Ok(entries) }
    }

    pub(super) fn checks_nothing(&self, node: &Node) -> runthrough_source::Diagnostic {
        self.error(node, "this is empty, so it checks nothing").remedy("fill it in, or remove it")
    }

    pub(super) fn test(&mut self, entry: &Entry) -> Read<Test> {
        self.written(&entry.key, &entry.value)?;
        Ok(Test { name: entry.key.clone(), matcher: self.matcher(&entry.value)?, place: self.at(entry.start) })
    }

    pub fn matcher(&mut self, node: &Node) -> Read<Matcher> {
        if let Some(slot) = self.data_slot(node)? {
            return Ok(Matcher::Later(Given::Slot(slot)));
        }
        let node = self.fixed(node)?;
        self.untagged(&node)?;
        match &node.kind {
            Kind::Scalar { .. } => Ok(Matcher::Equal(node.value())),
            Kind::List(_) => {
                let items = self.matchers(&node)?;
                let values: Option<Vec<_>> = items.iter().map(constant).collect();
                Ok(values.map_or(Matcher::List(items), |values| Matcher::Equal(values.into())))
            }
            Kind::Map(entries) if entries.iter().any(|entry| OPERATORS.contains(&entry.key.as_str())) => {
                let mut all: Vec<_> = entries.iter().map(|entry| self.operator(entry)).collect::<Read<_>>()?;
                Ok(if all.len() == 1 { all.remove(0) } else { Matcher::All(all) })
            }
            Kind::Map(entries) if entries.iter().any(|entry| entry.key.starts_with('$')) => {
                Ok(match self.typed(entries).and_then(|given| self.comparable(&node, given))? {
                    Given::Value(value) => Matcher::Equal(value),
                    given => Matcher::Later(given),
                })
            }
            Kind::Map(_) => {
                let tests = self.entries(&node)?.into_iter().map(|it| self.test(&it).map(|it| (it.name, it.matcher)));
                let entries: Vec<_> = tests.collect::<Read<_>>()?;
                let values: Option<Vars> = entries.iter().map(|(key, it)| Some((key.clone(), constant(it)?))).collect();
                Ok(values.map_or(Matcher::Map(entries), |values| Matcher::Equal(values.into())))
            }
        }
    }

    pub(super) fn matchers(&mut self, node: &Node) -> Read<Vec<Matcher>> {
        self.list(node)?.iter().map(|item| self.matcher(item)).collect()
    }

    fn operator(&mut self, entry: &Entry) -> Read<Matcher> {
        let operand = &entry.value;
        self.written(&entry.key, operand)?;
        let is_empty = matches!(operand.list(), Some([])) || matches!(operand.map(), Some([]));
        match entry.key.as_str() {
            "$subset" | "$in" if is_empty => return Err(self.checks_nothing(operand)),
            "$contains" if operand.text().is_some_and(|text| text.is_empty()) => {
                return Err(self.checks_nothing(operand));
            }
            _ => {}
        }
        Ok(match entry.key.as_str() {
            "$eq" => self.matcher(operand)?,
            "$ne" | "$not" => Matcher::Not(Box::new(self.matcher(operand)?)),
            "$gt" => self.bound(Comparison::Greater, operand)?,
            "$gte" => self.bound(Comparison::AtLeast, operand)?,
            "$lt" => self.bound(Comparison::Less, operand)?,
            "$lte" => self.bound(Comparison::AtMost, operand)?,
            "$between" => match &*self.list(operand)? {
                [low, high] => self.between(low, high)?,
                _ => return Err(self.error(operand, "`$between` takes two bounds").remedy("write `[low, high]`")),
            },
            "$in" => Matcher::In(self.matchers(operand)?),
            "$contains" => Matcher::Contains(Box::new(self.matcher(operand)?)),
            "$size" => Matcher::Size(Box::new(self.count(operand)?)),
            "$matches" => Matcher::Matches(Pattern::new(&self.text(operand)?).map_err(|error| {
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
                self.error(operand, format!("this is not a regular expression: {cause}"))
                    .remedy("put `\\` before a bracket or other sign that stands for itself")
            })?),
            "$exists" => Matcher::Exists(self.flag(operand)?),
            "$unordered" => Matcher::Unordered(self.matchers(operand)?),
            "$subset" => match self.fixed(operand)? {
                part if part.text().is_some() => return Err(self.misshapen(&part, "a list or a map", "write `[a]`")),
                part => Matcher::Subset(Box::new(self.matcher(&part)?)),
            },
            key => {
                let remedy = match key.starts_with('$') {
                    true => crate::suggestion(key, OPERATORS.iter().copied(), "operators"),
                    false => format!("to test some of a map's entries, write `$subset: {{{key}: ...}}`"),
                };
                return Err(self
                    .at(entry.start)
                    .error(format!("`{key}` cannot stand beside operators"))
                    .remedy(remedy));
            }
        })
    }

    /// A matcher on how many there are.
    pub(super) fn count(&mut self, node: &Node) -> Read<Matcher> {
        match self.matcher(node)? {
            Matcher::Equal(value) if value.as_i64().is_none_or(|count| count < 0) => {
                Err(self.misshapen(node, "a count", "write a whole number, or operators such as `{$gte: 1}`"))
            }
            matcher => Ok(matcher),
        }
    }

    fn between(&mut self, low: &Node, high: &Node) -> Read<Matcher> {
        let bounds = [self.bound(Comparison::AtLeast, low)?, self.bound(Comparison::AtMost, high)?];
        if let [Matcher::Compare(_, Given::Value(least)), most @ Matcher::Compare(_, Given::Value(_))] = &bounds
            && !most.matches(Some(least), Time::START)
        {
            return Err(self
                .error(low, "nothing lies between these bounds")
                .remedy("give two of a kind, the lower first"));
        }
        Ok(Matcher::All(bounds.into()))
    }

    fn bound(&mut self, comparison: Comparison, node: &Node) -> Read<Matcher> {
        match self.given(node).and_then(|given| self.comparable(node, given))? {
            Given::Value(Value::Null | Value::Bool(_) | Value::List(_) | Value::Map(_))
            | Given::List(_)
            | Given::Map(_) => Err(self.misshapen(node, "a number, a text or a date", "only those have an order")),
            bound => Ok(Matcher::Compare(comparison, bound)),
        }
    }

    fn comparable(&self, node: &Node, given: Given) -> Read<Given> {
        match given {
            Given::Expression(_) => {
                Err(self.error(node, "`$expr` cannot stand in a matcher").remedy("compare in `that:` instead"))
            }
            given if given.is_generated() => {
                Err(self.error(node, "a generator cannot stand in a matcher").remedy("give the value itself"))
            }
            given => Ok(given),
        }
    }
}

fn constant(matcher: &Matcher) -> Option<Value> {
    match matcher {
        Matcher::Equal(value) => Some(value.clone()),
        _ => None,
    }
}
