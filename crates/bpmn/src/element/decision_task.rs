//! Tasks that evaluate a decision.

use crate::model::{Decision, Service};
use crate::run::Run;
use crate::state::TokenId;
use runthrough_core::{Dialect, ModelKind};
use runthrough_runtime::{Step, evaluate_decision, exception};

impl Run<'_> {
    pub(super) fn decide(&mut self, token: TokenId, service: &Service, decision: &Decision) -> Step {
        let key = decision.key.text(&mut self.seen(token))?.unwrap_or_default();
        let Some(model) = self.host.surroundings.find(ModelKind::Decision, &key)? else {
            return Err(self.node_of(token).binding.missing(&format!("the decision `{key}`")));
        };
        let decided = evaluate_decision(model, &mut self.seen(token))?;
        let dialect = self.process.dialect;
        match dialect {
            Dialect::Camunda7 => {
                self.set_own(token, "decisionResult".into(), decided.mapped(None)?);
                if service.result.is_some() {
                    self.keep_result(token, service, decided.mapped(decision.mapper.as_deref())?);
                }
            }
            Dialect::Flowable if decided.is_empty() && self.needs_hit(token, decision)? => {
                return exception(format!("DMN decision with key {key} did not hit any rules for the provided input."));
            }
            Dialect::Flowable => self.set_variables(token, &decided.variables()),
            Dialect::Camunda8 => self.keep_result(token, service, decided.variable()),
        }
        Ok(())
    }

    fn needs_hit(&mut self, token: TokenId, decision: &Decision) -> Step<bool> {
        let needs = decision.fails_without_hit.as_ref().map(|it| it.evaluate(&mut self.seen(token))).transpose()?;
        Ok(needs.and_then(|needs| needs.as_bool()) == Some(true))
    }
}
