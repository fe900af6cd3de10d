//! What `explore` and `mutate` share: their options and their HTML report.

use runthrough::{Diagnostic, Finding, HtmlReport, ModelSet, Reporter, Summary};
use runthrough_core::Period;
use runthrough_explore::Scenario;
use serde_json::Value as Json;
use std::fs::File;
use std::io::{self, BufWriter};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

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
        self.html.as_deref().map(crate::destination::report_file).transpose()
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
