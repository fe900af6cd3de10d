//! What a scenario refers to: a file, or a URL that may be fetched only with leave.

use crate::Place;
use runthrough_source::{Diagnostic, SourceFile};
use std::path::{Path, PathBuf};

/// Gets the body of a URL, or says why not and what to do.
pub type Fetch<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, (String, String)>;

pub fn is_url(location: &Path) -> bool {
    let start = location.to_string_lossy().chars().take(8).collect::<String>().to_ascii_lowercase();
    start.starts_with("http://") || start.starts_with("https://")
}

/// A reference as seen from the file or URL that holds it. A fetched scenario can name no local file.
pub(super) fn resolve(base: &Path, reference: &str) -> PathBuf {
    let reference = reference.replace('\\', "/");
    if is_url(Path::new(&reference)) {
        return reference.into();
    }
    if is_url(base) {
        let base = base.to_string_lossy();
        let authority = base.find("//").map_or(0, |at| at + 2);
        let slashes = || base[authority..].match_indices('/').map(|(at, _)| authority + at);
        let end = if reference.starts_with('/') { slashes().next() } else { slashes().next_back() };
        return format!("{}/{}", &base[..end.unwrap_or(base.len())], reference.trim_start_matches('/')).into();
    }
    let path = reference.strip_prefix("file://").or(reference.strip_prefix("file:")).unwrap_or(&reference);
    base.parent().unwrap_or(Path::new("")).join(path.replace("%20", " "))
}

/// `what` names it for the error, which is given at `place`.
pub(super) fn bytes(location: &Path, what: &str, place: &Place, fetch: Fetch<'_>) -> Result<Vec<u8>, Diagnostic> {
    if is_url(location) {
        return fetch(&location.to_string_lossy()).map_err(|(message, remedy)| place.error(message).remedy(remedy));
    }
    if !location.is_file() {
        let error = place.error(format!("there is no {what} `{}`", location.display()));
        return Err(error.remedy("paths are relative to the scenario that names them"));
    }
    SourceFile::bytes(location)
}
