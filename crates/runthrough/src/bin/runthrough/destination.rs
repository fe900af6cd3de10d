//! Files that commands write. Each appears whole or not at all.

use runthrough::Diagnostic;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

pub struct Destination<'p> {
    path: &'p Path,
    may_replace: bool,
    /// Its file has no name, so Ctrl-C leaves nothing behind while it is written.
    pub writer: BufWriter<File>,
}

impl<'p> Destination<'p> {
    pub fn open(path: &'p Path, may_replace: bool) -> Result<Destination<'p>, Diagnostic> {
        if path.exists() && !may_replace {
            return Err(Diagnostic::error(path, "this file exists already").remedy("remove it, or name another"));
        }
        let file = std::fs::create_dir_all(folder_of(path)).and_then(|()| tempfile::tempfile_in(folder_of(path)));
        Ok(Destination { path, may_replace, writer: BufWriter::new(file.map_err(|error| unwritable(path, &error))?) })
    }

    pub fn close(self) -> Result<(), Diagnostic> {
        let keep = || {
            let (mut written, create) = (self.writer.into_inner()?, |temporary: &Path| File::create_new(temporary));
            let mut named = tempfile::Builder::new().make_in(folder_of(self.path), create)?;
            written.rewind()?;
            io::copy(&mut written, named.as_file_mut())?;
            if self.may_replace { named.persist(self.path) } else { named.persist_noclobber(self.path) }?;
            io::Result::Ok(())
        };
        keep().map_err(|error| unwritable(self.path, &error))
    }

    pub fn write_new(path: &Path, text: &str) -> Result<(), Diagnostic> {
        let mut destination = Destination::open(path, false)?;
        destination.writer.write_all(text.as_bytes()).map_err(|error| unwritable(path, &error))?;
        destination.close()
    }
}

/// A path as a file written to `out`, or into the working directory, must spell it.
pub fn relative(path: &Path, out: Option<&Path>) -> String {
    let whole =
        |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned());
    let (path, folder) = (whole(path), whole(out.map_or(Path::new("."), folder_of)));
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let spelt = if shared > 1 { up.chain(path.components().skip(shared)).collect::<PathBuf>() } else { path };
    spelt.to_string_lossy().replace('\\', "/")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path, format!("cannot write the file: {error}")).remedy("choose a folder that you can write to")
}
