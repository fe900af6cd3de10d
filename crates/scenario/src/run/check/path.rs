//! `visited`, `completed` and `cancelled`.

use crate::run::{Ran, Run};
use crate::{Failure, NodeRef, Passage, Place};
use runthrough_core::{Exit, Matcher, NodeId, Value, What};

impl Passage {
    pub(super) fn word(self) -> &'static str {
        match self {
            Passage::Visited => "visited",
            Passage::Completed => "completed",
            Passage::Cancelled => "cancelled",
        }
    }
}

impl Run<'_, '_> {
    /// The nodes that the instance, those that it called and the last decision passed in this way.
    pub(super) fn passed(&mut self, passage: Passage) -> Ran<Vec<NodeId>> {
        if self.decision.is_none() {
            self.instance()?;
        }
        let instances = [self.current(), self.decision];
        let events = self.families.events(&self.record.trace, instances);
        let nodes = events.filter_map(|event| match (passage, &event.what) {
            (Passage::Visited, What::Entered(node, _))
            | (Passage::Visited | Passage::Completed, What::Matched(node))
            | (Passage::Completed, What::Left(node, _, Exit::Completed))
            | (Passage::Cancelled, What::Left(node, _, Exit::Cancelled)) => Some(*node),
            _ => None,
        });
        Ok(nodes.collect())
    }

    pub(super) fn order(&mut self, place: &Place, passage: Passage, expected: &[NodeRef]) -> Ran {
        let passed = self.passed(passage)?;
        let mut rest = passed.iter();
        let Some(index) = expected.iter().position(|node| !rest.any(|passed| node.means(*passed))) else {
            return Ok(());
        };
        let (node, word) = (&expected[index], passage.word());
        let message = match passed.iter().any(|passed| node.means(*passed)) {
            true => format!(
                "expected {} to be {word} after {}, but it was only before",
                node.text,
                expected[index - 1].text
            ),
            false => format!("expected {} to be {word}, but it never was", node.text),
        };
        Err(self.fail(Failure::new(place, message)))
    }

    pub(super) fn counts(&mut self, passage: Passage, expected: &[(NodeRef, Matcher)]) -> Ran {
        let passed = self.passed(passage)?;
        let mut verdict = Ok(());
        for (node, matcher) in expected {
            let count = passed.iter().filter(|passed| node.means(**passed)).count();
            if let Some(unlike) = self.miscounted(matcher, count, passage.word()) {
                verdict = Err(self.fail(Failure::new(&node.place, format!("expected {} {unlike}", node.text))));
            }
        }
        verdict
    }

    /// Such as "to be called twice, but it was called once", unless the count matches.
    pub(super) fn miscounted(&self, matcher: &Matcher, count: usize, word: &str) -> Option<String> {
        if self.holds(matcher, Some(&Value::integer(count as i64))) {
            return None;
        }
        let times = |count: String| match count.as_str() {
            "0" => format!("never {word}"),
            "1" => format!("{word} once"),
            "2" => format!("{word} twice"),
            _ => format!("{word} {count} times"),
        };
        Some(format!("to be {}, but it was {}", times(self.filled(matcher).to_string()), times(count.to_string())))
    }
}
