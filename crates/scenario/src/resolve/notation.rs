//! Keys that the suite's kind of model would pass over, and expectations that it could not fail.

use crate::{Action, Check, Passage, Place, Sort, Suite};
use runthrough_core::{Catalog, ModelKind};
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
                    Check::NoIncident if is_machine => refuse(&expectation.place, "`incident`"),
                    Check::Counts(Passage::Cancelled, _) if is_machine => refuse(&expectation.place, "`cancelled`"),
                    _ => {}
                }
            }
        }
        Action::User(_) if !is_machine => refuse(&step.place, "`user`"),
        Action::Do(..) | Action::Group { .. } | Action::Start { .. } if is_machine => {}
        _ if step.actor.is_some() => refuse(&step.place, "`as` on this step"),
        _ => {}
    });
    errors
}
