//! Ties a simulation's names to its models, as a suite's are tied.

use crate::model::{Deed, Question, Simulation};
use crate::notation::opening_of;
use runthrough_core::{Catalog, CodeKind, Given, Mocks, ModelKind, Name, NodeKind, Reply, Turn};
use runthrough_scenario::{
    Action, Names, Place, Scenario, Script, Step, Suite, distinct, resolve, suggestion, unknown_variables,
};
use runthrough_source::Diagnostic;
use std::sync::Arc;

impl Simulation {
    /// Returns the faults; a simulation that has any error must not run.
    pub fn resolve(&mut self, names: &Names<'_>, catalog: &Catalog) -> Vec<Diagnostic> {
        let place = Place { file: self.suite.file.as_path().into(), line: 0, column: 0 };
        let mut errors = resolve_script(&mut self.script, &place, names);
        errors.extend(resolve_deeds(&mut self.deeds, names));
        for duty in self.pools.iter_mut().flat_map(|pool| &mut pool.duties) {
            errors.extend(resolve_deeds(std::slice::from_mut(&mut duty.deed), names));
            errors.extend(leave_to_pool(&duty.deed.step, catalog, Arc::make_mut(&mut self.script.mocks)));
        }
        errors.extend(crate::validate::resolve_with(&mut self.validations, names, &self.script.mocks));
        errors.extend(unknown_variables(&self.as_one_scenario(place), names));
        distinct(errors)
    }

    /// All steps, with the variables that they give, and all expectations.
    fn as_one_scenario(&self, place: Place) -> Suite {
        let duties = self.pools.iter().flat_map(|pool| &pool.duties).map(|duty| &duty.deed);
        let with_data = |deed: &Deed| {
            let data = deed.arguments.iter().flat_map(|(_, given)| match given {
                Given::Map(entries) => entries.clone(),
                _ => Vec::new(),
            });
            Step { data: data.collect(), ..deed.step.clone() }
        };
        let mut steps: Vec<_> = self.deeds.iter().chain(duties).map(with_data).collect();
        for validation in &self.validations {
            if let Question::Expectation { scenario, .. } = &validation.question {
                steps.extend(scenario.scripts[0].steps.clone());
            }
        }
        let mut suite = Suite::new(&place.file);
        suite.scenarios.push(Scenario::new("", place, Script { steps, ..self.script.clone() }));
        suite
    }

    /// A suite with a scenario for each of the agents' steps, by which a project can tell which of its models are meant.
    pub fn as_suite(&self) -> Suite {
        let mut suite = self.suite.clone();
        for Deed { step, .. } in self.deeds.iter().filter(|deed| !matches!(deed.step.action, Action::Do(..))) {
            let script = Script { steps: vec![Step { on: None, ..step.clone() }], ..self.script.clone() };
            suite.scenarios.push(Scenario::new(suite.name.clone(), step.place.clone(), script));
        }
        suite
    }
}

pub(crate) fn resolve_script(script: &mut Script, place: &Place, names: &Names<'_>) -> Vec<Diagnostic> {
    let mut suite = Suite::new(&place.file);
    suite.scenarios.push(Scenario::new("", place.clone(), script.clone()));
    let errors = resolve(&mut suite, names);
    *script = suite.scenarios.remove(0).scripts.remove(0);
    errors
}

/// States come in any order, so each step is resolved alone.
pub(crate) fn resolve_deeds(deeds: &mut [Deed], names: &Names<'_>) -> Vec<Diagnostic> {
    let started: Vec<_> =
        deeds.iter().filter_map(|it| Some((it.owner.clone(), name_given(&it.step)?.clone()))).collect();
    let mut errors = Vec::new();
    for deed in deeds {
        let known = || started.iter().filter(|(owner, _)| *owner == deed.owner).map(|(_, name)| name.as_str());
        if let Some(name) = deed.step.on.as_ref().filter(|name| !known().any(|known| known == *name)) {
            let error = deed.step.place.error(format!("`{}` starts no instance named `{name}`", deed.owner));
            errors.push(error.remedy(suggestion(name, known(), "names")));
        }
        let actor = deed.arguments.iter().find_map(|(key, given)| match given {
            Given::Value(actor) if key == "as" => actor.as_str().map(Name::from),
            _ => None,
        });
        let mut script = Script::new(vec![Step { on: None, actor, ..deed.step.clone() }]);
        errors.extend(resolve_script(&mut script, &deed.step.place, names));
        deed.step.action = script.steps.remove(0).action;
    }
    errors
}

/// The name under which a step starts an instance.
pub(crate) fn name_given(step: &Step) -> Option<&Name> {
    match &step.action {
        Action::Start { name, .. } => name.as_ref(),
        _ => opening_of(step)?.name.as_ref(),
    }
}

/// Keeps `"*"` from answering a task that a pool lists. If the task still never waits, its entry would have no effect.
fn leave_to_pool(step: &Step, catalog: &Catalog, mocks: &mut Mocks) -> Option<Diagnostic> {
    let Action::Work(node, _) = &step.action else { return None };
    let waits = |turns: &Vec<Turn>| turns.iter().any(|turn| turn.reply == Reply::Wait);
    let (mut can_wait, mut rival) = (node.ids.is_empty(), None);
    for id in node.ids.iter() {
        let (model, kind) = (&catalog[id.model], catalog[*id].kind);
        let code = model.code.iter().find(|code| code.node == Some(id.index) && code.kind == CodeKind::Activity);
        let keys = code.map_or(&[][..], |code| &code.keys);
        let is_offered = matches!(kind, NodeKind::UserTask | NodeKind::WorkerTask | NodeKind::ReceiveTask);
        if let Some((key, turns)) = keys.iter().find_map(|key| mocks.tasks.get_key_value(key)) {
            // A worker may be quicker than a mock that takes time.
            let takes_time = |turn: &Turn| turn.after.is_some() || turn.delay.is_some();
            can_wait |= waits(turns) || is_offered && turns.iter().any(takes_time);
            rival = Some(key.clone());
        } else if is_offered {
            can_wait = true;
            let is_shadowed = kind == NodeKind::WorkerTask && mocks.tasks.contains_key(Mocks::ANY);
            let wait = || vec![Turn::from(Reply::Wait)];
            mocks.tasks.extend(keys.first().filter(|_| is_shadowed).map(|key| (key.clone(), wait())));
        } else {
            can_wait |= match kind {
                _ if model.kind == ModelKind::Case => true,
                // The callee's key may be computed.
                NodeKind::Call => mocks.tasks.values().any(waits),
                _ => code.is_some_and(|code| code.needs_mock) && mocks.tasks.get(Mocks::ANY).is_some_and(waits),
            };
        }
    }
    let remedy = match rival {
        Some(key) => format!("the mock `{key}` answers it at once; make that `wait`"),
        None => "name a user, worker or receive task, or give this one the mock `wait`".to_owned(),
    };
    (!can_wait).then(|| node.place.error(format!("`{}` never waits for a worker", node.text)).remedy(remedy))
}
