//! The transitions of one plan item instance.

use super::Call;
use crate::life_cycle::{Phase, Transition};
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_core::Moment;
use runthrough_runtime::{Step, exception};

/// The status with which the REST interface refuses a transition.
const ILLEGAL: u16 = 403;

impl Run<'_> {
    pub(super) fn transit(&mut self, id: Id, transition: Transition) -> Step {
        let item = self.item_of(id);
        // The engine counts an item's listeners in the item, so it loses its place in those that run.
        if self.fleeting().notifying.contains(&id) {
            let (transition, id) = (transition.name(), &item.id);
            return exception(format!(
                "Could not perform transition '{transition}' on '{id}' from within its own listener."
            ));
        }
        let phase = match transition {
            Transition::Create if id == ROOT => Phase::Active,
            Transition::Create => {
                self.at_mut(id).is_required = self.rule_holds(id, item.control.required.as_ref())?;
                Phase::Available
            }
            Transition::Enable => Phase::Enabled,
            Transition::Start => Phase::Active,
            Transition::ManualStart => self.ensure(id, Phase::Enabled, transition).map(|()| Phase::Active)?,
            Transition::Complete | Transition::Occur => Phase::Completed,
            _ => Phase::Terminated,
        };
        self.set_phase(id, phase);
        let hears =
            |position: &usize| [transition.name(), "all"].contains(&item.listeners[*position].listener.event.as_str());
        let positions: Vec<_> = (0..item.listeners.len()).filter(hears).collect();
        if !positions.is_empty() {
            self.fleeting().notifying.push(id);
            positions.into_iter().for_each(|position| self.nest(id, Call::Listen(transition, position)));
            self.nest(id, Call::Listened);
        }
        // An item that its stage's completion ends tells nobody.
        if id != ROOT && transition != Transition::ParentComplete {
            if item.repetition().is_some() {
                self.nest(id, Call::Repeat(transition));
            }
            if item.is_source {
                self.nest(id, Call::Announce(transition));
            }
        }
        self.nest(id, Call::Follow(transition));
        Ok(())
    }

    fn ensure(&mut self, id: Id, expected: Phase, transition: Transition) -> Step {
        let phase = self.at(id).phase;
        if phase == expected {
            return Ok(());
        }
        self.host.refuse(
            ILLEGAL,
            format!(
                "Could not perform transition '{}' on case execution '{}': it must be {}, but it is {}.",
                transition.name(),
                self.item_of(id).id,
                expected.name(),
                phase.name()
            ),
        )
    }

    pub(super) fn repeat(&mut self, id: Id, transition: Transition) -> Step {
        let item = self.item_of(id);
        let Some(rule) = item.repetition() else { return Ok(()) };
        let is_due = match item.entry.is_empty() {
            true => rule.after.iter().any(|event| event == transition.name()),
            false => matches!(transition, Transition::Enable | Transition::Start | Transition::Occur),
        };
        if is_due && self.rule_holds(id, Some(&rule.condition))? {
            let next = self.spawn(self.at(id).parent, self.at(id).item);
            self.state.link(next);
            self.nest(next, Call::Launch);
        }
        Ok(())
    }

    pub(super) fn follow(&mut self, id: Id, transition: Transition) -> Step {
        match transition {
            Transition::Create if id != ROOT => {
                let instance = self.at(id);
                if instance.phase == Phase::Available && (instance.is_admitted || self.item_of(id).entry.is_empty()) {
                    self.admit(id)?;
                }
            }
            Transition::Create | Transition::Start | Transition::ManualStart if self.is_active(id) => {
                self.nest_past(id, Moment::Before, Call::Work);
            }
            Transition::Create | Transition::Start | Transition::ManualStart | Transition::Enable => {}
            // A terminated case never returns, so that its caller waits for ever.
            _ if id == ROOT => {
                self.conclude();
                if transition == Transition::Complete {
                    self.return_to_caller();
                }
            }
            _ => self.child_ended(id, transition),
        }
        Ok(())
    }

    /// An available item's entry criteria are satisfied.
    pub(super) fn admit(&mut self, id: Id) -> Step {
        let item = self.item_of(id);
        if item.occurs() {
            self.enter(id);
            self.nest_past(id, Moment::Before, Call::Work);
            return Ok(());
        }
        let is_manual = self.rule_holds(id, item.control.manual.as_ref())?;
        self.transit(id, if is_manual { Transition::Enable } else { Transition::Start })
    }

    pub(super) fn complete(&mut self, id: Id) -> Step {
        if self.item_of(id).occurs() {
            self.ensure(id, Phase::Available, Transition::Occur)?;
            return self.transit(id, Transition::Occur);
        }
        self.ensure(id, Phase::Active, Transition::Complete)?;
        if let Some(child) = self.holding_open(id, true) {
            let (stage, child) = (&self.item_of(id).id, &self.item_of(child).id);
            return self
                .host
                .refuse(ILLEGAL, format!("Could not complete '{stage}': its child '{child}' is active or required."));
        }
        self.notify_task(id, "complete")?;
        for child in self.at(id).children.clone() {
            self.nest(child, Call::Change(Transition::ParentComplete));
        }
        self.nest(id, Call::Change(Transition::Complete));
        Ok(())
    }

    /// An exit criterion, or the end of its stage, terminates the item. Its children go first.
    pub(super) fn cut_short(&mut self, id: Id) -> Step {
        self.set_phase(id, Phase::Terminating);
        self.delete_task(id)?;
        if self.has_open_child(id) {
            self.at(id).children.clone().into_iter().for_each(|child| self.nest(child, Call::CutShort));
        } else {
            self.terminate(id);
        }
        Ok(())
    }

    pub(super) fn terminate(&mut self, id: Id) {
        let transition = match id {
            ROOT => Transition::Terminate,
            _ if self.item_of(id).occurs() => Transition::ParentTerminate,
            _ => Transition::Exit,
        };
        self.nest(id, Call::Change(transition));
    }
}
