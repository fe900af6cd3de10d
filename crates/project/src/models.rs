//! Loading a set of model files into one platform.

use crate::find::{ends_in, tidy};
use crate::platforms::{Models, NOTATIONS, Surroundings, notation_of};
use crate::{Project, archive, resources};
use runthrough_core::{Catalog, Dialect, Platform};
use runthrough_scenario::Suite;
use runthrough_source::{Diagnostic, SourceFile, files_in, xml};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// The texts of some model files, with archives unpacked.
#[derive(Debug, Clone, Default)]
pub struct ModelFiles {
    pub models: Vec<SourceFile>,
    pub scripts: Vec<SourceFile>,
    /// Those that could not be read.
    pub errors: Vec<Diagnostic>,
}

impl ModelFiles {
    pub fn read(paths: &[PathBuf]) -> ModelFiles {
        let mut files = ModelFiles::default();
        for path in paths {
            let contents = match archive::is_archive(path) {
                true => archive::unpack(path),
                false => SourceFile::bytes(path).map(|bytes| vec![(path.clone(), bytes)]),
            };
            match contents {
                Ok(contents) => contents.iter().for_each(|(path, bytes)| files.add(path, bytes)),
                Err(error) => files.errors.push(error),
            }
        }
        files
    }

    fn add(&mut self, path: &Path, bytes: &[u8]) {
        let is_script = resources::is_script(path);
        let is_text = is_script || ends_in(path, &[".yaml", ".yml", ".json", ".event"]);
        match if is_text { SourceFile::decode_text(path, bytes) } else { SourceFile::decode_xml(path, bytes) } {
            Ok(file) if is_script => self.scripts.push(file),
            Ok(file) => self.models.push(file),
            Err(error) => self.errors.push(error),
        }
    }
}

/// Models that run together.
pub struct ModelSet {
    platform: Box<dyn Models>,
    /// With the scripts that the models turned out to use.
    pub files: ModelFiles,
    pub diagnostics: Vec<Diagnostic>,
}

impl ModelSet {
    pub fn platform(&self) -> &dyn Platform {
        &*self.platform
    }

    pub(crate) fn into_platform(self) -> Box<dyn Platform> {
        self.platform
    }

    pub fn catalog(&self) -> &Catalog {
        self.platform.catalog()
    }

    /// What keeps the set from being used.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    pub(crate) fn analyse(&self) -> Vec<Diagnostic> {
        self.platform.analyse()
    }

    /// The faults in the syntax of a suite's expressions, each once.
    pub(crate) fn syntax_errors(&self, suite: &Suite) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let errors = suite.expressions.iter().filter_map(|(expression, place)| {
            let message = self.platform.syntax_error(expression)?;
            seen.insert((&place.file, place.line, place.column)).then(|| place.error(message))
        });
        errors.map(|error| error.remedy("mend it; it is in the language of the models")).collect()
    }

    /// Whether any model or script has this word.
    pub fn mentions(&self, word: &str) -> bool {
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        self.files.models.iter().chain(&self.files.scripts).any(|file| {
            let stands_alone = |at: usize| {
                !file.text[..at].ends_with(is_letter) && !file.text[at + word.len()..].starts_with(is_letter)
            };
            file.text.match_indices(word).any(|(at, _)| stands_alone(at))
        })
    }
}

impl Project {
    pub fn load(&self, mut files: ModelFiles, dialect: Option<Dialect>) -> ModelSet {
        let mut diagnostics = files.errors.clone();
        let notation = files.models.first().map_or(NOTATIONS.len() - 1, notation_of);
        let (own, foreign): (Vec<_>, Vec<_>) = files.models.drain(..).partition(|file| notation_of(file) == notation);
        for file in foreign {
            let (this, first) = (NOTATIONS[notation_of(&file)].name, NOTATIONS[notation].name);
            let error =
                Diagnostic::error(&file.path, format!("this is {this}, which cannot run together with {first}"));
            diagnostics.push(error.remedy("test each kind in a suite of its own"));
        }
        let found = RefCell::new(Vec::new());
        let resource = |model: &Path, name: &str| {
            let script = resources::find(&files.scripts, model, name)?;
            Some(script.inspect(|script| found.borrow_mut().push(script.clone())).map(|script| script.text))
        };
        let around = Surroundings { project: self, dialect: dialect.or(self.config.dialect), resource: &resource };
        let (platform, more) = (NOTATIONS[notation].load)(&own, &around);
        diagnostics.extend(more);
        files.scripts.extend(found.into_inner());
        ModelSet { platform, files: ModelFiles { models: own, ..files }, diagnostics }
    }

    /// The model files behind these paths, of which some may be folders.
    pub(crate) fn model_paths(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let files = paths.iter().flat_map(|path| match path.is_dir() {
            true => self.search(std::slice::from_ref(path)).models,
            false => vec![path.clone()],
        });
        files.map(|path| tidy(&path)).filter(|path| seen.insert(path.clone())).collect()
    }

    /// Loads one file, with no others than the decisions beside it that it imports.
    pub fn load_alone(&self, path: &Path) -> ModelSet {
        let mut files = ModelFiles::read(&[path.to_owned()]);
        let imports = |file| xml::parse(file).is_ok_and(|it| xml::child(it.root_element(), "import").is_some());
        if ends_in(path, &[".dmn"]) && files.models.iter().any(imports) {
            let mut siblings = files_in(&path.with_file_name(""));
            siblings.retain(|sibling| ends_in(sibling, &[".dmn"]) && sibling != path);

            files.models.extend(ModelFiles::read(&siblings).models);
        }
        self.load(files, None)
    }
}
