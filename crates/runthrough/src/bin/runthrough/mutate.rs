//! `runthrough mutate`.

use crate::output::{Format, Output, print_json, stdout};
use crate::progress::StatusLine;
use crate::search::{Options, duration, steps_json, write_html};
use runthrough::{Finding, Project, Summary};
use runthrough_project::{Fate, Mutant, MutateOptions, Mutated};
use runthrough_report::{Colour, Painter, diagnostic_json};
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// Suites, or folders to search; by default the whole project. Models named here are the only ones changed
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail unless the scenarios notice this share of the changes
    #[arg(long, value_name = "PERCENT", value_parser = crate::test::percent)]
    min_score: Option<f64>,
    /// Try no more changes after this time
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    common: Options,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let (project, html) = match Project::open(&arguments.paths).and_then(|it| Ok((it, arguments.common.html()?))) {
        Ok(opened) => opened,
        Err(error) => return output.give_up(&error),
    };
    let status = StatusLine::new();
    let progress = |done, total| status.show(|| format!("{done} of {total} changes"));
    let Options { seed, jobs, .. } = arguments.common;
    let mutated = project.mutate(&MutateOptions { time: arguments.time_limit, seed, jobs, progress: &progress });
    drop(status);
    let required =
        arguments.min_score.filter(|least| *least > mutated.score().unwrap_or(0.0) && mutated.errors.is_empty());
    let line = conclusion(&mutated) + &required.map(|least| format!(", but {least}% is required")).unwrap_or_default();
    if let Some(file) = html {
        let finding = |it: &Mutant| Finding {
            title: title(it),
            file: it.file.clone(),
            line: it.line,
            element: it.mutation.element.clone(),
            text: details(it).join("\n"),
        };
        let findings: Vec<_> = survivors(&mutated).map(finding).collect();
        write_html(
            file,
            mutated.sets.iter(),
            ("Changes that no scenario notices", &line),
            &findings,
            &Summary::default(),
        )?;
    }
    match output.format {
        Format::Json => print_json(&document(&mutated))?,
        Format::Text => print(&mutated, &line, &mut Painter::new(output.is_coloured()), &mut stdout())?,
    }
    Ok(if mutated.errors.is_empty() { u8::from(required.is_some()) } else { 2 })
}

fn survivors(mutated: &Mutated) -> impl Iterator<Item = &Mutant> {
    mutated.mutants.iter().filter(|mutant| word(&mutant.fate) == "survived")
}

fn word(fate: &Fate) -> &'static str {
    match fate {
        Fate::Killed(_) => "killed",
        Fate::Survived { .. } => "survived",
        Fate::Invalid => "invalid",
        Fate::Untried => "untried",
    }
}

fn counts(mutated: &Mutated) -> [(&'static str, usize); 4] {
    let count = |fate: &str| mutated.mutants.iter().filter(|mutant| word(&mutant.fate) == fate).count();
    ["killed", "survived", "invalid", "untried"].map(|fate| (fate, count(fate)))
}

fn conclusion(mutated: &Mutated) -> String {
    let counts = counts(mutated).into_iter().enumerate().filter(|(position, (_, count))| *position < 2 || *count > 0);
    let counts: Vec<_> = counts.map(|(_, (fate, count))| format!("{count} {fate}")).collect();
    let score = mutated.score().map_or("there is no score".to_owned(), |score| format!("the score is {score}%"));
    format!("{}; {score}", counts.join(", "))
}

fn title(mutant: &Mutant) -> String {
    let element = mutant.mutation.element.as_ref().map(|element| format!("{element}: ")).unwrap_or_default();
    format!("{element}{}", mutant.mutation.description)
}

fn details(mutant: &Mutant) -> Vec<String> {
    let Fate::Survived { is_reached, remedy } = &mutant.fate else { return Vec::new() };
    let unreached = if *is_reached { "" } else { "No scenario gets there. " };
    match remedy {
        Some(remedy) => {
            format!("{unreached}This one would notice:\n{}", remedy.to_yaml()).lines().map(Into::into).collect()
        }
        None => vec![format!("{unreached}None was found that would notice; the change may make no difference.")],
    }
}

fn document(mutated: &Mutated) -> Json {
    let mutant = |it: &Mutant| {
        let mut json = json!({
            "status": word(&it.fate), "kind": it.mutation.kind, "at": it.mutation.element.as_deref(),
            "file": it.file.to_string_lossy(), "line": it.line, "column": it.column, "description": it.mutation.description,
        });
        match &it.fate {
            Fate::Killed(name) => json["killed_by"] = name.as_str().into(),
            Fate::Survived { is_reached, remedy } => {
                json["reached"] = (*is_reached).into();
                json["scenario"] = remedy.as_ref().map(|remedy| remedy.to_yaml()).into();
                json["steps"] = remedy.as_deref().map(steps_json).into();
            }
            Fate::Invalid | Fate::Untried => {}
        }
        json
    };
    let mut summary: Json = counts(mutated).into_iter().collect();
    summary["score"] = mutated.score().into();
    json!({
        "summary": summary,
        "mutants": mutated.mutants.iter().map(mutant).collect::<Json>(),
        "errors": mutated.errors.iter().map(diagnostic_json).collect::<Json>(),
    })
}

fn print(mutated: &Mutated, conclusion: &str, painter: &mut Painter, out: &mut impl Write) -> io::Result<()> {
    let mut shown: Vec<(Vec<String>, &Mutant)> = Vec::new();
    for mutant in survivors(mutated) {
        let place = painter.plain(format!("{}:{}:{}", mutant.file.display(), mutant.line, mutant.column));
        writeln!(out, "{place}: {}: {}", painter.paint(Colour::Yellow, "survived"), painter.plain(title(mutant)))?;
        let lines = details(mutant);
        match shown.iter().find(|(known, _)| lines.len() > 1 && *known == lines) {
            Some((_, first)) => writeln!(
                out,
                "    The scenario shown for {}:{} would notice.",
                painter.plain(first.file.display()),
                first.line
            )?,
            None => lines.iter().try_for_each(|line| writeln!(out, "    {}", painter.plain(line)))?,
        }
        shown.push((lines, mutant));
        writeln!(out)?;
    }
    for error in &mutated.errors {
        writeln!(out, "{}", painter.diagnostic(error).join("\n"))?;
    }
    if mutated.errors.is_empty() {
        writeln!(out, "{}", painter.paint(Colour::Bold, conclusion))?;
    }
    out.flush()
}
