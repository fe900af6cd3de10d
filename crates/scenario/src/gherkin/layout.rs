//! Where a LetsFlow project keeps its models.

use crate::suggestion;
use runthrough_source::files_in;
use std::path::{Path, PathBuf};

const FOLDER_VARIABLE: &str = "LETSFLOW_SCENARIO_PATH";

pub struct Layout {
    folder: PathBuf,
    /// Those that the feature has named so far.
    found: Vec<(String, PathBuf)>,
}

impl Layout {
    /// LetsFlow looks only in the working directory. We look beside each folder above the feature
    /// first, so that it can be run from anywhere.
    pub fn of(feature: &Path) -> Layout {
        let named = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let is_here = named.as_deref().is_some_and(Path::is_dir);
        let name = named.map_or("scenarios".into(), |folder| folder.strip_prefix(".").unwrap_or(&folder).to_owned());
        let absolute = std::path::absolute(feature).unwrap_or_default();
        let above = feature.ancestors().skip(1).chain([Path::new("")]).chain(absolute.ancestors().skip(1));
        // A folder of that name among the features holds features.
        let roots = above.filter(|root| !is_here && !root.ends_with("features"));
        let folder = roots.map(|root| root.join(&name)).find(|folder| folder.is_dir());
        Layout { folder: folder.unwrap_or(name), found: Vec::new() }
    }

    /// The file of the model with this name, or else a message and a remedy.
    pub fn model(&mut self, name: &str) -> Result<PathBuf, (String, String)> {
        if let Some((_, file)) = self.found.iter().find(|(known, _)| known == name) {
            return Ok(file.clone());
        }
        let mut files = ["json", "yaml", "yml"].into_iter().map(|ending| self.folder.join(format!("{name}.{ending}")));
        let Some(file) = files.find(|file| file.is_file()) else {
            let known: Vec<String> =
                files_in(&self.folder).iter().filter_map(|it| Some(it.file_stem()?.to_str()?.into())).collect();
            let remedy = match known.is_empty() {
                true => format!("put it there, or name its folder in {FOLDER_VARIABLE}"),
                false => suggestion(name, known.iter().map(String::as_str), "scenarios"),
            };
            return Err((format!("there is no {name}.json, .yaml or .yml in {}", self.folder.display()), remedy));
        };
        self.found.push((name.into(), file.clone()));
        Ok(file)
    }

    pub fn models(self) -> Vec<PathBuf> {
        self.found.into_iter().map(|(_, file)| file).collect()
    }
}
