//! `runthrough runs`.

use crate::destination::{Destination, relative};
use crate::html::RunReport;
use crate::output::{Format, Output, Said, stdout};
use crate::progress;
use runthrough::{Diagnostic, Project};
use runthrough_report::Painter;
use runthrough_sim::export::{LogFormat, export};
use runthrough_sim::{Heading, Replay, RunSummary, Verification};
use runthrough_store::{Location, Run, Status, Store};
use serde_json::{Value as Json, json};
use std::io;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// A SQLite file or a PostgreSQL URL; by default .runthrough/runs.sqlite
    #[arg(long, global = true, value_name = "FILE_OR_URL")]
    store: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the runs, oldest first
    List,
    /// Show a run's summary
    Show {
        #[arg(default_value = "latest")]
        run: String,
        /// Also write a report with heat maps and charts, as one HTML file that opens offline
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Apply a file's validations to a run, and add their results
    Validate { run: String, file: PathBuf },
    /// Write one instance of a run as a suite that does the same
    Replay {
        run: String,
        /// An `id` of the view `instances`
        instance: i64,
        /// Cut it to the fewest steps and the simplest data with which it still fails
        #[arg(long)]
        shrink: bool,
        /// A new *.test.yaml file; by default standard output
        #[arg(long, short, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Show two runs side by side
    Compare { first: String, second: String },
    /// Write a run as an event log
    Export {
        #[arg(default_value = "latest")]
        run: String,
        /// A *.csv or *.xes file; by default CSV on standard output
        #[arg(long, short, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Write XES, whatever the file's name
        #[arg(long)]
        xes: bool,
    },
}

type Errors = Vec<Diagnostic>;

/// The default store is that of the working directory's project, whatever the command.
pub fn location(named: Option<&str>) -> Result<Location, Errors> {
    let from_environment = std::env::var("RUNTHROUGH_STORE").ok().filter(|store| !store.is_empty());
    Ok(Project::open(&[])?.store(named.or(from_environment.as_deref())))
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    Said::print(carry_out(arguments, output), output)
}

fn carry_out(arguments: &Arguments, output: Output) -> Result<Said, Errors> {
    let store = &mut Store::open(&location(arguments.store.as_deref())?)?;
    let (project, painter) = (Project::open(&[])?, Painter::new(output.is_coloured()));
    let summary =
        |store: &mut Store, id: &str| store.run(id).and_then(|run| RunSummary::of(store, &run)).map_err(Vec::from);
    Ok(match &arguments.command {
        Command::List => {
            let runs: Vec<_> = store.runs()?.iter().map(Heading::from).collect();
            Said { json: json!({"runs": runs}), lines: painter.run_list(&runs), status: 0 }
        }
        Command::Show { run, html } => {
            let run = store.run(run)?;
            let summary = RunSummary::of(store, &run)?;
            if let Some(path) = html {
                RunReport::create(path)?.write(store, &run, &summary)?;
            }
            Said { json: json!(summary), lines: painter.run_summary(&summary), status: 0 }
        }
        Command::Compare { first, second } => {
            let (first, second) = (summary(store, first)?, summary(store, second)?);
            Said { json: json!({"runs": [first, second]}), lines: painter.comparison([&first, &second]), status: 0 }
        }
        Command::Validate { run, file } => {
            let run = store.run(run)?;
            let (run, findings) = progress::shown(|progress| project.validate_run(store, &run, file, progress))?;
            let (heading, validations) =
                (Heading::from(&run), findings.iter().map(Verification::from).collect::<Vec<_>>());
            let mut lines = painter.verifications(&validations).split_off(1);
            lines.push(format!(
                "\nwith all its validations, run {} has {}",
                painter.plain(&run.id),
                painter.verdict(&heading)
            ));
            let mut json = json!(heading);
            json["validations"] = json!(validations);
            Said { json, lines, status: u8::from(findings.iter().any(|finding| finding.status != Status::Passed)) }
        }
        Command::Replay { run, instance, shrink, out } => {
            let run = store.run(run)?;
            replay(&project, store, (&run, *instance), *shrink, out.as_deref())?
        }
        Command::Export { run, out, xes } => {
            let run = store.run(run)?;
            write_log(store, &run, out.as_deref(), *xes, output)?
        }
    })
}

/// The suite is run before it is handed over, so that one that would fail does not come as a surprise.
fn replay(
    project: &Project,
    store: &mut Store,
    (run, instance): (&Run, i64),
    shrinks: bool,
    out: Option<&Path>,
) -> Result<Said, Errors> {
    let replay = Replay::of(store, run, instance)?;
    let models = project.stored_models(store, run)?;
    let departure = project.try_replay(&replay, &models)?;
    // Shrinking keeps a failure, so it begins only from a replay that is true to the record.
    let is_shrunk = shrinks && departure.is_none();
    let replay = if is_shrunk { project.shrink_replay(store, run, &replay, &models)? } else { replay };
    let failure = if is_shrunk { project.try_replay(&replay, &models)? } else { departure };
    let text = replay.to_yaml(&|path| relative(path, out));
    let mut lines = match out {
        Some(file) => Destination::write_new(file, &text).map(|()| vec![format!("wrote {}", file.display())])?,
        None => vec![text.trim_end().to_owned()],
    };
    let lead = if is_shrunk { "it still fails" } else { "this instance does not go the same way alone" };
    let warning = |failure| format!("# {lead}: {failure}").replace('\n', " ");
    lines.extend(failure.as_ref().map(|failure| Painter::new(false).plain(warning(failure))));
    let json =
        json!({"run": run.id.as_str(), "instance": replay.instance, "file": out, "suite": text, "failure": failure});
    Ok(Said { json, lines, status: u8::from(failure.is_some() && !is_shrunk) })
}

fn write_log(store: &mut Store, run: &Run, out: Option<&Path>, xes: bool, output: Output) -> Result<Said, Diagnostic> {
    let ends_in = |ending: &str| out.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let format = if xes || ends_in("xes") { LogFormat::Xes } else { LogFormat::Csv };
    let Some(file) = out else {
        let place = Path::new("standard output");
        if output.format == Format::Json {
            return Err(
                Diagnostic::error(place, "it cannot take both the log and JSON").remedy("name a file with --out")
            );
        }
        // Whoever closed the pipe has seen all that they want.
        let is_unread = std::cell::Cell::new(false);
        let failed = |error: io::Error| {
            is_unread.set(error.kind() == io::ErrorKind::BrokenPipe);
            Diagnostic::unwritable(place, &error)
        };
        return match export(store, run, format, &mut stdout(), &failed) {
            Err(error) if !is_unread.get() => Err(error),
            exported => Ok(Said { json: Json::Null, lines: Vec::new(), status: if exported.is_ok() { 0 } else { 2 } }),
        };
    };
    // Only an earlier log may be replaced.
    let mut destination = Destination::open(file, ends_in("csv") || ends_in("xes"))?;
    let cases = export(store, run, format, &mut destination.writer, &|error| Diagnostic::unwritable(file, &error))?;
    destination.close()?;
    let lines = vec![format!("wrote {cases} cases to {}", file.display())];
    Ok(Said { json: json!({"run": run.id.as_str(), "file": file, "cases": cases}), lines, status: 0 })
}
