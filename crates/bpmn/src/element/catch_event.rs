//! Events that wait, in the flow or on a boundary: subscribing them, and what their trigger does.

use crate::model::{Element, Gateway, Trigger};
use crate::run::{Run, Stage};
use crate::state::{Phase, Role, TokenId};
use runthrough_core::{Name, Status, Value, Vars};
use runthrough_runtime::{Expr, Step, WaitKind, exception, to_text};
use std::sync::Arc;

impl Run<'_> {
    pub(crate) fn catch(&mut self, token: TokenId, trigger: &Trigger) -> Step {
        let holds_already = match trigger {
            _ if self.has_won_race(token) => true,
            Trigger::Link(_) => true,
            Trigger::Condition(condition) if self.process.rules.conditions_follow_variables => {
                self.condition_holds(token, condition)?
            }
            _ => false,
        };
        if holds_already {
            return self.leave(token);
        }
        self.token_mut(token).phase = Phase::Waiting;
        self.subscribe(token, self.token(token).node)
    }

    #[inline]
    pub(crate) fn subscribe_boundaries(&mut self, token: TokenId) -> Step {
        let node = self.node_of(token);
        if node.boundaries.is_empty() || self.token(token).role == Role::Item || node.is_for_compensation {
            return Ok(());
        }
        if self.process.rules.compensation_boundary_must_be_last && !self.is_empty_loop(token) {
            let compensates =
                |event: &&u32| matches!(self.process.node(**event).trigger(), Some(Trigger::Compensation));
            if let Some(event) = node.boundaries.iter().skip_while(|it| !compensates(it)).find(|it| !compensates(it)) {
                return exception(format!(
                    "Parent activity for boundary compensation event could not be found for '{}': Flowable needs \
                     the compensation boundary event of '{}' to come after its others in the file",
                    self.process.node(*event).id,
                    node.id
                ));
            }
        }
        node.boundaries.iter().try_for_each(|event| self.subscribe(token, *event))
    }

    /// Lets the token wait for this node's trigger, if that is one to wait for.
    pub(crate) fn subscribe(&mut self, token: TokenId, event: u32) -> Step {
        let node = self.process.node(event);
        let kind = match node.trigger() {
            Some(Trigger::Timer(timer)) => {
                let (due, cycle) =
                    timer.start(!node.interrupts() || self.outlives_interruption(event), &mut self.seen(token))?;
                WaitKind::Timer { due, cycle, listener: None }
            }
            Some(Trigger::Message { name, correlation_key, .. }) => {
                // A boundary event stands outside its activity, and does not see what the inputs make.
                let scope =
                    if matches!(node.element, Element::Boundary { .. }) { self.token(token).parent } else { token };
                let key = correlation_key.as_ref().map(|key| self.correlation_key(scope, key)).transpose()?;
                WaitKind::Message(self.event_name(token, name)?, key.map(Arc::new))
            }
            Some(Trigger::Signal { name, is_private, .. }) => {
                WaitKind::Signal { name: self.event_name(token, name)?, is_private: *is_private }
            }
            Some(Trigger::Event(event)) => event.subscription(&mut self.seen(token))?,
            Some(Trigger::Condition(_)) => WaitKind::Condition,
            _ => return Ok(()),
        };
        self.open_wait(token, event, kind);
        Ok(())
    }

    pub(super) fn event_name(&mut self, token: TokenId, name: &Expr) -> Step<Name> {
        match name.text(&mut self.seen(token))? {
            Some(name) => Ok(name),
            None => exception(format!("the name {} of a message or signal is null", name.source)),
        }
    }

    fn correlation_key(&mut self, token: TokenId, key: &Expr) -> Step<Name> {
        match key.evaluate(&mut self.seen(token))? {
            value if value.as_str().is_some() || value.as_f64().is_some() => Ok(to_text(&value)),
            other => exception(format!(
                "Failed to extract the correlation key for '{}': The value must be either a string or a number, but was {}.",
                key.source.trim_start_matches(['=', ' ']),
                if other == Value::Null { "NULL".to_owned() } else { other.to_string() },
            )),
        }
    }

    /// The message, signal, event, time or condition that this wait is for has come.
    pub(crate) fn trigger(&mut self, serial: u32, payload: Vars) -> Step {
        let wait = self.ledger.waits.get(serial).expect("an open wait");
        let (token, event) = (wait.owner, wait.node);
        let node = self.process.node(event);
        let payload = match &wait.kind {
            WaitKind::Event(key, _) => self.host.surroundings.payload(key, &payload)?,
            _ => payload,
        };
        if let WaitKind::Timer { cycle, listener, .. } = wait.kind.clone() {
            self.close_wait(token, serial);
            if let Some((due, cycle)) = cycle.and_then(|cycle| cycle.next(self.host.ambient.now)) {
                self.open_wait(token, event, WaitKind::Timer { due, cycle: Some(cycle), listener });
            }
            if let Some(listener) = listener {
                return self.time_out_task(token, listener);
            }
        }
        let mut payload = match node.trigger() {
            Some(trigger) => self.map_payload(token, trigger, payload)?,
            None => payload,
        };
        let is_own = event == self.token(token).node;
        if is_own || !self.process.rules.outputs_filter_payload || node.outputs.is_empty() {
            let payload = std::mem::take(&mut payload);
            if is_own { self.accept(token, &payload) } else { self.set_variables(token, &payload) }
        }
        if is_own {
            self.close_waits_at(token, |node| node == event);
        }
        if self.process.rules.triggers_wait_their_turn {
            self.later(token, if is_own { Stage::Done } else { Stage::Catch(event) });
            return Ok(());
        }
        if is_own {
            return self.leave(token);
        }
        let triggered = self.trigger_event(token, event)?;
        if !payload.is_empty() && self.state.tokens.contains(triggered) {
            self.token_mut(triggered).own = Some(Arc::new(payload));
        }
        Ok(())
    }

    pub(crate) fn listens_for(&self, token: TokenId, event: u32) -> bool {
        let node = self.node_of(token);
        let is_raced = || node.outgoing.iter().any(|flow| self.process.flow(*flow).target == event);
        let is_inner = || node.scope().is_some_and(|scope| scope.event_starts.contains(&event));
        self.token(token).phase != Phase::Moving
            && self.ledger.status == Status::Running
            && (node.boundaries.contains(&event) || is_inner() || node.is_gateway(Gateway::EventBased) && is_raced())
    }

    /// Starts a boundary event of this token, an event sub-process in it, or an event behind it.
    /// Returns the token that goes on.
    pub(crate) fn trigger_event(&mut self, token: TokenId, event: u32) -> Step<TokenId> {
        let node = self.process.node(event);
        if self.node_of(token).is_gateway(Gateway::EventBased) && matches!(node.element, Element::Catch(_)) {
            return self.win_race(token, event);
        }
        if let Element::Start(_) = node.element {
            return self.start_event_sub_process(token, event);
        }
        let successor = self.state.spawn(self.token(token).parent, event, Role::Plain);
        if node.interrupts() {
            let carried = self.token(token).carried.clone().filter(|_| self.process.rules.depth_first);
            self.cancel(token)?;
            self.token_mut(successor).carried = carried;
        }
        self.start_triggered(successor)?;
        Ok(successor)
    }

    pub(super) fn start_triggered(&mut self, token: TokenId) -> Step {
        if self.process.rules.triggered_events_enter_at_once {
            return self.enter(token);
        }
        self.later(token, Stage::Arrive);
        Ok(())
    }
}
