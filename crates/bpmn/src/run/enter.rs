//! A token's way into a node, up to the node's own logic.

use super::{Run, Stage};
use crate::model::{Asynchronous, Element, Gateway, Node, Throw};
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::{Fault, FaultKind, Moment, Stop, Value, What};
use runthrough_runtime::{Expr, Job, Step, Thrown, exception};

impl Run<'_> {
    pub(crate) fn arrive(&mut self, token: TokenId) -> Step {
        let node = self.node_of(token);
        if node.repetition.is_some() && self.token(token).role == Role::Plain {
            self.token_mut(token).role = Role::Body;
        }
        if self.process.rules.depth_first
            && let Element::Throw { result: Throw::Terminate(_) | Throw::Cancel, .. } = node.element
        {
            self.interrupt_scope(self.token(token).parent, Some(token))?;
        }
        if (node.asynchronous.before || node.repetition.is_some()) && self.asynchronous(token).before {
            self.open_job(token, Job::Enter);
            return Ok(());
        }
        self.enter_at(token, node)
    }

    #[inline]
    pub(crate) fn asynchronous(&self, token: TokenId) -> Asynchronous {
        let node = self.node_of(token);
        match &node.repetition {
            Some(repetition) if self.token(token).role == Role::Item => repetition.asynchronous,
            _ if node.is_for_compensation && !self.process.rules.handlers_subscribe => Asynchronous::default(),
            _ => node.asynchronous,
        }
    }

    /// The job before a node has come up.
    pub(super) fn enter_after_job(&mut self, token: TokenId) -> Step {
        let is_first = self.token(token).parent == ROOT && matches!(self.node_of(token).element, Element::Start(_));
        if is_first && self.token(token).visit.is_none() && self.process.rules.depth_first {
            let start = self.state.remove(token).node;
            return self.start_process(start);
        }
        self.enter(token)
    }

    pub(crate) fn enter(&mut self, token: TokenId) -> Step {
        self.enter_at(token, self.node_of(token))
    }

    #[inline(always)]
    fn enter_at(&mut self, token: TokenId, node: &Node) -> Step {
        if !self.may_hurry(node) {
            return if self.prepare(token)? { self.proceed(token, Stage::Open) } else { Ok(()) };
        }
        self.begin_visit(token, Phase::Active)?;
        if !self.process.rules.boundaries_after_work && !node.boundaries.is_empty() {
            self.subscribe_boundaries(token)?;
        }
        self.work(token)
    }

    /// A loop as a whole is no visit.
    #[inline(always)]
    fn begin_visit(&mut self, token: TokenId, phase: Phase) -> Step {
        self.host.ambient.count_step().map_err(Thrown::Fault)?;
        let entered = &mut self.state.tokens[token];
        (entered.phase, entered.visit) = (phase, (entered.role != Role::Body).then(|| self.ledger.next_visit()));
        if let Some(visit) = entered.visit {
            self.host.emit(What::Entered(self.process.node_id(entered.node), visit));
        }
        Ok(())
    }

    /// Maps the inputs, subscribes, and runs the start listeners; false if one threw an error.
    pub(super) fn prepare(&mut self, token: TokenId) -> Step<bool> {
        self.begin_visit(token, Phase::Starting)?;
        let (node, rules) = (self.node_of(token), &self.process.rules);
        let is_body = self.token(token).role == Role::Body;
        if !is_body {
            self.map_inputs(token, &node.inputs)?;
            if node.scope().is_some() {
                self.lift_variables(token);
            }
        }
        // Flowable gives a sub-process and a loop an execution of their own.
        if rules.boundaries_after_work && (is_body || node.scope().is_some() && self.token(token).role != Role::Item) {
            self.token_mut(token).carried = None;
        }
        if !rules.boundaries_after_work {
            self.subscribe_boundaries(token)?;
            if !is_body && node.scope().is_some() && (rules.handlers_subscribe || !node.is_for_compensation) {
                self.subscribe_event_starts(token)?;
            }
        }
        if is_body && !rules.loop_body_has_listeners { Ok(true) } else { self.notify(token, "start") }
    }

    pub(super) fn open(&mut self, token: TokenId) -> Step {
        self.token_mut(token).phase = Phase::Active;
        self.evaluate_on_entry(token);
        self.proceed(token, Stage::Execute)
    }

    pub(super) fn execute(&mut self, token: TokenId) -> Step {
        let stop = Stop { node: self.process.node_id(self.token(token).node), moment: Moment::Before };
        if self.token(token).role != Role::Body && self.host.pauses(stop, token) {
            self.next(token, Stage::Work);
            return Ok(());
        }
        self.work(token)
    }

    pub(super) fn work(&mut self, token: TokenId) -> Step {
        let node = self.node_of(token);
        if std::mem::take(&mut self.host.ambient.skip) {
            if matches!(node.element, Element::Gateway(_)) {
                let message = format!("the gateway `{}` cannot be skipped, because a flow must be chosen", node.id);
                return Err(Fault::new(FaultKind::Misuse, message).remedy("set its variables instead").into());
            }
            return self.leave(token);
        }
        match &node.element {
            _ if self.token(token).role == Role::Body => self.start_loop(token)?,
            _ if self.skips(token, node.skip.as_ref())? == Some(true) => self.leave(token)?,
            Element::Gateway(Gateway::Exclusive) if self.process.rules.exclusive_gateway_ends_silently => {
                let flows = self.choose(token)?;
                self.later(
                    token,
                    if node.asynchronous.after { Stage::Leave } else { Stage::Close(Some(flows.into())) },
                );
            }
            Element::Start(_) | Element::Boundary { .. } | Element::Gateway(Gateway::Exclusive) => self.leave(token)?,
            Element::Catch(trigger) => self.catch(token, trigger)?,
            Element::Throw { result, .. } => self.throw(token, result)?,
            Element::Gateway(Gateway::Parallel) => self.join_parallel(token)?,
            Element::Gateway(Gateway::Inclusive) => self.join_inclusive(token)?,
            Element::Gateway(Gateway::EventBased) => self.race(token)?,
            Element::User(task) => self.create_task(token, task)?,
            Element::Receive(trigger) => self.await_receipt(token, trigger.as_ref())?,
            Element::Service(service) => self.serve(token, service)?,
            Element::Call(call) => self.call(token, call)?,
            Element::SubProcess(scope) => self.start_sub_process(token, scope)?,
        }
        self.subscribe_late(token)
    }

    #[inline]
    pub(super) fn subscribe_late(&mut self, token: TokenId) -> Step {
        if self.process.rules.boundaries_after_work && self.state.tokens.contains(token) {
            self.subscribe_boundaries(token)?;
        }
        Ok(())
    }

    /// What Flowable's skip expression says; `None` unless a variable has turned them on.
    #[inline(always)]
    pub(crate) fn skips(&mut self, token: TokenId, expression: Option<&Expr>) -> Step<Option<bool>> {
        let Some(expression) = expression else { return Ok(None) };
        self.evaluate_skip(token, expression)
    }

    #[inline(never)]
    fn evaluate_skip(&mut self, token: TokenId, expression: &Expr) -> Step<Option<bool>> {
        let old = self.state.variable(token, "_ACTIVITI_SKIP_EXPRESSION_ENABLED").filter(|it| it.as_bool().is_some());
        match old.or_else(|| self.state.variable(token, "_FLOWABLE_SKIP_EXPRESSION_ENABLED")) {
            Some(Value::Bool(true)) => {}
            None | Some(Value::Null | Value::Bool(false)) => return Ok(None),
            Some(other) => {
                return exception(format!("Skip expression variable does not resolve to a boolean. {other}"));
            }
        }
        match expression.evaluate(&mut self.seen(token))?.as_bool() {
            Some(skips) => Ok(Some(skips)),
            None => exception(format!("Skip expression does not resolve to a boolean: {}", expression.source)),
        }
    }
}
