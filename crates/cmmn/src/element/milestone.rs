//! Milestones.

use crate::model::Milestone;
use crate::run::Run;
use crate::state::Id;
use runthrough_runtime::{Step, exception};

impl Run<'_> {
    pub(crate) fn reach(&mut self, id: Id, milestone: &Milestone) -> Step {
        if let Some(name) = &milestone.name
            && name.text(&mut self.seen(id))?.is_none()
        {
            return exception(format!("the milestone's name {} is null", name.source));
        }
        self.set_named(id, milestone.variable.as_ref(), true.into())?;
        self.update_business_status(id)?;
        self.done(id);
        Ok(())
    }
}
