//! `runthrough explore`.

use crate::output::{Format, Output, print_json, stdout};
use crate::progress::StatusLine;
use crate::search::{Options, duration, steps_json, write_html};
use runthrough::{Finding, Project, Summary};
use runthrough_explore::{Defect, Exploration, Progress, Property, Settings};
use runthrough_project::{ExploreOptions, Explored};
use runthrough_report::{Colour, Painter, diagnostic_json};
use runthrough_scenario::{counted, shortened};
use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const MOST_MISSED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Models, or folders to search; by default the whole project. A suite named here counts as --suite
    #[arg(value_name = "MODEL")]
    paths: Vec<PathBuf>,
    /// Write a suite that covers all that was reached; into a folder, one for each model file
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write only what this suite, or those in this folder, miss; may be repeated
    #[arg(long = "suite", value_name = "PATH")]
    suites: Vec<PathBuf>,
    /// Write the scenarios that show defects, which fail until the model is mended
    #[arg(long, value_name = "FILE")]
    failures: Option<PathBuf>,
    /// What must hold after every step: `EXPRESSION`, `at ID: EXPRESSION` or `at ID: after ID`
    #[arg(long, value_name = "PROPERTY", value_parser = |text: &str| Property::parse(text, true))]
    always: Vec<Property>,
    /// What must hold after some step; written like --always, or just `at ID`
    #[arg(long, value_name = "PROPERTY", value_parser = |text: &str| Property::parse(text, false))]
    sometimes: Vec<Property>,
    /// How long to search each model
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = duration)]
    time_limit: Duration,
    /// Try every order of steps, also of those that cannot affect each other
    #[arg(long)]
    no_reduction: bool,
    #[command(flatten)]
    common: Options,
}

pub fn run(arguments: &Arguments, output: Output) -> io::Result<u8> {
    let (project, html) = match Project::open(&arguments.paths).and_then(|it| Ok((it, arguments.common.html()?))) {
        Ok(opened) => opened,
        Err(error) => return output.give_up(&error),
    };
    let status = StatusLine::new();
    let progress = |it: &Progress<'_>| status.show(|| format!("{} states of {}", it.states, it.model));
    let (time, seed, reduces) = (arguments.time_limit, arguments.common.seed, !arguments.no_reduction);
    let explored = project.explore(&ExploreOptions {
        settings: Settings { time, seed, reduces, progress: &progress, ..Settings::default() },
        properties: [&arguments.always[..], &arguments.sometimes].concat(),
        out: arguments.out.clone(),
        failures: arguments.failures.clone(),
        suites: arguments.suites.clone(),
        jobs: arguments.common.jobs,
    });
    drop(status);
    if let Some(file) = html {
        let summary = Summary { coverage: explored.coverage(), ..Summary::default() };
        let (sets, line) = (explored.sets.iter().map(|set| &set.models), conclusion(&explored));
        write_html(file, sets, ("Exploration", &line), &findings(&explored), &summary)?;
    }
    match output.format {
        Format::Json => print_json(&document(&explored))?,
        Format::Text => print(&explored, arguments, &mut Painter::new(output.is_coloured()), &mut stdout())?,
    }
    Ok(explored.exit_code())
}

fn states(explored: &Explored) -> usize {
    explored.sets.iter().flat_map(|set| &set.exploration.searches).map(|search| search.states).sum()
}

fn conclusion(explored: &Explored) -> String {
    let doubts = explored.defects().filter(|defect| defect.doubt.is_some()).count();
    let doubtful = if doubts == 0 { String::new() } else { format!(" and {}", counted(doubts, "doubt")) };
    let tallies = explored.coverage().tallies().into_iter().filter(|(_, tally)| tally.total > 0);
    let covered: Vec<_> = tallies.map(|(sort, it)| format!(", {}/{} {sort}", it.covered, it.total)).collect();
    format!(
        "{}{doubtful} in {}; the search is {}. {}{}",
        counted(explored.defects().count() - doubts, "defect"),
        counted(states(explored), "state"),
        if explored.is_complete() { "complete" } else { "not complete" },
        counted(explored.sets.iter().map(|set| set.exploration.scenarios.len()).sum(), "scenario"),
        covered.concat(),
    )
}

fn details(defect: &Defect) -> Vec<String> {
    let doubt = defect.doubt.iter().map(|doubt| format!("It is a defect only if {doubt}."));
    let skip = defect.scenario.iter().flat_map(|it| &it.skip).map(|reason| format!("This is a race: {reason}."));
    doubt.chain(skip).chain(defect.scenario.iter().flat_map(|scenario| scenario.lines())).collect()
}

fn findings(explored: &Explored) -> Vec<Finding> {
    let defects = explored.defects().map(|it| Finding {
        title: format!("{}{}: {}", if it.doubt.is_some() { "possible " } else { "" }, it.kind.word(), it.message),
        file: it.file.clone(),
        line: it.line,
        element: Some(it.at.clone()).filter(|at| !at.is_empty()),
        text: details(it).join("\n"),
    });
    let missed = explored.sets.iter().flat_map(|set| &set.exploration.missed).map(|it| Finding {
        title: format!("not covered: {}", it.id),
        file: it.file.clone(),
        line: it.line,
        element: Some(it.id.clone()),
        text: it.reason.clone(),
    });
    defects.chain(missed).collect()
}

fn document(explored: &Explored) -> Json {
    let defect = |it: &Defect| {
        json!({
            "kind": it.kind.word(), "at": &*it.at, "model": &*it.key, "file": it.file.to_string_lossy(), "line": it.line,
            "message": it.message, "doubt": it.doubt, "steps": it.scenario.as_ref().map_or(json!([]), steps_json),
            "scenario": it.scenario.as_ref().map(|scenario| scenario.to_yaml()),
        })
    };
    let all = || explored.sets.iter().map(|set| &set.exploration);
    let tallies =
        explored.coverage().tallies().map(|(sort, it)| (sort, json!({"covered": it.covered, "total": it.total})));
    let searches = all().flat_map(|it| &it.searches).map(|it| {
        json!({"key": &*it.key, "file": it.file.to_string_lossy(), "states": it.states, "complete": it.bounds.is_empty(), "bounds": it.bounds})
    });
    let missed = all().flat_map(|it| &it.missed);
    json!({
        "coverage": tallies.into_iter().collect::<Json>(),
        "states": states(explored),
        "complete": explored.is_complete() && explored.errors.is_empty(),
        "defects": explored.defects().filter(|it| it.doubt.is_none()).map(defect).collect::<Json>(),
        "doubts": explored.defects().filter(|it| it.doubt.is_some()).map(defect).collect::<Json>(),
        "missed": missed.map(|it| json!({"at": &*it.id, "file": it.file.to_string_lossy(), "line": it.line, "reason": it.reason})).collect::<Json>(),
        "models": searches.collect::<Json>(),
        "scenarios": all().map(|it| it.scenarios.len()).sum::<usize>(),
        "written": explored.written.iter().map(|(file, _)| file.to_string_lossy()).collect::<Json>(),
        "errors": explored.errors.iter().map(diagnostic_json).collect::<Json>(),
    })
}

fn print(explored: &Explored, arguments: &Arguments, painter: &mut Painter, out: &mut impl Write) -> io::Result<()> {
    for defect in explored.defects() {
        let kind = match defect.doubt {
            None => painter.paint(Colour::Red, defect.kind.word()),
            Some(_) => painter.paint(Colour::Yellow, format!("possible {}", defect.kind.word())),
        };
        writeln!(
            out,
            "{}: {kind}: {}",
            painter.plain(place(&defect.file, defect.line)),
            painter.plain(&defect.message)
        )?;
        details(defect).iter().try_for_each(|line| writeln!(out, "    {}", painter.plain(line)))?;
        writeln!(out)?;
    }
    for exploration in explored.sets.iter().map(|set| &set.exploration) {
        print_gaps(exploration, painter, out)?;
    }
    for error in &explored.errors {
        writeln!(out, "{}", painter.diagnostic(error).join("\n"))?;
    }
    for (file, count) in &explored.written {
        writeln!(
            out,
            "{} {} with {}",
            painter.paint(Colour::Green, "wrote"),
            painter.plain(file.display()),
            counted(*count, "scenario")
        )?;
    }
    if !explored.sets.is_empty() {
        if arguments.out.is_some() && explored.sets.iter().all(|set| set.exploration.scenarios.is_empty()) {
            writeln!(out, "No scenario adds anything, so no suite is written.")?;
        }
        writeln!(out, "{}", painter.paint(Colour::Bold, conclusion(explored)))?;
    }
    out.flush()
}

/// What the search has not covered, and what has bounded it.
fn print_gaps(exploration: &Exploration, painter: &mut Painter, out: &mut impl Write) -> io::Result<()> {
    for missed in exploration.missed.iter().take(MOST_MISSED) {
        let (word, reason) = (
            painter.paint(Colour::Yellow, "not covered"),
            shortened(missed.reason.lines().next().unwrap_or_default(), 300),
        );
        writeln!(
            out,
            "{}: {word}: {}",
            painter.plain(place(&missed.file, missed.line)),
            painter.plain(format!("{}: {reason}", missed.id))
        )?;
    }
    if exploration.missed.len() > MOST_MISSED {
        writeln!(out, "and {} more; --format json lists all", exploration.missed.len() - MOST_MISSED)?;
    }
    for (search, bound) in exploration.searches.iter().flat_map(|it| it.bounds.iter().map(move |bound| (it, bound))) {
        writeln!(
            out,
            "{}",
            painter.plain(format!(
                "{}: the search of {} is bounded by this: {}",
                search.file.display(),
                search.key,
                shortened(bound, 300)
            ))
        )?;
    }
    Ok(())
}

fn place(file: &Path, line: u32) -> String {
    if line == 0 { file.display().to_string() } else { format!("{}:{line}", file.display()) }
}
