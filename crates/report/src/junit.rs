//! JUnit XML, as continuous integration servers read it.

use crate::Painter;
use runthrough_core::{Catalog, FaultKind};
use runthrough_scenario::{Reporter, ScenarioResult, Status, Suite, Summary, Totals};
use runthrough_source::Diagnostic;
use std::io::{self, Write};
use std::path::Path;

/// Counts stand before what they count, so the document is written at the end.
pub struct JunitReport<W> {
    out: W,
    painter: Painter,
    /// The current suite's name and file, escaped.
    suite: (String, String),
    cases: Vec<u8>,
    counts: Counts,
    suites: Vec<u8>,
    all: Counts,
}

#[derive(Default, Clone, Copy)]
struct Counts {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
}

impl<W: Write> JunitReport<W> {
    pub fn new(out: W) -> Self {
        let (painter, suite, cases, counts, suites, all) = Default::default();
        JunitReport { out, painter, suite, cases, counts, suites, all }
    }

    fn open_case(&mut self, name: &str, line: u32, seconds: f64) -> io::Result<()> {
        let (class, file) = &self.suite;
        self.counts.tests += 1;
        let name = escaped(name);
        write!(
            self.cases,
            r#"    <testcase name="{name}" classname="{class}" file="{file}" line="{line}" time="{seconds:.6}""#
        )
    }

    fn close_with(&mut self, is_error: bool, message: &str, text: &str) -> io::Result<()> {
        let (element, count) =
            if is_error { ("error", &mut self.counts.errors) } else { ("failure", &mut self.counts.failures) };
        *count += 1;
        let (message, text) = (escaped(message), escaped(text).replace("&#10;", "\n"));
        writeln!(self.cases, ">\n      <{element} message=\"{message}\">{text}</{element}>\n    </testcase>")
    }

    /// What is no scenario is a suite of one test, so that a server that reads only this file sees it.
    fn lone(&mut self, (name, file): (&str, &str), is_error: bool, message: &str, text: &str) -> io::Result<()> {
        self.suite = (escaped(name), escaped(file));
        self.open_case(name, 1, 0.0)?;
        self.close_with(is_error, message, text)?;
        self.end_suite(&Totals::default())
    }
}

impl<W: Write> Reporter for JunitReport<W> {
    fn begin_suite(&mut self, suite: &Suite, _: &Catalog) -> io::Result<()> {
        self.suite = (escaped(&suite.name), escaped(&suite.file.to_string_lossy()));
        Ok(())
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        self.open_case(&result.name(), result.scenario.place.line, result.time.as_secs_f64())?;
        match (result.status, result.account.as_deref().zip(result.failures().first())) {
            (Status::Skipped(reason), _) => {
                self.counts.skipped += 1;
                writeln!(self.cases, ">\n      <skipped message=\"{}\"/>\n    </testcase>", escaped(reason))
            }
            (_, Some((account, first))) => {
                let text = self.painter.account(account).join("\n");
                self.close_with(first.fault.is_some_and(|kind| kind != FaultKind::Deviation), &first.message, &text)
            }
            (_, None) => writeln!(self.cases, "/>"),
        }
    }

    fn end_suite(&mut self, totals: &Totals) -> io::Result<()> {
        let Counts { tests, failures, errors, skipped } = std::mem::take(&mut self.counts);
        let ((name, file), seconds) = (&self.suite, totals.time.as_secs_f64());
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#);
        writeln!(self.suites, r#"  <testsuite name="{name}" file="{file}" {counts} time="{seconds:.6}">"#)?;
        self.suites.append(&mut self.cases);
        self.all.tests += tests;
        self.all.failures += failures;
        self.all.errors += errors;
        self.all.skipped += skipped;
        writeln!(self.suites, "  </testsuite>")
    }

    fn unusable(&mut self, file: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        let text: Vec<_> = errors.iter().flat_map(|error| self.painter.diagnostic(error)).collect();
        let (file, message) = (file.to_string_lossy(), errors.first().map_or("", |error| &error.message));
        self.lone((&file, &file), true, message, &text.join("\n"))
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        summary.errors.iter().try_for_each(|error| self.lone(("runthrough", ""), true, error, error))?;
        summary.shortfall.iter().try_for_each(|low| self.lone(("coverage", ""), false, low, low))?;
        let (Counts { tests, failures, errors, skipped }, seconds) = (self.all, summary.totals.time.as_secs_f64());
        writeln!(self.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#);
        writeln!(self.out, r#"<testsuites name="runthrough" {counts} time="{seconds:.6}">"#)?;
        self.out.write_all(&self.suites)?;
        writeln!(self.out, "</testsuites>")?;
        self.out.flush()
    }
}

/// For an attribute or a text. XML has no way to spell most control characters.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' => escaped += "&#10;",
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}
