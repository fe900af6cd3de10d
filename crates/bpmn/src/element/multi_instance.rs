//! Multi-instance activities, sequential and parallel.

use crate::model::Repetition;
use crate::run::{Run, Stage};
use crate::state::{Phase, Role, TokenId};
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind, Name, Value, Vars};
use runthrough_runtime::{Step, exception};
use std::sync::Arc;

static INSTANCES: Limit = Limit::new("RUNTHROUGH_MAX_LOOP_INSTANCES", 500_000);

const TOTAL: Name = Name::new_static("nrOfInstances");
const ACTIVE: Name = Name::new_static("nrOfActiveInstances");
const COMPLETED: Name = Name::new_static("nrOfCompletedInstances");

type Items = Option<Arc<Vec<Value>>>;

/// The variables that belong to a loop, and never pass from a callee to its caller.
pub(super) fn is_loop_counter(name: &str) -> bool {
    [TOTAL, ACTIVE, COMPLETED].iter().any(|counter| counter == name)
}

impl<'r> Run<'r> {
    pub(super) fn repetition(&self, token: TokenId) -> &'r Repetition {
        self.node_of(token).repetition.as_deref().expect("a multi-instance activity")
    }

    pub(crate) fn start_loop(&mut self, body: TokenId) -> Step {
        let repetition = self.repetition(body);
        let items = self.items(body)?;
        let total = self.total(body, &items)?;
        if total == 0 {
            return self.end_loop(body);
        }
        let first = if repetition.is_sequential { 1 } else { total };
        self.token_mut(body).rare_mut().total = total;
        self.count(body, total, first, 0);
        let tokens = (0..first).map(|position| self.spawn_item(body, position, &items)).collect::<Step<Vec<_>>>()?;
        self.update_overviews(body)?;
        self.later_in_order(tokens.into_iter().map(|token| (token, Stage::Arrive)));
        Ok(())
    }

    /// For a start inside a loop: makes this token its body, and returns its one instance.
    pub(crate) fn loop_of_one(&mut self, body: TokenId) -> Step<TokenId> {
        let token = self.token_mut(body);
        (token.role, token.phase, token.rare_mut().total) = (Role::Body, Phase::Active, 1);
        self.count(body, 1, 1, 0);
        self.subscribe_boundaries(body)?;
        self.spawn_item(body, 0, &None)
    }

    fn items(&mut self, body: TokenId) -> Step<Items> {
        let repetition = self.repetition(body);
        let is_needed = repetition.cardinality.is_none() || repetition.item.is_some();
        let Some(collection) = repetition.collection.as_ref().filter(|_| is_needed) else { return Ok(None) };
        let mut value = collection.evaluate(&mut self.seen(body))?;
        let names_variable = collection.literal().is_some() || self.process.rules.loop_body_has_listeners;
        if let (Value::Text(name), true) = (&value, names_variable) {
            let found = self.state.variable(body, name.trim()).cloned();
            value = match runthrough_runtime::VariableScope::read(&mut self.seen(body), name.trim(), found) {
                Some(value) => value,
                None if self.process.rules.depth_first => {
                    return exception(format!("Variable '{name}' is not of the expected type 'Collection'."));
                }
                None => return self.host.refuse(400, format!("Variable '{name}' was not found")),
            };
        }
        // Spin's arrays are no Java collections; Jackson's are.
        let list =
            if matches!(value, Value::Json(_)) && self.process.rules.depth_first { &value } else { value.plain() };
        match list {
            Value::List(items) => Ok(Some(items.clone())),
            _ => exception(format!("Expression '{}' didn't resolve to type 'Collection'.", collection.source)),
        }
    }

    fn total(&mut self, body: TokenId, items: &Items) -> Step<u32> {
        let total = match &self.repetition(body).cardinality {
            None => items.as_ref().map_or(0, |items| items.len() as i64),
            Some(cardinality) => {
                let value = cardinality.evaluate(&mut self.seen(body))?;
                match value.as_f64().map(|number| number as i64).or_else(|| value.as_str()?.parse().ok()) {
                    Some(total) => total,
                    None => {
                        return exception(format!(
                            "Could not resolve loopCardinality expression '{}': not a number",
                            cardinality.source
                        ));
                    }
                }
            }
        };
        if total < 0 {
            return exception(format!(
                "Invalid number of instances: must be a non-negative integer value, but was {total}"
            ));
        }
        if total as u64 > INSTANCES.get().min(u64::from(u32::MAX / 2)) {
            let message = format!("the loop would have {total} instances, and the limit is {}", INSTANCES.get());
            return Err(Fault::new(FaultKind::Limit, message).remedy(INSTANCES.how_to_raise()).into());
        }
        Ok(total as u32)
    }

    fn count(&mut self, body: TokenId, total: u32, active: u32, completed: u32) {
        self.token_mut(body).number = Some(completed);
        if self.process.rules.counts_loops_from_one {
            return;
        }
        for (name, number) in [(TOTAL, total), (COMPLETED, completed), (ACTIVE, active)] {
            let value = Value::Int(number as i32);
            if self.token(body).local(&name) != Some(&value) {
                self.set_own(body, name, value);
            }
        }
    }

    fn spawn_item(&mut self, body: TokenId, position: u32, items: &Items) -> Step<TokenId> {
        let (repetition, rules) = (self.repetition(body), &self.process.rules);
        let token = self.state.spawn(body, self.token(body).node, Role::Item);
        self.token_mut(token).number = Some(position);
        let counter = Value::Int(position as i32 + i32::from(rules.counts_loops_from_one));
        let item = match (&repetition.item, items) {
            (Some(name), Some(items)) => match items.get(position as usize) {
                Some(item) => Some((name.clone(), item.clone())),
                None => return exception(format!("the collection of the loop has no item at position {position}")),
            },
            _ => None,
        };
        for (name, value) in [(repetition.counter.clone(), counter)].into_iter().chain(item) {
            // Camunda 7 runs a sequential loop on the execution of its body.
            if repetition.is_sequential && rules.depth_first {
                self.set_own(body, name, value);
            } else {
                self.set_carried(token, name, value);
            }
        }
        // Camunda 8 declares the output element, so that writing it stays within the instance.
        if let Some(output) = &repetition.output {
            let names = output.entry.names().into_iter().take(1);
            for name in names.filter(|name| self.state.variable(token, name).is_none()).collect::<Vec<_>>() {
                self.set_carried(token, name, Value::Null);
            }
        }
        Ok(token)
    }

    pub(crate) fn is_empty_loop(&self, token: TokenId) -> bool {
        self.token(token).role == Role::Body && self.token(token).rare.as_ref().is_none_or(|rare| rare.total == 0)
    }

    pub(super) fn is_last_item(&self, token: TokenId) -> bool {
        let body = self.token(self.token(token).parent);
        self.token(token).role == Role::Item
            && body.number.map(|done| done + 1) >= body.rare.as_ref().map(|it| it.total)
    }

    pub(crate) fn end_item(&mut self, item: TokenId) -> Step {
        let (body, repetition) = (self.token(item).parent, self.repetition(item));
        let completed = self.token(body).number.unwrap_or_default() + 1;
        // A script may change the variable to lengthen a sequential loop.
        let declared = self.token(body).local(&TOTAL).and_then(Value::as_i64).and_then(|it| u32::try_from(it).ok());
        let total = declared.unwrap_or_else(|| self.token(body).rare.as_ref().map_or(0, |rare| rare.total));
        let active = if repetition.is_sequential { 1 } else { total.saturating_sub(completed) };
        self.count(body, total, active, completed);
        self.update_overviews(body)?;
        let is_last = if repetition.is_sequential { completed >= total } else { self.state.is_only_child(item) };
        // Camunda 7 does not ask after the last instance of a sequential loop.
        let asks = !(is_last && repetition.is_sequential && self.process.rules.depth_first);
        let is_void = self.process.rules.recounts_parallel_loop && !repetition.is_sequential && {
            let items = self.items(body)?;
            self.total(body, &items)? == 0
        };
        let is_enough = is_void || asks && self.is_enough(item, [total, total.saturating_sub(completed), completed])?;
        self.state.remove(item);
        if is_last || is_enough {
            self.cancel_children(body)?;
            return self.end_loop(body);
        }
        if repetition.is_sequential {
            let items = self.items(body)?;
            let next = self.spawn_item(body, completed, &items)?;
            self.later(next, Stage::Arrive);
        } else if self.process.rules.conditions_follow_variables {
            self.dispatch_changes();
        }
        Ok(())
    }

    fn is_enough(&mut self, item: TokenId, counts: [u32; 3]) -> Step<bool> {
        let Some(completion) = &self.repetition(item).completion else { return Ok(false) };
        if !self.process.rules.counts_loops_from_one {
            let scope = if self.process.rules.depth_first { item } else { self.token(item).parent };
            return completion.holds(&mut self.seen(scope));
        }
        let names = [
            "numberOfInstances",
            "numberOfActiveInstances",
            "numberOfCompletedInstances",
            "numberOfTerminatedInstances",
        ];
        let counts = counts.into_iter().chain([0]).map(|count| Value::Int(count as i32));
        let mut counters: Vars = names.into_iter().zip(counts).collect();
        completion.holds(&mut self.seen(item).beneath(&mut counters))
    }

    fn end_loop(&mut self, body: TokenId) -> Step {
        self.hand_in(body)?;
        self.leave(body)
    }
}
