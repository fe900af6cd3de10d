//! Flowable's life cycle: a queue of transitions, and behind it a queue of evaluations.
//!
//! Each transition queues an evaluation of all sentries, which runs once no transition is left and
//! may queue more. When both queues are empty, evaluations that may also complete stages and the
//! case are repeated until one changes nothing.

mod aggregation;
mod completion;
mod dependents;
mod ending;
mod evaluation;
mod orphans;
mod repetition;
mod transition;

pub(crate) use ending::Ending;

use crate::life_cycle::{Phase, Transition};
use crate::model::Exit;
use crate::run::{Operation, Run};
use crate::state::{Id, ROOT};
use evaluation::Round;
use runthrough_core::{Moment, Status};
use runthrough_runtime::{Job, Step};
use std::collections::VecDeque;

#[derive(Debug, Clone, Copy)]
enum Move {
    /// Into this state; an instance for a collection's element has its counter already.
    Create {
        phase: Phase,
        counts: bool,
    },
    /// A copy that occurs in its listener's place is created without an evaluation.
    CreateQuietly,
    Activate,
    Enable,
    StartInJob,
    Start,
    /// Past the pause before the item.
    Work,
    InitStage,
    Initiate,
    Dismiss,
    Trigger,
    /// Completes or occurs, after any pause.
    Finish,
    End(Ending),
    EndInJob(Ending),
    EvaluateVariableListeners,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Agenda {
    moves: VecDeque<(Id, Move)>,
    rounds: VecDeque<Round>,
    /// Whether the host has yet to come back to the queues.
    is_draining: bool,
    /// Whether anything has happened since the last evaluation that could complete.
    is_involved: bool,
    /// Whether the last evaluation changed nothing, and nothing has changed since.
    is_quiet: bool,
    /// How deep `cmmn:isStageCompletable()` is nested in the rules that it evaluates.
    depth: u8,
}

impl Agenda {
    #[inline]
    pub fn stir(&mut self) {
        self.is_quiet = false;
    }
}

impl Run<'_> {
    fn agenda(&mut self) -> &mut Agenda {
        &mut self.fleeting().agenda
    }

    fn queue(&mut self, id: Id, next: Move) {
        self.agenda().stir();
        self.agenda().moves.push_back((id, next));
    }

    /// Goes on with this move at once, or after the pause if this is the moment for one.
    fn proceed(&mut self, id: Id, moment: Moment, next: Move) -> Step {
        if self.pauses(id, moment) {
            self.agenda().moves.push_front((id, next));
            return Ok(());
        }
        self.make_move(id, next)
    }

    pub(crate) fn queue_start(&mut self, id: Id) {
        self.queue(id, Move::Start);
    }

    pub(crate) fn queue_trigger(&mut self, id: Id) {
        self.queue(id, Move::Trigger);
    }

    pub(crate) fn queue_finish(&mut self, id: Id) {
        self.queue(id, Move::Finish);
    }

    pub(crate) fn queue_exit(&mut self, id: Id) {
        self.queue(id, Move::End(Ending::Exit(Exit::default())));
    }

    pub(crate) fn queue_evaluation_of_variables(&mut self) {
        self.queue(ROOT, Move::EvaluateVariableListeners);
        self.queue_round(Round::default());
    }

    fn queue_round(&mut self, round: Round) {
        self.agenda().is_involved |= !round.completes;
        self.agenda().rounds.push_back(round);
    }

    pub(crate) fn start_queued(&mut self) -> Step {
        self.set_phase(ROOT, Phase::Active);
        if self.item_of(ROOT).starts_in_job {
            self.open_job(ROOT, Job::Enter);
            return Ok(());
        }
        self.queue(ROOT, Move::Start);
        self.notify(ROOT, Phase::New, Phase::Active)
    }

    pub(crate) fn start_after_job(&mut self, id: Id) {
        self.queue(id, if id == ROOT { Move::Start } else { Move::Activate });
    }

    /// The caller no longer wants the case.
    pub(crate) fn cancel(&mut self) {
        if self.ledger.status == Status::Running {
            self.queue(ROOT, Move::End(Ending::Terminate));
        }
    }

    pub(crate) fn plan_drain(&mut self) {
        if !std::mem::replace(&mut self.agenda().is_draining, true) {
            self.next(Operation::Drain);
        }
    }

    /// Works the queues off, but lets the host pause, or tell another instance, in between.
    pub(crate) fn drain(&mut self) -> Step {
        while self.plan.next.is_empty() && self.host.ambient.paused.is_none() {
            if let Some((id, next)) = self.agenda().moves.pop_front() {
                self.count(1)?;
                self.agenda().stir();
                let moved = self.make_move(id, next);
                self.account(id, moved)?;
            } else if let Some(round) = self.agenda().rounds.pop_front() {
                self.evaluate_case(round)?;
            } else {
                self.agenda().is_draining = false;
                self.drop_remains();
                return Ok(());
            }
        }
        self.next(Operation::Drain);
        Ok(())
    }

    /// Plans one more evaluation that may complete stages; false if the case is stable.
    pub(crate) fn evaluate_until_stable(&mut self) -> Step<bool> {
        if !std::mem::take(&mut self.agenda().is_involved) {
            self.update_overviews()?;
            return Ok(false);
        }
        self.evaluate_variable_listeners();
        self.queue_round(Round { event: None, completes: true });
        self.plan_drain();
        Ok(true)
    }

    fn make_move(&mut self, id: Id, next: Move) -> Step {
        match next {
            Move::Create { phase, counts } => self.create(id, phase, counts),
            Move::CreateQuietly => self.create_quietly(id),
            Move::Activate => self.activate(id),
            Move::Enable => {
                self.change(id, Transition::Enable, Phase::Enabled)?;
                self.forget_sentries(id);
                Ok(())
            }
            Move::StartInJob => {
                self.change(id, Transition::AsyncActivate, Phase::AsyncActive)?;
                self.open_job(id, Job::Enter);
                Ok(())
            }
            Move::Start => {
                if id != ROOT {
                    self.change(id, Transition::Start, Phase::Active)?;
                    self.forget_sentries(id);
                }
                self.proceed(id, Moment::Before, Move::Work)
            }
            Move::Work => self.work(id).and_then(|()| self.check_overview(id)),
            Move::InitStage => self.init_stage(id),
            Move::Initiate => self.change(id, Transition::Initiate, Phase::Available),
            Move::Dismiss => self.change(id, Transition::Dismiss, Phase::Unavailable),
            Move::Trigger => self.trigger_listener(id),
            // A listener is never active, so it is entered when it occurs.
            Move::Finish if self.at(id).visit.is_none() && self.item_of(id).occurs() => {
                self.enter(id);
                self.proceed(id, Moment::Before, Move::Finish)
            }
            Move::Finish => {
                self.host.ambient.skip = false;
                let ending = if self.item_of(id).occurs() { Ending::Occur } else { Ending::Complete };
                self.proceed(id, Moment::After, Move::End(ending))
            }
            Move::End(ending) if id == ROOT => self.end_case(ending),
            Move::End(ending) => self.end(id, ending),
            Move::EndInJob(ending) => {
                self.change(id, Transition::AsyncLeave, Phase::AsyncLeaving)?;
                self.at_mut(id).rare_mut().leaving = Some(ending);
                self.open_job(id, Job::Leave);
                Ok(())
            }
            Move::EvaluateVariableListeners => {
                self.evaluate_variable_listeners();
                Ok(())
            }
        }
    }

    pub(crate) fn end_after_job(&mut self, id: Id) {
        let ending = self.at_mut(id).rare_mut().leaving.take().unwrap_or(Ending::Complete);
        self.queue(id, Move::End(ending));
    }
}
