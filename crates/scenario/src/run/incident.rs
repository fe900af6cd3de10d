//! Incidents: each one that arises must be expected.

use super::{Ran, Run};
use crate::{Action, Check, Failure, NodeRef, Place, Step};
use runthrough_core::{Answer, Incident, Name, What};

pub(super) struct Raised<'s> {
    incident: Incident,
    /// The step in which it arose.
    place: &'s Place,
    expected: bool,
}

impl<'s> Run<'s, '_> {
    /// Fails for an incident that nothing has expected and, unless this is the end, nothing can.
    #[inline]
    pub(super) fn no_stray_incident(&mut self, at_end: bool) -> Ran {
        if self.record.trace.new_incidents.is_empty() && self.raised.is_empty() {
            return Ok(());
        }
        self.note_incidents();
        let Some(stray) = self.raised.iter().position(|raised| !raised.expected) else { return Ok(()) };
        let expects = |step: &Step| matches!(&step.action, Action::Expect(all) if all.iter().any(|it| matches!(it.check, Check::Incident { .. })));
        if !at_end && self.script.steps.iter().any(|step| step.any(&expects)) {
            return Ok(());
        }
        self.raised[stray].expected = true;
        let Raised { incident, place, .. } = &self.raised[stray];
        let id = &self.catalog[incident.node].id;
        let failure = Failure::new(place, format!("unexpected incident at {id}: {}", incident.reason))
            .remedy(format!("if it is intended, add `- expect: {{incident: {{at: {id}}}}}`"));
        Err(self.fail(self.located(failure, Some(incident.node))))
    }

    fn note_incidents(&mut self) {
        for index in std::mem::take(&mut self.record.trace.new_incidents) {
            let event = &self.record.trace.events[index];
            let What::Incident(node, reason) = &event.what else { continue };
            let step = self.step_of(index);
            // A `fail` step asks for its incident.
            let expected =
                step.is_some_and(|it| matches!(&it.action, Action::Work(at, Answer::Fail { .. }) if at.means(*node)));
            let incident = Incident { instance: event.instance, node: *node, reason: reason.clone() };
            self.raised.push(Raised { incident, place: step.map_or(self.frame.place, |step| &step.place), expected });
        }
    }

    pub(super) fn incident(&mut self, place: &Place, at: Option<&NodeRef>, reason: Option<&Name>) -> Ran {
        self.note_incidents();
        let open = self.view()?.incidents;
        let fits = |incident: &&Incident| {
            at.is_none_or(|at| at.means(incident.node)) && reason.is_none_or(|it| incident.reason.contains(it.as_str()))
        };
        let mut found = false;
        for incident in open.iter().filter(fits) {
            found = true;
            self.raised.iter_mut().filter(|raised| raised.incident == *incident).for_each(|it| it.expected = true);
        }
        if found {
            return Ok(());
        }
        let at = at.map(|at| format!(" at {}", at.text)).unwrap_or_default();
        let reason = reason.map(|reason| format!(" that says {reason:?}")).unwrap_or_default();
        let found = if open.is_empty() { "there is none" } else { "no open one fits" };
        Err(self.fail(
            self.with_incidents(Failure::new(place, format!("expected an incident{at}{reason}, but {found}")), &open),
        ))
    }

    pub(super) fn no_incident(&mut self, place: &Place) -> Ran {
        let open = self.view()?.incidents;
        if open.is_empty() {
            return Ok(());
        }
        Err(self.fail(self.with_incidents(Failure::new(place, "expected no incident, but there is one"), &open)))
    }

    fn with_incidents(&self, failure: Failure, open: &[Incident]) -> Failure {
        let shown = |incident: &Incident| format!("at {}: {}", self.catalog[incident.node].id, incident.reason);
        open.iter().take(5).fold(failure, |failure, incident| failure.detail("actual", shown(incident)))
    }
}
