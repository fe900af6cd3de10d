//! `runthrough check`.

use crate::output::{Format, Output, print_json, stdout};
use runthrough::{Checked, Project};
use runthrough_project::CheckedFile;
use runthrough_report::{Colour, Painter, diagnostic_json};
use runthrough_scenario::counted;
use runthrough_source::Severity;
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Models, suites, or folders to search; by default the whole project
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many threads to use; by default one for each core
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let checked = match Project::open(&arguments.paths) {
        Ok(project) => project.check(project.jobs(arguments.jobs)),
        Err(error) => return output.give_up(&error),
    };
    let annotations = output.annotations()?;
    match output.format {
        Format::Json => print_json(&document(&checked))?,
        Format::Text => print(&checked, &mut Painter::new(output.is_coloured()), &mut stdout())?,
    }
    if let Some(mut annotations) = annotations {
        checked.files.iter().flat_map(|file| &file.diagnostics).for_each(|it| annotations.diagnostic(it));
        annotations.close()?;
    }
    Ok(checked.exit_code())
}

fn document(checked: &Checked) -> Json {
    let file = |file: &CheckedFile| {
        let of = |severity| {
            file.diagnostics.iter().filter(|it| it.severity == severity).map(diagnostic_json).collect::<Json>()
        };
        let unmocked = file.unmocked.iter();
        let unmocked =
            unmocked.map(|it| json!({"section": it.section, "key": &*it.key, "at": &*it.at, "line": it.line}));
        json!({
            "file": file.file.to_string_lossy(),
            "kind": if file.is_suite { "suite" } else { "model" },
            "errors": of(Severity::Error),
            "warnings": of(Severity::Warning),
            "unsupported": of(Severity::Unsupported),
            "needs_mock": unmocked.collect::<Json>(),
        })
    };
    let errors: Json = checked.errors.iter().map(|error| json!({"message": error})).collect();
    json!({"files": checked.files.iter().map(file).collect::<Json>(), "errors": errors})
}

fn print(checked: &Checked, painter: &mut Painter, out: &mut impl Write) -> io::Result<()> {
    for file in &checked.files {
        let verdict = match file.diagnostics.iter().map(|diagnostic| diagnostic.severity).min() {
            Some(Severity::Error) => painter.paint(Colour::Red, "ERROR"),
            Some(_) => painter.paint(Colour::Yellow, "warn "),
            None => painter.paint(Colour::Green, "ok   "),
        };
        writeln!(out, "{verdict} {}", painter.plain(file.file.display()))?;
        let mut lines: Vec<_> = file.diagnostics.iter().flat_map(|diagnostic| painter.diagnostic(diagnostic)).collect();
        for section in ["mocks", "beans"] {
            let unmocked = file.unmocked.iter().filter(|it| it.section == section).map(|it| match it.key == it.at {
                true => format!("{} (line {})", it.key, it.line),
                false => format!("{} (at {}, line {})", it.key, it.at, it.line),
            });
            painter.labelled(&format!("needs {}", &section[..4]), unmocked, &mut lines);
        }
        lines.iter().flat_map(|line| line.lines()).try_for_each(|line| writeln!(out, "    {line}"))?;
    }
    if !checked.files.is_empty() {
        let count =
            |severity| checked.files.iter().flat_map(|it| &it.diagnostics).filter(|it| it.severity == severity).count();
        let (errors, warnings) =
            (counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"));
        let (files, unsupported) = (counted(checked.files.len(), "file"), count(Severity::Unsupported));
        writeln!(out, "\n{files}: {errors}, {warnings}, {unsupported} unsupported")?;
    }
    for error in &checked.errors {
        writeln!(out, "{} {}", painter.paint(Colour::Red, "error:"), painter.plain(error))?;
    }
    out.flush()
}
