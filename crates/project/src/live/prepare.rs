//! Finding each suite's models, among the files or on the server, and setting aside what cannot run there.

use super::{Engines, demands};
use crate::inventory::{Inventory, named_models};
use crate::platforms::{NOTATIONS, notation_of};
use crate::prepare::Prepared;
use crate::selection::Pick;
use crate::{ModelFiles, ModelSet, Project};
use runthrough_core::{Code, Dialect, Name};
use runthrough_live::{Fetched, Live, Server, worker_model};
use runthrough_scenario::{Action, Names, Step, Suite, confine, listed, resolve};
use runthrough_source::{Diagnostic, Severity, xml};
use std::cell::{LazyCell, RefCell};
use std::path::PathBuf;

/// A suite's models, and what was fetched if they are to be driven where they are.
type Chosen = Result<(ModelSet, Option<Fetched>), Vec<Diagnostic>>;

impl Engines {
    pub fn prepare(&mut self, project: &Project, suites: Vec<&mut Suite>, instead: &[PathBuf]) -> Prepared {
        let inventory = LazyCell::new(|| project.inventory());
        let (server, mut prepared) =
            (self.servers().next().expect("a live engine").clone(), Prepared { sets: Vec::new(), suites: Vec::new() });
        for suite in suites {
            let outcome = self.choose(project, suite, instead, &server, &|| &inventory).and_then(|(set, fetched)| {
                let mut errors = confine(suite, set.errors().cloned().collect());
                if errors.is_empty() {
                    errors = resolve(suite, &Names::new(set.catalog(), &|word| set.mentions(word)));
                }
                if !errors.is_empty() && suite.models.is_none() && fetched.is_none() && instead.is_empty() {
                    errors.extend(inventory.passed_over());
                }
                if errors.is_empty() { Ok((set, fetched)) } else { Err(errors) }
            });
            prepared.suites.push(outcome.map(|(set, mut fetched)| {
                let mut live = |server: &std::sync::Arc<Server>| match fetched.take() {
                    Some(fetched) => Live::deployed(server.clone(), set.catalog().clone(), fetched),
                    None => Live::temporary(
                        server.clone(),
                        set.catalog().clone(),
                        &set.files.models,
                        &set.files.scripts,
                        self.keep,
                    ),
                };
                self.lives.push(self.sides.iter().map(|(_, server)| server.as_ref().map(&mut live)).collect());
                prepared.sets.push(set);
                prepared.sets.len() - 1
            }));
        }
        prepared
    }

    fn choose<'i>(
        &self,
        project: &Project,
        suite: &mut Suite,
        instead: &[PathBuf],
        server: &Server,
        inventory: &dyn Fn() -> &'i Inventory,
    ) -> Chosen {
        let (topics, keys): (Vec<_>, Vec<_>) =
            named_models(suite).into_iter().partition(|key| key.starts_with("topic:"));
        let (dialect, is_named) = (server.dialect(), !instead.is_empty() || suite.models.is_some());
        if let Some(model) = instead.first().filter(|_| self.deployed) {
            let error = Diagnostic::error(model, "this model would not be used, since the deployed ones are driven");
            return Err(vec![error.remedy("leave out `--model` or `deployed`")]);
        }
        let mut files = ModelFiles::read(&match &suite.models {
            _ if !instead.is_empty() => project.model_paths(instead),
            Some(paths) => project.model_paths(paths),
            None if self.deployed || !topics.is_empty() && keys.is_empty() => Vec::new(),
            None if keys.iter().all(|key| !inventory().may_have(key)) && !keys.is_empty() => Vec::new(),
            None => inventory().choose(suite).or_else(|errors| {
                if keys.is_empty() && inventory().passed_over().next().is_none() { Ok(Vec::new()) } else { Err(errors) }
            })?,
        });
        if let Some(reason) = foreignness(suite, &files, suite.dialect.or(project.config.dialect), dialect) {
            let scripts = suite.scenarios.iter_mut().flat_map(|scenario| &mut scenario.scripts);
            scripts.for_each(|script| _ = script.skip.get_or_insert_with(|| reason.as_str().into()));
            suite
                .warnings
                .push(Diagnostic::error(&suite.file, format!("set aside: {reason}")).severity(Severity::Warning));
            return Ok((project.load(ModelFiles::default(), None), None));
        }
        if topics.is_empty() && (self.deployed || !is_named && files.models.is_empty()) {
            let fetched = deployed_models(server, suite, keys)?;
            return Ok((
                project.load(ModelFiles { models: fetched.files.clone(), ..ModelFiles::default() }, Some(dialect)),
                Some(fetched),
            ));
        }
        files.models.extend(topics.iter().map(|key| worker_model(&key["topic:".len()..], dialect)));
        let set = project.load(files, Some(dialect));
        let missing = missing_callees(&set, suite);
        if missing.is_empty() {
            return Ok((set, None));
        }
        let (known, mut files): (Vec<_>, _) =
            (set.catalog().models.iter().map(|model| model.key.clone()).collect(), set.files);
        let fetched = server.fetch(&missing, &known).map_err(|fault| Diagnostic::of_fault(&suite.file, fault))?;
        files.models.extend(fetched.files);
        Ok((project.load(files, Some(dialect)), None))
    }

    /// Skips the picked runs that need what an engine lacks, and warns of each.
    pub fn set_aside(&self, set: usize, suite: &mut Suite, picks: &[Pick]) {
        for pick in picks {
            let scenario = &mut suite.scenarios[pick.scenario as usize];
            let position = scenario.examples.as_ref().map_or(0, |it| it.rows[pick.run as usize].script as usize);
            let script = &mut scenario.scripts[position];
            let demands = demands::of(script, self.sides.len() > 1);
            let mut lives =
                self.lives[set].iter().flatten().filter(|_| script.skip.is_none() && script.broken.is_none());
            if let Some(reason) = lives.find_map(|live| live.obstacle(&script.mocks, &script.stops, &demands)) {
                suite.warnings.push(scenario.place.error(format!("set aside: {reason}")).severity(Severity::Warning));
                script.skip = Some(reason.into());
            }
        }
    }
}

/// What the server has for a suite that starts these keys.
fn deployed_models(server: &Server, suite: &Suite, mut keys: Vec<Name>) -> Result<Fetched, Diagnostic> {
    let (openers, unreachable) = (openers(suite), |fault| Diagnostic::of_fault(&suite.file, fault));
    if !openers.is_empty() {
        keys.extend(server.started_by(&openers).map_err(unreachable)?);
    }
    let fetched = server.fetch(&keys, &[]).map_err(unreachable)?;
    if fetched.files.is_empty() {
        let message = format!("{} has no deployed model for {}", server.url(), listed(keys.iter().chain(&openers), 5));
        return Err(Diagnostic::error(&suite.file, message)
            .remedy("deploy it, set the engine's `tenant`, or list its file under `models:`"));
    }
    Ok(fetched)
}

/// Why these models are not for this server, if so.
fn foreignness(suite: &Suite, files: &ModelFiles, named: Option<Dialect>, server: Dialect) -> Option<String> {
    if suite.model_search.is_some() || files.models.iter().any(|file| notation_of(file) != NOTATIONS.len() - 1) {
        return Some("a live engine runs only BPMN, DMN and CMMN".to_owned());
    }
    let of_file = |file| runthrough_embedded::dialect_of(xml::parse(file).ok()?.root_element());
    let written_for = named.or_else(|| files.models.iter().find_map(of_file)).filter(|dialect| *dialect != server)?;
    Some(format!("the models' `dialect` is {written_for}, and the engine's is {server}"))
}

/// The messages, signals and timers with which scenarios begin.
fn openers(suite: &Suite) -> Vec<Name> {
    let names = RefCell::new(Vec::new());
    for script in suite.scenarios.iter().flat_map(|scenario| &scenario.scripts) {
        let has_begun = std::cell::Cell::new(false);
        let note = |step: &Step| {
            let (name, starts) = match &step.action {
                Action::Message { name, opening, .. } | Action::Signal { name, opening } => {
                    (Some(name), opening.starts)
                }
                Action::Timer(node) => (Some(&node.text), false),
                Action::Start { .. } => (None, true),
                _ => return false,
            };
            names.borrow_mut().extend(name.filter(|_| starts || !has_begun.get()).cloned());
            has_begun.set(true);
            false
        };
        script.steps.iter().for_each(|step| _ = step.any(&note));
    }
    names.into_inner()
}

/// The keys of the models that the set calls but does not have, unless each scenario mocks the call.
fn missing_callees(set: &ModelSet, suite: &Suite) -> Vec<Name> {
    let scripts = || suite.scenarios.iter().flat_map(|scenario| &scenario.scripts);
    let codes = set.catalog().code().filter(|code| code.needs_mock);
    let unmocked =
        codes.filter(|code| !scripts().all(|script| code.keys.iter().any(|key| script.mocks.tasks.contains_key(key))));
    unmocked.filter_map(Code::callee).map(Name::from).collect()
}
