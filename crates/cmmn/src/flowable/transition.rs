//! What every transition does, and the way from creation to the start.

use super::evaluation::Round;
use super::{Ending, Move};
use crate::life_cycle::{Phase, Transition};
use crate::model::{Element, Exit};
use crate::run::Run;
use crate::state::{Id, ROOT};
use runthrough_core::{ModelKind, Value, Vars};
use runthrough_runtime::{Step, Thrown, exception};

impl Run<'_> {
    /// Flowable makes a transition even where its own table says that it is not possible; only the
    /// item's element is then not told.
    pub(super) fn is_possible(&self, id: Id, transition: Transition) -> bool {
        use Transition::*;
        let possible: &[Transition] = match (self.item_of(id).listener().is_some(), self.at(id).phase) {
            (_, Phase::New) => &[Create],
            (true, Phase::Unavailable) => &[Initiate, Terminate, Exit],
            (true, Phase::Available) => &[Dismiss, Terminate, Occur, Exit],
            (true, _) => &[],
            (_, Phase::WaitingForRepetition) => &[Create, Exit],
            (_, Phase::Available) => &[Start, Enable, Exit],
            (_, Phase::Enabled) => &[Exit],
            (_, Phase::Active) => &[Complete, Terminate, Exit, AsyncLeave],
            (_, Phase::AsyncLeaving) => &[Complete, Terminate, Exit],
            _ => &[],
        };
        possible.contains(&transition)
    }

    pub(super) fn change(&mut self, id: Id, transition: Transition, phase: Phase) -> Step {
        let old = self.at(id).phase;
        if self.is_possible(id, transition) {
            self.tell_element(id, transition)?;
        }
        self.set_phase(id, phase);
        self.notify(id, old, phase)?;
        let event = self.item_of(id).is_source.then_some((id, transition));
        self.queue_round(Round { event, completes: false });
        Ok(())
    }

    fn tell_element(&mut self, id: Id, transition: Transition) -> Step {
        let is_cut_short = matches!(transition, Transition::Exit | Transition::Terminate);
        match &self.item_of(id).element {
            Element::Listener(listener) => self.move_subscription(id, listener, transition),
            Element::Human(_) if is_cut_short => self.delete_task(id),
            Element::Human(_) if transition == Transition::Complete => self.note_completer(id),
            Element::Call(call) if is_cut_short && self.at(id).phase == Phase::Active => {
                if call.kind == ModelKind::Case && transition == Transition::Exit {
                    self.take_outputs_so_far(id)?;
                }
                self.cancel_callee(id);
                Ok(())
            }
            Element::Stage(_) if is_cut_short => self.cut_children_short(id, transition),
            _ => Ok(()),
        }
    }

    /// The listeners of a child that cannot follow, even one that has just completed, hear of it all the same.
    fn cut_children_short(&mut self, stage: Id, transition: Transition) -> Step {
        let ending = if transition == Transition::Exit { Ending::Exit(Exit::default()) } else { Ending::Terminate };
        for child in self.at(stage).children.clone() {
            if self.is_possible(child, transition) {
                self.queue(child, Move::End(ending));
            } else {
                self.notify(child, self.at(child).phase, Phase::Terminated)?;
            }
        }
        Ok(())
    }

    /// Runs the life cycle listeners for this change of state.
    pub(super) fn notify(&mut self, id: Id, from: Phase, to: Phase) -> Step {
        for it in self.item_of(id).listeners.iter().filter(|_| from != to) {
            let fits = [(&it.from, from), (&it.to, to)];
            if fits.iter().all(|(wanted, phase)| wanted.as_ref().is_none_or(|wanted| wanted == phase.name())) {
                let told = self.tell(id, &it.listener, to.name());
                self.account(id, told)?;
            }
        }
        Ok(())
    }

    /// A new instance with its name, which is not yet among its parent's children.
    pub(super) fn instantiate(&mut self, parent: Id, item: u32, locals: Vars, forgives_name: bool) -> Step<Id> {
        let id = self.spawn(parent, item);
        for (name, value) in locals.iter() {
            self.set_local(id, name.clone(), value.clone());
        }
        if let Some(name) = &self.case.item(item).name {
            self.at_mut(id).name = match name.text(&mut self.seen(id)) {
                Ok(None) | Err(Thrown::Exception(_)) if forgives_name => Some(name.source.clone()),
                Ok(None) => self.account(id, exception(format!("the name {} is null", name.source)))?,
                other => self.account(id, other)?,
            };
        }
        Ok(id)
    }

    pub(super) fn queue_creation(&mut self, id: Id) {
        let is_conditional = self.item_of(id).available_condition().is_some();
        let phase = if is_conditional { Phase::Unavailable } else { Phase::Available };
        self.queue(id, Move::Create { phase, counts: true });
    }

    pub(super) fn create(&mut self, id: Id, phase: Phase, counts: bool) -> Step {
        self.change(id, Transition::Create, phase)?;
        if counts {
            self.count_repetition(id)?;
        }
        self.check_overview(id)
    }

    pub(super) fn create_quietly(&mut self, id: Id) -> Step {
        self.set_phase(id, Phase::Available);
        self.notify(id, Phase::New, Phase::Available)?;
        self.count_repetition(id)
    }

    pub(super) fn activate(&mut self, id: Id) -> Step {
        let item = self.item_of(id);
        let next = if item.starts_in_job && self.at(id).phase != Phase::AsyncActive {
            Move::StartInJob
        } else if self.rule_holds(id, item.control.manual.as_ref())? {
            Move::Enable
        } else {
            Move::Start
        };
        self.queue(id, next);
        Ok(())
    }

    pub(crate) fn queue_children(&mut self, stage: Id) -> Step {
        if stage != ROOT {
            self.queue(stage, Move::InitStage);
            return Ok(());
        }
        self.create_children(ROOT)?;
        self.queue_round(Round::default());
        Ok(())
    }

    pub(super) fn init_stage(&mut self, stage: Id) -> Step {
        let old = self.at(stage).phase;
        self.set_phase(stage, Phase::Active);
        self.notify(stage, old, Phase::Active)?;
        self.create_children(stage)
    }

    /// A sentry in another stage may have made some of them already.
    fn create_children(&mut self, stage: Id) -> Step {
        let existing: Vec<_> = self.state.children(stage).map(|(_, child)| child.item).collect();
        let items = self.item_of(stage).stage().into_iter().flat_map(|stage| &stage.children);
        for &item in items.filter(|item| !existing.contains(item)) {
            let spreads = self.case.item(item).repetition().is_some_and(|rule| rule.collection.is_some());
            let child = self.instantiate(stage, item, Vars::new(), spreads)?;
            self.state.link(child);
            self.queue_creation(child);
        }
        Ok(())
    }

    pub(super) fn check_overview(&mut self, id: Id) -> Step {
        let Some(shown) = &self.item_of(id).in_overview else { return Ok(()) };
        match shown.evaluate(&mut self.seen(id))? {
            Value::Bool(_) => Ok(()),
            other => exception(format!(
                "Include in stage overview expression does not resolve to a boolean value {}: {other}",
                shown.source
            )),
        }
    }
}
