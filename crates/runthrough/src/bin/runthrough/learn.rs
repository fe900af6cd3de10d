//! `runthrough learn`.

use crate::destination::{Destination, relative};
use crate::output::{Output, Said};
use runthrough::{Diagnostic, Project};
use runthrough_project::LearnFrom;
use runthrough_sim::learn::DateOrder;
use serde_json::json;
use std::io;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// An event log: CSV, XES or gzipped XES
    #[arg(required_unless_present = "engine", conflicts_with = "engine")]
    log: Option<PathBuf>,
    /// Learn from the history of this live engine: a name from runthrough.toml, or a URL
    #[arg(long, value_name = "NAME_OR_URL", requires = "process")]
    engine: Option<String>,
    /// The key of the process that each case starts, if the log and the models do not tell
    #[arg(long, value_name = "KEY")]
    process: Option<String>,
    /// A model of the logged process, which tells tasks from other events; may be repeated
    #[arg(long = "model", value_name = "FILE")]
    models: Vec<PathBuf>,
    /// How to read dates such as 01/02/2030: dmy or mdy
    #[arg(long, value_name = "ORDER", conflicts_with = "engine")]
    dates: Option<DateOrder>,
    /// A new *.sim.yaml file; by default standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    Said::print(learn(arguments), output)
}

fn learn(arguments: &Arguments) -> Result<Said, Vec<Diagnostic>> {
    let from = match &arguments.log {
        Some(log) => LearnFrom::File(log, arguments.dates),
        None => LearnFrom::Engine(arguments.engine.as_deref().unwrap_or_default()),
    };
    let (project, out) = (Project::open(&[])?, arguments.out.as_deref());
    let mut learned = project.learn(&from, arguments.process.as_deref(), &arguments.models)?;
    learned.set_models(arguments.models.iter().map(|model| relative(model, out)).collect());
    let text = learned.to_yaml();
    let lines = match out {
        Some(file) => {
            Destination::write_new(file, &text)?;
            vec![format!("wrote {}, from {} cases", file.display(), learned.cases)]
        }
        None => vec![text.trim_end().to_owned()],
    };
    Ok(Said { json: json!({"file": out, "cases": learned.cases, "simulation": learned.simulation}), lines, status: 0 })
}
