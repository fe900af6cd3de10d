//! `runthrough test`.

use crate::destination::report_file;
use crate::output::{Format, Output, stdout};
use runthrough::{
    HtmlReport, JsonReport, JunitReport, Project, Reports, Selection, Shard, TerminalReport, TestOptions,
};
use std::io::{self, BufWriter};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Suite files, or folders to search; by default the whole project
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Use this model in place of the suites' own; may be repeated
    #[arg(long = "model", value_name = "FILE")]
    models: Vec<PathBuf>,
    /// Run the scenarios whose name or key, or whose suite's, holds this text; `*` is any text
    #[arg(long = "filter", short, value_name = "TEXT")]
    filters: Vec<String>,
    /// Run the scenarios with this tag, or with `!TAG` those without; may be repeated
    #[arg(long = "tag", short, value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Run the Ith of N equal shares of the scenarios
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many threads to use; by default one for each core
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a report with diagrams, as one HTML file that opens offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Fail unless nodes, flows and rules are each covered this far
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_coverage: Option<f64>,
    /// List every scenario with its steps, and all that is not covered
    #[arg(long, short)]
    verbose: bool,
    /// Run again whenever a suite, model or data file changes
    #[arg(long, short)]
    watch: bool,
    #[command(flatten)]
    live: crate::live::Options,
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a number from 0 to 100")
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    if arguments.watch { crate::watch::run(arguments, output) } else { once(arguments, output, &mut Vec::new()) }
}

/// Runs the suites, and adds the files that they read to `sources`.
pub fn once(arguments: &Arguments, output: Output, sources: &mut Vec<PathBuf>) -> io::Result<u8> {
    let file = |path: &Option<PathBuf>| path.as_deref().map(report_file).transpose();
    let files = |project| Ok((project, file(&arguments.junit)?, file(&arguments.html)?));
    let (project, junit, html) = match Project::open(&arguments.paths).and_then(files) {
        Ok(opened) => opened,
        Err(error) => return output.give_up(&error),
    };
    let mut reports = Reports(vec![match output.format {
        Format::Text => Box::new(TerminalReport::new(stdout(), output.is_coloured(), arguments.verbose)),
        Format::Json => Box::new(JsonReport::new(stdout())),
    }]);
    if let Some(annotations) = output.annotations()? {
        reports.0.push(Box::new(annotations));
    }
    if let Some(file) = junit {
        reports.0.push(Box::new(JunitReport::new(BufWriter::new(file))));
    }
    if let Some(file) = html {
        reports.0.push(Box::new(HtmlReport::new(BufWriter::new(file))));
    }
    let options = TestOptions {
        selection: Selection {
            filters: arguments.filters.clone(),
            tags: arguments.tags.clone(),
            shard: arguments.shard,
        },
        models: arguments.models.clone(),
        jobs: arguments.jobs,
        min_coverage: arguments.min_coverage,
        keep_steps: arguments.verbose,
        keep_traces: arguments.html.is_some(),
        forbid_only: runthrough_project::in_continuous_integration(),
        live: arguments.live.get(),
    };
    let mut summary = project.test(&options, &mut reports)?;
    sources.append(&mut summary.sources);
    Ok(summary.exit_code())
}
