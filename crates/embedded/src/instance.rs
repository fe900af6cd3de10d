//! An instance of any notation. This is the one place that tells the notations apart.

use crate::models::{Embedded, Model};
use runthrough_bpmn as bpmn;
use runthrough_cmmn as cmmn;
use runthrough_core::{InstanceId, NodeId, Time, Value, Vars};
use runthrough_runtime::{Digest, Host, Ledger, Notice, Plan, Raised, Step};

#[derive(Debug, Clone)]
pub struct Instance {
    pub ledger: Ledger,
    pub body: Body,
    /// Whether the open transaction has it in its journal.
    pub is_journaled: bool,
}

#[derive(Debug, Clone)]
pub enum Body {
    Process(bpmn::State),
    Case(cmmn::State),
    /// A decision that a command evaluated, with its input.
    Decision(Vars),
}

/// A notation's own operation.
#[derive(Debug, Clone)]
pub enum Op {
    Process(bpmn::Op),
    Case(cmmn::Op),
}

/// What an instance is asked to do.
#[derive(Debug)]
pub enum Request<'r> {
    Perform(Op),
    Receive(Notice),
    /// The agenda is empty.
    Rest,
    /// Turns this wait into an incident.
    GiveUp(u32, String),
    /// Gives how often the job with this serial may run.
    Attempts(u32, &'r mut u32),
    Evaluate(u32, &'r str, &'r mut Value),
}

/// Takes what an instance has planned; the flag says whether its dialect works depth first.
pub trait Planner {
    fn take<O>(&mut self, plan: &mut Plan<O>, wrap: fn(O) -> Op, depth_first: bool);

    /// The plan's only operation, if the agenda would give it straight back.
    fn hand_back<O>(&mut self, plan: &mut Plan<O>, depth_first: bool) -> Option<O>;
}

impl Instance {
    pub fn new(ledger: Ledger, models: &Embedded) -> Instance {
        let body = match models.models.get(ledger.model.0 as usize) {
            Some(Model::Process(_)) => Body::Process(bpmn::State::default()),
            Some(Model::Case(_)) => Body::Case(cmmn::State::default()),
            None => Body::Decision(Vars::new()),
        };
        Instance { ledger, body, is_journaled: false }
    }

    fn model<'m>(&self, models: &'m Embedded) -> Option<&'m Model> {
        models.models.get(self.ledger.model.0 as usize)
    }

    #[inline]
    pub fn serve(
        &mut self,
        request: Request<'_>,
        models: &Embedded,
        host: Host<'_>,
        planner: &mut impl Planner,
    ) -> Step {
        match (self.model(models), &mut self.body) {
            (Some(Model::Process(process)), Body::Process(state)) => {
                let mut plan = Plan::default();
                let Host { instance, ambient, setup, surroundings, trace } = host;
                let host = Host { instance, ambient, setup, surroundings, trace };
                let mut run = bpmn::Run { process, state, ledger: &mut self.ledger, host, plan: &mut plan };
                match request {
                    Request::Perform(Op::Process(op)) => run.perform(op)?,
                    Request::Perform(Op::Case(_)) => unreachable!("an instance gets back only what it planned"),
                    Request::Receive(notice) => run.receive(notice)?,
                    Request::Rest => run.rest()?,
                    Request::GiveUp(serial, reason) => run.give_up(serial, reason),
                    Request::Attempts(serial, attempts) => *attempts = run.attempts(serial)?,
                    Request::Evaluate(scope, text, value) => *value = run.evaluate(scope, text)?,
                }
                while run.host.ambient.paused.is_none()
                    && let Some(op) = planner.hand_back(run.plan, process.is_depth_first())
                {
                    run.perform(op)?;
                }
                planner.take(&mut plan, Op::Process, process.is_depth_first());
                Ok(())
            }
            (Some(Model::Case(case)), Body::Case(state)) => {
                let mut plan = Plan::default();
                let Host { instance, ambient, setup, surroundings, trace } = host;
                let host = Host { instance, ambient, setup, surroundings, trace };
                let mut run = cmmn::Run { case, state, ledger: &mut self.ledger, host, plan: &mut plan };
                match request {
                    Request::Perform(Op::Case(op)) => run.perform(op)?,
                    Request::Perform(Op::Process(_)) => unreachable!("an instance gets back only what it planned"),
                    Request::Receive(notice) => run.receive(notice)?,
                    Request::Rest => run.rest()?,
                    Request::GiveUp(serial, reason) => run.give_up(serial, reason),
                    Request::Attempts(serial, attempts) => *attempts = run.attempts(serial),
                    Request::Evaluate(scope, text, value) => *value = run.evaluate(scope, text)?,
                }
                planner.take(&mut plan, Op::Case, false);
                Ok(())
            }
            (_, body) => crate::decide::serve(request, body, models, host),
        }
    }

    /// Whether [`Request::Rest`] may find something to do.
    pub fn is_restless(&self, models: &Embedded) -> bool {
        match self.model(models) {
            Some(Model::Process(process)) => bpmn::Run::is_restless(process),
            Some(Model::Case(_)) => true,
            None => false,
        }
    }

    pub fn is_process(&self) -> bool {
        matches!(self.body, Body::Process(_))
    }

    pub fn commit_body(&mut self) {
        match &mut self.body {
            Body::Process(state) => state.commit(),
            Body::Case(state) => state.commit(),
            Body::Decision(_) => {}
        }
    }

    pub fn roll_back_body(&mut self) {
        match &mut self.body {
            Body::Process(state) => state.roll_back(),
            Body::Case(state) => state.roll_back(),
            Body::Decision(_) => {}
        }
    }

    /// Whether it catches what the callee of this owner raises, and if so, whether that interrupts.
    pub fn catches(&self, models: &Embedded, owner: u32, raised: &mut Raised) -> Option<bool> {
        match (self.model(models), &self.body) {
            (Some(Model::Process(process)), Body::Process(state)) => state.catches(process, owner, raised),
            _ => None,
        }
    }

    /// All variables that are visible from this scope; `None` if it has ended.
    pub fn variables(&self, scope: u32) -> Option<Vars> {
        match &self.body {
            Body::Process(state) => state.has_scope(scope).then(|| state.shown(scope)),
            Body::Case(state) => state.has_scope(scope).then(|| state.shown(scope)),
            Body::Decision(input) => Some(input.clone()),
        }
    }

    pub fn has_scope(&self, scope: u32) -> bool {
        match &self.body {
            Body::Process(state) => state.has_scope(scope),
            Body::Case(state) => state.has_scope(scope),
            Body::Decision(_) => true,
        }
    }

    /// Adds what `waiting_at` and `states` list.
    pub fn describe(&self, id: InstanceId, models: &Embedded, explains: bool, view: &mut runthrough_core::View) {
        match (self.model(models), &self.body) {
            (Some(Model::Process(process)), Body::Process(state)) => {
                view.waiting.extend(state.waiting(process).map(|node: NodeId| (id, node)));
            }
            (Some(Model::Case(case)), Body::Case(state)) => state.describe(case, &self.ledger, id, explains, view),
            _ => {}
        }
    }

    pub fn fingerprint(
        &self,
        models: &Embedded,
        now: Time,
        callee: &dyn Fn(InstanceId) -> u128,
        matters: &dyn Fn(&str) -> bool,
    ) -> u128 {
        let body = match (self.model(models), &self.body) {
            (_, Body::Process(state)) => state.fingerprint(&self.ledger, now, callee, matters),
            (Some(Model::Case(case)), Body::Case(state)) => state.fingerprint(case, &self.ledger, now, callee),
            _ => return 0,
        };
        Digest::of((self.ledger.model, self.ledger.status, &self.ledger.business_key, body))
    }
}
