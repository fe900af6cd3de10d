//! The lists that a loop makes of its instances: Camunda 8's output collection, and Flowable's
//! variable aggregations.

use crate::run::Run;
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::{Name, Value};
use runthrough_runtime::{Aggregation, Placement, Step};
use std::sync::Arc;

fn array(mut entries: Vec<(u32, Value)>) -> Value {
    entries.sort_by_key(|(position, _)| *position);
    Value::Json(Arc::new(Value::list(entries.into_iter().map(|(_, entry)| entry))))
}

impl<'r> Run<'r> {
    /// Whether this token is an instance whose loop collects this variable.
    pub(crate) fn gathers(&self, token: TokenId, name: &str) -> bool {
        self.token(token).role == Role::Item
            && self.repetition(token).output.as_ref().is_some_and(|output| output.entry.mentions(name))
    }

    /// Keeps what a finishing instance gives to its loop's lists.
    pub(crate) fn gather(&mut self, item: TokenId) -> Step {
        let (body, position) = (self.token(item).parent, self.token(item).number.unwrap_or_default());
        if let Some(output) = &self.repetition(item).output {
            let entry = output.entry.evaluate(&mut self.seen(item))?;
            self.token_mut(body).rare_mut().gathered.push((position, 0, entry));
        }
        for (index, aggregation) in (0..).zip(&self.repetition(item).aggregations) {
            let entry = aggregation.share(&self.state.visible(item), &mut self.seen(item))?;
            self.token_mut(body).rare_mut().gathered.push((position, index, entry));
        }
        Ok(())
    }

    /// The entries of one list so far, each with its instance's position.
    fn gathered(&self, body: TokenId, list: u32) -> Vec<(u32, Value)> {
        let all = self.token(body).rare.iter().flat_map(|rare| &rare.gathered);
        all.filter(|(_, which, _)| *which == list).map(|(position, _, entry)| (*position, entry.clone())).collect()
    }

    fn target(&mut self, body: TokenId, aggregation: &Aggregation) -> Step<Name> {
        Ok(aggregation.target.text(&mut self.seen(body))?.unwrap_or_default())
    }

    /// Sets the lists of a loop that has ended. Camunda 8's has a null for each instance that did not.
    pub(super) fn hand_in(&mut self, body: TokenId) -> Step {
        let (repetition, scope) = (self.repetition(body), self.token(body).parent);
        if let Some(output) = &repetition.output {
            let mut entries = vec![Value::Null; self.token(body).rare.as_ref().map_or(0, |rare| rare.total as usize)];
            for (position, entry) in self.gathered(body, 0) {
                entries.resize(entries.len().max(position as usize + 1), Value::Null);
                entries[position as usize] = entry;
            }
            self.set_variable(scope, output.target.clone(), entries.into());
        }
        for (index, aggregation) in (0..).zip(&repetition.aggregations) {
            let (target, list) = (self.target(body, aggregation)?, array(self.gathered(body, index)));
            self.place(scope, target, list, Placement { local: false, transient: aggregation.is_transient });
        }
        Ok(())
    }

    fn overviews(&self, body: TokenId) -> impl Iterator<Item = (u32, &'r Aggregation)> + use<'r> {
        (0..).zip(&self.repetition(body).aggregations).filter(|(_, aggregation)| aggregation.has_overview)
    }

    /// Flowable computes an overview whenever it is read; here it is brought up to date when the
    /// loop starts, when an instance ends, and when the process comes to rest.
    pub(super) fn update_overviews(&mut self, body: TokenId) -> Step {
        for (index, aggregation) in self.overviews(body) {
            let mut entries = self.gathered(body, index);
            let active = self.state.children(body).filter(|item| self.token(*item).phase != Phase::Moving);
            for item in active.collect::<Vec<_>>() {
                let entry = aggregation.share(&self.state.visible(item), &mut self.seen(item))?;
                entries.push((self.token(item).number.unwrap_or_default(), entry));
            }
            let (target, list) = (self.target(body, aggregation)?, array(entries));
            if self.state.variable(body, &target) != Some(&list) {
                self.set_variable(body, target, list);
            }
        }
        Ok(())
    }

    pub(crate) fn update_all_overviews(&mut self) -> Step {
        let mut bodies = self.state.subtree(ROOT, |node| self.process.node(node).scope().is_some());
        bodies.retain(|token| self.token(*token).role == Role::Body && self.token(*token).has_children());
        bodies.into_iter().try_for_each(|body| self.update_overviews(body))
    }

    /// A loop that is cancelled leaves no overview.
    pub(crate) fn drop_overviews(&mut self, body: TokenId) -> Step {
        for (_, aggregation) in self.overviews(body) {
            let target = self.target(body, aggregation)?;
            self.remove_variable(body, &target, Placement { local: false, transient: false });
        }
        Ok(())
    }
}
