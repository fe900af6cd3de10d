//! Ties the steps of state machines to their models.

use super::Names;
use crate::{Action, Deed, Place, Suite, suggestion};
use runthrough_core::{Catalog, ModelKind};
use runthrough_source::{Diagnostic, slip};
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
        match actor.and_then(|actor| unknown_party(self.catalog, actor)) {
            Some((message, remedy)) => Err(place.error(message).remedy(remedy)),
            None => Ok(()),
        }
    }
}

/// A message and its remedy, if no state machine has this actor. Any service may try an action, unless it looks misspelt.
pub(crate) fn unknown_party(catalog: &Catalog, party: &str) -> Option<(String, String)> {
    let machines = catalog.models.iter().filter(|outline| outline.kind == ModelKind::StateMachine);
    let mut known: Vec<&str> = machines.flat_map(|outline| &outline.vocabulary).map(|name| name.as_str()).collect();
    known.sort_unstable();
    let stem = party.trim_end_matches(|c: char| c.is_ascii_digit());
    let fits = |entry: &&str| *entry == party || stem != party && entry.strip_suffix('*') == Some(stem);
    if known.iter().any(fits) || party.starts_with("service:") && slip(party, known.iter().copied()).is_none() {
        return None;
    }
    Some((format!("no model has an actor `{party}`"), suggestion(party, known, "actors that `as` can name")))
}
