//! What lies in a folder, and how one file names another.

use std::path::{Component, Path, PathBuf};

/// The entries of a folder in the order of their names; none if it cannot be read. `""` is the working directory.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

/// A path as a file in this folder must spell it. Neither need exist.
pub fn relative(folder: &Path, path: &Path) -> String {
    let [folder, path] = [folder, path].map(real);
    let shared = folder.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    // No way leads from one drive to another.
    let spelt = if shared > 0 { up.chain(path.components().skip(shared)).collect() } else { path };
    spelt.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Without links and `..`, since the system takes a `..` from where a link leads.
fn real(path: &Path) -> PathBuf {
    let whole = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?));
    whole.ancestors().find_map(resolved).unwrap_or_else(|| whole.clone())
}
