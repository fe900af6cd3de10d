//! The text of a new suite for one model, for an editor to begin with.

use crate::Project;
use crate::init::first_scenarios;
use crate::new_suite::{file_names, suite_folder};
use runthrough_source::yaml::scalar;
use runthrough_source::{Diagnostic, one_line, relative};
use std::path::{Path, PathBuf};

impl Project {
    /// A path that is free, and a suite with the models, mocks and data that its one scenario needs.
    pub fn starter(&self, path: &Path, key: &str) -> Result<(PathBuf, String), Diagnostic> {
        let (paths, set) = self.with_callees(path.to_owned(), &self.inventory());
        set.errors().next().map_or(Ok(()), |error| Err(error.clone()))?;
        let (model, outline) = set.catalog().iter().find(|(_, outline)| outline.key == key).ok_or_else(|| {
            Diagnostic::error(path, format!("the file does not define `{key}`")).remedy("choose another model")
        })?;
        let (body, _) = first_scenarios(&set, model, 1);
        let folder = Some(suite_folder(path)).filter(|it| it.is_dir()).unwrap_or_else(|| path.with_file_name(""));
        let file = file_names(key).map(|name| folder.join(name)).find(|file| !file.exists()).unwrap_or_default();
        let name = one_line(outline.label.as_deref().unwrap_or(key));
        let models: Vec<_> = paths.iter().map(|path| scalar(&relative(&folder, path))).collect();
        let text = format!("name: {}\nmodels: [{}]\n\n{body}", scalar(&name), models.join(", "));
        Ok((file, text))
    }
}
