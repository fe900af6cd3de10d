//! Errors: finding the event that catches one, here or in a caller, and going there.

use crate::model::{Catcher, Element, ExceptionMap, Node, Process, Trigger, Work};
use crate::run::{Run, Stage};
use crate::state::{Phase, ROOT, Role, State, TokenId};
use runthrough_core::{Dialect, Exit, Name, Observed, Value, Vars};
use runthrough_runtime::{Notice, Placement, Raised, RaisedKind, Step, Thrown, VariableScope, exception};

/// The class of a mock's `fail`, and those above it. Its reason may name another.
const RUNTIME_EXCEPTION: [&str; 3] = ["java.lang.RuntimeException", "java.lang.Exception", "java.lang.Throwable"];

/// A boundary event of this token, or the start event of an event sub-process in it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Catch {
    pub token: TokenId,
    pub event: u32,
}

impl State {
    /// The innermost event that catches what is raised at this token. Of one node's events, an
    /// event sub-process goes before a boundary event, and one with a code before one without.
    pub(crate) fn find_catch(
        &self,
        process: &Process,
        from: TokenId,
        raised: &Raised,
        skips_own: bool,
    ) -> Option<Catch> {
        let best = |events: &mut dyn Iterator<Item = u32>| {
            let fitting =
                events.filter_map(|event| Some((event, fit(process, process.node(event).trigger()?, raised)?)));
            fitting.min_by_key(|(_, catcher)| catcher.code.is_none()).map(|(event, _)| event)
        };
        let origin = self.tokens[from].node;
        let is_called = matches!(process.node(origin).element, Element::Call(_)) && process.rules.catches_callees_again;
        // As a rule, an event sub-process does not catch what it throws itself.
        let is_caught_again = is_called || process.rules.catches_own_throws;
        let is_own = |start: &u32| !is_caught_again && process.encloses(process.node(*start).parent, origin);
        let has_interrupted = |start: &u32| is_own(start) && process.node(*start).interrupts();
        self.lineage(from).find_map(|(id, token)| {
            let node = process.node(token.node);
            if token.role == Role::Undoing || token.phase == Phase::Moving || skips_own && id == from {
                return None;
            }
            let starts = node.scope().filter(|_| token.role != Role::Body).map(|scope| &scope.event_starts[..]);
            let starts =
                starts.filter(|starts| !process.rules.interrupts_scope_once || !starts.iter().any(has_interrupted));
            let mut starts = starts.unwrap_or_default().iter().copied().filter(|start| !is_own(start));
            let mut boundaries = node.boundaries.iter().copied().filter(|_| token.role != Role::Item);
            best(&mut starts).or_else(|| best(&mut boundaries)).map(|event| Catch { token: id, event })
        })
    }

    /// Whether this instance catches what a callee of this token raises, and if so, whether that interrupts.
    pub fn catches(&self, process: &Process, token: TokenId, raised: &mut Raised) -> Option<bool> {
        if raised.kind == RaisedKind::LoopEnd {
            return self.enclosing_loop(token).map(|_| true);
        }
        map_exception(process.node(self.tokens.get(token)?.node), raised);
        self.find_catch(process, token, raised, false).map(|catch| process.node(catch.event).interrupts())
    }
}

/// Flowable's `mapException` makes an error of an exception that passes this activity.
pub(super) fn map_exception(node: &Node, raised: &mut Raised) {
    if raised.kind != RaisedKind::Exception {
        return;
    }
    let is_named = |class: &Name| raised.message.as_ref().is_some_and(|message| message.contains(class.as_str()));
    let rank = |entry: &ExceptionMap| match &entry.class {
        _ if !entry.root_cause.as_ref().is_none_or(is_named) => None,
        Some(class) if is_named(class) => Some(0),
        Some(class) if class == RUNTIME_EXCEPTION[0] => Some(1),
        Some(class) => (entry.takes_subclasses && RUNTIME_EXCEPTION.contains(&class.as_str())).then_some(1),
        None => Some(2),
    };
    let fitting = node.exception_maps.iter().filter_map(|entry| Some((rank(entry)?, &entry.code)));
    if let Some((_, code)) = fitting.min_by_key(|(rank, _)| *rank) {
        (raised.kind, raised.code) = (RaisedKind::Error, Some(code.clone()));
    }
}

/// Flowable maps the exceptions of delegates and expressions, but not of scripts or decisions.
fn is_mappable(node: &Node) -> bool {
    let runs_code = node.service().is_some_and(|it| matches!(it.work, Work::Foreign | Work::Expression(_)));
    runs_code || matches!(node.element, Element::Call(_))
}

fn fit<'p>(process: &Process, trigger: &'p Trigger, raised: &Raised) -> Option<&'p Catcher> {
    match (trigger, raised.kind) {
        (Trigger::Error(catcher), RaisedKind::Error) | (Trigger::Escalation(catcher), RaisedKind::Escalation) => {
            let is_named = catcher.code == raised.code || catcher.id == raised.code;
            (catcher.code.is_none() || raised.code.is_none() || is_named).then_some(catcher)
        }
        (Trigger::Error(catcher), RaisedKind::Exception) if process.rules.catches_exceptions_by_class => {
            let class = catcher.code.as_deref()?;
            let is_general = RUNTIME_EXCEPTION.contains(&class);
            let is_named =
                class.contains('.') && raised.message.as_ref().is_some_and(|message| message.contains(class));
            (is_general || is_named).then_some(catcher)
        }
        _ => None,
    }
}

impl Run<'_> {
    /// Lets the model catch what the code of this token's node threw; false if it did.
    #[inline]
    pub(crate) fn guard(&mut self, token: TokenId, done: Step) -> Step<bool> {
        match done {
            Ok(()) => Ok(true),
            Err(thrown) => self.recover(token, thrown, false).map(|()| false),
        }
    }

    pub(crate) fn guard_listener(&mut self, token: TokenId, done: Step) -> Step<bool> {
        let Err(thrown) = done else { return Ok(true) };
        self.recover(token, thrown, self.process.rules.listener_errors_skip_own_boundary).map(|()| false)
    }

    fn recover(&mut self, token: TokenId, thrown: Thrown, skips_own: bool) -> Step {
        let mut raised = match &thrown {
            Thrown::Fault(_) => return Err(thrown),
            Thrown::BpmnError { code, message } => {
                Raised { kind: RaisedKind::Error, code: Some(code.clone()), message: message.clone() }
            }
            Thrown::Exception(reason) => {
                Raised { kind: RaisedKind::Exception, code: None, message: Some(reason.into()) }
            }
        };
        let may_catch =
            self.process.rules.catches_exceptions_by_class || !skips_own && is_mappable(self.node_of(token));
        if raised.kind == RaisedKind::Exception && !may_catch {
            return Err(thrown);
        }
        map_exception(self.node_of(token), &mut raised);
        match raised.kind {
            RaisedKind::Exception if self.propagate(token, &raised, skips_own, &Vars::new())?.is_none() => Err(thrown),
            RaisedKind::Exception => Ok(()),
            _ => self.raise_error(token, &raised, skips_own, &Vars::new()),
        }
    }

    /// An error with variables, from a worker, a person or a mock.
    pub(crate) fn throw_with(&mut self, token: TokenId, code: &Name, message: Option<&Name>, data: &Vars) -> Step {
        let raised = Raised { kind: RaisedKind::Error, code: Some(code.clone()), message: message.cloned() };
        if self.process.rules.outputs_filter_payload {
            return self.raise_error(token, &raised, false, data);
        }
        self.set_variables(token, data);
        self.raise_error(token, &raised, false, &Vars::new())
    }

    /// `data` is for the catching event alone.
    pub(super) fn raise_error(&mut self, token: TokenId, raised: &Raised, skips_own: bool, data: &Vars) -> Step {
        if self.propagate(token, raised, skips_own, data)?.is_some() {
            return Ok(());
        }
        let code = raised.code.as_deref().unwrap_or_default();
        if let Some(at) = self.seen(token).node() {
            self.host.observe(|| Observed::Uncaught(at, code.into()));
        }
        match self.process.dialect {
            _ if self.process.rules.uncaught_error_ends_token => self.end_at_error(token),
            Dialect::Flowable => exception(format!(
                "No catching boundary event found for error with errorCode '{code}', neither in same process nor in parent process"
            )),
            _ => exception(format!("Expected to throw an error event with the code '{code}', but it was not caught.")),
        }
    }

    fn end_at_error(&mut self, token: TokenId) -> Step {
        self.cancel_children(token)?;
        self.delete_task(token)?;
        self.close_waits(token);
        if std::mem::replace(&mut self.token_mut(token).phase, Phase::Ending) != Phase::Ending {
            self.run_listeners(token, &self.node_of(token).listeners, "end")?;
        }
        self.map_outputs(token)?;
        self.vacate(token, Exit::Completed);
        self.end(token)
    }

    /// Hands an error or escalation to the event that catches it, and says whether that interrupts.
    pub(super) fn propagate(
        &mut self,
        token: TokenId,
        raised: &Raised,
        skips_own: bool,
        data: &Vars,
    ) -> Step<Option<bool>> {
        if let Some(catch) = self.state.find_catch(self.process, token, raised, skips_own) {
            self.hand_over(token, catch, raised, data)?;
            return Ok(Some(self.process.node(catch.event).interrupts()));
        }
        let Some(caller) = self.ledger.caller else { return Ok(None) };
        let interrupts = self.host.surroundings.catches(caller, raised);
        if interrupts.is_some() || self.process.rules.raising_passes_outputs && raised.kind != RaisedKind::Exception {
            if interrupts == Some(true) && self.node_of(token).is_end() {
                self.token_mut(ROOT).number = Some(self.token(token).node);
            }
            let mut callee = self.as_callee();
            if self.process.rules.outputs_filter_payload {
                callee.vars = data.clone().into();
            }
            self.plan.tell(caller.instance, Notice::Raised { owner: caller.owner, callee, raised: raised.clone() });
        }
        Ok(interrupts)
    }

    fn hand_over(&mut self, from: TokenId, catch: Catch, raised: &Raised, data: &Vars) -> Step {
        let event = self.process.node(catch.event);
        let Some(Trigger::Error(catcher) | Trigger::Escalation(catcher)) = event.trigger() else { return Ok(()) };
        let code = if raised.code.is_some() && catcher.id == raised.code && catcher.code.is_some() {
            &catcher.code
        } else {
            &raised.code
        };
        let (code, message): (Value, Value) = (code.clone().into(), raised.message.clone().into());
        let mut vars = Vars::new();
        if !catcher.parameters.is_empty() {
            let mut source = data.clone();
            source.extend([("errorCode", code.clone()), ("errorMessage", message.clone())]);
            vars = self.pass_from(catch.token, &catcher.parameters, source)?;
        }
        vars.extend(catcher.message_variable.clone().map(|name| (name, message)));
        let is_placed = catcher.is_local || catcher.is_transient;
        vars.extend(catcher.code_variable.clone().filter(|_| !is_placed).map(|name| (name, code.clone())));
        self.set_variables(catch.token, &vars);
        let is_start = event.parent != self.node_of(catch.token).parent || catch.token == ROOT;
        let triggered = if self.process.rules.nested_error_start_spares_siblings && is_start {
            self.start_beside(from, catch, raised)?
        } else if self.process.rules.triggers_wait_their_turn && !is_placed {
            self.later(catch.token, Stage::Catch(catch.event));
            return Ok(());
        } else {
            self.trigger_event(catch.token, catch.event)?
        };
        if !self.state.tokens.contains(triggered) {
            return Ok(());
        }
        if let Some(name) = catcher.code_variable.clone().filter(|_| is_placed) {
            self.place(triggered, name, code, Placement { local: catcher.is_local, transient: catcher.is_transient });
        }
        if self.process.rules.outputs_filter_payload {
            self.hand_payload(triggered, catch.event, data);
        }
        Ok(())
    }

    /// Flowable's way into an error or escalation event sub-process.
    fn start_beside(&mut self, from: TokenId, catch: Catch, raised: &Raised) -> Step<TokenId> {
        if catch.token == ROOT || raised.kind != RaisedKind::Error {
            return self.trigger_event(catch.token, catch.event);
        }
        let parent = self.token(from).parent;
        self.cancel(if parent == catch.token || from == catch.token { from } else { parent })?;
        self.spawn_event_sub_process(catch.token, catch.event)
    }
}
