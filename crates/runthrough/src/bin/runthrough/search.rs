//! What `explore` and `mutate` share: their options, their line of progress, and their HTML report.

use runthrough::{Diagnostic, Finding, HtmlReport, ModelSet, Reporter, Summary};
use runthrough_core::Period;
use runthrough_explore::Scenario;
use serde_json::Value as Json;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Options {
    /// Change the order in which things are tried
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use; by default one for each core
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Also write a report with diagrams, as one HTML file that opens offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Options {
    pub fn html(&self) -> Result<Option<File>, Diagnostic> {
        self.html.as_deref().map(crate::test::create).transpose()
    }
}

/// Seconds, or a duration as in suites.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().or_else(|_| text.parse::<Period>().map(|it| it.millis as f64 / 1000.0))?;
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero() && it.as_secs() < 1 << 30);
    duration.ok_or_else(|| "write a time above zero, such as 10s or 5m".into())
}

pub fn write_html<'s>(
    file: File,
    sets: impl Iterator<Item = &'s ModelSet>,
    (title, line): (&str, &str),
    findings: &[Finding],
    summary: &Summary,
) -> io::Result<()> {
    let mut report = HtmlReport::new(BufWriter::new(file));
    for set in sets {
        report.models(&set.files.models, set.catalog())?;
    }
    report.findings(title, line, findings)?;
    report.finish(summary)
}

pub fn steps_json(scenario: &Scenario) -> Json {
    scenario.steps.iter().map(|(step, _)| Json::from(&runthrough_core::Value::map(step.clone()))).collect()
}

/// A line on standard error, where that is a terminal and the job takes a while. It leaves nothing behind.
pub struct StatusLine(Option<Mutex<(Instant, usize)>>);

impl StatusLine {
    pub fn new() -> StatusLine {
        StatusLine(io::stderr().is_terminal().then(|| Mutex::new((Instant::now() + Duration::from_millis(300), 0))))
    }

    pub fn show(&self, text: impl FnOnce() -> String) {
        let line = self.0.as_ref().and_then(|line| line.try_lock().ok());
        if let Some(mut line) = line.filter(|line| Instant::now() >= line.0) {
            let text: String = text().chars().filter(|it| !it.is_control()).take(70).collect();
            *line = (Instant::now() + Duration::from_millis(100), line.1.max(text.len()));
            // A line that cannot be drawn is no reason to stop.
            _ = write!(io::stderr(), "\r{text:0$}", line.1);
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if let Some((_, width @ 1..)) = self.0.take().and_then(|line| line.into_inner().ok()) {
            _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}
