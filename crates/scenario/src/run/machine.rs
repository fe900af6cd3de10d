//! The steps of state machines: a suite's `do`, and those of LetsFlow's features.

use super::check::claims;
use super::pause::Need;
use super::{Ran, Run};
use crate::resolve::{is_same_file, unknown_party};
use crate::{Claim, Deed, Failure, NodeRef, Place, Play, Step, listed};
use runthrough_core::{
    Command, Delivery, Entry, Fault, FaultKind, Given, InstanceId, ModelId, Name, NodeId, Outcome, Value, Vars, Verb,
};
use std::path::Path;

const MOST_REMARKS: usize = 10;

impl<'s> Run<'s, '_> {
    pub(super) fn do_action(&mut self, step: &'s Step, name: &Name, response: Option<&Given>, ahead: Need<'s>) -> Ran {
        let (to, response) = (self.instance()?, response.map(|given| self.value(given)).transpose()?);
        let action = Delivery::Action { to, name: name.clone(), user: Vars::new(), response };
        let command = self.command(step, Verb::Deliver(action))?;
        // The actor may be the default one, or that of an enclosing step.
        if let Some((message, remedy)) = unknown_party(self.catalog, command.actor.as_deref().unwrap_or("actor")) {
            return Err(self.fault(Fault::new(FaultKind::Misuse, message).remedy(remedy)));
        }
        self.issue(step, &command, ahead)
    }

    pub(super) fn predicted(&mut self, place: &Place, expected: &[NodeRef]) -> Ran {
        let instance = self.instance()?;
        let states = self.prediction(instance)?;
        if states.len() == expected.len() && expected.iter().zip(&states).all(|(wanted, state)| wanted.means(*state)) {
            return Ok(());
        }
        let failure = Failure::new(place, "other states are predicted")
            .detail("expected", format!("[{}]", listed(expected.iter().map(|state| &state.text), 30)))
            .detail("actual", format!("[{}]", listed(states.iter().map(|state| &self.catalog[*state].id), 30)));
        Err(self.fail(failure))
    }

    fn prediction(&mut self, instance: InstanceId) -> Ran<Vec<NodeId>> {
        let unable = || Fault::new(FaultKind::Unsupported, "only a state machine predicts its states");
        self.ask(|engine| engine.predict(instance)?.ok_or_else(unable))
    }

    /// Nothing settles after these steps: in LetsFlow's tests only a step makes a timeout fire.
    pub(super) fn play(&mut self, play: &'s Play) -> Ran {
        if let Some((file, cast)) = &play.creates {
            let start = Verb::Start { model: self.model_in(file)?, entry: Entry::Cast, business_key: None };
            let first_event = self.record.trace.events.len();
            self.apply(&Command::with(start, cast.clone()))?;
            let started = self.record.trace.since(first_event).first().map(|event| event.instance);
            self.named.extend(started.map(|instance| (&play.process, instance)));
        }
        match &play.deed {
            Deed::Load(file) => self.model_in(file).map(drop),
            Deed::Bind => Ok(()),
            Deed::Do { action, party, user, response } => {
                let to = self.turn_to(&play.process);
                let delivery =
                    Delivery::Action { to, name: action.clone(), user: user.clone(), response: response.clone() };
                let command = Command { actor: Some(party.clone()), ..Verb::Deliver(delivery).into() };
                if let Outcome::Refused(refusal) = self.apply(&command)? {
                    self.remark(&format!("`{action}` was skipped: {}", refusal.reason));
                }
                Ok(())
            }
            Deed::Pass(_, processes) if processes.is_empty() => {
                self.remark("no time passed, since a process begins only with its first action or check");
                Ok(())
            }
            Deed::Pass(seconds, processes) => processes.iter().try_for_each(|process| {
                let instance = self.turn_to(process);
                self.apply(&Verb::TimeOut(instance, *seconds).into()).map(drop)
            }),
            Deed::Claim(claim) => {
                let instance = self.turn_to(&play.process);
                let process = self.ask(|engine| engine.evaluate(instance.scope(), "@"))?;
                let predicted =
                    if matches!(claim, Claim::Predicted(_)) { self.prediction(instance)? } else { Vec::new() };
                let predicted = Value::list(predicted.iter().map(|state| self.catalog[*state].id.clone().into()));
                let failure = claims::refute(claim, &process, &predicted, self.frame.place);
                failure.map_or(Ok(()), |failure| Err(self.fail(failure)))
            }
        }
    }

    /// Notes what a step did not do, for a later failure to show.
    fn remark(&mut self, text: &str) {
        if self.notes.len() == MOST_REMARKS {
            self.notes.remove(0);
        }
        self.notes.push(format!("line {}: {text}", self.frame.place.line));
    }

    /// Makes this the process that a failure describes.
    fn turn_to(&mut self, process: &Name) -> InstanceId {
        self.latest = self.named.get(process).copied();
        self.latest.expect("the reader has a step create each process before it is used")
    }

    /// Models that `--model` has put in place of the feature's own are known by their names.
    fn model_in(&mut self, file: &Path) -> Ran<ModelId> {
        let same = |alike: &dyn Fn(&Path) -> bool| self.catalog.iter().find(|(_, outline)| alike(&outline.file));
        let found = same(&|own| own == file).or_else(|| same(&|own| is_same_file(own, file)));
        let found = found.or_else(|| same(&|own| own.file_stem() == file.file_stem()));
        found.map(|(model, _)| model).ok_or_else(|| {
            let fault = Fault::new(FaultKind::Misuse, format!("{} is not among the models", file.display()));
            self.fault(fault.remedy("a file given with --model must have the name of the one that it replaces"))
        })
    }
}
