//! Writing variables, each in the scope where its engine would.

use super::Run;
use crate::rules::LifeCycle;
use crate::state::{Change, Id, ROOT};
use runthrough_core::{Name, Value, Vars};
use runthrough_runtime::{Callee, Expr, Parameter, Placement, Step};
use std::sync::Arc;

impl Run<'_> {
    /// Sets a variable where the instance sees it, else on the case.
    pub(crate) fn set_variable(&mut self, id: Id, name: Name, value: Value) {
        // An item whose variables are aggregated keeps all that it sets.
        let keeps = |scope| self.item_of(scope).repetition().is_some_and(|rule| !rule.aggregations.is_empty());
        let scope = self.state.lineage(id).find(|scope| self.state.local(*scope, &name).is_some() || keeps(*scope));
        self.write(scope.unwrap_or(ROOT), id, name, value);
    }

    pub(crate) fn set_variables(&mut self, id: Id, vars: &Vars) {
        for (name, value) in vars.iter() {
            self.set_variable(id, name.clone(), value.clone());
        }
    }

    pub(crate) fn set_local(&mut self, id: Id, name: Name, value: Value) {
        self.write(id, id, name, value);
    }

    /// Sets the variable whose name is computed, if it has one.
    pub(crate) fn set_named(&mut self, id: Id, name: Option<&Expr>, value: Value) -> Step {
        let name = name.map(|name| name.text(&mut self.seen(id))).transpose()?.flatten();
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            self.set_variable(id, name, value);
        }
        Ok(())
    }

    /// Takes the variables that come with a command, a mock's answer or a callee's end.
    pub(crate) fn accept(&mut self, id: Id, vars: &Vars) {
        match self.case.rules.life_cycle {
            LifeCycle::Queued => self.set_variables(id, vars),
            LifeCycle::Nested => self.write_one_by_one(id, vars),
        }
    }

    pub(crate) fn place(&mut self, id: Id, name: Name, value: Value, placement: Placement) {
        match placement {
            Placement { transient: true, local } => {
                let scope = if local { id } else { self.transient_scope(id, &name).unwrap_or(ROOT) };
                let fleeting = self.fleeting();
                fleeting.agenda.stir();
                fleeting.transient.retain(|(owner, known, _)| (*owner, known) != (scope, &name));
                fleeting.transient.push((scope, name, value));
            }
            Placement { local: true, .. } => self.set_local(id, name, value),
            Placement { .. } => self.set_variable(id, name, value),
        }
    }

    fn transient_scope(&self, id: Id, name: &str) -> Option<Id> {
        let transient = &self.state.fleeting.as_ref()?.transient;
        self.state.lineage(id).find(|scope| transient.iter().any(|(owner, known, _)| owner == scope && known == name))
    }

    fn write(&mut self, scope: Id, source: Id, name: Name, value: Value) {
        self.host.wrote(scope, &name, &value);
        let old = Arc::make_mut(self.at_mut(scope).vars.get_or_insert_default()).insert(name.clone(), value);
        self.note_change(scope, source, name, if old.is_some() { "update" } else { "create" });
    }

    fn note_change(&mut self, scope: Id, source: Id, name: Name, kind: &'static str) {
        let is_watched = self.case.watches_variables;
        let fleeting = self.fleeting();
        fleeting.agenda.stir();
        fleeting.has_loaded_variables |= scope == ROOT;
        if is_watched {
            fleeting.changes.push(Change { scope, source, name, kind, heard: Vec::new() });
        }
    }

    pub(crate) fn remove_variable(&mut self, id: Id, name: &str, placement: Placement) {
        let holds = |scope: &Id| placement.local || self.state.local(*scope, name).is_some();
        let Some(scope) = self.state.lineage(id).find(holds) else { return };
        if placement.transient {
            self.fleeting().agenda.stir();
            self.fleeting().transient.retain(|(owner, known, _)| (*owner, known.as_str()) != (scope, name));
        } else if self.at_mut(scope).vars.as_mut().and_then(|vars| Arc::make_mut(vars).remove(name)).is_some() {
            self.note_change(scope, id, name.into(), "delete");
        }
    }

    /// The variables that these parameters make of what the instance sees.
    pub(crate) fn pass_out(&mut self, id: Id, parameters: &[Parameter]) -> Step<Vars> {
        let mut passed = Vars::new();
        self.fleeting().has_loaded_variables |= !parameters.is_empty();
        let visible = if parameters.is_empty() { Vars::new() } else { self.state.visible(id) };
        for parameter in parameters {
            let locals = parameter.local.then(|| self.state.locals(id));
            passed.merge(&parameter.pass_in(locals.as_ref().unwrap_or(&visible), &mut self.seen(id))?);
        }
        Ok(passed)
    }

    /// The variables that these parameters make of another's; transient ones are set at once.
    pub(crate) fn pass_in(&mut self, id: Id, parameters: &[Parameter], source: &Callee) -> Step<Vars> {
        let mut passed = Vars::new();
        for parameter in parameters {
            for (name, value) in parameter.pass_in(&source.vars, &mut self.seen(id).inside(source))?.iter() {
                match parameter.transient {
                    true => self.place(id, name.clone(), value.clone(), Placement { local: false, transient: true }),
                    false => _ = passed.insert(name.clone(), value.clone()),
                }
            }
        }
        Ok(passed)
    }

    /// Variables that come from no instance, as parameters read them.
    pub(crate) fn as_source(&self, vars: Vars) -> Callee {
        let (instance, business_key) = (self.host.instance, self.ledger.business_key.clone());
        Callee { instance, business_key, vars: Arc::new(vars), is_terminated: false }
    }
}
