//! Camunda 7's life cycle: each transition is made at once, inside the one that causes it.
//!
//! The engine does so by calling methods. Here each such call is an operation on the host's stack,
//! so that a pause can keep them and no model can exhaust the real stack.

mod sentries;
mod stage;
mod transition;

use crate::life_cycle::{Phase, Transition};
use crate::run::{Operation, Run};
use crate::state::{Change, Id, ROOT};
use runthrough_core::{Moment, Name, Value};
use runthrough_runtime::Step;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub(crate) enum Call {
    /// Creates a new child, if its stage is still active.
    Launch,
    /// Sets the state, and plans all that belongs to the transition.
    Change(Transition),
    /// Runs the item's listener at this position.
    Listen(Transition, usize),
    /// The last of them has run.
    Listened,
    Repeat(Transition),
    /// Tells the sentries of the item's stage.
    Announce(Transition),
    /// What the transition leads to.
    Follow(Transition),
    /// Past the pause before the item.
    Work,
    /// Completes the item, unless it has ended meanwhile.
    Done,
    Finish,
    /// Past the pause after the item.
    Complete,
    /// Ends a child of a stage that is being terminated.
    CutShort,
    FireIfParts,
    CompleteIfDone,
    /// Lets the item exit or enter by one of these sentries, if its state allows that.
    Exit(Arc<[u32]>),
    Enter(Arc<[u32]>),
    Write(Box<(Name, Value)>),
    /// Runs the variable listeners.
    Watch(Box<Change>),
    /// Tells the sentries of a changed variable.
    Reconsider(Box<Change>),
}

impl Run<'_> {
    pub(crate) fn nest(&mut self, id: Id, call: Call) {
        self.next(Operation::Nested(id, call));
    }

    pub(crate) fn start_nested(&mut self) {
        self.nest(ROOT, Call::Change(Transition::Create));
    }

    pub(crate) fn start_manually(&mut self, id: Id) {
        self.nest(id, Call::Change(Transition::ManualStart));
    }

    /// Goes on with this call, after the pause if this is the moment for one.
    fn nest_past(&mut self, id: Id, moment: Moment, call: Call) {
        self.pauses(id, moment);
        self.nest(id, call);
    }

    fn is_active(&self, id: Id) -> bool {
        self.at(id).phase == Phase::Active
    }

    pub(crate) fn make_call(&mut self, id: Id, call: Call) -> Step {
        let can_finish = self.at(id).phase == if self.item_of(id).occurs() { Phase::Available } else { Phase::Active };
        match call {
            Call::Launch if self.is_active(self.at(id).parent) && self.at(id).phase == Phase::New => {
                self.transit(id, Transition::Create)?;
            }
            Call::Change(transition) => self.transit(id, transition)?,
            Call::Listen(transition, position) => {
                self.tell(id, &self.item_of(id).listeners[position].listener, transition.name())?;
            }
            Call::Listened => _ = self.fleeting().notifying.pop(),
            Call::Repeat(transition) => self.repeat(id, transition)?,
            Call::Announce(transition) => self.hear_child(id, transition)?,
            Call::Follow(transition) => self.follow(id, transition)?,
            Call::Work if can_finish => self.work(id)?,
            Call::Work => self.host.ambient.skip = false,
            Call::Done if can_finish => self.nest_past(id, Moment::After, Call::Complete),
            Call::Finish => self.nest_past(id, Moment::After, Call::Complete),
            Call::Complete => self.complete(id)?,
            Call::CutShort if !self.at(id).phase.is_terminal() => self.cut_short(id)?,
            Call::FireIfParts if self.is_active(id) => self.fire_if_parts(id)?,
            Call::CompleteIfDone => self.complete_if_done(id)?,
            Call::Exit(sentries) => self.exit_if_named(id, &sentries)?,
            Call::Enter(sentries) => self.enter_if_named(id, &sentries)?,
            Call::Write(entry) => self.set_variable(id, entry.0, entry.1),
            Call::Watch(change) => self.run_variable_listeners(&change)?,
            Call::Reconsider(change) => self.hear_variable(&change)?,
            Call::Launch | Call::Done | Call::CutShort | Call::FireIfParts => {}
        }
        Ok(())
    }
}
