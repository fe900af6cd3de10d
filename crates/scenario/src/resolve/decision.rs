//! Checks the inputs and the user that a step gives to a decision.

use super::Names;
use super::variables::misspelt;
use crate::{Place, Step};
use runthrough_core::ModelKind;
use runthrough_source::{Diagnostic, did_you_mean};

impl Names<'_> {
    pub(super) fn decision_user(&self, step: &Step) -> Result<(), Diagnostic> {
        let asking = ["currentUser", "currentUserGroups", "authenticatedUserId"];
        if step.actor.is_none() || asking.into_iter().any(self.mentions) {
            return Ok(());
        }
        Err(step.place.error("`as` has no effect here: no decision asks who the user is").remedy("remove it"))
    }

    /// A misspelt input leaves the real one null, so a default rule or an empty result would pass for the wrong reason.
    /// Inputs that merely go unread are fine, since several decisions may share one set of variables.
    pub(super) fn decision_input(&self, name: &str, place: &Place) -> Result<(), Diagnostic> {
        let decisions = self.catalog.models.iter().filter(|outline| outline.kind == ModelKind::Decision);
        let known = decisions.flat_map(|outline| &outline.vocabulary).map(|name| name.as_str());
        if known.clone().any(|known| known == name) {
            return Ok(());
        }
        match misspelt(name, known).filter(|_| !(self.mentions)(name)) {
            Some(meant) => Err(place.error(format!("no decision reads `{name}`")).remedy(did_you_mean(meant))),
            None => Ok(()),
        }
    }
}
