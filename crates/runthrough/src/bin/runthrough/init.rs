//! `runthrough init`.

use crate::output::{Format, Output, print_json, stdout};
use runthrough::Project;
use runthrough_project::{FirstSuite, Initialised, Reach};
use runthrough_report::{Colour, Painter, diagnostic_json};
use runthrough_scenario::{counted, shortened};
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Models, or folders to search; by default the whole project
    #[arg(value_name = "MODEL")]
    paths: Vec<PathBuf>,
    /// How many threads to use; by default one for each core
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let outcome = match Project::open(&arguments.paths) {
        Ok(project) => project.init(project.jobs(arguments.jobs)),
        Err(error) => return output.give_up(&error),
    };
    match output.format {
        Format::Json => print_json(&document(&outcome))?,
        Format::Text => print(&outcome, &mut Painter::new(output.is_coloured()), &mut stdout())?,
    }
    Ok(if outcome.errors.is_empty() { 0 } else { 2 })
}

fn document(outcome: &Initialised) -> Json {
    let suite = |suite: &FirstSuite| {
        let (status, reason) = match &suite.reach {
            Reach::End => ("complete", None),
            Reach::Partway(reason) => ("partial", Some(reason)),
            Reach::Nowhere(reason) => ("skipped", Some(reason)),
            Reach::Kept => ("kept", None),
        };
        json!({
            "file": suite.file.to_string_lossy(), "model": suite.model.to_string_lossy(), "key": &*suite.key,
            "kind": format!("{:?}", suite.kind).to_lowercase(), "status": status, "reason": reason,
        })
    };
    json!({
        "suites": outcome.suites.iter().map(suite).collect::<Json>(),
        "written": outcome.written.iter().map(|path| path.to_string_lossy()).collect::<Json>(),
        "unusable": outcome.unusable.iter().map(diagnostic_json).collect::<Json>(),
        "errors": outcome.errors.iter().map(diagnostic_json).collect::<Json>(),
    })
}

fn print(outcome: &Initialised, painter: &mut Painter, out: &mut impl Write) -> io::Result<()> {
    for path in &outcome.written {
        writeln!(out, "{} {}", painter.paint(Colour::Green, "wrote"), painter.plain(path.display()))?;
    }
    for suite in &outcome.suites {
        let (colour, verb, remark) = match &suite.reach {
            Reach::End => (Colour::Green, "wrote", String::new()),
            Reach::Partway(reason) => {
                (Colour::Yellow, "wrote", format!(": passes, but not from start to end: {reason}"))
            }
            Reach::Nowhere(reason) => (Colour::Yellow, "wrote", format!(": skipped until you mend it: {reason}")),
            Reach::Kept => (Colour::Faint, "kept ", String::new()),
        };
        let line = format!("{}{}", suite.file.display(), shortened(remark.lines().next().unwrap_or_default(), 200));
        writeln!(out, "{} {}", painter.paint(colour, verb), painter.plain(line))?;
    }
    for error in outcome.unusable.iter().chain(&outcome.errors) {
        writeln!(out, "{}", painter.diagnostic(error).join("\n"))?;
    }
    if !outcome.suites.is_empty() && outcome.errors.is_empty() {
        let new = counted(outcome.suites.iter().filter(|suite| suite.reach != Reach::Kept).count(), "new suite");
        let unusable = format!(", none for {} with errors", counted(outcome.unusable.len(), "file"));
        writeln!(out, "\n{new}{}. Next: runthrough test", if outcome.unusable.is_empty() { "" } else { &unusable })?;
    }
    out.flush()
}
