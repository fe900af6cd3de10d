//! Annotations for GitHub Actions, which shows them beside the lines of a pull request.

use crate::Painter;
use runthrough_core::Catalog;
use runthrough_scenario::{Reporter, ScenarioResult, Suite, Summary, Totals, shortened};
use runthrough_source::{Diagnostic, Severity};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

/// Of each level. GitHub shows no more than this for a job.
const MOST: usize = 50;

/// GitHub takes commands from the log, where users' text also goes. So commands are switched off from
/// [`Annotations::open`] to [`Annotations::close`], and all annotations are written then.
pub struct Annotations<W> {
    out: W,
    /// The root of the repository, against which GitHub reads paths.
    workspace: PathBuf,
    /// What switches commands on again; no file can know it.
    token: u64,
    painter: Painter,
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl<W: Write> Annotations<W> {
    pub fn open(mut out: W, workspace: PathBuf) -> io::Result<Self> {
        let token = RandomState::new().hash_one(());
        writeln!(out, "::stop-commands::{token:x}")?;
        out.flush()?;
        Ok(Annotations { out, workspace, token, painter: Painter::default(), errors: Vec::new(), warnings: Vec::new() })
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let text = [Some(&*diagnostic.message), diagnostic.remedy.as_deref()].into_iter().flatten();
        let text = text.collect::<Vec<_>>().join("\n");
        self.add(diagnostic.severity, &diagnostic.file, diagnostic.line, "runthrough", &text);
    }

    pub fn close(&mut self) -> io::Result<()> {
        writeln!(self.out, "::{:x}::", self.token)?;
        self.errors.iter().chain(&self.warnings).try_for_each(|line| writeln!(self.out, "{line}"))?;
        self.out.flush()
    }

    fn add(&mut self, severity: Severity, file: &Path, line: u32, title: &str, text: &str) {
        let (level, list) = match severity {
            Severity::Error => ("error", &mut self.errors),
            Severity::Unsupported | Severity::Warning => ("warning", &mut self.warnings),
        };
        if list.len() < MOST {
            let absolute = path::absolute(file).unwrap_or_else(|_| file.to_owned());
            let file = absolute.strip_prefix(&self.workspace).unwrap_or(&absolute).to_string_lossy();
            let (file, title) = (property(&file.replace(path::MAIN_SEPARATOR, "/")), property(title));
            list.push(format!("::{level} file={file},line={},title={title}::{}", line.max(1), data(text)));
        }
    }
}

impl<W: Write> Reporter for Annotations<W> {
    fn begin_suite(&mut self, _: &Suite, _: &Catalog) -> io::Result<()> {
        Ok(())
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        if let Some((account, first)) = result.account.as_deref().zip(result.failures().first())
            && self.errors.len() < MOST
        {
            let text = self.painter.account(account).join("\n");
            self.add(Severity::Error, &first.place.file, first.place.line, &result.name(), &text);
        }
        Ok(())
    }

    fn end_suite(&mut self, _: &Totals) -> io::Result<()> {
        Ok(())
    }

    fn unusable(&mut self, _: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        errors.iter().for_each(|error| self.diagnostic(error));
        Ok(())
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let placeless = summary.errors.iter().chain(&summary.shortfall);
        self.errors.extend(placeless.map(|error| format!("::error title=runthrough::{}", data(error))));
        self.close()
    }
}

fn data(text: &str) -> String {
    shortened(text, 4000).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
