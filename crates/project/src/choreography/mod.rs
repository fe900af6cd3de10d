//! What a project settles for choreographies: who plays a participant, which model a `.scn` file means, and which URLs
//! may be fetched.

mod settings;

pub use settings::{ChoreographySettings, Participant};

use crate::platforms::{Loaded, Models, is_model};
use crate::{CONFIG_FILE, ModelFiles, ModelSet, Project, tidy};
use runthrough_choreography::{Choreographies, holds_choreography};
use runthrough_core::{Name, NodeKind, Platform};
use runthrough_participants::{Binding, Bound};
use runthrough_scenario::scn::{self, is_url};
use runthrough_scenario::{ModelSearch, Suite, listed, suggestion};
use runthrough_source::{Diagnostic, SourceFile, files_in};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

impl Models for Bound {
    fn analyse(&self) -> Vec<Diagnostic> {
        self.choreographies.analyse()
    }
}

/// `Bank#North` is an instance of `Bank`, unless a participant has all of that name.
fn bound_name(bound: &Bound, key: &str) -> Option<(Name, Option<Name>)> {
    let instance =
        || key.rsplit_once('#').and_then(|(name, instance)| Some((bound.participant(name)?, Some(instance.into()))));
    bound.participant(key).map(|name| (name, None)).or_else(instance)
}

impl Project {
    pub(crate) fn load_choreographies(&self, files: &[SourceFile]) -> Loaded {
        let (mut choreographies, mut diagnostics) = Choreographies::load(files);
        choreographies.evaluate_state = self.config.choreography.evaluate_state;
        let mut bound = Bound::new(choreographies);
        for (key, participant) in &self.config.participants {
            let Some((name, instance)) = bound_name(&bound, key) else { continue };
            match participant {
                Participant::Service(service) => bound.bind(name, instance, Binding::Service(service.clone())),
                Participant::Process(paths) => {
                    let files =
                        ModelFiles::read(&paths.iter().map(|path| tidy(&self.root.join(path))).collect::<Vec<_>>());
                    if let Some(file) = files.models.iter().find(|file| holds_choreography(file)) {
                        let error =
                            Diagnostic::error(&file.path, format!("this is a choreography, so it cannot play {name}"));
                        diagnostics.push(error.remedy(format!("name a process in {CONFIG_FILE}")));
                        continue;
                    }
                    let set = self.load(files, None);
                    diagnostics.extend(set.errors().cloned());
                    bound.bind(name, instance, Binding::Process(set.into_platform()));
                }
            }
        }
        (Box::new(bound), diagnostics)
    }

    /// A misspelt binding would leave its implementation untested, and all scenarios passing.
    pub(crate) fn stray_bindings(&self, sets: &[ModelSet]) -> Vec<Diagnostic> {
        if self.config.participants.is_empty() {
            return Vec::new();
        }
        let paths = self.find_models().models;
        let files = ModelFiles::read(&paths)
            .models
            .into_iter()
            .chain(sets.iter().flat_map(|set| set.files.models.iter().cloned()));
        let all = Bound::new(Choreographies::load(&files.filter(holds_choreography).collect::<Vec<_>>()).0);
        let known = || {
            all.catalog()
                .nodes()
                .filter(|(_, node)| node.kind == NodeKind::Participant)
                .map(|(_, node)| node.id.as_str())
        };
        let error = |key: &String| {
            let path = tidy(&self.root.join(CONFIG_FILE));
            let file = SourceFile::read_text(&path).unwrap_or_else(|_| SourceFile::new(path, ""));
            let offset =
                file.text.find("participants").and_then(|start| Some(start + file.text[start..].find(key.as_str())?));
            let error = file.error(offset.unwrap_or(0), format!("no choreography has the participant `{key}`"));
            error.remedy(suggestion(key, known(), "participants"))
        };
        self.config.participants.keys().filter(|key| bound_name(&all, key).is_none()).map(error).collect()
    }

    fn fetch(&self, url: &str) -> Result<Vec<u8>, (String, String)> {
        runthrough_participants::fetch(url, &self.config.choreography.allow_hosts)
    }

    pub(crate) fn read_scn(&self, path: &Path) -> Result<Suite, Vec<Diagnostic>> {
        scn::read(path, &|url| self.fetch(url))
    }

    /// The model of a `.scn` file. One at a URL is added to `fetched`.
    pub(crate) fn model_of(
        &self,
        search: &ModelSearch,
        fetched: &mut BTreeMap<PathBuf, SourceFile>,
    ) -> Result<PathBuf, Diagnostic> {
        let ModelSearch { place, location } = search;
        match location.as_deref().map(PathBuf::from) {
            Some(url) if is_url(&url) => {
                // Its user and query may be secret, and the model's name goes into reports.
                let shown = PathBuf::from(runthrough_participants::shown_url(&url.to_string_lossy()));
                let bytes = self
                    .fetch(&url.to_string_lossy())
                    .map_err(|(message, remedy)| place.error(message).remedy(remedy))?;
                fetched.insert(shown.clone(), SourceFile::decode_xml(&shown, &bytes)?);
                Ok(shown)
            }
            Some(path) if path.is_file() => Ok(tidy(&path)),
            Some(path) => Err(place
                .error(format!("there is no model `{}`", path.display()))
                .remedy("mend `choreographyDescriptionURL`, or name the model with --model")),
            None => {
                let mut found = files_in(&place.file.with_file_name(""));
                found.retain(|path| {
                    is_model(path) && SourceFile::read_xml(path).is_ok_and(|file| holds_choreography(&file))
                });

                let names = listed(found.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()), 20);
                match &found[..] {
                    [only] => Ok(tidy(only)),
                    [] => Err(place
                        .error("the scenario names no model, and there is no choreography beside it")
                        .remedy("name one with --model")),
                    _ => Err(place
                        .error(format!("the scenario names no model, and there are several beside it: {names}"))
                        .remedy("choose one with --model")),
                }
            }
        }
    }
}
