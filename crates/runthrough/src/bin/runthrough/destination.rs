//! Files that commands write.

use runthrough::Diagnostic;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

/// A file that appears whole or not at all.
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
        let file = fs::create_dir_all(folder_of(path)).and_then(|()| tempfile::tempfile_in(folder_of(path)));
        Ok(Destination {
            path,
            may_replace,
            writer: BufWriter::new(file.map_err(|error| Diagnostic::unwritable(path, &error))?),
        })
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
        keep().map_err(|error| Diagnostic::unwritable(self.path, &error))
    }

    pub fn write_new(path: &Path, text: &str) -> Result<(), Diagnostic> {
        let mut destination = Destination::open(path, false)?;
        destination.writer.write_all(text.as_bytes()).map_err(|error| Diagnostic::unwritable(path, &error))?;
        destination.close()
    }
}

/// A path as a file written to `out`, or into the working directory, must spell it.
pub fn relative(path: &Path, out: Option<&Path>) -> String {
    runthrough_source::relative(out.map_or(Path::new("."), folder_of), path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a report's file before the run, so that an old report cannot outlive a run that breaks off.
pub fn report_file(path: &Path) -> Result<File, Diagnostic> {
    // `--junit a.test.yaml`, with the report's name forgotten, must not cost the user a suite.
    if runthrough_project::is_suite_or_model(path) {
        return Err(Diagnostic::error(path, "the report would overwrite a suite or model")
            .remedy("name a file such as `junit.xml` or `report.html`"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path)).map_err(|error| {
        Diagnostic::error(path, format!("cannot write the report: {error}"))
            .remedy("choose a file in a folder that you can write to")
    })
}
