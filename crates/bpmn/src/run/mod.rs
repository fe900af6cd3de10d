//! Moving tokens: what happens at every node, whatever its kind.

mod cancel;
mod context;
mod enter;
mod execution;
mod instance;
mod leave;
mod listeners;
mod mapping;
mod mocking;
mod variables;
mod waits;

use crate::model::{Node, Process};
use crate::state::{State, Token, TokenId};
use runthrough_runtime::{Host, Ledger, Notice, Plan, Step, Thrown, WaitKind, Work};
use smallvec::SmallVec;

/// The flows that a token leaves by.
pub type Flows = SmallVec<[u32; 4]>;

/// One small step of one token. It is dropped if the token has been cancelled meanwhile.
#[derive(Debug, Clone)]
pub struct Op {
    token: TokenId,
    stage: Stage,
}

/// The places at which a token's way through a node can be put off, in their order.
#[derive(Debug, Clone)]
pub(crate) enum Stage {
    /// Goes on the agenda to arrive, once conditional events have had their turn.
    Approach,
    Arrive,
    /// The start listeners have run.
    Open,
    Execute,
    /// Past the pause before the node.
    Work,
    /// The node's logic is done, and what it told others has been heard.
    Done,
    Leave,
    /// The end listeners have run.
    Close(Option<Box<Flows>>),
    /// Past the pause after the node.
    Depart(Option<Box<Flows>>),
    Take(u32),
    End,
    /// A terminate end event clears its scope.
    Sweep,
    /// The process's start listeners have run; this start event is next.
    Launch(u32),
    /// Evaluates the conditional event that has the wait with this serial.
    Evaluate(u32),
    /// Triggers this event of the token, unless the token has moved on.
    Catch(u32),
}

/// One instance at work.
pub struct Run<'r> {
    pub process: &'r Process,
    pub state: &'r mut State,
    pub ledger: &'r mut Ledger,
    pub host: Host<'r>,
    pub plan: &'r mut Plan<Op>,
}

impl<'r> Run<'r> {
    pub fn perform(&mut self, op: Op) -> Step {
        if !self.state.tokens.contains(op.token) {
            return Ok(());
        }
        let done = self.advance(op.token, op.stage);
        self.account(op.token, done)
    }

    pub fn receive(&mut self, notice: Notice) -> Step {
        let (token, done) = match notice {
            Notice::Begin(beginning) => return self.begin(beginning),
            Notice::Cancel => return self.cancel_instance(),
            Notice::TerminateAll => return self.terminate_all(),
            Notice::Set { scope, data } => return self.amend(scope, &data),
            Notice::Post { serial, data } => return self.post(serial, data),
            Notice::Answer { serial, answer, data, as_form } => match self.ledger.waits.get(serial) {
                Some(wait) => (wait.owner, self.answer(serial, &answer, data, as_form)),
                None => return Ok(()),
            },
            Notice::Returned { owner, .. } | Notice::Raised { owner, .. } if !self.state.tokens.contains(owner) => {
                return Ok(());
            }
            Notice::Returned { owner, callee } => (owner, self.callee_returned(owner, &callee)),
            Notice::Raised { owner, callee, raised } => (owner, self.callee_raised(owner, &callee, &raised)),
        };
        self.account(token, done)
    }

    /// Looks again, now that the agenda is empty, at what waits without a trigger of its own.
    pub fn rest(&mut self) -> Step {
        if self.has_changes() {
            self.dispatch_changes();
        }
        if self.process.has_inclusive_join && self.process.rules.revisits_inclusive_joins {
            self.revisit_inclusive_joins()?;
        }
        if self.process.has_overviews {
            self.update_all_overviews()?;
        }
        Ok(())
    }

    /// Whether [`rest`](Self::rest) may find something to do.
    pub fn is_restless(process: &Process) -> bool {
        process.watches_variables
            || process.has_overviews
            || process.has_inclusive_join && process.rules.revisits_inclusive_joins
    }

    #[inline(always)]
    fn advance(&mut self, token: TokenId, stage: Stage) -> Step {
        match stage {
            Stage::Approach => {
                self.later(token, Stage::Arrive);
                Ok(())
            }
            Stage::Arrive => self.arrive(token),
            Stage::Open => self.open(token),
            Stage::Execute => self.execute(token),
            Stage::Work => self.work(token),
            Stage::Done => self.leave(token),
            Stage::Leave => self.finish(token, self.node_of(token)),
            Stage::Close(flows) => self.close(token, flows),
            Stage::Depart(flows) => self.depart(token, flows),
            Stage::Take(flow) => self.take(token, flow),
            Stage::End => self.end(token),
            Stage::Sweep => self.sweep(token),
            Stage::Launch(start) => self.launch(start),
            Stage::Evaluate(serial) => self.evaluate_condition(serial),
            Stage::Catch(event) if self.listens_for(token, event) => self.trigger_event(token, event).map(drop),
            Stage::Catch(_) => Ok(()),
        }
    }

    /// Notes where a failure arose, or, in Camunda 8, leaves the token there with an incident.
    #[inline(always)]
    fn account(&mut self, token: TokenId, done: Step) -> Step {
        done.or_else(|thrown| self.fail(token, thrown))
    }

    #[cold]
    fn fail(&mut self, token: TokenId, thrown: Thrown) -> Step {
        let Some(node) =
            self.state.tokens.get(token).map(|token| token.node).filter(|node| *node != self.process.root())
        else {
            return Err(thrown);
        };
        match thrown {
            Thrown::Exception(reason) if self.process.rules.failures_become_incidents => {
                self.state.tokens[token].phase = crate::state::Phase::Active;
                let serial = self.open_wait(token, node, WaitKind::Stuck);
                self.give_up(serial, reason);
                Ok(())
            }
            thrown => {
                self.host.blame(self.process.node_id(node));
                Err(thrown)
            }
        }
    }

    /// Goes on at once, unless conditional events must first see changed variables.
    pub(crate) fn proceed(&mut self, token: TokenId, stage: Stage) -> Step {
        if self.process.rules.conditions_follow_variables && self.has_changes() {
            self.dispatch_changes();
        }
        if self.plan.next.is_empty() {
            return self.advance(token, stage);
        }
        self.next(token, stage);
        Ok(())
    }

    /// Whether the token may pass the stages of this node in one go.
    #[inline(always)]
    pub(crate) fn may_hurry(&self, node: &Node) -> bool {
        node.is_bare && self.host.ambient.stops.is_empty() && self.plan.next.is_empty()
    }

    #[inline]
    pub(crate) fn next(&mut self, token: TokenId, stage: Stage) {
        self.plan.next.push(Work::Own(Op { token, stage }));
    }

    #[inline(always)]
    pub(crate) fn later(&mut self, token: TokenId, stage: Stage) {
        self.plan.later.push(Op { token, stage });
    }

    /// Plans steps that are to run in this order, though Camunda 7 takes the last planned first.
    pub(crate) fn later_in_order(&mut self, steps: impl DoubleEndedIterator<Item = (TokenId, Stage)>) {
        let ops = steps.map(|(token, stage)| Op { token, stage });
        if self.process.rules.depth_first { self.plan.later.extend(ops.rev()) } else { self.plan.later.extend(ops) }
    }

    #[inline(always)]
    pub(crate) fn token(&self, token: TokenId) -> &Token {
        &self.state.tokens[token]
    }

    #[inline(always)]
    pub(crate) fn token_mut(&mut self, token: TokenId) -> &mut Token {
        &mut self.state.tokens[token]
    }

    #[inline(always)]
    pub(crate) fn node_of(&self, token: TokenId) -> &'r Node {
        self.process.node(self.state.tokens[token].node)
    }
}
