//! Ties the steps of state machines to their models.

use super::Names;
use crate::{Action, Deed, Place, Suite, suggestion};
use runthrough_core::{Catalog, ModelKind};
use runthrough_source::Diagnostic;
use std::path::Path;

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// In a LetsFlow feature, an invalid model fails only the scenarios that name it. Returns the other errors.
pub fn confine(suite: &mut Suite, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut unclaimed = errors.clone();
    for script in suite.scenarios.iter_mut().flat_map(|scenario| &mut scenario.scripts) {
        for step in &script.steps {
            if let Action::Play(play) = &step.action
                && let Deed::Load(file) = &play.deed
                && let Some(error) = errors.iter().find(|error| is_same_file(&error.file, file))
            {
                unclaimed.retain(|other| other.file != error.file);
                script.broken.get_or_insert_with(|| error.clone());
            }
        }
    }
    unclaimed
}

/// The labels of a state machine's transitions are its actions, apart from those that need nobody.
fn actions(catalog: &Catalog) -> impl Iterator<Item = &str> {
    let machines = catalog.models.iter().filter(|outline| outline.kind == ModelKind::StateMachine);
    machines
        .flat_map(|outline| &outline.flows)
        .filter_map(|flow| flow.label.as_deref())
        .filter(|it| !it.starts_with('('))
}

impl Names<'_> {
    /// A misspelt action or actor is always refused, so a step that expects a refusal would pass for the wrong reason.
    pub(super) fn machine_action(&self, name: &str, actor: Option<&str>, place: &Place) -> Result<(), Diagnostic> {
        if !actions(self.catalog).any(|known| known == name) {
            let remedy = suggestion(name, actions(self.catalog), "actions");
            return Err(place.error(format!("no state machine has a transition on `{name}`")).remedy(remedy));
        }
        let stem = |actor: &str| actor.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_known = |actor: &&str| {
            *actor == "actor" || actor.starts_with("service:") || [actor, &*stem(actor)].into_iter().any(self.mentions)
        };
        match actor.filter(|actor| !is_known(actor)) {
            Some(actor) => Err(place
                .error(format!("no model has an actor `{actor}`"))
                .remedy("write an actor's key, or service:NAME")),
            None => Ok(()),
        }
    }
}
