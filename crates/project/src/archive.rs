//! Flowable's and Activiti's apps: `.zip` and `.bar` archives of models.

use crate::find::ends_in;
use crate::{platforms, resources};
use runthrough_core::limits::Limit;
use runthrough_source::{Diagnostic, SourceFile};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

/// Of the models and scripts of one archive, unpacked.
static UNPACKED_BYTES: Limit = Limit::new("RUNTHROUGH_MAX_ARCHIVE_BYTES", 256 << 20);

pub(crate) fn is_archive(path: &Path) -> bool {
    ends_in(path, &[".zip", ".bar"])
}

/// A folder may hold any number of archives that are none of our business.
pub(crate) fn holds_models(path: &Path) -> bool {
    is_archive(path)
        && std::fs::File::open(path).ok().and_then(|file| ZipArchive::new(file).ok()).is_some_and(|archive| {
            archive
                .file_names()
                .flatten()
                .any(|name| is_content(&name) && platforms::is_archived_model(Path::new(&*name)))
        })
}

/// macOS adds a shadow of each file.
fn is_content(name: &str) -> bool {
    !name.ends_with('/') && !name.starts_with("__MACOSX/")
}

/// The models and scripts in an archive, each under the path `ARCHIVE/NAME`.
pub(crate) fn unpack(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Diagnostic> {
    let broken = |error: &dyn std::fmt::Display| {
        Diagnostic::error(path, format!("cannot unpack the archive: {error}")).remedy("export the app again")
    };
    let mut archive = ZipArchive::new(Cursor::new(SourceFile::bytes(path)?)).map_err(|error| broken(&error))?;
    let is_wanted = |name: &Path| platforms::is_archived_model(name) || resources::is_script(name);
    let names: Result<Vec<_>, _> = archive.file_names().map(|name| name.map(String::from)).collect();
    let mut names = names.map_err(|error| broken(&error))?;
    names.retain(|name| is_content(name) && is_wanted(Path::new(name)));
    names.sort();
    let (mut entries, mut left) = (Vec::new(), UNPACKED_BYTES.get());
    for name in names {
        let mut bytes = Vec::new();
        let entry = archive.by_name(&name).map_err(|error| broken(&error))?;
        entry.take(left.saturating_add(1)).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
        left = left.checked_sub(bytes.len() as u64).ok_or_else(|| {
            Diagnostic::error(path, format!("unpacked, its models are larger than {} bytes", UNPACKED_BYTES.get()))
                .remedy(UNPACKED_BYTES.how_to_raise())
        })?;
        let path = path.join(name.trim_start_matches('/'));
        SourceFile::check_size(&path, &bytes)?;
        entries.push((path, bytes));
    }
    if !entries.iter().any(|(path, _)| platforms::is_archived_model(path)) {
        return Err(Diagnostic::error(path, "the archive holds no model").remedy("export the app with its models"));
    }
    Ok(entries)
}
