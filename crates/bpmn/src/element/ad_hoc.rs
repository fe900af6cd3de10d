//! Ad-hoc sub-processes, whose activities start when someone asks for them.

use crate::model::AdHoc;
use crate::run::{Run, Stage};
use crate::state::{Role, TokenId};
use runthrough_core::{Dialect, Vars};
use runthrough_runtime::{Step, WaitKind, exception, to_text};

impl Run<'_> {
    pub(super) fn start_ad_hoc(&mut self, token: TokenId, ad_hoc: &AdHoc) -> Step {
        for activity in &ad_hoc.activities {
            self.open_wait(token, *activity, WaitKind::Activation);
        }
        if self.process.dialect == Dialect::Flowable {
            self.open_wait(token, self.token(token).node, WaitKind::Receive);
        }
        let Some(first) = &ad_hoc.first else { return Ok(()) };
        let ids = first.evaluate(&mut self.seen(token))?;
        let Some(ids) = ids.plain().as_list() else {
            return exception(format!("Failed to activate ad-hoc elements: {} is no list", first.source));
        };
        for id in ids.iter().map(to_text) {
            match ad_hoc.activities.iter().find(|activity| self.process.node(**activity).id == id) {
                Some(activity) => self.activate(token, *activity, &Vars::new())?,
                None => {
                    return exception(format!(
                        "Failed to activate ad-hoc elements. No BPMN elements found with ids: '{id}'."
                    ));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn activate(&mut self, scope: TokenId, activity: u32, data: &Vars) -> Step {
        if self.node_of(scope).ad_hoc().is_some_and(|it| it.is_sequential) && self.token(scope).has_children() {
            return exception("Sequential ad-hoc sub process already has an active execution");
        }
        self.set_variables(scope, data);
        let token = self.state.spawn(scope, activity, Role::Plain);
        self.later(token, Stage::Arrive);
        Ok(())
    }

    /// Flowable's `completeAdhocSubProcess`.
    pub(super) fn complete_ad_hoc(&mut self, scope: TokenId) -> Step {
        if self.token(scope).has_children() {
            return exception("Ad-hoc sub process has running child executions that need to be completed first");
        }
        self.leave(scope)
    }

    /// Tries the completion condition after this token's node; true if that has ended the token.
    #[inline]
    pub(crate) fn complete_ad_hoc_after(&mut self, token: TokenId) -> Step<bool> {
        let ad_hoc = self.process.node(self.node_of(token).parent).ad_hoc();
        ad_hoc.map_or(Ok(false), |ad_hoc| self.try_completion(token, ad_hoc))
    }

    fn try_completion(&mut self, token: TokenId, ad_hoc: &AdHoc) -> Step<bool> {
        let node = self.node_of(token);
        let scope = self.token(token).parent;
        let Some(completion) = ad_hoc.completion.as_ref().filter(|_| self.token(scope).node == node.parent) else {
            return Ok(false);
        };
        let may_end = ad_hoc.cancels_remaining || self.state.is_only_child(token);
        if !completion.holds(&mut self.seen(token))? || !may_end {
            return Ok(false);
        }
        self.cancel_children(scope)?;
        self.leave(scope).map(|()| true)
    }

    /// Without a completion condition, Camunda 8 goes on when all that was started has ended.
    pub(crate) fn ad_hoc_emptied(&mut self, scope: TokenId) -> Step {
        let has_condition = self.node_of(scope).ad_hoc().is_some_and(|ad_hoc| ad_hoc.completion.is_some());
        if self.process.dialect == Dialect::Camunda8 && !has_condition { self.leave(scope) } else { Ok(()) }
    }
}
