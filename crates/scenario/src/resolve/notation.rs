//! Keys that the suite's kind of model would pass over, and expectations that it could not fail.

use crate::{Action, Check, Passage, Place, Sort, Step, Suite};
use runthrough_core::{Catalog, ModelKind, NodeId, NodeKind, Trigger};
use runthrough_source::Diagnostic;

pub(super) fn idle_keys(suite: &Suite, catalog: &Catalog) -> Vec<Diagnostic> {
    let (is_machine, notation) = match catalog.models.first().map(|outline| outline.kind) {
        Some(ModelKind::StateMachine) => (true, "a state machine"),
        Some(ModelKind::Choreography) => (false, "a choreography"),
        _ => return Vec::new(),
    };
    let mut errors = Vec::new();
    let mut refuse = |place: &Place, what: &str| {
        errors.push(place.error(format!("{what} has no effect on {notation}")).remedy("remove it"));
    };
    // A choreography's mocks and users serve the processes that play its participants.
    for (key, place) in suite.keys.iter().filter(|(key, _)| key == "dialect" || is_machine && key == "users") {
        refuse(place, &format!("`{key}`"));
    }
    for mock in suite.scripts().flat_map(|script| script.mock_keys.iter()).filter(|_| is_machine) {
        refuse(&mock.place, if mock.is_bean { "a bean" } else { "a mock" });
    }
    suite.each_step(|step| match &step.action {
        Action::Expect(expectations) => {
            for expectation in expectations {
                match expectation.check {
                    Check::Offers(Sort::Task | Sort::Job, _) => refuse(&expectation.place, "a list of tasks or jobs"),
                    Check::Offers(Sort::Timer, _) if !is_machine => refuse(&expectation.place, "`timers`"),
                    Check::NoIncident => refuse(&expectation.place, "`incident`"),
                    Check::Counts(Passage::Cancelled, _) => refuse(&expectation.place, "`cancelled`"),
                    _ => {}
                }
            }
        }
        Action::User(_) if !is_machine => refuse(&step.place, "`user`"),
        Action::Do(..) | Action::Group { .. } if is_machine => {}
        _ if step.actor.is_some() => refuse(&step.place, "`as` on this step"),
        _ => {}
    });
    errors
}

/// `rejected: {status: 404}` says that an element does not wait now. Of one that never does, that cannot fail.
pub(super) fn never_waits(step: &Step, catalog: &Catalog) -> Option<Diagnostic> {
    use NodeKind::*;
    let (Action::Work(node, _) | Action::Timer(node) | Action::Activate(node) | Action::Occur(node)) = &step.action
    else {
        return None;
    };
    let may_wait = |id: &NodeId| {
        let (node, model) = (&catalog[*id], catalog[id.model].kind);
        match step.action {
            Action::Timer(_) => node.trigger == Some(Trigger::Timer) || node.kind == State,
            Action::Activate(_) => model == ModelKind::Case || model == ModelKind::Process && node.parent.is_some(),
            Action::Occur(_) => model == ModelKind::Case,
            _ => !matches!(node.kind, StartEvent | CatchEvent | BoundaryEvent | Gateway | Rule | State | Interaction),
        }
    };
    let expects_none = step.rejected.as_ref().is_some_and(|it| it.status == Some(404));
    (expects_none && !node.ids.is_empty() && !node.ids.iter().any(may_wait)).then(|| {
        let error = step.place.error(format!("`{step}` can never be done, so this checks nothing"));
        error.remedy("use the verb that suits this element, or expect `waiting_at`")
    })
}

/// A count that is 0 whatever happens.
pub(super) fn never_counted(check: &Check, catalog: &Catalog) -> Option<Diagnostic> {
    let Check::Counts(passage, counts) = check else { return None };
    let is_passed_by = |id: &NodeId| {
        matches!((catalog[*id].kind, passage), (NodeKind::Participant, _) | (NodeKind::Rule, Passage::Cancelled))
    };
    let (node, _) = counts.iter().find(|(node, _)| !node.ids.is_empty() && node.ids.iter().all(is_passed_by))?;
    let error = node.place.error(format!("`{}` is never counted here, so this checks nothing", node.text));
    Some(error.remedy("use `visited`, with a rule or with a task of the participant"))
}
