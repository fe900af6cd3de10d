//! What a participant knows at one place in one state, for guards and assignments.

use super::Viewpoint;
use super::state::{Frame, Phase};
use crate::model::{ParticipantIx, StepIx, VariableIx};
use crate::xpath::{Datum, Expression, Gap, Knowledge, Status};
use runthrough_core::{Fault, FaultKind, NodeId, Time};

pub struct Place<'a> {
    pub viewpoint: &'a Viewpoint<'a>,
    pub root: &'a Frame,
    pub path: &'a [usize],
    pub since: Option<Time>,
}

impl Place<'_> {
    /// With state off, no guard is known.
    pub fn test(&self, guard: &Expression) -> Result<Result<bool, Gap>, Fault> {
        match self.viewpoint.evaluates_state {
            true => self.unbroken(guard, guard.truth(self)),
            false => Ok(Err(Gap::Unknown)),
        }
    }

    pub fn value(&self, source: &Expression) -> Result<Datum, Fault> {
        match self.viewpoint.evaluates_state {
            true => Ok(self.unbroken(source, source.datum(self))?.unwrap_or(Datum::Unknown)),
            false => Ok(Datum::Unknown),
        }
    }

    fn unbroken<T>(&self, expression: &Expression, result: Result<T, Gap>) -> Result<Result<T, Gap>, Fault> {
        let Err(Gap::Broken(problem)) = result else { return Ok(result) };
        let message = format!("cannot evaluate `{}`: {problem}", runthrough_source::excerpt(&expression.text));
        let fault = Fault::new(FaultKind::Unsupported, message).remedy("mend it, or run with evaluate_state off");
        Err(Fault { at: expression.node.map(|index| NodeId { model: self.viewpoint.id, index }), ..fault })
    }
}

impl Knowledge for Place<'_> {
    fn plays(&self, players: &[ParticipantIx]) -> bool {
        players.contains(&self.viewpoint.projection.participant)
    }

    fn variable(&self, variable: VariableIx) -> Result<&Datum, Gap> {
        let (depth, home) = self.root.home(self.viewpoint.model, self.path, variable);
        let gap = if self.viewpoint.projection.writes.contains(&home) { Gap::Unset } else { Gap::Unknown };
        self.root.at(&self.path[..depth]).variables.get(&home).ok_or(gap)
    }

    fn now(&self) -> Time {
        self.viewpoint.now
    }

    fn since(&self) -> Time {
        self.since.unwrap_or(self.viewpoint.now)
    }

    fn wake_at(&self, time: Time) {
        self.viewpoint.wake_at(time);
    }

    fn exception(&self) -> Option<&str> {
        self.root.lineage(self.path).into_iter().rev().find_map(|frame| match &frame.phase {
            Phase::Handling(exception) => exception.as_deref(),
            _ => None,
        })
    }

    fn status(&self, choreography: &str, instance: Option<&str>) -> Option<Status> {
        let model = self.viewpoint.model;
        let is_meant = |step: StepIx| {
            model.call(step).is_some_and(|call| {
                model.blocks[call.block].name == choreography
                    && instance.is_none_or(|id| call.instance.as_deref() == Some(id))
            })
        };
        self.root.lineage(self.path).into_iter().rev().find_map(|frame| {
            let running = frame.children.iter().any(|child| child.caller.is_some_and(is_meant));
            let ended = frame.performed.iter().rev().find(|(step, _)| is_meant(**step));
            running.then_some(Status::Running).or(ended.map(|(_, (status, _))| *status))
        })
    }
}
