//! Writing variables, each in the scope where its engine would.

use super::Run;
use crate::model::Change;
use crate::rules::Locals;
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::{Detail, Name, Value, Vars};
use runthrough_runtime::Placement;
use std::sync::Arc;

impl Run<'_> {
    /// Sets a variable where the token sees it, else on the instance.
    pub(crate) fn set_variable(&mut self, token: TokenId, name: Name, value: Value) {
        if let Some(fleeting) = &self.state.fleeting
            && self.process.rules.transients_take_writes
        {
            let position = |(scope, _)| fleeting.transient.iter().position(|it| it.0 == scope && it.1 == name);
            let shadow = self.state.lineage(token).find_map(position);
            if let Some(position) = shadow {
                self.state.fleeting_mut().transient[position].2 = value;
                return;
            }
        }
        let holds = |(scope, token): &(TokenId, &crate::state::Token)| *scope == ROOT || token.local(&name).is_some();
        let scope = self.state.lineage(token).find(holds).map_or(ROOT, |(scope, _)| scope);
        let is_carried = scope != ROOT && self.token(scope).own.as_ref().is_none_or(|own| !own.contains(&name));
        self.write(scope, is_carried, name, value);
    }

    pub(crate) fn set_variables(&mut self, token: TokenId, vars: &Vars) {
        for (name, value) in vars.iter() {
            self.set_variable(token, name.clone(), value.clone());
        }
    }

    /// Makes these the instance's first variables.
    pub(super) fn adopt(&mut self, vars: Vars) {
        if self.token(ROOT).own.is_none() && self.host.setup.detail == Detail::Path && !self.process.watches_variables {
            self.token_mut(ROOT).own = Some(Arc::new(vars));
        } else {
            self.set_variables(ROOT, &vars);
        }
    }

    /// Sets a variable that ends with the token's node.
    pub(crate) fn set_own(&mut self, token: TokenId, name: Name, value: Value) {
        self.write(token, false, name, value);
    }

    /// Sets a variable that goes along with the token.
    pub(crate) fn set_carried(&mut self, token: TokenId, name: Name, value: Value) {
        self.write(token, true, name, value);
    }

    /// The token that holds the local variables of this one's execution, and whether it carries them.
    pub(crate) fn home_of_locals(&self, id: TokenId) -> (TokenId, bool) {
        let (token, node) = (self.token(id), self.node_of(id));
        let is_inside = token.phase != Phase::Moving;
        if id == ROOT || is_inside && (token.role == Role::Body || node.scope().is_some()) {
            return (id, false);
        }
        match self.process.rules.locals {
            Locals::Element => (id, false),
            Locals::ScopeOrBranch if node.is_scope && is_inside => (id, false),
            Locals::ScopeOrBranch if self.state.is_only_child(id) && token.carried.is_none() => (token.parent, false),
            Locals::ScopeOrBranch | Locals::Branch => (id, true),
        }
    }

    pub(crate) fn place(&mut self, token: TokenId, name: Name, value: Value, placement: Placement) {
        match placement {
            Placement { transient: true, local } => {
                let shadowed = |scope: &TokenId| {
                    self.state.fleeting.iter().flat_map(|it| &it.transient).any(|it| it.0 == *scope && it.1 == name)
                };
                let known = self.state.lineage(token).map(|(scope, _)| scope).find(shadowed);
                let scope = if local { token } else { known.unwrap_or(ROOT) };
                let transient = &mut self.state.fleeting_mut().transient;
                transient.retain(|(owner, known, _)| (*owner, known) != (scope, &name));
                transient.push((scope, name, value));
            }
            Placement { local: true, .. } => {
                let (scope, is_carried) = self.home_of_locals(token);
                self.write(scope, is_carried, name, value);
            }
            Placement { .. } => self.set_variable(token, name, value),
        }
    }

    /// Hides the variable that the token sees behind this value, until the transaction ends.
    pub(crate) fn shadow(&mut self, token: TokenId, name: Name, value: Value) {
        let holder = self.state.lineage(token).find(|(_, token)| token.local(&name).is_some());
        if let Some(scope) = holder.map(|(scope, _)| scope) {
            self.place(scope, name, value, Placement { local: true, transient: true });
        }
    }

    fn write(&mut self, scope: TokenId, is_carried: bool, name: Name, value: Value) {
        self.host.wrote(scope, &name, &value);
        if let Some(fleeting) = &mut self.state.fleeting
            && !self.process.rules.transients_take_writes
        {
            fleeting.transient.retain(|(owner, known, _)| (*owner, known) != (scope, &name));
        }
        // Writing a lifted variable files it under its own scope again.
        if scope != ROOT && self.token(ROOT).rare.as_ref().is_some_and(|rare| rare.lifted.contains(&name)) {
            self.token_mut(ROOT).rare_mut().lifted.remove(&name);
        }
        let watched = self.process.watches_variables.then(|| name.clone());
        let token = self.token_mut(scope);
        let vars = if is_carried { &mut token.carried } else { &mut token.own };
        let old = Arc::make_mut(vars.get_or_insert_default()).insert(name, value);
        if let Some(name) = watched {
            let change = if old.is_some() { Change::Update } else { Change::Create };
            self.state.fleeting_mut().changes.push((scope, name, change));
        }
    }

    pub(crate) fn remove_variable(&mut self, token: TokenId, name: &str, placement: Placement) {
        let scope = match placement.local {
            true => Some(self.home_of_locals(token).0),
            false => self.state.lineage(token).map(|(scope, _)| scope).find(|it| self.state.local(*it, name).is_some()),
        };
        let Some(scope) = scope else { return };
        if let Some(fleeting) = &mut self.state.fleeting {
            fleeting.transient.retain(|(owner, known, _)| (*owner, known.as_str()) != (scope, name));
        }
        if placement.transient {
            return;
        }
        let holder = self.token_mut(scope);
        let removed =
            [&mut holder.own, &mut holder.carried].into_iter().flatten().find_map(|it| Arc::make_mut(it).remove(name));
        if removed.is_some() && self.process.watches_variables {
            self.state.fleeting_mut().changes.push((scope, name.into(), Change::Delete));
        }
    }

    /// See [`Rules::history_lifts_variables`](crate::rules::Rules).
    pub(crate) fn lift_variables(&mut self, token: TokenId) {
        if let Some(own) = self.token(token).own.clone()
            && self.process.rules.history_lifts_variables
            && self.token(token).parent == ROOT
        {
            self.token_mut(ROOT).rare_mut().lifted.merge(&own);
        }
    }

    /// When one branch is left, Camunda 7 merges it into its scope, variables and all.
    pub(crate) fn merge_last_branch(&mut self, scope: TokenId) {
        let Some(last) = self.state.children(scope).next() else { return };
        let merges = self.process.rules.locals == Locals::ScopeOrBranch && self.token(last).role != Role::Item;
        if merges && self.state.is_only_child(last) && self.token(last).carried.is_some() {
            let carried = self.token_mut(last).carried.take().unwrap_or_default();
            Arc::make_mut(self.token_mut(scope).own.get_or_insert_default()).merge(&carried);
        }
    }

    /// Gives a scope the variables of Flowable's data objects.
    pub(crate) fn declare_data(&mut self, token: TokenId) {
        for (name, value) in self.node_of(token).scope().map(|scope| &scope.data[..]).unwrap_or_default() {
            self.set_own(token, name.clone(), value.clone());
        }
    }
}
