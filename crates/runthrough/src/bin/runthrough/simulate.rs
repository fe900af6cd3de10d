//! `runthrough simulate`.

use crate::html::RunReport;
use crate::output::{Format, Output, print_json, print_lines};
use crate::progress;
use runthrough::{Diagnostic, LiveOptions, LogLevel, Project, Shard};
use runthrough_project::{Simulated, SimulationOptions};
use runthrough_report::Painter;
use runthrough_sim::RunSummary;
use runthrough_store::Verdict;
use serde_json::json;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A *.sim.yaml file
    file: PathBuf,
    /// A SQLite file or a PostgreSQL URL; by default .runthrough/runs.sqlite
    #[arg(long, value_name = "FILE_OR_URL")]
    store: Option<String>,
    /// Use this model in place of the simulation's own; may be repeated
    #[arg(long = "model", value_name = "FILE")]
    models: Vec<PathBuf>,
    /// Use this seed in place of the simulation's own
    #[arg(long, value_name = "N")]
    seed: Option<i64>,
    /// Only generate and store the agents' actions, and print their hash
    #[arg(long, conflicts_with_all = ["stream", "run", "engine", "system_commit", "tests_commit"])]
    generate: bool,
    /// Run these stored actions in place of the agents'
    #[arg(long, value_name = "HASH")]
    stream: Option<String>,
    /// The run's id; by default the next number
    #[arg(long, value_name = "ID", value_parser = run_id)]
    run: Option<String>,
    /// Take every Nth agent; the shards share the store and the run's id, and the last to finish validates
    #[arg(long, value_name = "I/N", requires = "run")]
    shard: Option<Shard>,
    /// By default the Git commit of the models' folder
    #[arg(long, value_name = "ID")]
    system_commit: Option<String>,
    /// By default the Git commit of the simulation's folder
    #[arg(long, value_name = "ID")]
    tests_commit: Option<String>,
    /// Also write a report with heat maps and charts, as one HTML file that opens offline
    #[arg(long, value_name = "FILE", conflicts_with = "generate")]
    html: Option<PathBuf>,
    #[command(flatten)]
    live: Live,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Live engines")]
struct Live {
    /// Run on this Camunda 7, Operaton or Flowable: a name from runthrough.toml, or the base of its REST interface
    #[arg(long, value_name = "NAME_OR_URL")]
    engine: Option<String>,
    /// Simulated time is N times real time; by default 1
    #[arg(long, value_name = "N", value_parser = speed)]
    speed: Option<f64>,
    /// How many actions may be under way at once; by default 8
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=256))]
    connections: Option<u64>,
    /// Drive the models that are on the server, in place of deploying temporary copies
    #[arg(long, conflicts_with = "keep")]
    deployed: bool,
    /// Leave the temporary deployments and their instances on the server
    #[arg(long)]
    keep: bool,
    /// What to tell on standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "off")]
    log: LogLevel,
}

fn run_id(text: &str) -> Result<String, &'static str> {
    match text {
        "" | "latest" => Err("write a name or a number, but not `latest`, which always means the newest run"),
        id => Ok(id.to_owned()),
    }
}

/// Below 1, the engine's own timers would fire before their simulated time.
fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|speed| (1.0..=1e9).contains(speed)).ok_or("write a number from 1 to 1000000000")
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let report = match arguments.html.as_deref().map(RunReport::create).transpose() {
        Ok(report) => report,
        Err(error) => return output.give_up(&error),
    };
    let Simulated { mut store, stream, run, warnings } = match simulate(arguments) {
        Ok(simulated) => simulated,
        Err(errors) => return output.give_up_on(&errors),
    };
    let mut painter = Painter::new(output.is_coloured());
    warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "{}", painter.diagnostic(warning).join("\n")))?;
    let Some(run) = run else {
        return match output.format {
            Format::Json => print_json(&json!({"stream": stream.hash.as_str(), "actions": stream.actions})),
            Format::Text => print_lines(&[format!("stored {} actions as the stream {}", stream.actions, stream.hash)]),
        }
        .map(|()| 0);
    };
    let summary = match RunSummary::of(&mut store, &run) {
        Ok(summary) => summary,
        Err(error) => return output.give_up(&error),
    };
    if let Some(Err(errors)) = report.map(|report| report.write(&mut store, &run, &summary)) {
        return output.give_up_on(&errors);
    }
    match output.format {
        Format::Json => print_json(&json!(summary))?,
        Format::Text => print_lines(&painter.run_summary(&summary))?,
    }
    Ok(match run.verdict {
        Verdict::Failed => 1,
        // Another shard has broken off, so none will validate.
        Verdict::Unfinished if run.fault.is_some() => 2,
        Verdict::Passed | Verdict::Unfinished => 0,
    })
}

fn simulate(arguments: &Arguments) -> Result<Simulated, Vec<Diagnostic>> {
    let project = Project::open(std::slice::from_ref(&arguments.file))?;
    let store = crate::runs::location(arguments.store.as_deref())?;
    let Live { engine, speed, connections, deployed, keep, log } = &arguments.live;
    let options = SimulationOptions {
        models: arguments.models.clone(),
        seed: arguments.seed,
        only_generate: arguments.generate,
        stream: arguments.stream.clone(),
        shard: arguments.shard,
        run: arguments.run.clone(),
        system_commit: arguments.system_commit.clone(),
        tests_commit: arguments.tests_commit.clone(),
        live: LiveOptions {
            engine: engine.clone(),
            deployed: *deployed,
            keep: *keep,
            log: *log,
            ..LiveOptions::default()
        },
        speed: *speed,
        connections: *connections,
    };
    progress::shown(|progress| project.simulate(&arguments.file, &store, &options, progress))
}
