//! `runthrough sweep`.

use crate::output::{Format, Output, print_json, stdout};
use runthrough::engine::{Fault, Period, Time};
use runthrough::{LiveOptions, LogLevel, Project};
use serde_json::{Value as Json, json};
use std::io;
use std::io::Write;

#[derive(clap::Args)]
pub struct Arguments {
    /// A name from runthrough.toml, or the base of the engine's REST interface
    #[arg(long, value_name = "NAME_OR_URL")]
    pub engine: String,
    /// Only list them
    #[arg(long)]
    list: bool,
    /// Leave younger ones, which may belong to a run in progress
    #[arg(long, value_name = "DURATION", default_value = "1h")]
    older_than: Period,
    /// What to tell on standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "off")]
    pub log: LogLevel,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let project = match Project::open(&[]) {
        Ok(project) => project,
        Err(error) => return output.give_up(&error),
    };
    let mut swept = Vec::new();
    let error = remove(&project, arguments, &mut swept).err();
    if output.format == Format::Json {
        let errors: Json = error.iter().map(|error| json!({"message": error.to_string()})).collect();
        print_json(&json!({"deployments": swept, "errors": errors}))?;
    } else {
        let mut out = stdout();
        for row in &swept {
            let [status, name, time] = ["status", "name", "time"].map(|field| row[field].as_str().unwrap_or_default());
            writeln!(out, "{status:<7} {name}  {time}")?;
        }
        match &error {
            Some(error) => writeln!(io::stderr(), "error: {error}")?,
            None if swept.is_empty() => writeln!(out, "no temporary deployment is left")?,
            None if swept.iter().any(|row| row["status"] == "young") => {
                writeln!(out, "the young ones may be in use; `--older-than 0s` removes them too")?
            }
            None => {}
        }
        out.flush()?;
    }
    Ok(if error.is_some() { 2 } else { 0 })
}

fn remove(project: &Project, arguments: &Arguments, swept: &mut Vec<Json>) -> Result<(), Fault> {
    let server = project.connect(&arguments.engine, &LiveOptions { log: arguments.log, ..LiveOptions::default() })?;
    let now = Time::real();
    let mut outcome = Ok(());
    for deployment in server.temporary_deployments()? {
        let is_old = deployment.time.and_then(|time| time.plus(arguments.older_than)).is_some_and(|time| time <= now);
        let status = match arguments.list {
            true => "left",
            false if is_old || arguments.older_than == Period::default() => {
                // One that cannot be removed must not keep the later ones there for good.
                let removed = server.remove(&deployment);
                let status = if removed.is_ok() { "removed" } else { "left" };
                outcome = outcome.and(removed);
                status
            }
            false => "young",
        };
        let time = deployment.time.map(|time| time.to_string());
        swept.push(json!({"id": deployment.id, "name": deployment.name, "time": time, "status": status}));
    }
    outcome
}
