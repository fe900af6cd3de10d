//! Tasks that evaluate a decision.

use crate::model::Decision;
use crate::run::Run;
use crate::state::Id;
use runthrough_core::{ModelKind, Vars};
use runthrough_runtime::{Placement, Step, evaluate_decision, exception};

impl Run<'_> {
    pub(crate) fn decide(&mut self, id: Id, decision: &Decision) -> Step {
        if self.stand_in(id, &Vars::new())? {
            return Ok(());
        }
        let key = decision.key.text(&mut self.seen(id))?.unwrap_or_default();
        let Some(model) = self.host.surroundings.find(ModelKind::Decision, &key)? else {
            return Err(self.item_of(id).binding.missing(&format!("the decision `{key}`")));
        };
        let decided = evaluate_decision(model, &mut self.seen(id))?;
        if self.case.rules.decisions_set_outputs {
            if decided.is_empty() && self.rule_holds(id, decision.fails_without_hit.as_ref())? {
                return exception(format!("DMN decision with key {key} did not hit any rules for the provided input."));
            }
            self.set_variables(id, &decided.variables());
        } else {
            self.place(id, "decisionResult".into(), decided.mapped(None)?, Placement { local: true, transient: true });
            if let Some(name) = &decision.result {
                self.set_variable(id, name.clone(), decided.mapped(decision.mapper.as_deref())?);
            }
        }
        self.done(id);
        Ok(())
    }
}
