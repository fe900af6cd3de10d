//! The one folder whose files a process may read, once it serves requests.

use crate::Diagnostic;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// From now on, no reader of this process opens a file outside the folder with this real path. The first call stands.
pub fn put_around(folder: &Path) {
    FOLDER.get_or_init(|| folder.to_owned());
}

/// Refuses a path if the nearest part of it that exists lies outside the fence.
pub fn check(path: &Path) -> Result<(), Diagnostic> {
    let real = || path.ancestors().find_map(|part| Path::new(".").join(part).canonicalize().ok());
    if FOLDER.get().is_none_or(|folder| real().is_some_and(|real| real.starts_with(folder))) {
        return Ok(());
    }
    let error = Diagnostic::error(path, format!("`{}` lies outside the project", path.display()));
    Err(error.remedy("start the studio in a folder that holds it too"))
}
