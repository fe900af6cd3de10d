//! Ties a simulation's names to its models, as a suite's are tied.

use crate::model::{Deed, Simulation};
use crate::notation::opening_of;
use runthrough_core::{Answer, Catalog, Given, ModelKind, Name, NodeKind};
use runthrough_scenario::{Action, Names, Place, Scenario, Script, Step, Suite, resolve, suggestion};
use runthrough_source::Diagnostic;

impl Simulation {
    /// Returns the faults; a simulation that has any must not run.
    pub fn resolve(&mut self, names: &Names<'_>, catalog: &Catalog) -> Vec<Diagnostic> {
        let place = Place { file: self.suite.file.as_path().into(), line: 0, column: 0 };
        let mut errors = resolve_script(&mut self.script, &place, names);
        errors.extend(resolve_deeds(&mut self.deeds, names));
        for duty in self.pools.iter_mut().flat_map(|pool| &mut pool.duties) {
            errors.extend(resolve_deeds(std::slice::from_mut(&mut duty.deed), names));
            errors.extend(never_waits(&duty.deed.step, catalog, &self.script));
        }
        errors.extend(crate::validate::resolve_with(&mut self.validations, names, &self.script.mocks));
        errors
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

/// A pool would wait for ever for such a task, and its `takes` would have no effect.
fn never_waits(step: &Step, catalog: &Catalog, script: &Script) -> Option<Diagnostic> {
    let Action::Work(node, Answer::Complete | Answer::Fail { .. } | Answer::Throw { .. }) = &step.action else {
        return None;
    };
    let can_wait = |kind| match kind {
        NodeKind::UserTask | NodeKind::WorkerTask | NodeKind::ReceiveTask => true,
        NodeKind::Task | NodeKind::Call | NodeKind::ThrowEvent | NodeKind::EndEvent => {
            script.mocks.tasks.values().flatten().any(|turn| turn.reply == runthrough_core::Reply::Wait)
        }
        _ => false,
    };
    (!node.ids.is_empty()
        && !node.ids.iter().any(|id| catalog[id.model].kind == ModelKind::Case || can_wait(catalog[*id].kind)))
    .then(|| {
        let remedy = "name a user, worker or receive task, or give this one the mock `wait`";
        node.place.error(format!("`{}` never waits for a worker", node.text)).remedy(remedy)
    })
}
