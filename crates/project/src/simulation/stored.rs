//! New uses of old runs, with the models as they were then.

use super::{Errors, commit_of, none};
use crate::{ModelFiles, ModelSet, Project};
use runthrough_core::Dialect;
use runthrough_scenario::{Names, Record, Runner, read_tree, resolve};
use runthrough_sim::{
    Progress, Replay, Setting, Validation, kept_validations, read_validations, resolve_validations, validate,
};
use runthrough_source::{Diagnostic, SourceFile, yaml};
use runthrough_store::{Finding, Run, Store, Verdict};
use std::path::Path;
use std::time::Duration;

impl Project {
    /// Applies a file's validations to a run. Gives the run with its new verdict, and what these found.
    pub fn validate_run(
        &self,
        store: &mut Store,
        run: &Run,
        file: &Path,
        progress: Progress<'_>,
    ) -> Result<(Run, Vec<Finding>), Errors> {
        let mut validations = read_validations(file)?;
        // A run that was killed before its own validations were done must not pass by these alone.
        if run.verdict == Verdict::Unfinished {
            store.require_whole(run)?;
            for source in store.sources(run)?.into_iter().filter(|source| source.role == "simulation") {
                let mut own = kept_validations(SourceFile::new(source.path.as_str(), source.text))?;
                own.retain(|own| validations.iter().all(|new| new.name != own.name));
                validations.splice(..0, own);
            }
        }
        let set = match validations.iter().any(Validation::needs_models) {
            true => self.stored_models(store, run)?,
            false => self.load(ModelFiles::default(), None),
        };
        let mentions = |word: &str| set.mentions(word);
        none(resolve_validations(&mut validations, &Names::new(set.catalog(), &mentions), &Setting::of(run)))?;
        let findings = validate(store, run, &validations, set.platform(), progress)?;
        Ok((store.add_findings(run, commit_of(file).as_deref(), &findings)?, findings))
    }

    pub fn stored_models(&self, store: &mut Store, run: &Run) -> Result<ModelSet, Errors> {
        let mut files = ModelFiles::default();
        for source in store.sources(run)? {
            let file = SourceFile::new(source.path.as_str(), source.text);
            match source.role.as_str() {
                "model" => files.models.push(file),
                "script" => files.scripts.push(file),
                _ => {}
            }
        }
        let set = self.load(files, Setting::of(run).dialect.as_deref().and_then(Dialect::named));
        none(set.errors().cloned().collect()).map(|()| set)
    }

    /// Runs a replay on these models, and gives its first failure, if it has one.
    pub fn try_replay(&self, replay: &Replay, set: &ModelSet) -> Result<Option<String>, Errors> {
        let replay = Replay { setting: Setting { models: Vec::new(), ..replay.setting.clone() }, ..replay.clone() };
        let file = SourceFile::new("the replay", replay.to_yaml(&|path| path.to_string_lossy().into_owned()));
        let mut suite = read_tree(&file.path, &yaml::parse(&file)?)?;
        let errors: Vec<Diagnostic> = resolve(&mut suite, &Names::new(set.catalog(), &|word| set.mentions(word)));
        none(errors)?;
        let (runner, mut record) =
            (Runner { platform: set.platform(), users: &suite.users, patience: Duration::ZERO }, Record::default());
        runner.run(&suite.scenarios[0], 0, &mut record);
        Ok(record.account.failures.first().map(|failure| failure.message.clone()))
    }
}
