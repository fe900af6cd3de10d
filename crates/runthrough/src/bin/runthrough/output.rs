//! How every command prints.

use clap::{Args, ColorChoice, ValueEnum};
use runthrough::Diagnostic;
use runthrough_report::{Annotations, Painter, diagnostic_json};
use serde_json::{Value as Json, json};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// With `json`, standard output is one JSON document and nothing else
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// When to use colours; `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

impl Output {
    pub fn is_coloured(self) -> bool {
        let refused = || {
            std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty())
                || std::env::var("TERM").is_ok_and(|it| it == "dumb")
        };
        self.color == ColorChoice::Always || self.color == ColorChoice::Auto && io::stdout().is_terminal() && !refused()
    }

    /// Only in a job of GitHub Actions, and never in a JSON document.
    pub fn annotations(self) -> io::Result<Option<Annotations<impl Write>>> {
        let wanted = self.format == Format::Text && std::env::var("GITHUB_ACTIONS").is_ok_and(|it| it == "true");
        let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|_| wanted);
        workspace.map(|workspace| Annotations::open(stdout(), workspace.into())).transpose()
    }

    /// Says why the command cannot do its job; returns the exit status.
    pub fn give_up(self, error: &Diagnostic) -> io::Result<u8> {
        self.give_up_on(std::slice::from_ref(error))
    }

    pub fn give_up_on(self, errors: &[Diagnostic]) -> io::Result<u8> {
        let mut painter = Painter::new(false);
        match self.format {
            Format::Json => print_json(&json!({"errors": errors.iter().map(diagnostic_json).collect::<Json>()}))?,
            Format::Text => {
                errors.iter().try_for_each(|it| writeln!(io::stderr(), "{}", painter.diagnostic(it).join("\n")))?
            }
        }
        Ok(2)
    }
}

pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

pub fn print_lines(lines: &[String]) -> io::Result<()> {
    let mut out = stdout();
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    out.flush()
}

pub fn print_json(document: &Json) -> io::Result<()> {
    let mut out = stdout();
    writeln!(out, "{document:#}")?;
    out.flush()
}

/// Also prints the help and the version, which the parser hands over as errors.
pub fn bad_arguments(error: &clap::Error) -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let wants_json =
        words.iter().any(|word| word == "--format=json") || words.windows(2).any(|it| it == ["--format", "json"]);
    // If printing fails, there is nowhere left to say so.
    _ = error.print();
    if wants_json && error.use_stderr() {
        _ = print_json(&json!({"errors": [{"message": error.to_string().lines().next()}]}));
    }
    ExitCode::from(if error.use_stderr() { 2 } else { 0 })
}

/// What a command has to say in either format, and its exit status.
pub struct Said {
    pub json: Json,
    pub lines: Vec<String>,
    pub status: u8,
}

impl Said {
    pub fn print(said: Result<Said, Vec<Diagnostic>>, output: Output) -> io::Result<u8> {
        match (said, output.format) {
            (Err(errors), _) => output.give_up_on(&errors),
            (Ok(said), Format::Json) => print_json(&said.json).map(|()| said.status),
            (Ok(said), Format::Text) => print_lines(&said.lines).map(|()| said.status),
        }
    }
}
