//! The script files that models refer to, such as `deployment://a.groovy` and `classpath://x/a.js`.

use crate::find::ends_in;
use runthrough_source::{Diagnostic, SourceFile};
use std::path::{Component, Path};

/// Where, in the model's folder or one above it, a class path may begin.
const ROOTS: [&str; 4] = ["", "src/main/resources", "src/test/resources", "resources"];

pub(crate) fn is_script(path: &Path) -> bool {
    ends_in(path, &[".groovy", ".gvy", ".js", ".mjs", ".juel", ".feel", ".ftl", ".xsl", ".xslt"])
}

/// Looks among the scripts that were listed with the models, then around the model.
pub(crate) fn find(listed: &[SourceFile], model: &Path, resource: &str) -> Option<Result<SourceFile, Diagnostic>> {
    let name = resource.rsplit_once(':').map_or(resource, |(_, name)| name);
    let name = Path::new(name.trim_start_matches('/'));
    // A model names a file of its deployment, never one elsewhere on the machine.
    if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return None;
    }
    if let Some(script) = listed.iter().find(|script| script.path.ends_with(name)) {
        return Some(Ok(script.clone()));
    }
    let model = std::path::absolute(model).ok()?;
    let folders = model.ancestors().skip(1).take_while(|folder| folder.parent().is_some());
    let mut candidates = folders.flat_map(|folder| ROOTS.map(|root| folder.join(root).join(name)));
    candidates.find(|path| path.is_file()).map(|path| SourceFile::read_text(&path))
}
