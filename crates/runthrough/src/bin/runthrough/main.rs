//! The `runthrough` command. Each subcommand is a file beside this one.

mod check;
mod destination;
mod explore;
mod html;
mod init;
mod learn;
mod live;
mod manual;
mod memory;
mod mutate;
mod output;
mod progress;
mod runs;
mod search;
mod simulate;
mod studio;
mod sweep;
mod test;
mod watch;

use clap::{CommandFactory, Parser, Subcommand};
use output::Output;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Tests business process models: BPMN, DMN, CMMN, LetsFlow and choreographies.
#[derive(Parser)]
#[command(name = "runthrough", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    /// Run suites
    Test(Box<test::Arguments>),
    /// Read models and suites without running them; list their faults and what needs a mock
    Check(check::Arguments),
    /// Write the settings, and a first suite that passes for each model; nothing is overwritten
    Init(init::Arguments),
    /// Search the states of models for defects, and write the scenarios that cover them
    Explore(explore::Arguments),
    /// Change copies of the models in small ways, and list the changes that no scenario notices
    Mutate(mutate::Arguments),
    /// List and remove the temporary deployments that killed runs have left on a live engine
    Sweep(sweep::Arguments),
    /// Write and run scenarios on the diagram, in a browser
    Studio(studio::Arguments),
    /// Generate traffic, run it, record all that happens, and validate the record
    Simulate(simulate::Arguments),
    /// List, show, validate, replay, compare and export stored runs of simulations
    Runs(runs::Arguments),
    /// Write a simulation from an event log or from a live engine's history
    Learn(learn::Arguments),
    /// Print the JSON Schema of suites, for editors
    Schema,
    /// Print the script with which a shell completes commands and options
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

const EXIT_STATUS: &str =
    "Exit status: 0 if all passed, 1 if a scenario or check failed, 2 if the command could not do its job.";

fn main() -> ExitCode {
    let Arguments { command, output } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return output::bad_arguments(&error),
    };
    let status = runthrough_project::parallel::with_deep_stack(|| match command {
        Command::Test(arguments) => test::run(&arguments, output),
        Command::Check(arguments) => check::run(&arguments, output),
        Command::Explore(arguments) => explore::run(&arguments, output),
        Command::Mutate(arguments) => mutate::run(&arguments, output),
        Command::Init(arguments) => init::run(&arguments, output),
        Command::Sweep(arguments) => sweep::run(&arguments, output),
        Command::Studio(arguments) => studio::run(&arguments, output),
        Command::Simulate(arguments) => simulate::run(&arguments, output),
        Command::Runs(arguments) => runs::run(&arguments, output),
        Command::Learn(arguments) => learn::run(&arguments, output),
        Command::Schema => output::print_json(&runthrough_scenario::schema()).map(|()| 0),
        Command::Completions { shell } => manual::completions(shell, Arguments::command()),
        Command::Man { folder } => manual::pages(&folder, Arguments::command(), output),
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        // Whoever closed the pipe has seen all that they want.
        if error.kind() != io::ErrorKind::BrokenPipe {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
        }
        2
    }))
}
