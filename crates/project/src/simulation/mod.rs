//! Simulations in a project: their models, their engine, their store and their commits.

mod learning;
mod shrinking;
mod stored;

pub use learning::LearnFrom;

use crate::live::Engines;
use crate::{LiveOptions, ModelSet, Project, Shard};
use runthrough_core::{Name, Platform};
use runthrough_scenario::{Names, distinct};
use runthrough_sim::{Live, Plan, Progress, Setting, Simulation, Stream, simulate, validate};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use runthrough_store::{Location, Run, Source, Store};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const CONNECTIONS: u64 = 8;

type Errors = Vec<Diagnostic>;

#[derive(Debug, Clone, Default)]
pub struct SimulationOptions {
    /// In place of the simulation's own.
    pub models: Vec<PathBuf>,
    pub seed: Option<i64>,
    /// Stop when the stream is stored.
    pub only_generate: bool,
    /// The hash of a stored stream to run.
    pub stream: Option<String>,
    pub shard: Option<Shard>,
    pub run: Option<String>,
    pub system_commit: Option<String>,
    pub tests_commit: Option<String>,
    pub live: LiveOptions,
    pub speed: Option<f64>,
    pub connections: Option<u64>,
}

pub struct Simulated {
    pub store: Store,
    pub stream: Stream,
    /// Validated, unless other shards are still at work; `None` if only the stream was asked for.
    pub run: Option<Run>,
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// The store that the user names, or else `.runthrough/runs.sqlite` beside the settings or in the working directory.
    pub fn store(&self, named: Option<&str>) -> Location {
        let home = if self.root.join(crate::CONFIG_FILE).is_file() { &self.root } else { Path::new("") };
        named.map_or_else(|| Location::File(home.join(".runthrough/runs.sqlite")), Location::from)
    }

    pub fn simulate(
        &self,
        file: &Path,
        store: &Location,
        options: &SimulationOptions,
        progress: Progress<'_>,
    ) -> Result<Simulated, Errors> {
        let mut simulation = Simulation::read(file)?;
        simulation.seed = options.seed.unwrap_or(simulation.seed);
        if options.stream.is_none() {
            simulation.check_size()?;
        }
        let mut engines = self.simulating_engines(file, options)?;
        let (set, paths, mut warnings) = self.simulated_models(&simulation, &options.models, engines.as_mut())?;
        let mentions = |word: &str| set.mentions(word);
        let names = Names::new(set.catalog(), &mentions);
        let (errors, doubts) = simulation.resolve(&names, set.catalog()).into_iter().partition(Diagnostic::is_error);
        none(errors)?;
        warnings = distinct([warnings, doubts].concat());
        let shard = options.shard.map_or((1, 1), |shard| (shard.index as u64, shard.count as u64));
        if options.shard.is_some() {
            simulation.check_sharding(set.platform())?;
        }
        let mut store = Store::create(store)?;
        let stream = match &options.stream {
            Some(hash) => Stream::open(&mut store, hash, &names)?,
            None => Stream::generate(&simulation, &mut store, progress)?,
        };
        if options.only_generate {
            return Ok(Simulated { store, stream, run: None, warnings });
        }
        let rehearsal = engines.as_ref().map(|engines| {
            let script = simulation.as_live_script(&stream, set.platform())?;
            engines.for_simulation(&script).map_err(|reason| unfit(file, &reason))
        });
        let rehearsal = rehearsal.transpose()?;
        let commit =
            |given: &Option<String>, of: Option<&Path>| given.as_ref().map(Name::from).or_else(|| commit_of(of?));
        let plan = Plan {
            simulation: &simulation,
            stream: &stream,
            platform: rehearsal.as_ref().map_or(set.platform(), |(live, _)| live as &dyn Platform),
            live: rehearsal.as_ref().map(|_| Live {
                speed: options.speed.unwrap_or(1.0),
                connections: options.connections.unwrap_or(CONNECTIONS),
            }),
            shard,
            id: options.run.as_ref().map(Name::from),
            engine: rehearsal.as_ref().map_or("embedded", |(_, url)| url).into(),
            system_commit: commit(&options.system_commit, paths.first().map(PathBuf::as_path)),
            tests_commit: commit(&options.tests_commit, Some(file)),
            setting: Setting::new(&simulation, &paths, simulation.suite.dialect.or(self.config.dialect)),
            sources: sources(&simulation, &set),
        };
        let ran = simulate(&plan, &mut store, progress);
        let leftovers = engines.iter().flat_map(Engines::leftovers);
        warnings.extend(leftovers.map(|text| Diagnostic::error(file, text).severity(Severity::Warning)));
        let mut run = ran.map_err(|error| [error].into_iter().chain(warnings.clone()).collect::<Errors>())?;
        if run.is_whole() {
            let findings = validate(&mut store, &run, &simulation.validations, set.platform(), progress)?;
            run = store.add_findings(&run, plan.tests_commit.as_deref(), &findings)?;
        }
        Ok(Simulated { store, stream, run: Some(run), warnings })
    }

    /// `None` for the embedded ones.
    fn simulating_engines(&self, file: &Path, options: &SimulationOptions) -> Result<Option<Engines>, Diagnostic> {
        let engines = self.engines(&options.live).map_err(|fault| Diagnostic::of_fault(file, fault))?;
        if engines.is_none() && (options.speed.is_some() || options.connections.is_some()) {
            let error = Diagnostic::error(file, "`--speed` and `--connections` need a live engine");
            return Err(error.remedy("name one with `--engine`; the embedded engines run as fast as they can"));
        }
        Ok(engines)
    }

    /// What is wrong in a simulation, as far as that shows without running it.
    pub(crate) fn check_simulation(&self, file: &Path) -> Errors {
        let checked = Simulation::read(file).and_then(|mut simulation| {
            let (set, _, mut found) = self.simulated_models(&simulation, &[], None)?;
            found.extend(simulation.resolve(&Names::new(set.catalog(), &|word| set.mentions(word)), set.catalog()));
            found.extend(simulation.check_size().err());
            Ok(distinct(found))
        });
        checked.unwrap_or_else(|errors| errors)
    }

    /// The models, found as a suite's are; the files that hold them; and warnings.
    fn simulated_models(
        &self,
        simulation: &Simulation,
        instead: &[PathBuf],
        engines: Option<&mut Engines>,
    ) -> Result<(ModelSet, Vec<PathBuf>, Errors), Errors> {
        let mut suite = simulation.as_suite();
        let mut prepared = match engines {
            Some(engines) => engines.prepare(self, vec![&mut suite], instead),
            None => self.prepare(vec![&mut suite], instead, 1),
        };
        let set = prepared.sets.swap_remove(prepared.suites.remove(0)?);
        if let Some(reason) = suite.scenarios.iter().find_map(|scenario| scenario.scripts[0].skip.as_ref()) {
            return Err(vec![unfit(&suite.file, reason)]);
        }
        // A model in an archive goes by the archive.
        let holders = set.files.models.iter().filter_map(|file| file.path.ancestors().find(|path| path.is_file()));
        let mut paths: Vec<_> = holders.map(Path::to_owned).collect();
        paths.dedup();
        Ok((set, paths, suite.warnings))
    }
}

/// The files that a run is stored with.
fn sources(simulation: &Simulation, set: &ModelSet) -> Vec<Source> {
    let roles = [
        ("simulation", std::slice::from_ref(&simulation.source)),
        ("model", &set.files.models),
        ("script", &set.files.scripts),
    ];
    let files = roles.into_iter().flat_map(|(role, files)| files.iter().map(move |file| (role, file)));
    let source = |(role, file): (&str, &SourceFile)| Source {
        role: role.into(),
        path: file.path.to_string_lossy().into(),
        text: file.text.as_str().into(),
    };
    files.map(source).collect()
}

/// The commit of the Git repository that holds a file, if there are both.
fn commit_of(file: &Path) -> Option<Name> {
    let folder = std::path::absolute(file).ok()?.parent()?.to_owned();
    let output =
        Command::new("git").args(["rev-parse", "HEAD"]).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

fn unfit(file: &Path, reason: &str) -> Diagnostic {
    Diagnostic::error(file, format!("this cannot run on the live engine: {reason}")).remedy("run it without `--engine`")
}

fn none(errors: Errors) -> Result<(), Errors> {
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
