//! Making one move.

use super::Viewpoint;
use super::knowledge::Place;
use super::moves::Move;
use super::state::{Frame, Phase, State, Token};
use crate::coverage::Mark;
use crate::model::{Call, Delay, Kind, LinkIx, Raise, StepIx};
use crate::projection::View;
use crate::xpath::{Datum, Status};
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind, Name};
use std::collections::BTreeMap;

static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_PERFORM_DEPTH", 200);

/// Where moves lead.
#[derive(Default)]
pub struct Successors {
    pub states: Vec<State>,
    /// An exception that the participant raised and nothing caught. The state that raised it is gone.
    pub unhandled: Option<Name>,
}

impl Viewpoint<'_> {
    pub(super) fn apply(
        &self,
        mut state: State,
        path: &[usize],
        made: Move,
        out: &mut Successors,
    ) -> Result<(), Fault> {
        let frame = state.root.at_mut(path);
        match made {
            Move::Pass(index) => {
                let token = frame.tokens.remove(index);
                let step = self.model.step_at(token.link);
                state.trail.extend(step.node.map(Mark::node));
                match &step.kind {
                    Kind::Raise(raise) => return self.raise(state, path, raise, token, out),
                    _ => self.pass(&mut state, path, token)?,
                }
            }
            Move::Take(index, link) => {
                let token = frame.tokens.remove(index);
                state.trail.extend(self.model.step_at(token.link).node.map(Mark::node));
                self.take(&mut state, path, link, token.assumed)?;
            }
            Move::Join(join, mut tokens, marks) => {
                tokens.sort_unstable();
                tokens.into_iter().rev().for_each(|index| _ = frame.tokens.remove(index));
                state.trail.extend(marks.into_iter().chain(self.model.steps[join].node.map(Mark::node)));
                self.go_on(&mut state, path, join, true)?;
            }
            Move::Return => self.leave(&mut state, path, 0, true)?,
            Move::Handle(handler) => {
                frame.abandon();
                frame.phase = Phase::Handling(None);
                self.take(&mut state, path, handler, true)?;
            }
        }
        out.states.push(state);
        Ok(())
    }

    fn pass(&self, state: &mut State, path: &[usize], token: Token) -> Result<(), Fault> {
        let (at, participant) = (self.model.links[token.link].to, self.projection.participant);
        let step = &self.model.steps[at];
        let mut assumed = token.assumed;
        match &step.kind {
            Kind::Call(_) if self.projection.views[at] == View::Skipped => assumed = true,
            Kind::Call(call) => return self.call(state, path, at, call, assumed),
            Kind::Leave(exit) => return self.leave(state, path, *exit, assumed),
            Kind::Finalize { block, finalizer, instance } => {
                let is_meant = |step: StepIx| {
                    let call = self.model.call(step);
                    call.is_some_and(|call| call.block == *block && (instance.is_none() || call.instance == *instance))
                };
                let mut performed = state.root.at_mut(path).performed.iter_mut();
                if let Some((call, (status, variables))) =
                    performed.find(|(step, (status, _))| *status == Status::Succeeded && is_meant(**step))
                {
                    *status = Status::Finalized;
                    let (caller, binder, variables) = (Some(at), Some(*call), std::mem::take(variables));
                    let frame = Frame {
                        block: *block,
                        caller,
                        binder,
                        variables,
                        phase: Phase::Finalizing,
                        ..Frame::default()
                    };
                    return self.enter(state, path, frame, *finalizer, assumed);
                }
            }
            Kind::Assign { at, target, source } if self.evaluates_state && at.contains(&participant) => {
                let place = Place { viewpoint: self, root: &state.root, path, since: None };
                let datum = source.as_ref().map_or(Ok(Datum::Unknown), |source| place.value(source))?;
                state.root.write(self.model, path, *target, datum);
            }
            Kind::Message(message, _) => assumed |= !self.model.messages[*message].involves(participant),
            Kind::Timer(_) => assumed |= token.time.is_none(),
            Kind::Unseen | Kind::Wait(_) => assumed = true,
            _ => {}
        }
        self.go_on(state, path, at, assumed)
    }

    /// Puts a token on each link out of the step. The last token to end takes its frame along.
    pub(super) fn go_on(&self, state: &mut State, path: &[usize], step: StepIx, assumed: bool) -> Result<(), Fault> {
        let step = &self.model.steps[step];
        if step.next.is_empty() && state.root.at(path).is_done() {
            return self.leave(state, path, 0, assumed || self.projection.forks[step.block]);
        }
        step.next.iter().try_for_each(|link| self.take(state, path, *link, assumed))
    }

    pub(super) fn take(&self, state: &mut State, path: &[usize], link: LinkIx, assumed: bool) -> Result<(), Fault> {
        let (flow, to) = (self.model.links[link].flow, self.model.links[link].to);
        state.trail.extend(flow.map(|flow| Mark::flow(self.model, flow)));
        let due = |delay: &Delay| match delay {
            Delay::After(period) => self.now.plus(*period),
            Delay::Until(deadline) => Some(*deadline),
            Delay::Computed(_) => None,
        };
        let kind = &self.model.steps[to].kind;
        let time = match kind {
            Kind::Timer(Delay::Computed(source)) => {
                match (Place { viewpoint: self, root: &state.root, path, since: None }).value(source)? {
                    Datum::Unknown => None,
                    datum => {
                        let delay = datum.value().as_str().and_then(Delay::parse).ok_or_else(|| {
                            let message =
                                format!("`{}` is {}, not a duration or a deadline", source.text, datum.value());
                            Fault::new(FaultKind::Unsupported, message).remedy("give a value such as PT5M")
                        })?;
                        due(&delay)
                    }
                }
            }
            Kind::Timer(delay) => due(delay),
            Kind::Wait(guard) if guard.uses.duration => Some(self.now),
            _ => None,
        };
        // Where the flag is not read, it must not tell states apart.
        let is_read = !matches!(self.projection.views[to], View::Own(..) | View::Open(_) | View::Endless)
            && !matches!(kind, Kind::Join | Kind::InclusiveJoin | Kind::Wait(_));
        state.root.at_mut(path).put(Token { link, assumed: assumed && is_read, time });
        Ok(())
    }

    fn call(&self, state: &mut State, path: &[usize], step: StepIx, call: &Call, assumed: bool) -> Result<(), Fault> {
        let block = &self.model.blocks[call.block];
        let frame = state.root.at_mut(path);
        if self.is_tail_call(frame, step, call) {
            frame.variables.retain(|variable, _| call.bindings.iter().any(|(free, _)| free == variable));
            return self.take(state, path, block.entry, assumed);
        }
        let since = block.complete.as_ref().is_some_and(|condition| condition.uses.duration).then_some(self.now);
        let frame = Frame { block: call.block, caller: Some(step), binder: Some(step), since, ..Frame::default() };
        self.enter(state, path, frame, block.entry, assumed)
    }

    /// A choreography that loops by performing itself last needs no new frame.
    fn is_tail_call(&self, frame: &Frame, mut step: StepIx, call: &Call) -> bool {
        let block = &self.model.blocks[call.block];
        let outer = frame.binder.and_then(|binder| self.model.call(binder)).map_or(&[][..], |outer| &outer.bindings);
        let is_plain = call.block == frame.block
            && frame.is_done()
            && block.handlers.is_empty()
            && block.complete.is_none()
            && !block.remembered
            && call.bindings.iter().all(|(free, own)| free == own)
            && outer.iter().all(|(free, _)| call.bindings.contains(&(*free, *free)));
        for _ in 0..self.model.steps.len() {
            match self.model.steps[step].next[..] {
                [] => return is_plain,
                [link] if is_plain && matches!(self.model.step_at(link).kind, Kind::Pass) => {
                    step = self.model.links[link].to
                }
                _ => break,
            }
        }
        false
    }

    fn enter(&self, state: &mut State, path: &[usize], frame: Frame, link: LinkIx, assumed: bool) -> Result<(), Fault> {
        if path.len() as u64 >= DEPTH.get() {
            let message = format!("choreographies are performed within each other more than {} deep", DEPTH.get());
            return Err(Fault::new(FaultKind::Limit, message).remedy(DEPTH.how_to_raise()));
        }
        let children = &mut state.root.at_mut(path).children;
        children.push(frame);
        let inner = [path, &[children.len() - 1]].concat();
        self.take(state, &inner, link, assumed)
    }

    fn leave(&self, state: &mut State, path: &[usize], exit: usize, assumed: bool) -> Result<(), Fault> {
        let Some((index, above)) = path.split_last() else {
            state.root.abandon();
            return Ok(());
        };
        let parent = state.root.at_mut(above);
        let frame = parent.children.remove(*index);
        let caller = frame.caller.expect("only the root has no caller");
        if self.model.blocks[frame.block].remembered && frame.phase != Phase::Finalizing {
            let ended = match frame.phase {
                Phase::Running => (Status::Succeeded, frame.variables),
                _ => (Status::Failed, BTreeMap::new()),
            };
            parent.performed.insert(caller, ended);
        }
        match self.model.steps[caller].next.get(exit) {
            Some(link) => self.take(state, above, *link, assumed),
            None => self.go_on(state, above, caller, assumed),
        }
    }

    /// Unwinds to the first handler that may catch the exception, and to later ones while that is in doubt.
    fn raise(
        &self,
        mut state: State,
        path: &[usize],
        raise: &Raise,
        token: Token,
        out: &mut Successors,
    ) -> Result<(), Fault> {
        let own = raise.causes.iter().find(|(participant, _)| *participant == self.projection.participant);
        let name = own.map_or(&raise.name, |(_, name)| name);
        for depth in (0..=path.len()).rev() {
            let (path, frame) = (&path[..depth], state.root.at_mut(&path[..depth]));
            frame.abandon();
            if std::mem::replace(&mut frame.phase, Phase::Handling(Some(name.clone()))) != Phase::Running {
                continue;
            }
            for handler in self.model.blocks[frame.block].handlers.iter().filter(|handler| handler.catches(name)) {
                let place = Place { viewpoint: self, root: &state.root, path, since: None };
                let catches = handler.guard.as_ref().map_or(Ok(Ok(true)), |guard| place.test(guard))?;
                if catches != Ok(false) {
                    let mut handling = state.clone();
                    self.take(&mut handling, path, handler.entry, token.assumed)?;
                    out.states.push(handling);
                }
                if catches == Ok(true) {
                    return Ok(());
                }
            }
        }
        match self.is_certain(&token) {
            true => out.unhandled = Some(name.clone()),
            false => out.states.push(state),
        }
        Ok(())
    }
}
