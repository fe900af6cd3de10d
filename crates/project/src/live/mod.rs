//! Running suites on live engines: `--engine` and `--against`.

mod demands;
mod prepare;
mod simulation;

use crate::{ModelSet, Project};
use runthrough_core::{Fault, FaultKind, Mocks, Platform};
use runthrough_live::{Live, LogLevel, Server, Settings, Twin};
use runthrough_scenario::{Record, Runner, Scenario, Suite, suggestion};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The name of the engine in this process.
pub(crate) const EMBEDDED: &str = "embedded";

#[derive(Debug, Clone, Default)]
pub struct LiveOptions {
    /// A name from the settings, or a URL; `None` is the embedded engine.
    pub engine: Option<String>,
    /// A second engine to compare the first with.
    pub against: Option<String>,
    /// Drive what is on the server, also for suites that have models.
    pub deployed: bool,
    /// Leave the temporary deployments on the server.
    pub keep: bool,
    /// Keys of `mocks` and `beans` whose real code is to run.
    pub real: Vec<String>,
    pub log: LogLevel,
}

impl LiveOptions {
    /// A misspelt `--real` would leave the mock in place, and pass without the real code.
    pub(crate) fn check_real<'s>(
        &self,
        suites: impl Iterator<Item = &'s Suite>,
        sets: impl Iterator<Item = &'s ModelSet>,
    ) -> Result<(), String> {
        if self.real.is_empty() {
            return Ok(());
        }
        let mocks = suites.flat_map(|suite| &suite.scenarios).flat_map(|it| &it.scripts).map(|script| &script.mocks);
        let code = sets.flat_map(|set| &set.catalog().models).flat_map(|model| &model.code).flat_map(|it| &it.keys);
        let keys = mocks.flat_map(|mocks| mocks.tasks.keys().chain(mocks.beans.keys())).chain(code);
        let keys: BTreeSet<&str> = keys.map(|key| key.as_str()).collect();
        match self.real.iter().find(|key| *key != Mocks::ANY && !keys.contains(key.as_str())) {
            Some(key) => {
                Err(format!("`--real {key}` names no mock: {}", suggestion(key, keys.iter().copied(), "mocks")))
            }
            None => Ok(()),
        }
    }
}

/// The one or two engines of a run, of which at least one is live.
pub(crate) struct Engines {
    /// What reports call each, and its server unless it is the embedded one.
    sides: Vec<(String, Option<Arc<Server>>)>,
    deployed: bool,
    keep: bool,
    /// For each set of models, its platform on each side.
    lives: Vec<Vec<Option<Live>>>,
    /// A server has stopped answering, so that trying more scenarios would only take time.
    is_down: AtomicBool,
}

impl Project {
    /// Connects to the engine that the settings name so, or that is at this URL. From then on, an interrupt
    /// removes the temporary deployments before it ends the process.
    pub fn connect(&self, engine: &str, options: &LiveOptions) -> Result<Arc<Server>, Fault> {
        let mut settings = match self.config.engines.get(engine) {
            Some(settings) => settings.clone(),
            None if engine.contains([':', '/', '@']) => Settings::of_url(engine),
            None => {
                let fault =
                    Fault::new(FaultKind::Misuse, format!("`{engine}` is neither a URL nor an engine of the settings"));
                return Err(fault.remedy(match self.config.engines.is_empty() {
                    true => format!("add `[engines.{engine}]` with a `url` to {}", crate::CONFIG_FILE),
                    false => suggestion(engine, self.config.engines.keys().map(String::as_str), "engines"),
                }));
            }
        };
        settings.real.extend(options.real.iter().cloned());
        runthrough_live::clean_up_on_interrupt();
        Server::connect(settings, options.log)
    }

    /// `None` if all runs on the embedded engine.
    pub(crate) fn engines(&self, options: &LiveOptions) -> Result<Option<Engines>, Fault> {
        let names = [options.engine.as_deref().unwrap_or(EMBEDDED)].into_iter().chain(options.against.as_deref());
        let side =
            |name: &str| Ok((name.to_owned(), (name != EMBEDDED).then(|| self.connect(name, options)).transpose()?));
        let sides = names.map(side).collect::<Result<Vec<_>, Fault>>()?;
        let servers: Vec<_> = sides.iter().flat_map(|(_, server)| server).collect();
        let misuse = |message: &str, remedy: &str| Err(Fault::new(FaultKind::Misuse, message).remedy(remedy));
        let deployed = options.deployed || servers.iter().any(|server| server.settings().deployed);
        match servers[..] {
            [] if options.against.is_some() || deployed || options.keep || !options.real.is_empty() => misuse(
                "`--against`, `--deployed`, `--keep` and `--real` need a live engine",
                "name one with `--engine`",
            ),
            [] => Ok(None),
            [first, second] if first.dialect() != second.dialect() => {
                misuse("Camunda and Flowable do not run the same models", "compare each with the embedded engine")
            }
            [_, _] if deployed => {
                misuse("two servers can be compared only on models that we deploy", "leave out `deployed`")
            }
            _ => Ok(Some(Engines {
                sides,
                deployed,
                keep: options.keep,
                lives: Vec::new(),
                is_down: AtomicBool::new(false),
            })),
        }
    }
}

impl Engines {
    fn servers(&self) -> impl Iterator<Item = &Arc<Server>> {
        self.sides.iter().flat_map(|(_, server)| server)
    }

    pub fn is_down(&self) -> bool {
        self.is_down.load(Relaxed)
    }

    /// The deployments that could not be removed.
    pub fn leftovers(&self) -> impl Iterator<Item = String> {
        self.servers().flat_map(|server| server.take_leftovers())
    }

    /// Does one of a scenario's runs as `runner` would, but on these engines; says whether it passed.
    pub fn run<'s>(
        &self,
        runner: Runner<'s>,
        (position, set): (usize, &ModelSet),
        (scenario, run): (&'s Scenario, usize),
        record: &mut Record<'s>,
    ) -> bool {
        let (script, lives) = (scenario.run(run).0, &self.lives[position]);
        let demands = demands::of(script, self.sides.len() > 1);
        let patience =
            lives.iter().flatten().map(|live| live.patience(&script.mocks, &demands)).max().unwrap_or_default();
        let rehearsals: Vec<_> = lives.iter().map(|live| Some(live.as_ref()?.rehearsal(demands.clone()))).collect();
        let platform = |side: usize| rehearsals[side].as_ref().map_or(set.platform(), |it| it as &dyn Platform);
        let runner = Runner { patience, ..runner };
        let passed = match &self.sides[..] {
            [(first, _), (second, _)] => {
                let twin = Twin { platforms: [platform(0), platform(1)], names: [first, second] };
                runner.run_on(&twin, scenario, run, record)
            }
            _ => runner.run_on(platform(0), scenario, run, record),
        };
        for notes in rehearsals.iter().flatten().map(|rehearsal| rehearsal.take_notes()) {
            record.account.links.extend(notes.links);
            if let Some((failure, curl)) = record.account.failures.first_mut().zip(notes.refused) {
                failure.details.push(("request", curl));
            }
        }
        let is_unreachable =
            record.account.failures.iter().any(|failure| failure.fault == Some(FaultKind::Unreachable));
        if is_unreachable && !self.servers().all(|server| server.answers()) {
            self.is_down.store(true, Relaxed);
        }
        passed
    }
}
