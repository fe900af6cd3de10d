//! Ties a suite's names to its models, so that a misspelt one is an error before anything runs.

mod decision;
mod exchange;
mod machine;
mod names;
mod notation;
mod variables;

pub use machine::confine;
pub(crate) use machine::{is_same_file, unknown_party};
pub use names::Names;
pub use variables::unknown_variables;

use crate::{Action, Check, Expectation, NodeRef, Opening, Place, Script, Step, Suite, distinct, suggestion};
use runthrough_core::{Answer, Mocks, Moment, Name, NodeId, NodeKind, Stop, Trigger, Users};
use runthrough_source::Diagnostic;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Rows of examples can repeat a fault many thousand times.
const MOST_ERRORS: usize = 50;

/// Returns the faults; a suite that has any must not run. Skipped scenarios may name what does not exist yet.
pub fn resolve(suite: &mut Suite, names: &Names<'_>) -> Vec<Diagnostic> {
    let mut errors = notation::idle_keys(suite, names.catalog);
    let (slips, strangers): (Vec<_>, Vec<_>) =
        unknown_variables(suite, names).into_iter().partition(Diagnostic::is_error);
    errors.extend(slips);
    suite.warnings.extend(strangers);
    let scripts = suite.scenarios.iter_mut().flat_map(|scenario| &mut scenario.scripts);
    for script in scripts.filter(|script| script.skip.is_none() && script.broken.is_none()) {
        resolve_mocks(script, names, &mut errors);
        let (mocks, users) = (&script.mocks, &suite.users);
        let mut resolver =
            Resolver { names, mocks, users, instances: BTreeSet::new(), stops: Vec::new(), errors: &mut errors };
        resolver.steps(&mut script.steps);
        script.stops = resolver.stops;
        errors.extend(exchange::resolve(script, names.catalog));
        if errors.len() > MOST_ERRORS {
            errors = distinct(errors);
            if errors.len() > MOST_ERRORS {
                break;
            }
        }
    }
    errors.truncate(MOST_ERRORS);
    distinct(errors)
}

fn resolve_mocks(script: &mut Script, names: &Names<'_>, errors: &mut Vec<Diagnostic>) {
    for written in script.mock_keys.iter() {
        if written.is_bean {
            errors.extend(names.bean(&written.key, &written.place).err());
            continue;
        }
        match names.mock(&written.key, &written.place) {
            Ok(key) if key == written.key => {
                errors.extend(names.can_wait(&key, &written.place, &script.mocks).err());
                errors.extend(names.can_answer(written, &script.mock_keys).err());
            }
            Ok(key) => {
                let tasks = &mut Arc::make_mut(&mut script.mocks).tasks;
                if let Some(turns) = tasks.shift_remove(&written.key) {
                    // Keys are listed from the weakest to the strongest.
                    let later = script.mock_keys.iter().rev().find(|it| it.key == key || it.key == written.key);
                    if later.is_some_and(|later| later.key == written.key) {
                        tasks.insert(key, turns);
                    }
                }
            }
            Err(error) => errors.push(error),
        }
    }
}

struct Resolver<'a> {
    names: &'a Names<'a>,
    mocks: &'a Mocks,
    users: &'a Users,
    /// The names under which earlier steps start instances.
    instances: BTreeSet<Name>,
    stops: Vec<Stop>,
    errors: &'a mut Vec<Diagnostic>,
}

impl Resolver<'_> {
    fn steps(&mut self, steps: &mut [Step]) {
        for step in steps {
            // Each fault costs a search for the nearest name, and no more than the first are shown.
            if self.errors.len() > 2 * MOST_ERRORS {
                return;
            }
            self.instance(step);
            self.actor(step);
            if let Action::Do(name, _) = &step.action {
                self.errors.extend(self.names.machine_action(name, step.actor.as_deref(), &step.place).err());
            }
            if let Action::Decide { .. } = step.action {
                let inputs = step.data.iter().map(|(name, _)| self.names.decision_input(name, &step.place));
                self.errors.extend(inputs.filter_map(Result::err));
                self.errors.extend(self.names.decision_user(step).err());
            }
            self.steps(&mut step.before);
            let activity = self.action(&mut step.action, &step.place).unwrap_or_else(|error| {
                self.errors.push(error);
                Vec::new()
            });
            self.errors.extend(notation::never_waits(step, self.names.catalog));
            self.pauses(step, activity);
            self.steps(&mut step.after);
        }
    }

    /// Returns the nodes that are the step's activity.
    fn action(&mut self, action: &mut Action, place: &Place) -> Result<Vec<NodeId>, Diagnostic> {
        let names = self.names;
        match action {
            Action::Start { model, from, name, .. } => {
                self.name_instance(name.as_ref(), place);
                names.model(model, false)?;
                let model = model.ids[0];
                for node in from.iter_mut() {
                    names.node(node)?;
                    node.ids.retain(|id| id.model == model);
                    if node.ids.is_empty() {
                        let message = format!("`{}` is not in `{}`", node.text, names.catalog[model].key);
                        return Err(node.place.error(message).remedy("begin at an activity of the started process"));
                    }
                }
                let starts = (0..).zip(&names.catalog[model].nodes);
                let starts = starts.filter(|(_, node)| node.kind == NodeKind::StartEvent && node.parent.is_none());
                Ok(match from.is_empty() {
                    true => starts.map(|(index, _)| NodeId { model, index }).collect(),
                    false => from.iter().map(|node| node.ids[0]).collect(),
                })
            }
            Action::Work(node, Answer::Complete)
            | Action::Timer(node)
            | Action::Occur(node)
            | Action::At { node, .. } => names.node(node).map(|()| node.ids.to_vec()),
            // These leave the activity unfinished, so there is no moment after it to pause at.
            Action::Work(node, _) | Action::Activate(node) => names.node(node).map(|()| Vec::new()),
            Action::Message { name, opening, .. } => self.receivers((name, "message"), opening, place, |it| match it {
                Trigger::Message(name) => Some(name.as_ref()),
                _ => None,
            }),
            Action::Signal { name, opening } => self.receivers((name, "signal"), opening, place, |it| match it {
                Trigger::Signal(name) => Some(name.as_ref()),
                _ => None,
            }),
            Action::Event { key, opening } => self.receivers((key, "event"), opening, place, |it| match it {
                Trigger::Event(key) => Some((!key.contains('{')).then_some(key)),
                _ => None,
            }),
            Action::Call { node, steps } => {
                self.steps(steps);
                names.node(node).map(|()| node.ids.to_vec())
            }
            Action::Decide { model, .. } => names.model(model, true).map(|()| Vec::new()),
            Action::Group { steps, .. } => {
                self.steps(steps);
                Ok(Vec::new())
            }
            Action::Expect(expectations) => {
                expectations.iter_mut().for_each(|expectation| self.expectation(expectation));
                Ok(Vec::new())
            }
            Action::Do(..) | Action::Play(_) => Ok(Vec::new()),
            Action::Exchange(_) | Action::Wait(_) | Action::WaitFor(_) | Action::Set | Action::User(_) => {
                Ok(Vec::new())
            }
        }
    }

    fn receivers(
        &mut self,
        name: (&str, &str),
        opening: &Opening,
        place: &Place,
        name_of: fn(&Trigger) -> Option<Option<&Name>>,
    ) -> Result<Vec<NodeId>, Diagnostic> {
        self.name_instance(opening.name.as_ref(), place);
        self.names.receivers(name, place, name_of)
    }

    /// Notes the stops that a step needs. `before` on a wait state needs none.
    fn pauses(&mut self, step: &mut Step, activity: Vec<NodeId>) {
        let is_start = |node: &NodeId| self.names.catalog[*node].kind == NodeKind::StartEvent;
        let before = match step.action {
            Action::At { .. } => true,
            Action::Start { .. } | Action::Call { .. } => !step.before.is_empty(),
            _ => !step.before.is_empty() && activity.iter().any(is_start),
        };
        let moments = [before.then_some(Moment::Before), (!step.after.is_empty()).then_some(Moment::After)];
        for moment in moments.into_iter().flatten() {
            for stop in activity.iter().map(|node| Stop { node: *node, moment }) {
                if !self.stops.contains(&stop) {
                    self.stops.push(stop);
                }
            }
            step.activity.clone_from(&activity);
        }
    }

    fn expectation(&mut self, expectation: &mut Expectation) {
        let nodes: Vec<&mut NodeRef> = match &mut expectation.check {
            Check::WaitingAt(nodes) | Check::Predicted(nodes) | Check::Order(_, nodes) => nodes.iter_mut().collect(),
            Check::EndedAt(node) => vec![node],
            Check::Counts(_, counts) => counts.iter_mut().map(|(node, _)| node).collect(),
            Check::Incident { at, .. } => at.iter_mut().collect(),
            Check::Offer(_, test) => test.node.iter_mut().collect(),
            Check::Offers(_, tests) => tests.iter_mut().filter_map(|test| test.node.as_mut()).collect(),
            Check::States(states) => states.iter_mut().map(|(node, _)| node).collect(),
            Check::Called(call) => {
                match self.names.called(&call.key, &expectation.place, self.mocks) {
                    Ok(key) => call.key = key,
                    Err(error) => self.errors.push(error),
                }
                Vec::new()
            }
            Check::Ended(_) | Check::Vars(_) | Check::That(_) | Check::NoIncident => Vec::new(),
        };
        self.errors.extend(nodes.into_iter().filter_map(|node| self.names.node(node).err()));
        self.errors.extend(notation::never_counted(&expectation.check, self.names.catalog));
    }

    fn name_instance(&mut self, name: Option<&Name>, place: &Place) {
        match name {
            Some(name) if self.instances.contains(name) => {
                let error = place.error(format!("an earlier step starts an instance named `{name}`"));
                self.errors.push(error.remedy("give each instance a name of its own"));
            }
            name => self.instances.extend(name.cloned()),
        }
    }

    fn instance(&mut self, step: &Step) {
        if let Some(name) = step.on.as_ref().filter(|name| !self.instances.contains(*name)) {
            let error = step.place.error(format!("no earlier step starts an instance named `{name}`"));
            self.errors.push(error.remedy(match self.instances.is_empty() {
                true => format!("add `name: {name}` to the step that starts it"),
                false => suggestion(name, self.instances.iter().map(Name::as_str), "names"),
            }));
        }
    }

    /// A misspelt user is refused every task, so a step that expects a refusal would pass for the wrong reason.
    fn actor(&mut self, step: &Step) {
        let actor = match &step.action {
            Action::User(name) => Some(name),
            _ => step.actor.as_ref().filter(|_| step.any(&|step| step.rejected.is_some())),
        };
        let Some(actor) = actor.filter(|actor| !self.users.contains_key(*actor)) else { return };
        let users: Vec<_> = self.users.keys().map(Name::as_str).collect();
        if names::is_slip(actor, &users) {
            let remedy = format!("{} If not, add `{actor}: []` to `users`", suggestion(actor, users, "users"));
            self.errors.push(step.place.error(format!("`{actor}` is not among the suite's users")).remedy(remedy));
        }
    }
}
