//! The silent moves that a state allows.
//!
//! A forced move loses nothing by being made at once, so only the first one found is followed. An optional
//! move may not have happened yet, so the state before it stays possible.

use super::Viewpoint;
use super::knowledge::Place;
use super::state::{Frame, Path, Phase, Token};
use crate::coverage::Mark;
use crate::model::{Guard, Kind, LinkIx, StepIx};
use crate::projection::View;
use crate::xpath::Gap;
use runthrough_core::Fault;
use smallvec::{SmallVec, smallvec};

/// How often a choreography performs itself with no event between, before it waits for one.
const SILENT_RECURSION: usize = 16;

#[derive(Debug, Clone)]
pub enum Move {
    /// The token of this index passes its step.
    Pass(usize),
    /// The token of this index takes one link of its choice.
    Take(usize, LinkIx),
    /// These tokens, after passing these marks, pass this join.
    Join(StepIx, Vec<usize>, Vec<Mark>),
    /// The frame ends.
    Return,
    /// The frame gives way to the handler behind this link.
    Handle(LinkIx),
}

/// Alternatives, of which one happens.
pub type Moves = SmallVec<[Move; 2]>;

impl Viewpoint<'_> {
    pub(super) fn forced(&self, root: &Frame) -> Result<Option<(Path, Moves)>, Fault> {
        let mut visit = |frame: &Frame, path: &Path| {
            self.forced_in(root, frame, path).map(|moves| Some((path.clone(), moves?))).transpose()
        };
        let found = root.find(&mut Path::new(), &mut visit).transpose()?;
        // An inclusive join goes last: it must see where all other tokens come to rest.
        Ok(found.or_else(|| {
            let mut visit = |frame: &Frame, path: &Path| Some((path.clone(), smallvec![self.inclusive_join(frame)?]));
            (!self.projection.upstream.is_empty()).then(|| root.find(&mut Path::new(), &mut visit))?
        }))
    }

    fn forced_in(&self, root: &Frame, frame: &Frame, path: &Path) -> Result<Option<Moves>, Fault> {
        if frame.is_done() {
            return Ok((!path.is_empty()).then(|| smallvec![Move::Return]));
        }
        if self.completion(root, frame, path)? == Some(Ok(true)) {
            return Ok(Some(smallvec![Move::Return]));
        }
        for (index, token) in frame.tokens.iter().enumerate() {
            let at = self.model.links[token.link].to;
            let (step, place) = (&self.model.steps[at], Place { viewpoint: self, root, path, since: token.time });
            let passes = match (&self.projection.views[at], &step.kind) {
                (View::Own(..) | View::Open(_) | View::Endless, _) | (_, Kind::InclusiveJoin) => false,
                (View::Pump(filled), _) => !self.is_saturated(frame, |step| filled.contains(&step)),
                (_, Kind::Choice { .. }) => return self.branches(&place, index, &step.next).map(Some),
                (_, Kind::Join) if token.link == step.inputs[0] => {
                    match step.inputs.iter().map(|link| frame.token_on(*link)).collect() {
                        Some(tokens) => return Ok(Some(smallvec![Move::Join(at, tokens, Vec::new())])),
                        None => false,
                    }
                }
                (_, Kind::Join) => false,
                (View::Silent, Kind::Call(call)) => {
                    let lineage = root.lineage(path);
                    lineage.iter().filter(|above| above.block == call.block && !above.touched).count()
                        < SILENT_RECURSION
                }
                (_, Kind::Wait(guard)) => !matches!(place.test(guard)?, Ok(false) | Err(Gap::Unset)),
                (_, Kind::Timer(_)) => {
                    token.time.into_iter().for_each(|due| self.wake_at(due));
                    token.time.is_none_or(|due| due <= self.now)
                }
                (_, Kind::Leave(_) | Kind::Raise(_)) => self.is_certain(token),
                _ => true,
            };
            if passes {
                return Ok(Some(smallvec![Move::Pass(index)]));
            }
        }
        Ok(None)
    }

    /// Whether the participant knows that this token cuts its block short now.
    pub(super) fn is_certain(&self, token: &Token) -> bool {
        match &self.model.step_at(token.link).kind {
            Kind::Raise(raise) if !raise.causes.is_empty() => {
                raise.causes.iter().any(|(participant, _)| *participant == self.projection.participant)
            }
            _ => !token.assumed,
        }
    }

    /// What is known of the frame's completion condition, if one applies.
    fn completion(&self, root: &Frame, frame: &Frame, path: &Path) -> Result<Option<Result<bool, Gap>>, Fault> {
        let applies = frame.phase == Phase::Running && root.touched && !frame.is_done();
        let condition = self.model.blocks[frame.block].complete.as_ref().filter(|_| applies);
        condition.map(|condition| Place { viewpoint: self, root, path, since: frame.since }.test(condition)).transpose()
    }

    /// Two spare copies of what a pump makes are enough: it goes round again once an event takes one.
    fn is_saturated(&self, frame: &Frame, fills: impl Fn(StepIx) -> bool) -> bool {
        let mut twins = frame.tokens.windows(2).filter(|pair| pair[0].link == pair[1].link);
        let mut spare: Vec<_> =
            frame.children.iter().filter(|child| !child.touched).flat_map(|child| child.caller).collect();
        spare.sort_unstable();
        twins.any(|pair| fills(self.model.links[pair[0].link].to))
            || spare.windows(2).any(|pair| pair[0] == pair[1] && fills(pair[0]))
    }

    fn branches(&self, place: &Place<'_>, token: usize, links: &[LinkIx]) -> Result<Moves, Fault> {
        let mut open = Moves::new();
        for &link in links {
            let (is_open, is_last) = match &self.model.links[link].guard {
                Guard::Open => (true, false),
                Guard::If(guard) => place.test(guard)?.map_or((true, false), |truth| (truth, truth)),
                Guard::Eventually(guard) => (true, place.test(guard)? == Ok(true)),
                Guard::Otherwise => (open.is_empty(), true),
            };
            open.extend(is_open.then_some(Move::Take(token, link)));
            if is_last {
                break;
            }
        }
        Ok(open)
    }

    /// As in BPMN 2.0, a token holds the join up if it can reach an empty input but no filled one.
    fn inclusive_join(&self, frame: &Frame) -> Option<Move> {
        let places = frame.tokens.iter().map(|token| self.model.links[token.link].to);
        let mut joins = places.clone().filter(|step| matches!(self.model.steps[*step].kind, Kind::InclusiveJoin));
        joins.find_map(|join| {
            let inputs = &self.model.steps[join].inputs;
            let (filled, empty): (Vec<_>, Vec<_>) = inputs.iter().partition(|link| frame.token_on(**link).is_some());
            let reaches = |step: StepIx, links: &[LinkIx]| {
                links.iter().any(|link| self.projection.upstream[link].contains(&step))
            };
            let mut others = places.clone().chain(frame.children.iter().flat_map(|child| child.caller));
            let is_held_up = others.any(|step| reaches(step, &empty) && !reaches(step, &filled));
            (!is_held_up)
                .then(|| Move::Join(join, filled.iter().flat_map(|link| frame.token_on(*link)).collect(), Vec::new()))
        })
    }

    /// For a state with no forced move.
    pub(super) fn optional(&self, root: &Frame) -> Result<Vec<(Path, Move)>, Fault> {
        let mut moves = Vec::new();
        let fault = root.find(&mut Path::new(), &mut |frame, path| {
            let mut offer = |found: Move| moves.push((path.clone(), found));
            for (index, token) in frame.tokens.iter().enumerate() {
                if matches!(self.model.step_at(token.link).kind, Kind::Leave(_) | Kind::Raise(_)) {
                    offer(Move::Pass(index));
                }
            }
            self.open_joins(frame).into_iter().for_each(&mut offer);
            if frame.phase == Phase::Running && root.touched && !frame.is_done() {
                self.projection.surprises[frame.block].iter().for_each(|handler| offer(Move::Handle(*handler)));
            }
            match self.completion(root, frame, path) {
                Ok(Some(Err(Gap::Unknown))) => offer(Move::Return),
                Ok(_) => {}
                Err(fault) => return Some(fault),
            }
            None
        });
        fault.map_or(Ok(moves), Err)
    }

    /// The joins that go through if choices that are still open turn towards them.
    fn open_joins(&self, frame: &Frame) -> Vec<Move> {
        let mut routes = Vec::new();
        for (index, token) in frame.tokens.iter().enumerate() {
            if let View::Open(open) = &self.projection.views[self.model.links[token.link].to] {
                let to_joins = open.iter().filter(|route| !self.projection.is_own(self.model.links[route.end].to));
                routes.extend(to_joins.map(|route| (index, route)));
            }
        }
        let mut joins: Vec<StepIx> = routes.iter().map(|(_, route)| self.model.links[route.end].to).collect();
        joins.sort_unstable();
        joins.dedup();
        let supplied = |join: StepIx| {
            let (mut tokens, mut marks) = (Vec::new(), Vec::new());
            for &input in &self.model.steps[join].inputs {
                let token = frame.token_on(input).or_else(|| {
                    let (token, route) =
                        routes.iter().find(|(token, route)| route.end == input && !tokens.contains(token))?;
                    marks.extend(&route.marks);
                    Some(*token)
                });
                tokens.push(token?);
            }
            Some(Move::Join(join, tokens, marks))
        };
        joins.into_iter().filter_map(supplied).collect()
    }
}
