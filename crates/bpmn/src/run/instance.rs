//! The beginning and the end of a process instance.

use super::{Run, Stage};
use crate::model::{Element, Trigger};
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::{Entry, NodeId, Status, Value, Vars, What};
use runthrough_runtime::{Beginning, Callee, Job, Notice, Step, Thrown, exception, to_text};

impl Run<'_> {
    pub(super) fn begin(&mut self, beginning: Beginning) -> Step {
        let Beginning { entry, mut data, as_form, deferred, .. } = beginning;
        let process = self.process;
        self.state.plant(process.root());
        self.token_mut(ROOT).phase = Phase::Active;
        self.declare_data(ROOT);
        let start = match entry {
            Entry::Event(start) => start.index,
            Entry::Before(nodes) => return self.begin_before(&nodes, data),
            _ => match process.top().initial {
                Some(start) => start,
                None => return exception(format!("Process '{}' has no default start activity", process.key)),
            },
        };
        let Element::Start(event) = &process.node(start).element else {
            return exception(format!("`{}` is no start event", process.node(start).id));
        };
        if as_form {
            data = self.submit(ROOT, &event.form, data)?;
            let key = event.form.business_key.as_ref().and_then(|field| data.get(field)).map(to_text);
            if key.is_some() {
                self.ledger.set_business_key(key);
            }
        }
        let initiator = process.top().starts.iter().find_map(|start| match &process.node(*start).element {
            Element::Start(start) => start.initiator.as_ref(),
            _ => None,
        });
        if let Some(name) = initiator {
            self.set_variable(ROOT, name.clone(), self.host.ambient.actor.clone().into());
        }
        let filtered = process.rules.outputs_filter_payload && !matches!(event.trigger, Trigger::None);
        let payload =
            if filtered && !process.node(start).outputs.is_empty() { std::mem::take(&mut data) } else { Vars::new() };
        if let Trigger::Event(event) = &event.trigger {
            let payload = self.host.surroundings.payload(&event.key.source, &data)?;
            data = self.pass_from(ROOT, &event.parameters, payload)?;
        }
        self.adopt(data);
        self.subscribe_event_starts(ROOT)?;
        if !payload.is_empty() {
            self.token_mut(ROOT).rare_mut().task_vars = payload;
        }
        if deferred || process.node(start).asynchronous.before && process.rules.depth_first {
            let token = self.state.spawn(ROOT, start, Role::Plain);
            self.open_job(token, Job::Enter);
            return Ok(());
        }
        self.start_process(start)
    }

    /// Runs the process's start listeners, and goes on to this start event.
    pub(super) fn start_process(&mut self, start: u32) -> Step {
        self.notify_process("start")?;
        self.evaluate_on_entry(ROOT);
        self.proceed(ROOT, Stage::Launch(start))
    }

    pub(super) fn launch(&mut self, start: u32) -> Step {
        let is_interrupted =
            |child| self.node_of(child).scope().is_some_and(|it| self.process.node(it.starts[0]).interrupts());
        if self.state.children(ROOT).any(is_interrupted) {
            return Ok(());
        }
        let token = self.state.spawn(ROOT, start, Role::Plain);
        if self.token(ROOT).rare.as_ref().is_some_and(|rare| !rare.task_vars.is_empty()) {
            let payload = std::mem::take(&mut self.token_mut(ROOT).rare_mut().task_vars);
            self.token_mut(token).own = Some(payload.into());
        }
        // Camunda 7 has had its job for an asynchronous start event already.
        if self.process.rules.depth_first && self.node_of(token).asynchronous.before {
            return self.enter(token);
        }
        self.later(token, Stage::Arrive);
        Ok(())
    }

    /// Makes the scopes around these nodes without running their start events.
    fn begin_before(&mut self, nodes: &[NodeId], data: Vars) -> Step {
        self.adopt(data);
        self.subscribe_event_starts(ROOT)?;
        self.notify_process("start")?;
        let mut tokens = Vec::new();
        for node in nodes {
            if node.index >= self.process.root() || node.model != self.process.id {
                return self
                    .host
                    .refuse(400, format!("an element to begin at does not exist in process '{}'", self.process.key));
            }
            let Some(scope) = self.scope_for(self.process.node(node.index).parent)? else { continue };
            tokens.push((self.state.spawn(scope, node.index, Role::Plain), Stage::Arrive));
        }
        self.later_in_order(tokens.into_iter());
        Ok(())
    }

    /// `None` if a listener's error has cancelled the scope.
    fn scope_for(&mut self, node: u32) -> Step<Option<TokenId>> {
        if node == self.process.root() {
            return Ok(Some(ROOT));
        }
        let Some(parent) = self.scope_for(self.process.node(node).parent)? else { return Ok(None) };
        if let Some(token) = self.state.children(parent).find(|child| self.token(*child).node == node) {
            return Ok(Some(self.state.children(token).find(|it| self.token(*it).role == Role::Item).unwrap_or(token)));
        }
        let mut token = self.state.spawn(parent, node, Role::Plain);
        if self.process.node(node).repetition.is_some() {
            token = self.loop_of_one(token)?;
        }
        if !self.prepare(token)? {
            return Ok(None);
        }
        self.token_mut(token).phase = Phase::Active;
        self.subscribe_late(token)?;
        self.open_scope(token)?;
        Ok(Some(token))
    }

    /// The last token has ended, or a terminate end event has removed them all.
    pub(crate) fn end_instance(&mut self) -> Step {
        self.close_waits(ROOT);
        self.notify_process("end")?;
        if let Some(caller) = self.ledger.caller {
            let callee = self.as_callee();
            self.plan.tell(caller.instance, Notice::Returned { owner: caller.owner, callee });
        }
        self.conclude();
        Ok(())
    }

    pub(crate) fn cancel_instance(&mut self) -> Step {
        if self.ledger.status != Status::Running {
            return Ok(());
        }
        self.cancel_children(ROOT)?;
        self.close_waits(ROOT);
        if self.process.rules.cancelling_ends {
            self.notify_process("end")?;
        }
        self.conclude();
        Ok(())
    }

    fn conclude(&mut self) {
        let root = self.token_mut(ROOT);
        root.carried = root.rare.take().map(|rare| rare.lifted.clone().into());
        let end = root.number.map(|end| self.process.node_id(end));
        self.ledger.status = Status::Ended(end);
        self.host.emit(What::Ended(end));
    }

    pub(crate) fn as_callee(&self) -> Callee {
        let (instance, business_key) = (self.host.instance, self.ledger.business_key.clone());
        Callee { instance, business_key, vars: self.state.locals(ROOT).into(), is_terminated: false }
    }

    /// A `set` step.
    pub(super) fn amend(&mut self, scope: TokenId, data: &Vars) -> Step {
        self.set_variables(scope, data);
        if self.process.rules.conditions_follow_variables {
            // During a pause the changes wait for the token to go on, as a listener's would.
            if self.host.ambient.paused.is_none() {
                self.dispatch_changes();
            }
        } else {
            self.evaluate_all_conditions();
        }
        Ok(())
    }

    /// A suite's own expression.
    pub fn evaluate(&mut self, scope: TokenId, text: &str) -> Result<Value, Thrown> {
        runthrough_runtime::Expr::of_suite(text, self.process.dialect)?.evaluate(&mut self.seen(scope))
    }
}
