//! Where a suite that we write goes, and how it begins.

use runthrough_source::relative;
use runthrough_source::yaml::scalar;
use std::path::{Path, PathBuf};

/// A model's key as the beginning of a file's name.
fn stem(key: &str) -> String {
    key.chars().take(80).map(|it| if it.is_alphanumeric() || it == '_' { it } else { '-' }).collect()
}

/// `KEY.test.yaml`, `KEY-2.test.yaml` and so on without end.
pub(crate) fn file_names(key: &str) -> impl Iterator<Item = String> + use<> {
    let stem = stem(key);
    [format!("{stem}.test.yaml")].into_iter().chain((2_u32..).map(move |number| format!("{stem}-{number}.test.yaml")))
}

/// With the tests in a Maven or Gradle module, so that no suite is packaged; else beside the model.
pub(crate) fn suite_folder(model: &Path) -> PathBuf {
    let module = model.ancestors().find(|folder| folder.ends_with("src/main")).and_then(Path::parent);
    module.map_or_else(|| model.with_file_name(""), |src| src.join("test/runthrough"))
}

/// The keys `name` and `models` of the suite in this file.
pub(crate) fn head(file: &Path, name: &str, models: &[PathBuf]) -> String {
    let folder = file.with_file_name("");
    let models: String = models.iter().map(|path| format!("  - {}\n", scalar(&relative(&folder, path)))).collect();
    format!("name: {}\nmodels:\n{models}", scalar(name))
}
